//! Where two shapes touch.

use crate::{Dim, Vector};

/// One point of a [`Manifold`].
#[derive(Clone, Copy, Debug)]
pub struct ManifoldPoint<D: Dim> {
    /// Midway between the two surfaces.
    pub point: D::Vector<f32>,
    /// The gap along the normal; negative where the shapes overlap.
    pub separation: f32,
    /// Names the features that made the point, so that it keeps its impulse from step to step.
    pub id: u8,
}

impl<D: Dim> Default for ManifoldPoint<D> {
    #[inline]
    fn default() -> Self {
        Self { point: Vector::zero(), separation: 0.0, id: 0 }
    }
}

/// A patch of contact between shapes a and b, in the frame of a.
#[derive(Clone, Copy, Debug)]
pub struct Manifold<D: Dim> {
    /// The unit normal, from a to b.
    pub normal: D::Vector<f32>,
    /// Room for the points; the first `len` count.
    pub slots: D::Points,
    /// The number of points.
    pub len: u32,
    /// The triangle or link that the patch chiefly lies on; zero for convex shapes.
    pub part: u32,
}

impl<D: Dim> Manifold<D> {
    /// A manifold with no points yet.
    #[inline]
    pub fn new(normal: D::Vector<f32>) -> Self {
        Self { normal, slots: D::Points::default(), len: 0, part: 0 }
    }

    /// Adds a point. There is room for two in 2D and four in 3D.
    #[inline]
    pub fn push(&mut self, point: ManifoldPoint<D>) {
        self.slots.as_mut()[self.len as usize] = point;
        self.len += 1;
    }

    /// Changes the ids that repeat an earlier one.
    #[inline]
    pub fn make_ids_distinct(&mut self) {
        for index in 0..self.len as usize {
            let (earlier, rest) = self.slots.as_mut().split_at_mut(index);
            while earlier.iter().any(|point| point.id == rest[0].id) {
                rest[0].id = rest[0].id.wrapping_add(1);
            }
        }
    }

    /// The points.
    #[inline]
    pub fn points(&self) -> &[ManifoldPoint<D>] {
        &self.slots.as_ref()[..self.len as usize]
    }

    /// The points.
    #[inline]
    pub fn points_mut(&mut self) -> &mut [ManifoldPoint<D>] {
        &mut self.slots.as_mut()[..self.len as usize]
    }
}

impl<D: Dim> Default for Manifold<D> {
    #[inline]
    fn default() -> Self {
        Self::new(Vector::zero())
    }
}
