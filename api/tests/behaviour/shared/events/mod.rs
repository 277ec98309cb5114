//! Events, sensors, hooks and reading contacts.

mod contacts;
mod hooks;
mod inspection;
mod pairing;
mod sensors;

use super::*;

fn shape_of(world: &World, body: BodyId) -> ShapeId {
    world.body(body).unwrap().shapes().next().unwrap()
}

fn weightless() -> World {
    World::with_settings(Settings::default().gravity(xy(0.0, 0.0))).unwrap()
}

fn sensor(geometry: Geometry) -> ShapeDef {
    ShapeDef::new(geometry).sensor(true)
}

fn teleport(world: &mut World, body: BodyId, x: f32, y: f32) {
    world.body_mut(body).unwrap().teleport(xy(x, y), kinds::turn(0.0)).unwrap();
}

fn height(world: &World, body: BodyId) -> f64 {
    world.body(body).unwrap().position().y
}

/// The events of some steps.
#[derive(Default, Debug, PartialEq)]
struct Heard {
    began: Vec<ContactBegan>,
    ended: Vec<ContactEnded>,
    impacts: Vec<Impact>,
    entered: Vec<SensorEntered>,
    left: Vec<SensorLeft>,
}

impl Heard {
    /// How many contacts began and ended, and how many shapes entered and left.
    fn counts(&self) -> [usize; 4] {
        [self.began.len(), self.ended.len(), self.entered.len(), self.left.len()]
    }
}

fn listen(world: &mut World, steps: u32) -> Heard {
    listen_with(world, steps, &mut ())
}

fn listen_with(world: &mut World, steps: u32, hooks: &mut impl Hooks) -> Heard {
    let mut heard = Heard::default();
    for _ in 0..steps {
        world.step_with(DT, hooks).unwrap();
        let events = world.events();
        heard.began.extend(events.contacts_began());
        heard.ended.extend(events.contacts_ended());
        heard.impacts.extend(events.impacts());
        heard.entered.extend(events.sensors_entered());
        heard.left.extend(events.sensors_left());
    }
    heard
}
