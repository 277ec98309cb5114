//! Pieces that several scenes use.

use std::f32::consts::TAU;
use std::sync::Arc;

use crate::{Body, Container, Geometry, Scene, Shape, Vector};

/// The cells of a grid, as numbers: x changes fastest, then z, then y.
pub fn grid([nx, ny, nz]: [u32; 3]) -> impl Iterator<Item = Vector> {
    (0..nx * ny * nz).map(move |n| [n % nx, n / (nx * nz), n / nx % nz].map(|index| index as f32))
}

/// 1 for an even index and -1 for an odd one.
pub fn alternate(index: f32) -> f32 {
    1.0 - 2.0 * (index % 2.0)
}

/// The cosine and sine of `angle`, times `radius`.
pub fn polar(radius: f32, angle: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincosf(angle);
    [radius * cos, radius * sin]
}

/// A fixed square slab, 2 thick, with its top at y = 0.
pub fn floor(scene: &mut Scene, width: f32) {
    let slab = scene.shape(Geometry::Box([width, 2.0, width]));
    scene.add(Body::fixed([0.0, -1.0, 0.0], [slab]));
}

/// A fixed bin with a square floor at y = 0, which becomes the scene's container.
pub fn bin(scene: &mut Scene, width: f32, height: f32) {
    /// A wider floor is cut into tiles, to keep each shape within every engine's limits.
    const LONGEST_TILE: f32 = 1000.0;
    let (half, outer) = (width / 2.0, width + 4.0);
    let tiles = (outer / LONGEST_TILE).ceil();
    let tile = scene.shape(Geometry::Box([outer / tiles, 2.0, outer]));
    for [i, _, _] in grid([tiles as u32, 1, 1]) {
        scene.add(Body::fixed([outer * ((i + 0.5) / tiles - 0.5), -1.0, 0.0], [tile]));
    }
    for axis in [0, 2].into_iter().take(scene.dim.pick(1, 2)) {
        let mut size = [outer, height, outer];
        size[axis] = 2.0;
        let wall = scene.shape(Geometry::Box(size));
        for side in [-1.0, 1.0] {
            let mut position = [0.0, height / 2.0, 0.0];
            position[axis] = side * (half + 1.0);
            scene.add(Body::fixed(position, [wall]));
        }
    }
    scene.container = Container::Box([-half, 0.0, -half], [half, f32::INFINITY, half]);
}

/// A 2D bin of overlapping tiles on one fixed body, which becomes the scene's container.
pub fn tiled_bin(scene: &mut Scene, half_width: i32, height: i32) {
    let flat = scene.shape(Geometry::Box([1.1, 1.0, 0.0]));
    let upright = scene.shape(Geometry::Box([1.0, 1.1, 0.0]));
    let half = half_width as f32;
    let floor = (-half_width..=half_width).map(|x| flat.at([x as f32, 0.0, 0.0]));
    let wall = |x| (1..=height).map(move |y| upright.at([x, y as f32, 0.0]));
    scene.add(Body::fixed([0.0; 3], floor.chain(wall(-half)).chain(wall(half)).collect::<Vec<_>>()));
    scene.container = Container::Box([-half, 0.0, 0.0], [half, f32::INFINITY, 0.0]);
}

/// A ball and a box, both `size` across.
pub fn ball_and_box(scene: &mut Scene, size: f32) -> [Arc<[Shape]>; 2] {
    [scene.shared(Geometry::Ball(size / 2.0)), scene.shared(Geometry::Box([size; 3]))]
}

/// The hull of `count` points on a golden spiral over a sphere.
pub fn rock(count: u32, radius: f32) -> Geometry {
    let point = |i: u32| {
        let y = 1.0 - (2 * i + 1) as f32 / count as f32;
        let [x, z] = polar(radius * (1.0 - y * y).sqrt(), TAU * i as f32 / 1.618_034);
        [x, radius * y, z]
    };
    Geometry::Hull((0..count).map(point).collect())
}
