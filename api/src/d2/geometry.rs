//! The 2D kinds of geometry.

use rockslide_world::base::Error;
use rockslide_world::collide::d2::Geometry as Form;
use rockslide_world::with_default_fenv;

use super::IntoVector;
use super::shared::{Geometry, vector, vectors};

impl Geometry {
    /// A circle around the origin.
    pub fn circle(radius: f32) -> Self {
        with_default_fenv(|| Self(Form::circle(radius)))
    }

    /// A rectangle around the origin, by its full size.
    pub fn rectangle(width: f32, height: f32) -> Self {
        with_default_fenv(|| Self(Form::rectangle(width, height)))
    }

    /// An upright capsule around the origin. The height includes its caps.
    pub fn capsule(height: f32, radius: f32) -> Self {
        with_default_fenv(|| Self(Form::capsule(height, radius)))
    }

    /// A two-sided line. It has no area, and so no mass, until it is [`rounded`](Self::rounded).
    pub fn segment(from: impl IntoVector, to: impl IntoVector) -> Self {
        with_default_fenv(|| Self(Form::segment(vector(from), vector(to))))
    }

    /// This geometry grown by a radius on all sides. Terrain cannot be rounded.
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        with_default_fenv(|| Self(self.0.rounded(radius)))
    }

    /// The convex hull of some points, in any order. It may have up to 64 vertices, and is fastest with up to 8. For a
    /// concave outline, see [`decompose`](Self::decompose).
    pub fn polygon<V: IntoVector + Copy>(points: &[V]) -> Result<Self, Error> {
        with_default_fenv(|| Form::polygon(&vectors(points)).map(Self))
    }

    /// Convex polygons that together cover a simple outline of up to 1,024 points, in either winding.
    pub fn decompose<V: IntoVector + Copy>(outline: &[V]) -> Result<Vec<Self>, Error> {
        with_default_fenv(|| Ok(Form::decompose(&vectors(outline))?.into_iter().map(Self).collect()))
    }

    /// All that is within an outline and within none of its holes, as a [`compound`](Self::compound) of convex polygons.
    ///
    /// The rings may be wound either way, repeat points, touch and cross. Together they may have 524,288 points.
    pub fn outline<V: IntoVector + Copy>(points: &[V], holes: &[Vec<glam::Vec2>]) -> Result<Self, Error> {
        let holes: Vec<_> = holes.iter().map(|hole| vectors(hole)).collect();
        with_default_fenv(|| Form::outline(&vectors(points), &holes).map(Self))
    }

    /// Everything behind the line through the origin with this outward normal. Not for dynamic bodies.
    pub fn half_space(normal: impl IntoVector) -> Self {
        with_default_fenv(|| Self(Form::half_space(vector(normal))))
    }

    /// A run of one-sided links, on whose seams nothing snags. Walking along the points, a link stops only
    /// what comes from the right, so a floor runs toward -x. A repeated point is harmless: its link keeps a number,
    /// and is never met.
    pub fn chain<V: IntoVector + Copy>(points: &[V]) -> Result<Self, Error> {
        with_default_fenv(|| Form::chain(&vectors(points)).map(Self))
    }

    /// A [`chain`](Self::chain) that joins its neighbours smoothly: `before` and `after` are their next
    /// points beyond its ends. Nothing collides with the links to those.
    pub fn chain_with_ghosts<V: IntoVector + Copy>(
        points: &[V],
        before: Option<V>,
        after: Option<V>,
    ) -> Result<Self, Error> {
        with_default_fenv(|| {
            Form::chain_with_ghosts(&vectors(points), before.map(vector), after.map(vector)).map(Self)
        })
    }

    /// A closed [`chain`](Self::chain). A counter-clockwise loop keeps things out, a clockwise one in.
    pub fn chain_loop<V: IntoVector + Copy>(points: &[V]) -> Result<Self, Error> {
        with_default_fenv(|| Form::chain_loop(&vectors(points)).map(Self))
    }
}
