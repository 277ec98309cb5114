//! Drawing bodies and their shapes.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::Position;
use rockslide_solver::Placement;

use crate::canvas::{Canvas, Color, DrawLayers, placed};
use crate::rigid::{BodyKind, BodyProps, Rigid, ShapeProps, Survey};
use crate::space::Space;
use crate::store::ShapeSlot;

impl<D: Space> Rigid<D> {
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
            for body in self.body_ids().iter() {
                let (info, frame) = (self.body_info(body), self.placement(body));
                if info.props.is_dynamic() && info.props.has(BodyProps::ENABLED) {
                    canvas.axes(Placement { position: placed(frame, info.mass.center), ..frame });
                }
            }
        }
    }

    /// Lists at least the enabled shapes in the view, ascending.
    fn list_shapes_in(&self, view: Option<[Position<D>; 2]>, shapes: &mut Vec<ShapeSlot>) {
        shapes.clear();
        let Some(corners) = view else {
            return shapes.extend(self.shape_ids().iter().filter(|&shape| self.tier_of(shape).is_some()));
        };
        self.overlapping(WorldBox::between(corners), Tiers::ALL, |shape| {
            shapes.push(shape);
            true
        });
        shapes.sort_unstable();
    }

    fn shape_color(&self, shape: ShapeSlot, layers: &DrawLayers, survey: &Survey) -> Color {
        let body = self.collider(shape).body;
        let (kind, row) = (self.body_info(body).props.kind(), self.row(body));
        match (kind, row) {
            _ if self.shape_props(shape).has(ShapeProps::<D>::DISABLED) => Color::GREY.translucent(),
            _ if self.shape_props(shape).has(ShapeProps::<D>::SENSOR) => Color::YELLOW.translucent(),
            (BodyKind::Fixed, _) => Color::GREEN,
            (_, None) if layers.sleep_tint => Color::GREY,
            (BodyKind::Kinematic, _) => Color::BLUE,
            _ if !layers.islands => Color::ORANGE,
            _ => Color::numbered(self.first_of_island(body, survey).get()),
        }
    }

    fn draw_shape(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers, shape: ShapeSlot, color: Color) {
        let collider = self.collider(shape);
        let frame = self.placement(collider.body);
        if layers.solids {
            canvas.solid(&collider.geometry, frame, collider.pose, color);
        }
        if layers.wireframes {
            let color = if layers.solids { color.pale() } else { color };
            canvas.wireframe(&collider.geometry, frame, collider.pose, color);
        }
        if layers.bounds {
            canvas.outline(self.fat_box(shape).corners(), Color::VIOLET);
        }
    }
}
