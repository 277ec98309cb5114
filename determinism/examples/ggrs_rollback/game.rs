//! The game: two rolling players shoot at a rope bridge and at stacks of crates.

use std::collections::VecDeque;

use ggrs::{Config, GgrsRequest, PredictRepeatLast};
use rockslide::d2::*;

pub const LEFT: u8 = 1;
pub const RIGHT: u8 = 2;
pub const FIRE: u8 = 4;
pub const GRAB: u8 = 8;

/// More than the frames that a session can roll back.
const SAVES: usize = 16;
const MAX_SHOTS: usize = 12;
const CRATE: u64 = 1;
const SHOT: u64 = 2;

/// The types of a session.
#[derive(Debug)]
pub struct Netcode;

impl Config for Netcode {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    /// The world itself stays in [`Game`], so that its snapshots are reused and saving allocates nothing.
    type State = Rules;
    type Address = usize;
}

/// The game's own state. Ids may be kept here: after a restore, the world hands out the same ones again.
#[derive(Clone, Default)]
pub struct Rules {
    players: Vec<BodyId>,
    ropes: [Option<JointId>; 2],
    shots: VecDeque<BodyId>,
    pub crates_destroyed: u32,
    pub joints_broken: u32,
}

impl Rules {
    /// FNV-1a of the world's hash and these rules, as little-endian 64-bit words. A derived `Hash` would not do: it
    /// writes lengths as `usize`, which is narrower on wasm32, and `std`'s hasher may change with the compiler.
    fn checksum(&self, world_hash: u64) -> u64 {
        let Self { players, ropes, shots, crates_destroyed, joints_broken } = self;
        let counts = [players.len() as u32, shots.len() as u32, *crates_destroyed, *joints_broken];
        let bodies = players.iter().chain(shots).map(|body| body.to_bits());
        // No id has the number 0.
        let ropes = ropes.map(|rope| rope.map_or(0, JointId::to_bits));
        let words = [world_hash].into_iter().chain(counts.map(u64::from)).chain(bodies).chain(ropes);
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        words.flat_map(u64::to_le_bytes).fold(0xCBF2_9CE4_8422_2325, mix)
    }
}

pub struct Game {
    pub world: World,
    pub rules: Rules,
    pub rollbacks: u32,
    pub snapshots: Vec<Snapshot>,
}

impl Game {
    /// `gravel` is the number of pebbles that never sleep, to give the threads some work.
    pub fn new(threads: usize, gravel: u16) -> Result<Self, Error> {
        let mut world = World::with_settings(Settings::default().threads(threads))?;
        let walls = Geometry::chain_loop(&[[-30.0, 0.0], [-30.0, 30.0], [30.0, 30.0], [30.0, 0.0]])?;
        let arena = world.spawn(BodyDef::fixed().shape(walls))?;

        let mut last = arena;
        for plank in 0..12 {
            let x = plank as f32 - 6.0;
            let next =
                world.spawn(BodyDef::dynamic().at([x + 0.5, 5.0]).shape(Geometry::rectangle(1.0, 0.2)))?;
            world.add_joint(HingeDef::new(last, next, [x, 5.0]).break_force(150.0))?;
            last = next;
        }
        world.add_joint(HingeDef::new(last, arena, [6.0, 5.0]))?;

        for x in [-26.0, -16.0, 0.0, 16.0, 26.0] {
            (0..4).try_for_each(|level| spawn_crate(&mut world, [x, level as f32 + 0.5]))?;
        }
        world.spawn(BodyDef::fixed().at([0.0, -20.0]).shape(Geometry::rectangle(100.0, 1.0)))?;
        for pebble in 0..gravel {
            let place = [
                f32::from(pebble % 50) * 0.5 + 0.1 * f32::from(pebble / 50),
                f32::from(pebble / 50) * 0.5 - 19.0,
            ];
            world
                .spawn(BodyDef::dynamic().at(place).can_sleep(false).shape(Geometry::rectangle(0.4, 0.4)))?;
        }
        let player = |x| BodyDef::dynamic().at([x, 0.6]).angular_damping(3.0).shape(Geometry::circle(0.6));
        let players = vec![world.spawn(player(-8.0))?, world.spawn(player(8.0))?];
        Ok(Self {
            world,
            rules: Rules { players, ..Rules::default() },
            rollbacks: 0,
            snapshots: (0..SAVES).map(|_| Snapshot::default()).collect(),
        })
    }

    /// Does what the session asks.
    pub fn serve(&mut self, request: GgrsRequest<Netcode>) -> Result<(), Error> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                self.world.save(&mut self.snapshots[frame as usize % SAVES]);
                cell.save(frame, Some(self.rules.clone()), Some(self.checksum().into()));
            }
            GgrsRequest::LoadGameState { cell, frame } => {
                self.world.restore(&self.snapshots[frame as usize % SAVES])?;
                self.rules = cell.load().expect("a session loads only what it saved");
                self.rollbacks += 1;
            }
            GgrsRequest::AdvanceFrame { inputs } => self.advance([inputs[0].0, inputs[1].0])?,
        }
        Ok(())
    }

    pub fn checksum(&self) -> u64 {
        self.rules.checksum(self.world.state_hash())
    }

    pub fn advance(&mut self, inputs: [u8; 2]) -> Result<(), Error> {
        for (player, buttons) in inputs.into_iter().enumerate() {
            self.control(player, buttons)?;
        }
        self.world.step(1.0 / 60.0)?;

        let events = self.world.events();
        self.rules.joints_broken += events.joints_broken().len() as u32;
        for contact in events.contacts_began() {
            for (target, other) in [(contact.a, contact.b), (contact.b, contact.a)] {
                let is_hit = (target.body_user_data, other.body_user_data) == (CRATE, SHOT)
                    && contact.approach_speed > 8.0;
                if is_hit && self.world.despawn(target.body) {
                    self.rules.crates_destroyed += 1;
                    spawn_crate(
                        &mut self.world,
                        [(self.rules.crates_destroyed * 7 % 40) as f32 - 20.0, 12.0],
                    )?;
                }
            }
        }
        Ok(())
    }

    fn control(&mut self, player: usize, buttons: u8) -> Result<(), Error> {
        let (world, rules) = (&mut self.world, &mut self.rules);
        let (id, held) = (rules.players[player], |button| buttons & button != 0);
        let position = world.body(id)?.position();
        if held(LEFT) != held(RIGHT) {
            world.body_mut(id)?.apply_torque(if held(LEFT) { 8.0 } else { -8.0 })?;
        }
        if held(FIRE) && world.steps() % 10 == 0 {
            // The engine's `sin_cos` has the same bits everywhere, which `f32::sin_cos` has not.
            let (sin, cos) = sin_cos(world.steps() as f32 * 0.37);
            let aim = Vec2::new(cos, 0.6 * sin.abs());
            let shot = BodyDef::dynamic()
                .at(position + aim.as_dvec2())
                .velocity(aim * 40.0)
                .bullet(true)
                .user_data(SHOT);
            rules
                .shots
                .push_back(world.spawn(shot.shape(ShapeDef::new(Geometry::circle(0.15)).density(8.0)))?);
            let spent = rules.shots.len().saturating_sub(MAX_SHOTS);
            world.despawn_batch(rules.shots.drain(..spent));
        }
        if !held(GRAB) {
            rules.ropes[player].take().into_iter().for_each(|rope| _ = world.remove_joint(rope));
        } else if rules.ropes[player].is_none()
            && let Some(hit) = world.query().exclude(id).ray(position, [0.0, 40.0]).nearest()?
        {
            let rope = DistanceDef::new(id, hit.body, position, hit.point)
                .length(0.8 * hit.distance)
                .spring(1.0, 0.5);
            rules.ropes[player] = Some(world.add_joint(rope.collide(true))?);
        }
        Ok(())
    }
}

fn spawn_crate(world: &mut World, position: [f32; 2]) -> Result<(), Error> {
    world
        .spawn(BodyDef::dynamic().at(position).user_data(CRATE).shape(Geometry::rectangle(1.0, 1.0)))
        .map(drop)
}

#[test]
fn the_checksum_does_not_depend_on_the_width_of_usize() {
    let rules = Rules {
        players: [1, 2].map(BodyId::from_bits).into(),
        ropes: [None, Some(JointId::from_bits(4))],
        shots: [BodyId::from_bits(5)].into(),
        crates_destroyed: 7,
        joints_broken: 8,
    };
    // FNV-1a of the 80 bytes of the words 99, 2, 1, 7, 8, 1, 2, 5, 0 and 4.
    assert_eq!(rules.checksum(99), 0xB768_58DD_6323_9B28);
}
