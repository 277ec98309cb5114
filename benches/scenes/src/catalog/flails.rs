//! Light chains between heavy balls, which is what iterative joints do worst.

use super::parts::{alternate, bin, grid};
use crate::scene::offset;
use crate::{Body, Geometry, JointKind, Scene, Shape};

const LINKS: u8 = 12;
const LINK_LENGTH: f32 = 0.3;
const BALL_RADIUS: f32 = 0.2;

/// A heap of 400 flails. Each has 12 capsule links, and at each end a ball of about 20 links' mass.
pub fn flails(scene: &mut Scene) {
    let (counts, width) = scene.dim.pick(([20, 20, 1], 102.0), ([4, 4, 25], 22.0));
    bin(scene, width, 20.0);
    let half = 0.5 * LINK_LENGTH - 0.05;
    let link = scene.shape(Geometry::Capsule([[-half, 0.0, 0.0], [half, 0.0, 0.0]], 0.05));
    let ball = Shape { density: scene.dim.pick(4.4, 1.25), ..scene.shape(Geometry::Ball(BALL_RADIUS)) };
    let kind = scene
        .dim
        .pick(JointKind::Hinge { limits: None, motor: None }, JointKind::Ball { cone: None, twist: None });
    let length = f32::from(LINKS) * LINK_LENGTH;
    for [i, j, k] in grid(counts) {
        // Layers are staggered, so that the chains fall across each other.
        let x = 5.0 * (i - 0.5 * (counts[0] - 1) as f32) + 0.2 * alternate(j + k) - 0.5 * length;
        let start = [x, 1.0 + 0.8 * j, 0.8 * (k - 12.0) + 0.1 * alternate(j)];
        let at = |along: f32| offset(start, [1.0, 0.0, 0.0], along);
        let thrown = |along: f32, sign: f32| Body {
            velocity: [0.0, 0.0, 2.0 * sign * alternate(j)],
            ..Body::dynamic(at(along), [ball])
        };
        let mut last = scene.add(thrown(-BALL_RADIUS, 1.0));
        for number in 0..=LINKS {
            let along = f32::from(number) * LINK_LENGTH;
            let is_link = number < LINKS;
            let body = if is_link {
                Body::dynamic(at(along + 0.5 * LINK_LENGTH), [link])
            } else {
                thrown(along + BALL_RADIUS, -1.0)
            };
            let next = scene.add(body);
            scene.join([last, next], at(along), kind, None);
            last = next;
        }
    }
}
