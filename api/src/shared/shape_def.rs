//! The description of a shape.

use rockslide_world::base::{Bits64, Pose};
use rockslide_world::{self as engine, Combine, Filter, ShapeProps, ShapeSpec};

use super::Geometry;
use super::convert::{Engine, flags};
use super::math::{self, Angular, D, IntoAngular, IntoRotation, IntoVector, Rotation, Vector};

def! {
    /// What a surface is like.
    ///
    /// Friction is the tangent of the steepest slope that holds a body: about 0.05 for ice, 0.6 for wood and 1 for rubber.
    /// Restitution is the share of its speed that a bounce keeps, so 0.7 comes back to half the height.
    ///
    /// ```
    /// use rockslide::d2::*;
    ///
    /// let rubber = Material::default().friction(1.0).restitution(0.7);
    /// let ball = ShapeDef::new(Geometry::circle(0.1)).material(rubber);
    /// World::new().spawn(BodyDef::dynamic().shape(ball))?;
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Copy)]
    pub struct Material {
        /// The friction coefficient. By default 0.6.
        friction: f32 = 0.6;
        /// The share of its speed that a bounce gives back. By default 0.
        restitution: f32 = 0.0;
        /// The torque against rolling, as a share of the load times the radius. By default 0.
        rolling_resistance: f32 = 0.0;
        /// How friction mixes with the other shape's. If neither chooses, by the geometric mean.
        friction_combine: Option<Combine> = None => friction_combine(rule: Combine) { Some(rule) };
        /// How restitution mixes with the other shape's. If neither chooses, by the maximum.
        restitution_combine: Option<Combine> = None => restitution_combine(rule: Combine) { Some(rule) };
        /// How rolling resistance mixes with the other shape's. If neither chooses, by the maximum.
        rolling_resistance_combine: Option<Combine> = None => rolling_resistance_combine(rule: Combine) { Some(rule) };
        /// Makes a conveyor. In 2D it is a clockwise speed, so a floor with +1 carries its load toward +x.
        /// In 3D it is a velocity in the shape's frame, of which the part along the surface counts.
        surface_velocity: Angular = Angular::default() => surface_velocity(velocity: impl IntoAngular) { velocity.into_angular() };
        /// The game's own id for the kind of surface, which hits and contacts repeat: for footsteps and tyres.
        surface: u32 = 0;
    }
}

impl Engine for engine::Material<D> {
    type Public = Material;
    fn public(self) -> Material {
        let [friction_combine, restitution_combine, rolling_resistance_combine] =
            self.rules.map(Combine::from_code);
        Material {
            friction: self.friction,
            restitution: self.restitution,
            rolling_resistance: self.rolling_resistance,
            friction_combine,
            restitution_combine,
            rolling_resistance_combine,
            surface_velocity: self.surface_velocity.public(),
            surface: self.surface,
        }
    }
    fn of(material: Material) -> Self {
        let rules =
            [material.friction_combine, material.restitution_combine, material.rolling_resistance_combine];
        Self {
            friction: material.friction,
            restitution: material.restitution,
            rolling_resistance: material.rolling_resistance,
            rules: rules.map(|rule| rule.map_or(0, |rule| rule as u32)),
            surface_velocity: Engine::of(material.surface_velocity),
            surface: material.surface,
        }
    }
}

def! {
    /// All that makes a shape. It is checked when a world takes it.
    ///
    /// Two shapes collide if the world's matrix allows their layers, and each one's category meets the
    /// other's mask. A shared group other than zero overrides the masks.
    ///
    /// Density is in kilograms for a cubic metre: about 500 for wood, 1,000 for water and 2,500 for stone.
    ///
    /// ```
    /// use rockslide::d3::*;
    ///
    /// let mut world = World::new();
    /// let plank = ShapeDef::new(Geometry::cuboid(2.0, 0.05, 0.2)).density(500.0).friction(0.4);
    /// let plank = world.spawn(BodyDef::dynamic().shape(plank))?;
    /// assert!((world.body(plank)?.mass() - 10.0).abs() < 1e-3);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct ShapeDef {
        /// The shape's form.
        geometry: Geometry = Geometry(Default::default());
        /// Where the shape's origin is, in its body's frame.
        offset: Vector = Vector::ZERO => offset(offset: impl IntoVector) { offset.into_vector() };
        /// How the shape is turned, in its body's frame.
        rotation: Rotation = math::NO_ROTATION => rotation(rotation: impl IntoRotation) { rotation.into_rotation() };
        /// The mass per unit of volume, or of area in 2D. By default 1.
        density: f32 = 1.0 => none;
        /// A mass in kilograms, in place of the density. It stays when the geometry changes.
        mass: Option<f32> = None => mass(mass: f32) { Some(mass) };
        /// Whether the shape meets others and is seen by queries, as by default. A disabled one keeps its mass.
        enabled: bool = true;
        /// What the surface is like.
        material: Material = Material::default();
        /// The materials of a chain's links in order, or those that triangles, cells and tiles choose from. A
        /// part that has none here has the shape's own.
        part_materials: Vec<Material> = Vec::new() => part_materials(materials: impl Into<Vec<Material>>) { materials.into() };
        /// Whether the shape only detects others. A sensor never pushes, and has no mass.
        sensor: bool = false;
        /// Makes the shape stop only what arrives against this direction, in the shape's frame. For a
        /// platform to jump through from below, it is up.
        one_way: Option<Vector> = None => one_way(direction: impl IntoVector) { Some(direction.into_vector()) };
        /// The shape's row of the layer matrix, from 0 to 31.
        layer: u8 = 0;
        /// Shapes of one positive group pass the test of masks, and those of one negative group fail it.
        group: i32 = 0;
        /// What the shape is, as bits. By default 1.
        category: u64 = 1;
        /// The categories that the shape collides with. By default all.
        mask: u64 = u64::MAX;
        /// Whether the shape asks for events when its contacts begin and end, as by default.
        contact_events: bool = true;
        /// Whether the shape asks for an event when it is struck.
        impact_events: bool = false;
        /// Asks for a [`ContactForce`](super::ContactForce) when the force of a contact rises above this.
        force_threshold: Option<f32> = None => force_threshold(force: f32) { Some(force) };
        /// Whether entering and leaving raise events, as by default. Both the sensor and the visitor must ask.
        sensor_events: bool = true;
        /// Whether [`Hooks::allow_pair`](super::Hooks::allow_pair) is asked about the shape's pairs.
        pair_hook: bool = false;
        /// Whether [`Hooks::pre_solve`](super::Hooks::pre_solve) is asked about the shape's contacts.
        pre_solve_hook: bool = false;
        /// A number of the game's own, which events repeat.
        user_data: u64 = 0;
    }
}

impl ShapeDef {
    /// A shape of this form, with every other field at its default.
    pub fn new(geometry: Geometry) -> Self {
        Self::default().geometry(geometry)
    }

    /// Sets the mass per unit of volume, or of area in 2D, in place of any [`mass`](field@Self::mass).
    #[must_use]
    pub fn density(mut self, density: f32) -> Self {
        (self.density, self.mass) = (density, None);
        self
    }

    /// Sets the material's [`surface`](field@Material::surface).
    #[must_use]
    pub fn surface(mut self, id: u32) -> Self {
        self.material.surface = id;
        self
    }

    /// Sets the material's [`friction`](Material::friction).
    #[must_use]
    pub fn friction(mut self, friction: f32) -> Self {
        self.material.friction = friction;
        self
    }

    /// Sets the material's [`restitution`](Material::restitution).
    #[must_use]
    pub fn restitution(mut self, restitution: f32) -> Self {
        self.material.restitution = restitution;
        self
    }

    /// Sets the material's [`rolling_resistance`](Material::rolling_resistance).
    #[must_use]
    pub fn rolling_resistance(mut self, resistance: f32) -> Self {
        self.material.rolling_resistance = resistance;
        self
    }

    /// Sets the material's [`surface_velocity`](Material::surface_velocity).
    #[must_use]
    pub fn surface_velocity(mut self, velocity: impl IntoAngular) -> Self {
        self.material.surface_velocity = velocity.into_angular();
        self
    }

    pub(super) fn spec(&self) -> ShapeSpec<D> {
        let props = ShapeProps {
            flags: flags([
                (self.sensor, ShapeProps::<D>::SENSOR),
                (self.contact_events, ShapeProps::<D>::CONTACT_EVENTS),
                (self.impact_events, ShapeProps::<D>::IMPACT_EVENTS),
                (self.sensor_events, ShapeProps::<D>::SENSOR_EVENTS),
                (self.pair_hook, ShapeProps::<D>::PAIR_HOOK),
                (self.pre_solve_hook, ShapeProps::<D>::PRE_SOLVE_HOOK),
                (self.one_way.is_some(), ShapeProps::<D>::ONE_WAY),
                (!self.enabled, ShapeProps::<D>::DISABLED),
                (self.mass.is_some(), ShapeProps::<D>::GIVEN_MASS),
                (self.force_threshold.is_some(), ShapeProps::<D>::FORCE_EVENTS),
            ]),
            filter: Filter::new(self.layer, self.group, self.category, self.mask),
            user_data: Bits64::new(self.user_data),
            material: Engine::of(self.material),
            density: self.mass.unwrap_or(self.density),
            force_threshold: self.force_threshold.unwrap_or(0.0),
            one_way: Engine::of(self.one_way.unwrap_or_default()),
        };
        let part_materials = self.part_materials.iter().copied().map(Engine::of);
        ShapeSpec {
            geometry: self.geometry.0.clone(),
            pose: Pose { position: Engine::of(self.offset), rotation: Engine::of(self.rotation) },
            props,
            part_materials: (!self.part_materials.is_empty()).then(|| Vec::from_iter(part_materials).into()),
        }
    }

    pub(in super::super) fn of(ShapeSpec { geometry, pose, props, part_materials }: ShapeSpec<D>) -> Self {
        Self {
            geometry: Geometry(geometry),
            offset: pose.position.public(),
            rotation: pose.rotation.exact(),
            density: if props.has(ShapeProps::<D>::GIVEN_MASS) { 1.0 } else { props.density },
            mass: props.has(ShapeProps::<D>::GIVEN_MASS).then_some(props.density),
            enabled: !props.has(ShapeProps::<D>::DISABLED),
            force_threshold: props.has(ShapeProps::<D>::FORCE_EVENTS).then_some(props.force_threshold),
            material: props.material.public(),
            part_materials: part_materials
                .iter()
                .flat_map(|materials| materials.iter())
                .map(|material| material.public())
                .collect(),
            sensor: props.has(ShapeProps::<D>::SENSOR),
            one_way: props.has(ShapeProps::<D>::ONE_WAY).then(|| props.one_way.public()),
            layer: props.filter.layer as u8,
            group: props.filter.group,
            category: props.filter.category.get(),
            mask: props.filter.mask.get(),
            contact_events: props.has(ShapeProps::<D>::CONTACT_EVENTS),
            impact_events: props.has(ShapeProps::<D>::IMPACT_EVENTS),
            sensor_events: props.has(ShapeProps::<D>::SENSOR_EVENTS),
            pair_hook: props.has(ShapeProps::<D>::PAIR_HOOK),
            pre_solve_hook: props.has(ShapeProps::<D>::PRE_SOLVE_HOOK),
            user_data: props.user_data.get(),
        }
    }
}

impl From<Geometry> for ShapeDef {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}

impl From<&Geometry> for ShapeDef {
    fn from(geometry: &Geometry) -> Self {
        Self::new(geometry.clone())
    }
}
