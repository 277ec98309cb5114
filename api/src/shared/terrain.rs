//! Editing height fields and tile maps: what is the same in both dimensions.

use rockslide_world::base::Error;
use rockslide_world::base::error::invalid;
use rockslide_world::collide::{Geometry as _, Grid, GridEdit, GridKind};
use rockslide_world::{Edit, with_default_fenv};

use super::convert;
use super::math::IntoPosition;
use super::world::Apply;
use super::{Geometry, Shape, ShapeMut};

fn of_kind(grid: Option<&Grid>, has_tiles: bool) -> Result<&Grid, Error> {
    let wanted = if has_tiles { "a tile map" } else { "a height field" };
    grid.filter(|grid| (grid.kind() == GridKind::Tiles) == has_tiles)
        .ok_or_else(|| invalid("the geometry", "of another kind", wanted))
}

impl Geometry {
    fn with_field(&self, change: &dyn Fn(Grid) -> Result<Grid, Error>) -> Result<Self, Error> {
        let (grid, mut geometry) = (change(of_kind(self.0.grid(), false)?.clone())?, self.clone());
        geometry.0.grid_mut().into_iter().for_each(|own| own.clone_from(&grid));
        Ok(geometry)
    }

    /// This height field with an index into its shape's [`part_materials`](field@super::ShapeDef::part_materials) for
    /// each cell, row by row.
    pub fn with_cell_materials(&self, materials: &[u16]) -> Result<Self, Error> {
        self.with_field(&|grid| grid.with_materials(materials))
    }

    /// This height field with a flag for each cell, row by row, that makes it a hole.
    pub fn with_holes(&self, holes: &[bool]) -> Result<Self, Error> {
        self.with_field(&|grid| grid.with_holes(holes))
    }
}

for_both_views! {
    impl Shape, ShapeMut {
        pub(in super::super) fn grid(&self, has_tiles: bool) -> Result<&Grid, Error> {
            of_kind(self.view().geometry().grid(), has_tiles)
        }

        pub(in super::super) fn grid_cell(&self, has_tiles: bool, cell: [u32; 2]) -> Result<u32, Error> {
            self.grid(has_tiles).and_then(|grid| Ok(grid.cell(grid.cell_number(cell)?)))
        }

        pub(in super::super) fn grid_sample(&self, sample: [u32; 2]) -> Result<f32, Error> {
            self.grid(false).and_then(|grid| Ok(grid.height(grid.sample_number(sample)?)))
        }

        pub(in super::super) fn grid_cell_at(&self, has_tiles: bool, point: impl IntoPosition) -> Result<Option<[u32; 2]>, Error> {
            self.grid(has_tiles)?;
            with_default_fenv(|| self.view().grid_cell_at(convert::position(point)))
        }
    }
}

impl ShapeMut<'_> {
    pub(in super::super) fn edit_grid(&mut self, has_tiles: bool, edit: GridEdit<'_>) -> Result<(), Error> {
        self.world.counted(self.grid(has_tiles).map(drop))?;
        self.world.edit(Edit::Grid(self.id, edit)).map(drop)
    }

    pub(in super::super) fn edit_holes(
        &mut self,
        [start, end]: [[u32; 2]; 2],
        is_hole: bool,
    ) -> Result<(), Error> {
        self.edit_grid(false, GridEdit::Cells(start, end, Grid::FORM, u32::from(is_hole) << Grid::FORM_SHIFT))
    }

    pub(in super::super) fn edit_materials(
        &mut self,
        [start, end]: [[u32; 2]; 2],
        material: u16,
    ) -> Result<(), Error> {
        self.edit_grid(false, GridEdit::Cells(start, end, Grid::MATERIAL, material.into()))
    }
}
