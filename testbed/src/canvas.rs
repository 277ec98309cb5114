//! Collects what a frame shows: copies of meshes, and loose triangles and lines.

use std::ops::Range;
use std::rc::Rc;

use rockslide::d3::{DVec3, Vec3};

use crate::camera::Camera;
use crate::mesh::{Instance, Rgba, Vertex, smoothed, unlit};

/// An opacity that stands for opaque, with a chequer on what faces up, so that distance and speed show.
pub const CHEQUERED: u8 = 254;
/// Fewer vertices than this are not worth a draw call, and are placed on the CPU.
const LEAST_BATCH: usize = 400;

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Opaque,
    Lines,
    Translucent,
}

impl Pass {
    pub fn of(color: Rgba) -> Self {
        if color[3] >= CHEQUERED { Self::Opaque } else { Self::Translucent }
    }
}

pub struct Batch {
    pub pass: Pass,
    pub mesh: Rc<[Vertex]>,
    pub instances: Range<usize>,
}

#[derive(Default)]
pub struct Canvas {
    origin: DVec3,
    /// None in 2D.
    eye: Option<Vec3>,
    dot_size: f32,
    /// The vertices of each pass that belong to no batch.
    pub loose: [Vec<Vertex>; 3],
    pub batches: Vec<Batch>,
    pub instances: Vec<Instance>,
}

impl Canvas {
    pub fn begin(&mut self, camera: &Camera) {
        (self.origin, self.eye) = (camera.target, (!camera.is_flat).then(|| camera.eye()));
        self.dot_size = 0.008 * camera.scale;
        self.loose.iter_mut().for_each(Vec::clear);
        self.batches.clear();
        self.instances.clear();
    }

    /// A point of the world as the other methods take it.
    pub fn place(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    pub fn copies(&mut self, pass: Pass, mesh: &Rc<[Vertex]>, instances: &[Instance]) {
        if mesh.len() * instances.len() < LEAST_BATCH {
            let placed = instances.iter().flat_map(|copy| mesh.iter().map(|vertex| copy.place(vertex)));
            return self.loose[pass as usize].extend(placed);
        }
        let start = self.instances.len();
        self.instances.extend(instances);
        self.batches.push(Batch { pass, mesh: mesh.clone(), instances: start..self.instances.len() });
    }

    pub fn triangle(&mut self, [a, b, c]: [Vec3; 3], color: Rgba) {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        self.loose[Pass::of(color) as usize].extend([a, b, c].map(|position| Vertex {
            position,
            normal,
            color,
        }));
    }

    /// Triangles that are shaded as one curved surface.
    pub fn surface(&mut self, triangles: &[[Vec3; 3]], color: Rgba) {
        self.loose[Pass::of(color) as usize].extend(smoothed(triangles, 1.0, color));
    }

    /// In 3D it is moved a little toward the eye, so that the surface it lies on does not hide it.
    pub fn line(&mut self, ends: [Vec3; 2], color: Rgba) {
        let ends = ends.map(|end| unlit(self.eye.map_or(end, |eye| end.lerp(eye, 0.002)), color));
        self.loose[Pass::Lines as usize].extend(ends);
    }

    pub fn dot(&mut self, at: Vec3, color: Rgba) {
        for axis in &Vec3::AXES[..if self.eye.is_some() { 3 } else { 2 }] {
            self.line([at - axis * self.dot_size, at + axis * self.dot_size], color);
        }
    }
}
