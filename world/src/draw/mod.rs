//! Debug drawing.

mod bodies;
mod canvas;
mod color;
mod constraints;

use rockslide_core::{Error, Position};

pub(crate) use canvas::Canvas;
pub use canvas::Painter;
pub use color::Color;

use crate::query::check_box;
use crate::state::State;
use crate::{Space, World, check};

/// The length of a marker, in metres.
const MARKER: f32 = 0.25;

/// What to draw. See the façade's `DrawOptions` for what each means.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct DrawLayers {
    pub wireframes: bool,
    pub solids: bool,
    pub contacts: bool,
    pub impulses: bool,
    pub joints: bool,
    pub bounds: bool,
    pub sleep_tint: bool,
    pub islands: bool,
    pub solver_colors: bool,
    pub mass_axes: bool,
    pub tree_nodes: bool,
    pub systems: bool,
    pub marker_scale: f32,
    pub impulse_scale: f32,
}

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
        let state = &self.state;
        let marker = MARKER * state.rules.units_per_meter * layers.marker_scale;
        let canvas = &mut Canvas { painter, view, marker };
        self.with_survey(|survey| state.draw_bodies(canvas, layers, survey));
        state.draw_systems(canvas, layers);
        state.draw_joints(canvas, layers);
        state.draw_contacts(canvas, layers);
        if layers.tree_nodes {
            state.broad_phase.visit_nodes(|bounds, _, depth| {
                canvas.bounds(Position::default(), bounds, Color::numbered(depth));
            });
        }
        Ok(())
    }
}

impl<D: Space> State<D> {
    /// Each game system draws itself.
    fn draw_systems(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        self.draw_characters(canvas, layers);
        self.draw_vehicles(canvas, layers);
        self.draw_water(canvas, layers);
        self.draw_soft_bodies(canvas, layers);
    }
}
