//! Storing 2D geometry. Sizes are left to [`validate`](crate::Geometry::validate); points are checked here.

use rockslide_core::{Columns, Error, Stored, Vec2, stored};

use super::geometry::check_points;
use super::precise::turn;
use super::{Chain, Geometry, MAX_VERTICES, Polygon};

stored!([] enum Geometry {
    Circle { half_extents, radius },
    Rectangle { half_extents, radius },
    Capsule { half_extents, radius },
    Segment { ends, radius },
    Polygon { polygon, radius },
    Chain { chain, radius },
    Grid { grid, radius },
    HalfSpace { normal, radius },
    Compound { compound, radius },
});

impl Polygon {
    /// The polygon with just these vertices in this order, if they are in range, convex and counter-clockwise.
    pub fn exact(vertices: &[Vec2]) -> Option<Self> {
        check_points(vertices, 3).ok()?;
        let at = |index: usize| vertices[index % vertices.len()];
        let is_convex =
            |side| (2..vertices.len()).all(|on| turn(at(side), at(side + 1), at(side + on)) > 0.0);
        (vertices.len() <= MAX_VERTICES && (0..vertices.len()).all(is_convex))
            .then(|| Self::new(vertices))
            .filter(|polygon| polygon.centroid.x.is_finite() && polygon.centroid.y.is_finite())
    }
}

impl Stored for Polygon {
    fn store(&self, out: &mut Columns) {
        out.put_list("vertices", self.vertices());
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let vertices: Vec<Vec2> = input.take("vertices")?;
        Self::exact(&vertices).ok_or_else(|| {
            input.fault(format_args!("is not a convex polygon of up to {MAX_VERTICES} vertices"))
        })
    }
}

impl Stored for Chain {
    fn store(&self, out: &mut Columns) {
        if out.is_tracing() {
            return out.put("hash", &self.hash);
        }
        out.put_list("points", self.points());
        out.put_list("ghosts", &self.ghosts());
        out.put("is_loop", &self.is_loop());
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (points, ghosts): (Vec<Vec2>, _) = (input.take("points")?, input.take_array("ghosts")?);
        if input.take("is_loop")? { Self::closed(&points) } else { Self::open(&points, ghosts) }
    }
}
