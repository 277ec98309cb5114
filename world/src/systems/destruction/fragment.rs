//! Cells that fell off a voxel grid, and the body that they make.

use std::collections::BTreeMap;
use std::sync::Arc;

use rockslide_collide::{Block, Breakage, Clump, Compound, Voxels};
use rockslide_core::{Aabb, Error, Handle, Pose, Position, Rotation, Vector};
use rockslide_solver::{Placement, Twist};

use crate::check::in_speed_range;
use crate::rigid::Port;
use crate::rigid::{EventParticipant, ShapeProps, ShapeSpec};
use crate::space::Space;
use crate::store::BodySlot;
use crate::systems::SystemEvents;

/// Cells that came loose from a grid.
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
    /// How the grid breaks.
    pub breakage: Option<Breakage>,
    /// The cells.
    pub clump: Arc<Clump>,
    /// The body that the step made of them, if it did.
    pub body: Option<Handle>,
}

impl<D: Space> FragmentEvent<D> {
    /// The number of its cells.
    pub fn cell_count(&self) -> u64 {
        self.clump.blocks.iter().fold(0, |sum: u64, block| sum.saturating_add(block.len()))
    }

    /// Its volume times the density of the grid's shape.
    pub fn mass(&self) -> f32 {
        let volume =
            (0..D::AXES).fold(self.cell_count() as f64, |volume, _| volume * f64::from(self.cell_size));
        (volume * f64::from(self.props.density)) as f32
    }

    /// Its centre of mass, in the world.
    pub fn center(&self) -> Position<D> {
        self.frame.position.moved(self.frame.rotation.rotate(self.local_center()))
    }

    /// The velocity of its centre of mass, and its spin.
    pub fn velocity_at_center(&self) -> Twist<D> {
        let linear = self.velocity.at(self.frame.rotation.rotate(self.local_center()));
        Twist::new(in_speed_range(linear), in_speed_range(self.velocity.angular))
    }

    /// Its bounds along the axes of the world, measured from the grid's origin.
    pub fn bounds(&self) -> Aabb<D> {
        self.clump
            .bounds()
            .bounds::<D>(self.cell_size)
            .posed(Pose { rotation: self.frame.rotation, ..Pose::identity() })
    }

    /// A grid of its cells, around its centre of mass and along the axes of the old one.
    pub fn shape(&self) -> Result<ShapeSpec<D>, Error> {
        let corner = self.clump.bounds().bounds::<D>(self.cell_size).min;
        Ok(ShapeSpec {
            geometry: Compound::of_cells(Voxels::of_clump(&self.clump, self.cell_size, self.breakage)?)
                .into(),
            pose: Pose { position: corner - self.local_center(), ..Pose::identity() },
            props: self.props,
            part_materials: None,
        })
    }

    /// Its centre of mass, in the grid's frame.
    fn local_center(&self) -> D::Vector<f32> {
        let (cells, size) = (self.cell_count() as f64, f64::from(self.cell_size));
        Vector::from_axes(|axis| {
            let moment = |block: &Block| {
                (f64::from(block.start[axis]) + f64::from(block.end[axis])) * block.len() as f64
            };
            (0.5 * self.clump.blocks.iter().map(moment).sum::<f64>() / cells * size) as f32
        })
    }
}

/// Lets the joints of what broke in this step go with the pieces that they are anchored on.
pub fn hand_over_joints<D: Space>(rigid: &mut Port<'_, D>, events: &SystemEvents<D>) {
    let fragments = events.fragments.iter().filter_map(|event| Some((event.participant.body, event.body?)));
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    for (from, piece) in fragments.chain(events.detached.iter().map(|event| (event.from, event.body))) {
        if rigid.joint_ids().len() > 0
            && [from, piece].into_iter().all(|body| rigid.body_ids().contains(body))
        {
            pieces.entry(from).or_default().push(BodySlot::of(piece));
        }
    }
    pieces.into_iter().for_each(|(from, pieces)| rigid.hand_over_joints(BodySlot::of(from), &pieces));
}
