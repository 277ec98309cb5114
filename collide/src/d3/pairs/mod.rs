//! Manifolds between convex geometries.

mod batch;
mod convex;
mod cuboid_round;
mod cuboids;
mod edges;
mod faces;
mod feature;
mod hulls;
mod ledge;
mod mixed;
mod round;
mod solid;
mod view;

use rockslide_core::{D3, Lanes, Manifold, ManifoldPoint, Pose, Simd, Vec3};

pub(super) use self::ledge::ledge_floor;
use super::Geometry;
use super::terrain::contact;
use crate::{Collide, ConvexOutcome, ConvexPair, Geometry as _, Margins};

/// A later axis or point must be better by this many slops, so that noise does not flip the choice.
const DEPTH_TOLERANCE: f32 = 0.1;
/// A point this many slops outside a face is on it, so that noise does not cut corners that line up.
const CLIP_SLACK: f32 = 0.02;
/// A rod lies along an edge if the sine between them is lower.
const ALONG_EDGE_SINE: f32 = 0.1;
/// Edges with a lower squared sine are parallel, and their cross product is noise.
const PARALLEL_SQUARED_SINE: f32 = 1e-8;

/// How far outside a face's edge the line of contact of a rod may lie. `sine` is that of the angle between them.
/// Along an edge, the round side still touches it this far out, and so keeps both ends of its support.
#[inline(always)]
fn rod_slack<L: Lanes>(radius: L, sine: L, margins: Margins) -> L {
    let along_edge = (radius * L::splat(DEPTH_TOLERANCE * margins.slop)).sqrt();
    L::select(sine.abs().less(L::splat(ALONG_EDGE_SINE)), along_edge, L::splat(CLIP_SLACK * margins.slop))
}

/// The reusable buffers of one worker.
#[derive(Debug, Default)]
pub struct Scratch {
    convex: convex::Buffers,
    terrain: contact::Scratch,
    compound: crate::compound::Buffers<D3>,
}

impl Collide for D3 {
    type Geometry = Geometry;
    type Polytope = super::cell::Cell;
    type Scratch = Scratch;

    fn collide_convex(
        simd: Simd,
        margins: Margins,
        pairs: &[ConvexPair<'_, Self>],
        outcomes: &mut [ConvexOutcome<Self>],
        scratch: &mut Scratch,
    ) {
        simd.run(convex::Batch { margins, pairs, outcomes, buffers: &mut scratch.convex });
    }

    fn reduce(normal: Vec3, points: &[ManifoldPoint<Self>], slop: f32) -> Manifold<Self> {
        super::reduce::reduce(normal, points, slop)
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
        if composite.compound().is_some() || convex.compound().is_some() {
            let mut buffers = std::mem::take(&mut scratch.compound);
            let gap = crate::compound::collide(
                margins,
                [composite, convex],
                pose,
                material_of,
                manifolds,
                (&mut buffers, scratch),
            );
            scratch.compound = buffers;
            return gap;
        }
        contact::collide(margins, composite, convex, pose, material_of, manifolds, &mut scratch.terrain)
    }
}
