//! The one gate that every change to a world passes.

use rockslide_collide::GridEdit;
use rockslide_core::{BodyId, Error, Handle, JointId, Position, ShapeId};
use rockslide_jobs::Jobs;
use rockslide_solver::ForceField;

use crate::persist::{Unloaded, checked_box};
use crate::rigid::{BodyEdit, BodySpec, BodyState, FieldId, JointSpec, Material, ShapeSpec, WorldSettings};
use crate::space::Space;
use crate::state::State;
use crate::systems::destruction::{Cells, Explosion, Shard};
use crate::systems::{
    CharacterEdit, FluidEdit, SoftBodyId, SoftEdit, SoftSpec, SystemScratch, VehicleEdit, WaterId,
    WaterVolume, destruction,
};

/// A change to a world.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "an edit is only ever lent")]
pub enum Edit<'a, D: Space> {
    /// Replaces the settings.
    Settings(&'a WorldSettings<D>),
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
    /// Replaces one of the materials of a shape's parts.
    SetPartMaterial(ShapeId, u32, Material<D>),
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
    Character(CharacterEdit<'a, D>),
    /// Makes, changes or drives a vehicle.
    Vehicle(VehicleEdit<'a, D>),
    /// Makes a soft body.
    AddSoftBody(&'a SoftSpec<D>),
    /// Changes a soft body.
    SoftBody(SoftBodyId, SoftEdit<D>),
    /// Removes a soft body.
    RemoveSoftBody(SoftBodyId),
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
    /// Changes a height field or a tile map.
    Grid(ShapeId, GridEdit<'a>),
    /// Makes or cuts a structure.
    Structure(&'a crate::StructureEdit<D>),
    /// Sets the motion of bodies, and keeps their contacts.
    Correct(&'a [BodyState<D>]),
    /// Pauses what reaches into the box between two corners.
    Pause(Position<D>, Position<D>),
    /// Undoes that.
    Resume(Position<D>, Position<D>),
    /// Removes the bodies of such a box, and keeps their ids for them.
    Withdraw(Position<D>, Position<D>, &'a [BodyId]),
    /// Puts those back.
    Load(&'a Unloaded<D>),
    /// Frees their ids.
    GiveUp(&'a Unloaded<D>),
    /// Sets the most bodies that may be debris.
    DebrisBudget(Option<u32>),
    /// Has bodies count as debris.
    MarkDebris(&'a [BodyId]),
    /// Makes, changes or removes a fluid.
    Fluid(FluidEdit<'a, D>),
}

impl<D: Space> Edit<'_, D> {
    /// Whether a body may be at rest after it that was awake, or not there, or on other layers.
    #[inline(always)]
    fn may_leave_at_rest(&self) -> bool {
        match self {
            Self::Spawn(specs) => specs.iter().any(|spec| !spec.awake),
            Self::Settings(_) | Self::Despawn(_) | Self::AddField(_) | Self::SetField(..) => false,
            Self::Body(_, edit) => matches!(edit, BodyEdit::Props(_) | BodyEdit::Layer(_)),
            _ => true,
        }
    }
}

impl<D: Space> State<D> {
    /// Checks an edit and, only if it is sound, applies it. The ids of what it makes are added to `made`.
    #[inline(always)]
    pub fn apply(
        &mut self,
        edit: &Edit<'_, D>,
        jobs: &Jobs,
        scratch: &mut SystemScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        let Self { rigid, systems } = self;
        rigid.begin_edit(matches!(edit, Edit::Sleep(_)), edit.may_leave_at_rest());
        rigid.collect_news(systems.want_news());
        // A game may steer every body in every frame.
        match *edit {
            Edit::Body(body, BodyEdit::Velocity(linear)) => {
                rigid.set_linear_velocity(rigid.body_slot(body)?, linear)?
            }
            _ => self.apply_any(edit, jobs, scratch, made)?,
        }
        self.deliver_news();
        Ok(())
    }

    #[inline(never)]
    fn apply_any(
        &mut self,
        edit: &Edit<'_, D>,
        jobs: &Jobs,
        scratch: &mut SystemScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        let Self { rigid, systems } = self;
        match *edit {
            Edit::Settings(settings) => rigid.set_settings(settings)?,
            Edit::Spawn(specs) => rigid.spawn(specs, made)?,
            Edit::Despawn(body) => rigid.despawn(rigid.body_slot(body)?),
            Edit::Body(body, edit) => rigid.edit_body(rigid.body_slot(body)?, edit)?,
            Edit::Sleep(bodies) => rigid.put_to_sleep(bodies)?,
            Edit::AddShape(body, spec) => made.push(rigid.add_shape(rigid.body_slot(body)?, spec)?),
            Edit::SetShape(shape, spec) => {
                let shape = rigid.shape_slot(shape)?;
                systems.set_shape(&mut rigid.port(), shape, spec)?;
                systems.structures.review(rigid, rigid.collider(shape).body);
            }
            Edit::Grid(shape, ref edit) => {
                let shape = rigid.shape_slot(shape)?;
                systems.edit_grid(&mut rigid.port(), shape, edit)?
            }
            Edit::SetPartMaterial(shape, index, material) => {
                rigid.set_part_material(rigid.shape_slot(shape)?, index, material)?
            }
            Edit::Refilter(shape) => rigid.refilter(rigid.shape_slot(shape)?),
            Edit::RemoveShape(shape) => {
                let shape = rigid.shape_slot(shape)?;
                let body = rigid.collider(shape).body;
                rigid.remove_shape(shape);
                systems.structures.review(rigid, body);
            }
            Edit::AddJoint(spec) => made.push(rigid.add_joint(spec)?),
            Edit::SetJoint(joint, spec) => rigid.set_joint(rigid.joint_slot(joint)?, spec)?,
            Edit::RemoveJoint(joint) => rigid.remove_joint(rigid.joint_slot(joint)?),
            Edit::SpawnJoined(bodies, joints) => rigid.spawn_joined(bodies, joints, made)?,
            Edit::Character(ref edit) => systems.characters.edit(
                &mut rigid.port(),
                edit,
                &systems.waters,
                jobs,
                &mut scratch.characters,
                made,
            )?,
            Edit::Vehicle(ref edit) => systems.vehicles.edit(&mut rigid.port(), edit, made)?,
            Edit::AddSoftBody(spec) => made.push(systems.soft.add(&mut rigid.port(), spec)?),
            Edit::SoftBody(id, edit) => systems.soft.edit(&mut rigid.port(), systems.soft.slot(id)?, edit)?,
            Edit::RemoveSoftBody(id) => systems.soft.remove(&mut rigid.port(), systems.soft.slot(id)?),
            Edit::AddField(field) => made.push(rigid.add_field(field)?),
            Edit::SetField(id, field) => rigid.set_field(id, field)?,
            Edit::AddWater(water) => made.push(systems.add_water(&mut rigid.port(), water)?),
            Edit::SetWater(id, water) => systems.set_water(&mut rigid.port(), id, water)?,
            Edit::Explode(blast) => systems.explode(&mut rigid.port(), &blast)?,
            Edit::Shatter(body, shards) => {
                destruction::shatter(&mut rigid.port(), body, shards, made)?;
                systems.debris.add(rigid, made.iter().copied());
            }
            Edit::Structure(edit) => {
                systems.structures.edit(&mut rigid.port(), edit, &mut scratch.structures, made)?
            }
            Edit::Fluid(ref edit) => {
                systems.fluids.edit(&mut rigid.port(), &mut systems.soft, edit, &mut scratch.fluids, made)?
            }
            Edit::Correct(states) => systems.characters.correct(&mut rigid.port(), states)?,
            Edit::Pause(min, max) => self.pause(checked_box([min, max])?),
            Edit::Resume(min, max) => self.resume(checked_box([min, max])?),
            Edit::Withdraw(min, max, bodies) => {
                checked_box([min, max])?;
                rigid.withdraw(bodies)?;
                rigid.note_absence([min, max], true);
            }
            Edit::Load(region) => self.load_region(region)?,
            Edit::GiveUp(region) => self.give_up_region(region)?,
            Edit::DebrisBudget(budget) => systems.debris.set_budget(budget),
            Edit::MarkDebris(bodies) => systems.debris.mark(rigid, bodies)?,
            Edit::SetCells(shape, cells, value) => {
                destruction::set_cells(&mut rigid.port(), shape, cells, value)?
            }
        }
        Ok(())
    }
}
