//! No body passes through another, whichever of them moves or turns.

use super::super::joints::hinge;
use super::stage::*;
use super::*;

/// A plank 5 cm thick that lies across the y axis. Unlike a ball, it never tips out of the way.
fn plank(y: f32, kind: BodyKind, mass: f32) -> BodyDef {
    loose(0.0, y, weighing(block(6.0, 0.05), mass)).kind(kind)
}

/// Whether a body ever crosses the middle of a plank, other than round its rim.
fn gets_under(world: &mut World, body: BodyId, plank: BodyId, steps: u32) -> bool {
    let mut was_above = true;
    (0..steps).any(|_| {
        world.step(DT).unwrap();
        let center = world.body(body).unwrap().center_of_mass();
        let local = world.body(plank).unwrap().point_to_local(center);
        let has_crossed = std::mem::replace(&mut was_above, local.y >= 0.0) && local.y < 0.0;
        has_crossed && local.reject_from(Vector::Y).length() < 2.9
    })
}

#[test]
fn nothing_passes_through_a_plank_whichever_of_them_moves() {
    let (mut faults, mut random) = (Faults::default(), Seeded(12));
    let planks = [(BodyKind::Kinematic, 1.0), (BodyKind::Dynamic, 0.5), (BodyKind::Dynamic, 50.0)];
    for (number, geometry) in convex_kinds().iter().enumerate() {
        for trial in 0..108 {
            let ((kind, mass), size) = (planks[trial % 3], [0.02, 0.2, 0.7][trial / 3 % 3]);
            let speed = [5.0, 15.0, 60.0, 190.0][trial / 9 % 4] * random.between(0.8, 1.0);
            // The plank's share of the closing speed. One that does not move is asleep.
            let (share, mut world) = ([0.0, 1.0, random.between(-1.0, 1.0)][trial / 36], space());
            let plank = plank(0.0, kind, mass).velocity(xy(0.0, share * speed)).awake(share != 0.0);
            let plank = world.spawn(plank).unwrap();
            let shape = weighing(geometry.scaled(Vector::splat(size)).unwrap(), 1.0);
            let body = loose(random.between(-0.3, 0.3), 1.5 + random.between(0.0, speed * DT), shape);
            let body = body.rotation(turn(random.between(0.0, 6.0))).velocity(xy(0.0, (share - 1.0) * speed));
            let body = world.spawn(body.awake(share != 1.0)).unwrap();
            faults.check(!gets_under(&mut world, body, plank, 30), || {
                format!("shape {number} of {size}, {kind:?} of {mass} kg, {share} of {speed} m/s")
            });
        }
    }
    faults.assert_none();
}

#[test]
fn a_swung_bat_sends_the_ball_off() {
    let (mut faults, mut random) = (Faults::default(), Seeded(13));
    for trial in 0..120 {
        let (mut world, spin, arm) = (space(), random.between(5.0, 40.0), random.between(0.8, 2.5));
        let kind = [BodyKind::Kinematic, BodyKind::Dynamic][trial % 2];
        let bat = plank(0.0, kind, 500.0).rotation(tilt(-random.between(0.3, 1.0)));
        let bat = world.spawn(bat.angular_velocity(about_z(spin))).unwrap();
        let radius = [0.02, 0.1][trial / 2 % 2];
        let body = loose(arm, 0.0, weighing(ball(radius), 0.1));
        let body = world.spawn(body.awake(trial / 4 % 2 == 0).bullet(trial / 8 % 2 == 0)).unwrap();
        let steps = (2.0 / (spin * DT)) as u32;
        let is_missed = gets_under(&mut world, body, bat, steps);
        let share = velocity_of(&world, body).length() / (spin * arm);
        faults.check(!is_missed && share > 0.9, || {
            format!("trial {trial}, {spin} x {arm}: {is_missed}, {share}")
        });
    }
    faults.assert_none();
}

#[test]
fn a_fast_blade_sweeps_a_row_of_balls_before_it_in_order() {
    for (speed, awake) in [(20.0, true), (20.0, false), (90.0, true), (90.0, false)] {
        let mut world = space();
        let blade = world.spawn(plank(0.0, BodyKind::Kinematic, 1.0).velocity(xy(0.0, speed))).unwrap();
        let spawn =
            |place: i32| world.spawn(loose(0.0, 1.0 + 0.3 * place as f32, ball(0.05)).awake(awake)).unwrap();
        let row: Vec<_> = [blade].into_iter().chain((0..3).map(spawn)).collect();
        for _ in 0..20 {
            world.step(DT).unwrap();
            let heights: Vec<_> = row.iter().map(|&body| position_of(&world, body).y).collect();
            assert!(heights.is_sorted(), "{speed} m/s, {awake}: {heights:?}");
        }
    }
}

#[test]
fn a_heavy_ball_is_hardly_delayed_by_light_things_and_gives_up_their_momentum() {
    for awake in [true, false] {
        let mut world = space();
        let heavy = world.spawn(loose(0.0, 0.0, weighing(ball(0.1), 100.0)).velocity(xy(60.0, 0.0))).unwrap();
        let chip = |place: i32| loose(3.3 * place as f32, 0.0, weighing(ball(0.05), 0.01)).awake(awake);
        let mut bodies: Vec<_> = (1..4).map(|place| world.spawn(chip(place)).unwrap()).collect();
        run(&mut world, 0.25);
        assert_near(position_of(&world, heavy).x, 15.0, 0.1);
        assert!(bodies.iter().all(|&chip| velocity_of(&world, chip).x > 55.0));
        bodies.push(heavy);
        let momentum = |&body: &BodyId| world.body(body).unwrap().mass() * velocity_of(&world, body).x;
        assert_near(bodies.iter().map(momentum).sum::<f32>(), 6000.0, 0.05);
    }
}

#[test]
fn bodies_that_fly_together_are_not_held_back_by_their_collision() {
    let mut world = space();
    let [rear, front] = [(0.0, 130.0), (0.5, 100.0)]
        .map(|(x, speed)| world.spawn(loose(x, 0.0, ball(0.1)).velocity(xy(speed, 0.0))).unwrap());
    run(&mut world, 0.5);
    assert_near(position_of(&world, rear).x, 57.65, 0.15);
    assert!(position_of(&world, front).x > position_of(&world, rear).x);
}

#[test]
fn a_jointed_figure_does_not_pass_through_a_moving_plank() {
    let (mut faults, mut random) = (Faults::default(), Seeded(14));
    for trial in 0..40 {
        let (mut world, speed) = (space(), random.between(10.0, 50.0));
        let plank = world.spawn(plank(0.0, BodyKind::Kinematic, 1.0).velocity(xy(0.0, 1.0))).unwrap();
        let (start, way) =
            (xy(0.0, random.between(2.0, 3.0)), xy(random.between(0.1, 1.0), 1.0).normalize() * 0.25);
        let link = |place: i32| BodyDef::dynamic().at(start + way * place as f32).shape(ball(0.1));
        let links: Vec<_> =
            (0..5).map(|place| world.spawn(link(place).velocity(xy(0.0, -speed))).unwrap()).collect();
        for (place, two) in links.windows(2).enumerate() {
            world.add_joint(hinge(two[0], two[1], start + way * (place as f32 + 0.5))).unwrap();
        }
        let stays_above = (0..30).all(|_| {
            world.step(DT).unwrap();
            let is_above = |&link: &BodyId| {
                let at = position_of(&world, link) - position_of(&world, plank);
                at.y > 0.0 || at.x.abs() > 2.5
            };
            links.iter().all(is_above)
        });
        faults.check(stays_above, || format!("trial {trial}, {speed} m/s"));
    }
    faults.assert_none();
}

#[test]
fn a_fast_blade_drives_a_ball_up_a_ramp() {
    let (mut faults, mut random) = (Faults::default(), Seeded(15));
    for trial in 0..40 {
        let (mut world, speed, slope) = (World::new(), random.between(10.0, 60.0), random.between(0.0, 0.7));
        world.spawn(solid(0.0, 0.0, terrain(&[[-9.0, -9.0 * slope], [9.0, 9.0 * slope]]))).unwrap();
        let blade = loose(-random.between(0.5, 1.5), 0.0, block(0.05, 20.0)).kind(BodyKind::Kinematic);
        let blade = world.spawn(blade.velocity(xy(speed, 0.0))).unwrap();
        let body = world.spawn(loose(0.0, 0.1 * slope.hypot(1.0), ball(0.1))).unwrap();
        let stays_ahead = (0..6).all(|_| {
            world.step(DT).unwrap();
            let at = position_of(&world, body);
            at.x > position_of(&world, blade).x && at.y > at.x * f64::from(slope)
        });
        faults.check(stays_ahead, || format!("trial {trial}, {speed} m/s, slope {slope}"));
    }
    faults.assert_none();
}

/// Thin spokes of any length about a hub.
fn burr(x: f32, y: f32, random: &mut Seeded) -> BodyDef {
    (0..9).fold(loose(x, y, ball(0.25)), |body, spoke| {
        let (angle, length) = (0.7 * spoke as f32, random.between(0.4, 0.9));
        let shape = ShapeDef::new(block(random.between(0.02, 0.1), length)).rotation(tilt(angle));
        body.shape(shape.offset(xy(-angle.sin(), angle.cos()) * 0.5 * length))
    })
}

#[test]
fn spiky_compounds_that_fall_into_a_bin_do_not_end_in_each_other() {
    for seed in 0..3 {
        let (mut world, mut random, mut contacts) = (yard(), Seeded(seed), Vec::new());
        for x in [-3.5, 3.5] {
            world.spawn(solid(x, 10.0, slab(1.0, 20.0, 20.0))).unwrap();
        }
        for place in 0..15 {
            let body = burr((place % 3) as f32 * 2.0 - 2.0, 2.0 + (place / 3) as f32 * 2.75, &mut random);
            world.spawn(body.rotation(turn(random.between(0.0, 6.0)))).unwrap();
        }
        run(&mut world, 5.0);
        world.contacts(&mut contacts);
        let deepest =
            contacts.iter().flat_map(Contact::points).map(|point| -point.separation).fold(0.0, f32::max);
        assert!(contacts.len() > 15 && deepest < 0.01, "seed {seed}: {deepest}");
    }
}

#[test]
fn a_heavy_shot_neither_passes_a_hinged_door_nor_tears_it_off() {
    let (mut faults, mut random) = (Faults::default(), Seeded(16));
    for trial in 0..30 {
        let (mut world, speed) = (space(), random.between(15.0, 60.0));
        let (post, door) = (world.spawn(BodyDef::fixed()).unwrap(), plank(0.0, BodyKind::Dynamic, 2.0));
        let door = world.spawn(door).unwrap();
        world.add_joint(hinge(post, door, xy(-3.0, 0.0))).unwrap();
        let shot = loose(1.0, random.between(1.0, 2.0), weighing(ball(0.1), [0.1, 2.0, 200.0][trial % 3]));
        let shot = world.spawn(shot.velocity(xy(0.0, -speed))).unwrap();
        for _ in 0..(3.0 / (speed * DT)) as u32 {
            let has_passed = gets_under(&mut world, shot, door, 1);
            let gap = world.body(door).unwrap().point_to_local(place(-3.0, 0.0)).distance(xy(-3.0, 0.0));
            faults.check(!has_passed && gap < 0.15, || {
                format!("trial {trial}, {speed} m/s: {has_passed}, {gap}")
            });
        }
    }
    faults.assert_none();
}

#[test]
fn a_light_tethered_ball_does_not_shift_a_heavy_plank() {
    for phase in 0..10 {
        let mut world = space();
        let plank = world.spawn(plank(0.0, BodyKind::Dynamic, 1e4)).unwrap();
        let (post, at) = (world.spawn(BodyDef::fixed()).unwrap(), xy(0.0, 0.3 + 0.05 * phase as f32));
        let shot = world.spawn(loose(at.x, at.y, weighing(ball(0.1), 0.1)).velocity(xy(0.0, -50.0))).unwrap();
        world.add_joint(hinge(post, shot, at + xy(8.0, 0.0))).unwrap();
        assert!(!gets_under(&mut world, shot, plank, 5));
        assert_near(position_of(&world, plank).y, 0.0, 0.002);
    }
}
