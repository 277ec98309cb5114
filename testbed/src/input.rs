//! What the user has done since the last frame.

use std::collections::HashSet;

use egui::{Event, Key, Modifiers, MouseWheelUnit};
use miniquad::KeyCode;

/// How far a notch of the wheel scrolls a list: three rows.
const POINTS_A_NOTCH: f32 = 63.0;

#[derive(Default)]
pub struct Input {
    /// The mouse, and the keys that edit text.
    pub events: Vec<Event>,
    pub pressed: Vec<KeyCode>,
    pub held: HashSet<KeyCode>,
    pub notches: f32,
}

impl Input {
    pub fn turn_wheel(&mut self, amount: f32) {
        // A browser reports some 100 for a notch, and less from a touchpad. Desktops disagree on the size of one.
        let notches = (amount / if cfg!(target_family = "wasm") { 100.0 } else { 1.0 }).clamp(-1.0, 1.0);
        let delta = egui::vec2(0.0, POINTS_A_NOTCH * notches);
        self.events.push(Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta,
            modifiers: Modifiers::NONE,
        });
        self.notches += notches;
    }

    pub fn press(&mut self, code: KeyCode) {
        if self.held.insert(code) {
            self.pressed.push(code);
        }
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
        let event = |pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        self.events.extend([true, false].map(event));
    }

    /// A tap between two frames counts too.
    pub fn is_held(&self, code: KeyCode) -> bool {
        self.held.contains(&code) || self.pressed.contains(&code)
    }

    pub fn end_frame(&mut self) {
        self.pressed.clear();
        self.notches = 0.0;
    }
}
