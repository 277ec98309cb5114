//! The body that a fragment would make. Only 3D worlds have grids.

use rockslide_collide::d3::{Block, Geometry};
use rockslide_core::{Aabb, D3, Pose, Position, Rotation, Vec3, Vector};
use rockslide_solver::Twist;

use super::FragmentEvent;
use crate::rigid::ShapeSpec;

impl FragmentEvent<D3> {
    /// The number of its cells.
    pub fn cell_count(&self) -> u64 {
        self.clump.blocks.iter().fold(0, |sum: u64, block| sum.saturating_add(block.len()))
    }

    /// Its volume times the density of the grid's shape.
    pub fn mass(&self) -> f32 {
        let size = f64::from(self.cell_size);
        (self.cell_count() as f64 * size * size * size * f64::from(self.props.density)) as f32
    }

    /// Its centre of mass, in the world.
    pub fn center(&self) -> Position<D3> {
        self.frame.position.moved(self.turn().apply(self.local_center()))
    }

    /// The velocity of its centre of mass, and its spin.
    pub fn velocity_at_center(&self) -> Twist<D3> {
        Twist::new(self.velocity.at(self.frame.rotation.rotate(self.local_center())), self.velocity.angular)
    }

    /// Its bounds along the axes of the world, measured from the grid's origin.
    pub fn bounds(&self) -> Aabb<D3> {
        self.extent_of(self.clump.bounds()).posed(self.turn())
    }

    /// Cuboids that tile its cells, around its centre of mass and along the grid's axes.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeSpec<D3>> {
        let center = self.local_center();
        self.clump.blocks.iter().map(move |&block| {
            let cells = Vec3::from_axes(|axis| block.end[axis] as f32 - block.start[axis] as f32);
            ShapeSpec {
                geometry: Geometry::Cuboid { half_extents: cells * (0.5 * self.cell_size) },
                pose: Pose { position: self.extent_of(block).center() - center, ..Pose::identity() },
                props: self.props,
                part_materials: None,
            }
        })
    }

    /// Its centre of mass, in the grid's frame.
    fn local_center(&self) -> Vec3 {
        let (cells, size) = (self.cell_count() as f64, f64::from(self.cell_size));
        Vec3::from_axes(|axis| {
            let moment = |block: &Block| {
                (f64::from(block.start[axis]) + f64::from(block.end[axis])) * block.len() as f64
            };
            (0.5 * self.clump.blocks.iter().map(moment).sum::<f64>() / cells * size) as f32
        })
    }

    fn turn(&self) -> Pose<D3> {
        Pose { rotation: self.frame.rotation, ..Pose::identity() }
    }

    fn extent_of(&self, block: Block) -> Aabb<D3> {
        let [min, max] =
            [block.start, block.end].map(|cell| Vec3::from_axes(|axis| cell[axis] as f32 * self.cell_size));
        Aabb { min, max }
    }
}
