//! Sleep, and going back in time.

use super::*;

#[test]
fn settled_water_sleeps_until_something_reaches_it_or_its_wall_goes() {
    let mut world = tank(1.6);
    let gate = world.spawn(BodyDef::fixed().shape(board([0.4, 0.0], [0.44, 1.0], 1.0))).unwrap();
    let id = pour(&mut world, water(), [0.0, 0.0], [0.4, 0.24]);
    settle(&mut world, id, 4.0);
    let positions = world.fluid(id).unwrap().positions().to_vec();
    let stone = |x: f32| BodyDef::dynamic().at(xy(x, 0.6)).shape(ShapeDef::new(ball(0.06)).density(3000.0));
    world.spawn(stone(1.2)).unwrap();
    run(&mut world, 1.0);
    assert_eq!(
        (world.fluid(id).unwrap().positions(), world.counters().awake_fluid_particles),
        (&positions[..], 0)
    );

    let stone = world.spawn(stone(0.2)).unwrap();
    run(&mut world, 0.4);
    assert!(world.fluid(id).unwrap().is_awake());
    settle(&mut world, id, 8.0);
    assert!(world.body(stone).unwrap().position().y < 0.15);
    world.despawn(gate);
    run(&mut world, 0.5);
    assert!(greatest(along(&world, id, 0)) > 0.7);
}

#[test]
fn a_wave_wakes_a_sleeping_body_and_a_sleeping_fluid() {
    let mut world = tank(2.0);
    let cork = BodyDef::dynamic().at(xy(1.0, 0.06)).shape(ShapeDef::new(block(0.12, 0.12)).density(200.0));
    let cork = world.spawn(cork).unwrap();
    let sand = pour(&mut world, FluidDef::sand(SPACING), [1.4, 0.0], [1.6, 0.04]);
    settle(&mut world, sand, 3.0);
    assert!(!world.body(cork).unwrap().is_awake());
    pour(&mut world, water(), [0.0, 0.0], [0.4, 0.6]);
    run(&mut world, 1.0);
    assert!(world.body(cork).unwrap().position().x > 1.2 && mean(along(&world, sand, 0)) > 1.52);
}

/// Two fluids, a crate and a soft body, and what a game does to them in each step.
fn busy_world(settings: Settings) -> (World, impl Fn(&mut World)) {
    let mut world = World::with_settings(settings).unwrap();
    world.spawn(with_shapes(BodyDef::fixed(), vessel([3.0, 2.0], THICKNESS, 0.2))).unwrap();
    let id =
        pour(&mut world, water().surface_tension(10.0), [0.0, 0.0], [if AXES == 2 { 2.0 } else { 0.6 }, 0.8]);
    pour(&mut world, FluidDef::sand(SPACING), [2.0, 0.0], [2.3, 0.2]);
    world
        .spawn(BodyDef::dynamic().at(xy(0.3, 0.9)).shape(ShapeDef::new(block(0.12, 0.12)).density(500.0)))
        .unwrap();
    world
        .add_soft_body(SoftBodyDef::lattice(xy(0.0, 0.0).map(|_| 0.06), [2; AXES]).unwrap().at(xy(0.5, 0.9)))
        .unwrap();
    let play = move |world: &mut World| {
        let mut fluid = world.fluid_mut(id).unwrap();
        let like = ParticleDef::default().velocity(xy(0.0, -3.0)).lifetime(0.1).color([9; 4]).user_data(7);
        fluid.fill_with(&block(0.08, 0.08), xy(2.1, 0.4), tilt(0.0), like).unwrap();
        fluid.drain(&ball(0.06), xy(0.1, 0.1), tilt(0.0)).unwrap();
        fluid.set_particle_velocity(5, xy(0.5, 0.0)).unwrap();
        world.step(DT).unwrap();
    };
    (world, play)
}

#[test]
fn snapshots_bytes_recordings_threads_and_lanes_all_give_the_same_future() {
    let (mut world, play) = busy_world(Settings::default().threads(1));
    let play_on = |world: &mut World| {
        (0..6).for_each(|_| play(world));
        world.state_hash()
    };
    world.start_recording();
    let (middle, mut snapshot) = (play_on(&mut world), Snapshot::default());
    world.save(&mut snapshot);
    let end = play_on(&mut world);
    let recording = Recording::from_bytes(&world.stop_recording().unwrap().to_bytes()).unwrap();
    let mut replayed = World::new();
    replayed.replay(&recording).unwrap();
    assert_eq!(replayed.state_hash(), end);
    for snapshot in [&snapshot, &Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()] {
        world.restore(snapshot).unwrap();
        assert_eq!((world.state_hash(), play_on(&mut world)), (middle, end));
    }
    for simd in [Simd::Portable, Simd::Avx2] {
        let (mut other, _) = busy_world(Settings::default().threads(2).simd(simd));
        assert_eq!(play_on(&mut other), middle);
    }
}

#[test]
fn a_drop_that_spills_off_the_world_lets_its_pond_sleep_but_one_that_will_land_does_not() {
    for has_ground in [false, true] {
        let mut world = tank(0.24);
        if has_ground {
            world.spawn(floor().at(xy(0.0, -200.0))).unwrap();
        }
        let id = pour(&mut world, water().friction(1.0), [0.0, 0.0], [0.24, 0.2]);
        world.fluid_mut(id).unwrap().emit(ParticleDef::default().at(xy(2.0, 0.0))).unwrap();
        settle(&mut world, id, 10.0);
        let depths = if has_ground { 199.4..199.5 } else { 45.0..150.0 };
        assert!(depths.contains(&-least(along(&world, id, 1))), "{}", least(along(&world, id, 1)));
    }
}
