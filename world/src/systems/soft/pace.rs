//! How finely a soft body is stepped, to bear the rigid bodies that hang from it or fall into it, and to be borne.
//!
//! One pass over the links leaves each a compliance of about `h^2 / m`, for particles of mass `m`. So the strain under
//! a load falls with the square of the substeps. Likewise a proxy's lead falls with the square of the intervals.
//!
//! A stiffness that jumped with each time step or doubling would pump a load up and down. So a loaded body is stepped
//! a little more finely than it must be, and its links give away the rest, as a damper would.

use rockslide_broadphase::Tiers;
use rockslide_core::{Lanes, Vector, tuning};
use rockslide_solver::{MIN_FORCE, intervals_to_bear, snapped};

use super::coupling::{Load, soft_body_meets};
use super::store::SoftBody;
use super::tuning::{
    DAMPING_ROOM, FELT_SHARE, LEAD_MARGIN, LINK_COMPLIANCE, MAX_LOADED_STRAIN, MAX_PACED_SUBSTEPS, MAX_PUSH,
    PACING_ALLOWANCE, TENSION_FADE, TENSION_RISE, USUAL_INTERVALS,
};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::BodySlot;

/// The substeps of some soft bodies, and the turns that they take with the rigid solver.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rate {
    /// A multiple of the intervals.
    pub substeps: u32,
    pub intervals: u32,
}

/// What some soft bodies ask for.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    substeps: u32,
    intervals: u32,
    /// The most that the rigid islands near them afford.
    affordable_intervals: u32,
    /// Those of the fluids that push them, which are not to be bargained with.
    wet_intervals: u32,
}

impl Needs {
    pub const NONE: Self =
        Self { substeps: 1, intervals: 1, affordable_intervals: tuning::MAX_SUBSTEPS, wet_intervals: 1 };

    pub fn of_fluid(wet_intervals: u32) -> Self {
        Self { wet_intervals, ..Self::NONE }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            substeps: self.substeps.max(other.substeps),
            intervals: self.intervals.max(other.intervals),
            affordable_intervals: self.affordable_intervals.min(other.affordable_intervals),
            wet_intervals: self.wet_intervals.max(other.wet_intervals),
        }
    }

    pub fn rate(self) -> Rate {
        let intervals = self.intervals.min(self.affordable_intervals).max(self.wet_intervals);
        Rate { substeps: self.substeps.next_multiple_of(intervals), intervals }
    }
}

/// What pulls at a soft body.
#[derive(Clone, Copy)]
struct Puller<D: Space> {
    body: Option<BodySlot>,
    /// The mass that it pulls with. Infinite if it does not yield.
    mass: f32,
    /// The mass that resists a pull on it.
    resistance: f32,
    velocity: D::Vector<f32>,
}

impl<D: Space> Puller<D> {
    fn new(rigid: &Rigid<D>, body: Option<BodySlot>) -> Self {
        let dynamic = body.map(|body| rigid.body_info(body)).filter(|info| info.props.is_dynamic());
        let row = body.and_then(|body| rigid.row(body));
        let mass = dynamic.map_or(f32::INFINITY, |info| info.mass.mass);
        Self {
            body,
            mass,
            resistance: mass,
            velocity: row.map_or(Vector::zero(), |row| rigid.awake_bodies().velocities[row].linear),
        }
    }

    /// A light hook may have a heavy load below it, or a crane above.
    fn holder(rigid: &Rigid<D>, body: Option<BodySlot>) -> Self {
        let own = Self::new(rigid, body);
        match body
            .filter(|&body| own.mass.is_finite() && rigid.has_joints(body))
            .map(|body| rigid.joined_to(body))
        {
            Some(joined) if joined.is_anchored => Self { resistance: f32::INFINITY, ..own },
            Some(joined) => Self { mass: joined.mass, resistance: joined.mass, ..own },
            None => own,
        }
    }
}

/// The dynamic bodies that hold a soft body or come near it.
struct Company {
    /// The greatest force that one may pull with, against the heaviest holder.
    tension: f32,
    /// The greatest that a holder did pull with in the last step, which includes what rests on it.
    felt: f32,
    /// The least mass and the greatest.
    masses: [f32; 2],
    /// The intervals that all their islands afford: cheaply, and at most.
    affordable_intervals: [u32; 2],
}

impl<D: Space> SoftBody<D> {
    /// The longest substep in which its links bear its tension.
    pub(super) fn bearing_substep(&self) -> f32 {
        let topology = self.topology();
        let allowed =
            (MAX_LOADED_STRAIN * topology.mean_link / self.tension).at_least(self.props.stretch_compliance);
        if topology.mean_link > 0.0 {
            (allowed * topology.mass / (LINK_COMPLIANCE * self.len() as f32)).sqrt()
        } else {
            f32::INFINITY
        }
    }

    /// Brings its tension up to date. No point of a rigid body moves farther in this step than `farthest`.
    pub(super) fn needs(&mut self, rigid: &Rigid<D>, loads: &[Load<D>], dt: f32, farthest: f32) -> Needs {
        let Company {
            tension,
            felt,
            masses: [lightest, heaviest],
            affordable_intervals: [cheap, affordable_intervals],
        } = self.company(rigid, loads, dt, farthest);
        let felt = felt.at_most(self.tension * (1.0 + TENSION_RISE * dt));
        let faded = self.tension / (1.0 + TENSION_FADE * dt);
        self.tension = snapped(tension.at_least(felt).at_least(faded), MIN_FORCE).at_most(MAX_PUSH);

        let (topology, mut substeps, mut intervals) = (self.topology(), self.props.substeps, 1);
        let (most, longest) = (
            MAX_PACED_SUBSTEPS.min(PACING_ALLOWANCE / self.len() as u32),
            DAMPING_ROOM * self.bearing_substep(),
        );
        while 2 * substeps <= most && dt > longest * substeps as f32 {
            substeps *= 2;
        }
        if lightest.is_finite() {
            let ratio = LEAD_MARGIN * (topology.mass + heaviest - lightest) / lightest;
            let usual = 1 << substeps.min(cheap).min(USUAL_INTERVALS).ilog2();
            intervals = intervals_to_bear(ratio, most.max(substeps)).max(usual);
        }
        Needs { substeps, intervals, affordable_intervals, ..Needs::NONE }
    }

    fn company(&self, rigid: &Rigid<D>, loads: &[Load<D>], dt: f32, farthest: f32) -> Company {
        let holds = self.holds.chunk_by(|a, b| a.body == b.body).map(|alike| alike[0]);
        let holders = holds.filter(|hold| hold.is_pin() || rigid.body_ids().contains(hold.body));
        let holders =
            holders.map(|hold| Puller::holder(rigid, (!hold.is_pin()).then(|| BodySlot::of(hold.body))));
        let base = holders.clone().reduce(|a, b| if b.resistance > a.resistance { b } else { a });
        let ([low, high], gravity) = (self.bounds.corners(), rigid.settings().gravity.length());
        let size = (high - low).length().at_least(self.topology().mean_link);
        let mut company = Company {
            tension: 0.0,
            felt: 0.0,
            masses: [f32::INFINITY, 0.0],
            affordable_intervals: [tuning::MAX_SUBSTEPS; 2],
        };
        let mut add = |other: Puller<D>, gravity: f32| {
            let Some(body) = other.body.filter(|_| other.mass.is_finite()) else { return };
            let Company { tension, masses: [lightest, heaviest], affordable_intervals, .. } = &mut company;
            (*lightest, *heaviest) =
                (lightest.at_most(rigid.body_info(body).mass.mass), heaviest.at_least(other.mass));
            if let Some(row) = rigid.row(body) {
                let own = rigid.awake_bodies().paces[row].affordable_intervals();
                *affordable_intervals = [0, 1].map(|which| own[which].min(affordable_intervals[which]));
            }
            if let Some(base) = base.filter(|base| base.body != other.body) {
                let swing = (other.velocity - base.velocity).length_squared() / size;
                *tension = (other.mass.at_most(base.resistance) * (gravity + swing)).at_least(*tension);
            }
        };
        holders.clone().for_each(|holder| add(holder, gravity));
        let reach = self.reach(rigid.settings(), dt);
        rigid.overlapping(reach.grown(farthest), Tiers::MOVING, |shape| {
            let body = rigid.collider(shape).body;
            let other = Puller::new(rigid, Some(body));
            if soft_body_meets(rigid, self, shape)
                && rigid.fat_box(shape).swept(other.velocity * dt).overlaps(reach)
            {
                let rests = self.touching.binary_search(&rigid.body_ids().handle(body)).is_ok();
                add(other, if rests { gravity } else { 0.0 });
            }
            true
        });
        for body in holders.filter(|holder| holder.mass.is_finite()).filter_map(|holder| holder.body) {
            let Load { push, .. } = Load::find(loads, rigid.body_ids().handle(body), self.props.substeps);
            company.felt =
                company.felt.at_least(FELT_SHARE * push.linear.length() * rigid.body_info(body).mass.mass);
        }
        company
    }
}
