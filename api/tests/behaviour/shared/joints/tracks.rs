//! Paths, and racks with their pinions.

use std::f32::consts::TAU;

use super::*;

/// A closed path of 12 points on a circle about the origin, which starts at its lowest point.
fn hoop(ground: BodyId, body: BodyId, radius: f32) -> PathDef {
    let points: Vec<_> = (0..12)
        .map(|index| index as f32 * TAU / 12.0)
        .map(|angle| xy(angle.sin(), -angle.cos()) * radius)
        .collect();
    PathDef::new(ground, body, &points, points[0]).closed(true)
}

#[test]
fn a_coaster_loops_with_the_energy_and_the_force_that_physics_gives() {
    for (radius, aligned) in [(0.5, false), (5.0, false), (5.0, true), (40.0, true)] {
        let ((mut world, ground), speed) = (grounded(10.0), (60.0_f32 * radius).sqrt());
        let def = weight(0.0, -radius, ball(0.05), 3.0).velocity(xy(speed, 0.0));
        let car = world.spawn(def).unwrap();
        let joint = world.add_joint(hoop(ground, car, radius).aligned(aligned)).unwrap();
        while travel(&world, joint) < 1.5 * TAU * radius {
            world.step(DT).unwrap();
            let (car, radius) = (world.body(car).unwrap(), f64::from(radius));
            assert_near(car.position().length(), radius, 1e-3 * radius);
            let squared = f64::from(speed * speed) - 20.0 * (car.position().y + radius);
            assert_near(car.velocity().length_squared(), squared, 0.03 * f64::from(speed * speed));
        }
        // At the top, `m (v^2 / r - g)` points down.
        assert_near(world.joint(joint).unwrap().force().y, -30.0, 6.0);
        if aligned {
            assert_near(
                z_part(world.body(car).unwrap().angular_velocity()),
                f64::from(20.0 / radius).sqrt(),
                0.1,
            );
        }
    }
}

#[test]
fn a_train_is_driven_along_its_rails_and_stops_at_their_end() {
    let (mut world, ground) = grounded(10.0);
    let points = [xy(0.0, 0.0), xy(2.0, 0.0), xy(2.0, 0.0), xy(4.0, 0.0), xy(6.0, 1.0), xy(8.0, 1.0)];
    let [wagon, engine] = [(0.5, 900.0), (1.5, 9.0)]
        .map(|(x, mass)| world.spawn(weight(x, 0.0, block(0.8, 0.3), mass)).unwrap());
    world.add_joint(PathDef::new(ground, wagon, &points, xy(0.5, 0.0))).unwrap();
    world.add_joint(DistanceDef::new(wagon, engine, xy(0.5, 0.0), xy(1.5, 0.0))).unwrap();
    let joint = world.add_joint(PathDef::new(ground, engine, &points, xy(1.5, 0.0)).motor(2.0, 1e6)).unwrap();
    run(&mut world, 2.0);
    assert_near(travel(&world, joint), 5.5, 0.02);
    run(&mut world, 2.0);
    assert!(world.body(engine).unwrap().position().distance(points[5].into()) < 0.005);
    assert!(world.joints().all(|joint| joint.position_error() < 1e-3));

    let (mut snapshot, mut copy) = (Snapshot::default(), World::new());
    world.save(&mut snapshot);
    copy.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
    for world in [&mut world, &mut copy] {
        world.joint_mut(joint).unwrap().set_motor(-2.0, 1e6).unwrap();
        run(world, 0.5);
    }
    assert_eq!(world.state_hash(), copy.state_hash());
}

#[test]
fn a_path_needs_two_finite_points() {
    let (mut world, ground) = grounded(10.0);
    let (body, origin) = (world.spawn(crate_at(0.0, 0.0)).unwrap(), xy(0.0, 0.0));
    for points in [&[][..], &[origin], &[origin, origin], &[origin, xy(f32::NAN, 0.0)]] {
        assert!(world.add_joint(PathDef::new(ground, body, points, origin)).is_err(), "{points:?}");
    }
}

#[test]
fn a_pinion_moves_its_rack_by_its_radius_without_drift() {
    for (radius, mass) in [(0.05, 1.0), (0.5, 1000.0)] {
        let ((mut world, ground), center) = (grounded(10.0), xy(0.0, 0.0));
        let [bar, pinion] = [(-radius, mass), (0.0, 0.1)]
            .map(|(y, mass)| world.spawn(weight(0.0, y, ball(radius), mass)).unwrap());
        let slider = world.add_joint(SliderDef::new(ground, bar, xy(0.0, -radius), xy(1.0, 0.0))).unwrap();
        let axle = world.add_joint(hinge(ground, pinion, center).motor(5.0, 1e6)).unwrap();
        world.add_joint(rack(bar, pinion, center, radius)).unwrap();
        run(&mut world, 4.0);
        assert_near(angle(&world, axle), 20.0, 0.05);
        assert_near(travel(&world, slider), (radius * angle(&world, axle)).into(), 1e-3);
    }
}
