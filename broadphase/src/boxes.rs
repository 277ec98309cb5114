//! Sixteen boxes side by side, and the tests that run across them.

use std::array::from_fn;

use rockslide_core::bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use rockslide_core::{Aabb, Dim, Lanes, MAX_WIDTH, Vector};

/// The number of boxes in a set, and so of children in a node.
pub(crate) const FAN: usize = MAX_WIDTH;
/// A mask with a bit for every lane of a set.
pub(crate) const ALL_LANES: u32 = (1 << FAN) - 1;
/// Coordinates are clamped to this, so that sizes are finite and nothing reaches an empty lane.
const LIMIT: f32 = 1e30;

/// One coordinate of every box.
pub(crate) type Row = [f32; FAN];

/// The vector with every component made finite.
#[inline(always)]
pub(crate) fn finite_vector<V: Vector<f32>>(vector: V) -> V {
    vector.upper(V::uniform(-LIMIT)).lower(V::uniform(LIMIT))
}

/// The box with every coordinate made finite.
#[inline(always)]
pub(crate) fn finite<D: Dim>(bounds: Aabb<D>) -> Aabb<D> {
    Aabb { min: finite_vector(bounds.min), max: finite_vector(bounds.max) }
}

/// The sum of a box's edges along each axis: what a tree tries to keep small.
#[inline(always)]
pub(crate) fn girth<D: Dim>(bounds: Aabb<D>) -> f32 {
    (bounds.max - bounds.min).fold(|a, b| a + b)
}

/// [`FAN`] boxes, stored as a [`Row`] for each face. An unused lane holds [`Aabb::empty`].
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Boxes<D: Dim> {
    /// The least faces, then the greatest. The element type only sets the size.
    faces: [[D::Vector<f32>; FAN]; 2],
}

impl<D: Dim> Boxes<D> {
    #[inline]
    pub fn empty() -> Self {
        let Aabb { min, max } = Aabb::<D>::empty();
        Self { faces: [[min; FAN], [max; FAN]] }
    }

    /// Every box is the origin.
    #[inline]
    pub fn zero() -> Self {
        Self { faces: [[Vector::zero(); FAN]; 2] }
    }

    /// How far the boxes from `start` on lie above `probe` on an axis, and how far below it.
    #[inline(always)]
    pub fn outside<L: Lanes>(&self, probe: Aabb<D>, axis: usize, start: usize) -> [L; 2] {
        let (min, max) = (L::load(&self.row(0, axis)[start..]), L::load(&self.row(1, axis)[start..]));
        [min - L::splat(probe.max.axis(axis)), L::splat(probe.min.axis(axis)) - max]
    }

    /// The least (side 0) or greatest (side 1) faces on one axis.
    #[inline(always)]
    pub fn row(&self, side: usize, axis: usize) -> &Row {
        &cast_slice(&self.faces[side])[axis]
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Aabb<D> {
        let corner = |side| D::Vector::<f32>::from_axes(|axis| self.row(side, axis)[lane % FAN]);
        Aabb { min: corner(0), max: corner(1) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: Aabb<D>) {
        for (faces, corner) in self.faces.iter_mut().zip([bounds.min, bounds.max]) {
            for (axis, row) in cast_slice_mut::<_, Row>(faces).iter_mut().enumerate() {
                row[lane % FAN] = corner.axis(axis);
            }
        }
    }

    /// The least box that holds them all.
    #[inline]
    pub fn union(&self) -> Aabb<D> {
        Aabb {
            min: Vector::from_axes(|axis| reduce(self.row(0, axis), f32::at_most)),
            max: Vector::from_axes(|axis| reduce(self.row(1, axis), f32::at_least)),
        }
    }

    /// The mask of the lanes that overlap `probe`, which must be [`finite`].
    #[inline(always)]
    pub fn overlapping<L: Lanes>(&self, probe: Aabb<D>) -> u32 {
        let mut hits = 0;
        for part in 0..FAN / L::WIDTH {
            let start = part * L::WIDTH;
            let mut mask = self.overlapping_on::<L>(probe, 0, start);
            for axis in 1..D::AXES {
                mask = mask & self.overlapping_on::<L>(probe, axis, start);
            }
            hits |= L::bits(mask) << start;
        }
        hits
    }

    #[inline(always)]
    fn overlapping_on<L: Lanes>(&self, probe: Aabb<D>, axis: usize, start: usize) -> L::Mask {
        let (min, max) = (L::load(&self.row(0, axis)[start..]), L::load(&self.row(1, axis)[start..]));
        min.less_eq(L::splat(probe.max.axis(axis))) & max.greater_eq(L::splat(probe.min.axis(axis)))
    }

    /// The used lane best suited to take in `bounds`: the one that grows least, with a lean towards small
    /// ones so that a huge box does not attract everything.
    pub fn best_host(&self, bounds: Aabb<D>) -> usize {
        // Any more, and small nodes grow into their neighbours until all overlap.
        const LEAN: f32 = 0.001;
        let mut costs = Row::zeroed();
        for axis in 0..D::AXES {
            let (low, high) = (bounds.min.axis(axis), bounds.max.axis(axis));
            for ((cost, &min), &max) in costs.iter_mut().zip(self.row(0, axis)).zip(self.row(1, axis)) {
                *cost += (high - max).at_least(0.0) + (min - low).at_least(0.0) + LEAN * (max - min).abs();
            }
        }
        // Positive floats order as their bits do, so the lowest bits can carry the lane.
        let tagged = (0..FAN).map(|lane| (costs[lane].to_bits() as i32) & !(FAN as i32 - 1) | lane as i32);
        tagged.fold(i32::MAX, i32::min) as usize % FAN
    }
}

/// Folds a row by quarters, which compiles to a few vector operations on every target.
#[inline(always)]
fn reduce(row: &Row, pick: impl Fn(f32, f32) -> f32) -> f32 {
    let quad: [f32; 4] = from_fn(|i| pick(pick(row[i], row[i + 4]), pick(row[i + 8], row[i + 12])));
    pick(pick(quad[0], quad[2]), pick(quad[1], quad[3]))
}
