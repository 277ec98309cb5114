//! One frame of the testbed: input, steps and drawing.

use anyhow::{Context, Result, anyhow};
use macroquad::prelude::*;
use rockslide::d3::Counters;
use rockslide_scenes::{DT, SUBSTEPS};

use crate::camera::Camera;
use crate::canvas::Canvas;
use crate::catalog::{self, Listed};
use crate::gui::Gui;
use crate::panel::{self, Panel};
use crate::plot::Plot;
use crate::simulation::{Controls, Layers, Simulation, Switches, Tool, Width};

const FIRST_SCENE: &str = "2d/rockslide";
/// A slow scene runs in slow motion, rather than falling ever further behind.
const MOST_STEPS_A_FRAME: f32 = 4.0;

/// What the keys and the panel ask for.
pub enum Command {
    /// A scene's name, or the path of a recording.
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
    camera: Camera,
}

pub struct App {
    scenes: Vec<Listed>,
    shown: Option<Shown>,
    panel: Panel,
    gui: Gui,
    canvas: Canvas,
    last_mouse: (f32, f32),
    /// The seconds that the simulation is behind the clock.
    lag: f32,
    counted_at: f64,
}

impl App {
    pub fn new(start: Option<String>) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let panel = Panel {
            commands: [FIRST_SCENE.into()].into_iter().chain(start).map(Command::Open).collect(),
            is_paused: false,
            tool: Tool::Drag,
            switches: Switches { threads, lanes: Width::Auto, substeps: SUBSTEPS },
            most_threads: threads,
            layers: Layers {
                solids: true,
                wireframes: true,
                joints: true,
                systems: true,
                sleep_tint: true,
                ..Layers::default()
            },
            path: String::new(),
            message: None,
        };
        let (scenes, gui, canvas) = (catalog::scenes(), Gui::new(), Canvas::default());
        Self { scenes, shown: None, panel, gui, canvas, last_mouse: (0.0, 0.0), lag: 0.0, counted_at: 0.0 }
    }

    pub async fn frame(&mut self) {
        self.gui.run(|context| self.panel.show(context, &self.scenes, self.shown.as_ref()));
        let controls =
            if self.gui.context.wants_keyboard_input() { Controls::default() } else { self.read_keys() };
        for file in get_dropped_files() {
            let name = file.path.map_or("the dropped file".into(), |path| path.display().to_string());
            match file.bytes {
                Some(bytes) => self.open(name, catalog::recording(&bytes)),
                None => self.panel.commands.push(Command::Open(name)),
            }
        }
        let mut steps = self.steps_due();
        for command in std::mem::take(&mut self.panel.commands) {
            let result = self.obey(command, &mut steps).await;
            self.report(result);
        }
        clear_background(Color::from_hex(0x14_17_1f));
        let result = self.use_mouse().and_then(|()| self.advance(steps, controls));
        self.report(result);
        let result = self.draw();
        self.report(result);
        self.gui.show();
    }

    fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            warn!("error: {:#}", error);
            (self.panel.message, self.panel.is_paused) = (Some(format!("{error:#}")), true);
        }
    }

    fn read_keys(&mut self) -> Controls {
        let (panel, count) = (&mut self.panel, self.scenes.len());
        let index = self
            .shown
            .as_ref()
            .and_then(|shown| self.scenes.iter().position(|scene| scene.name == shown.name));
        let neighbour =
            |offset: usize| Command::Open(self.scenes[(index.unwrap_or(0) + offset) % count].name.clone());
        for key in get_keys_pressed() {
            match key {
                KeyCode::P => panel.is_paused ^= true,
                KeyCode::N => panel.commands.push(Command::Step),
                KeyCode::R => panel.commands.push(Command::Restart),
                KeyCode::PageDown => panel.commands.push(neighbour(1)),
                KeyCode::PageUp => panel.commands.push(neighbour(count - 1)),
                KeyCode::Key1 => panel.tool = Tool::Drag,
                KeyCode::Key2 => panel.tool = Tool::Shoot,
                KeyCode::Key3 => panel.tool = Tool::Explode,
                _ => {}
            }
        }
        let is_held = |key| is_key_down(key) || is_key_pressed(key);
        if let Some(shown) = self.shown.as_ref().filter(|_| is_held(KeyCode::B)) {
            panel.commands.push(Command::Seek(shown.simulation.frames()[0].saturating_sub(2)));
        }
        let amount = |keys: [KeyCode; 2]| f32::from(u8::from(keys.into_iter().any(is_held)));
        Controls {
            right: amount([KeyCode::D, KeyCode::Right]) - amount([KeyCode::A, KeyCode::Left]),
            forward: amount([KeyCode::W, KeyCode::Up]) - amount([KeyCode::S, KeyCode::Down]),
            action: is_held(KeyCode::Space),
        }
    }

    fn steps_due(&mut self) -> u32 {
        self.lag = if self.panel.is_paused {
            0.0
        } else {
            (self.lag + get_frame_time()).min(MOST_STEPS_A_FRAME * DT)
        };
        let steps = (self.lag / DT).round();
        self.lag -= steps * DT;
        steps as u32
    }

    async fn obey(&mut self, command: Command, steps: &mut u32) -> Result<()> {
        match (command, &mut self.shown) {
            (Command::Open(name), _) => {
                let simulation = match self.scenes.iter().find(|scene| scene.name == name) {
                    Some(scene) => (scene.build)(),
                    None => read(&name).await.and_then(|bytes| catalog::recording(&bytes)),
                };
                self.open(name, simulation);
            }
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

    /// What cannot be opened leaves the present scene on show.
    fn open(&mut self, name: String, simulation: Result<Box<dyn Simulation>>) {
        match simulation.with_context(|| format!("cannot open {name}")) {
            Ok(simulation) => {
                info!("opened {}", name);
                let (camera, counters) = (simulation.camera(), simulation.counters());
                self.shown = Some(Shown { name, simulation, counters, plot: Plot::default(), camera });
                (self.panel.message, self.panel.is_paused) = (None, false);
            }
            Err(error) => self.report(Err(error)),
        }
    }

    fn use_mouse(&mut self) -> Result<()> {
        let (mouse, context) = (mouse_position(), &self.gui.context);
        let last = std::mem::replace(&mut self.last_mouse, mouse);
        let Some(Shown { simulation, camera, .. }) = &mut self.shown else { return Ok(()) };
        camera.area = [panel::WIDTH, (screen_width() - panel::WIDTH).max(1.0), screen_height().max(1.0)];
        if mouse.0 > panel::WIDTH && !context.is_pointer_over_area() && !context.is_using_pointer() {
            let is_dragged = |button| is_mouse_button_down(button) && !is_mouse_button_pressed(button);
            if is_dragged(MouseButton::Right) && !camera.is_flat && !is_key_down(KeyCode::LeftShift) {
                camera.orbit(last, mouse);
            } else if is_dragged(MouseButton::Right) || is_dragged(MouseButton::Middle) {
                camera.pan(last, mouse);
            }
            camera.zoom(0.88_f32.powf(mouse_wheel().1.clamp(-1.0, 1.0)), mouse);
            if is_mouse_button_pressed(MouseButton::Left) {
                simulation.press(self.panel.tool, camera.pointer(mouse))?;
            }
        }
        simulation.hold(is_mouse_button_down(MouseButton::Left).then(|| camera.pointer(mouse)))
    }

    fn advance(&mut self, steps: u32, controls: Controls) -> Result<()> {
        let Some(Shown { simulation, camera, plot, counters, .. }) = &mut self.shown else { return Ok(()) };
        let start = get_time();
        for _ in 0..steps {
            let before = get_time();
            simulation.step(controls, self.panel.switches)?;
            plot.add(&simulation.profile(), get_time() - before);
            if get_time() - start > DT.into() {
                break;
            }
        }
        if let Some((point, heading)) = simulation.followed() {
            (0..steps.max(1)).for_each(|_| camera.follow(point, heading));
        }
        // Counting takes a pass over the world.
        if start - self.counted_at > 0.25 {
            (*counters, self.counted_at) = (simulation.counters(), start);
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        let Some(Shown { simulation, camera, .. }) = &mut self.shown else { return Ok(()) };
        self.canvas.begin(camera);
        simulation.draw(self.panel.layers, camera, &mut self.canvas)?;
        set_camera(camera);
        self.canvas.show();
        Ok(())
    }
}

/// A file, or on the web an address relative to the page.
async fn read(path: &str) -> Result<Vec<u8>> {
    load_file(path).await.map_err(|_| anyhow!("it is neither a scene nor a file that can be read"))
}
