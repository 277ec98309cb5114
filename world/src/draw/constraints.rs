//! Drawing contacts and joints.

use rockslide_core::Rotation;
use rockslide_solver::{Contact, Placement, Tag};

use super::canvas::placed;
use super::{Canvas, Color, DrawLayers};
use crate::pair::Key;
use crate::shape::Mark;
use crate::state::State;
use crate::{BodyProps, JointKind, Space};

impl<D: Space> State<D> {
    pub(super) fn draw_contacts(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        if !(layers.contacts || layers.impulses || layers.solver_colors) {
            return;
        }
        let sleepers = self.sleep.islands.iter().filter_map(|sleeper| sleeper.0.as_ref());
        for pairs in sleepers.map(|sleeper| &sleeper.0.pairs).chain([&self.pairs]) {
            for (table, keys) in pairs.tables().into_iter().map(|table| &table.keys).enumerate().skip(1) {
                let is_current =
                    |key: &Key| key.shapes.iter().all(|&shape| self.shapes.marks[shape] & Mark::GONE == 0);
                for (index, key) in keys.iter().enumerate().filter(|(_, key)| is_current(key)) {
                    let (tags, contacts) = pairs.contacts(table, index);
                    for (&tag, contact) in
                        tags.iter().zip(contacts).filter(|(_, contact)| contact.is_touching())
                    {
                        self.draw_contact(canvas, layers, key, tag, contact);
                    }
                }
            }
        }
    }

    fn draw_contact(
        &self,
        canvas: &mut Canvas<'_, D>,
        layers: &DrawLayers,
        key: &Key,
        tag: Tag,
        contact: &Contact<D>,
    ) {
        let [a, b] = key.bodies.map(|body| self.bodies.placement(body));
        let normal = a.rotation.rotate(contact.face.normal);
        let friction = contact.report.friction * (layers.impulse_scale / contact.points().len() as f32);
        for (anchor, &impulse) in contact.points().iter().zip(contact.report.normal.as_ref()) {
            let point = placed(b, anchor.point);
            if layers.solver_colors {
                canvas.point(point, Color::numbered(tag.colour()));
            } else if layers.contacts {
                canvas.point(point, Color::RED);
            }
            if layers.contacts {
                canvas.stroke(point, normal * canvas.marker, Color::WHITE);
            }
            if layers.impulses {
                canvas.stroke(point, normal * (impulse * layers.impulse_scale), Color::VIOLET);
                canvas.stroke(point, friction, Color::YELLOW);
            }
        }
    }

    pub(super) fn draw_joints(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        if !layers.joints {
            return;
        }
        for joint in self.joints.ids.iter() {
            let info = &self.joints.info[joint];
            if info.bodies.iter().any(|&body| !self.bodies.info[body].props.has(BodyProps::ENABLED)) {
                continue;
            }
            let color = match self.joints.homes[joint].row() {
                Some(row) if layers.solver_colors => {
                    Color::numbered(self.joints.awake.tags[row as usize].colour())
                }
                None if layers.sleep_tint => Color::GREY,
                _ => Color::CYAN,
            };
            let [a, b] = [0, 1].map(|side| {
                let (body, frame) = (self.bodies.placement(info.bodies[side]), info.frames[side]);
                let anchor = placed(body, frame.position);
                // The origin of a fixed body, such as the ground, may be anywhere.
                if self.bodies.info[info.bodies[side]].props.is_dynamic() {
                    canvas.line([body.position, anchor], color.translucent());
                }
                canvas.point(anchor, color);
                canvas.axes(Placement { position: anchor, rotation: body.rotation * frame.rotation });
                anchor
            });
            if info.props.kind() == JointKind::Pulley {
                let [over_a, over_b] = self.joints.tuning(joint).pulleys.both();
                [[a, over_a], [over_a, over_b], [over_b, b]]
                    .into_iter()
                    .for_each(|rope| canvas.line(rope, color));
            } else {
                canvas.line([a, b], color);
            }
        }
    }
}
