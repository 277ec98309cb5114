//! Cutting an outline with holes into convex parts, by a binary partition of the plane.
//!
//! A cell is cut until no edge is left in it. It knows how often the outline and the holes wind around one of its points, and so
//! whether it is solid then. Nothing depends on how rings are wound, or on whether they touch or cross.

use rockslide_core::error::{invalid, limit};
use rockslide_core::{Aabb, D2, Error, Lanes, Pose, Vec2, Vector};

use super::cell::{Cell, Point, blend, widened};
use super::geometry::check_points;
use super::{Geometry, MAX_VERTICES};
use crate::fracture::{HalfSpace, Polytope};
use crate::{Compound, Member};

/// The most points of an outline and its holes.
const MAX_POINTS: usize = 1 << 19;
/// A point within this share of the size of the whole from a cut lies on it.
const SNAP: f64 = 2e-7;
/// Among this many edges or fewer, each is tried as a cut. Among more, so many stand for all.
const FEW_EDGES: usize = 32;
/// The edges that may be sorted into cells, for each point and each halving. Only rings that cross all over need more.
const WORK: usize = 24;

struct Edge {
    ends: [Point; 2],
    is_of_hole: bool,
    /// One, or minus one if its ring runs clockwise.
    sense: i32,
}

/// The stretch of an edge that lies in a cell.
#[derive(Clone, Copy)]
struct Span {
    edge: u32,
    ends: [Point; 2],
}

struct Job {
    cell: Cell,
    spans: Vec<Span>,
    probe: Point,
    /// Of the outline and of the holes, around the probe.
    windings: [i32; 2],
}

fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

impl Geometry {
    /// All that is within an outline and within none of its holes, as a compound.
    pub fn outline(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Self, Error> {
        let count = outline.len() + holes.iter().map(Vec::len).sum::<usize>();
        if count > MAX_POINTS {
            return Err(limit(
                "the number of points of an outline and its holes",
                count,
                format_args!("at most {MAX_POINTS}"),
            ));
        }
        check_points(outline, 3)?;
        holes.iter().try_for_each(|hole| check_points(hole, 0))?;
        let rings = [(outline, false)].into_iter().chain(holes.iter().map(|hole| (&hole[..], true)));
        let edges: Vec<_> = rings.flat_map(|(ring, is_hole)| edges_of(ring, is_hole)).collect();

        let all =
            edges.iter().map(|edge| Aabb::point(Vec2::new(edge.ends[0][0] as f32, edge.ends[0][1] as f32)));
        let bounds = all.fold(Aabb::<D2>::point(outline[0]), Aabb::union);
        let size =
            (bounds.max - bounds.min).greatest().at_least(1e-6 * bounds.max.upper(-bounds.min).greatest());
        let (snap, probe) = (SNAP * f64::from(size), widened(bounds.min - Vec2::new(0.31, 0.47) * size));
        let spans = (0..).zip(&edges).map(|(edge, own)| Span { edge, ends: own.ends }).collect();
        let mut jobs = vec![Job { cell: Cell::of_box(bounds.grown(size)), spans, probe, windings: [0; 2] }];
        let (mut members, mut work) = (Vec::new(), WORK * (count + 4096) * (count.ilog2() as usize + 1));
        while let Some(job) = jobs.pop() {
            work = work.checked_sub(job.spans.len() + 8).ok_or_else(|| {
                limit(
                    "the number of places where an outline crosses itself",
                    "too many",
                    "a few for each point",
                )
            })?;
            if !job.spans.is_empty() {
                let cut = job.best_cut(&edges, snap);
                jobs.extend(
                    [cut, cut.flipped()].into_iter().filter_map(|side| job.within(side, &edges, snap)),
                );
            } else if job.windings[0] != 0 && job.windings[1] == 0 {
                add_members(&job.cell, &mut members);
            }
        }
        if members.is_empty() {
            return Err(invalid(
                "an outline's area",
                "about 0",
                "above 0: it lies on one line, or its holes cover it",
            ));
        }
        Ok(Compound::new(members, None)?.into())
    }
}

fn edges_of(ring: &[Vec2], is_of_hole: bool) -> impl Iterator<Item = Edge> {
    let sides = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [widened(from), widened(to)]);
    let area: f64 = sides.clone().map(|[from, to]| turn(widened(ring[0]), from, to)).sum();
    sides.filter(|[from, to]| from != to).map(move |ends| Edge {
        ends,
        is_of_hole,
        sense: if area < 0.0 { -1 } else { 1 },
    })
}

/// A cell of too many corners is made of several polygons.
fn add_members(Cell(corners): &Cell, members: &mut Vec<Member<D2, Geometry>>) {
    for first in (1..corners.len().saturating_sub(1)).step_by(MAX_VERTICES - 2) {
        let fan =
            Cell([&corners[..1], &corners[first..corners.len().min(first + MAX_VERTICES - 1)]].concat());
        let position = fan.corners().map(Aabb::<D2>::point).fold(Aabb::empty(), Aabb::union).center();
        members.extend(
            fan.geometry(position)
                .map(|geometry| Member { geometry, pose: Pose { position, ..Pose::identity() } }),
        );
    }
}

impl Job {
    /// Among many edges, the cut that halves them best. Among few, one that leaves them whole, and on one side if it can.
    fn best_cut(&self, edges: &[Edge], snap: f64) -> HalfSpace {
        let is_few = self.spans.len() <= FEW_EDGES;
        let sample = self.spans.iter().step_by(self.spans.len().div_ceil(FEW_EDGES));
        let along = |span: &Span| {
            let [from, to] = edges[span.edge as usize].ends;
            let (x, y) = (to[1] - from[1], from[0] - to[0]);
            let scale = 1.0 / (x * x + y * y).sqrt();
            HalfSpace { normal: [x * scale, y * scale, 0.0], offset: (x * from[0] + y * from[1]) * scale }
        };
        let median = |axis: usize| {
            let mut places: Vec<f64> = sample.clone().map(|span| span.ends[0][axis]).collect();
            places.sort_unstable_by(f64::total_cmp);
            HalfSpace {
                normal: [0, 1, 2].map(|own| f64::from(u8::from(own == axis))),
                offset: places[places.len() / 2],
            }
        };
        let cost = |cut: &HalfSpace| {
            let count = |sign: f64| {
                sample
                    .clone()
                    .filter(|span| span.ends.iter().any(|&end| sign * cut.height_2d(end) > snap))
                    .count()
            };
            let (left, right) = (count(-1.0), count(1.0));
            match is_few {
                true if left.min(right) == 0 => 0,
                true => 1 + 4 * (left + right) + left.abs_diff(right) / 2,
                false => left * left + right * right,
            }
        };
        let own = sample.clone().step_by(if is_few { 1 } else { 8 }).map(along);
        let mut best = (usize::MAX, along(&self.spans[0]));
        // An edge is tried first and wins a tie, since its own line is sure to use it up.
        for cut in own.chain((0..2).filter(|_| !is_few).map(median)) {
            let cost = cost(&cut);
            best = if cost < best.0 { (cost, cut) } else { best };
            if cost == 0 {
                break;
            }
        }
        best.1
    }

    /// The part of it on one side of a cut.
    fn within(&self, side: HalfSpace, edges: &[Edge], snap: f64) -> Option<Self> {
        let mut cell = self.cell.clone();
        cell.clip(side, snap);
        // Uneven weights keep the probe off the lines that edges are apt to lie on.
        let weights = (1..).map(|place: u32| 1.0 + (f64::from(place) * 0.754_877_666_246_692_7).fract());
        let add = |(probe, total): (Point, f64), (&(corner, _), weight): (&(Point, bool), f64)| {
            (blend(probe, corner, weight / (total + weight)), total + weight)
        };
        let (probe, _) = cell.0.iter().zip(weights).fold((cell.0.first()?.0, 0.0), add);

        let (mut spans, mut windings) = (Vec::new(), self.windings);
        for span in &self.spans {
            let Edge { ends: [from, to], is_of_hole, sense } = edges[span.edge as usize];
            if (turn(self.probe, probe, from) > 0.0) != (turn(self.probe, probe, to) > 0.0) {
                let is_left = |point: Point| i32::from(turn(from, to, point) > 0.0);
                windings[usize::from(is_of_hole)] += sense * (is_left(probe) - is_left(self.probe));
            }
            let heights @ [start, end] = span.ends.map(|end| side.height_2d(end));
            if start < -snap || end < -snap {
                let crossing = blend(span.ends[0], span.ends[1], start / (start - end));
                spans.push(Span {
                    ends: [0, 1].map(|own| if heights[own] > snap { crossing } else { span.ends[own] }),
                    ..*span
                });
            }
        }
        Some(Self { cell, spans, probe, windings })
    }
}
