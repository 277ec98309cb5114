//! Drawing the engine's world with gizmos.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_gizmos::gizmos::Gizmos;
use bevy_math::DVec3;

use super::PhysicsWorld;
use super::engine::{Color, DebugDraw, DrawOptions};
use super::math::{Position, lift};

/// Draws what the [`PhysicsGizmos`] ask for, as of the last step.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDebugPlugin;

/// What is drawn: by default the outlines of shapes, joints and game systems.
#[derive(Resource, Clone, Debug)]
pub struct PhysicsGizmos(pub DrawOptions);

impl Default for PhysicsGizmos {
    fn default() -> Self {
        Self(DrawOptions::default().wireframes(true).joints(true).systems(true).sleep_tint(true))
    }
}

struct Painter<'w, 's>(Gizmos<'w, 's>);

impl DebugDraw for Painter<'_, '_> {
    fn line(&mut self, from: Position, to: Position, color: Color) {
        let [from, to] = [from, to].map(|end| lift(end, DVec3::ZERO).as_vec3());
        self.0.line(from, to, bevy_color::Color::srgba_u8(color.r, color.g, color.b, color.a));
    }
}

fn draw(physics: Res<PhysicsWorld>, options: Res<PhysicsGizmos>, gizmos: Gizmos) {
    _ = physics
        .debug_draw(&options.0, &mut Painter(gizmos))
        .inspect_err(|error| log::error!("physics gizmos: {error}"));
}

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PhysicsGizmos>().add_systems(PostUpdate, draw);
    }
}
