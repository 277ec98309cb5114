//! The game code of a scene.

use super::*;
use crate::canvas::Canvas;

/// Runs around each step. It is copied with each snapshot, so that it rewinds with the world.
pub trait Script: Fork {
    fn before_step(&mut self, world: &mut World, controls: Controls) -> Result<()>;

    fn step(&mut self, world: &mut World) -> Result<()> {
        Ok(world.step(rockslide_scenes::DT)?)
    }

    /// The point that the camera stays with, and the way that it looks if that is set too.
    fn followed(&self, _: &World) -> Option<(DVec3, Option<Vec3>)> {
        None
    }

    fn status(&self, _: &World) -> String {
        String::new()
    }

    fn draw(&self, _: &World, _: &mut Canvas) -> Result<()> {
        Ok(())
    }
}

pub trait Fork {
    fn fork(&self) -> Box<dyn Script>;
}

impl<S: Script + Clone + 'static> Fork for S {
    fn fork(&self) -> Box<dyn Script> {
        Box::new(self.clone())
    }
}

impl<F: FnMut(&mut World) -> Result<()> + Clone + 'static> Script for F {
    fn before_step(&mut self, world: &mut World, _: Controls) -> Result<()> {
        self(world)
    }
}
