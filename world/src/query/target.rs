//! One shape where it is now, and going into and out of its frame.

use rockslide_collide::Core;
use rockslide_collide::query::{overlaps, separation};
use rockslide_core::{Dim, Pose, Position, Rotation};
use rockslide_solver::Placement;

use super::probe::Probe;
use crate::rigid::Collider;
use crate::space::Space;

/// The closest points of a shape and a probe, or their deepest ones.
#[derive(Clone, Copy, Debug)]
pub struct Proximity<D: Dim> {
    /// The gap; negative where they overlap.
    pub distance: f32,
    /// The point on the shape.
    pub point: Position<D>,
    /// The point on the probe.
    pub probe_point: Position<D>,
    /// The unit direction out of the shape.
    pub normal: D::Vector<f32>,
    /// The link or triangle.
    pub part: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Target<'a, D: Space> {
    pub collider: &'a Collider<D>,
    /// The pose of its body.
    pub placement: Placement<D>,
}

impl<D: Space> Target<'_, D> {
    /// Takes an offset from the body's origin, in world axes, into the shape's frame.
    #[inline(always)]
    pub fn local_point(&self, offset: D::Vector<f32>) -> D::Vector<f32> {
        let on_body = self.placement.rotation.unrotate(offset);
        if self.collider.is_offset { self.collider.pose.unapply(on_body) } else { on_body }
    }

    /// The shape's orientation in the world.
    #[inline(always)]
    pub fn rotation(&self) -> D::Rotation<f32> {
        let body = self.placement.rotation;
        if self.collider.is_offset { body * self.collider.pose.rotation } else { body }
    }

    /// The pose in the shape's frame of a probe at an offset from the body's origin.
    #[inline(always)]
    pub fn local_pose(&self, probe: &Probe<'_, D>, offset: D::Vector<f32>) -> Pose<D> {
        let rotation = match probe.convex.core {
            Core::Point => Rotation::IDENTITY,
            _ => self.rotation().inverse() * probe.placement.rotation,
        };
        Pose { position: self.local_point(offset), rotation }
    }

    #[inline(always)]
    pub fn world_point(&self, local: D::Vector<f32>) -> Position<D> {
        let on_body = if self.collider.is_offset { self.collider.pose.apply(local) } else { local };
        self.placement.position.moved(self.placement.rotation.rotate(on_body))
    }

    #[inline(always)]
    pub fn overlaps(&self, probe: &Probe<'_, D>, slop: f32) -> bool {
        let pose = self.local_pose(probe, probe.placement.position - self.placement.position);
        overlaps(&self.collider.geometry, probe.convex, pose, slop)
    }

    pub fn proximity(&self, probe: &Probe<'_, D>, max_distance: f32) -> Option<Proximity<D>> {
        let pose = self.local_pose(probe, probe.placement.position - self.placement.position);
        separation(&self.collider.geometry, probe.convex, pose, max_distance).map(|found| Proximity {
            distance: found.distance,
            point: self.world_point(found.point_a),
            probe_point: self.world_point(found.point_b),
            normal: self.rotation().rotate(found.normal),
            part: found.part,
        })
    }
}
