//! Manifolds between convex geometries.

use rockslide_core::{D3, Manifold, Pose, Simd};

use super::Geometry;
use super::clip::Polygon;
use crate::{Collide, ConvexOutcome, ConvexPair, Margins};

/// The reusable buffers of one worker.
#[derive(Debug, Default)]
pub struct Scratch {
    polygon: Polygon,
}

impl Collide for D3 {
    type Geometry = Geometry;
    type Scratch = Scratch;

    fn collide_convex(
        _simd: Simd,
        _margins: Margins,
        _pairs: &[ConvexPair<'_, Self>],
        outcomes: &mut [ConvexOutcome<Self>],
        _scratch: &mut Scratch,
    ) {
        outcomes.fill(ConvexOutcome::default());
    }

    fn collide_composite(
        _margins: Margins,
        _composite: &Geometry,
        _convex: &Geometry,
        _pose: Pose<Self>,
        _material_of: &dyn Fn(u32) -> u32,
        manifolds: &mut Vec<Manifold<Self>>,
        _scratch: &mut Scratch,
    ) -> f32 {
        manifolds.clear();
        0.0
    }
}
