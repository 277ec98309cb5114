//! Draws what changes its form in every step: soft bodies, and the surfaces of water.

use super::models::Models;
use super::*;
use crate::canvas::Canvas;
use crate::mesh::{Instance, Rgba};

const SOFT: Rgba = [232, 122, 176, 255];
const WATER: Rgba = [40, 130, 200, if IS_FLAT { 110 } else { 160 }];
/// The cells along each side of a surface that has waves.
const WAVE_CELLS: u32 = if IS_FLAT { 120 } else { 40 };

pub fn draw_soft_bodies(world: &World, canvas: &mut Canvas, models: &mut Models) -> Result<()> {
    for body in world.soft_bodies() {
        let places: Vec<_> = body.positions().iter().map(|&at| canvas.place(place_in_space(at))).collect();
        let mut triangles: Vec<_> =
            skin(body).iter().map(|corners| corners.map(|own| places[own as usize])).collect();
        if triangles.is_empty() {
            body.links().iter().for_each(|link| canvas.line(link.map(|own| places[own as usize]), SOFT));
            let bead = ball(body.radius());
            places
                .iter()
                .try_for_each(|&at| models.add(&bead, Instance::new(at, Quat::IDENTITY, SOFT), 0.0))?;
        } else if body.cells().is_empty() {
            // Cloth is seen from both sides.
            triangles.extend(triangles.clone().into_iter().map(|[a, b, c]| [b, a, c]));
        }
        canvas.surface(&triangles, SOFT);
    }
    Ok(())
}

pub fn draw_waters(world: &World, canvas: &mut Canvas) -> Result<()> {
    for water in world.waters().filter(|water| water.def().buoyant) {
        let def = water.def();
        let (size, rotation) =
            (place_in_space(def.size.into_position()).as_vec3(), rotation_in_space(def.rotation));
        let cells = if def.waves == Waves::default() { 1 } else { WAVE_CELLS };
        // The bottom and the surface at a corner of a cell. The sides keep clear of walls that they lie in.
        let column = |[x, z]: [u32; 2]| -> Result<[Vec3; 2]> {
            let [x, z] = [x, z].map(|corner| 0.998 * (corner as f32 / cells as f32 - 0.5));
            let bottom =
                place_in_space(def.position) + (rotation * (size * Vec3::new(x, -0.499, z))).as_dvec3();
            let top = place_in_space(water.surface_at(place_from_space(bottom))?);
            Ok([bottom, top].map(|point| canvas.place(point)))
        };
        let mut triangles = Vec::new();
        let mut quad = |[a, b, c, d]: [Vec3; 4]| triangles.extend([[a, b, c], [a, c, d]]);
        for at in 0..cells {
            let (next, last) = (at + 1, cells);
            let sides = [
                [[at, last], [next, last]],
                [[last, next], [last, at]],
                [[next, 0], [at, 0]],
                [[0, at], [0, next]],
            ];
            for [left, right] in sides.into_iter().take(if IS_FLAT { 1 } else { 4 }) {
                let [left, right] = [column(left)?, column(right)?];
                quad([left[0], right[0], right[1], left[1]]);
            }
            for z in (0..cells).filter(|_| !IS_FLAT) {
                quad([
                    column([at, z])?[1],
                    column([at, z + 1])?[1],
                    column([next, z + 1])?[1],
                    column([next, z])?[1],
                ]);
            }
        }
        canvas.surface(&triangles, WATER);
    }
    Ok(())
}
