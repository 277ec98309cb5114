//! Triangles and lines as the graphics card takes them.

use std::collections::HashMap;

use rockslide::d3::{Quat, Vec3};

/// Red, green, blue and opacity.
pub type Rgba = [u8; 4];

pub const WHITE: Rgba = [255; 4];

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero where there is no lighting.
    pub normal: Vec3,
    pub color: Rgba,
}

/// One copy of a mesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Instance {
    pub position: Vec3,
    pub scale: f32,
    /// A `Quat` would be padded.
    pub rotation: [f32; 4],
    pub color: Rgba,
}

impl Instance {
    pub const PLAIN: Self = Self::new(Vec3::ZERO, Quat::IDENTITY, WHITE);

    pub const fn new(position: Vec3, rotation: Quat, color: Rgba) -> Self {
        Self { position, scale: 1.0, rotation: rotation.to_array(), color }
    }

    /// What the vertex shader does to a white vertex.
    pub fn place(&self, vertex: &Vertex) -> Vertex {
        let rotation = Quat::from_array(self.rotation);
        let position = self.position + rotation * vertex.position * self.scale;
        Vertex { position, normal: rotation * vertex.normal, color: self.color }
    }
}

pub fn unlit(position: Vec3, color: Rgba) -> Vertex {
    Vertex { position, normal: Vec3::ZERO, color }
}

/// The corners of triangles, with normals that are shared across edges that bend by less than `crease` radians.
pub fn smoothed(triangles: &[[Vec3; 3]], crease: f32, color: Rgba) -> Vec<Vertex> {
    let normal = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a);
    let key = |corner: &Vec3| corner.to_array().map(|along| (along * 4096.0).round() as i64);
    let (mut around, least) = (HashMap::<_, Vec<Vec3>>::new(), crease.cos());
    for triangle in triangles {
        triangle.iter().for_each(|corner| around.entry(key(corner)).or_default().push(normal(triangle)));
    }
    let vertex = |own: Vec3, position: Vec3| {
        let alike = around[&key(&position)].iter().filter(|other| other.normalize_or_zero().dot(own) > least);
        Vertex { position, normal: alike.sum::<Vec3>().normalize_or(own), color }
    };
    let corners =
        |triangle: &[Vec3; 3]| triangle.map(|corner| vertex(normal(triangle).normalize_or_zero(), corner));
    triangles.iter().flat_map(corners).collect()
}

/// Moves a colour by a share of the way to white, or with a negative share to black.
pub fn lightened([red, green, blue, opacity]: Rgba, share: f32) -> Rgba {
    let room = |channel: u8| f32::from(if share > 0.0 { u8::MAX - channel } else { channel });
    let [red, green, blue] =
        [red, green, blue].map(|channel| (f32::from(channel) + share * room(channel)) as u8);
    [red, green, blue, opacity]
}
