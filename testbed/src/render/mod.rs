//! Puts a frame on the screen.

mod buffers;
mod overlay;
mod scene;

use miniquad::{PassAction, RenderingBackend};
pub use overlay::Overlay;

use crate::camera::Camera;
use crate::canvas::Canvas;

const NIGHT: [f32; 3] = [0.08, 0.09, 0.12];
const SKY: [f32; 3] = [0.66, 0.75, 0.85];

type Gpu = dyn RenderingBackend;

pub struct Renderer {
    gpu: Box<Gpu>,
    scene: scene::Painter,
    overlay: overlay::Painter,
}

impl Renderer {
    pub fn new() -> Self {
        let mut gpu = miniquad::window::new_rendering_backend();
        Self { scene: scene::Painter::new(&mut *gpu), overlay: overlay::Painter::new(&mut *gpu), gpu }
    }

    pub fn draw(&mut self, canvas: &Canvas, camera: Option<&Camera>, overlay: Overlay, pixels: egui::Vec2) {
        let gpu = &mut *self.gpu;
        self.scene.upload(gpu, canvas);
        let solid = camera.filter(|camera| !camera.is_flat);
        solid.into_iter().for_each(|camera| self.scene.cast_shadows(gpu, camera));
        let [red, green, blue] = if solid.is_some() { SKY } else { NIGHT };
        gpu.begin_default_pass(PassAction::clear_color(red, green, blue, 1.0));
        if let Some(camera) = camera {
            let left = (camera.area.left() * overlay.density) as i32;
            gpu.apply_viewport(left, 0, (pixels.x as i32 - left).max(1), pixels.y as i32);
            self.scene.draw(gpu, camera);
        }
        gpu.apply_viewport(0, 0, pixels.x as i32, pixels.y as i32);
        self.overlay.draw(gpu, overlay, pixels);
        gpu.end_render_pass();
        gpu.commit_frame();
    }
}
