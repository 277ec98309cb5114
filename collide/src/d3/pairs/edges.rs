//! The pair of edges that separates two polytopes best.
//!
//! Two edges matter only if their arcs on the Gauss map cross (Gregorius, 2013). Few get that test: an edge
//! separates no better than its two faces separate any one point of the other polytope.

use rockslide_core::{Lanes, MAX_WIDTH, Mat3, Vec3, Vector, Wide};

use super::PARALLEL_SQUARED_SINE;
use super::feature::Frame;
use crate::d3::blocks::{Block, Greatest, indices};
use crate::d3::hull::MAX_HULL_EDGES;
use crate::d3::polytope::{EdgeSet, Polytope};

/// Indices of edges, in rising order.
pub(super) struct EdgeList {
    edges: [u8; MAX_HULL_EDGES.next_multiple_of(MAX_WIDTH)],
    len: usize,
}

impl EdgeList {
    /// The edges of the faces that `point` is more than `height` above, which is at most zero.
    #[inline(always)]
    pub fn seen_from<L: Lanes>(polytope: &Polytope<'_>, point: Vec3, height: f32) -> Self {
        let (point, topology, mut set) = (Vec3::<L>::broadcast(point), polytope.topology, EdgeSet::default());
        for group in 0..polytope.planes.len().div_ceil(L::WIDTH) {
            let first = group * L::WIDTH;
            let heights =
                Block::load(&topology.normals, first).dot(point) - L::load(&polytope.offsets[first..]);
            for lane in rockslide_core::set_bits(L::bits(heights.greater(L::splat(height)))) {
                let Some(edges) = topology.face_edges.get(first + lane) else { break };
                set = [set[0] | edges[0], set[1] | edges[1], set[2] | edges[2]];
            }
        }
        let mut list = Self { edges: [0; _], len: 0 };
        for (word, mut bits) in set.into_iter().enumerate() {
            while bits != 0 {
                list.edges[list.len] = (64 * word) as u8 + bits.trailing_zeros() as u8;
                list.len += 1;
                bits &= bits - 1;
            }
        }
        list
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// The greatest separation between listed edges of a, and of b in `frame`, and the two edges.
#[inline(always)]
pub(super) fn farthest_edges<L: Lanes>(
    [a, b]: [&Polytope<'_>; 2],
    [list_a, list_b]: [&EdgeList; 2],
    frame: &Frame,
) -> (f32, [usize; 2]) {
    let (axes, origin) = (Mat3::<L>::broadcast(frame.axes), Vec3::<L>::broadcast(frame.origin));
    let mut farthest = Greatest::new();
    for group in 0..list_b.len.div_ceil(L::WIDTH) {
        let first = group * L::WIDTH;
        let chunk = &list_b.edges[first..first + L::WIDTH];
        let [direction_b, left_b, right_b, tail_b] = <[Vec3<L>; 4]>::gather(
            #[inline(always)]
            |lane| &b.topology.arcs[usize::from(chunk[lane])],
        );
        let (direction_b, tail_b) =
            (axes.apply(direction_b), axes.apply(tail_b.times(Vec3::broadcast(b.scale))) + origin);
        let (left_b, right_b) = (axes.apply(left_b), axes.apply(right_b));
        let listed = indices::<L>(first).less(L::splat(list_b.len as u32 as f32));
        let tags = indices::<L>(first) * L::splat(256.0);
        for &edge in &list_a.edges[..list_a.len] {
            let [direction_a, left_a, right_a, tail_a] =
                <[Vec3<L>; 4]>::broadcast(a.topology.arcs[usize::from(edge)]);
            let (b_side, a_side) = (left_b.dot(direction_a), right_a.dot(direction_b));
            let signs = (b_side * right_b.dot(direction_a)).at_least(a_side * left_a.dot(direction_b));
            let crosses = signs.at_least(b_side * a_side).less(L::ZERO) & listed;
            let tail_a = tail_a.times(Vec3::broadcast(a.scale));
            let across = direction_a.cross(direction_b);
            let (squared, height) = (across.length_squared(), across.dot(tail_b - tail_a));
            // Where the arcs cross, `across` points out of a exactly if `a_side` is negative.
            let square = L::select(a_side.less(L::ZERO), height, -height) * height.abs() / squared;
            let counts = crosses & squared.greater(L::splat(PARALLEL_SQUARED_SINE));
            farthest.offer(L::select(counts, square, L::splat(f32::MIN)), tags + L::splat(edge.into()));
        }
    }
    let (square, tag) = farthest.finish();
    (square.abs().sqrt().copysign(square), [tag % 256, list_b.edges[tag / 256].into()])
}
