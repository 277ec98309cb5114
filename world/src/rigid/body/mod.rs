//! Bodies: what describes one, where it is kept, and how it is read and edited.

mod edit;
mod life;
mod mass;
mod props;
mod store;
mod view;

pub use edit::{BodyEdit, Push, checked_placement};
pub use mass::BodyMass;
pub use props::{BodyKind, BodyProps, BodySpec};
pub(crate) use store::{AwakeBodies, AwakeBody, Bodies, BodyInfo};
pub use view::BodyView;
