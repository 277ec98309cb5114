//! The part of the model that a running world keeps in its caches, and rebuilding those caches from it.

use std::collections::BTreeMap;

use rockslide_core::{BodyId, Error, JointId, ShapeId, ShellSort, record, stored};
use rockslide_solver::{Placement, Twist, Wrench};

use crate::check::{ensure, is_finite};
use crate::rigid::joint::JointHistory;
use crate::rigid::pair::Key;
use crate::rigid::shape::Mark;
use crate::rigid::sleep::{Island, Sleeper};
use crate::rigid::{BodyKind, ContactEnd, Rigid, TableIndex, checked_placement};
use crate::space::Space;
use crate::store::{BodySlot, Both, BySlot, NO_SLOT};

record! {
    /// Where a body is and how it moves.
    struct Motion<D: Space> {
        position: rockslide_core::Position<D>,
        rotation: D::Rotation<f32>,
        velocity: D::Vector<f32>,
        angular_velocity: D::Angular<f32>,
        force: D::Vector<f32>,
        torque: D::Angular<f32>,
        is_awake: u32,
        still_time: f32,
        /// A number that sleeping bodies share if they wake together; zero for one that sleeps alone.
        island: u32,
        /// Whether the next step owes a moved event for it.
        is_placed: u32,
        /// 1 if it was paused while awake, 2 if while asleep, and else 0.
        pause: u32,
    }
}

record! {
    /// Two shapes that touch, or pass through each other. The lower slot is first.
    struct PairHistory { shapes: Both<ShapeId>, is_touching: u32, is_reported: u32, is_passing: u32, is_strained: u32 }
}

/// What cannot be found again if the caches are dropped. Its order is that of slots, never that of rows.
#[derive(PartialEq)]
pub(crate) struct History<D: Space> {
    /// By slot.
    bodies: BySlot<BodyId, Motion<D>>,
    /// By slot.
    joints: BySlot<JointId, JointHistory<D>>,
    touches: Vec<PairHistory>,
    /// The reported touches that edits have ended since the last step.
    partings: Vec<ContactEnd>,
}

stored!([D: Space] struct History<D> { bodies, joints, touches, partings });

impl<D: Space> History<D> {
    pub fn of(rigid: &Rigid<D>) -> Self {
        let mut partings = Vec::new();
        let reviewed = (!rigid.shapes.marked.is_empty()).then(|| {
            let mut reviewed = rigid.clone();
            reviewed.pending.partings.clear();
            reviewed.review_pairs();
            partings = std::mem::take(&mut reviewed.pending.partings);
            reviewed
        });
        let reviewed = reviewed.as_ref().unwrap_or(rigid);
        let touch = |key: &Key| PairHistory {
            shapes: Both([key.shapes[0].min(key.shapes[1]), key.shapes[0].max(key.shapes[1])]),
            is_touching: key.has(Key::TOUCHING).into(),
            is_reported: key.has(Key::REPORTED).into(),
            is_passing: key.has(Key::PASSING).into(),
            is_strained: key.has(Key::STRAINED).into(),
        };
        let mut touches: Vec<_> =
            reviewed.all_keys().filter(|key| key.has(Key::HISTORY)).map(touch).collect();
        touches.sort_unstable_by_key(|touch| Key::order_of(*touch.shapes));
        partings.shell_sort_by_key(|parting| (parting.a.shape, parting.b.shape));
        let piles = rigid.pile_numbers();
        let bodies = rigid.bodies.ids.column(|slot| rigid.motion(slot, &piles));
        Self { bodies, joints: rigid.joint_histories(), touches, partings }
    }

    pub(super) fn motion_of(&self, body: BodySlot) -> Option<(Placement<D>, Twist<D>)> {
        let Motion { position, rotation, velocity, angular_velocity, .. } = *self.bodies.get(body)?;
        Some((Placement { position, rotation }, Twist::new(velocity, angular_velocity)))
    }
}

impl<D: Space> Rigid<D> {
    fn motion(&self, slot: BodySlot, piles: &[u32]) -> Motion<D> {
        let (bodies, row) = (&self.bodies, self.bodies.row(slot));
        let (Placement { position, rotation }, velocity) = (bodies.placement(slot), bodies.velocity(slot));
        let load = row.map_or_else(Wrench::default, |row| bodies.awake.loads[row]);
        Motion {
            position,
            rotation,
            velocity: velocity.linear,
            angular_velocity: velocity.angular,
            force: load.linear,
            torque: load.angular,
            is_awake: row.is_some().into(),
            still_time: row.map_or(0.0, |row| bodies.awake.still_times[row]),
            island: self.island_of(slot).map_or(0, |island| piles[island as usize] + 1),
            is_placed: bodies.rest[slot].is_placed,
            pause: bodies.rest[slot].pause,
        }
    }

    /// Fills the empty caches of a sound model. The result is still to be audited.
    pub fn rebuild(&mut self, history: &History<D>) -> Result<(), Error> {
        self.rebuild_bodies(&history.bodies)?;
        self.rebuild_shapes();
        self.rebuild_joints(&history.joints)?;
        let mut islands = BTreeMap::<u32, Island<D>>::new();
        for (body, motion) in history.bodies.iter_outside_gaps() {
            let body = BodySlot::new(body);
            if self.may_join_island(body) && motion.island != 0 {
                islands.entry(motion.island).or_default().bodies.push(body);
            }
        }
        self.pending.partings.extend(&history.partings);
        ensure!(history.touches.is_sorted_by(|a, b| *a.shapes < *b.shapes), "the touches are out of order");
        for touch in &history.touches {
            self.rebuild_touch(touch, &history.bodies, &mut islands)?;
        }
        for island in islands.into_values() {
            let slot = self.sleep.ids.allocate().slot;
            island.bodies.iter().for_each(|&body| self.bodies.rest[body].island = slot);
            self.sleep.islands.push(Sleeper::new(island));
        }
        Ok(())
    }

    pub(super) fn may_join_island(&self, body: BodySlot) -> bool {
        self.bodies.ids.holds(body)
            && self.is_enabled(body)
            && self.bodies.info[body].props.is_dynamic()
            && self.bodies.row(body).is_none()
    }

    fn rebuild_bodies(&mut self, motions: &BySlot<BodyId, Motion<D>>) -> Result<(), Error> {
        let (bodies, span) = (&mut self.bodies, motions.len());
        ensure!(span == bodies.ids.span(), "the motions of bodies do not match their ids");
        bodies.indices.grow_to(span);
        bodies.rest.grow_to(span);
        bodies.resting_frames.grow_to(span);
        for (slot, motion) in motions.entries() {
            if self.bodies.ids.is_vacant(slot) {
                continue;
            }
            self.bodies.rest[slot].island = NO_SLOT;
            if !self.bodies.ids.holds(slot) {
                let rotation = rockslide_core::Rotation::IDENTITY;
                self.bodies.place_at_rest(slot, Placement { rotation, ..Placement::default() });
                continue;
            }
            let placement = Placement { position: motion.position, rotation: motion.rotation };
            checked_placement(placement)?;
            self.bodies.place_at_rest(slot, placement);
            let velocity = Twist::new(motion.velocity, motion.angular_velocity);
            let load = Wrench::new(motion.force, motion.torque);
            ensure!(is_finite(&velocity) && is_finite(&load), "the motion of body {slot} is out of range");
            (self.bodies.rest[slot].velocity, self.bodies.rest[slot].pause) = (velocity, motion.pause);
            if motion.is_awake != 0 {
                let is_fixed = self.bodies.info[slot].props.kind() == BodyKind::Fixed;
                ensure!(self.is_enabled(slot) && !is_fixed, "body {slot} is awake, but fixed or disabled");
                self.add_awake_row(slot);
                let (awake, row) = (&mut self.bodies.awake, self.bodies.indices[slot].index());
                (awake.loads[row], awake.still_times[row]) = (load, motion.still_time);
                self.bodies.are_loaded |= u32::from(load != Wrench::default());
            }
            if motion.is_placed != 0 {
                self.report_placed(slot);
            }
        }
        Ok(())
    }

    fn rebuild_shapes(&mut self) {
        let (span, shapes) = (self.shapes.ids.span(), &mut self.shapes);
        shapes.resting_fat.grow_to(span);
        shapes.marks.grow_to(span);
        shapes.indices.grow_to(span);
        shapes.ids.kept_slots().for_each(|shape| shapes.indices[shape] = TableIndex::at_rest(shape.get()));
        for shape in self.shapes.ids.all_slots() {
            if self.tier_of(shape).is_some() {
                self.enter_shape_quietly(shape);
            }
        }
    }

    /// Makes the pair of a touch, without contacts. If its shapes can have no pair now, the touch ends.
    fn rebuild_touch(
        &mut self,
        touch: &PairHistory,
        motions: &BySlot<BodyId, Motion<D>>,
        islands: &mut BTreeMap<u32, Island<D>>,
    ) -> Result<(), Error> {
        let shapes = touch.shapes;
        ensure!(
            shapes.iter().all(|&shape| self.tier_of(shape).is_some()) && shapes[0] < shapes[1],
            "a touch names the shapes {shapes:?}, which are not in the simulation"
        );
        let bodies = shapes.map(|shape| self.shapes.colliders[shape].body);
        ensure!(bodies[0] != bodies[1], "the shapes {shapes:?} of one body touch");
        let flag = |is_set: u32, flag: u32| if is_set != 0 { flag } else { 0 };
        let flags = flag(touch.is_touching, Key::TOUCHING)
            | flag(touch.is_reported, Key::REPORTED)
            | flag(touch.is_passing, Key::PASSING)
            | flag(touch.is_strained, Key::STRAINED);
        let island =
            bodies.iter().filter(|&&body| self.may_join_island(body)).map(|&body| motions[body].island);
        let island = island.max().and_then(|island| islands.get_mut(&island));
        let is_awake = bodies.iter().any(|&body| self.bodies.row(body).is_some());
        let overlap = self.shapes.fat_of(shapes[0]).overlaps(self.shapes.fat_of(shapes[1]));
        let island = island.filter(|_| !is_awake);
        match self.admit(*shapes).filter(|_| overlap && (is_awake || island.is_some())) {
            Some(mut pair) => {
                pair.key.flags |= flags;
                match island {
                    Some(island) => island.push(&pair, (&[], &[])),
                    None => self.pairs.push(&pair, &[], &[]),
                }
                shapes.into_iter().for_each(|shape| self.mark_shape(shape, Mark::PAIRED));
            }
            None => self.end_touch(&Key { shapes, bodies: Both(bodies), flags, ..Key::default() }),
        }
        Ok(())
    }
}
