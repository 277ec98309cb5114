//! Cells that fell off a voxel grid.

use std::sync::Arc;

use rockslide_collide::Clump;
use rockslide_solver::{Placement, Twist};

use crate::rigid::{EventParticipant, ShapeProps};
use crate::space::Space;

/// Cells that lost their path to the bottom layer of a grid.
#[derive(Clone, Debug)]
pub struct FragmentEvent<D: Space> {
    /// The grid's shape and body.
    pub participant: EventParticipant,
    /// The settings of that shape.
    pub props: ShapeProps<D>,
    /// The pose of the grid in the world.
    pub frame: Placement<D>,
    /// The velocity of the grid's origin, and its spin.
    pub velocity: Twist<D>,
    /// The length of a cell's edge.
    pub cell_size: f32,
    /// The cells.
    pub clump: Arc<Clump>,
}
