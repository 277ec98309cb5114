//! Adding, changing, removing, disabling and despawning, in any order.

use bevy_ecs::entity_disabling::Disabled;

use super::*;

/// Makes one random change among some entities, whose list it keeps.
#[allow(clippy::needless_return, reason = "the other arms have a value")]
pub(super) fn meddle(ecs: &mut World, entities: &mut Vec<Entity>, seeded: &mut Seeded) {
    entities.retain(|&entity| ecs.get_entity(entity).is_ok());
    if entities.len() < 3 || seeded.below(6) == 0 {
        return entities
            .push(ecs.spawn((PhysicsTracked, at(seeded.between(-4.0, 4.0), seeded.between(1.0, 4.0)))).id());
    }
    let [own, other] = [(); 2].map(|()| seeded.below(entities.len()));
    let (earlier, third) = (entities[own.min(other)], entities[own / 2]);
    let mut entity = ecs.entity_mut(entities[own.max(other)]);
    match seeded.below(19) {
        0..3 => entity.insert(
            [RigidBody::Dynamic, RigidBody::Dynamic, RigidBody::Static, RigidBody::Kinematic]
                [seeded.below(4)],
        ),
        3..6 => entity.insert(block(seeded.between(0.3, 1.0), 0.5)),
        6 => entity.remove::<RigidBody>(),
        7 => entity.remove::<(Collider, CharacterController)>(),
        8 if own != other => entity.insert(ChildOf(earlier)),
        9 => entity.remove::<ChildOf>(),
        10 => entity.insert(Disabled),
        11 => entity.insert((Sensor, Friction(0.2))),
        12 | 13 => entity.remove::<(Disabled, Sensor, Friction)>(),
        14 => entity
            .insert(at(seeded.between(-4.0, 4.0), 3.0).with_scale(Vec3::splat(seeded.between(0.7, 1.4)))),
        15 => entity.insert(DistanceJoint::new(earlier, third).with_limits(0.0, 9.0)),
        16 => entity.insert(LinearVelocity(xy(seeded.between(-3.0, 3.0), 1.0))),
        17 if seeded.below(3) == 0 => entity.insert(CharacterController::default()),
        _ => return entity.despawn(),
    };
}

/// What the engine holds, in terms of entities and apart from all motion.
fn census(app: &App, entities: &[Entity]) -> Vec<String> {
    let physics = physics(app);
    let place = |body| entities.iter().position(|&entity| Some(entity) == physics.body_entity(body));
    let describe = |&entity: &Entity| {
        let body = physics.body_id(entity).map(|id| physics.body(id).unwrap());
        let shape = physics.shape_id(entity).map(|id| physics.shape(id).unwrap());
        let shape =
            shape.map(|own| (place(own.body()), own.is_sensor(), own.is_enabled(), own.material().friction));
        let joint = physics.joint_id(entity).map(|id| physics.joint(id).unwrap().bodies().map(place));
        format!(
            "{:?}",
            (body.map(|body| (body.kind(), body.is_enabled(), body.shapes().count())), shape, joint)
        )
    };
    let counts = physics.counters();
    entities
        .iter()
        .map(describe)
        .chain([format!("{:?}", (counts.bodies, counts.shapes, counts.joints, counts.characters))])
        .collect()
}

#[test]
fn the_engine_ends_up_as_the_components_say_however_they_got_there() {
    for seed in 0..40 {
        // One app hears of the changes a few at a time, and the other of all at once.
        let [gradual, sudden] = [true, false].map(|is_gradual| {
            let (mut app, mut seeded, mut entities) = (yard(), Seeded(seed), Vec::new());
            for change in 0..150 {
                meddle(app.world_mut(), &mut entities, &mut seeded);
                run(&mut app, usize::from(is_gradual && change % (1 + seed % 4) == 0));
            }
            app.update();
            physics(&app).audit().unwrap();
            census(&app, &entities)
        });
        assert_eq!(gradual, sudden, "seed {seed}");
    }
}

#[derive(Component)]
struct Odd;

#[test]
fn the_hash_depends_on_neither_entity_ids_nor_the_order_of_queries() {
    let [plain, shuffled] = [false, true].map(|is_shuffled| {
        let mut app = yard();
        let spare: Vec<Entity> =
            (0..if is_shuffled { 500 } else { 0 }).map(|_| spawn(&mut app, ())).collect();
        spare.into_iter().step_by(2).for_each(|entity| _ = app.world_mut().despawn(entity));
        let mut crates = [Entity::PLACEHOLDER; 40];
        for place in (0..40).map(|place| if is_shuffled { place * 7 % 40 } else { place }) {
            crates[place] = spawn(
                &mut app,
                (crate_at((place % 5) as f32 * 0.9, 0.6 + (place / 5) as f32 * 1.1), Forces::default()),
            );
            spawn(&mut app, (ball(0.3), at(0.4, 0.0), ChildOf(crates[place])));
            if is_shuffled && place % 3 == 0 {
                edit(&mut app, crates[place]).insert(Odd);
            }
        }
        app.add_systems(
            FixedUpdate,
            |mut commands: Commands, mut bodies: Query<(Entity, &Transform, &mut Forces)>| {
                for (entity, transform, mut forces) in &mut bodies {
                    forces.apply_force(xy(-transform.translation.x, 0.0));
                    if transform.translation.y < 0.55 {
                        commands.entity(entity).despawn();
                    }
                }
            },
        );
        run(&mut app, 70);
        assert!((5..35).contains(&physics(&app).counters().bodies));
        physics(&app).state_hash()
    });
    assert_eq!(plain, shuffled);
}
