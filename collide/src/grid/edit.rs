//! Changing a grid, and finding where it changes.

use std::borrow::Cow;
use std::sync::Arc;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Error, stored};

use super::samples::Samples;
use super::{Data, Grid, GridKind, range_of, widened};

/// Changes are gathered in squares of this many cells a side.
const PATCH_CELLS: usize = 4;

/// A change to a rectangle of a grid.
#[derive(Clone, Debug)]
pub enum GridEdit<'a> {
    /// The column and row of the first sample, the length of a row, and the new heights.
    Heights([u32; 2], u32, Cow<'a, [f32]>),
    /// From a cell up to but not including another: some bits, and their new values.
    Cells([u32; 2], [u32; 2], u32, u32),
}

stored!([] enum GridEdit<'_> { Heights(start, columns, heights), Cells(start, end, mask, word) });

/// Cells from a start up to but not including an end, and the range of their heights before and after a change.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// The least column and row.
    pub start: [usize; 2],
    /// One past the greatest.
    pub end: [usize; 2],
    /// Zeros for a tile map.
    pub heights: [f32; 2],
}

impl Grid {
    /// The number of a cell, counted row by row.
    pub fn cell_number(&self, cell: [u32; 2]) -> Result<usize, Error> {
        number_in("cell", cell, self.0.size)
    }

    /// The same for a sample.
    pub fn sample_number(&self, sample: [u32; 2]) -> Result<usize, Error> {
        number_in("sample", sample, self.0.samples())
    }

    /// Checks an edit, and lists patches that hold all that it would change.
    pub fn patches_of_edit(&self, edit: &GridEdit<'_>) -> Result<Vec<Patch>, Error> {
        self.check(edit)?;
        let mut changes = Changes { data: &self.0, list: Vec::new() };
        self.visit(edit, |is_height, index, word| match is_height {
            true if word != self.0.heights.get(index) => changes.add_sample(index, f32::from_bits(word)),
            false if word != self.cell(index) => changes.add_cell(index),
            _ => {}
        });
        Ok(changes.patches())
    }

    /// The same for becoming another grid, unless that is laid out differently.
    pub fn patches_toward(&self, other: &Self) -> Option<Vec<Patch>> {
        self.0.has_layout_of(&other.0).then(|| {
            let mut changes = Changes { data: &self.0, list: Vec::new() };
            self.0
                .heights
                .visit_differences(&other.0.heights, |index| changes.add_sample(index, other.height(index)));
            self.0.cells.visit_differences(&other.0.cells, |index| changes.add_cell(index));
            changes.patches()
        })
    }

    /// Becomes a grid of the same layout. Its bounds only grow.
    pub fn replace(&mut self, other: &Self) {
        let range = widened(self.0.range, other.0.range);
        self.clone_from(other);
        if range != other.0.range {
            Arc::make_mut(&mut self.0).range = range;
        }
    }

    /// Checks an edit, and applies it.
    pub fn edit(&mut self, edit: &GridEdit<'_>) -> Result<(), Error> {
        self.check(edit)?;
        let mut words = Vec::new();
        self.visit(edit, |_, index, word| words.push((index, word)));
        let data = Arc::make_mut(&mut self.0);
        if let GridEdit::Heights(_, _, heights) = edit {
            data.range = heights.iter().fold(data.range, |range, &height| widened(range, [height; 2]));
            words.into_iter().for_each(|(index, word)| data.heights.set(index, word));
        } else {
            if data.cells.len() == 0 {
                data.cells = Samples::zeros(data.size[0] * data.size[1]);
            }
            words.into_iter().for_each(|(index, word)| data.cells.set(index, word));
        }
        Ok(())
    }

    fn check(&self, edit: &GridEdit<'_>) -> Result<(), Error> {
        let (name, start, len, size) = match *edit {
            GridEdit::Heights(..) if self.0.kind == GridKind::Tiles => {
                return Err(invalid("the shape's geometry", "a tile map", "a height field"));
            }
            GridEdit::Heights(start, columns, ref heights) => {
                let rows = heights.len().checked_div(columns as usize).unwrap_or(0);
                if rows * columns as usize != heights.len() {
                    return Err(invalid(
                        "the number of heights",
                        heights.len(),
                        format_args!("whole rows of {columns}"),
                    ));
                }
                range_of(heights)?;
                ("samples", start, [columns as usize, rows], self.0.samples())
            }
            GridEdit::Cells(start, end, mask, word) => {
                check_range("the bits of a cell", mask | word, 0, Self::MATERIAL | Self::FORM)?;
                (
                    "cells",
                    start,
                    [0, 1].map(|axis| end[axis].saturating_sub(start[axis]) as usize),
                    self.0.size,
                )
            }
        };
        let end = [0, 1].map(|axis| (start[axis] as usize).saturating_add(len[axis]));
        if end[0] > size[0] || end[1] > size[1] {
            return Err(invalid(
                format_args!("the end of the {name}"),
                format_args!("{end:?}"),
                format_args!("at most {size:?}"),
            ));
        }
        Ok(())
    }

    /// Visits each word that a checked edit writes: whether it is a height, its place, and its value.
    fn visit(&self, edit: &GridEdit<'_>, mut visit: impl FnMut(bool, usize, u32)) {
        match *edit {
            GridEdit::Heights([column, row], columns, ref heights) => {
                for (row, heights) in (row as usize..).zip(heights.chunks(columns.max(1) as usize)) {
                    let first = row * self.0.samples()[0] + column as usize;
                    (first..).zip(heights).for_each(|(index, height)| visit(true, index, height.to_bits()));
                }
            }
            GridEdit::Cells(start, end, mask, word) => {
                for row in (start[1]..end[1]).take_while(|_| start[0] < end[0]) {
                    let indices =
                        (start[0]..end[0]).map(|column| row as usize * self.0.size[0] + column as usize);
                    indices.for_each(|index| visit(false, index, self.cell(index) & !mask | word & mask));
                }
            }
        }
    }
}

fn number_in(name: &str, [column, row]: [u32; 2], size: [usize; 2]) -> Result<usize, Error> {
    if (column as usize) < size[0] && (row as usize) < size[1] {
        return Ok(row as usize * size[0] + column as usize);
    }
    Err(invalid(name, format_args!("[{column}, {row}]"), format_args!("below {size:?}")))
}

/// The cells of a grid that change.
struct Changes<'a> {
    data: &'a Data,
    list: Vec<Patch>,
}

impl Changes<'_> {
    fn add_cell(&mut self, index: usize) {
        let start = [index % self.data.size[0], index / self.data.size[0]];
        self.add(Patch { start, end: start.map(|own| own + 1), heights: [f32::MAX, f32::MIN] });
    }

    fn add_sample(&mut self, index: usize, height: f32) {
        let at = [index % self.data.samples()[0], index / self.data.samples()[0]];
        let end = [0, 1].map(|axis| (at[axis] + 1).min(self.data.size[axis]));
        self.add(Patch { start: at.map(|own| own.saturating_sub(1)), end, heights: [height; 2] });
    }

    fn add(&mut self, patch: Patch) {
        if !self.list.last_mut().is_some_and(|last| last.absorbs(&patch)) {
            self.list.push(patch);
        }
    }

    fn patches(mut self) -> Vec<Patch> {
        self.list.sort_by_key(Patch::square);
        self.list.dedup_by(|next, kept| kept.absorbs(next));
        let [columns, rows] = self.data.samples();
        for patch in &mut self.list {
            let rows = patch.start[1]..(patch.end[1] + 1).min(rows);
            let old = rows
                .flat_map(|row| (patch.start[0]..=patch.end[0]).map(move |column| row * columns + column));
            let range = old.map(|index| [f32::from_bits(self.data.heights.get(index)); 2]).reduce(widened);
            patch.heights = range.map_or([0.0; 2], |range| widened(range, patch.heights));
        }
        self.list
    }
}

impl Patch {
    fn square(&self) -> [usize; 2] {
        [self.start[1] / PATCH_CELLS, self.start[0] / PATCH_CELLS]
    }

    /// Grows to hold another that starts in the same square, and returns whether it does.
    fn absorbs(&mut self, other: &Self) -> bool {
        let is_near = self.square() == other.square();
        if is_near {
            self.start = [0, 1].map(|axis| self.start[axis].min(other.start[axis]));
            self.end = [0, 1].map(|axis| self.end[axis].max(other.end[axis]));
            self.heights = widened(self.heights, other.heights);
        }
        is_near
    }
}
