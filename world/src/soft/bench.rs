//! The substeps of soft bodies by themselves, to compare lanes with width 1 of the same kernels.

use rockslide_core::{Simd, StateHasher};
use rockslide_jobs::Team;

use super::solve::{Member, Setting, System, Width};
use crate::state::State;
use crate::{Space, World};

/// A copy of a world's soft bodies, with their constraints packed for one step. Rigid bodies stand still.
pub struct SoftSubsteps<D: Space> {
    state: State<D>,
    system: System<D>,
    travel: Vec<crate::Twist<D>>,
    width: Width,
}

impl<D: Space> SoftSubsteps<D> {
    const DT: f32 = 1.0 / 60.0;
    const SUBSTEPS: u32 = 16;

    /// With no `simd`, the width is 1.
    pub fn new(world: &World<D>, simd: Option<Simd>) -> Self {
        let (state, mut system) = (world.state.clone(), System::default());
        let (travel, width) =
            (vec![Default::default(); state.bodies.awake.len()], simd.map_or(Width::One, Width::Lanes));
        system.members.extend(state.soft.iter().map(|(slot, body)| Member::new(slot, body.clone())));
        system.proxies.begin(&state, &[], 0.0);
        system.prepare(&Team::inline(), &Setting::new(&state, &travel, 0.0, width, Self::DT, Self::SUBSTEPS));
        Self { state, system, travel, width }
    }

    /// Takes a step's substeps.
    pub fn run(&mut self) {
        let setting = Setting::new(&self.state, &self.travel, 0.0, self.width, Self::DT, Self::SUBSTEPS);
        self.system.substeps(&Team::inline(), &setting);
    }

    /// A hash of where the particles have got to.
    pub fn hash(&self) -> u64 {
        let mut hasher = StateHasher::default();
        hasher.records(&self.system.rows);
        hasher.finish()
    }
}
