//! Overlaps and closest points.

use rockslide_world::base::{self, BodyId, Error, ShapeId, ShellSort};
use rockslide_world::{
    FluidId, Form, Proximity, QueryFilter, Region, Search, ShapeView, SoftBodyId, World, with_default_fenv,
};

use super::super::Geometry;
use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, IntoRotation, Position, Vector};
use super::cast::unrotated;
use super::{AnyShape, Predicate, Query};

/// The point of a shape's surface that is closest to a point, or that lies deepest in an overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closest {
    /// The shape's body.
    pub body: BodyId,
    /// The shape.
    pub shape: ShapeId,
    /// The point on the shape. The one on what was asked about is `distance` along the normal from here.
    pub point: Position,
    /// The unit direction out of the shape.
    pub normal: Vector,
    /// The gap; negative inside.
    pub distance: f32,
    /// The triangle or chain link; zero for other geometry.
    pub part: u32,
    /// The game's id of the [`surface`](field@super::super::Material::surface) there.
    pub surface: u32,
}

impl Closest {
    fn of(shape: ShapeView<'_, D>, Proximity { distance, point, normal, part, .. }: Proximity<D>) -> Self {
        let (point, normal) = (point.public(), normal.public());
        Self {
            body: shape.body().id(),
            shape: shape.id(),
            point,
            normal,
            distance,
            part,
            surface: shape.surface(part),
        }
    }
}

/// A region, ready to be asked which shapes it touches. Touching within the slop counts.
///
/// A half-space has an inside. A chain, mesh or height field has none, and either side of it counts.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Overlap<'a, F = AnyShape> {
    query: Query<'a, F>,
    area: Area<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Area<'a> {
    region: Region<'a, D>,
    pub bounds_only: bool,
}

impl<'a> Area<'a> {
    pub fn posed(geometry: &'a Geometry, position: impl IntoPosition, rotation: impl IntoRotation) -> Self {
        let region = Region::Posed(Form::Geometry(&geometry.0), convert::placement(position, rotation));
        Self { region, bounds_only: false }
    }

    pub fn point(point: impl IntoPosition) -> Self {
        Self { region: Region::Posed(Form::Point, unrotated(point)), bounds_only: false }
    }

    pub fn between(min: impl IntoPosition, max: impl IntoPosition) -> Self {
        Self { region: Region::Box([convert::position(min), convert::position(max)]), bounds_only: false }
    }

    /// Counts the shapes, up to `enough`.
    #[inline(never)]
    fn count(&self, search: &Search<'_, D>, enough: usize) -> Result<usize, Error> {
        let mut count = 0;
        search.overlaps(&self.region, self.bounds_only, |_| {
            count += 1;
            count < enough
        })?;
        Ok(count)
    }

    /// Appends the shapes, ascending.
    #[inline(never)]
    pub fn append(&self, search: &Search<'_, D>, shapes: &mut Vec<ShapeId>) -> Result<(), Error> {
        let start = shapes.len();
        search.overlaps(&self.region, self.bounds_only, |shape| {
            shapes.push(shape.id());
            true
        })?;
        shapes[start..].shell_sort_by_key(|shape| shape.0.slot);
        Ok(())
    }

    #[inline(never)]
    fn soft_bodies(
        &self,
        world: &World<D>,
        filter: &QueryFilter,
        bodies: &mut Vec<SoftBodyId>,
    ) -> Result<(), Error> {
        bodies.clear();
        with_default_fenv(|| world.counted(world.systems().soft_overlaps(&self.region, filter, bodies)))
    }

    #[inline(never)]
    fn count_particles(&self, world: &World<D>, filter: &QueryFilter) -> Result<usize, Error> {
        let mut count = 0;
        with_default_fenv(|| {
            world.counted(world.systems().fluid_overlaps(&self.region, filter, &mut |_, _| count += 1))
        })?;
        Ok(count)
    }

    #[inline(never)]
    fn particles(
        &self,
        world: &World<D>,
        filter: &QueryFilter,
        particles: &mut Vec<(FluidId, usize)>,
    ) -> Result<(), Error> {
        particles.clear();
        let add = &mut |fluid, index| particles.push((fluid, index));
        with_default_fenv(|| world.counted(world.systems().fluid_overlaps(&self.region, filter, add)))?;
        particles.sort_unstable();
        Ok(())
    }

    #[inline(never)]
    fn contacts(&self, search: &Search<'_, D>, contacts: &mut Vec<Closest>) -> Result<(), Error> {
        search.deepest_points(&self.region, &mut |shape, found| contacts.push(Closest::of(shape, found)))?;
        contacts.shell_sort_by_key(|contact| contact.shape);
        Ok(())
    }
}

/// A point, ready to be asked for the closest points of the shapes around it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ClosestPoint<'a, F = AnyShape> {
    query: Query<'a, F>,
    around: Around,
}

#[derive(Clone, Copy, Debug)]
struct Around {
    point: base::Position<D>,
    max_distance: f32,
}

impl Around {
    #[inline(never)]
    fn nearest(self, search: &Search<'_, D>) -> Result<Option<Closest>, Error> {
        Ok(search
            .closest_point(self.point, self.max_distance)?
            .map(|(shape, found)| Closest::of(shape, found)))
    }

    #[inline(never)]
    fn all(self, search: &Search<'_, D>, points: &mut Vec<Closest>) -> Result<(), Error> {
        let add = &mut |shape, found| points.push(Closest::of(shape, found));
        search.closest_points(self.point, self.max_distance, add)?;
        // Adding zero makes the two zeros a tie.
        points.shell_sort_by(|a, b| {
            (a.distance + 0.0).total_cmp(&(b.distance + 0.0)).then(a.shape.cmp(&b.shape))
        });
        Ok(())
    }
}

impl<'a, F: Predicate> Query<'a, F> {
    /// The shapes that a convex geometry touches.
    pub fn overlap(
        self,
        geometry: &'a Geometry,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
    ) -> Overlap<'a, F> {
        Overlap { query: self, area: Area::posed(geometry, position, rotation) }
    }

    /// The shapes that hold or touch a point.
    pub fn overlap_point(self, point: impl IntoPosition) -> Overlap<'a, F> {
        Overlap { query: self, area: Area::point(point) }
    }

    /// The shapes that touch the axis-aligned box between a least and a greatest corner.
    pub fn overlap_box(self, min: impl IntoPosition, max: impl IntoPosition) -> Overlap<'a, F> {
        Overlap { query: self, area: Area::between(min, max) }
    }

    /// The closest points of the shapes within a finite distance of a point.
    pub fn closest_point(self, point: impl IntoPosition, max_distance: f32) -> ClosestPoint<'a, F> {
        ClosestPoint { query: self, around: Around { point: convert::position(point), max_distance } }
    }
}

impl<F: Predicate> Overlap<'_, F> {
    /// Whether it is enough that a shape's [`bounds`](super::super::Shape::bounds) touch the region's.
    pub fn bounds_only(mut self, bounds_only: bool) -> Self {
        self.area.bounds_only = bounds_only;
        self
    }

    /// Whether any shape is touched.
    pub fn any(&self) -> Result<bool, Error> {
        self.query.answer(|search| self.area.count(search, 1)).map(|count| count > 0)
    }

    /// How many shapes are touched.
    pub fn count(&self) -> Result<usize, Error> {
        self.query.answer(|search| self.area.count(search, usize::MAX))
    }

    /// Replaces `shapes` with all that are touched, ascending.
    pub fn all(&self, shapes: &mut Vec<ShapeId>) -> Result<(), Error> {
        shapes.clear();
        self.query.answer(|search| self.area.append(search, shapes))
    }

    /// Replaces `bodies` with the soft bodies that are touched, ascending. Their faces and links count as being as thick as
    /// their particles, and a closed one is solid.
    pub fn all_soft(&self, bodies: &mut Vec<SoftBodyId>) -> Result<(), Error> {
        self.area.soft_bodies(self.query.world, &self.query.query_filter, bodies)
    }

    /// Replaces `particles` with the fluid and the index of each particle whose centre is in the region, ascending.
    pub fn all_particles(&self, particles: &mut Vec<(FluidId, usize)>) -> Result<(), Error> {
        self.area.particles(self.query.world, &self.query.query_filter, particles)
    }

    /// How many particles of fluids have their centres in the region.
    pub fn count_particles(&self) -> Result<usize, Error> {
        self.area.count_particles(self.query.world, &self.query.query_filter)
    }

    /// Replaces `contacts` with the deepest point of each shape that is really touched, by ascending shape.
    /// Moving the region `-distance` along a contact's normal frees it from that shape, link or triangle.
    pub fn contacts(&self, contacts: &mut Vec<Closest>) -> Result<(), Error> {
        contacts.clear();
        self.query.answer(|search| self.area.contacts(search, contacts))
    }
}

impl<F: Predicate> ClosestPoint<'_, F> {
    /// The one with the least signed distance. A tie goes to the lower shape id.
    pub fn nearest(&self) -> Result<Option<Closest>, Error> {
        self.query.answer(|search| self.around.nearest(search))
    }

    /// Replaces `points` with one for each shape, by signed distance and then by shape id.
    pub fn all(&self, points: &mut Vec<Closest>) -> Result<(), Error> {
        points.clear();
        self.query.answer(|search| self.around.all(search, points))
    }
}
