//! What chains, height fields and tile maps have in common.

use rockslide_core::{Aabb, D2, Vec2};

use super::precise::right_normal;

/// Numbered one-sided links that can be searched. Each stops only what comes from its right.
pub(super) trait Links {
    /// Whether it may be edited, so that no distance from it holds for long.
    const IS_EDITABLE: bool = true;

    fn link(&self, index: u32) -> [Vec2; 2];

    /// The link that ends where this one starts, or with `ahead` the one that starts where it ends.
    fn neighbour(&self, index: u32, ahead: bool) -> Option<u32>;

    /// Visits at least the links that a moving box meets. The visitor returns the share that still matters.
    fn visit_links(&self, start: Aabb<D2>, translation: Vec2, visit: impl FnMut(u32) -> f32);

    /// Links that follow each other in a line have ranks that do so too.
    fn rank(&self, index: u32) -> u64;

    /// The unit normal of a link's front.
    #[inline]
    fn normal(&self, index: u32) -> Vec2 {
        let [from, to] = self.link(index);
        right_normal(from, to).rounded()
    }

    /// The normal of a neighbour, real or ghost.
    #[inline]
    fn normal_beside(&self, index: u32, ahead: bool) -> Option<Vec2> {
        self.neighbour(index, ahead).map(|link| self.normal(link))
    }
}

/// Evaluates an expression with the links of a geometry, or another if it has none.
macro_rules! with_links {
    ($geometry:expr, |$links:ident| $with:expr, $without:expr) => {
        match $geometry {
            $crate::d2::Geometry::Chain { chain, .. } => {
                let $links = &**chain;
                $with
            }
            $crate::d2::Geometry::Grid { grid, .. } if grid.kind() == $crate::GridKind::Tiles => {
                let $links = &$crate::d2::tiles::Tiles(grid);
                $with
            }
            $crate::d2::Geometry::Grid { grid, .. } => {
                let $links = &$crate::d2::profile::Profile(grid);
                $with
            }
            _ => $without,
        }
    };
}
pub(super) use with_links;
