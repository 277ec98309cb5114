//! Recording a world and replaying it.

use rockslide_world::base::Error;
use rockslide_world::{self as engine, Divergence, Replayed, with_default_fenv};

use super::math::D;
use super::{Snapshot, World};

/// A world, and every edit, step, hook decision and restore that followed. It replays with no game code.
///
/// Later releases read it too. If their simulation revision differs, they apply it without comparing hashes.
///
/// ```
/// use rockslide::d2::*;
///
/// let (mut world, mut copy) = (World::new(), World::new());
/// world.start_recording();
/// world.spawn(BodyDef::dynamic().shape(Geometry::circle(0.5)))?;
/// world.step(1.0 / 60.0)?;
/// copy.replay(&world.stop_recording().unwrap())?;
/// assert_eq!(copy.state_hash(), world.state_hash());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Recording(engine::Recording<D>);

impl Recording {
    /// Takes untrusted bytes. Ones that are altered, of a newer format or of the other dimension are `Corrupt`.
    /// Ones that stop anywhere after the first snapshot are [cut short](Self::is_cut_short).
    ///
    /// This checks the checksums. Each entry is checked as it is replayed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        with_default_fenv(|| engine::Recording::from_bytes(bytes.to_vec()).map(Self))
    }

    /// Its bytes, which are the same on every target.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    /// A copy of its bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.as_bytes().to_vec()
    }

    /// The number of steps that it holds, those that a restore undid included.
    pub fn steps(&self) -> u64 {
        self.0.summary().steps
    }

    /// Whether it stops without its end, as after a crash. It replays up to its last whole entry.
    pub fn is_cut_short(&self) -> bool {
        self.0.summary().is_cut_short
    }

    /// Replays it in a world of its own. An id or a hash that is not as recorded is `Corrupt`, with the step.
    pub fn verify(&self) -> Result<Replayed, Error> {
        with_default_fenv(|| self.0.replay(None).map(|_| self.0.summary()))
    }

    /// Verifies it, and shows the world as it begins and after each step, those that a restore undid included.
    pub fn for_each_step(&self, mut visit: impl FnMut(&Snapshot)) -> Result<Replayed, Error> {
        with_default_fenv(|| {
            self.0.for_each_step(&mut |snapshot| visit(&Snapshot(snapshot))).map(|()| self.0.summary())
        })
    }

    /// The world just after the step with this number: after the last such step, if restores repeated it.
    /// The number at which the recording began gives its first snapshot. Any other is `Invalid`.
    pub fn seek(&self, step: u64) -> Result<Snapshot, Error> {
        with_default_fenv(|| self.0.seek(step).map(Snapshot))
    }

    /// The first step at which two recordings differ, with the first bodies and fields; `None` if they agree.
    ///
    /// Steps that a restore undid do not count, so peers that rolled back differently can be compared. Nor do
    /// those before both recordings had begun.
    pub fn diff(&self, other: &Self) -> Result<Option<Divergence>, Error> {
        with_default_fenv(|| self.0.diff(&other.0))
    }
}

impl World {
    /// Starts to record from the world as it is, in place of any recording that is running. A clone of the
    /// world does not record.
    pub fn start_recording(&mut self) {
        with_default_fenv(|| self.engine.start_recording());
    }

    /// The bytes of the running recording, or `None` if there is none.
    ///
    /// They only ever grow, and the finished recording starts with them. Append what is new to a file each
    /// frame, and a crash leaves a recording that replays up to there.
    pub fn recorded_bytes(&self) -> Option<&[u8]> {
        self.engine.recorded_bytes()
    }

    /// Ends the running recording and returns it, if there is one.
    pub fn stop_recording(&mut self) -> Option<Recording> {
        self.engine.stop_recording().map(Recording)
    }

    /// Becomes the world at the end of a recording, checking each id and hash on the way. If one is not as
    /// recorded, the error is `Corrupt` and this world is untouched.
    pub fn replay(&mut self, recording: &Recording) -> Result<Replayed, Error> {
        with_default_fenv(|| {
            self.restore(&Snapshot(recording.0.replay(Some(&self.engine))?))?;
            Ok(recording.0.summary())
        })
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Recording").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
