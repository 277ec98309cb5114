//! The rows that describe an awake body, split by who reads them.

use rockslide_core::{Dim, Inertia, Lanes, Paged, Pose, Position, Rotation, Vector, Wide, record, wide};

use crate::{Solve, Twist, Wrench};

wide! {
    /// A body's pose, in a form that lanes can subtract accurately far from the origin.
    pub struct Frame<D: Dim, L> {
        /// The body's orientation.
        pub rotation: D::Rotation<L>,
        /// The nearest `f32` point to the body's origin.
        pub coarse: D::Vector<L>,
        /// The rest of the origin.
        pub fine: D::Vector<L>,
    }
}

impl<D: Dim> Frame<D> {
    /// The frame of a body at this pose.
    #[inline(always)]
    pub fn new(position: Position<D>, rotation: D::Rotation<f32>) -> Self {
        let [coarse, fine] = position.split();
        Self { rotation, coarse, fine }
    }
}

impl<D: Dim, L: Lanes> Frame<D, L> {
    /// The vector from this origin to the other, in world axes.
    #[inline(always)]
    pub fn offset_to(self, other: Self) -> D::Vector<L> {
        (other.coarse - self.coarse) + (other.fine - self.fine)
    }

    /// Where the other frame lies in this one.
    #[inline(always)]
    pub fn to(self, other: Self) -> Pose<D, L> {
        let inverse = self.rotation.inverse();
        Pose { position: inverse.rotate(self.offset_to(other)), rotation: inverse * other.rotation }
    }
}

wide! {
    /// `M^-1`, at the body's present pose. It is zero for an immovable body.
    pub struct InverseMass<D: Dim, L> {
        /// The inverse mass on each world axis, which is zero where the axis is locked.
        pub inverse: D::Vector<L>,
        /// The inverse inertia, in world axes.
        pub inverse_inertia: D::Inertia<L>,
        /// From the body's origin to its centre of mass, in world axes.
        pub center: D::Vector<L>,
    }
}

impl<D: Solve, L: Lanes> InverseMass<D, L> {
    /// `M^-1 impulse`: the velocity that an impulse adds.
    #[inline(always)]
    pub fn velocity_change(&self, impulse: Wrench<D, L>) -> Twist<D, L> {
        Twist::new(self.inverse.times(impulse.linear), self.inverse_inertia.apply(impulse.angular))
    }
}

wide! {
    /// What integration needs to know of a body. Only edits change it.
    pub struct Dynamics<D: Dim, L> {
        /// The factor on gravity and force fields.
        pub gravity_scale: L,
        /// Per second.
        pub linear_damping: L,
        /// Per second.
        pub angular_damping: L,
        /// The cap on speed, beside the world's.
        pub max_speed: L,
        /// The cap on spin; negative for the default, which follows the substep and the speed.
        pub max_spin: L,
        /// A step that moves some point this far needs a continuous check.
        pub safe_distance as "safe_travel": L,
        /// The farthest that any point lies from the centre of mass.
        pub reach: L,
        /// The body is still while no point is faster than this; negative if it may not sleep.
        pub sleep_speed: L,
        /// The centre of mass, in the body's frame.
        pub local_center: D::Vector<L>,
        /// The inertia about the centre of mass, in the body's frame; zero if the body is immovable.
        pub local_inertia: D::Inertia<L>,
        /// One for each world axis that the body may turn about, zero for a locked one.
        pub free_spin: D::Angular<L>,
    }
}

impl<D: Dim, L: Lanes> Dynamics<D, L> {
    /// The mass at an orientation. Locks act before the inversion, so that a locked axis is infinitely heavy.
    #[inline(always)]
    pub fn inverse_mass_at(&self, rotation: D::Rotation<L>, inverse: D::Vector<L>) -> InverseMass<D, L> {
        InverseMass {
            inverse,
            inverse_inertia: self.local_inertia.rotated(rotation).masked(self.free_spin).inverted(),
            center: rotation.rotate(self.local_center),
        }
    }
}

record! {
    /// Where a constraint finds a body: in a row of the awake columns, or at rest in its slot.
    #[derive(Eq)]
    pub struct TableIndex { bits: u32 }
}

impl TableIndex {
    const AT_REST: u32 = 1 << 31;

    /// The body in this row of the awake columns.
    #[inline(always)]
    pub const fn awake(row: u32) -> Self {
        Self { bits: row }
    }

    /// The fixed or sleeping body in this slot.
    #[inline(always)]
    pub const fn at_rest(slot: u32) -> Self {
        Self { bits: slot | Self::AT_REST }
    }

    /// The row of an awake body.
    #[inline(always)]
    pub const fn row(self) -> Option<u32> {
        if self.bits & Self::AT_REST == 0 { Some(self.bits) } else { None }
    }

    /// The slot of a body at rest.
    #[inline(always)]
    pub const fn resting_slot(self) -> Option<u32> {
        if self.bits & Self::AT_REST == 0 { None } else { Some(self.bits & !Self::AT_REST) }
    }

    /// The row of an awake body, and an index past every row otherwise.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.bits as usize
    }
}

/// A column that is dense for what is awake, and paged for what is at rest.
pub struct Tiered<'a, T> {
    /// By row.
    pub awake: &'a [T],
    /// By slot; up to date only for what is at rest.
    pub at_rest: &'a Paged<T>,
}

/// The frames of all bodies.
pub type Frames<'a, D> = Tiered<'a, Frame<D>>;

impl<T> Copy for Tiered<'_, T> {}

impl<T> Clone for Tiered<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T> Tiered<'a, T> {
    /// One record.
    #[inline(always)]
    pub fn of(self, index: TableIndex) -> &'a T {
        match self.awake.get(index.index()) {
            Some(record) => record,
            None => &self.at_rest[index.bits & !TableIndex::AT_REST],
        }
    }

    /// One record per lane.
    #[inline(always)]
    pub fn gather<L: Lanes, W: Wide<L, Scalar = T>>(self, index_of_lane: impl Fn(usize) -> TableIndex) -> W {
        W::gather(
            #[inline(always)]
            |lane| self.of(index_of_lane(lane)),
        )
    }
}
