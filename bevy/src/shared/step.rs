//! A step, from the components and back to them.

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use bevy_time::Time;

use super::PhysicsWorld;
use super::hooks::Interpreter;
use super::pieces::welcome;
use super::refusals::Refusals;

/// Tells the engine of all changes to components now. Each step begins with this, so it is needed only for a query or a direct
/// call that must see a change of the same frame.
pub fn sync_physics(ecs: &mut World) {
    let sync = |physics: &mut PhysicsWorld, ecs: &mut World| {
        physics.sync(ecs);
        physics.obey(ecs)
    };
    while let Some((shards, broken)) = PhysicsWorld::scope(ecs, sync).filter(|outcome| !outcome.1.is_empty())
    {
        // Observers of the shards can still read what they broke from.
        welcome(ecs, shards);
        broken.into_iter().for_each(|entity| _ = ecs.try_despawn(entity));
    }
}

/// Takes one step of this many seconds. The plugin calls it, unless that is [manual](super::PhysicsPlugin::manual).
pub fn step_physics(ecs: &mut World, dt: f32) {
    let start = Instant::now();
    sync_physics(ecs);
    let outcome = PhysicsWorld::scope(ecs, |physics, ecs| {
        ecs.resource_mut::<Refusals>().count_step();
        physics.apply_constant_forces(ecs);
        let synced = Instant::now();
        let stepped = physics.world.step_with(dt, &mut Interpreter { ecs, links: &physics.links });
        stepped.inspect_err(|error| log::error!("physics: {error}")).ok()?;
        let (step_time, events) = (synced.elapsed(), physics.world.events());

        let strangers = physics
            .write_back(ecs, events.moved().iter().map(|moved| (moved.body, moved.position, moved.rotation)));
        let (newcomers, report) = (physics.adopt_all(ecs, &events, strangers), physics.translate(&events));
        physics.see_own_writes(ecs);
        physics.list_touching(ecs);
        (physics.step_time, physics.sync_time) = (step_time, start.elapsed() - step_time);
        Some((newcomers, report))
    });
    if let Some((newcomers, report)) = outcome.flatten() {
        welcome(ecs, newcomers);
        report.send(ecs);
    }
}

pub(super) fn step_by_clock(ecs: &mut World) {
    let dt = ecs.resource::<Time>().delta_secs();
    if dt > 0.0 { step_physics(ecs, dt) } else { sync_physics(ecs) }
}
