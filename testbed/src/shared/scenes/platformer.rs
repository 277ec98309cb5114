//! A small game: stairs, a slope, crates, a lift, a ferry and coins.

use rockslide_scenes::DT;

use super::*;

const START: [f32; 2] = [-8.0, 1.0];
const WALK_SPEED: f32 = 6.0;
const JUMP_SPEED: f32 = 10.5;
const GRAVITY: f32 = 25.0;
/// The steps after leaving a ledge in which a jump still works.
const GRACE_STEPS: u32 = 6;

/// The centre and size of each slab of the level.
const SLABS: [[f32; 4]; 7] = [
    [0.0, -0.5, 24.0, 1.0],
    [9.0, 0.6, 6.0, 1.2],
    [17.0, 1.0, 4.0, 1.0],
    [36.0, 1.0, 8.0, 1.0],
    [36.0, 8.0, 6.0, 0.5],
    [28.5, 9.2, 3.0, 0.5],
    [22.5, 10.4, 3.0, 0.5],
];
const COINS: [[f32; 2]; 7] =
    [[-4.0, 1.0], [0.0, 3.4], [9.0, 2.4], [17.0, 2.8], [26.0, 2.8], [36.0, 9.4], [22.5, 11.8]];

#[derive(Clone)]
struct Game {
    hero: CharacterId,
    /// Each moving platform, the middle of its path, and half of that path.
    platforms: [(BodyId, Vector, Vector); 2],
    rising_speed: f32,
    steps_in_air: u32,
    coins: usize,
}

impl Script for Game {
    fn before_step(&mut self, world: &mut World, controls: Controls) -> Result<()> {
        for entered in world.events().sensors_entered() {
            if world.character_of(entered.visitor.body).is_some() && world.despawn(entered.sensor.body) {
                self.coins += 1;
            }
        }
        let phase = sin_cos((world.steps() + 1) as f32 * DT * 0.8).0;
        for (platform, middle, reach) in self.platforms {
            world.body_mut(platform)?.move_to(middle + reach * phase, turned_by(0.0), DT)?;
        }

        let mut hero = world.character_mut(self.hero)?;
        if hero.position().y < -10.0 {
            hero.teleport(xy(START[0], START[1]))?;
            self.rising_speed = 0.0;
        }
        let bumped_head = hero.hits().any(|hit| hit.normal.y < -0.7);
        if hero.is_grounded() && self.rising_speed <= 0.0 {
            (self.rising_speed, self.steps_in_air) = (0.0, 0);
        } else if bumped_head {
            self.rising_speed = self.rising_speed.min(0.0);
        }
        if controls.action && self.steps_in_air < GRACE_STEPS {
            (self.rising_speed, self.steps_in_air) = (JUMP_SPEED, GRACE_STEPS);
        }
        (self.rising_speed, self.steps_in_air) = (self.rising_speed - GRAVITY * DT, self.steps_in_air + 1);
        let walk =
            from_space(Vec3::new(controls.right, 0.0, -controls.forward)).clamp_length_max(1.0) * WALK_SPEED;
        hero.move_by((walk + xy(0.0, self.rising_speed)) * DT)?;
        Ok(())
    }

    fn followed(&self, world: &World) -> Option<(DVec3, Option<Vec3>)> {
        Some((place_in_space(world.character(self.hero).ok()?.position()) + DVec3::Y, Some(-Vec3::Z)))
    }

    fn status(&self, _: &World) -> String {
        format!(
            "{} of {} coins{}",
            self.coins,
            COINS.len(),
            if self.coins == COINS.len() { ": you win!" } else { "" }
        )
    }
}

pub fn platformer() -> Result<Setup> {
    let mut world = World::new();
    for [x, y, width, height] in SLABS {
        world.spawn(fixed(x, y, block(width, height, 4.0)))?;
    }
    for stair in 1..4 {
        let height = 0.3 * stair as f32;
        world.spawn(fixed(3.9 + 0.6 * stair as f32, height / 2.0, block(0.6, height, 4.0)))?;
    }
    world.spawn(fixed(-13.8, 0.85, block(4.5, 0.3, 4.0)).rotation(turned_by(-0.45)))?;
    pyramid(&mut world, xy(0.0, 0.0), 2, 0.8)?;
    for [x, y] in COINS {
        world.spawn(fixed(x, y, ShapeDef::new(ball(0.3)).sensor(true)))?;
    }
    let mut platform = |middle: Vector, reach: Vector| {
        world
            .spawn(BodyDef::kinematic().at(middle).shape(block(3.0, 0.4, 4.0)))
            .map(|body| (body, middle, reach))
    };
    let platforms = [platform(xy(25.5, 1.3), xy(4.5, 0.0))?, platform(xy(41.6, 4.7), xy(0.0, 3.4))?];
    let hero = world.add_character(CharacterDef::new(xy(START[0], START[1])))?;
    Ok(Setup::new(world, 2.0, 7.0).script(Game {
        hero,
        platforms,
        rising_speed: 0.0,
        steps_in_air: 0,
        coins: 0,
    }))
}
