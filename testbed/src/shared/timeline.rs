//! The snapshots that a scene can be rewound to.

use std::collections::VecDeque;

use super::*;

/// What all frames together may hold, which bounds their memory.
const MOST_BODIES: usize = 400_000;
const MOST_FRAMES: usize = 1800;

pub struct Frame {
    pub snapshot: Snapshot,
    pub script: Box<dyn Script>,
    /// The body that stood for the mouse.
    pub hand: Option<BodyId>,
}

#[derive(Default)]
pub struct Timeline {
    pub frames: VecDeque<Frame>,
    /// The last frame that was saved or restored.
    pub cursor: usize,
    /// The bodies of the world at the last save.
    bodies: usize,
}

impl Timeline {
    /// A large world keeps fewer frames, further apart.
    pub fn is_due(&self, world: &World) -> bool {
        world.steps().is_multiple_of(1 + self.bodies as u64 / 1000)
    }

    pub fn is_full(&self) -> bool {
        self.frames.len() >= (MOST_BODIES / self.bodies.max(1)).clamp(2, MOST_FRAMES)
    }

    /// Forgets what came after the cursor.
    pub fn branch(&mut self) {
        self.frames.truncate(self.cursor + 1);
    }

    /// Adds a frame, in place of the oldest if it is full.
    pub fn save(&mut self, world: &World, script: &dyn Script, hand: Option<BodyId>) {
        let mut snapshot = Snapshot::default();
        while self.is_full() {
            snapshot = self.frames.pop_front().map(|frame| frame.snapshot).unwrap_or_default();
        }
        world.save(&mut snapshot);
        self.frames.push_back(Frame { snapshot, script: script.fork(), hand });
        (self.cursor, self.bodies) = (self.frames.len() - 1, world.bodies().count());
    }

    /// Drops every second frame.
    pub fn thin(&mut self) {
        let mut keeps = [true, false].into_iter().cycle();
        self.frames.retain(|_| keeps.next() == Some(true));
    }
}
