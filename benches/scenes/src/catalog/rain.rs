//! Scenes in which a script keeps dropping things on fixed terrain.

use std::f32::consts::TAU;

use super::parts::{grid, polar};
use super::ragdoll::Ragdoll;
use crate::{Body, Edit, Geometry, Scene, Vector};

/// Every `period` steps, the next of `batches` (cyclic) loses its old ragdolls and gets new ones at `places`.
fn rain(scene: &mut Scene, period: usize, batches: usize, places: impl Fn(f32) -> Vec<Vector>) {
    let mut ragdoll = Ragdoll::new(scene);
    scene.spawn_at(0);
    let mut living = vec![None; batches];
    for (step, batch) in (0..scene.steps).step_by(period).zip((0..batches).cycle()) {
        scene.script.extend(living[batch].take().map(|old| (step, Edit::Despawn(old))));
        for place in places(batch as f32) {
            ragdoll.add(scene, place);
        }
        living[batch] = Some(scene.spawn_at(step));
    }
}

pub fn rain_2d(scene: &mut Scene) {
    let tile = scene.shape(Geometry::Box([0.5; 3]));
    let tiles = grid([501, 5, 1]).map(|[i, floor, _]| tile.at([0.5 * (i - 250.0), 45.0 * floor, 0.0]));
    scene.add(Body::fixed([0.0; 3], tiles.collect::<Vec<_>>()));
    rain(scene, 8, 40, |column| {
        let x = -125.0 + 6.25 * (column + 0.5);
        grid([5, 5, 1]).map(|[n, floor, _]| [x + 0.5 * n, 40.0 + 45.0 * floor, 0.0]).collect()
    });
}

pub fn rain_3d(scene: &mut Scene) {
    let ground = scene.shape(surface(8, false, |u, v| [15.0 * (v - 0.5), 0.0, 15.0 * (u - 0.5)]));
    let torus = scene.shape(surface(16, true, |u, v| {
        let [out, z] = polar(1.0, TAU * v);
        let [x, y] = polar(3.75 + out, TAU * u);
        [x, y, z]
    }));
    let centre = |index: f32| 15.0 * (index - 4.5);
    for [column, _, row] in grid([10, 1, 10]) {
        scene.add(Body::fixed([centre(column), 0.0, centre(row)], [ground, torus]));
    }
    rain(scene, 48, 10, |row| {
        grid([3, 10, 1]).map(|[n, column, _]| [centre(column) + 0.75 * n, 20.0, centre(row)]).collect()
    });
}

/// A mesh of `cells` x `cells` quads over the unit square, facing along d/du x d/dv of `point`.
fn surface(cells: u32, closed: bool, point: impl Fn(f32, f32) -> Vector) -> Geometry {
    let side = cells + u32::from(!closed);
    let vertices = grid([side, side, 1]).map(|[u, v, _]| point(u / cells as f32, v / cells as f32));
    let triangles = (0..cells * cells).flat_map(|n| {
        let corner = |du, dv| (n % cells + du) % side + (n / cells + dv) % side * side;
        [[corner(0, 0), corner(1, 0), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(0, 1)]]
    });
    Geometry::Mesh(vertices.collect(), triangles.collect())
}

pub fn large_world(scene: &mut Scene) {
    let slab = scene.shared(Geometry::Box([10.0, 0.5, 10.0]));
    for [i, _, k] in grid([1000, 1, 1000]) {
        scene.add(Body::fixed([10.0 * (i - 499.5), 0.0, 10.0 * (k - 499.5)], slab.clone()));
    }
    let ball = scene.shared(Geometry::Ball(0.5));
    for (step, [i, _, k]) in (0..scene.steps).step_by(5).zip(grid([10, 1, 10])) {
        scene.add(Body::dynamic([800.0 * (i - 4.5), 1.5, 800.0 * (k - 4.5)], ball.clone()));
        scene.spawn_at(step);
    }
}
