//! Reading and changing a shape.

use rockslide_world::base::{Bits64, BodyId, Error, ShapeId};
use rockslide_world::{self as engine, Edit, ShapeProps, ShapeSpec, ShapeView, Slot, with_default_rounding};

use super::convert::{self, Engine, set_flag};
use super::math::{D, IntoAngular, IntoRotation, IntoVector, Rotation, Vector};
use super::world::Apply;
use super::{Bounds, Geometry, Material, ShapeDef};

/// A shape, to read. Settings without a method here are in its [`def`](Self::def).
#[derive(Clone, Copy)]
pub struct Shape<'w>(pub(super) ShapeView<'w, D>);

/// A shape, to change or read. It keeps its id through any change. Its body's mass is brought up to date,
/// its neighbours wake, and its contacts follow at the next step.
pub struct ShapeMut<'w> {
    pub(super) world: &'w mut engine::World<D>,
    pub(super) id: ShapeId,
}

debug_as_id!(Shape, ShapeMut);

impl<'w> Shape<'w> {
    pub(super) fn view(&self) -> ShapeView<'w, D> {
        self.0
    }
}

for_both_views! {
    impl Shape, ShapeMut {
        /// The shape's id.
        pub fn id(&self) -> ShapeId {
            self.view().id()
        }

        /// The body that it is on.
        pub fn body(&self) -> BodyId {
            self.view().body().id()
        }

        /// What would make the shape again.
        pub fn def(&self) -> ShapeDef {
            ShapeDef::of(self.view().spec())
        }

        /// The shape's form.
        pub fn geometry(&self) -> Geometry {
            Geometry(self.view().geometry().clone())
        }

        /// Where the shape's origin is, in its body's frame.
        pub fn offset(&self) -> Vector {
            self.view().pose().position.public()
        }

        /// How the shape is turned, in its body's frame.
        pub fn rotation(&self) -> Rotation {
            self.view().pose().rotation.public()
        }

        /// What the surface is like.
        pub fn material(&self) -> Material {
            self.view().props().material.public()
        }

        /// Whether the shape only detects others.
        pub fn is_sensor(&self) -> bool {
            self.view().props().has(ShapeProps::<D>::SENSOR)
        }

        /// Whether the shape meets others and is seen by queries, while its body is enabled.
        pub fn is_enabled(&self) -> bool {
            !self.view().props().has(ShapeProps::<D>::DISABLED)
        }

        /// The shape's row of the layer matrix.
        pub fn layer(&self) -> u8 {
            self.view().props().filter.layer as u8
        }

        /// The game's own number.
        pub fn user_data(&self) -> u64 {
            self.view().props().user_data.get()
        }

        /// The shape's bounds in the world.
        pub fn bounds(&self) -> Bounds {
            with_default_rounding(|| Bounds::around(self.view().body().placement(), self.view().bounds()))
        }
    }
}

impl ShapeMut<'_> {
    pub(super) fn view(&self) -> ShapeView<'_, D> {
        self.world.shape_in(Slot::of(self.id))
    }

    fn change(&mut self, change: impl FnOnce(&mut ShapeSpec<D>)) -> Result<(), Error> {
        let mut spec = self.view().spec();
        change(&mut spec);
        self.world.edit(Edit::SetShape(self.id, &spec)).map(drop)
    }

    /// Replaces everything about the shape.
    pub fn set_def(&mut self, def: impl Into<ShapeDef>) -> Result<(), Error> {
        self.change(|spec| *spec = def.into().spec())
    }

    /// Changes one of the [`part_materials`](field@ShapeDef::part_materials): that of a link of a chain, or
    /// of the triangles that name this index. Earlier ones that were not set become copies of the shape's own.
    pub fn set_part_material(&mut self, index: u32, material: Material) -> Result<(), Error> {
        self.world.edit(Edit::SetPartMaterial(self.id, index, Engine::of(material))).map(drop)
    }

    /// Has the next step filter the shape's pairs again, for when only a pair hook's answer has changed.
    pub fn refilter(&mut self) {
        let outcome = self.world.edit(Edit::Refilter(self.id)).map(drop);
        debug_assert_eq!(outcome, Ok(()));
    }
}

/// Declares a setter for each field of the def or of its material.
macro_rules! setters {
    ($($setter:ident($owner:ident::$field:ident: $type:ty) => |$spec:ident| $change:expr;)*) => {
        impl ShapeMut<'_> {
            $(#[doc = concat!("Changes [`", stringify!($field), "`](field@", stringify!($owner), "::", stringify!($field), ").")]
            pub fn $setter(&mut self, $field: $type) -> Result<(), Error> {
                self.change(|$spec| $change)
            })*
        }
    };
}

setters! {
    set_geometry(ShapeDef::geometry: Geometry) => |spec| spec.geometry = geometry.0;
    set_offset(ShapeDef::offset: impl IntoVector) => |spec| spec.pose.position = convert::vector(offset);
    set_rotation(ShapeDef::rotation: impl IntoRotation) => |spec| spec.pose.rotation = Engine::of(rotation.into_rotation());
    set_density(ShapeDef::density: f32) => |spec| {
        set_flag(&mut spec.props.flags, ShapeProps::<D>::GIVEN_MASS, false);
        spec.props.density = density;
    };
    set_mass(ShapeDef::mass: f32) => |spec| {
        set_flag(&mut spec.props.flags, ShapeProps::<D>::GIVEN_MASS, true);
        spec.props.density = mass;
    };
    set_enabled(ShapeDef::enabled: bool) => |spec| set_flag(&mut spec.props.flags, ShapeProps::<D>::DISABLED, !enabled);
    set_surface(Material::surface: u32) => |spec| spec.props.material.surface = surface;
    set_force_threshold(ShapeDef::force_threshold: impl Into<Option<f32>>) => |spec| {
        let threshold = force_threshold.into();
        set_flag(&mut spec.props.flags, ShapeProps::<D>::FORCE_EVENTS, threshold.is_some());
        spec.props.force_threshold = threshold.unwrap_or(0.0);
    };
    set_material(ShapeDef::material: Material) => |spec| spec.props.material = Engine::of(material);
    set_friction(Material::friction: f32) => |spec| spec.props.material.friction = friction;
    set_restitution(Material::restitution: f32) => |spec| spec.props.material.restitution = restitution;
    set_rolling_resistance(Material::rolling_resistance: f32) => |spec| spec.props.material.rolling_resistance = rolling_resistance;
    set_surface_velocity(Material::surface_velocity: impl IntoAngular) => |spec| spec.props.material.surface_velocity = Engine::of(surface_velocity.into_angular());
    set_sensor(ShapeDef::sensor: bool) => |spec| set_flag(&mut spec.props.flags, ShapeProps::<D>::SENSOR, sensor);
    set_one_way(ShapeDef::one_way: Option<Vector>) => |spec| {
        set_flag(&mut spec.props.flags, ShapeProps::<D>::ONE_WAY, one_way.is_some());
        spec.props.one_way = Engine::of(one_way.unwrap_or_default());
    };
    set_layer(ShapeDef::layer: u8) => |spec| spec.props.filter.layer = layer.into();
    set_group(ShapeDef::group: i32) => |spec| spec.props.filter.group = group;
    set_category(ShapeDef::category: u64) => |spec| spec.props.filter.category = Bits64::new(category);
    set_mask(ShapeDef::mask: u64) => |spec| spec.props.filter.mask = Bits64::new(mask);
    set_contact_events(ShapeDef::contact_events: bool) => |spec| set_flag(&mut spec.props.flags, ShapeProps::<D>::CONTACT_EVENTS, contact_events);
    set_impact_events(ShapeDef::impact_events: bool) => |spec| set_flag(&mut spec.props.flags, ShapeProps::<D>::IMPACT_EVENTS, impact_events);
    set_sensor_events(ShapeDef::sensor_events: bool) => |spec| set_flag(&mut spec.props.flags, ShapeProps::<D>::SENSOR_EVENTS, sensor_events);
    set_pair_hook(ShapeDef::pair_hook: bool) => |spec| set_flag(&mut spec.props.flags, ShapeProps::<D>::PAIR_HOOK, pair_hook);
    set_pre_solve_hook(ShapeDef::pre_solve_hook: bool) => |spec| set_flag(&mut spec.props.flags, ShapeProps::<D>::PRE_SOLVE_HOOK, pre_solve_hook);
    set_user_data(ShapeDef::user_data: u64) => |spec| spec.props.user_data = Bits64::new(user_data);
}
