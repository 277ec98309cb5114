//! A convex polygon, with what the kernels need worked out once.

use std::array::from_fn;

use rockslide_core::{D2, StateHash, StateHasher, Vec2};

use super::outline::Outline;
use super::precise::right_normal;
use crate::Extent;

/// The most vertices of a polygon.
pub const MAX_VERTICES: usize = 64;

/// The most of one that is collided in lanes.
pub(super) const FEW_VERTICES: usize = 8;

/// Each vertex and the outward normal of the side that starts there. Spare slots repeat the first.
type Sides<const N: usize> = [[Vec2; 2]; N];

/// A strictly convex polygon.
#[derive(Clone, Debug)]
#[repr(C, align(16))]
pub struct Polygon {
    /// The first few.
    pub(super) sides: Sides<FEW_VERTICES>,
    vertices: [Vec2; FEW_VERTICES],
    len: u32,
    pub(super) extent: Extent<D2>,
    pub(super) centroid: Vec2,
    pub(super) hash: u64,
    /// All sides and vertices, if there are more than a few.
    many: Option<Box<(Sides<MAX_VERTICES>, [Vec2; MAX_VERTICES])>>,
}

impl Polygon {
    /// The vertices must be strictly convex and counter-clockwise.
    pub(super) fn new(vertices: &[Vec2]) -> Self {
        let outline = Outline::Listed(vertices);
        let side = |slot: usize| {
            let [from, to] = outline.side(if slot < vertices.len() { slot } else { 0 });
            [from, right_normal(from, to).rounded()]
        };
        let vertex = |slot: usize| vertices[slot % vertices.len()];
        let mut hasher = StateHasher::default();
        vertices.iter().for_each(|vertex| vertex.hash_state(&mut hasher));
        Self {
            sides: from_fn(side),
            vertices: from_fn(vertex),
            len: vertices.len() as u32,
            extent: outline.extent(),
            centroid: outline.mass_properties(0.0).center,
            hash: hasher.finish(),
            many: (vertices.len() > FEW_VERTICES).then(|| Box::new((from_fn(side), from_fn(vertex)))),
        }
    }

    /// The vertices, counter-clockwise.
    #[inline]
    pub fn vertices(&self) -> &[Vec2] {
        &self.many.as_ref().map_or(&self.vertices[..], |many| &many.1)[..self.len as usize]
    }

    /// Its sides, with at least [`FEW_VERTICES`] slots.
    #[inline]
    pub(super) fn all_sides(&self) -> &[[Vec2; 2]] {
        self.many.as_ref().map_or(&self.sides[..], |many| &many.0)
    }

    #[inline]
    pub(super) fn has_many(&self) -> bool {
        self.many.is_some()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.many.as_deref().map_or(0, size_of_val)
    }
}

impl PartialEq for Polygon {
    fn eq(&self, other: &Self) -> bool {
        self.vertices() == other.vertices()
    }
}
