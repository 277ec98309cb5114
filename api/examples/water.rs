//! A plank, a barrel and a stone are thrown into a river, which then runs dry.

use rockslide::d3::*;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at([0.0, -3.5, 0.0]).shape(Geometry::cuboid(100.0, 1.0, 20.0)))?;
    let river = WaterDef::new([0.0, -1.5, 0.0], [100.0, 3.0, 20.0]).current([1.0, 0.0, 0.0]);
    let river = world.add_water(river)?;

    let mut things = Vec::new();
    for (name, geometry, density, z) in [
        ("plank", Geometry::cuboid(2.0, 0.1, 0.4), 500.0, -3.0),
        ("barrel", Geometry::cylinder(0.9, 0.3), 200.0, 0.0),
        ("stone", Geometry::cuboid(0.4, 0.4, 0.4), 2500.0, 3.0),
    ] {
        let body =
            BodyDef::dynamic().at([0.0, 2.0, z]).rotation(rotation_from_axis_angle([1.0, 0.0, 1.0], 1.0));
        things.push((
            name,
            geometry.volume()?,
            world.spawn(body.shape(ShapeDef::new(geometry).density(density)))?,
        ));
    }

    for _ in 0..600 {
        world.step(1.0 / 60.0)?;
    }
    for &(name, volume, id) in &things {
        let under = 100.0 * world.water(river)?.submerged_volume(id)? / volume;
        println!("the {name} is {under:.0}% under, and drifts at {:.2} m/s", world.body(id)?.velocity().x);
    }

    world.remove_water(river);
    for _ in 0..180 {
        world.step(1.0 / 60.0)?;
    }
    for &(name, _, id) in &things {
        println!("the {name} lies {:.2} m above the dry bed", world.body(id)?.position().y + 3.0);
    }
    Ok(())
}
