//! Where a scene comes from: a feature's own code, a benchmark's data, or a recording.

use std::cell::RefCell;
use std::rc::Rc;

use rockslide_scenes::{Entry, Scene};

use super::super::adapter::world::Rockslide;
use super::stage::Stage;
use super::timeline::Timeline;
use super::*;
use crate::catalog::Listed;
use crate::simulation::{Simulation, Width};

/// A benchmark's script is laid out for this many steps, or for its own number if that is more.
const SCRIPTED_STEPS: u32 = 3600;

pub fn features() -> impl Iterator<Item = Listed> {
    scenes::SHARED.iter().chain(super::super::scenes::OWN).map(|&(name, about, make)| Listed {
        name: format!("{NAME}/{name}"),
        group: if IS_FLAT { "Features in 2D" } else { "Features in 3D" },
        about,
        build: Box::new(move || Ok(Box::new(Stage::live(make()?, about)))),
    })
}

/// The ball around most of some points.
fn focus_on(points: impl Iterator<Item = DVec3>) -> Focus {
    let bounds =
        points.map(|point| [point; 2]).reduce(|[min, max], [point, _]| [min.min(point), max.max(point)]);
    let [min, max] = bounds.unwrap_or_default();
    // A long strip is shown in part, or its bodies would be too small to see.
    let size = (max - min).as_vec3();
    let across = if IS_FLAT { (0.9 * size.x).min(8.0 * size.y).max(size.y) } else { 0.8 * size.length() };
    Focus { centre: min.midpoint(max), radius: (0.62 * across).max(6.0) }
}

/// Plays a benchmark's edits through the adapter that times it.
#[derive(Clone)]
struct Benchmark {
    shared: Rc<(Scene, RefCell<Rockslide>)>,
    /// How many bodies it has spawned. The adapter remembers more after a rewind.
    spawned: usize,
    next_edits: u32,
}

impl Script for Benchmark {
    fn before_step(&mut self, world: &mut World, _: Controls) -> Result<()> {
        let (scene, engine) = (&self.shared.0, &mut *self.shared.1.borrow_mut());
        if world.steps() < self.next_edits.into() {
            return Ok(());
        }
        engine.bodies.truncate(self.spawned);
        std::mem::swap(world, &mut engine.world);
        let result = rockslide_scenes::apply(scene, self.next_edits, engine);
        std::mem::swap(world, &mut engine.world);
        (self.spawned, self.next_edits) = (engine.bodies.len(), self.next_edits + 1);
        result
    }
}

pub fn benchmark(entry: &Entry, about: &str) -> Result<Box<dyn Simulation>> {
    let scene = entry.build(entry.steps.max(SCRIPTED_STEPS));
    let moving = scene.bodies.iter().filter(|body| body.kind == rockslide_scenes::BodyKind::Dynamic);
    let places = moving.map(|body| Vec3::from(body.position).as_dvec3());
    // What falls ends up on the ground, or hangs below it.
    let focus = focus_on(places.flat_map(|place| [place, place.with_y(0.0)]));
    let mut engine = Rockslide::new(&scene, 1, Width::Auto)?;
    let mut world = std::mem::take(&mut engine.world);
    let mut script = Benchmark { shared: Rc::new((scene, RefCell::new(engine))), spawned: 0, next_edits: 0 };
    script.before_step(&mut world, Controls::default())?;
    let setup = Setup { world, script: Box::new(script), focus, has_glass_walls: true };
    Ok(Box::new(Stage::live(setup, about)))
}

/// Plays a recording through once, and keeps as many of its steps as fit.
pub fn playback(recording: &Recording) -> Result<Box<dyn Simulation>> {
    let (mut setup, mut timeline) = (Setup::new(World::new(), 0.0, 1.0).glass_walls(), Timeline::default());
    let (mut seen, mut stride, mut outcome) = (0_u64, 1, Ok(()));
    let replayed = recording.for_each_step(|snapshot| {
        if seen.is_multiple_of(stride) && timeline.is_full() {
            timeline.thin();
            stride *= 2;
        }
        if seen.is_multiple_of(stride) && outcome.is_ok() {
            outcome = setup.world.restore(snapshot);
            timeline.save(&setup.world, &*setup.script, None);
        }
        seen += 1;
    })?;
    outcome?;
    let world = &mut setup.world;
    world.restore(&timeline.frames[1.min(timeline.frames.len() - 1)].snapshot)?;
    setup.focus = focus_on(world.bodies().map(|body| place_in_space(body.position())));
    let cut = if replayed.is_cut_short { ", which is cut short" } else { "" };
    let about = format!("A recording of {} steps{cut}. Drag, shoot or explode to take over.", replayed.steps);
    let mut stage = Stage::recorded(setup, &about, timeline);
    stage.seek(0)?;
    Ok(Box::new(stage))
}
