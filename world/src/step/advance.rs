//! Moving the awake bodies and the bounds of their shapes to the end of the step.

use rockslide_broadphase::Move;
use rockslide_jobs::{Team, chunks, each};
use rockslide_solver::{AdvanceChunk, Params, Placement, Twist};

use super::lists_for;
use crate::shape::Refit;
use crate::state::State;
use crate::{BodyEdit, BodyProps, EventLog, MovedEvent, Space};

/// The bodies or shapes that a worker takes at once.
const BLOCK_LEN: usize = 256;

#[derive(Default)]
pub(super) struct Advance<D: Space> {
    /// For each block of bodies: its rows of those that were lost.
    lost: Vec<Vec<u32>>,
    /// For each block of shapes: those that left their fat boxes.
    moves: Vec<Vec<Move<D>>>,
    shape_blocks: usize,
}

crate::memory::heap!(Advance<D> { lost moves });

impl<D: Space> Advance<D> {
    pub fn run(
        &mut self,
        state: &mut State<D>,
        team: &Team,
        params: &Params<D>,
        travel: &[Twist<D>],
        log: &mut EventLog<D>,
    ) {
        let moves = params.dt > 0.0;
        log.moved.resize(if moves { state.bodies.awake.len() } else { 0 }, MovedEvent::default());
        self.shape_blocks = 0;
        if moves {
            self.move_bodies(state, team, params, travel, &mut log.moved);
            self.refit_shapes(state, team, params);
        }
        state.report_placed_bodies(log, moves);
    }

    /// The new fat boxes.
    pub fn moves(&self) -> &[Vec<Move<D>>] {
        &self.moves[..self.shape_blocks]
    }

    fn move_bodies(
        &mut self,
        state: &mut State<D>,
        team: &Team,
        params: &Params<D>,
        travel: &[Twist<D>],
        moved: &mut [MovedEvent<D>],
    ) {
        let awake = &mut state.bodies.awake;
        self.lost.resize_with(travel.len().div_ceil(BLOCK_LEN), Vec::new);
        let parts = (
            chunks(&mut awake.positions, BLOCK_LEN),
            chunks(&mut awake.frames, BLOCK_LEN),
            chunks(&mut awake.masses, BLOCK_LEN),
            chunks(&mut awake.previous, BLOCK_LEN),
            chunks(&mut awake.still_times, BLOCK_LEN),
            chunks(moved, BLOCK_LEN),
            each(&mut self.lost),
        );
        team.for_each_part(
            parts,
            |block, (positions, frames, masses, previous, still_times, moved, lost), _| {
                let rows = block * BLOCK_LEN..block * BLOCK_LEN + moved.len();
                let (travel, velocities, dynamics) =
                    (&travel[rows.clone()], &awake.velocities[rows.clone()], &awake.dynamics[rows.clone()]);
                D::advance(
                    AdvanceChunk {
                        travel,
                        velocities,
                        dynamics,
                        positions,
                        frames,
                        masses,
                        previous,
                        still_times,
                        lost,
                    },
                    params,
                );
                for (row, (event, label)) in moved.iter_mut().zip(&awake.labels[rows]).enumerate() {
                    *event = MovedEvent {
                        body: label.handle,
                        user_data: label.user_data.get(),
                        previous: previous[row],
                        placement: Placement { position: positions[row], rotation: frames[row].rotation },
                        asleep: false,
                    };
                }
            },
        );
    }

    fn refit_shapes(&mut self, state: &mut State<D>, team: &Team, params: &Params<D>) {
        let (awake, frames, margins) =
            (&mut state.shapes.awake, &state.bodies.awake.frames, state.rules.margins());
        self.shape_blocks = awake.len().div_ceil(BLOCK_LEN);
        let parts = (chunks(&mut awake.fat, BLOCK_LEN), each(lists_for(&mut self.moves, self.shape_blocks)));
        team.for_each_part(parts, |block, (fat, moves), _| {
            let rows = block * BLOCK_LEN..block * BLOCK_LEN + fat.len();
            let (owners, body_rows, outlines) =
                (&awake.owners[rows.clone()], &awake.body_rows[rows.clone()], &awake.outlines[rows]);
            moves.clear();
            Refit { owners, body_rows, outlines, fat, frames, margins, moves }.run(params.simd);
        });
    }

    /// Disables and reports the bodies that would have left the world's range. Returns whether any did.
    pub fn disable_lost_bodies(&mut self, state: &mut State<D>, log: &mut EventLog<D>) -> bool {
        for (block, lost) in self.lost.iter_mut().enumerate() {
            for row in lost.drain(..).map(|row| block * BLOCK_LEN + row as usize) {
                state.bodies.awake.velocities[row] = Twist::default();
                log.moved[row].asleep = true;
                log.lost.push((log.moved[row].body, log.moved[row].user_data));
            }
        }
        for &(body, _) in &log.lost {
            let props = state.bodies.info[body.slot].props;
            let disabled = BodyProps { flags: props.flags & !BodyProps::ENABLED, ..props };
            let outcome = state.edit_body(body.slot, BodyEdit::Props(disabled));
            debug_assert!(outcome.is_ok(), "a body's own settings are valid");
        }
        !log.lost.is_empty()
    }
}
