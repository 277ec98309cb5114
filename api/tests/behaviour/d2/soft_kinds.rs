//! The soft bodies of 2D alone.

use super::shared::{assert_near, floor, run};
use super::*;

/// Carries toward +x at 2 m/s.
pub const BELT: f32 = 2.0;

/// A closed skin of radius 1.
pub fn balloon() -> SoftBodyDef {
    let points: Vec<_> =
        (0..24).map(|point| Vec2::from_angle(point as f32 * std::f32::consts::TAU / 24.0)).collect();
    SoftBodyDef::outline(&points).unwrap()
}

/// 1.5 m long toward +x, of 300 g, and pinned at x = 0.
pub fn flag() -> SoftBodyDef {
    SoftBodyDef::rope([0.0, 0.0], [1.5, 0.0], 16).unwrap().particle_mass(0.3 / 16.0).pin(0)
}

/// 3 m across at y = 0, and pinned at its rim.
pub fn trampoline() -> SoftBodyDef {
    SoftBodyDef::rope([-1.5, 0.0], [1.5, 0.0], 17).unwrap().pin(0).pin(16)
}

#[test]
fn a_triangle_mesh_keeps_its_area_and_knows_its_outline() {
    let points = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0]];
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let mesh = SoftBodyDef::triangle_mesh(&points, &[[0, 1, 2], [0, 3, 2]]).unwrap();
    let mesh = world.add_soft_body(mesh.at([0.0, 2.0])).unwrap();
    run(&mut world, 2.0);
    let mesh = world.soft_body(mesh).unwrap();
    assert_near(mesh.volume(), 2.0, 0.01);
    assert_eq!(mesh.surface(), [[0, 1], [3, 0], [1, 2], [2, 3]]);
    let refusal =
        |triangle| SoftBodyDef::triangle_mesh(&points, &[[0, 1, 2], triangle]).unwrap_err().to_string();
    assert!(refusal([0, 1, 4]).starts_with("triangle 1") && refusal([0, 1, 1]).starts_with("triangle 1"));
}

#[test]
fn a_rope_lies_on_chains_segments_and_polygons() {
    let ends = [[5.0, 0.0], [0.3, 0.0], [-5.0, 0.0]];
    let polygon = Geometry::polygon(&[[5.0, 0.0], [-5.0, 0.0], [0.0, -1.0]]).unwrap();
    let chain = [ends, [ends[2], ends[1], ends[0]]].map(|ends| Geometry::chain(&ends).unwrap());
    let heights = [&polygon, &Geometry::segment(ends[0], ends[2]), &chain[0], &chain[1]].map(|geometry| {
        let mut world = World::new();
        world.spawn(BodyDef::fixed().shape(geometry)).unwrap();
        let rope =
            SoftBodyDef::rope([-1.0, 1.0], [1.0, 1.5], 21).unwrap().radius(0.02).velocity([0.0, -30.0]);
        let rope = world.add_soft_body(rope).unwrap();
        run(&mut world, 2.0);
        world.soft_body(rope).unwrap().center_of_mass().y
    });
    // A chain has one side.
    [heights[0], heights[1], heights[2].max(heights[3])]
        .into_iter()
        .for_each(|height| assert_near(height, 0.02, 2e-3));
    assert!(heights[2].min(heights[3]) < -10.0);
}
