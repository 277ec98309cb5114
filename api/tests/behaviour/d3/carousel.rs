//! What characters do in 3D alone.

use std::f32::consts::FRAC_PI_2;

use super::shared::run;
use super::*;

#[test]
fn turning_platform_carries_a_character_round_its_circle() {
    let mut world = World::new();
    let disc = BodyDef::kinematic().at([0.0, -0.5, 0.0]).angular_velocity([0.0, FRAC_PI_2, 0.0]);
    world.spawn(disc.shape(block(10.0, 1.0))).unwrap();
    let rider = world.add_character(CharacterDef::new([3.0, 0.92, 0.0])).unwrap();
    run(&mut world, 5.0);
    let rider = world.character(rider).unwrap();
    assert!(rider.position().abs_diff_eq(DVec3::new(0.0, 0.92, -3.0), 2e-3), "{}", rider.position());
    assert!(rider.ground_velocity().abs_diff_eq(Vec3::NEG_X * 3.0 * FRAC_PI_2, 0.01));
}
