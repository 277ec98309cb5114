//! Moving the awake bodies and the bounds of their shapes to the end of the step.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rockslide_broadphase::Move;
use rockslide_jobs::{Team, chunks, each};
use rockslide_solver::{AdvanceChunk, Params, Placement, Twist};

use crate::rigid::shape::Refit;
use crate::rigid::{BodyEdit, BodyProps, MovedEvent, Rigid, RigidEvents};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, lists_for};

/// The bodies or shapes that a worker takes at once.
const BLOCK_LEN: usize = 256;

#[derive(Default)]
pub(super) struct Advance<D: Space> {
    /// For each block of bodies: its rows of those that were lost.
    lost: Vec<Vec<u32>>,
    lost_rows: Vec<u32>,
    /// For each block of shapes: those that left their fat boxes.
    moves: Vec<Vec<Move<D>>>,
    shape_blocks: usize,
}

crate::store::heap::heap!(Advance<D> { lost lost_rows moves shape_blocks });

impl<D: Space> Advance<D> {
    pub fn run(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        params: &Params<D>,
        delta_poses: &[Twist<D>],
        log: &mut RigidEvents<D>,
    ) {
        let moves = params.dt > 0.0;
        log.moved.resize(if moves { rigid.bodies.awake.len() } else { 0 }, MovedEvent::default());
        self.shape_blocks = 0;
        if moves {
            self.move_bodies(rigid, team, params, delta_poses, &mut log.moved);
            self.refit_shapes(rigid, team, params);
        }
        rigid.report_placed_bodies(log, moves);
    }

    /// The new fat boxes.
    pub fn moves(&self) -> &[Vec<Move<D>>] {
        &self.moves[..self.shape_blocks]
    }

    fn move_bodies(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        params: &Params<D>,
        delta_poses: &[Twist<D>],
        moved: &mut [MovedEvent<D>],
    ) {
        let awake = &mut rigid.bodies.awake;
        self.lost.resize_with(delta_poses.len().div_ceil(BLOCK_LEN), Vec::new);
        let parts = (
            chunks(&mut awake.positions, BLOCK_LEN),
            chunks(&mut awake.frames, BLOCK_LEN),
            chunks(&mut awake.inverse_masses, BLOCK_LEN),
            chunks(&mut awake.previous, BLOCK_LEN),
            chunks(&mut awake.still_times, BLOCK_LEN),
            chunks(moved, BLOCK_LEN),
            each(&mut self.lost),
        );
        team.for_each_part(
            parts,
            |block, (positions, frames, inverse_masses, previous, still_times, moved, lost), _| {
                let rows = block * BLOCK_LEN..block * BLOCK_LEN + moved.len();
                let (delta_pose, velocities, dynamics) = (
                    &delta_poses[rows.clone()],
                    &awake.velocities[rows.clone()],
                    &awake.dynamics[rows.clone()],
                );
                D::advance(
                    AdvanceChunk {
                        delta_pose,
                        velocities,
                        dynamics,
                        positions,
                        frames,
                        inverse_masses,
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

    fn refit_shapes(&mut self, rigid: &mut Rigid<D>, team: &Team, params: &Params<D>) {
        let (awake, frames, margins) =
            (&mut rigid.shapes.awake, &rigid.bodies.awake.frames, rigid.settings.margins());
        let (sectors, has_crossed) = (&rigid.shapes.sectors, AtomicBool::new(false));
        self.shape_blocks = awake.len().div_ceil(BLOCK_LEN);
        let parts = (chunks(&mut awake.fat, BLOCK_LEN), each(lists_for(&mut self.moves, self.shape_blocks)));
        team.for_each_part(parts, |block, (fat, moves), _| {
            let rows = block * BLOCK_LEN..block * BLOCK_LEN + fat.len();
            let (owners, body_rows, outlines) =
                (&awake.owners[rows.clone()], &awake.body_rows[rows.clone()], &awake.outlines[rows]);
            moves.clear();
            if (Refit { owners, body_rows, outlines, fat, sectors, frames, margins, moves }).run(params.simd)
            {
                has_crossed.store(true, Relaxed);
            }
        });
        if has_crossed.into_inner() {
            self.moves()
                .iter()
                .flatten()
                .for_each(|shift| rigid.shapes.set_fat(ShapeSlot::new(shift.shape), shift.fat));
        }
    }

    /// Disables and reports the bodies that would have left the world's range, and those in the rows that the
    /// solver lost. Returns whether there were any.
    pub fn disable_lost_bodies(
        &mut self,
        rigid: &mut Rigid<D>,
        overflowed: &[u32],
        log: &mut RigidEvents<D>,
    ) -> bool {
        self.lost_rows.extend(overflowed);
        for (start, lost) in (0..).step_by(BLOCK_LEN).zip(&mut self.lost) {
            self.lost_rows.extend(lost.drain(..).map(|row| start + row));
        }
        self.lost_rows.sort_unstable();
        self.lost_rows.dedup();
        for row in self.lost_rows.drain(..).map(|row| row as usize) {
            rigid.bodies.awake.velocities[row] = Twist::default();
            log.moved[row].asleep = true;
            log.lost.push((log.moved[row].body, log.moved[row].user_data));
        }
        for &(body, _) in &log.lost {
            let props = rigid.bodies.info[BodySlot::of(body)].props;
            let disabled = BodyProps { flags: props.flags & !BodyProps::ENABLED, ..props };
            let outcome = rigid.edit_body(BodySlot::of(body), BodyEdit::Props(disabled));
            debug_assert!(outcome.is_ok(), "a body's own settings are valid");
        }
        !log.lost.is_empty()
    }
}
