//! A figure of 11 capsules and 10 joints, 1.8 tall, that faces +x. In 2D it is seen from the side.

use crate::scene::offset;
use crate::{Body, Dim, Geometry, JointKind, Scene, Shape, Vector};

#[derive(Clone, Copy)]
struct Bone {
    /// The end at which it joins its parent, from the point between the feet.
    root: Vector,
    tip: Vector,
    radius: f32,
    /// How many bones earlier its parent comes; 0 for the hip.
    parent: usize,
    /// Of the swing about z.
    limits: [f32; 2],
    /// A knee or elbow, which is a hinge in 3D too.
    hinged: bool,
}

fn bones() -> Vec<Bone> {
    let bone = |root, tip, radius, parent, limits, hinged| Bone { root, tip, radius, parent, limits, hinged };
    let mut bones = vec![
        bone([0.0, 0.92, 0.0], [0.0, 1.02, 0.0], 0.11, 0, [0.0, 0.0], false),
        bone([0.0, 1.1, 0.0], [0.02, 1.4, 0.0], 0.12, 1, [-0.7, 0.3], false),
        bone([0.02, 1.58, 0.0], [0.04, 1.7, 0.0], 0.1, 1, [-0.8, 0.5], false),
    ];
    for side in [-1.0, 1.0] {
        let (leg, arm, count) = (0.1 * side, 0.2 * side, bones.len());
        // One side leads a little, so that the figure never lands in balance.
        let (knee, elbow) = ([0.04 + 0.02 * side, 0.5, leg], [-0.03 * side, 1.15, arm]);
        bones.extend([
            bone([0.0, 0.9, leg], knee, 0.07, count, [-0.4, 1.4], false),
            bone(knee, [0.03 * side, 0.06, leg], 0.06, 1, [-2.0, 0.1], true),
            bone([0.02, 1.43, arm], elbow, 0.05, count + 1, [-0.6, 2.2], false),
            bone(elbow, [0.05, 0.85, arm], 0.04, 1, [-0.1, 2.0], true),
        ]);
    }
    bones
}

/// Adds ragdolls that share their geometries.
pub struct Ragdoll {
    /// Each bone with its centre and its shape.
    parts: Vec<(Bone, Vector, Shape)>,
    last_group: u8,
}

impl Ragdoll {
    pub fn new(scene: &mut Scene) -> Self {
        let part = |bone: Bone| {
            let half = offset(bone.tip, bone.root, -1.0).map(|part| part / 2.0);
            let ends = [half.map(|part| -part), half];
            (bone, offset(bone.root, half, 1.0), scene.shape(Geometry::Capsule(ends, bone.radius)))
        };
        Self { parts: bones().into_iter().map(part).collect(), last_group: 0 }
    }

    /// Stands one at `feet`. Groups come round again only for ragdolls that are far apart.
    pub fn add(&mut self, scene: &mut Scene, feet: Vector) {
        self.last_group = self.last_group % Shape::MAX_GROUP + 1;
        // About a fifth of the torque of a leg's own weight, held level.
        let friction = scene.dim.pick(0.1, 0.01);
        for &(bone, centre, shape) in &self.parts {
            let shape = Shape { group: self.last_group, ..shape };
            let body = scene.add(Body::dynamic(offset(feet, centre, 1.0), [shape]));
            let kind = if bone.hinged || scene.dim == Dim::Two {
                JointKind::Hinge { limits: Some(bone.limits), motor: None }
            } else {
                let cone = (bone.limits[1] - bone.limits[0]) / 2.0;
                JointKind::Ball { cone: Some(cone), twist: Some([-0.3, 0.3]) }
            };
            if bone.parent > 0 {
                scene.join([body - bone.parent, body], offset(feet, bone.root, 1.0), kind, Some(friction));
            }
        }
    }
}
