//! What inspection has to work out, because a step does not keep it.

use std::sync::Mutex;

use rockslide_collide::Geometry;
use rockslide_jobs::Team;
use rockslide_solver::{Islands, TABLES};

use crate::state::{Home, State};
use crate::{Space, World};

/// The memory that inspection reuses.
#[derive(Default)]
pub(crate) struct Survey {
    pub slots: Vec<u32>,
    islands: Islands,
    /// The bodies of each constraint. The state's own homes are stale after an edit.
    ends: [Vec<[Home; 2]>; TABLES],
    /// The address and size of each shared geometry.
    geometries: Vec<(usize, usize)>,
}

pub(crate) type SharedSurvey = Mutex<Survey>;

impl<D: Space> World<D> {
    /// Never waits: a second reader at the same time gets new memory.
    pub(crate) fn with_survey<T>(&self, inspect: impl FnOnce(&mut Survey) -> T) -> T {
        inspect(self.survey.try_lock().as_deref_mut().unwrap_or(&mut Survey::default()))
    }
}

impl Survey {
    /// Finds the islands of the awake dynamic bodies, and returns their number.
    pub fn find_islands<D: Space>(&mut self, state: &State<D>) -> usize {
        let homes = |bodies: [u32; 2]| bodies.map(|body| state.bodies.homes[body]);
        self.ends.iter_mut().for_each(Vec::clear);
        self.ends[0].extend(state.joints.awake.bodies.iter().copied().map(homes));
        for (ends, table) in self.ends.iter_mut().zip(state.pairs.tables()).skip(1) {
            ends.extend(table.keys.iter().map(|key| homes(key.bodies)));
        }
        let (mut links, tags) = state.graph();
        links.iter_mut().zip(&self.ends).for_each(|(links, ends)| links.ends = ends);
        let is_dynamic = |row: usize| state.bodies.awake.is_dynamic[row] != 0;
        self.islands.find(&Team::inline(), state.bodies.awake.len(), (&links, tags), is_dynamic);
        (0..state.bodies.awake.len()).filter(|&row| is_dynamic(row) && self.island_of(row) == row).count()
    }

    /// The lowest row in the island of the body in this row.
    pub fn island_of(&self, row: usize) -> usize {
        self.islands.roots()[row] as usize
    }

    /// The number of distinct hulls, meshes and the like that shapes use, and their bytes.
    pub fn shared_geometries<D: Space>(&mut self, state: &State<D>) -> (usize, usize) {
        self.geometries.clear();
        for shape in state.shapes.ids.iter() {
            let memory = state.shapes.colliders[shape].geometry.shared_memory();
            self.geometries.extend(memory.filter(|memory| self.geometries.last() != Some(memory)));
        }
        self.geometries.sort_unstable();
        self.geometries.dedup();
        (self.geometries.len(), self.geometries.iter().map(|&(_, bytes)| bytes).sum())
    }
}
