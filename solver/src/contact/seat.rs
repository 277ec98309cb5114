//! Reaching one contact in its lanes, for the assembly that it supports.

use std::mem::offset_of;

use rockslide_core::{Vector, Wide};

use super::rows::{Affine, ContactBlock, ContactFrame, ContactPoint};
use crate::access::Shared;
use crate::group::Context;
use crate::{ContactKind, Solve, Twist, Wrench};

/// More floats than any contact takes.
const MAX_WORDS: usize = 192;

/// Where a prepared contact lies among the floats of its group.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub kind: ContactKind,
    pub first: u32,
    pub stride: u8,
    /// The side of the body that is asked about.
    pub side: u8,
}

/// One point, as that body feels it.
pub(crate) struct Bearing<D: Solve> {
    pub jacobian: Wrench<D>,
    /// `J v` while the body is still.
    pub parting: f32,
    /// Those of its separation and its impulse. Neither is zero.
    pub addresses: [u32; 2],
}

impl Seat {
    pub fn points<D: Solve>(&self) -> usize {
        self.kind.points.min(D::POINTS)
    }

    pub fn visit_points<D: Solve>(
        &self,
        floats: &Shared<'_, f32>,
        context: &Context<'_, D>,
        mut visit: impl FnMut(Bearing<D>),
    ) {
        let (kind, side) = (ContactKind { watches_impacts: false, ..self.kind }, usize::from(self.side));
        let address = |word: usize| self.first + word as u32 * u32::from(self.stride);
        let copy = &mut [0.0; MAX_WORDS][..ContactBlock::<D, f32>::words(self.points::<D>(), kind)];
        copy.iter_mut().enumerate().for_each(|(word, own)| *own = *floats.get(address(word) as usize));
        let block = ContactBlock::<D, f32>::view(copy, self.points::<D>(), kind);
        // Nobody writes the velocities of the start of the step, and the other body keeps its own.
        let mut velocities = context.first_velocities.gather(&block.frame.ends);
        velocities[side] = Twist::default();
        let (parting, arm) =
            (block.frame.along_normal(block.velocity_error(&velocities)), block.frame.bodies[side].arm);
        for (index, point) in block.points.iter().enumerate().filter(|(_, point)| point.effective_mass > 0.0)
        {
            let push = block.frame.resultant(Affine { offset: 1.0, slope: point.place });
            let jacobian = Wrench::along(push.linear, arm).plus(Wrench::new(Vector::zero(), push.angular));
            let first = ContactFrame::<D, f32>::LEN + index * ContactPoint::<D, f32>::LEN;
            let fields = [offset_of!(ContactPoint<D>, separation), offset_of!(ContactPoint<D>, impulse)];
            visit(Bearing {
                jacobian: jacobian.scaled(if side == 0 { -1.0 } else { 1.0 }),
                parting: parting.at(point.place),
                addresses: fields.map(|offset| address(first + offset / 4)),
            });
        }
    }
}
