//! Force fields coming, changing and going.
//!
//! The solver reads them as one list, oldest first. A removed one leaves a gap, which acts on no layer.

use rockslide_core::error::{check_range, stale};
use rockslide_core::{Error, Handle, id_type};
use rockslide_solver::ForceField;

use crate::check;
use crate::check::{are_distinct, check_room, ensure};
use crate::rigid::Rigid;
use crate::space::Space;

id_type! {
    /// Names a force field.
    FieldId
}

impl<D: Space> Rigid<D> {
    pub fn field_place(&self, id: FieldId) -> Result<usize, Error> {
        let place = self.field_ids.contains(id.0).then(|| self.field_places[id.0.slot as usize] as usize);
        place.ok_or_else(|| stale(id))
    }

    /// Oldest first.
    pub fn field_ids(&self) -> impl Iterator<Item = FieldId> {
        self.field_handles.iter().copied().filter(|&handle| handle != GAP).map(FieldId)
    }

    pub fn add_field(&mut self, field: ForceField<D>) -> Result<Handle, Error> {
        check_field(&field)?;
        check_room("the number of force fields", self.field_ids.len() + 1)?;
        let handle = self.field_ids.allocate();
        self.field_places.resize(self.field_ids.span(), 0);
        self.field_places[handle.slot as usize] = self.fields.len() as u32;
        self.fields.push(field);
        self.field_handles.push(handle);
        self.wake_layers(field.layers);
        Ok(handle)
    }

    /// Replaces a field, or with `None` removes it.
    pub fn set_field(&mut self, id: FieldId, field: Option<ForceField<D>>) -> Result<(), Error> {
        let place = self.field_place(id)?;
        field.as_ref().map_or(Ok(()), check_field)?;
        let old = self.fields[place];
        if field != Some(old) {
            self.wake_layers(old.layers | field.map_or(0, |field| field.layers));
        }
        self.fields[place] = field.unwrap_or(ForceField { layers: 0, ..old });
        if field.is_none() {
            self.field_ids.free(std::mem::take(&mut self.field_handles[place]).slot);
            if self.fields.len() > 2 * self.field_ids.len() {
                self.close_field_gaps();
            }
        }
        Ok(())
    }

    pub fn close_field_gaps(&mut self) {
        if self.fields.len() > self.field_ids.len() {
            let mut handles = self.field_handles.iter();
            self.fields.retain(|_| handles.next() != Some(&GAP));
            self.field_handles.retain(|&handle| handle != GAP);
            self.derive_field_places();
        }
    }

    pub fn derive_field_places(&mut self) {
        self.field_places.resize(self.field_ids.span(), 0);
        for (place, handle) in (0..).zip(&self.field_handles).filter(|&(_, &handle)| handle != GAP) {
            self.field_places[handle.slot as usize] = place;
        }
    }

    pub fn audit_fields(&self) -> Result<(), Error> {
        self.field_ids.audit()?;
        let handles = || self.field_handles.iter().filter(|&&handle| handle != GAP);
        let is_sound = |(&handle, field): (&Handle, &ForceField<D>)| {
            self.field_ids.contains(handle) || handle == GAP && field.layers == 0
        };
        ensure!(
            self.fields.len() == self.field_handles.len()
                && self.field_ids.kept_slots().count() == self.field_ids.span()
                && handles().count() == self.field_ids.len()
                && self.field_handles.iter().zip(&self.fields).all(is_sound)
                && are_distinct(handles()),
            "the force fields do not match their ids"
        );
        self.fields.iter().try_for_each(check_field)
    }
}

/// The id in the place of a removed field.
const GAP: Handle = Handle { slot: 0, generation: 0 };

fn check_field<D: Space>(field: &ForceField<D>) -> Result<(), Error> {
    check::each_axis("the field's acceleration", field.uniform, check::MAX_SETTING)?;
    check::position("the field's center", field.center)?;
    check_range("the field's strength", field.constant, -check::MAX_SETTING, check::MAX_SETTING)?;
    check_range("the field's strength", field.inverse_square, -1e24, 1e24)?;
    check_range("the field's range", field.range, 0.0, f32::MAX)
}
