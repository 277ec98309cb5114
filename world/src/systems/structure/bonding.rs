//! Bonds between pieces that touch, or that the game names.

use rockslide_collide::query::signed_distance;
use rockslide_collide::{Compound, ConvexOutcome, ConvexPair, Geometry, Margins};
use rockslide_core::error::limit;
use rockslide_core::{Error, Lanes, Manifold, Rotation, Simd, Vector};

use super::store::Bond;
use super::tuning::{EDGE_SHARE, MAX_BONDS, POINT_SHARE, TOUCH_SLOPS};
use crate::space::Space;

/// The area of a square of this width, or in 2D the width.
fn patch<D: Space>(width: f32) -> f32 {
    if D::AXES == 2 { width } else { width * width }
}

/// The bonds between all members that share a patch, by ascending ends.
pub(super) fn touching<D: Space>(
    compound: &Compound<D, D::Geometry>,
    margins: Margins,
) -> Result<Vec<Bond<D>>, Error> {
    let (members, gap, mut pairs) = (compound.members(), TOUCH_SLOPS * margins.slop, Vec::new());
    for (first, own) in (0..).zip(members) {
        let bounds = own.geometry.bounds(own.pose.rotation).moved_outward(own.pose.position).grown(gap);
        compound.visit(bounds, Vector::zero(), &mut |second, _| {
            pairs.extend((second > first).then_some([first, second]));
            1.0
        });
        if pairs.len() > MAX_BONDS * (members.len() + 256) {
            return Err(limit(
                "the number of neighbours of a structure's pieces",
                "too many",
                format_args!("{MAX_BONDS} each, on average"),
            ));
        }
    }
    pairs.sort_unstable();
    let mut scratch = D::Scratch::default();
    let bond = |ends: [u32; 2]| {
        let [a, b] = ends.map(|end| &members[end as usize]);
        let (pair, mut found) = (
            ConvexPair::<D> { a: &a.geometry, b: &b.geometry, pose: a.pose.to(b.pose), cache: 0 },
            [ConvexOutcome::default()],
        );
        D::collide_convex(Simd::Portable, margins, &[pair], &mut found, &mut scratch);
        let [extent_a, extent_b] = [a, b].map(|own| own.geometry.extent());
        let (center, area) = patch_of(&found[0].manifold, gap)?;
        let radius = extent_a.inner_radius.at_most(extent_b.inner_radius);
        let area = if extent_a.curved || extent_b.curved {
            area.at_least(patch::<D>(POINT_SHARE * radius))
        } else {
            area
        };
        let normal = a.pose.rotation.rotate(found[0].manifold.normal);
        (area > patch::<D>(EDGE_SHARE * radius)).then_some(Bond {
            ends,
            center: a.pose.apply(center),
            normal,
            area,
        })
    };
    Ok(pairs.into_iter().filter_map(bond).collect())
}

/// The middle and the area of the points of a manifold that are within a gap.
fn patch_of<D: Space>(manifold: &Manifold<D>, gap: f32) -> Option<(D::Vector<f32>, f32)> {
    let points: Vec<_> =
        manifold.points().iter().filter(|own| own.separation <= gap).map(|own| own.point).collect();
    let center = points.iter().copied().reduce(|sum, own| sum + own)? * (1.0 / points.len() as f32);
    let spanned = |a: D::Vector<f32>, b: D::Vector<f32>| 0.5 * D::cross(a, b).length();
    let area = match points[..] {
        [a, b] if D::AXES == 2 => (b - a).length(),
        [a, b, c] => spanned(b - a, c - a),
        // The diagonals span the most.
        [a, b, c, d] => spanned(b - a, d - c).at_least(spanned(c - a, d - b)).at_least(spanned(d - a, c - b)),
        _ => 0.0,
    };
    Some((center, area))
}

/// A bond of an area between two members, midway between their nearest points.
pub(super) fn between<D: Space>(
    compound: &Compound<D, D::Geometry>,
    ends: [u32; 2],
    area: f32,
) -> Option<Bond<D>> {
    let [a, b] = ends.map(|end| &compound.members()[end as usize]);
    let gap = signed_distance(a.geometry.convex()?, b.geometry.convex()?, a.pose.to(b.pose));
    let (near, normal) =
        (a.pose.apply((gap.point_a + gap.point_b) * 0.5), a.pose.rotation.rotate(gap.normal));
    // Faces are as near at a corner as anywhere, so it is put in line with the smaller piece.
    let smaller =
        if a.geometry.mass_properties().volume < b.geometry.mass_properties().volume { a } else { b };
    let middle = smaller.pose.apply(smaller.geometry.centroid());
    Some(Bond { ends, center: middle + normal * normal.dot(near - middle), normal, area })
}
