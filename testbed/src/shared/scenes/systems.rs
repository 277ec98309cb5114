//! Scenes of water, destruction and soft bodies.

use super::*;

pub fn water() -> Result<Setup> {
    let (mut world, _) = floored(22.0)?;
    for side in [-1.0, 1.0] {
        world.spawn(fixed(10.5 * side, 3.0, block(1.0, 6.0, 12.0)))?;
    }
    world.add_water(
        WaterDef::new(xy(0.0, 2.5), from_space(Vec3::new(20.0, 5.0, 12.0))).current(xy(0.3, 0.0)),
    )?;
    world.spawn(dynamic(-4.0, 6.0, ShapeDef::new(block(5.0, 0.5, 3.0)).density(300.0)))?;
    let script = fountain(25, 36, |seed| {
        Ok(dynamic(
            8.0 * scatter(seed),
            10.0,
            ShapeDef::new(assorted(seed, 1.1)?).density(700.0 + 600.0 * scatter(seed + 99)),
        ))
    });
    Ok(Setup::new(world, 4.0, 10.0).script(script))
}

pub fn destruction() -> Result<Setup> {
    const SIZE: f32 = 1.8;
    const WHOLE: u64 = 1;
    let (mut world, _) = floored(40.0)?;
    for index in 0..12 {
        let (x, y) = (5.0 * (index % 3) as f32 - 2.0, SIZE * (0.5 + (index / 3) as f32));
        world.spawn(dynamic(x, y, ShapeDef::new(cube(SIZE)).impact_events(true)).user_data(WHOLE))?;
    }
    let mut cannon = fountain(90, 500, |seed| {
        Ok(dynamic(-16.0, 3.0, ShapeDef::new(ball(0.6)).density(8.0))
            .velocity(xy(24.0, 5.0 + 3.0 * scatter(seed))))
    });
    Ok(Setup::new(world, 4.0, 14.0).script(move |world: &mut World| {
        for impact in world.events().impacts().iter().filter(|impact| impact.speed > 7.0) {
            for body in [impact.a.body, impact.b.body] {
                if world.body(body).is_ok_and(|body| body.user_data() == WHOLE) {
                    let mut pieces = Vec::new();
                    world.fracture(
                        body,
                        FractureDef::new(24).around(impact.point).seed(world.steps()),
                        &mut pieces,
                    )?;
                    pieces.into_iter().try_for_each(|piece| world.body_mut(piece)?.set_user_data(0))?;
                }
            }
        }
        cannon.before_step(world, Controls::default())
    }))
}

pub fn demolition() -> Result<Setup> {
    let (mut world, _) = floored(80.0)?;
    let cells =
        (0..13 * 30 * if IS_FLAT { 1 } else { 7 }).map(|cell: u16| [cell % 13, cell / 13 % 30, cell / 390]);
    let cells = cells.filter(|[x, y, z]| (x % 6 == 0 && z % 6 == 0) || y % 6 == 5);
    let piece = |[x, y, z]: [u16; 3]| {
        PieceDef::new(cube(0.5))
            .offset(from_space(Vec3::new(x.into(), f32::from(y) + 0.5, f32::from(z) - 3.0) * 0.5))
    };
    let building = StructureDef::new(cells.map(piece)).anchor_below(0.0);
    for x in [-12.0, 6.0] {
        world.spawn_structure(building.clone().at(xy(x, 0.0)))?;
    }
    Ok(Setup::new(world, 7.0, 16.0).script(|world: &mut World| {
        if world.steps() == 20 {
            world.explode(ExplosionDef::new(xy(-7.3, 1.2), 2.6, 2e4))?;
        }
        Ok(())
    }))
}

pub fn soft_bodies() -> Result<Setup> {
    let (mut world, _) = floored(22.0)?;
    let weight = world.spawn(dynamic(-2.5, 7.0, cube(0.8)))?;
    world.add_soft_body(SoftBodyDef::rope(xy(-6.0, 7.0), xy(-3.0, 7.0), 16)?.pin(0).anchor(15, weight))?;
    world.add_soft_body(SoftBodyDef::sheet(4.0, 4.0, 15, 15)?.at(xy(0.5, 5.0)).pin(210).pin(224))?;
    world.spawn(fixed(0.5, 1.2, ball(1.2)))?;
    for index in 0..3 {
        let (place, tilt) =
            (xy(6.0 + 0.2 * index as f32, 2.0 + 2.4 * index as f32), turned_by(0.3 * index as f32));
        world.add_soft_body(soft_block(1.6, 4)?.at(place).rotation(tilt).stretch_compliance(0.02))?;
    }
    Ok(Setup::new(world, 3.5, 8.5))
}
