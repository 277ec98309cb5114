//! Voxel grids: making them, and editing those in a world.

use rockslide_world::base::{Error, ShapeId};
use rockslide_world::collide::{Breakage, Geometry as _, Voxels as Grid};
use rockslide_world::{self as engine, Cells, Edit, Slot, with_default_fenv};

use super::convert::{Engine, vector};
use super::math::{AXES, D, IntoPosition, IntoVector};
use super::world::Apply;
use super::{Geometry, World};

/// The engine's grids have three axes. One of 2D is a single layer, which starts at 0 and ends at 1.
fn deep(cell: [u32; AXES], depth: u32) -> [u32; 3] {
    std::array::from_fn(|axis| cell.get(axis).copied().unwrap_or(depth))
}

pub(super) fn flat(cell: [u32; 3]) -> [u32; AXES] {
    std::array::from_fn(|axis| cell[axis])
}

/// A grid of cubic cells, or square ones in 2D, outside any world. Each cell holds a value, and zero is empty.
///
/// Cell `[x, y, z]` reaches from that corner to the next, times the cell size, in its shape's frame. A clone
/// is cheap: it shares every chunk that neither changes.
///
/// ```
/// use rockslide::d3::*;
///
/// let mut grid = VoxelGrid::new([32, 16, 32], 0.25)?;
/// grid.set_box([0, 0, 0], [32, 4, 32], 1)?;
/// let mut world = World::new();
/// world.spawn(BodyDef::fixed().shape(Geometry::voxels(grid)))?;
/// let hit = world.query().ray([4.1, 3.0, 4.1], [0.0, -9.0, 0.0]).nearest()?;
/// assert!(hit.is_some_and(|hit| (hit.point.y - 1.0).abs() < 1e-3));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct VoxelGrid(pub(in super::super) Grid);

impl VoxelGrid {
    /// An empty grid with this many cells along each axis.
    ///
    /// A side may have 8,192 cells, and the grid 2^30 with each side rounded up to a multiple of 8. The cell
    /// size must be at least 0.0001, and no side longer than 100,000.
    pub fn new(size: [u32; AXES], cell_size: f32) -> Result<Self, Error> {
        with_default_fenv(|| Grid::new(deep(size, 1), cell_size).map(Self))
    }

    /// A grid with the value that a function gives each cell. The order of the calls is not specified.
    pub fn from_fn(
        size: [u32; AXES],
        cell_size: f32,
        mut value_of: impl FnMut([u32; AXES]) -> u16,
    ) -> Result<Self, Error> {
        with_default_fenv(|| {
            let mut grid = Grid::new(deep(size, 1), cell_size)?;
            grid.set_all(&mut |cell| value_of(flat(cell.map(i32::cast_unsigned))));
            Ok(Self(grid))
        })
    }

    /// Sets whether cells need a face-to-face path to the layer y = 0, or on a dynamic body to the largest part, as
    /// they do by default. Without that they hang in the air, and there are no [`Fragment`](super::Fragment)s.
    #[must_use]
    pub fn anchored(mut self, anchored: bool) -> Self {
        self.0.set_anchored(anchored);
        self
    }

    /// Has it bear loads as a [structure](super::StructureDef) does, and break at these stresses. It breaks along the sides of
    /// cubes of `grain` cells, from 1 to 8. The cost follows the number of those cubes, so a few thousand are plenty.
    pub fn breakable(
        mut self,
        tension: f32,
        compression: f32,
        shear: f32,
        grain: u32,
    ) -> Result<Self, Error> {
        let breakage = Breakage { strengths: [tension, compression, shear], grain };
        with_default_fenv(|| self.0.set_breakage(Some(breakage))).map(|()| self)
    }

    /// Sets one cell, which must be in the grid.
    pub fn set_cell(&mut self, cell: [u32; AXES], value: u16) -> Result<(), Error> {
        self.0.set_cell(deep(cell, 0), value).map(drop)
    }

    /// Sets the cells from `start` up to but not including `end`, as far as they are in the grid.
    pub fn set_box(&mut self, start: [u32; AXES], end: [u32; AXES], value: u16) -> Result<(), Error> {
        self.0.set_box(deep(start, 0), deep(end, 1), value).map(drop)
    }

    /// Sets the cells whose centres are within a radius of a point of the grid's own frame.
    pub fn set_ball(&mut self, center: impl IntoVector, radius: f32, value: u16) -> Result<(), Error> {
        with_default_fenv(|| self.0.set_ball(self.0.point_of::<D>(vector(center)), radius, value).map(drop))
    }

    /// [`set_cell`](Self::set_cell) to zero.
    pub fn clear_cell(&mut self, cell: [u32; AXES]) -> Result<(), Error> {
        self.set_cell(cell, 0)
    }

    /// [`set_box`](Self::set_box) to zero.
    pub fn clear_box(&mut self, start: [u32; AXES], end: [u32; AXES]) -> Result<(), Error> {
        self.set_box(start, end, 0)
    }

    /// [`set_ball`](Self::set_ball) to zero.
    pub fn clear_ball(&mut self, center: impl IntoVector, radius: f32) -> Result<(), Error> {
        self.set_ball(center, radius, 0)
    }

    fn cells(&self) -> &Grid {
        &self.0
    }
}

impl Geometry {
    /// A voxel grid, to be edited through [`World::voxels_mut`]. It may be on a body of any kind.
    pub fn voxels(grid: VoxelGrid) -> Self {
        Self(with_default_fenv(|| rockslide_world::collide::Geometry::of_cells(grid.0)))
    }

    /// The grid, if this is a voxel grid.
    pub fn voxel_grid(&self) -> Option<VoxelGrid> {
        self.0.voxels().cloned().map(VoxelGrid)
    }
}

/// The cells of a voxel shape, to read.
#[derive(Clone, Copy)]
pub struct Voxels<'a> {
    world: &'a engine::World<D>,
    id: ShapeId,
}

/// The cells of a voxel shape, to read and change.
///
/// Queries see a change at once, and it wakes what it touches. The next step takes out the cells that are
/// left loose, and reports them as [`Events::fragments`](super::Events::fragments).
pub struct VoxelsMut<'a> {
    world: &'a mut engine::World<D>,
    id: ShapeId,
}

debug_as_id!(Voxels, VoxelsMut);

macro_rules! reading_cells {
    ($($owner:ty),*) => {
        $(impl $owner {
            /// The number of cells along each axis.
            pub fn size(&self) -> [u32; AXES] {
                flat(self.cells().size())
            }

            /// The length of a cell's edge.
            pub fn cell_size(&self) -> f32 {
                self.cells().cell_size()
            }

            /// Whether cells need a path to the bottom layer.
            pub fn is_anchored(&self) -> bool {
                self.cells().is_anchored()
            }

            /// The value of a cell. It is zero for an empty one, and outside the grid.
            pub fn cell(&self, cell: [u32; AXES]) -> u16 {
                self.cells().value(deep(cell, 0).map(u32::cast_signed))
            }

            /// The cell that a hit or a contact names as its part.
            pub fn cell_of_part(&self, part: u32) -> Option<[u32; AXES]> {
                self.cells().cell_of_part(part).map(flat)
            }

            /// The number of cells that are not empty. It takes a pass over the grid's chunks.
            pub fn solid_cells(&self) -> u64 {
                self.cells().solid_cells()
            }
        })*
    };
}
reading_cells!(VoxelGrid, Voxels<'_>, VoxelsMut<'_>);

for_both_views! {
    impl Voxels, VoxelsMut {
        fn cells(&self) -> &Grid {
            self.world.shape_in(Slot::of(self.id)).voxels().expect("checked when the view was made")
        }

        /// The id of its shape.
        pub fn id(&self) -> ShapeId {
            self.id
        }

        /// A copy of the cells as they are now.
        pub fn grid(&self) -> VoxelGrid {
            VoxelGrid(self.cells().clone())
        }

        /// The cell, solid or empty, that holds a point of the world; none outside the grid.
        pub fn cell_at(&self, point: impl IntoPosition) -> Result<Option<[u32; AXES]>, Error> {
            let (shape, point) = (self.world.shape_in(Slot::of(self.id)), Engine::of(point.into_position()));
            self.world.counted(with_default_fenv(|| shape.cell_at(point))).map(|cell| cell.map(flat))
        }
    }
}

impl VoxelsMut<'_> {
    fn set(&mut self, cells: Cells<D>, value: u16) -> Result<(), Error> {
        self.world.edit(Edit::SetCells(self.id, cells, value)).map(drop)
    }

    /// Sets one cell, which must be in the grid.
    pub fn set_cell(&mut self, cell: [u32; AXES], value: u16) -> Result<(), Error> {
        self.set(Cells::One(deep(cell, 0)), value)
    }

    /// Sets the cells from `start` up to but not including `end`, as far as they are in the grid.
    pub fn set_box(&mut self, start: [u32; AXES], end: [u32; AXES], value: u16) -> Result<(), Error> {
        self.set(Cells::Box(deep(start, 0), deep(end, 1)), value)
    }

    /// Sets the cells whose centres are within a radius of a point of the world.
    pub fn set_ball(&mut self, center: impl IntoPosition, radius: f32, value: u16) -> Result<(), Error> {
        self.set(Cells::Ball(Engine::of(center.into_position()), radius), value)
    }

    /// [`set_cell`](Self::set_cell) to zero.
    pub fn clear_cell(&mut self, cell: [u32; AXES]) -> Result<(), Error> {
        self.set_cell(cell, 0)
    }

    /// [`set_box`](Self::set_box) to zero.
    pub fn clear_box(&mut self, start: [u32; AXES], end: [u32; AXES]) -> Result<(), Error> {
        self.set_box(start, end, 0)
    }

    /// [`set_ball`](Self::set_ball) to zero.
    pub fn clear_ball(&mut self, center: impl IntoPosition, radius: f32) -> Result<(), Error> {
        self.set_ball(center, radius, 0)
    }
}

impl World {
    /// The cells of a voxel shape, to read. A shape of another kind is `Invalid`.
    pub fn voxels(&self, id: ShapeId) -> Result<Voxels<'_>, Error> {
        self.engine.counted(self.engine.shape(id)?.voxels())?;
        Ok(Voxels { world: &self.engine, id })
    }

    /// The cells of a voxel shape, to change.
    pub fn voxels_mut(&mut self, id: ShapeId) -> Result<VoxelsMut<'_>, Error> {
        self.voxels(id)?;
        Ok(VoxelsMut { world: &mut self.engine, id })
    }
}
