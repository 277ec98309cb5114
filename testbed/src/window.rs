//! The window: it collects input, and has each frame made and drawn.

use egui::{Event, PointerButton, Pos2, Vec2};
use miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, conf, window};

use crate::app::App;
use crate::input::Input;
use crate::render::Renderer;

struct Window {
    app: App,
    input: Input,
    renderer: Renderer,
}

pub fn open(start: Option<String>) {
    let config = conf::Conf {
        window_title: "Rockslide".into(),
        window_width: 1280,
        window_height: 800,
        high_dpi: true,
        sample_count: 4,
        ..Default::default()
    };
    miniquad::start(config, || {
        let window = Window { app: App::new(start), input: Input::default(), renderer: Renderer::new() };
        miniquad::info!("ready");
        Box::new(window)
    });
}

/// From pixels to the points that all else is laid out in.
fn point(x: f32, y: f32) -> Pos2 {
    Pos2::new(x, y) / window::dpi_scale()
}

impl Window {
    fn button(&mut self, button: MouseButton, pos: Pos2, pressed: bool) {
        let button = match button {
            MouseButton::Left => PointerButton::Primary,
            MouseButton::Right => PointerButton::Secondary,
            _ => PointerButton::Middle,
        };
        self.input.events.push(Event::PointerButton { pos, button, pressed, modifiers: Default::default() });
    }
}

impl EventHandler for Window {
    fn update(&mut self) {}

    fn draw(&mut self) {
        let (density, pixels) = (window::dpi_scale(), Vec2::from(window::screen_size()));
        let overlay = self.app.frame(&mut self.input, pixels / density, density);
        let start = miniquad::date::now();
        self.renderer.draw(&self.app.canvas, self.app.camera(), overlay, pixels);
        self.app.add_draw_time(miniquad::date::now() - start);
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.input.events.push(Event::PointerMoved(point(x, y)));
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        self.input.turn_wheel(y);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, point(x, y), true);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, point(x, y), false);
    }

    fn char_event(&mut self, character: char, _: KeyMods, _: bool) {
        // Some platforms report the arrow keys as characters of the private use area.
        if !character.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&character) {
            self.input.events.push(Event::Text(character.into()));
        }
    }

    fn key_down_event(&mut self, code: KeyCode, _: KeyMods, _: bool) {
        self.input.press(code);
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        self.input.held.remove(&code);
    }

    fn window_minimized_event(&mut self) {
        self.input.held.clear();
    }

    fn files_dropped_event(&mut self) {
        for index in 0..window::dropped_file_count() {
            let name = window::dropped_file_path(index).unwrap_or_default().display().to_string();
            self.app.take_file(name, window::dropped_file_bytes(index).unwrap_or_default());
        }
    }
}
