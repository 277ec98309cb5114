//! The narrow phase, as the world sees it.

use rockslide_core::{Dim, Lanes, Manifold, Pose, Simd, tuning};

use crate::{Cut, Geometry};

/// The most pairs in one call of [`Collide::collide_convex`].
pub const BATCH_LEN: usize = 128;

/// A shape on top of a ledge only brushes past its edge if the contact's normal has a lower cosine with the ledge's.
pub(crate) const BRUSH_COSINE: f32 = 0.5;
/// The share of its lever that a ball keeps over an edge: enough to roll off it, too little to trip on it.
pub(crate) const LEVER_SHARE: f32 = 0.15;

/// The lengths that contacts are judged by, in the world's units.
#[derive(Clone, Copy, Debug)]
pub struct Margins {
    /// Shapes closer than this count as touching.
    pub slop: f32,
    /// Shapes closer than this get a manifold.
    pub speculative: f32,
}

impl Margins {
    /// How far behind a surface with one side the centre of a shape may lie, and yet be held up by it. Contacts rest up to a
    /// slop deep, which is more than a splinter or a shard of glass is thick.
    pub(crate) fn grace(self, inner_radius: f32) -> f32 {
        (1.5 * self.slop - inner_radius).at_least(0.0)
    }

    /// The margins of a world with this many units to the metre.
    pub fn new(units_per_meter: f32) -> Self {
        let slop = tuning::SLOP * units_per_meter;
        Self { slop, speculative: slop * tuning::SPECULATIVE_SLOPS }
    }
}

/// Two geometries of [`Class::Convex`](crate::Class) or a half-space, of any kinds in any order.
#[derive(Debug)]
pub struct ConvexPair<'a, D: Collide> {
    /// The first geometry. It is usually the larger one, so ties for the reference face go to it.
    pub a: &'a D::Geometry,
    /// The second geometry.
    pub b: &'a D::Geometry,
    /// Where b lies in the frame of a.
    pub pose: Pose<D>,
    /// What the last call left for this pair, or zero. Any value is safe.
    pub cache: u32,
}

impl<D: Collide> Copy for ConvexPair<'_, D> {}

impl<D: Collide> Clone for ConvexPair<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

/// What the narrow phase found for one [`ConvexPair`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ConvexOutcome<D: Dim> {
    /// The contact, with no points if the shapes are beyond the speculative margin.
    pub manifold: Manifold<D>,
    /// With no points: a lower bound on the distance. The tighter it is, the longer the pair is left alone.
    pub gap: f32,
    /// The separation of the nearest corner that a full manifold had to leave out.
    pub omitted: Option<f32>,
    /// A hint for the next call, such as the separating axis.
    pub cache: u32,
}

/// A dimension's geometry and manifolds.
pub trait Collide: Dim {
    /// Every kind of geometry of the dimension.
    type Geometry: Geometry<Self> + Cut<Self> + From<crate::Compound<Self, Self::Geometry>>;
    /// What its convex geometry is cut as.
    type Polytope: crate::fracture::Polytope<Self>;
    /// Reusable buffers of one worker. They never influence a result.
    type Scratch: Default + Send;

    /// Finds the manifold of each pair: at most [`BATCH_LEN`], bucketed by kinds and run in lanes.
    fn collide_convex(
        simd: Simd,
        margins: Margins,
        pairs: &[ConvexPair<'_, Self>],
        outcomes: &mut [ConvexOutcome<Self>],
        scratch: &mut Self::Scratch,
    );

    /// A manifold of well-spread points among some, of which there is at least one.
    fn reduce(
        normal: Self::Vector<f32>,
        points: &[rockslide_core::ManifoldPoint<Self>],
        slop: f32,
    ) -> Manifold<Self>;

    /// Replaces `manifolds` with at most [`tuning::MAX_MANIFOLDS`] between a composite and a solid
    /// at `pose` in its frame, or between any two of which one is a compound. Parts for which `material_of` differs never share a manifold. Returns a lower
    /// bound on the distance, which matters only when there is no manifold.
    fn collide_composite(
        margins: Margins,
        composite: &Self::Geometry,
        convex: &Self::Geometry,
        pose: Pose<Self>,
        material_of: &dyn Fn(u32) -> u32,
        manifolds: &mut Vec<Manifold<Self>>,
        scratch: &mut Self::Scratch,
    ) -> f32;
}
