//! A world with its stopwatch, and the scenes that cases share.

use anyhow::ensure;
use rockslide_scenes::DT;

use super::super::{Bound, Reading, timed};
use super::*;

/// The smaller size of most cases.
pub const N: usize = 2000;
/// The things on one shelf.
const ROW: usize = 250;

pub struct Stage {
    pub world: World,
    /// The size of this run.
    pub n: usize,
    reading: Reading,
}

/// The place of a thing on the shelves, which are 4 m apart. Things are 2 m apart, and 0.5 m above their shelf.
pub fn spot(index: usize) -> Vector {
    xy(2.0 * (index % ROW) as f32, 4.0 * (index / ROW) as f32 + 0.5)
}

pub fn unit_box() -> ShapeDef {
    ShapeDef::new(block(1.0, 1.0))
}

pub fn crate_at(place: Vector) -> BodyDef {
    BodyDef::dynamic().at(place).shape(unit_box())
}

/// The same things in an order that has nothing to do with theirs.
pub fn scattered<T>(things: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut keyed: Vec<(u32, T)> =
        (0u32..).map(|index| index.wrapping_mul(0x9E37_79B9)).zip(things).collect();
    keyed.sort_unstable_by_key(|&(key, _)| key);
    keyed.into_iter().map(|(_, thing)| thing).collect()
}

pub fn median(times: &[f64]) -> f64 {
    let mut times = times.to_vec();
    times.sort_unstable_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn worst(times: &[f64]) -> f64 {
    times.iter().copied().fold(0.0, f64::max)
}

/// Measuring.
impl Stage {
    pub fn new(n: usize) -> Result<Self> {
        Ok(Self {
            world: World::with_settings(Settings::default().threads(1))?,
            n,
            reading: Reading::default(),
        })
    }

    pub fn reading(&mut self) -> Reading {
        std::mem::take(&mut self.reading)
    }

    /// Times a part of the case, whose growth is judged by itself.
    pub fn lap<T>(&mut self, part: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outcome, time) = timed(|| part(self));
        self.note_lap(time);
        outcome
    }

    pub fn note_lap(&mut self, time: f64) {
        let memory = self.world.memory();
        self.reading.memory = self.reading.memory.max(memory.persistent + memory.peak_scratch);
        self.reading.laps.push(time);
    }

    pub fn bound(&mut self, name: &'static str, value: f64, limit: f64) {
        self.reading.bounds.push(Bound { name, value, limit });
    }

    /// Times a call on each of some things, and then the step that sees to what the calls left.
    pub fn each<Thing, T>(
        &mut self,
        things: impl IntoIterator<Item = Thing>,
        mut call: impl FnMut(&mut World, Thing, usize) -> Result<T, Error>,
    ) -> Result<()> {
        let mut things = things.into_iter().enumerate();
        self.lap(|s| Ok(things.try_for_each(|(index, thing)| call(&mut s.world, thing, index).map(drop))?))?;
        self.time_steps(1)
    }

    pub fn steps(&mut self, count: usize) -> Result<()> {
        Ok((0..count).try_for_each(|_| self.world.step(DT))?)
    }

    pub fn time_steps(&mut self, count: usize) -> Result<()> {
        self.lap(|s| s.steps(count))
    }

    /// The milliseconds of one step.
    pub fn step_time(&mut self) -> Result<f64> {
        let (outcome, time) = timed(|| self.steps(1));
        outcome.map(|()| time)
    }

    pub fn megabytes(&self) -> f64 {
        (self.world.memory().persistent + self.world.memory().scratch) as f64 / 1e6
    }

    pub fn saved(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.world.save(&mut snapshot);
        snapshot
    }

    /// Steps until all is at rest, and compares the next steps with those of as many sleeping crates.
    pub fn is_as_free_as_sleeping_bodies(&mut self) -> Result<()> {
        let mut crates = Self::new(self.n)?;
        crates.sleepers()?;
        for _ in 0..20 {
            self.steps(30)?;
            if self.world.counters().awake_bodies + self.world.counters().awake_particles == 0 {
                break;
            }
        }
        let [own, free] = [&mut *self, &mut crates].map(|s| s.steps(5).map(|()| timed(|| s.steps(100))));
        let ((outcome, own), (_, free)) = (own?, free?);
        self.note_lap(own);
        self.bound("µs a step", 10.0 * own, 3.0 * 10.0 * free + 5.0);
        outcome
    }
}

/// Scenes.
impl Stage {
    /// Spawns a body for each index below the size, which is passed too.
    pub fn spawn_each(&mut self, def: impl Fn(usize, usize) -> BodyDef) -> Result<Vec<BodyId>> {
        let mut ids = Vec::new();
        self.world.spawn_batch((0..self.n).map(|index| def(index, self.n)), &mut ids)?;
        Ok(ids)
    }

    pub fn shelves(&mut self) -> Result<()> {
        let shelf = BodyDef::fixed().shape(block(2.0 * ROW as f32 + 8.0, 1.0));
        for first in (0..self.n).step_by(ROW) {
            self.world.spawn(shelf.clone().at(spot(first) + xy(ROW as f32, -1.0)))?;
        }
        Ok(())
    }

    /// Bodies on shelves, after the step that finds their contacts.
    pub fn shelved(&mut self, def: impl Fn(Vector) -> BodyDef) -> Result<Vec<BodyId>> {
        self.shelves()?;
        let ids = self.spawn_each(|index, _| def(spot(index)))?;
        self.steps(1).map(|()| ids)
    }

    /// Separate crates that are awake.
    pub fn crates(&mut self) -> Result<Vec<BodyId>> {
        self.shelved(crate_at)
    }

    /// Separate crates that have fallen asleep.
    pub fn sleepers(&mut self) -> Result<Vec<BodyId>> {
        self.world.set_settings(self.world.settings().time_to_sleep(DT))?;
        let ids = self.crates()?;
        self.steps(12)?;
        ensure!(self.world.counters().awake_bodies == 0, "the crates did not fall asleep");
        Ok(ids)
    }

    /// Crates in one island, afloat with no gravity.
    pub fn pile(&mut self) -> Result<Vec<BodyId>> {
        self.world.set_gravity(Vector::ZERO)?;
        let ids = self.spawn_each(|index, _| crate_at(xy((index % 50) as f32, (index / 50) as f32)))?;
        self.steps(1).map(|()| ids)
    }

    /// One body with a shape on each spot.
    pub fn compound(&mut self, kind: BodyKind) -> Result<(BodyId, Vec<ShapeId>)> {
        let def = (0..self.n)
            .fold(BodyDef::default().kind(kind), |def, index| def.shape(unit_box().offset(spot(index))));
        let body = self.world.spawn(def)?;
        self.steps(1)?;
        Ok((body, self.world.body(body)?.shapes().collect()))
    }

    /// Crates that are each hinged to one body.
    pub fn hub(&mut self, kind: BodyKind) -> Result<(BodyId, Vec<BodyId>, Vec<JointId>)> {
        let (hub, crates) = (self.world.spawn(crate_at(xy(-9.0, 0.0)).kind(kind))?, self.crates()?);
        let join = |(index, &id)| self.world.add_joint(hinge(hub, id, spot(index)));
        let joints = crates.iter().enumerate().map(join).collect::<Result<_, _>>()?;
        self.steps(1).map(|()| (hub, crates, joints))
    }

    pub fn fields(&mut self) -> Result<Vec<FieldId>> {
        Ok((0..self.n).map(|index| self.world.add_field(pull(index))).collect::<Result<_, _>>()?)
    }

    pub fn waters(&mut self) -> Result<Vec<WaterId>> {
        self.crates()?;
        Ok((0..self.n).map(|index| self.world.add_water(pool(index))).collect::<Result<_, _>>()?)
    }

    pub fn characters(&mut self) -> Result<Vec<CharacterId>> {
        self.shelves()?;
        let ids =
            (0..self.n).map(|index| self.world.add_character(walker(index))).collect::<Result<_, _>>()?;
        self.steps(1).map(|()| ids)
    }

    pub fn soft_bodies(&mut self) -> Result<Vec<SoftBodyId>> {
        self.shelves()?;
        let jelly = jelly(2)?;
        let add = |index| self.world.add_soft_body(jelly.clone().at(spot(index)));
        let ids = (0..self.n).map(add).collect::<Result<_, _>>()?;
        self.steps(1).map(|()| ids)
    }

    pub fn fluids(&mut self) -> Result<Vec<FluidId>> {
        let add = |index| self.world.add_fluid(FluidDef::water(0.1).particles([droplet(index)]));
        let ids = (0..self.n).map(add).collect::<Result<_, _>>()?;
        self.steps(1).map(|()| ids)
    }

    /// One fluid, with a particle for each index, in rows of ten.
    pub fn lake(&mut self) -> Result<FluidId> {
        let particle =
            |index: usize| ParticleDef::default().at(xy((index / 10) as f32, (index % 10) as f32) * 0.1);
        Ok(self
            .world
            .add_fluid(FluidDef::water(0.1).particles((0..self.n).map(particle).collect::<Vec<_>>()))?)
    }

    /// One rope, with a particle for each index.
    pub fn rope(&mut self, is_pinned: bool) -> Result<SoftBodyId> {
        let rope = SoftBodyDef::rope(xy(0.0, -9.0), xy(0.1 * self.n as f32, -9.0), self.n)?;
        let pins = 0..if is_pinned { self.n as u32 } else { 0 };
        Ok(self.world.add_soft_body(pins.fold(rope, SoftBodyDef::pin))?)
    }
}

pub fn pull(index: usize) -> FieldDef {
    FieldDef::toward(spot(index), 1.0).range(1.0)
}

pub fn pool(index: usize) -> WaterDef {
    WaterDef::new(spot(index), Vector::splat(1.5))
}

pub fn walker(index: usize) -> CharacterDef {
    CharacterDef::new(spot(index) + xy(0.0, 0.42))
}

pub fn droplet(index: usize) -> ParticleDef {
    ParticleDef::default().at(spot(index))
}

/// A soft block with this many particles along each edge.
pub fn jelly(particles: usize) -> Result<SoftBodyDef> {
    Ok(SoftBodyDef::lattice(Vector::splat(0.5), std::array::from_fn(|_| particles))?)
}
