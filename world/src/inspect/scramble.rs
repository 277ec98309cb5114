//! A test mode that shows up whatever steers a result from outside the declared state.

use rockslide_core::{Random, Simd};
use rockslide_jobs::Jobs;

use crate::space::Space;
use crate::step::Scratch;
use crate::world::World;

/// More workers than most machines that run the tests have cores.
const MAX_WORKERS: usize = 5;

impl<D: Space> World<D> {
    /// Wipes the scratch, builds all that is derived anew, and picks other lanes, workers and sizes of groups.
    pub fn scramble(&mut self, seed: u64) {
        let random = &mut Random::new(seed);
        self.scratch = Scratch::default();
        self.scratch.rigid.regroup(random);
        self.state.rigid.forget_derived();
        self.state.derive();
        self.set_simd([Simd::Portable, Simd::Avx2, Simd::Avx512][random.below(3)]);
        self.worth_threads = 0;
        if let Ok(jobs) = Jobs::oversubscribed(1 + random.below(MAX_WORKERS)) {
            self.jobs = jobs;
        }
    }

    #[inline]
    pub(crate) fn scramble_if_asked(&mut self) {
        if cfg!(feature = "scramble") {
            self.scramble(self.steps());
        }
    }
}
