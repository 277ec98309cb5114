//! After the solver: a character goes where that and its ground take it, as far as what stands still allows, and then
//! finds its feet on whatever has moved.

use rockslide_broadphase::Tiers;
use rockslide_core::{Lanes, Rotation, Vector};
use rockslide_jobs::Team;
use rockslide_solver::{Placement, Twist};

use super::motion::{Heed, Outcome};
use super::store::{CharacterInfo, MAX_HITS, Motion, Stance, Wall};
use super::tuning::{LEAVING_SPEED, SAME_SURFACE, THROWN_SPEED, TREMOR_SLOPS};
use super::{CharacterScratch, CharacterSlot, Characters, Encounter};
use crate::check;
use crate::query::mover::MoverScratch;
use crate::rigid::{Port, Rigid, RigidEvents, StepPort, checked_placement};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot};
use crate::systems::fluid::FluidScratch;
use crate::systems::soft::SoftBodies;

impl<D: Space> Characters<D> {
    /// Before the bodies advance: replaces each awake character's delta pose.
    pub fn carry(
        &mut self,
        rigid: &mut StepPort<'_, D>,
        (team, dt): (&Team, f32),
        scratch: &mut CharacterScratch<D>,
    ) {
        if self.ids.len() == 0 || dt <= 0.0 {
            return;
        }
        self.list_busy(rigid, &mut scratch.slots);
        scratch.slots.retain(|&slot| rigid.row(self.body_of(rigid, slot)).is_some());
        scratch.outcomes.clear();
        for &slot in &scratch.slots {
            let row = rigid.row(self.body_of(rigid, slot)).unwrap_or_default();
            if self.stances[slot].motion.has(Motion::<D>::GRIPS)
                && !self.stances[slot].motion.has(Motion::<D>::BORNE)
            {
                self.set_drift(rigid, (slot, row), self.stances[slot].motion.carried);
            }
            if self.stances[slot].motion.has(Motion::<D>::BORNE) {
                let bend = self.bend(rigid, rigid.delta_poses(), (slot, row), &self.stances[slot].ground);
                let knee = &mut self.stances[slot].motion.knee;
                *knee = (*knee + bend).within(0.0, self.info[slot].props.knee_travel());
            }
            let is_on_moving = self
                .ground_of(rigid, slot)
                .is_some_and(|(ground, _)| rigid.row(BodySlot::of(ground.body)).is_some());
            if is_on_moving
                || self
                    .ways(rigid, rigid.delta_poses(), (slot, row), dt)
                    .iter()
                    .any(|way| way.length_squared() > 0.0)
            {
                scratch.outcomes.push(Outcome { slot, ..Outcome::default() });
            } else {
                rigid.set_delta_pose(row, Twist::default());
            }
        }

        let (world, delta_poses): (&Rigid<D>, _) = (rigid, rigid.delta_poses());
        scratch.sweep_each(team, &|_, lists, out| self.plan_carry(world, delta_poses, dt, lists, out));
        scratch.outcomes.iter().for_each(|outcome| self.make_carry(rigid, outcome));
    }

    /// How far a character's ground takes it in this step, and how far it goes beyond that.
    fn ways(
        &self,
        rigid: &Rigid<D>,
        delta_poses: &[Twist<D>],
        (slot, row): (CharacterSlot, BodyRow),
        dt: f32,
    ) -> [D::Vector<f32>; 2] {
        let (up, motion, delta) =
            (self.info[slot].props.up, &self.stances[slot].motion, delta_poses[row].linear);
        let Some((ground, lag)) = self.ground_of(rigid, slot) else { return [Vector::zero(), delta] };
        let below = BodySlot::of(ground.body);
        if motion.has(Motion::<D>::BORNE) {
            let bend = if motion.has(Motion::<D>::PRESSES) {
                self.bend(rigid, delta_poses, (slot, row), ground)
            } else {
                0.0
            };
            return [lag + delta + up * bend, Vector::zero()];
        }
        let Some(placement) = placement_after(rigid, below, delta_poses) else { return [Vector::zero(); 2] };
        let mut ride = self.shift_to(slot, placement) + self.ground_motion(rigid, slot, ground)[1] * dt;
        if motion.has(Motion::<D>::ARRIVED) {
            ride = up * up.dot(ride);
        }

        // The solver follows ground that turns only to the first order.
        let (mut beyond, turn) = (delta - motion.carried * dt, rigid.velocity(below).angular.length() * dt);
        if motion.has(Motion::<D>::PRESSES) {
            beyond -= up * up.dot(beyond);
        }
        let tremor =
            if motion.has(Motion::<D>::GRIPS) { TREMOR_SLOPS * rigid.settings().margins().slop } else { 0.0 };
        [
            ride,
            if beyond.length() > tremor + (turn + 1e-5) * delta.length() { beyond } else { Vector::zero() },
        ]
    }

    /// How far the solver has brought a character down toward its ground.
    fn bend(
        &self,
        rigid: &Rigid<D>,
        delta_poses: &[Twist<D>],
        (slot, row): (CharacterSlot, BodyRow),
        ground: &Encounter<D>,
    ) -> f32 {
        let awake = rigid.awake_bodies();
        let travel = rigid.row(BodySlot::of(ground.body)).map_or(Vector::zero(), |below| {
            delta_poses[below].at(ground.point - awake.positions[below] - awake.inverse_masses[below].center)
        });
        self.info[slot].props.up.dot(travel - delta_poses[row].linear)
    }

    fn plan_carry(
        &self,
        rigid: &Rigid<D>,
        delta_poses: &[Twist<D>],
        dt: f32,
        lists: &mut MoverScratch<D>,
        out: &mut Outcome<D>,
    ) {
        let (slot, start) = (out.slot, self.position_of(rigid, out.slot));
        let row = rigid.row(self.body_of(rigid, slot)).unwrap_or_default();
        let [ride, beyond] = self.ways(rigid, delta_poses, (slot, row), dt);
        let ground = self.ground_of(rigid, slot).map(|(ground, _)| ground);
        self.walking(rigid, slot, (&self.info[slot].props, start), Heed::Still, lists, |walk| {
            if ground.is_some_and(|ground| !is_still(rigid, BodySlot::of(ground.body))) {
                walk.slide(ride + beyond);
            } else {
                walk.slide(ride);
                walk.ground = ground.map(|ground| ground.seen_from(start.moved(-ride)));
                walk.run(beyond);
            }
            out.note(rigid, walk);
        });
    }

    fn make_carry(&mut self, rigid: &mut StepPort<'_, D>, outcome: &Outcome<D>) {
        let (slot, found, shift) = (outcome.slot, outcome.stance, outcome.stance.displacement);
        let row = rigid.row(self.body_of(rigid, slot)).unwrap_or_default();
        rigid.set_delta_pose(row, Twist::new(shift, Vector::zero()));
        // It is lost, and stays where it was.
        if check::position("", found.position).is_err() {
            return;
        }

        let (old, below) =
            (self.stances[slot], self.ground_of(rigid, slot).map(|(ground, _)| BodySlot::of(ground.body)));
        let mut stance =
            Stance { displacement: old.displacement, hit_count: old.hit_count, motion: old.motion, ..found };
        let moving = below.filter(|&below| !is_still(rigid, below));
        if let Some(placement) = moving.and_then(|below| placement_after(rigid, below, rigid.delta_poses())) {
            let normal = placement.rotation.rotate(old.ground_rotation.unrotate(old.ground.normal));
            stance.ground = Encounter {
                point: old.ground.point.moved(shift),
                normal: normal.direction_or(Vector::unit(1)),
                ..old.ground
            };
            (stance.ground_position, stance.ground_rotation) = (placement.position, placement.rotation);
        }
        self.stances[slot] = stance;
        outcome.hits().iter().for_each(|hit| self.run_into(rigid, (slot, row), hit));
        if below.is_none() && found.ground.exists() {
            self.land_unless_rising(rigid, slot);
        }
    }

    /// Takes away the velocity that goes into a still surface, and has the next step lean on that.
    fn run_into(
        &mut self,
        rigid: &mut Port<'_, D>,
        (slot, row): (CharacterSlot, BodyRow),
        hit: &Encounter<D>,
    ) {
        let (up, ground) = (self.info[slot].props.up, self.stances[slot].ground);
        if ground.exists()
            && up.dot(hit.normal) >= up.dot(ground.normal).at_most(self.info[slot].props.least_rise())
        {
            return;
        }
        // On its feet, it is no more thrown up a steep slope than it can walk up it.
        let normal = if ground.exists() && up.dot(hit.normal) > 0.0 {
            (hit.normal - up * up.dot(hit.normal)).direction_or(hit.normal)
        } else {
            hit.normal
        };
        // A ceiling ends a jump, and does not turn it aside.
        let clipped = |velocity: D::Vector<f32>| {
            let (into, aside) = (normal.dot(velocity).at_most(0.0), normal - up * up.dot(normal));
            let gained = (aside.dot(velocity - normal * into).at_least(0.0)
                - aside.dot(velocity).at_least(0.0))
                * aside.length_squared().inverse_or_zero();
            velocity - normal * into - aside * if up.dot(normal) < 0.0 { gained } else { 0.0 }
        };
        let is_shoved = normal.dot(self.drift(rigid, slot) - self.stances[slot].motion.carried) < 0.0;
        self.set_drift(rigid, (slot, row), clipped(self.drift(rigid, slot)));

        let motion = &mut self.stances[slot].motion;
        motion.carried = clipped(motion.carried);
        let is_free = |wall: &&mut Wall<D>| {
            wall.normal.length_squared() == 0.0 || wall.normal.dot(normal) > SAME_SURFACE
        };
        if let Some(wall) = motion.walls.iter_mut().find(is_free).filter(|_| ground.exists() && is_shoved) {
            (wall.normal, motion.wall_body) = (normal, hit.body);
        }

        let count = self.hits_of(slot).len();
        let is_known = self
            .hits_of(slot)
            .iter()
            .any(|old| old.shape == hit.shape && old.normal.dot(hit.normal) > SAME_SURFACE);
        if self.falls(rigid, slot) && count < MAX_HITS && !is_known {
            self.hits[slot.index() * MAX_HITS + count] = *hit;
            self.stances[slot].hit_count += 1;
        }
    }

    /// After the bodies have advanced: characters settle on those, and their bodies tell of all their motion.
    pub fn land(
        &mut self,
        rigid: &mut Port<'_, D>,
        (team, dt): (&Team, f32),
        (soft, fluids): (&SoftBodies<D>, &FluidScratch<D>),
        log: &mut RigidEvents<D>,
        scratch: &mut CharacterScratch<D>,
    ) {
        let unsettled = scratch.slots.iter().filter(|&&slot| self.may_settle(rigid, slot));
        scratch.outcomes.clear();
        scratch.outcomes.extend(unsettled.map(|&slot| Outcome { slot, ..Outcome::default() }));
        let world: &Rigid<D> = rigid;
        scratch.sweep_each(team, &|_, lists, out| {
            let (slot, start) = (out.slot, self.position_of(world, out.slot));
            self.walking(world, slot, (&self.info[slot].props, start), Heed::All, lists, |walk| {
                let ground = self
                    .ground_of(world, slot)
                    .filter(|(ground, _)| !self.is_thrown_from(world, slot, ground));
                walk.ground = ground.map(|(ground, _)| ground.seen_from(start));
                walk.run(Vector::zero());
                out.note(world, walk);
            });
        });
        scratch.outcomes.iter().for_each(|outcome| self.settle(rigid, outcome, dt));

        for &slot in &scratch.slots {
            let Some(row) = rigid.row(self.body_of(rigid, slot)) else { continue };
            let (drift, old) = (check::in_speed_range(self.drift(rigid, slot)), self.stances[slot].motion);
            let borne_by = self.ground_of(rigid, slot).filter(|_| old.has(Motion::<D>::BORNE));
            let carried =
                borne_by.map_or(old.carried, |(ground, _)| self.ground_velocity(rigid, slot, ground));
            let gait = check::in_speed_range(drift + old.gait + old.stride * (1.0 / dt)) - drift;
            let (CharacterInfo { props, shape }, is_airborne) =
                (self.info[slot], self.ground_of(rigid, slot).is_none());
            let bears =
                |push: D::Vector<f32>| is_airborne && props.up.dot(push) > props.least_rise() * push.length();
            let soft_ground = soft.push_on(rigid, shape).filter(|own| bears(own.0)).map(|(_, body)| body);
            let sand = fluids.push_of_sand(rigid, self.body_of(rigid, slot));
            let flags =
                if soft_ground.is_none() && sand.is_some_and(bears) { Motion::<D>::ON_SAND } else { 0 };
            let soft_ground = soft_ground.unwrap_or_default();
            self.stances[slot].motion =
                Motion { stride: Vector::zero(), gait, carried, soft_ground, flags, ..old };
            self.set_drift(rigid, (slot, row), drift);
            rigid.restate_move(row, old.stride, log);
        }
    }

    /// Whether a character stands on a body that may have moved, or is in the air near one.
    fn may_settle(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> bool {
        if let Some((ground, _)) = self.ground_of(rigid, slot) {
            return !is_still(rigid, BodySlot::of(ground.body));
        }
        let (own, mut is_near) = (self.info[slot].shape, false);
        rigid.overlapping(
            rigid.fat_box(own).grown(self.info[slot].props.skin),
            Tiers::RESTING | Tiers::MOVING,
            |shape| {
                is_near |= shape != own;
                !is_near
            },
        );
        is_near
    }

    fn is_thrown_from(&self, rigid: &Rigid<D>, slot: CharacterSlot, ground: &Encounter<D>) -> bool {
        let (up, motion, unit) =
            (self.info[slot].props.up, &self.stances[slot].motion, rigid.settings().units_per_meter);
        let rise = up.dot(self.drift(rigid, slot));
        match motion.has(Motion::<D>::BORNE) {
            _ if motion.has(Motion::<D>::PRESSES) => false,
            true => {
                rise.at_most(rise - up.dot(self.ground_velocity(rigid, slot, ground))) > THROWN_SPEED * unit
            }
            false => rise - up.dot(motion.carried) > LEAVING_SPEED * unit,
        }
    }

    fn settle(
        &mut self,
        rigid: &mut Port<'_, D>,
        &Outcome { slot, stance: found, .. }: &Outcome<D>,
        dt: f32,
    ) {
        let (old, start) = (self.stances[slot], self.position_of(rigid, slot));
        let stood =
            self.ground_of(rigid, slot).is_some_and(|(ground, _)| !self.is_thrown_from(rigid, slot, ground));
        let is_shifted = found.displacement.length() > TREMOR_SLOPS * rigid.settings().margins().slop;
        let position =
            if is_shifted && check::position("", found.position).is_ok() { found.position } else { start };
        self.stances[slot] = Stance {
            position,
            displacement: old.displacement,
            hit_count: old.hit_count,
            motion: old.motion,
            ..found
        };
        rigid.slide(self.body_of(rigid, slot), position);

        if !stood && found.ground.exists() {
            let rise = old.motion.stride * (1.0 / dt) - self.ground_velocity(rigid, slot, &found.ground);
            if !self.falls(rigid, slot) && self.info[slot].props.up.dot(rise) > 0.0 {
                self.stances[slot].ground = Encounter::default();
            } else {
                self.land_unless_rising(rigid, slot);
            }
        }
    }
}

/// Whether a body is among those that [`Heed::Still`] sees.
fn is_still<D: Space>(rigid: &Rigid<D>, body: BodySlot) -> bool {
    rigid.row(body).is_none() && !rigid.body_info(body).props.is_dynamic()
}

/// Where the end of the step will put a body, unless that loses it.
fn placement_after<D: Space>(
    rigid: &Rigid<D>,
    body: BodySlot,
    delta_poses: &[Twist<D>],
) -> Option<Placement<D>> {
    let before = rigid.placement(body);
    let Some(row) = rigid.row(body) else { return Some(before) };
    let (Twist { linear, angular, .. }, awake) = (delta_poses[row], rigid.awake_bodies());
    let turned = (D::Rotation::from_turn(angular) * before.rotation).normalized();
    let rotation = if angular.magnitudes().greatest() == 0.0 { before.rotation } else { turned };
    let swing = rotation.rotate(awake.dynamics[row].local_center) - awake.inverse_masses[row].center;
    let after = Placement { position: before.position.moved(linear - swing), rotation };
    checked_placement(after).is_ok().then_some(after)
}
