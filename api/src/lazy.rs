//! A list that is built when it is first read, in a buffer that is reused.

use std::sync::{Mutex, OnceLock, PoisonError};

use rockslide_world::with_default_fenv;

pub(crate) struct LazyList<T> {
    built: OnceLock<Vec<T>>,
    spare: Mutex<Vec<T>>,
}

impl<T> LazyList<T> {
    /// The list, which `fill` appends to if this is the first read.
    pub fn get(&self, fill: impl FnOnce(&mut Vec<T>)) -> &[T] {
        self.built.get_or_init(|| {
            let mut list = std::mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
            list.clear();
            with_default_fenv(|| fill(&mut list));
            list
        })
    }

    /// Has the next read build the list again.
    pub fn reset(&mut self) {
        if let Some(list) = self.built.take() {
            self.spare = Mutex::new(list);
        }
    }
}

impl<T> Default for LazyList<T> {
    fn default() -> Self {
        Self { built: OnceLock::new(), spare: Mutex::default() }
    }
}
