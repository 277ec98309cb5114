//! The view: straight on in 2D, and orbiting a point in 3D. All is drawn relative to that point, for precision.

use macroquad::math::{Mat4, vec3};
use macroquad::texture::RenderPass;
use rockslide::d3::{DVec3, Quat, Vec3};

use crate::simulation::{Focus, Pointer};

/// The distance of the eye, in halves of the view's height.
const DISTANCE: f32 = 2.4;

#[derive(Clone, Copy)]
pub struct Camera {
    pub target: DVec3,
    /// Half the height of the view at the target.
    pub scale: f32,
    pub is_flat: bool,
    yaw: f32,
    pitch: f32,
    /// The left edge, width and height of its part of the window, in pixels.
    pub area: [f32; 3],
}

impl Camera {
    pub fn new(Focus { centre, radius }: Focus, is_flat: bool) -> Self {
        let (yaw, pitch) = if is_flat { (0.0, 0.0) } else { (0.35, -0.4) };
        Self { target: centre, scale: radius, is_flat, yaw, pitch, area: [0.0, 1.0, 1.0] }
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch)
    }

    /// From the target.
    pub fn eye(&self) -> Vec3 {
        self.rotation() * Vec3::Z * (DISTANCE * self.scale)
    }

    /// Half the size of a box around the target that holds what is worth drawing.
    pub fn reach(&self) -> Vec3 {
        self.scale
            * if self.is_flat { Vec3::new(self.area[1] / self.area[2], 1.0, 1.0) } else { Vec3::splat(5.0) }
    }

    /// From the target to the point of its plane that is under a pixel.
    fn offset_under(&self, (x, y): (f32, f32)) -> Vec3 {
        let [left, width, height] = self.area;
        self.rotation() * Vec3::new(2.0 * (x - left) - width, height - 2.0 * y, 0.0) * (self.scale / height)
    }

    pub fn pointer(&self, pixel: (f32, f32)) -> Pointer {
        let offset = self.offset_under(pixel);
        let (from, direction) =
            if self.is_flat { (offset, -Vec3::Z) } else { (self.eye(), offset - self.eye()) };
        Pointer { origin: self.target + from.as_dvec3(), direction: direction.normalize(), scale: self.scale }
    }

    pub fn pan(&mut self, from: (f32, f32), to: (f32, f32)) {
        self.target += (self.offset_under(from) - self.offset_under(to)).as_dvec3();
    }

    pub fn orbit(&mut self, from: (f32, f32), to: (f32, f32)) {
        self.yaw -= 0.006 * (to.0 - from.0);
        self.pitch = (self.pitch - 0.006 * (to.1 - from.1)).clamp(-1.5, 1.5);
    }

    /// Keeps the point under a pixel in its place.
    pub fn zoom(&mut self, factor: f32, pixel: (f32, f32)) {
        let before = self.offset_under(pixel);
        self.scale = (self.scale * factor).clamp(0.05, 1e5);
        self.target += (before - self.offset_under(pixel)).as_dvec3();
    }

    /// Eases toward a point, and toward looking along a heading.
    pub fn follow(&mut self, point: DVec3, heading: Option<Vec3>) {
        self.target = self.target.lerp(point, 0.15);
        if let Some(heading) = heading.map(|heading| Quat::from_rotation_y(-self.yaw) * heading) {
            self.yaw += 0.05 * f32::atan2(-heading.x, -heading.z);
        }
    }
}

impl macroquad::camera::Camera for Camera {
    fn matrix(&self) -> Mat4 {
        if self.is_flat {
            let Vec3 { x, y, .. } = self.reach();
            return Mat4::orthographic_rh_gl(-x, x, -y, y, -1.0, 1.0);
        }
        let (field, aspect) = (2.0 * (1.0 / DISTANCE).atan(), self.area[1] / self.area[2]);
        Mat4::perspective_rh_gl(field, aspect, 0.1 * self.scale, 60.0 * self.scale)
            * Mat4::look_at_rh(self.eye().to_array().into(), vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0))
    }

    fn depth_enabled(&self) -> bool {
        !self.is_flat
    }

    fn render_pass(&self) -> Option<RenderPass> {
        None
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        let [left, width, height] = self.area.map(|pixels| pixels as i32);
        Some((left, 0, width, height))
    }
}
