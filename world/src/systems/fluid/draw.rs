//! Fluids in a debug drawing.

use super::Fluids;
use crate::canvas::{Canvas, Color, DrawLayers};
use crate::space::Space;

impl<D: Space> Fluids<D> {
    pub fn draw(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for (_, fluid) in self.iter() {
            if layers.bounds {
                canvas.outline(fluid.padded_bounds().corners(), Color::VIOLET);
            }
            if layers.particles && canvas.sees(&[fluid.low, fluid.high]) {
                let is_grey = fluid.is_awake == 0 && layers.sleep_tint;
                for (index, &position) in fluid.positions.iter().enumerate() {
                    let own = fluid.colors.get(index).copied().filter(|&color| color != 0);
                    let [r, g, b, a] = own.unwrap_or(fluid.props.color).to_le_bytes();
                    canvas.point(position, if is_grey { Color::GREY } else { Color { r, g, b, a } });
                }
            }
        }
    }
}
