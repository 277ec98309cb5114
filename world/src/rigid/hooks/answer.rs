//! What a pre-solve hook may change, and the checks that make any answer harmless.

use rockslide_core::{Bits64, Dim, Position, Vector, record, tuning, wide};

use crate::check;

wide! {
    /// One point of an [`Answer`].
    pub struct AnswerPoint<D: Dim, L> {
        /// Midway between the surfaces, measured from the answer's origin.
        pub point: D::Vector<L>,
        /// The gap along the normal; negative where the shapes overlap.
        pub separation: L,
    }
}

record! {
    /// A contact in world axes, as a pre-solve hook gets it and leaves it.
    pub struct Answer<D: Dim> {
        /// [`Answer::SOLVE`], [`Answer::SKIP`] or [`Answer::SKIP_UNTIL_PARTED`].
        pub fate: u32,
        /// The game's own number, kept while the shapes are together.
        pub tag: Bits64,
        /// From the first shape to the second.
        pub normal: D::Vector<f32>,
        /// The friction coefficient.
        pub friction: f32,
        /// The share of the approach speed that a bounce gives back.
        pub restitution: f32,
        /// The velocity of the second shape against the first that the contact aims for.
        pub surface_velocity: D::Vector<f32>,
        /// What the points are measured from. Changing it has no effect.
        pub origin: Position<D>,
        /// The question says how many count.
        pub points: [AnswerPoint<D>; 4],
    }
}

/// Whether a hook has changed a vector.
pub(super) fn differs<V: Vector<f32>>(new: V, old: V) -> bool {
    (0..V::LEN).any(|axis| new.axis(axis) != old.axis(axis))
}

impl<D: Dim> Answer<D> {
    /// The contact acts.
    pub const SOLVE: u32 = 0;
    /// It does not, in this step.
    pub const SKIP: u32 = 1;
    /// No contact of the pair does, and the hook is not asked, until the shapes part.
    pub const SKIP_UNTIL_PARTED: u32 = 2;

    /// The same contact, seen from the other shape.
    pub(super) fn reversed(self) -> Self {
        Self { normal: -self.normal, surface_velocity: -self.surface_velocity, ..self }
    }

    /// Puts back each part of `offered` that was replaced by a bad value, and returns whether there was any.
    /// A point may move by `reach`.
    pub(super) fn mend(&mut self, offered: &Self, reach: f32) -> bool {
        let mut is_bad = false;
        let mut accepts = |is_good: bool| {
            is_bad |= !is_good;
            is_good
        };
        if !accepts(self.fate <= Self::SKIP_UNTIL_PARTED) {
            self.fate = offered.fate;
        }
        if differs(self.normal, offered.normal) {
            let unit = check::direction("normal", self.normal);
            self.normal = if accepts(unit.is_ok()) { unit.unwrap_or(offered.normal) } else { offered.normal };
        }
        for (value, offered) in
            [(&mut self.friction, offered.friction), (&mut self.restitution, offered.restitution)]
        {
            if *value != offered && !accepts((0.0..=check::MAX_SETTING).contains(value)) {
                *value = offered;
            }
        }
        let speed = check::length_of(self.surface_velocity);
        if differs(self.surface_velocity, offered.surface_velocity)
            && !accepts(speed <= tuning::MAX_SPEED.into())
        {
            self.surface_velocity = offered.surface_velocity;
        }
        for (point, offered) in self.points.iter_mut().zip(offered.points) {
            if !accepts((point.point - offered.point).length() <= reach) {
                point.point = offered.point;
            }
            if !accepts((point.separation - offered.separation).abs() <= tuning::MAX_EXTENT) {
                point.separation = offered.separation;
            }
        }
        is_bad
    }
}
