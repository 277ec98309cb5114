//! Bounds on a shape at each time of a step.

use rockslide_broadphase::{BroadPhase, Tiers, WorldBox};
use rockslide_collide::Margins;
use rockslide_core::{Aabb, Lanes, Position, Rotation, Vector};
use rockslide_solver::{Frame, Twist};

use crate::rigid::shape::Outline;
use crate::space::Space;
use crate::store::ShapeSlot;

/// A box that moves steadily through the step, and holds a shape all the while.
#[derive(Clone, Copy)]
pub(super) struct Path<D: Space> {
    pub start: WorldBox<D>,
    pub translation: D::Vector<f32>,
    /// The most that the travel of any point of the shape differs from that.
    pub swing: f32,
}

impl<D: Space> Path<D> {
    /// The path of a shape whose box is grown by all that it swings.
    #[inline]
    pub fn straight(start: WorldBox<D>, translation: D::Vector<f32>, swing: f32) -> Self {
        Self { start: start.grown(swing), translation, swing }
    }

    /// The path of a shape whose body turns. `center` goes from that body's origin to its centre of mass.
    pub fn turning(
        outline: Outline<D>,
        frame: &Frame<D>,
        center: D::Vector<f32>,
        delta_pose: Twist<D>,
        margins: Margins,
    ) -> Self {
        let from_origin =
            |rotation| outline.bounds(Frame::new(Position::default(), rotation), margins)[0].parts().1;
        let (mut bounds, mut translation) = (from_origin(frame.rotation), delta_pose.linear);
        let (angle, mut swing) = (delta_pose.angular.length(), 0.0);
        if angle > 0.0 {
            let turn = D::Rotation::from_turn(delta_pose.angular);
            let end = from_origin(turn * frame.rotation);
            translation += (end.center() - turn.rotate(center)) - (bounds.center() - center);
            // A point at r from the axis strays from its chord by at most r angle^2 / 8, and by no more than 2 r.
            // It never strays along the axis.
            let axis = delta_pose.angular * (1.0 / angle);
            let radius = D::swing(axis, bounds.center() - center).length() + bounds.half_extents().length();
            let sag = radius * (0.125 * angle * angle).at_most(2.0);
            swing = angle * outline.core_radius() + sag;
            let stray = D::Vector::from_axes(|along| sag * D::swing(axis, Vector::unit(along)).length());
            bounds = Aabb::around(bounds.center(), bounds.half_extents().upper(end.half_extents()) + stray);
        }
        Self { start: WorldBox::at_split([frame.coarse, frame.fine], bounds), translation, swing }
    }

    /// Visits at least the shapes whose fat boxes it meets.
    #[inline]
    pub fn visit(&self, broad_phase: &BroadPhase<D>, tiers: Tiers, mut visit: impl FnMut(ShapeSlot)) {
        // A cast costs more at each node, which only a path that is several times as long as its box repays.
        if self.translation.magnitudes().greatest() <= 8.0 * self.start.parts().1.half_extents().greatest() {
            return broad_phase.overlapping(self.start.swept(self.translation), tiers, |shape| {
                visit(ShapeSlot::new(shape));
                true
            });
        }
        broad_phase.cast(self.start, self.translation, tiers, |shape| {
            visit(ShapeSlot::new(shape));
            1.0
        });
    }
}

#[cfg(test)]
mod tests {
    use rockslide_collide::d3::Geometry;
    use rockslide_collide::query::Motion;
    use rockslide_core::{D3, Pose, Quat, Random, Vec3};

    use super::*;
    use crate::rigid::shape::Collider;
    use crate::store::BodySlot;

    #[test]
    fn a_path_holds_its_shape_at_all_times_and_a_spin_adds_nothing_along_its_axis() {
        let (mut random, margins) = (Random::new(4), Margins::new(1.0));
        for round in 0..400 {
            let pose = Pose { position: random.vector(20.0), rotation: random.rotation::<D3>() };
            let collider = Collider::<D3>::new(Geometry::cuboid(0.2, 1.0, 3.0), pose, BodySlot::default());
            let (pivot, is_level) = (random.vector(5.0), round % 4 == 0);
            let turn = if is_level { Vec3::unit(1) } else { random.vector(1.0) } * random.range(0.0, 7.0);
            let translation = random.vector(if is_level { 0.0 } else { 9.0 });
            let frame = Frame::new(Position::default(), Quat::IDENTITY);
            let path =
                Path::turning(Outline::new(&collider), &frame, pivot, Twist::new(translation, turn), margins);
            for time in (0..=32).map(|time| time as f32 / 32.0) {
                let now = Motion { start: pose, pivot, translation, turn }.pose_at(time);
                let bounds = Collider::<D3>::new(collider.geometry.clone(), now, BodySlot::default())
                    .bounds(Quat::IDENTITY);
                assert!(
                    path.start.parts().1.moved_outward(path.translation * time).contains(bounds),
                    "{round} at {time}"
                );
                assert!(!is_level || path.start.parts().1.min.y > bounds.min.y - margins.speculative);
            }
        }
    }
}
