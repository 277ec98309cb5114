//! Debug drawing.

use std::borrow::Borrow;

use rockslide_world::base::Error;
use rockslide_world::{Color, DrawLayers, with_default_fenv};

use super::convert::{self, Engine};
use super::math::Position;
use super::{Bounds, World};

/// Takes what [`World::debug_draw`] draws, in world coordinates. Each method does nothing by default.
#[allow(unused_variables)]
pub trait DebugDraw {
    /// Draws a dot, of any size that shows.
    fn point(&mut self, at: Position, color: Color) {}

    /// Draws a line between two points.
    fn line(&mut self, from: Position, to: Position, color: Color) {}

    /// Fills a triangle. It runs counter-clockwise, in 3D as seen from outside.
    fn triangle(&mut self, corners: [Position; 3], color: Color) {}
}

def! {
    /// What [`World::debug_draw`] draws. Every layer is off by default.
    pub struct DrawOptions {
        /// Leaves out each point, line and triangle whose bounds miss this box. The others are not cut.
        view: Option<Bounds> = None => view(view: Bounds) { Some(view) };
        /// The edges of shapes and soft bodies.
        wireframes: bool = false;
        /// The surfaces of shapes and soft bodies.
        solids: bool = false;
        /// The points where shapes touch, with their normals.
        contacts: bool = false;
        /// The last step's normal and friction impulse at each contact point.
        impulses: bool = false;
        /// The anchors and frames of joints, and the lines between them.
        joints: bool = false;
        /// The box around each shape within which it looks for contacts.
        bounds: bool = false;
        /// Turns sleeping shapes and joints grey.
        sleep_tint: bool = false;
        /// Gives the shapes of each island a colour of their own.
        islands: bool = false;
        /// Colours contact points, and joints if they are drawn, by the batch that they are solved in.
        solver_colors: bool = false;
        /// The axes of each dynamic body, at its centre of mass.
        mass_axes: bool = false;
        /// The nodes of the bounding trees, coloured by depth. These alone may differ between equal worlds.
        tree_nodes: bool = false;
        /// What the game systems add to shapes, such as wheels and water.
        systems: bool = false;
        /// Scales normals and axes, which are a quarter of a metre long.
        marker_scale: f32 = 1.0;
        /// The length drawn for one unit of impulse.
        impulse_scale: f32 = 1.0;
        /// A point for each particle of a fluid, in its colour.
        particles: bool = false;
    }
}

impl World {
    /// Draws the world as it is now. Disabled bodies are left out.
    ///
    /// Shapes come first, by ascending slot, and then what lies over them.
    pub fn debug_draw(
        &self,
        options: impl Borrow<DrawOptions>,
        painter: &mut (impl DebugDraw + ?Sized),
    ) -> Result<(), Error> {
        with_default_fenv(|| {
            let options = options.borrow();
            let view = options.view.map(|view| [view.min, view.max].map(convert::position));
            self.engine.draw(&options.layers(), view, &mut |corners, color| match *corners {
                [at] => painter.point(at.public(), color),
                [from, to] => painter.line(from.public(), to.public(), color),
                [a, b, c] => painter.triangle([a, b, c].map(Engine::public), color),
                _ => {}
            })
        })
    }
}

impl DrawOptions {
    fn layers(&self) -> DrawLayers {
        DrawLayers {
            wireframes: self.wireframes,
            solids: self.solids,
            contacts: self.contacts,
            impulses: self.impulses,
            joints: self.joints,
            bounds: self.bounds,
            sleep_tint: self.sleep_tint,
            islands: self.islands,
            solver_colors: self.solver_colors,
            mass_axes: self.mass_axes,
            tree_nodes: self.tree_nodes,
            systems: self.systems,
            particles: self.particles,
            marker_scale: self.marker_scale,
            impulse_scale: self.impulse_scale,
        }
    }
}
