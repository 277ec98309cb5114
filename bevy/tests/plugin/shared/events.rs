//! Collisions, hooks and queries.

use super::*;

#[derive(Resource, Default)]
struct Heard(Vec<(&'static str, Entity)>);

#[test]
fn a_coin_is_taken_in_an_observer_and_its_collision_still_ends() {
    let mut app = yard();
    app.init_resource::<Heard>();
    let player = spawn(&mut app, (RigidBody::Dynamic, at(0.0, 4.0)));
    let feet =
        spawn(&mut app, (ball(0.5), CollidingEntities::default(), CollisionEventsEnabled, ChildOf(player)));
    let coin = spawn(&mut app, (ball(0.2), Sensor, at(0.0, 2.0)));
    edit(&mut app, coin).observe(
        move |touch: On<CollisionStart>, mut commands: Commands, _: SpatialQuery| {
            assert_eq!((touch.collider2, touch.body2), (feet, player));
            commands.entity(touch.collider1).despawn();
        },
    );
    app.add_systems(
        Update,
        |mut starts: MessageReader<CollisionStart>,
         mut ends: MessageReader<CollisionEnd>,
         mut heard: ResMut<Heard>| {
            heard.0.extend(
                ends.read()
                    .map(|end| ("end", end.collider1))
                    .chain(starts.read().map(|start| ("start", start.collider1))),
            );
        },
    );
    run(&mut app, 90);
    let heard = &app.world().resource::<Heard>().0;
    assert!(heard[..2] == [("start", coin), ("end", coin)] && heard.len() == 3, "{heard:?}");
    let touching = app.world().get::<CollidingEntities>(feet).unwrap();
    assert!(touching.len() == 1 && !touching.contains(&coin) && app.world().get_entity(coin).is_err());
}

#[derive(Component)]
struct Ghost;

struct Rules;

impl CollisionHooks for Rules {
    fn filter_pairs(&self, ecs: &World, collider1: Entity, _: Entity) -> bool {
        ecs.get::<Ghost>(collider1).is_none()
    }

    fn modify_contacts(&self, _: &World, _: Entity, _: Entity, contact: &mut engine::PendingContact<'_>) {
        contact.set_friction(0.0);
    }
}

#[test]
fn hooks_and_layers_decide_what_meets() {
    let mut app = yard();
    app.insert_resource(PhysicsHooks::new(Rules));
    let ghost = spawn(&mut app, (crate_at(-9.0, 0.5), Ghost, ActiveCollisionHooks::FILTER_PAIRS));
    let stranger = spawn(&mut app, (crate_at(-6.0, 0.5), CollisionLayers::new(2, 2)));
    let sled = spawn(
        &mut app,
        (crate_at(0.0, 0.5), LinearVelocity(xy(3.0, 0.0)), ActiveCollisionHooks::MODIFY_CONTACTS),
    );
    run(&mut app, 64);
    assert!(shown(&app, ghost).y < -4.0 && shown(&app, stranger).y < -4.0);
    assert_near(shown(&app, sled).x, 3.0, 0.01);
}

#[test]
fn queries_answer_with_entities() {
    let mut app = space();
    let cart = spawn(&mut app, (RigidBody::Kinematic, at(5.0, 0.0)));
    let near = spawn(&mut app, (block(2.0, 2.0), ChildOf(cart)));
    let far = spawn(&mut app, (block(2.0, 2.0), CollisionLayers::new(4, 4), at(9.0, 0.0)));
    app.update();
    let ask = move |query: SpatialQuery| {
        let (all, origin) = (SpatialQueryFilter::default(), Vector::ZERO);
        let first = |filter| {
            query
                .cast_ray(origin, Direction::X, f32::MAX, true, &filter)
                .map(|hit| (hit.entity, hit.body, hit.distance.round()))
        };
        assert_eq!(first(all.clone()), Some((near, cart, 4.0)));
        assert_eq!(first(SpatialQueryFilter::from_excluded_entities([cart])), Some((far, far, 8.0)));
        assert_eq!(first(SpatialQueryFilter::from_mask(4)), Some((far, far, 8.0)));
        assert_near(query.cast_ray(origin, Direction::X, f32::MAX, true, &all).unwrap().distance, 4.0, 1e-4);
        assert_eq!(query.ray_hits(origin, Direction::X, 20.0, true, &all).len(), 2);
        assert_near(
            query.cast_shape(&ball(0.5), origin, NO_ROTATION, Direction::X, f32::MAX, &all).unwrap().distance,
            3.5,
            0.01,
        );
        assert_near(query.project_point(xy(5.0, 4.0), f32::MAX, &all).unwrap().point.y, 1.0, 1e-4);
        assert_eq!(query.shape_intersections(&ball(1.1), xy(7.0, 0.0), NO_ROTATION, &all).len(), 2);
        assert_eq!(query.aabb_intersections(Vector::splat(-4.5), Vector::splat(4.5), &all), [near]);
        assert_eq!(query.cast_ray(Vector::NAN, Direction::X, 1.0, true, &all), None);
    };
    app.world_mut().run_system_once(ask).unwrap();
    assert_eq!(errors().len(), 1);
}

#[test]
fn a_set_of_colliding_entities_may_come_late_and_on_a_body() {
    let mut app = yard();
    let [stand, zone] = [(); 2].map(|()| spawn(&mut app, (block(2.0, 2.0), at(0.0, 1.0))));
    edit(&mut app, zone).insert((Sensor, at(0.0, 3.0)));
    let cargo = spawn(&mut app, (RigidBody::Dynamic, at(0.0, 2.5), children![block(1.0, 1.0)]));
    run(&mut app, 80);
    let mut touching = |change: &dyn Fn(&mut App)| {
        change(&mut app);
        run(&mut app, 2);
        let set = app.world().get::<CollidingEntities>(cargo).unwrap();
        [stand, zone].map(|other| set.contains(&other))
    };
    assert_eq!(touching(&|app| _ = edit(app, cargo).insert(CollidingEntities::default())), [true; 2]);
    assert_eq!(touching(&|app| transform(app, cargo).translation.y = 3.5), [false, true]);
    assert_eq!(touching(&|app| edit(app, zone).despawn()), [false; 2]);
}
