//! Each limit is accepted at its value, and refused just past it.

use super::stage::*;
use super::*;

/// Tries a call on a world with a crate on a floor. Good values must step; bad ones must change nothing.
#[track_caller]
fn check<T: Copy + std::fmt::Debug>(
    name: &str,
    good: &[T],
    bad: &[T],
    call: impl Fn(&mut World, BodyId, T) -> Result<(), Error>,
) {
    let mut start = yard();
    let body = start.spawn(crate_at(0.0, 0.5)).unwrap();
    start.step(DT).unwrap();
    for &value in good {
        let mut world = start.clone();
        assert_eq!(call(&mut world, body, value), Ok(()), "{name} of {value:?}");
        run(&mut world, 0.05);
        assert!(world.bodies().all(|body| body.position().is_finite() && body.kinetic_energy().is_finite()));
    }
    for &value in bad {
        let mut world = start.clone();
        let error = call(&mut world, body, value).expect_err(&format!("{name} of {value:?}"));
        assert!(
            matches!(error, Error::Invalid { .. }) && error.to_string().contains(name),
            "{name}: {error}"
        );
        assert_eq!((world.state_hash(), world.counters().misuse), (start.state_hash(), 1), "{error}");
    }
}

/// The same for a range of `f32`.
#[track_caller]
fn check_range(name: &str, low: f32, high: f32, call: impl Fn(&mut World, BodyId, f32) -> Result<(), Error>) {
    let bad = [low.next_down(), high.next_up(), f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    check(name, &[low, high], &bad, call);
}

#[test]
fn positions_reach_a_million_kilometres() {
    let (good, bad) = ([1e9, -1e9], [1e9f64.next_up(), (-1e9f64).next_down(), f64::NAN, f64::INFINITY]);
    let at = |x: f64| Position::from_array(std::array::from_fn(|axis| if axis == 0 { x } else { 0.0 }));
    check("position", &good, &bad, |world, _, x| world.spawn(crate_at(0.0, 0.0).at(at(x))).map(drop));
    check("position", &good, &bad, |world, body, x| world.body_mut(body)?.teleport(at(x), tilt(0.0)));
    check("point", &good, &bad, |world, body, x| world.body_mut(body)?.apply_force_at(Vector::X, at(x)));
}

#[test]
fn shapes_reach_a_hundred_kilometres() {
    check_range("offset", -1e5, 1e5, |world, body, x| {
        world.add_shape(body, unit_box().offset(xy(x, 0.0))).map(drop)
    });
    let bad = [1e5f32.next_up(), 0.0, -1.0, f32::NAN, f32::INFINITY];
    check("radius", &[1e5, 1e-4], &bad, |world, body, radius| {
        first_shape(world, body).set_geometry(ball(radius))
    });
    check("", &[2e5, 1e-4], &[2e5f32.next_up(), -1.0, f32::NAN], |world, _, size| {
        world.spawn(loose(0.0, 0.0, block(size, 1.0))).map(drop)
    });
    check("anchor", &[1e5], &[1e5f32.next_up(), f32::NAN], |world, body, x| {
        let ground = world.bodies().next().unwrap().id();
        world.add_joint(WeldDef::local(ground, body).frame_a(xy(x, 0.0), tilt(0.0))).map(drop)
    });
}

#[test]
fn speeds_and_spins_reach_a_hundred_thousand() {
    check_range("velocity", -1e5, 1e5, |world, body, x| world.body_mut(body)?.set_velocity(xy(x, 0.0)));
    check_range("velocity", -1e5, 1e5, |world, _, y| {
        world.spawn(crate_at(0.0, 9.0).velocity(xy(0.0, y))).map(drop)
    });
    check_range("angular_velocity", -1e5, 1e5, |world, body, z| {
        world.body_mut(body)?.set_angular_velocity(about_z(z))
    });
    check_range("max_speed", 0.0, 1e5, |world, _, speed| {
        world.set_settings(world.settings().max_speed(speed))
    });
    check_range("max_spin", 0.0, 1e5, |world, body, spin| world.body_mut(body)?.set_max_spin(spin));
}

#[test]
fn masses_and_inertias_are_refused_out_of_range_and_sums_are_clamped() {
    let set = |world: &mut World, body, mass, moment| {
        world.body_mut(body)?.set_mass_properties(MassProperties::new(mass, even_inertia(moment)))
    };
    check_range("mass", 1e-9, 1e12, |world, body, mass| set(world, body, mass, 0.0));
    check_range("inertia", 1e-12, 1e24, |world, body, moment| set(world, body, 1.0, moment));
    for (density, size, mass) in
        [(f32::MAX, 1e5, 1e12), (1e-30, 1e-3, 1e-9), (f32::MAX, 1.0, 1e12), (1e-30, 1.0, 1e-9)]
    {
        let mut world = yard();
        let body =
            world.spawn(loose(0.0, 0.5 * size, ShapeDef::new(block(size, size)).density(density))).unwrap();
        assert_eq!(world.body(body).unwrap().mass(), mass);
        run(&mut world, 1.0);
        assert_near(position_of(&world, body).y, f64::from(0.5 * size), 0.02);
    }
}

#[test]
fn steps_reach_ten_seconds_and_256_substeps() {
    check_range("dt", 0.0, 10.0, |world, _, dt| world.step(dt));
    check("substeps", &[1, 256], &[0, 257], |world, _, count| {
        world.set_settings(world.settings().substeps(count))
    });
    check("extra_substeps", &[0, 255], &[256, u32::MAX], |world, body, count| {
        world.body_mut(body)?.set_extra_substeps(count)
    });
    check("units_per_meter", &[1.0], &[2.0, 0.0, f32::NAN], |world, _, unit| {
        world.set_settings(world.settings().units_per_meter(unit))
    });
}

#[test]
fn casts_reach_1e18() {
    check_range("translation", -1e18, 1e18, |world, _, y| {
        let hit = world.query().ray(xy(5.0, if y > 0.0 { -5.0 } else { 5.0 }), xy(0.0, y)).nearest()?;
        assert_near(hit.unwrap().distance, 4.5, 0.51);
        Ok(())
    });
}

#[test]
fn what_is_not_a_number_is_invalid_everywhere() {
    type Call = fn(&mut World, BodyId, f32) -> Result<(), Error>;
    let calls: [(&str, Call); 17] = [
        ("force", |world, body, x| world.body_mut(body)?.apply_force(xy(x, 0.0))),
        ("torque", |world, body, x| world.body_mut(body)?.apply_torque(about_z(x))),
        ("impulse", |world, body, x| world.body_mut(body)?.apply_impulse(xy(x, 0.0))),
        ("rotation", |world, body, x| world.body_mut(body)?.teleport(xy(0.0, 1.0), tilt(x))),
        ("gravity_scale", |world, body, x| world.body_mut(body)?.set_gravity_scale(x)),
        ("linear_damping", |world, body, x| world.body_mut(body)?.set_linear_damping(x)),
        ("sleep_threshold", |world, body, x| world.body_mut(body)?.set_sleep_threshold(x)),
        ("density", |world, body, x| first_shape(world, body).set_density(x)),
        ("friction", |world, body, x| first_shape(world, body).set_friction(x)),
        ("restitution", |world, body, x| first_shape(world, body).set_restitution(x)),
        ("rolling_resistance", |world, body, x| first_shape(world, body).set_rolling_resistance(x)),
        ("surface_velocity", |world, body, x| first_shape(world, body).set_surface_velocity(belt(x))),
        ("one_way", |world, body, x| first_shape(world, body).set_one_way(Some(xy(x, 0.0)))),
        ("gravity", |world, _, x| world.set_gravity(xy(x, 0.0))),
        ("time_to_sleep", |world, _, x| world.set_settings(world.settings().time_to_sleep(x))),
        ("contact_hertz", |world, _, x| world.set_settings(world.settings().contact_hertz(x))),
        ("field", |world, _, x| world.add_field(FieldDef::toward(xy(0.0, 0.0), x)).map(drop)),
    ];
    for (name, call) in calls {
        check(name, &[0.5], &[f32::NAN, f32::INFINITY, f32::NEG_INFINITY], call);
    }
    check("one_way", &[1.0], &[0.0], |world, body, x| first_shape(world, body).set_one_way(Some(xy(x, 0.0))));
    check("layer", &[31], &[32], |world, body, layer| world.body_mut(body)?.set_layer(layer));
}

#[test]
fn an_absurd_force_harms_no_other_body() {
    let mut world = yard();
    let [pushed, bystander] = [0.0, -5.0].map(|x| world.spawn(crate_at(x, 0.5)).unwrap());
    for _ in 0..30 {
        world.body_mut(pushed).unwrap().apply_force(xy(1e30, 0.0)).unwrap();
        world.step(DT).unwrap();
        assert!(velocity_of(&world, pushed).length() <= 400.1 && world.body(pushed).unwrap().is_enabled());
    }
    assert_near(position_of(&world, bystander).distance(place(-5.0, 0.5)), 0.0, 0.005);
}

#[test]
fn a_body_that_leaves_the_range_is_put_back_disabled_and_reported() {
    let mut world = yard();
    let start = place(1e9 - 1.0, 0.0);
    let runaway = world.spawn(crate_at(0.0, 0.0).at(start).velocity(xy(300.0, 0.0)).user_data(5)).unwrap();
    let bystander = world.spawn(crate_at(0.0, 2.0)).unwrap();
    world.step(DT).unwrap();
    let lost: Vec<_> = world.events().bodies_lost().iter().map(|lost| (lost.body, lost.user_data)).collect();
    assert_eq!(lost, [(runaway, 5)]);
    run(&mut world, 2.0);
    assert!(position_of(&world, runaway) == start && !world.body(runaway).unwrap().is_enabled());
    assert_near(position_of(&world, bystander).y, 0.5, 0.005);
}

#[test]
fn a_stale_id_counts_as_misuse_but_a_second_removal_does_not() {
    let mut world = World::new();
    let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let shape = first_shape(&mut world, body).id();
    assert!(world.despawn(body));
    world.spawn(crate_at(0.0, 0.0)).unwrap();
    let hash = world.state_hash();
    assert!(!world.despawn(body) && !world.remove_shape(shape) && world.counters().misuse == 0);
    assert!(matches!(world.body(body), Err(Error::Stale { .. })));
    assert!(matches!(world.shape_mut(shape), Err(Error::Stale { .. })));
    assert!(matches!(world.add_shape(BodyId::from_bits(u64::MAX), ball(1.0)), Err(Error::Stale { .. })));
    assert_eq!((world.counters().misuse, world.state_hash()), (3, hash));
}
