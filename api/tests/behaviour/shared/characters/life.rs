//! Making, changing and removing characters.

use super::super::stage::unit_box;
use super::*;

#[test]
fn crouching_character_fits_under_a_ceiling_and_cannot_stand_up_there() {
    let mut game = Game::among([floor(), BodyDef::fixed().at(xy(3.0, 1.7)).shape(block(2.0, 1.0))]);
    game.walk_grounded(2.0, 1.0);
    game.assert_at(1.58, STANDING, 1e-3);
    game.hero_mut().set_crouching(true).unwrap();
    game.walk_grounded(2.0, 0.7);
    game.assert_at(2.98, 0.56, 1e-3);

    let hash = game.world.state_hash();
    assert!(!game.hero().can_stand());
    assert!(matches!(game.hero_mut().set_crouching(false), Err(Error::Limit { .. })));
    assert_eq!((game.world.state_hash(), game.world.counters().misuse), (hash, 0));
    game.walk_grounded(2.0, 1.0);
    game.hero_mut().set_crouching(false).unwrap();
    game.assert_at(4.98, STANDING, 1e-3);
    assert!(game.hero().is_grounded() && game.hero().height() == 1.8);
}

#[test]
fn character_goes_with_its_body_or_capsule_and_its_id_stays_stale() {
    type Removal = fn(&mut World, CharacterId, BodyId, ShapeId) -> bool;
    let removals: [Removal; 3] = [
        |world, id, _, _| world.remove_character(id),
        |world, _, body, _| world.despawn(body),
        |world, _, _, shape| world.remove_shape(shape),
    ];
    for remove in removals {
        let mut game = Game::among([floor()]);
        let (body, shape) = (game.hero().body(), game.hero().shape());
        assert_eq!(game.world.character_of(body), Some(game.hero));
        assert!(remove(&mut game.world, game.hero, body, shape));
        assert_eq!((game.world.counters().characters, game.world.character_of(body)), (0, None));
        game.world.add_character(CharacterDef::default()).unwrap();
        run(&mut game.world, 0.1);
        assert!(!game.world.contains(game.hero) && !game.world.remove_character(game.hero));
        assert!(matches!(game.world.character(game.hero), Err(Error::Stale { .. })));
    }
}

#[test]
fn character_falls_when_its_ground_is_removed() {
    let mut game = Game::among([floor()]);
    game.walk_grounded(0.0, 1.0);
    game.world.despawn(game.body(0).id());
    assert!(!game.hero().is_grounded());
    game.fall_speed = 0.0;
    game.walk(0.0, 1.0);
    game.assert_at(0.0, STANDING - 5.0, 0.1);
}

#[test]
fn idle_character_leaves_ground_that_is_edited_away_and_keeps_ground_that_still_holds() {
    type Change = fn(&mut World, ShapeId) -> Result<(), Error>;
    let changes: [(Change, bool); 6] = [
        (|world, shape| world.shape_mut(shape)?.set_geometry(ball(0.01)), false),
        (|world, shape| world.shape_mut(shape)?.set_mask(0), false),
        (|world, shape| world.shape_mut(shape)?.set_sensor(true), false),
        (|world, _| world.set_layers_collide(0, 3, false), false),
        (|world, _| world.set_layers_collide(1, 3, false), true),
        (|world, shape| world.shape_mut(shape)?.set_friction(0.1), true),
    ];
    for (change, holds) in changes {
        let mut game = Game::among([BodyDef::kinematic().at(xy(0.0, -0.5)).shape(unit_box().layer(3))]);
        game.walk_grounded(0.0, 0.1);
        run(&mut game.world, 1.0);
        let (body, shape) = (game.body(0).id(), game.body(0).shapes().next().unwrap());
        change(&mut game.world, shape).unwrap();
        assert_eq!(game.hero().is_grounded(), holds);
        game.world.body_mut(body).unwrap().set_velocity(xy(1.0, 0.0)).unwrap();
        run(&mut game.world, 1.0);
        game.assert_at(if holds { 1.0 } else { 0.0 }, STANDING, 0.01);
    }
}

#[test]
fn def_of_a_character_is_what_made_it() {
    let def =
        CharacterDef::new(xy(1.0, 2.0)).up(xy(1.0, 0.0)).crouch_height(1.0).layer(3).user_data(7).mass(9.0);
    let mut game = Game::with(def, []);
    assert_eq!((game.hero().def(), game.body(0).user_data()), (def, 7));
    game.hero_mut().teleport(xy(5.0, 5.0)).unwrap();
    assert_eq!(game.hero().def(), def.at(xy(5.0, 5.0)));
}

#[test]
fn bad_character_input_is_refused_by_name_and_changes_nothing() {
    let (mut game, def) = (Game::among([floor()]), CharacterDef::default());
    let (hash, hero) = (game.world.state_hash(), game.hero);
    let defs = [
        ("radius", def.radius(0.0)),
        ("height", def.height(0.5)),
        ("crouch_height", def.crouch_height(2.0)),
        ("skin", def.skin(f32::NAN)),
        ("step_height", def.step_height(-1.0)),
        ("max_slope", def.max_slope(45.0)),
        ("snap_distance", def.snap_distance(f32::INFINITY)),
        ("mass", def.mass(0.0)),
        ("push_ratio", def.push_ratio(-1.0)),
        ("up", def.up(xy(0.0, 0.0))),
        ("position", def.at(xy(f32::NAN, 0.0))),
        ("layer", def.layer(32)),
    ];
    for (name, def) in defs {
        for error in [game.world.add_character(def).unwrap_err(), game.hero_mut().set_def(def).unwrap_err()] {
            assert!(matches!(error, Error::Invalid { .. }) && error.to_string().starts_with(name), "{error}");
        }
    }
    let step = (hero, xy(1.0, 0.0));
    for second in [step, (hero, xy(f32::NAN, 0.0)), (CharacterId::from_bits(99), xy(1.0, 0.0))] {
        assert!(game.world.move_characters(&[step, second]).is_err());
    }
    assert!(game.hero_mut().move_by(xy(1e30, 0.0)).is_err());
    assert_eq!(game.world.state_hash(), hash);

    let body = game.hero().body();
    game.world.body_mut(body).unwrap().set_enabled(false).unwrap();
    assert!(matches!(game.hero_mut().move_by(xy(1.0, 0.0)), Err(Error::Invalid { .. })));
}
