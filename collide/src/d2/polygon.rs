//! A convex polygon, with what the kernels need worked out once.

use rockslide_core::{D2, StateHash, StateHasher, Vec2};

use super::outline::Outline;
use super::precise::right_normal;
use crate::Extent;

/// The most vertices of a polygon.
pub const MAX_VERTICES: usize = 8;

/// A strictly convex polygon of 3 to 8 vertices.
#[derive(Clone, Debug)]
#[repr(C, align(16))]
pub struct Polygon {
    /// Each vertex and the outward normal of the side that starts there. Spare slots repeat the first.
    pub(super) sides: [[Vec2; 2]; MAX_VERTICES],
    pub(super) outline: Outline,
    pub(super) extent: Extent<D2>,
    pub(super) centroid: Vec2,
    pub(super) hash: u64,
}

impl Polygon {
    /// The vertices must be strictly convex and counter-clockwise.
    pub(super) fn new(vertices: &[Vec2]) -> Self {
        let outline = Outline::new(vertices);
        let sides = std::array::from_fn(|slot| {
            let [from, to] = outline.side(if slot < vertices.len() { slot } else { 0 });
            [from, right_normal(from, to).rounded()]
        });
        let mut hasher = StateHasher::default();
        vertices.iter().for_each(|vertex| vertex.hash_state(&mut hasher));
        let centroid = outline.mass_properties(0.0).center;
        Self { sides, outline, extent: outline.extent(), centroid, hash: hasher.finish() }
    }

    /// The vertices, counter-clockwise.
    #[inline]
    pub fn vertices(&self) -> &[Vec2] {
        self.outline.vertices()
    }
}

impl PartialEq for Polygon {
    fn eq(&self, other: &Self) -> bool {
        self.vertices() == other.vertices()
    }
}
