//! The description of a soft body.

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Bits64, BodyId, Error, Position, record, tuning};
use rockslide_solver::Placement;

use super::RestMesh;
use super::rest_mesh::{check_each, check_one_each};
use super::topology::Topology;
use crate::check;
use crate::check::Maybe;
use crate::rigid::Filter;
use crate::space::Space;

record! {
    /// A soft body's settings. See the façade's `SoftBodyDef` for what each means.
    #[allow(missing_docs)]
    pub struct SoftProps {
        /// The bits [`SoftProps::CAN_SLEEP`] and so on.
        pub flags: u32,
        pub substeps: u32,
        pub radius: Maybe,
        pub stretch_compliance: f32,
        pub shear_compliance: Maybe,
        pub bend_compliance: Maybe,
        pub volume_compliance: Maybe,
        pub pressure: f32,
        pub density: Maybe,
        pub damping: f32,
        pub linear_damping: f32,
        pub gravity_scale: f32,
        pub friction: f32,
        pub filter: Filter,
        pub user_data: Bits64,
    }
}

impl SoftProps {
    /// The body may fall asleep.
    pub const CAN_SLEEP: u32 = 1;
    /// Its particles collide with each other.
    pub const SELF_COLLISION: u32 = 2;
    /// It wants events when it begins and ceases to touch a shape.
    pub const CONTACT_EVENTS: u32 = 4;
    /// It wants events when it enters and leaves a sensor.
    pub const SENSOR_EVENTS: u32 = 8;

    /// Whether a flag is set.
    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn validate<D: Space>(&self, topology: &Topology<D>) -> Result<(), Error> {
        check_range("substeps", self.substeps, 1, tuning::MAX_SUBSTEPS)?;
        self.radius.get().map_or(Ok(()), |radius| check_range("radius", radius, 1e-6, tuning::MAX_EXTENT))?;
        for (name, value) in [
            ("stretch_compliance", Some(self.stretch_compliance)),
            ("shear_compliance", self.shear_compliance.get()),
            ("bend_compliance", self.bend_compliance.get()),
            ("volume_compliance", self.volume_compliance.get()),
            ("pressure", Some(self.pressure)),
            ("damping", Some(self.damping)),
            ("linear_damping", Some(self.linear_damping)),
            ("friction", Some(self.friction)),
        ] {
            value.map_or(Ok(()), |value| check::non_negative(name, value))?;
        }
        if self.pressure > 0.0 && topology.enclosed.is_none() {
            return Err(invalid("pressure", self.pressure, "zero, since the surface is not closed"));
        }
        self.density
            .get()
            .map_or(Ok(()), |density| check_range("density", density, 1e-12, check::MAX_SETTING))?;
        check_range("gravity_scale", self.gravity_scale, -check::MAX_SETTING, check::MAX_SETTING)?;
        check_range("layer", self.filter.layer, 0, 31)
    }
}

/// What holds a particle. With no point given, it is held where it is.
#[derive(Clone, Copy, Debug)]
pub enum Holder<D: Space> {
    /// A point of the world.
    Pin(Option<Position<D>>),
    /// A point in the frame of a body.
    Anchor(BodyId, Option<D::Vector<f32>>),
}

/// All that makes a soft body.
#[derive(Clone, Debug)]
pub struct SoftSpec<D: Space> {
    /// Its settings.
    pub props: SoftProps,
    /// What it is made of.
    pub rest_mesh: RestMesh<D>,
    /// Where the rest mesh's frame is.
    pub placement: Placement<D>,
    /// Where each particle starts, or nothing to start at rest in that frame.
    pub positions: Vec<Position<D>>,
    /// The velocity of each particle.
    pub velocities: Vec<D::Vector<f32>>,
    /// The particles that are held. Of several entries for one, the last counts.
    pub holds: Vec<(u32, Holder<D>)>,
    /// Whether it starts awake.
    pub awake: bool,
}

impl<D: Space> SoftSpec<D> {
    /// Checks all but the settings and the holds.
    pub(super) fn validate_particles(&self) -> Result<(), Error> {
        self.rest_mesh.validate()?;
        let count = self.rest_mesh.points.len();
        if !self.positions.is_empty() {
            check_one_each("positions", self.positions.len(), count)?;
        }
        check_each("the position of particle", &self.positions, check::position)?;
        check_one_each("velocities", self.velocities.len(), count)?;
        check_each("the velocity of particle", &self.velocities, |name, velocity| {
            check::length(name, velocity, tuning::MAX_SPEED)
        })
    }
}
