//! The smooth curve that a path joint follows, in its frame a.
//!
//! It is a cubic Hermite spline through the points. Each tangent is that of the circle through a point and its two
//! neighbours, and each span is shaped like a circular arc. So points on a circle give that circle.

use std::sync::Arc;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{
    Columns, Dim, Error, Lanes, Pose, Rotation, StateHash, StateHasher, Stored, Vector, VectorOf, stored,
    tuning,
};

use crate::check;
use crate::space::FrameAlong;
use crate::store::heap::Heap;
use crate::tuning::{LEAST_TRACK_SPAN, MAX_TRACK_POINTS, STEEP_TRACK_SINE};

/// The steps toward the nearest point. Each may go on to the next span.
const SEARCH_STEPS: usize = 64;
/// The share of a span over which its curvature is measured, on each side.
const CURVATURE_SHARE: f32 = 0.02;

/// A curve as it was given, and as it is followed. By default there is none.
#[derive(Clone, Debug, Default)]
pub struct Track<D: Dim>(Option<Arc<Curve<D>>>);

#[derive(Debug)]
struct Curve<D: Dim> {
    points: Vec<D::Vector<f32>>,
    ups: Vec<D::Vector<f32>>,
    is_loop: bool,
    /// Why the points make no curve.
    fault: Option<Error>,
    /// A loop ends with its first one again.
    knots: Vec<Knot<D>>,
}

#[derive(Clone, Copy, Debug)]
struct Knot<D: Dim> {
    point: D::Vector<f32>,
    tangent: D::Vector<f32>,
    /// The z axis of its frame.
    side: D::Vector<f32>,
    travel: f64,
}

/// A place on a track.
pub(super) struct Station<D: Dim> {
    /// Its x axis points along the track.
    pub frame: Pose<D>,
    pub travel: f32,
    /// How the frame turns in a unit of travel, in its own axes.
    pub curvature: D::Angular<f32>,
}

impl<D: FrameAlong> Track<D> {
    /// A curve through some points. `ups` is empty, or has the direction of the frame's y axis at each.
    pub fn new(points: Vec<D::Vector<f32>>, ups: Vec<D::Vector<f32>>, is_loop: bool) -> Self {
        if points.is_empty() && ups.is_empty() && !is_loop {
            return Self(None);
        }
        let knots = crate::with_default_fenv(|| knots::<D>(&points, &ups, is_loop));
        let (fault, knots) = knots.map_or_else(|fault| (Some(fault), Vec::new()), |knots| (None, knots));
        Self(Some(Arc::new(Curve { points, ups, is_loop, fault, knots })))
    }

    /// What it was made from.
    pub fn parts(&self) -> Source<'_, D> {
        self.0.as_ref().map_or((&[], &[], false), |curve| (&curve.points, &curve.ups, curve.is_loop))
    }

    pub(super) fn exists(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
            || bytes_of::<D>(self.parts()) == bytes_of::<D>(other.parts())
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        match &self.0 {
            Some(curve) => curve.fault.clone().map_or(Ok(()), Err),
            None => knots::<D>(&[], &[], false).map(drop),
        }
    }

    fn knots(&self) -> &[Knot<D>] {
        self.0.as_ref().map_or(&[], |curve| &curve.knots)
    }

    /// The travel at which an open track ends.
    pub(super) fn end(&self) -> Option<f32> {
        self.knots().last().filter(|_| !self.parts().2).map(|knot| knot.travel as f32)
    }

    /// Points along it, for drawing.
    pub(crate) fn outline(&self) -> impl Iterator<Item = D::Vector<f32>> {
        let spans = self.knots().windows(2).map(|ends| Span::new(ends[0], ends[1]));
        spans
            .flat_map(|span| [0.0, 0.25, 0.5, 0.75].map(|share| span.point(share)))
            .chain(self.knots().last().map(|knot| knot.point))
    }

    /// The place that is nearest to a point, around the given travel. With none, or if the point is far from there,
    /// it is the nearest of all. The track must be valid.
    pub(super) fn nearest(&self, point: D::Vector<f32>, travel: Option<f32>) -> Station<D> {
        let (knots, is_loop) = (self.knots(), self.parts().2);
        let (spans, length) = (knots.len() - 1, knots[knots.len() - 1].travel);
        let span_at = |index: usize| Span::new(knots[index], knots[index + 1]);
        let guess = f64::from(travel.unwrap_or(0.0));
        let mut laps = if is_loop { (guess / length).floor() } else { 0.0 };
        let mut index =
            knots.partition_point(|knot| knot.travel <= guess - laps * length).clamp(1, spans) - 1;
        let mut share = ((guess - laps * length - knots[index].travel)
            / (knots[index + 1].travel - knots[index].travel)) as f32;
        for is_last_try in [travel.is_none(), true] {
            if is_last_try {
                let samples =
                    (0..spans).flat_map(|index| [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (index, share)));
                let distance =
                    |&(index, share): &(usize, f32)| (span_at(index).point(share) - point).length_squared();
                (index, share) =
                    samples.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
            }
            for _ in 0..SEARCH_STEPS {
                let (span, from) = (span_at(index), share.within(0.0, 1.0));
                let (offset, velocity) = (point - span.point(from), span.velocity(from));
                let step =
                    (offset.dot(velocity) * velocity.length_squared().inverse_or_zero()).within(-1.0, 1.0);
                share = from + step;
                if share > 1.0 && (is_loop || index + 1 < spans) {
                    laps += f64::from(u8::from(index + 1 == spans));
                    (index, share) = ((index + 1) % spans, 0.0);
                } else if share < 0.0 && (is_loop || index > 0) {
                    laps -= f64::from(u8::from(index == 0));
                    (index, share) = ((index + spans - 1) % spans, 1.0);
                } else if (share.within(0.0, 1.0) - from).abs() < 1e-5 {
                    break;
                }
            }
            share = share.within(0.0, 1.0);
            if is_last_try || (span_at(index).point(share) - point).length() <= span_at(index).chord {
                break;
            }
        }
        let span = span_at(index);
        let [before, after] = [share - CURVATURE_SHARE, share + CURVATURE_SHARE];
        let (rotation, turn) =
            (span.rotation(share), (span.rotation(before).inverse() * span.rotation(after)).turn());
        Station {
            frame: Pose { position: span.point(share), rotation },
            travel: (laps * length + knots[index].travel + f64::from(span.length(0.0, share))) as f32,
            curvature: turn * span.length(before, after).inverse_or_zero(),
        }
    }
}

/// The points, the ups, and whether it is closed.
type Source<'a, D> = (&'a [VectorOf<D>], &'a [VectorOf<D>], bool);

fn bytes_of<D: Dim>((points, ups, is_loop): Source<'_, D>) -> ([&[u8]; 2], bool) {
    ([points, ups].map(bytemuck::cast_slice), is_loop)
}

fn knots<D: FrameAlong>(
    points: &[D::Vector<f32>],
    ups: &[D::Vector<f32>],
    is_loop: bool,
) -> Result<Vec<Knot<D>>, Error> {
    check_range("the number of a path's points", points.len(), 2, MAX_TRACK_POINTS)?;
    if !ups.is_empty() && ups.len() != points.len() {
        return Err(invalid("the number of a path's ups", ups.len(), format_args!("0 or {}", points.len())));
    }
    let mut knots: Vec<Knot<D>> = Vec::with_capacity(points.len() + 1);
    let is_apart =
        |a: D::Vector<f32>, b: D::Vector<f32>| (a - b).length() > LEAST_TRACK_SPAN * a.length().at_least(1.0);
    for (index, &point) in points.iter().enumerate() {
        check::each_axis("a path's point", point, tuning::MAX_EXTENT)?;
        let side = ups.get(index).map_or(Ok(Vector::unit(1)), |&up| check::direction("a path's up", up))?;
        if knots.last().is_none_or(|last| is_apart(last.point, point)) {
            knots.push(Knot { point, tangent: Vector::zero(), side, travel: 0.0 });
        }
    }
    if is_loop && knots.len() > 1 && !is_apart(knots[0].point, knots[knots.len() - 1].point) {
        knots.pop();
    }
    let count = knots.len();
    check_range("the number of a path's distinct points", count, 2 + usize::from(is_loop), MAX_TRACK_POINTS)?;

    let chord = |knots: &[Knot<D>], from: usize| knots[(from + 1) % count].point - knots[from % count].point;
    for index in 0..count {
        let (before, after) = (chord(&knots, index + count - 1), chord(&knots, index));
        let circular = before * after.length_squared() + after * before.length_squared();
        knots[index].tangent = (circular * (before.length() * after.length()).inverse_or_zero())
            .direction_or(after.direction_or(after));
    }
    for (end, next, span) in [(0, 1, 0), (count - 1, count - 2, count - 2)].into_iter().filter(|_| !is_loop) {
        // The same arc goes on to the end.
        let along = chord(&knots, span).direction_or(Vector::unit(0));
        let inner = if count > 2 { knots[next].tangent } else { along };
        knots[end].tangent = along * (2.0 * along.dot(inner)) - inner;
    }

    // The side of a level frame. A steep stretch keeps the last one, and may so leave the track upside down.
    let (mut last, mut sign) = (D::Vector::<f32>::unit(D::AXES - 1), 1.0);
    for (index, knot) in knots[..count].iter_mut().enumerate() {
        let Knot { tangent, side: up, .. } = *knot;
        let (level, kept) = (D::side_of(tangent, up), last - tangent * last.dot(tangent));
        // It has passed the vertical if it now heads the other way, and has kept its plane.
        let is_over = index > 0 && ups.is_empty() && (level * sign).direction_or(kept).dot(last) < -0.5;
        sign = if is_over { -sign } else { sign };
        let is_defined = level.length() > if ups.is_empty() { STEEP_TRACK_SINE } else { 1e-3 };
        last = if is_defined { level * sign } else { kept }.direction_or(Vector::unit(0));
        knot.side = last;
    }
    if is_loop {
        knots.push(knots[0]);
    }
    for index in 1..knots.len() {
        knots[index].travel =
            knots[index - 1].travel + f64::from(Span::new(knots[index - 1], knots[index]).length(0.0, 1.0));
    }
    Ok(knots)
}

/// The curve between two knots, as a cubic in the share `t`.
struct Span<D: Dim> {
    coefficients: [D::Vector<f32>; 4],
    sides: [D::Vector<f32>; 2],
    chord: f32,
}

impl<D: FrameAlong> Span<D> {
    fn new(from: Knot<D>, to: Knot<D>) -> Self {
        let chord = to.point - from.point;
        // The handles of the cubic that is nearest to a circular arc.
        let half_cosine = 0.5 * (from.tangent + to.tangent).length();
        let speed = 2.0 * chord.length() / (1.0 + half_cosine);
        let [start, end] = [from.tangent * speed, to.tangent * speed];
        let coefficients = [from.point, start, chord * 3.0 - start * 2.0 - end, start + end - chord * 2.0];
        Self { coefficients, sides: [from.side, to.side], chord: chord.length() }
    }

    fn point(&self, t: f32) -> D::Vector<f32> {
        let [a, b, c, d] = self.coefficients;
        a + (b + (c + d * t) * t) * t
    }

    fn velocity(&self, t: f32) -> D::Vector<f32> {
        let [_, b, c, d] = self.coefficients;
        b + (c * 2.0 + d * (3.0 * t)) * t
    }

    fn rotation(&self, t: f32) -> D::Rotation<f32> {
        let along = self.velocity(t).direction_or(Vector::unit(0));
        let side = self.sides[0] + (self.sides[1] - self.sides[0]) * t;
        let side = (side - along * side.dot(along)).direction_or(self.sides[0]);
        D::frame_along(Some(along), Some(side)).unwrap_or(Rotation::IDENTITY)
    }

    /// By Gauss's rule of three points.
    fn length(&self, from: f32, to: f32) -> f32 {
        let (middle, half) = (0.5 * (from + to), 0.5 * (to - from));
        let speed = |offset: f32| self.velocity(middle + half * offset).length();
        half * (8.0 * speed(0.0) + 5.0 * (speed(-0.774_596_7) + speed(0.774_596_7))) / 9.0
    }
}

/// What is stored of a track.
struct Parts<D: Dim> {
    points: Vec<D::Vector<f32>>,
    ups: Vec<D::Vector<f32>>,
    is_loop: bool,
}

stored!([D: Dim] struct Parts<D> { points, ups, is_loop });

impl<D: FrameAlong> Stored for Curve<D> {
    fn store(&self, out: &mut Columns) {
        Parts::<D> { points: self.points.clone(), ups: self.ups.clone(), is_loop: self.is_loop }.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let Parts::<D> { points, ups, is_loop } = Parts::load(input)?;
        input.spend::<Knot<D>>(points.len())?;
        Ok(Self { knots: knots::<D>(&points, &ups, is_loop)?, points, ups, is_loop, fault: None })
    }
}

stored!([D: FrameAlong] newtype Track<D>);

impl<D: FrameAlong> StateHash for Track<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        let (points, ups, is_loop) = self.parts();
        hasher.records(points);
        hasher.records(ups);
        u32::from(is_loop).hash_state(hasher);
    }
}

impl<D: FrameAlong> Heap for Track<D> {
    fn heap_bytes(&self) -> usize {
        self.0
            .as_ref()
            .map_or(0, |curve| curve.points.heap_bytes() + curve.ups.heap_bytes() + curve.knots.heap_bytes())
    }
}
