//! Drawing water.

use rockslide_core::{Rotation, Vector};

use super::Waters;
use crate::canvas::{Canvas, Color, DrawLayers};
use crate::space::Space;

impl<D: Space> Waters<D> {
    /// Draws each box, and from its centre the way that its current flows in a second.
    pub fn draw(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for water in self.iter().filter(|_| layers.systems) {
            let color = if water.density > 0.0 { Color::BLUE } else { Color::CYAN };
            let corner = |bits: usize| {
                let sides =
                    D::Vector::<f32>::from_axes(|axis| if bits >> axis & 1 == 0 { -0.5 } else { 0.5 });
                water.center.moved(water.rotation.rotate(water.size.times(sides)))
            };
            for bits in 0..1 << D::AXES {
                for axis in (0..D::AXES).filter(|axis| bits >> axis & 1 == 0) {
                    canvas.line([corner(bits), corner(bits | 1 << axis)], color);
                }
            }
            if water.current.length_squared() > 0.0 {
                canvas.stroke(water.center, water.current, color);
            }
        }
    }
}
