//! Rays and sweeps.

use rockslide_world::base::{BodyId, Error, Rotation, ShapeId, ShellSort};
use rockslide_world::{self as engine, CastHit, Form, Placement, Search, ShapeView, with_default_fenv};

use super::super::Geometry;
use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, IntoRotation, IntoVector, Position, Vector};
use super::{AnyShape, Predicate, Query};

/// Where a ray or sweep first meets a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The shape's body.
    pub body: BodyId,
    /// The shape.
    pub shape: ShapeId,
    /// The point on the shape. For a ray's initial hit, its origin.
    pub point: Position,
    /// The unit normal out of the shape. It is zero for an initial hit: one on a shape that the cast starts in.
    pub normal: Vector,
    /// The share of the translation before the hit, from 0 to 1.
    pub fraction: f32,
    /// The length of that share.
    pub distance: f32,
    /// The triangle or chain link; zero for other geometry.
    pub part: u32,
    /// The game's id of the [`surface`](field@super::super::Material::surface) there.
    pub surface: u32,
}

impl Hit {
    #[inline]
    fn of(shape: ShapeView<'_, D>, CastHit { fraction, distance, point, normal, part }: CastHit<D>) -> Self {
        let (point, normal) = (point.public(), normal.public());
        Self {
            body: shape.body().id(),
            shape: shape.id(),
            point,
            normal,
            fraction,
            distance,
            part,
            surface: shape.surface(part),
        }
    }
}

/// The convex hull of 1 to 64 points, to [sweep](Query::sweep_cloud). Unlike a geometry it may be flat or a
/// line, like a sword's edge, and making one builds and allocates nothing.
#[derive(Clone, Debug)]
pub struct Cloud(engine::Cloud<D>);

impl Cloud {
    /// The hull of the points, grown by a radius that may be zero.
    pub fn new<V: IntoVector + Copy>(points: &[V], radius: f32) -> Result<Self, Error> {
        with_default_fenv(|| {
            engine::Cloud::new(&mut points.iter().copied().map(convert::vector), radius).map(Self)
        })
    }
}

/// A ray or a sweep, ready to be asked for its hits. It has at most one on each shape.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Cast<'a, F = AnyShape> {
    query: Query<'a, F>,
    cast: engine::Cast<'a, D>,
}

#[inline]
pub(super) fn unrotated(position: impl IntoPosition) -> Placement<D> {
    Placement { position: convert::position(position), rotation: Rotation::IDENTITY }
}

#[inline]
pub(super) fn ray<'a>(origin: impl IntoPosition, translation: impl IntoVector) -> engine::Cast<'a, D> {
    engine::Cast { solid: false, ..sweep(Form::Point, unrotated(origin), translation) }
}

#[inline]
pub(super) fn sweep(
    form: Form<'_, D>,
    start: Placement<D>,
    translation: impl IntoVector,
) -> engine::Cast<'_, D> {
    engine::Cast { form, start, translation: convert::vector(translation), solid: true, back_faces: false }
}

impl<'a, F: Predicate> Query<'a, F> {
    /// A ray. It ignores shapes that contain its origin, and passes through the back of a link or triangle
    /// unless asked for [`back_faces`](Cast::back_faces).
    pub fn ray(self, origin: impl IntoPosition, translation: impl IntoVector) -> Cast<'a, F> {
        Cast { query: self, cast: ray(origin, translation) }
    }

    /// A convex geometry that moves in a straight line.
    ///
    /// It gives an initial hit for each shape that it starts more than the slop inside. One that it merely
    /// touches stops it only if it moves inward, and a one-way shape only if it arrives on the solid side.
    /// Sliding over flush shapes, it does not catch on their seams.
    pub fn sweep(
        self,
        geometry: &'a Geometry,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
        translation: impl IntoVector,
    ) -> Cast<'a, F> {
        let start = convert::placement(position, rotation);
        Cast { query: self, cast: sweep(Form::Geometry(&geometry.0), start, translation) }
    }

    /// A [`sweep`](Self::sweep) of the hull of some points.
    pub fn sweep_cloud(
        self,
        cloud: &'a Cloud,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
        translation: impl IntoVector,
    ) -> Cast<'a, F> {
        let start = convert::placement(position, rotation);
        Cast { query: self, cast: sweep(Form::Cloud(&cloud.0), start, translation) }
    }
}

impl<F: Predicate> Cast<'_, F> {
    /// Whether a shape that the cast starts in gives an initial hit, or is ignored. It is off for a ray and
    /// on for a sweep.
    pub fn solid(mut self, solid: bool) -> Self {
        self.cast.solid = solid;
        self
    }

    /// Whether the backs of chains, meshes and height fields stop it too. It is off by default. The normal of
    /// such a hit points out of the back.
    pub fn back_faces(mut self, back_faces: bool) -> Self {
        self.cast.back_faces = back_faces;
        self
    }

    /// The hit with the least fraction. A tie goes to the lower shape id.
    pub fn nearest(&self) -> Result<Option<Hit>, Error> {
        self.query.answer(|search| nearest(search, &self.cast))
    }

    /// The first soft body in the way, of those that the layers and masks let it see. A tie goes to the lower id.
    ///
    /// A ray meets either side of a [surface](super::super::SoftBody::surface), or with none the particles and the links
    /// between them. To a sweep, all of these are as thick as the particles.
    pub fn nearest_soft(&self) -> Result<Option<super::super::SoftHit>, Error> {
        super::super::SoftHit::nearest(self.query.world, &self.cast, &self.query.query_filter)
    }

    /// The first particle of a fluid in the way, of those that the layers and masks let it see. Each is a ball one spacing
    /// wide. A tie goes to the lower id and index.
    pub fn nearest_particle(&self) -> Result<Option<super::super::FluidHit>, Error> {
        super::super::FluidHit::nearest(self.query.world, &self.cast, &self.query.query_filter)
    }

    /// Whether anything is hit. It stops at the first hit that it finds.
    pub fn any(&self) -> Result<bool, Error> {
        self.query.answer(|search| any(search, &self.cast))
    }

    /// Replaces `hits` with all of them, by fraction and then by shape id.
    pub fn all(&self, hits: &mut Vec<Hit>) -> Result<(), Error> {
        hits.clear();
        self.query.answer(|search| all(search, &self.cast, hits))
    }
}

#[inline(never)]
pub(super) fn nearest(search: &Search<'_, D>, cast: &engine::Cast<'_, D>) -> Result<Option<Hit>, Error> {
    Ok(search.nearest_hit(cast)?.map(|(shape, hit)| Hit::of(shape, hit)))
}

#[inline(never)]
fn any(search: &Search<'_, D>, cast: &engine::Cast<'_, D>) -> Result<bool, Error> {
    let mut found = false;
    search.hits(cast, &mut |_, _| {
        found = true;
        false
    })?;
    Ok(found)
}

#[inline(never)]
fn all(search: &Search<'_, D>, cast: &engine::Cast<'_, D>, hits: &mut Vec<Hit>) -> Result<(), Error> {
    search.hits(cast, &mut |shape, hit| {
        hits.push(Hit::of(shape, hit));
        true
    })?;
    hits.shell_sort_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.shape.cmp(&b.shape)));
    Ok(())
}
