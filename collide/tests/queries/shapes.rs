//! Geometries, poses and measurements that the tests of both dimensions share.

use rockslide_collide::query::separation;
use rockslide_collide::{Collide, Geometry, d2, d3};
use rockslide_core::{D2, D3, Dim, Pose, Random, Rotation, Vec2, Vec3, Vector, VectorOf};

pub const SLOP: f32 = 0.005;
/// How many cases the cheapest tests try.
pub const ROUNDS: usize = 4000;

/// The kinds of geometry, by what they have in common.
pub trait Shapes: Collide {
    fn ball(radius: f32) -> Self::Geometry;
    fn block(half_extents: VectorOf<Self>) -> Self::Geometry;
    fn capsule(half_length: f32, radius: f32) -> Self::Geometry;
    fn hull(points: &[VectorOf<Self>]) -> Option<Self::Geometry>;
    /// A convex kind that the other dimension lacks.
    fn oddity(random: &mut Random, sizes: VectorOf<Self>) -> Self::Geometry;
    /// Composites that face up, over 16 unit cells each way, around [`middle`].
    fn terrains(height: impl Fn(f32, f32) -> f32) -> Vec<Self::Geometry>;
    /// A solid whose top is the level plane through the origin, and its pose.
    fn ground() -> (Self::Geometry, Pose<Self>);
    /// A turn in the plane of x and y.
    fn roll(angle: f32) -> Self::Angular<f32>;
}

impl Shapes for D2 {
    fn ball(radius: f32) -> d2::Geometry {
        d2::Geometry::circle(radius)
    }
    fn block(half: Vec2) -> d2::Geometry {
        d2::Geometry::rectangle(2.0 * half.x, 2.0 * half.y)
    }
    fn capsule(half_length: f32, radius: f32) -> d2::Geometry {
        d2::Geometry::capsule(2.0 * (half_length + radius), radius)
    }
    fn hull(points: &[Vec2]) -> Option<d2::Geometry> {
        d2::Geometry::polygon(points).ok()
    }
    fn oddity(random: &mut Random, sizes: Vec2) -> d2::Geometry {
        match random.below(2) {
            0 => d2::Geometry::segment(sizes, sizes.times(random.vector(1.0))),
            _ => Self::block(sizes).rounded(0.5 * sizes.least()),
        }
    }
    fn terrains(height: impl Fn(f32, f32) -> f32) -> Vec<d2::Geometry> {
        let points = Vec::from_iter((0..=16).rev().map(|x| Vec2::new(x as f32, height(x as f32, 0.0))));
        vec![d2::Geometry::chain(&points).unwrap()]
    }
    fn ground() -> (d2::Geometry, Pose<D2>) {
        (Self::block(Vec2::new(2500.0, 1.0)), at(xy::<D2>(0.0, -1.0)))
    }
    fn roll(angle: f32) -> f32 {
        angle
    }
}

impl Shapes for D3 {
    fn ball(radius: f32) -> d3::Geometry {
        d3::Geometry::sphere(radius)
    }
    fn block(half: Vec3) -> d3::Geometry {
        d3::Geometry::cuboid(2.0 * half.x, 2.0 * half.y, 2.0 * half.z)
    }
    fn capsule(half_length: f32, radius: f32) -> d3::Geometry {
        d3::Geometry::capsule(2.0 * (half_length + radius), radius)
    }
    fn hull(points: &[Vec3]) -> Option<d3::Geometry> {
        d3::Geometry::hull(points).ok()
    }
    fn oddity(_: &mut Random, sizes: Vec3) -> d3::Geometry {
        d3::Geometry::cylinder(2.0 * sizes.y, sizes.x)
    }
    fn terrains(height: impl Fn(f32, f32) -> f32) -> Vec<d3::Geometry> {
        let sample = |index: u32| {
            let (x, z) = ((index % 17) as f32, (index / 17) as f32);
            Vec3::new(x, height(x, z), z)
        };
        let vertices = Vec::from_iter((0..17 * 17).map(sample));
        let cells = (0..16 * 17).filter(|at| at % 17 < 16);
        let triangles = Vec::from_iter(cells.flat_map(|at| [[at, at + 17, at + 18], [at, at + 18, at + 1]]));
        let heights = Vec::from_iter(vertices.iter().map(|vertex| vertex.y));
        vec![
            d3::Geometry::mesh(&vertices, &triangles).unwrap(),
            d3::Geometry::height_field(&heights, 17, 1.0).unwrap(),
        ]
    }
    fn ground() -> (d3::Geometry, Pose<D3>) {
        (d3::Geometry::half_space(Vec3::unit(1)), Pose::identity())
    }
    fn roll(angle: f32) -> Vec3 {
        Vec3::new(0.0, 0.0, angle)
    }
}

pub fn xy<D: Dim>(x: f32, y: f32) -> VectorOf<D> {
    Vector::from_axes(|axis| [x, y, 0.0][axis])
}

/// The middle of the terrains, at height zero.
pub fn middle<D: Dim>() -> VectorOf<D> {
    Vector::from_axes(|axis| if axis == 1 { 0.0 } else { 8.0 })
}

pub fn at<D: Dim>(position: VectorOf<D>) -> Pose<D> {
    Pose { position, rotation: Rotation::IDENTITY }
}

pub fn any_pose<D: Dim>(random: &mut Random, reach: f32) -> Pose<D> {
    Pose { position: random.vector(reach), rotation: random.rotation::<D>() }
}

/// A convex geometry of any kind, up to about this size, and now and then a sliver.
pub fn any_convex<D: Shapes>(random: &mut Random, size: f32) -> D::Geometry {
    let sizes = VectorOf::<D>::from_axes(|_| {
        size * random.range(0.2, 1.0) * if random.below(6) == 0 { 0.02 } else { 1.0 }
    });
    match random.below(5) {
        0 => D::ball(sizes.axis(0)),
        1 => D::capsule(sizes.axis(1), 0.5 * sizes.axis(0)),
        2 => D::oddity(random, sizes),
        3 => D::hull(&[(); 6].map(|()| sizes.times(random.vector(1.0)))).unwrap_or(D::block(sizes)),
        _ => D::block(sizes),
    }
}

/// Hills with slopes of up to about 45 degrees.
pub fn hills<D: Shapes>() -> Vec<D::Geometry> {
    D::terrains(|x, z| ((x * 7.0 + z * 3.0).rem_euclid(5.0) - 2.0) * 0.25)
}

/// The signed distance of a convex geometry at a pose from any other.
pub fn gap<D: Shapes>(target: &D::Geometry, probe: &D::Geometry, pose: Pose<D>) -> f32 {
    separation(target, probe.convex().unwrap(), pose, f32::INFINITY).unwrap().distance
}

/// How far a convex geometry reaches below its origin.
pub fn foot<D: Shapes>(geometry: &D::Geometry, rotation: D::Rotation<f32>) -> f32 {
    -geometry.bounds(rotation).min.axis(1)
}

#[track_caller]
pub fn assert_near<V: Vector<f32>>(found: V, expected: V, tolerance: f32) {
    assert!((found - expected).length() <= tolerance, "{found:?} is not {expected:?}");
}
