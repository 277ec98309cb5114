//! Following a moving box over the cells of a grid, one axis at a time.

use std::ops::Range;

use rockslide_core::Lanes;

/// An interval of one coordinate that moves at a steady speed.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub low: f32,
    pub high: f32,
    pub speed: f32,
}

impl Span {
    /// The part of `times` in which it overlaps `low..=high`; reversed if there is none.
    #[inline(always)]
    pub fn meets(self, low: f32, high: f32, times: [f32; 2]) -> [f32; 2] {
        if self.speed == 0.0 {
            return if self.low <= high && low <= self.high { times } else { [1.0, 0.0] };
        }
        let (first, second) = ((low - self.high) / self.speed, (high - self.low) / self.speed);
        [first.at_most(second).at_least(times[0]), first.at_least(second).at_most(times[1])]
    }

    /// Everything that it covers during these times.
    #[inline(always)]
    pub fn covers(self, times: [f32; 2]) -> [f32; 2] {
        let (first, last) = (self.speed * times[0], self.speed * times[1]);
        [self.low + first.at_most(last), self.high + first.at_least(last)]
    }

    #[inline(always)]
    pub fn cells(self, times: [f32; 2], cell_size: f32, samples: usize) -> Range<usize> {
        let [first, last] = self.covers(times).map(|end| ((end / cell_size) as usize).min(samples - 2));
        first..last + 1
    }
}

#[inline(always)]
pub(crate) fn in_order(cells: Range<usize>, speed: f32) -> impl Iterator<Item = usize> {
    let Range { start, end } = cells;
    cells.map(move |cell| if speed < 0.0 { start + end - 1 - cell } else { cell })
}

/// Visits the columns of a 2D grid in the order that a moving box reaches them, each with the heights that the box covers
/// there and the share of the way that still matters. The visitor returns that share, or less than zero to stop.
#[cfg(feature = "d2")]
#[inline]
pub(crate) fn visit_columns(
    grid: &crate::Grid,
    start: rockslide_core::Aabb<rockslide_core::D2>,
    translation: rockslide_core::Vec2,
    mut visit: impl FnMut(usize, [f32; 2], f32) -> f32,
) {
    use rockslide_core::Vector;
    let (bounds, width) = (grid.bounds(), grid.cell_size()[0]);
    let both = start.union(bounds);
    let start = start.grown(both.max.upper(-both.min).greatest() * (16.0 * f32::EPSILON));
    let [x, y] = [0, 1].map(|axis| Span {
        low: start.min.axis(axis),
        high: start.max.axis(axis),
        speed: translation.axis(axis),
    });
    let mut times = y.meets(bounds.min.y, bounds.max.y, x.meets(bounds.min.x, bounds.max.x, [0.0, 1.0]));
    if times[0] > times[1] {
        return;
    }
    for column in in_order(x.cells(times, width, grid.size()[0] + 1), x.speed) {
        let within = x.meets(column as f32 * width, (column + 1) as f32 * width, times);
        if within[0] <= within[1] {
            times[1] = visit(column, y.covers(within), times[1]).at_most(times[1]);
        }
        if times[1] < 0.0 || (x.speed != 0.0 && within[0] > times[1]) {
            return;
        }
    }
}
