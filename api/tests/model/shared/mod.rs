//! Plays random calls on two worlds that differ in threads, lanes and scratch, and checks them after each.

mod calls;
mod dice;
mod large;
mod saves;

use std::collections::BTreeSet;

pub use dice::Dice;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

pub type Call = (&'static str, fn(&mut World, &mut Dice) -> Result<String, Error>);
/// Adds something around the centre of the dice.
pub type Builder = fn(&mut World, &mut Dice) -> Result<(), Error>;

#[derive(Clone)]
enum Action {
    /// A call, and the seed of its arguments.
    Call(Call, u64),
    Save,
    Restore,
    /// The twin is replaced by its own bytes, or by their delta from the last save.
    Reload,
}

impl std::fmt::Debug for Action {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Call((text, _), seed) => write!(out, "{text} with {seed}"),
            Self::Save => out.write_str("save"),
            Self::Restore => out.write_str("restore"),
            Self::Reload => out.write_str("reload"),
        }
    }
}

/// Any call, the common kinds more often.
fn any_call(dice: &mut Dice) -> Call {
    use calls::*;
    let tables = [
        (SPAWNS, 6),
        (STEPS, 10),
        (WORLD, 3),
        (BODIES, 5),
        (SHAPES, 2),
        (JOINTS, 2),
        (READS, 2),
        (SYSTEMS, 2),
        (TERRAIN, 2),
        (BREAKING, 3),
        (CHARACTERS, 2),
        (SOFT_BODIES, 2),
        (FLUIDS, 2),
        (NETCODE, 2),
        (CALLS, 2),
    ];
    let tables = tables.into_iter().filter(|(table, _)| !table.is_empty());
    let tables: Vec<_> = tables.flat_map(|(table, weight)| std::iter::repeat_n(table, weight)).collect();
    let table = dice.pick(&tables);
    dice.pick(table)
}

fn action() -> impl Strategy<Value = Action> {
    any::<u64>().no_shrink().prop_map(|state| {
        let mut dice = Dice::new(state, 0.0);
        match dice.below(40) {
            0 => Action::Save,
            1 => Action::Restore,
            2 => Action::Reload,
            _ => Action::Call(any_call(&mut dice), dice.state),
        }
    })
}

/// What a game believes from the events alone: the shapes that touch, and those inside sensors.
#[derive(Clone, Default)]
struct Beliefs([BTreeSet<[ShapeId; 2]>; 2]);

impl Beliefs {
    fn hear(&mut self, world: &World) {
        let (Self([touching, inside]), events) = (self, world.events());
        let sorted = |a: Participant, b: Participant| [a.shape.min(b.shape), a.shape.max(b.shape)];
        assert!(
            events.contacts_ended().iter().all(|end| touching.remove(&sorted(end.a, end.b))),
            "an end without a begin"
        );
        assert!(
            events.contacts_began().iter().all(|new| touching.insert(sorted(new.a, new.b))),
            "a second begin"
        );
        assert!(
            events.sensors_left().iter().all(|end| inside.remove(&[end.sensor.shape, end.visitor.shape])),
            "an exit without an entry"
        );
        assert!(
            events.sensors_entered().iter().all(|new| inside.insert([new.sensor.shape, new.visitor.shape])),
            "a second entry"
        );
        assert!(
            touching.iter().chain(&*inside).flatten().all(|&shape| world.contains(shape)),
            "an end is missing"
        );
    }
}

fn play(actions: &[Action], wildness: f32) {
    let settings = [(1, Simd::Portable), (3, Simd::Auto)]
        .map(|(threads, simd)| Settings::default().threads(threads).simd(simd));
    let mut worlds = settings.map(|settings| {
        let mut world = World::with_settings(settings).unwrap();
        world.spawn(floor()).unwrap();
        world
    });
    let (mut beliefs, mut saved) = (Beliefs::default(), None);
    for action in actions {
        let (hash, steps) = (worlds[0].state_hash(), worlds[0].steps());
        match *action {
            Action::Call((text, call), state) => {
                worlds[1].scramble(state);
                let [first, second] =
                    worlds.each_mut().map(|world| call(world, &mut Dice::new(state, wildness)));
                assert_eq!(first, second, "the twins answer differently");
                if first.is_err() || calls::READS.iter().any(|read| read.0 == text) {
                    assert_eq!(worlds[0].state_hash(), hash, "{first:?} changed the world");
                }
                assert!(!first.as_ref().is_ok_and(|answer| answer.contains("NaN")), "{first:?}");
                if worlds[0].steps() > steps {
                    beliefs.hear(&worlds[0]);
                    assert_eq!(worlds[0].events().moved(), worlds[1].events().moved());
                    assert!(
                        wildness > 0.0 || worlds[0].events().bodies_lost().is_empty(),
                        "a tame world blew up"
                    );
                }
            }
            Action::Save => saved = Some((snapshot_of(&worlds[1]), hash, beliefs.clone())),
            Action::Restore => {
                let Some((snapshot, hash, believed)) = &saved else { continue };
                worlds.iter_mut().for_each(|world| world.restore(snapshot).unwrap());
                assert_eq!(worlds[0].state_hash(), *hash);
                beliefs = believed.clone();
            }
            Action::Reload => {
                let own = Snapshot::from_bytes(&snapshot_of(&worlds[1]).to_bytes()).unwrap();
                let base = saved.as_ref().map(|saved| saved.0.clone()).unwrap_or_default();
                let made = Snapshot::from_delta(&base, &own.delta_from(&base)).unwrap();
                worlds[1].restore(if steps % 2 == 0 { &own } else { &made }).unwrap();
            }
        }
        assert_eq!(worlds[0].state_hash(), worlds[1].state_hash(), "the twins differ after {action:?}");
        assert_eq!(worlds[0].audit(), Ok(()), "after {action:?}");
        for body in worlds[0].bodies() {
            assert!(body.position().is_finite() && body.kinetic_energy().is_finite(), "{:?}", body.def());
        }
    }
}

/// Its top is just below where the dice put things.
fn floor() -> BodyDef {
    BodyDef::fixed().at(Vector::Y * -2.5).shape(cuboid(Vector::splat(9000.0).with_y(1.0)))
}

fn snapshot_of(world: &World) -> Snapshot {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot
}

fn number(variable: &str) -> Option<u32> {
    std::env::var(variable).ok().and_then(|text| text.parse().ok())
}

/// One in `rarity` of the cases asked for.
fn cases(rarity: u32) -> u32 {
    number("PROPTEST_CASES").unwrap_or(48).div_ceil(rarity)
}

/// The seeds of so many cases.
fn seeds(rarity: u32) -> impl Iterator<Item = u64> {
    (0..cases(rarity)).map(|case| u64::from(number("MODEL_SEED").unwrap_or(1)) << 32 | u64::from(case))
}

fn check(wildness: f32) {
    let config = Config {
        cases: cases(1),
        rng_seed: RngSeed::Fixed(number("MODEL_SEED").unwrap_or(1).into()),
        failure_persistence: None,
        max_shrink_iters: number("PROPTEST_MAX_SHRINK_ITERS").unwrap_or(600),
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(action(), 1..160), |actions| {
        play(&actions, wildness);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn ordinary_calls_in_any_order_keep_a_world_sound() {
    check(0.0);
}

#[test]
fn extreme_and_invalid_calls_keep_a_world_sound() {
    check(0.03);
}
