//! Moving particles out of fixed shapes that have come over them.
//!
//! Left to the solver, they would make for the nearest surface, which may lie against another wall.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::contains;
use rockslide_core::{Position, Rotation, Vector};

use super::Fluids;
use super::fill::is_blocked_by;
use super::store::{Fluid, widened};
use super::tuning::{ESCAPE_RADIUS, ESCAPE_STRIDE, MAX_ESCAPE_STRIDES};
use crate::check;
use crate::rigid::{Rigid, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;

fn holds<D: Space>(rigid: &Rigid<D>, shape: ShapeSlot, point: Position<D>) -> bool {
    rigid.fat_box(shape).overlaps(WorldBox::point(point))
        && contains(
            &rigid.collider(shape).geometry,
            rigid.shape_pose_from(point, shape).unapply(Vector::zero()),
        )
}

impl<D: Space> Fluid<D> {
    fn is_walled_by(&self, rigid: &Rigid<D>, shape: ShapeSlot) -> bool {
        self.meets(rigid, shape) && !rigid.shape_props(shape).has(ShapeProps::<D>::ONE_WAY)
    }

    /// A free place for a particle in a shape, by the shortest way along one of its axes. That way meets no other wall,
    /// nor any part of the shape outside the bounds of what changed.
    fn way_out(
        &self,
        rigid: &Rigid<D>,
        start: Position<D>,
        cover: ShapeSlot,
        changed: WorldBox<D>,
    ) -> Option<Position<D>> {
        let (stride, radius) = (ESCAPE_STRIDE * self.props.spacing, ESCAPE_RADIUS * self.props.spacing);
        // Whether a point is clear of all that holds the particle, or `None` if it is at a wall.
        let is_clear = |point: Position<D>| {
            let (around, mut is_clear) = (WorldBox::point(point).grown(radius), Some(true));
            check::position("", point).ok()?;
            rigid.overlapping(around, Tiers::FIXED, |shape| {
                if self.is_walled_by(rigid, shape) && is_blocked_by(rigid, shape, point, radius) {
                    is_clear = (around.overlaps(changed) && holds(rigid, shape, start)).then_some(false);
                }
                is_clear.is_some()
            });
            is_clear
        };
        let (rotation, mut best) = (rigid.shape_pose_from(start, cover).rotation, None);
        for (axis, sign) in (0..D::AXES).flat_map(|axis| [(axis, stride), (axis, -stride)]) {
            let step = rotation.rotate(D::Vector::<f32>::unit(axis) * sign);
            let at = |strides: u32| start.moved(step * strides as f32);
            let most = best.map_or(MAX_ESCAPE_STRIDES, |(strides, _)| strides);
            let end =
                (1..most).map(|strides| (strides, is_clear(at(strides)))).find(|own| own.1 != Some(false));
            if let Some((exit, Some(true))) = end {
                // It goes as far again if there is room, so that those from different depths do not crowd one place.
                let last = (exit..2 * exit).take_while(|&strides| is_clear(at(strides)) == Some(true)).last();
                best = Some((exit, at(last.unwrap_or(exit))));
            }
        }
        best.map(|(_, place)| place)
    }
}

impl<D: Space> Fluids<D> {
    /// Frees the particles that are in fixed shapes, within some bounds that are a part of what has changed.
    pub(super) fn unearth(&mut self, rigid: &Rigid<D>, bounds: WorldBox<D>, changed: WorldBox<D>) {
        let (mut shapes, mut freed) = (Vec::new(), Vec::new());
        self.visit_near(bounds, Tiers::ALL, &mut |slot, fluid| {
            shapes.clear();
            rigid.overlapping(bounds, Tiers::FIXED, |shape| {
                shapes.extend(fluid.is_walled_by(rigid, shape).then_some(shape));
                true
            });
            if shapes.is_empty() {
                return;
            }
            shapes.sort_unstable();
            fluid.visit_within(bounds, &mut |index| {
                let start = fluid.positions[index];
                let cover = shapes.iter().find(|&&shape| holds(rigid, shape, start));
                let place = cover.and_then(|&cover| fluid.way_out(rigid, start, cover, changed));
                freed.extend(place.map(|place| (slot, index, place)));
            });
        });
        freed.sort_unstable_by_key(|&(slot, index, _)| (slot, index));
        for own in freed.chunk_by(|a, b| a.0 == b.0) {
            let fluid = &mut self.slots.all[own[0].0];
            for &(_, index, place) in own {
                fluid.positions[index] = place;
                [fluid.low, fluid.high] = widened([fluid.low, fluid.high], place);
            }
            fluid.grid.forget();
            self.wake(own[0].0);
        }
    }
}
