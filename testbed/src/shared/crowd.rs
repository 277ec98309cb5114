//! Draws very many shapes, from one simplified model for each geometry.

use std::collections::HashMap;

use super::*;
use crate::camera::Camera;
use crate::canvas::{Canvas, Rgba};

/// A convex shape with more triangles is replaced by the hull of a few of its points.
const MOST_TRIANGLES: usize = if IS_FLAT { 8 } else { 32 };
/// Beyond this many in view, every second or third shape stands for the rest.
const MOST_SHAPES: usize = 150_000;
/// How many of the latest models a new shape is compared with.
const MODELS_SEARCHED: usize = 64;

const MOVING: [Rgba; 5] =
    [[240, 160, 75, 255], [232, 120, 70, 255], [246, 200, 110, 255], [90, 170, 200, 255], [214, 96, 88, 255]];
const ASLEEP: [Rgba; 2] = [[128, 134, 140, 255], [104, 110, 118, 255]];
/// In 3D a wall must not hide what it holds.
const SCENERY: Rgba = [110, 140, 170, if IS_FLAT { 255 } else { 70 }];

#[derive(Default)]
struct Model {
    triangles: Vec<[Position; 3]>,
    lines: Vec<[Position; 2]>,
}

impl DebugDraw for Model {
    fn line(&mut self, from: Position, to: Position, _: Color) {
        self.lines.push([from, to]);
    }

    fn triangle(&mut self, corners: [Position; 3], _: Color) {
        self.triangles.push(corners);
    }
}

impl Model {
    fn exact(geometry: &Geometry) -> Result<Self> {
        let (mut world, mut model) = (World::new(), Self::default());
        world.spawn(BodyDef::fixed().shape(geometry))?;
        world.debug_draw(DrawOptions::default().solids(true).wireframes(true), &mut model)?;
        Ok(model)
    }

    fn simplified(geometry: &Geometry) -> Result<Self> {
        let exact = Self::exact(geometry)?;
        if exact.triangles.len() <= MOST_TRIANGLES || !geometry.volume().is_ok_and(|volume| volume > 0.0) {
            return Ok(exact);
        }
        let corners =
            || exact.triangles.iter().flatten().map(|&corner| from_space(place_in_space(corner).as_vec3()));
        let farthest = |along: Vector| corners().max_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
        let points: Vec<_> = directions(8).filter_map(farthest).collect();
        convex(&points).and_then(|hull| Self::exact(&hull)).or(Ok(exact))
    }
}

#[derive(Default)]
pub struct Crowd {
    models: Vec<(Geometry, Model)>,
    model_of: HashMap<ShapeId, usize>,
    in_view: Vec<ShapeId>,
}

impl Crowd {
    pub fn forget_shapes(&mut self) {
        self.model_of.clear();
    }

    fn model(&mut self, shape: Shape<'_>) -> Result<&Model> {
        if let Some(&index) = self.model_of.get(&shape.id()) {
            return Ok(&self.models[index].1);
        }
        let geometry = shape.geometry();
        let known = (0..self.models.len())
            .rev()
            .take(MODELS_SEARCHED)
            .find(|&index| self.models[index].0 == geometry);
        let index = known.unwrap_or(self.models.len());
        if known.is_none() {
            let model = Model::simplified(&geometry)?;
            self.models.push((geometry, model));
        }
        self.model_of.insert(shape.id(), index);
        Ok(&self.models[index].1)
    }

    pub fn draw(
        &mut self,
        world: &World,
        tints_sleep: bool,
        camera: &Camera,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let (size, mut in_view) =
            ((2.0 * camera.reach()).min(Vec3::splat(1e5)), std::mem::take(&mut self.in_view));
        let (view, centre) = (block(size.x, size.y, size.z), place_from_space(camera.target));
        world.query().overlap(&view, centre, turned_by(0.0)).all(&mut in_view)?;
        for &id in in_view.iter().step_by(1 + in_view.len() / MOST_SHAPES) {
            let shape = world.shape(id)?;
            let body = world.body(shape.body())?;
            let shade = (body.id().to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
            let color = match body.kind() {
                BodyKind::Dynamic if body.is_awake() || !tints_sleep => MOVING[shade % MOVING.len()],
                BodyKind::Dynamic => ASLEEP[shade % ASLEEP.len()],
                _ => SCENERY,
            };
            let origin = canvas.place(place_in_space(body.point_to_world(shape.offset())));
            let rotation = rotation_in_space(body.rotation()) * rotation_in_space(shape.rotation());
            let axes = rockslide::d3::Mat3::from_quat(rotation);
            let placed = |corner: Position| origin + axes * place_in_space(corner).as_vec3();
            let model = self.model(shape)?;
            model.triangles.iter().for_each(|corners| canvas.triangle(corners.map(placed), color));
            if model.triangles.is_empty() {
                model.lines.iter().for_each(|ends| canvas.line(ends.map(placed), color));
            }
        }
        self.in_view = in_view;
        Ok(())
    }
}
