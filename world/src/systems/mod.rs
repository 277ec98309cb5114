//! The list of game systems, and when each acts.
//!
//! A system owns its state and its scratch. It reads the rigid world through a `&Rigid`, changes it through a
//! [`Port`], and hears of what that has removed or disturbed. Their order is fixed, since it steers results.

mod active;
mod cells;
mod character;
pub(crate) mod destruction;
mod distant;
mod fluid;
mod footing;
mod positions;
pub(crate) mod soft;
mod structure;
mod terrain;
mod vehicle;
mod water;

pub use character::{
    CharacterEdit, CharacterId, CharacterProps, CharacterSpec, CharacterView, Encounter, Stride,
};
pub use destruction::{BlastHit, Cells, Explosion, FaceVisitor, Fracture, FragmentEvent, Retirement, Shard};
pub use fluid::{FluidEdit, FluidHit, FluidId, FluidProps, FluidView, Particle};
use rockslide_core::{Error, Handle};
use rockslide_jobs::Run;
use rockslide_solver::Interval;
pub use soft::{
    Holder, RestMesh, SoftBodyId, SoftEdit, SoftHit, SoftProps, SoftSpec, SoftSubsteps, SoftTouch, SoftView,
};
pub use structure::{Bond, BondBroken, Detachment, Strengths, StructureEdit, StructureSpec, StructureView};
pub use vehicle::*;
pub use water::{MAX_WAVES, WaterId, WaterVolume, WaveTrain};

use crate::canvas::{Canvas, DrawLayers};
use crate::check::Misuse;
use crate::rigid::{Port, Rigid, StepContext};
use crate::space::Space;
use crate::store::heap::heap;
use crate::store::{cloneable, state};

/// What a profile calls each system.
pub(crate) const NAMES: [&str; 7] =
    ["voxels", "characters", "vehicles", "water", "soft bodies", "structures", "fluids"];
const VOXELS: usize = 0;
const CHARACTERS: usize = 1;
const VEHICLES: usize = 2;
const WATER: usize = 3;
const SOFT: usize = 4;
const STRUCTURES: usize = 5;
const FLUIDS: usize = 6;

state! {
    /// The state of every system.
    pub(crate) struct Systems<D> {
        pub characters: character::Characters<D>,
        pub vehicles: vehicle::Vehicles<D>,
        pub soft: soft::SoftBodies<D>,
        pub waters: water::Waters<D>,
        pub structures: structure::Structures<D>,
        pub debris: destruction::Debris,
        pub fluids: fluid::Fluids<D>,
    }
}

#[derive(Default)]
pub(crate) struct SystemScratch<D: Space> {
    pub characters: character::CharacterScratch<D>,
    vehicles: vehicle::VehicleScratch<D>,
    soft: soft::SoftScratch<D>,
    water: water::Flow<D>,
    pub structures: structure::StructureScratch<D>,
    pub fluids: fluid::FluidScratch<D>,
}

heap!(SystemScratch<D> { characters vehicles soft water structures fluids });

cloneable! {
    /// What the game systems report of one step.
    pub struct SystemEvents<D> {
        /// Cells that fell off voxel grids: first by edits and then by loads, each by ascending grid.
        pub fragments: Vec<FragmentEvent<D>>,
        /// The touches of soft bodies that began, and those that ended, in no set order.
        pub soft_began: Vec<SoftTouch>,
        /// See `soft_began`.
        pub soft_ended: Vec<SoftTouch>,
        /// By ascending structure.
        pub bonds_broken: Vec<BondBroken<D>>,
        /// Likewise.
        pub detached: Vec<Detachment>,
        /// By ascending body.
        pub retired: Vec<Retirement<D>>,
    }
}

impl<D: Space> SystemEvents<D> {
    pub(crate) fn clear(&mut self) {
        self.fragments.clear();
        self.soft_began.clear();
        self.soft_ended.clear();
        self.bonds_broken.clear();
        self.detached.clear();
        self.retired.clear();
    }
}

/// The game systems of a world, to read.
#[derive(Clone, Copy)]
pub struct SystemsView<'a, D: Space> {
    pub(crate) rigid: &'a Rigid<D>,
    pub(crate) systems: &'a Systems<D>,
    pub(crate) misuse: &'a Misuse,
}

/// The systems during one step. Its methods are the points at which they act.
pub(crate) struct SystemStep<'a, D: Space, const TASKS: usize> {
    systems: &'a mut Systems<D>,
    run: &'a Run<'a, TASKS>,
    scratch: &'a mut SystemScratch<D>,
    events: &'a mut SystemEvents<D>,
}

impl<'a, D: Space, const TASKS: usize> SystemStep<'a, D, TASKS> {
    pub fn new(
        systems: &'a mut Systems<D>,
        run: &'a Run<'a, TASKS>,
        scratch: &'a mut SystemScratch<D>,
        events: &'a mut SystemEvents<D>,
    ) -> Self {
        events.clear();
        Self { systems, run, scratch, events }
    }

    /// Systems may do anything here. What they wake is collided in this step.
    pub fn before_collide(&mut self, rigid: &mut Rigid<D>, context: &mut StepContext<'_, '_, D>) {
        let (Self { systems, run, scratch, events }, rigid) = (self, &mut rigid.port());
        let dt = context.params.dt;
        run.task(VOXELS, || {
            systems.debris.retire(rigid, &mut events.retired);
            destruction::shed_fragments(rigid, events);
        });
        run.task(STRUCTURES, || {
            systems.hear(rigid);
            systems.structures.begin_step(rigid, (context.team, dt), events, &mut scratch.structures);
            let fragments = events.fragments.iter().filter_map(|event| event.body);
            systems.debris.add(rigid, events.detached.iter().map(|event| event.body).chain(fragments));
            destruction::hand_over_joints(rigid, events);
        });
        systems.hear(rigid);
        run.task(CHARACTERS, || {
            systems.characters.begin_step(
                rigid,
                (context.team, dt),
                (&systems.soft, &systems.fluids),
                context.hooks,
                &mut scratch.characters,
            )
        });
        systems.hear(rigid);
        run.task(VEHICLES, || systems.vehicles.begin_step(rigid, dt, &mut scratch.vehicles));
        systems.hear(rigid);
        run.task(FLUIDS, || systems.fluids.begin_step(rigid, &mut systems.soft, dt, &mut scratch.fluids));
        systems.hear(rigid);
        run.task(SOFT, || systems.soft.begin_step(rigid, dt, &mut scratch.soft));
        systems.hear(rigid);
    }

    /// Every shape has its pairs, and none has been collided.
    pub fn after_edits(&mut self, rigid: &mut Rigid<D>) {
        self.systems.characters.release_drops(&mut rigid.port(), &self.scratch.characters);
    }

    /// No rigid body may wake from here to the end of the solve. Systems add their rows, and couple bodies.
    pub fn before_plan(&mut self, rigid: &mut Rigid<D>, context: &mut StepContext<'_, '_, D>) {
        let (Self { systems, run, scratch, .. }, team, params) = (self, context.team, context.params);
        let rigid = &mut rigid.port_in(context);
        systems.hear(rigid);
        run.task(VEHICLES, || systems.vehicles.add_wheels(rigid, team, params.dt, &mut scratch.vehicles));
        run.task(CHARACTERS, || systems.characters.add_feet(rigid, params.dt, &mut scratch.characters));
        run.task(FLUIDS, || {
            let soft = (&mut systems.soft, &mut scratch.soft);
            systems.fluids.prepare(rigid, soft, team, params, &mut scratch.fluids);
        });
        run.task(SOFT, || systems.soft.prepare(rigid, &systems.waters, team, params, &mut scratch.soft));
    }

    /// Systems add loads.
    pub fn before_solve(&mut self, rigid: &mut Rigid<D>, context: &mut StepContext<'_, '_, D>) {
        let (Self { systems, run, scratch, .. }, team, params) = (self, context.team, context.params);
        run.task(WATER, || scratch.water.run(&systems.waters, &mut rigid.port_in(context), team, params));
    }

    /// Systems take their turn, and push the bodies that they coupled.
    pub fn before_interval(
        &mut self,
        rigid: &mut Rigid<D>,
        context: &mut StepContext<'_, '_, D>,
        interval: Interval,
    ) {
        let (team, SystemScratch { soft, fluids, .. }) = (context.team, &mut *self.scratch);
        let rigid = &mut rigid.port_in(context);
        if fluids.is_flowing() {
            self.run.task(FLUIDS, || fluids.take_turn(rigid, soft, team, interval));
        }
        self.run.task(SOFT, || soft.take_turn(rigid, team, interval));
    }

    /// Systems read what became of their rows and their pushes.
    pub fn after_solve(&mut self, rigid: &mut Rigid<D>, context: &mut StepContext<'_, '_, D>) {
        let (Self { systems, run, scratch, .. }, team, dt) = (self, context.team, context.params.dt);
        run.task(WATER, || scratch.water.finish(&mut systems.waters, &mut rigid.port(), dt));
        let rigid = &rigid.port_in(context);
        run.task(VEHICLES, || systems.vehicles.roll(rigid, dt, &scratch.vehicles));
        run.task(CHARACTERS, || systems.characters.note_forces(rigid, &scratch.characters));
        run.task(FLUIDS, || scratch.fluids.note_reactions(rigid, &scratch.soft));
        run.task(SOFT, || systems.soft.finish(rigid, team, dt, &mut scratch.soft));
    }

    /// The bodies have not moved yet. Systems may change their delta poses and velocities.
    pub fn before_advance(&mut self, rigid: &mut Rigid<D>, context: &mut StepContext<'_, '_, D>) {
        let (Self { systems, run, scratch, .. }, team, dt) = (self, context.team, context.params.dt);
        run.task(CHARACTERS, || {
            systems.characters.carry(&mut rigid.port_in(context), (team, dt), &mut scratch.characters)
        });
    }

    /// All bodies have moved, and can be found where they are. Systems may shift theirs a little.
    pub fn before_sensors(&mut self, rigid: &mut Rigid<D>, context: &mut StepContext<'_, '_, D>) {
        let (Self { systems: Systems { characters, soft, fluids, .. }, run, scratch, events }, rigid) =
            (self, &mut rigid.port());
        let pace = (context.team, context.params.dt);
        run.task(CHARACTERS, || {
            characters.land(rigid, pace, (soft, &scratch.fluids), context.events, &mut scratch.characters)
        });
        run.task(FLUIDS, || fluids.finish(rigid, soft, pace, &mut scratch.fluids));
        run.task(SOFT, || soft.report(rigid, events, &mut scratch.soft));
    }

    /// Systems let what rests follow the bodies to sleep.
    pub fn after_sleep(&mut self, rigid: &mut Rigid<D>, context: &mut StepContext<'_, '_, D>) {
        let (Self { systems, run, scratch, .. }, rigid) = (self, &mut rigid.port());
        systems.hear(rigid);
        run.task(SOFT, || systems.soft.end_step(rigid, context.params.dt, &mut scratch.soft));
        run.task(FLUIDS, || systems.fluids.end_step(rigid, &systems.soft, &mut scratch.fluids));
    }
}

impl<D: Space> Systems<D> {
    /// Acts on the rigid world's news, and on any news that this makes.
    #[inline]
    pub fn hear(&mut self, rigid: &mut Port<'_, D>) {
        while let Some(news) = rigid.take_news() {
            self.characters.hear(rigid, &news);
            self.vehicles.hear(rigid, &news);
            self.soft.hear(&news);
            self.fluids.hear(rigid, &news);
            self.structures.hear(rigid, &news);
            rigid.recycle_news(news);
        }
    }

    /// Whether any system has an object that news could concern.
    #[inline]
    pub fn want_news(&self) -> bool {
        self.characters.ids.len()
            + self.vehicles.ids.len()
            + self.soft.ids.len()
            + self.structures.len()
            + self.fluids.ids.len()
            > 0
    }

    /// The systems' share of the next step, in about as many awake bodies.
    pub fn work(&self) -> usize {
        (self.soft.awake_particles() + self.fluids.awake_particles()) / 4
            + 4 * self.characters.active.iter().count()
    }

    /// The rows that their scratch has to hold.
    pub fn rows(&self) -> usize {
        self.soft.awake_particles() + self.fluids.awake_particles()
    }

    /// Gives up the slots that have long been free.
    pub fn trim(&mut self) {
        self.characters.trim();
        self.vehicles.trim();
        self.soft.trim();
        self.fluids.trim();
        self.waters.trim();
    }

    /// Checks them against a sound rigid world. What they derive may be empty still.
    pub fn audit(&self, rigid: &Rigid<D>) -> Result<(), Error> {
        self.characters.audit(rigid)?;
        self.vehicles.audit(rigid)?;
        self.soft.audit(rigid)?;
        self.fluids.audit()?;
        self.structures.audit(rigid)?;
        self.waters.audit()
    }

    /// Fills in what they derive.
    pub fn derive(&mut self, rigid: &mut Port<'_, D>) {
        self.characters.derive(rigid);
        self.vehicles.derive(rigid);
        self.soft.derive(rigid.settings());
        self.structures.derive();
        self.fluids.derive();
    }

    /// Checks that no busy object is overlooked.
    pub fn audit_derived(&self, rigid: &Rigid<D>) -> Result<(), Error> {
        let Self { characters, vehicles, soft, .. } = self;
        characters.active.audit(&characters.ids, &|slot| characters.is_busy(rigid, slot))?;
        vehicles.active.audit(&vehicles.ids, &|slot| vehicles.is_busy(rigid, slot))?;
        soft.active.audit(&soft.ids, &|slot| soft.is_busy(rigid, slot))?;
        self.fluids.audit_derived()?;
        soft.audit_tree(rigid.settings())
    }

    pub fn draw(&self, rigid: &Rigid<D>, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        self.characters.draw(rigid, canvas, layers);
        self.vehicles.draw(rigid, canvas, layers);
        self.waters.draw(rigid, canvas, layers);
        self.soft.draw(rigid, canvas, layers);
        self.fluids.draw(canvas, layers);
    }
}

/// The edits that concern more than one system.
impl<D: Space> Systems<D> {
    pub fn add_water(&mut self, rigid: &mut Port<'_, D>, water: WaterVolume<D>) -> Result<Handle, Error> {
        self.waters.add(rigid, water, &mut |rigid, water| self.soft.wake_in_water(rigid, water))
    }

    pub fn set_water(
        &mut self,
        rigid: &mut Port<'_, D>,
        id: WaterId,
        water: Option<WaterVolume<D>>,
    ) -> Result<(), Error> {
        self.waters.set(rigid, id, water, &mut |rigid, water| self.soft.wake_in_water(rigid, water))
    }

    pub fn explode(&mut self, rigid: &mut Port<'_, D>, blast: &Explosion<D>) -> Result<(), Error> {
        let compounds = destruction::explode(rigid, blast)?;
        self.soft.kick(rigid, blast);
        self.fluids.kick(rigid, blast);
        self.structures.shake(rigid, blast, &compounds);
        Ok(())
    }
}

impl<D: Space> SystemsView<'_, D> {
    /// The most bodies that may be debris.
    pub fn debris_budget(self) -> Option<u32> {
        self.systems.debris.budget()
    }
}
