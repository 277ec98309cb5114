//! Joints.

mod drives;
mod kinds;
mod life;
mod loads;
mod stability;
mod tracks;

use super::super::joints::{
    about_z, angle_joint, any_spin, any_vector, gear, hinge, own_kinds, pin, rack, ratchet, turned_by, wheel,
    z_part,
};
use super::*;

/// A world with a fixed body at its origin.
fn grounded(gravity: f32) -> (World, BodyId) {
    let mut world = World::with_settings(Settings::default().gravity(xy(0.0, -gravity))).unwrap();
    let ground = world.spawn(BodyDef::fixed()).unwrap();
    (world, ground)
}

/// A body of a given mass that collides with nothing.
fn weight(x: f32, y: f32, geometry: Geometry, mass: f32) -> BodyDef {
    let (shape, mut world) = (ShapeDef::new(geometry).mask(0).density(1.0), World::new());
    let sample = world.spawn(BodyDef::dynamic().shape(shape.clone())).unwrap();
    BodyDef::dynamic().at(xy(x, y)).shape(shape.density(mass / world.body(sample).unwrap().mass()))
}

fn angle(world: &World, joint: JointId) -> f32 {
    world.joint(joint).unwrap().angle().unwrap()
}

fn travel(world: &World, joint: JointId) -> f32 {
    world.joint(joint).unwrap().translation().unwrap()
}

/// One joint of every kind that holds something, none of which adds energy, for bodies either side of `x`.
fn passive_kinds(a: BodyId, b: BodyId, x: f32, y: f32) -> Vec<JointDef> {
    let (at, left, right, up) = (xy(x, y), xy(x - 0.3, y), xy(x + 0.3, y), xy(0.0, 30.0));
    let mut kinds = vec![
        pin(a, b, at).into(),
        hinge(a, b, at).limits(-0.5, 0.8).friction(0.01).into(),
        hinge(a, b, at).spring_constants(20.0, 0.1).into(),
        SliderDef::new(a, b, at, xy(1.0, 0.5)).limits(-0.3, 0.3).into(),
        WeldDef::new(a, b, at).into(),
        WeldDef::new(a, b, at).spring(4.0, 0.3).into(),
        DistanceDef::new(a, b, left, right).into(),
        DistanceDef::new(a, b, left, right).rope(0.9).into(),
        DistanceDef::new(a, b, left, right).limits(0.3, 1.0).spring(3.0, 0.1).into(),
        wheel(a, b, at).limits(-0.2, 0.2).spring(4.0, 0.7).into(),
        GrooveDef::new(a, b, left, right, at).into(),
        angle_joint(a, b).limits(-0.2, 0.2).into(),
        ratchet(a, b, 0.3).into(),
        gear(a, b, 1.5).into(),
        PulleyDef::new(a, b, left, right, left + up, right + up).ratio(1.5).into(),
        ServoDef::new(a, b, at).max_force(50.0).max_torque(20.0).into(),
        DragDef::new(a, b, at).into(),
        PathDef::new(a, b, &[left + xy(0.0, 0.1), at, right + xy(0.0, 0.1)], at).into(),
    ];
    kinds.extend(own_kinds(a, b, at));
    kinds
}

/// A seeded stream of numbers.
struct Dice(u64);

impl Dice {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 40) as f32 / 16_777_216.0)
    }

    fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f32) as usize % count
    }
}
