//! Particles that are far apart are measured from origins of their own, so that `f32` serves for all.
//!
//! Space is cut into tiles, and a *zone* is a set of occupied tiles that touch. Zones do not meet within a step.

use rockslide_core::{Dim, Position};

use crate::bytes_of;
use crate::tuning::MAX_ZONES;

type Tile = [i64; 3];

#[derive(Default)]
pub(crate) struct Zones<D: Dim> {
    pub origins: Vec<Position<D>>,
    /// The occupied tiles, ascending, each with its number of particles. Empty if one zone holds everything.
    tiles: Vec<(Tile, u32)>,
    /// The zone of each tile.
    zones: Vec<u32>,
    /// The tiles of the zone that is being filled.
    reached: Vec<usize>,
    tiles_per_unit: f64,
}

impl<D: Dim> Zones<D> {
    fn tile_of(&self, position: Position<D>) -> Tile {
        std::array::from_fn(|axis| {
            if axis < D::AXES { (position.axis(axis) * self.tiles_per_unit).floor() as i64 } else { 0 }
        })
    }

    /// Makes one zone.
    pub fn set_one(&mut self, origin: Position<D>) {
        self.tiles.clear();
        self.origins.clear();
        self.origins.push(origin);
    }

    /// Finds the zones of some lists of particles. The origin of each is the middle of its fullest tile.
    pub fn find<'a>(&mut self, lists: impl Iterator<Item = &'a [Position<D>]>, tile_width: f32) {
        self.tiles_per_unit = 1.0 / f64::from(tile_width);
        self.tiles.clear();
        // Most particles are in a tile that came up a moment ago.
        const RECENT: usize = 8;
        for &position in lists.flatten() {
            let tile = self.tile_of(position);
            match self.tiles.iter_mut().rev().take(RECENT).find(|(own, _)| *own == tile) {
                Some((_, count)) => *count += 1,
                None => self.tiles.push((tile, 1)),
            }
        }
        self.tiles.sort_unstable();
        self.tiles.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.1 += if is_same { later.1 } else { 0 };
            is_same
        });

        self.origins.clear();
        self.zones.clear();
        self.zones.resize(self.tiles.len(), u32::MAX);
        for seed in 0..self.tiles.len() {
            if self.zones[seed] == u32::MAX {
                let fullest = self.flood(seed, self.origins.len().min(MAX_ZONES - 1) as u32);
                if self.origins.len() < MAX_ZONES {
                    self.origins.push(Position::from_axes(|axis| {
                        (fullest[axis] as f64 + 0.5) * f64::from(tile_width)
                    }));
                }
            }
        }
    }

    /// Gives a zone all tiles that are joined to one, and returns the fullest of them.
    fn flood(&mut self, seed: usize, zone: u32) -> Tile {
        let mut fullest = self.tiles[seed];
        self.zones[seed] = zone;
        self.reached.push(seed);
        while let Some(place) = self.reached.pop() {
            let (tile, count) = self.tiles[place];
            fullest = if count > fullest.1 { (tile, count) } else { fullest };
            for way in 0..3_i64.pow(D::AXES as u32) {
                let step =
                    |axis: usize| if axis < D::AXES { way / 3_i64.pow(axis as u32) % 3 - 1 } else { 0 };
                if let Some(other) = self.place_of(std::array::from_fn(|axis| tile[axis] + step(axis)))
                    && self.zones[other] == u32::MAX
                {
                    self.zones[other] = zone;
                    self.reached.push(other);
                }
            }
        }
        fullest.0
    }

    fn place_of(&self, tile: Tile) -> Option<usize> {
        self.tiles.binary_search_by_key(&tile, |&(own, _)| own).ok()
    }

    /// The zone of one of the particles.
    #[inline]
    pub fn of(&self, position: Position<D>) -> usize {
        if self.origins.len() == 1 {
            return 0;
        }
        self.place_of(self.tile_of(position)).map_or(0, |place| self.zones[place] as usize)
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.origins) + bytes_of(&self.tiles) + bytes_of(&self.zones) + bytes_of(&self.reached)
    }
}
