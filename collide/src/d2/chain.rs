//! A run of one-sided links.

use rockslide_core::error::{invalid, limit};
use rockslide_core::{Aabb, D2, Error, StateHasher, Vec2, Vector};

use super::geometry::{check_point, check_points, coincide};
use super::links::Links;
use super::outline::bounds_of;
use super::precise::right_normal;
use crate::tree::PartTree;

const MAX_LINKS: usize = 1 << 24;

/// Links between consecutive points. Each stops only what comes from its right.
///
/// A repeated point makes a link with no length. That keeps its number, and nothing ever meets it.
#[derive(Clone, Debug)]
pub struct Chain {
    /// One more than there are links: a loop repeats its first point.
    points: Vec<Vec2>,
    ghosts: [Option<Vec2>; 2],
    is_loop: bool,
    /// The unit normal of each link's front.
    normals: Vec<Vec2>,
    /// The numbers of the links that have a length, which are the parts of the tree.
    solid: Vec<u32>,
    tree: PartTree<D2>,
    pub(super) bounds: Aabb<D2>,
    pub(super) hash: u64,
}

impl Chain {
    pub(super) fn open(points: &[Vec2], ghosts: [Option<Vec2>; 2]) -> Result<Self, Error> {
        check_points(points, 2)?;
        let ends =
            [("the ghost point before", points[0]), ("the ghost point after", points[points.len() - 1])];
        for (ghost, (name, end)) in ghosts.into_iter().zip(ends) {
            let Some(ghost) = ghost else { continue };
            check_point(name, ghost)?;
            if coincide(ghost, end) {
                return Err(invalid(name, "the chain's own end", "another point"));
            }
        }
        Self::new(points.to_vec(), ghosts, false)
    }

    pub(super) fn closed(points: &[Vec2]) -> Result<Self, Error> {
        let points = without_closing_point(points);
        check_points(points, 3)?;
        Self::new([points, &points[..1]].concat(), [None; 2], true)
    }

    fn new(points: Vec<Vec2>, ghosts: [Option<Vec2>; 2], is_loop: bool) -> Result<Self, Error> {
        if points.len() - 1 > MAX_LINKS {
            return Err(limit("the number of links", points.len() - 1, format_args!("at most {MAX_LINKS}")));
        }
        let link = |index: u32| [points[index as usize], points[index as usize + 1]];
        let has_length = |&index: &u32| !coincide(link(index)[0], link(index)[1]);
        let solid: Vec<u32> = (0..points.len() as u32 - 1).filter(has_length).collect();
        let fewest = if is_loop { 3 } else { 1 };
        if solid.len() < fewest {
            return Err(invalid(
                "the number of links with a length",
                solid.len(),
                format_args!("at least {fewest}"),
            ));
        }
        let mut normals = vec![Vec2::zero(); points.len() - 1];
        for &index in &solid {
            normals[index as usize] = right_normal(link(index)[0], link(index)[1]).rounded();
        }
        let link_bounds: Vec<_> = solid.iter().map(|&index| bounds_of(link(index))).collect();
        let mut hasher = StateHasher::default();
        hasher.records(&points);
        ghosts.iter().for_each(|ghost| hasher.records(ghost.as_slice()));
        hasher.number(is_loop.into());
        let (tree, bounds) = (PartTree::new(&link_bounds), bounds_of(points.iter().copied()));
        Ok(Self { points, ghosts, is_loop, normals, solid, tree, bounds, hash: hasher.finish() })
    }

    /// The points. A loop's first point is not repeated.
    pub fn points(&self) -> &[Vec2] {
        &self.points[..self.points.len() - usize::from(self.is_loop)]
    }

    /// The ghost points before the start and after the end.
    pub fn ghosts(&self) -> [Option<Vec2>; 2] {
        self.ghosts
    }

    /// Whether a link joins the last point to the first.
    pub fn is_loop(&self) -> bool {
        self.is_loop
    }

    /// The number of links.
    pub fn link_count(&self) -> u32 {
        self.normals.len() as u32
    }

    /// A mirror image runs the other way, so that its fronts stay outside.
    pub(super) fn scaled(&self, factors: Vec2) -> Result<Self, Error> {
        let mut points: Vec<_> = self.points.iter().map(|point| point.times(factors)).collect();
        let mut ghosts = self.ghosts.map(|ghost| ghost.map(|ghost| ghost.times(factors)));
        if (factors.x < 0.0) != (factors.y < 0.0) {
            points.reverse();
            ghosts.reverse();
        }
        if self.is_loop { Self::closed(&points) } else { Self::open(&points, ghosts) }
    }

    /// The bytes that it occupies.
    pub(super) fn memory(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.points)
            + size_of_val(&*self.normals)
            + size_of_val(&*self.solid)
            + self.tree.memory_bytes()
    }
}

impl Links for Chain {
    const IS_EDITABLE: bool = false;

    #[inline]
    fn link(&self, index: u32) -> [Vec2; 2] {
        [self.points[index as usize], self.points[index as usize + 1]]
    }

    #[inline]
    fn neighbour(&self, index: u32, ahead: bool) -> Option<u32> {
        let is_in_place = self.solid.get(index as usize) == Some(&index);
        let place = if is_in_place { index as usize } else { self.solid.partition_point(|&own| own < index) };
        let (next, wrapped) =
            if ahead { (place + 1, self.solid.first()) } else { (place.wrapping_sub(1), self.solid.last()) };
        self.solid.get(next).or(wrapped.filter(|_| self.is_loop)).copied()
    }

    #[inline]
    fn normal_beside(&self, index: u32, ahead: bool) -> Option<Vec2> {
        let of_ghost = || {
            let (ghost, end) = (self.ghosts[usize::from(ahead)]?, self.link(index)[usize::from(ahead)]);
            Some(if ahead { right_normal(end, ghost) } else { right_normal(ghost, end) }.rounded())
        };
        self.neighbour(index, ahead).map(|link| self.normals[link as usize]).or_else(of_ghost)
    }

    #[inline]
    fn visit_links(&self, start: Aabb<D2>, translation: Vec2, mut visit: impl FnMut(u32) -> f32) {
        self.tree.visit(start, translation, |place| visit(self.solid[place as usize]));
    }

    #[inline]
    fn rank(&self, index: u32) -> u64 {
        index.into()
    }

    #[inline]
    fn normal(&self, index: u32) -> Vec2 {
        self.normals[index as usize]
    }
}

impl PartialEq for Chain {
    fn eq(&self, other: &Self) -> bool {
        (self.hash, self.is_loop, self.ghosts, &self.points)
            == (other.hash, other.is_loop, other.ghosts, &other.points)
    }
}

/// A ring's points, less any at the end that repeat the first.
pub(super) fn without_closing_point(points: &[Vec2]) -> &[Vec2] {
    let last = points.iter().rposition(|&point| !coincide(point, points[0]));
    last.map_or(points, |last| &points[..=last])
}
