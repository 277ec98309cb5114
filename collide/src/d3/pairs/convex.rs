//! Sorting a batch of pairs by their kinds, and sending each to its manifold function.

use rockslide_core::{D3, Kernel, Lanes, Vec3};

use super::batch::{Bucket, Sizes};
use super::cuboid_round::{CuboidCapsule, CuboidSphere};
use super::cuboids::CuboidCuboid;
use super::feature::{Features, apart};
use super::hulls;
use super::mixed::{Meeting, swap_back};
use super::round::{CapsuleCapsule, CapsuleSphere, SphereSphere};
use super::solid::{Rod, Solid};
use crate::d3::Geometry;
use crate::d3::polytope::CuboidHull;
use crate::{ConvexOutcome, ConvexPair, Margins};

/// The number of kinds that run in lanes. They have the lowest ranks.
const LANE_KINDS: usize = 3;

/// Reusable buffers.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    /// One for each unordered pair of kinds that run in lanes.
    buckets: Box<[Bucket; 6]>,
    features: Features,
}

/// The work of [`Collide::collide_convex`](crate::Collide::collide_convex).
pub(super) struct Batch<'a, 'b> {
    pub margins: Margins,
    pub pairs: &'a [ConvexPair<'b, D3>],
    pub outcomes: &'a mut [ConvexOutcome<D3>],
    pub buffers: &'a mut Buffers,
}

/// The rank of a kind among those that run in lanes, and its size as their kernels take it.
#[inline(always)]
fn lane_form(geometry: &Geometry) -> (usize, Vec3) {
    match *geometry {
        Geometry::Sphere { radius } => (0, Vec3::new(radius, 0.0, 0.0)),
        Geometry::Capsule { half_length, radius } => (1, Vec3::new(radius, half_length, 0.0)),
        Geometry::Cuboid { half_extents } => (2, half_extents),
        _ => (LANE_KINDS, Vec3::default()),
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
        _ => Solid::HalfSpace(crate::Geometry::plane_normal(geometry)?),
    })
}

/// The order in which a [`Meeting`] takes solids.
#[inline(always)]
fn precedence(solid: &Solid<'_>) -> u8 {
    match solid {
        Solid::HalfSpace(_) => 0,
        Solid::Polytope(_) => 1,
        Solid::Rod(rod) => 2 + u8::from(rod.disc == 0.0),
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
        (pair.clone(), [a, b])
    };
    let mut outcome = Meeting::new(&ordered, solids, margins, features).collide::<L>();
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
        let mut index = 0.0;
        for (pair, outcome) in pairs.iter().zip(outcomes.iter_mut()) {
            let (a, b) = (lane_form(pair.a), lane_form(pair.b));
            let (swapped, (high, a), (low, b)) = if a.0 < b.0 { (1.0, b, a) } else { (0.0, a, b) };
            if high < LANE_KINDS {
                buckets[high * (high + 1) / 2 + low].push(Sizes { a, swapped, b, index }, pair.pose);
            } else {
                *outcome = collide_alone::<L>(pair, margins, features);
            }
            index += 1.0;
        }
        buckets[0].drain::<L, SphereSphere, _>(margins, outcomes);
        buckets[1].drain::<L, CapsuleSphere, _>(margins, outcomes);
        buckets[2].drain::<L, CapsuleCapsule, _>(margins, outcomes);
        buckets[3].drain::<L, CuboidSphere, _>(margins, outcomes);
        buckets[4].drain::<L, CuboidCapsule, _>(margins, outcomes);
        buckets[5].drain::<L, CuboidCuboid, _>(margins, outcomes);
    }
}
