//! Characters coming and changing. One goes with its body or its capsule.

use std::borrow::Cow;

use rockslide_core::error::{check_range, limit};
use rockslide_core::{Error, Handle, Pose, Position, Vector, stored};
use rockslide_jobs::Jobs;
use rockslide_solver::{Placement, Twist};

use super::motion::Heed;
use super::store::{CharacterInfo, MAX_HITS, Stance};
use super::{CharacterId, CharacterProps, CharacterScratch, CharacterSpec, Encounter, Stride};
use crate::mover::MoverScratch;
use crate::state::State;
use crate::{BodyEdit, BodyKind, BodyProps, BodySpec, Material, ShapeProps, ShapeSpec, Space, check};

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
}

stored!([D: Space] enum CharacterEdit<'_, D> { Add(spec), Set(id, spec), Crouch(id, crouches), Move(strides) });

impl<D: Space> State<D> {
    pub fn edit_characters(
        &mut self,
        edit: &CharacterEdit<'_, D>,
        jobs: &Jobs,
        scratch: &mut CharacterScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        let lists = scratch.own_lists.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        match *edit {
            CharacterEdit::Add(ref spec) => self.add_character(spec, lists, made),
            CharacterEdit::Set(id, ref spec) => self.set_character(self.characters.slot(id)?, spec, lists),
            CharacterEdit::Crouch(id, crouches) => self.crouch(self.characters.slot(id)?, crouches, lists),
            CharacterEdit::Move(ref strides) => self.move_characters(strides, jobs, scratch),
        }
    }

    fn add_character(
        &mut self,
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
                material: Material { friction: 0.6, ..Material::default() },
                density: 1.0,
                one_way: Vector::zero(),
            },
            part_materials: None,
        }];
        let body = BodySpec {
            props: BodyProps {
                kind: BodyKind::Kinematic as u32,
                flags: BodyProps::ENABLED | BodyProps::CAN_SLEEP,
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
        self.spawn(&[body], made)?;

        let (characters, body) = (&mut self.characters, made[made.len() - 1].slot);
        let (handle, shape) = (characters.ids.allocate(), self.bodies.info[body].first_shape);
        let span = characters.ids.span();
        characters.info.grow_to(span);
        characters.stances.resize(span, Stance::default());
        characters.hits.resize(span * MAX_HITS, Encounter::default());
        characters.of_shapes.grow_to(shape as usize + 1);
        characters.info[handle.slot] = CharacterInfo { props, shape };
        characters.of_shapes[shape] = handle.slot + 1;
        self.find_ground(handle.slot, lists);
        made.push(handle);
        Ok(())
    }

    fn set_character(
        &mut self,
        slot: u32,
        spec: &CharacterSpec<D>,
        lists: &mut MoverScratch<D>,
    ) -> Result<(), Error> {
        let (props, shape, body) =
            (spec.props.checked()?, self.characters.info[slot].shape, self.character_body(slot));
        check::position("position", spec.position)?;
        check_range("layer", spec.filter.layer, 0, 31)?;
        let mut capsule = crate::ShapeView { state: self, slot: shape }.spec();
        capsule.geometry = D::capsule(props.present_height(), props.radius);
        (capsule.props.filter, capsule.props.user_data) = (spec.filter, spec.user_data);
        self.set_shape(shape, &capsule)?;
        let body_props = BodyProps { user_data: spec.user_data, ..self.bodies.info[body].props };
        self.edit_body(body, BodyEdit::Props(body_props))?;
        let placement = Placement { position: spec.position, rotation: props.rotation() };
        if placement != self.bodies.placement(body) {
            self.edit_body(body, BodyEdit::Teleport(placement))?;
        }
        self.characters.info[slot].props = props;
        self.find_ground(slot, lists);
        Ok(())
    }

    /// Notes what a character stands on, without moving it.
    fn find_ground(&mut self, slot: u32, lists: &mut MoverScratch<D>) {
        let (props, position) = (&self.characters.info[slot].props, self.character_position(slot));
        let found = self.walking(slot, props, position, Heed::All, lists, |walk| {
            walk.ground = walk.footing();
            self.stance_after(walk)
        });
        let stance = &mut self.characters.stances[slot as usize];
        *stance = Stance { displacement: stance.displacement, hit_count: stance.hit_count, ..found };
    }

    fn crouch(&mut self, slot: u32, crouches: bool, lists: &mut MoverScratch<D>) -> Result<(), Error> {
        if (self.characters.info[slot].props.is_crouching != 0) == crouches {
            return Ok(());
        }
        let (props, position) = self.crouched(slot, crouches);
        if !crouches && !self.has_headroom(slot, lists) {
            return Err(limit(
                "the room above a crouching character",
                "too low",
                format_args!("{} high", props.height),
            ));
        }
        self.set_character(slot, &CharacterSpec { props, position, ..self.character_spec(slot) }, lists)
    }

    /// A character's settings and centre once it has crouched or stood up. Its feet stay where they are.
    fn crouched(&self, slot: u32, crouches: bool) -> (CharacterProps<D>, Position<D>) {
        let old = self.characters.info[slot].props;
        let new = CharacterProps { is_crouching: crouches.into(), ..old };
        (
            new,
            self.character_position(slot)
                .moved(old.up * (0.5 * (new.present_height() - old.present_height()))),
        )
    }

    /// Whether a character's head can rise to its full height.
    pub(super) fn has_headroom(&self, slot: u32, lists: &mut MoverScratch<D>) -> bool {
        // Without its skin, so that it stands wherever it fits.
        let props = CharacterProps { skin: 0.0, ..self.characters.info[slot].props };
        let rise = props.up * (props.height - props.present_height());
        self.walking(slot, &props, self.character_position(slot), Heed::All, lists, |walk| {
            props.is_crouching == 0 || walk.around.sweep(Vector::zero(), rise).is_none()
        })
    }

    pub(super) fn character_spec(&self, slot: u32) -> CharacterSpec<D> {
        let CharacterInfo { props, shape } = self.characters.info[slot];
        let user_data = self.bodies.info[self.character_body(slot)].props.user_data;
        let filter = self.shapes.info[shape].props.filter;
        CharacterSpec { props, position: self.character_position(slot), filter, user_data }
    }
}
