//! Geometry that is stretched or mirrored.

use super::stage::*;
use super::*;

#[test]
fn a_scaled_shape_is_hit_where_the_scaled_ray_says_and_has_the_scaled_volume() {
    let (random, mut faults) = (&mut Seeded(8), Faults::default());
    for (place, kind) in convex_kinds().into_iter().chain(odd_kinds()).enumerate() {
        for _ in 0..6 {
            let factors = random.vector(2.0).map(|factor| factor + 0.4f32.copysign(factor));
            let scaled = kind.scaled(factors).unwrap();
            let ratio = scaled.volume().unwrap() / kind.volume().unwrap() / factors.element_product().abs();
            faults
                .check((ratio - 1.0).abs() < 0.08, || format!("{place} by {factors}: {ratio} of the volume"));
            let [plain, stretched] = [&kind, &scaled].map(|geometry| {
                let mut world = space();
                world.spawn(solid(0.0, 0.0, geometry.clone())).unwrap();
                world
            });
            for _ in 0..10 {
                let from = random.vector(1.0).normalize() * 5.0;
                let [expected, hit] = [(&plain, from), (&stretched, from * factors)]
                    .map(|(world, from)| world.query().ray(from, -from).nearest().unwrap().unwrap().fraction);
                faults.check((hit - expected).abs() < 0.02, || {
                    format!("{place} by {factors}: {hit} for {expected}")
                });
            }
        }
    }
    faults.assert_none();
}

#[test]
fn mirrored_ground_still_faces_up() {
    let mut world = World::new();
    let ramp = terrain(&[[0.0, 0.0], [2.0, 1.0], [9.0, 1.0]]).scaled(Vector::ONE.with_x(-2.0)).unwrap();
    world.spawn(solid(0.0, 0.0, ramp)).unwrap();
    let body = world.spawn(crate_at(-10.0, 3.0)).unwrap();
    run(&mut world, 1.5);
    assert_near(position_of(&world, body).y, 1.5, 0.01);
    assert!(ball(1.0).scaled(Vector::ONE.with_x(0.0)).is_err());
}

#[test]
fn odd_shapes_come_to_rest_on_every_ground_and_on_each_other() {
    let grounds = [
        ShapeDef::new(block(60.0, 1.0)).offset(xy(0.0, -0.5)),
        ShapeDef::new(super::super::kinds::ground(30.0)),
        ShapeDef::new(Geometry::half_space(Vector::Y)),
    ];
    let (mut faults, kinds) = (Faults::default(), odd_kinds());
    for (number, ground) in grounds.into_iter().enumerate() {
        let mut world = World::new();
        world.spawn(BodyDef::fixed().shape(ground)).unwrap();
        for (place, kind) in kinds.iter().chain(&kinds).enumerate() {
            let (x, level) = (6.0 * (place % kinds.len()) as f32 - 20.0, (place / kinds.len()) as f32);
            let body = loose(x + 0.3 * level, 1.5 + 2.5 * level, kind.clone())
                .rotation(turn(place as f32 + number as f32));
            world
                .spawn(body.angular_damping(3.0).linear_damping(1.0).user_data((place % kinds.len()) as u64))
                .unwrap();
        }
        run(&mut world, 8.0);
        for body in world.bodies().skip(1) {
            let low =
                kinds[body.user_data() as usize].bounds(body.position(), body.rotation()).unwrap().min.y;
            faults.check(low > -0.01 && body.velocity().length() < 0.05, || {
                format!("{} on ground {number}: at {low}, going {}", body.user_data(), body.velocity())
            });
        }
        super::rollback::assert_survives(&mut world, 1, |world| world.step(DT).unwrap());
    }
    faults.assert_none();
}
