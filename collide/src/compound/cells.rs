//! Compounds that stand for voxel grids.
//!
//! An edit keeps the mass up to date at the cost of what it touches. The members are made when they are next needed.

use std::sync::OnceLock;

use rockslide_core::error::limit;
use rockslide_core::{Dim, Error, Inertia, Lanes, Pose, StateHash, Vector};

use super::{Compound, Layout, MAX_MEMBERS, Member};
use crate::d3::Moments;
use crate::{Block, Extent, Geometry, MassProperties, PartTree, Voxels};

const MOST_BLOCKS: i64 = MAX_MEMBERS as i64;

impl<D: Dim, G: Geometry<D>> Compound<D, G> {
    /// A solid of the cells of a grid, with the bounds of the whole grid. It may be empty.
    pub fn of_cells(cells: Voxels) -> Self {
        let mut moments = Moments::default();
        cells.tally(cells.block(), (D::AXES, 1), MOST_BLOCKS, &mut moments);
        Self::measured(cells, moments)
    }

    /// The grid that it stands for, if any.
    #[inline]
    pub fn cells(&self) -> Option<&Voxels> {
        self.cells.as_ref().map(|(cells, _)| cells)
    }

    /// The cells of each member, if it stands for a grid.
    pub fn blocks(&self) -> &[Block] {
        &self.layout().blocks
    }

    /// This with another state of its grid, in which only the cells of a block have become solid or empty.
    pub fn with_cells(&self, mut cells: Voxels, changed: Block) -> Result<Self, Error> {
        let Some((old, before)) = &self.cells else { return Ok(Self::of_cells(cells)) };
        let mut moments = *before;
        old.tally(changed, (D::AXES, -1), i64::MAX, &mut moments);
        cells.tally(changed, (D::AXES, 1), MOST_BLOCKS, &mut moments);
        if moments.cells > before.cells {
            cells.doubt(changed);
        }
        let compound = Self::measured(cells, moments);
        compound.check().map(|()| compound)
    }

    /// Refuses a grid that is too intricate, or of the other dimension.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match &self.cells {
            Some((_, moments)) if moments.blocks > MOST_BLOCKS => Err(limit(
                "the number of blocks that tile the chunks of a voxel grid",
                "too many",
                format_args!("at most {MAX_MEMBERS}, unless it is unbreakable 3D terrain"),
            )),
            Some((cells, _)) if D::AXES == 2 && cells.size()[2] != 1 => {
                Err(limit("the depth of a 2D voxel grid", cells.size()[2], 1))
            }
            _ => Ok(()),
        }
    }

    fn measured(cells: Voxels, moments: Moments) -> Self {
        let (size, count) = (f64::from(cells.cell_size()), moments.cells.max(1) as f64);
        let core = cells.bounds_of::<D>(cells.block());
        let mean = moments.first.map(|sum| 0.5 * sum as f64 / count);
        let covariance = |a: usize, b: usize| {
            let own = if a == b { moments.sides[a] as f64 / 12.0 } else { 0.0 };
            (((0.25 * moments.second[a][b] as f64 + own) / count - mean[a] * mean[b]) * size * size) as f32
        };
        // Inertia is linear in the covariance, which is written here as a sum of squares of vectors.
        let of_point = D::Inertia::<f32>::of_point;
        let mut unit_inertia = of_point(Vector::zero());
        for a in 0..D::AXES {
            let unit = D::Vector::<f32>::unit(a);
            unit_inertia = unit_inertia + of_point(unit) * covariance(a, a);
            for b in 0..a {
                let product = of_point(unit + Vector::unit(b)) + of_point(unit - Vector::unit(b)) * -1.0;
                unit_inertia = unit_inertia + product * (0.5 * covariance(a, b));
            }
        }
        let mass = MassProperties {
            volume: (0..D::AXES).fold(moments.cells as f64, |volume, _| volume * size) as f32,
            center: Vector::from_axes(|axis| (mean[axis] * size) as f32),
            unit_inertia,
        };
        let extent = Extent {
            core,
            radius: 0.0,
            outer_radius: core.half_extents().length(),
            inner_radius: (0.5 * size * (moments.thickness.max(1) as f64 / count)) as f32,
            curved: false,
        };
        // The box that has the same spread.
        let side =
            |axis: usize| (12.0 * covariance(axis, axis)).at_least(0.0).sqrt().at_most(core.max.axis(axis));
        let areas =
            Vector::from_axes(|axis| (1..D::AXES).map(|next| side((axis + next) % D::AXES)).product());
        Self {
            layout: OnceLock::new(),
            hash: !cells.state_hash(),
            cells: Some((cells, moments)),
            mass,
            is_mass_given: false,
            bulk: mass.volume,
            extent,
            areas,
        }
    }

    #[cold]
    pub(super) fn lay_out_cells(&self) -> Layout<D, G> {
        let cells = self.cells().filter(|_| self.check().is_ok());
        let (blocks, size) = cells.map_or((Vec::new(), 0.0), |cells| (cells.blocks(), cells.cell_size()));
        let boxes: Vec<_> = blocks.iter().map(|block| block.bounds::<D>(size)).collect();
        let member = |block: &Block| {
            let half =
                |cells: &dyn Fn(usize) -> i32| Vector::from_axes(|axis| cells(axis) as f32 * (0.5 * size));
            Member {
                geometry: G::of_box(half(&|axis| block.end[axis] - block.start[axis])),
                pose: Pose {
                    position: half(&|axis| block.end[axis] + block.start[axis]),
                    ..Pose::identity()
                },
            }
        };
        Layout {
            members: blocks.iter().map(member).collect(),
            tree: PartTree::new(&boxes),
            blocks: blocks.into(),
        }
    }

    /// What a hit on a member is called: its place, or in a grid its cell that is nearest a point.
    pub(crate) fn part_near(&self, member: u32, point: D::Vector<f32>) -> u32 {
        let Some(cells) = self.cells() else { return member };
        let (Block { start, end }, point) = (self.blocks()[member as usize], cells.point_of::<D>(point));
        cells.part_of_cell(std::array::from_fn(|axis| {
            ((point.axis(axis) / cells.cell_size()) as i32).clamp(start[axis], end[axis] - 1)
        }))
    }
}
