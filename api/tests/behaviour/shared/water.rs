//! Floating, sinking and drifting.

use super::super::plane::{about_z, z_part};
use super::kinds::{Position, Vector, convex_kinds, turn};
use super::*;

/// A wide, deep sea with its surface at y = 0. It is as dense as a default shape, and drags only by its rates.
fn sea() -> WaterDef {
    WaterDef::new(xy(0.0, -100.0), Vector::splat(200.0))
        .density(1.0)
        .drag_coefficient(0.0)
        .linear_drag(2.0)
        .angular_drag(2.0)
}

fn afloat(water: WaterDef, body: BodyDef) -> (World, WaterId, BodyId) {
    let mut world = World::new();
    let (water, body) = (world.add_water(water).unwrap(), world.spawn(body).unwrap());
    (world, water, body)
}

fn made_of(geometry: Geometry, density: f32, y: f32) -> BodyDef {
    BodyDef::dynamic().at(xy(0.0, y)).shape(ShapeDef::new(geometry).density(density))
}

/// Where a body's own y axis points, along the world's.
fn uprightness(world: &World, body: BodyId) -> f32 {
    let body = world.body(body).unwrap();
    (body.point_to_world(xy(0.0, 1.0)) - body.position()).y as f32
}

#[test]
fn ball_and_box_of_half_the_density_float_half_under_and_sleep() {
    for geometry in [ball(0.5), block(1.0, 1.0), block(2.0, 0.5)] {
        let (mut world, _, body) = afloat(sea(), made_of(geometry, 0.5, 1.0));
        run(&mut world, 10.0);
        assert_near(world.body(body).unwrap().position().y, 0.0, 0.01);
        assert!(!world.body(body).unwrap().is_awake());
    }
}

#[test]
fn every_kind_of_shape_displaces_its_own_mass() {
    for geometry in convex_kinds() {
        for density in [0.001, 0.3, 0.9] {
            let def = made_of(geometry.clone(), density * 1000.0, 1.0).rotation(turn(0.7)).can_sleep(false);
            let (mut world, water, body) = afloat(sea().density(1000.0), def);
            run(&mut world, 20.0);
            let displaced = 1000.0 * world.water(water).unwrap().submerged_volume(body).unwrap();
            assert_near(displaced / world.body(body).unwrap().mass(), 1.0, 0.01);
        }
    }
}

#[test]
fn sheet_with_next_to_no_draft_lies_still_and_sleeps() {
    for density in [1e-4, 1e-3, 0.01, 0.1] {
        let (mut world, _, sheet) =
            afloat(sea(), made_of(block(2.0, 0.02), density, 1.0).rotation(turn(0.7)));
        run(&mut world, 10.0);
        assert!(!world.body(sheet).unwrap().is_awake(), "at a density of {density}");
        assert_near(world.body(sheet).unwrap().position().y, 0.01, 0.005);
    }
}

#[test]
fn plank_rights_itself() {
    let (mut world, _, plank) = afloat(sea(), made_of(block(3.0, 0.2), 0.5, 0.0).rotation(turn(1.0)));
    assert!(uprightness(&world, plank) < 0.7);
    run(&mut world, 10.0);
    assert_near(uprightness(&world, plank), 1.0, 1e-3);
}

#[test]
fn neutral_body_reaches_the_speed_of_the_current_from_below() {
    for drag in [2.0, 50.0, 1e4, 1e9] {
        let river = sea().current(xy(3.0, 0.0)).linear_drag(drag);
        let (mut world, _, body) = afloat(river, made_of(block(1.0, 1.0), 1.0, -5.0));
        let mut speed = 0.0;
        for _ in 0..300 {
            world.step(DT).unwrap();
            let now = world.body(body).unwrap().velocity().x;
            assert!(now >= speed - 1e-6 && now <= 3.0 + 1e-6, "{now} after {speed}");
            speed = now;
        }
        assert_near(speed, 3.0, 1e-3);
        assert_near(world.body(body).unwrap().position().y, -5.0, 1e-3);
    }
}

#[test]
fn stone_sinks_at_the_speed_where_drag_carries_its_wet_weight() {
    for drag in [2.0, 20.0] {
        let (mut world, _, stone) = afloat(sea().linear_drag(drag), made_of(ball(0.5), 4.0, -2.0));
        run(&mut world, 5.0);
        assert_near(world.body(stone).unwrap().velocity().y * drag, -7.5, 0.01);
    }
}

#[test]
fn angular_drag_slows_a_spin_and_never_reverses_it() {
    for (drag, left) in [(0.0, 1.0), (1.0, (-1.0f64).exp()), (1e6, 0.0)] {
        let def = made_of(ball(0.5), 1.0, -5.0).angular_velocity(about_z(4.0));
        let (mut world, _, body) = afloat(sea().angular_drag(drag), def);
        for _ in 0..60 {
            world.step(DT).unwrap();
            assert!(z_part(world.body(body).unwrap().angular_velocity()) >= -1e-5);
        }
        assert_near(z_part(world.body(body).unwrap().angular_velocity()), 4.0 * left, 0.02);
    }
}

#[test]
fn wind_carries_a_body_and_does_not_lift_it() {
    let wind = WaterDef::wind(Vector::ZERO, Vector::splat(200.0), xy(5.0, 0.0))
        .drag_coefficient(0.0)
        .linear_drag(1.0);
    let (mut world, _, body) = afloat(wind, crate_at(0.0, 50.0));
    run(&mut world, 8.0);
    assert_near(world.body(body).unwrap().velocity().x, 5.0, 0.01);
    assert_near(world.body(body).unwrap().velocity().y, -10.0, 0.01);
}

#[test]
fn raft_sinks_by_the_weight_of_its_cargo() {
    let (mut world, water, raft) = afloat(sea(), made_of(block(4.0, 0.5), 0.1, 0.2).can_sleep(false));
    world.spawn(crate_at(0.0, 1.0)).unwrap();
    run(&mut world, 25.0);
    let expected = world.body(raft).unwrap().mass() + 1.0;
    assert_near(world.water(water).unwrap().submerged_volume(raft).unwrap() / expected, 1.0, 0.01);
}

#[test]
fn bobbing_without_drag_gains_no_energy() {
    for (geometry, density) in
        [(ball(0.5), 0.5), (ball(0.05), 0.01), (block(2.0, 0.02), 0.1), (block(1.0, 1.0), 1e-4)]
    {
        for dt in [1.0 / 20.0, DT] {
            let still = sea().linear_drag(0.0).angular_drag(0.0);
            let (mut world, _, body) =
                afloat(still, made_of(geometry.clone(), density, 1.0).rotation(turn(0.2)));
            for _ in 0..1200 {
                world.step(dt).unwrap();
                let height = world.body(body).unwrap().position().y;
                assert!(height <= 1.01, "{geometry:?} of density {density} rose to {height} at {dt}");
            }
        }
    }
}

#[test]
fn volumes_side_by_side_act_as_one() {
    let half = |x: f32| sea().at(xy(x, -100.0));
    for geometry in convex_kinds() {
        let (mut world, whole, body) = afloat(sea(), made_of(geometry, 0.5, 0.1).rotation(turn(0.4)));
        let halves = [half(-99.8), half(100.2)].map(|def| world.add_water(def).unwrap());
        let wet = |water| world.water(water).unwrap().submerged_volume(body).unwrap();
        assert_near((wet(halves[0]) + wet(halves[1])) / wet(whole), 1.0, 1e-4);
    }
}

#[test]
fn body_beside_below_or_filtered_out_of_the_water_falls_freely() {
    let mut world = World::new();
    world.add_water(WaterDef::new(Vector::ZERO, Vector::splat(10.0)).layer_mask(1)).unwrap();
    let on_layer = BodyDef::dynamic().shape(ShapeDef::new(ball(0.5)).layer(3));
    let sensor = BodyDef::dynamic().at(xy(2.0, 0.0)).shape(ShapeDef::new(ball(0.5)).sensor(true));
    let bodies =
        [crate_at(5.6, 0.0), crate_at(0.0, -5.6), on_layer, sensor].map(|def| world.spawn(def).unwrap());
    run(&mut world, 0.5);
    for body in bodies {
        assert_near(world.body(body).unwrap().velocity().y, -5.0, 1e-3);
    }
}

#[test]
fn surface_of_a_deep_sea_far_from_the_origin_is_sharp() {
    let surface = Position::X * 1e8 + Position::Y * 0.123;
    let ocean = sea().at(surface - Position::Y * 5e5).size(Vector::splat(1e6));
    let (mut world, water, body) =
        afloat(ocean, made_of(block(0.2, 0.02), 0.5, 0.0).at(surface).can_sleep(false));
    run(&mut world, 3.0);
    assert_near(world.body(body).unwrap().position().y, 0.123, 1e-4);
    let water = world.water(water).unwrap();
    assert_eq!([-1e-3, 1e-3].map(|y| water.contains(surface + Position::Y * y).unwrap()), [true, false]);
}

#[test]
fn sleeper_wakes_when_water_comes_rises_and_goes() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let body = world.spawn(made_of(block(2.0, 1.0), 0.5, 0.5)).unwrap();
    let settle_at = |world: &mut World, height: f64| {
        run(world, 10.0);
        assert!(!world.body(body).unwrap().is_awake());
        assert_near(world.body(body).unwrap().position().y, height, 0.02);
    };
    settle_at(&mut world, 0.5);
    let water = world.add_water(sea().at(xy(0.0, -98.0))).unwrap();
    settle_at(&mut world, 2.0);
    world.water_mut(water).unwrap().set_position(xy(0.0, -97.0)).unwrap();
    settle_at(&mut world, 3.0);
    assert!(world.remove_water(water) && !world.remove_water(water));
    settle_at(&mut world, 0.5);
    assert!(matches!(world.water(water), Err(Error::Stale { .. })));
}

#[test]
fn bad_water_is_refused_by_name_and_changes_nothing() {
    let (mut world, water, _) = afloat(sea(), crate_at(0.0, 0.0));
    let before = world.state_hash();
    for (def, name) in [
        (sea().at(xy(f32::NAN, 0.0)), "position"),
        (sea().rotation(turn(f32::NAN)), "rotation"),
        (sea().size(Vector::ZERO), "size"),
        (sea().size(Vector::INFINITY), "size"),
        (sea().density(-1.0), "density"),
        (sea().linear_drag(-1.0), "linear_drag"),
        (sea().angular_drag(f32::NAN), "angular_drag"),
        (sea().current(xy(1e6, 0.0)), "current"),
        (sea().drag_coefficient(-1.0), "drag_coefficient"),
        (sea().waves([Wave::new(-1.0, 9.0)]), "amplitude"),
        (sea().waves([Wave::new(0.0, 0.0)]), "wavelength"),
        (sea().waves([Wave::new(1.0, 9.0).direction(xy(0.0, 1.0))]), "direction"),
        (sea().waves([Wave::new(1.0, 9.0).speed(f32::NAN)]), "speed"),
        (sea().waves(std::iter::repeat(Wave::default())), "number of waves"),
    ] {
        assert!(world.add_water(def).unwrap_err().to_string().contains(name));
        assert!(world.water_mut(water).unwrap().set_def(def).unwrap_err().to_string().contains(name));
    }
    assert!(world.water(water).unwrap().contains(xy(f32::NAN, 0.0)).is_err());
    assert_eq!(world.state_hash(), before);
    assert_eq!(world.waters().map(|water| water.def()).collect::<Vec<_>>(), [sea()]);
}

#[test]
fn extreme_water_leaves_every_body_finite() {
    for (size, density) in [(1e-3, 1e-9), (1e-3, 1e20), (1.0, 1.0), (1e4, 1e-20), (1e4, 1e9)] {
        let fierce = WaterDef::new(xy(0.0, -1e6), Vector::splat(2e6)).current(xy(1e5, 0.0));
        let fierce = fierce.density(1e12).linear_drag(1e9).angular_drag(1e9);
        let (mut world, _, body) =
            afloat(fierce, made_of(block(size, size), density, 0.0).rotation(turn(0.3)));
        for dt in [1e-5, DT, 10.0, DT] {
            world.step(dt).unwrap();
            let body = world.body(body).unwrap();
            assert!(body.is_enabled() && body.velocity().is_finite() && body.position().is_finite());
        }
    }
}

#[test]
fn floating_gives_the_same_bits_on_any_number_of_threads() {
    let hashes = [1, 3].map(|threads| {
        let mut world = World::with_settings(Settings::default().threads(threads)).unwrap();
        for x in [-50.0, 50.0] {
            world
                .add_water(WaterDef::new(xy(x, -50.0), Vector::splat(100.0)).current(xy(-0.02 * x, 0.0)))
                .unwrap();
        }
        for (index, geometry) in (0..400).zip(convex_kinds().iter().cycle()) {
            let at = xy((index % 40) as f32 * 2.5 - 50.0, (index / 40) as f32 * -2.5);
            world.spawn(made_of(geometry.clone(), 0.6, 0.0).at(at).rotation(turn(index as f32))).unwrap();
        }
        run(&mut world, 0.5);
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn water_is_counted_and_draws_its_box_and_current() {
    struct Lines(Vec<[Position; 2]>);
    impl DebugDraw for Lines {
        fn line(&mut self, from: Position, to: Position, _: Color) {
            self.0.push([from, to]);
        }
    }
    let (mut world, mut lines) = (World::new(), Lines(Vec::new()));
    world.add_water(WaterDef::new(Vector::ZERO, Vector::splat(4.0)).current(xy(1.0, 0.0))).unwrap();
    world.debug_draw(DrawOptions::default().wireframes(true), &mut lines).unwrap();
    assert!(lines.0.is_empty());
    world.debug_draw(DrawOptions::default().systems(true), &mut lines).unwrap();
    assert_eq!(lines.0.pop(), Some([Position::ZERO, Position::X]));
    assert!(matches!(lines.0.len(), 4 | 12));
    assert!(lines.0.iter().flatten().all(|corner| corner.abs() == Position::splat(2.0)));
    assert_eq!(world.counters().waters, 1);
}

#[test]
fn water_blasts_and_shattering_survive_snapshots_bytes_and_recordings() {
    let (mut world, water, body) = afloat(sea(), made_of(block(2.0, 0.5), 0.4, 0.3).rotation(turn(0.3)));
    rollback::assert_survives(&mut world, 16, |world| {
        match world.steps() {
            2 => world.water_mut(water).unwrap().set_current(xy(1.0, 0.0)).unwrap(),
            4 => world.explode(ExplosionDef::new(xy(-2.0, 0.0), 1.0, 1.0).falloff(3.0)).unwrap(),
            6 => {
                let half = |x: f32| PieceDef::new(block(1.0, 0.5)).offset(xy(x, 0.0));
                world.shatter(body, [half(-0.5), half(0.5)], &mut Vec::new()).unwrap();
            }
            9 => assert!(world.remove_water(water)),
            11 => {
                _ = world
                    .add_water(sea().density(3.0).drag_coefficient(1.0).waves([Wave::new(0.3, 5.0)]))
                    .unwrap()
            }
            _ => {}
        }
        world.step(DT).unwrap();
    });
}
