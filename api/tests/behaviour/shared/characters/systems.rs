//! Characters among the world's other systems.

use super::*;

#[test]
fn character_enters_and_leaves_a_sensor() {
    let zone = BodyDef::fixed().at(xy(2.0, 1.0)).shape(ShapeDef::new(block(1.0, 1.0)).sensor(true));
    let (mut game, mut seen) = (Game::among([floor(), zone]), Vec::new());
    for _ in 0..80 {
        game.walk_grounded(3.0, DT);
        let (events, x) = (game.world.events(), game.hero().position().x);
        seen.extend(
            events.sensors_entered().iter().map(|_| x).chain(events.sensors_left().iter().map(|_| -x)),
        );
    }
    assert_eq!(seen.len(), 2);
    assert_near(seen[0], 1.1, 0.06);
    assert_near(seen[1], -2.9, 0.06);
}

#[test]
fn character_continues_from_bytes_and_replays_from_a_recording() {
    let lift = BodyDef::kinematic().at(xy(0.0, -0.25)).velocity(xy(0.2, 0.3)).shape(block(9.0, 0.5));
    let mut game = Game::among([lift, crate_at(1.5, 0.5)]);
    game.world.start_recording();
    game.walk(2.0, 0.4);
    game.hero_mut().set_crouching(true).unwrap();
    // A push is pending when the snapshot is taken.
    game.hero_mut().move_by(xy(0.05, 0.0)).unwrap();
    let (mut snapshot, mut twin) = (Snapshot::default(), Game { world: World::new(), ..game.clone() });
    game.world.save(&mut snapshot);
    twin.world.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
    for game in [&mut game, &mut twin] {
        game.world.step(DT).unwrap();
        game.world.add_character(CharacterDef::new(xy(-3.0, 1.2))).unwrap();
        game.walk(2.0, 0.3);
        game.world.audit().unwrap();
    }
    assert_eq!(twin.world.state_hash(), game.world.state_hash());
    let mut replayed = World::new();
    replayed.replay(&game.world.stop_recording().unwrap()).unwrap();
    assert_eq!(replayed.state_hash(), game.world.state_hash());
}
