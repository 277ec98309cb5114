//! Turning supports into manifolds.

use rockslide_core::tuning::MAX_MANIFOLDS;
use rockslide_core::{D3, Manifold, ManifoldPoint, ShellSort, Vector};

use super::Vec3;
use super::face::{Face, Tolerance};
use super::footprint::Footprint;
use super::shape::Shape;
use super::supports::{Support, Supports};
use crate::d3::reduce::reduce;

/// Supports whose normals differ by less than this, in radians, share a manifold.
const SAME_NORMAL: f32 = 0.005;
/// A triangle adds points to a support that covers it unless its front has less than this cosine with the normal.
const MIN_COVERED: f32 = -0.1;
/// The same for a support that does not cover it.
const MIN_UNCOVERED: f32 = 0.9;
/// A new point is compared with this many of the first, which are the corners and supports, for a duplicate.
const DUPLICATE_SEARCH: usize = 32;
/// A point within this many slops of the plane of a manifold adds nothing to it.
const PROUD_SLOPS: f32 = 0.1;

/// The points of one normal and material.
#[derive(Clone, Copy, Debug)]
struct Patch {
    normal: Vec3,
    material: u32,
    /// The triangle of the deepest point.
    part: u32,
    separation: f32,
    /// What its points are filed under.
    key: u32,
}

#[derive(Debug, Default)]
pub(super) struct Patches {
    files: Files,
    footprint: Footprint,
    points: Vec<ManifoldPoint<D3>>,
}

#[derive(Debug, Default)]
struct Files {
    patches: Vec<Patch>,
    points: Vec<(u32, ManifoldPoint<D3>)>,
}

fn same_normal(a: Vec3, b: Vec3) -> bool {
    (a - b).length_squared() <= SAME_NORMAL * SAME_NORMAL
}

impl Files {
    #[inline(always)]
    fn add(&mut self, normal: Vec3, material: u32, part: u32, point: ManifoldPoint<D3>, slop: f32) {
        let fits = |patch: &Patch| patch.material == material && same_normal(patch.normal, normal);
        let index = self.patches.iter().position(fits).unwrap_or(self.patches.len());
        let deepest = Patch { normal, material, part, separation: point.separation, key: index as u32 };
        match self.patches.get_mut(index) {
            Some(patch) if point.separation < patch.separation => *patch = deepest,
            Some(_) => {}
            None => self.patches.push(deepest),
        }
        let is_twin = |(key, old): &&mut (u32, ManifoldPoint<D3>)| {
            *key == deepest.key && (old.point - point.point).length_squared() <= 0.25 * slop * slop
        };
        match self.points.iter_mut().take(DUPLICATE_SEARCH).find(is_twin) {
            Some((_, old)) => {
                let deeper = if point.separation < old.separation { point } else { *old };
                *old = ManifoldPoint { id: old.id.min(point.id), ..deeper };
            }
            None => self.points.push((deepest.key, point)),
        }
    }
}

impl Patches {
    /// Collects the points of every support.
    #[inline]
    pub fn gather(
        &mut self,
        shape: &impl Shape,
        faces: &mut [Face],
        supports: &Supports,
        material_of: &dyn Fn(u32) -> u32,
        tolerance: &Tolerance,
    ) {
        self.files.patches.clear();
        self.files.points.clear();
        let mut add = |support: &Support, normal| {
            let (Support { point, separation, id, .. }, part) = (*support, faces[support.face as usize].part);
            self.files.add(
                normal,
                material_of(part),
                part,
                ManifoldPoint { point, separation, id },
                tolerance.slop,
            );
        };
        supports.chosen.iter().for_each(|support| add(support, support.normal));
        if !shape.has_footprint() {
            return;
        }
        for spare in &supports.spare {
            if let Some(chosen) =
                supports.chosen.iter().find(|chosen| same_normal(chosen.normal, spare.normal))
            {
                add(spare, chosen.normal);
            }
        }
        assign(faces, &supports.chosen);
        for (index, support) in (0..).zip(&supports.chosen) {
            let own = &faces[support.face as usize];
            self.footprint.place(shape, support.normal, own.top(support.normal) + tolerance.speculative);
            let members = faces.iter().filter(|face| face.support == Some(index));
            self.spread(support, own, members, material_of, tolerance);
        }
    }

    /// Adds the points that the footprint makes with the triangles of a support.
    #[inline(always)]
    fn spread<'a>(
        &mut self,
        support: &Support,
        own: &Face,
        members: impl Iterator<Item = &'a Face> + Clone,
        material_of: &dyn Fn(u32) -> u32,
        tolerance: &Tolerance,
    ) {
        let Self { files, footprint, .. } = self;
        let (up, noise) = (support.normal, tolerance.along(support.normal));
        // A deeper point is on something that stands in the shape's way, and has a support of its own.
        let mut add = |face: &Face, point: ManifoldPoint<D3>| {
            if (support.separation - noise..=tolerance.speculative).contains(&point.separation) {
                files.add(up, material_of(face.part), face.part, point, tolerance.slop);
            }
        };
        let (level, material) = (own.top(up), material_of(own.part));
        // If every corner in reach stands on the support's plane, the seams between them add nothing.
        let mut is_plain = up == own.front;
        for &corner in footprint.corners.iter().chain(&footprint.low_corners) {
            let height = up.dot(corner.0) - level;
            if height > tolerance.speculative || corner.1 == support.id {
                continue;
            }
            let landing =
                members.clone().find_map(|face| Some((face, footprint.landing(corner, face, tolerance)?)));
            is_plain &= landing.is_some_and(|(face, point)| {
                add(face, point);
                (point.separation - height).abs() <= noise && material_of(face.part) == material
            });
        }
        if !is_plain && footprint.build_walls(tolerance) {
            members.for_each(|face| footprint.crossings(face, |point| add(face, point)));
        }
    }

    /// Makes a manifold of each of the deepest patches, back in the surface's frame.
    #[inline]
    pub fn reduce(&mut self, origin: Vec3, slop: f32, manifolds: &mut Vec<Manifold<D3>>) {
        let Files { patches, points } = &mut self.files;
        patches.shell_sort_by(|a, b| a.separation.total_cmp(&b.separation).then(a.key.cmp(&b.key)));
        for patch in patches.iter().take(MAX_MANIFOLDS) {
            self.points.clear();
            self.points.extend(points.iter().filter(|(key, _)| *key == patch.key).map(|&(_, point)| point));
            let mut manifold = reduce(patch.normal, &self.points, slop);
            if self.points.len() > manifold.slots.len() {
                take_in_ridges(&mut manifold, &self.points, slop);
            }
            manifolds.push(placed(manifold, patch.part, origin));
        }
    }
}

/// Gives up hovering points for touching ones that lie between the others. Unseen, such a ridge would sink in
/// and rock the shape.
fn take_in_ridges(manifold: &mut Manifold<D3>, points: &[ManifoldPoint<D3>], slop: f32) {
    for point in points.iter().filter(|point| point.separation < slop) {
        if stands_proud(point, manifold, slop)
            && let Some(highest) =
                manifold.points_mut().iter_mut().max_by(|a, b| a.separation.total_cmp(&b.separation))
            && highest.separation > point.separation + slop
        {
            *highest = *point;
        }
    }
}

/// A manifold in the surface's frame, with distinct ids.
#[inline]
fn placed(mut manifold: Manifold<D3>, part: u32, origin: Vec3) -> Manifold<D3> {
    manifold.part = part;
    manifold.points_mut().iter_mut().for_each(|point| point.point += origin);
    manifold.make_ids_distinct();
    manifold
}

/// Whether a point that a manifold left out is nearer to touching than its first three points imply.
fn stands_proud(point: &ManifoldPoint<D3>, manifold: &Manifold<D3>, slop: f32) -> bool {
    let [a, b, c, ..] = manifold.points() else { return false };
    let area = |from: &ManifoldPoint<D3>, to: &ManifoldPoint<D3>| {
        manifold.normal.dot((from.point - point.point).cross(to.point - point.point))
    };
    let [of_a, of_b, of_c] = [area(b, c), area(c, a), area(a, b)];
    let implied = (of_a * a.separation + of_b * b.separation + of_c * c.separation) / (of_a + of_b + of_c);
    point.separation < implied - PROUD_SLOPS * slop
        && manifold.points().iter().all(|kept| kept.point != point.point)
}

/// Gives each triangle to the support whose normal is nearest its front.
#[inline(always)]
fn assign(faces: &mut [Face], supports: &[Support]) {
    for face in faces.iter_mut() {
        let mut best = MIN_COVERED;
        for (index, support) in (0..).zip(supports) {
            let cosine = face.front.dot(support.normal);
            if cosine > best && (cosine > MIN_UNCOVERED || support.covers(face)) {
                (best, face.support) = (cosine, Some(index));
            }
        }
    }
    for (index, support) in (0..).zip(supports) {
        faces[support.face as usize].support = Some(index);
    }
}
