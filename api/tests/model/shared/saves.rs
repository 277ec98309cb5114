//! Every world that the API can reach loads from its own bytes, however extreme its values.

#[allow(dead_code, reason = "the behaviour tests use the rest")]
#[path = "../../behaviour/shared/rollback/format.rs"]
mod format;

use super::*;

/// Factors on all of a call's numbers, so that whole shapes, speeds and masses are extreme together.
const SCALES: [f32; 12] = [1e-38, 1e-24, 1e-12, 1e-6, 1e-3, 30.0, 1e3, 1e4, 5e4, 1e9, 1e12, 1e29];
const COORDINATES: [f64; 6] = [6e3, 9e4, 1e7, 6e8, -6e8, 1e9 - 2.0];

fn check_loads(world: &World) -> Result<(), Error> {
    let bytes = snapshot_of(world).to_bytes();
    assert_eq!(Snapshot::from_bytes(&bytes)?.state_hash(), world.state_hash());
    Snapshot::from_bytes(&format::of_another_revision(&bytes)).map(drop)
}

/// Makes extreme calls, and returns the first after which the world is refused.
fn play(seed: u64) -> Result<(), String> {
    let mut chooser = Dice::new(seed, 0.0);
    let unit = chooser.pick(&[1.0, 1.0, 1.0, 1e-3, 1e4]);
    let mut world = World::with_settings(Settings::default().threads(1).units_per_meter(unit)).unwrap();
    world.start_recording();
    world.spawn(floor()).unwrap();
    let far = Position::X * chooser.pick(&COORDINATES);
    for number in 0..120 {
        let (text, call) = any_call(&mut chooser);
        let mut dice = Dice::new(chooser.state, chooser.pick(&[0.0, 0.0, 0.05, 0.3]));
        dice.scale = if chooser.chance(0.3) { chooser.pick(&SCALES) } else { 1.0 };
        dice.center = chooser.pick(&[Position::ZERO, Position::ZERO, Position::ZERO, far, -far]);
        let hash = world.state_hash();
        if call(&mut world, &mut dice).is_ok() && world.state_hash() != hash {
            check_loads(&world).map_err(|error| format!("call {number}, {text}: {error}"))?;
        }
    }
    let (recording, mut replayed) = (world.stop_recording().unwrap(), World::new());
    let outcome =
        Recording::from_bytes(recording.as_bytes()).and_then(|recording| replayed.replay(&recording));
    outcome.map_err(|error| format!("the recording: {error}"))?;
    assert_eq!(replayed.state_hash(), world.state_hash());
    Ok(())
}

#[test]
fn every_world_that_calls_can_reach_loads_from_its_own_bytes() {
    let faults: Vec<String> =
        seeds(2).filter_map(|seed| Some(format!("seed {seed:#x}: {}", play(seed).err()?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn geometry_of_any_size_that_a_world_accepts_loads() {
    let (mut world, mut dice) = (World::new(), Dice::new(1, 0.0));
    for quarter_decades in -180..24 {
        dice.scale = 10f64.powf(f64::from(quarter_decades) / 4.0) as f32;
        for _ in 0..6 {
            // A refusal is as good, so long as it comes now.
            _ = dice
                .geometry()
                .and_then(|geometry| world.spawn(BodyDef::fixed().enabled(false).shape(geometry)));
        }
    }
    assert!(world.bodies().count() > 300);
    check_loads(&world).unwrap();
}
