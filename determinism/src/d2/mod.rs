//! The 2D vocabulary of the shared scenes.

#[path = "../shared/mod.rs"]
mod shared;

use rockslide::d2::{Vec2 as Vector, *};
pub use shared::hashes;

type Join = fn(BodyId, BodyId, Vector) -> JointDef;

const OWN_SCENES: &[shared::Scene] = &[];

const OWN_JOINTS: &[Join] = &[
    |a, b, at| WheelDef::new(a, b, at, Vector::Y).spring(3.0, 0.5).motor(4.0, 2.0).into(),
    |a, b, _| AngleDef::new(a, b).limits(-0.3, 0.3).into(),
    |a, b, _| RatchetDef::new(a, b, 0.3).into(),
    |a, b, _| GearDef::new(a, b, 2.0).into(),
    |a, b, at| RackDef::new(a, b, at, Vector::X, 0.3).into(),
];

fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y)
}

fn turn(angle: f32) -> f32 {
    angle
}

fn spin(speed: f32) -> f32 {
    speed
}

fn ball(radius: f32) -> Geometry {
    Geometry::circle(radius)
}

fn block(width: f32, height: f32) -> Geometry {
    Geometry::rectangle(width, height)
}

fn hinge(a: BodyId, b: BodyId, at: Vector) -> HingeDef {
    HingeDef::new(a, b, at)
}

fn convex_kinds() -> Result<Vec<Geometry>, Error> {
    Ok(vec![
        ball(0.45),
        block(0.8, 0.6),
        block(0.5, 0.4).rounded(0.15),
        Geometry::capsule(1.0, 0.25),
        Geometry::segment([-0.3, 0.1], [0.3, -0.1]).rounded(0.2),
        Geometry::polygon(&[[-0.5, -0.2], [0.4, -0.3], [0.5, 0.1], [0.0, 0.5], [-0.4, 0.3]])?,
        ball(0.3).scaled([1.5, -1.0])?,
    ])
}

fn terrain_kinds() -> Result<Vec<Geometry>, Error> {
    let hill = |index: i32| xy(8.0 - 0.5 * index as f32, 0.3 * sin_cos(0.7 * index as f32).0);
    Ok(vec![
        Geometry::chain(&(0..33).map(hill).collect::<Vec<_>>())?,
        Geometry::chain_loop(&[[-5.0, 0.5], [-6.0, 9.0], [6.0, 9.0], [5.0, 0.5], [0.0, -0.5]])?,
        Geometry::segment([-9.0, 0.0], [9.0, -1.0]),
        Geometry::half_space([0.1, 1.0]),
        Geometry::tile_map(
            &[Tile::SOLID, Tile::LOWER_LEFT, Tile::PLATFORM, Tile::LOWER_RIGHT].repeat(4),
            16,
            0.6,
        )?,
    ])
}

fn field() -> Result<ShapeDef, Error> {
    Geometry::height_field(&[0.0; 24], 0.8).map(ShapeDef::new)
}

fn raise(mut field: ShapeMut<'_>, place: u32, height: f32) -> Result<(), Error> {
    field.set_heights(place, &[height; 2])
}

fn concave() -> Result<Geometry, Error> {
    Geometry::outline(&[[-0.8, -0.5], [0.8, -0.5], [0.7, 0.5], [0.1, -0.2], [-0.6, 0.6]], &[])
}
