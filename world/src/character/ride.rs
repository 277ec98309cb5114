//! What a step does for characters: it delivers their pushes, and carries them with their ground.

use rockslide_core::{Inertia, Lanes, Pose, Position, Rotation, Vector};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::{Placement, Twist};

use super::motion::{BLOCK_LEN, Heed, Rider};
use super::store::MAX_HITS;
use super::{CharacterScratch, Encounter};
use crate::Space;
use crate::state::State;

/// The greatest force of a push is this, in metres a second squared, times the heaviest mass that is pushed.
const PUSH_ACCELERATION: f32 = 20.0;
/// A dynamic ground must shift by this many slops to wake its rider, or the two would never fall asleep.
const TREMOR_SLOPS: f32 = 0.1;

impl<D: Space> State<D> {
    /// A character's ground, and how far that has gone on without it. None if they have parted.
    #[inline]
    pub(super) fn ground_of(&self, slot: u32) -> Option<(&Encounter<D>, D::Vector<f32>)> {
        let stance = &self.characters.stances[slot as usize];
        let ground = &stance.ground;
        if !(ground.exists() && self.shapes.ids.contains(ground.shape) && self.is_enabled(ground.body.slot)) {
            return None;
        }
        let lag = self.shift_to(slot, self.bodies.placement(ground.body.slot));
        let stays = lag.length() <= self.characters.info[slot].props.radius;
        (stays && stance.position == self.character_position(slot)).then_some((ground, lag))
    }

    /// The centre of a character's lower cap, which is the point that its ground carries.
    fn foot(&self, slot: u32) -> Position<D> {
        self.characters.stances[slot as usize].position.moved(-self.characters.info[slot].props.capsule().arm)
    }

    /// How far a character goes with its ground if that takes this pose.
    #[inline]
    fn shift_to(&self, slot: u32, ground: Placement<D>) -> D::Vector<f32> {
        let stance = &self.characters.stances[slot as usize];
        let shift = ground.position - stance.ground_position;
        if ground.rotation.distance(stance.ground_rotation) == 0.0 {
            return shift;
        }
        let arm = self.foot(slot) - stance.ground_position;
        shift + (ground.rotation.rotate(stance.ground_rotation.unrotate(arm)) - arm)
    }

    /// The velocity of a surface at a point: that of its body, and that of a conveyor.
    pub fn surface_motion(
        &self,
        shape: u32,
        part: u32,
        point: Position<D>,
        normal: D::Vector<f32>,
    ) -> [D::Vector<f32>; 2] {
        let (body, material) = (self.shapes.colliders[shape].body, self.shapes.material(shape, part));
        let carried = self.bodies.row(body).map_or(Vector::zero(), |row| {
            let awake = &self.bodies.awake;
            awake.velocities[row].at(point - awake.positions[row] - awake.masses[row].center)
        });
        if material.surface_velocity.length_squared() == 0.0 {
            return [carried, Vector::zero()];
        }
        let Pose { rotation, .. } = self.shape_pose_from(point, shape);
        [carried, D::surface_velocity(material.surface_velocity, rotation, normal)]
    }

    pub(super) fn ground_motion(&self, slot: u32, ground: &Encounter<D>) -> [D::Vector<f32>; 2] {
        self.surface_motion(ground.shape.slot, ground.part, self.foot(slot), ground.normal)
    }

    /// Before the solver: pushes, and gives each rider its ground's velocity so that it is not in its way.
    pub fn prepare_characters(&mut self, dt: f32, scratch: &mut CharacterScratch<D>) {
        scratch.riders.clear();
        for slot in 0..if dt > 0.0 { self.characters.ids.span() as u32 } else { 0 } {
            if !self.characters.ids.is_occupied(slot) || !self.can_walk(slot) {
                continue;
            }
            for place in 0..self.characters.hits_of(slot).len() {
                let hit = &mut self.characters.hits[slot as usize * MAX_HITS + place];
                let (distance, hit) = (std::mem::take(&mut hit.push), *hit);
                if distance > 0.0 && self.shapes.ids.contains(hit.shape) {
                    self.push_away(slot, &hit, distance / dt, dt);
                }
            }
            let velocity = self.ground_of(slot).and_then(|(ground, lag)| {
                let [carried, belt] = self.ground_motion(slot, ground);
                let trembles = self.bodies.info[ground.body.slot].props.is_dynamic();
                let least = if trembles { TREMOR_SLOPS * self.rules.margins().slop } else { 0.0 };
                let moves = (lag + (carried + belt) * dt).length() > least;
                moves.then(|| scratch.riders.push(Rider(slot, belt * dt))).map(|()| carried + belt)
            });
            let body = self.character_body(slot);
            if velocity.is_some() {
                self.wake(body);
            }
            if let Some(row) = self.bodies.row(body) {
                self.bodies.awake.velocities[row].linear = velocity.unwrap_or(Vector::zero());
            }
        }
    }

    /// Brings the point that was hit up to a speed, as far as the character's strength allows.
    fn push_away(&mut self, slot: u32, hit: &Encounter<D>, speed: f32, dt: f32) {
        let (body, props) = (hit.body.slot, self.characters.info[slot].props);
        self.wake(body);
        let Some(row) = self.bodies.row(body) else { return };
        let (awake, level) = (&self.bodies.awake, |vector| vector - props.up * props.up.dot(vector));
        let (mass, away) = (awake.masses[row], -level(hit.normal).direction_or(Vector::zero()));
        // Pushing at the height of the centre of mass swings a door, and does not tip a crate.
        let arm = level(hit.point - awake.positions[row] - mass.center);
        let lever = D::cross(arm, away);
        let give = mass.inverse.times(away).dot(away) + mass.inverse_inertia.apply(lever).dot(lever);
        let carried =
            self.ground_of(slot).map_or(Vector::zero(), |(ground, _)| self.ground_motion(slot, ground)[0]);
        let lack = speed - (awake.velocities[row].at(arm) - carried).dot(away);
        let most = props.strength() * PUSH_ACCELERATION * self.rules.units_per_meter * dt;
        let impulse = (lack * give.inverse_or_zero()).at_most(most);
        if impulse > 0.0 {
            self.apply_impulse(body, Twist::new(away * impulse, lever * impulse));
        }
    }

    /// After the solver: has each rider travel as its ground does, as far as what stands still lets it.
    pub fn carry_characters(
        &mut self,
        team: &Team,
        scratch: &mut CharacterScratch<D>,
        travel: &mut [Twist<D>],
    ) {
        let CharacterScratch { lists, riders, .. } = scratch;
        if riders.is_empty() {
            return;
        }
        lists.prepare(team);
        team.for_each_part(chunks(riders, BLOCK_LEN), |_, riders, worker| {
            for Rider(slot, shift) in riders {
                let (stance, info) = (&self.characters.stances[*slot as usize], &self.characters.info[*slot]);
                let ground = stance.ground.body.slot;
                let wish = *shift + self.shift_to(*slot, self.placement_after(ground, travel));
                let lists = &mut *lists.get(worker);
                *shift =
                    self.walking(*slot, &info.props, stance.position, Heed::Still(ground), lists, |walk| {
                        walk.slide(wish);
                        walk.center
                    });
            }
        });
        for &Rider(slot, shift) in riders.iter() {
            let ground =
                self.placement_after(self.characters.stances[slot as usize].ground.body.slot, travel);
            let Some(row) = self.bodies.row(self.character_body(slot)) else { continue };
            travel[row].linear = shift;
            let stance = &mut self.characters.stances[slot as usize];
            stance.ground.normal =
                ground.rotation.rotate(stance.ground_rotation.unrotate(stance.ground.normal));
            stance.ground.normal = stance.ground.normal.direction_or(Vector::unit(1));
            (stance.position, stance.ground.point) =
                (stance.position.moved(shift), stance.ground.point.moved(shift));
            (stance.ground_position, stance.ground_rotation) = (ground.position, ground.rotation);
        }
    }

    /// Where the end of the step will put a body.
    fn placement_after(&self, body: u32, travel: &[Twist<D>]) -> Placement<D> {
        let before = self.bodies.placement(body);
        let Some(row) = self.bodies.row(body) else { return before };
        let (Twist { linear, angular, .. }, awake) = (travel[row], &self.bodies.awake);
        let turned = (D::Rotation::from_turn(angular) * before.rotation).normalized();
        let rotation = if angular.magnitudes().greatest() == 0.0 { before.rotation } else { turned };
        let swing = rotation.rotate(awake.dynamics[row].local_center) - awake.masses[row].center;
        Placement { position: before.position.moved(linear - swing), rotation }
    }
}
