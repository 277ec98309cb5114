//! Playing a scene, and hashing what it shows.

use std::fmt::Debug;

use super::*;
use crate::digest::Digest;

pub const DT: f32 = 1.0 / 60.0;
/// This often, a scene goes on from its own snapshot bytes, which are hashed too.
const STEPS_PER_RELOAD: u64 = 37;

pub type Outcome = Result<(), Error>;

/// A scene in progress. Its inputs must have the same bits everywhere too, so it uses no glam rotations and none
/// of `std`'s trigonometry.
pub struct Play {
    pub world: World,
    digest: Digest,
    seed: u64,
    scrambles: bool,
}

impl Play {
    pub fn hash(machine: Machine, scene: fn(&mut Self) -> Outcome) -> Result<u64, Error> {
        let world = World::with_settings(Settings::default().simd(machine.simd).threads(machine.threads))?;
        let mut play = Self { world, digest: Digest::EMPTY, seed: 1, scrambles: machine.scrambles };
        scene(&mut play).map(|()| play.digest.0)
    }

    /// Adds something to the scene's hash.
    pub fn show(&mut self, value: impl Debug) {
        self.digest.add(&value);
    }

    /// A seeded number from `-limit` to `limit`.
    pub fn within(&mut self, limit: f32) -> f32 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((self.seed >> 40) as f32 / (1 << 23) as f32 - 1.0) * limit
    }

    /// A seeded vector that reaches half as far along z.
    pub fn vector(&mut self, limit: f32) -> Vector {
        Vector::from_array(std::array::from_fn(|axis| {
            self.within(if axis < 2 { limit } else { 0.5 * limit })
        }))
    }

    /// Drops one of each convex kind in turn, from around a point.
    pub fn scatter(&mut self, count: usize, around: Vector, spread: f32) -> Result<Vec<BodyId>, Error> {
        let kinds = convex_kinds()?;
        let mut drop = |geometry| {
            let def = BodyDef::dynamic().at(around + self.vector(spread)).rotation(turn(self.within(3.0)));
            self.world.spawn(def.shape(geometry))
        };
        kinds.iter().cycle().take(count).map(&mut drop).collect()
    }

    pub fn run(&mut self, steps: u32) -> Outcome {
        self.run_with(steps, |_, _| Ok(()))
    }

    /// Calls `edit` with the number of each step before it.
    pub fn run_with(&mut self, steps: u32, mut edit: impl FnMut(&mut Self, u32) -> Outcome) -> Outcome {
        (0..steps).try_for_each(|step| {
            edit(self, step)?;
            self.world.step(DT)?;
            self.show_step()
        })
    }

    /// Hashes the step that was just taken.
    pub fn show_step(&mut self) -> Outcome {
        let events = self.world.events();
        self.show(self.world.state_hash());
        self.show((events.contacts_began(), events.contacts_ended(), events.impacts()));
        self.show((events.joints_broken(), events.moved().len(), events.moved().last()));
        self.show((events.sensors_entered(), events.sensors_left()));
        if self.world.steps().is_multiple_of(STEPS_PER_RELOAD) {
            let mut snapshot = Snapshot::default();
            self.world.save(&mut snapshot);
            let bytes = snapshot.to_bytes();
            self.digest.bytes(&bytes);
            self.world.restore(&Snapshot::from_bytes(&bytes)?)?;
        }
        if self.scrambles {
            self.world.scramble(self.world.steps());
        }
        Ok(())
    }
}
