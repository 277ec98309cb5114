//! Checking that the rigid world agrees with itself.
//!
//! The state may have come from hostile bytes. Each check trusts only what the checks before it have passed.

mod bodies;
mod pairs;
mod shapes;

pub(super) use pairs::is_sound_contact;
use rockslide_core::error::check_range;
use rockslide_core::{Error, tuning};

use crate::check::ensure;
use crate::rigid::Rigid;
use crate::space::Space;

impl<D: Space> Rigid<D> {
    /// Checks the settings, and the bodies, shapes and joints apart from their caches.
    pub fn audit_model(&self) -> Result<(), Error> {
        self.settings.validate()?;
        ensure!(self.steps.get() < 1 << 63, "the number of steps is out of range");
        check_range("pace", self.smoothed_dt, 0.0, tuning::MAX_TIME_STEP)?;
        self.audit_fields()?;
        self.audit_absences()?;
        self.audit_bodies()?;
        self.audit_shapes()?;
        self.audit_pair_sets()?;
        self.audit_joints()
    }

    /// Checks the caches of a sound model. It reads nothing that is derived.
    pub fn audit_cache(&self) -> Result<(), Error> {
        self.audit_body_cache()?;
        self.audit_shape_cache()?;
        self.audit_joint_cache()?;
        self.audit_islands()?;
        self.audit_pairs()
    }

    /// Checks what is derived against the rest, which is sound.
    pub fn audit_derived(&self) -> Result<(), Error> {
        self.audit_trees()?;
        self.audit_indices()?;
        self.audit_overlaps()
    }
}
