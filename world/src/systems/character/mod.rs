//! Characters: upright capsules that the game walks through the world.
//!
//! A character moves in two ways. Its *legs* are a sweep, which takes it where it wishes at once. Its dynamic body has the
//! momentum: the solver throws and shoves that, with a row for the foot in place of contacts with the ground. A second sweep
//! then keeps what the solver did out of the shapes that stand still.

use crate::store::Slot;

mod audit;
mod carry;
mod edit;
mod feet;
mod footing;
mod motion;
mod props;
mod push;
mod ride;
mod step;
mod store;
mod tuning;
mod view;
mod walk;

pub use edit::CharacterEdit;

pub use motion::Stride;
pub use props::{CharacterId, CharacterProps, CharacterSpec};
pub(crate) use step::CharacterScratch;
pub(crate) use store::Characters;
pub use store::Encounter;
pub use view::CharacterView;

pub(crate) type CharacterSlot = Slot<CharacterId>;
