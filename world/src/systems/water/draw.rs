//! Drawing water.

use rockslide_core::{Rotation, Vector};

use super::Waters;
use crate::canvas::{Canvas, Color, DrawLayers};
use crate::rigid::Rigid;
use crate::space::Space;

/// Waves are drawn along this many lines each way, of this many pieces.
const WAVE_LINES: usize = 9;
const WAVE_PIECES: usize = 96;

impl<D: Space> Waters<D> {
    /// Draws each box with its waves, and from its centre the way that its current flows in a second.
    pub fn draw(&self, rigid: &Rigid<D>, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for water in self.iter().filter(|_| layers.systems) {
            let color = if water.buoyant_density() > 0.0 { Color::BLUE } else { Color::CYAN };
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
            let lines = if D::AXES > 2 { 2 * WAVE_LINES } else { 1 };
            for line in (0..lines).filter(|_| water.wave_count > 0) {
                let shares = |piece: usize| {
                    [piece as f32 / WAVE_PIECES as f32, (line / 2) as f32 / (WAVE_LINES - 1) as f32]
                };
                let point = |piece: usize| {
                    let side = |axis: usize| {
                        if axis == 1 { 0.5 } else { shares(piece)[(axis / 2 + line) % 2] - 0.5 }
                    };
                    let calm =
                        water.center.moved(water.rotation.rotate(water.size.times(Vector::from_axes(side))));
                    calm.moved(water.up() * water.swell(calm, self.moment(rigid, 0.0), |_| 0.0).rise)
                };
                (0..WAVE_PIECES).for_each(|piece| canvas.line([point(piece), point(piece + 1)], color));
            }
            if water.current.length_squared() > 0.0 {
                canvas.stroke(water.center, water.current, color);
            }
        }
    }
}
