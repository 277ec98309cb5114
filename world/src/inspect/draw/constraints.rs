//! Drawing contacts and joints.

use rockslide_core::Rotation;
use rockslide_solver::{Contact, Placement, Tag};

use crate::canvas::{Canvas, Color, DrawLayers, placed};
use crate::rigid::{BodyProps, JointKind, Rigid};
use crate::space::Space;
use crate::store::BodySlot;

impl<D: Space> Rigid<D> {
    pub(super) fn draw_contacts(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        if !(layers.contacts || layers.impulses || layers.solver_colors) {
            return;
        }
        self.visit_touching(|bodies, tag, contact| self.draw_contact(canvas, layers, bodies, tag, contact));
    }

    fn draw_contact(
        &self,
        canvas: &mut Canvas<'_, D>,
        layers: &DrawLayers,
        bodies: [BodySlot; 2],
        tag: Tag,
        contact: &Contact<D>,
    ) {
        let [a, b] = bodies.map(|body| self.placement(body));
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
        for joint in self.joint_ids().iter() {
            let info = self.joint_info(joint);
            if info.props.is_disabled != 0
                || info.bodies.iter().any(|&body| !self.body_info(body).props.has(BodyProps::ENABLED))
            {
                continue;
            }
            let color = match self.joint_colour(joint) {
                Some(colour) if layers.solver_colors => Color::numbered(colour),
                None if layers.sleep_tint => Color::GREY,
                _ => Color::CYAN,
            };
            let [a, b] = [0, 1].map(|side| {
                let (body, frame) = (self.placement(info.bodies[side]), self.frames_of(joint)[side]);
                let anchor = placed(body, frame.position);
                // The origin of a fixed body, such as the ground, may be anywhere.
                if self.body_info(info.bodies[side]).props.is_dynamic() {
                    canvas.line([body.position, anchor], color.translucent());
                }
                canvas.point(anchor, color);
                canvas.axes(Placement { position: anchor, rotation: body.rotation * frame.rotation });
                anchor
            });
            if info.props.kind() == JointKind::Pulley {
                let [over_a, over_b] = self.joint(joint).spec().tuning.pulleys.both();
                [[a, over_a], [over_a, over_b], [over_b, b]]
                    .into_iter()
                    .for_each(|rope| canvas.line(rope, color));
            } else {
                canvas.line([a, b], color);
            }
            let (body, track) = (self.placement(info.bodies[0]), self.joint(joint).spec().track);
            track.outline().map(|point| placed(body, info.frames[0].apply(point))).reduce(|last, next| {
                canvas.line([last, next], color);
                next
            });
        }
    }
}
