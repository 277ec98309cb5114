//! Height fields.

use std::fmt;
use std::sync::Arc;

use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, Columns, D3, Error, Lanes, StateHash, StateHasher, Stored, Vector};

use super::mesh::MAX_TRIANGLES;
use super::span::{Span, in_order};
use super::triangle::{ROUNDING, Triangle};
use super::{Surface, Vec3};

/// Smaller cells have an area too small to give a normal.
const MIN_CELL_SIZE: f32 = 1e-6;

/// A grid of heights that faces up. Clones share the data.
///
/// Cells are numbered row by row. Cell `i` is cut along the diagonal from its next column to its next row,
/// into triangle `2 i`, which is nearer the origin, and triangle `2 i + 1`.
#[derive(Clone)]
pub struct HeightField(Arc<Data>);

#[derive(PartialEq)]
struct Data {
    hash: u64,
    columns: usize,
    rows: usize,
    cell_size: [f32; 2],
    bounds: Aabb<D3>,
    heights: Box<[f32]>,
    holes: Box<[bool]>,
}

impl HeightField {
    pub(in crate::d3) fn new(
        heights: &[f32],
        columns: usize,
        cell_size: [f32; 2],
        holes: Option<&[bool]>,
    ) -> Result<Self, Error> {
        let rows = checked_rows(heights, columns, holes)?;
        let size = [(columns - 1) as f32 * cell_size[0], (rows - 1) as f32 * cell_size[1]];
        for (cell_size, size) in cell_size.into_iter().zip(size) {
            check_range("cell_size", cell_size, MIN_CELL_SIZE, MAX_EXTENT)?;
            check_range("cell_size times the cells along a side", size, 0.0, MAX_EXTENT)?;
        }
        let low = heights.iter().copied().fold(f32::INFINITY, f32::at_most);
        let high = heights.iter().copied().fold(f32::NEG_INFINITY, f32::at_least);
        let holes = holes.unwrap_or_default();
        let mut hasher = StateHasher::default();
        hasher.records(heights);
        hasher.records(&cell_size);
        hasher.number(columns as u64);
        holes.iter().for_each(|&hole| hasher.number(hole.into()));
        Ok(Self(Arc::new(Data {
            hash: hasher.finish(),
            columns,
            rows,
            cell_size,
            bounds: Aabb { min: Vec3::new(0.0, low, 0.0), max: Vec3::new(size[0], high, size[1]) },
            heights: heights.into(),
            holes: holes.into(),
        })))
    }

    /// The heights, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.0.heights
    }

    /// The number of samples along x.
    pub fn columns(&self) -> usize {
        self.0.columns
    }

    /// The number of samples along z.
    pub fn rows(&self) -> usize {
        self.0.rows
    }

    /// The size of a cell along x and z. They differ only after uneven scaling.
    pub fn cell_size(&self) -> [f32; 2] {
        self.0.cell_size
    }

    /// Whether each cell is a hole, if holes were given.
    pub fn holes(&self) -> Option<&[bool]> {
        (!self.0.holes.is_empty()).then_some(&self.0.holes)
    }

    pub(in crate::d3) fn scaled(&self, factors: Vec3) -> Result<Self, Error> {
        let heights: Vec<_> = self.heights().iter().map(|height| height * factors.y).collect();
        let [x, z] = self.cell_size();
        Self::new(&heights, self.columns(), [x * factors.x, z * factors.z], self.holes())
    }

    pub(in crate::d3) fn shared_memory(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.0).addr(), size_of::<Data>() + size_of_val(self.heights()) + self.0.holes.len())
    }
}

impl Stored for HeightField {
    fn store(&self, out: &mut Columns) {
        if out.is_tracing() {
            return out.put("hash", &self.0.hash);
        }
        out.write_shared(&self.0, |out| {
            out.put("heights", &self.0.heights);
            out.put("columns", &(self.0.columns as u32));
            out.put("cell_size", &self.0.cell_size);
            out.put("holes", &self.0.holes);
        });
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        input.read_shared(|input| {
            let (heights, holes): (Vec<f32>, Vec<bool>) = (input.take("heights")?, input.take("holes")?);
            let (columns, cell_size) = (input.take::<u32>("columns")?, input.take("cell_size")?);
            Self::new(&heights, columns as usize, cell_size, (!holes.is_empty()).then_some(&holes))
        })
    }
}

fn checked_rows(heights: &[f32], columns: usize, holes: Option<&[bool]>) -> Result<usize, Error> {
    if columns < 2 {
        return Err(invalid("columns", columns, "at least 2"));
    }
    let rows = heights.len() / columns;
    if rows < 2 || rows * columns != heights.len() {
        let allowed = format_args!("two or more whole rows of {columns}");
        return Err(invalid("the number of heights", heights.len(), allowed));
    }
    let cells = (columns - 1) * (rows - 1);
    if cells > MAX_TRIANGLES / 2 {
        return Err(limit("the number of cells", cells, format_args!("at most {}", MAX_TRIANGLES / 2)));
    }
    if let Some(holes) = holes.filter(|holes| holes.len() != cells) {
        return Err(invalid("the length of holes", holes.len(), format_args!("{cells}, one for each cell")));
    }
    if let Some(index) = heights.iter().position(|height| !(-MAX_EXTENT..=MAX_EXTENT).contains(height)) {
        let allowed = format_args!("from -{MAX_EXTENT} to {MAX_EXTENT}");
        return Err(invalid(format_args!("height {index}"), heights[index], allowed));
    }
    Ok(rows)
}

impl Data {
    /// The triangles of a cell, unless it is a hole or lies outside the range of heights.
    #[inline(always)]
    fn cell(&self, column: usize, row: usize, [low, high]: [f32; 2]) -> Option<[(u32, Triangle); 2]> {
        let corner = |column: usize, row: usize| {
            let height = self.heights[row * self.columns + column];
            Vec3::new(column as f32 * self.cell_size[0], height, row as f32 * self.cell_size[1])
        };
        let (a, b) = (corner(column, row), corner(column + 1, row));
        let (c, d) = (corner(column, row + 1), corner(column + 1, row + 1));
        let cell = row * (self.columns - 1) + column;
        let missed = a.y.at_least(b.y).at_least(c.y.at_least(d.y)) < low
            || a.y.at_most(b.y).at_most(c.y.at_most(d.y)) > high
            || self.holes.get(cell) == Some(&true);
        (!missed)
            .then(|| [(2 * cell as u32, Triangle([a, c, b])), (2 * cell as u32 + 1, Triangle([d, b, c]))])
    }
}

impl Surface for HeightField {
    #[inline]
    fn bounds(&self) -> Aabb<D3> {
        self.0.bounds
    }

    /// Takes the rows in the order that the box reaches them, and in each the cells that it passes over.
    #[inline]
    fn visit(&self, start: Aabb<D3>, translation: Vec3, mut visit: impl FnMut(u32, Triangle) -> f32) {
        let field = &*self.0;
        let both = start.union(field.bounds);
        let start = start.grown(both.max.upper(-both.min).greatest() * (4.0 * ROUNDING));
        let spans = [0, 1, 2].map(|axis| Span {
            low: start.min.axis(axis),
            high: start.max.axis(axis),
            speed: translation.axis(axis),
        });
        let mut times = [0.0, 1.0];
        let ([x, y, z], [width, depth]) = (spans, field.cell_size);
        if x.speed.abs() <= width && z.speed.abs() <= depth {
            // So short a move meets nearly every cell under its bounds, and timing each costs more than it saves.
            let [along_x, heights, along_z] = [x.covers(times), y.covers(times), z.covers(times)];
            let is_over = |[low, high]: [f32; 2], size: f32| high >= 0.0 && low <= size;
            if is_over(along_x, field.bounds.max.x) && is_over(along_z, field.bounds.max.z) {
                let columns = x.cells(times, width, field.columns);
                for row in z.cells(times, depth, field.rows) {
                    for column in columns.clone() {
                        let Some([first, second]) = field.cell(column, row, heights) else { continue };
                        if visit(first.0, first.1) < 0.0 || visit(second.0, second.1) < 0.0 {
                            return;
                        }
                    }
                }
            }
            return;
        }
        for (axis, span) in spans.into_iter().enumerate() {
            times = span.meets(field.bounds.min.axis(axis), field.bounds.max.axis(axis), times);
        }
        if times[0] > times[1] {
            return;
        }
        let edge = |cell: usize, size: f32| cell as f32 * size;
        for row in in_order(z.cells(times, depth, field.rows), z.speed) {
            let in_row = z.meets(edge(row, depth), edge(row + 1, depth), times);
            if in_row[0] > in_row[1] {
                continue;
            }
            for column in in_order(x.cells(in_row, width, field.columns), x.speed) {
                let in_cell = x.meets(edge(column, width), edge(column + 1, width), in_row);
                if in_cell[0] > times[1] {
                    break;
                }
                for (part, triangle) in field.cell(column, row, y.covers(in_cell)).into_iter().flatten() {
                    times[1] = visit(part, triangle).at_most(times[1]);
                    if times[1] < 0.0 {
                        return;
                    }
                }
            }
        }
    }
}

impl PartialEq for HeightField {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl StateHash for HeightField {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.0.hash);
    }
}

impl fmt::Debug for HeightField {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "HeightField({} columns, {} rows)", self.columns(), self.rows())
    }
}
