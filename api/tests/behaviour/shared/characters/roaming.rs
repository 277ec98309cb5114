//! Seeded walks and jumps over untidy ground, at any rate. A character never sticks.

use super::super::stage::Seeded;
use super::*;

/// `ROCKSLIDE_WALKS` asks for more.
pub(super) fn seeds() -> u64 {
    std::env::var("ROCKSLIDE_WALKS").map_or(50, |count| count.parse().unwrap())
}

pub(super) fn any_rate(random: &mut Seeded) -> f32 {
    30.0 * 10_f32.powf(random.between(0.0, 1.0))
}

/// A path through the origin whose gradient wanders, in small changes and in large ones.
pub(super) fn hills(random: &mut Seeded, steepest: f32) -> Vec<[f32; 2]> {
    let (mut path, mut gradient) = (vec![[-3.0, 0.0], [0.6, 0.0]], 0.0_f32);
    let (roughness, width) = (10_f32.powf(random.between(-2.5, 0.0)), random.between(0.1, 1.0));
    while let Some(&[x, y]) = path.last().filter(|last| last[0] < 7.0) {
        gradient = (gradient + random.between(-roughness, roughness)).clamp(-steepest, steepest);
        path.push([x + width, y + width * gradient]);
    }
    path
}

#[test]
fn hills_never_slow_a_character() {
    for seed in 0..seeds() {
        let random = &mut Seeded(seed);
        let mut game = Game::among([terrain(&hills(random, 0.9))]).at_rate(any_rate(random));
        let (speed, drift) = (random.between(2.0, 9.0), random.between(-1.0, 1.0));
        let seconds = (5.0 / speed / game.dt).round() * game.dt;
        let velocity = xy(speed, 0.0) + sideways(drift * speed);
        game.watch(velocity, seconds, |game| assert!(game.hero().is_grounded(), "seed {seed}"));
        let miss = (game.hero().position().into_vector() - velocity * seconds).with_y(0.0);
        assert!(miss.length() < 0.01, "seed {seed}: {miss} short");
    }
}

#[test]
fn character_backs_out_from_under_any_ceiling_at_full_speed() {
    for seed in (0..seeds()).chain([277]) {
        let random = &mut Seeded(seed);
        let rise = if seed == 0 { 10.0 } else { random.between(-30.0, 40.0) };
        let tilt = if seed == 0 { 1.0 } else { rise - random.between(4.0, 50.0) };
        let slab = ShapeDef::new(block(40.0, 1.0)).offset(xy(0.0, 0.5));
        let ceiling = BodyDef::fixed().at(xy(0.0, 2.6)).rotation(roll(tilt.to_radians())).shape(slab);
        let mut game = Game::with(
            CharacterDef::new(xy(-1.0, 1.2 - rise.to_radians().tan())),
            [incline(0.0, rise), ceiling],
        )
        .at_rate(any_rate(random));
        let drift = random.between(-1.0, 1.0);
        game.walk(0.0, 0.4);
        game.watch(xy(12.0, 0.0) + sideways(drift), 1.2, |_| {});
        assert!(game.hero().hits().any(|hit| hit.normal.y < 0.0), "seed {seed} never got there");
        let (speed, start) = (random.between(0.3, 4.0), game.hero().position());
        game.walk_grounded(-speed, 20.0 * game.dt);
        let share = (start.x - game.hero().position().x) / f64::from(20.0 * game.dt * speed);
        assert!(
            (share - 1.0).abs() < 0.02,
            "seed {seed}: {share} of its speed, between {rise} and {tilt} degrees"
        );
    }
}

#[test]
fn a_step_is_climbed_however_slowly_it_is_neared() {
    for seed in 0..seeds() {
        let random = &mut Seeded(seed);
        let (radius, height) = (random.between(0.12, 0.5), random.between(0.03, 0.35));
        let (edge, mut hertz) = (radius + 0.03, any_rate(random));
        let (mut ahead, mut aside) = (random.between(0.05, 0.3), random.between(0.0, 0.5));
        if seed < 2 {
            (hertz, ahead, aside) = (144.0, 0.087, 0.49);
        }
        let mesh = terrain(&[[-9.0, 0.0], [edge, 0.0], [edge, height], [9.0, height]]);
        let scene = if seed % 2 == 0 { vec![floor(), ledge(edge, height)] } else { vec![mesh] };
        let mut game = Game::with(CharacterDef::new(xy(0.0, 0.92)).radius(radius), scene).at_rate(hertz);
        game.watch(xy(ahead, 0.0) + sideways(aside), (edge + 0.02) / ahead, |game| {
            assert!(game.hero().is_grounded(), "seed {seed}");
        });
        let end = game.hero().position();
        assert!(
            end.x > f64::from(edge) && (end.y - STANDING - f64::from(height)).abs() < 1e-3,
            "seed {seed}: {end}"
        );
    }
}

#[test]
fn a_faceted_log_is_climbed_at_any_rate() {
    for seed in 0..seeds() {
        let random = &mut Seeded(seed);
        let (radius, top, facets) =
            (random.between(0.1, 0.3), random.between(0.15, 0.3), 8 + seed as usize % 5);
        let rim = (0..=facets).map(|facet| std::f32::consts::PI * facet as f32 / facets as f32);
        let log: Vec<_> =
            rim.map(|angle| [1.0 - radius * angle.cos(), top - radius + radius * angle.sin()]).collect();
        let (mut game, speed) =
            (Game::among([floor(), terrain(&log)]).at_rate(any_rate(random)), random.between(1.0, 3.0));
        game.walk(speed, 2.0 / speed);
        assert!(game.hero().position().x > 1.9, "seed {seed}: at {}", game.hero().position());
    }
}

/// Hills with slabs on them, under a ceiling that closes in.
fn cave(random: &mut Seeded) -> Vec<BodyDef> {
    let path = hills(random, 0.6);
    let roof: Vec<_> = path.iter().rev().map(|&[x, y]| [x, y + random.between(2.5, 2.9) - 0.1 * x]).collect();
    let mut bodies = vec![terrain(&path), terrain(&roof), ledge(-22.5, 5.0)];
    for &[x, y] in path.iter().filter(|point| point[0] > 1.0).step_by(3) {
        let stair = block(random.between(0.2, 1.5), 0.2);
        bodies.push(BodyDef::fixed().at(xy(x, y)).rotation(roll(random.between(-0.1, 0.1))).shape(stair));
    }
    bodies
}

#[test]
fn wherever_it_walks_or_jumps_to_a_character_can_leave_again() {
    for seed in 0..seeds() {
        let random = &mut Seeded(seed);
        let mut game = Game::among(cave(random)).at_rate(any_rate(random));
        for _ in 0..6 {
            if game.hero().is_grounded() && random.between(0.0, 1.0) < 0.5 {
                game.fall_speed = -random.between(1.0, 4.0);
            }
            let pull = 5.0 - game.hero().position().x as f32;
            game.watch(
                xy(pull + random.between(-2.0, 2.0), 0.0) + sideways(random.between(-2.0, 2.0)),
                0.4,
                |_| {},
            );
            let (mut back, start) = (game.clone(), game.hero().position());
            back.fall_speed = back.fall_speed.max(0.0);
            back.walk(-2.0, 0.1);
            let is_walled = back.hero().hits().any(|hit| hit.normal.x > 0.69);
            assert!(start.x - back.hero().position().x > 0.1 || is_walled, "seed {seed}: stuck at {start}");
        }
    }
}
