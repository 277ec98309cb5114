//! Checking that all of a world's state agrees with itself.

use rockslide_core::Error;

use crate::space::Space;
use crate::world::World;

impl<D: Space> World<D> {
    /// Checks every invariant of the state, and describes the first that is broken.
    pub fn audit(&self) -> Result<(), Error> {
        let state = &self.state;
        let audits = || state.rigid.audit_model().and_then(|()| state.audit_stored());
        audits().and_then(|()| state.audit_derived()).map_err(rockslide_core::error::corrupt)
    }

    #[inline]
    pub(crate) fn audit_if_asked(&self) {
        if cfg!(feature = "audit") {
            assert_eq!(self.audit(), Ok(()), "at step {}", self.steps());
        }
    }
}
