//! Motion in the xy plane, in the words of 3D.

use super::*;

/// A ball's inertia over its mass times its radius squared.
pub const BALL_INERTIA: f64 = 0.4;
pub const AXES: usize = 3;
pub const NO_TURNING: [bool; 3] = [true; 3];

/// A rotation about z.
pub fn tilt(angle: f32) -> Quat {
    rotation_from_axis_angle(Vec3::Z, angle)
}

/// A spin or torque about z.
pub fn about_z(amount: f32) -> Vec3 {
    Vec3::new(0.0, 0.0, amount)
}

pub fn z_part(spin: Vec3) -> f32 {
    spin.z
}

/// The same inertia about every axis.
pub fn even_inertia(moment: f32) -> Mat3 {
    Mat3::from_diagonal(Vec3::splat(moment))
}

pub fn inertia_about_z(inertia: Mat3) -> f32 {
    inertia.z_axis.z
}

/// The surface velocity of a floor that carries its load toward +x.
pub fn belt(speed: f32) -> Vec3 {
    xy(speed, 0.0)
}

/// Terrain with this profile, whose x ascends. It has seams along z = 0 and every half metre beside it.
pub fn terrain(profile: &[[f32; 2]]) -> Geometry {
    let (vertices, triangles) = grid(profile.len(), 13, |column, row| {
        Vec3::new(profile[column][0], profile[column][1], row as f32 * 0.5 - 3.0)
    });
    Geometry::mesh(&vertices, &triangles).unwrap()
}

/// A mesh that faces up if x grows with the column and z with the row.
pub fn grid(
    columns: usize,
    rows: usize,
    vertex: impl Fn(usize, usize) -> Vec3,
) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let vertices = (0..columns * rows).map(|index| vertex(index % columns, index / columns)).collect();
    let (columns, rows) = (columns as u32, rows as u32);
    let corners = (0..columns * (rows - 1)).filter(|corner| corner % columns != columns - 1);
    let cell = |near: u32| [[near, near + columns, near + 1], [near + 1, near + columns, near + columns + 1]];
    (vertices, corners.flat_map(cell).collect())
}

/// A box with a depth of its own.
pub fn slab(width: f32, height: f32, depth: f32) -> Geometry {
    Geometry::cuboid(width, height, depth)
}

/// Something that rolls along x.
pub fn roller(radius: f32) -> ShapeDef {
    ShapeDef::new(Geometry::capsule(12.0 * radius, radius))
        .rotation(rotation_from_axis_angle(Vec3::X, std::f32::consts::FRAC_PI_2))
}

/// The spin of a fairground ride: a turntable that gathers speed for a second.
pub fn ride(rate: f32, time: f32) -> Vec3 {
    Vec3::Y * rate * time.min(1.0)
}

/// The rows of samples of a [`field`].
const ROWS: usize = 12;

/// A height field with this profile from x = 0 on.
pub fn field(heights: &[f32], cell: f32) -> ShapeDef {
    let geometry = Geometry::height_field(&heights.repeat(ROWS), heights.len(), cell).unwrap();
    ShapeDef::new(geometry).offset([0.0, 0.0, -5.3 * cell])
}

/// Replaces a stretch of the profile of a [`field`].
pub fn reshape(field: &mut ShapeMut<'_>, start: u32, heights: &[f32]) -> Result<(), Error> {
    field.set_heights([start, 0], &heights.repeat(ROWS), heights.len())
}

/// The start and the end of a stretch of the cells of a [`field`].
pub fn stretch(start: u32, end: u32) -> [[u32; 2]; 2] {
    [[start, 0], [end, ROWS as u32 - 1]]
}
