//! Logging what the engine refuses, once for as long as it goes on.

use std::collections::HashSet;
use std::sync::Mutex;

use bevy_ecs::prelude::*;

use super::engine::Error;

/// A refusal that has not come up for this many steps, or at most twice as many, is logged again.
const MEMORY: u32 = 128;

#[derive(Resource, Default)]
pub(super) struct Refusals {
    /// The latest, and those of the period before.
    logged: Mutex<[HashSet<String>; 2]>,
    steps: u32,
}

impl Refusals {
    pub fn count_step(&mut self) {
        self.steps = (self.steps + 1) % MEMORY;
        if let (0, Ok([latest, earlier])) = (self.steps, self.logged.get_mut()) {
            *earlier = std::mem::take(latest);
        }
    }
}

/// Logs a refusal with the entity that it is about.
pub(super) fn report<T>(ecs: &World, entity: Entity, outcome: Result<T, Error>) -> Option<T> {
    let log = |error: &Error| {
        let name = ecs.get::<Name>(entity).map_or(String::new(), |name| format!(" ({name})"));
        let message = format!("physics of entity {entity}{name}: {error}");
        if let Ok([latest, earlier]) = ecs.resource::<Refusals>().logged.lock().as_deref_mut()
            && latest.insert(message.clone())
            && !earlier.contains(&message)
        {
            log::error!("{message}");
        }
    };
    outcome.inspect_err(log).ok()
}
