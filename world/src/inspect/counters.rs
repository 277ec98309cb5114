//! How much of everything a world holds.

use crate::space::Space;
use crate::state::State;
use crate::systems::destruction::voxel_grids;
use crate::world::World;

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
    /// All fluids.
    pub fluids: usize,
    /// The particles of all fluids.
    pub fluid_particles: usize,
    /// Those of them that the next step simulates.
    pub awake_fluid_particles: usize,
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
    /// The threads that a step from this thread may use, the caller included: no more than there are cores. Reading
    /// this starts no pool, so rayon's global one counts at its default size until a step has used it.
    pub threads: usize,
    /// The calls that were refused for a mistake in the program, such as a stale id or a NaN.
    pub misuse: u64,
}

impl<D: Space> World<D> {
    /// How much of everything it holds.
    pub fn counters(&self) -> Counters {
        let (State { rigid, systems }, census) = (&self.state, self.state.rigid.census());
        let (awake_islands, (shared_geometries, _)) =
            self.survey.with(|survey| (survey.find_islands(rigid), survey.shared_geometries(rigid)));
        Counters {
            bodies: rigid.body_ids().len(),
            awake_bodies: rigid.awake_bodies().len(),
            shapes: rigid.shape_ids().len(),
            joints: rigid.joint_ids().len(),
            awake_joints: census.awake_joints,
            soft_bodies: systems.soft.ids.len(),
            particles: systems.soft.iter().map(|(_, body)| body.len()).sum(),
            awake_particles: systems.soft.awake_particles(),
            fluids: systems.fluids.ids.len(),
            fluid_particles: systems.fluids.particles(),
            awake_fluid_particles: systems.fluids.awake_particles(),
            fields: census.fields,
            waters: systems.waters.ids.len(),
            voxel_grids: voxel_grids(rigid),
            characters: systems.characters.ids.len(),
            vehicles: systems.vehicles.ids.len(),
            pairs: census.pairs,
            contacts: census.contacts,
            awake_islands,
            sleeping_islands: census.sleeping_islands,
            solver_colors: census.solver_colors,
            tree_height: census.tree_height,
            shared_geometries,
            lanes: self.simd().lanes(),
            threads: self.jobs.threads(),
            misuse: self.misuse.count(),
        }
    }
}
