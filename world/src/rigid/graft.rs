//! What resimulating a few bodies needs: a world without the others, and taking the result into a world with them.

use rockslide_core::{Error, StateHash};

use super::shape::Mark;
use super::{BodyEdit, BodyProps, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};

impl<D: Space> Rigid<D> {
    /// Disables an awake body, and wakes nothing.
    pub fn set_aside(&mut self, body: BodySlot) {
        self.for_each_shape_of(body, |rigid, shape| {
            rigid.mark_shape(shape, Mark::GONE);
            rigid.leave_shape(shape);
        });
        self.remove_awake_row(body);
        self.bodies.info[body].props.flags &= !BodyProps::ENABLED;
        self.relocate_joints(body);
    }

    /// Whether a slot is empty in both worlds, or has the same body with the same shapes and joints.
    pub fn has_parts_of(&self, other: &Self, body: BodySlot) -> bool {
        let [own, others] = [self, other].map(|rigid| rigid.bodies.ids.holds(body).then(|| rigid.body(body)));
        own.zip(others).map_or(own.is_none() && others.is_none(), |(a, b)| {
            a.id() == b.id() && a.shape_ids().eq(b.shape_ids()) && a.joint_ids().eq(b.joint_ids())
        })
    }

    /// Adds the bodies whose settings or shapes are neither as they were in one world nor as they are in another.
    pub fn list_edited(&self, others: [&Self; 2], bodies: &mut Vec<BodySlot>) {
        let [start, old] = others;
        for body in self
            .bodies
            .info
            .unshared_with(&start.bodies.info)
            .map(BodySlot::new)
            .filter(|&body| self.bodies.ids.holds(body))
        {
            let props = |rigid: &Self| rigid.bodies.info.get(body).map(|info| info.props);
            bodies.extend((props(self) != props(start) && props(self) != props(old)).then_some(body));
        }
        let shapes = self
            .shapes
            .colliders
            .unshared_with(&start.shapes.colliders)
            .chain(self.shapes.info.unshared_with(&start.shapes.info));
        for shape in shapes.map(ShapeSlot::new) {
            let form = |rigid: &Self| {
                rigid
                    .shapes
                    .ids
                    .holds(shape)
                    .then(|| (rigid.shapes.colliders[shape].state_hash(), rigid.shapes.info[shape].props))
            };
            if form(self) != form(start) && form(self) != form(old) {
                bodies.extend(
                    [self, start]
                        .into_iter()
                        .filter(|rigid| rigid.shapes.ids.holds(shape))
                        .map(|rigid| rigid.collider(shape).body),
                );
            }
        }
    }

    /// Makes some bodies as they are in a world that [has the same parts](Self::has_parts_of).
    pub fn graft(&mut self, source: &Self, bodies: &[BodySlot]) -> Result<(), Error> {
        let mut states = Vec::new();
        for &body in bodies {
            let view = source.body(body);
            if self.is_paused(body) && !source.is_paused(body) {
                self.wake(body);
            }
            if *view.props() != self.bodies.info[body].props {
                self.edit_body(body, BodyEdit::Props(*view.props()))?;
            }
            view.shapes()
                .try_for_each(|shape| self.set_shape(self.shape_slot(shape.id())?, &shape.spec()))?;
            for joint in source.joints.of(body).filter(|&joint| source.joints.indices[joint].row().is_some())
            {
                let [own, others] =
                    [&*self, source].map(|rigid| (rigid.joints.info[joint], rigid.joints.tuning(joint)));
                if own != others {
                    self.set_joint(joint, &source.joint(joint).spec())?;
                }
                self.set_joint_memory(joint, &source.joint_memory(joint))?;
            }
            states.extend(Some(source.state_of(body)).filter(|state| *state != self.state_of(body)));
        }
        self.set_states(&states)
    }
}
