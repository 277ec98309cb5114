//! Manifolds between convex geometries.

use rockslide_core::{D3, Manifold, Pose, Simd};

use super::Geometry;
use super::clip::Polygon;
use super::terrain::contact;
use crate::{Collide, ConvexOutcome, ConvexPair, Margins};

/// The reusable buffers of one worker.
#[derive(Debug, Default)]
pub struct Scratch {
    polygon: Polygon,
    terrain: contact::Scratch,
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
        margins: Margins,
        composite: &Geometry,
        convex: &Geometry,
        pose: Pose<Self>,
        material_of: &dyn Fn(u32) -> u32,
        manifolds: &mut Vec<Manifold<Self>>,
        scratch: &mut Scratch,
    ) -> f32 {
        contact::collide(margins, composite, convex, pose, material_of, manifolds, &mut scratch.terrain)
    }
}
