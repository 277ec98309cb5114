//! Draws fluids as drops that overlap into one body, and that turn white where they are fast.

use std::rc::Rc;

use super::*;
use crate::camera::Camera;
use crate::canvas::{Canvas, Pass};
use crate::mesh::{Instance, Vertex, WHITE, lightened};

/// The radius of a drop, in spacings. It leaves no gaps.
const RADIUS: f32 = 0.85;
/// The speed at which a liquid is half foam, in spacings a second.
const FOAM_SPEED: f32 = 90.0;

pub struct Particles {
    drop: Rc<[Vertex]>,
    particles: Vec<ParticleInstance>,
    copies: Vec<Instance>,
}

/// An octagon, or an octahedron with each face cut in four. Its normals lean up, so that many look like one surface.
fn drop_mesh() -> Rc<[Vertex]> {
    let octant = |bits: usize| {
        let [x, y, z] =
            [0, 1, 2].map(|axis| Vec3::AXES[axis] * if bits >> axis & 1 == 0 { 1.0 } else { -1.0 });
        let [x, y] = if bits.count_ones().is_multiple_of(2) { [x, y] } else { [y, x] };
        let (z, [xy, yz, zx]) = (if IS_FLAT { Vec3::ZERO } else { z }, [x + y, y + z, z + x]);
        if IS_FLAT { vec![z, x, xy, z, xy, y] } else { vec![x, xy, zx, y, yz, xy, z, zx, yz, xy, yz, zx] }
    };
    let corners = (0..if IS_FLAT { 4 } else { 8 }).flat_map(octant).map(Vec3::normalize_or_zero);
    corners.map(|position| Vertex { position, normal: position + 1.2 * Vec3::Y, color: WHITE }).collect()
}

impl Default for Particles {
    fn default() -> Self {
        Self { drop: drop_mesh(), particles: Vec::new(), copies: Vec::new() }
    }
}

impl Particles {
    pub fn draw(&mut self, world: &World, camera: &Camera, canvas: &mut Canvas) -> Result<()> {
        self.copies.clear();
        for fluid in world.fluids() {
            fluid.instances(place_from_space(camera.target), 1.0, &mut self.particles)?;
            let (is_sand, spacing) = (fluid.settings().repose_angle > 0.0, fluid.spacing());
            self.copies.extend((0..).zip(&self.particles).map(|(index, particle)| {
                let haste = (particle.velocity.length() / (FOAM_SPEED * spacing)).powi(2);
                let white =
                    if is_sand { 0.12 + 0.12 * scenes::scatter(index) } else { haste / (1.0 + haste) };
                let position = place_in_space(particle.position.into_position()).as_vec3();
                Instance {
                    position,
                    scale: RADIUS * spacing,
                    color: lightened(particle.color, white),
                    ..Instance::PLAIN
                }
            }));
        }
        canvas.copies(Pass::Opaque, &self.drop, &self.copies);
        Ok(())
    }
}
