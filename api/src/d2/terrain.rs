//! Height fields and tile maps.

use rockslide_world::base::Error;
use rockslide_world::base::error::invalid;
use rockslide_world::collide::d2::Geometry as Form;
use rockslide_world::collide::{Grid, GridEdit};
use rockslide_world::with_default_fenv;

use super::{Geometry, IntoPosition, Shape, ShapeMut};

/// What fills one cell of a [tile map](Geometry::tile_map): a form, and the index of a material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Tile(pub(super) u32);

impl Tile {
    /// Nothing.
    pub const EMPTY: Self = Self(0);
    /// The whole cell.
    pub const SOLID: Self = Self(1 << Grid::FORM_SHIFT);
    /// Only the top of the cell, which stops nothing that comes from below.
    pub const PLATFORM: Self = Self(2 << Grid::FORM_SHIFT);
    /// The half of the cell at its lower left corner: a floor that falls toward x.
    pub const LOWER_LEFT: Self = Self(4 << Grid::FORM_SHIFT);
    /// The half at its lower right corner: a floor that rises toward x.
    pub const LOWER_RIGHT: Self = Self(5 << Grid::FORM_SHIFT);
    /// The half at its upper right corner.
    pub const UPPER_RIGHT: Self = Self(6 << Grid::FORM_SHIFT);
    /// The half at its upper left corner.
    pub const UPPER_LEFT: Self = Self(7 << Grid::FORM_SHIFT);

    /// The same form, with an index into its shape's [`part_materials`](field@super::ShapeDef::part_materials).
    #[must_use]
    pub const fn with_material(self, material: u16) -> Self {
        Self(self.0 & Grid::FORM | material as u32)
    }

    /// That index, which is zero unless it was set.
    pub const fn material(self) -> u16 {
        self.0 as u16
    }
}

impl Geometry {
    /// Terrain that faces up. Sample `i` lies at `x = i * cell_size`, and cell `i` follows it. Not for dynamic bodies.
    pub fn height_field(heights: &[f32], cell_size: f32) -> Result<Self, Error> {
        with_default_fenv(|| Form::height_field(heights, cell_size).map(Self))
    }

    /// Square tiles in rows of `columns`, from the bottom row up, with the origin at the lower left corner. Nothing snags
    /// on the seams between them. Not for dynamic bodies.
    pub fn tile_map(tiles: &[Tile], columns: usize, cell_size: f32) -> Result<Self, Error> {
        Self::tile_map_of(tiles, columns, [cell_size; 2])
    }

    pub(super) fn tile_map_of(tiles: &[Tile], columns: usize, cell_size: [f32; 2]) -> Result<Self, Error> {
        let rows = tiles.len().checked_div(columns).filter(|rows| rows * columns == tiles.len());
        let rows = rows.ok_or_else(|| {
            invalid("the number of tiles", tiles.len(), format_args!("whole rows of {columns}"))
        })?;
        let grid = with_default_fenv(|| Grid::of_tiles([columns, rows], cell_size))?;
        Ok(Self(grid.with_cells("tiles", tiles, Grid::FORM | Grid::MATERIAL, |tile| tile.0)?.into()))
    }

    /// A [`tile_map`](Self::tile_map) of so many columns and rows, to be filled as a game goes. What is empty takes
    /// next to no memory.
    pub fn empty_tile_map(size: [u32; 2], cell_size: f32) -> Result<Self, Error> {
        with_default_fenv(|| Ok(Self(Grid::of_tiles(size.map(|own| own as usize), [cell_size; 2])?.into())))
    }
}

for_both_views! {
    impl Shape, ShapeMut {
        /// The tile in a column and row of its tile map.
        pub fn tile(&self, cell: [u32; 2]) -> Result<Tile, Error> {
            self.grid_cell(true, cell).map(Tile)
        }

        /// The cell of its tile map that holds a point of the world, if any.
        pub fn cell_at(&self, point: impl IntoPosition) -> Result<Option<[u32; 2]>, Error> {
            self.grid_cell_at(true, point)
        }

        /// The cell of its tile map that the `part` of a hit or a contact lies on.
        pub fn cell_of_part(&self, part: u32) -> Result<[u32; 2], Error> {
            let columns = self.grid(true)?.size()[0] as u32;
            let cell = [part / 8 % columns, part / 8 / columns];
            self.tile(cell).map(|_| cell)
        }

        /// The height of a sample of its height field.
        pub fn height(&self, sample: u32) -> Result<f32, Error> {
            self.grid_sample([sample, 0])
        }

        /// Whether a cell of its height field is a hole.
        pub fn is_hole(&self, cell: u32) -> Result<bool, Error> {
            self.grid_cell(false, [cell, 0]).map(|word| word & Grid::FORM != 0)
        }

        /// The index of the material of a cell of its height field.
        pub fn cell_material(&self, cell: u32) -> Result<u16, Error> {
            self.grid_cell(false, [cell, 0]).map(|word| word as u16)
        }

        /// The cell of its height field that a point of the world is over or under, if any.
        pub fn cell_under(&self, point: impl IntoPosition) -> Result<Option<u32>, Error> {
            Ok(self.grid_cell_at(false, point)?.map(|[cell, _]| cell))
        }
    }
}

impl ShapeMut<'_> {
    /// Replaces one tile of its tile map. Only what is near wakes, and what it buries is pushed out.
    pub fn set_tile(&mut self, cell: [u32; 2], tile: Tile) -> Result<(), Error> {
        let start = cell.map(|own| own.min(u32::MAX - 1));
        self.set_tiles(start, start.map(|own| own + 1), tile)
    }

    /// The same for the cells from `start` up to but not including `end`.
    pub fn set_tiles(&mut self, start: [u32; 2], end: [u32; 2], tile: Tile) -> Result<(), Error> {
        self.edit_grid(true, GridEdit::Cells(start, end, Grid::FORM | Grid::MATERIAL, tile.0))
    }

    /// Replaces samples of its height field, from `start` on.
    ///
    /// What the surface rises under is lifted with it, and only what is near wakes.
    pub fn set_heights(&mut self, start: u32, heights: &[f32]) -> Result<(), Error> {
        self.edit_grid(
            false,
            GridEdit::Heights([start, 0], heights.len().try_into().unwrap_or(u32::MAX), heights.into()),
        )
    }

    /// Opens or closes the cells of its height field from `start` up to but not including `end`.
    pub fn set_holes(&mut self, start: u32, end: u32, is_hole: bool) -> Result<(), Error> {
        self.edit_holes([[start, 0], [end, 1]], is_hole)
    }

    /// Gives such cells an index into its [`part_materials`](field@super::ShapeDef::part_materials).
    pub fn set_cell_materials(&mut self, start: u32, end: u32, material: u16) -> Result<(), Error> {
        self.edit_materials([[start, 0], [end, 1]], material)
    }
}
