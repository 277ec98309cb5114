//! Which shapes a soft body touches and which sensors it is in, for events; and what it does for characters.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::Convex;
use rockslide_collide::query::overlaps;
use rockslide_core::{Bits64, Handle, Pose, Vector, record};

use super::coupling::{Load, soft_body_meets};
use super::store::SoftBody;
use super::{SoftBodies, SoftBodySlot, SoftProps, SoftScratch};
use crate::rigid::{EventParticipant, Rigid, ShapeProps};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};
use crate::systems::SystemEvents;

record! {
    /// A soft body, and a shape that it touches or a sensor that it is in.
    #[allow(missing_docs)]
    pub struct SoftTouch {
        pub body: Handle,
        pub user_data: Bits64,
        pub other: EventParticipant,
        pub is_sensor: u32,
        /// One that touched when this began.
        pub particle: u32,
    }
}

/// Whether a sensor and a soft body both ask for events, and may meet.
#[inline]
pub(super) fn is_sensed<D: Space>(rigid: &Rigid<D>, soft: &SoftBody<D>, shape: ShapeSlot) -> bool {
    let (props, asks) = (rigid.shape_props(shape), ShapeProps::<D>::SENSOR | ShapeProps::<D>::SENSOR_EVENTS);
    soft.props.has(SoftProps::SENSOR_EVENTS)
        && props.flags & (asks | ShapeProps::<D>::DISABLED) == asks
        && soft.props.filter.allows(&props.filter, &rigid.settings().layer_matrix)
}

impl<D: Space> SoftBody<D> {
    /// The first particle that is within a gap of a shape.
    fn particle_at(&self, rigid: &Rigid<D>, shape: ShapeSlot, gap: f32) -> Option<usize> {
        let (origin, radius) = (self.positions[0], self.radius(rigid.settings()));
        let (pose, near) = (
            rigid.shape_pose_from(origin, shape),
            rigid.fat_box(shape).grown(radius + gap).seen_from(origin),
        );
        self.positions.iter().map(|&position| position - origin).position(|offset| {
            let at = Pose { position: pose.unapply(offset), ..Pose::identity() };
            near.contains(rockslide_core::Aabb::point(offset))
                && overlaps(&rigid.collider(shape).geometry, Convex::ball(radius), at, gap)
        })
    }
}

impl<D: Space> SoftBodies<D> {
    /// After all has moved: reports the touches of the awake soft bodies that began and ended.
    pub fn report(&mut self, rigid: &Rigid<D>, events: &mut SystemEvents<D>, scratch: &mut SoftScratch<D>) {
        events.soft_ended.append(&mut self.partings);
        if self.is_empty() {
            return;
        }
        let SoftScratch { slots, shapes, touches, .. } = scratch;
        self.list_busy(rigid, slots);
        for &slot in slots.iter() {
            let body = &self.slots.all[slot];
            let watches = body.props.has(SoftProps::CONTACT_EVENTS);
            shapes.clear();
            if watches || rigid.has_sensors() {
                rigid.overlapping(body.padded_bounds(rigid.settings()), Tiers::ALL, |shape| {
                    shapes.extend(Some(shape).filter(|_| {
                        is_sensed(rigid, body, shape) || (watches && soft_body_meets(rigid, body, shape))
                    }));
                    true
                });
            }
            Slot::sort(shapes);
            touches.clear();
            touches.extend(shapes.iter().filter_map(|&shape| self.touch(rigid, slot, shape)));
            if *touches != body.touches {
                events.soft_began.extend(touches.iter().filter(|touch| !has(&body.touches, touch)));
                events.soft_ended.extend(body.touches.iter().filter(|touch| !has(touches, touch)));
                self.slots.all[slot].touches.clone_from(touches);
            }
        }
    }

    /// A touch ends farther out than it begins, so that it does not flicker.
    fn touch(&self, rigid: &Rigid<D>, slot: SoftBodySlot, shape: ShapeSlot) -> Option<SoftTouch> {
        let (body, margins) = (&self.slots.all[slot], rigid.settings().margins());
        let (other, is_sensor) = (rigid.participant(shape), rigid.is_sensor(shape).into());
        let new = SoftTouch {
            body: self.ids.handle(slot),
            user_data: body.props.user_data,
            other,
            is_sensor,
            particle: 0,
        };
        match find(&body.touches, &new) {
            Some(old) => body.particle_at(rigid, shape, margins.speculative).map(|_| *old),
            None => body
                .particle_at(rigid, shape, margins.slop)
                .map(|particle| SoftTouch { particle: particle as u32, ..new }),
        }
    }

    /// Visits the soft bodies that a shape would collide with within some bounds, in no set order.
    fn visit_met(
        &self,
        rigid: &Rigid<D>,
        shape: ShapeSlot,
        bounds: WorldBox<D>,
        mut visit: impl FnMut(SoftBodySlot, &SoftBody<D>),
    ) {
        self.tree.overlapping(bounds, Tiers::ALL, |slot| {
            let body = &self.slots.all[SoftBodySlot::new(slot)];
            if soft_body_meets(rigid, body, shape) {
                visit(Slot::new(slot), body);
            }
            true
        });
    }

    /// Whether a shape has a particle within about this distance that it collides with.
    pub fn is_near(&self, rigid: &Rigid<D>, shape: ShapeSlot, distance: f32) -> bool {
        let mut is_near = false;
        if !self.is_empty() {
            self.visit_met(rigid, shape, rigid.fat_box(shape).grown(distance), |_, body| {
                is_near = is_near || body.particle_at(rigid, shape, distance).is_some();
            });
        }
        is_near
    }

    /// The acceleration that soft bodies gave the body of a shape in this step, and the first of those that touch it.
    pub fn push_on(&self, rigid: &Rigid<D>, shape: ShapeSlot) -> Option<(D::Vector<f32>, Handle)> {
        self.loads.first()?;
        let body: BodySlot = rigid.collider(shape).body;
        let (handle, mut first) = (rigid.body_ids().handle(body), None::<SoftBodySlot>);
        self.visit_met(rigid, shape, rigid.fat_box(shape), |slot, soft| {
            if soft.touching.binary_search(&handle).is_ok() && first.is_none_or(|first| slot < first) {
                first = Some(slot);
            }
        });
        let push =
            Load::on(&self.loads, handle).fold(D::Vector::<f32>::zero(), |sum, load| sum + load.push.linear);
        first.map(|slot| (push, self.ids.handle(slot)))
    }
}

/// The touch of the same shape, in a list by ascending shape.
fn find<'a>(touches: &'a [SoftTouch], touch: &SoftTouch) -> Option<&'a SoftTouch> {
    let place = touches.binary_search_by_key(&touch.other.shape, |own| own.other.shape).ok()?;
    Some(&touches[place]).filter(|own| own.is_sensor == touch.is_sensor)
}

fn has(touches: &[SoftTouch], touch: &SoftTouch) -> bool {
    find(touches, touch).is_some()
}
