//! The triangles of a height field.
//!
//! Cell `i` is cut along the diagonal from its next column to its next row, into triangle `2 i`, which is nearer the origin,
//! and triangle `2 i + 1`.

use rockslide_core::{Aabb, D3, Lanes, Vector};

use super::triangle::{ROUNDING, Triangle};
use super::{Surface, Vec3};
use crate::Grid;
use crate::span::{Span, in_order};

impl Grid {
    /// The triangles of a cell, unless it is a hole or lies outside the range of heights.
    #[inline(always)]
    fn triangles(&self, column: usize, row: usize, [low, high]: [f32; 2]) -> Option<[(u32, Triangle); 2]> {
        let ([width, depth], cells) = (self.cell_size(), self.size()[0]);
        let corner = |column: usize, row: usize| {
            Vec3::new(column as f32 * width, self.height(row * (cells + 1) + column), row as f32 * depth)
        };
        let (a, b) = (corner(column, row), corner(column + 1, row));
        let (c, d) = (corner(column, row + 1), corner(column + 1, row + 1));
        let cell = row * cells + column;
        let missed = a.y.at_least(b.y).at_least(c.y.at_least(d.y)) < low
            || a.y.at_most(b.y).at_most(c.y.at_most(d.y)) > high
            || self.cell(cell) & Self::FORM != 0;
        (!missed)
            .then(|| [(2 * cell as u32, Triangle([a, c, b])), (2 * cell as u32 + 1, Triangle([d, b, c]))])
    }
}

impl Surface for Grid {
    #[inline]
    fn bounds(&self) -> Aabb<D3> {
        Grid::bounds(self)
    }

    /// Takes the rows in the order that the box reaches them, and in each the cells that it passes over.
    #[inline]
    fn visit(&self, start: Aabb<D3>, translation: Vec3, mut visit: impl FnMut(u32, Triangle) -> f32) {
        let (bounds, [columns, rows]) = (Surface::bounds(self), self.size().map(|cells| cells + 1));
        let both = start.union(bounds);
        let start = start.grown(both.max.upper(-both.min).greatest() * (4.0 * ROUNDING));
        let spans = [0, 1, 2].map(|axis| Span {
            low: start.min.axis(axis),
            high: start.max.axis(axis),
            speed: translation.axis(axis),
        });
        let mut times = [0.0, 1.0];
        let ([x, y, z], [width, depth]) = (spans, self.cell_size());
        if x.speed.abs() <= width && z.speed.abs() <= depth {
            // So short a move meets nearly every cell under its bounds, and timing each costs more than it saves.
            let [along_x, heights, along_z] = [x.covers(times), y.covers(times), z.covers(times)];
            let is_over = |[low, high]: [f32; 2], size: f32| high >= 0.0 && low <= size;
            if is_over(along_x, bounds.max.x) && is_over(along_z, bounds.max.z) {
                let columns = x.cells(times, width, columns);
                for row in z.cells(times, depth, rows) {
                    for column in columns.clone() {
                        let Some([first, second]) = self.triangles(column, row, heights) else { continue };
                        if visit(first.0, first.1) < 0.0 || visit(second.0, second.1) < 0.0 {
                            return;
                        }
                    }
                }
            }
            return;
        }
        for (axis, span) in spans.into_iter().enumerate() {
            times = span.meets(bounds.min.axis(axis), bounds.max.axis(axis), times);
        }
        if times[0] > times[1] {
            return;
        }
        let edge = |cell: usize, size: f32| cell as f32 * size;
        for row in in_order(z.cells(times, depth, rows), z.speed) {
            let in_row = z.meets(edge(row, depth), edge(row + 1, depth), times);
            if in_row[0] > in_row[1] {
                continue;
            }
            for column in in_order(x.cells(in_row, width, columns), x.speed) {
                let in_cell = x.meets(edge(column, width), edge(column + 1, width), in_row);
                if in_cell[0] > times[1] {
                    break;
                }
                for (part, triangle) in self.triangles(column, row, y.covers(in_cell)).into_iter().flatten() {
                    times[1] = visit(part, triangle).at_most(times[1]);
                    if times[1] < 0.0 {
                        return;
                    }
                }
            }
        }
    }
}
