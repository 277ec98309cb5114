//! Characters coming and changing. One goes with its body or its capsule.

use std::borrow::Cow;

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::error::{check_range, limit};
use rockslide_core::{Error, Handle, Lanes, Pose, Position, Vector, stored, tuning};
use rockslide_jobs::Jobs;
use rockslide_solver::{Placement, Twist, Wrench};

use super::motion::{Heed, Outcome, stance_after};
use super::store::{CharacterInfo, MAX_HITS, Motion, Stance};
use super::tuning::{DROP_SLOPS, LEAVING_SPEED};
use super::{
    CharacterId, CharacterProps, CharacterScratch, CharacterSlot, CharacterSpec, Characters, Encounter,
    Stride,
};
use crate::check;
use crate::query::mover::MoverScratch;
use crate::rigid::{
    BodyEdit, BodyKind, BodyProps, BodySpec, Material, Port, Push, Rigid, ShapeProps, ShapeSpec,
};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};
use crate::systems::water::Waters;

/// A change to the characters.
#[derive(Clone, Debug)]
pub enum CharacterEdit<'a, D: Space> {
    /// Makes one, with its body.
    Add(CharacterSpec<D>),
    /// Replaces all of one but its ids. It is put where the spec says, whatever is there.
    Set(CharacterId, CharacterSpec<D>),
    /// Has one crouch, or stand up if there is room.
    Crouch(CharacterId, bool),
    /// Moves some at the same time.
    Move(Cow<'a, [Stride<D>]>),
    /// Has one keep walking at a velocity, and jump at its upward part.
    Walk(CharacterId, D::Vector<f32>),
    /// Has one sink into the one-way shape that it stands on.
    Drop(CharacterId),
}

stored!([D: Space] enum CharacterEdit<'_, D> { Add(spec), Set(id, spec), Crouch(id, crouches), Move(strides), Walk(id, velocity), Drop(id) });

impl<D: Space> Characters<D> {
    pub fn edit(
        &mut self,
        rigid: &mut Port<'_, D>,
        edit: &CharacterEdit<'_, D>,
        waters: &Waters<D>,
        jobs: &Jobs,
        scratch: &mut CharacterScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        let lists = scratch.own_lists.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        match *edit {
            CharacterEdit::Add(ref spec) => self.add(rigid, spec, lists, made),
            CharacterEdit::Set(id, ref spec) => {
                let slot = self.slot(id)?;
                let is_teleport = spec.position != self.position_of(rigid, slot);
                self.set(rigid, slot, spec, lists)?;
                if is_teleport {
                    let wish = self.stances[slot].motion.wish;
                    self.stances[slot].motion = Motion { wish, flags: Motion::<D>::DUE, ..Motion::default() };
                    rigid.edit_body(self.body_of(rigid, slot), BodyEdit::Velocity(Vector::zero()))?;
                }
                Ok(())
            }
            CharacterEdit::Crouch(id, crouches) => self.crouch(rigid, self.slot(id)?, crouches, lists),
            CharacterEdit::Move(ref strides) => self.move_all(rigid, strides, jobs, scratch),
            CharacterEdit::Walk(id, velocity) => {
                self.walk(rigid, self.walker_slot(rigid, id)?, velocity, waters)
            }
            CharacterEdit::Drop(id) => self.drop_through(rigid, self.walker_slot(rigid, id)?, lists),
        }
    }

    fn add(
        &mut self,
        rigid: &mut Port<'_, D>,
        spec: &CharacterSpec<D>,
        lists: &mut MoverScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        let props = spec.props.checked()?;
        let shapes = [ShapeSpec {
            geometry: D::capsule(props.present_height(), props.radius),
            pose: Pose::identity(),
            props: ShapeProps {
                flags: ShapeProps::<D>::CONTACT_EVENTS | ShapeProps::<D>::SENSOR_EVENTS,
                filter: spec.filter,
                user_data: spec.user_data,
                material: Material::default(),
                density: 1.0,
                one_way: Vector::zero(),
                force_threshold: 0.0,
            },
            part_materials: None,
        }];
        let body = BodySpec {
            props: BodyProps {
                kind: BodyKind::Dynamic as u32,
                flags: BodyProps::ENABLED | BodyProps::CAN_SLEEP | BodyProps::WALKS,
                locked_rotations: (1 << D::SPIN_AXES) - 1,
                mass: Some(props.mass).into(),
                gravity_scale: 1.0,
                user_data: spec.user_data,
                ..BodyProps::default()
            },
            placement: Placement { position: spec.position, rotation: props.rotation() },
            velocity: Twist::default(),
            awake: true,
            mass: None,
            shapes: Cow::Borrowed(&shapes),
        };
        rigid.spawn(&[body], made)?;

        let body = BodySlot::of(made[made.len() - 1]);
        let (handle, shape) = (self.ids.allocate(), rigid.body_info(body).first_shape);
        let span = self.ids.span();
        self.info.grow_to(span);
        self.stances.grow_to(span);
        self.hits.grow_to(span * MAX_HITS);
        self.of_shapes.grow_to(shape.index() + 1);
        self.info[CharacterSlot::of(handle)] = CharacterInfo { props, shape };
        self.of_shapes[shape] = handle.slot + 1;
        rigid.attach_to_shape(shape, Some(handle));
        self.find_ground(rigid, CharacterSlot::of(handle), lists);
        made.push(handle);
        Ok(())
    }

    fn set(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: CharacterSlot,
        spec: &CharacterSpec<D>,
        lists: &mut MoverScratch<D>,
    ) -> Result<(), Error> {
        let (props, shape, body) = (spec.props.checked()?, self.info[slot].shape, self.body_of(rigid, slot));
        check::position("position", spec.position)?;
        check_range("layer", spec.filter.layer, 0, 31)?;
        let mut capsule = rigid.shape(shape).spec();
        capsule.geometry = D::capsule(props.present_height(), props.radius);
        (capsule.props.filter, capsule.props.user_data) = (spec.filter, spec.user_data);
        rigid.set_shape(shape, &capsule)?;
        let body_props = BodyProps {
            user_data: spec.user_data,
            mass: Some(props.mass).into(),
            ..rigid.body_info(body).props
        };
        rigid.edit_body(body, BodyEdit::Props(body_props))?;
        let placement = Placement { position: spec.position, rotation: props.rotation() };
        if placement != rigid.placement(body) {
            rigid.edit_body(body, BodyEdit::Teleport(placement))?;
        }
        self.info[slot].props = props;
        self.find_ground(rigid, slot, lists);
        Ok(())
    }

    /// Has the characters that stood on an edited shape, or whose capsule it is, look for their ground again.
    pub(super) fn review_footing(&mut self, rigid: &mut Port<'_, D>, edited: ShapeSlot, bounds: WorldBox<D>) {
        if self.ids.len() == 0 {
            return;
        }
        let lists = &mut MoverScratch::default();
        for capsule in rigid.shapes_within(bounds, Tiers::RESTING | Tiers::MOVING) {
            let Some(slot) = self.of_shape(capsule) else { continue };
            let Some((ground, lag)) = self.ground_of(rigid, slot) else { continue };
            let ground = ShapeSlot::of(ground.shape);
            if edited == ground || edited == capsule {
                // The pair hook may have changed its mind.
                self.stances[slot].motion.flags |= if rigid.uses_hooks() { Motion::<D>::MOVED } else { 0 };
                self.active.activate(slot);
                // Its ground may have gone ahead of it, and must not lose it for that.
                let (props, position) = (&self.info[slot].props, self.position_of(rigid, slot).moved(lag));
                let footing =
                    self.walking(rigid, slot, (props, position), Heed::All, lists, |walk| walk.footing());
                if footing.is_none_or(|footing| footing.shape != ground) {
                    self.find_ground(rigid, slot, lists);
                }
            }
        }
    }

    /// Has the characters near a change step out of whatever that has put them in.
    pub(super) fn review_room(&mut self, rigid: &Rigid<D>, bounds: WorldBox<D>) {
        if self.ids.len() == 0 {
            return;
        }
        rigid.overlapping(bounds, Tiers::RESTING | Tiers::MOVING, |capsule| {
            if let Some(slot) = self.of_shape(capsule).filter(|&slot| self.falls(rigid, slot)) {
                self.stances[slot].motion.flags |= Motion::<D>::DUE;
                self.active.activate(slot);
            }
            true
        });
    }

    /// Notes what a character stands on, without moving it.
    fn find_ground(&mut self, rigid: &mut Port<'_, D>, slot: CharacterSlot, lists: &mut MoverScratch<D>) {
        let (props, position) = (&self.info[slot].props, self.position_of(rigid, slot));
        let found = self.walking(rigid, slot, (props, position), Heed::All, lists, |walk| {
            walk.ground = walk.footing();
            stance_after(rigid, walk)
        });
        let (Stance { displacement, hit_count, motion, .. }, stood) =
            (self.stances[slot], self.stances[slot].ground.exists());
        self.set_stance(slot, Stance { displacement, hit_count, motion, ..found });
        if self.falls(rigid, slot) {
            self.stances[slot].motion.flags |= Motion::<D>::DUE;
            rigid.wake(self.body_of(rigid, slot));
            if !stood && found.ground.exists() {
                self.land_unless_rising(rigid, slot);
            }
        }
    }

    fn walk(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: CharacterSlot,
        velocity: D::Vector<f32>,
        waters: &Waters<D>,
    ) -> Result<(), Error> {
        check::length("velocity", velocity, tuning::MAX_SPEED)?;
        let (up, body, old) =
            (self.info[slot].props.up, self.body_of(rigid, slot), self.stances[slot].motion);
        let (rise, least) = (up.dot(velocity), LEAVING_SPEED * rigid.settings().units_per_meter);
        let wish = velocity - up * rise;
        if (wish - old.wish).length_squared() > 0.0 || !self.falls(rigid, slot) {
            self.set_falling(rigid, slot, true);
            self.stances[slot].motion = Motion { wish, flags: old.flags | Motion::<D>::DUE, ..old };
            self.active.activate(slot);
        }

        let swims = rise.abs() > least
            && self.ground_of(rigid, slot).is_none()
            && waters.bears(rigid, self.info[slot].shape);
        if swims || (rise > least && old.is_on_particles()) {
            rigid.wake(body);
            let (drift, row) = (self.drift(rigid, slot), rigid.row(body).unwrap_or_default());
            self.stances[slot].motion.soft_ground = Handle::default();
            self.stances[slot].motion.flags &= !Motion::<D>::ON_SAND;
            self.set_drift(
                rigid,
                (slot, row),
                drift + up * (rise - up.dot(drift)).at_least(if swims { f32::MIN } else { 0.0 }),
            );
        }
        let Some((&ground, _)) = self.ground_of(rigid, slot).filter(|_| rise > least) else { return Ok(()) };
        rigid.wake(body);
        let (below, carried) = (BodySlot::of(ground.body), self.ground_velocity(rigid, slot, &ground));
        let mut drift = self.drift(rigid, slot);
        if rigid.body_info(below).props.is_dynamic() {
            // It pushes light ground down no faster than it jumps.
            let [own, other] = [body, below].map(|body| rigid.body_info(body).mass.mass);
            let push =
                Push { wrench: Wrench::new(up * (-rise * own.at_most(other)), Vector::zero()), point: None };
            rigid.edit_body(below, BodyEdit::Impulse(push))?;
        } else {
            drift += carried - old.carried;
        }
        (self.stances[slot].ground, self.stances[slot].motion.carried) = (Encounter::default(), carried);
        if let Some(row) = rigid.row(body) {
            self.set_drift(rigid, (slot, row), drift + up * (rise + up.dot(carried - drift)));
        }
        Ok(())
    }

    fn drop_through(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: CharacterSlot,
        lists: &mut MoverScratch<D>,
    ) -> Result<(), Error> {
        let is_one_way = |ground: &Encounter<D>| rigid.is_one_way(ShapeSlot::of(ground.shape), ground.part);
        let Some((ground, _)) = self.ground_of(rigid, slot).filter(|(ground, _)| is_one_way(ground)) else {
            return Ok(());
        };
        let (props, start) = (&self.info[slot].props, self.position_of(rigid, slot));
        let depth = (props.skin + DROP_SLOPS * rigid.settings().margins().slop)
            / props.up.dot(ground.normal).at_least(props.least_rise());
        let mut outcome = Outcome { slot, ..Outcome::default() };
        let is_free = self.walking(rigid, slot, (props, start), Heed::All, lists, |walk| {
            walk.around.allowance = f32::MIN;
            let is_free = walk.advance(props.up * -depth).is_none();
            outcome.note(rigid, walk);
            is_free
        });
        if is_free {
            check::position("the position that a character would reach", outcome.stance.position)?;
            self.make_move(rigid, &outcome);
            self.stances[slot].motion.flags |= Motion::<D>::DROPS;
        }
        Ok(())
    }

    fn crouch(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: CharacterSlot,
        crouches: bool,
        lists: &mut MoverScratch<D>,
    ) -> Result<(), Error> {
        if (self.info[slot].props.is_crouching != 0) == crouches {
            return Ok(());
        }
        let (props, position) = self.crouched(rigid, slot, crouches);
        if !crouches && !self.has_headroom(rigid, slot, lists) {
            return Err(limit(
                "the room above a crouching character",
                "too low",
                format_args!("{} high", props.height),
            ));
        }
        self.set(rigid, slot, &CharacterSpec { props, position, ..self.spec_of(rigid, slot) }, lists)
    }

    /// A character's settings and centre once it has crouched or stood up. Its feet stay where they are.
    fn crouched(
        &self,
        rigid: &Rigid<D>,
        slot: CharacterSlot,
        crouches: bool,
    ) -> (CharacterProps<D>, Position<D>) {
        let old = self.info[slot].props;
        let new = CharacterProps { is_crouching: crouches.into(), ..old };
        (
            new,
            self.position_of(rigid, slot)
                .moved(old.up * (0.5 * (new.present_height() - old.present_height()))),
        )
    }

    /// Whether a character's head can rise to its full height.
    pub(super) fn has_headroom(
        &self,
        rigid: &Rigid<D>,
        slot: CharacterSlot,
        lists: &mut MoverScratch<D>,
    ) -> bool {
        // Without its skin, so that it stands wherever it fits.
        let props = CharacterProps { skin: 0.0, ..self.info[slot].props };
        let rise = props.up * (props.height - props.present_height());
        self.walking(rigid, slot, (&props, self.position_of(rigid, slot)), Heed::All, lists, |walk| {
            props.is_crouching == 0 || walk.around.sweep(Vector::zero(), rise).is_none()
        })
    }

    pub(super) fn spec_of(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> CharacterSpec<D> {
        let CharacterInfo { props, shape } = self.info[slot];
        let user_data = rigid.body_info(self.body_of(rigid, slot)).props.user_data;
        let filter = rigid.shape_props(shape).filter;
        CharacterSpec { props, position: self.position_of(rigid, slot), filter, user_data }
    }
}
