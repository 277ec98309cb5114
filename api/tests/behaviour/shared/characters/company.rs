//! Dynamic bodies and other characters.

use super::*;

fn crate_of(mass: f32) -> BodyDef {
    BodyDef::dynamic().at(xy(1.5, 0.5)).awake(false).shape(ShapeDef::new(block(1.0, 1.0)).density(mass))
}

#[test]
fn character_pushes_a_crate_the_slower_the_heavier_it_is_without_tipping_or_flinging_it() {
    for rate in RATES {
        for mass in [1.0, 80.0, 159.0, 170.0, 400.0, 600.0] {
            let mut game = Game::among([floor(), crate_of(mass)]).at_rate(rate);
            game.watch(xy(2.0, 0.0), 2.0, |game| assert!(game.body(1).velocity().x < 2.05));
            let start = game.hero().position();
            game.walk_grounded(2.0, 1.0);
            let (hero, pushed) = (game.hero().position(), game.body(1).position());
            // Its force falls from 3,200 N to none at 2 m/s, and friction takes 6 N for each kilogram.
            assert_near(hero.x - start.x, (2.0 - 2.0 * 6.0 * f64::from(mass) / 3200.0).max(0.0), 0.15);
            assert_near(pushed.x - hero.x, 0.92, 0.08);
            assert_near(pushed.y, 0.5, 0.01);
        }
    }
}

#[test]
fn character_pushes_a_default_crate_alike_in_any_units() {
    let [metres, pixels] = [1.0, 32.0].map(|unit| {
        let mut world =
            World::with_settings(Settings::default().units_per_meter(unit).gravity(xy(0.0, -10.0 * unit)))
                .unwrap();
        world.spawn(BodyDef::fixed().at(xy(0.0, -0.5 * unit)).shape(block(40.0 * unit, unit))).unwrap();
        let pushed =
            world.spawn(BodyDef::dynamic().at(xy(1.5, 0.5) * unit).shape(block(unit, unit))).unwrap();
        let hero = world.add_character(CharacterDef::new(xy(0.0, 0.92 * unit)).scaled(unit)).unwrap();
        world.character_mut(hero).unwrap().walk(xy(2.0 * unit, 0.0)).unwrap();
        run(&mut world, 2.0);
        world.body(pushed).unwrap().position().x / f64::from(unit)
    });
    assert_near(pixels, metres, 0.02);
    assert_near(metres, 4.85, 0.15);
}

#[test]
fn small_ball_is_kicked_and_not_climbed() {
    let mut game = Game::among([floor(), BodyDef::dynamic().at(xy(1.0, 0.15)).shape(ball(0.15))]);
    game.watch(xy(2.0, 0.0), 2.0, |game| assert_near(game.hero().position().y, STANDING, 0.01));
    assert!(game.body(1).position().x > game.hero().position().x && game.hero().position().x > 3.5);
}

#[test]
fn what_hits_a_character_shares_its_momentum_with_it_and_is_reported_at_once() {
    for (mass, speed, rate) in
        [(1.0, 8.0, 60.0), (80.0, 5.0, 300.0), (1200.0, 20.0, 60.0), (50_000.0, 20.0, 30.0)]
    {
        for walks in [false, true] {
            let car =
                BodyDef::dynamic().at(xy(-3.0, 1.0)).velocity(xy(speed, 0.0)).gravity_scale(0.0).mass(mass);
            let mut game = Game::among([floor(), car.shape(block(2.0, 1.5))]).at_rate(rate);
            if walks {
                game.hero_mut().walk(xy(0.0, 0.0)).unwrap();
            }
            let mut silent_steps = 0;
            while game.world.events().contacts_began().is_empty() {
                silent_steps += u32::from(game.hero().position().x > 0.0);
                game.world.step(game.dt).unwrap();
            }
            game.world.step(game.dt).unwrap();
            let common = f64::from(speed * mass / (mass + 80.0));
            assert!(silent_steps <= 1);
            assert_near(game.body(1).velocity().x, common, 0.01 * common + 0.15);
            assert_near(game.hero().velocity().x, common, 0.01 * common + 0.15);
            assert_near(game.hero().position().y, STANDING, 0.01);
        }
    }
}

#[test]
fn a_character_with_its_back_to_a_wall_is_not_passed_through() {
    let car =
        BodyDef::dynamic().at(xy(-3.0, 0.76)).velocity(xy(9.0, 0.0)).mass(1200.0).shape(block(2.0, 1.5));
    let mut game = Game::among([floor(), car, terrain(&[[1.0, -1.0], [1.0, 9.0]])]);
    game.watch(xy(0.0, 0.0), 2.0, |game| {
        assert!(game.hero().position().x < 0.581 && game.body(1).position().x < -0.6)
    });
    assert!(game.body(1).position().x < game.hero().position().x - 1.38);
}

#[test]
fn a_blast_throws_a_character_whoever_supplies_its_gravity() {
    for mode in 0..3 {
        let mut game = Game::among([floor(), ledge(9.0, 20.0)]);
        if mode == 0 {
            game.hero_mut().walk(xy(0.0, 0.0)).unwrap();
        }
        game.world.explode(ExplosionDef::new(xy(-1.0, -0.5), 3.0, 500.0)).unwrap();
        let (thrown, mut highest) = (game.hero().velocity(), 0.0_f64);
        for _ in 0..300 {
            if mode == 1 {
                game.walk(0.0, DT)
            } else {
                game.world.step(DT).unwrap()
            }
            highest = highest.max(game.hero().position().y - STANDING);
        }
        assert!(
            thrown.y > 3.0
                && game.hero().position().x > 3.0
                && game.hero().is_grounded()
                && !game.body(2).is_awake()
        );
        assert_near(highest / f64::from(thrown.y * thrown.y / 20.0), 1.0, 0.25);
    }
}

#[test]
fn a_character_passes_what_the_pair_hook_refuses() {
    struct Refuse(bool);
    impl Hooks for Refuse {
        fn allow_pair(&mut self, _: WorldView<'_>, _: Shape<'_>, _: Shape<'_>) -> bool {
            !self.0
        }
    }
    for (refuses, end) in [(true, 4.0), (false, 1.08)] {
        let wall = BodyDef::fixed().at(xy(2.0, 1.0)).shape(ShapeDef::new(block(1.0, 2.0)).pair_hook(true));
        let mut game = Game::among([floor(), wall]);
        for _ in 0..60 {
            game.hero_mut().move_by(xy(4.0 * DT, -0.01)).unwrap();
            game.world.step_with(DT, &mut Refuse(refuses)).unwrap();
        }
        game.assert_at(end, STANDING, 1e-3);
    }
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
