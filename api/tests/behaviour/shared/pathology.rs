//! Worlds that may look wrong, but stay finite and finish.

use super::stage::*;
use super::*;

#[track_caller]
fn assert_sound(world: &World) {
    for body in world.bodies() {
        assert!(
            body.is_enabled() && body.position().is_finite() && body.kinetic_energy().is_finite(),
            "{:?}",
            body.def()
        );
    }
}

fn burst_from_one_point(count: usize, steps: usize) {
    let (mut world, kinds) = (yard(), convex_kinds());
    world
        .spawn_batch((0..count).map(|index| loose(0.0, 3.0, &kinds[index % kinds.len()])), &mut Vec::new())
        .unwrap();
    (0..steps).for_each(|_| world.step(DT).unwrap());
    assert_sound(&world);
    assert!(world.bodies().all(|body| body.position().length() < 30.0));
}

#[test]
fn bodies_spawned_at_one_point_stay_finite() {
    burst_from_one_point(60, 20);
}

#[test]
fn two_thousand_balls_at_one_point_spread_out_in_bounded_memory() {
    let mut world = yard();
    world.spawn_batch(std::iter::repeat_n(loose(0.0, 0.5, ball(0.5)), 2000), &mut Vec::new()).unwrap();
    run(&mut world, 2.0 * DT);
    let (memory, mut contacts) = (world.memory(), Vec::new());
    assert!(memory.persistent + memory.peak_scratch < 450 << 20, "{memory:?}");
    assert!(world.bodies().skip(1).all(|ball| ball.position() != place(0.0, 0.5)));
    // The floor is never what gives way.
    world.body_contacts(world.bodies().next().unwrap().id(), &mut contacts).unwrap();
    assert!(contacts.len() >= world.bodies().skip(1).filter(|ball| ball.position().y < 0.4).count());
}

#[test]
fn a_thousand_soft_blocks_that_share_a_point_or_rush_to_it_take_bounded_memory() {
    for spread in [0.0, 1.0] {
        let (mut world, mut random) = (space(), Seeded(3));
        let block = SoftBodyDef::lattice(Vector::splat(0.4), [3; AXES]).unwrap().substeps(1);
        for _ in 0..1000 {
            let start = random.vector(5.0) * spread;
            world.add_soft_body(block.clone().at(start).velocity(start * (-1.0 / DT))).unwrap();
        }
        run(&mut world, (1.0 + spread) * DT);
        assert!(world.memory().peak_scratch < 200 << 20, "{:?}", world.memory());
        world.audit().unwrap();
    }
}

#[test]
fn soft_blocks_and_rigid_balls_that_share_a_point_take_bounded_memory() {
    let mut world = space();
    let (ball, block) =
        (ShapeDef::new(ball(0.5)).group(-1), SoftBodyDef::lattice(Vector::splat(0.4), [3; AXES]));
    world.spawn_batch(std::iter::repeat_n(loose(0.0, 0.0, ball), 1000), &mut Vec::new()).unwrap();
    let block = block.unwrap().substeps(1).group(-2);
    (0..200).for_each(|_| _ = world.add_soft_body(&block).unwrap());
    world.step(DT).unwrap();
    assert!(world.memory().peak_scratch < 150 << 20, "{:?}", world.memory());
}

#[test]
fn a_body_under_a_press_stays_finite() {
    for geometry in convex_kinds() {
        for ground in [floor(), solid(0.0, 0.0, terrain(&[[-9.0, 0.0], [0.0, 0.0], [9.0, 0.0]]))] {
            let mut world = World::new();
            world.spawn(ground).unwrap();
            world
                .spawn(solid(0.0, 3.0, block(50.0, 1.0)).kind(BodyKind::Kinematic).velocity(xy(0.0, -2.0)))
                .unwrap();
            world.spawn(loose(0.0, 1.1, &geometry).rotation(turn(0.2))).unwrap();
            run(&mut world, 2.5);
            assert_sound(&world);
        }
    }
}

#[test]
fn a_mass_ratio_of_a_million_stays_finite_and_on_the_floor() {
    for is_welded in [false, true] {
        let mut world = yard();
        let level = |level: usize| loose(0.0, level as f32 + 0.5, unit_box().density([1e-3, 1e3][level % 2]));
        let stack: Vec<_> = (0..6).map(level).map(|def| world.spawn(def).unwrap()).collect();
        for (level, pair) in stack.windows(2).enumerate().filter(|_| is_welded) {
            world.add_joint(WeldDef::new(pair[0], pair[1], xy(0.0, level as f32 + 1.0))).unwrap();
        }
        run(&mut world, 5.0);
        assert_sound(&world);
        assert!(stack[1..].iter().step_by(2).all(|&heavy| position_of(&world, heavy).y > 0.0));
    }
}

#[test]
fn steps_of_ten_seconds_stay_finite() {
    let mut world = yard();
    let mut last = world.spawn(BodyDef::fixed()).unwrap();
    for (index, geometry) in convex_kinds().iter().cycle().take(30).enumerate() {
        let def = loose((index % 5) as f32 * 2.0, (index / 5) as f32 * 2.0 + 1.0, geometry);
        let at = def.position;
        let body = world.spawn(def.angular_velocity(about_z(3.0)).bullet(index % 4 == 0)).unwrap();
        if index % 3 == 0 {
            world.add_joint(WeldDef::new(std::mem::replace(&mut last, body), body, at)).unwrap();
        }
    }
    for dt in [10.0, 10.0, DT, 10.0, 1e-6, 10.0, 10.0] {
        world.step(dt).unwrap();
        assert_sound(&world);
    }
}

/// Every two kinds, in the same place or side by side, with one of them huge or tiny.
#[test]
fn coincident_parallel_huge_and_tiny_shapes_get_true_answers() {
    let (kinds, mut faults, mut manifolds) = (convex_kinds(), Faults::default(), Vec::new());
    let sized = |kind: usize, size: f32| kinds[kind].scaled(Vector::splat(size)).unwrap();
    for pair in (0..kinds.len().pow(2)).map(|pair| [pair / kinds.len(), pair % kinds.len()]) {
        for sizes in [[1f32, 1.0], [1e-3, 1e-3], [4e3, 4e3], [4e3, 0.5], [1e-3, 10.0]] {
            for angle in [0.0, 1e-7, 1e-4, std::f32::consts::FRAC_PI_2] {
                let mut check = |holds: bool, what: &str| {
                    faults.check(holds, || format!("{what}: {pair:?} {sizes:?} {angle}"))
                };
                let (size, form) = (sizes[0].max(sizes[1]), sized(pair[1], sizes[1]));
                let (first, tolerance) =
                    (sized(pair[0], sizes[0]).at(Position::ZERO, tilt(0.0)).unwrap(), 0.002 + 2e-6 * size);
                let at = |offset: Vector| form.at(offset, tilt(angle)).unwrap();

                // Moving by the depth must free the two, and no less of a move.
                let sunk = first.distance(&at(Vector::ZERO)).unwrap();
                let freed = first.distance(&at(sunk.normal * -sunk.distance)).unwrap();
                check(sunk.distance < 0.0 && sunk.normal.is_normalized(), "coincident shapes do not overlap");
                check(
                    freed.distance.abs() < tolerance + 2e-3 * -sunk.distance,
                    "the depth is not the way out",
                );
                first.manifolds(&at(Vector::ZERO), &mut manifolds).unwrap();
                check(
                    manifolds.len() == 1 && manifolds[0].normal.is_normalized(),
                    "coincident shapes have no manifold",
                );

                // A sweep must end where the distance does, and a contact be there.
                let (start, way) = (xy(0.0, 3.0 * size), xy(0.0, -3.0 * size));
                let hit = first.sweep(&at(start), way).unwrap().expect("the way leads to the centre");
                let landed = start + way * hit.fraction;
                let gap = first.distance(&at(landed)).unwrap();
                check(gap.distance.abs() < 0.005 + tolerance, "a sweep ends off the surface");
                let pressed = at(landed - gap.normal * (gap.distance + 2.0 * tolerance.min(0.1 * size)));
                first.manifolds(&pressed, &mut manifolds).unwrap();
                let points = manifolds.iter().flat_map(|manifold| manifold.points());
                let deepest = points.map(|point| point.separation).fold(f32::MAX, f32::min);
                check(
                    (deepest - first.distance(&pressed).unwrap().distance).abs() < tolerance,
                    "the manifold's depth is not the true one",
                );
            }
        }
    }
    faults.assert_none();
}
