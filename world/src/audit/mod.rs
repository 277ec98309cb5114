//! Checking that all of a world's state agrees with itself.
//!
//! The state may have come from hostile bytes. Each check trusts only what the checks before it have passed.

mod bodies;
mod pairs;
mod shapes;

use rockslide_core::error::check_range;
use rockslide_core::{Error, Wide, tuning};

use crate::edit::check_field;
use crate::state::State;
use crate::{Space, World};

/// Returns an [`Error::Corrupt`] with the message unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(rockslide_core::error::corrupt(format_args!($($message)*)));
        }
    };
}
pub(crate) use ensure;

/// Whether every number of a value is finite.
pub(crate) fn is_finite<W: Wide<f32>>(value: &W) -> bool {
    bytemuck::cast_slice::<W, f32>(std::slice::from_ref(value)).iter().all(|number| number.is_finite())
}

/// Whether no item comes twice.
pub(crate) fn are_distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> bool {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.is_sorted_by(|a, b| a < b)
}

impl<D: Space> State<D> {
    /// Checks the settings, and the bodies, shapes and joints apart from their caches.
    pub fn audit_model(&self) -> Result<(), Error> {
        self.rules.validate()?;
        ensure!(self.steps.get() < 1 << 63, "the number of steps is out of range");
        check_range("pace", self.pace, 0.0, tuning::MAX_TIME_STEP)?;
        self.audit_fields()?;
        self.audit_bodies()?;
        self.audit_shapes()?;
        self.audit_ties()?;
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

    /// Checks the game systems, given sound bodies, shapes, joints and pairs. A system's own derived fields
    /// may be empty still.
    pub fn audit_systems(&self) -> Result<(), Error> {
        self.audit_characters()?;
        self.audit_vehicles()?;
        self.audit_soft_bodies()?;
        self.audit_water()?;
        Ok(())
    }

    /// Checks what is derived against the rest, which is sound.
    pub fn audit_derived(&self) -> Result<(), Error> {
        self.audit_trees()?;
        self.audit_homes()?;
        self.audit_overlaps()
    }

    fn audit_fields(&self) -> Result<(), Error> {
        self.field_ids.audit()?;
        let handles = &self.field_handles;
        ensure!(
            [self.fields.len(), handles.len()] == [self.field_ids.len(); 2]
                && handles.iter().all(|&handle| self.field_ids.contains(handle))
                && are_distinct(handles),
            "the force fields do not match their ids"
        );
        self.fields.iter().try_for_each(check_field)
    }
}

impl<D: Space> World<D> {
    /// Checks every invariant of the state, and describes the first that is broken.
    pub fn audit(&self) -> Result<(), Error> {
        let state = &self.state;
        let audits = [State::audit_model, State::audit_cache, State::audit_systems, State::audit_derived];
        audits.iter().try_for_each(|audit| audit(state)).map_err(rockslide_core::error::corrupt)
    }

    #[inline]
    pub(crate) fn audit_if_asked(&self) {
        if cfg!(feature = "audit") {
            assert_eq!(self.audit(), Ok(()), "at step {}", self.steps());
        }
    }
}
