//! Scenes that fall into a heap.

use std::sync::Arc;

use super::parts::{alternate, ball_and_box, bin, floor, grid, rock, tiled_bin};
use crate::random::Random;
use crate::scene::offset;
use crate::{Body, Geometry, Scene, Shape};

pub fn convex_pile(scene: &mut Scene) {
    floor(scene, 500.0);
    let rock = scene.shared(rock(32, 2.0));
    for cell in grid([8, 80, 8]) {
        scene.add(Body::dynamic(offset([-16.0, 2.0, -16.0], cell, 4.0), rock.clone()));
    }
}

pub fn compounds(scene: &mut Scene) {
    tiled_bin(scene, 40, 100);
    let wings: Arc<[Shape]> = Arc::new([1.0, -1.0].map(|side| {
        let triangle = vec![[-side, 0.0, 0.0], [0.5 * side, 1.0, 0.0], [0.0, 2.0, 0.0]];
        Shape { friction: 0.5, ..scene.shape(Geometry::Hull(triangle)) }
    }));
    for [j, i, _] in grid([150, 20, 1]) {
        let position = [2.0 * i - 19.0 + 0.25 * alternate(j), 5.575 + 2.25 * j, 0.0];
        scene.add(Body::dynamic(position, wings.clone()));
    }
}

pub fn pour<const BODIES: u32>(scene: &mut Scene) {
    pour_layers(scene, 20, BODIES / 20);
}

/// The pour of 10,000, above a million fixed boxes that it never meets.
pub fn pour_in_level(scene: &mut Scene) {
    pour::<10_000>(scene);
    let block = scene.shared(Geometry::Box([1.0; 3]));
    for [i, j, _] in grid([1000, 1000, 1]) {
        scene.add(Body::fixed([2.0 * i, -100.0 - 2.0 * j, 0.0], block.clone()));
    }
}

/// Unit balls and boxes, in equal numbers, in a jittered grid over a bin that fits them.
pub fn pour_layers(scene: &mut Scene, layers: u32, per_layer: u32) {
    const PITCH: f32 = 1.25;
    const JITTER: f32 = 0.1;
    scene.sleep = false;
    let side = scene.dim.pick(per_layer, (per_layer - 1).isqrt() + 1);
    let width = side as f32 * PITCH;
    bin(scene, width, layers as f32 * PITCH + 5.0);
    let kinds = ball_and_box(scene, 1.0);
    let mut random = Random(1);
    let edge = (PITCH - width) / 2.0;
    for layer in 0..layers {
        let cells = grid([side, 1, scene.dim.pick(1, side)]).take(per_layer as usize);
        for (cell, shapes) in cells.zip(kinds.iter().cycle().skip(layer as usize)) {
            let position = offset([edge, 1.0 + layer as f32 * PITCH, edge], cell, PITCH);
            let jitter = random.point(scene.dim, [-1.0; 3], [1.0; 3]);
            scene.add(Body::dynamic(offset(position, jitter, JITTER), shapes.clone()));
        }
    }
}
