//! Taking particles into a pool, and out again.

use bytemuck::{cast_slice, cast_slice_mut};
use rockslide_core::{Aabb, Dim, Lanes, Position, Random, Simd, Vector};
use rockslide_jobs::{Team, chunks, each};

use super::{BLOCK_LEN, Block, GROUP_LEN, GROUPS_PER_BLOCK, Group, Motion, Pool};
use crate::order::{INDEX_BITS, hilbert_index, sort};
use crate::resize;
use crate::sites::Foresight;
use crate::stress::Shear;
use crate::tension::Facing;
use crate::tuning::{MAX_PARTICLES, TWIN_SHIFT, ZONE_TILE};

/// The particles of one fluid.
#[derive(Clone, Copy)]
pub struct Source<'a, D: Dim> {
    /// Where they are.
    pub positions: &'a [Position<D>],
    /// The least and the greatest corner of some bounds on them.
    pub corners: [Position<D>; 2],
    /// How they move.
    pub velocities: &'a [D::Vector<f32>],
    /// Their pressures.
    pub pressures: &'a [f32],
    /// The rest of their stresses, or nothing.
    pub shears: &'a [Shear<D>],
}

/// A particle after a step.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<D: Dim> {
    /// Where it is.
    pub position: Position<D>,
    /// How it moves.
    pub velocity: D::Vector<f32>,
    /// Its pressure.
    pub pressure: f32,
    /// The rest of its stress.
    pub shear: Shear<D>,
}

/// The particles that one worker finds the keys of.
const KEYS_PER_TASK: usize = 4096;

/// The fluid that an index belongs to, and its place in that.
#[inline]
fn locate(starts: &[u32], index: usize) -> (usize, usize) {
    let fluid = starts[1..].partition_point(|&end| end as usize <= index);
    (fluid, index - starts[fluid] as usize)
}

impl<D: Dim> Pool<D> {
    /// Takes the particles of the fluids that [`Self::materials`] lists, of which each has some, and forgets all obstacles.
    pub fn load<'a>(&mut self, team: &Team, simd: Simd, source: &(dyn Fn(usize) -> Source<'a, D> + Sync)) {
        self.simd = simd;
        self.movers.clear();
        self.obstacles.clear();
        self.pulls.clear();
        self.starts.clear();
        self.starts.push(0);
        for fluid in 0..self.materials.len() {
            self.starts.push(self.starts[fluid] + source(fluid).positions.len() as u32);
        }
        let count = self.starts[self.materials.len()] as usize;
        let curve_bits = self.sort(team, count, source);
        self.lay_out(count, curve_bits);
        self.fill(team, count, source);
    }

    /// Finds the zones, and leaves the sorted keys at the start of `next`. Returns their bits below the zone.
    fn sort<'a>(
        &mut self,
        team: &Team,
        count: usize,
        source: &(dyn Fn(usize) -> Source<'a, D> + Sync),
    ) -> u32 {
        let sources = || (0..self.materials.len()).map(source);
        let finest = self.materials.iter().fold(f32::MAX, |finest, own| own.spacing.at_most(finest));
        let coarsest = self.materials.iter().fold(0.0, |coarsest, own| own.spacing.at_least(coarsest));
        let anchor = source(0).positions[0];
        let corners = sources().flat_map(|own| own.corners);
        let mut bounds =
            corners.fold(Aabb::<D>::empty(), |all, corner| all.union(Aabb::point(corner - anchor)));
        if bounds.half_extents().greatest() < 2.0 * ZONE_TILE * coarsest {
            // An origin that stays from step to step does not round the positions anew.
            let (middle, grid) = (
                anchor.moved(bounds.center()),
                f64::from(f32::from_bits((64.0 * coarsest).to_bits() & 0xFF80_0000)),
            );
            let origin = Position::from_axes(|axis| (middle.axis(axis) / grid).round() * grid);
            self.zones.set_one(origin);
            bounds = bounds.moved_outward(anchor - origin);
        } else {
            self.zones.find(sources().map(|own| own.positions), ZONE_TILE * coarsest);
            let offsets =
                sources().flat_map(|own| own.positions).map(|&at| at - self.zones.origins[self.zones.of(at)]);
            bounds = offsets.fold(Aabb::empty(), |all, offset| all.union(Aabb::point(offset)));
        }

        let zone_bits = self.zones.origins.len().next_power_of_two().ilog2();
        let width = 2.0 * bounds.half_extents().greatest() + finest;
        let levels = (((width / finest) as u32).max(1).ilog2() + 1)
            .min((64 - INDEX_BITS - zone_bits) / D::AXES as u32);
        let last_cell = ((1_u32 << levels) - 1) as f32;
        let (cells_per_unit, curve_bits) =
            ((1.0 / finest).at_most(last_cell / width), levels * D::AXES as u32);

        let words = D::AXES * (count + GROUP_LEN * self.zones.origins.len());
        resize(&mut self.next, words, 0);
        let (keys, spare) = self.next[..2 * count].split_at_mut(count);
        let (zones, starts) = (&self.zones, &self.starts);
        team.for_each_part(chunks(keys, KEYS_PER_TASK), |task, keys, _| {
            let mut own = (0, &[][..]);
            for (index, key) in (task * KEYS_PER_TASK..).zip(keys) {
                if index >= own.0 + own.1.len() {
                    let (fluid, place) = locate(starts, index);
                    own = (index - place, source(fluid).positions);
                }
                let (position, zone) = (own.1[index - own.0], zones.of(own.1[index - own.0]));
                let cell = ((position - zones.origins[zone]) - bounds.min) * cells_per_unit;
                let cell =
                    std::array::from_fn(|axis| cell.axis(axis % D::AXES).within(0.0, last_cell) as u32);
                *key = ((zone as u64) << curve_bits | hilbert_index::<D>(cell, levels)) << INDEX_BITS
                    | index as u64;
            }
        });
        sort(team, keys, spare, zone_bits + curve_bits);
        curve_bits
    }

    /// Cuts the sorted keys into groups, and gives each particle its row.
    fn lay_out(&mut self, count: usize, curve_bits: u32) {
        let zone_of = |key: u64| (key >> INDEX_BITS >> curve_bits) as usize;
        self.groups.clear();
        self.zone_starts.clear();
        resize(&mut self.rows, count, 0);
        let mut keys = &self.next[..count];
        for zone in 0..self.zones.origins.len() {
            let (own, later) = keys.split_at(keys.partition_point(|&key| zone_of(key) <= zone));
            self.zone_starts.push(self.groups.len() as u32);
            for (row, &key) in ((self.groups.len() * GROUP_LEN) as u32..).zip(own) {
                self.rows[key as usize % MAX_PARTICLES] = row;
            }
            let groups = own.chunks(GROUP_LEN).map(|keys| Group { zone: zone as u16, len: keys.len() as u8 });
            self.groups.extend(groups);
            keys = later;
        }
        self.zone_starts.push(self.groups.len() as u32);
    }

    fn fill<'a>(&mut self, team: &Team, count: usize, source: &(dyn Fn(usize) -> Source<'a, D> + Sync)) {
        let (len, block_count) = (self.groups.len() * GROUP_LEN, self.block_count());
        let has_sand = self.materials.iter().any(|material| material.friction > 0.0);
        resize(&mut self.motions, D::AXES * len, 0);
        [&mut self.elastic, &mut self.pressures, &mut self.leashes]
            .into_iter()
            .for_each(|column| resize(column, len, 0.0));
        resize(&mut self.shears, if has_sand { len } else { 0 }, Shear::default());
        let has_tension = self.materials.iter().any(|material| material.surface_tension > 0.0);
        resize(&mut self.facings, if has_tension { len } else { 0 }, Facing::default());
        resize(&mut self.tensions, self.facings.len(), Vector::zero());
        resize(&mut self.kinds, if self.materials.len() > 1 { len } else { 0 }, 0);
        if self.blocks.len() < block_count {
            self.blocks.resize_with(block_count, Block::default);
        }

        // The index in each row. Padding repeats the last particle before it.
        let indices: &mut [u32] = cast_slice_mut(&mut self.leashes);
        let mut keys = self.next[..count].iter();
        for (group, indices) in self.groups.iter().zip(indices.chunks_mut(GROUP_LEN)) {
            let (own, padding) = indices.split_at_mut(group.len.into());
            own.iter_mut()
                .zip(&mut keys)
                .for_each(|(index, &key)| *index = (key % MAX_PARTICLES as u64) as u32);
            padding.fill(own[own.len() - 1]);
        }
        resize(&mut self.next, D::AXES * len, 0);

        let (indices, starts, groups, origins) = (&*indices, &self.starts, &self.groups, &self.zones.origins);
        let finest = self.materials.iter().fold(f32::MAX, |finest, own| own.spacing.at_most(finest));
        let only = (starts.len() == 2).then(|| source(0));
        let particle_in = |row: usize| {
            let (fluid, place) = locate(starts, indices[row] as usize);
            (only.unwrap_or_else(|| source(fluid)), place)
        };
        let motions = cast_slice_mut::<_, Motion<D>>(&mut self.motions);
        let parts =
            (each(&mut self.blocks), chunks(motions, BLOCK_LEN), chunks(&mut self.elastic, BLOCK_LEN));
        team.for_each_part(parts, |number, (block, motions, elastic), _| {
            block.walls.forget();
            let mut last =
                (number * BLOCK_LEN).checked_sub(1).map(particle_in).map(|(own, place)| own.positions[place]);
            for (at, (motion, elastic)) in motions.iter_mut().zip(elastic).enumerate() {
                let row = number * BLOCK_LEN + at;
                let (own, place) = particle_in(row);
                let group = groups[row / GROUP_LEN];
                let mut position = own.positions[place] - origins[usize::from(group.zone)];
                let is_twin = last.replace(own.positions[place]) == Some(own.positions[place]);
                if is_twin && row % GROUP_LEN < group.len.into() {
                    position += Random::new(row as u64).vector::<D::Vector<f32>>(TWIN_SHIFT * finest);
                }
                (*motion, *elastic) =
                    (Motion { position, velocity: own.velocities[place] }, own.pressures[place]);
            }
            let groups = &groups[number * GROUPS_PER_BLOCK..][..motions.len() / GROUP_LEN];
            let sites = &mut [[0.0; GROUP_LEN]; 3 * GROUPS_PER_BLOCK];
            self.simd.run(Foresight { motions, groups, time: 0.0, sites, outlines: &mut block.outlines });
        });
        team.for_each_part(chunks(&mut self.shears, KEYS_PER_TASK), |task, shears, _| {
            for (row, shear) in (task * KEYS_PER_TASK..).zip(shears) {
                let (own, place) = particle_in(row);
                *shear = own.shears.get(place).copied().unwrap_or_default();
            }
        });
        self.kinds
            .iter_mut()
            .zip(indices)
            .for_each(|(kind, &index)| *kind = locate(starts, index as usize).0 as u16);
    }

    /// Gives each particle an acceleration beside gravity, by its fluid and its position.
    pub fn pull(&mut self, team: &Team, pull: &(dyn Fn(usize, Position<D>) -> D::Vector<f32> + Sync)) {
        resize(&mut self.pulls, self.elastic.len(), Vector::zero());
        let (motions, kinds, groups, origins) =
            (cast_slice::<_, Motion<D>>(&self.motions), &self.kinds, &self.groups, &self.zones.origins);
        team.for_each_part(chunks(&mut self.pulls, KEYS_PER_TASK), |task, pulls, _| {
            for (row, own) in (task * KEYS_PER_TASK..).zip(pulls) {
                let position =
                    origins[usize::from(groups[row / GROUP_LEN].zone)].moved(motions[row].position);
                *own = pull(kinds.get(row).map_or(0, |&kind| kind.into()), position);
            }
        });
    }

    /// The greatest of those accelerations.
    pub fn strongest_pull(&self) -> f32 {
        self.pulls.iter().fold(0.0, |most, pull| pull.length_squared().at_least(most)).sqrt()
    }

    /// What has become of one particle of a fluid.
    #[inline]
    pub fn outcome(&self, fluid: usize, particle: usize) -> Outcome<D> {
        let row = self.rows[self.starts[fluid] as usize + particle] as usize;
        let motion: Motion<D> =
            bytemuck::pod_read_unaligned(cast_slice(&self.motions[D::AXES * row..][..D::AXES]));
        Outcome {
            position: self.zones.origins[usize::from(self.groups[row / GROUP_LEN].zone)]
                .moved(motion.position),
            velocity: motion.velocity,
            pressure: self.elastic[row],
            shear: self.shears.get(row).copied().unwrap_or_default(),
        }
    }
}
