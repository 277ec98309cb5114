//! A cloth that catches a ball, a crate that swings on a rope, and a block of jelly that lands on the floor.

use rockslide::d3::*;

const SIDE: u32 = 25;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(40.0, 1.0, 40.0)))?;

    let sheet = SoftBodyDef::sheet(3.0, 3.0, SIDE as usize, SIDE as usize)?.at([0.0, 2.0, 0.0]).mass(2.0);
    let corners = [0, SIDE - 1, SIDE * (SIDE - 1), SIDE * SIDE - 1];
    let cloth = world.add_soft_body(corners.into_iter().fold(sheet, SoftBodyDef::pin).linear_damping(1.0))?;
    let ball = ShapeDef::new(Geometry::sphere(0.4)).density(5.0);
    let ball = world.spawn(BodyDef::dynamic().at([0.0, 4.0, 0.0]).shape(ball))?;

    let weight =
        world.spawn(BodyDef::dynamic().at([7.5, 5.0, 0.0]).shape(Geometry::cuboid(1.0, 1.0, 1.0)))?;
    world
        .add_soft_body(SoftBodyDef::rope([5.0, 5.0, 0.0], [7.0, 5.0, 0.0], 21)?.pin(0).anchor(20, weight))?;

    let jelly =
        SoftBodyDef::lattice([1.0, 1.0, 1.0], [5, 5, 5])?.at([-5.0, 3.0, 0.0]).stretch_compliance(0.05);
    let jelly = world.add_soft_body(jelly)?;

    println!("time    ball  cloth's sag  crate x  jelly's volume");
    for frame in 1..=300 {
        world.step(1.0 / 60.0)?;
        if frame % 20 == 0 {
            // A renderer would draw the faces of `surface()` at these positions.
            let lowest =
                world.soft_body(cloth)?.positions().iter().map(|point| point.y).fold(f64::MAX, f64::min);
            println!(
                "{:4.1} s {:5.2} {:12.2} {:8.2} {:15.3}",
                f64::from(frame) / 60.0,
                world.body(ball)?.position().y,
                2.0 - lowest,
                world.body(weight)?.position().x,
                world.soft_body(jelly)?.volume(),
            );
        }
    }

    if let Some(hit) = world.query().ray([-5.0, 10.0, 0.0], [0.0, -10.0, 0.0]).nearest_soft()? {
        println!("the top of the jelly is at {:.2} m, near particle {}", hit.point.y, hit.particle);
    }
    Ok(())
}
