//! The pairs that have no kernel of their own: those with a half-space, a cylinder or a [`Smooth`], and hulls with balls.
//!
//! Each tries the axes that resting shapes touch along. If the contact points along the best of them are not
//! as deep as it promises, the shapes meet at a rim, edge or corner, and the general distance query takes over.

use rockslide_core::{D3, Lanes, ManifoldPoint, Mat3, Pose, Vec3, Vector, Wide};

use super::DEPTH_TOLERANCE;
use super::batch::{PairKernel, sign};
use super::faces::FaceQuery;
use super::feature::{Features, Frame, Landing, apart};
use super::ledge::{Aim, Ledge, ledge_floor};
use super::round::CapsuleCapsule;
use super::solid::{Rod, Solid};
use crate::d3::Smooth;
use crate::d3::polytope::{Plane, Polytope};
use crate::query::signed_distance;
use crate::{ConvexOutcome, ConvexPair, Geometry as _, Margins};

/// The id of a point that comes from the distance query.
const CLOSEST_ID: u8 = 250;

/// One pair on its way to a manifold. A half-space comes first, then a polytope.
pub(super) struct MixedPair<'a> {
    pair: &'a ConvexPair<'a, D3>,
    solids: [Solid<'a>; 2],
    frame: Frame,
    margins: Margins,
    features: &'a mut Features,
}

impl<'a> MixedPair<'a> {
    #[inline(always)]
    pub fn new(
        pair: &'a ConvexPair<'a, D3>,
        solids: [Solid<'a>; 2],
        margins: Margins,
        features: &'a mut Features,
    ) -> Self {
        Self { pair, solids, frame: Frame::new(pair.pose), margins, features }
    }

    #[inline(always)]
    pub fn collide<L: Lanes>(mut self) -> ConvexOutcome<D3> {
        match self.solids {
            [Solid::HalfSpace(normal), Solid::Polytope(_) | Solid::Rod(_) | Solid::Smooth(_)] => {
                let separation = self.overlap(normal);
                let mut outcome = self.features.outcome(
                    normal,
                    separation - DEPTH_TOLERANCE * self.margins.slop,
                    self.margins,
                );
                if let Solid::Polytope(polytope) = &self.solids[1] {
                    let (face, ground) = (self.features.of_b.face, Plane { normal, offset: 0.0 });
                    Landing { polytope, face, frame: &self.frame, names: 64, ground }.add_low_corners(
                        &mut outcome,
                        self.margins,
                        |_| true,
                    );
                }
                outcome
            }
            [Solid::Polytope(polytope), Solid::Rod(rod)] => {
                let (center, axis) = (Vec3::<L>::broadcast(self.frame.origin), self.frame.axes.y);
                let floor = ledge_floor([polytope.inner_radius, rod.inner_radius()], self.margins);
                let faces = FaceQuery::new(
                    &polytope,
                    floor,
                    #[inline(always)]
                    |normals: Vec3<L>| normals.dot(center) - rod.reach(axis, normals),
                );
                self.polytope_and_rod(&polytope, faces, floor, rod)
            }
            [Solid::Polytope(polytope), Solid::Smooth(smooth)] => {
                let (center, axes) =
                    (Vec3::<L>::broadcast(self.frame.origin), Mat3::<L>::broadcast(self.frame.axes));
                let floor = ledge_floor([polytope.inner_radius, smooth.extent.inner_radius], self.margins);
                let faces = FaceQuery::new(
                    &polytope,
                    floor,
                    #[inline(always)]
                    |normals: Vec3<L>| normals.dot(center) - smooth.reach(axes.apply_transposed(-normals)),
                );
                self.polytope_and_smooth(&polytope, faces, floor, smooth)
            }
            [_, Solid::Smooth(_)] => self.any_two(),
            [Solid::Rod(a), Solid::Rod(b)] => self.rods(a, b),
            _ => apart(f32::MAX, 0),
        }
    }

    /// Finds the contact points along a normal, and returns the least separation among them.
    fn overlap(&mut self, normal: Vec3) -> f32 {
        self.solids[0].turn(&Frame::IDENTITY, normal, 0, self.margins, &mut self.features.of_a);
        self.solids[1].turn(&self.frame, -normal, 64, self.margins, &mut self.features.of_b);
        self.features.overlap(normal, self.margins)
    }

    /// Finds the contact points, starting from a guess. Returns the axis that they lie along.
    fn settle(&mut self, guess: Ledge) -> Ledge {
        let tolerance = DEPTH_TOLERANCE * self.margins.slop;
        let mut least = self.overlap(guess.normal);
        // Deeper in, there may be a shorter way out past a nearby edge.
        if least <= guess.separation + tolerance && least >= -self.margins.slop {
            return guess;
        }
        let (Some(a), Some(b)) = (self.pair.a.convex(), self.pair.b.convex()) else { return guess };
        let closest = signed_distance(a, b, self.pair.pose);
        let mut axis = guess;
        let missed = least > guess.separation + tolerance;
        if closest.distance > guess.separation + if missed { 0.0 } else { tolerance } {
            axis = Ledge { normal: closest.normal, separation: closest.distance };
            self.features.clear();
            if axis.separation > self.margins.speculative {
                return axis;
            }
            least = self.overlap(axis.normal);
        }
        self.features.limit_depth(axis.separation);
        if least > axis.separation + 2.0 * tolerance {
            let point = (closest.point_a + closest.point_b) * 0.5;
            self.features.add(ManifoldPoint { point, separation: axis.separation, id: CLOSEST_ID });
        }
        axis
    }

    /// The outcome along `axis`, as `aim` judges it. `radius` is that of b's surface where it is touched.
    fn finish(&self, axis: Ledge, aim: Aim, radius: f32) -> ConvexOutcome<D3> {
        if aim.brushes {
            return apart(axis.separation, 0);
        }
        let mut outcome = self.features.outcome(aim.normal, axis.separation, self.margins);
        outcome
            .manifold
            .points_mut()
            .iter_mut()
            .for_each(|point| point.point += aim.roll(axis.normal, radius));
        outcome
    }

    fn polytope_and_rod(
        &mut self,
        polytope: &Polytope<'_>,
        faces: FaceQuery,
        floor: f32,
        rod: Rod,
    ) -> ConvexOutcome<D3> {
        let mut guess = Ledge { normal: polytope.planes[faces.face].normal, separation: faces.separation };
        let mut cap = Ledge::none();
        if rod.disc > 0.0 {
            let (center, axis) = (self.frame.origin, self.frame.axes.y);
            for normal in [axis, -axis] {
                let separation = normal.dot(center) - rod.half_length - polytope.support::<f32>(normal).0;
                cap = cap.or_farther(Ledge { normal, separation }, 0.0);
            }
            guess = guess.or_farther(cap, DEPTH_TOLERANCE * self.margins.slop);
        }
        if guess.separation > self.margins.speculative {
            return apart(guess.separation, 0);
        }
        let axis = self.settle(guess);
        let mut aim = Aim::new(axis.normal, [faces.ledge(polytope, |normal| normal), cap], floor);
        faces.mind_ledges(polytope, |normal| normal, &mut aim);
        aim.mind(cap);
        let on_cap = self.features.of_b.plane.is_some();
        self.finish(axis, aim, if on_cap { 0.0 } else { rod.radius() })
    }

    fn polytope_and_smooth(
        &mut self,
        polytope: &Polytope<'_>,
        faces: FaceQuery,
        floor: f32,
        smooth: &Smooth,
    ) -> ConvexOutcome<D3> {
        if faces.separation > self.margins.speculative {
            return apart(faces.separation, 0);
        }
        let axis =
            self.settle(Ledge { normal: polytope.planes[faces.face].normal, separation: faces.separation });
        let mut aim = Aim::new(axis.normal, [faces.ledge(polytope, |normal| normal), Ledge::none()], floor);
        faces.mind_ledges(polytope, |normal| normal, &mut aim);
        self.finish(axis, aim, if self.features.of_b.plane.is_some() { 0.0 } else { smooth.radius() })
    }

    /// Takes the axis of the distance query, or that of a face which is as good.
    fn any_two(&mut self) -> ConvexOutcome<D3> {
        let (Some(a), Some(b)) = (self.pair.a.convex(), self.pair.b.convex()) else {
            return apart(f32::MAX, 0);
        };
        let (closest, tolerance) =
            (signed_distance(a, b, self.pair.pose), DEPTH_TOLERANCE * self.margins.slop);
        if closest.distance > self.margins.speculative {
            return apart(closest.distance, 0);
        }
        self.overlap(closest.normal);
        let faces = [
            self.features.of_a.plane.map(|plane| plane.normal),
            self.features.of_b.plane.map(|plane| -plane.normal),
        ];
        let along = |normal: Vec3| {
            let lowest = self.frame.apply(b.support(self.frame.axes.apply_transposed(-normal)));
            Ledge { normal, separation: normal.dot(lowest - a.support(normal)) }
        };
        let face = faces
            .into_iter()
            .flatten()
            .map(along)
            .find(|face| face.separation >= closest.distance - tolerance);
        let axis = face.unwrap_or(Ledge { normal: closest.normal, separation: closest.distance });
        let least = self.overlap(axis.normal);
        self.features.limit_depth(axis.separation);
        if least > axis.separation + 2.0 * tolerance {
            let point = (closest.point_a + closest.point_b) * 0.5;
            self.features.add(ManifoldPoint { point, separation: axis.separation, id: CLOSEST_ID });
        }
        self.features.outcome(axis.normal, axis.separation, self.margins)
    }

    /// A cylinder, and another rod.
    fn rods(&mut self, a: Rod, b: Rod) -> ConvexOutcome<D3> {
        let (center, axes) = (self.frame.origin, [Vec3::unit(1), self.frame.axes.y]);
        let along = |direction: Vec3| {
            let normal = direction * sign(direction.dot(center));
            Ledge {
                normal,
                separation: normal.dot(center) - a.reach(axes[0], normal) - b.reach(axes[1], normal),
            }
        };
        let caps = [along(axes[0]), if b.disc > 0.0 { along(axes[1]) } else { Ledge::none() }];
        // Where a cylinder is touched on its side, it is the same as the capsule around it.
        let size = |rod: Rod| Vec3::new(rod.radius(), rod.half_length, 0.0);
        let capsules = CapsuleCapsule::collide::<f32>(size(a), size(b), self.pair.pose, self.margins);
        let (side, tolerance) = (along(capsules.normal), DEPTH_TOLERANCE * self.margins.slop);
        let guess = caps[0].or_farther(caps[1], tolerance).or_farther(side, tolerance);
        if guess.separation > self.margins.speculative {
            return apart(guess.separation, 0);
        }
        // Past a rim the two differ by more than their reach does, the more so the thinner the other rod.
        let leeway = tolerance * a.radius().at_most(b.radius()) / (a.radius() + b.radius());
        let axis = if guess.separation <= capsules.separation + leeway && guess.normal == side.normal {
            self.features.clear();
            for point in &capsules.points[..capsules.len as usize] {
                self.features.add(ManifoldPoint {
                    point: point.at,
                    separation: point.separation,
                    id: point.id as u8,
                });
            }
            Ledge { normal: capsules.normal, ..guess }
        } else {
            self.settle(guess)
        };
        let mut aim =
            Aim::new(axis.normal, caps, ledge_floor([a.inner_radius(), b.inner_radius()], self.margins));
        caps.into_iter().for_each(|cap| aim.mind(cap));
        self.finish(axis, aim, b.rounding)
    }
}

/// Turns an outcome from the frame of b, which lies at `pose`, to that of a.
#[inline]
pub(super) fn swap_back(outcome: &mut ConvexOutcome<D3>, pose: Pose<D3>) {
    let frame = Frame::new(pose);
    outcome.manifold.normal = -frame.axes.apply(outcome.manifold.normal);
    outcome.manifold.points_mut().iter_mut().for_each(|point| point.point = frame.apply(point.point));
}
