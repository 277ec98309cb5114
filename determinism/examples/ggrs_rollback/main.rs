//! A small game on the rollback library `ggrs`, played by two bots without a window.
//!
//! `game.rs` is all that a game needs: it saves, restores and steps the world when the session asks.

mod game;
mod link;

use std::error::Error;
use std::time::Duration;

use game::{FIRE, GRAB, Game, LEFT, Netcode, RIGHT};
use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState,
};
use link::Link;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Enough bodies for a step to use its threads.
const GRAVEL: u16 = 400;

fn main() -> Outcome<()> {
    let game = sync_test(1000, |_| {})?;
    println!(
        "sync test: 1000 frames, {} rollbacks, {} crates destroyed",
        game.rollbacks, game.rules.crates_destroyed
    );
    for peer in duel(600)? {
        let (threads, checksum) = (peer.game.world.counters().threads, peer.checksums[600]);
        println!(
            "peer with threads = {threads}: {} rollbacks, checksum {checksum:016x} at frame 600",
            peer.game.rollbacks
        );
    }
    Ok(())
}

/// The finaliser of SplitMix64.
fn scramble(seed: u64) -> u64 {
    let mix = |value: u64, shift: u32, factor: u64| (value ^ value >> shift).wrapping_mul(factor);
    mix(
        mix(
            mix(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15), 30, 0xBF58_476D_1CE4_E5B9),
            27,
            0x94D0_49BB_1331_11EB,
        ),
        31,
        1,
    )
}

/// The buttons that a bot holds. It rests at times, so that things fall asleep.
fn bot(player: usize, frame: i32) -> u8 {
    let buttons = scramble(frame as u64 / 13 * 2 + player as u64) as u8;
    if frame % 300 < 60 { 0 } else { buttons & (LEFT | RIGHT | FIRE | GRAB) }
}

/// Rolls back and simulates again the last 7 frames, at every frame. The session fails if a checksum changes.
fn sync_test(frames: i32, mut watch: impl FnMut(&mut Game)) -> Outcome<Game> {
    let mut session = SessionBuilder::<Netcode>::new().with_check_distance(7).start_synctest_session()?;
    let mut game = Game::new(1, 0)?;
    for frame in 0..frames {
        (0..2).try_for_each(|player| session.add_local_input(player, bot(player, frame)))?;
        session.advance_frame()?.into_iter().try_for_each(|request| game.serve(request))?;
        watch(&mut game);
    }
    Ok(game)
}

struct Peer {
    player: usize,
    session: P2PSession<Netcode>,
    game: Game,
    /// The checksum of each frame, as it was last saved.
    checksums: Vec<u64>,
}

impl Peer {
    fn new(player: usize, threads: usize, link: Link) -> Outcome<Self> {
        let session = SessionBuilder::new()
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            // A busy machine must not look like a lost peer.
            .with_disconnect_timeout(Duration::from_secs(120))
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(1 - player), 1 - player)?
            .start_p2p_session(link)?;
        Ok(Self { player, session, game: Game::new(threads, GRAVEL)?, checksums: Vec::new() })
    }

    fn tick(&mut self) -> Outcome<()> {
        self.session.poll_remote_clients();
        let is_fatal =
            |event: &_| matches!(event, GgrsEvent::DesyncDetected { .. } | GgrsEvent::Disconnected { .. });
        if let Some(event) = self.session.events().find(is_fatal) {
            return Err(format!("{event:?}").into());
        }
        if self.session.current_state() != SessionState::Running {
            std::thread::sleep(Duration::from_millis(1));
            return Ok(());
        }
        self.session.add_local_input(self.player, bot(self.player, self.session.current_frame()))?;
        let requests = match self.session.advance_frame() {
            Err(GgrsError::PredictionThreshold) => return Ok(()),
            requests => requests?,
        };
        for request in requests {
            if let GgrsRequest::SaveGameState { frame, .. } = request {
                self.checksums.truncate(frame as usize);
                self.checksums.push(self.game.checksum());
            }
            self.game.serve(request)?;
        }
        Ok(())
    }
}

/// Plays on one thread against three, over a bad link, until both peers are past rolling back these frames.
fn duel(frames: i32) -> Outcome<[Peer; 2]> {
    let [first, second] = Link::pair();
    let mut peers = [Peer::new(0, 1, first)?, Peer::new(1, 3, second)?];
    while peers
        .iter()
        .any(|peer| peer.session.current_frame() <= frames + peer.session.max_prediction() as i32 + 1)
    {
        peers.iter_mut().try_for_each(Peer::tick)?;
    }
    Ok(peers)
}

#[test]
fn a_thousand_frames_pass_the_sync_test_with_spawns_joints_and_sleep() {
    let mut history = Vec::new();
    let game = sync_test(1000, |game| history.push(game.world.counters())).unwrap();
    assert!(game.rollbacks > 990 && game.rules.crates_destroyed > 0 && game.rules.joints_broken > 0);
    for count in
        [|now: &rockslide::d2::Counters| now.sleeping_islands, |now: &rockslide::d2::Counters| now.joints]
    {
        let changes = || history.windows(2).map(|pair| count(&pair[1]).cmp(&count(&pair[0])));
        assert!(changes().any(|change| change.is_gt()) && changes().any(|change| change.is_lt()));
    }
}

#[test]
fn the_sync_test_notices_a_restore_of_the_wrong_frame() {
    let meddle = |game: &mut Game| {
        if game.world.steps() == 20 {
            game.snapshots.iter_mut().for_each(|snapshot| game.world.save(snapshot));
        }
    };
    let error = sync_test(40, meddle).err().unwrap();
    assert!(matches!(error.downcast_ref(), Some(GgrsError::MismatchedChecksum { .. })), "{error}");
}

#[test]
fn peers_on_a_bad_link_play_the_game_that_a_perfect_one_gives() {
    let (peers, mut offline) = (duel(400).unwrap(), Game::new(1, GRAVEL).unwrap());
    assert!(peers.iter().all(|peer| peer.game.rollbacks > 10));
    for frame in 0..=400 {
        assert!(
            peers.iter().all(|peer| peer.checksums[frame as usize] == offline.checksum()),
            "frame {frame}"
        );
        offline.advance([0, 1].map(|player| bot(player, frame))).unwrap();
    }
}
