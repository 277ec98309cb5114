//! What a game can do to a body.

use super::stage::*;
use super::*;

#[test]
fn an_impulse_acts_at_once() {
    let mut world = space();
    let body = world.spawn(loose(3.0, 0.0, unit_box().density(2.0))).unwrap();
    let mut body = world.body_mut(body).unwrap();
    body.apply_impulse(xy(4.0, 0.0)).unwrap();
    body.apply_impulse_at(xy(0.0, 2.0), xy(3.5, 0.0)).unwrap();
    assert_eq!(body.velocity(), xy(2.0, 1.0));
    assert_near(z_part(body.angular_velocity()), 3.0, 1e-5);
    body.apply_angular_impulse(about_z(1.0)).unwrap();
    assert_near(z_part(body.angular_velocity()), 6.0, 1e-5);
    assert_near(body.velocity_at(xy(4.0, 0.0)).y, 7.0, 1e-5);
    assert_near(body.kinetic_energy(), 5.0 + 6.0, 1e-4);
}

#[test]
fn forces_add_up_and_last_one_step() {
    let mut world = space();
    let id = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let mut body = world.body_mut(id).unwrap();
    body.apply_force(xy(100.0, 0.0)).unwrap();
    body.clear_forces();
    body.apply_force(xy(20.0, 0.0)).unwrap();
    body.apply_force_at(xy(40.0, 0.0), xy(0.0, 0.5)).unwrap();
    body.apply_torque(about_z(30.0)).unwrap();
    assert_eq!((body.force(), z_part(body.torque()), body.velocity()), (xy(60.0, 0.0), 10.0, Vector::ZERO));
    for _ in 0..2 {
        world.step(DT).unwrap();
        assert_near(velocity_of(&world, id).x, 1.0, 1e-5);
        assert_near(spin_of(&world, id), 1.0, 1e-5);
        assert_eq!(world.body(id).unwrap().force(), Vector::ZERO);
    }
}

#[test]
fn only_dynamic_bodies_take_forces_and_fixed_ones_no_velocity() {
    let mut world = World::new();
    for def in [BodyDef::fixed(), BodyDef::kinematic()] {
        let id = world.spawn(def.shape(unit_box())).unwrap();
        let mut body = world.body_mut(id).unwrap();
        assert!(matches!(body.apply_force(Vector::X), Err(Error::Invalid { .. })));
        assert!(matches!(body.apply_impulse(Vector::X), Err(Error::Invalid { .. })));
        assert_eq!(body.set_velocity(Vector::X).is_ok(), body.kind() == BodyKind::Kinematic);
    }
    assert!(world.spawn(BodyDef::fixed().angular_velocity(about_z(1.0))).is_err());
}

#[test]
fn damping_divides_the_velocity_each_substep() {
    let mut world =
        World::with_settings(space().settings().linear_damping(0.5).angular_damping(1.0)).unwrap();
    let def = crate_at(0.0, 0.0).velocity(xy(10.0, 0.0)).angular_velocity(about_z(10.0));
    let body = world.spawn(def.linear_damping(1.5).angular_damping(2.0)).unwrap();
    run(&mut world, 1.0);
    assert_near(velocity_of(&world, body).x, 10.0 / (1.0 + 2.0 / 240.0f64).powi(240), 1e-3);
    assert_near(spin_of(&world, body), 10.0 / (1.0 + 3.0 / 240.0f64).powi(240), 1e-3);
}

#[test]
fn gravity_scale_and_speed_caps_hold() {
    let mut world = World::new();
    let floating = world.spawn(crate_at(0.0, 0.0).gravity_scale(-0.5)).unwrap();
    let capped =
        world.spawn(crate_at(5.0, 0.0).max_speed(3.0).max_spin(2.0).angular_velocity(about_z(9.0))).unwrap();
    let wild = world.spawn(crate_at(9.0, 0.0).velocity(xy(1e4, 0.0)).angular_velocity(about_z(1e4))).unwrap();
    run(&mut world, 1.0);
    assert_near(velocity_of(&world, floating).y, 5.0, 1e-3);
    assert_near(velocity_of(&world, capped).y, -3.0, 1e-3);
    assert_near(spin_of(&world, capped), 2.0, 1e-3);
    assert_near(velocity_of(&world, wild).length(), 400.0, 0.01);
    assert_near(spin_of(&world, wild), std::f64::consts::FRAC_PI_4 * 240.0, 0.01);
}

#[test]
fn a_locked_axis_yields_to_nothing() {
    let mut world = yard();
    let locks = std::array::from_fn(|axis| axis == 0);
    world.spawn(solid(0.7, 1.0, ball(0.5))).unwrap();
    let on_rail =
        world.spawn(loose(0.0, 3.0, ball(0.5)).locked_translations(locks).velocity(xy(1.0, 0.0))).unwrap();
    let upright = world.spawn(crate_at(5.0, 2.0).rotation(tilt(0.4)).locked_rotations(NO_TURNING)).unwrap();
    world.body_mut(upright).unwrap().apply_angular_impulse(about_z(5.0)).unwrap();
    world.body_mut(on_rail).unwrap().apply_force(xy(500.0, 0.0)).unwrap();
    run(&mut world, 3.0);
    assert_eq!(position_of(&world, on_rail).x, 0.0);
    assert_near(position_of(&world, on_rail).y, 1.0 + 0.51f64.sqrt(), 0.01);
    assert_near(angle_of(&world, upright), 0.4, 1e-6);
    world.body_mut(upright).unwrap().set_locked_rotations(Default::default()).unwrap();
    run(&mut world, 3.0);
    assert_near(angle_of(&world, upright), 0.0, 0.01);
}

#[test]
fn a_moon_keeps_its_orbit() {
    let mut world = space();
    world.add_field(FieldDef::inverse_square(xy(100.0, 0.0), 1000.0)).unwrap();
    let moon = world.spawn(loose(110.0, 0.0, ball(0.5)).velocity(xy(0.0, 10.0))).unwrap();
    for _ in 0..1885 {
        world.step(DT).unwrap();
        assert_near(position_of(&world, moon).distance(place(100.0, 0.0)), 10.0, 0.03);
    }
    assert_near(position_of(&world, moon).distance(place(110.0, 0.0)), 0.0, 0.1);
}

#[test]
fn a_crate_rests_on_the_underside_of_a_planet() {
    let mut world = space();
    world.spawn(solid(0.0, 0.0, ball(10.0))).unwrap();
    let field = world.add_field(FieldDef::toward(xy(0.0, 0.0), 10.0)).unwrap();
    let body = world.spawn(crate_at(0.0, -13.0)).unwrap();
    run(&mut world, 3.0);
    assert_near(position_of(&world, body).y, -10.5, 0.01);
    assert!(!is_awake(&world, body));
    world.set_field(field, FieldDef::toward(xy(0.0, 0.0), -10.0)).unwrap();
    run(&mut world, 1.0);
    assert_near(velocity_of(&world, body).y, -10.0, 0.1);
}

#[test]
fn a_field_acts_on_its_layers_until_it_is_removed() {
    let mut world = space();
    let wind = world.add_field(FieldDef::uniform(xy(2.0, 0.0)).layer_mask(1 << 3)).unwrap();
    let leaf = world.spawn(loose(0.0, 0.0, unit_box().layer(3))).unwrap();
    let stone = world.spawn(crate_at(0.0, 5.0)).unwrap();
    run(&mut world, 1.0);
    assert!(world.remove_field(wind) && !world.remove_field(wind));
    run(&mut world, 1.0);
    assert_near(velocity_of(&world, leaf).x, 2.0, 1e-4);
    assert_eq!(velocity_of(&world, stone), Vector::ZERO);
}

#[test]
fn a_teleport_keeps_the_velocity_and_strikes_nothing_on_the_way() {
    let mut world = space();
    world.spawn(solid(5.0, 0.0, block(1.0, 10.0))).unwrap();
    let body = world.spawn(crate_at(0.0, 0.0).velocity(xy(1.0, 0.0))).unwrap();
    world.step(DT).unwrap();
    world.body_mut(body).unwrap().teleport(xy(10.0, 0.0), tilt(1.0)).unwrap();
    assert_eq!(world.body(body).unwrap().interpolated_pose(0.0).0, place(10.0, 0.0));
    run(&mut world, 1.0);
    assert_near(position_of(&world, body).x, 11.0, 1e-4);
    assert_near(angle_of(&world, body), 1.0, 1e-5);
}

#[test]
fn move_to_reaches_its_pose_in_one_step_or_is_refused() {
    let mut world = World::new();
    let body =
        world.spawn(BodyDef::kinematic().rotation(turn(0.5)).shape(unit_box().offset(xy(2.0, 0.0)))).unwrap();
    world.body_mut(body).unwrap().move_to(xy(1.0, 2.0), tilt(2.5), DT).unwrap();
    world.step(DT).unwrap();
    assert_near(position_of(&world, body).distance(place(1.0, 2.0)), 0.0, 1e-5);
    assert_near(angle_of(&world, body), 2.5, 1e-4);
    let too_far = world.body_mut(body).unwrap().move_to(xy(8.0, 2.0), tilt(0.0), DT);
    assert!(matches!(too_far, Err(Error::Limit { .. })));
    assert_eq!(world.counters().misuse, 0);
}

#[test]
fn a_kinematic_body_pushes_and_is_not_pushed() {
    let mut world = yard();
    let pusher = BodyDef::kinematic().at(xy(-2.0, 0.4)).velocity(xy(1.0, 0.0));
    let pusher = world.spawn(pusher.shape(block(1.0, 2.0))).unwrap();
    let load = world.spawn(loose(0.0, 0.5, unit_box().density(1000.0))).unwrap();
    run(&mut world, 4.0);
    assert_near(position_of(&world, pusher).distance(place(2.0, 0.4)), 0.0, 1e-4);
    assert_near(position_of(&world, load).x, 3.0, 0.02);
}

#[test]
fn a_change_of_kind_keeps_the_ids_and_ends_idle_contacts() {
    let mut world = yard();
    let body = world.spawn(crate_at(0.0, 0.5).velocity(xy(3.0, 0.0))).unwrap();
    let shape = first_shape(&mut world, body).id();
    world.step(DT).unwrap();
    for (kind, began, ended) in [
        (BodyKind::Fixed, 0, 1),
        (BodyKind::Kinematic, 0, 0),
        (BodyKind::Dynamic, 1, 0),
        (BodyKind::Kinematic, 0, 1),
    ] {
        world.body_mut(body).unwrap().set_kind(kind).unwrap();
        assert_near(velocity_of(&world, body).x, 0.0, 1e-3);
        world.step(DT).unwrap();
        let events = world.events();
        assert_eq!(
            (events.contacts_began().len(), events.contacts_ended().len()),
            (began, ended),
            "{kind:?}"
        );
        assert_eq!(world.shape(shape).unwrap().body(), body);
    }
}

#[test]
fn a_disabled_body_is_absent_and_comes_back_as_it_was() {
    let mut world = World::new();
    let body = world.spawn(crate_at(0.0, 0.0).velocity(xy(2.0, 0.0))).unwrap();
    world.body_mut(body).unwrap().set_enabled(false).unwrap();
    let falling = world.spawn(crate_at(0.0, 2.0)).unwrap();
    run(&mut world, 1.0);
    assert!(position_of(&world, falling).y < -2.0);
    assert!(!world.query().ray(xy(-5.0, 0.0), xy(10.0, 0.0)).any().unwrap());
    world.body_mut(body).unwrap().set_enabled(true).unwrap();
    assert!(world.query().ray(xy(-5.0, 0.0), xy(10.0, 0.0)).any().unwrap());
    run(&mut world, 1.0);
    assert_near(position_of(&world, body).x, 2.0, 1e-4);
}

#[test]
fn contacts_cannot_push_a_dominant_body() {
    let mut world = space();
    let king = world.spawn(crate_at(0.0, 0.0).dominance(1).velocity(xy(1.0, 0.0))).unwrap();
    let ram = world
        .spawn(loose(3.0, 0.0, ShapeDef::new(ball(0.5)).density(100.0)).velocity(xy(-5.0, 0.0)))
        .unwrap();
    run(&mut world, 1.0);
    assert_eq!(velocity_of(&world, king), xy(1.0, 0.0));
    assert_near(velocity_of(&world, ram).x, 1.0, 0.05);
}

#[test]
fn mass_is_summed_from_the_shapes() {
    let mut world = World::new();
    let def = loose(0.0, 0.0, unit_box()).shape(unit_box().density(3.0).offset(xy(4.0, 0.0)));
    let body = world.spawn(def.shape(ShapeDef::new(ball(9.0)).sensor(true))).unwrap();
    let mass = world.body(body).unwrap().mass_properties();
    assert_eq!((mass.mass, mass.center), (4.0, xy(3.0, 0.0)));
    assert_near(inertia_about_z(mass.inertia), 4.0 / 6.0 + 9.0 + 3.0, 1e-5);

    let bare = world.spawn(BodyDef::dynamic()).unwrap();
    let mut bare = world.body_mut(bare).unwrap();
    bare.apply_angular_impulse(about_z(1.0)).unwrap();
    assert!(bare.mass() == 1.0 && z_part(bare.angular_velocity()) > 0.0);

    let round = ball(2.0).mass_properties(3.0).unwrap();
    assert_near(round.mass / ball(2.0).volume().unwrap(), 3.0, 1e-6);
    assert_near(inertia_about_z(round.inertia) / round.mass, 4.0 * BALL_INERTIA, 1e-5);
}

#[test]
fn a_mass_override_lasts_until_a_shape_changes() {
    let mut world = space();
    let id = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let stiff = MassProperties::new(5.0, even_inertia(0.0));
    let mut body = world.body_mut(id).unwrap();
    body.set_mass_properties(stiff).unwrap();
    body.apply_impulse_at(xy(10.0, 0.0), xy(0.0, 1.0)).unwrap();
    assert_eq!((body.velocity(), z_part(body.angular_velocity())), (xy(2.0, 0.0), 0.0));
    body.recompute_mass();
    assert_eq!(body.mass(), 1.0);
    body.set_mass_properties(stiff).unwrap();
    first_shape(&mut world, id).set_density(2.0).unwrap();
    assert_eq!(world.body(id).unwrap().mass(), 2.0);
}

#[test]
fn a_body_turns_about_its_centre_of_mass() {
    let mut world = space();
    let id =
        world.spawn(loose(0.0, 0.0, unit_box().offset(xy(2.0, 0.0))).angular_velocity(about_z(3.0))).unwrap();
    run(&mut world, 1.0);
    let body = world.body(id).unwrap();
    assert_near(body.center_of_mass().distance(place(2.0, 0.0)), 0.0, 1e-4);
    assert_near(angle_of(&world, id), 3.0, 1e-3);
    assert_near(body.point_to_local(body.point_to_world(xy(1.0, 2.0))).distance(xy(1.0, 2.0)), 0.0, 1e-6);
    assert_near(body.bounds().max.x, 2.0 + 0.5 * (3f64.sin() - 3f64.cos()), 1e-3);
}

#[test]
fn poses_are_interpolated_for_drawing_around_a_camera() {
    let mut world = space();
    world.spawn(solid(0.0, 0.0, unit_box())).unwrap();
    let def = crate_at(0.0, 0.0).at(place(1e8, 0.0)).velocity(xy(6.0, 0.0)).angular_velocity(about_z(6.0));
    let body = world.spawn(def.user_data(7)).unwrap();
    world.step(DT).unwrap();
    let mut instances = Vec::new();
    world.instances(place(1e8, 0.0), 0.25, &mut instances).unwrap();
    let [instance] = instances[..] else { panic!("{instances:?}") };
    assert_eq!((instance.body, instance.user_data), (body, 7));
    assert_near(instance.position.x, 0.025, 1e-6);
    let drawn = world.spawn(BodyDef::fixed().rotation(instance.rotation)).unwrap();
    assert_near(angle_of(&world, drawn), 0.025, 1e-5);
}

#[test]
fn a_batch_is_spawned_whole_or_not_at_all() {
    let (mut world, mut ids) = (World::new(), Vec::new());
    let mut defs: Vec<_> = (0..10).map(|index| crate_at(2.0 * index as f32, 0.0).user_data(index)).collect();
    world.reserve(100, 100).unwrap();
    world.spawn_batch(&defs, &mut ids).unwrap();
    let hash = world.state_hash();
    defs[9].shapes[0].density = -1.0;
    assert!(world.spawn_batch(&defs, &mut ids).is_err());
    assert_eq!((world.state_hash(), ids.len()), (hash, 10));

    world.edit_bodies(|body| body.set_velocity(xy(body.user_data() as f32, 0.0))).unwrap();
    assert!(ids.iter().zip(0..).all(|(&id, index)| velocity_of(&world, id).x == index as f32));
    assert_eq!(world.despawn_batch(&ids[..4]), 4);
    assert_eq!(world.despawn_batch(&ids), 6);
    let newcomer = world.spawn(&defs[0]).unwrap();
    assert!(world.contains(newcomer) && !ids.iter().any(|&id| world.contains(id)));
}

#[test]
fn a_def_read_back_makes_the_same_body() {
    let shape = unit_box().offset(xy(1.0, 2.0)).rotation(turn(0.3)).friction(0.1).layer(4).one_way(Vector::Y);
    let def = loose(1.0, 2.0, shape).rotation(turn(2.0)).velocity(xy(1.0, 1.0)).dominance(-2).max_speed(9.0);
    let [mut first, mut second] = [World::new(), World::new()];
    let body = first.spawn(&def).unwrap();
    assert_eq!(first.body(body).unwrap().def(), def);
    second.spawn(first.body(body).unwrap().def()).unwrap();
    assert_eq!(first.state_hash(), second.state_hash());
}

#[test]
fn a_body_of_two_thousand_shapes_lands_and_sleeps() {
    let mut world = yard();
    let brick = |index: i32| {
        ShapeDef::new(block(0.2, 0.2)).offset(xy((index % 100) as f32, (index / 100) as f32) * 0.2)
    };
    let wall = (0..2000).map(brick).fold(BodyDef::dynamic().at(xy(0.0, 0.3)), BodyDef::shape);
    let wall = world.spawn(wall).unwrap();
    run(&mut world, 2.0);
    assert_near(position_of(&world, wall).y, 0.1, 0.005);
    assert!(!is_awake(&world, wall));
    assert_eq!(world.body(wall).unwrap().shapes().count(), 2000);
}
