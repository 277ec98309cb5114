//! Filling in the `derived` fields of loaded state.

use crate::Space;
use crate::pair::Pairs;
use crate::state::State;

impl<D: Space> State<D> {
    /// The rest of the state must have passed its audits.
    pub(super) fn derive(&mut self) {
        self.derive_trees();
        self.derive_joints();
        self.pairs.derive();
        self.rows_changed();
    }

    fn derive_trees(&mut self) {
        for shape in 0..self.shapes.ids.span() as u32 {
            if let Some(tier) = self.tier_of(shape) {
                self.broad_phase.insert(
                    shape,
                    self.shapes.colliders[shape].body,
                    self.shapes.fat_of(shape),
                    tier,
                );
            }
        }
        self.broad_phase.maintain(&rockslide_jobs::Team::inline());
    }
}

impl<D: Space> Pairs<D> {
    /// Makes room for the homes, which are looked up before they are used.
    pub fn derive(&mut self) {
        for table in self.tables_mut() {
            table.body_homes.resize(table.keys.len(), Default::default());
            table.shape_homes.resize(table.keys.len(), Default::default());
        }
    }
}
