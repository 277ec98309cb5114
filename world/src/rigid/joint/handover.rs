//! Joints going with the piece of a broken body that they are anchored on.

use rockslide_collide::query::closest_point;
use rockslide_core::{BodyId, Lanes, Pose, Position, Rotation};

use super::{JointKind, Mount};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::{BodySlot, JointSlot};

impl<D: Space> Rigid<D> {
    fn distance_to(&self, body: BodySlot, point: Position<D>) -> f32 {
        let distance = |shape| {
            let local = self.shape_pose_from(point, shape).inverse().position;
            closest_point(&self.collider(shape).geometry, local, f32::MAX)
                .map_or(f32::MAX, |closest| closest.distance)
        };
        self.shapes_of(body).map(distance).fold(f32::MAX, f32::at_most)
    }

    /// Moves each joint of a body to the piece that is nearer its anchor, if any. A joint keeps its id.
    pub fn hand_over_joints(&mut self, body: BodySlot, pieces: &[BodySlot]) {
        // The anchors of the others are no points on the body.
        let is_anchored = |joint: &JointSlot| {
            use JointKind::{Angle, Filter, Gear, Path, Rack, Ratchet};
            !matches!(self.joints.info[*joint].props.kind(), Angle | Filter | Gear | Path | Rack | Ratchet)
        };
        for joint in self.joints.of(body).filter(is_anchored).collect::<Vec<_>>() {
            let side = usize::from(self.joints.info[joint].bodies[1] == body);
            let (anchor, frame) = (self.joint(joint).anchors()[side], self.joints.info[joint].frames[side]);
            let distances = [body]
                .into_iter()
                .chain(pieces.iter().copied())
                .map(|own| (self.distance_to(own, anchor).at_least(0.0), own));
            let Some((_, heir)) =
                distances.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|nearest| nearest.1 != body)
            else {
                continue;
            };
            let ([old, new], mut spec) = (self.placements([body, heir]), self.joint(joint).spec());
            let rotation = new.rotation.inverse() * old.rotation * frame.rotation;
            spec.mounts[side] =
                Mount::Local(Pose { position: new.rotation.unrotate(anchor - new.position), rotation });
            spec.bodies[side] = BodyId(self.bodies.ids.handle(heir));
            let (id, winding) = (self.joints.ids.handle(joint), self.joints.record(joint).outcome.winding);
            self.remove_joint(joint);
            self.joints.ids.withhold(&[id.slot].into());
            if self.joints.ids.withholds(id) {
                self.joints.ids.offer(id);
                // One that the piece cannot have is lost, as it would be with a body.
                match self.add_joint(&spec) {
                    Ok(_) => self.joints.record_mut(joint).outcome.winding = winding,
                    Err(_) => self.joints.ids.take_back(id),
                }
            }
        }
    }
}
