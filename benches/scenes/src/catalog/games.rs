//! What games do and benchmarks tend not to. Each scene is written once for both dimensions.

use std::collections::VecDeque;
use std::sync::Arc;

use super::parts::{ball_and_box, bin, floor, grid};
use super::piles::pour_layers;
use crate::random::Random;
use crate::scene::offset;
use crate::{Body, Container, Edit, Geometry, Scene, Shape, Vector};

/// Jittered places in layers that are centred on the y axis and rise from `height`.
fn layers(
    scene: &Scene,
    [side, count]: [u32; 2],
    pitch: f32,
    height: f32,
) -> impl Iterator<Item = Vector> + use<> {
    let (dim, edge) = (scene.dim, -pitch * (side - 1) as f32 / 2.0);
    let mut random = Random(3);
    grid([side, count, dim.pick(1, side)]).map(move |cell| {
        let jitter = random.point(dim, [-1.0, 0.0, -1.0], [1.0, 0.0, 1.0]);
        offset(offset([edge, height, edge], cell, pitch), jitter, 0.08 * pitch)
    })
}

/// Balls and boxes in turn.
fn scatter(scene: &mut Scene, kinds: &[Arc<[Shape]>; 2], places: impl Iterator<Item = Vector>) {
    for (place, shapes) in places.zip(kinds.iter().cycle()) {
        scene.add(Body::dynamic(place, shapes.clone()));
    }
}

/// Gravel of 0.2 m and crates of 2 m fall on boulders of 20 m.
pub fn mixed_sizes(scene: &mut Scene) {
    bin(scene, scene.dim.pick(100.0, 50.0), 60.0);
    let tiers = [
        (20.0, scene.dim.pick([4, 1], [2, 1]), 24.0, 10.5),
        (2.0, scene.dim.pick([30, 3], [10, 2]), 3.0, 23.0),
        (0.2, scene.dim.pick([250, 20], [35, 4]), scene.dim.pick(0.35, 1.0), 33.0),
    ];
    for (size, counts, pitch, height) in tiers {
        let kinds = ball_and_box(scene, size);
        scatter(scene, &kinds, layers(scene, counts, pitch, height));
    }
}

/// Small balls at 100 m/s bounce about a closed, mostly empty room.
pub fn fast_sparse(scene: &mut Scene) {
    scene.gravity = [0.0; 3];
    let (side, pitch) = scene.dim.pick((50, 10.0), (14, 8.0));
    let width = side as f32 * pitch;
    bin(scene, width, width);
    let lid = scene.shape(Geometry::Box([width + 4.0, 2.0, width + 4.0]));
    scene.add(Body::fixed([0.0, width + 1.0, 0.0], [lid]));
    let half = width / 2.0;
    scene.container = Container::Box([-half, 0.0, -half], [half, width, half]);
    let ball = Shape { friction: 0.0, restitution: 1.0, ..scene.shape(Geometry::Ball(0.25)) };
    let mut random = Random(4);
    for place in layers(scene, [side, side], pitch, pitch / 2.0) {
        scene.add(Body { velocity: random.vector(scene.dim, 100.0), ..Body::dynamic(place, [ball]) });
    }
}

/// Ten heavy balls roll through 50,000 crates that were created asleep, in stacks of two.
pub fn sleeping_world(scene: &mut Scene) {
    const ROWS: u32 = 100;
    let dim = scene.dim;
    // A row is a shelf in 2D, and a strip of the ground in 3D.
    let place = |x: f32, y: f32, row: f32| dim.pick([x, y + 10.0 * row, 0.0], [x, y, 10.0 * row]);
    let strip = scene.shape(Geometry::Box([1020.0, 1.0, 10.0]));
    let cube = scene.shared(Geometry::Box([1.0; 3]));
    let ball = Shape { density: 50.0, ..scene.shape(Geometry::Ball(1.0)) };
    for row in (0..ROWS).map(|row| row as f32) {
        scene.add(Body::fixed(place(0.0, -0.5, row), [strip]));
        for [level, i, _] in grid([2, 250, 1]) {
            let position = place(4.0 * i - 500.0, level + 0.5, row);
            scene.add(Body { awake: false, ..Body::dynamic(position, cube.clone()) });
        }
        if row % 10.0 == 0.0 {
            scene.add(Body { velocity: [10.0, 0.0, 0.0], ..Body::dynamic(place(-2.0, 1.0, row), [ball]) });
        }
    }
}

/// One dynamic tray touches thousands of bodies.
pub fn loaded_tray(scene: &mut Scene) {
    const PITCH: f32 = 0.25;
    scene.sleep = false;
    let side = scene.dim.pick(3000, 55);
    let width = side as f32 * PITCH + 4.0;
    floor(scene, width + 10.0);
    let tray = scene.shape(Geometry::Box([width, 1.0, width]));
    scene.add(Body::dynamic([0.0, 0.5, 0.0], [tray]));
    let kinds = ball_and_box(scene, 0.2);
    scatter(scene, &kinds, layers(scene, [side, 1], PITCH, 1.15));
}

/// Every 40 steps a thousand bodies appear, and those of four bursts before vanish.
pub fn bursts(scene: &mut Scene) {
    let (counts, width) = scene.dim.pick(([500, 2], 400.0), ([32, 1], 30.0));
    bin(scene, width, 20.0);
    let kinds = ball_and_box(scene, 0.5);
    scene.spawn_at(0);
    let mut living = VecDeque::new();
    for step in (0..scene.steps).step_by(40) {
        if living.len() == 4 {
            scene.script.extend(living.pop_front().map(|old| (step, Edit::Despawn(old))));
        }
        scatter(scene, &kinds, layers(scene, counts, 0.75, 6.0));
        living.push_back(scene.spawn_at(step));
    }
}

/// A pour of 100 bodies, where the overhead of a step is everything.
pub fn tiny_world(scene: &mut Scene) {
    pour_layers(scene, 4, 25);
}
