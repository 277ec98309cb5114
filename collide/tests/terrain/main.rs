//! Meshes and height fields against brute force.

mod contacts;
mod geometry;

use rockslide_collide::d3::Geometry;
use rockslide_core::{Random, Vec3};

type Corners = [Vec3; 3];

/// Cells of `size`, `half` of them to each side of the origin, cut along random diagonals.
fn grid(half: i32, size: f32, random: &mut Random, height: impl Fn(f32, f32) -> f32) -> Vec<Corners> {
    let at = |column: i32, row: i32| {
        let (x, z) = (column as f32 * size, row as f32 * size);
        Vec3::new(x, height(x, z), z)
    };
    let cells = (-half..half).flat_map(|row| (-half..half).map(move |column| (column, row)));
    cells
        .flat_map(|(x, z)| {
            let [a, b, c, d] = [at(x, z), at(x + 1, z), at(x, z + 1), at(x + 1, z + 1)];
            if random.below(2) == 0 { [[a, c, b], [d, b, c]] } else { [[a, d, b], [a, c, d]] }
        })
        .collect()
}

/// A height from `-reach` to `reach` that depends only on the place.
fn noise(x: f32, z: f32, reach: f32) -> f32 {
    Random::new(u64::from(x.to_bits()) << 32 | u64::from(z.to_bits())).range(-reach, reach)
}

fn mesh(triangles: &[Corners]) -> Geometry {
    let indices: Vec<_> = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    Geometry::mesh(triangles.as_flattened(), &indices).unwrap()
}

/// The same surface with T-junctions, slivers, duplicates and triangles of no area.
fn dirtied(triangles: &[Corners], random: &mut Random) -> Vec<Corners> {
    let dirty = |&[a, b, c]: &Corners| {
        let cut = a + (b - a) * [0.5, 0.3, 1e-3, 1e-7][random.below(4)];
        match random.below(4) {
            0 => vec![[a, cut, c], [cut, b, c], [a, b, cut]],
            1 => vec![[a, b, c], [b, c, a]],
            2 => vec![[a, a, b], [a, b, c], [c, c, c]],
            _ => vec![[a, b, c]],
        }
    };
    triangles.iter().flat_map(dirty).collect()
}
