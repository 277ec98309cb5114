//! Aiming a frame along given axes.

use rockslide_core::{D2, D3, Dim, Quat, Rot2, Rotation, Vec2, Vec3, Vector, atan2};

/// A dimension in which a frame can be aimed.
pub trait FrameAlong: Dim {
    /// The frame with this unit z axis, and its x axis nearest this one. `None` if they are parallel.
    fn frame_along(x: Option<Self::Vector<f32>>, z: Option<Self::Vector<f32>>)
    -> Option<Self::Rotation<f32>>;
    /// `ahead x up`: the z axis of a frame with about these x and y axes. Frames in 2D ignore it.
    fn side_of(ahead: Self::Vector<f32>, up: Self::Vector<f32>) -> Self::Vector<f32>;
    /// A rotation nearby that a def can state exactly, so that a copy made from defs has the same bits.
    fn stated(rotation: Self::Rotation<f32>) -> Self::Rotation<f32>;
}

impl FrameAlong for D2 {
    fn frame_along(x: Option<Vec2>, _: Option<Vec2>) -> Option<Rot2> {
        Some(x.map_or(Rot2::IDENTITY, |x| Rot2 { cos: x.x, sin: x.y }))
    }
    fn side_of(ahead: Vec2, _: Vec2) -> Vec2 {
        ahead.left()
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
    fn side_of(ahead: Vec3, up: Vec3) -> Vec3 {
        ahead.cross(up)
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
