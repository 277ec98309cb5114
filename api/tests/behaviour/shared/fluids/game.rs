//! Filling, draining, reading and disturbing fluids.

use super::*;

fn drop_at(x: f32, y: f32) -> ParticleDef {
    ParticleDef::default().at(xy(x, y))
}

#[test]
fn a_fill_has_the_volume_of_its_geometry_less_what_is_there() {
    let mut world = World::new();
    let id = world.add_fluid(water()).unwrap();
    let volume = |radius: f32| {
        std::f32::consts::PI * radius * radius * if AXES == 3 { radius * 4.0 / 3.0 } else { 1.0 }
    };
    world.spawn(BodyDef::fixed().shape(ball(0.2))).unwrap();
    let added = world.fluid_mut(id).unwrap().fill(&ball(0.5), xy(0.0, 0.0), tilt(0.4)).unwrap();
    assert_near(added as f32 * SPACING.powi(AXES as i32) / (volume(0.5) - volume(0.21)), 1.0, 0.03);
    assert!(world.fluid(id).unwrap().positions().iter().all(|at| (0.2..0.501).contains(&at.length())));
    assert_eq!(world.fluid_mut(id).unwrap().fill(&ball(0.5), xy(0.0, 0.0), tilt(0.4)), Ok(0));
    assert_eq!(world.counters().fluid_particles, added);
}

#[test]
fn particles_keep_their_order_data_and_colour_as_others_go() {
    let mut world = weightless();
    let drops = (0..10).map(|number| drop_at(number as f32, 0.0).user_data(number).color([number as u8; 4]));
    let id = world.add_fluid(water().particles(drops.collect::<Vec<_>>())).unwrap();
    let mut fluid = world.fluid_mut(id).unwrap();
    assert_eq!(fluid.drain(&block(2.5, 1.0), xy(4.0, 0.0), tilt(0.0)), Ok(3));
    fluid.remove_particles(&[6, 1, 6]).unwrap();
    assert_eq!(fluid.emit(drop_at(20.0, 0.0)), Ok(5));
    fluid.set_particle_user_data(5, 20).unwrap();
    fluid.set_particle_color(5, [20; 4]).unwrap();
    world.step(DT).unwrap();
    let def = world.fluid(id).unwrap().def();
    let expected = [0, 2, 6, 7, 8, 20]
        .map(|number| drop_at(number as f32, 0.0).user_data(number).color([number as u8; 4]));
    assert_eq!(def.particles, expected);
    let copy = world.add_fluid(&def).unwrap();
    assert_eq!(world.fluid(copy).unwrap().def(), def);
    assert!(world.remove_fluid(id) && !world.remove_fluid(id) && !world.contains(id));
}

#[test]
fn lifetimes_end_on_time_even_in_sleep() {
    let mut world = weightless();
    let id = world
        .add_fluid(water().particles([drop_at(0.0, 0.0).lifetime(2.0), drop_at(1.0, 0.0), drop_at(2.0, 0.0)]))
        .unwrap();
    run(&mut world, 1.5);
    world.fluid_mut(id).unwrap().set_particle_lifetime(2, Some(1.0)).unwrap();
    assert!(!world.fluid(id).unwrap().is_awake());
    assert_near(world.fluid(id).unwrap().particle(0).unwrap().lifetime.unwrap(), 0.5, 1e-5);
    for (seconds, left) in [(0.5 - DT, 3), (DT, 2), (0.5 - DT, 2), (DT, 1), (5.0, 1)] {
        run(&mut world, seconds);
        assert_eq!(count(&world, id), left);
    }
}

#[test]
fn a_tap_gives_its_area_times_its_speed() {
    let mut world = weightless();
    let id = world.add_fluid(water()).unwrap();
    for _ in 0..60 {
        let like = ParticleDef::default().velocity(xy(1.7, 0.0));
        world
            .fluid_mut(id)
            .unwrap()
            .fill_with(&slab(0.08, 0.12, 0.12), xy(0.0, 0.0), tilt(0.0), like)
            .unwrap();
        world.step(DT).unwrap();
    }
    assert_near(count(&world, id) as f32 / (3.0 * layers(0.12) * 1.7 / SPACING), 1.0, 0.05);
}

#[test]
fn instances_lie_between_the_last_two_steps() {
    let mut world = tank(1.0);
    let id = pour(&mut world, water().color([1, 2, 3, 4]), [0.0, 0.0], [0.2, 0.4]);
    run(&mut world, 0.2);
    let before = world.fluid(id).unwrap().positions().to_vec();
    world.step(DT).unwrap();
    let (fluid, camera, mut instances) = (world.fluid(id).unwrap(), xy(3.0, 1.0), Vec::new());
    fluid.instances(camera, 0.25, &mut instances).unwrap();
    assert_eq!(instances.len(), before.len());
    for (index, instance) in instances.iter().enumerate() {
        let expected = before[index].lerp(fluid.position(index).unwrap(), 0.25);
        assert!((instance.position + camera).into_position().distance(expected) < 1e-5);
        assert_eq!((instance.velocity, instance.color), (fluid.velocities()[index], [1, 2, 3, 4]));
    }
}

#[test]
fn queries_and_sensors_find_what_a_search_of_all_particles_does() {
    let mut world = tank(1.6);
    let id = pour(&mut world, water().layer(3), [0.0, 0.0], [0.8, 0.8]);
    let body = world.spawn(BodyDef::fixed().at(xy(0.5, 0.1))).unwrap();
    let sensor = world.add_shape(body, ShapeDef::new(ball(0.1)).sensor(true)).unwrap();
    let mut found = Vec::new();
    for _ in 0..4 {
        run(&mut world, 0.05);
        let fluid = world.fluid(id).unwrap();
        let within = |radius: f64| {
            (0..fluid.len())
                .filter(move |&index| fluid.positions()[index].distance(xy(0.5, 0.1).into()) < radius)
        };
        assert_eq!(fluid.count_in(sensor), Ok(within(0.1).count()));
        for radius in [0.06, 0.5] {
            world.query().overlap(&ball(radius), xy(0.5, 0.1), tilt(0.0)).all_particles(&mut found).unwrap();
            assert!(
                found.iter().copied().eq(within(radius.into()).map(|index| (id, index))) && !found.is_empty()
            );
        }
        assert_eq!(
            world.query().layer_mask(1).overlap(&ball(9.0), xy(0.0, 0.0), tilt(0.0)).count_particles(),
            Ok(0)
        );

        let top = fluid.position(fluid.len() - 1).unwrap();
        let start = top + xy(0.0, 3.0).into_position();
        let ray = world.query().ray(start, xy(0.0, -5.0)).nearest_particle().unwrap().unwrap();
        let sweep = world
            .query()
            .sweep(&ball(0.3), start, tilt(0.0), xy(0.0, -5.0))
            .nearest_particle()
            .unwrap()
            .unwrap();
        for (hit, radius) in [(ray, 0.02), (sweep, 0.32)] {
            let end = start - xy(0.0, hit.distance).into_position();
            assert_near(least(fluid.positions().iter().map(|at| at.distance(end) as f32)), radius, 0.006);
            assert_near(fluid.position(hit.particle).unwrap().distance(end), radius, 0.006);
        }
    }
}

#[test]
fn fields_and_blasts_act_on_the_layers_that_they_name() {
    let mut world = weightless();
    let [near, other] = [0, 1].map(|layer| {
        world.add_fluid(water().layer(layer).particles([drop_at(1.0 - 2.0 * f32::from(layer), 0.0)])).unwrap()
    });
    run(&mut world, 1.5);
    world.explode(ExplosionDef::new(xy(0.0, 0.0), 2.0, 4000.0).layer_mask(1)).unwrap();
    assert_near(world.fluid(near).unwrap().velocities()[0].x, 4000.0 / (1000.0 * 2.0), 1e-4);
    assert!(world.fluid(near).unwrap().is_awake() && !world.fluid(other).unwrap().is_awake());
    world.add_field(FieldDef::uniform(xy(0.0, 3.0)).layer_mask(2)).unwrap();
    run(&mut world, 1.0);
    assert_near(world.fluid(other).unwrap().velocities()[0].y, 3.0, 1e-3);
    assert_eq!(world.fluid(near).unwrap().velocities()[0].y, 0.0);
}

#[test]
fn a_paused_fluid_keeps_its_motion_and_its_particles_until_it_resumes() {
    let (mut world, everywhere) = (tank(0.6), Bounds::new([-9.0; AXES], [9.0; AXES]));
    let fluid = world.add_fluid(water()).unwrap();
    let block = slab(0.2, 0.4, THICKNESS);
    world.fluid_mut(fluid).unwrap().fill(&block, xy(0.1, 0.2), tilt(0.0)).unwrap();
    world.fluid_mut(fluid).unwrap().emit(drop_at(0.5, 3.0).lifetime(0.5)).unwrap();
    run(&mut world, 0.1);
    let mut plain = world.clone();
    world.pause(everywhere).unwrap();
    world.add_field(FieldDef::uniform(xy(0.0, 0.0))).unwrap();
    super::super::rollback::assert_survives(&mut world, 2, |world| run(world, 0.5));
    assert_eq!(world.fluid(fluid).unwrap().velocities(), plain.fluid(fluid).unwrap().velocities());
    let drawn = [0.0, 1.0].map(|alpha| {
        let mut instances = Vec::new();
        world.fluid(fluid).unwrap().instances(xy(0.0, 0.0), alpha, &mut instances).unwrap();
        instances.iter().map(|instance| instance.position).collect::<Vec<_>>()
    });
    assert_eq!(drawn[0], drawn[1]);

    world.resume(everywhere).unwrap();
    [&mut world, &mut plain].into_iter().for_each(|world| world.step(DT).unwrap());
    let [resumed, plain] = [&world, &plain].map(|world| world.fluid(fluid).unwrap().positions());
    assert_eq!(resumed.len(), plain.len() - 1);
    assert!(resumed.iter().zip(plain).all(|(a, b)| a.distance(*b) < 1e-3));
}

#[test]
fn particles_that_are_emitted_at_one_point_part_gently() {
    let mut world = weightless();
    let id = world.add_fluid(water().particles([drop_at(0.0, 0.0); 6])).unwrap();
    run(&mut world, 1.0);
    let fluid = world.fluid(id).unwrap();
    for (index, at) in fluid.positions().iter().enumerate() {
        assert!(fluid.positions()[..index].iter().all(|other| (other.distance(*at) as f32) > 0.5 * SPACING));
        assert!(fluid.velocities()[index].length() < 2.0);
    }
}
