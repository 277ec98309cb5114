//! Dynamic bodies and other characters.

use super::*;

fn crate_of(mass: f32) -> BodyDef {
    BodyDef::dynamic().at(xy(1.5, 0.5)).awake(false).shape(ShapeDef::new(block(1.0, 1.0)).density(mass))
}

#[test]
fn character_pushes_a_crate_of_up_to_twice_its_mass_without_tipping_or_flinging_it() {
    for rate in RATES {
        for mass in [1.0, 80.0, 160.0] {
            let mut game = Game::among([floor(), crate_of(mass)]).at_rate(rate);
            game.watch(xy(2.0, 0.0), 2.0, |game| assert!(game.body(1).velocity().x < 2.05));
            let (hero, pushed) = (game.hero().position(), game.body(1).position());
            assert!(hero.x > 3.4, "{mass} kg at {rate} Hz: {hero}");
            assert_near(pushed.x - hero.x, 0.92, 0.08);
            assert_near(pushed.y, 0.5, 0.01);
        }
    }
}

#[test]
fn heavier_crate_stops_a_character() {
    let mut game = Game::among([floor(), crate_of(170.0)]);
    game.walk_grounded(2.0, 2.0);
    game.assert_at(0.58, STANDING, 1e-3);
    assert_eq!(game.body(1).position().x, 1.5);
}

#[test]
fn small_ball_is_kicked_and_not_climbed() {
    let mut game = Game::among([floor(), BodyDef::dynamic().at(xy(1.0, 0.15)).shape(ball(0.15))]);
    game.watch(xy(2.0, 0.0), 2.0, |game| assert_near(game.hero().position().y, STANDING, 0.01));
    assert!(game.body(1).position().x > game.hero().position().x && game.hero().position().x > 3.5);
}

#[test]
fn thrown_crate_stops_at_a_character_and_does_not_move_it() {
    let mut game = Game::among([floor(), crate_at(2.0, 0.5).velocity(xy(-8.0, 0.0))]);
    game.walk_grounded(0.0, 1.0);
    game.assert_at(0.0, STANDING, 1e-3);
    assert!(game.body(1).position().x > 0.88);
}

#[test]
fn character_passes_what_its_filter_leaves_out() {
    let wall = BodyDef::fixed().at(xy(2.0, 1.0)).shape(ShapeDef::new(block(1.0, 2.0)).category(2));
    let mut game = Game::with(CharacterDef::new(xy(0.0, 0.92)).mask(1), [floor(), wall]);
    game.walk_grounded(4.0, 1.0);
    game.assert_at(4.0, STANDING, 1e-3);
}

#[test]
fn characters_that_walk_into_each_other_in_one_batch_stop_a_skin_apart() {
    let mut game = Game::among([floor()]);
    let other = game.world.add_character(CharacterDef::new(xy(3.0, 0.92))).unwrap();
    for _ in 0..30 {
        game.world.move_characters(&[(game.hero, xy(0.13, -0.01)), (other, xy(-0.13, -0.01))]).unwrap();
        game.world.step(DT).unwrap();
        assert!(game.world.character(other).unwrap().position().x - game.hero().position().x > 0.819);
    }
    game.assert_at(1.09, STANDING, 1e-3);
}

#[test]
fn crowd_moves_the_same_on_any_threads_and_in_any_order() {
    let ends = [(1, false), (3, false), (2, true)].map(|(threads, is_reversed)| {
        let mut world = World::with_settings(Settings::default().threads(threads)).unwrap();
        world.spawn(floor()).unwrap();
        let mut moves: Vec<_> = (0..90)
            .map(|place| {
                let def =
                    CharacterDef::new(xy(place as f32 - 45.0, 1.0) + sideways(0.1 * (place % 3) as f32));
                (world.add_character(def).unwrap(), xy(0.03 * (place % 5 - 2) as f32, -0.02))
            })
            .collect();
        if is_reversed {
            moves.reverse();
        }
        for _ in 0..20 {
            world.move_characters(&moves).unwrap();
            world.step(DT).unwrap();
        }
        (world.characters().map(|character| character.position()).collect::<Vec<_>>(), world.state_hash())
    });
    assert_eq!(ends[0], ends[1]);
    assert_eq!(ends[0].0, ends[2].0);
}
