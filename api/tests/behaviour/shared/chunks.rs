//! Terrain that is made of several shapes is as smooth as one.

use super::seams::{settled, strays};
use super::stage::*;
use super::*;

/// A level floor of pieces 4 m long, which are terrain where `is_terrain` says so and boxes elsewhere.
fn chunks(is_terrain: impl Fn(usize) -> bool) -> BodyDef {
    (0..14).fold(BodyDef::fixed(), |floor, chunk| {
        let piece = match is_terrain(chunk) {
            true => ShapeDef::new(terrain(&[[-2.0, 0.0], [0.3, 0.0], [2.0, 0.0]]))
                .offset(xy(4.0 * chunk as f32, 0.0)),
            false => ShapeDef::new(block(4.0, 1.0)).offset(xy(4.0 * chunk as f32, -0.5)),
        };
        floor.shape(piece)
    })
}

/// The most that any convex shape strays on each floor must be what it may on one piece of terrain.
pub fn assert_seamless(floors: &[BodyDef]) {
    let mut faults = Faults::default();
    for (kind, geometry) in convex_kinds().iter().enumerate() {
        for (angle, scale) in [(0.0, 1.0), (std::f32::consts::FRAC_PI_2, 1.0), (0.0, 0.2)] {
            let def = settled(
                loose(0.0, 1.1 * scale, geometry.scaled(Vector::splat(scale)).unwrap()).rotation(tilt(angle)),
            );
            for (index, floor) in floors.iter().enumerate() {
                for speed in [1.7, 8.0, 23.0, 70.0] {
                    let (jolt, hop) = strays(floor, &def, xy(speed, 0.0));
                    faults.check(jolt < 0.05 && hop < 0.005, || {
                        format!("floor {index}, kind {kind} x {scale} at {angle}, {speed} m/s: {jolt}, {hop}")
                    });
                }
            }
        }
    }
    faults.assert_none();
}

#[test]
fn every_convex_shape_slides_from_one_piece_of_terrain_to_the_next() {
    assert_seamless(&[chunks(|_| true)]);
}

#[test]
fn every_convex_shape_slides_between_terrain_and_boxes() {
    assert_seamless(&[chunks(|chunk| chunk % 2 == 0), chunks(|_| false)]);
}

#[test]
fn a_ball_keeps_its_course_where_the_next_piece_rises_or_barely_falls() {
    let mut faults = Faults::default();
    for slope in [-0.02, 0.02, 0.1, 0.3] {
        for phase in 0..8 {
            let profile = [[-5.0, 0.0], [0.0, 0.0], [20.0, 20.0 * slope]];
            let leaving = |pieces: &[&[[f32; 2]]]| {
                let mut world = World::new();
                pieces.iter().for_each(|piece| _ = world.spawn(solid(0.0, 0.0, terrain(piece))).unwrap());
                let ball = loose(-2.0 - phase as f32 * DT, 0.5, ShapeDef::new(ball(0.5)).friction(0.0));
                let body = world.spawn(ball.velocity(xy(8.0, 0.0))).unwrap();
                run(&mut world, 0.35);
                velocity_of(&world, body)
            };
            let (whole, cut) = (leaving(&[&profile]), leaving(&[&profile[..2], &profile[1..]]));
            faults.check(whole.distance(cut) < 0.1, || {
                format!("slope {slope}, phase {phase}: {cut} for {whole}")
            });
        }
    }
    faults.assert_none();
}

#[test]
fn a_ball_just_past_the_end_of_terrain_rolls_off() {
    for radius in [0.05, 0.5, 3.0] {
        let mut world = World::new();
        world.spawn(solid(0.0, 0.0, terrain(&[[-5.0, 0.0], [0.0, 0.0]]))).unwrap();
        let body = world.spawn(loose(0.1 * radius, radius, ball(radius))).unwrap();
        run(&mut world, 8.0);
        assert!(position_of(&world, body).y < f64::from(-radius), "{radius}");
    }
}

#[test]
fn a_ball_that_falls_outside_the_crease_of_a_room_does_not_hang() {
    let (mut faults, mut random) = (Faults::default(), Seeded(34));
    for trial in 0..60 {
        let (radius, mut world) = ([0.05, 0.2, 1.0][trial % 3], World::new());
        world.spawn(solid(0.0, 0.0, terrain(&[[0.0, 3.0], [0.0, 0.0], [5.0, 0.0]]))).unwrap();
        let (aside, speed) = (radius * random.between(0.1, 0.95), random.between(0.0, 30.0));
        let body = world.spawn(loose(-aside, 1.9, ball(radius)).velocity(xy(0.0, -speed))).unwrap();
        run(&mut world, 2.0);
        let (height, speed) = (position_of(&world, body).y, velocity_of(&world, body).y.abs());
        faults.check(height < -2.0 || speed < 0.1, || {
            format!("{radius}, {aside} outside: {speed} m/s at {height}")
        });
    }
    faults.assert_none();
}
