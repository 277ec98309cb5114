//! Characters: upright capsules that the game walks through the world.
//!
//! Each has a kinematic body, through which sensors, queries, dynamic bodies and other characters meet it.

use crate::store::Slot;

mod audit;
mod edit;
mod footing;
mod motion;
mod props;
mod ride;
mod store;
mod tuning;
mod view;
mod walk;

pub use edit::CharacterEdit;
pub(crate) use motion::CharacterScratch;
pub use motion::Stride;
pub use props::{CharacterId, CharacterProps, CharacterSpec};
pub(crate) use store::Characters;
pub use store::Encounter;
pub use view::CharacterView;

pub(crate) type CharacterSlot = Slot<CharacterId>;
