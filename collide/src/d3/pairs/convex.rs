//! Sorting a batch of pairs by their kinds, and sending each to its manifold function.

use rockslide_core::{D3, Kernel, Lanes, own_frame};

use super::batch::{Bucket, Kind};
use super::cuboid_round::{CuboidCapsule, CuboidSphere};
use super::cuboids::CuboidCuboid;
use super::feature::{Features, apart};
use super::hulls;
use super::mixed::{MixedPair, swap_back};
use super::round::{CapsuleCapsule, CapsuleSphere, SphereSphere};
use super::solid::{Rod, Solid};
use crate::d3::Geometry;
use crate::d3::polytope::CuboidHull;
use crate::{ConvexOutcome, ConvexPair, Margins};

/// The number of kinds that run in lanes. They have the lowest ranks.
const LANE_KINDS: usize = 3;
/// The bucket of the pairs that do not.
const ALONE: usize = LANE_KINDS * (LANE_KINDS + 1) / 2;

/// Reusable buffers.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    /// One for each unordered pair of kinds that run in lanes, then one for the rest.
    buckets: [Bucket; ALONE + 1],
    features: Features,
}

/// The work of [`Collide::collide_convex`](crate::Collide::collide_convex).
pub(super) struct Batch<'a, 'b> {
    pub margins: Margins,
    pub pairs: &'a [ConvexPair<'b, D3>],
    pub outcomes: &'a mut [ConvexOutcome<D3>],
    pub buffers: &'a mut Buffers,
}

/// The [`Kind`] as a number, or [`LANE_KINDS`] for any other.
#[inline(always)]
fn rank(geometry: &Geometry) -> usize {
    match geometry {
        Geometry::Sphere { .. } => Kind::Sphere as usize,
        Geometry::Capsule { .. } => Kind::Capsule as usize,
        Geometry::Cuboid { .. } => Kind::Cuboid as usize,
        _ => LANE_KINDS,
    }
}

/// `None` for a composite.
#[inline(always)]
fn solid_form<'a>(geometry: &'a Geometry, storage: &'a mut Option<CuboidHull>) -> Option<Solid<'a>> {
    Some(match *geometry {
        Geometry::Sphere { radius } => Solid::Rod(Rod { half_length: 0.0, disc: 0.0, rounding: radius }),
        Geometry::Capsule { half_length, radius } => {
            Solid::Rod(Rod { half_length, disc: 0.0, rounding: radius })
        }
        Geometry::Cylinder { half_height, radius } => {
            Solid::Rod(Rod { half_length: half_height, disc: radius, rounding: 0.0 })
        }
        Geometry::Cuboid { half_extents } => {
            Solid::Polytope(storage.insert(CuboidHull::new(half_extents)).polytope())
        }
        Geometry::Hull(ref hull) => Solid::Polytope(hull.polytope()),
        Geometry::Smooth(ref smooth) => Solid::Smooth(smooth),
        _ => Solid::HalfSpace(crate::Geometry::plane_normal(geometry)?),
    })
}

/// The order in which a [`MixedPair`] takes solids.
#[inline(always)]
fn precedence(solid: &Solid<'_>) -> u8 {
    match solid {
        Solid::HalfSpace(_) => 0,
        Solid::Polytope(_) => 1,
        Solid::Rod(rod) => 2 + u8::from(rod.disc == 0.0),
        Solid::Smooth(_) => 4,
    }
}

/// Collides a pair on its own, with lanes across the features of its shapes.
#[inline(always)]
fn collide_alone<L: Lanes>(
    pair: &ConvexPair<'_, D3>,
    margins: Margins,
    features: &mut Features,
) -> ConvexOutcome<D3> {
    let (mut storage_a, mut storage_b) = (None, None);
    let (Some(a), Some(b)) = (solid_form(pair.a, &mut storage_a), solid_form(pair.b, &mut storage_b)) else {
        return apart(0.0, 0);
    };
    if let (Solid::Polytope(a), Solid::Polytope(b)) = (&a, &b) {
        return hulls::collide::<L>([a, b], pair.pose, pair.cache, margins, features);
    }
    let swapped = precedence(&b) < precedence(&a);
    let (ordered, solids) = if swapped {
        (ConvexPair { a: pair.b, b: pair.a, pose: pair.pose.inverse(), cache: 0 }, [b, a])
    } else {
        (*pair, [a, b])
    };
    let mut outcome = MixedPair::new(&ordered, solids, margins, features).collide::<L>();
    if swapped {
        swap_back(&mut outcome, pair.pose);
    }
    outcome
}

impl Kernel for Batch<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { margins, pairs, outcomes, buffers: Buffers { buckets, features } } = self;
        for (index, pair) in pairs.iter().enumerate() {
            let (a, b) = (rank(pair.a), rank(pair.b));
            let (high, low) = (a.max(b), a.min(b));
            buckets[(high * (high + 1) / 2 + low).min(ALONE)].push(index, a < b);
        }
        own_frame(
            #[inline(always)]
            || {
                for &index in buckets[ALONE].take() {
                    outcomes[usize::from(index)] =
                        collide_alone::<L>(&pairs[usize::from(index)], margins, features);
                }
            },
        );
        macro_rules! drain {
            ($($bucket:literal: $kernel:ty),*) => {$(own_frame(
                #[inline(always)]
                || buckets[$bucket].drain::<L, $kernel, _>(margins, pairs, outcomes),
            );)*};
        }
        drain!(0: SphereSphere, 1: CapsuleSphere, 2: CapsuleCapsule, 3: CuboidSphere, 4: CuboidCapsule, 5: CuboidCuboid);
    }
}
