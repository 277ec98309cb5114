//! Soft bodies in a debug drawing.

use rockslide_core::Position;

use super::simplex::determinant;
use super::store::SoftBody;
use crate::Space;
use crate::draw::{Canvas, Color, DrawLayers};
use crate::state::State;

impl<D: Space> State<D> {
    pub fn draw_soft_bodies(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for (_, body) in self.soft.iter() {
            let corners = [body.bounds.min, body.bounds.max].map(|corner| Position::default().moved(corner));
            if canvas.sees(&corners) {
                body.draw(canvas, layers);
                if layers.bounds {
                    canvas.bounds(Position::default(), body.padded_bounds(&self.rules), Color::VIOLET);
                }
            }
        }
    }
}

impl<D: Space> SoftBody<D> {
    fn draw(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        let (weave, at) = (self.weave(), |particle: u32| self.positions[particle as usize]);
        let color =
            if self.is_awake == 0 && layers.sleep_tint { Color::GREY } else { Color::rgb(0xe8_7a_b0) };
        // In 2D the cells are the triangles, and in 3D the faces.
        let (triangles, are_cells) =
            if D::AXES == 2 { (&weave.fabric.cells, true) } else { (&weave.surface, false) };
        if layers.solids {
            for &[a, b, c] in triangles.as_chunks().0 {
                let is_clockwise = are_cells && determinant::<D>(weave.fabric.edges_of(&[a, b, c])) < 0.0;
                canvas.triangle(if is_clockwise { [b, a, c] } else { [a, b, c] }.map(at), color);
            }
        }
        if layers.wireframes || (layers.solids && triangles.is_empty()) {
            weave.fabric.links.iter().for_each(|link| canvas.line(link.map(at), color));
            if weave.fabric.links.is_empty() {
                self.positions.iter().for_each(|&position| canvas.point(position, color));
            }
        }
        if layers.joints {
            self.holds.iter().for_each(|hold| canvas.point(at(hold.particle), Color::RED));
        }
    }
}
