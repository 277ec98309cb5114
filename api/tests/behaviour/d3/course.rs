//! What the tests of movers need of 3D.

use super::*;

/// A turn about z.
pub fn roll(angle: f32) -> Quat {
    rotation_from_axis_angle(Vec3::Z, angle)
}

pub fn roll_rate(rate: f32) -> Vec3 {
    Vec3::Z * rate
}

/// A vector along z, where there is one.
pub fn sideways(z: f32) -> Vec3 {
    Vec3::Z * z
}

/// The surface velocity that moves a floor toward x.
pub fn belt_velocity(speed: f32) -> Vec3 {
    Vec3::X * speed
}

/// Terrain that is solid to the right of a path, in lanes a metre wide.
pub fn strip(path: &[[f32; 2]]) -> Geometry {
    let vertices: Vec<_> = path.iter().flat_map(|&[x, y]| (-8..=8).map(move |z| [x, y, z as f32])).collect();
    let cells = (0..17 * (path.len() as u32 - 1)).filter(|corner| corner % 17 != 16);
    let triangles: Vec<_> = cells.flat_map(|a| [[a, a + 1, a + 17], [a + 1, a + 18, a + 17]]).collect();
    Geometry::mesh(&vertices, &triangles).unwrap()
}
