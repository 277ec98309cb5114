//! The 2D vocabulary of the shared tests, and the calls of 2D alone.

#[path = "shared/floats.rs"]
mod floats;

use floats::{TINY, compare, same_in_every_mode};
use rockslide::d2::{DVec2 as Position, Vec2 as Vector, *};

const SLANT: Vector = Vector::new(0.3, 0.7);
const TURN: f32 = 0.7;
const SPIN: f32 = 1.3;

fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y)
}

fn block(side: f32) -> Geometry {
    Geometry::rectangle(side, side)
}

fn hinge(a: BodyId, b: BodyId, anchor: Vector) -> HingeDef {
    HingeDef::new(a, b, anchor)
}

#[test]
fn floats_of_constructors() {
    let points = [[0.1, 0.3], [1.7, 0.1], [1.3, 0.9], [0.7, 1.9]].map(Vec2::from);
    same_in_every_mode!(
        (
            Geometry::circle(TINY),
            Geometry::segment(SLANT, [1.1, 0.1]),
            Geometry::capsule(1.7, 0.03).rounded(0.7)
        ),
        (Geometry::polygon(&points), Geometry::decompose(&points)),
        (Geometry::chain(&points), Geometry::chain_loop(&points)),
        Geometry::chain_with_ghosts(&points[..3], None, Some(points[3])),
        (SoftBodyDef::outline(&points), SoftBodyDef::triangle_mesh(&points, &[[0, 1, 2], [0, 2, 3]])),
        BodyDef::dynamic().rotation(0.1f64).angular_velocity(0.7f64),
    );
}
