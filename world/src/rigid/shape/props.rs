//! The description of a shape.

use std::sync::Arc;

use rockslide_broadphase::Signature;
use rockslide_collide::Geometry;
use rockslide_core::error::check_range;
use rockslide_core::{Bits64, Error, Lanes, Pose, Vector, record, tuning};

use super::Material;
use crate::check;
use crate::rigid::BodyProps;
use crate::space::Space;
use crate::tuning::ONE_WAY_FACING;

record! {
    /// Which other shapes a shape collides with. See the façade's `ShapeDef`.
    #[allow(missing_docs)]
    pub struct Filter {
        pub layer: u32,
        pub group: i32,
        pub category: Bits64,
        pub mask: Bits64,
    }
}

impl Filter {
    /// From the fields of a def.
    #[inline]
    pub fn new(layer: u8, group: i32, category: u64, mask: u64) -> Self {
        Self { layer: layer.into(), group, category: Bits64::new(category), mask: Bits64::new(mask) }
    }

    #[inline]
    pub(crate) fn signature(&self) -> Signature {
        Signature::new(self.layer, self.category.get())
    }

    /// Whether the layer matrix, groups and masks let two shapes meet.
    #[inline]
    pub(crate) fn allows(&self, other: &Self, layer_matrix: &[u32; 32]) -> bool {
        let masks_agree = match self.group {
            group if group != 0 && group == other.group => group > 0,
            _ => self.category.get() & other.mask.get() != 0 && other.category.get() & self.mask.get() != 0,
        };
        masks_agree && layer_matrix[self.layer as usize] >> other.layer & 1 != 0
    }
}

record! {
    /// A shape's settings. See the façade's `ShapeDef` for what each means.
    #[allow(missing_docs)]
    pub struct ShapeProps<D: Space> {
        /// The bits [`ShapeProps::SENSOR`] and so on.
        pub flags: u32,
        pub filter: Filter,
        pub user_data: Bits64,
        pub material: Material<D>,
        /// The whole mass instead, with [`ShapeProps::GIVEN_MASS`].
        pub density: f32,
        /// The side that stops things, in the shape's frame, if the shape is one-way.
        pub one_way: D::Vector<f32>,
        pub force_threshold: f32,
    }
}

impl<D: Space> ShapeProps<D> {
    /// The shape detects others and never pushes.
    pub const SENSOR: u32 = 1;
    /// The shape wants began and ended events.
    pub const CONTACT_EVENTS: u32 = 2;
    /// The shape wants impact events.
    pub const IMPACT_EVENTS: u32 = 4;
    /// The shape stops only what arrives against `one_way`.
    pub const ONE_WAY: u32 = 8;
    /// The shape wants entered and left events, as a sensor or as a visitor.
    pub const SENSOR_EVENTS: u32 = 16;
    /// The pair hook is asked about the shape's pairs.
    pub const PAIR_HOOK: u32 = 32;
    /// The pre-solve hook is asked about the shape's contacts.
    pub const PRE_SOLVE_HOOK: u32 = 64;
    /// The shape meets nothing, and no query sees it.
    pub const DISABLED: u32 = 128;
    /// `density` holds its mass.
    pub const GIVEN_MASS: u32 = 256;
    /// The shape wants an event when a contact's force passes `force_threshold`.
    pub const FORCE_EVENTS: u32 = 512;
    /// Either hook.
    pub const HOOKS: u32 = Self::PAIR_HOOK | Self::PRE_SOLVE_HOOK;

    /// Whether a flag is set.
    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// Whether it pushes what it meets: it is neither a sensor nor disabled.
    #[inline]
    pub fn is_solid(&self) -> bool {
        !self.has(Self::SENSOR | Self::DISABLED)
    }

    /// Its mass, if it has this volume.
    pub(crate) fn mass(&self, volume: f32) -> f64 {
        match (self.has(Self::SENSOR), self.has(Self::GIVEN_MASS)) {
            (true, _) => 0.0,
            (false, true) => f64::from(self.density),
            (false, false) => f64::from(self.density) * f64::from(volume),
        }
    }

    /// The settings of a piece that is cut from a shape of this volume.
    pub(crate) fn of_piece(self, whole_volume: f32) -> Self {
        if !self.has(Self::GIVEN_MASS) {
            return self;
        }
        let density = (self.density * whole_volume.inverse_or_zero()).at_most(f32::MAX);
        Self { flags: self.flags & !Self::GIVEN_MASS, density, ..self }
    }

    /// Whether the shape is one-way, and lets things through where this is its outward normal.
    pub fn faces_away(&self, normal: D::Vector<f32>) -> bool {
        self.has(Self::ONE_WAY) && self.one_way.dot(normal) < ONE_WAY_FACING
    }
}

/// All that makes a shape.
#[derive(Clone, Debug)]
pub struct ShapeSpec<D: Space> {
    /// Its form.
    pub geometry: D::Geometry,
    /// Where it lies on its body.
    pub pose: Pose<D>,
    /// Its settings.
    pub props: ShapeProps<D>,
    /// The materials that its links or triangles choose from. A part with none here has the shape's own.
    pub part_materials: Option<Arc<Vec<Material<D>>>>,
}

impl<D: Space> ShapeSpec<D> {
    pub(crate) fn validate(&self, body: &BodyProps) -> Result<(), Error> {
        self.geometry.validate()?;
        body.accepts::<D>(&self.geometry)?;
        check::each_axis("offset", self.pose.position, tuning::MAX_EXTENT)?;
        check::rotation::<D>("the shape's rotation", self.pose.rotation)?;
        match self.props.has(ShapeProps::<D>::GIVEN_MASS) {
            true => check_range("the shape's mass", self.props.density, 0.0, tuning::MASS_RANGE[1])?,
            false => check_range("density", self.props.density, 0.0, f32::MAX)?,
        }
        check_range("force_threshold", self.props.force_threshold, 0.0, check::MAX_EFFORT)?;
        check_range("layer", self.props.filter.layer, 0, 31)?;
        if self.props.has(ShapeProps::<D>::ONE_WAY) {
            check::direction("one_way", self.props.one_way)?;
        }
        let part_materials = self.part_materials.iter().flat_map(|materials| materials.iter());
        part_materials.chain([&self.props.material]).try_for_each(Material::validate)
    }
}
