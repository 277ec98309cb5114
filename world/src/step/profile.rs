//! Where the time of a step went.

use std::time::Duration;

use rockslide_jobs::TaskTime;

use super::{PHASES, STEP};

/// The time that each phase of the last step took. All are zero on the web, which has no clock here.
#[derive(Clone, Copy, Debug, Default)]
pub struct Profile {
    times: [TaskTime; PHASES],
}

impl Profile {
    pub(super) fn new(times: [TaskTime; PHASES]) -> Self {
        Self { times }
    }

    /// The time of the whole step.
    pub fn total(&self) -> Duration {
        self.times.iter().map(|time| time.total).sum()
    }

    /// The part of the total that more threads cannot shorten.
    pub fn serial(&self) -> Duration {
        self.times.iter().map(|time| time.total.saturating_sub(time.parallel)).sum()
    }

    /// The name and time of each phase, in order. Names may change between releases.
    pub fn phases(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        STEP.tasks().iter().zip(self.times).map(|(task, time)| (task.name, time.total))
    }
}
