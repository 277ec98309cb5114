//! Queries of one geometry at a pose, with no world.

use rockslide_collide::{ConvexOutcome, ConvexPair, Geometry, Margins};
use rockslide_core::error::invalid;
use rockslide_core::{Dim, Error, Manifold, Pose, Rotation, Simd};
use rockslide_solver::Placement;

use super::cast::Path;
use super::probe::Probe;
use super::target::Target;
use super::{Cast, CastHit, Form, Proximity};
use crate::rigid::{Collider, checked_placement};
use crate::space::Space;
use crate::store::BodySlot;

/// A manifold, and the frame that it is in.
#[derive(Clone, Copy, Debug)]
pub struct PlacedManifold<D: Dim> {
    /// The points and the normal.
    pub manifold: Manifold<D>,
    /// Where their frame is.
    pub frame: Placement<D>,
}

/// The buffers of [`Posed::manifolds`]. They never influence a result.
#[derive(Default)]
pub struct ManifoldScratch<D: Space> {
    manifolds: Vec<Manifold<D>>,
    collide: D::Scratch,
}

/// A checked geometry at a pose. Its tolerances are those of a world in metres.
#[derive(Clone, Debug)]
pub struct Posed<D: Space> {
    collider: Collider<D>,
    placement: Placement<D>,
}

impl<D: Space> Posed<D> {
    /// Refuses what a world would.
    pub fn new(geometry: &D::Geometry, placement: Placement<D>) -> Result<Self, Error> {
        geometry.validate()?;
        let placement = checked_placement(placement)?;
        Ok(Self {
            collider: Collider::new(geometry.clone(), Pose::identity(), BodySlot::default()),
            placement,
        })
    }

    fn margins() -> Margins {
        Margins::new(1.0)
    }

    fn target(&self) -> Target<'_, D> {
        Target { collider: &self.collider, placement: self.placement }
    }

    /// Itself as a probe.
    pub fn parts(&self) -> (Form<'_, D>, Placement<D>) {
        (Form::Geometry(&self.collider.geometry), self.placement)
    }

    /// Where a cast first meets it.
    pub fn hit(&self, cast: &Cast<'_, D>) -> Result<Option<CastHit<D>>, Error> {
        Ok(Path::new(cast, Self::margins().slop)?.hit(&self.target(), 1.0))
    }

    /// Its point that is closest to a probe, or deepest in it.
    pub fn proximity(&self, form: Form<'_, D>, placement: Placement<D>) -> Result<Proximity<D>, Error> {
        let found = self.target().proximity(&Probe::new(form, placement)?, f32::MAX);
        found.ok_or_else(|| invalid("the number of the geometry's triangles", 0, "at least 1"))
    }

    /// Visits its manifolds with another, whose normals point to that one. One of the two must be convex.
    pub fn manifolds(
        &self,
        other: &Self,
        scratch: &mut ManifoldScratch<D>,
        visit: &mut dyn FnMut(PlacedManifold<D>),
    ) -> Result<(), Error> {
        let is_swapped = !other.collider.class.is_solid();
        let (a, b) = if is_swapped { (other, self) } else { (self, other) };
        if !b.collider.class.is_solid() {
            return Err(invalid("the number of convex geometries in a pair", 0, "at least 1"));
        }
        let (frame, ManifoldScratch { manifolds, collide }) = (a.placement, scratch);
        let pose = Pose {
            position: a.target().local_point(b.placement.position - frame.position),
            rotation: frame.rotation.inverse() * b.placement.rotation,
        };
        let (has_parts, a, b) = (
            a.collider.class.has_parts() || b.collider.class.has_parts(),
            &a.collider.geometry,
            &b.collider.geometry,
        );
        let mut outcome = [ConvexOutcome::default()];
        if has_parts {
            D::collide_composite(Self::margins(), a, b, pose, &|_| 0, manifolds, collide);
        } else {
            let pair = [ConvexPair { a, b, pose, cache: 0 }];
            D::collide_convex(Simd::Portable, Self::margins(), &pair, &mut outcome, collide);
        }
        for mut manifold in manifolds.drain(..).chain([outcome[0].manifold]).filter(|found| found.len > 0) {
            manifold.normal = if is_swapped { -manifold.normal } else { manifold.normal };
            visit(PlacedManifold { manifold, frame });
        }
        Ok(())
    }
}
