//! Scratch space for each worker.

use std::ops::DerefMut;
use std::sync::{Mutex, PoisonError};

use crossbeam_utils::CachePadded;

use crate::team::{Team, Worker};

/// One `T` for each worker, each on cache lines of its own.
///
/// Which worker runs which block varies, so anything collected here must be sorted before it is used.
#[derive(Debug, Default)]
pub struct PerWorker<T>(Vec<CachePadded<Mutex<T>>>);

impl<T: Default + Send> PerWorker<T> {
    /// Makes room for every worker of `team`. Existing values are kept.
    pub fn prepare(&mut self, team: &Team) {
        if self.0.len() < team.workers() {
            self.0.resize_with(team.workers(), CachePadded::default);
        }
    }

    /// Borrows a worker's value. Drop the guard before the same worker asks again.
    ///
    /// # Panics
    /// If [`Self::prepare`] has never been called.
    #[inline]
    pub fn get(&self, worker: &Worker) -> impl DerefMut<Target = T> + use<'_, T> {
        // A value prepared for an inline team has one slot, whichever worker leads that team.
        let slot = self.0.get(worker.index()).or(self.0.first()).expect("scratch is prepared before use");
        slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every worker's value.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|slot| slot.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}
