//! A level with everything: ground to dig and heap, a lake with waves, a raft, a jetty, wind and a flag.

use super::*;

/// The level spans this many samples, a metre apart, either side of the origin.
const REACH: u32 = 30;
const START: [f32; 2] = [-14.0, 3.5];
const SURFACES: [&str; 3] = ["grass", "sand", "wood"];

fn height(x: f32, z: f32) -> f32 {
    let lake = 4.5 / (1.0 + ((x - 8.0).hypot(z) / 9.0).powi(6));
    1.5 + 0.5 * sin_cos(0.3 * x).0 * sin_cos(0.25 * z).1 - lake
}

#[derive(Clone)]
struct Game {
    hero: CharacterId,
    ground: ShapeId,
}

impl Script for Game {
    fn before_step(&mut self, world: &mut World, controls: Controls) -> Result<()> {
        // A mole goes to and fro, and lifts whatever it passes under.
        let mole = -20.0 + 6.0 * sin_cos(0.01 * world.steps() as f32).0;
        let heaped = |x: f32, z: f32| height(x, z) + 0.9 * (1.0 - (x - mole).hypot(z) / 2.5).max(0.0);
        reshape(&mut world.shape_mut(self.ground)?, REACH, -29..-10, heaped)?;

        let mut hero = world.character_mut(self.hero)?;
        if hero.position().y < -10.0 {
            hero.teleport(xy(START[0], START[1]))?;
        }
        let way = from_space(Vec3::new(controls.right, 0.0, -controls.forward)).clamp_length_max(1.0);
        Ok(hero.walk(way * 5.0 + xy(0.0, if controls.action { 6.0 } else { 0.0 }))?)
    }

    fn followed(&self, world: &World) -> Option<(DVec3, Option<Vec3>)> {
        Some((place_in_space(world.character(self.hero).ok()?.position()) + DVec3::Y, None))
    }

    fn status(&self, world: &World) -> String {
        let ground = world.character(self.hero).ok().and_then(|hero| hero.ground());
        ground.map(|ground| format!("on {}", SURFACES[ground.surface as usize])).unwrap_or_default()
    }
}

pub fn island() -> Result<Setup> {
    let mut world = World::new();
    let land = world.spawn(BodyDef::fixed())?;
    let shape = field(REACH, height, |x, z| u16::from(height(x, z) < 0.7))?;
    let ground =
        world.add_shape(land, shape.part_materials([0, 1].map(|id| Material::default().surface(id))))?;

    let lake = WaterDef::new(xy(8.0, -2.0), from_space(Vec3::new(24.0, 4.0, 24.0)));
    world.add_water(lake.waves([Wave::new(0.12, 7.0), Wave::new(0.05, 3.0).direction(xy(-1.0, 0.0))]))?;
    world.add_water(WaterDef::wind(xy(0.0, 8.0), from_space(Vec3::new(60.0, 16.0, 60.0)), xy(6.0, 0.0)))?;

    let wood = |geometry: Geometry| ShapeDef::new(geometry).density(400.0).surface(2);
    world.spawn(fixed(0.0, 0.9, wood(block(6.0, 0.2, 2.0)).one_way(xy(0.0, 1.0))))?;
    world.spawn(dynamic(6.0, 0.2, wood(block(4.0, 0.5, 3.0))))?;
    world.spawn(dynamic(12.0, 0.5, wood(Geometry::capsule(2.0, 0.3))).rotation(turned_by(1.3)))?;
    for (x, mass) in [(-9.0, 20.0), (-7.0, 150.0), (-22.0, 20.0)] {
        world.spawn(dynamic(x, height(x, 0.0) + 0.8, wood(block(1.0, 1.0, 1.0).rounded(0.05)).mass(mass)))?;
    }

    world.spawn(fixed(-2.5, 5.0, wood(block(0.1, 3.0, 0.1))))?;
    world.add_soft_body(flag(xy(-2.3, 6.4))?.mass(0.3))?;
    add_transport(&mut world, height)?;
    let hero = world.add_character(CharacterDef::new(xy(START[0], START[1])))?;
    Ok(Setup::new(world, 2.0, 12.0).script(Game { hero, ground }))
}
