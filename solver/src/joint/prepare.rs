//! Building the rows of a block of joints, from their records and controls.

use rockslide_core::{Lanes, MAX_WIDTH, Rotation, Vector, Wide, own_frame};

use super::anchors::control_of;
use super::law::{Role, Run, RunShape, Scale, Term};
use super::{
    Anchors, Control, Controls, Displacement, Efforts, InverseMasses, JointKernel, JointRows, Records, Start,
};
use crate::group::Context;
use crate::{Solve, Wrench};

impl<D: Solve, L: Lanes> JointRows<'_, D, L> {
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
                    own_frame(
                        #[inline(always)]
                        || self.prepare_coordinates(start, records, controls),
                    );
                } else if const { D::SPIN_AXES == 1 } {
                    let relative = start.frames[0].rotation.inverse() * start.frames[1].rotation;
                    head.first_winding = head.first_winding.following(D::swing_twist(relative).twist);
                }
                self.add_runs(controls.as_ref(), start, &efforts, context);
                self.follow([&Displacement::none(); 2]);
                own_frame(
                    #[inline(always)]
                    || self.tune(controls.as_ref(), start, scale, context),
                );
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
}
