//! Following a moving box over the cells of a grid, one axis at a time.

use std::ops::Range;

use rockslide_core::Lanes;

/// An interval of one coordinate that moves at a steady speed.
#[derive(Clone, Copy)]
pub(super) struct Span {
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
pub(super) fn in_order(cells: Range<usize>, speed: f32) -> impl Iterator<Item = usize> {
    let Range { start, end } = cells;
    cells.map(move |cell| if speed < 0.0 { start + end - 1 - cell } else { cell })
}
