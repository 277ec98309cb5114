//! The start and the end of a step.

use bytemuck::{cast_slice, cast_slice_mut};
use rockslide_core::{Dim, Lanes};
use rockslide_jobs::{Team, chunks, each};

use super::{BLOCK_LEN, GROUP_LEN, GROUPS_PER_BLOCK, Group, Motion, Pool, Shared};
use crate::material::{Coefficients, Mixture};
use crate::pace::Pace;
use crate::settling::Settling;
use crate::survey::Agitation;
use crate::tuning::SHIELDING_TRAVEL;
use crate::walls::{Obstacle, Surroundings, WallSearch, Walls};

impl<D: Dim> Pool<D> {
    /// Readies the substeps. No particle will be faster than `max_speed`.
    pub fn begin(&mut self, pace: Pace, max_speed: f32) {
        (self.pace, self.max_speed, self.done, self.round_start, self.round_end) = (pace, max_speed, 0, 0, 0);
        self.table.clear();
        self.table
            .extend((0..self.materials.len()).map(|index| Coefficients::new(&self.materials, index, &pace)));
    }

    /// Finds the particles that ride in fast vessels, given the speed of the fastest blow that one may take.
    pub fn board<S: Surroundings<D>>(&mut self, team: &Team, surroundings: &S, blow: f32) {
        let (mut vessels, dt) =
            (std::mem::take(&mut self.vessels), self.pace.substep * self.pace.substeps as f32);
        vessels.clear();
        for shapes in self.obstacles.chunk_by(|a, b| a.movers == b.movers) {
            let mover = &self.movers[shapes[0].movers[0] as usize];
            let is_fast =
                mover.speed_within(dt).at_least(blow) * dt > SHIELDING_TRAVEL * self.finest_spacing();
            if mover.yields && is_fast && Obstacle::are_hollow(shapes, surroundings) {
                vessels.push(shapes[0].movers[0]);
            }
        }
        if !vessels.is_empty() {
            self.visit_walls(team, surroundings, &|search, (first, motions), groups, walls| {
                search.board(&vessels, (first, motions), groups, walls);
            });
        }
        self.vessels = vessels;
    }

    fn visit_walls<S: Surroundings<D>>(&mut self, team: &Team, surroundings: &S, visit: &Visit<'_, D, S>) {
        let Self { obstacles, movers, blocks, groups, table, kinds, .. } = self;
        let (origins, mixture) = (&self.zones.origins, Mixture { table, kinds });
        let search = WallSearch {
            surroundings,
            obstacles,
            movers,
            origins,
            mixture,
            time: 0.0,
            gain: 0.0,
            is_flowing: false,
        };
        let parts = (each(blocks), chunks(cast_slice_mut(&mut self.motions), BLOCK_LEN));
        team.for_each_part(parts, |number, (block, motions), _| {
            visit(
                &search,
                (number * BLOCK_LEN, motions),
                &groups[number * GROUPS_PER_BLOCK..],
                &mut block.walls,
            );
        });
    }

    /// After the last substep: returns the pressure where the fluids are deepest, and their agitation.
    pub fn survey(&mut self, team: &Team) -> (f32, f32) {
        let count = self.block_count();
        let Self { simd, pace, blocks, elastic, .. } = self;
        let (motions, mixture) =
            (cast_slice(&self.motions), Mixture { table: &self.table, kinds: &self.kinds });
        let shared = Shared { motions, mixture, pace, max_speed: self.max_speed };
        team.for_each_part(each(&mut blocks[..count]), |number, block, _| {
            let rows = number * BLOCK_LEN..elastic.len().min((number + 1) * BLOCK_LEN);
            // A single particle's pressure is too noisy.
            let sums = elastic[rows.clone()]
                .chunks(4 * GROUP_LEN)
                .map(|some| some.iter().sum::<f32>() / some.len() as f32);
            block.mean_pressure = sums.fold(0.0, f32::at_least);
            block.agitation = simd.run(Agitation { shared, rows, block });
        });
        blocks[..count]
            .iter()
            .fold((0.0, 0.0), |all, own| (own.mean_pressure.at_least(all.0), own.agitation.at_least(all.1)))
    }

    /// Ends the step, once the movers have been [observed](crate::Mover::observe) where their bodies end it. The seed is
    /// new in each step.
    pub fn finish<S: Surroundings<D>>(&mut self, team: &Team, surroundings: &S, dt: f32, seed: u64) {
        self.realign(team, surroundings);
        if !self.vessels.is_empty() {
            self.visit_walls(team, surroundings, &|search, rows, groups, walls| {
                search.alight(rows, groups, walls)
            });
        }
        self.settle(team, dt, seed);
    }

    /// Lets heavy particles change places with light ones under them.
    fn settle(&mut self, team: &Team, dt: f32, seed: u64) {
        if !Settling::is_possible(&self.materials, !self.pulls.is_empty()) {
            return;
        }
        let (count, len) = (self.block_count(), self.elastic.len());
        let Self { blocks, elastic, pulls, materials, .. } = self;
        let (motions, mixture) = (
            cast_slice_mut::<_, Motion<D>>(&mut self.motions),
            Mixture { table: &self.table, kinds: &self.kinds },
        );
        let settling = Settling { motions, pressures: elastic, pulls, materials, mixture, dt, seed };
        team.for_each_part(each(&mut blocks[..count]), |number, block, _| {
            settling.find(block, number * BLOCK_LEN..len.min((number + 1) * BLOCK_LEN));
        });
        // The leashes are spent, and mark those that have moved.
        for rows in blocks[..count].iter().flat_map(|block| &block.swaps) {
            let [a, b] = rows.map(|row| row as usize);
            let may_go = |from: usize, to: usize| {
                self.leashes[from] >= 0.0
                    && blocks[from / BLOCK_LEN].walls.is_open(from % BLOCK_LEN, motions[to].position)
            };
            if may_go(a, b) && may_go(b, a) {
                (motions[a].position, motions[b].position) = (motions[b].position, motions[a].position);
                (self.leashes[a], self.leashes[b]) = (-1.0, -1.0);
                elastic.swap(a, b);
            }
        }
    }
}

/// Is given the first row of a block with its motions, its groups and its walls.
type Visit<'a, D, S> =
    dyn Fn(&WallSearch<'_, D, S>, (usize, &mut [Motion<D>]), &[Group], &mut Walls<D>) + Sync + 'a;
