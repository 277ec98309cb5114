//! Draws a world, and its debug layers over that.

use super::models::Models;
use super::particles::Particles;
use super::shapes::{Shapes, Style, view_of};
use super::surfaces::{draw_soft_bodies, draw_waters};
use super::*;
use crate::camera::Camera;
use crate::canvas::Canvas;
use crate::simulation::Layers;

#[derive(Default)]
pub struct Drawer {
    models: Models,
    shapes: Shapes,
    particles: Particles,
}

impl Drawer {
    pub fn draw(
        &mut self,
        setup: &Setup,
        layers: Layers,
        camera: &Camera,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let world = &setup.world;
        // Only the engine knows the colours of islands.
        if layers.solids && !layers.islands {
            let style = Style { tints_sleep: layers.sleep_tint, has_glass_walls: setup.has_glass_walls };
            self.shapes.draw(world, style, camera, canvas, &mut self.models)?;
            draw_soft_bodies(world, canvas, &mut self.models)?;
        }
        if layers.solids {
            self.models.flush(canvas);
            self.particles.draw(world, camera, canvas)?;
            draw_waters(world, canvas)?;
        }
        let options = DrawOptions::default()
            .view(view_of(camera))
            .solids(layers.solids && layers.islands)
            .wireframes(layers.wireframes)
            .joints(layers.joints)
            .particles(layers.wireframes && !layers.solids)
            .systems(layers.systems)
            .sleep_tint(layers.sleep_tint)
            .islands(layers.islands)
            .contacts(layers.contacts)
            .impulses(layers.impulses)
            .solver_colors(layers.solver_colors)
            .bounds(layers.bounds)
            .mass_axes(layers.mass_axes)
            .tree_nodes(layers.tree_nodes);
        Ok(world.debug_draw(options, canvas)?)
    }
}

impl DebugDraw for Canvas {
    fn point(&mut self, at: Position, color: Color) {
        self.dot(self.place(place_in_space(at)), color.to_array());
    }

    fn line(&mut self, from: Position, to: Position, color: Color) {
        Canvas::line(self, [from, to].map(|end| self.place(place_in_space(end))), color.to_array());
    }

    fn triangle(&mut self, corners: [Position; 3], color: Color) {
        Canvas::triangle(self, corners.map(|corner| self.place(place_in_space(corner))), color.to_array());
    }
}
