//! State sync, and rewinding a part of the world.

use rockslide_world::base::{BodyId, Error, Rotation as _};
use rockslide_world::{Message, Rewound, with_default_fenv};

use super::convert::Engine;
use super::math::{D, Rotation, Vector};
use super::{Bounds, Snapshot, World};

/// The poses and velocities of some bodies, as a server wrote them with [`World::write_states`].
#[derive(Clone)]
pub struct BodyStates(Message<D>);

impl BodyStates {
    /// Reads untrusted bytes. Those that are damaged or of the other dimension are `Corrupt`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        with_default_fenv(|| Message::from_bytes(bytes).map(Self))
    }

    /// The number of steps that the server's world had taken.
    pub fn steps(&self) -> u64 {
        self.0.steps
    }

    /// The bodies that it names, by ascending slot.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.0.states.iter().map(|state| BodyId(state.body))
    }
}

impl std::fmt::Debug for BodyStates {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("BodyStates")
            .field("steps", &self.steps())
            .field("bodies", &self.0.states.len())
            .finish()
    }
}

/// How [`World::apply_states`] moved a body. To hide the jump, draw the body moved back by a share of it that fades.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Correction {
    /// The body.
    pub body: BodyId,
    /// From where its origin was to where it is. It is zero if only the velocity was wrong.
    pub offset: Vector,
    /// From its old rotation to the new, in world axes.
    pub turn: Rotation,
}

impl World {
    /// The states of some bodies, for [`BodyStates::from_bytes`] on a client.
    ///
    /// Positions are rounded to a millimetre. In 3D an awake body takes about 17 bytes, and one that sleeps 11.
    pub fn write_states(&self, bodies: &[BodyId]) -> Result<Vec<u8>, Error> {
        with_default_fenv(|| self.engine.write_states(bodies))
    }

    /// Does [`write_states`](Self::write_states) for all bodies that are in or next to some bounds, and are not fixed.
    pub fn write_states_within(&self, bounds: Bounds) -> Result<Vec<u8>, Error> {
        with_default_fenv(|| self.engine.write_states_within(bounds.corners()))
    }

    /// Gives bodies the states that a server wrote, and replaces `corrections` with those that changed.
    ///
    /// A body that this world lacks is skipped, and so is one that agrees to within the rounding. The others keep their
    /// contacts. A sleeper is moved asleep, and wakes only if the server's body is awake. No joint of a corrected assembly
    /// breaks in the next 30 steps.
    pub fn apply_states(
        &mut self,
        states: &BodyStates,
        corrections: &mut Vec<Correction>,
    ) -> Result<(), Error> {
        with_default_fenv(|| {
            let corrected = self.engine.apply_states(&states.0)?;
            corrections.clear();
            for (body, old) in corrected {
                let new = self.engine.body(body)?.placement();
                let (offset, turn) = (new.position - old.position, new.rotation * old.rotation.inverse());
                corrections.push(Correction { body, offset: offset.public(), turn: turn.public() });
            }
            Ok(())
        })
    }

    /// After a late input to some bodies: simulates the last frames again for those that it can reach, and keeps all others
    /// as they were computed. The result is close to a full resimulation's but has other bits, so it serves prediction only.
    ///
    /// `frames` are the snapshots saved before each of the last steps, oldest first, from the one that the input is for. All
    /// but the first are rewritten. `advance` makes the edits of the frame that [`steps`](Self::steps) tells, and steps once. It
    /// gets a copy of the world in which the bodies out of reach are disabled, and may be called for a frame several times.
    ///
    /// The whole world is resimulated, exactly, if the input reaches over half of the awake bodies, a soft body or a fluid, if it
    /// changes which bodies, shapes and joints exist, or if `advance` fails without the others.
    ///
    /// Events are then as after a [`restore`](Self::restore). On an error, neither the world nor a frame has changed.
    pub fn rewind_for_prediction<'a>(
        &mut self,
        frames: impl IntoIterator<Item = &'a mut Snapshot>,
        bodies: &[BodyId],
        mut advance: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<Rewound, Error> {
        self.rewind_part(frames.into_iter().collect(), bodies, &mut advance)
    }

    fn rewind_part(
        &mut self,
        frames: Vec<&mut Snapshot>,
        bodies: &[BodyId],
        advance: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<Rewound, Error> {
        let (mut frames, mut lent): (Vec<_>, _) =
            (frames.into_iter().map(|frame| &mut frame.0).collect(), Self::new());
        let mut changed = [Vec::new(), Vec::new()];
        let advance = &mut |sandbox: &mut rockslide_world::World<D>| {
            std::mem::swap(&mut lent.engine, sandbox);
            let outcome = advance(&mut lent);
            std::mem::swap(&mut lent.engine, sandbox);
            outcome
        };
        let rewound = with_default_fenv(|| {
            self.engine.rewind_for_prediction(&mut frames, bodies, advance, changed.each_mut())
        })?;
        let lists = self.events.clear_for_restore(&mut self.spare_events, self.engine.steps());
        lists.into_iter().zip(changed).for_each(|(list, bodies)| list.extend(bodies));
        Ok(rewound)
    }
}
