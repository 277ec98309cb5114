//! From anchors and axes in the world to a frame on each body.

use rockslide_core::error::invalid;
use rockslide_core::{
    D2, D3, Dim, Error, Pose, Position, Quat, Rot2, Rotation, Vec2, Vec3, Vector, atan2, tuning,
};
use rockslide_solver::Placement;

use crate::check;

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

/// A dimension in which a frame can be aimed.
pub trait FrameAlong: Dim {
    /// The frame with this unit z axis, and its x axis nearest this one. `None` if they are parallel.
    fn frame_along(x: Option<Self::Vector<f32>>, z: Option<Self::Vector<f32>>)
    -> Option<Self::Rotation<f32>>;
    /// A rotation nearby that a def can state exactly, so that a copy made from defs has the same bits.
    fn stated(rotation: Self::Rotation<f32>) -> Self::Rotation<f32>;
}

impl FrameAlong for D2 {
    fn frame_along(x: Option<Vec2>, _: Option<Vec2>) -> Option<Rot2> {
        Some(x.map_or(Rot2::IDENTITY, |x| Rot2 { cos: x.x, sin: x.y }))
    }
    fn stated(rotation: Rot2) -> Rot2 {
        Rot2::from_turn(rotation.turn())
    }
}

impl FrameAlong for D3 {
    fn frame_along(x: Option<Vec3>, z: Option<Vec3>) -> Option<Quat> {
        let Some(z) = z else { return Some(x.map_or(Quat::IDENTITY, |x| arc(Vec3::unit(0), x))) };
        let tilt = arc(Vec3::unit(2), z);
        let Some(x) = x.map(|x| tilt.unrotate(x)) else { return Some(tilt) };
        let twist = Quat::from_turn(Vec3::new(0.0, 0.0, atan2(x.y, x.x)));
        (Vec2::new(x.x, x.y).length() > 1e-3).then(|| (tilt * twist).normalized())
    }
    fn stated(rotation: Quat) -> Quat {
        rotation.normalized()
    }
}

/// The shortest rotation from the x or z axis to a unit vector.
fn arc(from: Vec3, to: Vec3) -> Quat {
    let across = from.cross(to);
    Quat::from_turn(across.direction_or(Vec3::unit(1)) * atan2(across.length(), from.dot(to)))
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
