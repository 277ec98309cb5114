//! A tap fills a tank, which lifts a log, until a sensor turns it off. Then the water comes to rest and sleeps.

use rockslide::d2::*;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let outline = [[1.0, 3.0], [1.0, 0.0], [-1.0, 0.0], [-1.0, 3.0]];
    let tank = world.spawn(BodyDef::fixed().shape(Geometry::chain(&outline)?))?;
    let gauge = world
        .add_shape(tank, ShapeDef::new(Geometry::rectangle(0.4, 0.1)).offset([0.8, 0.8]).sensor(true))?;
    let wood = ShapeDef::new(Geometry::circle(0.2)).density(500.0);
    let float = world.spawn(BodyDef::dynamic().at([0.0, 0.2]).shape(wood))?;
    let water = world.add_fluid(FluidDef::water(0.04))?;

    let (nozzle, stream) = (Geometry::rectangle(0.16, 0.08), ParticleDef::default().velocity([0.0, -2.0]));
    let (mut is_open, mut instances) = (true, Vec::new());
    println!("time  particles  log's height  top of the water");
    for frame in 1..=1200 {
        is_open &= world.fluid(water)?.count_in(gauge)? < 20;
        if is_open {
            world.fluid_mut(water)?.fill_with(&nozzle, [-0.8, 1.4], 0.0, stream)?;
        }
        world.step(1.0 / 60.0)?;
        if frame % 60 == 0 {
            // A renderer would draw a sprite for each of these.
            let fluid = world.fluid(water)?;
            fluid.instances([0.0, 0.0], 1.0, &mut instances)?;
            println!(
                "{:2} s {:10} {:13.2} {:17.2}{}",
                frame / 60,
                fluid.len(),
                world.body(float)?.position().y,
                instances.iter().map(|particle| particle.position.y).fold(0.0, f32::max),
                if fluid.is_awake() { "" } else { "  asleep" },
            );
        }
    }
    Ok(())
}
