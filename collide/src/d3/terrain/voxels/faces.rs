//! The faces between solid and empty cells, as a surface of triangles.

use std::array::from_fn;

use rockslide_core::{Aabb, D3, Lanes, Manifold, ManifoldPoint, Vec3, Vector};

use super::super::triangle::ROUNDING;
use super::super::{Surface, Triangle};
use super::cells::{Block, Cell, FACES, Mask, SIDE, stepped};
use super::tree::{Cube, Node};
use super::{Grid, Voxels};
use crate::span::{Span, in_order};

/// The most cells that a buried shape looks through for a way out. With none in sight it goes up.
const ESCAPE_CELLS: i32 = 64;

/// Two triangles for each face, both numbered as their cell.
impl Surface for Voxels {
    #[inline]
    fn bounds(&self) -> Aabb<D3> {
        self.bounds_of(self.0.block())
    }

    fn visit(&self, start: Aabb<D3>, translation: Vec3, mut visit: impl FnMut(u32, Triangle) -> f32) {
        self.visit_faces(start, translation, false, &mut visit);
    }
}

/// The same surface with the level faces of each chunk joined into rectangles, so that a shape on a floor of
/// small cells meets a few triangles. They cover only the cells that a visit reaches.
pub(in super::super) struct Slabs<'a>(pub &'a Voxels);

impl Surface for Slabs<'_> {
    #[inline]
    fn bounds(&self) -> Aabb<D3> {
        self.0.bounds()
    }

    fn visit(&self, start: Aabb<D3>, translation: Vec3, mut visit: impl FnMut(u32, Triangle) -> f32) {
        self.0.visit_faces(start, translation, true, &mut visit);
    }
}

impl Voxels {
    fn visit_faces(
        &self,
        start: Aabb<D3>,
        translation: Vec3,
        joins: bool,
        visit: &mut dyn FnMut(u32, Triangle) -> f32,
    ) {
        let both = start.union(self.bounds());
        let start = start.grown(both.max.upper(-both.min).greatest() * (4.0 * ROUNDING));
        let spans = from_fn(|axis| Span {
            low: start.min.axis(axis),
            high: start.max.axis(axis),
            speed: translation.axis(axis),
        });
        Walk { grid: &self.0, spans, limit: 1.0, joins, visit }.node(&self.0.root, self.0.cube());
    }

    /// The contact that pushes out a shape whose centre is in the solid, where no face can reach it. `reach`
    /// is how far the shape extends from that centre.
    pub(in super::super) fn unearth(&self, center: Vec3, reach: Aabb<D3>) -> Option<Manifold<D3>> {
        let grid = &*self.0;
        let cell = grid.cells_at(center).start;
        if !self.encloses(center) {
            return None;
        }
        let way_out = |(axis, step): (usize, i32)| {
            let cells =
                (1..=ESCAPE_CELLS).find(|&cells| self.value(stepped(cell, axis, step * cells)) == 0)?;
            let empty = stepped(cell, axis, step * cells);
            let face = grid.corner(stepped(empty, axis, i32::from(step < 0))).axis(axis);
            (empty[1] >= 0).then(|| ((face - center.axis(axis)).abs(), axis, step))
        };
        let ways = [(1, 1)].into_iter().chain(FACES).filter_map(way_out);
        let (distance, axis, step) = ways
            .reduce(|best, way| if way.0 < best.0 { way } else { best })
            .unwrap_or((ESCAPE_CELLS as f32 * grid.cell_size, 1, 1));
        let behind = if step > 0 { -reach.min } else { reach.max }.axis(axis);
        let mut manifold = Manifold::new(Vec3::unit(axis) * step as f32);
        manifold.push(ManifoldPoint { point: center, separation: -(distance + behind), id: 0 });
        manifold.part = grid.part(cell);
        Some(manifold)
    }

    /// Numbers a contact with a rectangle by the cell under its first point that has one.
    pub(in super::super) fn name_cell(&self, manifold: &mut Manifold<D3>) {
        let under = |point: &ManifoldPoint<D3>| {
            self.part_at(point.point - manifold.normal * (0.5 * (self.0.cell_size + point.separation)))
        };
        manifold.part =
            manifold.slots[..manifold.len as usize].iter().find_map(under).unwrap_or(manifold.part);
    }
}

/// A moving box on its way through the tree, nearer nodes first.
struct Walk<'a> {
    grid: &'a Grid,
    spans: [Span; 3],
    /// The share of the translation that still matters.
    limit: f32,
    joins: bool,
    visit: &'a mut dyn FnMut(u32, Triangle) -> f32,
}

impl Walk<'_> {
    /// When the box is in some cells, or on a face that is given as a flat block.
    #[inline]
    fn times_in(&self, block: Block) -> Option<[f32; 2]> {
        let (low, high) = (self.grid.corner(block.start), self.grid.corner(block.end));
        let times = (0..3).fold([0.0, self.limit], |times, axis| {
            self.spans[axis].meets(low.axis(axis), high.axis(axis), times)
        });
        (times[0] <= times[1]).then_some(times)
    }

    fn node(&mut self, node: &Node, cube: Cube) {
        let grid = self.grid;
        let Some(times) = self.times_in(cube.block().within(grid.block())) else { return };
        let cells: [_; 3] =
            from_fn(|axis| self.spans[axis].cells(times, grid.cell_size, grid.size[axis] as usize + 1));
        let passed = Block {
            start: from_fn(|axis| cells[axis].start as i32),
            end: from_fn(|axis| cells[axis].end as i32),
        };
        if cube.side == SIDE {
            return self.chunk(node.solid(), cube.origin, passed);
        }
        let (places, speeds) = (cube.places_in(passed), self.spans.map(|span| span.speed));
        let along =
            |axis: usize| in_order(places.start[axis] as usize..places.end[axis] as usize, speeds[axis]);
        for z in along(2) {
            for y in along(1) {
                for x in along(0) {
                    let (index, cube) = cube.child([x as i32, y as i32, z as i32]);
                    if !node.child(index).is_empty() {
                        self.node(node.child(index), cube);
                    }
                }
            }
        }
    }

    fn chunk(&mut self, solid: Mask, origin: Cell, passed: Block) {
        let wanted = solid & Mask::of(passed.moved(origin.map(|origin| -origin)));
        for (axis, step) in FACES {
            let mut open = wanted & !solid.shifted(axis, -step);
            if open.spilled(axis, step).any() {
                open = open
                    & !self.grid.node_at(stepped(origin, axis, step * SIDE)).solid().spilled(axis, -step);
            }
            if self.joins {
                open.blocks(Some(axis)).for_each(|block| self.face(block.moved(origin), axis, step));
            } else {
                open.cells().for_each(|(_, cell)| self.face(Block::cube(cell, 1).moved(origin), axis, step));
            }
        }
    }

    /// Visits one side of a block.
    #[inline]
    fn face(&mut self, block: Block, axis: usize, step: i32) {
        let mut face = block;
        let level = if step > 0 { block.end[axis] } else { block.start[axis] };
        (face.start[axis], face.end[axis]) = (level, level);
        if self.times_in(face).is_none() {
            return;
        }
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        let [first, second] = if step > 0 { [next, last] } else { [last, next] };
        let along = |axis: usize| stepped(face.start, axis, face.end[axis] - face.start[axis]);
        let [a, b, c, d] =
            [face.start, along(first), face.end, along(second)].map(|corner| self.grid.corner(corner));
        for triangle in [Triangle([a, b, c]), Triangle([a, c, d])] {
            if self.limit >= 0.0 {
                self.limit = (self.visit)(self.grid.part(block.start), triangle).at_most(self.limit);
            }
        }
    }
}
