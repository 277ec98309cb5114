//! Rays and sweeps.

use rockslide_collide::Geometry;
use rockslide_collide::query::{contains, sweep, sweep_both_sides};
use rockslide_core::{Dim, Error, Lanes, Position, Rotation, Vector, tuning};
use rockslide_solver::Placement;

use super::probe::Probe;
use super::search::Best;
use super::target::Target;
use super::{Form, Search};
use crate::check;
use crate::rigid::ShapeView;
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::tuning::NEAR_SLOPS;

/// A ray, if the form is a point, or else a sweep.
#[derive(Clone, Copy, Debug)]
pub struct Cast<'a, D: Space> {
    /// What is cast.
    pub form: Form<'a, D>,
    /// Where it starts.
    pub start: Placement<D>,
    /// How far it goes.
    pub translation: D::Vector<f32>,
    /// Whether a shape that it starts in is an initial hit, and not ignored.
    pub solid: bool,
    /// Whether the backs of links and triangles stop it too.
    pub back_faces: bool,
}

/// Where a cast meets a shape.
#[derive(Clone, Copy, Debug)]
pub struct CastHit<D: Dim> {
    /// The share of the translation before the hit.
    pub fraction: f32,
    /// The length of that share.
    pub distance: f32,
    /// The point on the shape.
    pub point: Position<D>,
    /// The unit normal out of the shape; zero for an initial hit.
    pub normal: D::Vector<f32>,
    /// The link or triangle.
    pub part: u32,
}

/// A checked cast.
pub(super) struct Path<'a, D: Space> {
    probe: Probe<'a, D>,
    translation: D::Vector<f32>,
    length: f64,
    /// The farthest that any point of the probe lies from its origin, and a slop.
    reach: f32,
    slop: f32,
    is_ray: bool,
    solid: bool,
    back_faces: bool,
}

impl<'a, D: Space> Path<'a, D> {
    #[inline(always)]
    pub fn new(cast: &Cast<'a, D>, slop: f32) -> Result<Self, Error> {
        let (probe, translation) = (Probe::new(cast.form, cast.start)?, cast.translation);
        check::length("translation", translation, tuning::MAX_CAST)?;
        Ok(Self {
            probe,
            translation,
            length: check::length_of(translation),
            reach: probe.bounds.max.upper(-probe.bounds.min).fold(|a, b| a + b) + slop,
            slop,
            is_ray: matches!(cast.form, Form::Point),
            solid: cast.solid,
            back_faces: cast.back_faces,
        })
    }

    #[inline(always)]
    fn point_at(&self, fraction: f64) -> Position<D> {
        let start = self.probe.placement.position;
        Position::from_axes(|axis| start.axis(axis) + fraction * f64::from(self.translation.axis(axis)))
    }

    /// The hit on one shape. `limit` only culls: it never changes a hit's bits.
    #[inline(always)]
    pub fn hit(&self, target: &Target<'_, D>, limit: f32) -> Option<CastHit<D>> {
        let (geometry, origin) = (&target.collider.geometry, target.placement.position);
        let (mut offset, mut skipped, mut rest) = (self.probe.placement.position - origin, 0.0, limit);
        let reach = target.collider.reach + self.reach;
        if offset.magnitudes().greatest() > (4.0 * reach).at_least(NEAR_SLOPS * self.slop) {
            (skipped, rest) = (self.approach(origin, reach)?, 1.0);
            offset = self.point_at(skipped) - origin;
        }

        let rotation = target.rotation();
        let (pose, translation) =
            (target.local_pose(&self.probe, offset), rotation.unrotate(self.translation));
        let (share, point, normal, part) = if !self.is_ray {
            let hit = if self.back_faces {
                sweep_both_sides(geometry, self.probe.convex, pose, translation, self.slop, rest)
            } else {
                sweep(geometry, self.probe.convex, pose, translation, self.slop, rest)
            };
            let hit = hit.filter(|hit| self.solid || hit.normal.length_squared() > 0.0)?;
            (hit.fraction, Some(target.world_point(hit.point)), hit.normal, hit.part)
        } else if self.solid && contains(geometry, pose.position) {
            (0.0, None, Vector::zero(), geometry.part_at(pose.position).unwrap_or(0))
        } else {
            let mut hit = geometry.ray(pose.position, translation, rest);
            if self.back_faces
                && let Some(back) = geometry.ray_at_backs(pose.position, translation, rest)
                && hit.is_none_or(|front| back.fraction < front.fraction)
            {
                hit = Some(back);
            }
            let hit = hit?;
            (hit.fraction, None, hit.normal, hit.part)
        };
        let fraction = skipped + f64::from(share);
        (fraction as f32 <= limit).then(|| CastHit {
            fraction: fraction as f32,
            distance: (fraction * self.length) as f32,
            point: point.unwrap_or_else(|| self.point_at(fraction)),
            normal: if normal.length_squared() > 0.0 { rotation.rotate(normal) } else { Vector::zero() },
            part,
        })
    }

    /// A fraction shortly before a distant ball, from where `f32` is precise enough, unless the cast misses it.
    #[cold]
    fn approach(&self, center: Position<D>, radius: f32) -> Option<f64> {
        let start = self.probe.placement.position;
        let along = |axis| (center.axis(axis) - start.axis(axis)) * f64::from(self.translation.axis(axis));
        let ahead = (0..D::AXES).map(along).sum::<f64>() / self.length;
        Some((ahead - 2.0 * f64::from(radius)) / self.length)
            .filter(|fraction| (0.0..=1.0).contains(fraction))
    }
}

impl<'a, D: Space> Search<'a, D> {
    /// Visits hits in no set order. `visit` returns the greatest fraction that still matters, or less than zero.
    #[inline(always)]
    fn visit_hits(
        &self,
        cast: &Cast<'_, D>,
        mut visit: impl FnMut(ShapeSlot, CastHit<D>) -> f32,
    ) -> Result<(), Error> {
        let (path, mut limit) = (Path::new(cast, self.slop())?, 1.0);
        self.along(path.probe.world_bounds(0.0), path.translation, |shape| {
            if let Some(target) = self.target(shape)
                && let Some(hit) = path.hit(&target, limit)
                && (path.is_ray
                    || !self
                        .scene
                        .rigid
                        .shape(shape)
                        .props()
                        .faces_away(target.rotation().unrotate(hit.normal)))
            {
                limit = visit(shape, hit);
            }
            limit
        });
        Ok(())
    }

    /// The hit with the least fraction, and of those the one on the lowest shape.
    pub fn nearest_hit(&self, cast: &Cast<'_, D>) -> Result<Best<'a, D, CastHit<D>>, Error> {
        let mut best = None::<(ShapeSlot, CastHit<D>)>;
        self.visit_hits(cast, |shape, hit| {
            if best.as_ref().is_none_or(|(lowest, best)| hit.fraction < best.fraction || shape < *lowest) {
                best = Some((shape, hit));
            }
            hit.fraction
        })?;
        Ok(best.map(|(shape, hit)| (self.scene.rigid.shape(shape), hit)))
    }

    /// Visits the first hit on each shape, in no set order, until `visit` returns `false`.
    pub fn hits(
        &self,
        cast: &Cast<'_, D>,
        visit: &mut dyn FnMut(ShapeView<'a, D>, CastHit<D>) -> bool,
    ) -> Result<(), Error> {
        self.visit_hits(cast, |shape, hit| if visit(self.scene.rigid.shape(shape), hit) { 1.0 } else { -1.0 })
    }
}
