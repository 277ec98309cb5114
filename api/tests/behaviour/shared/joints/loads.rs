//! Structures under load: chains, decks, beams, lifts, bridges and arms.

use super::*;

/// A body of a given mass that collides.
fn solid(x: f32, y: f32, geometry: Geometry, mass: f32) -> BodyDef {
    let mut def = weight(x, y, geometry, mass);
    def.shapes[0].mask = u64::MAX;
    def
}

/// Hangs 20 links of 0.5 m and 1 kg from the origin, with a load. Returns the most that they stretch.
fn hang(world: &mut World, mut last: BodyId, load: f32, max_force: f32) -> f64 {
    let holder = last;
    for index in 0..=20 {
        let top = -0.5 * index as f32;
        let def = if index < 20 {
            weight(0.0, top - 0.25, block(0.1, 0.5), 1.0)
        } else {
            weight(0.0, top, ball(0.5), load)
        };
        let body = world.spawn(def).unwrap();
        world.add_joint(hinge(last, body, xy(0.0, top)).max_force(max_force)).unwrap();
        last = body;
    }
    (0..40).fold(0.0, |worst, _| {
        world.step(DT).unwrap();
        let [top, end] = [holder, last].map(|body| world.body(body).unwrap().position());
        f64::max(worst, top.distance(end) - 10.0)
    })
}

#[test]
fn stretch_is_slight_and_grows_smoothly_with_the_load() {
    let stretches = [1.0, 3.0, 4.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4].map(|load| {
        let (mut world, ground) = grounded(10.0);
        hang(&mut world, ground, load, f32::INFINITY)
    });
    assert!(stretches.iter().all(|&stretch| stretch < 1e-3), "{stretches:?}");
    assert!(stretches.windows(2).all(|pair| (0.9..1.5).contains(&(pair[1] / pair[0]))), "{stretches:?}");
}

#[test]
fn a_joint_that_may_slip_holds_like_any_other_until_it_does() {
    for (max_force, holds) in [(1e5, true), (1.9e4, false)] {
        let (mut world, ground) = grounded(10.0);
        let stretch = hang(&mut world, ground, 2000.0, max_force);
        assert!(if holds { stretch < 1e-3 } else { stretch > 0.05 }, "{max_force}: {stretch}");
    }
}

/// Welds blocks into a deck between two walls. Returns the block at the origin.
fn deck(world: &mut World, ground: BodyId, [columns, rows]: [usize; 2]) -> BodyId {
    let mut blocks = Vec::new();
    for index in 0..columns * rows {
        let (column, row) = (index % columns, index / columns);
        let (x, y) = (0.5 * (column as f32 - (columns / 2) as f32), 0.5 * row as f32);
        let body = world.spawn(weight(x, y, block(0.5, 0.5), 1.0)).unwrap();
        let neighbours = [
            (column > 0).then(|| (blocks[index - 1], xy(x - 0.25, y))),
            (row > 0).then(|| (blocks[index - columns], xy(x, y - 0.25))),
            (column % (columns - 1) == 0).then_some((ground, xy(x, y))),
        ];
        for (other, anchor) in neighbours.into_iter().flatten() {
            world.add_joint(WeldDef::new(other, body, anchor)).unwrap();
        }
        blocks.push(body);
    }
    blocks[columns / 2]
}

#[test]
fn a_deck_of_welded_pieces_bears_a_crane() {
    for counts in [[240, 1], [24, 10]] {
        let (mut world, ground) = grounded(10.0);
        let middle = deck(&mut world, ground, counts);
        assert!(hang(&mut world, middle, 2000.0, f32::INFINITY) < 1e-3);
        assert_near(world.body(middle).unwrap().position().y, 0.0, 0.005);
    }
}

#[test]
fn what_hangs_from_a_net_does_not_stretch() {
    let (mut world, ground) = grounded(10.0);
    let middle = deck(&mut world, ground, [26, 26]);
    assert!(hang(&mut world, middle, 200.0, f32::INFINITY) < 0.005);
}

#[test]
fn a_welded_beam_stays_level_and_sleeps() {
    let (mut world, mut last) = grounded(10.0);
    for index in 0..10 {
        let x = 0.5 * index as f32;
        let body = world.spawn(weight(x + 0.25, 0.0, block(0.5, 0.2), 0.1)).unwrap();
        world.add_joint(WeldDef::new(last, body, xy(x, 0.0))).unwrap();
        last = body;
    }
    run(&mut world, 1.5);
    assert_near(world.body(last).unwrap().position().y, 0.0, 1e-3);
    assert_eq!(world.counters().awake_bodies, 0);
}

#[test]
fn a_scissor_lift_bears_what_rests_on_it() {
    for load in [1.0, 500.0, 5e4] {
        let ((mut world, ground), (width, height)) = (grounded(10.0), (1.8_f32, 0.6_f32));
        let foot = world.spawn(weight(width, 0.0, block(0.1, 0.1), 5.0)).unwrap();
        world.add_joint(SliderDef::new(ground, foot, xy(width, 0.0), xy(1.0, 0.0)).motor(0.0, 1e8)).unwrap();
        let (mut left, mut right) = (ground, foot);
        for y in [0.0, height, 2.0 * height] {
            let bar = weight(width / 2.0, y + height / 2.0, block(width.hypot(height), 0.05), 5.0);
            let [a, b] = [height, -height]
                .map(|rise| world.spawn(bar.clone().rotation(turned_by(rise.atan2(width)))).unwrap());
            world.add_joint(hinge(a, b, xy(width / 2.0, y + height / 2.0))).unwrap();
            world.add_joint(hinge(left, a, xy(0.0, y))).unwrap();
            world.add_joint(hinge(right, b, xy(width, y))).unwrap();
            (left, right) = (b, a);
        }
        let top = world.spawn(solid(0.9, 1.8, block(2.0, 0.1), 5.0)).unwrap();
        world.add_joint(hinge(left, top, xy(0.0, 1.8))).unwrap();
        world.add_joint(GrooveDef::new(top, right, xy(0.0, 1.8), xy(2.5, 1.8), xy(width, 1.8))).unwrap();
        world.spawn(solid(0.9, 2.1, block(0.5, 0.5), load)).unwrap();
        run(&mut world, 1.5);
        assert_near(world.body(top).unwrap().position().y, 1.8, 0.02);
    }
}

#[test]
fn a_bridge_bears_the_same_force_whatever_the_substeps() {
    let (mut world, ground) = grounded(10.0);
    let (mut last, knot) = (ground, |index: f32| xy(index, -0.01 * index * (20.0 - index)));
    for index in 0..20 {
        let (from, to) = (knot(index as f32), knot(index as f32 + 1.0));
        let plank = weight(from.x + 0.5, from.midpoint(to).y, block(1.0, 0.25), 2.0).can_sleep(false);
        let plank = world.spawn(plank.rotation(turned_by((to.y - from.y).atan()))).unwrap();
        world.add_joint(hinge(last, plank, from)).unwrap();
        last = plank;
    }
    let end = world.add_joint(hinge(last, ground, knot(20.0))).unwrap();
    run(&mut world, 1.0);
    for substeps in [4, 25, 1, 4] {
        world.set_settings(world.settings().clone().substeps(substeps)).unwrap();
        for _ in 0..20 {
            world.step(DT).unwrap();
            // The horizontal pull of a parabola is `weight x span / (8 x sag)`.
            assert_near(world.joint(end).unwrap().force().x, -400.0 * 20.0 / 8.0, 20.0);
        }
    }
}

#[test]
fn the_motors_of_an_arm_hold_and_lift_any_load_that_they_have_the_torque_for() {
    for load in [1.0, 100.0, 1e4] {
        let ((mut world, mut last), mut joints) = (grounded(10.0), Vec::new());
        for index in 0..6 {
            let (x, mass) = (0.5 * index as f32, if index == 5 { load } else { 1.0 });
            let body = world.spawn(weight(x + 0.25, 0.0, block(0.5, 0.1), mass)).unwrap();
            joints.push(
                world.add_joint(hinge(last, body, xy(x, 0.0)).motor(0.0, 60.0 * load + 200.0)).unwrap(),
            );
            last = body;
        }
        run(&mut world, 1.0);
        assert_near(world.body(last).unwrap().position().y, 0.0, 0.005);
        for &joint in &joints {
            world.joint_mut(joint).unwrap().set_motor(0.1, 100.0 * load + 300.0).unwrap();
        }
        run(&mut world, 1.0);
        joints.iter().for_each(|&joint| assert_near(angle(&world, joint), 0.1, 0.005));
    }
}

#[test]
fn a_wall_outranks_a_servo_and_a_ram() {
    for (is_servo, far) in [(true, 3.0), (true, 30.0), (false, 1.0), (false, 10.0)] {
        let ((mut world, ground), origin) = (grounded(0.0), xy(0.0, 0.0));
        world.spawn(BodyDef::fixed().at(xy(1.0, 0.0)).shape(block(0.1, 5.0))).unwrap();
        let body = world.spawn(solid(0.0, 0.0, block(0.5, 0.5), 1.0)).unwrap();
        let def: JointDef = if is_servo {
            ServoDef::new(ground, body, origin).target(xy(far, 0.0), turned_by(0.0)).into()
        } else {
            SliderDef::new(ground, body, origin, xy(1.0, 0.0)).motor(far, f32::INFINITY).into()
        };
        world.add_joint(def).unwrap();
        run(&mut world, 1.5);
        assert_near(world.body(body).unwrap().position().x, 0.7, 0.005);
    }
}
