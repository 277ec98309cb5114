//! Liquids against theory.

use super::*;

#[test]
fn a_column_of_fifty_particles_is_compressed_by_under_two_percent_and_comes_to_rest() {
    let mut world = tank(0.24);
    let id = pour(&mut world, water(), [0.0, 0.0], [0.24, 2.0]);
    assert_eq!(count(&world, id) as f32, 6.0 * 50.0 * layers(THICKNESS));
    settle(&mut world, id, 8.0);
    assert_near(mean(along(&world, id, 1)), 0.99, 0.01);
}

#[test]
fn pressure_grows_with_depth_as_in_hydrostatics() {
    let mut world = tank_of(0.4, 0.4);
    let id = pour_of(&mut world, water(), [0.0, 0.0], [0.4, 0.8], 0.4);
    settle(&mut world, id, 8.0);
    let fluid = world.fluid(id).unwrap();
    for low in [0.08, 0.32] {
        let band = fluid
            .positions()
            .iter()
            .zip(fluid.pressures())
            .filter(|(at, _)| (low..low + 0.24).contains(&at.y));
        let shares = band.map(|(at, pressure)| pressure / (1000.0 * GRAVITY * (0.8 - at.y as f32)));
        assert_near(mean(shares), 1.0, 0.1);
    }
}

#[test]
fn joined_vessels_level_out() {
    let mut world = tank(0.84);
    world.spawn(BodyDef::fixed().shape(board([0.4, 0.16], [0.44, 4.0], 1.0))).unwrap();
    let id = pour(&mut world, water(), [0.0, 0.0], [0.4, 0.8]);
    settle(&mut world, id, 15.0);
    let level = |side: f32| {
        let beyond = along(&world, id, 0).filter(|x| side * (x - 0.42) > 0.02).count();
        beyond as f32 / (10.0 * layers(THICKNESS)) * SPACING
    };
    assert_near(level(1.0) - level(-1.0), 0.0, 0.5 * f64::from(SPACING));
}

#[test]
fn a_jet_from_a_hole_has_torricellis_speed() {
    let mut world = tank(6.0);
    let wall = [board([1.2, 0.0], [1.21, 0.4], 1.0), board([1.2, 0.64], [1.21, 4.0], 1.0)];
    world.spawn(with_shapes(BodyDef::fixed(), wall)).unwrap();
    let id = pour(&mut world, water(), [0.0, 0.0], [1.2, 1.6]);
    run(&mut world, 0.5);
    let mut shares = Vec::new();
    for _ in 0..15 {
        world.step(DT).unwrap();
        let level =
            along(&world, id, 0).filter(|&x| x < 1.2).count() as f32 / (30.0 * layers(THICKNESS)) * SPACING;
        let fluid = world.fluid(id).unwrap();
        let jet = fluid
            .positions()
            .iter()
            .zip(fluid.velocities())
            .filter(|(at, _)| (1.35..1.6).contains(&at.x) && at.y > 0.3);
        shares.extend(
            jet.map(|(at, velocity)| velocity.length() / (2.0 * GRAVITY * (level - at.y as f32)).sqrt()),
        );
    }
    assert_near(mean(shares.into_iter()), 1.0, 0.1);
}

/// The measurements of Martin and Moyce (1952, figure 3), as PySPH has digitised them, are of a column twice as tall as
/// its width `a`. Each is a time in units of `sqrt(a / 2 g)`, and the front in units of `a`.
#[test]
fn the_front_of_a_dam_break_follows_martin_and_moyce() {
    let mut world = tank(4.0);
    let id = pour(&mut world, water(), [0.0, 0.0], [0.6, 1.2]);
    let mut fronts = vec![1.0];
    for _ in 0..50 {
        world.step(DT).unwrap();
        fronts.push((greatest(along(&world, id, 0)) + 0.5 * SPACING) / 0.6);
    }
    for (time, measured) in [(1.219, 1.474), (1.997, 2.292), (2.547, 2.995), (3.345, 4.134), (4.418, 5.881)] {
        let steps = time * (0.6 / (2.0 * GRAVITY)).sqrt() / DT;
        let front =
            fronts[steps as usize] * (1.0 - steps.fract()) + fronts[steps as usize + 1] * steps.fract();
        assert_near(front / measured, 1.0, 0.15);
    }
}

#[test]
fn drops_that_collide_keep_both_momenta_and_gain_no_energy() {
    let mut world = weightless();
    for (def, at, speed) in
        [(water(), xy(-0.3, 0.05), 2.0), (water().density(2500.0).viscosity(0.01), xy(0.3, -0.05), -1.0)]
    {
        let id = world.add_fluid(def).unwrap();
        let like = ParticleDef::default().velocity(xy(speed, 0.0));
        world.fluid_mut(id).unwrap().fill_with(&ball(0.2), at, tilt(0.0), like).unwrap();
    }
    let sums = |world: &World| {
        let mut sums = [0.0; 4];
        for fluid in world.fluids() {
            for (at, v) in fluid.positions().iter().zip(fluid.velocities()) {
                let terms = [v.x, v.y, at.x as f32 * v.y - at.y as f32 * v.x, v.length_squared()];
                (0..4).for_each(|term| sums[term] += f64::from(terms[term] * fluid.particle_mass()));
            }
        }
        sums
    };
    let before = sums(&world);
    run(&mut world, 0.5);
    let after = sums(&world);
    (0..3).for_each(|term| assert_near(after[term], before[term], 1e-4 * before[0].abs()));
    assert!((0.05..0.9).contains(&(after[3] / before[3])), "{before:?} {after:?}");
}

/// Nusselt's film: a layer `h` deep on a slope has the mean speed `g sin(a) h^2 / 3 nu`.
#[test]
fn a_viscous_liquid_creeps_down_a_slope_at_the_speed_of_a_film() {
    let mut world = World::with_settings(Settings::default().gravity(xy(1.0, -GRAVITY))).unwrap();
    let thickness = 40.0 * SPACING;
    world.spawn(floor()).unwrap();
    let id = pour_of(&mut world, water().viscosity(0.1), [-1.0, 0.0], [1.0, 0.16], thickness);
    run(&mut world, 0.3);
    let fluid = world.fluid(id).unwrap();
    let is_central = |at: &[f64]| at[0].abs() < 0.2 && at.get(2).is_none_or(|z| z.abs() < 0.2);
    let middle =
        fluid.positions().iter().zip(fluid.velocities()).filter(|(at, _)| is_central(&at.to_array()));
    assert_near(mean(middle.map(|(_, velocity)| velocity.x)) / (0.16 * 0.16 / 0.3), 1.0, 0.25);
}

#[test]
fn surface_tension_pulls_a_bar_into_a_drop() {
    let mut world = weightless();
    let id = pour_of(
        &mut world,
        water().surface_tension(100.0).viscosity(0.005),
        [-0.32, -0.12],
        [0.32, 0.12],
        0.24,
    );
    run(&mut world, 3.0);
    let [x, y] = [0, 1].map(|axis| mean(along(&world, id, axis).map(|own| own * own)).sqrt());
    assert_near(x / y, 1.0, 0.1);
    assert_near(mean(along(&world, id, 0)), 0.0, 1e-3);
}

/// Where it does not wet the floor, a wide puddle is `2 sqrt(sigma / rho g)` deep.
#[test]
fn surface_tension_holds_a_puddle_at_its_depth() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let id = pour_of(&mut world, water().surface_tension(100.0), [-0.48, 0.0], [0.48, 0.24], 0.96);
    run(&mut world, 2.0);
    assert_near(2.0 * mean(along(&world, id, 1)), 0.2, 0.03);
}

#[test]
fn a_liquid_of_any_viscosity_falls_freely_and_comes_to_rest() {
    for viscosity in [1.0, 100.0] {
        let mut world = tank(0.24);
        let id = pour(&mut world, water().viscosity(viscosity), [0.0, 0.0], [0.24, 0.24]);
        settle(&mut world, id, 3.0);
        let mut world = World::new();
        let id = pour(&mut world, water().viscosity(viscosity), [0.0, -0.12], [0.24, 0.12]);
        run(&mut world, 0.5);
        assert_near(mean(along(&world, id, 1)), -1.25, 0.01);
    }
}

#[test]
fn a_step_of_a_second_leaves_a_pond_as_it_is() {
    let mut world = tank(0.4);
    let id = pour(&mut world, water().can_sleep(false), [0.0, 0.0], [0.4, 0.6]);
    run(&mut world, 0.5);
    world.step(1.0).unwrap();
    run(&mut world, 0.2);
    assert_near(mean(along(&world, id, 1)), 0.3, 0.01);
}
