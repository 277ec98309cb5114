//! Everything that steers the future, in two tiers.
//!
//! What each step rewrites is in dense columns, by row. What rarely changes is in copy-on-write pages, by
//! slot. So copying and hashing the state cost what is awake, not what exists.

mod declare;
mod slots;

use rockslide_broadphase::BroadPhase;
use rockslide_core::{Bits64, Handle, Simd};
use rockslide_solver::{BodyRef, ForceField, Links, TABLES, Tag};

pub(crate) use declare::{Parts, reusable, state, table};
pub(crate) use slots::Slots;

use crate::body::Bodies;
use crate::events::Owed;
use crate::joint::Joints;
use crate::pair::{PairTable, Pairs};
use crate::shape::Shapes;
use crate::sleep::Sleep;
use crate::water::Waters;
use crate::{Rules, Space};

/// Where a body or shape is kept: in a row of the awake table, or at rest in its slot.
pub(crate) type Home = BodyRef;

/// Ends a list of slots.
pub(crate) const NO_SLOT: u32 = u32::MAX;

state! {
    /// A world, less its threads, scratch memory and last events.
    pub(crate) struct State<D> {
        pub rules: Rules<D>,
        /// The number of steps taken.
        pub steps: Bits64,
        /// The length of the longer recent steps.
        pub pace: f32,
        pub bodies: Bodies<D>,
        pub shapes: Shapes<D>,
        pub joints: Joints<D>,
        pub characters: crate::character::Characters<D>,
        pub vehicles: crate::vehicle::Vehicles<D>,
        pub sensors: crate::sensor::Sensors,
        pub hooked: crate::hooks::Hooked,
        pub soft: crate::soft::SoftBodies<D>,
        pub field_ids: Slots,
        /// The force fields, in the order of their making, and the id of each.
        pub fields: Vec<ForceField<D>>,
        pub field_handles: Vec<Handle>,
        pub waters: Waters<D>,
        pub owed: Owed,
    }
    cache {
        pub pairs: Pairs<D>,
        pub sleep: Sleep<D>,
    }
    derived {
        pub broad_phase: BroadPhase<D>,
        /// Whether an awake body or shape changed its row since the homes in the tables were refreshed.
        pub homes_are_stale: bool,
        /// Whether the constraint graph changed since the solver planned.
        pub plan_is_stale: bool,
    }
}

impl<D: Space> State<D> {
    pub fn new(rules: Rules<D>, simd: Simd) -> Self {
        Self { rules, broad_phase: BroadPhase::new(simd), plan_is_stale: true, ..Self::default() }
    }

    /// Call after a body or shape enters or leaves the awake tables.
    pub fn rows_changed(&mut self) {
        self.homes_are_stale = true;
        self.plan_is_stale = true;
    }

    /// The constraint graph. The joints take the place of the pairs that have no contact.
    pub fn graph(&self) -> ([Links<'_>; TABLES], [&[Tag]; TABLES]) {
        let tables = self.pairs.tables();
        let mut links = std::array::from_fn(|table| PairTable::<D>::links(&tables[table].body_homes, table));
        let mut tags = tables.map(|table| table.tags.as_slice());
        (links[0], tags[0]) = (Joints::<D>::links(&self.joints.body_homes), &self.joints.awake.tags);
        (links, tags)
    }
}
