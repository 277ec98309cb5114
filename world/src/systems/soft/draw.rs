//! Soft bodies in a debug drawing.

use super::SoftBodies;
use super::store::SoftBody;
use crate::canvas::{Canvas, Color, DrawLayers};
use crate::rigid::Rigid;
use crate::space::{Space, determinant};

impl<D: Space> SoftBodies<D> {
    pub fn draw(&self, rigid: &Rigid<D>, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for (_, body) in self.iter() {
            let corners = body.bounds.corners();
            if canvas.sees(&corners) {
                body.draw(canvas, layers);
                if layers.bounds {
                    canvas.outline(body.padded_bounds(rigid.settings()).corners(), Color::VIOLET);
                }
            }
        }
    }
}

impl<D: Space> SoftBody<D> {
    fn draw(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        let (topology, at) = (self.topology(), |particle: u32| self.positions[particle as usize]);
        let color =
            if self.is_awake == 0 && layers.sleep_tint { Color::GREY } else { Color::rgb(0xe8_7a_b0) };
        // In 2D the cells are the triangles, and in 3D the faces.
        let (triangles, are_cells) =
            if D::AXES == 2 { (&topology.rest_mesh.cells, true) } else { (&topology.surface, false) };
        if layers.solids {
            for &[a, b, c] in triangles.as_chunks().0 {
                let is_clockwise =
                    are_cells && determinant::<D>(topology.rest_mesh.edges_of(&[a, b, c])) < 0.0;
                canvas.triangle(if is_clockwise { [b, a, c] } else { [a, b, c] }.map(at), color);
            }
        }
        if layers.wireframes || (layers.solids && triangles.is_empty()) {
            topology.rest_mesh.links.iter().for_each(|link| canvas.line(link.map(at), color));
            if topology.rest_mesh.links.is_empty() {
                self.positions.iter().for_each(|&position| canvas.point(position, color));
            }
        }
        if layers.joints {
            self.holds
                .iter()
                .filter(|hold| hold.body != super::edit::RELEASED)
                .for_each(|hold| canvas.point(at(hold.particle), Color::RED));
        }
    }
}
