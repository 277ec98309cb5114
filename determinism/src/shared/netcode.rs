//! Deltas, state sync, regions and a partial rewind.

use super::*;

fn saved(world: &World) -> Snapshot {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot
}

pub fn server_and_client(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    let heap = play.scatter(60, xy(0.0, 4.0), 3.0)?;
    let player = play.world.spawn(crate_at(30.0, 0.5))?;
    play.run(20)?;
    let (base, mut server) = (saved(&play.world), play.world.clone());
    server.explode(ExplosionDef::new(xy(0.0, 0.0), 4.0, 1.0))?;
    server.step(DT)?;
    let (delta, states) = (saved(&server).delta_from(&base), server.write_states(&heap)?);
    play.show((&delta, &states, Snapshot::from_delta(&base, &delta)?.state_hash()));
    play.world.apply_states(&BodyStates::from_bytes(&states)?, &mut Vec::new())?;

    let mut frames = Vec::new();
    for _ in 0..6 {
        frames.push(saved(&play.world));
        play.run(1)?;
    }
    play.world.rewind_for_prediction(&mut frames, &[player], |world| {
        world.body_mut(player)?.apply_force(xy(30.0, 20.0))?;
        world.step(DT)
    })?;
    let middle = Bounds::new(Vector::splat(-12.0), Vector::splat(12.0));
    play.world.pause(middle)?;
    play.run(3)?;
    let region = play.world.unload(middle, &mut Vec::new())?;
    play.run(12)?;
    play.world.load(&region, &mut Vec::new())?;
    play.show(region);
    play.run(20)
}
