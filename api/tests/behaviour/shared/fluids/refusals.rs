//! Bad input, and extreme input that is allowed.

use super::*;

#[test]
fn bad_settings_and_particles_are_refused_by_name_and_change_nothing() {
    let mut world = tank(1.0);
    let id = pour(&mut world, water(), [0.0, 0.0], [0.2, 0.2]);
    let hash = world.state_hash();
    let names = |result: Result<(), Error>, name: &str| {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(name), "{message} does not name {name}");
    };
    for (def, name) in [
        (FluidDef::water(0.0), "spacing"),
        (water().density(f32::NAN), "density"),
        (water().viscosity(-1.0), "viscosity"),
        (water().surface_tension(f32::INFINITY), "surface_tension"),
        (water().repose_angle(34.0), "repose_angle"),
        (water().compression(0.0), "compression"),
        (water().max_substeps(0), "max_substeps"),
        (water().max_particles(u32::MAX), "max_particles"),
        (water().layer(32), "layer"),
    ] {
        names(world.add_fluid(&def).map(drop), name);
        names(world.fluid_mut(id).unwrap().set_settings(&def), name);
    }
    let (mut fluid, good) = (world.fluid_mut(id).unwrap(), ParticleDef::default().at(xy(0.5, 0.5)));
    names(fluid.set_settings(FluidDef::water(0.1)), "spacing");
    names(fluid.emit_batch([good, good.at(xy(f32::NAN, 0.0))]), "position");
    names(fluid.emit(good.velocity(xy(1e9, 0.0))).map(drop), "velocity");
    names(fluid.fill_with(&ball(0.1), xy(0.5, 0.5), tilt(0.0), good.lifetime(-1.0)).map(drop), "lifetime");
    names(fluid.fill(&terrain(&[[0.0, 0.0], [1.0, 0.0]]), xy(0.0, 0.0), tilt(0.0)).map(drop), "geometry");
    names(fluid.drain(&ball(-1.0), xy(0.0, 0.0), tilt(0.0)).map(drop), "radius");
    names(fluid.remove_particles(&[0, usize::MAX]), "index");
    names(fluid.position(fluid.len()).map(drop), "index");
    names(fluid.instances(xy(0.0, 0.0), 2.0, &mut Vec::new()), "alpha");
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn too_many_particles_in_all_or_at_one_point_are_refused() {
    let mut world = World::new();
    let id = world.add_fluid(water().max_particles(1000)).unwrap();
    let drop = ParticleDef::default();
    while world.fluid_mut(id).unwrap().emit(drop).is_ok() {}
    assert_eq!(count(&world, id), 8 << AXES);
    let hash = world.state_hash();
    let mut fluid = world.fluid_mut(id).unwrap();
    for refusal in [
        fluid.fill(&ball(1e4), xy(0.0, 0.0), tilt(0.0)).unwrap_err(),
        fluid.fill(&slab(1.6, 1.0, 0.04), xy(5.0, 0.0), tilt(0.0)).unwrap_err(),
        fluid.emit_batch([drop.at(xy(1.0, 1.0)); 100]).unwrap_err(),
        fluid.emit_batch((1..).map(|number| drop.at(xy(number as f32, 0.0)))).unwrap_err(),
    ] {
        assert!(matches!(refusal, Error::Limit { .. }), "{refusal}");
    }
    assert!(world.add_fluid(water().particles(vec![drop; 200_000])).is_err());
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn extreme_fluids_and_steps_leave_a_world_that_passes_its_audit() {
    for def in [
        water().viscosity(1e12).surface_tension(1e12),
        water().density(1e-9).gravity_scale(-1e6),
        FluidDef::sand(SPACING).density(1e9).repose_angle(1.0).friction(1e12).compression(1e-4),
        FluidDef::water(1e4),
        FluidDef::water(1e-4),
    ] {
        let mut world = tank(0.4);
        pour(&mut world, water(), [0.0, 0.0], [0.12, 0.12]);
        world.spawn(BodyDef::dynamic().at(xy(0.1, 0.2)).shape(ball(0.05))).unwrap();
        let drops = (0..20).map(|number| {
            ParticleDef::default().at(xy(0.1 + 0.01 * (number / 2) as f32, 0.13)).velocity(xy(9e4, 0.0))
        });
        world.add_fluid(def.particles(drops.collect::<Vec<_>>())).unwrap();
        for dt in [DT, 0.0, 1e-30, 10.0, 1e-6, DT] {
            world.step(dt).unwrap();
            world.audit().unwrap();
        }
    }
}
