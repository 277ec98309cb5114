//! Queries of geometries that are in no world.

use std::cell::RefCell;

use rockslide_world::base::{Dim, Error, Rotation};
use rockslide_world::{
    self as engine, CastHit, Form, ManifoldScratch, PlacedManifold, Proximity, with_default_rounding,
};

use super::super::Geometry;
use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, IntoRotation, IntoVector, Position, Vector};
use super::cast;

/// A geometry at a pose, to ask without a world. Its slop is that of a world in metres, 5 mm.
#[derive(Clone, Debug)]
pub struct Posed(engine::Posed<D>);

/// Where a ray or sweep first meets a [`Posed`] geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PosedHit {
    /// The point on the geometry.
    pub point: Position,
    /// The unit normal out of the geometry; zero if the sweep starts in it.
    pub normal: Vector,
    /// The share of the translation before the hit, from 0 to 1.
    pub fraction: f32,
    /// The length of that share.
    pub distance: f32,
    /// The triangle or chain link; zero for other geometry.
    pub part: u32,
}

/// The closest points of a [`Posed`] geometry and something else, or their deepest ones if they overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The gap; negative where they overlap.
    pub distance: f32,
    /// The point on the geometry.
    pub point: Position,
    /// The point on the other thing.
    pub other_point: Position,
    /// The unit direction out of the geometry.
    pub normal: Vector,
    /// The triangle or chain link; zero for other geometry.
    pub part: u32,
}

/// One point of a [`Manifold`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ManifoldPoint {
    /// Midway between the two surfaces.
    pub point: Position,
    /// The gap along the normal; negative where they overlap.
    pub separation: f32,
}

/// A patch where two [`Posed`] geometries touch or nearly do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifold {
    /// From the first geometry to the second.
    pub normal: Vector,
    /// The triangle or chain link that it chiefly lies on; zero for other geometry.
    pub part: u32,
    points: [ManifoldPoint; 2 * (D::AXES - 1)],
    len: usize,
}

impl Manifold {
    /// Its points.
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.len]
    }

    fn of(PlacedManifold { manifold, frame }: PlacedManifold<D>) -> Self {
        let points = std::array::from_fn(|place| {
            manifold.points().get(place).map_or_else(ManifoldPoint::default, |found| ManifoldPoint {
                point: frame.position.moved(frame.rotation.rotate(found.point)).public(),
                separation: found.separation,
            })
        });
        let normal = frame.rotation.rotate(manifold.normal).public();
        Self { normal, part: manifold.part, points, len: manifold.points().len() }
    }
}

impl Geometry {
    /// This geometry at a pose, for queries that need no world.
    pub fn at(&self, position: impl IntoPosition, rotation: impl IntoRotation) -> Result<Posed, Error> {
        with_default_rounding(|| {
            engine::Posed::new(&self.0, convert::placement(position, rotation)).map(Posed)
        })
    }
}

impl Posed {
    /// Where a ray enters it. One that starts inside misses.
    pub fn ray(
        &self,
        origin: impl IntoPosition,
        translation: impl IntoVector,
    ) -> Result<Option<PosedHit>, Error> {
        self.hit(&cast::ray(origin, translation))
    }

    /// Where a convex geometry that moves in a straight line first touches this one.
    pub fn sweep(&self, moving: &Self, translation: impl IntoVector) -> Result<Option<PosedHit>, Error> {
        let (form, start) = moving.0.parts();
        self.hit(&cast::sweep(form, start, translation))
    }

    fn hit(&self, cast: &engine::Cast<'_, D>) -> Result<Option<PosedHit>, Error> {
        with_default_rounding(|| {
            Ok(self.0.hit(cast)?.map(|CastHit { fraction, distance, point, normal, part }| PosedHit {
                point: point.public(),
                normal: normal.public(),
                fraction,
                distance,
                part,
            }))
        })
    }

    /// The point of its surface that is closest to a point.
    pub fn closest_point(&self, point: impl IntoPosition) -> Result<Separation, Error> {
        self.separation((Form::Point, cast::unrotated(point)))
    }

    /// How far a convex geometry is from this one, or how deep in it.
    pub fn distance(&self, other: &Self) -> Result<Separation, Error> {
        self.separation(other.0.parts())
    }

    fn separation(
        &self,
        (form, placement): (Form<'_, D>, engine::Placement<D>),
    ) -> Result<Separation, Error> {
        with_default_rounding(|| {
            let Proximity { distance, point, probe_point, normal, part } =
                self.0.proximity(form, placement)?;
            Ok(Separation {
                distance,
                point: point.public(),
                other_point: probe_point.public(),
                normal: normal.public(),
                part,
            })
        })
    }

    /// Replaces `manifolds` with the contacts that a world would give the two: none if they are more than
    /// four slops apart, and several only against terrain. One of the two must be convex.
    pub fn manifolds(&self, other: &Self, manifolds: &mut Vec<Manifold>) -> Result<(), Error> {
        with_default_rounding(|| {
            thread_local!(static SCRATCH: RefCell<ManifoldScratch<D>> = RefCell::default());
            manifolds.clear();
            SCRATCH.with_borrow_mut(|scratch| {
                self.0.manifolds(&other.0, scratch, &mut |patch| manifolds.push(Manifold::of(patch)))
            })
        })
    }
}
