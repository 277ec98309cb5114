//! The sparse `L D Lt` factors of an assembly's matrix, by blocks of one link's freedoms.

use std::marker::PhantomData;

use rockslide_core::{Doubles, Lanes};

use super::Pattern;
use crate::Solve;
use crate::tuning::PIVOT_MARGIN;

/// The most freedoms of a link.
pub(super) const MOST: usize = 6;

pub(super) struct System<'a, D: Solve, L: Lanes> {
    pattern: &'a Pattern,
    /// The lower triangle of each link's own block, row by row. Once factored: `L`, with `D^-1` on its diagonal.
    diagonal: &'a mut [L::Double],
    /// The blocks below those, each row by row.
    blocks: &'a mut [L::Double],
    /// The right side, and then the solution, for each node.
    vector: &'a mut [L::Double],
    dimension: PhantomData<D>,
}

/// The place of an entry in a lower triangle.
#[inline(always)]
pub(super) const fn at(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

impl<'a, D: Solve, L: Lanes> System<'a, D, L> {
    pub const N: usize = D::AXES + D::SPIN_AXES;
    const TRIANGLE: usize = at(Self::N, 0);
    const SQUARE: usize = Self::N * Self::N;

    /// The registers of `L` that it takes.
    pub fn words(pattern: &Pattern) -> usize {
        2 * (pattern.links * Self::TRIANGLE + pattern.rows.len() * Self::SQUARE + pattern.nodes * Self::N)
    }

    #[inline(always)]
    pub fn view(pattern: &'a Pattern, registers: &'a mut [L]) -> Self {
        let (diagonal, rest) =
            bytemuck::cast_slice_mut(registers).split_at_mut(pattern.links * Self::TRIANGLE);
        let (blocks, vector) = rest.split_at_mut(pattern.rows.len() * Self::SQUARE);
        Self { pattern, diagonal, blocks, vector, dimension: PhantomData }
    }

    #[inline(always)]
    pub fn diagonal(&mut self, link: usize) -> &mut [L::Double] {
        &mut self.diagonal[link * Self::TRIANGLE..][..Self::TRIANGLE]
    }

    #[inline(always)]
    pub fn block(&mut self, block: usize) -> &mut [L::Double] {
        &mut self.blocks[block * Self::SQUARE..][..Self::SQUARE]
    }

    #[inline(always)]
    pub fn vector(&mut self, node: usize) -> &mut [L::Double] {
        &mut self.vector[node * Self::N..][..Self::N]
    }

    #[inline(always)]
    pub fn is_link(&self, node: usize) -> bool {
        node < self.pattern.links
    }

    #[inline(always)]
    pub fn clear_blocks(&mut self) {
        bytemuck::fill_zeroes(self.blocks);
    }

    #[inline(always)]
    pub fn clear_vector(&mut self) {
        bytemuck::fill_zeroes(self.vector);
    }

    #[inline(never)]
    pub fn factor(&mut self) {
        L::enter(
            #[inline(always)]
            || {
                let (pattern, n) = (self.pattern, Self::N);
                let (one, margin) = (L::Double::widen(L::ONE), L::Double::widen(L::splat(PIVOT_MARGIN)));
                for own in self.diagonal.chunks_exact_mut(Self::TRIANGLE) {
                    for index in 0..n {
                        own[at(index, index)] = own[at(index, index)] + own[at(index, index)] * margin;
                    }
                }
                let (mut fills, mut scaled) = (pattern.fills.iter(), [[one; MOST]; MOST]);
                for link in 0..pattern.links {
                    let (own, later) = self.diagonal[link * Self::TRIANGLE..].split_at_mut(Self::TRIANGLE);
                    factor_triangle::<D, L>(own, one);
                    let column = pattern.column(link);
                    for block in column.clone() {
                        let (done, rest) = self.blocks.split_at_mut((block + 1) * Self::SQUARE);
                        let (done, below) = done.split_at_mut(block * Self::SQUARE);
                        let other = pattern.rows[block] as usize - link - 1;
                        let other = &mut later[other * Self::TRIANGLE..][..Self::TRIANGLE];
                        eliminate::<D, L>(own, &mut below[..Self::SQUARE], other, &mut scaled);
                        for (earlier, &fill) in (column.start..block).zip(&mut fills) {
                            let fill =
                                &mut rest[(fill as usize - block - 1) * Self::SQUARE..][..Self::SQUARE];
                            subtract_product::<D, L>(
                                fill,
                                &scaled,
                                &done[earlier * Self::SQUARE..][..Self::SQUARE],
                            );
                        }
                    }
                }
            },
        );
    }

    /// Turns the right side into the solution.
    #[inline(never)]
    pub fn solve(&mut self) {
        L::enter(
            #[inline(always)]
            || {
                let (pattern, n) = (self.pattern, Self::N);
                for link in 0..pattern.links {
                    let own = &self.diagonal[link * Self::TRIANGLE..][..Self::TRIANGLE];
                    let x = substitute::<D, L>(own, &self.vector[link * n..][..n]);
                    for block in pattern.column(link) {
                        let below = &self.blocks[block * Self::SQUARE..][..Self::SQUARE];
                        let other = &mut self.vector[pattern.rows[block] as usize * n..][..n];
                        for row in 0..n {
                            other[row] = less_dot::<D, L>(other[row], &below[row * n..], &x);
                        }
                    }
                    let kept = &mut self.vector[link * n..][..n];
                    for index in 0..n {
                        kept[index] = x[index] * own[at(index, index)];
                    }
                }
                for link in (0..pattern.links).rev() {
                    let mut x = copy_of::<D, L>(self.vector(link));
                    for block in pattern.column(link) {
                        let below = &self.blocks[block * Self::SQUARE..][..Self::SQUARE];
                        let other = &self.vector[pattern.rows[block] as usize * n..][..n];
                        for row in 0..n {
                            for index in 0..n {
                                x[index] = x[index] - below[row * n + index] * other[row];
                            }
                        }
                    }
                    let own = &self.diagonal[link * Self::TRIANGLE..][..Self::TRIANGLE];
                    let solution = &mut self.vector[link * n..][..n];
                    triangle!(n, |row, column| {
                        // The same entries, from the last.
                        let (row, column) = (n - 1 - column, n - 1 - row);
                        if row != column {
                            x[column] = x[column] - own[at(row, column)] * x[row];
                        } else {
                            solution[row] = x[row];
                        }
                    });
                }
            },
        );
    }
}

/// Evaluates a block for each entry of a lower triangle, row by row, with no loop for the compiler to keep.
macro_rules! triangle {
    ($n:expr, |$row:ident, $column:ident| $body:block) => {
        triangle!(@each $n, $row, $column, $body, 0 0 1 0 1 1 2 0 2 1 2 2 3 0 3 1 3 2 3 3 4 0 4 1 4 2 4 3 4 4 5 0 5 1 5 2 5 3 5 4 5 5)
    };
    (@each $n:expr, $row:ident, $column:ident, $body:block, $($i:literal $j:literal)*) => {
        $(if $i < $n {
            let ($row, $column): (usize, usize) = ($i, $j);
            $body
        })*
    };
}
pub(super) use triangle;

/// `start - a . b`
#[inline(always)]
fn less_dot<D: Solve, L: Lanes>(mut start: L::Double, a: &[L::Double], b: &[L::Double]) -> L::Double {
    for index in 0..System::<D, L>::N {
        start = start - a[index] * b[index];
    }
    start
}

/// A link's part of a vector, in registers. A copy of the slice would be a call.
#[inline(always)]
fn copy_of<D: Solve, L: Lanes>(part: &[L::Double]) -> [L::Double; MOST] {
    let last = System::<D, L>::N - 1;
    [part[0], part[1], part[2], part[last.min(3)], part[last.min(4)], part[last]]
}

/// `L^-1 b`
#[inline(always)]
fn substitute<D: Solve, L: Lanes>(own: &[L::Double], b: &[L::Double]) -> [L::Double; MOST] {
    let mut x = copy_of::<D, L>(b);
    triangle!(System::<D, L>::N, |row, column| {
        if row != column {
            x[row] = x[row] - own[at(row, column)] * x[column];
        }
    });
    x
}

#[inline(always)]
fn factor_triangle<D: Solve, L: Lanes>(own: &mut [L::Double], one: L::Double) {
    // The present row of `L D`.
    let mut scaled = [one; MOST];
    triangle!(System::<D, L>::N, |row, column| {
        let mut entry = own[at(row, column)];
        for index in 0..column {
            entry = entry - scaled[index] * own[at(column, index)];
        }
        scaled[column] = entry;
        own[at(row, column)] =
            if row == column { one / entry } else { scaled[column] * own[at(column, column)] };
    });
}

/// Turns a block `B` into `B L^-t D^-1`, and takes its share off the diagonal block of its row. `scaled` gets `B L^-t`.
#[inline(always)]
fn eliminate<D: Solve, L: Lanes>(
    own: &[L::Double],
    below: &mut [L::Double],
    other: &mut [L::Double],
    scaled: &mut [[L::Double; MOST]; MOST],
) {
    let n = System::<D, L>::N;
    for (entries, scaled) in below.chunks_exact_mut(n).zip(scaled.iter_mut()) {
        let x = substitute::<D, L>(own, entries);
        for index in 0..n {
            (scaled[index], entries[index]) = (x[index], x[index] * own[at(index, index)]);
        }
    }
    triangle!(n, |row, column| {
        other[at(row, column)] = less_dot::<D, L>(other[at(row, column)], &scaled[row], &below[column * n..]);
    });
}

/// `fill -= a bt`
#[inline(always)]
fn subtract_product<D: Solve, L: Lanes>(
    fill: &mut [L::Double],
    a: &[[L::Double; MOST]; MOST],
    b: &[L::Double],
) {
    let n = System::<D, L>::N;
    for row in 0..n {
        for column in 0..n {
            fill[row * n + column] = less_dot::<D, L>(fill[row * n + column], &a[row], &b[column * n..]);
        }
    }
}
