//! Draws the shapes of rigid bodies, and wheels.

use super::models::Models;
use super::*;
use crate::camera::Camera;
use crate::canvas::{CHEQUERED, Canvas};
use crate::mesh::{Instance, Rgba, lightened};

const MOVING: [Rgba; 5] =
    [[240, 160, 75, 255], [232, 120, 70, 255], [246, 200, 110, 255], [90, 170, 200, 255], [214, 96, 88, 255]];
const KINEMATIC: Rgba = [110, 130, 200, 255];
const SCENERY: Rgba = if IS_FLAT { [84, 100, 120, 255] } else { [158, 170, 160, CHEQUERED] };
const PROP: Rgba = [205, 196, 178, 255];
const GLASS: Rgba = [190, 215, 240, 56];
const SENSOR: Rgba = [245, 217, 10, 80];

/// What decides the colours of shapes.
#[derive(Clone, Copy)]
pub struct Style {
    pub tints_sleep: bool,
    /// Whether scenery that rises from the floor is translucent, so that it does not hide what it holds.
    pub has_glass_walls: bool,
}

impl Style {
    fn color(self, body: Body<'_>, shape: Shape<'_>, geometry: &Geometry) -> Option<Rgba> {
        let kind = body.kind();
        if shape.is_sensor() {
            return Some(SENSOR);
        }
        // A structure is fixed for as long as it stands.
        if kind == BodyKind::Dynamic || geometry.parts().len() > 0 {
            let color = MOVING[(1e3 * (1.0 + scenes::scatter(body.id().to_bits()))) as usize % MOVING.len()];
            let greyed = [0, 1, 2, 3].map(|channel| color[channel] / 3 + [92, 96, 104, 170][channel]);
            return Some(if self.tints_sleep && !body.is_awake() { greyed } else { color });
        }
        if self.has_glass_walls && !IS_FLAT {
            match shape.bounds().max.y {
                // An upright half-space would veil all.
                1e4.. => return None,
                0.25.. if geometry.volume().is_ok_and(|volume| volume > 0.0) => return Some(GLASS),
                _ => {}
            }
        }
        // What stands on the ground is told from it.
        let is_prop = !IS_FLAT && shape.bounds().min.y > -0.5;
        Some(if kind == BodyKind::Kinematic {
            KINEMATIC
        } else if is_prop {
            PROP
        } else {
            SCENERY
        })
    }
}

#[derive(Default)]
pub struct Shapes {
    in_view: Vec<ShapeId>,
}

impl Shapes {
    pub fn draw(
        &mut self,
        world: &World,
        style: Style,
        camera: &Camera,
        canvas: &Canvas,
        models: &mut Models,
    ) -> Result<()> {
        let (Bounds { min, max, .. }, magnification) = (view_of(camera), camera.magnification());
        world.query().sensors(true).overlap_box(min, max).bounds_only(true).all(&mut self.in_view)?;
        let mut add =
            |geometry: &Geometry, copy: Instance| models.add(geometry, copy, magnification(copy.position));
        for &id in &self.in_view {
            let shape = world.shape(id)?;
            let (body, geometry) = (world.body(shape.body())?, shape.geometry());
            let Some(color) = style.color(body, shape, &geometry) else { continue };
            let in_space = |offset: Vector| place_in_space(offset.into_position()).as_vec3();
            let turn = rotation_in_space(body.rotation());
            let origin = canvas.place(place_in_space(body.position())) + turn * in_space(shape.offset());
            let rotation = turn * rotation_in_space(shape.rotation());
            if geometry.parts().len() == 0 {
                add(&geometry, Instance::new(origin, rotation, color))?;
            }
            // Each part has a shade of its own, which it keeps as a structure breaks.
            for PieceDef { geometry, offset, rotation: own, .. } in geometry.parts() {
                let offset = in_space(offset);
                let shade = scenes::scatter(offset.dot(Vec3::new(37.0, 101.0, 211.0)).to_bits().into());
                let color = lightened(color, 0.14 * shade);
                add(
                    &geometry,
                    Instance::new(origin + rotation * offset, rotation * rotation_in_space(own), color),
                )?;
            }
        }
        for (geometry, position, rotation, color) in wheels(world) {
            add(&geometry, Instance::new(canvas.place(position), rotation, color))?;
        }
        Ok(())
    }
}

/// The box that holds what is worth drawing.
pub fn view_of(camera: &Camera) -> Bounds {
    let [min, max] =
        [-1.0, 1.0].map(|side| place_from_space(camera.target + side * camera.reach().as_dvec3()));
    Bounds::new(min, max)
}
