//! Where a moving shape lies in the frame of a moving obstacle, at any time of a step.

use rockslide_core::{Aabb, Dim, Pose, Rotation, Vector};

use super::fine::{Fine, Frame, lesser};
use crate::{Convex, Core, Extent};

/// How a shape moves over a step: its body's centre of mass goes straight while the body turns evenly.
#[derive(Clone, Copy, Debug)]
pub struct Motion<D: Dim> {
    /// The shape's pose at the start.
    pub start: Pose<D>,
    /// The body's centre of mass at the start.
    pub pivot: D::Vector<f32>,
    /// How far the pivot moves.
    pub translation: D::Vector<f32>,
    /// The rotation vector about the pivot.
    pub turn: D::Angular<f32>,
}

impl<D: Dim> Motion<D> {
    /// The motion of a shape that stays at a pose.
    #[inline]
    pub fn still(pose: Pose<D>) -> Self {
        Self { start: pose, pivot: pose.position, translation: Vector::zero(), turn: Vector::zero() }
    }

    /// The shape's pose after this share of the motion.
    #[inline]
    pub fn pose_at(&self, fraction: f32) -> Pose<D> {
        let mut pose = self.start;
        if self.turn.length_squared() > 0.0 {
            let turned = D::Rotation::<f32>::from_turn(self.turn * fraction);
            let arm = pose.position - self.pivot;
            pose = Pose {
                position: pose.position + (turned.rotate(arm) - arm),
                rotation: turned * pose.rotation,
            };
        }
        Pose { position: pose.position + self.translation * fraction, rotation: pose.rotation }
    }
}

/// A mover's path in the obstacle's frame. Time runs from 0 to 1.
pub(super) struct Path<'a, D: Dim> {
    pub mover: Convex<'a, D>,
    /// The mover's frame at time 0.
    pub start: Frame<D>,
    /// The mover's frame at time 1.
    pub end: Frame<D>,
    course: Course<D>,
    /// A bound on the speed that the mover's own turn gives a point of its core.
    swing: f32,
    /// A bound on the acceleration that the obstacle's turn seems to give such a point.
    whirl: f32,
}

/// Both motions, along the axes that the obstacle has at the start.
struct Course<D: Dim> {
    rotation: D::Rotation<f32>,
    /// From the mover's pivot to its origin.
    arm: D::Vector<f32>,
    turn: D::Angular<f32>,
    translation: Fine<D>,
    obstacle_pivot: Fine<D>,
    obstacle_turn: D::Angular<f32>,
}

impl<'a, D: Dim> Path<'a, D> {
    #[inline]
    pub fn new(obstacle: &Motion<D>, mover: Convex<'a, D>, extent: &Extent<D>, motion: &Motion<D>) -> Self {
        let back = obstacle.start.rotation.inverse();
        let axes = Frame::<D>::new(Fine::ZERO, obstacle.start.rotation);
        let between = |from, to| axes.unrotate(Fine::new(to) - Fine::new(from));
        let mut course = Course::<D> {
            rotation: back * motion.start.rotation,
            arm: between(motion.pivot, motion.start.position).rounded(),
            turn: back.rotate_spin(motion.turn),
            translation: between(obstacle.translation, motion.translation),
            obstacle_pivot: between(obstacle.start.position, obstacle.pivot),
            obstacle_turn: back.rotate_spin(obstacle.turn),
        };
        let origin = between(obstacle.start.position, motion.start.position);
        let is_ball = matches!(mover.core, Core::Point);
        let start = if is_ball { Frame::at(origin) } else { Frame::new(origin, course.rotation) };

        let middle = course.arm + start.rotate(Fine::new(extent.core.center())).rounded();
        let (half_extents, spin) = (extent.core.half_extents(), course.turn.length());
        let mut swing = D::swing(course.turn, middle).length();
        if !is_ball {
            // Summing over the axes is the tighter bound for a rod that spins about its length.
            let along = |axis| start.rotate(Fine::unit(axis)).rounded() * half_extents.axis(axis);
            let by_axes: f32 = (0..D::AXES).map(|axis| D::swing(course.turn, along(axis)).length()).sum();
            swing += lesser(by_axes.into(), (spin * half_extents.length()).into()) as f32;
        }
        if swing == 0.0 {
            course.turn = Vector::zero();
        }

        let (obstacle_spin, mut whirl) = (course.obstacle_turn.length(), 0.0);
        if obstacle_spin > 0.0 {
            // The centrifugal and Coriolis terms, and what the turning of a direction adds to the mover's own.
            let speed = course.translation.length() as f32 + swing;
            let from_pivot = (origin - course.obstacle_pivot).rounded() - course.arm + middle;
            let reach = from_pivot.length() + half_extents.length() + speed;
            whirl = obstacle_spin * (obstacle_spin * reach + 2.0 * speed + spin * swing);
        }
        let mut path = Self { mover, start, end: start, course, swing, whirl };
        path.end = path.at(1.0);
        path
    }

    /// The mover's frame at a time.
    #[inline]
    pub fn at(&self, time: f64) -> Frame<D> {
        let course = &self.course;
        if self.swing == 0.0 && self.whirl == 0.0 {
            return self.start.moved(course.translation * time);
        }
        let turned = D::Rotation::<f32>::from_turn(course.turn * time as f32);
        let swung = Fine::new(turned.rotate(course.arm) - course.arm);
        let mut origin = self.start.origin + course.translation * time + swung;
        let mut rotation = turned * course.rotation;
        if self.whirl > 0.0 {
            let back = D::Rotation::<f32>::from_turn(course.obstacle_turn * -time as f32);
            origin = Frame::new(course.obstacle_pivot, back).apply(origin - course.obstacle_pivot);
            rotation = back * rotation;
        }
        Frame::new(origin, rotation)
    }

    /// The least height of the mover along a unit direction.
    #[inline]
    pub fn lowest(&self, frame: &Frame<D>, direction: Fine<D>) -> f64 {
        direction.dot(frame.support(&self.mover.core, -direction)) - f64::from(self.mover.radius)
    }

    /// A bound on the acceleration of any point of the core along a unit direction.
    ///
    /// Between two times `h` apart, such a point stays within `bend h^2 / 8` of its chord.
    #[inline]
    pub fn bend(&self, direction: Fine<D>) -> f64 {
        f64::from(self.swing * D::swing(self.course.turn, direction.rounded()).length() + self.whirl)
    }

    /// Whether the mover's own turn moves its core.
    #[inline]
    pub fn spins(&self) -> bool {
        self.swing > 0.0
    }

    /// Like [`Self::bend`], but for the obstacle's points within `bounds`, along a direction that turns with the mover.
    pub fn counter_bend(&self, bounds: Aabb<D>) -> f64 {
        let course = &self.course;
        let reach = |from: Fine<D>| {
            ((bounds.center() - from.rounded()).magnitudes() + bounds.half_extents()).length()
        };
        let (spin, obstacle_spin) = (course.turn.length(), course.obstacle_turn.length());
        let obstacle_swing = obstacle_spin * reach(course.obstacle_pivot);
        let speed = course.translation.length() as f32 + obstacle_swing;
        let farthest = reach(self.start.origin - Fine::new(course.arm)) + speed;
        f64::from(spin * (spin * farthest + 2.0 * speed) + obstacle_spin * obstacle_swing)
    }

    /// A bound, along each axis, on how far the mover reaches from the chord of the middle of its core's box.
    #[inline]
    pub fn reach_from_chord(&self, extent: &Extent<D>) -> D::Vector<f32> {
        let half_extents = extent.core.half_extents();
        let turned = |frame: &Frame<D>| {
            let along =
                |axis| frame.rotate(Fine::unit(axis)).rounded().magnitudes() * half_extents.axis(axis);
            (1..D::AXES).fold(along(0), |sum, axis| sum + along(axis))
        };
        let of_box = turned(&self.start).upper(turned(&self.end)) + Vector::uniform(self.mover.radius);
        let sag = D::Vector::from_axes(|axis| (self.bend(Fine::unit(axis)) / 8.0) as f32);
        of_box.lower(Vector::uniform(extent.outer_radius)) + sag
    }
}
