//! Characters that are told only where to walk.

use super::super::super::joints::hinge;
use super::super::stage::{Seeded, slab};
use super::*;

/// The height, the steps in the air and the level way of a jump at 4 m/s, seen from the first body.
fn jump(game: &mut Game) -> (f64, u32, f64) {
    game.stroll(xy(0.0, 0.0), 0.2, |_| {});
    let place = |game: &Game| game.hero().position() - game.body(0).position();
    let (start, mut highest, mut steps) = (place(game), 0.0_f64, 0);
    game.hero_mut().walk(xy(0.0, 4.0)).unwrap();
    while !game.hero().is_grounded() && steps < 1000 {
        game.world.step(game.dt).unwrap();
        (highest, steps) = (highest.max(place(game).y - start.y), steps + 1);
    }
    game.stroll(xy(0.0, 0.0), 0.2, |game| assert!(game.hero().is_grounded()));
    (highest, steps, place(game).distance(start))
}

#[test]
fn a_jump_is_the_same_from_any_ground_that_moves_evenly() {
    for rate in RATES {
        for velocity in [xy(0.0, 0.0), xy(0.0, -4.0), xy(0.0, 10.0), xy(30.0, 0.0), xy(-7.0, 3.0)] {
            let lift = BodyDef::kinematic().at(xy(0.0, -0.25)).velocity(velocity).shape(block(4.0, 0.5));
            let (height, steps, miss) = jump(&mut Game::among([lift]).at_rate(rate));
            assert_near(height, 0.79, 0.02);
            assert_near(steps, 0.8 * f64::from(rate), 1.5);
            assert!(miss < 2e-3, "{miss} off from {velocity} at {rate} Hz");
        }
    }
}

#[test]
fn a_character_interpolates_and_reports_its_velocity_as_any_body_does() {
    for moves_by in [false, true] {
        let mut game = Game::among([BodyDef::kinematic()
            .at(xy(0.0, -0.5))
            .velocity(xy(1.0, 0.0))
            .shape(block(40.0, 1.0))]);
        for _ in 0..20 {
            let before = game.hero().position();
            if moves_by {
                game.walk(3.0, DT)
            } else {
                game.stroll(xy(3.0, 0.0), DT, |_| {})
            }
            let (halfway, _) = game.body(1).interpolated_pose(0.5);
            assert_near(halfway.x - before.x, 2.0 * f64::from(DT), 1e-5);
            assert_near(game.body(1).velocity().x, 4.0, 1e-3);
            let moved = *game.world.events().moved().last().unwrap();
            assert!(
                moved.previous_position.distance(before) < 1e-6 && moved.position == game.hero().position()
            );
        }
    }
}

#[test]
fn a_character_crosses_a_plank_bridge_at_its_own_speed_and_weighs_it_down() {
    for (rate, mass) in [(30.0, 20.0), (60.0, 5.0), (60.0, 0.1), (144.0, 20.0)] {
        let mut game = Game::with(
            CharacterDef::new(xy(-1.0, 0.92)),
            [ledge(-20.0, 1.0).at(xy(-10.0, -0.5)), ledge(0.0, 1.0).at(xy(20.0, -0.5))],
        )
        .at_rate(rate);
        let [mut last, far] = [0, 1].map(|place| game.body(place).id());
        for plank in 0..=20 {
            let def = BodyDef::dynamic()
                .at(xy(0.25 + 0.5 * plank as f32, -0.05))
                .mass(mass)
                .shape(slab(0.48, 0.1, 2.0));
            let next = if plank < 20 { game.world.spawn(def).unwrap() } else { far };
            game.world.add_joint(hinge(last, next, xy(0.5 * plank as f32, -0.05))).unwrap();
            last = next;
        }
        game.stroll(xy(0.0, 0.0), 2.0, |_| {});
        let (mut x, mut load) = (game.hero().position().x, 0.0_f32);
        game.stroll(xy(3.0, 0.0), 4.0, |game| {
            let now = game.hero().position().x;
            assert!(
                (((now - x) * f64::from(rate)) - 3.0).abs() < 0.3 && game.hero().is_grounded(),
                "at {now} from {x}, on {mass} kg at {rate} Hz"
            );
            let ends = [0, 20].map(|place| game.world.joints().nth(place).unwrap().force().y.abs());
            (x, load) = (now, load + (ends[0] + ends[1] - 200.0 * mass) * game.dt);
        });
        assert_near(load / 800.0, 10.0 / 3.0, 0.3);
    }
}

#[test]
fn a_character_drops_through_a_one_way_platform_and_no_other() {
    for def in [BodyDef::fixed(), BodyDef::kinematic(), BodyDef::kinematic().velocity(xy(0.1, 0.3))] {
        let shelf =
            def.at(xy(0.0, 2.9)).shape(ShapeDef::new(block(4.0, 0.2)).one_way(xy(0.0, 1.0)).surface(4));
        let mut game = Game::with(CharacterDef::new(xy(0.0, 5.0)), [floor(), shelf]);
        game.stroll(xy(0.0, 0.0), 2.0, |_| {});
        assert_eq!(game.hero().ground().unwrap().surface, 4);
        assert!(game.hero_mut().drop_through().unwrap());
        game.stroll(xy(0.0, 0.0), 1.5, |_| {});
        assert_near(game.hero().position().y, STANDING, 1e-3);
        assert!(!game.hero_mut().drop_through().unwrap());

        game.stroll(xy(0.0, 11.0), 2.0, |_| {});
        assert_eq!(game.hero().ground().map(|ground| ground.body), Some(game.body(1).id()));
    }
}

#[test]
fn a_character_floats_and_stands_on_a_light_raft() {
    let mut game = Game::with(
        CharacterDef::new(xy(0.0, 2.0)),
        [BodyDef::dynamic().at(xy(0.0, 0.25)).shape(slab(4.0, 0.5, 4.0))],
    );
    let water = game.world.add_water(WaterDef::new(xy(0.0, -50.0), xy(0.0, 0.0).map(|_| 100.0))).unwrap();
    let wet = |game: &Game, place: usize| {
        1000.0 * game.world.water(water).unwrap().submerged_volume(game.body(place).id()).unwrap()
    };
    game.stroll(xy(0.0, 0.0), 8.0, |_| {});
    assert_near(wet(&game, 0) / (80.0 + game.body(0).mass()), 1.0, 0.05);
    assert!(game.hero().is_grounded() && game.world.counters().awake_bodies == 0);
    game.hero_mut().teleport(xy(20.0, 2.0)).unwrap();
    game.stroll(xy(0.0, 0.0), 10.0, |_| {});
    assert_near(wet(&game, 1) / Geometry::capsule(1.8, 0.4).volume().unwrap(), 750.0, 20.0);
}

#[test]
fn a_sleeping_character_falls_when_its_ground_goes_and_a_kinematic_one_is_not_shoved() {
    for kind in [BodyKind::Dynamic, BodyKind::Kinematic] {
        let mut game = Game::with(CharacterDef::new(xy(0.0, 4.0)), [floor(), ledge(-5.0, 2.0)]);
        let (ledge, body) = (game.body(1).id(), game.hero().body());
        game.world.body_mut(body).unwrap().set_kind(kind).unwrap();
        game.stroll(xy(0.0, 0.0), 2.0, |_| {});
        assert_eq!(game.world.counters().awake_bodies, 0);
        game.world.despawn(ledge);
        run(&mut game.world, 1.0);
        game.assert_at(0.0, STANDING, 1e-3);
        game.world.spawn(crate_at(-1.2, 0.5).mass(100.0).velocity(xy(9.0, 0.0))).unwrap();
        run(&mut game.world, 1.0);
        assert_eq!(game.hero().position().x > 0.5, kind == BodyKind::Dynamic);
    }
}

#[test]
fn nothing_that_moves_under_a_character_slows_or_drops_it() {
    for seed in 0..super::roaming::seeds() {
        let random = &mut Seeded(seed);
        let (path, velocity) = (super::roaming::hills(random, 0.7), random.vector(8.0));
        let ground = BodyDef::kinematic().velocity(velocity).shape(strip(&path));
        let mut game = Game::among([ground]).at_rate(super::roaming::any_rate(random));
        let speed = random.between(2.0, 8.0);
        let (leg, mut way) = ((1.0 / speed / game.dt).round().max(1.0) * game.dt, 0.0);
        for _ in 0..4 {
            let jump = if random.between(0.0, 1.0) < 0.3 { random.between(1.0, 5.0) } else { 0.0 };
            let stands = game.hero().is_grounded() && jump == 0.0;
            game.stroll(xy(speed, jump), leg, |game| {
                assert!(!stands || game.hero().is_grounded(), "seed {seed}")
            });
            way += f64::from(speed * leg);
        }
        game.stroll(xy(0.0, 0.0), 1.4, |_| {});
        let end = game.hero().position() - game.body(0).position();
        assert!(game.hero().is_grounded() && (end.x - way).abs() < 0.05, "seed {seed}: at {end}, not {way}");
    }
}

#[test]
fn a_character_wades_dives_and_climbs_out_of_a_pool() {
    let bank = BodyDef::fixed().at(xy(15.0, -2.0)).shape(slab(20.0, 4.4, 9.0));
    let ford = BodyDef::fixed().at(xy(-10.0, -2.0)).shape(slab(10.0, 2.0, 9.0));
    let mut game = Game::with(CharacterDef::new(xy(-8.0, -0.08)), [bank, ford]);
    game.world.add_water(WaterDef::new(xy(0.0, -50.0), xy(0.0, 0.0).map(|_| 100.0))).unwrap();
    game.stroll(xy(2.0, 0.0), 1.0, |game| assert!(game.hero().is_grounded()));
    game.stroll(xy(2.0, 0.0), 3.0, |_| {});
    let mut swim = |rise: f32, frames: u32| {
        for _ in 0..frames {
            game.hero_mut().walk(xy(2.0, rise)).unwrap();
            game.world.step(DT).unwrap();
        }
        game.hero().position()
    };
    assert!(swim(-2.0, 60).y < -2.0);
    assert!(swim(5.0, 240).x > 6.0);
}

#[test]
fn an_impulse_throws_a_standing_character_as_high_at_any_rate() {
    for rate in [30.0, 144.0, 300.0] {
        let (mut game, mut top) = (Game::among([floor()]).at_rate(rate), 0.0);
        game.stroll(xy(0.0, 0.0), 0.3, |_| {});
        game.world.body_mut(game.hero().body()).unwrap().apply_impulse(xy(0.0, 400.0)).unwrap();
        game.stroll(xy(0.0, 0.0), 1.0, |game| top = game.hero().position().y.max(top));
        assert_near(top, STANDING + 1.25, 0.05);
    }
}

#[test]
fn a_sloping_ceiling_ends_a_jump_where_it_began() {
    for angle in [0.2f32, 0.5, 0.8] {
        let over = xy(0.0, 1.6 + 0.92 / angle.cos());
        let mut game = Game::among([
            floor(),
            BodyDef::fixed().at(over).rotation(super::super::stage::tilt(angle)).shape(slab(20.0, 1.0, 20.0)),
        ]);
        game.stroll(xy(0.0, 7.0), 2.0, |_| {});
        game.assert_at(0.0, STANDING, 0.2);
    }
}

#[test]
fn a_resting_character_steps_out_of_what_is_built_over_it() {
    let mut game = Game::among([floor()]);
    game.stroll(xy(0.0, 0.0), 1.5, |_| {});
    game.world.spawn(BodyDef::fixed().at(xy(0.7, 1.0)).shape(slab(1.0, 2.0, 4.0))).unwrap();
    run(&mut game.world, 0.1);
    game.assert_at(-0.22, STANDING, 0.01);
}

#[test]
fn a_heavy_crate_does_not_rebound_from_a_characters_head() {
    for mass in [200.0, 2000.0] {
        let mut game = Game::among([floor(), crate_at(0.0, 5.3).mass(mass)]);
        game.stroll(xy(0.0, 0.0), 1.5, |game| assert!(game.body(1).velocity().y < 1.0, "{mass}"));
    }
}
