//! How well a scene was simulated, judged from final poses alone.

use serde::{Deserialize, Serialize};

use crate::{BodyKind, Pose, Scene, Vector};

/// Where the origin of a dynamic body must stay.
#[derive(Clone, Copy, Debug)]
pub enum Container {
    /// Anywhere.
    Unbounded,
    /// Above this height.
    Above(f32),
    /// Between a low and a high corner.
    Box(Vector, Vector),
    /// Within a radius of the line along z through (0, `height`).
    Drum {
        /// Of the axis.
        height: f32,
        /// Of the outer wall.
        radius: f32,
    },
}

impl Container {
    fn holds(&self, pose: &Pose) -> bool {
        let point = pose.position.map(|part| part as f32);
        let [x, y, _] = point;
        let inside = match *self {
            Self::Unbounded => true,
            Self::Above(floor) => y >= floor,
            Self::Box(low, high) => (0..3).all(|axis| (low[axis]..=high[axis]).contains(&point[axis])),
            Self::Drum { height, radius } => x * x + (y - height) * (y - height) <= radius * radius,
        };
        inside && pose.position.iter().chain(&pose.rotation).all(|part| part.is_finite())
    }
}

/// The figures that a time is worthless without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// Dynamic bodies that are not finite or have left the container.
    pub lost: usize,
    /// Of the other dynamic bodies, in metres.
    pub mean_height: f64,
    /// The largest distance between the two anchors of a joint, in metres; 0 without joints.
    pub joint_gap: f64,
}

impl Quality {
    /// Judges the poses of a scene's bodies, with `None` for those that do not exist.
    pub fn of(scene: &Scene, poses: &[Option<Pose>]) -> Self {
        let (mut lost, mut held, mut heights) = (0, 0, 0.0);
        for (body, pose) in scene.bodies.iter().zip(poses) {
            match pose {
                Some(_) if body.kind != BodyKind::Dynamic => {}
                Some(pose) if scene.container.holds(pose) => {
                    held += 1;
                    heights += pose.position[1];
                }
                Some(_) => lost += 1,
                None => {}
            }
        }
        let gaps = scene.joints.iter().filter_map(|joint| {
            let [a, b] = [0, 1].map(|i| Some(poses[joint.bodies[i]]?.transform(joint.local_anchors[i])));
            Some(a?.iter().zip(b?).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt())
        });
        // A gap that is not finite belongs to a body that counts as lost.
        let joint_gap = gaps.filter(|gap| gap.is_finite()).fold(0.0, f64::max);
        Self { lost, mean_height: heights / f64::from(held.max(1)), joint_gap }
    }

    /// Names the figures that are worse than the reference's; none means equal quality.
    ///
    /// `sag` is the share by which the mean height may be lower, or `None` where height says nothing.
    pub fn shortfalls(&self, reference: &Self, sag: Option<f64>) -> Vec<&'static str> {
        let drop = reference.mean_height - self.mean_height;
        let checks = [
            ("lost", self.lost > reference.lost),
            ("height", sag.is_some_and(|sag| drop > sag * reference.mean_height.abs())),
            ("gap", self.joint_gap > 1.25 * reference.joint_gap),
        ];
        checks.into_iter().filter_map(|(name, worse)| worse.then_some(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, Dim, JointKind};

    #[test]
    fn escaped_and_non_finite_bodies_are_lost_and_leave_the_mean_alone() {
        let mut scene = Scene::new(Dim::Two, 2);
        scene.add(Body::fixed([0.0; 3], []));
        for _ in 0..5 {
            scene.add(Body::dynamic([0.0; 3], []));
        }
        let at = |y, angle| Some(Pose::planar([0.0, y], angle));
        let poses = [at(-9.0, 0.0), at(1.0, 0.0), at(3.0, 0.0), at(-5.0, 0.0), at(1.0, f64::NAN), None];
        assert_eq!(Quality::of(&scene, &poses), Quality { lost: 2, mean_height: 2.0, joint_gap: 0.0 });
    }

    #[test]
    fn joint_gap_follows_a_turned_body() {
        let mut scene = Scene::new(Dim::Two, 2);
        let bodies = [0.0, 2.0].map(|x| scene.add(Body::dynamic([x, 0.0, 0.0], [])));
        scene.join(bodies, [1.0, 0.0, 0.0], JointKind::Hinge { limits: None, motor: None }, None);
        // A quarter turn takes the first anchor to (0, 1); the second is at (0, 4).
        let poses = [Pose::planar([0.0, 0.0], std::f64::consts::FRAC_PI_2), Pose::planar([1.0, 4.0], 0.0)];
        assert!((Quality::of(&scene, &poses.map(Some)).joint_gap - 3.0).abs() < 1e-12);
    }

    #[test]
    fn quality_is_equal_only_within_the_allowances() {
        let reference = Quality { lost: 1, mean_height: -50.0, joint_gap: 0.1 };
        let close = Quality { lost: 1, mean_height: -50.9, joint_gap: 0.124 };
        let worse = Quality { lost: 2, mean_height: -51.1, joint_gap: 0.126 };
        assert!(close.shortfalls(&reference, Some(0.02)).is_empty());
        assert_eq!(worse.shortfalls(&reference, Some(0.02)), ["lost", "height", "gap"]);
        assert_eq!(worse.shortfalls(&reference, None), ["lost", "gap"]);
    }
}
