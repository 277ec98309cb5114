//! Walls: whatever is not fluid.
//!
//! For a round of substeps, each particle sees the shapes near it as a few planes. A plane adds to its density, so that
//! pressure acts across it, and is a barrier that its centre cannot cross.

mod buoyancy;
mod density;
mod find;
mod parting;
mod resolve;
mod seepage;
mod select;
mod vessels;

pub use buoyancy::Buoy;
pub(crate) use find::{Finder, WallSearch};
pub(crate) use parting::part_across_walls;
use rockslide_collide::Geometry;
use rockslide_core::{Dim, Pose};
pub use seepage::Seat;
pub(crate) use seepage::lift_from_seats;

use crate::bytes_of;
use crate::pool::{BLOCK_LEN, GROUP_LEN};
use crate::tuning::MAX_CONTACTS;

/// The world around a pool.
pub trait Surroundings<D: Dim>: Sync {
    /// What shapes are.
    type Geometry: Geometry<D>;

    /// That of a [`Form::Shape`].
    fn geometry(&self, shape: u32) -> &Self::Geometry;

    /// How a material meets a part of an obstacle, or `None` if it passes through. The normal is in the shape's frame.
    fn surface(
        &self,
        form: &Form<D>,
        part: u32,
        material: usize,
        normal: D::Vector<f32>,
        distance: f32,
    ) -> Option<Surface<D>>;
}

/// A place on a wall.
#[derive(Clone, Copy, Debug)]
pub struct Surface<D: Dim> {
    /// Coulomb's coefficient.
    pub friction: f32,
    /// The velocity of a conveyor, in the shape's frame.
    pub velocity: D::Vector<f32>,
}

/// What an [`Obstacle`] is.
#[derive(Clone, Copy, Debug)]
pub enum Form<D: Dim> {
    /// A rigid shape, on the obstacle's first mover.
    Shape {
        /// Names it to the surroundings.
        shape: u32,
        /// From the mover's centre, at the start of the step.
        pose: Pose<D>,
    },
    /// The hull of the obstacle's movers, of which some may be the same.
    Face {
        /// Names its soft body to the surroundings.
        body: u32,
        /// Half its thickness.
        radius: f32,
    },
}

/// Something that particles may meet in a step.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle<D: Dim> {
    /// What it is.
    pub form: Form<D>,
    /// Places among the pool's movers.
    pub movers: [u32; 3],
    /// Whether it or its surface may move.
    pub moves: bool,
}

/// Stands for the link of a contact that has none.
const FIXED: u16 = u16::MAX;
const _: () = assert!(2 * MAX_CONTACTS * BLOCK_LEN < FIXED as usize);

/// The bits of what a plane does: it adds density; it is a barrier; and it is a wall of its own, and not a part that
/// is flush with a nearer one or behind it.
const FELT: u8 = 1;
const BARRIER: u8 = 2;
const EXPOSED: u8 = 4;

/// A particle before a plane.
#[derive(Clone, Copy)]
struct Contact<D: Dim> {
    /// Within its block.
    particle: u8,
    roles: u8,
    link: u16,
    normal: D::Vector<f32>,
    /// `normal . x` on the plane.
    offset: f32,
    friction: f32,
    /// At the start of the substep.
    distance: f32,
    /// How fast the particle's density falls with that distance. Beside a nearer facet it may rise a little.
    slope: f32,
}

impl<D: Dim> Contact<D> {
    #[inline(always)]
    fn is_barrier(&self) -> bool {
        self.roles & BARRIER != 0
    }
}

/// Whether a body is so much smaller than a particle that it is no barrier, and only drags at it.
#[inline(always)]
fn is_porous(bulk: f32) -> bool {
    bulk < 0.5
}

/// How the plane of a contact moves.
#[derive(Clone, Copy)]
struct Link<D: Dim> {
    contact: u32,
    movers: [u32; 3],
    /// The weight of each mover in the motion. They add up to one.
    shares: [f32; 3],
    is_rigid: bool,
    /// The normal before its mover turned, and the plane's offset from its centre.
    rest_normal: D::Vector<f32>,
    height: f32,
    /// Where the movers would be if they had not moved.
    rest_center: D::Vector<f32>,
    /// From a rigid mover's centre to the particle.
    arm: D::Vector<f32>,
    conveyor: D::Vector<f32>,
    /// That of the wall at the particle.
    velocity: D::Vector<f32>,
    /// What the particle did to the wall since the movers last heard.
    impulse: D::Vector<f32>,
    /// The share of a whole wall's density that its body has.
    bulk: f32,
    /// If that is [porous](is_porous): the share of their difference in velocity that it took in the last substep.
    form_drag: f32,
    /// Whether its barrier did some of that.
    has_barred: bool,
    /// The shares of the wall's change of velocity that the particle takes: along the normal, and in any direction.
    grip: [f32; 2],
}

/// The walls of one block.
#[derive(Default)]
pub(crate) struct Walls<D: Dim> {
    /// The obstacles that it may reach in this step.
    pub near: Vec<u32>,
    /// By particle, and then nearest first.
    contacts: Vec<Contact<D>>,
    links: Vec<Link<D>>,
    /// By particle.
    riders: Vec<vessels::Rider<D>>,
    /// A bit for each group that has a contact.
    groups: u32,
}

impl<D: Dim> Walls<D> {
    /// Readies them for a new step.
    pub fn forget(&mut self) {
        self.near.clear();
        self.riders.clear();
    }

    /// Whether the group of a particle has any contact.
    #[inline(always)]
    pub fn is_near(&self, particle: usize) -> bool {
        self.groups >> (particle / GROUP_LEN) & 1 != 0
    }

    pub fn may_move(&self) -> bool {
        !self.links.is_empty()
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.near) + bytes_of(&self.contacts) + bytes_of(&self.links) + bytes_of(&self.riders)
    }
}
