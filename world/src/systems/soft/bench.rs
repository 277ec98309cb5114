//! The substeps of soft bodies by themselves, to compare lanes with width 1 of the same kernels.

use rockslide_core::{Simd, StateHasher};
use rockslide_jobs::Team;

use super::solve::{Context, Member, System, Width};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::systems::SystemsView;
use crate::systems::water::Waters;

/// A copy of a world's soft bodies, with their constraints packed for one step. Rigid bodies stand still.
pub struct SoftSubsteps<D: Space> {
    rigid: Rigid<D>,
    waters: Waters<D>,
    system: System<D>,
    delta_pose: Vec<rockslide_solver::Twist<D>>,
    width: Width,
}

impl<D: Space> SoftSubsteps<D> {
    const DT: f32 = 1.0 / 60.0;
    const SUBSTEPS: u32 = 16;

    /// With no `simd`, the width is 1.
    pub fn new(world: SystemsView<'_, D>, simd: Option<Simd>) -> Self {
        let (rigid, mut system) = (world.rigid.clone(), System::default());
        let waters = world.systems.waters.clone();
        let (delta_pose, width) =
            (vec![Default::default(); rigid.awake_bodies().len()], simd.map_or(Width::One, Width::Lanes));
        system.members.extend(world.systems.soft.iter().map(|(slot, body)| Member::new(slot, body.clone())));
        system.proxies.begin(&rigid, &[], 0.0);
        system.prepare(
            &Team::inline(),
            &Context::new(&rigid, &waters, &delta_pose, 0.0, width, Self::DT, Self::SUBSTEPS),
        );
        Self { rigid, waters, system, delta_pose, width }
    }

    /// Takes a step's substeps.
    pub fn run(&mut self) {
        let context = Context::new(
            &self.rigid,
            &self.waters,
            &self.delta_pose,
            0.0,
            self.width,
            Self::DT,
            Self::SUBSTEPS,
        );
        self.system.substeps(&Team::inline(), &context);
    }

    /// A hash of where the particles have got to.
    pub fn hash(&self) -> u64 {
        let mut hasher = StateHasher::default();
        hasher.records(&self.system.rows);
        hasher.finish()
    }
}
