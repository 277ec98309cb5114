//! Joints: what describes one, how that becomes the solver's rows, where it is kept, and how it is read.

mod audit;
mod drive;
mod edit;
mod frames;
mod handover;
mod load;
mod lower;
mod path;
mod props;
mod reach;
mod store;
mod track;
mod view;

pub use frames::Mount;
pub(crate) use load::{JointHistory, JointMemory};
pub use props::{JointKind, JointProps, JointSpec, JointTuning, Pulleys, SWING, TRAVEL, TWIST};
pub(crate) use store::{JointInfo, Joints};
pub use track::Track;
pub use view::{BrokenJoint, JointView};
