//! A run of one-sided links.

use rockslide_core::error::{invalid, limit};
use rockslide_core::{Aabb, D2, Error, StateHasher, Vec2, Vector};

use super::geometry::{check_point, check_points, coincide};
use super::outline::bounds_of;
use super::precise::right_normal;
use crate::tree::PartTree;

const MAX_LINKS: usize = 1 << 24;

/// Links between consecutive points. Each stops only what comes from its right.
#[derive(Clone, Debug)]
pub struct Chain {
    /// One more than there are links: a loop repeats its first point.
    points: Vec<Vec2>,
    ghosts: [Option<Vec2>; 2],
    is_loop: bool,
    /// The unit normal of each link's front.
    pub(super) normals: Vec<Vec2>,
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
        if let Some(index) = points.windows(2).position(|link| coincide(link[0], link[1])) {
            return Err(invalid(format_args!("the length of link {index}"), 0, "above 0"));
        }
        let normals = points.windows(2).map(|link| right_normal(link[0], link[1]).rounded()).collect();
        let link_bounds: Vec<_> = points.windows(2).map(|link| bounds_of([link[0], link[1]])).collect();
        let mut hasher = StateHasher::default();
        hasher.records(&points);
        ghosts.iter().for_each(|ghost| hasher.records(ghost.as_slice()));
        hasher.number(is_loop.into());
        let (tree, bounds) = (PartTree::new(&link_bounds), bounds_of(points.iter().copied()));
        Ok(Self { points, ghosts, is_loop, normals, tree, bounds, hash: hasher.finish() })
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

    #[inline]
    pub(super) fn link(&self, index: u32) -> [Vec2; 2] {
        [self.points[index as usize], self.points[index as usize + 1]]
    }

    /// The normal of the link, real or ghost, that ends where this one starts.
    #[inline]
    pub(super) fn normal_before(&self, index: u32) -> Option<Vec2> {
        match index.checked_sub(1) {
            Some(before) => Some(self.normals[before as usize]),
            None if self.is_loop => self.normals.last().copied(),
            None => self.ghosts[0].map(|ghost| right_normal(ghost, self.points[0]).rounded()),
        }
    }

    /// The normal of the link, real or ghost, that starts where this one ends.
    #[inline]
    pub(super) fn normal_after(&self, index: u32) -> Option<Vec2> {
        match self.normals.get(index as usize + 1) {
            Some(&after) => Some(after),
            None if self.is_loop => Some(self.normals[0]),
            None => self.ghosts[1].map(|ghost| right_normal(self.link(index)[1], ghost).rounded()),
        }
    }

    /// Visits at least the links that a moving box meets. The visitor returns the share that still matters.
    #[inline]
    pub(super) fn visit_links(&self, start: Aabb<D2>, translation: Vec2, visit: impl FnMut(u32) -> f32) {
        self.tree.visit(start, translation, visit);
    }

    pub(super) fn scaled(&self, factors: Vec2) -> Result<Self, Error> {
        let points: Vec<_> = self.points().iter().map(|point| point.times(factors)).collect();
        if self.is_loop {
            return Self::closed(&points);
        }
        Self::open(&points, self.ghosts.map(|ghost| ghost.map(|ghost| ghost.times(factors))))
    }

    /// The bytes that it occupies.
    pub(super) fn memory(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.points)
            + size_of_val(&*self.normals)
            + self.tree.memory_bytes()
    }
}

impl PartialEq for Chain {
    fn eq(&self, other: &Self) -> bool {
        (self.hash, self.is_loop, self.ghosts, &self.points)
            == (other.hash, other.is_loop, other.ghosts, &other.points)
    }
}

/// A ring's points, less a last one that repeats the first.
pub(super) fn without_closing_point(points: &[Vec2]) -> &[Vec2] {
    match points {
        [first, .., last] if coincide(*first, *last) => &points[..points.len() - 1],
        _ => points,
    }
}
