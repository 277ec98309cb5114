//! The mover kit.

use super::super::course::{sideways, strip};
use super::*;

fn corner() -> World {
    let mut world = World::new();
    let path: Vec<_> = (-20..20).map(|place| [0.3 * place as f32, 0.0]).collect();
    world.spawn(BodyDef::fixed().shape(strip(&path))).unwrap();
    world.spawn(BodyDef::fixed().at(xy(4.0, 2.0)).shape(block(4.0, 4.0))).unwrap();
    world
}

#[test]
fn mover_in_a_corner_gets_one_plane_for_each_surface_and_none_for_seams() {
    let (world, mut planes) = (corner(), Vec::new());
    let hash = world.state_hash();
    world.query().mover_planes(&Mover::default().at(xy(1.0, 1.0)), 1.0, &mut planes).unwrap();
    assert_eq!(planes.len(), 2, "{planes:?}");
    for (plane, (normal, gap)) in planes.iter().zip([(xy(0.0, 1.0), 0.1), (xy(-1.0, 0.0), 0.6)]) {
        assert!(plane.normal.abs_diff_eq(normal, 1e-5));
        assert_near(plane.gap, gap, 1e-5);
    }
    let allowed = solve_planes(xy(0.5, -0.5) + sideways(0.3), &mut planes).unwrap();
    assert!(allowed.abs_diff_eq(xy(0.5, -0.1) + sideways(0.3), 1e-5));
    assert_eq!([planes[0].pressed, planes[1].pressed], [true, false]);
    assert!(clip_velocity(xy(3.0, -4.0), &planes).unwrap().abs_diff_eq(xy(3.0, 0.0), 1e-5));
    assert_eq!(clip_velocity(xy(3.0, 4.0), &planes).unwrap(), xy(3.0, 4.0));

    let wall = planes[1].body.unwrap();
    world.query().exclude(wall).mover_planes(&Mover::default().at(xy(1.0, 0.8)), 1.0, &mut planes).unwrap();
    assert!(solve_planes(xy(0.0, 0.0), &mut planes).unwrap().abs_diff_eq(xy(0.0, 0.1), 1e-5));
    assert_eq!((planes.len(), world.state_hash()), (1, hash));
}

#[test]
fn mover_sweeps_along_the_floor_that_it_touches_up_to_a_wall() {
    let (world, mover) = (corner(), Mover::new(1.0, 0.5).at(xy(-5.0, 0.5)));
    let hit = world.query().mover_sweep(&mover, xy(500.0, 0.0)).unwrap().unwrap();
    assert_near(hit.distance, 6.5, 1e-3);
    assert_near(hit.normal.x, -1.0, 1e-5);
    assert_eq!(world.query().mover_sweep(&mover.at(xy(1.8, 2.0)), xy(-1.0, 0.0)).unwrap(), None);
}

#[test]
fn solved_move_is_the_nearest_that_the_planes_allow() {
    let mut state = 7_u32;
    let mut random = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    for _ in 0..300 {
        let mut vector = || xy(random(), random()) + sideways(random());
        let mut planes = [(); 6].map(|()| MoverPlane::new(vector().normalize(), 0.3 * vector().x.abs()));
        let wish = vector() * 2.0;
        let solved = solve_planes(wish, &mut planes).unwrap();
        let slack =
            |point| planes.iter().map(|plane| plane.normal.dot(point) + plane.gap).fold(1.0, f32::min);
        assert!(slack(solved) > -1e-4);
        for rival in (0..100).map(|_| solved + vector() * 0.05).filter(|&rival| slack(rival) >= 0.0) {
            assert!(rival.distance(wish) >= solved.distance(wish) - 1e-4);
        }
    }
}

#[test]
fn mover_kit_refuses_bad_input() {
    let (world, mover, mut planes) = (corner(), Mover::default(), vec![MoverPlane::new(xy(0.0, 2.0), 0.0)]);
    assert!(
        solve_planes(xy(0.0, 0.0), &mut planes).is_err() && solve_planes(xy(f32::NAN, 0.0), &mut []).is_err()
    );
    assert!(solve_planes(xy(0.0, 0.0), &mut [MoverPlane::new(xy(0.0, 1.0), f32::NAN)]).is_err());
    assert!(world.query().mover_planes(&mover, -1.0, &mut planes).is_err());
    for bad in [mover.radius(-1.0), mover.height(0.1), mover.up(xy(0.0, 0.0)), mover.at(xy(f32::NAN, 0.0))] {
        assert!(world.query().mover_planes(&bad, 1.0, &mut planes).is_err());
        assert!(world.query().mover_sweep(&bad, xy(1.0, 0.0)).is_err());
    }
}
