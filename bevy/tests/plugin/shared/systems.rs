//! Joints, characters, and what breaks.

use super::engine::{FractureDef, HingeDef, PieceDef, SoftBodyDef, StructureDef};
use super::*;

#[test]
fn a_joint_waits_for_its_bodies_and_comes_back_with_them() {
    let mut app = yard();
    let [post, lamp] = [at(0.0, 5.0), at(2.0, 5.0)].map(|place| spawn(&mut app, place));
    let joint = spawn(
        &mut app,
        RevoluteJoint::new(post, lamp).with_local_anchor2(xy(-2.0, 0.0)).with_angle_limits(-0.5, 0.0),
    );
    edit(&mut app, lamp).insert((RigidBody::Dynamic, ball(0.2)));
    for _ in 0..2 {
        edit(&mut app, post).remove::<RigidBody>();
        app.update();
        assert!(physics(&app).joint_id(joint).is_none());
        edit(&mut app, post).insert(RigidBody::Static);
        run(&mut app, 100);
        assert_near(shown(&app, lamp).y, 5.0 - 2.0 * 0.5_f64.sin(), 0.01);
    }
    app.world_mut().get_mut::<RevoluteJoint>(joint).unwrap().angle_limits = Some([-1.0, 0.0]);
    run(&mut app, 100);
    assert_near(shown(&app, lamp).y, 5.0 - 2.0 * 1.0_f64.sin(), 0.01);
}

#[test]
fn each_kind_of_joint_holds_until_it_breaks() {
    let kinds: [fn(&mut EntityWorldMut<'_>, Entity, Entity); 4] = [
        |joint, a, b| _ = joint.insert(FixedJoint::new(a, b).with_local_anchor1(xy(0.0, -2.0))),
        |joint, a, b| _ = joint.insert(DistanceJoint::new(a, b).with_limits(0.0, 2.0)),
        |joint, a, b| _ = joint.insert(PrismaticJoint::new(a, b).with_local_anchor1(xy(0.0, -2.0))),
        |joint, a, b| {
            _ = joint.insert(CustomJoint::new(a, b, |a, b| {
                HingeDef::local(a, b).frame_b(xy(0.0, 2.0), NO_ROTATION)
            }))
        },
    ];
    for kind in kinds {
        let mut app = yard();
        let (post, lamp) =
            (spawn(&mut app, (RigidBody::Static, at(0.0, 6.0))), spawn(&mut app, crate_at(0.0, 4.0)));
        let joint = spawn(&mut app, BreakLimits { force: Some(50.0), torque: None });
        kind(&mut edit(&mut app, joint), post, lamp);
        run(&mut app, 40);
        assert_near(shown(&app, lamp).y, 4.0, 0.01);
        edit(&mut app, lamp).insert(Mass(9.0));
        edit(&mut app, joint).observe(|broken: On<JointBroken>, mut commands: Commands| {
            _ = commands.entity(broken.entity).insert(Name::new("torn"))
        });
        run(&mut app, 90);
        assert!(
            shown(&app, lamp).y < 0.6
                && edit(&mut app, joint).get_components::<(&JointDisabled, &Name)>().is_ok()
        );
    }
}

#[test]
fn a_character_climbs_a_step_jumps_once_and_faces_where_the_game_says() {
    let mut app = yard();
    spawn(&mut app, (block(20.0, 0.3), at(12.0, 0.15)));
    let hero = spawn(&mut app, (CharacterController::default(), Walk(xy(3.0, 0.0)), at(0.0, 1.2)));
    run(&mut app, 96);
    assert!(app.world().get::<CharacterState>(hero).unwrap().is_grounded);
    assert_near(shown(&app, hero).y, 1.22, 0.01);
    app.world_mut().get_mut::<Walk>(hero).unwrap().y = 4.0;
    transform(&mut app, hero).rotation = Quat::from_rotation_y(2.0);
    let heights: Vec<f32> = (0..96).map(|_| (app.update(), shown(&app, hero).y).1).collect();
    assert_near(heights.iter().copied().fold(0.0, f32::max), 1.22 + 0.8, 0.08);
    assert!(heights[60..].iter().all(|height| (height - 1.22).abs() < 0.01));
    assert_near(shown(&app, hero).x, 9.0, 0.3);
    assert_eq!((transform(&mut app, hero).rotation, errors()), (Quat::from_rotation_y(2.0), vec![]));
}

#[test]
fn whatever_breaks_becomes_entities_and_retired_debris_is_despawned() {
    let mut app = yard();
    let part = |level: u8| {
        PieceDef::new(block(0.5, 0.5).geometry().clone()).offset(xy(0.0, 0.25 + 0.5 * f32::from(level)))
    };
    let tower =
        spawn(&mut app, (Structure::from(StructureDef::new((0..6).map(part)).anchor(0)), at(9.0, 0.0)));
    let vase = spawn(&mut app, crate_at(0.0, 3.0));
    app.world_mut().resource_mut::<PhysicsWorld>().set_debris_budget(20).unwrap();
    app.world_mut().commands().entity(vase).fracture(FractureDef::new(7));
    app.world_mut().commands().entity(tower).with_body(|world, id| world.break_bond(id, 3, 4));
    app.world_mut().flush();
    run(&mut app, 90);
    let pieces = |app: &mut App| -> Vec<(Piece, Vec3)> {
        app.world_mut()
            .query::<(&Piece, &Transform)>()
            .iter(app.world())
            .map(|own| (own.0.clone(), own.1.translation))
            .collect()
    };
    let (shards, others): (Vec<_>, Vec<_>) =
        pieces(&mut app).into_iter().partition(|own| own.0.from == Some(vase));
    assert!(
        shards.len() == 7
            && shards.iter().all(|own| !own.0.faces.is_empty() && (0.0..1.0).contains(&own.1.y))
    );
    assert!(others.len() == 1 && others[0].0.from == Some(tower) && others[0].0.parts == [4, 5]);
    app.world_mut().resource_mut::<PhysicsWorld>().set_debris_budget(3).unwrap();
    run(&mut app, 2);
    assert_eq!((pieces(&mut app).len(), physics(&app).counters().bodies, errors()), (3, 5, vec![]));
}

#[test]
fn the_rest_of_the_engine_is_reached_through_the_resource() {
    let mut app = yard();
    let lamp = spawn(&mut app, crate_at(0.0, 4.0));
    app.world_mut().commands().entity(lamp).with_body(|world, id| {
        world.spawn(engine::BodyDef::dynamic().at(xy(9.0, 2.0)).shape(ball(0.5).geometry()))?;
        world.add_soft_body(SoftBodyDef::rope(xy(0.0, 7.0), xy(0.0, 4.6), 6)?.pin(0).anchor(5, id)).map(drop)
    });
    app.world_mut().flush();
    run(&mut app, 90);
    let stray = app.world_mut().query_filtered::<Entity, With<Piece>>().single(app.world()).unwrap();
    assert!(shown(&app, lamp).y > 3.5);
    assert_near(shown(&app, stray).y, 0.5, 0.01);
    app.world_mut().despawn(stray);
    app.update();
    assert_eq!(physics(&app).counters().bodies, 2);
}

#[test]
fn components_serve_the_shapes_of_structures_and_pieces() {
    let mut app = yard();
    let brick = |x: f32| engine::PieceDef::new(block(1.0, 1.0).geometry().clone()).offset(xy(x, 0.0));
    let wall = Structure::from(engine::StructureDef::new([0.0, 1.0].map(brick)));
    let wall = spawn(&mut app, (wall, at(9.0, 0.5), CollisionLayers::new(4, u64::MAX)));
    let vase = spawn(&mut app, (crate_at(0.0, 2.0), GravityScale(0.0)));
    app.world_mut().commands().entity(vase).fracture(engine::FractureDef::new(4));
    app.world_mut().flush();
    run(&mut app, 5);
    assert!(body(&app, wall).shapes().all(|id| physics(&app).shape(id).unwrap().def().category == 4));

    let shards: Vec<_> = app
        .world_mut()
        .query_filtered::<Entity, (With<Piece>, With<GravityScale>)>()
        .iter(app.world())
        .collect();
    shards
        .iter()
        .for_each(|&shard| _ = edit(&mut app, shard).insert((GravityScale(1.0), CollisionLayers::new(0, 0))));
    run(&mut app, 80);
    assert!(
        shards.len() == 4 && shards.iter().all(|&shard| shown(&app, shard).y < -2.0) && errors().is_empty()
    );
}
