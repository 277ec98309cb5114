//! What fluids and bodies do to each other.

use super::super::super::joints::hinge;
use super::super::super::soft_kinds::trampoline;
use super::*;

fn raft(density: f32, x: f32, y: f32) -> BodyDef {
    BodyDef::dynamic().at(xy(x, y)).shape(ShapeDef::new(slab(0.64, 0.24, 0.24)).density(density))
}

#[test]
fn a_crate_floats_at_archimedes_draught_and_sleeps_with_its_water() {
    for density in [50.0, 400.0, 750.0] {
        let mut world = tank_of(0.96, 0.4);
        let id = pour_of(&mut world, water(), [0.0, 0.0], [0.96, 0.32], 0.4);
        let raft = world.spawn(raft(density, 0.48, 0.44)).unwrap();
        settle(&mut world, id, 10.0);
        let draught = 0.24 * density / 1000.0;
        let level = 0.32 + draught * 0.64 / 0.96 * if AXES == 3 { 0.24 / 0.4 } else { 1.0 };
        assert_near(
            level + 0.12 - world.body(raft).unwrap().position().y as f32,
            draught.into(),
            0.4 * f64::from(SPACING),
        );
        assert!(!world.body(raft).unwrap().is_awake());

        world.fluid_mut(id).unwrap().clear();
        run(&mut world, 1.0);
        assert_near(world.body(raft).unwrap().position().y, 0.12, 0.01);
    }
}

/// Fills a tank to some depth around crates that are stacked on its floor.
fn flood(depth: f32, density: f32, crates: usize) -> (World, FluidId, Vec<BodyId>) {
    let mut world = tank_of(0.64, 0.56);
    let shape = ShapeDef::new(slab(0.32, 0.24, 0.32)).density(density);
    let at = |place: usize| BodyDef::dynamic().at(xy(0.32, 0.12 + 0.24 * place as f32)).shape(shape.clone());
    let crates = (0..crates).map(|place| world.spawn(at(place)).unwrap()).collect();
    let id = pour_of(&mut world, water(), [0.0, 0.0], [0.64, depth], 0.56);
    (world, id, crates)
}

#[test]
fn a_flood_lifts_crates_off_the_floor_to_their_draught() {
    let share = 0.5 * if AXES == 3 { 0.32 / 0.56 } else { 1.0 };
    for (depth, density) in [(0.16, 1.0), (0.16, 500.0), (0.2, 500.0), (0.24, 300.0), (0.6, 500.0)] {
        let (mut world, id, crates) = flood(depth, density, 1);
        for _ in 0..30 {
            world.step(DT).unwrap();
            assert!(world.body(crates[0]).unwrap().velocity().length() < 1.5, "{depth} {density}");
        }
        settle(&mut world, id, 15.0);
        let draught = 0.24 * density / 1000.0;
        let level = depth + share * (draught - depth.min(0.24));
        let bottom = world.body(crates[0]).unwrap().position().y - 0.12;
        assert_near(bottom, (level - draught).into(), 0.6 * f64::from(SPACING));
    }
    let (mut world, _, crates) = flood(0.72, 400.0, 2);
    run(&mut world, 2.0);
    assert!(crates.iter().all(|&own| world.body(own).unwrap().position().y > 0.4));
}

#[test]
fn a_stone_on_the_bottom_weighs_what_archimedes_says() {
    for (depth, density, displaced) in [(0.08, 500.0, 1.0 / 3.0), (0.6, 1300.0, 1.0), (0.6, 3000.0, 1.0)] {
        let (mut world, _, crates) = flood(depth, density, 1);
        run(&mut world, 0.9);
        let mut contacts = Vec::new();
        world.contacts(&mut contacts);
        let borne: f32 = contacts.iter().map(|contact| contact.normal_impulse / DT).sum();
        let lost = 1.0 - borne / (GRAVITY * world.body(crates[0]).unwrap().mass());
        assert_near(lost / (displaced * 1000.0 / density), 1.0, 0.15);
    }
}

#[test]
fn a_body_takes_the_momentum_that_a_jet_loses() {
    for density in [1.0, 300.0, 8000.0] {
        let mut world = weightless();
        let plate =
            BodyDef::dynamic().at(xy(0.4, 0.0)).shape(ShapeDef::new(slab(0.1, 0.8, 0.8)).density(density));
        let (plate, id) = (world.spawn(plate).unwrap(), world.add_fluid(water()).unwrap());
        let like = ParticleDef::default().velocity(xy(3.0, 0.0));
        world.fluid_mut(id).unwrap().fill_with(&slab(0.48, 0.2, 0.2), xy(0.0, 0.0), tilt(0.0), like).unwrap();
        run(&mut world, 0.5);
        let (fluid, plate) = (world.fluid(id).unwrap(), world.body(plate).unwrap());
        let carried = plate.velocity().x * plate.mass() / (fluid.particle_mass() * fluid.len() as f32);
        // A free surface throws a light body at up to twice its speed.
        assert!((0.01..6.0).contains(&plate.velocity().x), "{density}: {}", plate.velocity());
        assert_near(carried + mean(fluid.velocities().iter().map(|velocity| velocity.x)), 3.0, 0.01);
    }
}

#[test]
fn a_boat_of_thin_plates_floats_at_its_draught_and_sleeps() {
    let mut world = tank_of(0.72, 0.56);
    let id = pour_of(&mut world, water(), [0.0, 0.0], [0.72, 0.28], 0.56);
    let [floor, surface] = if AXES == 3 { [0.408 * 0.328, 0.72 * 0.56] } else { [0.408, 0.72] };
    let boat = with_shapes(BodyDef::dynamic().at(xy(0.16, 0.3)), vessel([0.4, 0.2], 0.32, 0.004));
    let boat = world.spawn(boat.mass(1000.0 * 0.08 * floor)).unwrap();
    settle(&mut world, id, 10.0);
    let keel = world.body(boat).unwrap().point_to_world(xy(0.2, -0.004)).y as f32;
    assert_near(0.28 + 0.08 * floor / surface - keel, 0.08, 0.4 * f64::from(SPACING));
}

#[test]
fn a_stream_turns_a_wheel() {
    let mut world = World::new();
    let paddle = |turn: f32| {
        ShapeDef::new(slab(1.0, 0.04, 0.4)).rotation(tilt(turn * std::f32::consts::FRAC_PI_4)).density(500.0)
    };
    let wheel = world.spawn(with_shapes(BodyDef::dynamic(), [0.0, 1.0, 2.0, 3.0].map(paddle))).unwrap();
    let post = world.spawn(BodyDef::fixed()).unwrap();
    world.add_joint(hinge(post, wheel, xy(0.0, 0.0))).unwrap();
    let id = world.add_fluid(water()).unwrap();
    for _ in 0..120 {
        let like = ParticleDef::default().velocity(xy(0.0, -2.0)).lifetime(0.8);
        world
            .fluid_mut(id)
            .unwrap()
            .fill_with(&slab(0.12, 0.08, 0.12), xy(0.35, 0.7), tilt(0.0), like)
            .unwrap();
        world.step(DT).unwrap();
    }
    // No paddle outruns the stream, which has 4.2 m/s at the height of the axle.
    let speed = -z_part(world.body(wheel).unwrap().angular_velocity()) * 0.35;
    assert!((0.5..4.2).contains(&speed), "{speed}");
    assert!(world.body(wheel).unwrap().position().length() < 0.01);
}

#[test]
fn a_light_cup_stands_on_the_floor_with_its_water_and_passes_on_the_weight() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let cup = with_shapes(
        BodyDef::dynamic().at(xy(0.0, 0.02)),
        vessel([0.32, 0.5], 0.24, 0.02).into_iter().map(|wall| wall.density(50.0)),
    );
    let cup = world.spawn(cup).unwrap();
    let id = pour_of(&mut world, water().can_sleep(false), [0.0, 0.02], [0.32, 0.34], 0.24);
    run(&mut world, 3.0);
    let (fluid, cup) = (world.fluid(id).unwrap(), world.body(cup).unwrap());
    assert!(cup.position().distance(xy(0.0, 0.02).into()) < 0.01, "{}", cup.position());
    assert_near(mean(along(&world, id, 1)), 0.18, 0.01);
    assert!(mean(fluid.velocities().iter().map(|velocity| velocity.length())) < 0.01);
    let mut contacts = Vec::new();
    world.contacts(&mut contacts);
    let borne: f32 = contacts.iter().map(|contact| contact.normal_impulse / DT).sum();
    assert_near(borne / (GRAVITY * (cup.mass() + fluid.particle_mass() * fluid.len() as f32)), 1.0, 0.05);
}

#[test]
fn a_character_wades_through_water_and_pushes_it_aside() {
    let mut world = tank_of(3.2, 0.8);
    let id = pour_of(&mut world, FluidDef::water(0.08), [1.2, 0.0], [3.2, 0.32], 0.8);
    let walker =
        world.add_character(CharacterDef::new(xy(0.4, 0.82)).height(1.6).radius(0.25).mass(400.0)).unwrap();
    for _ in 0..90 {
        world.character_mut(walker).unwrap().walk(xy(1.0, 0.0)).unwrap();
        world.step(DT).unwrap();
    }
    let position = world.character(walker).unwrap().position();
    assert!(position.x > 1.2, "{position}");
    let capsule = Geometry::capsule(1.6, 0.25);
    assert_eq!(world.query().overlap(&capsule, position, tilt(0.0)).count_particles().unwrap(), 0);
    assert!(least(along(&world, id, 1)) > 0.0);
}

#[test]
fn a_light_soft_body_floats_and_a_heavy_one_sinks() {
    let height_at = |density: f32| {
        let mut world = tank_of(0.8, 0.48);
        pour_of(&mut world, water(), [0.0, 0.0], [0.8, 0.4], 0.48);
        let jelly = SoftBodyDef::lattice(xy(0.0, 0.0).map(|_| 0.2), [3; AXES]).unwrap().at(xy(0.4, 0.56));
        let jelly =
            jelly.mass(density * 0.28_f32.powi(AXES as i32)).settings(SoftSettings::default().radius(0.04));
        let jelly = world.add_soft_body(jelly).unwrap();
        run(&mut world, 2.0);
        world.soft_body(jelly).unwrap().center_of_mass().y
    };
    let heights = [300.0, 2500.0].map(height_at);
    assert!((0.42..0.54).contains(&heights[0]) && heights[1] < 0.22, "{heights:?}");
}

#[test]
fn a_cloth_holds_water_of_many_times_its_weight_and_sags_under_it() {
    let sag = |density: f32| {
        let mut world = World::new();
        let cloth = world.add_soft_body(trampoline().mass(5.0)).unwrap();
        let id = pour_of(
            &mut world,
            FluidDef::water(0.1).density(density).viscosity(0.05),
            [-0.3, 0.16],
            [0.3, 0.46],
            0.6,
        );
        greatest((0..36).map(|_| {
            world.step(DT).unwrap();
            let lowest =
                least(world.soft_body(cloth).unwrap().positions().iter().map(|position| position.y as f32));
            assert!(least(along(&world, id, 1)) > lowest, "{density}");
            -lowest
        }))
    };
    let sags = [10.0, 1000.0].map(sag);
    assert!(sags[1] > 1.5 * sags[0] && sags[1] < 1.0, "{sags:?}");
}

#[test]
fn in_calm_water_a_box_sinks_hovers_or_rises_by_its_density() {
    for (density, heights) in
        [(2500.0, 0.0..0.18), (1100.0, 0.0..0.24), (1000.0, 0.38..0.5), (900.0, 0.6..0.7)]
    {
        let mut world = tank_of(0.64, 0.56);
        let shape = ShapeDef::new(slab(0.24, 0.24, 0.24)).density(density);
        let body = world.spawn(BodyDef::dynamic().at(xy(0.32, 0.44)).shape(shape)).unwrap();
        pour_of(&mut world, water(), [0.0, 0.0], [0.64, 0.76], 0.56);
        // With a coefficient of drag of one half.
        let terminal = (4.0 * GRAVITY * 0.24 * (density / 1000.0 - 1.0).abs()).sqrt();
        let mut height = 0.44;
        for _ in 0..8 {
            run(&mut world, 0.5);
            let last = std::mem::replace(&mut height, world.body(body).unwrap().position().y as f32);
            assert!((height - last).abs() < 0.5 * terminal + SPACING, "{density}: {last} to {height}");
        }
        assert!(heights.contains(&height), "{density}: {height}");
    }
}

#[test]
fn a_small_ball_that_is_a_little_lighter_than_water_rises_from_the_depth() {
    let mut world = tank_of(0.48, 0.48);
    let shape = ShapeDef::new(ball(0.08)).density(900.0);
    let body = world.spawn(BodyDef::dynamic().at(xy(0.24, 0.24)).shape(shape)).unwrap();
    pour_of(&mut world, water(), [0.0, 0.0], [0.48, 1.6], 0.48);
    run(&mut world, 2.0);
    assert!(world.body(body).unwrap().position().y > 0.4, "{}", world.body(body).unwrap().position());
}

#[test]
fn a_heavy_piston_bounces_no_higher_than_it_fell_from() {
    for (density, height) in [(8000.0, 1.5), (20_000.0, 1.0)] {
        let mut world = tank(0.48);
        pour(&mut world, water(), [0.0, 0.0], [0.48, 0.4]);
        let shape = ShapeDef::new(slab(0.47, 0.4, THICKNESS - 0.01)).density(density);
        let piston = world.spawn(BodyDef::dynamic().at(xy(0.24, height)).shape(shape)).unwrap();
        for _ in 0..120 {
            world.step(DT).unwrap();
            let now = world.body(piston).unwrap().position().y as f32;
            assert!((0.45..height + 0.25 * SPACING).contains(&now), "{density}: {now}");
        }
    }
}

#[test]
fn a_character_of_the_usual_mass_keeps_its_feet_and_its_pace_in_shallow_water() {
    let mut world = tank_of(4.8, 1.2);
    let walker = world.add_character(CharacterDef::new(xy(0.8, 0.92))).unwrap();
    pour_of(&mut world, FluidDef::water(0.1), [0.0, 0.0], [4.8, 0.4], 1.2);
    for _ in 0..120 {
        world.character_mut(walker).unwrap().walk(xy(1.0, 0.0)).unwrap();
        world.step(DT).unwrap();
    }
    let walker = world.character(walker).unwrap();
    assert!(walker.is_grounded());
    assert_near(walker.position().x, 2.8, 0.3);
}
