//! What reads the same in both dimensions.

mod draw;
mod models;
mod particles;
pub mod scenes;
mod script;
mod shapes;
mod sources;
mod stage;
mod surfaces;
mod timeline;
mod tools;

use anyhow::Result;
pub use script::Script;
pub use sources::{benchmark, features, playback};

use super::*;
use crate::simulation::{Controls, Focus};

/// A scene, ready to run.
pub struct Setup {
    pub world: World,
    pub script: Box<dyn Script>,
    pub focus: Focus,
    /// Whether walls are translucent in 3D.
    pub has_glass_walls: bool,
}

/// A scene's name, what it shows, and how it is made.
pub type Feature = (&'static str, &'static str, fn() -> Result<Setup>);

impl Setup {
    /// A world that runs by itself, seen around a height.
    pub fn new(world: World, height: f64, radius: f32) -> Self {
        let focus = Focus { centre: DVec3::Y * height, radius };
        Self { world, script: Box::new(|_: &mut World| Ok(())), focus, has_glass_walls: false }
    }

    pub fn glass_walls(self) -> Self {
        Self { has_glass_walls: true, ..self }
    }

    pub fn script(self, script: impl Script + 'static) -> Self {
        Self { script: Box::new(script), ..self }
    }
}

pub fn xy(x: f32, y: f32) -> Vector {
    from_space(Vec3::new(x, y, 0.0))
}
