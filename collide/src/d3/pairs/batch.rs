//! Running a manifold kernel with one pair in each lane, an idea from Bepu Physics.
// The declaring macro expands to audited `unsafe impl`s.
#![allow(unsafe_code)]

use rockslide_core::{D3, Lanes, MAX_WIDTH, ManifoldPoint, Pose, Vec3, Vector, Wide, wide};

use crate::{BATCH_LEN, ConvexOutcome, Margins};

wide! {
    /// A pair whose kinds are in the order that its kernel expects.
    pub(super) struct Sizes<L> {
        /// A cuboid's half extents, or a radius in `x` and a half length in `y`.
        pub a: Vec3<L>,
        /// 1 if the caller gave the shapes the other way round.
        pub swapped: L,
        pub b: Vec3<L>,
        /// Where the pair is in the batch.
        pub index: L,
    }
}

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
pub(super) struct Patch<L: Lanes, const N: usize> {
    pub normal: Vec3<L>,
    pub points: [Point<L>; N],
    /// How many of the points count.
    pub len: L,
    /// A lower bound on the signed distance.
    pub separation: L,
}

/// A manifold function with at most `N` points.
pub(super) trait PairKernel<const N: usize> {
    /// The manifold between shapes of these [`Sizes`], with b at `pose` in the frame of a.
    fn collide<L: Lanes>(a: Vec3<L>, b: Vec3<L>, pose: Pose<D3, L>, margins: Margins) -> Patch<L, N>;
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

impl<L: Lanes, const N: usize> Patch<L, N> {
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

    /// Writes the first `lanes` lanes, each to the outcome that `index_of` names.
    #[inline(always)]
    pub fn write(&self, lanes: usize, index_of: impl Fn(usize) -> usize, outcomes: &mut [ConvexOutcome<D3>]) {
        let (mut ids, mut points) = (L::ZERO, [[[0.0; 4]; MAX_WIDTH]; N]);
        for (point, quads) in self.points.iter().zip(&mut points).rev() {
            ids = ids * L::splat(32.0) + point.id;
            *quads = transposed(point.at, point.separation);
        }
        let (heads, gaps) = (transposed(self.normal, ids), self.separation.at_least(L::ZERO));
        for lane in 0..lanes.min(L::WIDTH) {
            let ConvexOutcome { manifold, gap, cache } = &mut outcomes[index_of(lane)];
            let [x, y, z, ids] = heads[lane];
            (manifold.normal, manifold.part) = (Vec3::new(x, y, z), 0);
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

/// The pairs of a batch that share a kernel.
#[derive(Debug)]
pub(super) struct Bucket {
    sizes: [Sizes; BATCH_LEN],
    poses: [Pose<D3>; BATCH_LEN],
    len: usize,
}

impl Default for Bucket {
    fn default() -> Self {
        Self { sizes: [Sizes::default(); BATCH_LEN], poses: [Pose::identity(); BATCH_LEN], len: 0 }
    }
}

impl Bucket {
    #[inline(always)]
    pub fn push(&mut self, sizes: Sizes, pose: Pose<D3>) {
        (self.sizes[self.len], self.poses[self.len]) = (sizes, pose);
        self.len += 1;
    }

    /// Collides the pairs and empties the bucket. Spare lanes hold earlier pairs, and are not written.
    #[inline(always)]
    pub fn drain<L: Lanes, K: PairKernel<N>, const N: usize>(
        &mut self,
        margins: Margins,
        outcomes: &mut [ConvexOutcome<D3>],
    ) {
        let len = std::mem::take(&mut self.len);
        for group in 0..len.div_ceil(L::WIDTH) {
            let first = group * L::WIDTH;
            let sizes = Sizes::<L>::load_records(&self.sizes[first..]);
            let given = Pose::<D3, L>::load_records(&self.poses[first..]);
            let swapped = sizes.swapped.greater(L::ZERO);
            let pose = if L::any(swapped) { Pose::choose(swapped, given.inverse(), given) } else { given };
            let mut patch = K::collide(sizes.a, sizes.b, pose, margins);
            if L::any(swapped) {
                patch.swap_back(swapped, given);
            }
            patch.write(
                len - first,
                #[inline(always)]
                |lane| whole(sizes.index.as_slice()[lane]) as usize,
                outcomes,
            );
        }
    }
}
