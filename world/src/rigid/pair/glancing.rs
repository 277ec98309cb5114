//! Taking a new contact at its time of impact.
//!
//! A manifold is found where the shapes are at the start of a step. If they slide past each other before they touch,
//! or did so since, its normal is wrong, and they may never touch at all. The gap between two convex shapes is a
//! convex function of a straight motion, so Newton's method finds the touch, or shows that there is none. The
//! same holds near one edge or corner of terrain.

use rockslide_collide::{ConvexOutcome, ConvexPair, Margins};
use rockslide_core::{Lanes, Manifold, ManifoldPoint, Pose, Rotation, Simd, Vector};
use rockslide_solver::Twist;

use super::contacts::Colliding;
use crate::space::Space;

/// A search that takes more steps is at a graze too slight to matter.
const MAX_STEPS: usize = 6;
/// A slide by this share of the inner radii turns a normal by about half a degree.
const SLIGHT_SLIDE: f32 = 0.01;
/// A manifold that may be wrong, and will push within this many steps, is not recycled.
const SOON: f32 = 4.0;
/// Normals with a greater cosine are the same.
const SAME_NORMAL: f32 = 0.9999;

/// What a pair that is not yet touching comes to.
pub(super) enum Glance<D: Space> {
    Miss,
    /// The manifold serves for this step alone.
    Soon,
    /// The manifold of the impact, with shape b where it is now, and how far that moves until then in body a's frame.
    Hit(Manifold<D>, D::Vector<f32>),
}

/// Finds the manifold that continues one, with shape b at another pose.
type Recollide<'a, D> = dyn FnMut(Margins, Pose<D>, &Manifold<D>) -> Manifold<D> + 'a;

fn deepest<D: Space>(manifold: &Manifold<D>) -> Option<&ManifoldPoint<D>> {
    manifold.points().iter().reduce(|best, next| if next.separation < best.separation { next } else { best })
}

impl<D: Space> Colliding<'_, D> {
    /// How far shape b moves against shape a at a point, in that shape's frame. The spin of a ball moves no surface.
    ///
    /// `motions` are those of the bodies' origins over the step, in the frame of body a.
    #[inline]
    fn travel_at(
        &self,
        point: D::Vector<f32>,
        normal: D::Vector<f32>,
        motions: [Twist<D>; 2],
    ) -> D::Vector<f32> {
        let pose = self.colliders[0].pose;
        let [a, b] = self.colliders.map(|collider| if collider.curved { collider.inner_radius } else { 0.0 });
        let (in_a, in_b) = (pose.apply(point - normal * a), pose.apply(point + normal * b));
        pose.rotation.unrotate(motions[1].at(in_b - self.pose.position) - motions[0].at(in_a))
    }

    /// What becomes of the manifold of two convex shapes.
    #[inline]
    pub fn glance_convex(
        &self,
        manifold: &Manifold<D>,
        motions: [Twist<D>; 2],
        simd: Simd,
        scratch: &mut D::Scratch,
    ) -> Option<Glance<D>> {
        let ([a, b], mut outcome) = (self.colliders, [ConvexOutcome::<D>::default()]);
        self.glance(manifold, motions, &mut |margins, pose, _| {
            let pair = ConvexPair { a: &a.geometry, b: &b.geometry, pose, cache: outcome[0].cache };
            D::collide_convex(simd, margins, &[pair], &mut outcome, scratch);
            outcome[0].manifold
        })
    }

    /// What becomes of one manifold of a composite and a convex shape.
    #[inline]
    pub fn glance_composite(
        &self,
        manifold: &Manifold<D>,
        motions: [Twist<D>; 2],
        material_of: &dyn Fn(u32) -> u32,
        (found, scratch): (&mut Vec<Manifold<D>>, &mut D::Scratch),
    ) -> Option<Glance<D>> {
        let [a, b] = self.colliders;
        self.glance(manifold, motions, &mut |margins, pose, last| {
            D::collide_composite(margins, &a.geometry, &b.geometry, pose, material_of, found, scratch);
            let likeness = |other: &Manifold<D>| other.normal.dot(last.normal);
            let likest =
                found.iter().reduce(|best, next| if likeness(next) > likeness(best) { next } else { best });
            likest.copied().unwrap_or_default()
        })
    }

    /// What becomes of a manifold. None if it serves as it is.
    #[inline]
    fn glance(
        &self,
        manifold: &Manifold<D>,
        motions: [Twist<D>; 2],
        collide: &mut Recollide<'_, D>,
    ) -> Option<Glance<D>> {
        let (first, [a, b]) = (deepest(manifold)?, self.colliders);
        let travel = self.travel_at(first.point, manifold.normal, motions);
        let closing = -travel.dot(manifold.normal);
        // Only a curved shape's normal follows from how deep it has sunk.
        if SOON * closing <= first.separation.at_least(0.0)
            || (first.separation < 0.0 && !(a.curved || b.curved))
        {
            return None;
        }
        let slide = (travel + manifold.normal * closing).length();
        let slight = (SLIGHT_SLIDE * (a.inner_radius + b.inner_radius)).at_most(0.5 * self.margins.slop);
        let mut time = (first.separation / closing).at_least(-1.0);
        if slide * time.abs() <= slight {
            return None;
        }
        if time > 1.0 {
            return Some(Glance::Soon);
        }

        // Going back, the first step overshoots the touch.
        let overshoot = travel.length() * (-time).at_least(0.0);
        let margins = Margins { speculative: self.margins.speculative + overshoot, ..self.margins };
        let (start, mut found) = (self.shape_pose(), *manifold);
        for _ in 0..MAX_STEPS {
            let pose = Pose { position: start.position + travel * time, ..start };
            found = collide(margins, pose, &found);
            let (gap, closing) =
                (deepest(&found).map_or(f32::MAX, |point| point.separation), -travel.dot(found.normal));
            if closing <= 0.0 || gap > closing * (1.0 - time) {
                return (first.separation > 0.0 && gap > 0.0).then_some(Glance::Miss);
            }
            // Beside a ledge the normal is the ledge's, so that alone does not show a touch.
            let is_as_found = found.normal.dot(manifold.normal) > SAME_NORMAL && gap <= slight;
            if is_as_found || (time <= -1.0 && gap < 0.0) {
                return None;
            }
            if slide * gap.abs() <= slight * closing {
                // Going back must not make the overlap deeper than it is.
                let height = (closing * time).at_least(first.separation.at_most(0.0) - gap);
                for point in found.slots.as_mut() {
                    (point.point, point.separation) =
                        (point.point - travel * time, point.separation + height);
                }
                return Some(Glance::Hit(found, a.pose.rotation.rotate(travel * time)));
            }
            time = (time + gap / closing).at_least(-1.0);
        }
        (first.separation > 0.0).then_some(Glance::Miss)
    }
}
