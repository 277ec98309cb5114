//! The joint that follows a curve.

use rockslide_world::base::BodyId;
use rockslide_world::{JointKind, JointSpec, TRAVEL, Track, with_default_fenv};

use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, IntoRotation, IntoVector, Position, Vector};
use super::{Freedom, JointCommon, JointDef, JointFrame, Motor, Spring};

/// A smooth curve through some points, in frame a of a [`PathDef`]. Points on a circle give that circle.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct JointPath {
    /// From 2 to 1,048,576 points. One that repeats the last is left out.
    pub points: Vec<Vector>,
    /// In 3D, which way is up at each point. Without them the path stays level, and turns over in a loop.
    pub ups: Vec<Vector>,
    /// Whether it goes on from the last point to the first.
    pub closed: bool,
}

impl Engine for Track<D> {
    type Public = JointPath;
    fn public(self) -> JointPath {
        let (points, ups, closed) = self.parts();
        let [points, ups] = [points, ups].map(|list| list.iter().map(|vector| vector.public()).collect());
        JointPath { points, ups, closed }
    }
    fn of(path: JointPath) -> Self {
        Self::new(convert::vectors(&path.points), convert::vectors(&path.ups), path.closed)
    }
}

joint_def! {
    /// Keeps a point of body b on a curve of body a: a train on its rails, a coaster, a bead on a wire.
    pub struct PathDef as Path {
        /// The curve.
        path: JointPath = JointPath::default() => [track];
        /// The length along it from its first point. It stops at the ends, and counts the laps of a closed one.
        travel: Freedom = Freedom::FREE => [tuning.axes[TRAVEL]];
        /// Whether body b turns with the curve, as by default: the x axis of frame b points along it. Else it turns freely.
        aligned: bool = true => [tuning.is_parallel];
        /// Whether frame b is to be turned so that the body starts as it is, as by default.
        keeps_rotation: bool = true => [keeps_length];
    }
}
freedom_setters!(PathDef, travel, travel);
setters! { PathDef, |def|
    /// The points of the curve, in frame a.
    points(points: &[impl IntoVector + Copy]) { def.path.points = points.iter().map(|point| point.into_vector()).collect() }
    /// Whether the curve goes on from its last point to its first.
    closed(closed: bool) { def.path.closed = closed }
    /// Whether body b turns with the curve.
    aligned(aligned: bool) { def.aligned = aligned }
    /// The travel at which the spring is at rest.
    target(travel: f32) { def.travel.target = travel }
}

impl PathDef {
    /// A curve through some points, and the point of body b that runs on it, all in the world.
    pub fn new(a: BodyId, b: BodyId, points: &[impl IntoPosition + Copy], on_b: impl IntoPosition) -> Self {
        with_default_fenv(|| {
            let origin = points.first().map_or(Position::ZERO, |point| point.into_position());
            let mut def = Self::mounted(a, b, [JointFrame::at(origin), JointFrame::at(on_b)]);
            def.path.points =
                points.iter().map(|point| (point.into_position() - origin).into_vector()).collect();
            def
        })
    }
}
