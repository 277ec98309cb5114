//! Drawing bodies and their shapes.

use rockslide_broadphase::Tiers;
use rockslide_core::{Aabb, Position, Vector};
use rockslide_solver::Placement;

use super::canvas::placed;
use super::{Canvas, Color, DrawLayers};
use crate::state::{NO_SLOT, State};
use crate::survey::Survey;
use crate::{BodyKind, BodyProps, ShapeProps, Space};

impl<D: Space> State<D> {
    pub(super) fn draw_bodies(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers, survey: &mut Survey) {
        if layers.wireframes || layers.solids || layers.bounds {
            if layers.islands {
                survey.find_islands(self);
            }
            self.list_shapes_in(canvas.view, &mut survey.slots);
            for &shape in &survey.slots {
                self.draw_shape(canvas, layers, shape, self.shape_color(shape, layers, survey));
            }
        }
        if layers.mass_axes {
            for body in self.bodies.ids.iter() {
                let (info, frame) = (&self.bodies.info[body], self.bodies.placement(body));
                if info.props.is_dynamic() && info.props.has(BodyProps::ENABLED) {
                    canvas.axes(Placement { position: placed(frame, info.mass.center), ..frame });
                }
            }
        }
    }

    /// Lists at least the enabled shapes in the view, ascending.
    fn list_shapes_in(&self, view: Option<[Position<D>; 2]>, shapes: &mut Vec<u32>) {
        shapes.clear();
        let Some(corners) = view else {
            return shapes
                .extend(self.shapes.ids.iter().filter(|&shape| self.broad_phase.get(shape).is_some()));
        };
        let [min, max] =
            corners.map(|corner| Aabb::<D>::point(Vector::zero()).moved_outward(corner.rounded()));
        self.broad_phase.overlapping(min.union(max), Tiers::ALL, |shape| {
            shapes.push(shape);
            true
        });
        shapes.sort_unstable();
    }

    fn shape_color(&self, shape: u32, layers: &DrawLayers, survey: &Survey) -> Color {
        let body = self.shapes.colliders[shape].body;
        let (kind, row) = (self.bodies.info[body].props.kind(), self.bodies.row(body));
        match (kind, row) {
            _ if self.shapes.info[shape].props.has(ShapeProps::<D>::SENSOR) => Color::YELLOW.translucent(),
            (BodyKind::Fixed, _) => Color::GREEN,
            (_, None) if layers.sleep_tint => Color::GREY,
            (BodyKind::Kinematic, _) => Color::BLUE,
            _ if !layers.islands => Color::ORANGE,
            // An island takes its colour from its first body, so it keeps it when it falls asleep.
            (_, Some(row)) => Color::numbered(self.bodies.awake.labels[survey.island_of(row)].handle.slot),
            (_, None) => {
                let island = Some(self.bodies.rest[body].island).filter(|&island| island != NO_SLOT);
                let sleeper = island.and_then(|island| self.sleep.islands[island].0.as_ref());
                Color::numbered(sleeper.and_then(|sleeper| sleeper.0.bodies.first().copied()).unwrap_or(body))
            }
        }
    }

    fn draw_shape(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers, shape: u32, color: Color) {
        let collider = &self.shapes.colliders[shape];
        let frame = self.bodies.placement(collider.body);
        if layers.solids {
            canvas.solid(&collider.geometry, frame, collider.pose, color);
        }
        if layers.wireframes {
            let color = if layers.solids { color.pale() } else { color };
            canvas.wireframe(&collider.geometry, frame, collider.pose, color);
        }
        if layers.bounds {
            canvas.bounds(Position::default(), self.shapes.fat_of(shape), Color::VIOLET);
        }
    }
}
