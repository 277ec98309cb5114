//! mint's types as arguments.
#![cfg(all(feature = "mint", feature = "d2", feature = "d3"))]

use rockslide::{d2, d3};

#[test]
fn mint_types_mean_what_arrays_do() {
    let flat = d2::BodyDef::dynamic();
    assert_eq!(
        flat.clone().at(mint::Point2 { x: 1.0_f64, y: 2.0 }).velocity(mint::Vector2 { x: 3.0_f32, y: 4.0 }),
        flat.at([1.0, 2.0]).velocity([3.0, 4.0])
    );
    let (solid, axis) = (d3::BodyDef::dynamic(), mint::Vector3 { x: 0.0_f32, y: 0.6, z: 0.0 });
    assert_eq!(
        solid.clone().rotation(mint::Quaternion { v: axis, s: 0.8 }).angular_velocity(axis),
        solid.rotation(d3::Quat::from_xyzw(0.0, 0.6, 0.0, 0.8)).angular_velocity([0.0, 0.6, 0.0])
    );
}
