//! Runs egui on macroquad's input and drawing. The published bridges bring a URL stack and more browser glue.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, Event, ImageData, Key, Modifiers, PointerButton, Pos2, TextureId};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, KeyMods};
use macroquad::prelude::*;

use crate::canvas::{BATCH_LEN, vertex};

pub struct Gui {
    pub context: egui::Context,
    subscriber: usize,
    textures: HashMap<TextureId, Texture2D>,
    primitives: Vec<ClippedPrimitive>,
}

impl Gui {
    pub fn new() -> Self {
        let (context, textures, primitives) = Default::default();
        Self { context, subscriber: register_input_subscriber(), textures, primitives }
    }

    /// Lays out one frame.
    pub fn run(&mut self, widgets: impl FnMut(&egui::Context)) {
        let mut events = Events(Vec::new());
        repeat_all_miniquad_input(&mut events, self.subscriber);
        let screen_rect =
            Some(egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(screen_width(), screen_height())));
        let input =
            egui::RawInput { screen_rect, time: Some(get_time()), events: events.0, ..Default::default() };
        let output = self.context.run(input, widgets);
        output.textures_delta.set.into_iter().for_each(|(id, delta)| self.update_texture(id, &delta));
        self.primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
    }

    fn update_texture(&mut self, id: TextureId, delta: &ImageDelta) {
        let pixels: Vec<_> = match &delta.image {
            ImageData::Color(image) => image.pixels.clone(),
            ImageData::Font(image) => image.srgba_pixels(None).collect(),
        };
        let [width, height] = delta.image.size().map(|pixels| pixels as u16);
        let image = Image { bytes: pixels.into_iter().flat_map(unmultiplied).collect(), width, height };
        match (delta.pos, self.textures.get(&id)) {
            (Some([x, y]), Some(texture)) => {
                texture.update_part(&image, x as i32, y as i32, width.into(), height.into());
            }
            _ => drop(self.textures.insert(id, Texture2D::from_image(&image))),
        }
    }

    pub fn show(&self) {
        let screen = self.context.screen_rect();
        for ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            let clip = clip_rect.intersect(screen);
            let (Primitive::Mesh(mesh), true) = (primitive, clip.is_positive()) else { continue };
            // A viewport does the clipping.
            let [left, top, right, bottom] = [clip.min.x, clip.min.y, clip.max.x, clip.max.y].map(f32::round);
            let (width, height) = (right - left, bottom - top);
            let viewport =
                Some((left as i32, (screen.height() - bottom) as i32, width as i32, height as i32));
            let (target, zoom) = (vec2(left + right, top + bottom) / 2.0, 2.0 / vec2(width, height));
            set_camera(&Camera2D { target, zoom, viewport, ..Default::default() });
            for batch in mesh.indices.chunks(BATCH_LEN) {
                let corners = batch.iter().map(|&index| mesh.vertices[index as usize]);
                draw_mesh(&Mesh {
                    vertices: corners
                        .map(|at| vertex([at.pos.x, at.pos.y, 0.0], at.uv.into(), unmultiplied(at.color)))
                        .collect(),
                    indices: (0..batch.len() as u16).collect(),
                    texture: self.textures.get(&mesh.texture_id).cloned(),
                });
            }
        }
        set_default_camera();
    }
}

/// egui multiplies its colours by their opacity, and macroquad does that itself.
fn unmultiplied(color: egui::Color32) -> [u8; 4] {
    let [red, green, blue, opacity] = color.to_array();
    let full = |channel: u8| {
        (255 * u32::from(channel)).checked_div(opacity.into()).map_or(255, |full| full.min(255) as u8)
    };
    [full(red), full(green), full(blue), opacity]
}

struct Events(Vec<Event>);

impl Events {
    fn button(&mut self, button: MouseButton, pos: Pos2, pressed: bool) {
        let button =
            if button == MouseButton::Left { PointerButton::Primary } else { PointerButton::Secondary };
        self.0.push(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }
}

impl EventHandler for Events {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.0.push(Event::PointerMoved(Pos2::new(x, y)));
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        // Platforms disagree on the size of a notch.
        let delta = egui::vec2(0.0, y.clamp(-1.0, 1.0));
        self.0.push(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Line,
            delta,
            modifiers: Modifiers::NONE,
        });
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, Pos2::new(x, y), true);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, Pos2::new(x, y), false);
    }

    fn char_event(&mut self, character: char, _: KeyMods, _: bool) {
        // Some platforms report the arrow keys as characters of the private use area.
        if !character.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&character) {
            self.0.push(Event::Text(character.into()));
        }
    }

    fn key_down_event(&mut self, code: KeyCode, _: KeyMods, repeat: bool) {
        let key = match code {
            KeyCode::Backspace => Key::Backspace,
            KeyCode::Delete => Key::Delete,
            KeyCode::Enter => Key::Enter,
            KeyCode::Escape => Key::Escape,
            KeyCode::Home => Key::Home,
            KeyCode::End => Key::End,
            KeyCode::Left => Key::ArrowLeft,
            KeyCode::Right => Key::ArrowRight,
            _ => return,
        };
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat, modifiers: Modifiers::NONE };
        self.0.extend([true, false].map(event));
    }
}
