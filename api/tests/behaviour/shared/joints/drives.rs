//! Motors and drives, and prefabs that follow an animation.

use std::f32::consts::TAU;

use super::*;

/// An arm of two bones along x on a fixed body, with a shoulder that is a ball in 3D.
fn arm(world: &mut World) -> PrefabIds {
    let mut prefab = Prefab::new();
    let trunk = prefab.add_body(BodyDef::fixed());
    let [upper, lower] =
        [(0.15, 2.0), (0.45, 1.5)].map(|(x, mass)| prefab.add_body(weight(x, 0.0, block(0.3, 0.08), mass)));
    prefab.add_joint(pin(trunk, upper, xy(0.0, 0.0)));
    prefab.add_joint(hinge(upper, lower, xy(0.3, 0.0)).limits(-2.0, 2.0));
    world.spawn_prefab(&prefab, xy(0.0, 0.0), turned_by(0.0)).unwrap()
}

#[test]
fn a_slow_motor_keeps_turning() {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let joint = world.add_joint(hinge(ground, body, xy(0.0, 0.0)).motor(0.04, 100.0)).unwrap();
    run(&mut world, 3.0);
    assert_near(angle(&world, joint), 0.12, 1e-3);
}

#[test]
fn a_drive_keeps_up_with_its_target_and_brakes_in_time() {
    for (torque, load) in [(300.0, 1.5), (3000.0, 1.5), (30_000.0, 200.0)] {
        let (mut world, ground) = grounded(10.0);
        let [a, b] = [(0.15, 2.0), (0.45, load)]
            .map(|(x, mass)| world.spawn(weight(x, 0.0, block(0.3, 0.08), mass)).unwrap());
        let joint = world.add_joint(hinge(ground, a, xy(0.0, 0.0)).drive_to(0.0, torque)).unwrap();
        world.add_joint(WeldDef::new(a, b, xy(0.3, 0.0))).unwrap();
        for step in 1..=80 {
            let target = (step as f32 * DT * 1.5 * TAU).sin();
            world.joint_mut(joint).unwrap().set_target(target).unwrap();
            world.step(DT).unwrap();
            assert!(step < 30 || (angle(&world, joint) - target).abs() < 0.02, "{torque}, step {step}");
        }
        world.joint_mut(joint).unwrap().set_target(1.5).unwrap();
        for _ in 0..30 {
            world.step(DT).unwrap();
            assert!(angle(&world, joint) < 1.55, "{torque}");
        }
        assert_near(angle(&world, joint), 1.5, 1e-3);
    }
}

#[test]
fn a_prefab_follows_an_animation_and_goes_limp_without_effort() {
    let mut world = grounded(10.0).0;
    let ids = arm(&mut world);
    let pose_at = |time: f32| {
        let (shoulder, elbow) = ((1.5 * TAU * time).sin(), 0.8 * (TAU * time).sin());
        let [upper, lower] = [shoulder, shoulder + elbow].map(|angle| xy(angle.cos(), angle.sin()) * 0.15);
        [(xy(0.0, 0.0), 0.0), (upper, shoulder), (upper * 2.0 + lower, shoulder + elbow)]
            .map(|(position, angle)| (position, turned_by(angle)))
    };
    let miss = |world: &World, time: f32| {
        let hand = world.body(ids.bodies[2]).unwrap().position();
        hand.distance(pose_at(time)[2].0.into())
    };
    for step in 1..=120 {
        let time = step as f32 * DT;
        world.drive_prefab(&ids, &pose_at(time), 300.0, DT).unwrap();
        world.step(DT).unwrap();
        assert!(step < 30 || miss(&world, time) < 0.005, "step {step}: {}", miss(&world, time));
    }
    let before = world.state_hash();
    assert!(world.drive_prefab(&ids, &pose_at(0.0)[..2], 300.0, DT).is_err());
    assert!(world.drive_prefab(&ids, &pose_at(f32::NAN), 300.0, DT).is_err());
    assert_eq!(world.state_hash(), before);

    run(&mut world, 0.3);
    world.drive_prefab(&ids, &pose_at(2.0), 0.0, DT).unwrap();
    run(&mut world, 0.3);
    assert!(miss(&world, 2.0) > 0.2);
}

#[test]
fn a_strong_drive_that_touches_a_limit_jerks_no_other_joint() {
    for effort in [1e3, 3e4, 1e5, 3e5, 1e6] {
        let ((mut world, mut last), mut joints) = (grounded(10.0), Vec::new());
        for (x, mass, low) in [(0.0, 30.0, -0.5), (0.3, 2.0, -1.4), (0.6, 1.0, 0.0)] {
            let bone = world.spawn(weight(x + 0.15, 0.0, block(0.3, 0.08), mass)).unwrap();
            joints.push(
                world
                    .add_joint(hinge(last, bone, xy(x, 0.0)).limits(low, 1.6).drive_to(0.0, effort))
                    .unwrap(),
            );
            last = bone;
        }
        for step in 0..130 {
            let target = 1.5 * (0.05 * step as f32).sin().powi(2);
            world.joint_mut(joints[2]).unwrap().set_target(target - 0.01).unwrap();
            world.step(DT).unwrap();
            joints[..2].iter().for_each(|&joint| assert_near(angle(&world, joint), 0.0, 0.01));
        }
    }
}
