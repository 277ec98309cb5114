//! Debug drawing.

mod bodies;
mod constraints;

use rockslide_core::{Error, Position};

use crate::canvas::{Canvas, Color, DrawLayers, Painter};
use crate::check;
use crate::query::check_box;
use crate::space::Space;
use crate::world::World;

/// The length of a marker, in metres.
const MARKER: f32 = 0.25;

impl<D: Space> World<D> {
    /// Draws what may reach into the box between two corners, or everything.
    pub fn draw(
        &self,
        layers: &DrawLayers,
        view: Option<[Position<D>; 2]>,
        painter: Painter<'_, D>,
    ) -> Result<(), Error> {
        self.counted(view.map_or(Ok(()), check_box))?;
        self.counted(check::non_negative("marker_scale", layers.marker_scale))?;
        self.counted(check::non_negative("impulse_scale", layers.impulse_scale))?;
        let rigid = &self.state.rigid;
        let marker = MARKER * rigid.settings().units_per_meter * layers.marker_scale;
        let canvas = &mut Canvas { painter, view, marker };
        self.survey.with(|survey| rigid.draw_bodies(canvas, layers, survey));
        self.state.systems.draw(rigid, canvas, layers);
        rigid.draw_joints(canvas, layers);
        rigid.draw_contacts(canvas, layers);
        if layers.tree_nodes {
            rigid.visit_tree_nodes(&mut |bounds, depth| {
                canvas.outline(bounds.corners(), Color::numbered(depth));
            });
        }
        Ok(())
    }
}
