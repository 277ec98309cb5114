//! A character climbs stairs, jumps off them, and shoves a crate along the floor.

use rockslide::d3::*;

const DT: f32 = 1.0 / 60.0;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(60.0, 1.0, 10.0)))?;
    for stair in 1..=5 {
        let (x, height) = (1.0 + 0.4 * stair as f32, 0.25 * stair as f32);
        world.spawn(BodyDef::fixed().at([x, 0.5 * height, 0.0]).shape(Geometry::cuboid(0.4, height, 4.0)))?;
    }
    let wood = ShapeDef::new(Geometry::cuboid(1.0, 1.0, 1.0)).mass(50.0);
    let cargo = world.spawn(BodyDef::dynamic().at([9.0, 0.5, 0.0]).shape(wood))?;
    let hero = world.add_character(CharacterDef::new([0.0, 0.92, 0.0]))?;

    for frame in 0..240 {
        let mut character = world.character_mut(hero)?;
        character.walk([3.0, if frame == 60 { 4.0 } else { 0.0 }, 0.0])?;
        if frame % 20 == 0 {
            let doing = match (character.is_grounded(), character.hits().any(|hit| hit.body == cargo)) {
                (false, _) => "in the air",
                (true, false) => "walking",
                (true, true) => "pushing",
            };
            println!("{:.2}: {doing}", character.position());
        }
        world.step(DT)?;
    }
    println!("the crate went from x = 9 to {:.2}", world.body(cargo)?.position().x);
    Ok(())
}
