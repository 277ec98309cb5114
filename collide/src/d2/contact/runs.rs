//! A convex shape against a chain: finds the links near it and joins those in a line into stretches.

use rockslide_core::tuning::MAX_MANIFOLDS;
use rockslide_core::{Aabb, D2, Lanes, Manifold, Pose, Rotation, Vec2, Vector};

use super::graze::Tolerances;
use super::links::{Guest, Joint, Stretch};
use super::polygons::Rings;
use crate::d2::Geometry;
use crate::d2::links::Links;
use crate::d2::outline::bounds_of;
use crate::{Geometry as _, Margins};

/// Links whose normals differ by a smaller sine may be joined, if they also stay close to one line.
const STRAIGHT: f32 = 0.01;

/// Adds the manifolds, and returns a lower bound on the distance if there are none.
pub(super) fn collide<const N: usize, C: Links>(
    margins: Margins,
    chain: &C,
    convex: &Geometry,
    pose: Pose<D2>,
    material_of: &dyn Fn(u32) -> u32,
    manifolds: &mut Vec<Manifold<D2>>,
    links: &mut Vec<u32>,
) -> f32 {
    let bounds = convex.bounds(pose.rotation).moved_outward(pose.position);
    find_links(chain, bounds.grown(margins.speculative), links);
    if !links.is_empty() {
        let guest = guest::<N>(convex, pose, margins);
        // If nothing holds a thin shape, it is tried again as if the chain were lower.
        let grace = margins.grace(convex.extent().inner_radius);
        for lift in [0.0, grace] {
            let mut rest = &links[..];
            while !rest.is_empty() {
                let run;
                (run, rest) = rest.split_at(straight_len(chain, rest, material_of, guest.tolerances.bias));
                let origin = pose.position + chain.normal(run[0]) * lift;
                if let Some(mut manifold) = stretch(chain, run, origin).collide(&guest) {
                    for point in manifold.points_mut() {
                        (point.point, point.separation) =
                            (point.point + pose.position, point.separation - lift);
                    }
                    manifold.part = link_under(chain, run, &manifold, margins);
                    manifolds.extend(
                        (lift == 0.0 || manifold.normal.dot(chain.normal(run[0])) > 1.0 - STRAIGHT)
                            .then_some(manifold),
                    );
                }
            }
            if !manifolds.is_empty() || grace == 0.0 {
                break;
            }
        }
        thin_out(manifolds);
    }
    match manifolds.len() {
        0 if C::IS_EDITABLE => margins.speculative,
        0 => clearance(chain, bounds, margins),
        _ => 0.0,
    }
}

/// Lists the links whose bounds meet a box, in their order along the chain.
fn find_links(chain: &impl Links, bounds: Aabb<D2>, links: &mut Vec<u32>) {
    links.clear();
    chain.visit_links(bounds, Vec2::zero(), |link| {
        links.push(link);
        1.0
    });
    links.sort_unstable_by_key(|&link| chain.rank(link));
    let follows = |link: u32, next: u32| chain.neighbour(link, true) == Some(next);
    if let [first, .., last] = links[..]
        && follows(last, first)
    {
        let after_seam = 1 + links.windows(2).take_while(|pair| follows(pair[0], pair[1])).count();
        let shift = after_seam % links.len();
        links.rotate_left(shift);
    }
}

/// The shape on the chain's axes, around its own origin, which keeps it precise far along the chain.
pub(super) fn guest<const N: usize>(convex: &Geometry, pose: Pose<D2>, margins: Margins) -> Guest<N> {
    let mut ring = Rings::of(convex);
    ring.rotate(pose.rotation);
    let center = match convex {
        Geometry::Polygon { polygon, .. } => polygon.centroid,
        Geometry::Segment { ends, .. } => (ends[0] + ends[1]) * 0.5,
        _ => Vec2::zero(),
    };
    let radius = convex.radius();
    let tolerances = Tolerances::new(margins, super::classify(convex).1.least() + radius);
    Guest { ring, radius, center: pose.rotation.rotate(center), tolerances }
}

/// How many of the first links follow each other in a line and share a material.
fn straight_len(
    chain: &impl Links,
    links: &[u32],
    material_of: &dyn Fn(u32) -> u32,
    tolerance: f32,
) -> usize {
    let (start, normal) = (chain.link(links[0])[0], chain.normal(links[0]));
    let continues = |pair: &&[u32]| {
        let next = chain.normal(pair[1]);
        normal.cross(next).abs() < STRAIGHT * normal.dot(next)
            && chain.neighbour(pair[0], true) == Some(pair[1])
            && normal.dot(chain.link(pair[1])[1] - start).abs() <= tolerance
            && material_of(pair[0]) == material_of(pair[1])
    };
    1 + links.windows(2).take_while(continues).count()
}

fn stretch(chain: &impl Links, run: &[u32], origin: Vec2) -> Stretch {
    let (first, last) = (run[0], run[run.len() - 1]);
    let (from, to) = (chain.link(first)[0], chain.link(last)[1]);
    let mut normal = chain.normal(first);
    if first != last {
        normal = (to - from).right().direction_or(normal);
    }
    let joint = |neighbour: Option<Vec2>, sense: f32| match neighbour {
        None => Joint::Free,
        Some(next) if normal.cross(next) * sense > 0.0 => Joint::Convex(next),
        // A link that doubles straight back leaves a spike.
        Some(next) if normal.cross(next) == 0.0 && normal.dot(next) < 0.0 => Joint::Convex(next),
        Some(_) => Joint::Hidden,
    };
    let joints =
        [joint(chain.normal_beside(first, false), -1.0), joint(chain.normal_beside(last, true), 1.0)];
    Stretch { ends: [from - origin, to - origin], normal, joints }
}

/// The link of a run that lies under the middle of the points that touch.
fn link_under(chain: &impl Links, run: &[u32], manifold: &Manifold<D2>, margins: Margins) -> u32 {
    let touching = manifold.points().iter().filter(|point| point.separation < margins.speculative);
    let middle = bounds_of(touching.map(|point| point.point)).center();
    let passed = |&link: &u32| chain.normal(link).cross(middle - chain.link(link)[1]) > 0.0;
    run[run[..run.len() - 1].partition_point(passed)]
}

/// Keeps the deepest manifold of each of even groups along the chain, so that support stays spread out.
fn thin_out(manifolds: &mut Vec<Manifold<D2>>) {
    let len = manifolds.len();
    if len <= MAX_MANIFOLDS {
        return;
    }
    let separation = |manifold: &Manifold<D2>| {
        manifold.points().iter().fold(f32::MAX, |least, point| least.at_most(point.separation))
    };
    for group in 0..MAX_MANIFOLDS {
        let members = &manifolds[group * len / MAX_MANIFOLDS..(group + 1) * len / MAX_MANIFOLDS];
        if let Some(&deepest) = members.iter().min_by(|a, b| separation(a).total_cmp(&separation(b))) {
            manifolds[group] = deepest;
        }
    }
    manifolds.truncate(MAX_MANIFOLDS);
}

/// A lower bound on the distance from a box to the chain. It looks about as far as the box is wide.
fn clearance(chain: &impl Links, bounds: Aabb<D2>, margins: Margins) -> f32 {
    let (center, half) = (bounds.center(), bounds.half_extents());
    let mut least = 2.0 * (half.greatest() + margins.speculative);
    chain.visit_links(bounds.grown(least), Vec2::zero(), |link| {
        let (ends, normal) = (chain.link(link), chain.normal(link));
        let around = bounds_of(ends);
        let between_bounds = (around.min - bounds.max).upper(bounds.min - around.max).greatest();
        let from_line = normal.dot(center - ends[0]).abs() - normal.magnitudes().dot(half);
        least = least.at_most(between_bounds.at_least(from_line));
        if least > 0.0 { 1.0 } else { -1.0 }
    });
    least.at_least(0.0)
}
