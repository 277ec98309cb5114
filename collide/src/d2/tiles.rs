//! The links of a tile map: the sides of its tiles that no neighbour covers.
//!
//! A link's number is eight times its cell's, plus its side. Sides run counter-clockwise around what is solid.

use rockslide_core::{Aabb, D2, Lanes, Manifold, ManifoldPoint, Vec2, Vector};

use super::links::Links;
use crate::Grid;
use crate::span::{in_order, visit_columns};

/// The corners of a cell, counter-clockwise from the least. Side `i` starts at corner `i`.
const CORNERS: [[usize; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];
const TOP: usize = 2;
const SLOPE: usize = 4;

/// The forms of tiles. From the first ramp on, each is the half of the cell at one corner.
const SOLID: u32 = 1;
const PLATFORM: u32 = 2;
const FIRST_RAMP: u32 = 4;

/// The farthest, in cells, that the way out of solid tiles is looked for.
const MAX_BURIAL: usize = 64;

pub(super) struct Tiles<'a>(pub &'a Grid);

/// The sides of its cell that a tile fills, as bits.
#[inline]
fn filled_sides(form: u32) -> u32 {
    match form {
        SOLID => 0b1111,
        FIRST_RAMP.. => 0b1001_1001 >> (4 - (form - FIRST_RAMP)) & 0b1111,
        _ => 0,
    }
}

/// The cell beyond a side. It may lie outside the map.
#[inline]
fn beyond([x, y]: [usize; 2], side: usize) -> [usize; 2] {
    [[x, y.wrapping_sub(1)], [x.wrapping_add(1), y], [x, y.wrapping_add(1)], [x.wrapping_sub(1), y]][side]
}

impl Tiles<'_> {
    #[inline]
    fn form(&self, [x, y]: [usize; 2]) -> u32 {
        let [columns, rows] = self.0.size();
        if x < columns && y < rows {
            (self.0.cell(y * columns + x) & Grid::FORM) >> Grid::FORM_SHIFT
        } else {
            0
        }
    }

    #[inline]
    fn split(&self, index: u32) -> ([usize; 2], usize) {
        let (cell, columns) = (index as usize / 8, self.0.size()[0]);
        ([cell % columns, cell / columns], index as usize % 8)
    }

    #[inline]
    fn number(&self, [x, y]: [usize; 2], side: usize) -> u32 {
        ((y * self.0.size()[0] + x) * 8 + side) as u32
    }

    /// The links of a cell.
    #[inline]
    fn links_of(&self, cell: [usize; 2]) -> impl Iterator<Item = u32> {
        let form = self.form(cell);
        let sides = if form == PLATFORM {
            1 << TOP
        } else {
            filled_sides(form) | u32::from(form >= FIRST_RAMP) << SLOPE
        };
        let is_bare = move |&side: &usize| {
            side == SLOPE || filled_sides(self.form(beyond(cell, side))) >> (side ^ 2) & 1 == 0
        };
        rockslide_core::set_bits(sides).filter(is_bare).map(move |side| self.number(cell, side))
    }

    /// The ends of a link, in cells.
    #[inline]
    fn ends(&self, index: u32) -> [[usize; 2]; 2] {
        let (cell, side) = self.split(index);
        let corner = self.form(cell) as usize;
        let corners = if side == SLOPE { [corner + 1, corner + 3] } else { [side, side + 1] };
        corners.map(|corner| [0, 1].map(|axis| cell[axis] + CORNERS[corner % 4][axis]))
    }

    pub fn is_ledge(&self, index: u32) -> bool {
        self.form(self.split(index).0) == PLATFORM
    }

    /// The number of a link of the tile that a point is in or on.
    pub fn part_at(&self, point: Vec2) -> Option<u32> {
        let place = [0, 1].map(|axis| point.axis(axis) / self.0.cell_size()[axis]);
        let cell = place.map(|own| if own >= 0.0 { own as usize } else { usize::MAX });
        let from_corner =
            |corner: [usize; 2]| [0, 1].map(|axis| (place[axis] - (cell[axis] + corner[axis]) as f32).abs());
        let is_inside = match self.form(cell) {
            SOLID => true,
            form @ FIRST_RAMP.. => from_corner(CORNERS[form as usize % 4]).iter().sum::<f32>() <= 1.0,
            _ => false,
        };
        is_inside.then(|| self.number(cell, 0))
    }

    /// The manifold that leads a shape out by the shortest straight way, if its centre is in a tile. The shape reaches
    /// `reach(direction)` from its centre.
    pub fn unearth(&self, center: Vec2, reach: impl Fn(Vec2) -> f32) -> Option<Manifold<D2>> {
        let part = self.part_at(center)?;
        let (first, _) = self.split(part);
        let exit = |side: usize| {
            let mut cells =
                std::iter::successors(Some(first), |&cell| Some(beyond(cell, side))).take(MAX_BURIAL);
            let last = cells.find(|&cell| {
                filled_sides(self.form(cell)) >> side & 1 == 0
                    || filled_sides(self.form(beyond(cell, side))) >> (side ^ 2) & 1 == 0
            })?;
            let link =
                self.number(last, if filled_sides(self.form(last)) >> side & 1 == 0 { SLOPE } else { side });
            Some((self.normal(link).dot(self.link(link)[0] - center), self.normal(link)))
        };
        let exits = [TOP, 1, 3, 0].into_iter().filter_map(exit).filter(|exit| exit.0 >= 0.0);
        let deep = (MAX_BURIAL as f32 * self.0.cell_size()[1], Vec2::unit(1));
        let (depth, normal) = exits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(deep);
        let point = ManifoldPoint { point: center, separation: -depth - reach(-normal), id: 0 };
        Some(Manifold { normal, slots: [point; 2], len: 1, part })
    }
}

impl Links for Tiles<'_> {
    #[inline]
    fn link(&self, index: u32) -> [Vec2; 2] {
        self.ends(index).map(|end| Vec2::from_axes(|axis| end[axis] as f32 * self.0.cell_size()[axis]))
    }

    /// Where tiles meet only at a corner, it is the one that bends most toward the front, so nothing slips between them.
    fn neighbour(&self, index: u32, ahead: bool) -> Option<u32> {
        let way = |[from, to]: [[usize; 2]; 2]| {
            Vec2::from_axes(|axis| (to[axis] as isize - from[axis] as isize) as f32)
        };
        let ends = self.ends(index);
        let ([x, y], own) = (ends[usize::from(ahead)], way(ends));
        let cells = CORNERS.into_iter().map(|[left, down]| [x.wrapping_sub(left), y.wrapping_sub(down)]);
        let joined = cells
            .flat_map(|cell| self.links_of(cell))
            .filter(|&link| self.ends(link)[usize::from(!ahead)] == [x, y]);
        let bend = |&link: &u32| {
            let other = way(self.ends(link));
            let cross = if ahead { own.cross(other) } else { other.cross(own) };
            // It grows with the angle to the left.
            (1.0 - own.dot(other) / (own.length() * other.length())) * if cross < 0.0 { -1.0 } else { 1.0 }
        };
        joined.min_by(|a, b| bend(a).total_cmp(&bend(b)))
    }

    fn visit_links(&self, start: Aabb<D2>, translation: Vec2, mut visit: impl FnMut(u32) -> f32) {
        visit_columns(self.0, start, translation, |column, heights, mut limit| {
            let [first, last] =
                heights.map(|height| ((height / self.0.cell_size()[1]) as usize).min(self.0.size()[1] - 1));
            for row in in_order(first..last + 1, translation.y) {
                for link in self.links_of([column, row]) {
                    limit = visit(link).at_most(limit);
                    if limit < 0.0 {
                        return limit;
                    }
                }
            }
            limit
        });
    }

    #[inline]
    fn rank(&self, index: u32) -> u64 {
        let [[x, y], [to_x, to_y]] = self.ends(index).map(|end| end.map(|own| own as i64));
        let (run, rise) = (to_x - x, to_y - y);
        let (line, along) = (run * y - rise * x, run * x + rise * y);
        ((3 * run + rise + 4) as u64) << 58 | ((line + (1 << 28)) as u64) << 29 | (along + (1 << 28)) as u64
    }
}
