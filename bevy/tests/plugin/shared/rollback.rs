//! Saving and restoring inside the ECS.

use ggrs::{Config, GgrsRequest, PlayerType, PredictRepeatLast, SessionBuilder};

use super::engine::FractureDef;
use super::*;

/// The game's own state: what an entity is, and the frame in which it goes.
#[derive(Component, Clone, Debug, PartialEq)]
struct Fuse(u64);

#[derive(Component, Clone)]
struct Player;

fn game() -> App {
    let mut app = app_with(PhysicsPlugin::manual(), 1.0);
    app.rollback_component::<Fuse>().rollback_component::<Player>();
    spawn(&mut app, (block(60.0, 1.0), at(0.0, -0.5)));
    spawn(&mut app, (Player, CharacterController::default(), at(0.0, 0.92)));
    (0..6).for_each(|level| _ = spawn(&mut app, crate_at(3.0, 0.5 + level as f32)));
    app
}

/// Walks, throws jointed pairs of grenades with parts of their own, and lets those burst or vanish.
fn rules(
    In(input): In<u8>,
    mut commands: Commands,
    physics: Res<PhysicsWorld>,
    player: Single<(&Transform, &mut Walk), With<Player>>,
    fuses: Query<(Entity, &Fuse)>,
) {
    let ((place, mut walk), now) = (player.into_inner(), physics.steps());
    walk.0 = xy(f32::from(input % 4) - 1.0, if input == 7 { 4.0 } else { 0.0 });
    if input.is_multiple_of(5) {
        let [a, b] = [2, 3].map(|height| {
            let grenade =
                (RigidBody::Dynamic, block(0.4, 0.4), LinearVelocity(xy(6.0, 0.0)), Fuse(now + 3 * height));
            commands
                .spawn((
                    grenade,
                    at(place.translation.x, height as f32),
                    children![(ball(0.1), at(0.3, 0.0))],
                ))
                .id()
        });
        commands.spawn((DistanceJoint::new(a, b), Fuse(now + 11)));
    }
    for (entity, _) in fuses.iter().filter(|fuse| fuse.1.0 == now) {
        if now.is_multiple_of(4) && physics.body_id(entity).is_some() {
            commands.entity(entity).fracture(FractureDef::new(3))
        } else {
            commands.entity(entity).despawn()
        }
    }
}

fn advance(app: &mut App, input: u8) {
    app.world_mut().run_system_cached_with(rules, input).unwrap();
    step_physics(app.world_mut(), DT);
}

/// All that the game sees, in an order that does not follow entities.
fn seen(app: &mut App) -> Vec<String> {
    let mut all = app.world_mut().query_filtered::<(Option<&Transform>, Option<&LinearVelocity>, Option<&Fuse>, Has<ChildOf>), With<PhysicsTracked>>();
    let mut seen: Vec<String> = all.iter(app.world()).map(|own| format!("{own:?}")).collect();
    seen.sort();
    seen
}

struct Session;

impl Config for Session {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = PhysicsSnapshot;
    type Address = ();
}

#[test]
fn a_game_with_spawns_and_despawns_passes_the_sync_test_of_ggrs() {
    let builder = SessionBuilder::<Session>::new().with_num_players(1).unwrap().with_check_distance(5);
    let mut session = builder.add_player(PlayerType::Local, 0).unwrap().start_synctest_session().unwrap();
    let (mut app, mut straight, mut seeded) = (game(), game(), Seeded(2));
    for _ in 0..80 {
        let input = seeded.below(12) as u8;
        session.add_local_input(0, input).unwrap();
        for request in session.advance_frame().unwrap() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let snapshot = save_physics(app.world_mut());
                    cell.save(frame, Some(snapshot.clone()), Some(snapshot.state_hash().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    _ = restore_physics(app.world_mut(), &cell.load().unwrap())
                }
                GgrsRequest::AdvanceFrame { inputs } => advance(&mut app, inputs[0].0),
            }
        }
        save_physics(straight.world_mut());
        advance(&mut straight, input);
        assert_eq!(physics(&app).state_hash(), physics(&straight).state_hash());
        assert_eq!(seen(&mut app), seen(&mut straight));
    }
    assert!(physics(&app).counters().bodies > 12 && errors().is_empty());
}

#[test]
fn any_meddling_is_undone_by_a_restore_of_any_earlier_save() {
    for seed in 0..20 {
        let (mut app, mut seeded, mut entities, mut saves) = (game(), Seeded(seed), Vec::new(), Vec::new());
        for _ in 0..30 {
            (0..6).for_each(|_| orders::meddle(app.world_mut(), &mut entities, &mut seeded));
            step_physics(app.world_mut(), DT);
            let (snapshot, before) = (save_physics(app.world_mut()), seen(&mut app));
            step_physics(app.world_mut(), DT);
            saves.push((snapshot, before.len(), physics(&app).state_hash(), entities.clone()));
            if seeded.below(3) == 0 {
                saves.truncate(1 + seeded.below(saves.len()).max(saves.len().saturating_sub(6)));
                let (snapshot, count, next_hash, listed) = saves.last().unwrap();
                let successors = restore_physics(app.world_mut(), snapshot);
                entities = listed.iter().map(|entity| *successors.get(entity).unwrap_or(entity)).collect();
                assert_eq!(seen(&mut app).len(), *count, "seed {seed}");
                step_physics(app.world_mut(), DT);
                assert_eq!(physics(&app).state_hash(), *next_hash, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_restore_spares_what_was_hung_on_an_entity_that_it_despawns() {
    let mut app = game();
    let camera = spawn(&mut app, at(0.0, 1.0));
    let saved = save_physics(app.world_mut());
    let cargo = spawn(&mut app, crate_at(0.0, 30.0));
    edit(&mut app, camera).insert(ChildOf(cargo));
    restore_physics(app.world_mut(), &saved);
    assert!(app.world().get_entity(cargo).is_err() && !edit(&mut app, camera).contains::<ChildOf>());
}
