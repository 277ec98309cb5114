//! Bodies that are no larger than a particle or two.

use rockslide_world::base::Random;

use super::*;

fn pond() -> (World, FluidId) {
    let mut world = tank_of(0.48, 0.32);
    let id = pour_of(&mut world, water(), [0.0, 0.0], [0.48, 0.24], 0.32);
    run(&mut world, 0.5);
    (world, id)
}

fn kinetic_energy(world: &World, id: FluidId) -> f32 {
    let fluid = world.fluid(id).unwrap();
    let particles =
        fluid.velocities().iter().map(|velocity| fluid.particle_mass() * velocity.length_squared());
    0.5 * particles
        .chain(world.bodies().map(|body| body.mass() * body.velocity().length_squared()))
        .sum::<f32>()
}

#[test]
fn a_shot_of_any_size_gives_water_no_more_energy_than_it_brought() {
    for (radius, speed) in [(0.004, 100.0), (0.008, 30.0), (0.016, 10.0), (0.016, 100.0), (0.04, 60.0)] {
        let (mut world, id) = pond();
        let shape = ShapeDef::new(ball(radius)).density(7800.0);
        world
            .spawn(BodyDef::dynamic().at(xy(0.25, 0.4)).velocity(xy(0.1, -1.0) * speed).shape(shape))
            .unwrap();
        let brought = kinetic_energy(&world, id);
        for _ in 0..20 {
            world.step(DT).unwrap();
            assert!(kinetic_energy(&world, id) < 1.05 * brought, "{radius} {speed}");
        }
    }
}

#[test]
fn a_shower_of_chips_of_any_density_throws_no_water_faster_than_twice_their_speed() {
    let mut random = Random::new(4);
    for (size, density) in [(0.015, 20.0), (0.015, 2500.0), (0.04, 1.0), (0.04, 500.0), (0.08, 1.0)] {
        let (mut world, id) = pond();
        for place in 0..4 {
            let geometry = if place % 2 == 0 { block(size, size) } else { ball(0.5 * size) };
            let body = BodyDef::dynamic().at(xy(0.07 + 0.11 * place as f32, 0.35)).velocity(xy(0.0, -4.0));
            let body = body
                .rotation(tilt(random.range(0.0, 1.5)))
                .angular_velocity(about_z(random.range(-50.0, 50.0)));
            world.spawn(body.shape(ShapeDef::new(geometry).density(density))).unwrap();
        }
        for _ in 0..40 {
            world.step(DT).unwrap();
            let fastest =
                greatest(world.fluid(id).unwrap().velocities().iter().map(|velocity| velocity.length()));
            assert!(fastest < 9.0, "{size} {density}: {fastest}");
        }
    }
}

#[test]
fn a_pebble_sinks_and_a_cork_floats() {
    for (radius, density, heights) in
        [(0.012, 7800.0, 0.0..0.06), (0.03, 2500.0, 0.0..0.08), (0.02, 200.0, 0.2..0.3)]
    {
        let (mut world, _) = pond();
        let shape = ShapeDef::new(ball(radius)).density(density);
        let body = world.spawn(BodyDef::dynamic().at(xy(0.25, 0.3)).shape(shape)).unwrap();
        run(&mut world, 2.0);
        let height = world.body(body).unwrap().position().y;
        assert!(heights.contains(&height), "{radius} {density}: {height}");
    }
}
