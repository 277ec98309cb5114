//! Scenes of bodies, shapes and materials.

use super::*;

pub fn rockslide() -> Result<Setup> {
    let mut world = World::new();
    let slope =
        |x: f32, z: f32| (-x - 2.0).max(0.0) * (0.75 + 0.0015 * z * z + 0.04 * sin_cos(0.9 * x + z).0);
    world.spawn(BodyDef::fixed().shape(hills(26, slope)?))?;
    for (x, rows) in [(2.5, 7), (9.0, 10), (16.0, 6)] {
        pyramid(&mut world, xy(x, 0.0), rows, 0.7)?;
    }
    let layers = if IS_FLAT { 1 } else { 5 };
    for seed in 0..320 {
        let (cell, z) = (seed / layers, 1.6 * ((seed % layers) as f32 - (layers - 1) as f32 / 2.0));
        let x = -24.0 + 1.3 * (cell % 13) as f32;
        let place = Vec3::new(x, slope(x, z) + 1.6 + 1.3 * (cell / 13) as f32, z);
        let shape = ShapeDef::new(rock(seed, 0.75 + 0.25 * scatter(seed))?).density(3.0).friction(0.3);
        world.spawn(BodyDef::dynamic().at(from_space(place)).shape(shape))?;
    }
    Ok(Setup::new(world, if IS_FLAT { 14.0 } else { 4.0 }, 19.0))
}

pub fn materials() -> Result<Setup> {
    let (mut world, _) = floored(44.0)?;
    for index in 0..5 {
        let (share, y) = (index as f32 / 4.0, 3.0 + 3.0 * index as f32);
        world.spawn(fixed(-12.0, y, block(10.0, 0.2, 2.0)).rotation(turned_by(-0.3)))?;
        let slider = ShapeDef::new(cube(0.8)).friction(0.2 * share * share);
        world.spawn(dynamic(-16.0, y + 1.8, slider).rotation(turned_by(-0.3)))?;
        world.spawn(dynamic(-2.0 + 1.5 * index as f32, 12.0, ShapeDef::new(ball(0.5)).restitution(share)))?;
        world.spawn(fixed(13.0, y, block(12.0, 0.2, 2.0)))?;
        let roller = ShapeDef::new(ball(0.5)).rolling_resistance(0.1 * share);
        world.spawn(dynamic(8.0, y + 0.6, roller).velocity(xy(3.0, 0.0)).angular_velocity(about_z(-6.0)))?;
    }
    Ok(Setup::new(world, 8.0, 17.0))
}

pub fn conveyors() -> Result<Setup> {
    let mut world = World::new();
    world.spawn(fixed(-3.0, 11.0, belt(block(12.0, 0.4, 4.0).into(), 3.0)))?;
    world.spawn(fixed(2.0, 7.0, belt(block(12.0, 0.4, 4.0).into(), -3.0)))?;
    let paddle = BodyDef::kinematic().at(xy(-5.5, 2.0)).angular_velocity(about_z(-3.5));
    world.spawn(paddle.shape(block(6.0, 0.3, 4.0)).shape(block(0.3, 6.0, 4.0)))?;
    world.spawn(fixed(5.0, 2.0, ShapeDef::new(block(8.0, 0.2, 4.0)).one_way(xy(0.0, 1.0))))?;
    let script = fountain(25, 80, |seed| {
        let shape = assorted(seed / 2, 0.8)?;
        let thrown = xy(2.0 * scatter(seed), 11.0);
        Ok(if seed % 2 == 0 {
            dynamic(-8.0, 13.0, shape)
        } else {
            dynamic(5.0, -2.0, shape).velocity(thrown)
        })
    });
    Ok(Setup::new(world, 6.0, 11.0).script(script))
}

pub fn bullets() -> Result<Setup> {
    let (mut world, _) = floored(30.0)?;
    world.spawn(fixed(12.0, 4.0, block(0.05, 8.0, 6.0)))?;
    for x in 0..5 {
        world.spawn(dynamic(2.0 * x as f32, 2.0, ShapeDef::new(block(0.15, 4.0, 2.0)).density(10.0)))?;
    }
    let script = fountain(40, 60, |seed| {
        Ok(dynamic(-14.0, 3.5 + 3.0 * scatter(seed), ball(0.15)).velocity(xy(300.0, 0.0)).bullet(true))
    });
    Ok(Setup::new(world, 4.0, 13.0).script(script))
}

pub fn orbits() -> Result<Setup> {
    const PULL: f32 = 400.0;
    let mut world = World::with_settings(Settings::default().gravity(Vector::ZERO))?;
    world.add_field(FieldDef::inverse_square(Position::ZERO, PULL))?;
    world.spawn(fixed(0.0, 0.0, ball(3.0)))?;
    for seed in 0..250 {
        let (radius, (sin, cos)) = (5.0 + 0.03 * seed as f32, sin_cos(2.4 * seed as f32));
        let velocity = xy(-sin, cos) * (PULL / radius).sqrt() + from_space(Vec3::Z * scatter(seed));
        world.spawn(dynamic(radius * cos, radius * sin, rock(seed, 0.3)?).velocity(velocity))?;
    }
    Ok(Setup::new(world, 0.0, 14.0))
}

pub fn sleep() -> Result<Setup> {
    let (mut world, _) = floored(40.0)?;
    for stack in -2..=2 {
        pyramid(&mut world, xy(7.0 * stack as f32, 0.0), 6, 0.9)?;
    }
    let script = fountain(150, 130, |seed| Ok(dynamic(7.0 * (seed % 5) as f32 - 13.8, 10.0, ball(0.4))));
    Ok(Setup::new(world, 5.0, 16.0).script(script))
}
