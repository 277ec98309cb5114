//! Running a manifold kernel with one pair in each lane, an idea from Bepu Physics.
// The declaring macro expands to audited `unsafe impl`s.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;

use rockslide_core::{D3, Lanes, MAX_WIDTH, ManifoldPoint, Pose, Vec3, Vector, Wide, wide};

use crate::d3::Geometry;
use crate::{BATCH_LEN, ConvexOutcome, ConvexPair, Margins};

wide! {
    /// A contact point in each lane.
    pub(super) struct Point<L> {
        pub at: Vec3<L>,
        pub separation: L,
        /// A whole number below 32.
        pub id: L,
    }
}

/// A manifold of at most `N` points in each lane.
#[derive(Clone, Copy)]
pub(super) struct LaneManifold<L: Lanes, const N: usize> {
    pub normal: Vec3<L>,
    pub points: [Point<L>; N],
    /// How many of the points count.
    pub len: L,
    /// A lower bound on the signed distance.
    pub separation: L,
}

/// A manifold function with at most `N` points.
pub(super) trait PairKernel<const N: usize> {
    /// The kinds of a and b.
    const KINDS: [Kind; 2];

    /// The manifold between shapes with these [sizes](Kind::size), with b at `pose` in the frame of a.
    fn collide<L: Lanes>(a: Vec3<L>, b: Vec3<L>, pose: Pose<D3, L>, margins: Margins) -> LaneManifold<L, N>;
}

/// 1 where the mask holds, 0 elsewhere.
#[inline(always)]
pub(super) fn count<L: Lanes>(mask: L::Mask) -> L {
    L::select(mask, L::ONE, L::ZERO)
}

/// -1 for negative values, 1 for others.
#[inline(always)]
pub(super) fn sign<L: Lanes>(value: L) -> L {
    L::select(value.less(L::ZERO), -L::ONE, L::ONE)
}

impl<L: Lanes, const N: usize> LaneManifold<L, N> {
    /// A patch with no points.
    #[inline(always)]
    pub fn apart(separation: L) -> Self {
        let point = Point { at: Vec3::zero(), separation, id: L::ZERO };
        Self { normal: Vec3::zero(), points: [point; N], len: L::ZERO, separation }
    }

    /// Turns round the lanes in which the kernel's a was the caller's b, at `pose`.
    #[inline(always)]
    fn swap_back(&mut self, swapped: L::Mask, pose: Pose<D3, L>) {
        let axes = pose.rotation.matrix();
        self.normal = Vec3::choose(swapped, -axes.apply(self.normal), self.normal);
        for point in &mut self.points {
            point.at = Vec3::choose(swapped, axes.apply(point.at) + pose.position, point.at);
        }
    }

    /// Writes each lane that has an index to the outcome there.
    #[inline(always)]
    fn write(&self, indices: &[u8], outcomes: &mut [ConvexOutcome<D3>]) {
        let (mut ids, mut points) = (L::ZERO, [[[0.0; 4]; MAX_WIDTH]; N]);
        for (point, quads) in self.points.iter().zip(&mut points).rev() {
            ids = ids * L::splat(32.0) + point.id;
            *quads = transposed(point.at, point.separation);
        }
        let (heads, gaps) = (transposed(self.normal, ids), self.separation.at_least(L::ZERO));
        for (lane, &index) in (0..L::WIDTH).zip(indices) {
            let ConvexOutcome { manifold, gap, omitted, cache } = &mut outcomes[usize::from(index)];
            let [x, y, z, ids] = heads[lane];
            (manifold.normal, manifold.part, *omitted) = (Vec3::new(x, y, z), 0, None);
            (manifold.len, *gap, *cache) = (whole(self.len.as_slice()[lane]), gaps.as_slice()[lane], 0);
            for (slot, quads) in points.iter().enumerate() {
                let ([x, y, z, separation], id) = (quads[lane], (whole(ids) >> (5 * slot) & 31) as u8);
                manifold.slots[slot] = ManifoldPoint { point: Vec3::new(x, y, z), separation, id };
            }
        }
    }
}

/// A whole number below 2^23, read from the bits of a sum, which is cheaper than a saturating cast.
#[inline(always)]
fn whole(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 0x7F_FFFF
}

#[inline(always)]
fn transposed<L: Lanes>(vector: Vec3<L>, last: L) -> [[f32; 4]; MAX_WIDTH] {
    let mut quads = [[0.0; 4]; MAX_WIDTH];
    L::into_quads(
        [vector.x, vector.y, vector.z, last],
        #[inline(always)]
        |lane, quad| quads[lane] = quad,
    );
    quads
}

/// A kind of geometry that runs in lanes. Kernels take the later kind first.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Sphere,
    Capsule,
    Cuboid,
}

impl Kind {
    /// A cuboid's half extents, or a radius and a half length.
    #[inline(always)]
    fn size(self, geometry: &Geometry) -> [f32; 4] {
        match (self, geometry) {
            (Self::Sphere, &Geometry::Sphere { radius }) => [radius, 0.0, 0.0, 0.0],
            (Self::Capsule, &Geometry::Capsule { half_length, radius }) => [radius, half_length, 0.0, 0.0],
            (Self::Cuboid, &Geometry::Cuboid { half_extents: Vec3 { x, y, z } }) => [x, y, z, 0.0],
            _ => [0.0; 4],
        }
    }
}

#[inline(always)]
fn gather_sizes<L: Lanes>(sizes: &[[f32; 4]; MAX_WIDTH]) -> Vec3<L> {
    let [x, y, z, _] = L::from_quads(
        #[inline(always)]
        |lane| sizes[lane],
    );
    Vec3::new(x, y, z)
}

/// The pairs of a batch that share a kernel.
#[derive(Debug)]
pub(super) struct Bucket {
    indices: [u8; BATCH_LEN],
    /// 1 where the caller gave the shapes the other way round than the kernel takes them.
    swapped: [f32; BATCH_LEN],
    len: usize,
}

impl Default for Bucket {
    fn default() -> Self {
        Self { indices: [0; BATCH_LEN], swapped: [0.0; BATCH_LEN], len: 0 }
    }
}

impl Bucket {
    #[inline(always)]
    pub fn push(&mut self, index: usize, swapped: bool) {
        (self.indices[self.len], self.swapped[self.len]) = (index as u8, u8::from(swapped).into());
        self.len += 1;
    }

    /// Empties the bucket, and returns the indices of its pairs.
    #[inline(always)]
    pub fn take(&mut self) -> &[u8] {
        &self.indices[..std::mem::take(&mut self.len)]
    }

    /// Collides the pairs and empties the bucket.
    #[inline(always)]
    pub fn drain<L: Lanes, K: PairKernel<N>, const N: usize>(
        &mut self,
        margins: Margins,
        pairs: &[ConvexPair<'_, D3>],
        outcomes: &mut [ConvexOutcome<D3>],
    ) {
        let len = std::mem::take(&mut self.len);
        let is_mixed = K::KINDS[0] as u8 != K::KINDS[1] as u8;
        for group in 0..len.div_ceil(L::WIDTH) {
            let first = group * L::WIDTH;
            // Spare lanes repeat the last pair, and are not written.
            let mut members = [&pairs[0]; MAX_WIDTH];
            let mut sizes = [[[0.0; 4]; MAX_WIDTH]; 2];
            for lane in 0..L::WIDTH {
                let slot = (first + lane).min(len - 1);
                let pair = &pairs[usize::from(self.indices[slot])];
                let swapped = is_mixed && self.swapped[slot] > 0.0;
                members[lane] = pair;
                sizes[0][lane] = K::KINDS[0].size(select_unpredictable(swapped, pair.b, pair.a));
                sizes[1][lane] = K::KINDS[1].size(select_unpredictable(swapped, pair.a, pair.b));
            }
            let (a, b) = (gather_sizes(&sizes[0]), gather_sizes(&sizes[1]));
            let given = Pose::<D3, L>::gather(
                #[inline(always)]
                |lane| &members[lane].pose,
            );
            let swapped = L::load(&self.swapped[first..]).greater(L::ZERO);
            let any_swapped = is_mixed && L::any(swapped);
            let pose = if any_swapped { Pose::choose(swapped, given.inverse(), given) } else { given };
            let mut patch = K::collide(a, b, pose, margins);
            if any_swapped {
                patch.swap_back(swapped, given);
            }
            patch.write(&self.indices[first..len], outcomes);
        }
    }
}
