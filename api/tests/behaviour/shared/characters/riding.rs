//! Ground that moves.

use super::*;

fn platform() -> BodyDef {
    BodyDef::kinematic().at(xy(0.0, -0.25)).shape(block(8.0, 0.5))
}

#[test]
fn character_on_a_lift_stays_grounded_at_its_standing_height() {
    let mut game = Game::among([platform()]);
    let lift = game.body(0).id();
    for speed in [2.0, -2.0, 0.0, -2.0, 2.0] {
        game.world.body_mut(lift).unwrap().set_velocity(xy(0.0, speed)).unwrap();
        game.watch(xy(0.0, 0.0), 1.0, |game| {
            assert_eq!(game.hero().ground().map(|ground| ground.body), Some(lift));
            assert_near(game.hero().position().y - game.body(0).position().y, STANDING + 0.25, 1e-3);
        });
        assert_near(game.hero().ground_velocity().y, speed.into(), 1e-5);
    }
}

#[test]
fn platform_carries_a_character_that_is_never_moved_however_slowly() {
    for speed in [0.001, 30.0] {
        let mut game = Game::among([platform().velocity(xy(speed, 0.0))]);
        run(&mut game.world, 2.0);
        game.assert_at(2.0 * f64::from(speed), STANDING, 1e-4);
        let moved =
            game.world.events().moved().iter().find(|moved| moved.body == game.hero().body()).copied();
        assert_eq!(moved.unwrap().position, game.hero().position());
    }
}

#[test]
fn walking_on_a_platform_is_relative_to_it() {
    let mut game = Game::among([platform().velocity(xy(5.0, 1.0))]);
    game.walk_grounded(-2.0, 1.0);
    game.assert_at(3.0, STANDING + 1.0, 1e-3);
}

#[test]
fn character_keeps_its_place_on_a_platform_that_tilts() {
    let mut game =
        Game::with(CharacterDef::new(xy(3.0, 0.92)), [platform().angular_velocity(roll_rate(0.5))]);
    game.walk_grounded(0.0, 1.0);
    let (sin, cos) = 0.5_f64.sin_cos();
    game.assert_at(3.0 * cos - 0.67 * sin, 3.0 * sin + 0.67 * cos + 0.25, 2e-3);
}

#[test]
fn conveyor_carries_a_character_up_to_a_wall() {
    let belt = ShapeDef::new(block(20.0, 1.0)).surface_velocity(belt_velocity(1.0));
    let mut game = Game::among([BodyDef::fixed().at(xy(0.0, -0.5)).shape(belt), ledge(2.0, 3.0)]);
    game.walk_grounded(0.0, 1.0);
    game.assert_at(1.0, STANDING, 1e-3);
    game.walk_grounded(0.0, 1.0);
    game.assert_at(1.58, STANDING, 1e-3);
}

#[test]
fn character_weighs_down_a_dynamic_lift() {
    let mut game = Game::among([platform().kind(BodyKind::Dynamic).mass(320.0).gravity_scale(-0.5)]);
    game.walk_grounded(0.0, 2.0);
    assert_near(game.body(0).velocity().y, 2.0 * (1600.0 - 800.0) / 400.0, 0.05);
    game.assert_at(0.0, game.body(0).position().y + 0.25 + STANDING, 0.01);
}

#[test]
fn character_on_a_crate_falls_asleep_with_it() {
    let mut game = Game::with(CharacterDef::new(xy(0.2, 2.0)), [floor(), crate_at(0.0, 0.5)]);
    game.walk(0.0, 3.0);
    game.assert_at(0.2, STANDING + 1.0, 0.01);
    assert_eq!(game.world.counters().awake_bodies, 0);
}

#[test]
fn character_follows_short_teleports_of_its_ground_and_is_left_behind_by_long_ones() {
    let mut game = Game::among([platform()]);
    let id = game.body(0).id();
    for frame in 1..=10 {
        game.world.body_mut(id).unwrap().teleport(xy(0.1 * frame as f32, -0.25), roll(0.0)).unwrap();
        game.walk_grounded(0.0, DT);
    }
    game.assert_at(1.0, STANDING, 1e-3);
    game.world.body_mut(id).unwrap().teleport(xy(50.0, 0.0), roll(0.0)).unwrap();
    game.watch(xy(0.0, 0.0), 0.5, |game| assert!(!game.hero().is_grounded()));
    assert_near(game.hero().position().x, 1.0, 1e-3);
}

#[test]
fn moving_wall_shoves_a_character_but_not_through_a_fixed_one() {
    let ram = BodyDef::kinematic().at(xy(-3.0, 2.0)).velocity(xy(1.0, 0.0)).shape(block(4.0, 4.0));
    let mut game = Game::among([floor(), ram, terrain(&[[2.0, -1.0], [2.0, 9.0]])]);
    game.walk_grounded(0.0, 1.5);
    game.assert_at(0.92, STANDING, 0.02);
    game.watch(xy(0.0, 0.0), 1.3, |game| assert!(game.hero().position().x < 1.6));
}
