//! Any two rounded polygons. A capsule or segment is a polygon of two vertices.

use rockslide_core::{Lanes, MAX_WIDTH, Pose, Rot2, Rotation, Vec2, Vector, Wide};

use super::graze::{Axis, Tolerances, settle};
use super::pair::{Found, Pair};
use super::patch::{Face, clip};
use crate::Margins;
use crate::d2::Geometry;
use crate::d2::polygon::FEW_VERTICES;

/// A vertex, and the outward normal of the side that starts there.
type Side<L = f32> = [Vec2<L>; 2];

/// The sides of one core. Spare slots repeat the first.
pub(super) type Sides = [Side; FEW_VERTICES];

/// One core in each lane.
///
/// A lane's spare sides repeat its first, which never wins a strict comparison. So `len`, the most sides of
/// any lane, does not influence the result of another.
pub(super) struct Rings<L: Lanes, const N: usize = FEW_VERTICES> {
    sides: [Side<L>; N],
    counts: L,
    len: usize,
}

/// The sides of a core and their number. Those of a polygon are at hand; others are written to `room`.
#[inline(always)]
fn sides_of<'a>(geometry: &'a Geometry, room: &'a mut Sides) -> (&'a Sides, usize) {
    match geometry {
        Geometry::Polygon { polygon, .. } => (&polygon.sides, polygon.vertices().len()),
        _ => {
            let len = lay_out(geometry, room);
            (room, len)
        }
    }
}

fn lay_out(geometry: &Geometry, room: &mut Sides) -> usize {
    let line = |[from, to]: [Vec2; 2], normal: Vec2| [[from, normal], [to, -normal]];
    let (right, up) = (Vec2::unit(0), Vec2::unit(1));
    match *geometry {
        Geometry::Rectangle { half_extents: half, .. } => {
            let mirrored = Vec2::new(half.x, -half.y);
            fill(room, [[-half, -up], [mirrored, right], [half, up], [-mirrored, -right]])
        }
        Geometry::Capsule { half_extents, .. } => fill(room, line([-half_extents, half_extents], right)),
        Geometry::Segment { ends, .. } => {
            fill(room, line(ends, (ends[1] - ends[0]).right().direction_or(right)))
        }
        _ => fill(room, [[Vec2::zero(), up]]),
    }
}

#[inline(always)]
fn fill<const LEN: usize>(room: &mut Sides, sides: [Side; LEN]) -> usize {
    room[..LEN].copy_from_slice(&sides);
    room[LEN..].fill(sides[0]);
    LEN
}

impl<const N: usize> Rings<f32, N> {
    /// It must have no more sides than there is room for.
    #[inline]
    pub fn of(geometry: &Geometry) -> Self {
        let mut room = Sides::default();
        let (sides, len) = sides_of(geometry, &mut room);
        let sides =
            if let Geometry::Polygon { polygon, .. } = geometry { polygon.all_sides() } else { sides };
        Self {
            sides: std::array::from_fn(|slot| *sides.get(slot).unwrap_or(&sides[0])),
            counts: len as f32,
            len,
        }
    }
}

impl<L: Lanes> Rings<L> {
    #[inline(always)]
    pub fn empty() -> Self {
        Self { sides: [Side::default(); FEW_VERTICES], counts: L::ZERO, len: 0 }
    }

    #[inline(always)]
    pub fn load<'a>(
        &mut self,
        geometries: impl Iterator<Item = &'a Geometry>,
        stage: &'a mut [Sides; MAX_WIDTH],
    ) {
        const UNUSED: &Sides = &[[Vec2::new(0.0, 0.0); 2]; FEW_VERTICES];
        let (mut lanes, mut counts) = ([UNUSED; MAX_WIDTH], [0.0; MAX_WIDTH]);
        self.len = 0;
        for ((lane, room), geometry) in stage.iter_mut().enumerate().zip(geometries) {
            let (sides, len) = sides_of(geometry, room);
            (lanes[lane], counts[lane]) = (sides, f32::from(len as u8));
            self.len = self.len.max(len);
        }
        self.counts = L::load(&counts);
        for (slot, side) in self.sides[..self.len].iter_mut().enumerate() {
            *side = Side::gather(
                #[inline(always)]
                |lane| &lanes[lane][slot],
            );
        }
    }
}

impl<L: Lanes, const N: usize> Rings<L, N> {
    #[inline(always)]
    pub fn sides(&self) -> &[Side<L>] {
        &self.sides[..self.len]
    }

    #[inline(always)]
    pub fn rotate(&mut self, rotation: Rot2<L>) {
        for [vertex, normal] in &mut self.sides[..self.len] {
            (*vertex, *normal) = (rotation.rotate(*vertex), rotation.rotate(*normal));
        }
    }

    /// The height of the lowest vertex above the line through a point.
    #[inline(always)]
    pub fn height_above(&self, point: Vec2<L>, normal: Vec2<L>) -> L {
        let mut lowest = L::splat(f32::MAX);
        for &[vertex, _] in self.sides() {
            lowest = normal.dot(vertex).at_most(lowest);
        }
        lowest - normal.dot(point)
    }

    /// The first side with the highest `score(vertex, normal)`, and that score.
    #[inline(always)]
    pub fn best_face(&self, mut score: impl FnMut(Vec2<L>, Vec2<L>) -> L) -> (Face<L>, L) {
        let (mut face, mut best) = (Face::<L>::default(), L::splat(f32::NEG_INFINITY));
        for (index, &[from, normal]) in self.sides().iter().enumerate() {
            let to = self.sides[if index + 1 < self.len { index + 1 } else { 0 }][0];
            let score = score(from, normal);
            let vertices = [L::splat(index as f32), face.vertices[1]];
            face = Face::choose(score.greater(best), Face { from, to, normal, vertices }, face);
            best = score.at_least(best);
        }
        let next = face.vertices[0] + L::ONE;
        face.vertices[1] = L::select(next.less(self.counts), next, L::ZERO);
        (face, best)
    }

    /// The side whose normal is nearest a direction.
    #[inline(always)]
    pub fn face_toward(&self, direction: Vec2<L>) -> Face<L> {
        self.best_face(
            #[inline(always)]
            |_, normal| normal.dot(direction),
        )
        .0
    }

    /// Writes the axis of each side against another ring, and returns the best. `sense` is one for a's sides
    /// and minus one for b's.
    #[inline(always)]
    fn separate(&self, other: &Self, sense: L, axes: &mut [Axis<L>]) -> (Face<L>, Axis<L>) {
        let mut slot = 0;
        let (face, separation) = self.best_face(
            #[inline(always)]
            |vertex, normal| {
                let separation = other.height_above(vertex, normal);
                axes[slot] = Axis { normal: normal * sense, separation };
                slot += 1;
                separation
            },
        );
        (face, Axis { normal: face.normal * sense, separation })
    }
}

/// Works on a's axes with b's origin as the origin, which stays precise however large a is.
#[inline(always)]
pub(super) fn collide<L: Lanes, const N: usize>(
    pair: &Pair<L>,
    [a, b]: [&mut Rings<L, N>; 2],
    axes: &mut [Axis<L>],
    margins: Margins,
) -> Found<L> {
    let thickness = pair.thickness();
    let tolerances = Tolerances::new(margins, thickness);
    let Pose { position: offset, rotation } = pair.pose;
    for [vertex, _] in &mut a.sides[..a.len] {
        *vertex -= offset;
    }
    b.rotate(rotation);

    let (face_a, mut best) = a.separate(b, L::ONE, axes);
    let (face_b, best_of_b) = b.separate(a, -L::ONE, &mut axes[a.len..]);
    let flipped = best_of_b.separation.greater(best.separation + tolerances.bias);
    best.replace(flipped, best_of_b);

    let face_a = Face::choose(flipped, a.face_toward(best.normal), face_a);
    let face_b = Face::choose(flipped, face_b, b.face_toward(-best.normal));
    let patch = clip([face_a, face_b], flipped, [pair.radius_a, pair.radius_b], tolerances).moved(offset);
    let rival = best.rival(&axes[..a.len + b.len]);
    let found = settle(&patch, [best, rival], pair.radius_a + pair.radius_b, pair.memory, tolerances);
    let has_area = thickness.greater(L::ZERO);
    Found { len: L::select(has_area, found.len, L::ZERO), ..found }
}
