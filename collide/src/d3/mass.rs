//! Volume, centroid and inertia at density 1.

use std::f32::consts::PI;

use rockslide_core::{D3, Inertia, Sym3, Vec3, Vector};

use super::precise::Precise;
use crate::MassProperties;

/// A solid whose centroid is the origin and whose principal axes are the frame's.
pub(super) fn centered(volume: f32, unit_moments: Vec3) -> MassProperties<D3> {
    MassProperties { volume, center: Vec3::zero(), unit_inertia: Sym3::from_moments(unit_moments) }
}

pub(super) fn cuboid(half: Vec3) -> MassProperties<D3> {
    let Vec3 { x, y, z } = half.times(half) * (1.0 / 3.0);
    centered(8.0 * half.x * half.y * half.z, Vec3::new(y + z, x + z, x + y))
}

pub(super) fn cylinder(half_height: f32, radius: f32) -> MassProperties<D3> {
    let squared = radius * radius;
    let across = squared / 4.0 + half_height * half_height / 3.0;
    centered(2.0 * PI * squared * half_height, Vec3::new(across, squared / 2.0, across))
}

pub(super) fn capsule(half_length: f32, radius: f32) -> MassProperties<D3> {
    let squared = radius * radius;
    // The caps hold as much as a tube of 4/3 of the radius.
    let tube_length = 2.0 * half_length + 4.0 / 3.0 * radius;
    let tube_share = 2.0 * half_length / tube_length;
    let tube = cylinder(half_length, radius).unit_inertia.moments();
    // A cap's centroid lies 3/8 of the radius beyond the end of the tube.
    let across = 0.4 * squared + half_length * (half_length + 0.75 * radius);
    let caps = Vec3::new(across, 0.4 * squared, across);
    centered(PI * squared * tube_length, tube * tube_share + caps * (1.0 - tube_share))
}

/// The solid inside a closed surface, as a sum of tetrahedra that meet at `apex`.
pub(super) fn polyhedron(apex: Vec3, triangles: impl Iterator<Item = [Vec3; 3]>) -> MassProperties<D3> {
    let apex = Precise::new(apex);
    let (mut volume, mut first, mut second) = (0.0, Precise::default(), [Precise::default(); 3]);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| Precise::new(corner) - apex);
        let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
        volume += part;
        first = first + sum * (part / 4.0);
        for (axis, row) in second.iter_mut().enumerate() {
            let products = a * a.0[axis] + b * b.0[axis] + c * c.0[axis] + sum * sum.0[axis];
            *row = *row + products * (part / 20.0);
        }
    }
    let center = first * (1.0 / volume);
    let [x, y, z] = [0, 1, 2].map(|axis| (second[axis] * (1.0 / volume) - center * center.0[axis]).rounded());
    MassProperties {
        volume: volume as f32,
        center: (apex + center).rounded(),
        unit_inertia: Sym3 { xx: y.y + z.z, yy: x.x + z.z, zz: x.x + y.y, xy: -x.y, xz: -x.z, yz: -y.z },
    }
}
