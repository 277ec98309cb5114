//! How bodies move through a step in which strikes divert them, and whether two shapes strike.
//!
//! Only a pair that closes by most of the sum of its inner radii is swept. Any other is left to its contact,
//! until that fails to hold it.

use rockslide_broadphase::{Flight, Span};
use rockslide_collide::Geometry;
use rockslide_collide::query::{Impact, Motion};
use rockslide_core::{Lanes, Pose, Rotation, Vector};
use rockslide_solver::Twist;

use super::continuous::Sweeps;
use super::paths::Path;
use crate::rigid::{BodyKind, BodyProps};
use crate::space::Space;
use crate::store::{BodyRow, ShapeSlot};

/// The share of their inner radii by which two shapes may close in a step. Past one they could swap sides.
const SAFE_SHARE: f32 = 0.9;
/// The same for a ball, whose grazes are short and yet must count.
const SAFE_SHARE_OF_BALL: f32 = 0.5;
/// A body is squeezed along a wall unless the squared sine between the wall and what pushes it is less.
const LEAST_OPENING: f32 = 0.1;

/// A convex shape that strikes another.
#[derive(Clone, Copy)]
pub(super) struct Strike<D: Space> {
    pub shapes: [ShapeSlot; 2],
    /// Its fraction is of the whole step.
    pub impact: Impact<D>,
}

/// Where a body's course last changed. It goes on from there at the rate of its delta pose.
#[derive(Clone, Copy, Default)]
pub(super) struct Waypoint<D: Space> {
    pub time: f32,
    pub travel: Twist<D>,
}

impl<D: Space> Waypoint<D> {
    /// The travel up to a later time.
    pub fn travel_at(&self, time: f32, rate: Twist<D>) -> Twist<D> {
        self.travel.plus(rate.scaled(time - self.time))
    }
}

/// How the bodies move through what is left of the step.
pub(super) struct Courses<'a, D: Space> {
    pub sweeps: Sweeps<'a, D>,
    /// By row. Bodies past its end have not changed course.
    pub waypoints: &'a [Waypoint<D>],
}

fn safe_share(is_ball: bool) -> f32 {
    if is_ball { SAFE_SHARE_OF_BALL } else { SAFE_SHARE }
}

impl<D: Space> Sweeps<'_, D> {
    fn is_bullet(&self, row: BodyRow) -> bool {
        let props = &self.rigid.bodies.info[self.rigid.bodies.awake.labels[row].slot()].props;
        props.has(BodyProps::BULLET) && props.is_dynamic()
    }

    #[inline]
    fn moves_far(&self, row: BodyRow) -> bool {
        let dynamics = &self.rigid.bodies.awake.dynamics[row];
        self.delta_poses[row].greatest_within(dynamics.reach) > dynamics.safe_distance
    }

    /// Whether a body counts as still. In a heap that is stirred, each strike would lead to hundreds.
    #[inline]
    fn is_heaped(&self, row: BodyRow) -> bool {
        self.rigid.bodies.awake.paces[row].is_in_heap()
            && self.rigid.bodies.awake.is_dynamic[row] != 0
            && !self.is_bullet(row)
    }

    /// Whether both shapes are on bodies of heaps.
    pub fn are_heaped(&self, shapes: [ShapeSlot; 2]) -> bool {
        let rows = shapes.map(|shape| self.rigid.bodies.row(self.rigid.shapes.colliders[shape].body));
        rows.into_iter().all(|row| row.is_some_and(|row| self.is_heaped(row)))
    }

    /// How far the shape in this row may move before it could pass through something that is still.
    #[inline]
    fn safe_travel(&self, shape_row: usize) -> f32 {
        let shapes = &self.rigid.shapes.awake;
        let dynamics = &self.rigid.bodies.awake.dynamics[shapes.body_rows[shape_row]];
        safe_share(shapes.outlines[shape_row].is_ball()) * 2.0 * dynamics.safe_distance
    }

    #[inline]
    pub fn is_fast(&self, shape_row: usize) -> bool {
        let (shapes, bodies) = (&self.rigid.shapes.awake, &self.rigid.bodies.awake);
        let row = shapes.body_rows[shape_row];
        let travel = || {
            self.delta_poses[row]
                .greatest_within(shapes.outlines[shape_row].core_reach(&bodies.dynamics[row]))
        };
        self.moves_far(row) && travel() > self.safe_travel(shape_row) && !self.is_heaped(row)
    }
}

impl<D: Space> Courses<'_, D> {
    #[inline]
    pub fn waypoint(&self, row: BodyRow) -> Waypoint<D> {
        self.waypoints.get(row.index()).copied().unwrap_or_default()
    }

    /// How far a body has got by a time after its waypoint.
    pub fn travel_at(&self, row: BodyRow, time: f32) -> Twist<D> {
        self.waypoint(row).travel_at(time, self.sweeps.delta_poses[row])
    }

    /// Where the shape in this row goes in a step's time from its waypoint.
    #[inline]
    pub fn path(&self, shape_row: usize) -> Path<D> {
        let (rigid, row) = (self.sweeps.rigid, self.sweeps.rigid.shapes.awake.body_rows[shape_row]);
        let (mut frame, mut center) =
            (rigid.bodies.awake.frames[row], rigid.bodies.awake.inverse_masses[row].center);
        let Waypoint { time, travel } = self.waypoint(row);
        if time > 0.0 {
            let turn = D::Rotation::from_turn(travel.angular);
            frame.fine += travel.linear + (center - turn.rotate(center));
            (frame.rotation, center) = (turn * frame.rotation, turn.rotate(center));
        }
        self.sweeps.path_from(row, shape_row, &frame, center)
    }

    /// The same path, as if it had been followed from the start of the step.
    pub fn flight(&self, shape_row: usize) -> Flight<D> {
        let row = self.sweeps.rigid.shapes.awake.body_rows[shape_row];
        let (Path { start, translation, swing }, time) = (self.path(shape_row), self.waypoint(row).time);
        let start = if time > 0.0 { start.moved(translation * -time) } else { start };
        Flight { start, translation, slack: self.sweeps.safe_travel(shape_row) - swing }
    }

    /// The impact of two shapes in any order, if they close quickly enough to need one and it falls in a span.
    pub fn strike(&self, shapes: [ShapeSlot; 2], [from, to]: Span) -> Option<Strike<D>> {
        let (bodies, colliders) = (&self.sweeps.rigid.bodies, &self.sweeps.rigid.shapes.colliders);
        if colliders[shapes[0]].body == colliders[shapes[1]].body || !self.sweeps.rigid.shapes_collide(shapes)
        {
            return None;
        }
        let shapes = self.mover_first(shapes);
        let [mover, obstacle] = shapes.map(|shape| &colliders[shape]);
        let (rows, origin) = ([mover, obstacle].map(|own| bodies.row(own.body)), bodies.frame(mover.body));
        let extent = mover.geometry.extent();
        let middle = origin.rotation.rotate(mover.pose.apply(extent.core.center()));
        // How each body would move that point, to first order and exactly. What flies off a turning body differs only in
        // the second, and a whole turn only in the first.
        let [own, other] = rows.map(|row| {
            row.map_or([Twist::<D>::default(); 2], |row| {
                let center =
                    origin.offset_to(bodies.awake.frames[row]) + bodies.awake.inverse_masses[row].center;
                let (arm, travel) = (middle - center, self.sweeps.delta_poses[row]);
                let chord = D::Rotation::from_turn(travel.angular).rotate(arm) - arm;
                [travel.at(arm), travel.linear + chord].map(|linear| Twist::new(linear, travel.angular))
            })
        });
        let reach = extent.core.half_extents().length();
        let closing = own[0]
            .minus(other[0])
            .greatest_within(reach)
            .at_least(own[1].minus(other[1]).greatest_within(reach));
        // A compound's thinnest part counts for all: what sinks deep into a thick one is trapped among its neighbours.
        let slop = self.sweeps.rigid.settings.margins().slop;
        let [safe, other_safe] = [mover, obstacle].map(|own| {
            let is_ball = own.curved && own.geometry.extent().outer_radius == own.inner_radius;
            safe_share(is_ball) * bodies.info[own.body].thinnest.at_least(2.0 * slop)
        });
        if closing <= safe + other_safe
            && !rows.into_iter().flatten().any(|row| self.sweeps.moves_far(row) && self.sweeps.is_bullet(row))
        {
            return None;
        }
        self.strike_at_any_speed(shapes).filter(|strike| (from..to).contains(&strike.impact.fraction))
    }

    pub fn strike_at_any_speed(&self, shapes: [ShapeSlot; 2]) -> Option<Strike<D>> {
        let shapes = self.mover_first(shapes);
        let (rigid, (now, motions)) = (self.sweeps.rigid, self.motions(shapes));
        let bodies = shapes.map(|shape| rigid.shapes.colliders[shape].body);
        let [a, b] = bodies.map(|body| &rigid.bodies.info[body]);
        let is_strict = [a, b]
            .iter()
            .any(|info| info.props.kind() == BodyKind::Fixed || info.props.has(BodyProps::BULLET));
        let leeway = if is_strict { 0.0 } else { a.thinnest.at_most(b.thinnest) };
        let impact = self.sweeps.impact_along(shapes, &motions, leeway, 1.0)?;
        let fraction = now + impact.fraction * (1.0 - now);
        (fraction < 1.0).then_some(Strike { shapes, impact: Impact { fraction, ..impact } })
    }

    /// The time of the later waypoint of two shapes, and their motions from then on.
    fn motions(&self, shapes: [ShapeSlot; 2]) -> (f32, [Motion<D>; 2]) {
        let rigid = self.sweeps.rigid;
        let bodies = shapes.map(|shape| rigid.shapes.colliders[shape].body);
        let waypoints = bodies
            .map(|body| rigid.bodies.row(body).map_or_else(Waypoint::default, |row| self.waypoint(row)));
        let now = waypoints[0].time.at_least(waypoints[1].time);
        let motions = [0, 1].map(|side| {
            let whole = self.sweeps.motion(shapes[side], rigid.bodies.frame(bodies[0]));
            let done = waypoints[side].travel_at(now, Twist::new(whole.translation, whole.turn));
            Motion {
                start: Motion { translation: done.linear, turn: done.angular, ..whole }.pose_at(1.0),
                pivot: whole.pivot + done.linear,
                translation: whole.translation * (1.0 - now),
                turn: whole.turn * (1.0 - now),
            }
        });
        (now, motions)
    }

    /// The shift of its mover that would leave the shapes of a strike no deeper in each other at the end of the step.
    pub fn lift(&self, strike: &Strike<D>) -> Option<D::Vector<f32>> {
        let ((now, motions), Impact { fraction, normal, separation, .. }) =
            (self.motions(strike.shapes), strike.impact);
        let [mover, obstacle] =
            strike.shapes.map(|shape| &self.sweeps.rigid.shapes.colliders[shape].geometry);
        let [then, end] =
            [(fraction - now) / (1.0 - now), 1.0].map(|time| motions.map(|own| own.pose_at(time)));
        let height = |geometry: &D::Geometry, pose: Pose<D>, up: D::Vector<f32>| {
            let own = pose.rotation.unrotate(up);
            geometry.convex().map(|convex| up.dot(pose.position) + own.dot(convex.support(own)))
        };
        let lack = |up: D::Vector<f32>| {
            let on_plane = || up.dot(end[1].apply(then[1].unapply(strike.impact.point)));
            let gap = -height(mover, end[0], -up)? - height(obstacle, end[1], up).unwrap_or_else(on_plane);
            Some((separation - gap, up))
        };
        // The normal may be that of a face of either.
        let [own, other] =
            [0, 1].map(|side| lack(end[side].rotation.rotate(then[side].rotation.unrotate(normal))));
        let (lack, up) = own
            .zip(other)
            .map(|(own, other)| if own.0 < other.0 && obstacle.convex().is_some() { own } else { other })?;
        (lack > 0.0).then(|| up * lack)
    }

    /// The mover is the smaller convex one.
    fn mover_first(&self, [a, b]: [ShapeSlot; 2]) -> [ShapeSlot; 2] {
        let size = |shape: ShapeSlot| {
            let collider = &self.sweeps.rigid.shapes.colliders[shape];
            (!collider.class.is_solid(), collider.geometry.extent().outer_radius, shape)
        };
        if size(a) < size(b) { [a, b] } else { [b, a] }
    }

    /// The rates at which a leader and its follower move as one from `time` on.
    ///
    /// They go on by the share `kept` of the leader's motion. For the rest they go only as far as both would have.
    pub fn join(&self, rows: [BodyRow; 2], time: f32, kept: f32) -> [Twist<D>; 2] {
        let (awake, [lead, follow]) =
            (&self.sweeps.rigid.bodies.awake, rows.map(|row| self.sweeps.delta_poses[row]));
        let between = follow.linear - lead.linear;
        let least = (-lead.linear.dot(between) * between.length_squared().inverse_or_zero()).within(0.0, 1.0);
        let mut shared = lead.scaled(kept);
        shared.linear += (lead.linear + between * least) * (1.0 - kept);
        let [from, to] = rows.map(|row| awake.inverse_masses[row].center + self.travel_at(row, time).linear);
        let arm = awake.frames[rows[0]].offset_to(awake.frames[rows[1]]) + (to - from);
        let swing = D::Rotation::from_turn(shared.angular * (1.0 - time)).rotate(arm) - arm;
        [shared, Twist::new(shared.linear + swing * (1.0 / (1.0 - time)), shared.angular)]
    }
}

/// The rate that keeps a body ahead of a push, but out of a wall with this normal. None if they close like a vice.
pub(super) fn squeeze<D: Space>(
    rate: D::Vector<f32>,
    push: D::Vector<f32>,
    wall: D::Vector<f32>,
) -> Option<D::Vector<f32>> {
    let aside = wall - push * wall.dot(push);
    let opening = aside.length_squared();
    (opening > LEAST_OPENING && rate.dot(wall) < 0.0).then(|| rate - aside * (rate.dot(wall) / opening))
}
