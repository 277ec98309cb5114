//! How much of everything a world holds.

use crate::state::{NO_SLOT, State};
use crate::survey::Survey;
use crate::{BodyProps, Space};

/// How much of everything a world holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// All bodies, enabled or not.
    pub bodies: usize,
    /// The bodies that the next step simulates.
    pub awake_bodies: usize,
    /// All shapes.
    pub shapes: usize,
    /// All joints.
    pub joints: usize,
    /// The joints that the next step solves.
    pub awake_joints: usize,
    /// All soft bodies.
    pub soft_bodies: usize,
    /// The particles of all soft bodies.
    pub particles: usize,
    /// The particles that the next step simulates.
    pub awake_particles: usize,
    /// The force fields.
    pub fields: usize,
    /// The volumes of water and wind.
    pub waters: usize,
    /// The shapes that are voxel grids.
    pub voxel_grids: usize,
    /// All characters.
    pub characters: usize,
    /// All vehicles.
    pub vehicles: usize,
    /// The pairs of nearby shapes that have an awake body.
    pub pairs: usize,
    /// The manifolds that the solver works on: those of awake shapes that touch or are about to.
    pub contacts: usize,
    /// The groups of awake dynamic bodies that contacts and joints hold together.
    pub awake_islands: usize,
    /// The groups of dynamic bodies that sleep, and will wake, together.
    pub sleeping_islands: usize,
    /// The batches of contacts and joints, within each of which no two share a dynamic body.
    pub solver_colors: usize,
    /// The most nodes between the root of a bounding tree and a shape. Equal worlds may differ in it.
    pub tree_height: usize,
    /// The hulls, meshes and the like that shapes use. Clones of one count once.
    pub shared_geometries: usize,
    /// The floats that one instruction works on.
    pub lanes: usize,
    /// The threads that a step may use.
    pub threads: usize,
    /// The calls that were refused for a mistake in the program, such as a stale id or a NaN.
    pub misuse: u64,
}

impl<D: Space> State<D> {
    /// The counts that are state.
    pub fn counters(&self, survey: &mut Survey) -> Counters {
        let used_tags = self.graph().1.into_iter().flatten().filter(|tag| tag.is_used());
        let colors = used_tags.fold(0u32, |colors, tag| colors | 1u32.checked_shl(tag.colour()).unwrap_or(0));
        Counters {
            bodies: self.bodies.ids.len(),
            awake_bodies: self.bodies.awake.len(),
            shapes: self.shapes.ids.len(),
            joints: self.joints.ids.len(),
            characters: self.characters.ids.len(),
            vehicles: self.vehicles.ids.len(),
            awake_joints: self.joints.awake.len(),
            pairs: self.pairs.len(),
            contacts: self
                .pairs
                .tables()
                .iter()
                .flat_map(|table| &table.tags)
                .filter(|tag| tag.is_used())
                .count(),
            soft_bodies: self.soft.ids.len(),
            particles: self.soft.iter().map(|(_, body)| body.len()).sum(),
            awake_particles: self.awake_particles(),
            fields: self.fields.len(),
            waters: self.waters.ids.len(),
            voxel_grids: self.voxel_grids(),
            awake_islands: survey.find_islands(self),
            sleeping_islands: self.sleep.ids.len()
                + self.bodies.ids.iter().filter(|&body| self.sleeps_alone(body)).count(),
            solver_colors: colors.count_ones() as usize,
            tree_height: self.broad_phase.height() as usize,
            shared_geometries: survey.shared_geometries(self).0,
            ..Counters::default()
        }
    }

    fn sleeps_alone(&self, body: u32) -> bool {
        let props = &self.bodies.info[body].props;
        self.bodies.row(body).is_none()
            && props.is_dynamic()
            && props.has(BodyProps::ENABLED)
            && self.bodies.rest[body].island == NO_SLOT
    }
}
