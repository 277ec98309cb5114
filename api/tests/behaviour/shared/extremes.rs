//! Geometry, characters, water and soft bodies at the ends of their ranges. Whatever is accepted must load again.

use super::stage::*;
use super::*;

#[track_caller]
pub fn assert_loads(world: &World, case: impl std::fmt::Debug) {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    match Snapshot::from_bytes(&snapshot.to_bytes()) {
        Ok(loaded) => assert_eq!(loaded.state_hash(), world.state_hash(), "{case:?}"),
        Err(error) => panic!("{case:?}: {error}"),
    }
}

impl Seeded {
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.between(0.0, items.len() as f32) as usize % items.len()]
    }

    /// Mostly the usual value, and else zero, a tiny one or the greatest.
    pub fn extreme(&mut self, usual: f32, greatest: f32) -> f32 {
        self.pick(&[usual, usual, usual, usual, usual, 0.0, 1e-40, 1e-20, 1e-6, greatest, greatest])
    }

    pub fn time_step(&mut self) -> f32 {
        self.pick(&[DT, DT, DT, 1e-6, 10.0])
    }

    /// A wide platform with its top at `origin`, which may be fast enough to be lost.
    pub fn platform(&mut self, origin: Position) -> BodyDef {
        let top = ShapeDef::new(block(self.pick(&[20.0, 1e5]), 1.0)).offset(xy(0.0, -0.5));
        let top = top.surface_velocity(belt(self.extreme(0.0, 1e5))).friction(self.extreme(0.6, 1e12));
        let def = BodyDef::dynamic().kind(self.pick(&[BodyKind::Kinematic, BodyKind::Dynamic])).shape(top);
        let def = def.at(origin).max_speed(1e5).velocity(xy(self.extreme(1.0, 1e5), 0.0));
        def.angular_velocity(about_z(self.extreme(0.0, 1e5)))
    }

    pub fn origin(&mut self) -> Position {
        place(self.pick(&[0.0, 1e9 - 2.0]), 0.0)
    }
}

#[test]
fn geometry_of_any_size_is_refused_or_loads() {
    let mut kinds = convex_kinds();
    kinds.push(terrain(&[[-1.0, 0.0], [0.0, 0.3], [1.0, 0.0]]));
    for (kind, geometry) in kinds.iter().enumerate() {
        for (power, is_flat) in (-45..=4).flat_map(|power| [(power, false), (power, true)]) {
            let size = 10f64.powi(power) as f32;
            let Ok(geometry) =
                geometry.scaled(if is_flat { Vector::ONE.with_y(size) } else { Vector::splat(size) })
            else {
                continue;
            };
            let mut world = yard();
            _ = world.spawn(solid(0.0, 0.2, &geometry));
            _ = world.spawn(loose(0.0, 0.2, &geometry));
            _ = world.spawn(loose(0.0, 0.2, ball(0.1)));
            run(&mut world, 2.0 * DT);
            assert_loads(&world, (kind, size, is_flat));
        }
    }
}

#[test]
fn a_character_stays_behind_when_its_ground_is_lost() {
    let mut world = World::new();
    let edge =
        BodyDef::kinematic().at(place(1e9 - 1.0, -0.5)).shape(block(20.0, 1.0)).velocity(xy(25.0, 0.0));
    let ground = world.spawn(edge).unwrap();
    let hero = world.add_character(CharacterDef::new(place(1e9 - 6.0, 0.92))).unwrap();
    for step in 0..5 {
        world.step(DT).unwrap();
        assert_loads(&world, step);
    }
    assert!(!world.body(ground).unwrap().is_enabled() && !world.character(hero).unwrap().is_grounded());
    assert_near(position_of(&world, ground).x - world.character(hero).unwrap().position().x, 5.0, 1e-3);
}

#[test]
fn characters_of_any_settings_load() {
    let mut accepted = 0;
    for seed in 0..300 {
        let (mut world, mut random) = (World::new(), Seeded(seed));
        let (origin, radius, skin) = (random.origin(), random.extreme(0.4, 2e4), random.extreme(0.02, 1e5));
        world.spawn(random.platform(origin)).unwrap();
        _ = world.spawn(
            BodyDef::dynamic()
                .at(origin + place(1.0, 0.5))
                .shape(unit_box().density(random.extreme(1.0, 1e12))),
        );
        let def = CharacterDef::new(origin + place(0.0, f64::from(2.0 * radius + skin)))
            .radius(radius)
            .height(4.0 * radius)
            .skin(skin)
            .step_height(random.extreme(0.3, 1e5))
            .snap_distance(random.extreme(0.3, 1e5))
            .max_slope(random.extreme(0.8, std::f32::consts::FRAC_PI_2))
            .mass(random.extreme(80.0, 1e12))
            .push_ratio(random.extreme(2.0, 1e12));
        let Ok(hero) = world.add_character(def) else { continue };
        accepted += 1;
        for step in 0..4 {
            _ = world
                .character_mut(hero)
                .unwrap()
                .move_by(xy(random.extreme(0.3, 7e4), -random.extreme(0.1, 7e4)));
            world.step(random.time_step()).unwrap();
            assert_loads(&world, (seed, step));
        }
    }
    assert!(accepted > 100);
}

#[test]
fn water_of_any_settings_loads() {
    let mut accepted = 0;
    for seed in 0..300 {
        let (mut world, mut random) = (World::new(), Seeded(seed));
        let water = WaterDef::new(xy(0.0, 0.0), Vector::splat(random.extreme(9.0, 1e5)))
            .density(random.extreme(1.0, 1e12))
            .linear_drag(random.extreme(2.0, 1e9))
            .angular_drag(random.extreme(2.0, 1e9))
            .current(xy(random.extreme(0.0, 1e5), 0.0));
        accepted += u32::from(world.add_water(water).is_ok());
        let size = random.extreme(1.0, 1e5);
        let hull = ShapeDef::new(block(size, size)).density(random.extreme(0.5, 1e12));
        _ = world.spawn(loose(0.0, 4.3, hull).angular_velocity(about_z(random.extreme(0.0, 1e5))));
        let float = SoftBodyDef::rope(xy(3.0, 4.0), xy(3.0, 5.0), 3).unwrap().mass(random.extreme(1.0, 1e12));
        _ = world.add_soft_body(float);
        for step in 0..4 {
            world.step(random.time_step()).unwrap();
            assert_loads(&world, (seed, step));
        }
    }
    assert!(accepted > 100);
}

#[test]
fn soft_bodies_of_any_settings_load() {
    let mut accepted = 0;
    for seed in 0..300 {
        let (mut world, mut random) = (World::new(), Seeded(seed));
        let origin = random.origin();
        let ground = world.spawn(random.platform(origin)).unwrap();
        for _ in 0..2 {
            let Ok(def) = SoftBodyDef::lattice(Vector::splat(random.extreme(0.5, 1e5)), [2; AXES]) else {
                continue;
            };
            let def = def
                .at(origin + place(0.0, 0.4))
                .mass(random.extreme(1.0, 1e12))
                .radius(random.extreme(0.2, 1e5))
                .stretch_compliance(random.extreme(0.0, 1e12))
                .pressure(random.extreme(0.0, 1e12))
                .damping(random.extreme(1.0, 1e12))
                .gravity_scale(random.extreme(1.0, 1e12))
                .friction(random.extreme(0.6, 1e12))
                .substeps(random.pick(&[1, 4]))
                .velocity(xy(random.extreme(0.0, 1e5), 0.0))
                .holds(
                    random
                        .pick(&[None, Some(Hold::default()), Some(Hold::default().body(ground))])
                        .as_slice(),
                );
            let Ok(id) = world.add_soft_body(def) else { continue };
            accepted += 1;
            _ = world.soft_body_mut(id).unwrap().apply_force(xy(0.0, -random.extreme(0.0, 1e24)));
        }
        for step in 0..4 {
            world.step(random.time_step()).unwrap();
            assert_loads(&world, (seed, step));
        }
    }
    assert!(accepted > 100);
}
