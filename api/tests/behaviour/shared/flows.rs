//! Default water and wind: drag and lift by area, and waves.

use super::stage::*;
use super::*;

fn sea() -> WaterDef {
    WaterDef::new(xy(0.0, -5e3), Vector::splat(1e4))
}

fn wind(speed: f32) -> WaterDef {
    WaterDef::wind(Vector::ZERO, Vector::splat(1e4), xy(speed, 0.0))
}

fn with(mut world: World, water: WaterDef, body: BodyDef) -> (World, WaterId, BodyId) {
    let (water, body) = (world.add_water(water).unwrap(), world.spawn(body).unwrap());
    (world, water, body)
}

#[test]
fn anything_lighter_than_water_floats_at_its_draft_and_comes_to_rest() {
    let random = &mut Seeded(3);
    for geometry in convex_kinds().into_iter().chain([slab(4.0, 1.0, 2.0), ball(0.05), block(2.0, 0.05)]) {
        for density in [1.0, random.between(10.0, 200.0), random.between(300.0, 900.0)] {
            let def = loose(0.0, random.between(-3.0, 3.0), ShapeDef::new(geometry.clone()).density(density));
            let (mut world, water, body) =
                with(World::new(), sea(), def.rotation(turn(random.between(0.0, 3.0))));
            for _ in 0..3000 {
                world.step(DT).unwrap();
                assert!(position_of(&world, body).y < 5.0, "{geometry:?} of density {density} leaps");
            }
            let (velocity, spin) = (velocity_of(&world, body), spin_of(&world, body));
            assert!(
                velocity.length() < 0.15 && velocity.y.abs() + spin.abs() < 0.01,
                "{geometry:?} of density {density}: {velocity}"
            );
            let wet =
                world.water(water).unwrap().submerged_volume(body).unwrap() / geometry.volume().unwrap();
            assert_near(wet, f64::from(density) / 1000.0, 0.02);
        }
    }
}

#[test]
fn a_light_raft_bears_heavy_cargo_at_the_right_draft() {
    for (dt, cargo) in [(1.0 / 30.0, 80.0), (DT, 500.0), (1.0 / 240.0, 80.0)] {
        let (mut world, water, raft) =
            with(World::new(), sea(), loose(0.0, 0.25, slab(4.0, 0.5, 1.0)).mass(10.0).can_sleep(false));
        world.spawn(loose(0.0, 0.6, slab(1.0, 0.2, 1.0)).mass(cargo)).unwrap();
        (0..(12.0 / dt) as u32).for_each(|_| world.step(dt).unwrap());
        assert_near(
            1000.0 * world.water(water).unwrap().submerged_volume(raft).unwrap() / (cargo + 10.0),
            1.0,
            0.02,
        );
    }
}

#[test]
fn a_box_falls_at_the_speed_where_its_face_bears_its_weight() {
    let random = &mut Seeded(5);
    for _ in 0..12 {
        let (width, density, dt) =
            (random.between(0.1, 3.0), 10_f32.powf(random.between(0.0, 3.5)), random.between(0.005, 0.03));
        let speed = random.between(3.0, 12.0);
        let mass = 0.5 * density * width * speed * speed / 10.0;
        let def = loose(0.0, 0.0, slab(width, 0.4, 1.0)).mass(mass).locked_rotations(NO_TURNING);
        let (mut world, _, body) = with(World::new(), wind(0.0).density(density), def);
        for _ in 0..(6.0 / dt) as u32 {
            world.step(dt).unwrap();
            assert!(velocity_of(&world, body).y > -1.001 * speed);
        }
        assert_near(velocity_of(&world, body).y / speed, -1.0, 0.01);
    }
}

#[test]
fn wind_blows_a_light_crate_away_and_leaves_a_heavy_one() {
    let (mut world, _, heavy) = with(yard(), wind(8.0), crate_at(-3.0, 0.5).mass(2000.0));
    let light = world.spawn(crate_at(3.0, 0.5)).unwrap();
    run(&mut world, 3.0);
    assert!(!is_awake(&world, heavy) && (position_of(&world, heavy).x + 3.0).abs() < 1e-3);
    assert!(position_of(&world, light).x > 10.0);
}

#[test]
fn a_long_boat_goes_faster_forward_than_sideways_by_the_root_of_its_areas() {
    let speeds = [xy(1.0, 0.0), xy(0.0, 1.0)].map(|way| {
        let def = loose(0.0, -1e3, slab(9.0, 1.0, 1.0)).mass(1000.0).locked_rotations(NO_TURNING);
        let (mut world, _, boat) = with(space(), sea(), def);
        for _ in 0..300 {
            world.body_mut(boat).unwrap().apply_force(way * 40_500.0).unwrap();
            world.step(DT).unwrap();
        }
        velocity_of(&world, boat).dot(way)
    });
    assert_near(speeds[0], 9.0, 0.05);
    assert_near(speeds[1], 3.0, 0.05);
}

#[test]
fn a_wing_with_a_tail_glides_and_never_gains_energy() {
    let plate = |length: f32| ShapeDef::new(slab(length, 0.004, 1.0)).mass(0.0);
    let def = loose(0.0, 0.0, plate(0.3).rotation(tilt(0.08)))
        .shape(plate(0.12).offset(xy(-0.8, 0.0)))
        .mass_properties(MassProperties::new(1.0, even_inertia(0.05)))
        .velocity(xy(10.0, 0.0));
    for dt in [1.0 / 30.0, 1.0 / 120.0] {
        let (mut world, _, glider) = with(World::new(), wind(0.0), def.clone());
        let mut energy = 50.0;
        for _ in 0..(20.0 / dt) as u32 {
            world.step(dt).unwrap();
            let now = world.body(glider).unwrap().kinetic_energy() + 10.0 * position_of(&world, glider).y;
            assert!(now < energy + 0.02, "{now} after {energy}");
            energy = now;
        }
        let end = position_of(&world, glider);
        assert!(end.x > 150.0 && end.x > -8.0 * end.y, "{end}");
    }
}

#[test]
fn small_floats_ride_the_waves_and_long_ones_lie_across_them() {
    let waves = [Wave::new(0.4, 12.0), Wave::new(0.1, 7.0).direction(xy(-1.0, 0.0)).speed(2.0).phase(1.0)];
    let (mut world, water, buoy) = with(
        World::new(),
        sea().waves(waves),
        loose(0.0, 0.0, ball(0.2)).mass(500.0 * ball(0.2).volume().unwrap()),
    );
    let ship = world.spawn(loose(200.0, 0.0, ShapeDef::new(slab(80.0, 4.0, 10.0)).density(500.0))).unwrap();
    run(&mut world, 4.0);
    let mut highest: f64 = 0.0;
    for _ in 0..600 {
        world.step(DT).unwrap();
        let (water, at) = (world.water(water).unwrap(), position_of(&world, buoy));
        let (time, tau) = (water.time(), std::f64::consts::TAU);
        let height = 0.4 * (tau * (at.x - (120.0 / tau).sqrt() * time) / 12.0).sin()
            + 0.1 * (tau * (-at.x - 2.0 * time) / 7.0 + 1.0).sin();
        assert_near(water.surface_at(at).unwrap().y, height, 1e-4);
        assert_near(at.y, height, 0.06);
        assert_near(position_of(&world, ship).y, 0.0, 0.02);
        highest = highest.max(at.y);
    }
    assert!(highest > 0.4 && is_awake(&world, ship));
}
