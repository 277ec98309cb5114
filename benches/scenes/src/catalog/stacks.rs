//! Scenes that start in order: pyramids, a net and a wall.

use std::sync::Arc;

use super::parts::{floor, grid};
use crate::{Body, Container, Dim, Geometry, JointKind, Scene, Shape, Vector};

fn pyramid(scene: &mut Scene, cube: &Arc<[Shape]>, base: u32, [x, y, z]: Vector) {
    for [j, i, _] in grid([base, base, 1]).filter(|[j, i, _]| i + j < base as f32) {
        scene.add(Body::dynamic([x + j + i / 2.0, y + i + 0.5, z], cube.clone()));
    }
}

pub fn large_pyramid(scene: &mut Scene) {
    scene.sleep = false;
    floor(scene, scene.dim.pick(200.0, 800.0));
    let cube = scene.shared(Geometry::Box([1.0; 3]));
    pyramid(scene, &cube, 100, [-49.5, 0.0, 0.0]);
}

pub fn many_pyramids(scene: &mut Scene) {
    scene.sleep = false;
    let cube = scene.shared(Geometry::Box([1.0; 3]));
    match scene.dim {
        Dim::Two => {
            let shelf = scene.shape(Geometry::Segment([[-110.0, 0.0, 0.0], [110.0, 0.0, 0.0]]));
            for [_, row, _] in grid([1, 20, 1]) {
                scene.add(Body::fixed([0.0, 11.0 * row, 0.0], [shelf]));
            }
            for [column, row, _] in grid([20, 20, 1]) {
                pyramid(scene, &cube, 10, [-109.0 + 11.0 * column, 11.0 * row, 0.0]);
            }
        }
        Dim::Three => {
            floor(scene, 154.0);
            for [column, _, row] in grid([14, 1, 14]) {
                pyramid(scene, &cube, 10, [-76.0 + 11.0 * column, 0.0, -76.0 + 152.0 * row / 13.0]);
            }
        }
    }
}

pub fn joint_grid(scene: &mut Scene) {
    const SIDE: usize = 100;
    scene.sleep = false;
    scene.container = Container::Unbounded;
    let ball: Arc<[Shape]> = Arc::new([Shape { group: 1, ..scene.shape(Geometry::Ball(0.4)) }]);
    let hinge = JointKind::Hinge { limits: None, motor: None };
    let kind = scene.dim.pick(hinge, JointKind::Ball { cone: None, twist: None });
    let pinned = scene.dim.pick(47..54, 0..SIDE);
    for (k, i) in (0..SIDE * SIDE).map(|n| (n / SIDE, n % SIDE)) {
        let (x, y) = (k as f32, -(i as f32));
        let make = if i == 0 && pinned.contains(&k) { Body::fixed } else { Body::dynamic };
        let body = scene.add(make([x, y, 0.0], ball.clone()));
        if i > 0 {
            scene.join([body - 1, body], [x, y + 0.5, 0.0], kind, None);
        }
        if k > 0 {
            scene.join([body - SIDE, body], [x - 0.5, y, 0.0], kind, None);
        }
    }
}

pub fn smash(scene: &mut Scene) {
    scene.gravity = [0.0; 3];
    scene.container = Container::Unbounded;
    let hammer = Shape { density: 8.0, ..scene.shape(Geometry::Box([8.0; 3])) };
    scene.add(Body { velocity: [40.0, 0.0, 0.0], ..Body::dynamic([-20.0, 0.0, 0.0], [hammer]) });
    let brick = scene.shared(Geometry::Box([0.4; 3]));
    for [j, i, _] in grid([80, 120, 1]) {
        let position = [30.0 + 0.4 * i, 0.4 * (j - 40.0), 0.0];
        scene.add(Body { awake: false, ..Body::dynamic(position, brick.clone()) });
    }
}
