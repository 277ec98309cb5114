//! A server and two clients that predict their own players, over a link with delay and loss.
//!
//! Each client joins from a snapshot and runs ahead of the server, so that its inputs arrive in time. It does not know what
//! the other player does. When the server's states come, it goes back to their frame, corrects that, and runs forward again.

use std::collections::{BTreeMap, VecDeque};

use rockslide::d3::*;

const DT: f32 = 1.0 / 60.0;
const FRAMES: u64 = 600;
/// In frames: one way, with up to two more of jitter.
const DELAY: u64 = 4;
const LEAD: u64 = DELAY + 3;
/// The frames from one message of the server to the next.
const PERIOD: u64 = 3;
const LOSS_PERCENT: u64 = 10;
/// A client hears of what is this near its player.
const INTEREST: f64 = 10.0;

/// Delivers packets late, out of order or never.
struct Link<T> {
    flying: Vec<(u64, T)>,
    seed: u64,
}

impl<T> Link<T> {
    fn new(seed: u64) -> Self {
        Self { flying: Vec::new(), seed }
    }

    fn send(&mut self, now: u64, packet: T) {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        if (self.seed >> 33) % 100 >= LOSS_PERCENT {
            self.flying.push((now + DELAY + (self.seed >> 50) % 3, packet));
        }
    }

    fn receive(&mut self, now: u64) -> Vec<T> {
        self.flying.extract_if(.., |packet| packet.0 <= now).map(|packet| packet.1).collect()
    }
}

/// The push of a player in each frame.
type Inputs = BTreeMap<u64, Vec3>;

/// The game's rules for a player, which the server and the clients share. One whose input is late keeps the last.
fn steer(world: &mut World, player: BodyId, inputs: &Inputs) -> Result<(), Error> {
    let push = inputs.range(..=world.steps()).next_back().map_or(Vec3::ZERO, |input| *input.1);
    world.body_mut(player)?.apply_force(push)
}

struct Client {
    world: World,
    player: BodyId,
    inputs: Inputs,
    /// The world before each step that the server has yet to confirm.
    frames: VecDeque<Snapshot>,
    up: Link<Inputs>,
    down: Link<Vec<u8>>,
    bytes: usize,
    /// The distances by which its own player was corrected, and those of other bodies.
    corrections: [Vec<f32>; 2],
}

impl Client {
    fn advance(&mut self) -> Result<(), Error> {
        let mut frame = Snapshot::default();
        self.world.save(&mut frame);
        self.frames.push_back(frame);
        steer(&mut self.world, self.player, &self.inputs)?;
        self.world.step(DT)
    }

    /// Heads for a point that circles through the crates.
    fn play(&mut self, phase: f32) -> Result<(), Error> {
        let (body, (sin, cos)) =
            (self.world.body(self.player)?, sin_cos(0.02 * self.world.steps() as f32 + phase));
        let way = Vec3::new(4.0 * cos, 0.0, 2.0 * sin) - body.position().as_vec3() - 0.3 * body.velocity();
        self.inputs.insert(self.world.steps(), way.with_y(0.0).clamp_length_max(1.0) * 600.0);
        self.advance()
    }

    fn reconcile(&mut self, states: &BodyStates) -> Result<(), Error> {
        // A later message has overtaken this one.
        let Some(place) = self.frames.iter().position(|frame| frame.steps() == states.steps()) else {
            return Ok(());
        };
        let (present, mut corrections) = (self.world.steps(), Vec::new());
        self.world.restore(&self.frames[place])?;
        self.frames.clear();
        self.world.apply_states(states, &mut corrections)?;
        for correction in corrections {
            self.corrections[usize::from(correction.body != self.player)].push(correction.offset.length());
        }
        (states.steps()..present).try_for_each(|_| self.advance())
    }
}

fn main() -> Result<(), Error> {
    let mut server = World::new();
    server.spawn(BodyDef::fixed().shape(Geometry::half_space(Vec3::Y)))?;
    for place in 0..150_u8 {
        let cell = Vec3::new((place % 10).into(), (place / 50).into(), (place / 10 % 5).into());
        let wood = ShapeDef::new(Geometry::cuboid(0.5, 0.5, 0.5)).mass(2.0);
        server.spawn(
            BodyDef::dynamic().at(cell * Vec3::new(0.8, 0.5, 0.8) - Vec3::new(3.6, -0.25, 1.6)).shape(wood),
        )?;
    }
    let ball =
        |x: f32| BodyDef::dynamic().at([x, 0.5, 0.0]).shape(ShapeDef::new(Geometry::sphere(0.5)).mass(80.0));
    let players = [server.spawn(ball(7.0))?, server.spawn(ball(-7.0))?];

    let mut snapshot = Snapshot::default();
    server.save(&mut snapshot);
    let welcome = snapshot.to_bytes();
    println!("joining takes {} bytes", welcome.len());
    let mut clients = Vec::new();
    for (seed, player) in (1..).zip(players) {
        let (mut world, (inputs, frames, bytes, corrections)) = (World::new(), Default::default());
        world.restore(&Snapshot::from_bytes(&welcome)?)?;
        let (up, down) = (Link::new(seed), Link::new(9 * seed));
        clients.push(Client { world, player, inputs, frames, up, down, bytes, corrections });
    }

    let mut heard = [Inputs::new(), Inputs::new()];
    for now in 0..FRAMES + LEAD {
        for (client, phase) in clients.iter_mut().zip([0.0, 3.0]) {
            for packet in client.down.receive(now) {
                client.reconcile(&BodyStates::from_bytes(&packet)?)?;
            }
            client.play(phase)?;
            // Each packet repeats the last few inputs, so that a lost one is not missed.
            client
                .up
                .send(now, client.inputs.iter().rev().take(4).map(|(&frame, &push)| (frame, push)).collect());
        }
        for (client, inputs) in clients.iter_mut().zip(&mut heard) {
            inputs.extend(client.up.receive(now).into_iter().flatten());
        }
        if now < LEAD {
            continue;
        }
        players.iter().zip(&heard).try_for_each(|(&player, inputs)| steer(&mut server, player, inputs))?;
        server.step(DT)?;
        for client in clients.iter_mut().filter(|_| server.steps().is_multiple_of(PERIOD)) {
            let center = server.body(client.player)?.position();
            let packet = server.write_states_within(Bounds::new(center - INTEREST, center + INTEREST))?;
            client.bytes += packet.len();
            client.down.send(now, packet);
        }
    }

    for (number, client) in clients.iter().enumerate() {
        println!(
            "client {number} was sent {:.1} kB a second",
            client.bytes as f32 / 1e3 / (FRAMES as f32 * DT)
        );
        for (whose, distances) in ["its player", "other bodies"].iter().zip(&client.corrections) {
            let mean = distances.iter().sum::<f32>() / distances.len().max(1) as f32;
            let (count, worst) = (distances.len(), distances.iter().copied().fold(0.0, f32::max));
            println!(
                "  {count} corrections to {whose}: {:.1} mm on average, {:.0} mm at most",
                1e3 * mean,
                1e3 * worst
            );
        }
    }
    Ok(())
}
