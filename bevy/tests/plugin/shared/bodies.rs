//! Bodies, their components and their `Transform`s.

use super::*;

#[test]
fn a_crate_falls_lands_and_then_is_left_alone() {
    let mut app = yard();
    let cargo = spawn(&mut app, crate_at(0.0, 5.5));
    run(&mut app, 32);
    assert_near(shown(&app, cargo).y, 5.5 - 1.25, 0.05);
    assert_near(app.world().get::<LinearVelocity>(cargo).unwrap().y, -5.0, 1e-3);
    run(&mut app, 128);
    let tick = app.world().entity(cargo).get_ref::<Transform>().unwrap().last_changed();
    run(&mut app, 5);
    assert_near(shown(&app, cargo).y, 0.5, 0.01);
    assert!(
        !body(&app, cargo).is_awake()
            && app.world().entity(cargo).get_ref::<Transform>().unwrap().last_changed() == tick
    );
    assert_eq!((errors(), app.world().get::<LinearVelocity>(cargo).unwrap().0), (vec![], Vector::ZERO));
}

#[test]
fn frames_of_any_length_show_even_motion_and_never_disturb_the_simulation() {
    let hashes = [1.0, 0.37, 0.25, 2.5].map(|steps_per_frame| {
        let mut app = app_with(PhysicsPlugin::default(), steps_per_frame);
        let ship = spawn(
            &mut app,
            (
                crate_at(0.0, 0.0),
                GravityScale(0.0),
                LinearVelocity(xy(6.0, 0.0)),
                AngularVelocity(about_z(1.0)),
            ),
        );
        // Game logic in the fixed schedule sees true poses.
        app.add_systems(FixedUpdate, move |physics: Res<PhysicsWorld>, transforms: Query<&Transform>| {
            if let Some(id) = physics.body_id(ship) {
                assert_eq!(
                    transforms.get(ship).unwrap().translation.x,
                    physics.body(id).unwrap().position().x as f32
                );
            }
        });
        let mut places = Vec::new();
        while physics(&app).steps() < 40 {
            app.update();
            places.extend((physics(&app).steps() > 1).then(|| shown(&app, ship).x));
        }
        places.windows(2).for_each(|x| assert_near(x[1] - x[0], f64::from(6.0 * DT * steps_per_frame), 1e-4));
        (physics(&app).steps(), physics(&app).state_hash())
    });
    assert!(hashes.iter().all(|&hash| hash == hashes[0]), "{hashes:?}");
}

#[test]
fn a_changed_transform_teleports_in_whichever_frame_it_is_written() {
    for wait in 0..5 {
        let mut app = app_with(PhysicsPlugin::default(), 0.3);
        let ship = spawn(&mut app, (crate_at(0.0, 0.0), GravityScale(0.0), LinearVelocity(xy(6.0, 0.0))));
        run(&mut app, 20 + wait);
        transform(&mut app, ship).translation.y = 50.0;
        for _ in 0..8 {
            app.update();
            assert_eq!(shown(&app, ship).y, 50.0);
        }
        // What the game did not write goes on as it was.
        let flown = f64::from(6.0 * DT) * physics(&app).steps() as f64;
        assert_near(body(&app, ship).position().x, flown, 1e-5);
        assert_eq!(body(&app, ship).position().y, 50.0);
    }
}

#[test]
fn touching_a_transform_wakes_nothing_and_keeps_a_far_position_exact() {
    let mut app = space();
    let rock = spawn(&mut app, crate_at(3e6, 0.0));
    app.update();
    edit(&mut app, rock).insert(LinearVelocity(xy(1.0, 0.0)));
    run(&mut app, 3);
    edit(&mut app, rock).insert(LinearVelocity(Vector::ZERO));
    run(&mut app, 64);
    transform(&mut app, rock).set_changed();
    app.update();
    assert!(!body(&app, rock).is_awake());
    assert_near(body(&app, rock).position().x, 3e6 + 3.0 / 64.0, 1e-6);
}

#[test]
fn settings_follow_their_components_and_go_with_them() {
    let mut app = space();
    let cargo = spawn(
        &mut app,
        (crate_at(0.0, 0.0), Mass(7.0), LinearDamping(0.5), LockedAxes::ROTATION_LOCKED, Friction::new(0.1)),
    );
    let part = spawn(&mut app, (ball(0.2), Restitution::new(0.9), at(2.0, 0.0), ChildOf(cargo)));
    app.update();
    let material = |app: &App| physics(app).shape(physics(app).shape_id(part).unwrap()).unwrap().material();
    assert_eq!((body(&app, cargo).mass(), body(&app, cargo).def().linear_damping), (7.0, 0.5));
    assert_eq!((material(&app).friction, material(&app).restitution), (0.1, 0.9));
    edit(&mut app, cargo).remove::<(Mass, LinearDamping, Friction)>();
    app.world_mut().get_mut::<Restitution>(part).unwrap().0 = 0.2;
    app.update();
    assert!(body(&app, cargo).mass() < 1.2 && body(&app, cargo).def().linear_damping == 0.0);
    assert_eq!((material(&app).friction, material(&app).restitution), (0.6, 0.2));
}

#[test]
fn forces_act_once_and_constant_ones_always() {
    let mut app = space();
    let [kicked, pushed] =
        [0.0, 9.0].map(|y| spawn(&mut app, (crate_at(0.0, y), Mass(2.0), Forces::default())));
    edit(&mut app, pushed).insert(ConstantForce(xy(4.0, 0.0)));
    let mut forces = app.world_mut().get_mut::<Forces>(kicked).unwrap();
    forces.apply_linear_impulse(xy(6.0, 0.0));
    forces.apply_force(xy(128.0, 0.0));
    run(&mut app, 64);
    assert_near(body(&app, kicked).velocity().x, 4.0, 1e-4);
    assert_near(body(&app, pushed).velocity().x, 2.0, 1e-4);
}

#[test]
fn a_bad_component_is_logged_with_its_entity_and_can_be_mended() {
    let faults: [fn(&mut EntityWorldMut<'_>); 8] = [
        |entity| _ = entity.insert(at(f32::NAN, 0.0)),
        |entity| _ = entity.insert(at(0.0, 9.0).with_scale(Vec3::ZERO)),
        |entity| _ = entity.insert(at(0.0, 9.0).with_rotation(Quat::from_xyzw(0.0, 0.0, f32::NAN, 0.0))),
        |entity| _ = entity.insert(ball(-1.0)),
        |entity| _ = entity.insert(Mass(-3.0)),
        |entity| _ = entity.insert(Friction(f32::INFINITY)),
        |entity| _ = entity.insert(LinearVelocity(Vector::NAN)),
        |entity| _ = entity.insert(Collider::half_space(Vector::Y)),
    ];
    for (fault, is_new) in faults.into_iter().flat_map(|fault| [(fault, false), (fault, true)]) {
        let mut app = yard();
        let cargo = spawn(&mut app, (crate_at(0.0, 9.0), Name::new("cargo")));
        run(&mut app, usize::from(!is_new));
        fault(&mut edit(&mut app, cargo));
        run(&mut app, 4);
        let errors = errors();
        assert!(errors.len() == 1 && errors[0].contains(&format!("{cargo} (cargo)")), "{errors:?}");
        edit(&mut app, cargo).insert((
            crate_at(0.0, 1.0),
            Mass(1.0),
            Friction(0.5),
            LinearVelocity::default(),
        ));
        run(&mut app, 64);
        assert_near(shown(&app, cargo).y, 0.5, 0.01);
    }
}

#[test]
fn small_edits_of_a_lagging_transform_add_to_the_motion_at_any_frame_rate() {
    for steps_per_frame in [0.27, 0.5, 1.07, 2.3] {
        let mut app = app_with(PhysicsPlugin::default(), steps_per_frame);
        app.insert_resource(Gravity(Vector::ZERO));
        let cargo = spawn(&mut app, (crate_at(0.0, 0.0), LinearVelocity(xy(10.0, 0.0))));
        app.add_systems(Update, |time: Res<Time>, mut own: Single<&mut Transform>| {
            own.translation.x += time.delta_secs()
        });
        run(&mut app, (2.0 / DT / steps_per_frame).round() as usize);
        assert_near(shown(&app, cargo).x, 22.0 - 10.0 * f64::from(DT), 0.2);
    }
}

#[test]
fn a_refused_component_stops_no_other_and_is_logged_once() {
    let mut app = yard();
    let cargo = spawn(&mut app, (crate_at(0.0, 0.6), Friction(-1.0), ConstantForce(Vector::NAN)));
    for _ in 0..40 {
        transform(&mut app, cargo).translation.x += 0.01;
        app.update();
    }
    assert_eq!(errors().len(), 2);
    assert_near(shown(&app, cargo).y, 0.5, 0.02);
    edit(&mut app, cargo).insert((Restitution(f32::NAN), CollisionLayers::new(0, 0)));
    run(&mut app, 40);
    assert!(shown(&app, cargo).y < -1.0);

    let wall = spawn(&mut app, (block(1.0, 1.0), at(9.0, 9.0)));
    app.update();
    transform(&mut app, wall).scale = Vec3::ZERO;
    app.update();
    assert!(colliders_at(&mut app, 9.2, 9.2).is_empty());
}
