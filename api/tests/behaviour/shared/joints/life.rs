//! Joints coming, changing, sleeping, breaking and going.

use super::*;

/// A crate that hangs from the ground on a hinge.
fn hanging() -> (World, BodyId, BodyId, JointId) {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(crate_at(0.0, -1.0)).unwrap();
    let joint = world.add_joint(hinge(ground, body, xy(0.0, 0.0)).user_data(7)).unwrap();
    run(&mut world, 1.0);
    assert!(!world.body(body).unwrap().is_awake());
    (world, ground, body, joint)
}

fn height(world: &World, body: BodyId) -> f64 {
    world.body(body).unwrap().position().y
}

#[test]
fn a_senseless_joint_or_setting_is_refused_and_changes_nothing() {
    let (mut world, a, b, joint) = hanging();
    let gone = world.spawn(crate_at(9.0, 0.0)).unwrap();
    world.despawn(gone);
    let (at, hash) = (xy(0.0, 0.0), world.state_hash());
    let defs: [JointDef; 12] = [
        hinge(b, b, at).into(),
        hinge(a, b, at).limits(1.0, -1.0).into(),
        hinge(a, b, at).limits(f32::NAN, 1.0).into(),
        hinge(a, b, at).motor(1.0, -1.0).into(),
        hinge(a, b, at).spring(-1.0, 0.0).into(),
        hinge(a, b, xy(f32::INFINITY, 0.0)).into(),
        hinge(a, b, at).break_force(f32::NAN).into(),
        SliderDef::new(a, b, at, xy(0.0, 0.0)).into(),
        GrooveDef::new(a, b, at, at, at).into(),
        DistanceDef::new(a, b, at, at).length(-1.0).into(),
        gear(a, b, 0.0).into(),
        ratchet(a, b, 0.0).into(),
    ];
    for def in defs {
        assert!(matches!(world.add_joint(&def), Err(Error::Invalid { .. })), "{def:?}");
    }
    assert!(matches!(world.add_joint(hinge(a, gone, at)), Err(Error::Stale { .. })));
    let mut joint = world.joint_mut(joint).unwrap();
    assert!(
        joint.set_limits(2.0, 1.0).is_err()
            && joint.set_drag_target(at).is_err()
            && joint.set_steering(0.1).is_err()
    );
    assert!(joint.set_def(WeldDef::local(a, b)).is_err() && joint.set_def(HingeDef::local(b, a)).is_err());
    assert_eq!(world.state_hash(), hash);

    let weld = world.add_joint(WeldDef::new(a, b, at)).unwrap();
    assert!(matches!(world.joint_mut(weld).unwrap().set_motor(1.0, 1.0), Err(Error::Invalid { .. })));
}

#[test]
fn a_changed_setting_reads_back_and_wakes_the_body() {
    let (mut world, _, body, id) = hanging();
    assert_near(world.joint(id).unwrap().force().y, 10.0, 0.01);
    let mut joint = world.joint_mut(id).unwrap();
    joint.set_limits(-0.5, 0.25).unwrap();
    joint.set_motor(1.0, 50.0).unwrap();
    assert_eq!(
        (joint.limits(), joint.motor(), joint.spring()),
        (Some([-0.5, 0.25]), Some(Motor::new(1.0, 50.0)), None)
    );
    assert!(world.body(body).unwrap().is_awake());
    run(&mut world, 1.0);
    assert_near(angle(&world, id), 0.25, 1e-3);
    world.joint_mut(id).unwrap().clear_motor().unwrap();
    world.joint_mut(id).unwrap().clear_limits().unwrap();
    run(&mut world, 1.07);
    assert_near(angle(&world, id), -0.25, 0.005);
}

#[test]
fn a_world_rebuilt_from_defs_is_the_same_world() {
    let (mut world, mut copy) = (World::new(), World::new());
    let defs = [crate_at(0.0, 0.0).rotation(turned_by(0.7)), crate_at(2.0, 0.0).rotation(turned_by(-2.1))];
    let [a, b] = defs.clone().map(|def| world.spawn(def).unwrap());
    assert_eq!(defs.map(|def| copy.spawn(def).unwrap()), [a, b]);
    for def in passive_kinds(a, b, 1.0, 0.2).into_iter().chain([FilterDef::new(a, b).into()]) {
        let id = world.add_joint(def.user_data(3).break_torque(9.0).stiffness(20.0, 1.0)).unwrap();
        let def = world.joint(id).unwrap().def();
        assert_eq!(copy.add_joint(&def), Ok(id));
        assert_eq!(copy.joint(id).unwrap().def(), def);
        assert_eq!(copy.state_hash(), world.state_hash(), "{def:?}");
        assert!(
            world.joint(id).unwrap().position_error() < 1e-5 && world.joint(id).unwrap().angle_error() < 1e-5,
            "{def:?}"
        );
    }
}

#[test]
fn an_overloaded_joint_breaks_once_and_reports_its_load() {
    let (mut world, ground, body, joint) = hanging();
    world.joint_mut(joint).unwrap().set_break_force(25.0).unwrap();
    run(&mut world, 0.2);
    world.body_mut(body).unwrap().apply_force(xy(0.0, -30.0)).unwrap();
    world.step(DT).unwrap();
    let events = world.events();
    let [broken] = events.joints_broken() else { panic!("one joint should break") };
    assert_eq!((broken.joint, broken.bodies, broken.user_data), (joint, [ground, body], 7));
    assert_near(broken.force.y, 40.0, 0.5);
    assert!(!world.contains(joint) && !world.remove_joint(joint));

    let weld = world.add_joint(WeldDef::new(ground, body, xy(2.0, 0.0)).break_torque(15.0)).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.events().joints_broken().iter().map(|broken| broken.joint).collect::<Vec<_>>(), [weld]);
    run(&mut world, 1.0);
    assert!(world.events().joints_broken().is_empty() && height(&world, body) < -5.0);
}

#[test]
fn a_sleeping_body_falls_when_its_joint_or_its_support_goes() {
    for edit in 0..4 {
        let (mut world, ground, body, joint) = hanging();
        match edit {
            0 => assert!(world.remove_joint(joint)),
            1 => assert!(world.despawn(ground)),
            2 => world.body_mut(ground).unwrap().set_enabled(false).unwrap(),
            _ => world.body_mut(ground).unwrap().set_kind(BodyKind::Dynamic).unwrap(),
        }
        assert_eq!(world.contains(joint), edit >= 2);
        run(&mut world, 1.0);
        assert_near(height(&world, body), -6.0, 0.05);
    }
}

#[test]
fn a_joint_waits_while_a_body_is_disabled() {
    let (mut world, _, body, joint) = hanging();
    world.body_mut(body).unwrap().set_enabled(false).unwrap();
    run(&mut world, 0.5);
    assert_eq!((world.counters().joints, world.counters().awake_joints), (1, 0));
    world.body_mut(body).unwrap().set_enabled(true).unwrap();
    run(&mut world, 0.3);
    assert_near(world.joint(joint).unwrap().force().y, 10.0, 0.01);
    assert_near(height(&world, body), -1.0, 1e-3);
}

#[test]
fn a_sleeping_body_follows_what_it_is_joined_to() {
    let (mut world, ground, body, _) = hanging();
    world.body_mut(ground).unwrap().teleport(xy(0.0, 2.0), turned_by(0.0)).unwrap();
    world.body_mut(ground).unwrap().set_kind(BodyKind::Kinematic).unwrap();
    run(&mut world, 3.0);
    assert!(!world.body(body).unwrap().is_awake());
    assert_near(height(&world, body), 1.0, 1e-3);
    world.body_mut(ground).unwrap().set_velocity(xy(0.0, 0.01)).unwrap();
    run(&mut world, 10.0);
    assert_near(height(&world, body), 1.1, 2e-3);
}

#[test]
fn joined_bodies_collide_only_if_every_joint_allows_it() {
    let mut world = World::new();
    let (ground, body) = (world.spawn(floor()).unwrap(), world.spawn(crate_at(0.0, 0.5)).unwrap());
    world
        .add_joint(SliderDef::new(ground, body, xy(0.0, 0.5), xy(0.0, 1.0)).limits(-0.3, 1.0).collide(true))
        .unwrap();
    run(&mut world, 1.0);
    assert_near(height(&world, body), 0.5, 0.005);
    let filter = world.add_joint(FilterDef::new(body, ground)).unwrap();
    run(&mut world, 1.5);
    assert_near(height(&world, body), 0.2, 0.005);
    world.remove_joint(filter);
    run(&mut world, 1.5);
    assert_near(height(&world, body), 0.5, 0.005);
}

#[test]
fn a_step_of_no_time_leaves_joints_as_they_are() {
    let (mut world, _, body, joint) = hanging();
    world.body_mut(body).unwrap().set_velocity(xy(2.0, 0.0)).unwrap();
    run(&mut world, 0.2);
    let (mut twin, force) = (world.clone(), world.joint(joint).unwrap().force());
    world.step(0.0).unwrap();
    assert_eq!(world.joint(joint).unwrap().force(), force);
    run(&mut world, 0.5);
    run(&mut twin, 0.5);
    assert_eq!(world.body(body).unwrap().position(), twin.body(body).unwrap().position());
}

/// Two crates in a row, hinged to each other and to a post.
fn arm(awake: bool) -> Prefab {
    let mut prefab = Prefab::new();
    let post = prefab.add_body(BodyDef::fixed());
    let [upper, lower] = [1.0, 3.0].map(|x| prefab.add_body(crate_at(x, 0.0).awake(awake)));
    prefab.add_joint(hinge(post, upper, xy(0.0, 0.0)));
    prefab.add_joint(SliderDef::new(upper, lower, xy(2.0, 0.0), xy(1.0, 0.0)).limits(0.0, 0.5));
    prefab
}

#[test]
fn a_prefab_spawns_at_any_pose_whole_or_not_at_all() {
    let (mut world, mut prefab) = (World::new(), arm(true));
    let ids = world.spawn_prefab(&prefab, xy(10.0, 5.0), turned_by(-std::f32::consts::FRAC_PI_2)).unwrap();
    run(&mut world, 2.0);
    assert_near(
        world.body(ids.bodies[2]).unwrap().position().distance(xy(10.0, 1.5).into_position()),
        0.0,
        0.003,
    );
    assert_eq!(world.joint(ids.joints[1]).unwrap().bodies(), [ids.bodies[1], ids.bodies[2]]);

    let hash = world.state_hash();
    prefab.add_joint(FilterDef::new(Prefab::part(0), Prefab::part(3)));
    assert!(world.spawn_prefab(&prefab, xy(0.0, 0.0), turned_by(0.0)).is_err());
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_prefab_spawned_asleep_wakes_as_one() {
    let mut world = World::new();
    let ids = world.spawn_prefab(&arm(false), xy(0.0, 0.0), turned_by(0.0)).unwrap();
    run(&mut world, 0.5);
    assert_eq!(world.counters().awake_bodies, 0);
    world.body_mut(ids.bodies[2]).unwrap().wake();
    assert_eq!((world.counters().awake_bodies, world.counters().awake_joints), (2, 2));
}

#[test]
fn the_lists_of_joints_stay_true_through_any_edits() {
    let (mut dice, mut world) = (Dice(5), World::new());
    let spawn = |world: &mut World, index: usize| {
        world.spawn(weight(index as f32, 0.0, ball(0.3), 1.0).gravity_scale(0.0)).unwrap()
    };
    let mut bodies: Vec<_> = (0..8).map(|index| spawn(&mut world, index)).collect();
    for _ in 0..1500 {
        let (index, other) = (dice.below(8), dice.below(8));
        let (a, b) = (bodies[index], bodies[other]);
        match dice.below(10) {
            0..3 => assert_eq!(
                world.add_joint(passive_kinds(a, b, 4.0, 0.0).swap_remove(dice.below(14))).is_ok(),
                a != b
            ),
            3 => _ = world.body(a).unwrap().joints().last().map(|joint| world.remove_joint(joint)),
            4 if world.despawn(a) => bodies[index] = spawn(&mut world, index),
            5 => world.body_mut(a).unwrap().set_enabled(other > 1).unwrap(),
            6 => world
                .body_mut(a)
                .unwrap()
                .set_kind([BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][other.min(2)])
                .unwrap(),
            7 => _ = world.body_mut(a).unwrap().sleep(),
            _ => run(&mut world, 0.2),
        }
        let has = |body: BodyId| world.joints().filter(move |joint| joint.bodies().contains(&body));
        assert!(
            bodies.iter().all(|&body| world
                .body(body)
                .unwrap()
                .joints()
                .eq(has(body).map(|joint| joint.id())))
        );
        if let (Ok(between), true) = (world.joints_between(a, b), a != b) {
            assert!(between.eq(has(a).filter(|joint| joint.bodies().contains(&b)).map(|joint| joint.id())));
        }
        let acts = |joint: &Joint| {
            let ends = joint.bodies().map(|body| world.body(body).unwrap());
            let mut dynamic = ends.iter().filter(|body| body.kind() == BodyKind::Dynamic);
            let acts = ends.iter().all(Body::is_enabled)
                && dynamic.clone().count() > 0
                && ends.iter().any(Body::is_awake);
            assert!(!acts || dynamic.all(Body::is_awake));
            acts
        };
        assert_eq!(world.joints().filter(acts).count(), world.counters().awake_joints);
    }
}
