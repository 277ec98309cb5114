//! Sand.

use super::*;

/// Pours a heap a handful at a time, and returns the slope of its flanks in degrees.
fn poured_slope(def: FluidDef) -> f32 {
    let mut world = tank(4.0);
    let id = world.add_fluid(def).unwrap();
    for _ in 0..30 {
        let top = greatest(along(&world, id, 1)).max(0.0);
        world
            .fluid_mut(id)
            .unwrap()
            .fill(&slab(0.2, 0.12, THICKNESS), xy(2.0, top + 0.11), tilt(0.0))
            .unwrap();
        run(&mut world, 0.25);
    }
    settle(&mut world, id, 15.0);
    let mut tops = [0.0_f32; 25];
    for (x, y) in along(&world, id, 0).zip(along(&world, id, 1)) {
        let bin = ((x - 2.0).abs() / 0.08) as usize;
        tops[bin] = tops[bin].max(y);
    }
    let flank = || {
        (0..)
            .zip(tops)
            .filter(|(_, top)| (0.2..0.85).contains(&(top / tops[0])))
            .map(|(bin, top)| (bin as f32 * 0.08, top))
    };
    let middle = mean(flank().map(|(x, _)| x));
    (mean(flank().map(|(x, y)| (middle - x) * y)) / mean(flank().map(|(x, _)| (x - middle) * (x - middle))))
        .atan()
        .to_degrees()
}

#[test]
fn a_poured_heap_stands_at_its_angle_of_repose() {
    assert_near(poured_slope(FluidDef::sand(SPACING)), 34.0, 5.0);
    assert_near(poured_slope(FluidDef::sand(SPACING).repose_angle(22.0_f32.to_radians())), 22.0, 5.0);
}

#[test]
fn sand_bears_a_load_that_would_sink_in_a_liquid() {
    let depth_in = |def: FluidDef| {
        let mut world = tank(1.2);
        pour(&mut world, def, [0.0, 0.0], [1.2, 0.4]);
        let stone = ShapeDef::new(slab(0.4, 0.2, 0.9 * THICKNESS)).density(2500.0);
        let stone = world.spawn(BodyDef::dynamic().at(xy(0.6, 0.51)).shape(stone)).unwrap();
        run(&mut world, 2.0);
        0.5 - world.body(stone).unwrap().position().y
    };
    assert_near(depth_in(FluidDef::sand(SPACING)), 0.0, 0.04);
    assert!(depth_in(water().density(1600.0)) > 0.25);
}

#[test]
fn a_conveyor_carries_sand() {
    let mut world = World::new();
    let conveyor = ShapeDef::new(block(20.0, 1.0)).surface_velocity(belt(1.0));
    world.spawn(BodyDef::fixed().at(xy(0.0, -0.5)).shape(conveyor)).unwrap();
    let id = pour(&mut world, FluidDef::sand(SPACING), [0.0, 0.0], [0.4, 0.08]);
    run(&mut world, 1.0);
    assert_near(mean(world.fluid(id).unwrap().velocities().iter().map(|velocity| velocity.x)), 1.0, 0.02);
}

#[test]
fn a_character_stands_and_walks_on_sand() {
    let mut world = tank_of(2.4, 0.8);
    pour_of(&mut world, FluidDef::sand(0.08), [0.0, 0.0], [2.4, 0.48], 0.8);
    let id = world.add_character(CharacterDef::new(xy(0.6, 1.0)).height(1.0).radius(0.3)).unwrap();
    for step in 0..120 {
        world.character_mut(id).unwrap().walk(xy(if step < 60 { 0.0 } else { 1.0 }, 0.0)).unwrap();
        world.step(DT).unwrap();
        assert!(step != 59 || world.character(id).unwrap().is_grounded());
    }
    let position = world.character(id).unwrap().position();
    assert!(position.x > 1.2 && position.y > 0.8, "{position}");
}

#[test]
fn a_bucket_of_sand_comes_to_rest_whatever_it_weighs() {
    for share in [0.02, 0.08, 0.15, 0.5] {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        let id = pour_of(&mut world, FluidDef::sand(SPACING), [0.0, 0.012], [0.4, 0.252], 0.4);
        let mass = share * world.fluid(id).unwrap().particle_mass() * count(&world, id) as f32;
        let bucket = with_shapes(BodyDef::dynamic().at(xy(0.0, 0.012)), vessel([0.4, 0.4], 0.4, 0.01));
        world.spawn(bucket.mass(mass)).unwrap();
        settle(&mut world, id, 5.0);
    }
}
