//! Characters.

mod company;
mod falling;
mod life;
mod riding;
mod roaming;
mod systems;
mod walking;

use super::super::course::{belt_velocity, roll, roll_rate, sideways, strip};
use super::*;

/// The height of the default character's centre above its ground.
const STANDING: f64 = 0.92;
const RATES: [f32; 3] = [30.0, 60.0, 300.0];

/// A world, and a character in it that a game drives in the usual way.
#[derive(Clone)]
struct Game {
    world: World,
    hero: CharacterId,
    dt: f32,
    fall_speed: f32,
}

impl Game {
    /// The default character with its feet at the origin, among these bodies.
    fn among(bodies: impl IntoIterator<Item = BodyDef>) -> Self {
        Self::with(CharacterDef::new(xy(0.0, 0.92)), bodies)
    }

    fn with(def: CharacterDef, bodies: impl IntoIterator<Item = BodyDef>) -> Self {
        let mut world = World::new();
        bodies.into_iter().for_each(|body| _ = world.spawn(body).unwrap());
        Self { hero: world.add_character(def).unwrap(), world, dt: DT, fall_speed: 0.0 }
    }

    fn at_rate(self, hertz: f32) -> Self {
        Self { dt: 1.0 / hertz, ..self }
    }

    fn hero(&self) -> Character<'_> {
        self.world.character(self.hero).unwrap()
    }

    fn hero_mut(&mut self) -> CharacterMut<'_> {
        self.world.character_mut(self.hero).unwrap()
    }

    fn body(&self, place: usize) -> Body<'_> {
        self.world.bodies().nth(place).unwrap()
    }

    /// Walks under gravity, and looks at the character after each move and each step.
    fn watch(&mut self, velocity: impl IntoVector, seconds: f32, mut look: impl FnMut(&Self)) {
        let velocity = velocity.into_vector();
        for _ in 0..(seconds / self.dt).round() as u32 {
            let stands = self.hero().is_grounded() && self.fall_speed >= 0.0;
            self.fall_speed = if stands { 0.0 } else { self.fall_speed } + 10.0 * self.dt;
            let wish = (velocity - self.hero().up() * self.fall_speed) * self.dt;
            self.hero_mut().move_by(wish).unwrap();
            look(self);
            self.world.step(self.dt).unwrap();
            look(self);
        }
    }

    /// Leaves all to the world, and looks at the character after each step.
    fn stroll(&mut self, velocity: impl IntoVector, seconds: f32, mut look: impl FnMut(&Self)) {
        self.hero_mut().walk(velocity).unwrap();
        for _ in 0..(seconds / self.dt).round() as u32 {
            self.world.step(self.dt).unwrap();
            look(self);
        }
    }

    fn walk(&mut self, speed: f32, seconds: f32) {
        self.watch(xy(speed, 0.0), seconds, |_| {});
    }

    fn walk_grounded(&mut self, speed: f32, seconds: f32) {
        self.watch(xy(speed, 0.0), seconds, |game| {
            assert!(game.hero().is_grounded(), "in the air at {} at dt {}", game.hero().position(), game.dt);
        });
    }

    #[track_caller]
    fn assert_at(&self, x: f64, y: f64, tolerance: f64) {
        let position = self.hero().position();
        let error = (position.x - x).abs().max((position.y - y).abs());
        assert!(error <= tolerance, "at {position}, not ({x}, {y}), at dt {}", self.dt);
    }
}

/// A fixed box 20 m long that begins at `x` and reaches from y = 0 to `height`.
fn ledge(x: f32, height: f32) -> BodyDef {
    BodyDef::fixed().at(xy(x + 10.0, 0.5 * height)).shape(block(20.0, height))
}

/// A fixed slab 40 m long whose top rises through `(x, 0)`.
fn incline(x: f32, degrees: f32) -> BodyDef {
    let slab = ShapeDef::new(block(40.0, 1.0)).offset(xy(0.0, -0.5));
    BodyDef::fixed().at(xy(x, 0.0)).rotation(roll(degrees.to_radians())).shape(slab)
}

/// Terrain along a path from left to right.
fn terrain(path: &[[f32; 2]]) -> BodyDef {
    BodyDef::fixed().shape(strip(path))
}
