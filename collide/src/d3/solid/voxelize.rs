//! The cells that a mesh fills.
//!
//! A cell is solid if its centre is inside. That would riddle what is thinner than two cells, so there, and where that joins
//! the rest, every cell that the surface passes through is solid too.

use std::array::from_fn;

use rockslide_core::error::{check_range, limit};
use rockslide_core::{Error, Vec3};

use super::super::precise::Precise;
use super::skin::{Skin, Triangle, area_normal, middle};
use crate::Voxels;

const MAX_CELLS: usize = 1 << 26;
/// Lengths within this share of a cell are the same, so a mesh that is aligned with the cells fills just those.
const SLACK: f64 = 1e-3;
/// The surface is tried at points this share of a cell apart.
const SPACING: f64 = 0.3;

/// A flag for each cell, with x changing fastest.
#[derive(Clone)]
struct Flags {
    size: [usize; 3],
    flags: Vec<bool>,
}

impl Flags {
    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        x + self.size[0] * (y + self.size[1] * z)
    }

    /// Joins each flag with that of the cell before or after it, along each axis in turn. Beyond the grid there are none.
    fn swept(mut self, ahead: bool, join: fn(bool, bool) -> bool) -> Self {
        for axis in 0..3 {
            let stride = self.index(from_fn(|other| usize::from(other == axis)));
            for slab in self.flags.chunks_mut(stride * self.size[axis]) {
                for count in 0..slab.len() {
                    let own = if ahead { count } else { slab.len() - 1 - count };
                    let other = if ahead { own + stride } else { own.wrapping_sub(stride) };
                    slab[own] = join(slab[own], slab.get(other) == Some(&true));
                }
            }
        }
        self
    }

    fn grown(self) -> Self {
        self.swept(true, |a, b| a | b).swept(false, |a, b| a | b)
    }
}

impl Voxels {
    /// The cells of a mesh, with the value 1, and where their grid starts in its frame.
    pub fn of_mesh(vertices: &[Vec3], triangles: &[[u32; 3]], cell_size: f32) -> Result<(Self, Vec3), Error> {
        check_range("cell_size", cell_size, f32::MIN_POSITIVE, f32::MAX)?;
        let (skin, side) = (Skin::of(vertices, triangles)?.0, f64::from(cell_size));
        let (low, high) = (Precise::new(skin.bounds().min), Precise::new(skin.bounds().max));
        let size = (high - low).0.map(|length| ((length / side - SLACK).ceil() as u32).max(1));
        let mut voxels = Self::new(size, cell_size)?;
        let size = size.map(|side| side as usize);
        let count = size.iter().product();
        if count > MAX_CELLS {
            return Err(limit(
                "the number of cells in the bounds of a mesh",
                count,
                format_args!("at most {MAX_CELLS}"),
            ));
        }
        let mut inside = Flags { size, flags: vec![false; count] };
        let mut touched = inside.clone();
        fill(&skin, low, side, &mut inside);
        skin.triangles.iter().for_each(|own| touch(own.map(|at| (at - low) * (1.0 / side)), &mut touched));

        let mut thin = inside.clone().swept(true, |a, b| a & b).swept(false, |a, b| a | b).grown();
        thin.flags.iter_mut().zip(&touched.flags).for_each(|(own, &is_touched)| *own = is_touched && !*own);
        let thin = thin.grown();
        voxels.set_all(&mut |cell| {
            let index = inside.index(cell.map(|place| place as usize));
            u16::from(inside.flags[index] || (touched.flags[index] && thin.flags[index]))
        });
        Ok((voxels, skin.bounds().min))
    }
}

/// Marks the cells whose centres are inside, a column at a time.
fn fill(skin: &Skin, low: Precise, side: f64, inside: &mut Flags) {
    let ([width, height, depth], mut crossings) = (inside.size, Vec::new());
    let drop = 0.01 * skin.size;
    for (x, z) in (0..depth).flat_map(|z| (0..width).map(move |x| (x, z))) {
        // Off the centres by a little, since a line along an edge would cross neither of its triangles.
        let [along, across] = [x as f64 + 0.5 + 0.731 * SLACK, z as f64 + 0.5 + 0.419 * SLACK];
        crossings.clear();
        let from = low + Precise([along * side, -drop, across * side]);
        skin.visit_crossings(from, Precise([0.0, 1.0, 0.0]), &mut |distance, leaves| {
            crossings.push((((distance - drop) / side + 0.5) as usize, leaves))
        });
        crossings.sort_unstable();
        let mut winding = 0;
        for pair in crossings.windows(2) {
            winding += if pair[0].1 { -1 } else { 1 };
            for y in (pair[0].0..pair[1].0.min(height)).filter(|_| winding > 0) {
                let index = inside.index([x, y, z]);
                inside.flags[index] = true;
            }
        }
    }
}

/// Marks the cells that lie just behind a triangle, which is measured in cells.
fn touch(triangle: Triangle, touched: &mut Flags) {
    let (center, inward) = (middle(triangle), area_normal(triangle).direction() * -SLACK);
    let mut corners = triangle.map(|at| at + (center - at).direction() * (4.0 * SLACK) + inward);
    // Rows run along the shortest side.
    let opposite = |corner: usize| (corners[(corner + 1) % 3] - corners[(corner + 2) % 3]).length();
    let tip = (0..3).min_by(|&a, &b| opposite(a).total_cmp(&opposite(b))).unwrap_or(0);
    corners.swap(0, tip);
    let shares = |length: f64| {
        let steps = (length / SPACING) as u32 + 1;
        (0..=steps).map(move |step| f64::from(step) / f64::from(steps))
    };
    let [tip, left, right] = corners;
    for row in shares((left - tip).length().max((right - tip).length())) {
        let (from, way) = (tip + (left - tip) * row, (right - left) * row);
        for point in shares(way.length()).map(|share| from + way * share) {
            let index = touched.index(from_fn(|axis| (point.0[axis] as usize).min(touched.size[axis] - 1)));
            touched.flags[index] = true;
        }
    }
}
