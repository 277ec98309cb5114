//! The world.

use std::borrow::Borrow;

use rockslide_world::base::error::check_range;
use rockslide_world::base::{BodyId, Dim, Error, Handle, JointId, ShapeId};
use rockslide_world::{
    self as engine, Counters, Edit, FieldId, Profile, ShapeSpec, WorldSettings, with_default_fenv,
};

use super::convert::{self, Engine, set_flag};
use super::hooks::{GameHooks, Hooks};
use super::math::{D, IntoVector, Vector};
use super::water::WaterId;
use super::{Body, BodyDef, BodyMut, Events, FluidId, Settings, Shape, ShapeDef, ShapeMut, SoftBodyId};

/// Bodies, and all that acts between them.
///
/// Worlds are independent of each other. A clone continues bit for bit, and shares the threads.
///
/// Gravity is 10 m/s², so a body falls 5 m in its first second.
///
/// ```
/// use rockslide::d3::*;
///
/// let mut world = World::new();
/// let ball = world.spawn(BodyDef::dynamic().shape(Geometry::sphere(0.5)))?;
/// for _ in 0..60 {
///     world.step(1.0 / 60.0)?;
/// }
/// assert!((world.body(ball)?.position().y + 5.0).abs() < 0.05);
/// # Ok::<(), Error>(())
/// ```
pub struct World {
    pub(in super::super) engine: engine::World<D>,
    threads: usize,
    pub(super) events: Events,
    /// Takes the next step's events if the game still holds the last ones.
    pub(super) spare_events: Events,
    /// Reused by `spawn`.
    shape_specs: Vec<ShapeSpec<D>>,
}

/// An id of any kind of object.
pub trait Id: Copy + sealed::Id {}

pub(in super::super) mod sealed {
    pub trait Id {
        fn exists_in(self, world: &super::World) -> bool;
    }
}

macro_rules! ids {
    ($($id:ident => $exists:expr),* $(,)?) => {
        $(impl Id for $id {}
        impl sealed::Id for $id {
            fn exists_in(self, world: &World) -> bool {
                let exists: fn(&engine::World<D>, Self) -> bool = $exists;
                exists(&world.engine, self)
            }
        })*
    };
}
ids! {
    BodyId => engine::World::has_body,
    ShapeId => engine::World::has_shape,
    JointId => engine::World::has_joint,
    FieldId => engine::World::has_field,
    WaterId => |world, id| world.systems().has_water(id),
    SoftBodyId => |world, id| world.systems().has_soft_body(id),
    FluidId => |world, id| world.systems().has_fluid(id),
}

/// The gate of all edits. It is not generic, so that a generic caller does not compile the engine in a game's crate.
pub(in super::super) trait Apply {
    fn edit(&mut self, edit: Edit<'_, D>) -> Result<&[Handle], Error>;

    /// A game may steer every body in every frame, so this edit is passed in registers.
    fn steer(&mut self, body: BodyId, velocity: <D as Dim>::Vector<f32>) -> Result<(), Error>;
}

impl Apply for engine::World<D> {
    #[inline(never)]
    fn edit(&mut self, edit: Edit<'_, D>) -> Result<&[Handle], Error> {
        self.apply(edit)
    }

    #[inline(never)]
    fn steer(&mut self, body: BodyId, velocity: <D as Dim>::Vector<f32>) -> Result<(), Error> {
        self.apply(Edit::Body(body, engine::BodyEdit::Velocity(velocity))).map(drop)
    }
}

impl World {
    /// An empty world with the default [`Settings`].
    pub fn new() -> Self {
        Self::with_settings(Settings::default()).expect("the defaults are valid and start no thread")
    }

    /// An empty world.
    pub fn with_settings(settings: impl Borrow<Settings>) -> Result<Self, Error> {
        Self::create(settings.borrow())
    }

    fn create(settings: &Settings) -> Result<Self, Error> {
        with_default_fenv(|| {
            let engine = engine::World::new(settings.for_engine(), settings.threads, settings.simd)?;
            let (events, spare_events, shape_specs) = Default::default();
            Ok(Self { engine, threads: settings.threads, events, spare_events, shape_specs })
        })
    }

    /// The present settings.
    pub fn settings(&self) -> Settings {
        Settings::of(self.engine.settings(), self.threads, self.engine.simd())
    }

    /// Replaces the settings, all but `units_per_meter`. New gravity, or turning sleep off, wakes everything.
    pub fn set_settings(&mut self, settings: impl Borrow<Settings>) -> Result<(), Error> {
        let settings = settings.borrow();
        let jobs = (settings.threads != self.threads)
            .then(|| self.engine.start_threads(settings.threads))
            .transpose()?;
        self.change_rules(&|rules| *rules = with_default_fenv(|| settings.for_engine()))?;
        jobs.into_iter().for_each(|jobs| self.engine.set_jobs(jobs));
        self.threads = settings.threads;
        self.engine.set_simd(settings.simd);
        Ok(())
    }

    fn change_rules(&mut self, change: &dyn Fn(&mut WorldSettings<D>)) -> Result<(), Error> {
        let mut rules = *self.engine.settings();
        change(&mut rules);
        self.engine.edit(Edit::Settings(&rules)).map(drop)
    }

    /// The acceleration of a falling body.
    pub fn gravity(&self) -> Vector {
        self.engine.settings().gravity.public()
    }

    /// Changes gravity, and wakes everything.
    pub fn set_gravity(&mut self, gravity: impl IntoVector) -> Result<(), Error> {
        let gravity = convert::vector(gravity);
        self.change_rules(&|rules| rules.gravity = gravity)
    }

    /// Whether the layer matrix lets shapes on these two layers collide.
    pub fn layers_collide(&self, a: u8, b: u8) -> Result<bool, Error> {
        self.engine.counted(check_range("layer", a.max(b), 0, 31))?;
        Ok(self.engine.settings().layer_matrix[usize::from(a)] >> b & 1 != 0)
    }

    /// Changes an entry of the layer matrix. Existing contacts follow at the next step.
    pub fn set_layers_collide(&mut self, a: u8, b: u8, collide: bool) -> Result<(), Error> {
        self.layers_collide(a, b)?;
        self.change_rules(&|rules| {
            set_flag(&mut rules.layer_matrix[usize::from(a)], 1 << b, collide);
            set_flag(&mut rules.layer_matrix[usize::from(b)], 1 << a, collide);
        })
    }

    /// Makes room for this many more moving bodies and shapes. Storage also grows by itself.
    pub fn reserve(&mut self, bodies: usize, shapes: usize) -> Result<(), Error> {
        self.engine.reserve(bodies, shapes)
    }

    /// Adds a body with its shapes.
    pub fn spawn(&mut self, def: impl Borrow<BodyDef>) -> Result<BodyId, Error> {
        self.spawn_def(def.borrow())
    }

    fn spawn_def(&mut self, def: &BodyDef) -> Result<BodyId, Error> {
        self.shape_specs.extend(def.shapes.iter().map(ShapeDef::spec));
        let id = self.engine.edit(Edit::Spawn(&[def.spec(&self.shape_specs)])).map(|made| BodyId(made[0]));
        self.shape_specs.clear();
        id
    }

    /// Removes a body with its shapes and joints. Returns whether it was there.
    pub fn despawn(&mut self, id: BodyId) -> bool {
        self.contains(id) && self.engine.edit(Edit::Despawn(id)).is_ok()
    }

    /// Gives a body another shape.
    pub fn add_shape(&mut self, body: BodyId, def: impl Into<ShapeDef>) -> Result<ShapeId, Error> {
        self.add_shape_def(body, &def.into())
    }

    fn add_shape_def(&mut self, body: BodyId, def: &ShapeDef) -> Result<ShapeId, Error> {
        self.engine.edit(Edit::AddShape(body, &def.spec())).map(|made| ShapeId(made[0]))
    }

    /// Takes a shape off its body. Returns whether it was there.
    pub fn remove_shape(&mut self, id: ShapeId) -> bool {
        self.contains(id) && self.engine.edit(Edit::RemoveShape(id)).is_ok()
    }

    /// Advances time by `dt` seconds, from 0 to 10, and replaces the [`events`](Self::events).
    ///
    /// A step under a microsecond refreshes contacts and moves nothing. If thousands of shapes that collide share
    /// one spot, the step is an [`Error::Limit`] until they are spread out or removed.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.step_hooked(dt, &mut ())
    }

    /// Does [`step`](Self::step), and asks the game's hooks about the shapes that want it.
    pub fn step_with(&mut self, dt: f32, hooks: &mut impl Hooks) -> Result<(), Error> {
        self.step_hooked(dt, &mut GameHooks(hooks))
    }

    fn step_hooked(&mut self, dt: f32, hooks: &mut dyn engine::Hooks<D>) -> Result<(), Error> {
        with_default_fenv(|| {
            self.engine.check_step(dt)?;
            self.engine.step_with(dt, self.events.recycle(&mut self.spare_events), hooks)
        })
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.engine.steps()
    }

    /// Whether an id names an object of this world.
    pub fn contains(&self, id: impl Id) -> bool {
        id.exists_in(self)
    }

    /// A body, to read.
    pub fn body(&self, id: BodyId) -> Result<Body<'_>, Error> {
        self.engine.body(id).map(Body)
    }

    /// A body, to change.
    #[inline]
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, Error> {
        self.engine.body(id)?;
        Ok(BodyMut { world: &mut self.engine, id })
    }

    /// A shape, to read.
    pub fn shape(&self, id: ShapeId) -> Result<Shape<'_>, Error> {
        self.engine.shape(id).map(Shape)
    }

    /// A shape, to change.
    pub fn shape_mut(&mut self, id: ShapeId) -> Result<ShapeMut<'_>, Error> {
        self.engine.shape(id)?;
        Ok(ShapeMut { world: &mut self.engine, id })
    }

    /// All bodies, by ascending slot.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        self.engine.bodies().map(Body)
    }

    /// The bodies that the next step simulates. It costs only those. Their order is the same on every machine, and
    /// changes from step to step.
    pub fn awake_bodies(&self) -> impl ExactSizeIterator<Item = Body<'_>> {
        self.engine.awake_bodies().map(Body)
    }

    /// All shapes, by ascending slot.
    pub fn shapes(&self) -> impl Iterator<Item = Shape<'_>> {
        self.engine.shapes().map(Shape)
    }

    /// The events of the last step.
    pub fn events(&self) -> Events {
        self.events.clone()
    }

    /// A hash of everything that a step reads. Worlds that got the same calls in the same order have the
    /// same hash, whatever their threads, lanes and CPU.
    pub fn state_hash(&self) -> u64 {
        self.engine.state_hash()
    }

    /// How much of everything the world holds.
    pub fn counters(&self) -> Counters {
        self.engine.counters()
    }

    /// The heap memory that the world holds.
    pub fn memory(&self) -> engine::Memory {
        self.engine.memory()
    }

    /// Where the time of the last step went.
    pub fn profile(&self) -> Profile {
        self.engine.profile()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        let (spare_events, shape_specs) = Default::default();
        Self {
            engine: self.engine.clone(),
            threads: self.threads,
            events: self.events(),
            spare_events,
            shape_specs,
        }
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("World")
            .field("steps", &self.steps())
            .field("counters", &self.counters())
            .finish_non_exhaustive()
    }
}
