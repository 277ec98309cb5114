//! One frame of the testbed: input, steps and drawing.

use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Context, Result, anyhow};
use egui::{PointerButton, Pos2, Rect, Vec2};
use miniquad::{KeyCode, date, info, warn};
use rockslide::d3::Counters;
use rockslide_scenes::DT;

use crate::camera::Camera;
use crate::canvas::Canvas;
use crate::catalog::{self, Listed};
use crate::input::Input;
use crate::panel::Panel;
use crate::plot::Plot;
use crate::render::Overlay;
use crate::simulation::{Controls, Simulation, Tool};

const FIRST_SCENE: &str = "3d/rockslide";
/// A slow scene runs in slow motion, rather than falling ever further behind.
const MOST_STEPS_A_FRAME: f32 = 4.0;
/// A scene with more joints opens without their markers, which would hide its bodies.
const MOST_JOINTS_SHOWN: usize = 300;

/// What the keys and the panel ask for.
pub enum Command {
    /// A scene's name, or the path of a recording. An empty one stands for the first scene.
    Open(String),
    Restart,
    Step,
    Seek(usize),
}

/// The scene on show.
pub struct Shown {
    pub name: String,
    pub simulation: Box<dyn Simulation>,
    pub counters: Counters,
    pub plot: Plot,
    /// The CPU's seconds for drawing a frame, smoothed.
    pub draw_time: f64,
    camera: Camera,
}

/// What is ready to be opened, by its name.
enum Arrival {
    Scene(usize),
    File(Result<Vec<u8>>),
}

type Mail = (String, Arrival);

pub struct App {
    scenes: Vec<Listed>,
    shown: Option<Shown>,
    panel: Panel,
    context: egui::Context,
    pub canvas: Canvas,
    /// What is to be opened waits here for a frame that says so.
    arrivals: (Sender<Mail>, Receiver<Mail>),
    area: Rect,
    /// Whether the mouse button that is down went down in the scene.
    has_mouse: bool,
    /// The seconds that the simulation is behind the clock.
    lag: f32,
    last_frame_at: f64,
    counted_at: f64,
}

impl App {
    pub fn new(start: Option<String>) -> Self {
        let context = egui::Context::default();
        let mut panel = Panel::new(&context);
        panel.commands.extend(start.map(Command::Open));
        Self {
            scenes: catalog::scenes(),
            shown: None,
            panel,
            context,
            canvas: Canvas::default(),
            arrivals: channel(),
            area: Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0)),
            has_mouse: false,
            lag: 0.0,
            last_frame_at: date::now(),
            counted_at: 0.0,
        }
    }

    pub fn camera(&self) -> Option<&Camera> {
        self.shown.as_ref().map(|shown| &shown.camera)
    }

    pub fn add_draw_time(&mut self, seconds: f64) {
        self.shown.iter_mut().for_each(|shown| shown.draw_time += 0.2 * seconds);
    }

    /// Takes a dropped file. One with no bytes stands for its name, which is how the page passes on its address.
    pub fn take_file(&mut self, name: String, bytes: Vec<u8>) {
        if bytes.is_empty() {
            self.panel.commands.push(Command::Open(name))
        } else {
            self.post(name, Arrival::File(Ok(bytes)))
        }
    }

    fn post(&mut self, name: String, arrival: Arrival) {
        self.panel.loading = Some(name.clone());
        _ = self.arrivals.0.send((name, arrival));
    }

    /// Fills the canvas, for a window of this size in points and this many pixels to a point.
    pub fn frame(&mut self, input: &mut Input, size: Vec2, density: f32) -> Overlay {
        if self.panel.has_shown_loading() {
            self.arrivals
                .1
                .try_iter()
                .last()
                .into_iter()
                .for_each(|(name, arrival)| self.open(name, arrival));
        }
        let was_choosing = self.panel.chooser.is_open;
        let overlay = self.lay_out(std::mem::take(&mut input.events), size, density);
        let is_typing = was_choosing || self.context.wants_keyboard_input();
        let controls = if is_typing { Controls::default() } else { self.read_keys(input) };
        let mut steps = self.steps_due();
        for command in std::mem::take(&mut self.panel.commands) {
            let result = self.obey(command, &mut steps);
            self.report(result);
        }
        let result = self.use_mouse(input).and_then(|()| self.advance(steps, controls));
        self.report(result);
        let result = self.draw();
        self.report(result);
        input.end_frame();
        overlay
    }

    fn lay_out(&mut self, events: Vec<egui::Event>, size: Vec2, density: f32) -> Overlay {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size.max(Vec2::splat(1.0))));
        let mut input = egui::RawInput { screen_rect, time: Some(date::now()), events, ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(density);
        let output = self
            .context
            .run(input, |context| self.area = self.panel.show(context, &self.scenes, self.shown.as_ref()));
        let primitives = self.context.tessellate(output.shapes, density);
        Overlay { primitives, textures: output.textures_delta, density }
    }

    fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            warn!("error: {:#}", error);
            (self.panel.message, self.panel.is_paused) = (Some(format!("{error:#}")), true);
        }
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.scenes.iter().position(|scene| scene.name == name)
    }

    fn read_keys(&mut self, input: &Input) -> Controls {
        let index = self.shown.as_ref().and_then(|shown| self.index_of(&shown.name));
        let (panel, count) = (&mut self.panel, self.scenes.len());
        let neighbour =
            |offset: usize| Command::Open(self.scenes[(index.unwrap_or(0) + offset) % count].name.clone());
        for key in &input.pressed {
            match key {
                KeyCode::P => panel.is_paused ^= true,
                KeyCode::N => panel.commands.push(Command::Step),
                KeyCode::R => panel.commands.push(Command::Restart),
                KeyCode::H => panel.fold(),
                KeyCode::PageDown => panel.commands.push(neighbour(1)),
                KeyCode::PageUp => panel.commands.push(neighbour(count - 1)),
                KeyCode::Key1 => panel.tool = Tool::Drag,
                KeyCode::Key2 => panel.tool = Tool::Shoot,
                KeyCode::Key3 => panel.tool = Tool::Explode,
                _ => {}
            }
        }
        if let Some(shown) = self.shown.as_ref().filter(|_| input.is_held(KeyCode::B)) {
            panel.commands.push(Command::Seek(shown.simulation.frames()[0].saturating_sub(2)));
        }
        let amount = |keys: [KeyCode; 2]| f32::from(u8::from(keys.into_iter().any(|key| input.is_held(key))));
        Controls {
            right: amount([KeyCode::D, KeyCode::Right]) - amount([KeyCode::A, KeyCode::Left]),
            forward: amount([KeyCode::W, KeyCode::Up]) - amount([KeyCode::S, KeyCode::Down]),
            action: input.is_held(KeyCode::Space),
        }
    }

    fn steps_due(&mut self) -> u32 {
        let now = date::now();
        let passed = (now - std::mem::replace(&mut self.last_frame_at, now)) as f32;
        let is_held = self.panel.is_paused || self.panel.loading.is_some();
        self.lag = if is_held { 0.0 } else { (self.lag + passed).min(MOST_STEPS_A_FRAME * DT) };
        let steps = (self.lag / DT).round();
        self.lag -= steps * DT;
        steps as u32
    }

    fn obey(&mut self, command: Command, steps: &mut u32) -> Result<()> {
        match (command, &mut self.shown) {
            (Command::Open(name), _) => self.fetch(if name.is_empty() { FIRST_SCENE.into() } else { name }),
            (Command::Restart, Some(shown)) => {
                match self.scenes.iter().find(|scene| scene.name == shown.name) {
                    Some(scene) => shown.simulation = (scene.build)()?,
                    None => shown.simulation.seek(0)?,
                }
            }
            (Command::Step, _) => (*steps, self.panel.is_paused) = (1, true),
            (Command::Seek(frame), Some(shown)) => {
                (*steps, self.panel.is_paused) = (0, true);
                shown.simulation.seek(frame)?;
            }
            (_, None) => {}
        }
        Ok(())
    }

    /// Asks for a scene, or else for a file, which on the web is an address relative to the page.
    fn fetch(&mut self, name: String) {
        if let Some(index) = self.index_of(&name) {
            return self.post(name, Arrival::Scene(index));
        }
        let sender = self.arrivals.0.clone();
        self.panel.loading = Some(name.clone());
        miniquad::fs::load_file(&name.clone(), move |bytes| {
            let bytes =
                bytes.map_err(|_| anyhow!("it is neither a scene of this build nor a file that can be read"));
            _ = sender.send((name.clone(), Arrival::File(bytes)));
        });
    }

    /// What cannot be opened leaves the present scene on show, or else the first.
    fn open(&mut self, name: String, arrival: Arrival) {
        let simulation = match arrival {
            Arrival::Scene(index) => {
                // A browser has no memory for two large scenes.
                self.shown = None;
                (self.scenes[index].build)()
            }
            Arrival::File(bytes) => bytes.and_then(|bytes| catalog::recording(&bytes)),
        };
        self.panel.loading = None;
        match simulation.with_context(|| format!("cannot open {name}")) {
            Ok(simulation) => {
                info!("opened {}", name);
                let (camera, counters) = (simulation.camera(self.area), simulation.counters());
                self.shown =
                    Some(Shown { name, simulation, counters, plot: Plot::default(), draw_time: 0.0, camera });
                (self.panel.message, self.panel.is_paused) = (None, false);
                self.panel.layers.joints = (1..=MOST_JOINTS_SHOWN).contains(&counters.joints);
            }
            Err(error) => {
                if let Some(first) =
                    self.index_of(FIRST_SCENE).filter(|_| self.shown.is_none() && name != FIRST_SCENE)
                {
                    self.open(FIRST_SCENE.into(), Arrival::Scene(first));
                }
                warn!("error: {:#}", error);
                self.panel.message = Some(format!("{error:#}"));
            }
        }
    }

    fn use_mouse(&mut self, input: &Input) -> Result<()> {
        let Some(Shown { simulation, camera, .. }) = &mut self.shown else { return Ok(()) };
        camera.area = self.area;
        let mouse = self.context.input(|input| input.pointer.clone());
        let Some(at) = mouse.latest_pos() else { return Ok(()) };
        let is_over_widget =
            self.context.layer_id_at(at).is_some_and(|layer| layer.order != egui::Order::Background);
        let is_in_scene = self.area.contains(at) && !is_over_widget;
        if is_in_scene {
            camera.zoom(0.88_f32.powf(input.notches), at);
        }
        if mouse.any_pressed() {
            // A click that closes the list of scenes does nothing else.
            self.has_mouse = is_in_scene && !std::mem::take(&mut self.panel.chooser.is_open);
        } else if self.has_mouse
            && mouse.secondary_down()
            && !camera.is_flat
            && !input.is_held(KeyCode::LeftShift)
        {
            camera.orbit(mouse.delta());
        } else if self.has_mouse && (mouse.secondary_down() || mouse.middle_down()) {
            camera.pan(mouse.delta());
        }
        if self.has_mouse && mouse.button_pressed(PointerButton::Primary) {
            simulation.press(self.panel.tool, camera.pointer(mouse.press_origin().unwrap_or(at)))?;
        }
        simulation.hold(mouse.primary_down().then(|| camera.pointer(at)))
    }

    fn advance(&mut self, steps: u32, controls: Controls) -> Result<()> {
        let Some(Shown { simulation, camera, plot, counters, .. }) = &mut self.shown else { return Ok(()) };
        let start = date::now();
        for _ in 0..steps {
            let before = date::now();
            simulation.step(controls, self.panel.switches)?;
            // The first step also builds the trees.
            if simulation.steps() > 1 {
                plot.add(&simulation.profile(), date::now() - before);
            }
            if date::now() - start > DT.into() {
                break;
            }
        }
        if let Some((point, heading)) = simulation.followed() {
            (0..steps.max(self.panel.is_paused.into())).for_each(|_| camera.follow(point, heading));
        }
        // Counting takes a pass over the world.
        if start - self.counted_at > 0.25 {
            (*counters, self.counted_at) = (simulation.counters(), start);
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        let Some(Shown { simulation, camera, draw_time, .. }) = &mut self.shown else { return Ok(()) };
        let start = date::now();
        self.canvas.begin(camera);
        simulation.draw(self.panel.layers, camera, &mut self.canvas)?;
        *draw_time += 0.2 * (date::now() - start - *draw_time);
        Ok(())
    }
}
