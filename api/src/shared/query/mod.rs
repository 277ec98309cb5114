//! Asking the world what is where.

mod batch;
mod cast;
mod mover;
mod nearby;
mod posed;

pub use batch::{CastRequest, OverlapLists, OverlapRequest};
pub use cast::{Cast, Cloud, Hit};
pub(super) use mover::with_scratch;
pub use mover::{Mover, MoverPlane, clip_velocity, solve_planes};
pub use nearby::{Closest, ClosestPoint, Overlap};
pub use posed::{Manifold, ManifoldPoint, Posed, PosedHit, Separation};
use rockslide_world::base::{BodyId, Error, ShapeId};
use rockslide_world::{self as engine, QueryFilter, Search, ShapeView, with_default_rounding};

use super::math::D;
use super::{Shape, World};

/// Chooses the shapes that rays, sweeps, overlaps and closest points see.
///
/// A query sees each shape where it is now, with no step needed after an edit, and changes nothing. Any
/// number of threads may ask at once. Disabled bodies are never seen. A NaN, a stale id or an inverted box
/// is an error of the call that asks for the answer.
///
/// A ray has an origin and a translation, whose length is its range.
///
/// ```
/// use rockslide::d2::*;
///
/// let mut world = World::new();
/// world.spawn(BodyDef::fixed().at([0.0, -0.5]).shape(Geometry::rectangle(40.0, 1.0)))?;
/// let hit = world.query().ray([0.0, 3.0], [0.0, -10.0]).nearest()?;
/// assert!(hit.is_some_and(|hit| (hit.distance - 3.0).abs() < 1e-5 && hit.normal == Vec2::Y));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Query<'w, F = AnyShape> {
    world: &'w engine::World<D>,
    query_filter: QueryFilter,
    predicate: F,
}

/// The predicate of a [`Query`] that has no [`filter`](Query::filter).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AnyShape;

/// The predicate of a [`Query`] after a [`filter`](Query::filter): the earlier one, and the closure.
#[derive(Clone, Copy, Debug)]
pub struct Filtered<F, G>(F, G);

/// The closures of a [`Query`]. Only [`AnyShape`] and [`Filtered`] implement it.
pub trait Predicate: sealed::Predicate {}

impl<F: sealed::Predicate> Predicate for F {}

mod sealed {
    pub trait Predicate {
        const IS_TRIVIAL: bool;
        fn accepts(&self, shape: super::Shape<'_>) -> bool;
    }
}

impl sealed::Predicate for AnyShape {
    const IS_TRIVIAL: bool = true;
    fn accepts(&self, _: Shape<'_>) -> bool {
        true
    }
}

impl<F: Predicate, G: Fn(Shape<'_>) -> bool> sealed::Predicate for Filtered<F, G> {
    const IS_TRIVIAL: bool = false;
    fn accepts(&self, shape: Shape<'_>) -> bool {
        self.0.accepts(shape) && self.1(shape)
    }
}

impl World {
    /// A query that sees every shape but the sensors.
    #[inline]
    pub fn query(&self) -> Query<'_> {
        Query { world: &self.engine, query_filter: QueryFilter::SOLIDS, predicate: AnyShape }
    }
}

impl<'w, F: Predicate> Query<'w, F> {
    /// Sees only the layers whose bits are set.
    pub fn layer_mask(mut self, layers: u32) -> Self {
        self.query_filter.layers = layers;
        self
    }

    /// Sees only shapes whose category has one of these bits.
    pub fn mask(mut self, mask: u64) -> Self {
        self.query_filter.mask = Some(mask);
        self
    }

    /// Sees only shapes whose mask has one of these bits.
    pub fn category(mut self, category: u64) -> Self {
        self.query_filter.category = Some(category);
        self
    }

    /// Whether sensors are seen too.
    pub fn sensors(mut self, sensors: bool) -> Self {
        self.query_filter.sensors = sensors;
        self
    }

    /// Leaves out a body, besides any that are left out already.
    pub fn exclude(mut self, body: BodyId) -> Self {
        self.query_filter.exclude(self.world.scene(), body);
        self
    }

    /// Sees this one shape alone, even if it is a sensor.
    pub fn only(mut self, shape: ShapeId) -> Self {
        self.query_filter.only = Some(shape);
        self.sensors(true)
    }

    /// Sees only shapes that pass this test, as well as any earlier one.
    ///
    /// Which shapes it is asked about, and in which order, is not defined: let the answer depend on the shape.
    pub fn filter<G: Fn(Shape<'_>) -> bool>(self, test: G) -> Query<'w, Filtered<F, G>> {
        Query {
            world: self.world,
            query_filter: self.query_filter,
            predicate: Filtered(self.predicate, test),
        }
    }

    /// Hands the query to code that is not generic, and so is compiled with this crate.
    #[inline]
    fn search<T>(&self, ask: impl FnOnce(&Search<'_, D>) -> Result<T, Error>) -> Result<T, Error> {
        with_default_rounding(|| {
            let accepts = |shape: ShapeView<'_, D>| self.predicate.accepts(Shape(shape));
            ask(&Search::new(
                self.world.scene(),
                &self.query_filter,
                if F::IS_TRIVIAL { None } else { Some(&accepts) },
            )?)
        })
    }

    #[inline]
    fn answer<T>(&self, ask: impl FnOnce(&Search<'_, D>) -> Result<T, Error>) -> Result<T, Error> {
        self.world.counted(self.search(ask))
    }
}

impl<F> std::fmt::Debug for Query<'_, F> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Query").field(&self.query_filter).finish()
    }
}
