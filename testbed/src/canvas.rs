//! Collects a frame's triangles and lines, and draws them in a few large batches.

use macroquad::models::{Mesh, Vertex, draw_line_3d, draw_mesh};
use rockslide::d3::{DVec3, Vec3};

use crate::camera::Camera;

/// The vertices of one draw call.
pub const BATCH_LEN: usize = 30_000;
const LIGHT: Vec3 = Vec3::new(0.36, 0.8, 0.48);

/// Red, green, blue and opacity.
pub type Rgba = [u8; 4];

#[derive(Default)]
pub struct Canvas {
    origin: DVec3,
    /// None in 2D.
    eye: Option<Vec3>,
    dot_size: f32,
    /// The corners of the opaque triangles, then of the translucent ones.
    pub corners: [Vec<(Vec3, Rgba)>; 2],
    lines: Vec<([Vec3; 2], Rgba)>,
}

impl Canvas {
    pub fn begin(&mut self, camera: &Camera) {
        (self.origin, self.eye) = (camera.target, (!camera.is_flat).then(|| camera.eye()));
        self.dot_size = 0.008 * camera.scale;
        self.corners.iter_mut().for_each(Vec::clear);
        self.lines.clear();
    }

    /// A point of the world as the other methods take it.
    pub fn place(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    /// In 3D it is lit, or left out if it faces away.
    pub fn triangle(&mut self, corners: [Vec3; 3], mut color: Rgba) {
        if let Some(eye) = self.eye {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            if normal.dot(eye - corners[0]) <= 0.0 {
                return;
            }
            let light = 0.66 + 0.34 * normal.normalize_or_zero().dot(LIGHT);
            color[..3].iter_mut().for_each(|channel| *channel = (f32::from(*channel) * light) as u8);
        }
        self.corners[usize::from(color[3] < u8::MAX)].extend(corners.map(|corner| (corner, color)));
    }

    /// In 3D it is moved a little toward the eye, so that the surface it lies on does not hide it.
    pub fn line(&mut self, ends: [Vec3; 2], color: Rgba) {
        self.lines.push((ends.map(|end| self.eye.map_or(end, |eye| end.lerp(eye, 0.002))), color));
    }

    pub fn dot(&mut self, at: Vec3, color: Rgba) {
        for axis in &Vec3::AXES[..if self.eye.is_some() { 3 } else { 2 }] {
            self.line([at - axis * self.dot_size, at + axis * self.dot_size], color);
        }
    }

    /// A hexagon that faces the eye. In 3D its top is lighter, as that of a ball would be.
    pub fn blob(&mut self, at: Vec3, radius: f32, color: Rgba) {
        let toward = self.eye.map_or(Vec3::Z, |eye| (eye - at).normalize_or(Vec3::Z));
        let right = Vec3::Y.cross(toward).normalize_or(Vec3::X);
        let rim = [[1.0, 0.0], [0.5, 0.87], [-0.5, 0.87], [-1.0, 0.0], [-0.5, -0.87], [0.5, -0.87]].map(
            |[x, y]| {
                let light = if self.eye.is_some() { 0.9 + 0.1 * y } else { 1.0 };
                let [r, g, b, _] = color.map(|channel| (f32::from(channel) * light) as u8);
                (at + (right * x + toward.cross(right) * y) * radius, [r, g, b, color[3]])
            },
        );
        let fan = (1..5).flat_map(|corner| [rim[0], rim[corner], rim[corner + 1]]);
        self.corners[usize::from(color[3] < u8::MAX)].extend(fan);
    }

    pub fn show(&self) {
        let mut mesh = Mesh { vertices: Vec::with_capacity(BATCH_LEN), indices: Vec::new(), texture: None };
        let mut fill = |corners: &[(Vec3, Rgba)]| {
            for batch in corners.chunks(BATCH_LEN) {
                mesh.vertices.clear();
                mesh.vertices.extend(batch.iter().map(|&(at, color)| vertex(at.to_array(), [0.0; 2], color)));
                mesh.indices.clear();
                mesh.indices.extend(0..batch.len() as u16);
                draw_mesh(&mesh);
            }
        };
        let stroke = || {
            for &([from, to], color) in &self.lines {
                draw_line_3d(from.to_array().into(), to.to_array().into(), color.into());
            }
        };
        // With depth, what is translucent hides whatever comes after it. Without, it covers what came before.
        fill(&self.corners[0]);
        if self.eye.is_some() {
            stroke();
            fill(&self.corners[1]);
        } else {
            fill(&self.corners[1]);
            stroke();
        }
    }
}

pub fn vertex(position: [f32; 3], uv: [f32; 2], color: Rgba) -> Vertex {
    Vertex { position: position.into(), uv: uv.into(), color, normal: Default::default() }
}
