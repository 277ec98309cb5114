//! What the tests of bodies and shapes share.

pub use super::super::kinds::{Position, Vector, convex_kinds, odd_kinds, turn};
pub use super::super::plane::*;
use super::*;

/// A world without gravity.
pub fn space() -> World {
    World::with_settings(Settings::default().gravity(xy(0.0, 0.0))).unwrap()
}

/// A world with a [`floor`].
pub fn yard() -> World {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    world
}

pub fn place(x: f64, y: f64) -> Position {
    Position::X * x + Position::Y * y
}

/// A dynamic body of one shape.
pub fn loose(x: f32, y: f32, shape: impl Into<ShapeDef>) -> BodyDef {
    BodyDef::dynamic().at(xy(x, y)).shape(shape)
}

/// A fixed body of one shape.
pub fn solid(x: f32, y: f32, shape: impl Into<ShapeDef>) -> BodyDef {
    BodyDef::fixed().at(xy(x, y)).shape(shape)
}

pub fn unit_box() -> ShapeDef {
    ShapeDef::new(block(1.0, 1.0))
}

/// A shape of this mass.
pub fn weighing(geometry: Geometry, mass: f32) -> ShapeDef {
    let density = mass / geometry.volume().unwrap();
    ShapeDef::new(geometry).density(density)
}

pub fn position_of(world: &World, body: BodyId) -> Position {
    world.body(body).unwrap().position()
}

pub fn velocity_of(world: &World, body: BodyId) -> Vector {
    world.body(body).unwrap().velocity()
}

pub fn spin_of(world: &World, body: BodyId) -> f32 {
    z_part(world.body(body).unwrap().angular_velocity())
}

/// The angle of the body's x axis in the xy plane.
pub fn angle_of(world: &World, body: BodyId) -> f32 {
    let axis = world.body(body).unwrap().vector_to_world(Vector::X);
    axis.y.atan2(axis.x)
}

pub fn is_awake(world: &World, body: BodyId) -> bool {
    world.body(body).unwrap().is_awake()
}

pub fn first_shape(world: &mut World, body: BodyId) -> ShapeMut<'_> {
    let shape = world.body(body).unwrap().shapes().next().unwrap();
    world.shape_mut(shape).unwrap()
}

/// Seeded numbers.
pub struct Seeded(pub u64);

impl Seeded {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 40) as f32 / 16_777_216.0)
    }

    pub fn vector(&mut self, reach: f32) -> Vector {
        Vector::from_array(std::array::from_fn(|_| self.between(-reach, reach)))
    }
}

/// Collects the failures of many like scenes, so that one run shows the pattern.
#[derive(Default)]
pub struct Faults(Vec<String>);

impl Faults {
    pub fn check(&mut self, holds: bool, describe: impl FnOnce() -> String) {
        self.0.extend((!holds).then(describe));
    }

    #[track_caller]
    pub fn assert_none(self) {
        assert!(self.0.is_empty(), "{} faults:\n{}", self.0.len(), self.0[..self.0.len().min(40)].join("\n"));
    }
}
