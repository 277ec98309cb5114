//! Vehicles that have long been parked, and vehicles at the ends of their ranges.

use super::super::shared::extremes::assert_loads;
use super::super::shared::idle::{after, settle, shift};
use super::super::shared::stage::*;
use super::*;

#[test]
fn a_parked_car_wakes_for_its_driver_or_its_ground_and_no_other_does() {
    for kind in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic] {
        let mut world = World::new();
        world.spawn(road().at([0.0, -1.5, 0.0])).unwrap();
        let [(ground, body, car), (_, other, _)] = [0.0, 30.0].map(|x| {
            let slab = ShapeDef::new(block(12.0, 1.0)).density(10.0);
            let ground = world.spawn(solid(x, -0.5, slab).kind(kind)).unwrap();
            let body = world.spawn(chassis().at([x, RIDE_HEIGHT, 0.0])).unwrap();
            (ground, body, world.add_vehicle(four_wheels(body)).unwrap())
        });
        settle(&mut world);
        let way = |edit: &dyn Fn(&mut World)| {
            let after = after(&world, edit);
            assert_eq!(position_of(&after, other), position_of(&world, other));
            position_of(&after, body) - position_of(&world, body)
        };
        assert_eq!(way(&|_| {}), DVec3::ZERO);
        assert!(
            way(&|world| world.vehicle_mut(car).unwrap().set_input(input().throttle(1.0)).unwrap()).z < -0.3
        );
        assert!(way(&|world| _ = world.despawn(ground)).y < -0.5);
        assert!(way(&|world| shift(world, ground, place(-14.0, 0.0))).y < -0.5);
        if kind != BodyKind::Dynamic {
            assert!(
                way(&|world| first_shape(world, ground).set_surface_velocity(belt(2.0)).unwrap()).x > 0.3
            );
        }
        let lift = |world: &mut World| {
            world.body_mut(ground).unwrap().set_kind(BodyKind::Kinematic).unwrap();
            world.body_mut(ground).unwrap().set_velocity(Vec3::Y).unwrap();
        };
        assert_near(way(&lift).y, 0.5, 0.1);
        way(&|world| world.body_mut(ground).unwrap().wake());
    }
}

#[test]
fn vehicles_of_any_settings_load() {
    let mut accepted = 0;
    for seed in 0..600 {
        let (mut world, mut random) = (World::new(), Seeded(seed));
        let origin = random.origin();
        world.spawn(random.platform(origin)).unwrap();
        let hull = ShapeDef::new(block(2.0, 0.5)).density(random.extreme(100.0, 1e12));
        let body = BodyDef::dynamic().at(origin + place(0.0, 0.6)).shape(hull).max_speed(1e5);
        let body = world.spawn(body.velocity(Vec3::Z * random.extreme(0.0, 1e5))).unwrap();
        let wheel = VehicleWheelDef::new([-random.extreme(0.9, 1e4), 0.0, -1.4])
            .radius(random.extreme(0.35, 1e5))
            .travel(random.extreme(0.4, 1e5))
            .spring(random.extreme(1.5, 1e3), random.extreme(0.6, 1e3))
            .friction(random.extreme(1.5, 1e3))
            .drive_share(random.extreme(1.0, 1e12))
            .inertia(random.extreme(1.0, 1e12))
            .max_steer(random.extreme(0.5, 1.5));
        let mut def =
            VehicleDef::new(body).axle(wheel).axle(wheel.mount([-0.9, 0.0, random.extreme(1.4, 1e4)]));
        def = def.drive_force(random.extreme(1600.0, 1e12)).round_wheels(seed % 2 == 0);
        def.tank_steering = (seed % 5 == 0).then(|| random.extreme(1.0, 1e5));
        def.drivetrain = (seed % 3 == 0).then(|| {
            let drivetrain = DrivetrainDef::default().gears([random.extreme(3.0, 1e3)]);
            let differential = random.pick(&[Differential::Open, Differential::Locked]);
            drivetrain
                .final_drive(random.extreme(3.7, 1e3))
                .shift_time(random.extreme(0.2, 1e12))
                .differential(differential)
        });
        let Ok(car) = world.add_vehicle(def) else { continue };
        accepted += 1;
        for step in 0..4 {
            let mut car = world.vehicle_mut(car).unwrap();
            car.set_input(input().throttle(random.extreme(1.0, -1.0)).steering(random.extreme(0.0, 1.0)))
                .unwrap();
            _ = car.set_wheel_input(0, WheelInput::default().drive_force(random.extreme(0.0, 1e12)));
            world.step(random.time_step()).unwrap();
            assert_loads(&world, (seed, step));
        }
    }
    assert!(accepted > 100, "{accepted}");
}
