use rockslide_collide::d2::Geometry;
use rockslide_core::{Rotation, Vec2, Vector};

use crate::oracle::*;

#[test]
fn a_sliding_shape_is_never_pushed_back_by_the_next_tile() {
    let tiles = [
        (Geometry::rectangle(1.0, 1.0), 0.5),
        (Geometry::polygon(&points(&[[-0.5, -1.0], [0.5, -1.0], [0.5, 0.0], [-0.5, 0.0]])).unwrap(), 0.0),
        (Geometry::segment(Vec2::new(-0.5, 0.0), Vec2::new(0.5, 0.0)), 0.0),
    ];
    for (tile, top) in &tiles {
        for (shape, angle, height) in sliders() {
            for (sunk, tile_first) in
                [-0.5, 0.0, 0.02, 0.5, 1.0].into_iter().flat_map(|s| [(s, true), (s, false)])
            {
                let mut cache = 0;
                for step in 0..1100 {
                    let pose = pose(-2.2 + 0.002 * step as f32, top + height - sunk * SLOP, angle);
                    let outcome = match tile_first {
                        true => collide(tile, &shape, pose, cache),
                        false => collide(&shape, tile, pose.inverse(), cache),
                    };
                    let normal = outcome.manifold.normal;
                    let normal = if tile_first { normal } else { -pose.rotation.rotate(normal) };
                    let is_flat = (normal - UP).length() < 1e-4;
                    assert!(
                        outcome.manifold.len == 0 || is_flat,
                        "{tile:?}\n{shape:?}\n{pose:?}\n{outcome:?}"
                    );
                    assert!(outcome.manifold.len > 0 || pose.position.x < -0.48, "{shape:?} has no support");
                    cache = outcome.cache;
                }
            }
        }
    }
}

#[test]
fn a_tip_that_creeps_over_a_seam_is_always_supported() {
    let (tile, diamond) = (Geometry::rectangle(1.0, 1.0), Geometry::rectangle(0.5, 0.5));
    let mut caches = [0; 2];
    for step in 0..400 {
        let x = 0.3 + 0.001 * step as f32 + 0.0003;
        let outcomes = [0, 1].map(|index| {
            let pose = pose(x - index as f32, 0.5 + 0.125f32.sqrt() - 1e-4, std::f32::consts::FRAC_PI_4);
            collide(&tile, &diamond, pose, caches[index])
        });
        caches = outcomes.map(|outcome| outcome.cache);
        assert!(outcomes.iter().any(|outcome| outcome.manifold.len > 0), "at {x}");
    }
}

#[test]
fn boxes_in_a_grid_touch_their_four_neighbours_only() {
    let block = Geometry::rectangle(1.0, 1.0);
    for pitch in [0.998, 1.0, 1.002] {
        for (x, y) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
            assert_eq!(collide(&block, &block, pose(x * pitch, y * pitch, 0.0), 0).manifold.len, 2);
            let diagonal = pose((x + y) * pitch, (y - x) * pitch, 0.0);
            assert_eq!(collide(&block, &block, diagonal, 0).manifold.len, 0);
        }
    }
}

#[test]
fn a_step_two_slops_high_stops_a_box() {
    let block = Geometry::rectangle(1.0, 1.0);
    let manifold = collide(&block, &block, pose(-1.01, 1.0 - 2.0 * SLOP, 0.0), 0).manifold;
    assert!(manifold.len == 2 && manifold.normal.x == -1.0);
}

#[test]
fn a_ball_rolls_round_the_edge_of_a_ledge() {
    let (ledge, ball, mut cache) = (Geometry::rectangle(1.0, 1.0), Geometry::circle(0.5), 0);
    for step in 0..100 {
        let outward = polar(std::f32::consts::FRAC_PI_2 - 0.01 * step as f32, 1.0);
        let outcome = collide(&ledge, &ball, pose(0.5 + 0.5 * outward.x, 0.5 + 0.5 * outward.y, 0.0), cache);
        assert!(outcome.manifold.len == 1 && (outcome.manifold.normal - outward).length() < 1e-4);
        cache = outcome.cache;
    }
}
