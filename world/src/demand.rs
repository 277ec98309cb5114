//! Giving back the buffers that a world has outgrown, without making a steady or a periodic load allocate.

use crate::space::Space;
use crate::state::State;
use crate::step::{EventLog, Scratch};
use crate::store::heap::Heap;

/// Buffers are released when the load is this many times less than what they grew for.
const SLACK: usize = 4;
/// The buffers of a smaller load are not worth releasing.
const MIN_PEAK: usize = 1024;
/// A load that came back after a release may be periodic, so the next release waits this many steps.
const PATIENCE: u32 = 128;

/// Follows the load of the steps, in rows. Capacities are not state, and neither is this.
#[derive(Default)]
pub(crate) struct Demand {
    /// The greatest load that the buffers may have grown for.
    peak: usize,
    /// The steps for which the load has been far below that, and how many of them a release waits for.
    low_steps: u32,
    patience: u32,
    has_released: bool,
}

impl Demand {
    /// Releases what the step that began with this load has left far too large.
    pub fn end_step<D: Space>(
        &mut self,
        before: Load,
        state: &mut State<D>,
        scratch: &mut Scratch<D>,
        log: &mut EventLog<D>,
    ) {
        // Until edits have shown that they recur, their buffers go in the long step that handled them.
        let load = state.rows() + if self.has_released { before.edits } else { 0 };
        let greatest = load.max(before.rows + before.edits);
        if self.has_released && greatest > self.peak.max(MIN_PEAK) {
            self.patience = PATIENCE;
        }
        self.peak = self.peak.max(greatest);
        if load * SLACK >= self.peak {
            self.low_steps = 0;
        } else if self.peak >= MIN_PEAK {
            self.low_steps += 1;
            if self.low_steps > self.patience {
                *scratch = Scratch::default();
                state.rigid.forget_plan();
                state.shrink();
                log.rigid.release();
                // The events of this step are still held, so the next may release again.
                (self.peak, self.has_released) = (greatest, true);
            }
        }
    }
}

/// What a step has to work on.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    rows: usize,
    edits: usize,
}

impl<D: Space> State<D> {
    pub fn step_load(&self) -> Load {
        Load { rows: self.rows(), edits: self.rigid.edited_shapes().len() }
    }

    fn rows(&self) -> usize {
        self.rigid.rows() + self.systems.rows()
    }
}
