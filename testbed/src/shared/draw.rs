//! Draws a world's debug layers.

use super::crowd::Crowd;
use super::particles::Particles;
use super::*;
use crate::camera::Camera;
use crate::canvas::Canvas;
use crate::simulation::Layers;

/// More shapes than this are drawn from simplified models.
const CROWD: usize = 600;

#[derive(Default)]
pub struct Drawer {
    crowd: Crowd,
    particles: Particles,
}

impl Drawer {
    /// Needed after a restore, which may give an id to another shape.
    pub fn forget_shapes(&mut self) {
        self.crowd.forget_shapes();
    }

    pub fn draw(
        &mut self,
        world: &World,
        layers: Layers,
        camera: &Camera,
        canvas: &mut Canvas,
    ) -> Result<()> {
        // The models know nothing of islands or soft bodies.
        let is_crowd = layers.solids
            && !layers.islands
            && world.soft_bodies().next().is_none()
            && world.shapes().nth(CROWD).is_some();
        if is_crowd {
            self.crowd.draw(world, layers.sleep_tint, camera, canvas)?;
        }
        let [min, max] =
            [-1.0, 1.0].map(|side| place_from_space(camera.target + side * camera.reach().as_dvec3()));
        let options = DrawOptions::default()
            .view(Bounds::new(min, max))
            .solids(layers.solids && !is_crowd)
            .wireframes(layers.wireframes && !is_crowd)
            .joints(layers.joints && (!is_crowd || layers.solver_colors))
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
        world.debug_draw(options, canvas)?;
        if layers.solids { self.particles.draw(world, camera, canvas) } else { Ok(()) }
    }
}

impl DebugDraw for Canvas {
    fn point(&mut self, at: Position, color: Color) {
        self.dot(self.place(place_in_space(at)), color.to_array());
    }

    fn line(&mut self, from: Position, to: Position, color: Color) {
        Canvas::line(self, [from, to].map(|end| self.place(place_in_space(end))), color.to_array());
    }

    /// A little darker than the lines, so that those show.
    fn triangle(&mut self, corners: [Position; 3], Color { r, g, b, a, .. }: Color) {
        let [r, g, b] = [r, g, b].map(|channel| channel - channel / if IS_FLAT { 2 } else { 5 });
        Canvas::triangle(self, corners.map(|corner| self.place(place_in_space(corner))), [r, g, b, a]);
    }
}
