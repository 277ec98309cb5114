//! 3D convex geometry and manifolds, against brute force.

mod geometry;
mod hulls;
mod manifolds;
mod resting;

use rockslide_collide::d3::{Geometry, Scratch};
use rockslide_collide::{BATCH_LEN, Collide, ConvexOutcome, ConvexPair, Margins};
use rockslide_core::{D3, Pose, Quat, Random, Rotation, Simd, Vec3, Vector};

const SLOP: f32 = 0.005;
const SPECULATIVE: f32 = 0.02;
/// The number of kinds that [`random_shape`] makes.
const KINDS: usize = 6;

fn random_shape(kind: usize, random: &mut Random) -> Geometry {
    let [x, y, z] = [(); 3].map(|()| random.range(0.2, 1.0));
    match kind {
        0 => Geometry::sphere(x),
        1 => Geometry::capsule(x + 2.0 * y, 0.5 * x),
        2 => Geometry::cuboid(2.0 * x, 2.0 * y, 2.0 * z),
        3 => Geometry::cylinder(2.0 * y, x),
        4 => box_hull(2.0 * x, 2.0 * y, 2.0 * z),
        _ => {
            let point = |random: &mut Random| random.vector::<Vec3>(1.0).direction_or(Vec3::unit(0));
            let points: Vec<_> =
                (0..6 + random.below(70)).map(|_| point(random).times(Vec3::new(x, y, z))).collect();
            Geometry::hull(&points).unwrap()
        }
    }
}

fn box_corners(x: f32, y: f32, z: f32) -> Vec<Vec3> {
    let side = |corner: usize, axis: usize| (corner >> axis & 1) as f32 - 0.5;
    (0..8).map(|corner| Vec3::from_axes(|axis| side(corner, axis) * [x, y, z][axis])).collect()
}

fn box_hull(x: f32, y: f32, z: f32) -> Geometry {
    Geometry::hull(&box_corners(x, y, z)).unwrap()
}

fn pose(position: [f32; 3], turn: [f32; 3]) -> Pose<D3> {
    let vector = |[x, y, z]: [f32; 3]| Vec3::new(x, y, z);
    Pose { position: vector(position), rotation: Quat::from_turn(vector(turn)) }
}

fn collide_all(simd: Simd, batch_len: usize, pairs: &[ConvexPair<'_, D3>]) -> Vec<ConvexOutcome<D3>> {
    let (mut outcomes, mut scratch) = (vec![ConvexOutcome::default(); pairs.len()], Scratch::default());
    for (pairs, outcomes) in pairs.chunks(batch_len).zip(outcomes.chunks_mut(batch_len)) {
        D3::collide_convex(simd, Margins::new(1.0), pairs, outcomes, &mut scratch);
    }
    outcomes
}

fn collide(a: &Geometry, b: &Geometry, pose: Pose<D3>) -> ConvexOutcome<D3> {
    collide_all(Simd::Auto, BATCH_LEN, &[ConvexPair { a, b, pose, cache: 0 }])[0]
}

/// The outcome in the frame of a, with the pair given in each order.
fn collide_both_ways(a: &Geometry, b: &Geometry, pose: Pose<D3>) -> [ConvexOutcome<D3>; 2] {
    let mut swapped = collide(b, a, pose.inverse());
    swapped.manifold.normal = -pose.rotation.rotate(swapped.manifold.normal);
    swapped.manifold.points_mut().iter_mut().for_each(|point| point.point = pose.apply(point.point));
    [collide(a, b, pose), swapped]
}

fn deepest(outcome: &ConvexOutcome<D3>) -> f32 {
    outcome.manifold.points().iter().map(|point| point.separation).min_by(f32::total_cmp).unwrap_or(f32::MAX)
}

/// How far a geometry reaches along a unit direction.
fn reach(geometry: &Geometry, direction: Vec3) -> f32 {
    let [u, v] = [direction.x, direction.z];
    let level = (u * u + v * v).sqrt();
    match *geometry {
        Geometry::Sphere { radius } => radius,
        Geometry::Capsule { half_length, radius } => half_length * direction.y.abs() + radius,
        Geometry::Cylinder { half_height, radius } => half_height * direction.y.abs() + radius * level,
        Geometry::Cuboid { half_extents } => half_extents.dot(direction.magnitudes()),
        _ => {
            let heights = geometry.as_hull().unwrap().vertices().iter().map(|vertex| vertex.dot(direction));
            heights.max_by(f32::total_cmp).unwrap()
        }
    }
}
