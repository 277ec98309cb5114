//! A bounding tree over the parts of a composite. It is built once and has four children to a node.

use std::cmp::Reverse;

use rockslide_core::bytemuck::cast;
use rockslide_core::{Aabb, Dim, Kernel, Lanes, ShellSort, Simd, Vector, set_bits};

const FAN: usize = 4;
/// Marks a child that is a part rather than a node.
const PART: u32 = 1 << 31;
/// The tree is balanced, so 2^31 parts make 16 levels, and a visit leaves three children waiting on each.
const STACK_LEN: usize = 64;

/// One word for each child of a node.
type Row = [u32; FAN];

/// Finds the parts of a composite that a box meets.
#[derive(Clone, Debug)]
pub struct PartTree<D: Dim> {
    /// For each node, the root first: the children's low faces by axis, their high faces, and their links.
    rows: Vec<Row>,
    bounds: Aabb<D>,
}

/// A [`PartTree`] of boxes that change, which is rebuilt without allocating.
#[derive(Debug)]
pub struct BoxTree<D: Dim> {
    tree: PartTree<D>,
    items: Vec<Item<D>>,
}

impl<D: Dim> Default for BoxTree<D> {
    fn default() -> Self {
        Self { tree: PartTree { rows: Vec::new(), bounds: Aabb::empty() }, items: Vec::new() }
    }
}

impl<D: Dim> BoxTree<D> {
    /// Does [`PartTree::new`] in the memory of the last tree.
    pub fn rebuild(&mut self, parts: &[Aabb<D>]) -> &PartTree<D> {
        self.rebuild_from(parts.len(), |part| parts[part as usize])
    }

    /// The same for this many parts, whose bounds a function gives.
    pub(crate) fn rebuild_from(&mut self, count: usize, bounds_of: impl Fn(u32) -> Aabb<D>) -> &PartTree<D> {
        let parts = (0..count as u32).map(|part| (part, bounds_of(part)));
        let parts = parts.filter(|(_, bounds)| bounds.overlaps(*bounds));
        self.items.clear();
        self.items.extend(parts.map(|(part, bounds)| Item { center: bounds.center(), part }));
        self.tree.rows.clear();
        self.tree.bounds = self.tree.add_node(&mut self.items, &bounds_of);
        &self.tree
    }

    /// The tree as it was last built.
    #[cfg(feature = "d3")]
    pub(crate) fn tree(&self) -> &PartTree<D> {
        &self.tree
    }
}

#[derive(Debug)]
struct Item<D: Dim> {
    center: D::Vector<f32>,
    part: u32,
}

impl<D: Dim> PartTree<D> {
    const NODE_ROWS: usize = 2 * D::AXES + 1;

    /// Builds the tree of fewer than 2^31 parts in `n log n` time. Parts with empty bounds are left out.
    pub fn new(parts: &[Aabb<D>]) -> Self {
        let mut builder = BoxTree::default();
        builder.rebuild(parts);
        let mut tree = builder.tree;
        tree.rows.shrink_to_fit();
        tree
    }

    /// The bounds of all parts.
    pub fn bounds(&self) -> Aabb<D> {
        self.bounds
    }

    /// The size of its heap memory.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    /// Visits at least the parts that `start` meets as it moves by `translation`, roughly nearest first.
    /// The visitor returns the share of the translation that still matters; a negative one stops the visit.
    #[inline]
    pub fn visit(&self, start: Aabb<D>, translation: D::Vector<f32>, visit: impl FnMut(u32) -> f32) {
        if translation.magnitudes().greatest() == 0.0 {
            Simd::Portable.run(Overlap { tree: self, bounds: start, visit });
        } else {
            Simd::Portable.run(Sweep { tree: self, start, translation, visit });
        }
    }

    /// The links of a node's children, and their bounds.
    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb<D>)> {
        let rows = self.node(node);
        let child = move |slot: usize| {
            let corner = |first: usize| Vector::from_axes(|axis| f32::from_bits(rows[first + axis][slot]));
            (rows[2 * D::AXES][slot], Aabb::<D> { min: corner(0), max: corner(D::AXES) })
        };
        (0..FAN).map(child).filter(|(_, bounds)| bounds.min.axis(0) <= bounds.max.axis(0))
    }

    /// Visits the parts whose bounds pass a test, which all bounds around those must pass too.
    #[inline]
    pub(crate) fn visit_where(&self, test: impl Fn(Aabb<D>) -> bool, mut visit: impl FnMut(u32)) {
        let (mut stack, mut len) = ([0; STACK_LEN], 1);
        while len > 0 {
            len -= 1;
            for (link, _) in self.children(stack[len]).filter(|&(_, bounds)| test(bounds)) {
                if link & PART != 0 {
                    visit(link & !PART);
                } else {
                    stack[len] = link;
                    len += 1;
                }
            }
        }
    }

    /// Visits the parts whose bounds are within a reach, which may shrink meanwhile. Nearer ones tend to come first.
    pub(crate) fn visit_nearest(
        &self,
        distance: &dyn Fn(Aabb<D>) -> f32,
        reach: &dyn Fn() -> f32,
        visit: &mut dyn FnMut(u32),
    ) {
        let (mut stack, mut len) = ([(0.0, 0); STACK_LEN], 1);
        while len > 0 {
            len -= 1;
            match stack[len] {
                (least, _) if least > reach() => {}
                (_, link) if link & PART != 0 => visit(link & !PART),
                (_, node) => {
                    let first = len;
                    for (link, bounds) in self.children(node) {
                        stack[len] = (distance(bounds), link);
                        len += 1;
                    }
                    stack[first..len].shell_sort_by(|a, b| b.0.total_cmp(&a.0));
                }
            }
        }
    }

    #[inline(always)]
    fn node(&self, node: u32) -> &[Row] {
        &self.rows[node as usize * Self::NODE_ROWS..][..Self::NODE_ROWS]
    }

    /// Appends the subtree of these items and returns its bounds.
    fn add_node(&mut self, items: &mut [Item<D>], bounds_of: &impl Fn(u32) -> Aabb<D>) -> Aabb<D> {
        let first = self.rows.len();
        self.rows.resize(first + Self::NODE_ROWS, [0; FAN]);
        let mut all = Aabb::empty();
        for (slot, group) in quarters(items).into_iter().enumerate() {
            let (link, bounds) = match group {
                [] => (PART, Aabb::empty()),
                [item] => (PART | item.part, bounds_of(item.part)),
                _ => ((self.rows.len() / Self::NODE_ROWS) as u32, self.add_node(group, bounds_of)),
            };
            for axis in 0..D::AXES {
                self.rows[first + axis][slot] = bounds.min.axis(axis).to_bits();
                self.rows[first + D::AXES + axis][slot] = bounds.max.axis(axis).to_bits();
            }
            self.rows[first + 2 * D::AXES][slot] = link;
            all = all.union(bounds);
        }
        all
    }
}

/// Splits the items into four compact groups. Sizes are multiples of four where that fills the last level.
fn quarters<D: Dim>(items: &mut [Item<D>]) -> [&mut [Item<D>]; FAN] {
    let grain = if items.len() > FAN { FAN } else { 1 };
    let (low, high) = halves(items, grain);
    let ((first, second), (third, fourth)) = (halves(low, grain), halves(high, grain));
    [first, second, third, fourth]
}

/// Splits near the median of the axis along which the centres spread most.
fn halves<D: Dim>(items: &mut [Item<D>], grain: usize) -> (&mut [Item<D>], &mut [Item<D>]) {
    let middle = (items.len().div_ceil(grain).div_ceil(2) * grain).min(items.len());
    if middle < items.len() {
        let spread = items.iter().fold(Aabb::<D>::empty(), |all, item| all.union(Aabb::point(item.center)));
        let size = spread.half_extents();
        let axis = (0..D::AXES).find(|&axis| size.axis(axis) == size.greatest()).unwrap_or(0);
        items.select_nth_unstable_by(middle, |a, b| {
            a.center.axis(axis).total_cmp(&b.center.axis(axis)).then(a.part.cmp(&b.part))
        });
    }
    items.split_at_mut(middle)
}

#[inline(always)]
fn faces<L: Lanes>(row: Row) -> L {
    L::load(&cast::<Row, [f32; FAN]>(row))
}

struct Overlap<'a, D: Dim, F> {
    tree: &'a PartTree<D>,
    bounds: Aabb<D>,
    visit: F,
}

impl<D: Dim, F: FnMut(u32) -> f32> Kernel for Overlap<'_, D, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        // Finite, so that it cannot reach the empty bounds of an unused child.
        let far = D::Vector::uniform(f32::MAX);
        let wanted = Aabb::<D, L> {
            min: Vector::from_axes(|axis| L::splat(self.bounds.min.upper(-far).axis(axis))),
            max: Vector::from_axes(|axis| L::splat(self.bounds.max.lower(far).axis(axis))),
        };
        let (mut stack, mut len) = ([0; STACK_LEN], 1);
        while len > 0 {
            len -= 1;
            let node = self.tree.node(stack[len]);
            let children = Aabb::<D, L> {
                min: Vector::from_axes(|axis| faces(node[axis])),
                max: Vector::from_axes(|axis| faces(node[D::AXES + axis])),
            };
            for slot in set_bits(L::bits(children.overlaps(wanted))) {
                let link = node[2 * D::AXES][slot];
                if link & PART == 0 {
                    stack[len] = link;
                    len += 1;
                } else if (self.visit)(link & !PART) < 0.0 {
                    return;
                }
            }
        }
    }
}

struct Sweep<'a, D: Dim, F> {
    tree: &'a PartTree<D>,
    start: Aabb<D>,
    translation: D::Vector<f32>,
    visit: F,
}

impl<D: Dim, F: FnMut(u32) -> f32> Kernel for Sweep<'_, D, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        // The padding covers rounding here and in the visitor's own test, so that ties are not culled.
        let both = self.start.union(self.tree.bounds);
        let start = self.start.grown(both.max.upper(-both.min).greatest() * (16.0 * f32::EPSILON));
        let rate = D::Vector::from_axes(|axis| 1.0 / self.translation.axis(axis));
        let mut limit = 1.0;
        let (mut stack, mut len) = ([(0.0, 0); STACK_LEN], 1);
        while len > 0 {
            len -= 1;
            let (entered, link) = stack[len];
            if entered > limit {
                continue;
            }
            if link & PART != 0 {
                limit = (self.visit)(link & !PART).at_most(limit);
                continue;
            }
            let node = self.tree.node(link);
            let (mut enter, mut leave) = (L::ZERO, L::splat(limit));
            for axis in 0..D::AXES {
                let speed = L::splat(rate.axis(axis));
                let low = (faces::<L>(node[axis]) - L::splat(start.max.axis(axis))) * speed;
                let high = (faces::<L>(node[D::AXES + axis]) - L::splat(start.min.axis(axis))) * speed;
                let (near, far) = if rate.axis(axis) < 0.0 { (high, low) } else { (low, high) };
                // Grazing a face that is parallel to the motion gives a NaN, which these pass over.
                (enter, leave) = (near.at_least(enter), far.at_most(leave));
            }
            let first = len;
            let used = faces::<L>(node[0]).less_eq(faces(node[D::AXES]));
            for slot in set_bits(L::bits(enter.less_eq(leave) & used)) {
                stack[len] = (enter.as_slice()[slot], node[2 * D::AXES][slot]);
                len += 1;
            }
            stack[first..len].shell_sort_by_key(|&(enter, link)| Reverse((enter.to_bits(), link)));
        }
    }
}
