//! Floors, walls, steps and slopes.

use super::*;

#[test]
fn character_stands_a_skin_above_the_floor_from_wherever_it_starts() {
    for height in [0.5, 0.9, 0.92, 3.0] {
        for ground in [floor(), terrain(&[[-9.0, 0.0], [0.1, 0.0], [9.0, 0.0]])] {
            let mut game = Game::with(CharacterDef::new(xy(0.0, height)), [ground]);
            game.walk(0.0, 1.0);
            game.assert_at(0.0, STANDING, 2e-4);
            let ground = game.hero().ground().unwrap();
            assert_eq!(ground.body, game.body(0).id());
            assert_near(ground.normal.y, 1.0, 1e-5);
        }
    }
}

#[test]
fn wall_stops_a_character_and_lets_it_move_along() {
    for rate in RATES {
        let mut game = Game::among([floor(), ledge(2.0, 50.0)]).at_rate(rate);
        game.walk_grounded(3.0, 1.0);
        game.assert_at(1.58, STANDING, 1e-3);
        let hits: Vec<_> = game.hero().hits().collect();
        assert_eq!((hits.len(), hits[0].body), (1, game.body(1).id()));
        assert_near(hits[0].normal.x, -1.0, 1e-5);
        assert_near(hits[0].point.x, 2.0, 1e-4);
        let moved = game.hero_mut().move_by(xy(1.0, 2.0) + sideways(1.5)).unwrap();
        assert!(moved.abs_diff_eq(xy(0.0, 2.0) + sideways(1.5), 1e-3), "{moved}");
    }
}

#[test]
fn no_move_is_long_enough_to_pass_a_thin_wall() {
    for length in [3.0, 100.0, 9e4] {
        let mut game = Game::among([floor(), terrain(&[[2.0, -1.0], [2.0, 9.0]])]);
        game.hero_mut().move_by(xy(length, 0.0)).unwrap();
        game.assert_at(1.58, STANDING, 1e-3);
    }
}

#[test]
fn seams_of_a_floor_neither_slow_nor_lift_a_character() {
    let path: Vec<_> = (-4..60).map(|place| [0.25 * place as f32, 0.0]).collect();
    let tiles = (-2..14).map(|place| crate_at(place as f32, -0.5).kind(BodyKind::Fixed));
    for mut game in [Game::among([terrain(&path)]), Game::among(tiles)] {
        game.watch(xy(3.0, 0.0), 3.0, |game| {
            assert_near(game.hero().position().y, STANDING, 3e-4);
            assert!(game.hero().is_grounded() && game.hero().hits().len() == 0);
        });
        game.assert_at(9.0, STANDING, 1e-3);
    }
}

#[test]
fn character_climbs_steps_up_to_its_step_height_at_any_rate_and_speed() {
    for (rate, speed) in [(30.0, 3.0), (60.0, 3.0), (300.0, 3.0), (300.0, 0.5), (30.0, 15.0)] {
        for (height, climbs) in [(0.05, true), (0.3, true), (0.35, true), (0.37, false), (0.5, false)] {
            let mesh = terrain(&[[-9.0, 0.0], [0.6, 0.0], [0.6, height], [9.0, height]]);
            for scene in [vec![floor(), ledge(0.6, height)], vec![mesh]] {
                let mut game = Game::among(scene).at_rate(rate);
                game.walk_grounded(speed, 1.5 / speed);
                if climbs {
                    game.assert_at(1.5, STANDING + f64::from(height), 0.01);
                } else {
                    game.assert_at(0.18, STANDING, 0.004);
                }
            }
        }
    }
}

#[test]
fn slim_character_climbs_a_step_higher_than_its_radius_and_a_slanted_kerb() {
    for rate in RATES {
        for (radius, slant) in [(0.15, 0.0), (0.15, 0.1), (0.4, 0.15)] {
            let kerb = terrain(&[[-9.0, 0.0], [1.0, 0.0], [1.0 + slant, 0.3], [9.0, 0.3]]);
            let mut game = Game::with(CharacterDef::new(xy(0.0, 0.92)).radius(radius), [kerb]).at_rate(rate);
            game.walk_grounded(2.0, 1.0);
            game.assert_at(2.0, STANDING + 0.3, 0.01);
        }
    }
}

#[test]
fn step_under_a_low_ceiling_is_not_climbed() {
    let ceiling = BodyDef::fixed().at(xy(0.0, 2.5)).shape(block(20.0, 1.0));
    let mut game = Game::among([floor(), ledge(1.0, 0.3), ceiling]);
    game.walk_grounded(3.0, 1.0);
    game.assert_at(0.6, STANDING, 0.01);
}

#[test]
fn character_walks_up_and_down_ten_stairs_without_leaving_them() {
    for rate in RATES {
        let stairs = (0..10).map(|stair| ledge(1.0 + 0.3 * stair as f32, 0.25 * (stair + 1) as f32));
        let mut game = Game::among(stairs.chain([floor()])).at_rate(rate);
        game.walk_grounded(3.0, 2.0);
        game.assert_at(6.0, STANDING + 2.5, 0.02);
        game.walk_grounded(-3.0, 2.0);
        game.assert_at(0.0, STANDING, 0.02);
    }
}

#[test]
fn character_climbs_slopes_up_to_its_limit_and_gains_no_height_on_steeper_ones() {
    let limit = 0.8_f32.to_degrees();
    for rate in RATES {
        for degrees in [40.0, limit - 1.0, limit + 1.0, 50.0, 80.0] {
            let rise = degrees.to_radians().tan();
            let path: Vec<_> = (0..30).map(|place| 0.2 * place as f32).map(|x| [1.0 + x, x * rise]).collect();
            for (slope, drift) in
                [(incline(1.0, degrees), 0.0), (incline(1.0, degrees), 4.0), (terrain(&path), 2.0)]
            {
                let mut game = Game::among([floor(), slope]).at_rate(rate);
                game.watch(xy(3.0, 0.0) + sideways(drift), 1.0, |game| {
                    assert!(game.hero().is_grounded(), "{degrees} degrees at {rate} Hz");
                    assert!(
                        degrees < limit || game.hero().position().y < STANDING + 1e-3,
                        "{degrees} {rate}"
                    );
                });
                if degrees < limit {
                    game.assert_at(
                        3.0,
                        f64::from(2.0 * rise + 0.5 + 0.42 / degrees.to_radians().cos()),
                        0.01,
                    );
                }
            }
        }
    }
}

#[test]
fn character_stands_still_on_a_slope_and_slides_off_a_steep_one() {
    let mut game = Game::with(CharacterDef::new(xy(0.0, 1.5)), [incline(0.0, 40.0)]);
    game.walk(0.0, 1.0);
    let landed = game.hero().position();
    game.walk_grounded(0.0, 3.0);
    assert_eq!((game.hero().position(), landed.x), (landed, 0.0));
    assert_near(game.hero().ground().unwrap().normal.y, 40_f64.to_radians().cos(), 1e-4);
    assert_eq!(game.world.counters().awake_bodies, 0);

    let mut game = Game::with(CharacterDef::new(xy(0.0, 1.5)), [incline(0.0, 55.0)]);
    game.watch(xy(0.0, 0.0), 1.0, |game| assert!(!game.hero().is_grounded()));
    assert!(game.hero().position().x < -1.0);
}

#[test]
fn character_follows_the_ground_downhill_but_falls_off_a_cliff() {
    for rate in RATES {
        let hill = terrain(&[[-2.0, 0.0], [1.0, 0.0], [6.0, -4.5], [14.0, -4.5], [14.0, -20.0]]);
        let mut game = Game::among([hill]).at_rate(rate);
        game.walk_grounded(12.0, 1.0);
        game.assert_at(12.0, STANDING - 4.5, 0.01);
        game.walk(12.0, 0.3);
        assert!(!game.hero().is_grounded());
    }
}

#[test]
fn jump_leaves_the_ground_and_ends_at_the_ceiling() {
    let mut game = Game::among([floor(), BodyDef::fixed().at(xy(0.0, 3.0)).shape(block(9.0, 1.0))]);
    game.hero_mut().move_by(xy(0.0, 0.01)).unwrap();
    assert!(!game.hero().is_grounded());
    game.hero_mut().move_by(xy(0.0, 5.0)).unwrap();
    game.assert_at(0.0, 2.5 - STANDING, 1e-3);
    assert_near(game.hero().hits().next().unwrap().normal.y, -1.0, 1e-5);
}

#[test]
fn character_jumps_up_through_a_one_way_platform_and_lands_on_it() {
    let shelf = BodyDef::fixed().at(xy(0.0, 1.4)).shape(ShapeDef::new(block(4.0, 0.2)).one_way(xy(0.0, 1.0)));
    let mut game = Game::among([floor(), shelf]);
    game.walk_grounded(0.0, 0.2);
    game.assert_at(0.0, STANDING, 1e-3);
    game.fall_speed = -7.0;
    game.walk(0.0, 2.0);
    game.assert_at(0.0, STANDING + 1.5, 1e-3);
}

#[test]
fn character_wedged_between_steep_slopes_is_grounded() {
    let mut game = Game::with(CharacterDef::new(xy(0.2, 4.0)), [incline(0.0, 60.0), incline(0.0, -60.0)]);
    game.walk(0.0, 2.0);
    game.walk_grounded(0.0, 0.2);
    game.assert_at(0.0, 0.5 + 0.84, 2e-3);
}

#[test]
fn character_walks_on_a_wall_or_ceiling_that_is_its_down() {
    for (up, ahead) in [(xy(-1.0, 0.0), xy(0.0, 1.0)), (xy(0.0, -1.0), xy(1.0, 0.0))] {
        let ground = BodyDef::fixed().at(up * -10.0).shape(block(20.0, 20.0));
        let mut game = Game::with(CharacterDef::new(up * 2.0), [ground]);
        game.hero_mut().set_up(up * 3.0).unwrap();
        game.watch(ahead, 2.0, |_| {});
        let expected = up * 0.92 + ahead * 2.0;
        game.assert_at(expected.x.into(), expected.y.into(), 1e-3);
        let hit = game.world.query().ray(expected + up * 2.0, up * -2.0).nearest().unwrap().unwrap();
        assert_near(hit.distance, 1.1, 1e-3);
    }
}

#[test]
fn character_climbs_alike_far_from_the_origin_and_in_other_units() {
    for (origin, unit) in [(3e8, 1.0), (0.0, 64.0)] {
        let mut world = World::with_settings(Settings::default().units_per_meter(unit)).unwrap();
        let place = |x: f32, y: f32| (xy(x, y) * unit).into_position() + origin;
        for (x, y) in [(0.0, -2.0), (3.0, -1.7)] {
            world.spawn(BodyDef::fixed().at(place(x, y)).shape(block(4.0 * unit, 4.0 * unit))).unwrap();
        }
        let hero = world.add_character(CharacterDef::new(place(0.0, 0.92)).scaled(unit)).unwrap();
        for _ in 0..60 {
            world.character_mut(hero).unwrap().move_by(xy(0.05, -0.01) * unit).unwrap();
            world.step(DT).unwrap();
        }
        let error = world.character(hero).unwrap().position().distance(place(3.0, 1.22));
        assert_near(error / f64::from(unit), 0.0, 0.01);
    }
}

#[test]
fn random_walk_through_rubble_never_enters_it() {
    for seed in 1..=8_u32 {
        let mut state = seed.wrapping_mul(0x9e37_79b9);
        let mut random = move |size: f32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            size * ((state >> 8) as f32 / (1 << 23) as f32 - 1.0)
        };
        let rubble: Vec<_> = (0..40)
            .map(|place| {
                let shape =
                    if place % 3 == 0 { ball(0.6) } else { block(1.2 + random(1.0), 0.8 + random(0.7)) };
                let at = xy(random(6.0), random(1.0)) + sideways(random(4.0));
                BodyDef::fixed().at(at).rotation(roll(random(3.0))).shape(shape)
            })
            .collect();
        let mut game = Game::with(CharacterDef::new(xy(0.0, 4.0)), rubble.into_iter().chain([floor()]));
        for _ in 0..40 {
            let velocity = xy(random(9.0) - game.hero().position().x as f32, 0.0) + sideways(random(4.0));
            game.watch(velocity, 0.15, |game| {
                let query = game.world.query().exclude(game.hero().body());
                let fits = !query
                    .overlap(&Geometry::capsule(1.82, 0.41), game.hero().position(), roll(0.0))
                    .any()
                    .unwrap();
                assert!(fits, "seed {seed}: inside something at {}", game.hero().position());
            });
        }
    }
}
