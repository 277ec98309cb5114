//! The links of a height field. Each has the number of its cell, and runs toward -x.

use rockslide_core::{Aabb, D2, Lanes, Vec2};

use super::links::Links;
use crate::Grid;
use crate::span::visit_columns;

pub(super) struct Profile<'a>(pub &'a Grid);

impl Profile<'_> {
    #[inline]
    fn has(&self, cell: usize) -> bool {
        cell < self.0.size()[0] && self.0.cell(cell) & Grid::FORM == 0
    }
}

impl Links for Profile<'_> {
    #[inline]
    fn link(&self, index: u32) -> [Vec2; 2] {
        [index + 1, index]
            .map(|sample| Vec2::new(sample as f32 * self.0.cell_size()[0], self.0.height(sample as usize)))
    }

    #[inline]
    fn neighbour(&self, index: u32, ahead: bool) -> Option<u32> {
        Some(if ahead { index.wrapping_sub(1) } else { index + 1 }).filter(|&other| self.has(other as usize))
    }

    fn visit_links(&self, start: Aabb<D2>, translation: Vec2, mut visit: impl FnMut(u32) -> f32) {
        visit_columns(self.0, start, translation, |column, [low, high], limit| {
            let [from, to] = self.link(column as u32);
            let meets = from.y.at_least(to.y) >= low && from.y.at_most(to.y) <= high && self.has(column);
            if meets { visit(column as u32) } else { limit }
        });
    }

    #[inline]
    fn rank(&self, index: u32) -> u64 {
        (!index).into()
    }
}
