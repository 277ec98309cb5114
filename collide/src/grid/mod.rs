//! Terrain on a grid that is edited in place: the height fields of both dimensions, and tile maps.

mod edit;
mod samples;
mod stored;

use std::fmt;
use std::sync::Arc;

pub use edit::{GridEdit, Patch};
use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, Dim, Error, Lanes, StateHash, StateHasher, Vector};

use self::samples::Samples;

/// Smaller cells have an area too small to give a normal.
const MIN_CELL_SIZE: f32 = 1e-6;

/// The most cells of a height field, and of a tile map.
const MAX_CELLS: [usize; 2] = [crate::d3::MAX_TRIANGLES / 2, 1 << 26];

/// What a grid is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridKind {
    /// A 3D height field, whose rows run along x, one after another in z.
    Surface,
    /// A 2D height field, which has one row of samples and one of cells.
    Profile,
    /// A 2D tile map, which has no samples.
    Tiles,
}

/// Cells in rows, and for a height field the heights at their corners. Clones share what they have not changed.
#[derive(Clone)]
pub struct Grid(Arc<Data>);

#[derive(Clone)]
struct Data {
    kind: GridKind,
    /// The columns and rows of cells.
    size: [usize; 2],
    cell_size: [f32; 2],
    /// Holds every height that it has ever had, so that no edit has to search for the extremes.
    range: [f32; 2],
    heights: Samples,
    /// See [`Grid::MATERIAL`]. There are none while a height field has only zeros.
    cells: Samples,
}

impl Grid {
    /// The bits of a cell that hold the index of its material.
    pub const MATERIAL: u32 = 0xFFFF;
    /// The bits above those: for a height field one if it is a hole, and for a tile map the form of the tile.
    pub const FORM: u32 = 7 << Self::FORM_SHIFT;
    /// The place of the lowest of those bits.
    pub const FORM_SHIFT: u32 = 16;

    /// A height field from rows of samples. In 2D there is one row.
    pub(crate) fn of_heights(
        kind: GridKind,
        heights: &[f32],
        columns: usize,
        cell_size: [f32; 2],
    ) -> Result<Self, Error> {
        if columns < 2 {
            return Err(invalid(
                if kind == GridKind::Surface { "columns" } else { "the number of heights" },
                columns,
                "at least 2",
            ));
        }
        let rows = heights.len() / columns;
        if (rows < 2) == (kind == GridKind::Surface) || rows * columns != heights.len() || rows == 0 {
            let allowed = format_args!("two or more whole rows of {columns}");
            return Err(invalid("the number of heights", heights.len(), allowed));
        }
        let mut data = Data::blank(kind, [columns - 1, (rows - 1).max(1)], cell_size)?;
        data.range = range_of(heights)?;
        data.heights = Samples::new(heights.len(), |index| heights[index].to_bits());
        Ok(Self(Arc::new(data)))
    }

    /// An empty tile map.
    pub fn of_tiles(size: [usize; 2], cell_size: [f32; 2]) -> Result<Self, Error> {
        let data = Data::blank(GridKind::Tiles, size, cell_size)?;
        Ok(Self(Arc::new(Data { cells: Samples::zeros(size[0] * size[1]), ..data })))
    }

    /// The same with some bits of every cell replaced. The name is that of the list, for an error.
    pub fn with_cells<T: Copy>(
        mut self,
        name: &str,
        list: &[T],
        mask: u32,
        word: impl Fn(T) -> u32,
    ) -> Result<Self, Error> {
        let count = self.0.size[0] * self.0.size[1];
        if list.len() != count {
            return Err(invalid(
                format_args!("the length of {name}"),
                list.len(),
                format_args!("{count}, one for each cell"),
            ));
        }
        let cells = Samples::new(count, |index| self.cell(index) & !mask | word(list[index]) & mask);
        Arc::make_mut(&mut self.0).cells = cells;
        Ok(self)
    }

    /// A height field without the cells that are flagged.
    pub fn with_holes(self, holes: &[bool]) -> Result<Self, Error> {
        self.with_cells("holes", holes, Self::FORM, |hole| u32::from(hole) << Self::FORM_SHIFT)
    }

    /// The same with an index into its shape's materials for each cell.
    pub fn with_materials(self, materials: &[u16]) -> Result<Self, Error> {
        self.with_cells("materials", materials, Self::MATERIAL, u32::from)
    }

    /// What it is.
    #[inline]
    pub fn kind(&self) -> GridKind {
        self.0.kind
    }

    /// The columns and rows of its cells.
    #[inline]
    pub fn size(&self) -> [usize; 2] {
        self.0.size
    }

    /// The size of a cell along a row, and across.
    #[inline]
    pub fn cell_size(&self) -> [f32; 2] {
        self.0.cell_size
    }

    /// The height of a sample, counted row by row.
    #[inline(always)]
    pub fn height(&self, sample: usize) -> f32 {
        f32::from_bits(self.0.heights.get(sample))
    }

    /// The word of a cell, counted row by row.
    #[inline(always)]
    pub fn cell(&self, cell: usize) -> u32 {
        self.0.cells.get(cell)
    }

    /// The index of the material of a cell, or zero if there is no such cell.
    #[inline]
    pub(crate) fn material_of(&self, cell: usize) -> u32 {
        if cell < self.0.size[0] * self.0.size[1] { self.cell(cell) & Self::MATERIAL } else { 0 }
    }

    /// All heights.
    pub fn heights(&self) -> Vec<f32> {
        self.0.heights.iter().map(f32::from_bits).collect()
    }

    /// Whether each cell is a hole, if any is.
    pub fn holes(&self) -> Option<Vec<bool>> {
        Some(self.0.cells.iter().map(|cell| cell & Self::FORM != 0).collect::<Vec<_>>())
            .filter(|holes| holes.contains(&true))
    }

    /// The material of each cell, if any has another than the first.
    pub fn materials(&self) -> Option<Vec<u16>> {
        Some(self.0.cells.iter().map(|cell| cell as u16).collect::<Vec<_>>())
            .filter(|list| list.iter().any(|&own| own != 0))
    }

    /// The bounds of all that it may have.
    #[inline]
    pub fn bounds<D: Dim>(&self) -> Aabb<D> {
        self.bounds_of(Patch { start: [0; 2], end: self.0.size, heights: self.0.range })
    }

    /// The bounds of some cells.
    #[inline]
    pub fn bounds_of<D: Dim>(&self, patch: Patch) -> Aabb<D> {
        let corner = |cell: [usize; 2], height: f32| {
            Vector::from_axes(|axis| match (axis, self.0.kind) {
                (1, GridKind::Surface | GridKind::Profile) => height,
                _ => cell[axis.min(1)] as f32 * self.0.cell_size[axis.min(1)],
            })
        };
        Aabb { min: corner(patch.start, patch.heights[0]), max: corner(patch.end, patch.heights[1]) }
    }

    /// Its cells grow by the first two factors, and its heights by the last.
    pub(crate) fn scaled(&self, [along, across, up]: [f32; 3]) -> Result<Self, Error> {
        if !(along > 0.0 && across > 0.0 && up > 0.0) {
            return Err(invalid(
                "the scale of a height field or tile map",
                "mirrored",
                "above 0 on each axis",
            ));
        }
        let Data { kind, size, cell_size, cells, .. } = &*self.0;
        let heights: Vec<f32> = self.0.heights.iter().map(|height| f32::from_bits(height) * up).collect();
        let data = Data::blank(*kind, *size, [cell_size[0] * along, cell_size[1] * across])?;
        let (range, heights) =
            (range_of(&heights)?, Samples::new(heights.len(), |index| heights[index].to_bits()));
        Ok(Self(Arc::new(Data { range, heights, cells: cells.clone(), ..data })))
    }

    pub(crate) fn shared_memory(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.0).addr(), size_of::<Data>() + self.0.heights.bytes() + self.0.cells.bytes())
    }
}

impl Data {
    fn blank(kind: GridKind, size: [usize; 2], cell_size: [f32; 2]) -> Result<Self, Error> {
        let (cells, most) =
            (size[0].saturating_mul(size[1]), MAX_CELLS[usize::from(kind == GridKind::Tiles)]);
        if cells > most {
            return Err(limit("the number of cells", cells, format_args!("at most {most}")));
        }
        check_range("the number of cells", cells, 1, most)?;
        for (cell_size, count) in cell_size.into_iter().zip(size) {
            check_range("cell_size", cell_size, MIN_CELL_SIZE, MAX_EXTENT)?;
            check_range("cell_size times the cells along a side", count as f32 * cell_size, 0.0, MAX_EXTENT)?;
        }
        Ok(Self {
            kind,
            size,
            cell_size,
            range: [0.0; 2],
            heights: Samples::default(),
            cells: Samples::default(),
        })
    }

    /// The columns and rows of samples.
    fn samples(&self) -> [usize; 2] {
        match self.kind {
            GridKind::Surface => self.size.map(|cells| cells + 1),
            GridKind::Profile => [self.size[0] + 1, 1],
            GridKind::Tiles => [0; 2],
        }
    }

    fn has_layout_of(&self, other: &Self) -> bool {
        (self.kind, self.size, self.cell_size) == (other.kind, other.size, other.cell_size)
    }
}

/// The least and the greatest of some heights, which must be in range. With none, both are zero.
fn range_of(heights: &[f32]) -> Result<[f32; 2], Error> {
    if let Some(index) = heights.iter().position(|height| !(-MAX_EXTENT..=MAX_EXTENT).contains(height)) {
        let allowed = format_args!("from -{MAX_EXTENT} to {MAX_EXTENT}");
        return Err(invalid(format_args!("height {index}"), heights[index], allowed));
    }
    Ok(heights.iter().map(|&height| [height; 2]).reduce(widened).unwrap_or_default())
}

fn widened([low, high]: [f32; 2], other: [f32; 2]) -> [f32; 2] {
    [low.at_most(other[0]), high.at_least(other[1])]
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&*self.0, &*other.0);
        let mut is_same = a.has_layout_of(b) && a.heights == b.heights && a.cells.hash() == b.cells.hash();
        if is_same && !Arc::ptr_eq(&self.0, &other.0) {
            a.cells.visit_differences(&b.cells, |_| is_same = false);
        }
        is_same
    }
}

impl StateHash for Grid {
    fn hash_state(&self, hasher: &mut StateHasher) {
        let Data { kind, size, cell_size, range, heights, cells } = &*self.0;
        hasher.records(&[*cell_size, *range]);
        [*kind as u64, size[0] as u64, size[1] as u64, heights.hash(), cells.hash()]
            .into_iter()
            .for_each(|own| hasher.number(own));
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} of {} by {} cells", self.0.kind, self.0.size[0], self.0.size[1])
    }
}
