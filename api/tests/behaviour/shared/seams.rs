//! Nothing snags, hops or veers where the floor is made of pieces.

use super::stage::*;
use super::*;

fn icy(geometry: impl Into<ShapeDef>) -> ShapeDef {
    geometry.into().friction(0.0)
}

#[test]
fn a_crate_slides_over_flush_tiles() {
    for (one_body, speed) in [(false, 5.0), (true, 5.0), (false, 0.7), (false, 23.0)] {
        let mut world = World::new();
        let ground = world.spawn(BodyDef::fixed()).unwrap();
        for at in (0..100).map(|tile| xy(tile as f32, -0.5)) {
            match one_body {
                true => _ = world.add_shape(ground, icy(unit_box()).offset(at)).unwrap(),
                false => _ = world.spawn(BodyDef::fixed().at(at).shape(icy(unit_box()))).unwrap(),
            }
        }
        let body = world.spawn(loose(0.0, 0.5, icy(unit_box())).velocity(xy(speed, 0.0))).unwrap();
        for _ in 0..((98.0 / speed / DT) as u32).min(1200) {
            world.step(DT).unwrap();
            assert_near(velocity_of(&world, body).x, speed.into(), 0.05);
            assert_near(position_of(&world, body).y, 0.5, 0.01);
            assert_near(angle_of(&world, body), 0.0, 0.01);
        }
    }
}

#[test]
fn a_crate_keeps_its_speed_where_the_floor_bends_down() {
    for speed in [1.0, 5.0, 30.0] {
        let mut world = World::new();
        let drop = 200.0 * 5f32.to_radians().tan();
        world.spawn(solid(0.0, 0.0, icy(terrain(&[[-5.0, 0.0], [0.0, 0.0], [200.0, -drop]])))).unwrap();
        let body = world.spawn(loose(-2.0, 0.5, icy(unit_box())).velocity(xy(speed, 0.0))).unwrap();
        let mut fastest = speed;
        for _ in 0..240 {
            world.step(DT).unwrap();
            assert!(
                velocity_of(&world, body).x > fastest - 1e-3,
                "{} after {fastest}",
                velocity_of(&world, body)
            );
            fastest = fastest.max(velocity_of(&world, body).x);
        }
        assert!(fastest > speed + 0.5);
    }
}

#[test]
fn a_ball_rolls_straight_down_a_ramp_of_many_pieces() {
    let (sin, cos) = 20f32.to_radians().sin_cos();
    let profile: Vec<_> = (-2..30).map(|cell| [0.5 * cos * cell as f32, -0.5 * sin * cell as f32]).collect();
    let mut world = World::new();
    world.spawn(solid(0.0, 0.0, terrain(&profile))).unwrap();
    let body = world.spawn(loose(0.25 * sin, 0.25 * cos, ball(0.25))).unwrap();
    run(&mut world, 2.5);
    assert_near(velocity_of(&world, body).length(), 25.0 * f64::from(sin) / (1.0 + BALL_INERTIA), 0.06);
    let at = position_of(&world, body);
    assert_near(at.distance(place(at.x, at.y)), 0.0, 0.01);
}

/// The def of a body once it has come to rest on a plain floor.
pub fn settled(def: BodyDef) -> BodyDef {
    let mut world = yard();
    let body = world.spawn(def).unwrap();
    run(&mut world, 8.0);
    let def = world.body(body).unwrap().def();
    let height = def.position.y;
    def.at(place(0.0, height)).angular_velocity(about_z(0.0)).awake(true)
}

/// The most that a body's velocity and height stray as it slides without friction for up to 50 m.
pub fn strays(floor: &BodyDef, def: &BodyDef, velocity: Vector) -> (f32, f64) {
    let (mut world, mut def) = (World::new(), def.clone().velocity(velocity));
    def.shapes[0].material = Material::default().friction(0.0);
    world.spawn(floor).unwrap();
    let body = world.spawn(def).unwrap();
    let height = |world: &World| world.body(body).unwrap().center_of_mass().y;
    let (start, mut worst) = (height(&world), (0f32, 0f64));
    for _ in 0..((50.0 / velocity.length() / DT) as u32).min(120) {
        world.step(DT).unwrap();
        worst = (
            worst.0.max(velocity_of(&world, body).distance(velocity)),
            worst.1.max((height(&world) - start).abs()),
        );
    }
    worst
}

#[test]
fn every_convex_shape_slides_over_terrain_at_any_speed() {
    let profile: Vec<_> = (-10..120).map(|x| [x as f32 * 0.5, 0.0]).collect();
    let (floor, mut faults) = (solid(0.0, 0.0, terrain(&profile)), Faults::default());
    for (kind, geometry) in convex_kinds().iter().enumerate() {
        for angle in [0.0, std::f32::consts::FRAC_PI_2] {
            let def = settled(loose(0.0, 1.1, geometry).rotation(tilt(angle)));
            for speed in [0.4, 3.0, 17.0, 70.0, 380.0] {
                let (jolt, hop) = strays(&floor, &def, xy(speed, 0.0));
                faults.check(jolt < 0.05 && hop < 0.005, || {
                    format!("kind {kind} at {angle}, {speed} m/s: {jolt}, {hop}")
                });
            }
        }
    }
    faults.assert_none();
}

#[test]
fn a_pile_comes_to_rest_in_a_valley() {
    let profile: Vec<_> = (-12..=12).map(|x| [x as f32 * 0.4, (x * x) as f32 * 0.03]).collect();
    let mut world = World::new();
    world.spawn(solid(0.0, 0.0, terrain(&profile))).unwrap();
    for (index, geometry) in convex_kinds().iter().cycle().take(10).enumerate() {
        let shape = ShapeDef::new(geometry.scaled(Vector::splat(0.3)).unwrap()).rolling_resistance(0.3);
        world.spawn(loose(0.7 * index as f32 - 3.0, 2.6, shape).rotation(tilt(index as f32))).unwrap();
    }
    run(&mut world, 12.0);
    assert!(world.bodies().skip(1).all(|body| body.center_of_mass().y > 0.0));
    assert_eq!(world.counters().awake_bodies, 0);
}

#[test]
fn moving_terrain_carries_its_load() {
    let mut world = World::new();
    let lift = solid(0.0, 0.0, terrain(&[[-3.0, 0.0], [0.2, 0.0], [3.0, 0.0]])).kind(BodyKind::Kinematic);
    world.spawn(lift.velocity(xy(1.0, 1.0))).unwrap();
    let body = world.spawn(crate_at(0.0, 0.5).velocity(xy(1.0, 1.0))).unwrap();
    run(&mut world, 3.0);
    assert_near(position_of(&world, body).distance(place(3.0, 3.5)), 0.0, 0.01);
}
