//! The substeps of a step, and the searches between them.

use bytemuck::{cast_slice, cast_slice_mut};
use rockslide_core::{Dim, Lanes, Vector};
use rockslide_jobs::{Team, chunks, each};

use super::{BLOCK_LEN, GROUP_LEN, GROUPS_PER_BLOCK, Motion, Pool, Shared};
use crate::forces::Forces;
use crate::material::Mixture;
use crate::mover::Spatial;
use crate::neighbours::Search;
use crate::sites::{Foresight, Outline};
use crate::stress::Stresses;
use crate::tension::{Facings, Pulls};
use crate::tuning::{MAX_ROUND, MIN_ROUND, REALIGN_TOLERANCE, ROUND_TRAVEL};
use crate::walls::{Surroundings, WallSearch, lift_from_seats};

impl<D: Dim> Pool<D> {
    /// Takes some of the step's substeps.
    pub fn substeps(&mut self, team: &Team, surroundings: &impl Surroundings<D>, count: u32) {
        let is_general = self.table.len() > 1 || !self.shears.is_empty() || !self.facings.is_empty();
        for _ in 0..count {
            if self.done == self.round_end {
                let len = self.round_len();
                (self.round_start, self.round_end) = (self.done, self.done + len);
                self.find_walls(team, surroundings, len as f32 * self.pace.substep, true);
                self.find_neighbours(team);
                let (count, mixture) =
                    (self.block_count(), Mixture { table: &self.table, kinds: &self.kinds });
                for (first, block) in (0..).step_by(BLOCK_LEN).zip(&self.blocks[..count]) {
                    block.walls.wet_seats((first, mixture), &mut self.movers);
                }
            }
            if is_general {
                self.substep::<true>(team)
            } else {
                self.substep::<false>(team)
            }
            self.done += 1;
            if self.done == self.round_end {
                self.end_round();
            }
        }
    }

    /// Before the contacts go, the movers take the blows of the last substep, in one that lasts no time.
    fn end_round(&mut self) {
        let count = self.block_count();
        let Self { blocks, movers, pressures, .. } = self;
        let (motions, mixture) = (
            cast_slice_mut::<_, Motion<D>>(&mut self.motions),
            Mixture { table: &self.table, kinds: &self.kinds },
        );
        for (first, block) in (0..).step_by(BLOCK_LEN).zip(&mut blocks[..count]) {
            block.walls.load_movers((&motions[first..], &pressures[first..]), (first, mixture), movers, 0.0);
        }
        movers.iter_mut().for_each(|mover| mover.advance(0.0, self.max_speed));
        for (first, block) in (0..).step_by(BLOCK_LEN).zip(&blocks[..count]) {
            block.walls.push_back(
                (&mut motions[first..], &pressures[first..]),
                (first, mixture),
                movers,
                0.0,
            );
        }
        self.round_end = self.done;
    }

    pub(super) fn finest_spacing(&self) -> f32 {
        self.table.iter().fold(f32::MAX, |finest, own| own.spacing.at_most(finest))
    }

    fn outlines(&self) -> impl Iterator<Item = &Outline<D>> {
        self.blocks.iter().flat_map(|block| &block.outlines).take(self.groups.len())
    }

    /// The substeps until the next search. The rest of the step is cut into equal rounds.
    fn round_len(&self) -> u32 {
        let particles = self.outlines().map(|own| own.speed);
        let walls = self.movers.iter().map(|mover| mover.speed_within(0.0));
        let travel = particles.chain(walls).fold(0.0, f32::at_least) * self.pace.substep;
        let left = self.pace.substeps - self.done;
        let longest = ((ROUND_TRAVEL * self.finest_spacing() / travel.at_least(f32::MIN_POSITIVE)) as u32)
            .clamp(MIN_ROUND, MAX_ROUND);
        // A wall that has cut one round short will cut the next, and a long one has many more planes to find.
        let longest = if self.done > 0 { longest.min(2 * (self.done - self.round_start)) } else { longest };
        left.div_ceil(left.div_ceil(longest))
    }

    /// Finds the contacts for the coming time, and the sites for a search of neighbours.
    fn find_walls(&mut self, team: &Team, surroundings: &impl Surroundings<D>, time: f32, is_flowing: bool) {
        let pull = self.table.iter().fold(0.0, |pull, own| own.gravity.length().at_least(pull));
        let search = WallSearch {
            surroundings,
            obstacles: &self.obstacles,
            movers: &self.movers,
            origins: &self.zones.origins,
            mixture: Mixture { table: &self.table, kinds: &self.kinds },
            time,
            gain: if is_flowing { pull * time + 0.5 * self.pace.agitation } else { 0.0 },
            is_flowing,
        };
        self.workers.prepare(team);
        let site_lines = D::AXES * self.groups.len();
        let (motions, workers, pulls) =
            (cast_slice::<_, Motion<D>>(&self.motions), &self.workers, &self.pulls);
        let parts = (
            each(&mut self.blocks),
            chunks(&mut self.groups, GROUPS_PER_BLOCK),
            chunks(
                &mut cast_slice_mut::<_, [f32; GROUP_LEN]>(&mut self.next)[..site_lines],
                D::AXES * GROUPS_PER_BLOCK,
            ),
            chunks(&mut self.leashes, BLOCK_LEN),
        );
        team.for_each_part(parts, |number, (block, groups, sites, leashes), worker| {
            let rows = number * BLOCK_LEN..number * BLOCK_LEN + leashes.len();
            let motions = &motions[rows.clone()];
            self.simd.run(Foresight { motions, groups, time, sites, outlines: &mut block.outlines });
            let pulls = pulls.get(rows.clone()).unwrap_or_default();
            let pull = pulls.iter().fold(0.0, |most, pull| pull.length_squared().at_least(most)).sqrt();
            let search =
                WallSearch { gain: search.gain + if is_flowing { pull * time } else { 0.0 }, ..search };
            search.run(
                (rows.start, motions),
                &mut block.walls,
                (groups, &block.outlines, leashes),
                &mut workers.get(worker).1,
            );
        });
    }

    fn find_neighbours(&mut self, team: &Team) {
        let mut tree = std::mem::take(&mut self.tree);
        tree.rebuild(self.outlines().map(|own| own.site_bounds));
        self.tree = tree;
        let (count, len) = (self.block_count(), self.elastic.len());
        let Self { simd, blocks, workers, tree, next, groups, zone_starts, table, kinds, meetings, .. } =
            self;
        self.lists.extend(blocks[..count].iter_mut().map(|block| std::mem::take(&mut block.lists)));
        team.for_each_part(each(&mut self.lists), |number, lists, worker| {
            simd.run(Search {
                rows: number * BLOCK_LEN..len.min((number + 1) * BLOCK_LEN),
                lists,
                blocks,
                motions: cast_slice(&self.motions),
                found: &mut workers.get(worker).0,
                tree,
                sites: cast_slice(next),
                groups,
                zone_starts,
                mixture: Mixture { table, kinds },
                meetings,
            });
        });
        blocks.iter_mut().zip(self.lists.drain(..)).for_each(|(block, lists)| block.lists = lists);
        if !self.facings.is_empty() {
            self.drops.find(&blocks[..count], len, Mixture { table, kinds });
        }
    }

    fn substep<const GENERAL: bool>(&mut self, team: &Team) {
        let count = self.block_count();
        let Self {
            simd,
            pace,
            blocks,
            movers,
            elastic,
            pressures,
            shears,
            facings,
            tensions,
            drops,
            pulls,
            leashes,
            ..
        } = self;
        let (motions, mixture) =
            (cast_slice(&self.motions), Mixture { table: &self.table, kinds: &self.kinds });
        let (shared, blocks) =
            (Shared { motions, mixture, pace, max_speed: self.max_speed }, &mut blocks[..count]);

        let drags = chunks(cast_slice_mut(&mut self.next), 2 * D::AXES * BLOCK_LEN);
        let parts = (each(blocks), chunks(elastic, BLOCK_LEN), chunks(pressures, BLOCK_LEN), drags);
        let find_stresses = |number: usize, (block, elastic, pressures, drags), shears| {
            simd.run(Stresses::<D, GENERAL> {
                shared,
                first: number * BLOCK_LEN,
                block,
                elastic,
                pressures,
                shears,
                drags,
            });
        };
        if shears.is_empty() {
            team.for_each_part(parts, |number, part, _| find_stresses(number, part, &mut [][..]));
        } else {
            team.for_each_part((parts, chunks(shears, BLOCK_LEN)), |number, (part, shears), _| {
                find_stresses(number, part, shears)
            });
        }

        if !facings.is_empty() {
            team.for_each_part((each(blocks), chunks(facings, BLOCK_LEN)), |number, (block, facings), _| {
                simd.run(Facings { shared, first: number * BLOCK_LEN, block, facings });
            });
            team.for_each_part((each(blocks), chunks(tensions, BLOCK_LEN)), |number, (block, pulls), _| {
                simd.run(Pulls { shared, first: number * BLOCK_LEN, block, facings, pulls });
            });
            drops.balance(motions, tensions);
        }

        for (first, block) in (0..).step_by(BLOCK_LEN).zip(blocks.iter_mut()) {
            block.walls.load_movers(
                (&motions[first..], &pressures[first..]),
                (first, mixture),
                movers,
                pace.substep,
            );
        }
        lift_from_seats(movers);
        movers.iter_mut().for_each(|mover| mover.advance(pace.substep, shared.max_speed));

        let parts =
            (each(blocks), chunks(cast_slice_mut(&mut self.next), BLOCK_LEN), chunks(leashes, BLOCK_LEN));
        team.for_each_part(parts, |number, (block, next, leashes), _| {
            let first = number * BLOCK_LEN;
            simd.run(Forces::<D, GENERAL> {
                shared,
                first,
                block,
                pressures,
                shears,
                tensions,
                pulls,
                movers,
                next,
                leashes,
            });
        });
        std::mem::swap(&mut self.motions, &mut self.next);
    }

    /// After some substeps: takes each mover to where it was [observed](crate::Mover::observe), and shifts the particles
    /// that are in its way. That adds no velocity, and leaves each on its side of the wall.
    pub fn realign(&mut self, team: &Team, surroundings: &impl Surroundings<D>) {
        let (mut gap, mut jolt) = (0.0, 0.0);
        for mover in &self.movers {
            gap = mover.gap.greatest_within(mover.reach).at_least(gap);
            jolt = mover.correction.greatest_within(mover.reach).at_least(jolt);
        }
        let tolerance = REALIGN_TOLERANCE * self.finest_spacing();
        let left = (self.round_end - self.done) as f32 * self.pace.substep;
        if left > 0.0 && gap + jolt * left > tolerance {
            self.end_round();
        }

        if gap == 0.0 {
            return;
        }

        // For the search, a gap is the velocity of a unit of time.
        self.movers.iter_mut().for_each(|mover| std::mem::swap(&mut mover.velocity, &mut mover.gap));
        if gap > tolerance {
            self.find_walls(team, surroundings, 1.0, false);
        }
        for mover in &mut self.movers {
            mover.drift(1.0);
            std::mem::swap(&mut mover.velocity, &mut mover.gap);
        }
        let (movers, mixture) = (&self.movers, Mixture { table: &self.table, kinds: &self.kinds });
        let parts = (each(&mut self.blocks), chunks(cast_slice_mut(&mut self.motions), BLOCK_LEN));
        team.for_each_part(parts, |number, (block, motions), _| {
            let origin_of = |particle: usize| {
                self.zones.origins
                    [usize::from(self.groups[number * GROUPS_PER_BLOCK + particle / GROUP_LEN].zone)]
            };
            block.walls.carry_riders(motions, movers, origin_of);
            if block.walls.may_move() {
                block.walls.follow(movers);
                block.walls.displace(motions, (number * BLOCK_LEN, mixture));
            }
        });
        self.movers.iter_mut().for_each(|mover| mover.gap = Spatial::default());
    }
}
