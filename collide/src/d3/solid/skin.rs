//! A mesh as it comes, made into a closed surface that faces out.

use rockslide_core::error::invalid;
use rockslide_core::{Aabb, D3, Error, Inertia, Sym3, Vec3, Vector};

use super::super::mass::polyhedron;
use super::super::precise::Precise;
use super::repair::{Patch, caps, welded, wind_alike};
use crate::query::capsule_distance;
use crate::{Convex, Core, MassProperties, PartTree};

/// A mesh whose volume is below its area times this share of its size is a sheet.
const LEAST_THICKNESS: f64 = 1e-5;
/// The triangles of a patch that vote on which way it faces.
const VOTERS: usize = 24;
/// Overlaps are measured along the square of this many lines.
const SCAN_LINES: u32 = 128;
/// A direction that no regular mesh has an edge across.
const ASKEW: Precise = Precise([0.531_7, 0.641_9, 0.552_3]);

pub(super) type Triangle = [Precise; 3];

/// As long as twice its area.
pub(super) fn area_normal([a, b, c]: Triangle) -> Precise {
    (b - a).cross(c - a)
}

pub(super) fn middle([a, b, c]: Triangle) -> Precise {
    a * 0.31 + b * 0.33 + c * 0.36
}

/// Some of many triangles, each with a chance that follows its area.
pub(super) fn by_area(
    triangles: impl Iterator<Item = Triangle> + Clone,
    count: usize,
) -> impl Iterator<Item = Triangle> {
    let stride = triangles.clone().map(|own| area_normal(own).length()).sum::<f64>() / count as f64;
    let mut sum = 0.5 * stride;
    triangles.filter(move |&own| {
        sum += area_normal(own).length();
        let is_due = sum >= stride;
        sum %= stride;
        is_due
    })
}

pub(super) struct Skin {
    pub triangles: Vec<Triangle>,
    tree: PartTree<D3>,
    /// The length of the diagonal of its bounds.
    pub size: f64,
}

impl Skin {
    /// The skin of a mesh, and the mass of what that holds.
    pub fn of(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<(Self, MassProperties<D3>), Error> {
        let mut faces = welded(vertices, triangles)?;
        let corners = |face: &[u32; 3]| face.map(|vertex| Precise::new(vertices[vertex as usize]));
        let (patches, raw) = (wind_alike(&mut faces), Self::new(faces.iter().map(corners).collect()));
        let main = patches
            .iter()
            .filter(|patch| patch.is_closed)
            .max_by(|a, b| raw.volume_of(a).abs().total_cmp(&raw.volume_of(b).abs()));
        let main_sense = main.filter(|main| main.is_as_given).map(|main| raw.volume_of(main) > 0.0);
        for patch in patches.iter().filter(|patch| raw.faces_in(patch, main_sense)) {
            patch.faces.iter().for_each(|&face| faces[face as usize].swap(1, 2));
        }
        let skin = Self::new(faces.iter().map(corners).chain(caps(vertices, &faces)).collect());

        let all = skin.triangles.iter().map(|triangle| triangle.map(Precise::rounded));
        let mut mass = polyhedron(skin.bounds().center(), all);
        if patches.len() > 1 && mass.volume > 0.0 {
            mass = skin
                .overlaps()
                .fold(mass, |sum, excess| sum.plus(MassProperties { volume: -excess.volume, ..excess }));
        }
        let area = 0.5 * raw.triangles.iter().map(|&own| area_normal(own).length()).sum::<f64>();
        if f64::from(mass.volume) > LEAST_THICKNESS * area * skin.size {
            return Ok((skin, mass));
        }
        Err(invalid(
            "the volume of a solid's mesh",
            "next to 0",
            "more: it is a sheet, which only `mesh` can stand for",
        ))
    }

    fn new(triangles: Vec<Triangle>) -> Self {
        let bounds_of = |triangle: &Triangle| {
            triangle.iter().map(|corner| Aabb::point(corner.rounded())).fold(Aabb::empty(), Aabb::union)
        };
        let tree = PartTree::new(&triangles.iter().map(bounds_of).collect::<Vec<Aabb<D3>>>());
        let size =
            if triangles.is_empty() { 0.0 } else { (tree.bounds().max - tree.bounds().min).length().into() };
        Self { triangles, tree, size }
    }

    pub fn bounds(&self) -> Aabb<D3> {
        self.tree.bounds()
    }

    fn triangles_of(&self, patch: &Patch) -> impl Iterator<Item = Triangle> + Clone {
        patch.faces.iter().map(|&face| self.triangles[face as usize])
    }

    /// Six times what a closed patch holds, which is negative if it faces in.
    fn volume_of(&self, patch: &Patch) -> f64 {
        let apex = self.triangles[patch.faces[0] as usize][0];
        self.triangles_of(patch).map(|own| area_normal(own).dot(own[0] - apex)).sum()
    }

    /// Whether a patch has the solid in front of it. `main_sense` is whether the mesh was given facing out, if that is known.
    fn faces_in(&self, patch: &Patch, main_sense: Option<bool>) -> bool {
        let is_solid_at = |triangle: Triangle, side: f64| {
            let (way, mut count) = ((area_normal(triangle).direction() + ASKEW * 0.1).direction() * side, 0);
            self.visit_crossings(middle(triangle) + way * (1e-6 * self.size), way, &mut |_, _| count += 1);
            count % 2 == 1
        };
        let mut voters = by_area(self.triangles_of(patch), VOTERS);
        if patch.is_closed {
            // A shell inside another is a hollow only if the mesh says so, by winding it the other way.
            let is_outward = self.volume_of(patch) > 0.0;
            let outside = if is_outward { 1.0 } else { -1.0 };
            let is_hollow = patch.is_as_given
                && main_sense == Some(!is_outward)
                && voters.all(|own| is_solid_at(own, outside));
            return is_outward == is_hollow;
        }
        voters.map(|own| i32::from(is_solid_at(own, 1.0)) - i32::from(is_solid_at(own, -1.0))).sum::<i32>()
            > 0
    }

    /// Visits how far a ray goes to each triangle that it crosses, and whether it leaves the solid there.
    pub fn visit_crossings(&self, from: Precise, way: Precise, visit: &mut dyn FnMut(f64, bool)) {
        let start = Aabb::point(from.rounded());
        let rounding = 1e-6 * (self.size as f32 + from.rounded().magnitudes().greatest());
        self.tree.visit(start.grown(rounding), (way * (2.0 * self.size)).rounded(), |index| {
            let triangle = self.triangles[index as usize];
            let [a, b, c] = triangle.map(|corner| corner - from);
            let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(way));
            if sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0) {
                let distance = area_normal(triangle).dot(a) / area_normal(triangle).dot(way);
                if distance > 0.0 {
                    visit(distance, sides[0] > 0.0);
                }
            }
            1.0
        });
    }

    pub fn holds(&self, point: Precise) -> bool {
        let mut winding = 0;
        self.visit_crossings(point, ASKEW, &mut |_, leaves| winding += if leaves { 1 } else { -1 });
        winding > 0
    }

    /// The distance, the nearest point of the skin and its triangle, for a point that is outside by more than a margin.
    pub fn stray(&self, point: Precise, margin: f32) -> Option<(f32, Precise, Triangle)> {
        // The search from deep inside would be the longest.
        let is_clear = self.nearest(point, margin, margin).is_none() && !self.holds(point);
        is_clear.then(|| self.nearest(point, f32::MAX, -1.0)).flatten()
    }

    /// The nearest within a reach, or the first that is found within `enough`.
    fn nearest(&self, point: Precise, reach: f32, enough: f32) -> Option<(f32, Precise, Triangle)> {
        let (at, best) = (point.rounded(), std::cell::Cell::new((reach, None)));
        let apart = |bounds: Aabb<D3>| (bounds.min - at).upper(at - bounds.max).upper(Vec3::zero()).length();
        self.tree.visit_nearest(
            &apart,
            &|| if best.get().0 >= enough { best.get().0 } else { -1.0 },
            &mut |index| {
                let triangle = Convex::<D3> {
                    core: Core::Triangle(self.triangles[index as usize].map(Precise::rounded)),
                    radius: 0.0,
                };
                let found = capsule_distance(triangle, [at; 2], 0.0).unwrap_or_else(|| {
                    crate::query::distance(
                        triangle,
                        Convex::ball(0.0),
                        rockslide_core::Pose { position: at, ..Default::default() },
                    )
                });
                if found.distance < best.get().0 {
                    best.set((found.distance, Some((found.point_a, index))));
                }
            },
        );
        best.get()
            .1
            .map(|(nearest, index)| (best.get().0, Precise::new(nearest), self.triangles[index as usize]))
    }

    /// What shells that overlap count more than once, a row of scan lines at a time.
    fn overlaps(&self) -> impl Iterator<Item = MassProperties<D3>> {
        let (low, size) =
            (Precise::new(self.bounds().min), Precise::new(self.bounds().max - self.bounds().min).0);
        let (section, mut crossings) = (size[0] * size[2] / f64::from(SCAN_LINES * SCAN_LINES), Vec::new());
        (0..SCAN_LINES).filter_map(move |row| {
            let mut sum = None::<MassProperties<D3>>;
            for column in 0..SCAN_LINES {
                // Each line has its own place in its square, or a face along the lines would be all hit or all missed.
                let [x, z] = [(column, row), (row, column)].map(|(own, other)| {
                    (f64::from(own) + (0.29 + 0.618_034 * f64::from(other)).fract()) / f64::from(SCAN_LINES)
                });
                let from = low + Precise([x * size[0], -0.1 * size[1], z * size[2]]);
                crossings.clear();
                self.visit_crossings(from, Precise([0.0, 1.0, 0.0]), &mut |distance, leaves| {
                    crossings.push((distance, leaves))
                });
                crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
                let mut winding = 0;
                for pair in crossings.windows(2) {
                    winding += if pair[0].1 { -1 } else { 1 };
                    let length = pair[1].0 - pair[0].0;
                    if winding > 1 && length > 0.0 {
                        let rod = MassProperties {
                            volume: (f64::from(winding - 1) * length * section) as f32,
                            center: (from + Precise([0.0, pair[0].0 + 0.5 * length, 0.0])).rounded(),
                            unit_inertia: Sym3::from_moments(
                                Vec3::new(1.0, 0.0, 1.0) * (length * length / 12.0) as f32,
                            ),
                        };
                        sum = Some(sum.map_or(rod, |sum| sum.plus(rod)));
                    }
                }
            }
            sum
        })
    }
}
