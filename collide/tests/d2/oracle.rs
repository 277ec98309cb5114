//! Random shapes, and slow but plain answers about them.

use std::f32::consts::TAU;

use rockslide_collide::d2::{Geometry, Scratch};
use rockslide_collide::{Collide, ConvexOutcome, ConvexPair, Core, Geometry as _, Margins};
use rockslide_core::{D2, Pose, Random, Rot2, Rotation, Simd, Vec2, Vector};

pub const SLOP: f32 = rockslide_core::tuning::SLOP;
pub const UP: Vec2 = Vec2::new(0.0, 1.0);

pub fn margins() -> Margins {
    Margins::new(1.0)
}

pub fn points(coordinates: &[[f32; 2]]) -> Vec<Vec2> {
    coordinates.iter().map(|&[x, y]| Vec2::new(x, y)).collect()
}

pub fn pose(x: f32, y: f32, angle: f32) -> Pose<D2> {
    Pose { position: Vec2::new(x, y), rotation: Rot2::from_turn(angle) }
}

pub fn polar(angle: f32, radius: f32) -> Vec2 {
    Rot2::from_turn(angle).rotate(Vec2::new(radius, 0.0))
}

/// A regular polygon that lies on a side.
pub fn regular(sides: usize, radius: f32) -> Geometry {
    let vertex = |index| polar(TAU * ((index as f32 + 0.5) / sides as f32 - 0.25), radius);
    Geometry::polygon(&(0..sides).map(vertex).collect::<Vec<_>>()).unwrap()
}

/// Any convex geometry with an area, about a unit across.
pub fn any_shape(random: &mut Random) -> Geometry {
    let rounding = if random.below(2) == 0 { 0.0 } else { random.range(0.005, 0.3) };
    match random.below(5) {
        0 => Geometry::circle(random.range(0.1, 0.7)),
        1 => Geometry::rectangle(random.range(0.1, 2.0), random.range(0.1, 2.0)).rounded(rounding),
        2 => Geometry::capsule(random.range(0.6, 2.0), random.range(0.05, 0.3)),
        3 => Geometry::segment(random.vector(1.0), random.vector(1.0)).rounded(random.range(0.05, 0.3)),
        _ => {
            let cloud: Vec<Vec2> =
                (0..3 + random.below(6)).map(|_| polar(random.range(0.0, TAU), 0.8)).collect();
            let plump = Geometry::polygon(&cloud).ok().filter(|polygon| polygon.extent().inner_radius > 0.03);
            plump.unwrap_or_else(|| regular(8, 0.6)).rounded(rounding)
        }
    }
}

/// The vertices of a convex geometry's core at a pose.
pub fn core(geometry: &Geometry, pose: Pose<D2>) -> Vec<Vec2> {
    let vertices = match geometry.convex().unwrap().core {
        Core::Point => vec![Vec2::zero()],
        Core::Segment(ends) => ends.to_vec(),
        Core::Box(Vec2 { x, y }) => points(&[[-x, -y], [x, -y], [x, y], [-x, y]]),
        Core::Points(vertices) => vertices.to_vec(),
        other => panic!("{other:?} is not a 2D core"),
    };
    vertices.into_iter().map(|vertex| pose.apply(vertex)).collect()
}

pub fn least(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().min_by(f32::total_cmp).unwrap_or(f32::MAX)
}

/// The gap between two sets of points along a unit direction from a to b.
pub fn gap_along(a: &[Vec2], b: &[Vec2], direction: Vec2) -> f32 {
    least(b.iter().map(|vertex| vertex.dot(direction))) + least(a.iter().map(|vertex| -vertex.dot(direction)))
}

/// The distance between two hulls, or minus their depth: the best gap along and across every two points.
pub fn signed_distance(a: &[Vec2], b: &[Vec2]) -> f32 {
    let all = [a, b].concat();
    let lines = all.iter().flat_map(|&from| all.iter().map(move |&to| (to - from).direction_or(UP)));
    -least(lines.flat_map(|line| [line, line.left()]).map(|direction| -gap_along(a, b, direction)))
}

/// The distance of a point outside a geometry; negative inside.
pub fn height_over(geometry: &Geometry, pose: Pose<D2>, point: Vec2) -> f32 {
    signed_distance(&core(geometry, pose), &[point]) - geometry.radius()
}

pub fn collide_all(
    simd: Simd,
    pairs: &[ConvexPair<'_, D2>],
    scratch: &mut Scratch,
) -> Vec<ConvexOutcome<D2>> {
    let mut outcomes = vec![ConvexOutcome::default(); pairs.len()];
    D2::collide_convex(simd, margins(), pairs, &mut outcomes, scratch);
    outcomes
}

pub fn collide(a: &Geometry, b: &Geometry, pose: Pose<D2>, cache: u32) -> ConvexOutcome<D2> {
    collide_all(Simd::Auto, &[ConvexPair { a, b, pose, cache }], &mut Scratch::default())[0]
}

pub fn separation(manifold: &rockslide_core::Manifold<D2>) -> f32 {
    least(manifold.points().iter().map(|point| point.separation))
}

/// Shapes that slide, each with the angle it lies at and the height of its origin over the floor.
pub fn sliders() -> Vec<(Geometry, f32, f32)> {
    let shapes = [
        (Geometry::rectangle(1.0, 1.0), 0.0),
        (Geometry::rectangle(3.0, 0.2), 0.0),
        (Geometry::rectangle(1.0, 0.5).rounded(0.1), 0.0),
        (Geometry::rectangle(1.0, 0.5).rounded(0.004), 0.0),
        (Geometry::rectangle(0.7, 0.7), TAU / 8.0),
        (Geometry::circle(0.5), 0.0),
        (Geometry::circle(0.05), 0.0),
        (Geometry::capsule(1.8, 0.3), 0.0),
        (Geometry::capsule(1.8, 0.3), TAU / 4.0),
        (regular(3, 0.5), 0.0),
        (regular(5, 0.5), 0.0),
        (regular(8, 0.5), 0.0),
        (regular(6, 0.5).rounded(0.1), 0.0),
    ];
    let with_height = |(shape, angle): (Geometry, f32)| {
        let height = -shape.bounds(Rot2::from_turn(angle)).min.y;
        (shape, angle, height)
    };
    shapes.map(with_height).to_vec()
}
