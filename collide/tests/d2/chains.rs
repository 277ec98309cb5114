use std::f32::consts::TAU;

use rockslide_collide::d2::{Geometry, Scratch};
use rockslide_collide::{Collide, Geometry as _};
use rockslide_core::tuning::MAX_MANIFOLDS;
use rockslide_core::{D2, Lanes, Manifold, Pose, Random, Rotation, Vec2, Vector};

use crate::oracle::*;

fn touch_with(
    chain: &Geometry,
    shape: &Geometry,
    pose: Pose<D2>,
    material: fn(u32) -> u32,
) -> (Vec<Manifold<D2>>, f32) {
    let mut manifolds = Vec::new();
    let gap = D2::collide_composite(
        margins(),
        chain,
        shape,
        pose,
        &material,
        &mut manifolds,
        &mut Scratch::default(),
    );
    (manifolds, gap)
}

fn touch(chain: &Geometry, shape: &Geometry, pose: Pose<D2>) -> Vec<Manifold<D2>> {
    touch_with(chain, shape, pose, |_| 0).0
}

/// A level floor from x = 5 to x = -5.
fn floor(links: usize) -> Geometry {
    let point = |index| Vec2::new(5.0 - 10.0 * index as f32 / links as f32, 0.0);
    Geometry::chain(&(0..=links).map(point).collect::<Vec<_>>()).unwrap()
}

#[test]
fn links_in_a_line_give_one_manifold_for_each_material() {
    let (floor, plank) = (floor(1000), Geometry::rectangle(2.0, 0.2));
    let [manifold] = touch(&floor, &plank, pose(0.005, 0.1, 0.0))[..] else { panic!("not one manifold") };
    assert_eq!((manifold.len, manifold.part), (2, 499));
    assert!(((manifold.slots[0].point - manifold.slots[1].point).length() - 2.0).abs() < 1e-5);
    let (split, _) = touch_with(&floor, &plank, pose(0.0, 0.1, 0.0), |link| link / 500);
    assert_eq!(split.iter().map(|manifold| manifold.part / 500).collect::<Vec<_>>(), [0, 1]);
    assert_eq!(touch_with(&floor, &plank, pose(0.0, 0.1, 0.0), |link| link).0.len(), MAX_MANIFOLDS);
}

#[test]
fn a_chain_lets_shapes_through_from_behind() {
    for (shape, angle, height) in sliders() {
        let center = pose(0.0, 0.0, angle).apply(shape.mass_properties().center).y;
        assert!(touch(&floor(10), &shape, pose(0.2, -center - 0.01, angle)).is_empty());
        assert!(!touch(&floor(10), &shape, pose(0.2, height, angle)).is_empty());
    }
    assert!(touch(&floor(10), &Geometry::segment(UP, -UP), pose(0.2, 0.5, 0.0)).is_empty());
}

#[test]
fn nothing_leans_back_on_a_shape_that_slides_toward_a_flat_or_falling_joint() {
    for (degrees, sense) in
        [0.0, 0.01, 1.0, 5.0, 45.0, 90.0, 150.0].into_iter().flat_map(|d| [(d, 1.0), (d, -1.0)])
    {
        let beyond = polar(-degrees * TAU / 360.0, 3.0);
        let mut line =
            points(&[[beyond.x * sense, beyond.y], [0.0, 0.0], [-0.3 * sense, 0.0], [-9.0 * sense, 0.0]]);
        if sense < 0.0 {
            line.reverse();
        }
        let whole = [Geometry::chain(&line).unwrap()];
        let linked = [0, 1, 2].map(|link: usize| {
            let before = link.checked_sub(1).map(|before| line[before]);
            Geometry::chain_with_ghosts(&line[link..link + 2], before, line.get(link + 2).copied()).unwrap()
        });
        for (shape, angle, height) in sliders() {
            for (chains, sunk) in [(&whole[..], 0.0), (&whole, SLOP), (&linked, 0.3 * SLOP)] {
                for step in 0..200 {
                    let pose = pose((0.01 * step as f32 - 1.995) * sense, height - sunk, angle);
                    let manifolds: Vec<_> =
                        chains.iter().flat_map(|chain| touch(chain, &shape, pose)).collect();
                    let case = || format!("{degrees} {shape:?}\n{pose:?}\n{manifolds:?}");
                    assert!(manifolds.iter().all(|manifold| manifold.normal.x * sense > -2e-3), "{}", case());
                    assert!(
                        (least(manifolds.iter().map(separation)) + sunk).abs() < 0.5 * SLOP,
                        "{}",
                        case()
                    );
                }
            }
        }
    }
}

#[test]
fn shapes_lowered_onto_rough_ground_are_held_where_they_touch() {
    let mut random = Random::new(6);
    for round in 0..2500 {
        let (pitch, roughness) = [(1.0, 1.5), (0.3, 0.1), (0.1, 0.002), (2.0, 0.2)][round % 4];
        let reach = (4.0 / pitch) as i32;
        let line: Vec<_> =
            (-reach..=reach).map(|x| Vec2::new(-x as f32 * pitch, random.range(-roughness, 0.0))).collect();
        let (chain, shape) = (Geometry::chain(&line).unwrap(), any_shape(&mut random));
        let mut pose = pose(random.range(-1.0, 1.0), 2.0, random.range(-3.2, 3.2));
        let distance = |pose: Pose<D2>| {
            let core = core(&shape, pose);
            let near = line.windows(2).filter(|link| (link[0].x - pose.position.x).abs() < 2.0 + pitch);
            least(near.map(|link| signed_distance(link, &core))) - shape.radius()
        };
        let (wanted, mut truth) = (random.range(-SLOP, SLOP), distance(pose));
        for _ in 0..5 {
            let (manifolds, gap) = touch_with(&chain, &shape, pose, |_| 0);
            assert!(!manifolds.is_empty() || gap <= truth.abs() + 1e-5);
            pose.position.y -= truth - wanted;
            truth = distance(pose);
        }
        let manifolds = touch(&chain, &shape, pose);
        let found = least(manifolds.iter().map(separation));
        let case = format!("{round}: {found} for {truth}\n{shape:?}\n{pose:?}\n{manifolds:?}");
        assert!(found > truth - SLOP && (truth > SLOP || found < truth + 0.5 * SLOP), "{case}");
    }
}

#[test]
fn a_plank_rests_off_centre_on_a_peak() {
    let peak = Geometry::chain(&points(&[[1.0, -1.0], [0.0, 0.0], [-1.0, -1.0]])).unwrap();
    for (angle, along) in [-0.2, 0.0, 0.2].into_iter().flat_map(|angle| [(angle, -1.5), (angle, 1.5)]) {
        let pose = pose(0.0, 0.0, angle) * pose(along, 0.049, 0.0);
        let manifolds = touch(&peak, &Geometry::rectangle(4.0, 0.1), pose);
        assert!((least(manifolds.iter().map(separation)) + 0.001).abs() < 1e-5);
        assert!(manifolds.iter().all(|manifold| manifold.normal.dot(pose.rotation.rotate(UP)) > 0.9999));
    }
}

#[test]
fn a_clockwise_loop_of_many_links_keeps_a_ball_in() {
    let ring: Vec<_> = (0..100_000).map(|index| polar(-TAU * index as f32 / 1e5, 1000.0)).collect();
    let (bowl, ball) = (Geometry::chain_loop(&ring).unwrap(), Geometry::circle(0.5));
    for index in -300..300 {
        let outward = polar(1e-5 * (index * index * index) as f32 / 90.0, 1.0);
        let manifolds = touch(&bowl, &ball, pose(999.5 * outward.x, 999.5 * outward.y, 0.0));
        assert!(least(manifolds.iter().map(separation)).abs() < 0.2 * SLOP);
        assert!(manifolds.iter().all(|manifold| manifold.normal.dot(outward) < -0.999));
    }
    assert!(touch_with(&bowl, &ball, Pose::identity(), |_| 0).1 > 1.0);
}

#[test]
fn a_shape_driven_deep_into_a_joint_is_still_pushed_out() {
    let mut random = Random::new(7);
    for _ in 0..5000 {
        let wings = [polar(random.range(-1.0, 1.0), 9.0), Vec2::zero(), -polar(random.range(-1.0, 1.0), 9.0)];
        let (chain, shape) = (Geometry::chain(&wings).unwrap(), any_shape(&mut random));
        let mut pose = pose(random.range(-0.6, 0.6), 4.0, random.range(-3.2, 3.2));
        let depth = shape.extent().inner_radius * random.range(0.1, 0.6);
        let distance = |pose| {
            least(wings.windows(2).map(|link| signed_distance(link, &core(&shape, pose)))) - shape.radius()
        };
        for _ in 0..12 {
            pose.position.y -= (distance(pose) + depth).at_least(0.0);
            if distance(pose) < -0.5 * depth {
                break;
            }
        }
        let (manifolds, truth) = (touch(&chain, &shape, pose), distance(pose));
        let case = format!("{truth} {wings:?}\n{shape:?}\n{pose:?}\n{manifolds:?}");
        assert!(least(manifolds.iter().map(separation)) < 0.3 * truth + 0.5 * SLOP, "{case}");
        assert!(manifolds.iter().all(|manifold| manifold.normal.y > 0.5), "{case}");
    }
}
