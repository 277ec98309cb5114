//! How state is kept: ids, tables, pages and the macros that declare them. It knows nothing of physics.
//!
//! What each step rewrites is in dense columns, by row. What rarely changes is in copy-on-write pages, by
//! slot. So copying and hashing the state cost what is awake, not what exists.

mod declare;
pub(crate) mod heap;
mod keyed;
mod slots;
mod tracked;
pub(crate) mod treap;

pub(crate) use declare::{Parts, Reorder, cloneable, state, storable, table};
pub(crate) use keyed::{BySlot, Ids, Keyed};
use rockslide_core::{BodyId, JointId, ShapeId};
pub(crate) use rockslide_core::{BodyRow, Both};
pub use rockslide_core::{Names, Slot};
pub(crate) use slots::Slots;
pub(crate) use tracked::Tracked;

pub(crate) type BodySlot = Slot<BodyId>;
pub(crate) type ShapeSlot = Slot<ShapeId>;
pub(crate) type JointSlot = Slot<JointId>;

/// Ends a list of slots that are plain numbers.
pub(crate) const NO_SLOT: u32 = u32::MAX;

/// The first `count` of some reusable lists, one for each block of a stage.
pub(crate) fn lists_for<T: Default>(lists: &mut Vec<T>, count: usize) -> &mut [T] {
    if lists.len() < count {
        lists.resize_with(count, T::default);
    }
    &mut lists[..count]
}
