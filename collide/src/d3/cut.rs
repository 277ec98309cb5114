//! Volumes below a plane, and silhouettes.

use std::f32::consts::PI;

use rockslide_core::{D3, Lanes, Vec3, Vector};

use super::Geometry;
use super::polytope::{CuboidHull, Polytope};
use crate::cut::{Facing, crossing, disc_below};
use crate::{Cut, Portion};

/// The nodes and weights of five-point Gauss-Legendre quadrature on -1 to 1.
const QUADRATURE: [[f32; 2]; 5] = [
    [-0.906_179_85, 0.236_926_88],
    [-0.538_469_3, 0.478_628_67],
    [0.0, 0.568_888_9],
    [0.538_469_3, 0.478_628_67],
    [0.906_179_85, 0.236_926_88],
];

impl Cut<D3> for Geometry {
    fn below(&self, up: Vec3, height: f32) -> Portion<D3> {
        if let Self::Compound(compound) = self {
            return compound.below(up, height);
        }
        match *self {
            Self::Sphere { radius } => {
                let depth = (height + radius).within(0.0, 2.0 * radius);
                let cut = depth * (2.0 * radius - depth);
                let volume = PI / 3.0 * depth * depth * (3.0 * radius - depth);
                Portion { volume, moment: up * (-0.25 * PI * cut * cut) }
            }
            Self::Cuboid { half_extents } => {
                polytope_below(CuboidHull::new(half_extents).polytope(), up, up * height)
            }
            Self::Hull(ref hull) => polytope_below(
                hull.polytope(),
                up,
                hull.mass.center + up * (height - up.dot(hull.mass.center)),
            ),
            Self::Smooth(ref smooth) => {
                let apex = smooth.mass.center + up * (height - up.dot(smooth.mass.center));
                let mut sum = Portion::default();
                smooth.visit_triangles(&mut |corners| sum = sum + triangle_below(corners, up, apex));
                Portion { volume: sum.volume * smooth.fullness, moment: sum.moment * smooth.fullness }
                    .moved(apex)
            }
            Self::Cylinder { half_height, radius } => Slicer::new(up, height).tube(half_height, radius),
            Self::Capsule { half_length, radius } => {
                let slicer = Slicer::new(up, height);
                slicer.tube(half_length, radius)
                    + slicer.dome(half_length, [half_length, half_length + radius], radius)
                    + slicer.dome(-half_length, [-half_length - radius, -half_length], radius)
            }
            _ => Portion::default(),
        }
    }

    fn silhouette(&self, direction: Vec3) -> f32 {
        if let Self::Compound(compound) = self {
            return compound.silhouette(direction);
        }
        let Vec3 { x, y, z } = direction.magnitudes();
        let sideways = (x * x + z * z).sqrt();
        match *self {
            Self::Sphere { radius } => PI * radius * radius,
            Self::Capsule { half_length, radius } => radius * (PI * radius + 4.0 * half_length * sideways),
            Self::Cylinder { half_height, radius } => {
                radius * (PI * radius * y + 4.0 * half_height * sideways)
            }
            Self::Cuboid { half_extents: half } => {
                4.0 * (x * half.y * half.z + y * half.x * half.z + z * half.x * half.y)
            }
            Self::Smooth(ref smooth) => {
                let mut sum = 0.0;
                smooth.visit_triangles(&mut |[a, b, c]| {
                    sum += 0.25 * direction.dot((b - a).cross(c - a)).abs()
                });
                sum
            }
            // The front and the back each cover it once.
            Self::Hull(ref hull) => hull
                .polytope()
                .triangles()
                .fold(0.0, |sum, [a, b, c]| sum + 0.25 * direction.dot((b - a).cross(c - a)).abs()),
            _ => 0.0,
        }
    }

    fn frontal_areas(&self) -> [Vec3; 3] {
        if let Self::Compound(compound) = self {
            return compound.frontal_areas();
        }
        let ball = |radius: f32| Vec3::uniform(2.0 / 3.0 * PI * radius * radius);
        let tube = |half_height: f32, radius: f32| Vec3::new(1.0, 0.0, 1.0) * (PI * radius * half_height);
        match *self {
            Self::Sphere { radius } => Facing::<D3>::along_axes(ball(radius)),
            Self::Capsule { half_length, radius } => {
                Facing::along_axes(ball(radius) + tube(half_length, radius))
            }
            Self::Cylinder { half_height, radius } => {
                Facing::along_axes(tube(half_height, radius) + Vec3::unit(1) * (PI * radius * radius))
            }
            Self::Cuboid { half_extents: Vec3 { x, y, z } } => {
                Facing::along_axes(Vec3::new(y * z, x * z, x * y) * 4.0)
            }
            Self::Hull(ref hull) => (hull.polytope().triangles())
                .fold(Facing::along_axes(Vec3::zero()), |sum, [a, b, c]| {
                    sum.with((b - a).cross(c - a) * 0.5)
                }),
            Self::Smooth(ref smooth) => return smooth.areas,
            _ => Facing::along_axes(Vec3::zero()),
        }
        .roots()
    }
}

/// Sums the tetrahedra between the faces and a point of the plane, so the cut itself adds nothing.
fn polytope_below(polytope: Polytope<'_>, up: Vec3, apex: Vec3) -> Portion<D3> {
    polytope
        .triangles()
        .fold(Portion::default(), |sum, corners| sum + triangle_below(corners, up, apex))
        .moved(apex)
}

/// One of those, measured from the point.
#[inline]
fn triangle_below(corners: [Vec3; 3], up: Vec3, apex: Vec3) -> Portion<D3> {
    let tetrahedron = |a: Vec3, b: Vec3, c: Vec3| Portion::at(a.dot(b.cross(c)) / 6.0, (a + b + c) * 0.25);
    let [a, b, c] = corners.map(|corner| (corner - apex, up.dot(corner - apex)));
    // The corner that is alone on its side comes first.
    let [a, b, c] = match [a.1 < 0.0, b.1 < 0.0, c.1 < 0.0] {
        [false, false, false] => return Portion::default(),
        [true, true, true] => return tetrahedron(a.0, b.0, c.0),
        [first, second, _] if first == second => [c, a, b],
        [first, _, third] if first == third => [b, c, a],
        _ => [a, b, c],
    };
    if a.1 < 0.0 {
        return tetrahedron(a.0, crossing(a, b), crossing(a, c));
    }
    let (after, before) = (crossing(b, a), crossing(c, a));
    tetrahedron(after, b.0, c.0) + tetrahedron(after, c.0, before)
}

/// Sums a solid of revolution about y as discs, each cut exactly.
struct Slicer {
    /// The plane's normal is `outward * lean` plus `rise` along y.
    outward: Vec3,
    lean: f32,
    rise: f32,
    height: f32,
}

impl Slicer {
    fn new(up: Vec3, height: f32) -> Self {
        let level = Vec3::new(up.x, 0.0, up.z);
        let lean = level.length().at_least(1e-12);
        Self { outward: level.direction_or(Vec3::unit(0)), lean, rise: up.y, height }
    }

    fn tube(&self, half_height: f32, radius: f32) -> Portion<D3> {
        let rise = if self.rise.abs() < 1e-12 { 1e-12 } else { self.rise };
        let reach = self.lean * radius * rise.signum();
        let cut = [(self.height - reach) / rise, (self.height + reach) / rise];
        self.discs([-half_height, half_height], cut, |_| radius * radius)
    }

    /// The slices between two ends of a ball on the axis.
    fn dome(&self, center: f32, ends: [f32; 2], radius: f32) -> Portion<D3> {
        let height = (self.height - self.rise * center).within(-radius, radius);
        let (middle, reach) =
            (center + self.rise * height, self.lean * (radius * radius - height * height).sqrt());
        self.discs(ends, [middle - reach, middle + reach], |y| radius * radius - (y - center) * (y - center))
    }

    /// The plane meets only the discs within `cut`, so each of the three stretches is smooth.
    fn discs(
        &self,
        [low, high]: [f32; 2],
        cut: [f32; 2],
        radius_squared: impl Fn(f32) -> f32,
    ) -> Portion<D3> {
        let stops = [low, cut[0].within(low, high), cut[1].within(low, high), high];
        let mut sum = Portion::default();
        for ends in stops.windows(2).filter(|ends| ends[1] > ends[0]) {
            let (middle, half) = (0.5 * (ends[0] + ends[1]), 0.5 * (ends[1] - ends[0]));
            for [node, weight] in QUADRATURE {
                let (y, thickness) = (middle + half * node, half * weight);
                let [area, moment] = disc_below(radius_squared(y), (self.height - self.rise * y) / self.lean);
                let moment = self.outward * moment + Vec3::new(0.0, y * area, 0.0);
                sum = sum + Portion { volume: area * thickness, moment: moment * thickness };
            }
        }
        sum
    }
}
