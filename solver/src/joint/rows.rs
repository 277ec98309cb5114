//! The registers of `L::WIDTH` joints of one kernel: their axes, and the runs of rows that act on those.

use rockslide_core::{Lanes, MAX_WIDTH, Rotation, Vector, Wide, wide};

use super::anchors::control_of;
use super::coordinates::Coordinates;
use super::law::{Role, Row, Run, RunShape, Scale, Term};
use super::{
    Anchors, Control, Controls, Displacement, Efforts, InverseMasses, JointKernel, Records, Start, Winding,
};
use crate::group::Context;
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
        census: L,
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
    run_count: usize,
    runs: &'a mut [Run<L>],
    terms: &'a mut [Term<L>],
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

    /// Builds the rows, with the impulses of the last step.
    #[inline(never)]
    pub fn prepare(
        &mut self,
        records: &Records<'_, D>,
        start: &Start<D, L>,
        scale: &Scale<L>,
        context: &Context<'_, D>,
    ) {
        L::enter(
            #[inline(always)]
            || {
                let head = &mut *self.head;
                (head.anchors, head.load) = (Anchors::new(start), Wrench::default());
                (head.first_winding, head.winding) = (start.outcome.winding, start.outcome.winding);
                for (index, axis) in self.axes[..self.layout.linear].iter_mut().enumerate() {
                    axis.direction = Vector::unit(index);
                }
                let controls = (self.kernel != JointKernel::Point).then(|| records.controls::<L>());
                let mut efforts = Efforts::default();
                if let Some(controls) = &controls {
                    efforts = records.gather(|joint| &joint.efforts);
                    self.prepare_coordinates(start, records, controls);
                } else if const { D::SPIN_AXES == 1 } {
                    let relative = start.frames[0].rotation.inverse() * start.frames[1].rotation;
                    head.first_winding = head.first_winding.following(D::swing_twist(relative).twist);
                }
                self.add_runs(controls.as_ref(), start, &efforts, context);
                self.follow([&Displacement::none(); 2]);
                self.tune(controls.as_ref(), start, scale, context);
            },
        );
    }

    /// The control that an axis has, and whether that is a lock for every joint of the kernel.
    #[inline(always)]
    fn control_index(&self, axis: usize) -> (usize, bool) {
        let twist = D::AXES + D::SPIN_AXES - 1;
        match self.kernel {
            JointKernel::Ball if axis > twist => (if axis == twist + 1 { twist } else { D::AXES }, false),
            JointKernel::Point | JointKernel::Ball => (axis, axis < D::AXES),
            JointKernel::Hinge => (axis, axis < twist),
            _ => (axis, false),
        }
    }

    #[inline(always)]
    fn control(&self, controls: Option<&[&Controls<D>; MAX_WIDTH]>, axis: usize) -> Control<L> {
        match (controls, self.control_index(axis)) {
            (Some(controls), (index, false)) => control_of(controls, index),
            _ => Control::broadcast(Control::LOCKED),
        }
    }

    /// Lists the runs that any lane has.
    #[inline(always)]
    fn add_runs(
        &mut self,
        controls: Option<&[&Controls<D>; MAX_WIDTH]>,
        start: &Start<D, L>,
        efforts: &Efforts<D, L>,
        context: &Context<'_, D>,
    ) {
        let (kernel, layout, h) = (self.kernel, self.layout, L::splat(context.timing.h));
        let (mut axis, mut term) = (0, 0);
        (self.run_count, self.has_spring) = (0, false);
        while axis < layout.axes() {
            let is_turn = axis == D::AXES && matches!(kernel, JointKernel::Weld | JointKernel::Ball);
            let len = if axis == 0 && layout.is_point {
                D::AXES
            } else if is_turn {
                D::SPIN_AXES
            } else {
                1
            };
            let is_angular =
                axis >= layout.linear && !matches!(kernel, JointKernel::Pulley | JointKernel::Rack);
            let (control, index) = (self.control(controls, axis), self.control_index(axis).0);
            let strength = if is_angular { start.strength.max_torque } else { start.strength.max_force };
            for (role, kept) in [
                (Role::Hold, &start.outcome.hold),
                (Role::Motor, &efforts.motor),
                (Role::Spring, &efforts.spring),
            ] {
                let mut max = role.max_effort(&control, strength);
                if kernel == JointKernel::Weld {
                    max = max.at_most(strength);
                }
                let is_elsewhere = kernel == JointKernel::Ball && axis > 0 && is_turn == (role == Role::Hold);
                if is_elsewhere || !L::any(max.greater(L::ZERO)) {
                    continue;
                }
                let shape = RunShape { axis, len, term, control: index, role, is_angular, is_bounded: true };
                self.runs[self.run_count] = Run::new(shape, max * h, &control, efforts.easing);
                for (offset, own) in self.terms[term..][..len].iter_mut().enumerate() {
                    *own = Term::new((kept.axis(index + offset) * h).within(-max * h, max * h), &control);
                }
                (self.run_count, term) = (self.run_count + 1, term + len);
                self.has_spring |= role == Role::Spring;
            }
            axis += len;
        }
        let census = [self.run_count as u8, self.has_spring.into(), 0, 0];
        self.head.census = L::splat(f32::from_bits(u32::from_le_bytes(census)));
    }

    /// Gives each run its law, now that the masses along the axes are known.
    #[inline(always)]
    fn tune(
        &mut self,
        controls: Option<&[&Controls<D>; MAX_WIDTH]>,
        start: &Start<D, L>,
        scale: &Scale<L>,
        context: &Context<'_, D>,
    ) {
        let is_soft = L::any(start.strength.hertz.less(L::splat(f32::INFINITY)));
        let reduced = (self.has_spring || is_soft).then(|| InverseMasses::new(self, &start.masses));
        let central = start.masses[0].inverse.greatest() + start.masses[1].inverse.greatest();
        let mut gathered = (usize::MAX, Control::default());
        for number in 0..self.run_count {
            let shape = self.runs[number].shape();
            let mut total = L::ZERO;
            for offset in 0..shape.len {
                let (axis, is_central) = (shape.axis + offset, shape.len > 1 && !shape.is_angular);
                if gathered.0 != axis {
                    gathered = (axis, self.control(controls, axis));
                }
                let (mut control, mut plain) = (gathered.1, L::ZERO);
                if shape.is_bounded || reduced.is_some() || self.layout.coupled > 0 {
                    plain = self.inverse_mass_along(axis, &start.masses);
                }
                total += plain;
                if is_central && self.kernel == JointKernel::Weld {
                    control.speed = self.point_velocity(controls, start).axis(axis);
                }
                if self.kernel == JointKernel::Weld {
                    control.target_speed = control.speed;
                } else if self.kernel == JointKernel::Ball && shape.role != Role::Hold {
                    control = Control {
                        low: -L::splat(f32::MAX),
                        high: L::splat(f32::MAX),
                        target: L::ZERO,
                        ..control
                    };
                }
                // A spring whose mass followed the direction of its pull could gain energy.
                let local = match &reduced {
                    _ if is_central || self.kernel == JointKernel::Distance => central,
                    Some(reduced) if axis < D::AXES + D::SPIN_AXES => reduced.along(axis),
                    _ => plain,
                };
                self.terms[shape.term + offset].tune(
                    &mut self.runs[number],
                    &control,
                    &start.strength,
                    local,
                    scale,
                    context,
                );
            }
            self.runs[number].inverse_mass = total;
        }
    }

    /// The velocity that a servo seeks, in world axes.
    #[inline(always)]
    fn point_velocity(
        &self,
        controls: Option<&[&Controls<D>; MAX_WIDTH]>,
        start: &Start<D, L>,
    ) -> D::Vector<L> {
        start.frames[0].rotation.rotate(Vector::from_axes(
            #[inline(always)]
            |axis| {
                controls.map_or(
                    L::ZERO,
                    #[inline(always)]
                    |controls| L::gather(|lane| &controls[lane].axes[axis].speed),
                )
            },
        ))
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
