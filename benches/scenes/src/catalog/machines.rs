//! Scenes that a drum, a bar or a pusher keeps churning.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use super::parts::{alternate, floor, grid, polar, rock, tiled_bin};
use crate::scene::offset;
use crate::{Body, Container, Dim, Geometry, JointKind, Scene, Shape, Vector};

const DRUM_SPEED: f32 = 25_f32.to_radians();

fn motorise(scene: &mut Scene, ground: usize, body: Body, speed: f32, max_torque: f32) {
    let anchor = body.position;
    let body = scene.add(body);
    let kind = JointKind::Hinge { limits: None, motor: Some([speed, max_torque]) };
    scene.join([ground, body], anchor, kind, None);
}

/// Fills a grid with copies of one geometry.
fn block(scene: &mut Scene, geometry: Geometry, counts: [u32; 3], corner: Vector, pitch: f32) {
    let shapes = scene.shared(geometry);
    for cell in grid(counts) {
        scene.add(Body::dynamic(offset(corner, cell, pitch), shapes.clone()));
    }
}

pub fn tumbler(scene: &mut Scene) {
    scene.container = Container::Drum { height: 10.0, radius: 14.5 };
    let [side, lid] = [[1.0, 20.0, 0.0], [20.0, 1.0, 0.0]]
        .map(|size| Shape { density: 50.0, ..scene.shape(Geometry::Box(size)) });
    let walls = [10.0, -10.0].map(|reach| [side.at([reach, 0.0, 0.0]), lid.at([0.0, reach, 0.0])]);
    let ground = scene.add(Body::fixed([0.0; 3], []));
    motorise(scene, ground, Body::dynamic([0.0, 10.0, 0.0], walls.concat()), DRUM_SPEED, 1e8);
    block(scene, Geometry::Box([0.25; 3]), [45, 45, 1], [-9.0, 1.0, 0.0], 0.4);
}

pub fn washer(scene: &mut Scene) {
    let depths = scene.dim.pick(&[0.0][..], &[-10.0, 10.0]);
    let mut sector = |radii: [f32; 2], degrees: [f32; 2]| {
        let corners = radii.map(|radius| degrees.map(|angle| polar(radius, angle.to_radians()))).concat();
        let points = depths.iter().flat_map(|&z| corners.iter().map(move |&[x, y]| [x, y, z]));
        scene.shape(Geometry::Hull(points.collect()))
    };
    let mut drum = Vec::new();
    for k in 0..36 {
        let start = 10.0 * k as f32;
        drum.push(sector([16.0, 18.0], [start - 1.0, start + 11.0]));
        if k % 9 == 0 {
            drum.push(sector([14.0, 16.0], [start, start + 10.0]));
        }
    }
    let height = scene.dim.pick(10.0, 21.0);
    scene.add(Body { spin: DRUM_SPEED, ..Body::kinematic([0.0, height, 0.0], drum) });
    match scene.dim {
        Dim::Two => {
            scene.container = Container::Drum { height, radius: 18.0 };
            block(scene, Geometry::Box([0.2; 3]), [90, 90, 1], [-9.9, 0.1, 0.0], 0.21);
        }
        Dim::Three => {
            floor(scene, 120.0);
            block(scene, Geometry::Box([0.4; 3]), [20; 3], [-8.0, 13.0, -8.0], 0.8);
        }
    }
}

pub fn spinner(scene: &mut Scene) {
    scene.container = Container::Drum { height: 32.0, radius: 40.0 };
    let clockwise = (0..360).map(|n| polar(40.0, -TAU * n as f32 / 360.0)).map(|[x, y]| [x, y + 32.0, 0.0]);
    let ring = Shape { friction: 0.1, ..scene.shape(Geometry::ChainLoop(clockwise.collect())) };
    let ground = scene.add(Body::fixed([0.0; 3], [ring]));
    let bar = Shape { friction: 0.0, ..scene.shape(Geometry::RoundedBox([0.8, 40.0, 0.0], 0.2)) };
    let bar = Body { can_sleep: false, ..Body::dynamic([0.0, 12.0, 0.0], [bar]) };
    motorise(scene, ground, bar, 5.0, f32::MAX);

    let capsule = Geometry::Capsule([[-0.25, 0.0, 0.0], [0.25, 0.0, 0.0]], 0.25);
    let kinds = [capsule, Geometry::Ball(0.35), Geometry::Box([0.7; 3])].map(|geometry| -> Arc<[Shape]> {
        Arc::new([Shape { density: 0.25, friction: 0.1, restitution: 0.1, ..scene.shape(geometry) }])
    });
    for (cell, shapes) in grid([92, 67, 1]).take(6076).zip(kinds.iter().cycle()) {
        scene.add(Body::dynamic(offset([-23.0, 2.0, 0.0], cell, 0.5), shapes.clone()));
    }
}

pub fn junkyard_2d(scene: &mut Scene) {
    tiled_bin(scene, 80, 50);
    let corners = (0..5).map(|n| polar(0.25, n as f32 * PI * (5_f32.sqrt() - 1.0)));
    let pentagon = scene.shared(Geometry::Hull(corners.map(|[x, y]| [x, y, 0.0]).collect()));
    for [j, i, _] in grid([40, 200, 1]) {
        scene.add(Body::dynamic([0.75 * i - 75.0 - 0.1 * alternate(j), 15.0 + j, 0.0], pentagon.clone()));
    }
    let blade = scene.shape(Geometry::Box([4.0, 8.0, 0.0])).at([0.0, 4.0, 0.0]);
    let pusher = scene.add(Body::kinematic([0.0; 3], [blade]));
    scene.drive(pusher, |time| [60.0 * libm::sinf(0.2 * time), 0.0, 0.0]);
}

pub fn junkyard_3d(scene: &mut Scene) {
    // The heap is about as high as the walls, so a rock that rolls over one is not lost.
    floor(scene, 240.0);
    let [across, along] =
        [[2.0, 16.0, 100.0], [100.0, 16.0, 2.0]].map(|size| scene.shape(Geometry::Box(size)));
    let walls = [50.0, -50.0].map(|reach| [across.at([reach, 8.0, 0.0]), along.at([0.0, 8.0, reach])]);
    scene.add(Body::fixed([0.0; 3], walls.concat()));
    block(scene, rock(10, 1.5), [21, 24, 21], [-40.0, 25.0, -40.0], 4.0);

    let rim = (0..16).map(|n| polar(4.0, TAU * n as f32 / 16.0));
    let prism = scene.shape(Geometry::Hull(rim.flat_map(|[x, z]| [[x, 0.0, z], [x, 24.0, z]]).collect()));
    let path = |time: f32| {
        let [x, z] = polar(35.0, (-6.0 * time).to_radians());
        [x, 0.0, z]
    };
    let pusher = scene.add(Body::kinematic(path(0.0), [prism]));
    scene.drive(pusher, path);
}
