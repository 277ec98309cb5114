//! What holds a character's body in the solver: its foot, and the walls that it is pressed against. Each is a locked wheel.

use rockslide_core::{Lanes, Vector};
use rockslide_solver::{Rim, Suspension, Wheel, WheelForces, Wrench};

use super::store::{Motion, Wall};
use super::tuning::{AIR_BRAKING, FOOT_FRICTION, KNEE_RATE};
use super::{CharacterScratch, CharacterSlot, Characters, Encounter};
use crate::check::{MAX_SETTING, in_effort_range, is_finite};
use crate::rigid::StepPort;
use crate::space::Space;
use crate::store::{BodyRow, BodySlot};
use crate::systems::footing::{add_rows, bearing};

/// The rows of a still surface with this normal that only pushes, on a body of this mass.
fn prop<D: Space>(normal: D::Vector<f32>, mass: f32, dt: f32) -> Wheel<D> {
    let across =
        (0..D::AXES).min_by(|&a, &b| normal.axis(a).abs().total_cmp(&normal.axis(b).abs())).unwrap_or(0);
    let ahead = (D::Vector::<f32>::unit(across) - normal * normal.axis(across)).direction_or(Vector::zero());
    Wheel {
        directions: [normal, ahead, D::left_of(normal, ahead)],
        rim: Rim { drive: 0.0, brake: mass * MAX_SETTING, give: dt / mass },
        ..Wheel::default()
    }
}

/// In radians a second. One that is quick against the step would chatter.
fn knee_rate(dt: f32) -> f32 {
    KNEE_RATE.at_most(1.0 / dt)
}

impl<D: Space> Characters<D> {
    /// Before the plan: gives each awake character the velocity of its ground, and adds its rows.
    pub fn add_feet(&mut self, rigid: &mut StepPort<'_, D>, dt: f32, scratch: &mut CharacterScratch<D>) {
        if self.ids.len() == 0 || dt <= 0.0 {
            return;
        }
        self.list_busy(rigid, &mut scratch.slots);
        for &slot in &scratch.slots {
            let body = self.body_of(rigid, slot);
            let Some(row) = rigid.row(body) else { continue };
            if let Some(ground) = self.stand(rigid, (slot, row), dt) {
                let rows = self.foot_rows(rigid, slot, &ground, dt);
                add_rows(rigid, [BodySlot::of(ground.body), body], rows);
                scratch.rows.push((slot, None));
            }

            let (motion, mass) = (self.stances[slot].motion, rigid.body_info(body).mass.mass);
            let is_still = rigid.body_ids().contains(motion.wall_body)
                && rigid.row(BodySlot::of(motion.wall_body)).is_none();
            for (place, wall) in
                motion.walls.iter().enumerate().filter(|(_, wall)| wall.normal.length_squared() > 0.0)
            {
                if is_still && rigid.awake_bodies().is_dynamic[row] != 0 {
                    let forces = WheelForces { stop: wall.force, ..WheelForces::default() };
                    rigid.add_wheel(
                        [BodySlot::of(motion.wall_body), body],
                        Wheel { forces, ..prop(wall.normal, mass, dt) },
                    );
                    scratch.rows.push((slot, Some(place)));
                } else {
                    self.stances[slot].motion.walls[place] = Wall::default();
                }
            }
        }
    }

    /// Sets the velocity that a character begins the step with. Returns its ground, if its weight is on that.
    fn stand(
        &mut self,
        rigid: &mut StepPort<'_, D>,
        (slot, row): (CharacterSlot, BodyRow),
        dt: f32,
    ) -> Option<Encounter<D>> {
        let (up, falls, pull) = (self.info[slot].props.up, self.falls(rigid, slot), rigid.pull_on(row));
        let (is_dynamic, weight) = (rigid.awake_bodies().is_dynamic[row] != 0, -up.dot(pull));
        let ground = self.ground_of(rigid, slot).map(|(ground, _)| *ground);
        let presses = ground.is_some() && is_dynamic && weight > 0.0;
        let mut motion = self.stances[slot].motion;
        let mut shove = self.drift(rigid, slot) - motion.carried;

        match &ground {
            Some(ground) if presses && rigid.body_info(BodySlot::of(ground.body)).props.is_dynamic() => {
                motion.flags |= Motion::<D>::BORNE;
            }
            Some(ground) => {
                motion.carried = self.ground_velocity(rigid, slot, ground);
                if motion.has(Motion::<D>::ARRIVED) {
                    motion.carried = up * up.dot(motion.carried);
                }
                shove -= up * up.dot(shove).at_most(0.0);
                motion.knee = (weight / (knee_rate(dt) * knee_rate(dt)))
                    .within(0.0, self.info[slot].props.knee_travel());
            }
            None if motion.is_on_particles() => {
                shove += std::mem::replace(&mut motion.carried, Vector::zero());
                shove -= (shove - up * up.dot(shove)).capped(FOOT_FRICTION * weight.at_least(0.0) * dt);
            }
            None if !falls => motion.carried = Vector::zero(),
            None => {}
        }
        if !is_dynamic {
            shove = if falls && ground.is_none() { shove + pull * dt } else { Vector::zero() };
        } else if presses && !falls {
            let load = up * (-weight * rigid.body_info(self.body_of(rigid, slot)).mass.mass);
            rigid.add_load(row, Wrench::new(in_effort_range(load), Vector::zero()));
        } else if !falls {
            shove -= shove.capped(AIR_BRAKING * rigid.settings().units_per_meter * dt);
        }

        if !presses {
            motion.foot = WheelForces::default();
        }
        self.stances[slot].motion = motion;
        self.set_drift(rigid, (slot, row), shove + motion.carried);
        ground.filter(|_| presses)
    }

    /// The ground counts as level: the sweep that follows takes the character up and down its slope.
    fn foot_rows(
        &self,
        rigid: &StepPort<'_, D>,
        slot: CharacterSlot,
        ground: &Encounter<D>,
        dt: f32,
    ) -> Wheel<D> {
        let (up, motion, below) =
            (self.info[slot].props.up, &self.stances[slot].motion, BodySlot::of(ground.body));
        let (mass, awake) = (rigid.body_info(self.body_of(rigid, slot)).mass.mass, rigid.awake_bodies());
        let arm = rigid.row(below).map_or(Vector::zero(), |row| {
            ground.point - awake.positions[row] - awake.inverse_masses[row].center
        });
        let mut rows = Wheel {
            arms: [arm, Vector::zero()],
            friction: FOOT_FRICTION,
            forces: motion.foot,
            ..prop(up, mass, dt)
        };
        if motion.has(Motion::<D>::BORNE) {
            let (rate, travel) = (knee_rate(dt), self.info[slot].props.knee_travel());
            let (stiffness, damping) = (mass * rate * rate, 2.0 * mass * rate);
            rows.suspension =
                Suspension { gap: travel - motion.knee, full_force: stiffness * travel, stiffness, damping };
            (rows.surface_velocity, rows.bearing) =
                (self.ground_motion(rigid, slot, ground)[1], bearing(rigid, below, mass));
        } else {
            rows.surface_velocity = motion.carried - rigid.velocity(below).at(arm);
        }
        rows.surface_velocity += motion.gait - up * up.dot(rows.surface_velocity);
        rows
    }

    /// After the solver: notes what the rows bore.
    pub fn note_forces(&mut self, rigid: &StepPort<'_, D>, scratch: &CharacterScratch<D>) {
        for (&(slot, wall), rows) in scratch.rows.iter().rev().zip(rigid.wheels().iter().rev()) {
            let (motion, forces) =
                (&mut self.stances[slot].motion, Some(rows.forces).filter(is_finite).unwrap_or_default());
            match wall {
                Some(place) if forces.stop > 0.0 => motion.walls[place].force = forces.stop,
                Some(place) => motion.walls[place] = Wall::default(),
                // The forces to start from may be blended with those of earlier steps.
                None if forces.spring + forces.stop > 0.0 && rows.report.forces[0] > 0.0 => {
                    motion.foot = forces;
                    motion.flags |=
                        Motion::<D>::PRESSES | if rows.report.grips != 0.0 { Motion::<D>::GRIPS } else { 0 };
                }
                None => motion.foot = WheelForces::default(),
            }
        }
    }
}
