//! Fluids that meet.

use super::*;

/// The share of the particles of one fluid that are under a height.
fn share_below(world: &World, id: FluidId, height: f32) -> f32 {
    mean(along(world, id, 1).map(|y| f32::from(y < height)))
}

#[test]
fn a_level_layer_of_water_goes_under_any_lighter_liquid_and_then_both_sleep() {
    for (density, seconds) in [(300.0, 15.0), (800.0, 20.0), (950.0, 30.0)] {
        let mut world = tank(0.48);
        let oil = pour(&mut world, water().density(density), [0.0, 0.0], [0.48, 0.24]);
        let id = pour(&mut world, water(), [0.0, 0.24], [0.48, 0.48]);
        settle(&mut world, id, seconds);
        assert!(share_below(&world, oil, 0.24 - SPACING) < 0.02, "{density}");
        assert!(share_below(&world, id, 0.24 + SPACING) > 0.98, "{density}");
    }
}

#[test]
fn three_liquids_side_by_side_end_in_three_layers() {
    let mut world = tank(0.48);
    let ids = [(0.0, 1000.0), (0.16, 700.0), (0.32, 1400.0)]
        .map(|(left, density)| pour(&mut world, water().density(density), [left, 0.0], [left + 0.16, 0.48]));
    settle(&mut world, ids[0], 20.0);
    for (id, height) in ids.into_iter().zip([0.24, 0.4, 0.08]) {
        assert_near(mean(along(&world, id, 1)), height, 0.5 * f64::from(SPACING));
    }
}

#[test]
fn liquids_of_different_spacings_layer_too() {
    for [light, heavy] in [[0.04, 0.06], [0.06, 0.04]] {
        let mut world = tank_of(0.48, 0.24);
        let oil = pour_of(&mut world, FluidDef::water(light).density(800.0), [0.0, 0.0], [0.48, 0.24], 0.24);
        let id = pour_of(&mut world, FluidDef::water(heavy), [0.0, 0.24], [0.48, 0.48], 0.24);
        run(&mut world, 5.0);
        assert_near(mean(along(&world, oil, 1)), 0.36, 0.02);
        assert_near(mean(along(&world, id, 1)), 0.12, 0.02);
    }
}

#[test]
fn a_pinch_of_sand_sinks_to_the_bottom() {
    let mut world = tank(0.32);
    let id = pour(&mut world, water(), [0.0, 0.0], [0.32, 0.6]);
    let grains = [0.1, 0.22].map(|x| ParticleDef::default().at(xy(x, 0.64)));
    let sand = world.add_fluid(FluidDef::sand(SPACING).particles(grains)).unwrap();
    settle(&mut world, id, 15.0);
    assert!(greatest(along(&world, sand, 1)) < SPACING);
}

#[test]
fn no_particle_changes_places_through_a_thin_shelf() {
    for slope in [0.0_f32, 0.5] {
        let mut world = tank(0.4);
        let shelf = ShapeDef::new(slab(1.0, 0.001, 1.0)).rotation(tilt(slope));
        world.spawn(BodyDef::fixed().at(xy(0.2, 0.16)).shape(shelf)).unwrap();
        let oil = pour(&mut world, water().density(500.0), [0.0, 0.0], [0.4, 0.28]);
        let id = pour(&mut world, water().density(3000.0), [0.0, 0.28], [0.4, 0.44]);
        let under = |world: &World, id| {
            let positions = world.fluid(id).unwrap().positions().iter();
            positions.filter(|at| at.y - 0.16 < (at.x - 0.2) * f64::from(slope.tan())).count()
        };
        let before = under(&world, oil);
        run(&mut world, 3.0);
        assert_eq!([oil, id].map(|id| under(&world, id)), [before, 0]);
    }
}

#[test]
fn nothing_layers_in_free_fall() {
    let mut world = World::new();
    let oil = pour(&mut world, water().density(500.0), [0.0, 0.0], [0.32, 0.16]);
    let id = pour(&mut world, water(), [0.0, 0.16], [0.32, 0.32]);
    run(&mut world, 1.0);
    assert!(greatest(along(&world, oil, 1)) < least(along(&world, id, 1)));
}
