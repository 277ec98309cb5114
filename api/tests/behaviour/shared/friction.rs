//! Friction holds what should stay, and adds no energy.

use super::stage::*;
use super::*;

#[test]
fn a_lopsided_body_sleeps_where_it_lies() {
    let (mut faults, mut random) = (Faults::default(), Seeded(1));
    for case in 0..24 {
        let (mut world, size) = (yard(), [0.3, 1.0, 5.0][case % 3]);
        let (along, density) = (random.between(0.25, 0.4), random.between(4.0, 30.0));
        let head =
            ShapeDef::new(block(0.2 * size, 0.2 * size)).offset(xy(along, 0.13) * size).density(density);
        let hammer = world.spawn(loose(0.0, 0.03 * size, slab(size, 0.06 * size, 0.3 * size)).shape(head));
        let hammer = hammer.unwrap();
        run(&mut world, 3.0);
        let moved = position_of(&world, hammer).distance(place(0.0, 0.03 * f64::from(size)));
        faults.check(moved < 0.002 && !is_awake(&world, hammer), || format!("case {case}: moved {moved}"));
    }
    faults.assert_none();
}

#[test]
fn friction_only_slows_a_lopsided_body() {
    let (mut faults, mut random) = (Faults::default(), Seeded(2));
    for case in 0..24 {
        let mut world = yard();
        let head = ShapeDef::new(block(0.2, 0.2)).offset(xy(0.3, 0.13)).density(random.between(4.0, 30.0));
        let hammer = world.spawn(loose(0.0, 0.03, slab(1.0, 0.06, 0.3)).shape(head)).unwrap();
        run(&mut world, 0.3);
        let push = random.vector(1.5) * (Vector::ONE - Vector::Y);
        world.body_mut(hammer).unwrap().set_velocity(push).unwrap();
        let energy = |world: &World| world.body(hammer).unwrap().kinetic_energy();
        let start = energy(&world);
        for step in 0..60 {
            world.step(DT).unwrap();
            let left = energy(&world) / start;
            faults.check(left < 1.0, || format!("case {case}, step {step}: {left} times its energy"));
        }
        faults.check(energy(&world) < 1e-4 * start, || format!("case {case} still moves"));
    }
    faults.assert_none();
}

#[test]
fn a_crate_keeps_its_place_on_ground_that_turns() {
    let mut faults = Faults::default();
    for (spin, out, size) in [(1.0f32, 2.0, 1.0), (-0.4, 20.0, 2.0), (3.0, 0.4, 0.2), (-1.5, 1.5, 0.5)] {
        for (ground_first, is_driven) in [(true, true), (false, true), (true, false)] {
            let mut world = World::with_settings(Settings::default().sleep(false)).unwrap();
            let ground = if is_driven { BodyDef::kinematic() } else { BodyDef::dynamic().gravity_scale(0.0) };
            let ground = ground
                .at(xy(0.0, -0.1 * size))
                .shape(ShapeDef::new(block(3.0 * out, 0.2 * size)).density(1e8));
            let mut defs = [ground, loose(out, 0.5 * size, block(size, size))];
            defs.rotate_left(usize::from(!ground_first));
            let mut bodies = defs.map(|def| world.spawn(def).unwrap());
            bodies.rotate_left(usize::from(!ground_first));
            let [ground, rider] = bodies;
            let mut places = Vec::new();
            for step in 0..900 {
                world.body_mut(ground).unwrap().set_angular_velocity(ride(spin, step as f32 * DT)).unwrap();
                world.step(DT).unwrap();
                places.push(world.body(ground).unwrap().point_to_local(position_of(&world, rider)));
            }
            let outward = (places[899].length() - places[120].length()) / out;
            // A step falls short of its arc by the share (w dt)^2 / 6, which adds up over 13 s.
            let allowed = 0.001 + 13.0 * spin.abs() * (spin * DT).powi(2) / 6.0;
            let drift = (places[899] - places[120]).length() / out;
            faults.check(outward.abs() < 0.001 && drift < allowed, || {
                format!("{spin} rad/s, {out} m, {is_driven}: drifted {drift}, {outward} outward")
            });
        }
    }
    faults.assert_none();
}
