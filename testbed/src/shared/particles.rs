//! Draws fluids as blobs that overlap into one body, and that turn white where they are fast.

use super::*;
use crate::camera::Camera;
use crate::canvas::Canvas;

/// The radius of a blob, in spacings. It leaves no gaps.
const RADIUS: f32 = 0.8;
/// The speed at which a liquid is half foam, in spacings a second.
const FOAM_SPEED: f32 = 90.0;

#[derive(Default)]
pub struct Particles(Vec<ParticleInstance>);

impl Particles {
    pub fn draw(&mut self, world: &World, camera: &Camera, canvas: &mut Canvas) -> Result<()> {
        let origin = place_from_space(camera.target);
        for fluid in world.fluids() {
            fluid.instances(origin, 1.0, &mut self.0)?;
            let is_sand = fluid.settings().repose_angle > 0.0;
            for (index, particle) in (0..).zip(&self.0) {
                let haste = particle.velocity.length() / (FOAM_SPEED * fluid.spacing());
                let white = if is_sand {
                    0.12 + 0.12 * scenes::scatter(index)
                } else {
                    haste * haste / (1.0 + haste * haste)
                };
                let color =
                    particle.color.map(|channel| channel + (f32::from(u8::MAX - channel) * white) as u8);
                let at = canvas.place(place_in_space(origin + particle.position.into_position()));
                canvas.blob(at, RADIUS * fluid.spacing(), color);
            }
        }
        Ok(())
    }
}
