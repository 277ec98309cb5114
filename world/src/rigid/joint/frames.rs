//! From anchors and axes in the world to a frame on each body.

use rockslide_core::error::invalid;
use rockslide_core::{Dim, Error, Pose, Position, Rotation, Vector, tuning};
use rockslide_solver::Placement;

use crate::check;
use crate::space::FrameAlong;

/// Where a joint's frame lies on a body.
#[derive(Clone, Copy, Debug)]
pub enum Mount<D: Dim> {
    /// In the body's frame.
    Local(Pose<D>),
    /// In the world, at the body's present pose.
    World {
        /// The anchor; the body's origin if there is none.
        point: Option<Position<D>>,
        /// The direction of the frame's x axis.
        x: Option<D::Vector<f32>>,
        /// The direction of its z axis.
        z: Option<D::Vector<f32>>,
    },
}

impl<D: FrameAlong> Mount<D> {
    /// The checked frame on a body that has this pose.
    pub fn on(self, body: Placement<D>) -> Result<Pose<D>, Error> {
        let frame = match self {
            Self::Local(frame) => frame,
            Self::World { point, x, z } => {
                let point = point.unwrap_or(body.position);
                check::position("anchor", point)?;
                let [x, z] = [x, z].map(|axis| axis.map(|axis| check::direction("axis", axis)).transpose());
                let rotation = D::frame_along(x?, z?);
                let rotation =
                    rotation.ok_or_else(|| invalid("the axle", "along the other axis", "across it"))?;
                Pose {
                    position: body.rotation.unrotate(point - body.position),
                    rotation: D::stated(body.rotation.inverse() * rotation),
                }
            }
        };
        check::each_axis("the anchor, from its body's origin,", frame.position, tuning::MAX_EXTENT)?;
        Ok(Pose { rotation: check::rotation::<D>("the frame's rotation", frame.rotation)?, ..frame })
    }
}

/// A frame on a body, in world axes and measured from `origin`.
pub(super) fn seen_from<D: Dim>(origin: Position<D>, body: Placement<D>, frame: Pose<D>) -> Pose<D> {
    Pose { position: body.position - origin, rotation: body.rotation } * frame
}

/// Where frame b lies in frame a.
pub(super) fn relative<D: Dim>(bodies: [Placement<D>; 2], frames: [Pose<D>; 2]) -> Pose<D> {
    let [a, b] = [0, 1].map(|side| seen_from(bodies[1].position, bodies[side], frames[side]));
    a.to(b)
}

/// The length of a pulley's rope, with that on side b counted `ratio` times.
pub(super) fn rope_length<D: Dim>(
    bodies: [Placement<D>; 2],
    frames: [Pose<D>; 2],
    pulleys: [Position<D>; 2],
    ratio: f32,
) -> f32 {
    let [a, b] = [0, 1].map(|side| seen_from(pulleys[side], bodies[side], frames[side]).position.length());
    a + b * ratio
}
