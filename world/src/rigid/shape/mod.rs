//! Shapes: what describes one, where it is kept, and how it is read and edited.

mod bounds;
mod compound;
mod edit;
mod material;
mod props;
mod store;
mod view;

pub(crate) use bounds::{Outline, Refit, fixed_bounds};
pub(crate) use compound::Sum;
pub use material::{Combine, Material};
pub use props::{Filter, ShapeProps, ShapeSpec};
pub(crate) use store::{AwakeShapes, Collider, Mark, Shapes};
pub use view::ShapeView;
