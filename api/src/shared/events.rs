//! What the last step reported.

use std::sync::Arc;

use rockslide_world::base::{BodyId, Dim, ShapeId, Simd};
use rockslide_world::{ContactEvent, EventLog, EventParticipant, MovedEvent, with_default_rounding};

use super::convert::Engine;
use super::math::{D, Position, Rotation, Vector};
use super::poses::ListMoved;
use super::{BondBroken, DebrisRetired, Detached, JointBroken, SensorEntered, SensorLeft, SoftTouch};
use crate::lazy::LazyList;

/// A shape and its body, as they were at an event. It stays useful when they are gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Participant {
    /// The shape.
    pub shape: ShapeId,
    /// Its body.
    pub body: BodyId,
    /// The shape's user data.
    pub shape_user_data: u64,
    /// The body's user data.
    pub body_user_data: u64,
    /// The shape's layer.
    pub layer: u8,
    /// In a contact, its beginning, an impact or a force: the [`surface`](field@super::Material::surface) of the
    /// shape where the two meet. Otherwise that of the shape's own material.
    pub surface: u32,
}

impl Participant {
    pub(in super::super) fn of(participant: EventParticipant) -> Self {
        Self {
            shape: ShapeId(participant.shape),
            body: BodyId(participant.body),
            shape_user_data: participant.shape_user_data.get(),
            body_user_data: participant.body_user_data.get(),
            layer: participant.layer as u8,
            surface: participant.surface,
        }
    }

    /// Two of them with the lower shape first, and the sign that keeps a normal pointing from first to second.
    pub(super) fn in_order([a, b]: [EventParticipant; 2]) -> (Self, Self, f32) {
        if a.shape < b.shape { (Self::of(a), Self::of(b), 1.0) } else { (Self::of(b), Self::of(a), -1.0) }
    }
}

/// One point where two shapes meet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Midway between the two surfaces.
    pub point: Position,
    /// The gap along the normal; negative where the shapes overlap.
    pub separation: f32,
    /// The impulse along the normal in the last step.
    pub normal_impulse: f32,
}

/// Two shapes began to really touch. Exactly one [`ContactEnded`] will follow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactBegan {
    /// The number of the step.
    pub step: u64,
    /// The shape with the lower id.
    pub a: Participant,
    /// The other shape.
    pub b: Participant,
    /// From a to b.
    pub normal: Vector,
    /// How fast they were closing.
    pub approach_speed: f32,
    points: [ContactPoint; 2 * (D::AXES - 1)],
    len: usize,
}

impl ContactBegan {
    /// Where they were about to meet as the step began.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.len]
    }

    fn of(step: u64, event: &ContactEvent<D>) -> Self {
        let (a, b, sign) = Participant::in_order(event.participants);
        let (normal, approach_speed) = (event.normal.public() * sign, event.report.approach_speed);
        let mut began = Self { step, a, b, normal, approach_speed, points: Default::default(), len: 0 };
        for (point, separation, normal_impulse) in event.points() {
            began.points[began.len] = ContactPoint { point: point.public(), separation, normal_impulse };
            began.len += 1;
        }
        began
    }
}

/// Two shapes ceased to touch, or one of them was removed, disabled or filtered out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContactEnded {
    /// The number of the step.
    pub step: u64,
    /// The shape with the lower id.
    pub a: Participant,
    /// The other shape.
    pub b: Participant,
    /// What the pre-solve hook [kept](super::PendingContact::set_user_data) for the two, or 0.
    pub user_data: u64,
}

/// Two shapes struck each other faster than the world's threshold, and one of them asked to hear of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The number of the step.
    pub step: u64,
    /// The shape with the lower id.
    pub a: Participant,
    /// The other shape.
    pub b: Participant,
    /// The centre of the impulse.
    pub point: Position,
    /// From a to b.
    pub normal: Vector,
    /// How fast they were closing.
    pub speed: f32,
    /// The impulse along the normal in this step.
    pub impulse: f32,
}

impl Impact {
    fn of(step: u64, event: &ContactEvent<D>) -> Self {
        let began = ContactBegan::of(step, event);
        let (mut point, mut total) = (began.points[0].point, 0.0);
        for next in began.points().iter().filter(|next| next.normal_impulse > 0.0) {
            total += next.normal_impulse;
            point += (next.point - point) * f64::from(next.normal_impulse / total);
        }
        Self {
            step,
            a: began.a,
            b: began.b,
            point,
            normal: began.normal,
            speed: began.approach_speed,
            impulse: event.impulse,
        }
    }
}

/// The force between two shapes rose above the threshold of one of them. The next such event for the two comes only
/// after it has fallen to 80% of that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactForce {
    /// The number of the step.
    pub step: u64,
    /// The shape with the lower id.
    pub a: Participant,
    /// The other shape.
    pub b: Participant,
    /// The centre of the force.
    pub point: Position,
    /// From a to b.
    pub normal: Vector,
    /// The force along the normal, averaged over the step.
    pub force: f32,
}

/// A body was simulated, spawned, teleported or enabled. These are all that a renderer needs to follow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// The number of the step.
    pub step: u64,
    /// The body.
    pub body: BodyId,
    /// Its user data.
    pub user_data: u64,
    /// Its origin now.
    pub position: Position,
    /// Its rotation now.
    pub rotation: Rotation,
    /// Its origin as the step began, which is after any teleport.
    pub previous_position: Position,
    /// Its rotation as the step began.
    pub previous_rotation: Rotation,
    /// Whether it is now at rest, and so will not be reported again until it is woken or placed.
    pub asleep: bool,
}

/// A body would have left the range of positions. It was kept at its last pose, and disabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BodyLost {
    /// The number of the step.
    pub step: u64,
    /// The body.
    pub body: BodyId,
    /// Its user data.
    pub user_data: u64,
}

#[derive(Default)]
struct Lists {
    log: EventLog<D>,
    began: LazyList<ContactBegan>,
    ended: LazyList<ContactEnded>,
    impacts: LazyList<Impact>,
    entered: LazyList<SensorEntered>,
    left: LazyList<SensorLeft>,
    moved: LazyList<Moved>,
    lost: LazyList<BodyLost>,
    fragments: LazyList<super::Fragment>,
    broken: LazyList<JointBroken>,
    /// The slot of each moved body above its place in the log. These sort faster than the events would.
    moved_order: LazyList<u64>,
    /// The bodies that a restore moved, and those that it removed.
    restored: [Vec<BodyId>; 2],
    restored_in_order: [LazyList<BodyId>; 2],
    strains: LazyList<ContactForce>,
    soft: [LazyList<SoftTouch>; 2],
    bonds: LazyList<BondBroken>,
    detached: LazyList<Detached>,
    retired: LazyList<DebrisRetired>,
}

/// Lists the slot of each event above its place, ascending. A body has one event at most.
fn by_slot(moved: &[MovedEvent<D>], order: &mut Vec<u64>) {
    order.extend(moved.iter().zip(0..).map(|(event, place)| u64::from(event.body.slot) << 32 | place));
    let (len, span) = (order.len(), order.iter().max().map_or(0, |key| (key >> 32) as usize + 1));
    if span > 4 * len {
        return order.sort_unstable();
    }
    // Where most bodies move, each key can go straight to its slot.
    order.resize(len + span, u64::MAX);
    let (keys, slots) = order.split_at_mut(len);
    keys.iter().for_each(|&key| slots[(key >> 32) as usize] = key);
    let found = keys.iter_mut().zip(slots.iter().filter(|&&key| key != u64::MAX));
    let len = found.fold(0, |count, (own, &key)| {
        *own = key;
        count + 1
    });
    order.truncate(len);
}

/// The events of one step, each list by ascending ids.
///
/// It is a cheap handle that does not borrow the world, so a game can edit the world while reading it. Drop
/// it before the next step, and its buffers are reused. A list that is never read is never built.
///
/// ```
/// use rockslide::d2::*;
///
/// let mut world = World::new();
/// world.spawn(BodyDef::fixed().at([0.0, -0.5]).shape(Geometry::rectangle(40.0, 1.0)))?;
/// world.spawn(BodyDef::dynamic().at([0.0, 2.0]).shape(Geometry::circle(0.5)))?;
/// let mut landings = 0;
/// for _ in 0..60 {
///     world.step(1.0 / 60.0)?;
///     landings += world.events().contacts_began().len();
/// }
/// assert_eq!(landings, 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Events(Arc<Lists>);

impl Events {
    /// The log for the next step to replace: this one's own if nobody else holds it.
    pub(super) fn recycle(&mut self, spare: &mut Self) -> &mut EventLog<D> {
        &mut self.recycle_lists(spare).log
    }

    /// Empties every list, and returns those for the bodies that a restore moves and removes.
    pub(super) fn clear_for_restore(&mut self, spare: &mut Self, step: u64) -> [&mut Vec<BodyId>; 2] {
        let lists = self.recycle_lists(spare);
        lists.log.clear(step);
        lists.restored.each_mut()
    }

    fn recycle_lists(&mut self, spare: &mut Self) -> &mut Lists {
        if Arc::strong_count(&self.0) > 1 {
            std::mem::swap(self, spare);
        }
        if Arc::get_mut(&mut self.0).is_none() {
            *self = Self::default();
        }
        let lists = Arc::get_mut(&mut self.0).expect("nobody else holds it");
        let Lists {
            log: _,
            began,
            ended,
            impacts,
            entered,
            left,
            moved,
            lost,
            fragments,
            broken,
            moved_order,
            restored,
            restored_in_order,
            strains,
            soft,
            bonds,
            detached,
            retired,
        } = lists;
        bonds.reset();
        detached.reset();
        retired.reset();
        began.reset();
        ended.reset();
        impacts.reset();
        entered.reset();
        left.reset();
        moved.reset();
        lost.reset();
        fragments.reset();
        broken.reset();
        moved_order.reset();
        restored.iter_mut().for_each(Vec::clear);
        restored_in_order.iter_mut().for_each(LazyList::reset);
        strains.reset();
        soft.iter_mut().for_each(LazyList::reset);
        lists
    }

    fn restored(&self, which: usize) -> &[BodyId] {
        self.0.restored_in_order[which].get(|list| {
            list.extend(&self.0.restored[which]);
            list.sort_unstable();
        })
    }

    pub(super) fn fragment_list(&self) -> (&EventLog<D>, &LazyList<super::Fragment>) {
        (&self.0.log, &self.0.fragments)
    }

    /// The pairs of shapes that began to touch.
    pub fn contacts_began(&self) -> &[ContactBegan] {
        let log = &self.0.log;
        self.0.began.get(|list| {
            list.extend(
                log.rigid.began.iter().flatten().map(|event| ContactBegan::of(log.rigid.step, event)),
            );
            list.sort_unstable_by_key(|event| (event.a.shape, event.b.shape));
        })
    }

    /// The pairs of shapes that ceased to touch. For a pair in both lists, the end came first.
    pub fn contacts_ended(&self) -> &[ContactEnded] {
        let log = &self.0.log;
        self.0.ended.get(|list| {
            list.extend(log.rigid.ended.iter().map(|parting| {
                let (a, b, _) = Participant::in_order([parting.a, parting.b]);
                ContactEnded { step: log.rigid.step, a, b, user_data: parting.tag.get() }
            }));
            list.sort_unstable_by_key(|event| (event.a.shape, event.b.shape));
        })
    }

    /// The impacts, at most one for each pair of shapes.
    pub fn impacts(&self) -> &[Impact] {
        let log = &self.0.log;
        self.0.impacts.get(|list| {
            list.extend(log.rigid.impacts.iter().flatten().map(|event| Impact::of(log.rigid.step, event)));
            list.sort_unstable_by_key(|event| (event.a.shape, event.b.shape));
        })
    }

    /// The pairs of shapes whose force rose above a [`force_threshold`](field@super::ShapeDef::force_threshold).
    pub fn contact_forces(&self) -> &[ContactForce] {
        let log = &self.0.log;
        self.0.strains.get(|list| {
            list.extend(log.rigid.strains.iter().map(|(event, force)| {
                let Impact { step, a, b, point, normal, .. } = Impact::of(log.rigid.step, event);
                ContactForce { step, a, b, point, normal, force: *force }
            }));
            list.sort_unstable_by_key(|event| (event.a.shape, event.b.shape));
        })
    }

    /// The shapes that entered sensors.
    pub fn sensors_entered(&self) -> &[SensorEntered] {
        self.0.entered.get(|list| SensorEntered::list(self.0.log.rigid.step, &self.0.log.rigid.entered, list))
    }

    /// The shapes that left sensors. For a pair in both lists, leaving came first.
    pub fn sensors_left(&self) -> &[SensorLeft] {
        self.0.left.get(|list| SensorLeft::list(self.0.log.rigid.step, &self.0.log.rigid.left, list))
    }

    /// The soft bodies that began to touch a shape, or entered a sensor.
    pub fn soft_touches_began(&self) -> &[SoftTouch] {
        self.0.soft[0]
            .get(|list| SoftTouch::list(self.0.log.rigid.step, &self.0.log.systems.soft_began, list))
    }

    /// Those that ceased to, also because one of the two was removed or filtered out.
    pub fn soft_touches_ended(&self) -> &[SoftTouch] {
        self.0.soft[1]
            .get(|list| SoftTouch::list(self.0.log.rigid.step, &self.0.log.systems.soft_ended, list))
    }

    /// The bonds that broke as the step began, by ascending structure.
    pub fn bonds_broken(&self) -> &[BondBroken] {
        let events = self.0.log.systems.bonds_broken.iter();
        self.0.bonds.get(|list| {
            list.extend(events.map(|own| BondBroken {
                body: BodyId(own.body),
                pieces: own.pieces,
                point: own.point.public(),
            }))
        })
    }

    /// What came loose from structures as the step began, by ascending structure.
    pub fn detached(&self) -> &[Detached] {
        let events = self.0.log.systems.detached.iter();
        self.0.detached.get(|list| {
            list.extend(events.map(|own| Detached {
                from: BodyId(own.from),
                body: BodyId(own.body),
                pieces: own.pieces.clone(),
            }))
        })
    }

    /// The debris that was despawned as the step began.
    pub fn debris_retired(&self) -> &[DebrisRetired] {
        let events = self.0.log.systems.retired.iter();
        self.0.retired.get(|list| {
            list.extend(events.map(|own| DebrisRetired {
                body: BodyId(own.body),
                user_data: own.user_data.get(),
                position: own.position.public(),
            }))
        })
    }

    /// The bodies whose pose a renderer must update.
    pub fn moved(&self) -> &[Moved] {
        let log = &self.0.log;
        self.0.moved.get(|list| {
            let (events, step) = (&log.rigid.moved, log.rigid.step);
            let keys = self.0.moved_order.get(|order| by_slot(events, order));
            with_default_rounding(|| Simd::Auto.run(ListMoved { events, keys, step, list }));
        })
    }

    /// The joints that were loaded past breaking, and removed.
    pub fn joints_broken(&self) -> &[JointBroken] {
        let log = &self.0.log;
        self.0.broken.get(|list| {
            list.extend(log.rigid.broken.iter().map(|event| JointBroken::of(log.rigid.step, event)))
        })
    }

    /// The bodies that were disabled for leaving the range of positions.
    pub fn bodies_lost(&self) -> &[BodyLost] {
        let log = &self.0.log;
        self.0.lost.get(|list| {
            list.extend(log.rigid.lost.iter().map(|&(body, user_data)| BodyLost {
                step: log.rigid.step,
                body: BodyId(body),
                user_data,
            }));
            list.sort_unstable_by_key(|event| event.body);
        })
    }
}

impl super::World {
    /// After a [`restore`](Self::restore) and until the next step: the bodies that it moved or brought back,
    /// ascending. They are to a restore what [`Events::moved`] is to a step.
    pub fn restored_bodies(&self) -> &[BodyId] {
        self.events.restored(0)
    }

    /// After a [`restore`](Self::restore) and until the next step: the bodies that it removed, ascending. A later
    /// spawn gives their ids out again.
    pub fn removed_bodies(&self) -> &[BodyId] {
        self.events.restored(1)
    }
}

/// Declares the method that picks the events of a list between two layers, and the vectors that turn with a and b.
macro_rules! between_layers {
    ($($method:ident: $list:ident -> $event:ident $(.$vector:ident)?;)*) => {
        impl Events {
            $(#[doc = concat!("The [`", stringify!($list), "`](Self::", stringify!($list), ") between two layers, ")]
            #[doc = "each with `a` on the first and `b` on the second."]
            pub fn $method(&self, layer_a: u8, layer_b: u8) -> impl Iterator<Item = $event> {
                self.$list().iter().filter_map(move |&event| match [event.a.layer, event.b.layer] {
                    layers if layers == [layer_a, layer_b] => Some(event),
                    layers if layers == [layer_b, layer_a] => {
                        Some($event { a: event.b, b: event.a, $($vector: -event.$vector,)? ..event })
                    }
                    _ => None,
                })
            })*
        }
    };
}

between_layers! {
    contacts_began_between: contacts_began -> ContactBegan.normal;
    contacts_ended_between: contacts_ended -> ContactEnded;
    impacts_between: impacts -> Impact.normal;
    contact_forces_between: contact_forces -> ContactForce.normal;
}

impl std::fmt::Debug for Events {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Events").field("step", &self.0.log.rigid.step).finish_non_exhaustive()
    }
}
