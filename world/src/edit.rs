//! The one gate that every change to a world passes.

use rockslide_core::error::{check_range, invalid, stale};
use rockslide_core::{BodyId, Error, Handle, JointId, ShapeId, id_type};
use rockslide_solver::ForceField;

use crate::body::check_room;
use crate::state::State;
use crate::{BodyEdit, BodySpec, JointSpec, Rules, ShapeSpec, Space, check};
use crate::{Cells, Explosion, Shard, WaterId, WaterVolume};

id_type! {
    /// Names a force field.
    FieldId
}

/// A change to a world.
#[derive(Clone, Debug)]
pub enum Edit<'a, D: Space> {
    /// Replaces the settings.
    Rules(&'a Rules<D>),
    /// Makes bodies: all of them or none.
    Spawn(&'a [BodySpec<'a, D>]),
    /// Removes a body with its shapes and joints.
    Despawn(BodyId),
    /// Changes a body.
    Body(BodyId, BodyEdit<D>),
    /// Puts dynamic bodies to sleep as one group.
    Sleep(&'a [BodyId]),
    /// Gives a body a shape.
    AddShape(BodyId, &'a ShapeSpec<D>),
    /// Replaces all of a shape but its id and body.
    SetShape(ShapeId, &'a ShapeSpec<D>),
    /// Has a shape's pairs filtered again.
    Refilter(ShapeId),
    /// Removes a shape.
    RemoveShape(ShapeId),
    /// Makes a joint.
    AddJoint(&'a JointSpec<D>),
    /// Replaces all of a joint but its id, kind and bodies.
    SetJoint(JointId, &'a JointSpec<D>),
    /// Removes a joint.
    RemoveJoint(JointId),
    /// Makes bodies, and joints between them by index: all of them or none.
    SpawnJoined(&'a [BodySpec<'a, D>], &'a [JointSpec<D>]),
    /// Makes, changes or moves characters.
    Character(crate::CharacterEdit<'a, D>),
    /// Makes, changes or drives a vehicle.
    Vehicle(crate::VehicleEdit<'a, D>),
    /// Makes a soft body.
    AddSoftBody(&'a crate::SoftSpec<D>),
    /// Changes a soft body.
    SoftBody(crate::SoftBodyId, crate::SoftEdit<D>),
    /// Removes a soft body.
    RemoveSoftBody(crate::SoftBodyId),
    /// Makes a force field.
    AddField(ForceField<D>),
    /// Replaces a force field, or with `None` removes it.
    SetField(FieldId, Option<ForceField<D>>),
    /// Makes a volume of water.
    AddWater(WaterVolume<D>),
    /// Replaces a volume of water, or with `None` removes it.
    SetWater(WaterId, Option<WaterVolume<D>>),
    /// Sets off a blast.
    Explode(Explosion<D>),
    /// Replaces a body by its pieces: all of them or none.
    Shatter(BodyId, &'a [Shard<D>]),
    /// Gives some cells of a voxel shape a value.
    SetCells(ShapeId, Cells<D>, u16),
}

impl<D: Space> State<D> {
    /// Checks an edit and, only if it is sound, applies it. The ids of what it makes are added to `made`.
    pub fn apply(
        &mut self,
        edit: &Edit<'_, D>,
        jobs: &crate::Jobs,
        scratch: &mut crate::step::Scratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        match *edit {
            Edit::Rules(rules) => self.set_rules(rules)?,
            Edit::Spawn(specs) => self.spawn(specs, made)?,
            Edit::Despawn(body) => self.despawn(self.body_slot(body)?),
            Edit::Body(body, edit) => self.edit_body(self.body_slot(body)?, edit)?,
            Edit::Sleep(bodies) => {
                let slots: Result<Vec<u32>, Error> =
                    bodies.iter().map(|&body| self.sleeper_slot(body)).collect();
                self.sleep_together(&slots?);
            }
            Edit::AddShape(body, spec) => made.push(self.add_shape(self.body_slot(body)?, spec)?),
            Edit::SetShape(shape, spec) => self.set_shape(self.shape_slot(shape)?, spec)?,
            Edit::Refilter(shape) => self.refilter(self.shape_slot(shape)?),
            Edit::RemoveShape(shape) => self.remove_shape(self.shape_slot(shape)?),
            Edit::AddJoint(spec) => made.push(self.add_joint(spec)?),
            Edit::SetJoint(joint, spec) => self.set_joint(self.joint_slot(joint)?, spec)?,
            Edit::RemoveJoint(joint) => self.remove_joint(self.joint_slot(joint)?),
            Edit::SpawnJoined(bodies, joints) => self.spawn_joined(bodies, joints, made)?,
            Edit::Character(ref edit) => self.edit_characters(edit, jobs, &mut scratch.characters, made)?,
            Edit::Vehicle(ref edit) => self.edit_vehicles(edit, made)?,
            Edit::AddSoftBody(spec) => made.push(self.add_soft_body(spec)?),
            Edit::SoftBody(id, edit) => self.edit_soft_body(self.soft_slot(id)?, edit)?,
            Edit::RemoveSoftBody(id) => self.remove_soft_body(self.soft_slot(id)?),
            Edit::AddField(field) => made.push(self.add_field(field)?),
            Edit::SetField(id, field) => self.set_field(id, field)?,
            Edit::AddWater(water) => made.push(self.add_water(water)?),
            Edit::SetWater(id, water) => self.set_water(id, water)?,
            Edit::Explode(blast) => self.explode(&blast)?,
            Edit::Shatter(body, shards) => self.shatter(self.body_slot(body)?, shards, made)?,
            Edit::SetCells(shape, cells, value) => self.set_cells(self.shape_slot(shape)?, cells, value)?,
        }
        Ok(())
    }

    #[inline]
    pub fn body_slot(&self, id: BodyId) -> Result<u32, Error> {
        if self.bodies.ids.contains(id.0) { Ok(id.0.slot) } else { Err(stale(id)) }
    }

    #[inline]
    pub fn shape_slot(&self, id: ShapeId) -> Result<u32, Error> {
        if self.shapes.ids.contains(id.0) { Ok(id.0.slot) } else { Err(stale(id)) }
    }

    pub fn field_place(&self, id: FieldId) -> Result<usize, Error> {
        self.field_handles.iter().position(|&handle| handle == id.0).ok_or_else(|| stale(id))
    }

    fn sleeper_slot(&self, id: BodyId) -> Result<u32, Error> {
        let slot = self.body_slot(id)?;
        let props = &self.bodies.info[slot].props;
        if !props.is_dynamic() {
            return Err(invalid(
                "the kind of a body put to sleep",
                format_args!("{:?}", props.kind()),
                "Dynamic",
            ));
        }
        Ok(slot)
    }

    fn set_rules(&mut self, rules: &Rules<D>) -> Result<(), Error> {
        rules.validate()?;
        let old = self.rules;
        if rules.units_per_meter != old.units_per_meter {
            let allowed = format_args!("{}, as when the world was made", old.units_per_meter);
            return Err(invalid("units_per_meter", rules.units_per_meter, allowed));
        }
        self.rules = *rules;
        let stops_sleep = old.has(Rules::<D>::SLEEP) && !rules.has(Rules::<D>::SLEEP);
        if stops_sleep || bytemuck::bytes_of(&old.gravity) != bytemuck::bytes_of(&rules.gravity) {
            self.wake_where(|_| true);
        }
        let changes_hook = (old.flags ^ rules.flags) & Rules::<D>::PAIR_HOOK != 0;
        if changes_hook || old.layer_matrix != rules.layer_matrix {
            self.soft.wake_where(|_| true);
            for shape in 0..self.shapes.ids.span() as u32 {
                let layer = self.shapes.info[shape].props.filter.layer as usize;
                let is_affected = changes_hook || old.layer_matrix[layer] != rules.layer_matrix[layer];
                if is_affected && self.shapes.ids.is_occupied(shape) {
                    self.refilter(shape);
                }
            }
        }
        Ok(())
    }

    fn add_field(&mut self, field: ForceField<D>) -> Result<Handle, Error> {
        check_field(&field)?;
        check_room("the number of force fields", self.fields.len() + 1)?;
        let handle = self.field_ids.allocate();
        self.fields.push(field);
        self.field_handles.push(handle);
        self.wake_layers(field.layers);
        Ok(handle)
    }

    fn set_field(&mut self, id: FieldId, field: Option<ForceField<D>>) -> Result<(), Error> {
        let place = self.field_place(id)?;
        field.as_ref().map_or(Ok(()), check_field)?;
        let old = self.fields[place];
        if field != Some(old) {
            self.wake_layers(old.layers | field.map_or(0, |field| field.layers));
        }
        if let Some(field) = field {
            self.fields[place] = field;
        } else {
            self.fields.remove(place);
            self.field_ids.free(self.field_handles.remove(place).slot);
        }
        Ok(())
    }

    fn wake_layers(&mut self, layers: u32) {
        self.wake_where(|info| info.layers & layers != 0);
    }
}

pub(crate) fn check_field<D: Space>(field: &ForceField<D>) -> Result<(), Error> {
    check::each_axis("the field's acceleration", field.uniform, check::MAX_SETTING)?;
    check::position("the field's center", field.center)?;
    check_range("the field's strength", field.constant, -check::MAX_SETTING, check::MAX_SETTING)?;
    check_range("the field's strength", field.inverse_square, -1e24, 1e24)?;
    check_range("the field's range", field.range, 0.0, f32::MAX)
}
