//! Cutting a concave mesh into convex parts.
//!
//! Space is cut by planes, and each cell is stood for by the hull of what it holds of the solid. The cell whose hull strays
//! farthest from the solid is cut next, by whichever of a few likely planes leaves the least volume in hulls. At the end,
//! neighbours are merged wherever that strays no farther than is allowed.

mod repair;
mod skin;
mod voxelize;

use std::collections::BinaryHeap;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Aabb, Error, Lanes, Pose, Vec3, Vector};

use self::skin::{Skin, Triangle, area_normal, by_area};
use super::cell::Cell;
use super::precise::Precise;
use super::{Geometry, Hull};
use crate::fracture::HalfSpace;
use crate::{Compound, Member};

/// The tolerance, unless one is given, as a share of the diagonal of the mesh's bounds.
const TOLERANCE: f64 = 0.01;
/// Cutting stops after this many cuts, whatever the tolerance.
const MAX_CUTS: usize = 1024;
/// A corner within this share of the diagonal from a cut lies on it.
const SNAP: f64 = 2e-6;
/// A cut is judged on this many triangles, and the planes of this many are tried.
const JUDGES: usize = 96;
const FACE_CUTS: usize = 10;
/// How much more volume a cut may leave if it halves a cell than if it only shaves it. The first cut of a ring gains nothing.
const BALANCE: f64 = 0.1;
/// The faces of a hull are tried at points this many tolerances apart, and at no more than this many along a side.
const SPACING: f32 = 2.5;
const MAX_STEPS: f32 = 12.0;

/// Two hulls do not merge into one of more than this many times their volume, which would lie deep in others.
const MAX_GROWTH: f64 = 2.0;

/// A hull, and where it strays most.
struct Fit {
    hull: Hull,
    error: f32,
    /// A point of the hull, and the point and triangle of the skin that are nearest it.
    worst: Option<(Precise, Precise, Triangle)>,
}

struct Region {
    cell: Cell,
    triangles: Vec<Triangle>,
    fit: Fit,
}

struct Cutter {
    skin: Skin,
    tolerance: f32,
    snap: f64,
}

impl Geometry {
    /// A compound that strays from a mesh by about the tolerance at most, and has the mass of the mesh.
    pub fn solid(vertices: &[Vec3], triangles: &[[u32; 3]], tolerance: Option<f32>) -> Result<Self, Error> {
        tolerance
            .into_iter()
            .try_for_each(|own| check_range("tolerance", own, f32::MIN_POSITIVE, f32::MAX))?;
        let (skin, mass) = Skin::of(vertices, triangles)?;
        let (tolerance, snap) = (tolerance.unwrap_or((TOLERANCE * skin.size) as f32), SNAP * skin.size);
        let mut cutter = Cutter { skin, tolerance, snap };
        let fits = cutter.cut();
        cutter.tolerance = fits.iter().fold(tolerance, |most, fit| most.at_least(fit.error));
        let member = |hull: Hull| Member { geometry: Self::Hull(hull.into()), pose: Pose::identity() };
        let members: Vec<_> = cutter.merge(fits).into_iter().map(member).collect();
        if members.is_empty() {
            return Err(invalid(
                "the thickness of a solid's mesh",
                "next to 0",
                "more, for its distance from the origin",
            ));
        }
        Ok(Compound::new(members, Some(mass))?.into())
    }
}

impl Cutter {
    fn cut(&self) -> Vec<Fit> {
        let cell = Cell::of_bounds(self.skin.bounds().grown(0.01 * self.skin.size as f32));
        let (mut open, mut done) =
            (Vec::from_iter(self.region(cell, self.skin.triangles.clone())), Vec::new());
        for _ in 0..MAX_CUTS {
            let worst = (0..open.len()).max_by(|&a, &b| open[a].fit.error.total_cmp(&open[b].fit.error));
            let Some(worst) = worst.filter(|&worst| open[worst].fit.error > self.tolerance) else { break };
            let region = open.swap_remove(worst);
            let Some(cut) = self.best_cut(&region) else {
                done.push(region.fit);
                continue;
            };
            for side in [cut, cut.flipped()] {
                let (mut cell, mut triangles) = (region.cell.clone(), Vec::new());
                cell.cut(side, self.snap);
                region
                    .triangles
                    .iter()
                    .for_each(|&own| clip(own, side, self.snap, &mut |part| triangles.push(part)));
                open.extend(self.region(cell, triangles));
            }
        }
        done.into_iter().chain(open.into_iter().map(|region| region.fit)).collect()
    }

    /// What a cell holds of the solid reaches as far as its triangles, and as those of its corners that are in the solid.
    fn region(&self, cell: Cell, triangles: Vec<Triangle>) -> Option<Region> {
        let center = cell.points.iter().fold(Precise::default(), |sum, &own| sum + own)
            * (1.0 / cell.points.len() as f64);
        let inside = cell
            .points
            .iter()
            .filter(|&&corner| self.skin.holds(corner + (center - corner).direction() * (8.0 * self.snap)));
        let mut points: Vec<_> =
            triangles.iter().flatten().chain(inside).map(|point| point.rounded()).collect();
        points.sort_unstable_by_key(|point| [point.x, point.y, point.z].map(f32::to_bits));
        points.dedup();
        Some(Region { fit: self.fit(&points, f32::MAX)?, cell, triangles })
    }

    /// The hull of some points, which may have left some out for lack of room. The search ends at an error of `enough`.
    fn fit(&self, points: &[Vec3], enough: f32) -> Option<Fit> {
        let hull = Hull::new(points).ok()?;
        let (polytope, mut worst) = (hull.polytope(), None);
        let height = |point: Vec3| {
            polytope
                .planes
                .iter()
                .fold(0.0, |most: f32, plane| most.at_least(plane.normal.dot(point) - plane.offset))
        };
        let mut error = points.iter().fold(self.tolerance, |most, &point| most.at_least(height(point)));
        for [a, b, c] in polytope.triangles() {
            let longest = (b - a).length().at_least((c - a).length()).at_least((c - b).length());
            let steps = (longest / (SPACING * self.tolerance)).within(1.0, MAX_STEPS - 1.0) as u32 + 1;
            let grid = (0..steps)
                .flat_map(|across| (0..steps.min(steps + 1 - across)).map(move |along| [across, along]));

            for [across, along] in grid.skip(1) {
                let point = Precise::new(
                    a + ((b - a) * across as f32 + (c - a) * along as f32) * (1.0 / steps as f32),
                );
                if error <= enough
                    && let Some((distance, nearest, triangle)) = self.skin.stray(point, error)
                {
                    (error, worst) = (distance, Some((point, nearest, triangle)));
                }
            }
        }
        Some(Fit { hull, error, worst })
    }

    fn best_cut(&self, Region { triangles, fit, .. }: &Region) -> Option<HalfSpace> {
        let through = |point: Precise, normal: Precise| HalfSpace {
            normal: normal.direction().0,
            offset: normal.direction().dot(point),
        };
        let axes = [0, 1, 2].map(|axis| Precise::new(Vec3::unit(axis)));
        let mut cuts: Vec<_> = by_area(triangles.iter().copied(), FACE_CUTS)
            .map(|own| through(own[0], area_normal(own)))
            .collect();
        let (point, nearest) = fit
            .worst
            .map_or((Precise::new(fit.hull.mass.center), None), |(point, nearest, _)| (point, Some(nearest)));
        cuts.extend(axes.map(|axis| through(point, axis)));
        cuts.extend(
            nearest
                .into_iter()
                .flat_map(|nearest| axes.map(|axis| through(point, axis.cross(point - nearest)))),
        );
        if let Some((_, nearest, own @ [a, b, c])) = fit.worst {
            cuts.push(through(nearest, area_normal(own)));
            cuts.extend([b - a, c - b, a - c].map(|edge| through(nearest, edge.cross(point - nearest))));
        }

        let judges: Vec<_> = by_area(triangles.iter().copied(), JUDGES).collect();
        let corners = || fit.hull.vertices().iter().copied().map(Precise::new);
        let (mut points, mut best, mut tried) =
            (Vec::new(), None::<(f64, HalfSpace)>, Vec::<HalfSpace>::new());
        for cut in cuts {
            let is_like = |old: &HalfSpace| {
                Precise(old.normal).dot(Precise(cut.normal)).abs() > 0.9999
                    && old.height(Precise(cut.normal) * cut.offset).abs() < self.snap
            };
            let least = 0.25 * f64::from(self.tolerance);
            if tried.iter().any(is_like)
                || ![cut, cut.flipped()]
                    .iter()
                    .all(|side| corners().any(|corner| side.height(corner) > least))
            {
                continue;
            }
            tried.push(cut);
            let [first, second] = [cut, cut.flipped()].map(|side| {
                points.clear();
                points.extend(
                    corners().filter(|&corner| side.height(corner) < -self.snap).map(Precise::rounded),
                );
                judges.iter().for_each(|&own| {
                    clip(own, side, self.snap, &mut |part| points.extend(part.map(Precise::rounded)))
                });
                Hull::rough_volume(&points)
            });
            let cost = first + second + BALANCE * (first - second).abs();
            best = best.filter(|best| best.0 <= cost).or(Some((cost, cut)));
        }
        best.map(|(_, cut)| cut)
    }

    /// Merges the pairs that add the least volume first.
    fn merge(&self, fits: Vec<Fit>) -> Vec<Hull> {
        let both = |a: &Hull, b: &Hull| [a.vertices(), b.vertices()].concat();
        // Each with the volume of the cells' hulls that it stands for.
        let (mut hulls, mut queue) = (Vec::<Option<(Hull, f32)>>::new(), BinaryHeap::new());
        let add = |hull: Hull, bulk: f32, hulls: &mut Vec<Option<(Hull, f32)>>, queue: &mut BinaryHeap<_>| {
            let near: Aabb<_> = hull.extent.core.grown(self.tolerance);
            for (place, (other, other_bulk)) in
                hulls.iter().enumerate().filter_map(|(place, other)| Some((place, other.as_ref()?)))
            {
                if other.extent.core.overlaps(near) && !self.is_plainly_apart(&hull, other) {
                    let share = Hull::rough_volume(&both(&hull, other)) / f64::from(bulk + other_bulk);
                    queue.extend((share < MAX_GROWTH).then_some(std::cmp::Reverse((
                        share.to_bits(),
                        place,
                        hulls.len(),
                    ))));
                }
            }
            hulls.push(Some((hull, bulk)));
        };
        for Fit { hull, .. } in fits {
            let bulk = hull.mass.volume;
            add(hull, bulk, &mut hulls, &mut queue);
        }
        while let Some(std::cmp::Reverse((_, first, second))) = queue.pop() {
            if let (Some((a, bulk)), Some((b, other_bulk))) = (&hulls[first], &hulls[second])
                && let Some(fit) =
                    self.fit(&both(a, b), self.tolerance).filter(|fit| fit.error <= self.tolerance)
            {
                let bulk = bulk + other_bulk;
                (hulls[first], hulls[second]) = (None, None);
                add(fit.hull, bulk, &mut hulls, &mut queue);
            }
        }
        hulls.into_iter().flatten().map(|(hull, _)| hull).collect()
    }

    /// Whether one of a few lines between two hulls strays too far, which saves making their hull.
    fn is_plainly_apart(&self, a: &Hull, b: &Hull) -> bool {
        let few = |hull: &'_ Hull| {
            hull.vertices().iter().copied().step_by(hull.vertices().len().div_ceil(4)).collect::<Vec<_>>()
        };
        let mut middles = few(a)
            .into_iter()
            .flat_map(|own| few(b).into_iter().map(move |other| Precise::new((own + other) * 0.5)));
        middles.any(|point| self.skin.stray(point, self.tolerance).is_some())
    }
}

/// Visits what is left of a triangle in a half-space. One that lies in the plane goes with the solid behind it.
fn clip(triangle: Triangle, keep: HalfSpace, snap: f64, visit: &mut dyn FnMut(Triangle)) {
    let heights = triangle.map(|corner| keep.height(corner));
    let [is_in, is_out] = [-1.0, 1.0].map(|sign| heights.iter().any(|height| sign * height > snap));
    if !is_out && (is_in || area_normal(triangle).dot(Precise(keep.normal)) > 0.0) {
        visit(triangle);
    } else if is_in {
        let (mut corners, mut len) = ([triangle[0]; 4], 0);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let (start, end) = (heights[from], heights[to]);
            let crosses = (start < -snap && end > snap) || (start > snap && end < -snap);
            let crossing =
                crosses.then(|| triangle[from] + (triangle[to] - triangle[from]) * (start / (start - end)));
            for corner in (start <= snap).then_some(triangle[from]).into_iter().chain(crossing) {
                corners[len] = corner;
                len += 1;
            }
        }
        (2..len).for_each(|last| visit([corners[0], corners[last - 1], corners[last]]));
    }
}
