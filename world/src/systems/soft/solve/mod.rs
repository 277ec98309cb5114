//! One step of the soft bodies that have the same rate.
//!
//! Particles are cut into tiles, which workers solve side by side. What joins tiles is solved between stages.

mod batch;
mod contact;
mod context;
mod crowd;
mod elastic;
mod envelope;
mod finish;
mod room;
mod seam;
mod shapes;
mod tile;

use std::ops::Range;

pub use batch::Width;
use batch::{Row, row, shift_of};
pub(super) use contact::Lever;
pub(super) use context::{Context, Timing};
use rockslide_core::{MAX_WIDTH, Vector, VectorOf};
use rockslide_jobs::{Team, each, pieces};
use seam::Seam;
pub(super) use shapes::RUN_LEN;
use tile::{Stretch, Tile};

use super::coupling::Proxies;
use super::store::SoftBody;
use super::topology::TILE_LEN;
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::lists_for;
use crate::systems::soft::SoftBodySlot;

/// With fewer constraints than this, a substep is too short to share.
const WORTH_SHARING: usize = 2048;

/// A soft body, taken out of the world for its step.
pub(super) struct Member<D: Space> {
    pub slot: SoftBodySlot,
    pub body: SoftBody<D>,
    pub first_row: u32,
    radius: f32,
    /// How far a particle may stray from its expected path and still have all of its contacts.
    slack: f32,
    /// The velocity of one particle, and the most that any other differs from it.
    velocity: VectorOf<D>,
    stray: f32,
    /// Each particle's share of the spare contacts.
    spare_room: usize,
}

impl<D: Space> Member<D> {
    pub fn new(slot: SoftBodySlot, body: SoftBody<D>) -> Self {
        Self {
            slot,
            body,
            first_row: 0,
            radius: 0.0,
            slack: 0.0,
            velocity: Vector::zero(),
            stray: 0.0,
            spare_room: 0,
        }
    }
}

#[derive(Default)]
pub(super) struct System<D: Space> {
    pub members: Vec<Member<D>>,
    /// The members that may collide. One that collides with itself is paired with itself.
    pub pairs: Vec<[u32; 2]>,
    pub timing: Timing,
    pub proxies: Proxies<D>,
    pub rows: Vec<Row>,
    /// The rows a substep ago.
    previous: Vec<Row>,
    /// What fluids add to the move of each row in each substep of this interval. Empty if none is near.
    pub pushes: Vec<Row>,
    tiles: Vec<Tile<D>>,
    /// The first row of each tile in use, and the end of the last.
    tile_bounds: Vec<u32>,
    seam: Seam<D>,
}

impl<D: Space> System<D> {
    pub fn prepare(&mut self, team: &Team, context: &Context<'_, D>) {
        let particles: usize = self.members.iter().map(|member| member.body.len()).sum();
        for member in &mut self.members {
            context.measure(member);
            member.spare_room = room::SPARE_CONTACTS / particles;
        }
        self.timing = context.timing;
        self.proxies.clear();
        self.pushes.clear();
        self.lay_out();
        let Self { members, pairs, proxies, rows, previous, tiles, tile_bounds, seam, .. } = self;
        let tiles = &mut tiles[..tile_bounds.len() - 1];
        let parts = (each(tiles), pieces(rows, tile_bounds), pieces(previous, tile_bounds));
        team.for_each_part(parts, |_, (tile, rows, previous), _| {
            tile.prepare(context, members, rows, previous)
        });
        seam.prepare(team, context, members, pairs, rows.len());
        seam.couple(context, members, tiles, proxies, rows.len());
    }

    /// Takes some of the step's substeps. The last of them is ended with the next, unless a fluid will read the rows.
    pub fn substeps(&mut self, team: &Team, substeps: Range<u32>) {
        let Self { timing, proxies, rows, previous, pushes, tiles, tile_bounds, seam, .. } = self;
        let is_wet = !pushes.is_empty();
        let tiles = &mut tiles[..tile_bounds.len() - 1];
        let alone = team.alone();
        let team =
            if tiles.iter().map(Tile::constraints).sum::<usize>() < WORTH_SHARING { &alone } else { team };
        for substep in substeps.start..substeps.end + u32::from(is_wet || substeps.end == timing.substeps) {
            let begins = substep < substeps.end;
            if begins {
                let moves = previous.as_flattened_mut().iter_mut().zip(pushes.as_flattened());
                moves.for_each(|(previous, push)| *previous -= push);
            }
            let parts = (each(tiles), pieces(rows, tile_bounds), pieces(previous, tile_bounds));
            team.for_each_part(parts, |_, (tile, rows, previous), _| {
                if substep > if is_wet { substeps.start } else { 0 } {
                    tile.end_substep(timing.width, rows);
                }
                if begins {
                    tile.begin_substep(timing.width, rows, previous);
                }
            });
            if begins {
                seam.solve(timing, (substep + 1) as f32 * timing.share, rows, proxies);
            }
        }
    }

    /// How far the particle in a row has moved, its velocity, and its inverse mass.
    pub fn motion(&self, row: usize) -> (VectorOf<D>, VectorOf<D>, f32) {
        let [now, before] = [&self.rows[row], &self.previous[row]].map(shift_of::<D>);
        (now, (now - before) * (1.0 / self.timing.h), self.rows[row][3])
    }

    /// Accelerates the particle in a row through the coming interval.
    pub fn push(&mut self, place: usize, acceleration: VectorOf<D>) {
        let sum = shift_of::<D>(&self.pushes[place]) + acceleration * (self.timing.h * self.timing.h);
        self.pushes[place] = row::<D>(sum, 0.0);
    }

    /// Moves the members' particles.
    pub fn finish(&mut self, team: &Team, rigid: &Rigid<D>) {
        let Self { members, timing, rows, previous, .. } = self;
        team.for_each_part(each(members), |_, member, _| {
            let first = member.first_row as usize;
            member.finish(rigid, timing, &rows[first..], &previous[first..]);
        });
    }

    /// Gives each member its rows. Small ones share a tile, and large ones have tiles of their own.
    fn lay_out(&mut self) {
        let (mut end, mut room) = (0_usize, 0);
        self.tile_bounds.clear();
        for (number, member) in self.members.iter_mut().enumerate() {
            let len = member.body.len();
            for first in (0..len).step_by(TILE_LEN) {
                let particles = first..len.min(first + TILE_LEN);
                if particles.len() > room {
                    // Tiles are whole registers long.
                    (end, room) = (end.next_multiple_of(MAX_WIDTH / 4), TILE_LEN);
                    self.tile_bounds.push(end as u32);
                    let tile = lists_for(&mut self.tiles, self.tile_bounds.len()).last_mut();
                    tile.into_iter().for_each(|tile| {
                        tile.first_row = end as u32;
                        tile.stretches.clear();
                    });
                }
                if first == 0 {
                    member.first_row = end as u32;
                }
                (end, room) = (end + particles.len(), room - particles.len());
                self.tiles[self.tile_bounds.len() - 1].stretches.push(Stretch { member: number, particles });
            }
        }
        end = end.next_multiple_of(MAX_WIDTH / 4);
        self.tile_bounds.push(end as u32);
        for column in [&mut self.rows, &mut self.previous] {
            column.clear();
            column.resize(end, [0.0; 4]);
        }
    }
}

crate::store::heap::heap!(System<D> { members pairs rows previous pushes tiles seam tile_bounds proxies } uncounted { timing });
