//! Keeps the transforms of 100,000 `hecs` entities in step with their bodies. Run it with `--release`.
//!
//! Each body carries its entity as user data, so the moved events lead straight to the transforms that have to
//! change, and sleeping bodies cost nothing.

use std::error::Error;
use std::time::{Duration, Instant};

use hecs::Entity;
use rockslide::d2 as physics;
use rockslide::glam::DVec2;

const COLUMNS: u32 = 20_000;
const ROWS: u32 = 5;

#[derive(Default)]
struct Transform {
    position: DVec2,
    angle: f32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut entities, mut world) = (hecs::World::new(), physics::World::new());
    let tile = physics::Geometry::rectangle(150.0, 1.0);
    let block = physics::Geometry::rectangle(1.0, 1.0);
    for column in 0..COLUMNS {
        let x = f64::from(column) * 1.5;
        if column % 100 == 50 {
            spawn(&mut entities, &mut world, physics::BodyDef::fixed().at([x - 0.75, -0.5]).shape(&tile))?;
        }
        for row in 0..ROWS {
            let y = 0.6 + f64::from(row) * 1.1;
            spawn(&mut entities, &mut world, physics::BodyDef::dynamic().at([x, y]).shape(&block))?;
        }
    }

    for second in 1..=3 {
        let (mut updates, mut syncing) = (0, Duration::ZERO);
        for _ in 0..60 {
            world.step(1.0 / 60.0)?;
            let start = Instant::now();
            updates += sync(&mut entities, &world.events());
            syncing += start.elapsed();
        }
        println!("second {second}: {updates} transforms updated in {syncing:.1?}");
    }

    for (transform, &body) in entities.query_mut::<(&Transform, &physics::BodyId)>() {
        let body = world.body(body)?;
        assert_eq!((transform.position, transform.angle), (body.position(), body.rotation()));
    }
    println!("all {} entities are where their bodies are", entities.len());
    Ok(())
}

/// The first step reports a new body as moved, which fills in its transform.
fn spawn(
    entities: &mut hecs::World,
    world: &mut physics::World,
    def: physics::BodyDef,
) -> Result<(), physics::Error> {
    let entity = entities.reserve_entity();
    let body = world.spawn(def.user_data(entity.to_bits().get()))?;
    entities.spawn_at(entity, (body, Transform::default()));
    Ok(())
}

/// Copies the poses that changed, and returns how many did.
fn sync(entities: &mut hecs::World, events: &physics::Events) -> usize {
    let mut transforms = entities.view_mut::<&mut Transform>();
    for moved in events.moved() {
        if let Some(transform) =
            Entity::from_bits(moved.user_data).and_then(|entity| transforms.get_mut(entity))
        {
            *transform = Transform { position: moved.position, angle: moved.rotation };
        }
    }
    events.moved().len()
}
