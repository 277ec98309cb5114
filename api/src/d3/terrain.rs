//! Reading and editing a height field. A sample or a cell is named by its column, along x, and its row, along z.

use rockslide_world::base::Error;
use rockslide_world::collide::{Grid, GridEdit};

use super::{IntoPosition, Shape, ShapeMut};

for_both_views! {
    impl Shape, ShapeMut {
        /// The height of a sample of its height field.
        pub fn height(&self, sample: [u32; 2]) -> Result<f32, Error> {
            self.grid_sample(sample)
        }

        /// Whether a cell of its height field is a hole.
        pub fn is_hole(&self, cell: [u32; 2]) -> Result<bool, Error> {
            self.grid_cell(false, cell).map(|word| word & Grid::FORM != 0)
        }

        /// The index of the material of a cell of its height field.
        pub fn cell_material(&self, cell: [u32; 2]) -> Result<u16, Error> {
            self.grid_cell(false, cell).map(|word| word as u16)
        }

        /// The cell of its height field that a point of the world is over or under, if any.
        pub fn cell_under(&self, point: impl IntoPosition) -> Result<Option<[u32; 2]>, Error> {
            self.grid_cell_at(false, point)
        }
    }
}

impl ShapeMut<'_> {
    /// Replaces a rectangle of the samples of its height field, from `start` on, with heights in rows of `columns`.
    ///
    /// What the surface rises under is lifted with it, and only what is near wakes.
    pub fn set_heights(&mut self, start: [u32; 2], heights: &[f32], columns: usize) -> Result<(), Error> {
        self.edit_grid(
            false,
            GridEdit::Heights(start, columns.try_into().unwrap_or(u32::MAX), heights.into()),
        )
    }

    /// Opens or closes the cells of its height field from `start` up to but not including `end`.
    pub fn set_holes(&mut self, start: [u32; 2], end: [u32; 2], is_hole: bool) -> Result<(), Error> {
        self.edit_holes([start, end], is_hole)
    }

    /// Gives such cells an index into its [`part_materials`](field@super::ShapeDef::part_materials).
    pub fn set_cell_materials(&mut self, start: [u32; 2], end: [u32; 2], material: u16) -> Result<(), Error> {
        self.edit_materials([start, end], material)
    }
}
