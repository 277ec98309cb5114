//! The registers of `L::WIDTH` joints of one kernel: their axes, and the runs of rows that act on those.

use rockslide_core::{Lanes, Vector, Wide, wide};

use super::coordinates::Coordinates;
use super::law::{Run, RunShape, Term};
use super::{Anchors, JointKernel, Row, Winding};
use crate::{Solve, Twist, Wrench};

/// A ball has the most: three linear, three angular, its twist and its cone.
pub(crate) const MAX_AXES: usize = 8;

/// Takes a struct off the front of a block's registers.
#[inline(always)]
pub(crate) fn take<'a, L: Lanes, W: Wide<L>>(registers: &mut &'a mut [L]) -> &'a mut W {
    &mut take_many(registers, 1)[0]
}

/// Takes several.
#[inline(always)]
pub(crate) fn take_many<'a, L: Lanes, W: Wide<L>>(registers: &mut &'a mut [L], count: usize) -> &'a mut [W] {
    let (front, rest) = std::mem::take(registers).split_at_mut(count * W::LEN);
    *registers = rest;
    bytemuck::cast_slice_mut(front)
}

/// What a kernel has room for. Its linear axes come first, then the angular ones, then the coupled ones.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub linear: usize,
    pub angular: usize,
    pub coupled: usize,
    /// Whether the linear axes are the world's, and act as one.
    pub is_point: bool,
    runs: usize,
    terms: usize,
}

impl Layout {
    #[inline(always)]
    pub fn of<D: Solve>(kernel: JointKernel) -> Self {
        let (a, s) = (D::AXES, D::SPIN_AXES);
        let (linear, angular, coupled, runs, terms) = match kernel {
            JointKernel::Point => (a, 0, 0, 1, a),
            JointKernel::Hinge => (a, s, 0, s + 3, a + s + 2),
            JointKernel::Ball => (a, s + 2, 0, 5, a + 2 * s + 2),
            JointKernel::Weld => (a, s, 0, 6, 3 * (a + s)),
            JointKernel::Axes => (a, s, 0, 3 * (a + s), 3 * (a + s)),
            JointKernel::Path => (a, 0, s, a + s + 2, a + s + 2),
            JointKernel::Distance => (1, 0, 0, 3, 3),
            JointKernel::Ratchet => (0, 1, 0, 1, 1),
            JointKernel::Pulley | JointKernel::Gear | JointKernel::Rack => (0, 0, 1, 1, 1),
        };
        let is_point =
            matches!(kernel, JointKernel::Point | JointKernel::Hinge | JointKernel::Ball | JointKernel::Weld);
        Self { linear, angular, coupled, is_point, runs, terms }
    }

    #[inline(always)]
    pub fn axes(&self) -> usize {
        self.linear + self.angular + self.coupled
    }
}

wide! {
    /// One coordinate of a joint.
    pub(crate) struct Axis<D: Solve, L> {
        /// An angular axis uses as many components as a spin has.
        pub direction: D::Vector<L>,
        pub position: L,
        /// `J v`, when it was last measured.
        pub speed: L,
        /// The sums over its rows, while a system is being built.
        pub weight: L,
        pub effort: L,
    }
}

impl<D: Solve, L: Lanes> Axis<D, L> {
    #[inline(always)]
    pub fn spin_axis(&self) -> D::Angular<L> {
        Vector::from_axes(
            #[inline(always)]
            |index| self.direction.axis(index),
        )
    }

    #[inline(always)]
    pub(super) fn set_angle(&mut self, angle: L, spin_axis: D::Angular<L>) {
        self.position = angle;
        self.direction = Vector::from_axes(
            #[inline(always)]
            |index| spin_axis.axis(index),
        );
    }
}

wide! {
    pub(crate) struct Head<D: Solve, L> {
        /// In its first lane: the number of runs, and whether one is a spring.
        pub(super) census: L,
        pub anchors: Anchors<D, L>,
        pub(super) first_winding: Winding<L>,
        pub(super) winding: Winding<L>,
        /// The impulse on body b and the angular one about its anchor, over the step so far.
        pub load: Wrench<D, L>,
    }
}

pub(crate) struct JointRows<'a, D: Solve, L: Lanes> {
    pub kernel: JointKernel,
    pub layout: Layout,
    pub head: &'a mut Head<D, L>,
    pub axes: &'a mut [Axis<D, L>],
    /// Of the coupled axes.
    pub jacobians: &'a mut [[Wrench<D, L>; 2]],
    /// A plain point has none.
    pub(super) coordinates: &'a mut [Coordinates<D, L>],
    pub(super) has_spring: bool,
    pub(super) run_count: usize,
    pub(super) runs: &'a mut [Run<L>],
    pub(super) terms: &'a mut [Term<L>],
}

impl<'a, D: Solve, L: Lanes> JointRows<'a, D, L> {
    /// The registers that a block takes.
    #[inline(always)]
    pub fn words(kernel: JointKernel) -> usize {
        let layout = Layout::of::<D>(kernel);
        Head::<D, L>::LEN
            + layout.axes() * Axis::<D, L>::LEN
            + layout.coupled * 2 * Wrench::<D, L>::LEN
            + usize::from(kernel != JointKernel::Point) * Coordinates::<D, L>::LEN
            + layout.runs * Run::<L>::LEN
            + layout.terms * Term::<L>::LEN
    }

    /// Takes a block off the front of some registers.
    #[inline(always)]
    pub fn take(registers: &mut &'a mut [L], kernel: JointKernel) -> Self {
        let (layout, head) = (Layout::of::<D>(kernel), take::<L, Head<D, L>>(registers));
        let [run_count, has_spring, ..] = head.census.as_slice()[0].to_bits().to_le_bytes();
        Self {
            kernel,
            layout,
            head,
            axes: take_many(registers, layout.axes()),
            jacobians: take_many(registers, layout.coupled),
            coordinates: take_many(registers, usize::from(kernel != JointKernel::Point)),
            has_spring: has_spring != 0,
            run_count: run_count.into(),
            runs: take_many(registers, layout.runs),
            terms: take_many(registers, layout.terms),
        }
    }

    /// The number of runs that any lane has.
    #[inline(always)]
    pub fn runs(&self) -> usize {
        self.run_count
    }

    #[inline(always)]
    pub fn clear_sums(&mut self) {
        for axis in self.axes.iter_mut() {
            (axis.weight, axis.effort) = (L::ZERO, L::ZERO);
        }
    }

    #[inline(always)]
    pub fn row(&mut self, run: usize) -> Row<'_, D, L> {
        self.row_of(run, self.runs[run].shape())
    }

    /// Visits each run. The compiler is shown its length, and so leaves no loop in it.
    #[inline(always)]
    pub fn for_each_row(&mut self, mut visit: impl FnMut(Row<'_, D, L>)) {
        for run in 0..self.run_count {
            let shape = self.runs[run].shape();
            if shape.len == 1 {
                visit(self.row_of(run, RunShape { len: 1, ..shape }));
            } else {
                visit(self.row_of(run, RunShape { len: D::AXES, ..shape }));
            }
        }
    }

    #[inline(always)]
    fn row_of(&mut self, run: usize, shape: RunShape) -> Row<'_, D, L> {
        let (axes, terms) =
            (&mut self.axes[shape.axis..][..shape.len], &mut self.terms[shape.term..][..shape.len]);
        Row { shape, run: &mut self.runs[run], axes, terms }
    }

    #[inline(always)]
    pub fn jacobian(&self, index: usize) -> [Wrench<D, L>; 2] {
        let axis = &self.axes[index];
        match index.checked_sub(self.layout.linear + self.layout.angular) {
            Some(coupled) => self.jacobians[coupled],
            None if index < self.layout.linear => self.head.anchors.along(axis.direction),
            None => [Wrench::about(-axis.spin_axis()), Wrench::about(axis.spin_axis())],
        }
    }

    /// Sets the speed of each axis.
    #[inline(always)]
    pub fn measure(&mut self, [a, b]: [&Twist<D, L>; 2]) {
        let (velocity, spin) = (self.head.anchors.relative_velocity([a, b]), b.angular - a.angular);
        let (linear, rest) = self.axes.split_at_mut(self.layout.linear);
        let (angular, coupled) = rest.split_at_mut(self.layout.angular);
        for (index, axis) in linear.iter_mut().enumerate() {
            axis.speed =
                if self.layout.is_point { velocity.axis(index) } else { axis.direction.dot(velocity) };
        }
        for axis in angular {
            axis.speed = axis.spin_axis().dot(spin);
        }
        for (axis, [on_a, on_b]) in coupled.iter_mut().zip(self.jacobians.iter()) {
            axis.speed = on_a.on(a) + on_b.on(b);
        }
    }

    /// Sets the effort of each axis to the sum of its rows' impulses.
    #[inline(always)]
    pub fn sum_impulses(&mut self) {
        for axis in self.axes.iter_mut() {
            axis.effort = L::ZERO;
        }
        for run in 0..self.runs() {
            let row = self.row(run);
            for (axis, term) in row.axes.iter_mut().zip(row.terms.iter()) {
                axis.effort += term.impulse;
            }
        }
    }

    /// The efforts of the axes as an impulse on body b, and an angular one about its anchor.
    #[inline(always)]
    pub fn load(&self) -> Wrench<D, L> {
        let mut load = self.uncoupled_load();
        for (axis, [_, on_b]) in
            self.axes[self.layout.linear + self.layout.angular..].iter().zip(self.jacobians.iter())
        {
            let angular = on_b.angular - D::cross(self.head.anchors.arms[1], on_b.linear);
            load.add(Wrench::new(on_b.linear, angular).scaled(axis.effort));
        }
        load
    }

    #[inline(always)]
    fn uncoupled_load(&self) -> Wrench<D, L> {
        let (linear, rest) = self.axes.split_at(self.layout.linear);
        let mut load = Wrench::<D, L>::default();
        if self.layout.is_point {
            load.linear = Vector::from_axes(
                #[inline(always)]
                |index| linear[index].effort,
            );
        } else {
            for axis in linear {
                load.linear += axis.direction * axis.effort;
            }
        }
        for axis in &rest[..self.layout.angular] {
            load.angular += axis.spin_axis() * axis.effort;
        }
        load
    }

    /// The efforts of the axes as an impulse on each body.
    #[inline(always)]
    pub fn impulses(&self) -> [Wrench<D, L>; 2] {
        let load = self.uncoupled_load();
        let [mut on_a, mut on_b] = self.head.anchors.along(load.linear);
        on_a.angular -= load.angular;
        on_b.angular += load.angular;
        for (axis, jacobian) in
            self.axes[self.layout.linear + self.layout.angular..].iter().zip(self.jacobians.iter())
        {
            on_a.add(jacobian[0].scaled(axis.effort));
            on_b.add(jacobian[1].scaled(axis.effort));
        }
        [on_a, on_b]
    }
}
