//! A world with its script, its timeline and the mouse's hold on it.

use super::draw::Drawer;
use super::timeline::Timeline;
use super::tools::{self, Grip};
use super::*;
use crate::camera::Camera;
use crate::canvas::Canvas;
use crate::simulation::{Layers, Pointer, Simulation, Switches, Tool};

pub struct Stage {
    setup: Setup,
    about: String,
    timeline: Timeline,
    /// Whether a step shows the timeline's next frame, as it does in a recording until a tool is used.
    plays_back: bool,
    grip: Option<Grip>,
    drawer: Drawer,
}

impl Stage {
    pub fn live(setup: Setup, about: &str) -> Self {
        let mut timeline = Timeline::default();
        timeline.save(&setup.world, &*setup.script, None);
        Self { plays_back: false, ..Self::recorded(setup, about, timeline) }
    }

    pub fn recorded(setup: Setup, about: &str, timeline: Timeline) -> Self {
        Self { setup, about: about.into(), timeline, plays_back: true, grip: None, drawer: Drawer::default() }
    }
}

impl Simulation for Stage {
    fn camera(&self, area: egui::Rect) -> Camera {
        Camera::new(self.setup.focus, IS_FLAT, area)
    }

    fn followed(&self) -> Option<(DVec3, Option<Vec3>)> {
        self.setup.script.followed(&self.setup.world)
    }

    fn caption(&self) -> String {
        format!("{}\n{}", self.about, self.setup.script.status(&self.setup.world))
    }

    fn step(&mut self, controls: Controls, Switches { threads, lanes, substeps }: Switches) -> Result<()> {
        if self.plays_back {
            return self.seek(self.timeline.cursor + 1);
        }
        let Setup { world, script, .. } = &mut self.setup;
        let settings = world.settings().threads(threads).simd(lanes.simd()).substeps(substeps);
        if settings != world.settings() {
            world.set_settings(settings)?;
        }
        self.timeline.branch();
        script.before_step(world, controls)?;
        script.step(world)?;
        if self.timeline.is_due(world) {
            self.timeline.save(world, &**script, self.grip.map(|grip| grip.hand));
        }
        Ok(())
    }

    fn draw(&mut self, layers: Layers, camera: &Camera, canvas: &mut Canvas) -> Result<()> {
        self.drawer.draw(&self.setup, layers, camera, canvas)?;
        self.setup.script.draw(&self.setup.world, canvas)
    }

    fn press(&mut self, tool: Tool, pointer: Pointer) -> Result<()> {
        self.hold(None)?;
        let world = &mut self.setup.world;
        match tool {
            Tool::Drag => self.grip = Grip::take(world, pointer)?,
            Tool::Shoot => tools::shoot(world, pointer)?,
            Tool::Explode => tools::explode(world, pointer)?,
        }
        self.plays_back &= tool == Tool::Drag && self.grip.is_none();
        Ok(())
    }

    fn hold(&mut self, pointer: Option<Pointer>) -> Result<()> {
        match (self.grip, pointer) {
            (Some(grip), Some(pointer)) => grip.pull(&mut self.setup.world, pointer)?,
            (Some(grip), None) => {
                self.setup.world.despawn(grip.hand);
                self.grip = None;
            }
            (None, _) => {}
        }
        Ok(())
    }

    fn frames(&self) -> [usize; 2] {
        [self.timeline.cursor, self.timeline.frames.len() - 1]
    }

    fn seek(&mut self, frame: usize) -> Result<()> {
        self.timeline.cursor = frame.min(self.timeline.frames.len() - 1);
        let frame = &self.timeline.frames[self.timeline.cursor];
        self.setup.world.restore(&frame.snapshot)?;
        if let Some(hand) = frame.hand {
            self.setup.world.despawn(hand);
        }
        (self.setup.script, self.grip) = (frame.script.fork(), None);
        Ok(())
    }

    fn steps(&self) -> u64 {
        self.setup.world.steps()
    }

    fn counters(&self) -> Counters {
        self.setup.world.counters()
    }

    fn profile(&self) -> Profile {
        self.setup.world.profile()
    }
}
