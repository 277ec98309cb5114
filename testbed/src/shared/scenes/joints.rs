//! Scenes of joints.

use super::*;

pub fn kinds() -> Result<Setup> {
    let (mut world, ground) = floored(36.0)?;
    let mut cog = |x: f32, radius: f32, speed: Option<f32>| -> Result<BodyId> {
        let spokes = [0.0, 0.524, 1.047]
            .map(|angle| ShapeDef::new(block(1.4 * radius, 1.4 * radius, 0.4)).rotation(turned_by(angle)));
        let body =
            world.spawn(spokes.into_iter().fold(BodyDef::dynamic().at(xy(x, 10.0)), BodyDef::shape))?;
        let axle = hinge(ground, body, xy(x, 10.0));
        world.add_joint(speed.into_iter().fold(axle, |axle, speed| axle.motor(speed, 500.0)))?;
        Ok(body)
    };
    let [small, large, winder] = [cog(-14.0, 1.0, Some(3.0))?, cog(-11.2, 2.0, None)?, cog(11.0, 1.2, None)?];
    world.add_joint(gear(small, large, 2.0))?;
    world.add_joint(ratchet(ground, winder, 0.524))?;

    let piston = world.spawn(dynamic(-4.5, 10.0, block(2.0, 1.0, 1.0)))?;
    world.add_joint(SliderDef::new(ground, piston, xy(-4.5, 10.0), xy(1.0, 0.0)))?;
    world.add_joint(DistanceDef::new(large, piston, xy(-9.8, 10.0), xy(-4.5, 10.0)))?;

    let [light, heavy] =
        [world.spawn(dynamic(2.0, 5.0, cube(1.0)))?, world.spawn(dynamic(6.0, 8.0, cube(1.04)))?];
    world.add_joint(PulleyDef::new(
        light,
        heavy,
        xy(2.0, 5.5),
        xy(6.0, 8.5),
        xy(2.0, 14.0),
        xy(6.0, 14.0),
    ))?;

    let bob = world.spawn(dynamic(16.0, 10.0, ball(0.6)))?;
    world.add_joint(DistanceDef::new(ground, bob, xy(15.0, 13.0), xy(16.0, 10.0)).spring(0.7, 0.02))?;

    let mut last = ground;
    for index in 0..4 {
        let x = -15.0 + 1.5 * index as f32;
        let segment = world.spawn(dynamic(x + 0.75, 4.0, block(1.5, 0.3, 0.8)))?;
        world.add_joint(WeldDef::new(last, segment, xy(x, 4.0)).angular_spring(8.0, 0.05))?;
        last = segment;
    }

    let runner = world.spawn(dynamic(-6.0, 5.0, block(0.4, 2.0, 0.4)))?;
    world.add_joint(GrooveDef::new(ground, runner, xy(-6.0, 6.0), xy(-1.0, 4.5), xy(-6.0, 6.0)))?;

    let drone = world.spawn(dynamic(12.0, 4.0, block(2.0, 0.4, 2.0)))?;
    let servo =
        world.add_joint(ServoDef::new(ground, drone, xy(12.0, 4.0)).max_force(200.0).max_torque(200.0))?;
    Ok(Setup::new(world, 7.0, 15.0).script(move |world: &mut World| {
        let (sin, cos) = sin_cos(world.steps() as f32 / 40.0);
        let mut servo = world.joint_mut(servo)?;
        servo.set_target_position(xy(3.0 * sin, 3.0 * sin * cos))?;
        Ok(servo.set_target_rotation(turned_by(0.4 * sin))?)
    }))
}

/// A shape of this mass.
fn weighing(mass: f32, geometry: Geometry) -> Result<ShapeDef> {
    let density = mass / geometry.volume()?;
    Ok(ShapeDef::new(geometry).density(density))
}

pub fn wrecking_ball() -> Result<Setup> {
    let (mut world, mut last) = floored(40.0)?;
    let height = 12.4;
    for index in 0..=20 {
        let x = -0.5 * index as f32;
        let link = dynamic(x - 0.25, height, weighing(1.0, block(0.5, 0.14, 0.14))?);
        let body = world.spawn(if index < 20 {
            link
        } else {
            dynamic(x - 1.0, height, weighing(300.0, ball(1.0))?)
        })?;
        world.add_joint(hinge(last, body, xy(x, height)))?;
        last = body;
    }
    pyramid(&mut world, xy(5.0, 0.0), 12, 0.7)?;
    Ok(Setup::new(world, 6.0, 12.0))
}

pub fn bridge() -> Result<Setup> {
    let (mut world, ground) = floored(36.0)?;
    let deck = |index: u32| xy(index as f32 - 10.0, 8.0 - 1.5 * sin_cos(0.157 * index as f32).0);
    let mut last = ground;
    for index in 0..=20 {
        let (from, along) = (deck(index), deck(index + 1) - deck(index));
        let plank = BodyDef::dynamic().at(from + along / 2.0).rotation(turned_by(atan2(along.y, along.x)));
        let body = if index < 20 {
            world.spawn(plank.shape(weighing(2.0, block(1.0, 0.25, 4.0))?))?
        } else {
            ground
        };
        world.add_joint(hinge(last, body, from).break_force(5000.0))?;
        last = body;
    }
    let script =
        fountain(30, 80, |seed| Ok(dynamic(7.0 * scatter(seed), 11.0, weighing(5.0, assorted(seed, 1.0)?)?)));
    Ok(Setup::new(world, 6.0, 12.0).script(script))
}
