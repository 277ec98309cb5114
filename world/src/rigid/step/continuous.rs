//! Continuous collision: cutting short the travel of bodies that would pass through something.
//!
//! A body that is stopped keeps its velocity, and the next step's contact deals with the impact.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::Class;
use rockslide_collide::query::{Impact, Motion, time_of_impact};
use rockslide_core::{Aabb, Lanes, Pose, Rotation, ShellSort, Vector};
use rockslide_jobs::{Team, chunks, each};
use rockslide_solver::{Findings, Frame, Params, Twist};

use super::mend::Mending;
use super::paths::{Path, PathTree};
use super::watched::HookedImpacts;
use crate::rigid::hooks::HookDispatcher;
use crate::rigid::{BodyProps, Rigid, ShapeProps, WorldSettings};
use crate::space::Space;
use crate::store::{BodyRow, ShapeSlot, lists_for};

/// The fast bodies that a worker takes at once.
const BLOCK_LEN: usize = 64;
/// Consecutive rows are neighbours in space, so one query clears this many that are far from anything fixed.
const FLOCK_LEN: usize = 8;

/// A bullet's shape, and a shape of a body that is not fixed.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct BulletPair {
    fraction: f32,
    bullet: ShapeSlot,
    obstacle: ShapeSlot,
}

#[derive(Default)]
pub(super) struct Continuous<D: Space> {
    /// For each fast body: the share of its travel that is free.
    fractions: Vec<f32>,
    /// The path of each shape of a fast body, and whether that is a bullet.
    paths: Vec<(Path<D>, ShapeSlot, bool)>,
    bullets: PathTree<D>,
    /// By row.
    is_fast: Vec<bool>,
    /// For each block of paths.
    found: Vec<Vec<BulletPair>>,
    encounters: Vec<BulletPair>,
    hooked: HookedImpacts<D>,
    mending: Mending<D>,
}

crate::store::heap::heap!(Continuous<D> { fractions paths bullets is_fast found encounters mending  } uncounted { hooked });

/// The bodies at the start of the step, and how they move through it.
pub(super) struct Sweeps<'a, D: Space> {
    pub rigid: &'a Rigid<D>,
    pub delta_poses: &'a [Twist<D>],
}

impl<D: Space> Continuous<D> {
    pub fn run(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        params: &Params<D>,
        Findings { fast_bodies: fast, opened_joints, .. }: &Findings,
        delta_poses: &mut [Twist<D>],
        dispatcher: &mut HookDispatcher<'_, D>,
    ) {
        if (fast.is_empty() && opened_joints.is_empty())
            || !rigid.settings.has(WorldSettings::<D>::CONTINUOUS)
        {
            return;
        }
        self.fractions.resize(fast.len(), 1.0);
        let (sweeps, has_bullets) = (Sweeps { rigid, delta_poses }, AtomicBool::new(false));
        team.for_each_part(chunks(&mut self.fractions, BLOCK_LEN), |block, fractions, _| {
            for (fractions, rows) in
                fractions.chunks_mut(FLOCK_LEN).zip(fast[block * BLOCK_LEN..].chunks(FLOCK_LEN))
            {
                if rows.iter().any(|&row| sweeps.rigid.is_bullet(BodyRow::new(row as usize))) {
                    has_bullets.store(true, Relaxed);
                }
                let is_near = sweeps.come_near_fixed(rows);
                for (fraction, &row) in fractions.iter_mut().zip(rows) {
                    *fraction = if is_near { sweeps.against_fixed(BodyRow::new(row as usize)) } else { 1.0 };
                }
            }
        });
        let uses_hooks = rigid.uses_hooks();
        for (&row, &fraction) in
            fast.iter().zip(&self.fractions).filter(|&(_, &free)| uses_hooks || free < 1.0)
        {
            let fraction =
                self.hooked.first(rigid, delta_poses, BodyRow::new(row as usize), fraction, dispatcher);
            if fraction < 1.0 {
                cut_short(rigid, params, delta_poses, BodyRow::new(row as usize), fraction);
                if rigid.joints.is_joined(rigid.bodies.awake.labels[BodyRow::new(row as usize)].slot()) {
                    self.mending.suspects.push(row);
                }
            }
        }
        let joints = opened_joints.iter().map(|&joint| rigid.joints.body_indices[joint as usize]);
        self.mending.suspects.extend(joints.filter_map(|[a, _]| a.row()));
        self.mending.run(rigid, team, params, delta_poses);

        if has_bullets.into_inner() {
            self.find_encounters(&Sweeps { rigid, delta_poses }, team, fast);
            for encounter in &self.encounters {
                stop_bullet(rigid, params, delta_poses, encounter, &mut self.hooked, dispatcher);
            }
        }
    }

    /// Lists the impacts of bullets on bodies that are not fixed, earliest first.
    fn find_encounters(&mut self, sweeps: &Sweeps<'_, D>, team: &Team, fast: &[u32]) {
        let rigid = sweeps.rigid;
        self.paths.clear();
        self.is_fast.clear();
        self.is_fast.resize(sweeps.delta_poses.len(), false);
        for row in fast.iter().map(|&row| BodyRow::new(row as usize)) {
            self.is_fast[row] = true;
            let shapes = rigid.shapes_of(rigid.bodies.awake.labels[row].slot());
            self.paths.extend(shapes.map(|shape| (sweeps.path(row, shape), shape, rigid.is_bullet(row))));
        }
        self.bullets
            .rebuild(self.paths.iter().filter(|path| path.2).map(|&(path, shape, _)| (path, shape.get())));
        let Self { paths, bullets, is_fast, found, encounters, .. } = self;
        let found = lists_for(found, paths.len().div_ceil(BLOCK_LEN));
        team.for_each_part(each(found), |block, found, _| {
            let mut meet = |bullet: ShapeSlot, obstacle: ShapeSlot| {
                let fraction = sweeps.impact(bullet, obstacle, 1.0).map_or(1.0, |impact| impact.fraction);
                found.extend((fraction < 1.0).then_some(BulletPair { fraction, bullet, obstacle }));
            };
            for &(path, shape, is_bullet) in paths[block * BLOCK_LEN..].iter().take(BLOCK_LEN) {
                bullets.visit(&path, |bullet| {
                    let bullet = ShapeSlot::new(bullet);
                    if bullet != shape {
                        meet(bullet, shape)
                    }
                });
                if is_bullet {
                    // The broad phase knows where shapes start, which is enough only for the slow ones.
                    path.visit(&rigid.broad_phase, Tiers::MOVING | Tiers::RESTING, |obstacle| {
                        let row = rigid.bodies.row(rigid.shapes.colliders[obstacle].body);
                        if !row.is_some_and(|row| is_fast[row]) {
                            meet(shape, obstacle);
                        }
                    });
                }
            }
        });
        encounters.clear();
        found.iter_mut().for_each(|found| encounters.append(found));
        encounters.shell_sort_by_key(|encounter| {
            (encounter.fraction.to_bits(), encounter.bullet, encounter.obstacle)
        });
    }
}

/// Leaves a bullet touching its obstacle at the end of the step, if earlier stops have not already parted them.
fn stop_bullet<D: Space>(
    rigid: &mut Rigid<D>,
    params: &Params<D>,
    delta_poses: &mut [Twist<D>],
    encounter: &BulletPair,
    hooked: &mut HookedImpacts<D>,
    dispatcher: &mut HookDispatcher<'_, D>,
) {
    let Some(impact) = (Sweeps { rigid, delta_poses }).impact(encounter.bullet, encounter.obstacle, 1.0)
    else {
        return;
    };
    if !rigid.hooks_allow_impact([encounter.bullet, encounter.obstacle], &impact, dispatcher) {
        return;
    }
    let [bullet, obstacle] = [encounter.bullet, encounter.obstacle]
        .map(|shape| rigid.bodies.row(rigid.shapes.colliders[shape].body));
    let Some(bullet) = bullet else { return };
    cut_short(rigid, params, delta_poses, bullet, impact.fraction);
    let Some(obstacle) = obstacle else { return };

    let awake = &rigid.bodies.awake;
    let dynamics = &awake.dynamics[obstacle];
    if awake.is_dynamic[obstacle] != 0
        && delta_poses[obstacle].greatest_within(dynamics.reach) > dynamics.safe_distance
    {
        return cut_short(rigid, params, delta_poses, obstacle, impact.fraction);
    }
    // A slow or kinematic obstacle goes on, and takes the bullet along.
    let center =
        awake.frames[bullet].offset_to(awake.frames[obstacle]) + awake.inverse_masses[obstacle].center;
    let advance =
        delta_poses[obstacle].at(impact.point - center).dot(impact.normal) * (1.0 - impact.fraction);
    delta_poses[bullet].linear += impact.normal * advance;
    let fraction = Sweeps { rigid, delta_poses }.against_fixed(bullet);
    let fraction = hooked.first(rigid, delta_poses, bullet, fraction, dispatcher);
    cut_short(rigid, params, delta_poses, bullet, fraction);
}

/// Ends a body's step early.
fn cut_short<D: Space>(
    rigid: &mut Rigid<D>,
    params: &Params<D>,
    delta_poses: &mut [Twist<D>],
    row: BodyRow,
    fraction: f32,
) {
    give_back_speed(rigid, params, row, delta_poses[row].linear, 1.0 - fraction);
    delta_poses[row] = delta_poses[row].scaled(fraction);
}

/// A body in free flight that loses a share of its travel gives back the speed that it did not fall far enough to gain.
pub(super) fn give_back_speed<D: Space>(
    rigid: &mut Rigid<D>,
    params: &Params<D>,
    row: BodyRow,
    delta_pose: D::Vector<f32>,
    lost_share: f32,
) {
    let awake = &mut rigid.bodies.awake;
    let gain = params.gravity * (awake.dynamics[row].gravity_scale * params.dt);
    let velocity = &mut awake.velocities[row].linear;
    // In free flight the last velocity passes the mean one by a quarter to a half of the gain.
    let lead = (*velocity - delta_pose * (1.0 / params.dt)).dot(gain);
    if (0.2 * gain.length_squared()..0.55 * gain.length_squared()).contains(&lead) {
        *velocity -= gain * lost_share;
    }
}

impl<D: Space> Rigid<D> {
    fn is_bullet(&self, row: BodyRow) -> bool {
        let props = &self.bodies.info[self.bodies.awake.labels[row].slot()].props;
        props.has(BodyProps::BULLET) && props.is_dynamic()
    }
}

impl<D: Space> Sweeps<'_, D> {
    /// Whether anything fixed lies within the bounds of all that these bodies can reach.
    fn come_near_fixed(&self, rows: &[u32]) -> bool {
        let (awake, margin) = (&self.rigid.bodies.awake, self.rigid.settings.margins().speculative);
        let Some(origin) = rows.first().map(|&row| awake.positions[row as usize]) else { return false };
        let mut range = Aabb::<D>::empty();
        for row in rows.iter().map(|&row| row as usize) {
            let start = (awake.positions[row] - origin) + awake.inverse_masses[row].center;
            let (end, reach) = (start + self.delta_poses[row].linear, awake.dynamics[row].reach + margin);
            range = range.union(Aabb { min: start.lower(end), max: start.upper(end) }.grown(reach));
        }
        let rounding = 4.0 * f32::EPSILON * (range.max - range.min).greatest();
        let bounds = WorldBox::at(origin, range.grown(rounding));
        let mut is_near = false;
        self.rigid.overlapping(bounds, Tiers::FIXED, |_| {
            is_near = true;
            false
        });
        is_near
    }

    /// The share of a body's travel before it strikes fixed geometry about which no hook has a say.
    fn against_fixed(&self, row: BodyRow) -> f32 {
        let (rigid, mut fraction) = (self.rigid, 1.0);
        if rigid.bodies.awake.is_dynamic[row] != 0 {
            for shape in rigid.shapes_of(rigid.bodies.awake.labels[row].slot()) {
                self.path(row, shape).visit(&rigid.broad_phase, Tiers::FIXED, |obstacle| {
                    if !rigid.asks_hooks([shape, obstacle]) {
                        fraction = self
                            .impact(shape, obstacle, fraction)
                            .map_or(fraction, |impact| impact.fraction.at_most(fraction));
                    }
                });
            }
        }
        fraction
    }

    /// Where a shape of an awake body goes.
    pub fn path(&self, row: BodyRow, shape: ShapeSlot) -> Path<D> {
        let (shapes, awake) = (&self.rigid.shapes, &self.rigid.bodies.awake);
        let (outline, margins) =
            (shapes.awake.outlines[shapes.indices[shape].index()], self.rigid.settings.margins());
        let (frame, delta_pose) = (&awake.frames[row], self.delta_poses[row]);
        let swing = delta_pose.angular.length() * awake.dynamics[row].reach;
        let start = outline.bounds(*frame, margins)[0];
        // Growing the box by all that its body swings is quicker, and serves unless that makes it much larger.
        if swing <= 2.0 * start.parts().1.half_extents().greatest() {
            return Path::straight(start.grown(swing), delta_pose.linear);
        }
        Path::turning(outline, frame, awake.inverse_masses[row].center, delta_pose, margins)
    }

    /// How a shape moves, in world axes measured from `origin`.
    pub fn motion(&self, shape: ShapeSlot, origin: &Frame<D>) -> Motion<D> {
        let (bodies, collider) = (&self.rigid.bodies, &self.rigid.shapes.colliders[shape]);
        let frame = bodies.frame(collider.body);
        let position = origin.offset_to(*frame);
        let start = collider.posed(Pose { position, rotation: frame.rotation });
        bodies.row(collider.body).map_or(Motion::still(start), |row| {
            let Twist { linear: translation, angular: turn, .. } = self.delta_poses[row];
            Motion { start, pivot: position + bodies.awake.inverse_masses[row].center, translation, turn }
        })
    }

    /// Where a moving shape first strikes another, measured from the origin of its body.
    pub fn impact(&self, mover: ShapeSlot, obstacle: ShapeSlot, max_fraction: f32) -> Option<Impact<D>> {
        let origin = self.rigid.bodies.frame(self.rigid.shapes.colliders[mover].body);
        self.impact_along(&self.motion(mover, origin), mover, obstacle, max_fraction)
    }

    /// The same for any motion of that shape.
    pub fn impact_along(
        &self,
        motion: &Motion<D>,
        mover: ShapeSlot,
        obstacle: ShapeSlot,
        max_fraction: f32,
    ) -> Option<Impact<D>> {
        let (rigid, shapes) = (self.rigid, [mover, obstacle]);
        let [moving, standing] = shapes.map(|shape| &rigid.shapes.colliders[shape]);
        if moving.body == standing.body || moving.class != Class::Convex || !rigid.shapes_collide(shapes) {
            return None;
        }
        let motions = [*motion, self.motion(obstacle, rigid.bodies.frame(moving.body))];
        let margins = rigid.settings.margins();
        let impact = time_of_impact::<D>(
            &standing.geometry,
            &motions[1],
            &moving.geometry,
            &motions[0],
            margins,
            max_fraction,
        )?;
        let lets_through = |side: usize, outward: D::Vector<f32>| {
            let props: &ShapeProps<D> = &rigid.shapes.info[shapes[side]].props;
            props.faces_away(motions[side].start.rotation.unrotate(outward))
        };
        (!lets_through(0, -impact.normal) && !lets_through(1, impact.normal)).then_some(impact)
    }
}
