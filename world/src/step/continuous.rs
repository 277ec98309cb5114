//! Continuous collision: cutting short the travel of bodies that would pass through something.
//!
//! A body that is stopped keeps its velocity, and the next step's contact deals with the impact.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rockslide_broadphase::Tiers;
use rockslide_collide::Class;
use rockslide_collide::query::{Impact, Motion, time_of_impact};
use rockslide_core::{Aabb, Lanes, Pose, Rotation, Vector};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::{Findings, Frame, Params, Twist};

use super::mend::Mending;
use super::watched::HookedImpacts;
use crate::hooks::Referee;
use crate::shape::Outline;
use crate::state::State;
use crate::{BodyProps, Rules, ShapeProps, Space};

/// The fast bodies that a worker takes at once.
const BLOCK_LEN: usize = 64;
/// Consecutive rows are neighbours in space, so one query clears this many that are far from anything fixed.
const FLOCK_LEN: usize = 8;

/// A bullet's shape, and a shape of a body that is not fixed.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Encounter {
    fraction: f32,
    bullet: u32,
    obstacle: u32,
}

#[derive(Default)]
pub(super) struct Continuous<D: Space> {
    /// For each fast body: the share of its travel that is free.
    fractions: Vec<f32>,
    /// The swept bounds of each shape of a fast body, and whether that is a bullet.
    paths: Vec<(Aabb<D>, u32, bool)>,
    encounters: Vec<Encounter>,
    hooked: HookedImpacts<D>,
    mending: Mending<D>,
}

crate::memory::heap!(Continuous<D> { fractions paths encounters mending });

/// The bodies at the start of the step, and how they move through it.
pub(super) struct Sweeps<'a, D: Space> {
    pub state: &'a State<D>,
    pub travel: &'a [Twist<D>],
}

impl<D: Space> Continuous<D> {
    pub fn run(
        &mut self,
        state: &mut State<D>,
        team: &Team,
        params: &Params<D>,
        Findings { fast_bodies: fast, opened_joints, .. }: &Findings,
        travel: &mut [Twist<D>],
        referee: &mut Referee<'_, D>,
    ) {
        if (fast.is_empty() && opened_joints.is_empty()) || !state.rules.has(Rules::<D>::CONTINUOUS) {
            return;
        }
        self.fractions.resize(fast.len(), 1.0);
        let (sweeps, has_bullets) = (Sweeps { state, travel }, AtomicBool::new(false));
        team.for_each_part(chunks(&mut self.fractions, BLOCK_LEN), |block, fractions, _| {
            for (fractions, rows) in
                fractions.chunks_mut(FLOCK_LEN).zip(fast[block * BLOCK_LEN..].chunks(FLOCK_LEN))
            {
                if rows.iter().any(|&row| sweeps.state.is_bullet(row as usize)) {
                    has_bullets.store(true, Relaxed);
                }
                let is_near = sweeps.come_near_fixed(rows);
                for (fraction, &row) in fractions.iter_mut().zip(rows) {
                    *fraction = if is_near { sweeps.against_fixed(row as usize) } else { 1.0 };
                }
            }
        });
        let uses_hooks = state.uses_hooks();
        for (&row, &fraction) in
            fast.iter().zip(&self.fractions).filter(|&(_, &free)| uses_hooks || free < 1.0)
        {
            let fraction = self.hooked.first(state, travel, row as usize, fraction, referee);
            if fraction < 1.0 {
                cut_short(state, params, travel, row as usize, fraction);
                if state.joints.is_joined(state.bodies.awake.labels[row as usize].handle.slot) {
                    self.mending.suspects.push(row);
                }
            }
        }
        let joints = opened_joints.iter().map(|&joint| state.joints.body_homes[joint as usize]);
        self.mending.suspects.extend(joints.filter_map(|[a, _]| a.row()));
        self.mending.run(state, team, params, travel);

        if has_bullets.into_inner() {
            self.find_encounters(&Sweeps { state, travel }, team, fast);
            for encounter in &self.encounters {
                stop_bullet(state, params, travel, encounter, &mut self.hooked, referee);
            }
        }
    }

    /// Lists the impacts of bullets on bodies that are not fixed, earliest first.
    fn find_encounters(&mut self, sweeps: &Sweeps<'_, D>, team: &Team, fast: &[u32]) {
        let (state, encounters) = (sweeps.state, &mut self.encounters);
        self.paths.clear();
        for row in fast.iter().map(|&row| row as usize) {
            let shapes = state.shapes_of(state.bodies.awake.labels[row].handle.slot);
            self.paths.extend(shapes.map(|shape| (sweeps.path(row, shape), shape, state.is_bullet(row))));
        }
        encounters.clear();
        let mut meet = |bullet: u32, obstacle: u32| {
            if state.shapes_collide([bullet, obstacle]) {
                encounters.push(Encounter { fraction: 0.0, bullet, obstacle })
            }
        };
        // The broad phase knows where shapes start, which is enough only for the slow ones.
        self.paths.sort_unstable_by(|a, b| a.0.min.axis(0).total_cmp(&b.0.min.axis(0)));
        for (place, &(path, shape, is_bullet)) in self.paths.iter().enumerate() {
            if is_bullet {
                state.broad_phase.overlapping(path, Tiers::MOVING | Tiers::RESTING, |obstacle| {
                    meet(shape, obstacle);
                    true
                });
            }
            let later =
                self.paths[place + 1..].iter().take_while(|other| other.0.min.axis(0) <= path.max.axis(0));
            for &(_, other, other_is_bullet) in later.filter(|other| other.0.overlaps(path)) {
                for (is_bullet, bullet, obstacle) in
                    [(is_bullet, shape, other), (other_is_bullet, other, shape)]
                {
                    if is_bullet {
                        meet(bullet, obstacle);
                    }
                }
            }
        }

        team.for_each_part(chunks(encounters, BLOCK_LEN), |_, encounters, _| {
            for encounter in encounters {
                encounter.fraction = sweeps
                    .impact(encounter.bullet, encounter.obstacle, 1.0)
                    .map_or(1.0, |impact| impact.fraction);
            }
        });
        encounters.retain(|encounter| encounter.fraction < 1.0);
        encounters.sort_unstable_by_key(|encounter| {
            (encounter.fraction.to_bits(), encounter.bullet, encounter.obstacle)
        });
        encounters.dedup();
    }
}

/// Leaves a bullet touching its obstacle at the end of the step, if earlier stops have not already parted them.
fn stop_bullet<D: Space>(
    state: &mut State<D>,
    params: &Params<D>,
    travel: &mut [Twist<D>],
    encounter: &Encounter,
    hooked: &mut HookedImpacts<D>,
    referee: &mut Referee<'_, D>,
) {
    let Some(impact) = (Sweeps { state, travel }).impact(encounter.bullet, encounter.obstacle, 1.0) else {
        return;
    };
    if !state.hooks_allow_impact([encounter.bullet, encounter.obstacle], &impact, referee) {
        return;
    }
    let [bullet, obstacle] = [encounter.bullet, encounter.obstacle]
        .map(|shape| state.bodies.row(state.shapes.colliders[shape].body));
    let Some(bullet) = bullet else { return };
    cut_short(state, params, travel, bullet, impact.fraction);
    let Some(obstacle) = obstacle else { return };

    let awake = &state.bodies.awake;
    let dynamics = &awake.dynamics[obstacle];
    if awake.is_dynamic[obstacle] != 0
        && travel[obstacle].greatest_within(dynamics.reach) > dynamics.safe_travel
    {
        return cut_short(state, params, travel, obstacle, impact.fraction);
    }
    // A slow or kinematic obstacle goes on, and takes the bullet along.
    let center = awake.frames[bullet].offset_to(awake.frames[obstacle]) + awake.masses[obstacle].center;
    let advance = travel[obstacle].at(impact.point - center).dot(impact.normal) * (1.0 - impact.fraction);
    travel[bullet].linear += impact.normal * advance;
    let fraction = Sweeps { state, travel }.against_fixed(bullet);
    let fraction = hooked.first(state, travel, bullet, fraction, referee);
    cut_short(state, params, travel, bullet, fraction);
}

/// Ends a body's step early.
fn cut_short<D: Space>(
    state: &mut State<D>,
    params: &Params<D>,
    travel: &mut [Twist<D>],
    row: usize,
    fraction: f32,
) {
    give_back_speed(state, params, row, travel[row].linear, 1.0 - fraction);
    travel[row] = travel[row].scaled(fraction);
}

/// A body in free flight that loses a share of its travel gives back the speed that it did not fall far enough to gain.
pub(super) fn give_back_speed<D: Space>(
    state: &mut State<D>,
    params: &Params<D>,
    row: usize,
    travel: D::Vector<f32>,
    lost_share: f32,
) {
    let awake = &mut state.bodies.awake;
    let gain = params.gravity * (awake.dynamics[row].gravity_scale * params.dt);
    let velocity = &mut awake.velocities[row].linear;
    // In free flight the last velocity passes the mean one by a quarter to a half of the gain.
    let lead = (*velocity - travel * (1.0 / params.dt)).dot(gain);
    if (0.2 * gain.length_squared()..0.55 * gain.length_squared()).contains(&lead) {
        *velocity -= gain * lost_share;
    }
}

impl<D: Space> State<D> {
    fn is_bullet(&self, row: usize) -> bool {
        let props = &self.bodies.info[self.bodies.awake.labels[row].handle.slot].props;
        props.has(BodyProps::BULLET) && props.is_dynamic()
    }
}

impl<D: Space> Sweeps<'_, D> {
    /// Whether anything fixed lies within the bounds of all that these bodies can reach.
    fn come_near_fixed(&self, rows: &[u32]) -> bool {
        let (awake, margin) = (&self.state.bodies.awake, self.state.rules.margins().speculative);
        let range = |row: usize| {
            let ball =
                Aabb::around(awake.masses[row].center, Vector::uniform(awake.dynamics[row].reach + margin));
            ball.union(ball.moved_outward(self.travel[row].linear)).moved_outward(awake.frames[row].coarse)
        };
        let (bounds, mut is_near) =
            (rows.iter().fold(Aabb::empty(), |all, &row| range(row as usize).union(all)), false);
        self.state.broad_phase.overlapping(bounds, Tiers::FIXED, |_| {
            is_near = true;
            false
        });
        is_near
    }

    /// The share of a body's travel before it strikes fixed geometry about which no hook has a say.
    fn against_fixed(&self, row: usize) -> f32 {
        let (state, mut fraction) = (self.state, 1.0);
        if state.bodies.awake.is_dynamic[row] != 0 {
            for shape in state.shapes_of(state.bodies.awake.labels[row].handle.slot) {
                state.broad_phase.overlapping(self.path(row, shape), Tiers::FIXED, |obstacle| {
                    if !state.asks_hooks([shape, obstacle]) {
                        fraction = self
                            .impact(shape, obstacle, fraction)
                            .map_or(fraction, |impact| impact.fraction.at_most(fraction));
                    }
                    true
                });
            }
        }
        fraction
    }

    /// Bounds on everywhere that a shape of an awake body goes.
    pub fn path(&self, row: usize, shape: u32) -> Aabb<D> {
        let (state, travel) = (self.state, self.travel[row]);
        let outline: Outline<D> = state.shapes.awake.outlines[state.shapes.homes[shape].index()];
        let start = outline.bounds(state.bodies.awake.frames[row], state.rules.margins())[0];
        let swing = travel.angular.length().at_most(2.0) * state.bodies.awake.dynamics[row].reach;
        start.union(start.moved_outward(travel.linear)).grown(swing)
    }

    /// How a shape moves, in world axes measured from `origin`.
    pub fn motion(&self, shape: u32, origin: &Frame<D>) -> Motion<D> {
        let (bodies, collider) = (&self.state.bodies, &self.state.shapes.colliders[shape]);
        let frame = bodies.frame(collider.body);
        let position = origin.offset_to(*frame);
        let start = collider.posed(Pose { position, rotation: frame.rotation });
        bodies.row(collider.body).map_or(Motion::still(start), |row| {
            let Twist { linear: translation, angular: turn, .. } = self.travel[row];
            Motion { start, pivot: position + bodies.awake.masses[row].center, translation, turn }
        })
    }

    /// Where a moving shape first strikes another, measured from the origin of its body.
    pub fn impact(&self, mover: u32, obstacle: u32, max_fraction: f32) -> Option<Impact<D>> {
        let origin = self.state.bodies.frame(self.state.shapes.colliders[mover].body);
        self.impact_along(&self.motion(mover, origin), mover, obstacle, max_fraction)
    }

    /// The same for any motion of that shape.
    pub fn impact_along(
        &self,
        motion: &Motion<D>,
        mover: u32,
        obstacle: u32,
        max_fraction: f32,
    ) -> Option<Impact<D>> {
        let (state, shapes) = (self.state, [mover, obstacle]);
        let [moving, standing] = shapes.map(|shape| &state.shapes.colliders[shape]);
        if moving.body == standing.body || moving.class != Class::Convex || !state.shapes_collide(shapes) {
            return None;
        }
        let motions = [*motion, self.motion(obstacle, state.bodies.frame(moving.body))];
        let margins = state.rules.margins();
        let impact = time_of_impact::<D>(
            &standing.geometry,
            &motions[1],
            &moving.geometry,
            &motions[0],
            margins,
            max_fraction,
        )?;
        let lets_through = |side: usize, outward: D::Vector<f32>| {
            let props: &ShapeProps<D> = &state.shapes.info[shapes[side]].props;
            props.faces_away(motions[side].start.rotation.unrotate(outward))
        };
        (!lets_through(0, -impact.normal) && !lets_through(1, impact.normal)).then_some(impact)
    }
}
