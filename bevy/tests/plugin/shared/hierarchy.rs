//! Parents that move, turn and scale.

use super::*;

#[test]
fn a_collider_covers_just_what_its_global_transform_does_in_the_same_frame() {
    let mut seeded = Seeded(1);
    for case in 0..24 {
        let mut app = space();
        let mut chain = vec![spawn(&mut app, Transform::default())];
        (0..3).for_each(|level| chain.push(spawn(&mut app, (Transform::default(), ChildOf(chain[level])))));
        edit(&mut app, chain[3]).insert(block(2.0, 1.0));
        edit(&mut app, chain[case % 4])
            .insert([RigidBody::Static, RigidBody::Kinematic, RigidBody::Dynamic][case % 3]);
        for _ in 0..3 {
            let moved = chain[seeded.below(4)];
            for entity in [moved, chain[seeded.below(4)]] {
                let scale = Vec3::new(
                    seeded.between(0.5, 2.0) * [1.0, 1.0, -1.0][seeded.below(3)],
                    seeded.between(0.5, 2.0),
                    1.0,
                );
                let place = at(seeded.between(-3.0, 3.0), seeded.between(-3.0, 3.0));
                *transform(&mut app, entity) =
                    place.with_rotation(Quat::from_rotation_z(seeded.between(-3.0, 3.0))).with_scale(scale);
            }
            app.update();
            let global = *app.world().get::<GlobalTransform>(chain[3]).unwrap();
            for (corner, share) in [[1.0, 0.5], [-1.0, 0.5], [1.0, -0.5], [1.0, 0.0], [0.0, -0.5]]
                .into_iter()
                .flat_map(|own| [(own, 0.97), (own, 1.03)])
            {
                let point = global.transform_point(Vec3::new(corner[0], corner[1], 0.0) * share);
                let nearest = physics(&app)
                    .query()
                    .closest_point(xy(point.x, point.y), 9.0)
                    .nearest()
                    .unwrap()
                    .unwrap();
                assert_eq!(nearest.distance <= 0.0, share < 1.0, "case {case}");
            }
        }
    }
}

#[test]
fn a_dynamic_body_under_a_turned_and_scaled_parent_is_drawn_where_it_is() {
    let mut app = yard();
    let parent = spawn(
        &mut app,
        at(3.0, 2.0).with_rotation(Quat::from_rotation_z(0.7)).with_scale(Vec3::new(2.0, 0.5, 1.0)),
    );
    let cargo = spawn(&mut app, (crate_at(2.0, 3.0), ChildOf(parent)));
    for frame in 0..90 {
        if frame == 20 {
            transform(&mut app, parent).translation.x += 10.0;
        }
        app.update();
        let (drawn, position) = (shown(&app, cargo), body(&app, cargo).position());
        assert_near((f64::from(drawn.x) - position.x).hypot(f64::from(drawn.y) - position.y), 0.0, 1e-4);
        assert_eq!(drawn.x > 10.0, frame >= 20);
    }
}

#[test]
fn under_a_moving_body_a_static_one_is_carried_and_a_dynamic_one_is_free() {
    let mut app = space();
    let ship = spawn(&mut app, (crate_at(0.0, 0.0), LinearVelocity(xy(4.0, 0.0))));
    let [mast, buoy] = [(RigidBody::Static, 3.0), (RigidBody::Dynamic, -3.0)]
        .map(|(kind, y)| spawn(&mut app, (kind, ball(0.2), at(0.0, y), ChildOf(ship))));
    run(&mut app, 64);
    assert!(!body(&app, buoy).is_awake());
    assert_near(shown(&app, buoy).x, 0.0, 1e-5);
    assert_near(shown(&app, mast).x, 4.0, 1e-4);
    sync_physics(app.world_mut());
    assert_near(body(&app, mast).position().x, 4.0, 1e-4);
}

#[test]
fn a_collider_changes_bodies_with_its_parent() {
    let mut app = space();
    let [left, right] = [-5.0, 5.0].map(|x| spawn(&mut app, crate_at(x, 0.0)));
    let cargo = spawn(&mut app, (block(1.0, 1.0), at(0.0, 2.0), ChildOf(left)));
    for (parent, x, masses) in
        [(Some(left), -5.0, [2.0, 1.0]), (Some(right), 5.0, [1.0, 2.0]), (None, 0.0, [1.0, 1.0])]
    {
        edit(&mut app, cargo).remove::<ChildOf>();
        parent.into_iter().for_each(|parent| _ = edit(&mut app, cargo).insert(ChildOf(parent)));
        app.update();
        assert_eq!(
            (colliders_at(&mut app, x, 2.0), [left, right].map(|own| body(&app, own).mass())),
            (vec![cargo], masses)
        );
    }
}
