//! The kinds of 2D geometry, and how they are made and checked.

use std::sync::Arc;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{D2, Error, StateHash, StateHasher, Vec2, Vector};

use super::decompose::decompose;
use super::hull::hull;
use super::precise::Precise;
use super::{Chain, Polygon};
use crate::{Compound, Grid, GridKind};

/// The form of a 2D shape. Each kind is a sharp core, grown by a radius.
///
/// Circles, rectangles and capsules have the same fields, so that the narrow phase reads them with no branch.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// A disc around the origin.
    #[non_exhaustive]
    Circle {
        /// Zero.
        half_extents: Vec2,
        /// Its radius.
        radius: f32,
    },
    /// A rectangle around the origin.
    Rectangle {
        /// Half the width and height, before rounding.
        half_extents: Vec2,
        /// The rounding around it.
        radius: f32,
    },
    /// An upright capsule around the origin.
    #[non_exhaustive]
    Capsule {
        /// The centre of the upper cap, on the y axis.
        half_extents: Vec2,
        /// The radius of the caps.
        radius: f32,
    },
    /// A line with two sides.
    Segment {
        /// Its ends.
        ends: [Vec2; 2],
        /// Half its thickness.
        radius: f32,
    },
    /// A convex polygon.
    Polygon {
        /// The polygon before rounding.
        polygon: Arc<Polygon>,
        /// The rounding around it.
        radius: f32,
    },
    /// A run of one-sided links.
    Chain {
        /// The links.
        chain: Arc<Chain>,
        /// The rounding asked for. Only zero is valid.
        radius: f32,
    },
    /// A height field or a tile map.
    Grid {
        /// Its cells.
        grid: Grid,
        /// The rounding asked for. Only zero is valid.
        radius: f32,
    },
    /// Many convex shapes.
    Compound {
        /// The shapes.
        compound: Arc<Compound<D2, Self>>,
        /// The rounding asked for. Only zero is valid.
        radius: f32,
    },
    /// Everything behind a line through the origin.
    HalfSpace {
        /// The outward unit normal.
        normal: Vec2,
        /// The rounding asked for. Only zero is valid.
        radius: f32,
    },
}

const _: () = assert!(size_of::<Geometry>() <= 24);

impl Geometry {
    /// A disc around the origin.
    pub fn circle(radius: f32) -> Self {
        Self::Circle { half_extents: Vec2::new(0.0, 0.0), radius }
    }

    /// A rectangle around the origin, by its full size.
    pub fn rectangle(width: f32, height: f32) -> Self {
        Self::Rectangle { half_extents: Vec2::new(width, height) * 0.5, radius: 0.0 }
    }

    /// An upright capsule around the origin. The height includes the caps.
    pub fn capsule(height: f32, radius: f32) -> Self {
        Self::Capsule { half_extents: Vec2::new(0.0, 0.5 * height - radius), radius }
    }

    /// A line that collides on both sides. It has no area until it is [rounded](Self::rounded).
    pub fn segment(from: Vec2, to: Vec2) -> Self {
        Self::Segment { ends: [from, to], radius: 0.0 }
    }

    /// The convex hull of the points, which may come in any order. Near points are welded.
    ///
    /// A hull with no area is `Invalid`, and one of more than 64 vertices is a `Limit` error.
    pub fn polygon(points: &[Vec2]) -> Result<Self, Error> {
        check_points(points, 3)?;
        Self::of_vertices(&hull(points)?)
    }

    /// Splits a simple outline of either winding into convex polygons of the same total area.
    ///
    /// The first point may be repeated at the end. An outline that crosses or touches itself, or has no
    /// area, is `Invalid`; one of more than 1,024 points is a `Limit` error.
    pub fn decompose(outline: &[Vec2]) -> Result<Vec<Self>, Error> {
        decompose(outline)?.iter().map(|piece| Self::of_vertices(piece)).collect()
    }

    /// Whatever is made must also load, which a polygon whose area rounds to nothing would not.
    fn of_vertices(vertices: &[Vec2]) -> Result<Self, Error> {
        let refusal = || invalid("a polygon's area", "about 0", "above 0: its points lie at one point");
        Polygon::exact(vertices).map(Self::from).ok_or_else(refusal)
    }

    /// A link between each point and the next, which stops only what comes from its right.
    pub fn chain(points: &[Vec2]) -> Result<Self, Error> {
        Self::chain_with_ghosts(points, None, None)
    }

    /// A chain that joins its neighbours smoothly: `before` and `after` are their points next to its ends.
    pub fn chain_with_ghosts(
        points: &[Vec2],
        before: Option<Vec2>,
        after: Option<Vec2>,
    ) -> Result<Self, Error> {
        Chain::open(points, [before, after]).map(Self::from)
    }

    /// A closed chain. Counter-clockwise it keeps things out. The first point may be repeated at the end.
    pub fn chain_loop(points: &[Vec2]) -> Result<Self, Error> {
        Chain::closed(points).map(Self::from)
    }

    /// Terrain that faces up, from heights that lie `cell_size` apart from the origin toward x.
    pub fn height_field(heights: &[f32], cell_size: f32) -> Result<Self, Error> {
        Grid::of_heights(GridKind::Profile, heights, heights.len(), [cell_size; 2]).map(Self::from)
    }

    /// Everything behind the line through the origin with this outward normal, of any length but zero.
    pub fn half_space(normal: Vec2) -> Self {
        Self::HalfSpace { normal: Precise::new(normal).direction().rounded(), radius: 0.0 }
    }

    /// Grows the geometry by `by` in every direction. A chain cannot be rounded.
    #[must_use]
    pub fn rounded(mut self, by: f32) -> Self {
        let (Self::Circle { radius, .. }
        | Self::Rectangle { radius, .. }
        | Self::Capsule { radius, .. }
        | Self::Segment { radius, .. }
        | Self::Polygon { radius, .. }
        | Self::Chain { radius, .. }
        | Self::Grid { radius, .. }
        | Self::Compound { radius, .. }
        | Self::HalfSpace { radius, .. }) = &mut self;
        // A negative radius must not be hidden in a sum, or validation would miss it.
        if *radius >= 0.0 {
            *radius = if by < 0.0 { by } else { *radius + by };
        }
        self
    }

    /// The radius of a circle or capsule, or the rounding of any other kind.
    #[inline]
    pub fn radius(&self) -> f32 {
        let (Self::Circle { radius, .. }
        | Self::Rectangle { radius, .. }
        | Self::Capsule { radius, .. }
        | Self::Segment { radius, .. }
        | Self::Polygon { radius, .. }
        | Self::Chain { radius, .. }
        | Self::Grid { radius, .. }
        | Self::Compound { radius, .. }
        | Self::HalfSpace { radius, .. }) = self;
        *radius
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Circle { half_extents, .. } if half_extents != Vec2::default() => {
                return Err(invalid("a circle's core", format_args!("{half_extents:?}"), "a point"));
            }
            Self::Capsule { half_extents, .. } if half_extents.x != 0.0 => {
                return Err(invalid("a capsule's core", format_args!("{half_extents:?}"), "upright"));
            }
            Self::Circle { radius, .. } => check_size("a circle's radius", radius, MAX_EXTENT)?,
            Self::Rectangle { half_extents, .. } => {
                check_size("a rectangle's width", 2.0 * half_extents.x, 2.0 * MAX_EXTENT)?;
                check_size("a rectangle's height", 2.0 * half_extents.y, 2.0 * MAX_EXTENT)?;
            }
            Self::Capsule { half_extents: Vec2 { y: half_length, .. }, radius } => {
                check_size("a capsule's radius", radius, MAX_EXTENT)?;
                let height = 2.0 * (half_length + radius);
                if !(half_length >= 0.0 && height <= 2.0 * MAX_EXTENT) {
                    let allowed = format!("from its diameter, {:?}, to {:?}", 2.0 * radius, 2.0 * MAX_EXTENT);
                    return Err(invalid("a capsule's height", format_args!("{height:?}"), allowed));
                }
            }
            Self::Segment { ends: [from, to], radius } => {
                check_point("a segment's start", from)?;
                check_point("a segment's end", to)?;
                if radius == 0.0 && coincide(from, to) {
                    return Err(invalid("a segment's length", 0, "above 0"));
                }
            }
            Self::Chain { radius, .. } if radius != 0.0 => {
                return Err(invalid("a chain's rounding", radius, 0));
            }
            Self::Compound { radius, .. } if radius != 0.0 => {
                return Err(invalid("the rounding of a compound", radius, 0));
            }
            Self::Grid { radius, .. } | Self::HalfSpace { radius, .. } if radius != 0.0 => {
                return Err(invalid("the rounding of terrain", radius, 0));
            }
            Self::Grid { ref grid, .. } if grid.kind() == GridKind::Surface => {
                return Err(invalid("a height field", "of 3D", "of 2D"));
            }
            Self::HalfSpace { normal, .. } if (normal.length() - 1.0).abs() < 1e-5 => {}
            Self::HalfSpace { normal: Vec2 { x, y }, .. } => {
                return Err(invalid(
                    "a half-space's normal",
                    format_args!("({x}, {y})"),
                    "a finite direction",
                ));
            }
            Self::Compound { ref compound, .. } => compound.check()?,
            Self::Polygon { .. } | Self::Chain { .. } | Self::Grid { .. } => {}
        }
        check_range("a geometry's rounding", self.radius(), 0.0, MAX_EXTENT)
    }
}

impl Default for Geometry {
    /// A circle one unit across.
    fn default() -> Self {
        Self::circle(0.5)
    }
}

impl From<Polygon> for Geometry {
    fn from(polygon: Polygon) -> Self {
        Self::Polygon { polygon: Arc::new(polygon), radius: 0.0 }
    }
}

impl From<Chain> for Geometry {
    fn from(chain: Chain) -> Self {
        Self::Chain { chain: Arc::new(chain), radius: 0.0 }
    }
}

impl From<Grid> for Geometry {
    fn from(grid: Grid) -> Self {
        Self::Grid { grid, radius: 0.0 }
    }
}

impl From<Compound<D2, Self>> for Geometry {
    fn from(compound: Compound<D2, Self>) -> Self {
        Self::Compound { compound: Arc::new(compound), radius: 0.0 }
    }
}

impl StateHash for Geometry {
    fn hash_state(&self, hasher: &mut StateHasher) {
        let word = |vector: Vec2| u64::from(vector.x.to_bits()) | u64::from(vector.y.to_bits()) << 32;
        let (kind, data) = match self {
            Self::Circle { .. } => (0, [0, 0]),
            Self::Rectangle { half_extents, .. } => (1, [word(*half_extents), 0]),
            Self::Capsule { half_extents, .. } => (2, [word(*half_extents), 0]),
            Self::Segment { ends, .. } => (3, ends.map(word)),
            Self::Polygon { polygon, .. } => (4, [polygon.hash, 0]),
            Self::Chain { chain, .. } => (5, [chain.hash, 0]),
            Self::Grid { grid, .. } => (6, [grid.state_hash(), 0]),
            Self::Compound { compound, .. } => (8, [compound.hash, 0]),
            Self::HalfSpace { normal, .. } => (7, [word(*normal), 0]),
        };
        for number in [kind << 32 | u64::from(self.radius().to_bits()), data[0], data[1]] {
            hasher.number(number);
        }
    }
}

/// Compares values, where `==` on vectors compares bits.
pub(super) fn coincide(a: Vec2, b: Vec2) -> bool {
    a.x == b.x && a.y == b.y
}

fn check_size(argument: &str, size: f32, most: f32) -> Result<(), Error> {
    if size > 0.0 && size <= most {
        return Ok(());
    }
    Err(invalid(argument, format_args!("{size:?}"), format_args!("above 0 and at most {most:?}")))
}

pub(super) fn check_point(argument: impl std::fmt::Display, point: Vec2) -> Result<(), Error> {
    if point.x.abs() <= MAX_EXTENT && point.y.abs() <= MAX_EXTENT {
        return Ok(());
    }
    let allowed = format!("from {:?} to {MAX_EXTENT:?} on each axis", -MAX_EXTENT);
    Err(invalid(argument, format_args!("({:?}, {:?})", point.x, point.y), allowed))
}

pub(super) fn check_points(points: &[Vec2], fewest: usize) -> Result<(), Error> {
    if points.len() < fewest {
        return Err(invalid("the number of points", points.len(), format_args!("at least {fewest}")));
    }
    points
        .iter()
        .enumerate()
        .try_for_each(|(index, &point)| check_point(format_args!("point {index}"), point))
}
