//! Lifting what a height field rises under. Its surface has no inside, so anything that it passed would fall through.

use std::collections::{BTreeMap, BinaryHeap};

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::{SweepHit, sweep};
use rockslide_collide::{Geometry, any_convex};
use rockslide_core::{Lanes, Position, Rotation, Vector};

use crate::check;
use crate::rigid::{BodyProps, Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};

/// A change to a height field.
pub(crate) struct Rise<D: Space> {
    pub field: ShapeSlot,
    /// The field's own up, in world axes.
    pub up: D::Vector<f32>,
    /// No changed part of the surface is higher, before or after.
    top: f32,
    /// The shapes that were over the changed parts, ascending.
    shapes: Vec<ShapeSlot>,
}

/// Whether a shape can be lifted, and may rest on another.
fn rests_on<D: Space>(rigid: &Rigid<D>, shape: ShapeSlot, other: ShapeSlot) -> bool {
    let ([body, below], props) =
        ([shape, other].map(|own| rigid.collider(own).body), rigid.shape_props(shape));
    let settings = &rigid.body_info(body).props;
    body != below
        && (settings.is_dynamic() || settings.has(BodyProps::WALKS))
        && props.is_solid()
        && rigid.shape_props(other).is_solid()
        && props.filter.allows(&rigid.shape_props(other).filter, &rigid.settings().layer_matrix)
        && !rigid.are_kept_apart([body, below])
}

impl<D: Space> Rise<D> {
    /// Call before the field changes within these places.
    pub(super) fn before(rigid: &Rigid<D>, field: ShapeSlot, top: f32, places: &[WorldBox<D>]) -> Self {
        let up = rigid.shape_pose_from(Position::default(), field).rotation.rotate(Vector::unit(1));
        let mut rise = Self { field, up, top, shapes: Vec::new() };
        let mut shapes: Vec<_> = places
            .iter()
            .flat_map(|&place| rigid.shapes_within(place, Tiers::RESTING | Tiers::MOVING))
            .collect();
        Slot::sort(&mut shapes);
        shapes.dedup();
        shapes.retain(|&shape| {
            let origin = rigid.placement(rigid.collider(shape).body).position;
            let center =
                rigid.shape_pose_from(origin, shape).apply(rigid.collider(shape).geometry.centroid());
            rests_on(rigid, shape, field) && rise.depth(rigid, origin.moved(center)).is_none()
        });
        rise.shapes = shapes;
        rise
    }

    /// How far a point is under the field as that is now, if it is.
    pub fn depth(&self, rigid: &Rigid<D>, point: Position<D>) -> Option<f32> {
        let local = rigid.shape_pose_from(point, self.field).unapply(Vector::zero());
        let length = (self.top - local.axis(1)).at_least(0.0) + rigid.settings().margins().slop;
        let hit = rigid.collider(self.field).geometry.ray_at_backs(
            local,
            D::Vector::<f32>::unit(1) * length,
            1.0,
        )?;
        Some(hit.fraction * length)
    }

    /// Call after the change. Each body rises by the most that the field, or a body under it, leaves it no room for.
    pub(super) fn lift_bodies(&self, rigid: &mut Port<'_, D>) {
        let slop = rigid.settings().margins().slop;
        let need = |shape: ShapeSlot| {
            Some((self.lift_off_field(rigid, shape)?.to_bits(), rigid.collider(shape).body))
        };
        let mut queue: BinaryHeap<(u32, BodySlot)> = self.shapes.iter().copied().filter_map(need).collect();
        let mut lifts = BTreeMap::<BodySlot, f32>::new();
        // The greatest lift comes first, and what it passes on is never greater.
        while let Some((bits, body)) = queue.pop().filter(|&(bits, _)| f32::from_bits(bits) > slop) {
            if lifts.contains_key(&body) {
                continue;
            }
            let lift = *lifts.entry(body).or_insert(f32::from_bits(bits));
            for own in rigid.shapes_of(body) {
                for other in rigid
                    .shapes_within(rigid.fat_box(own).swept(self.up * lift), Tiers::RESTING | Tiers::MOVING)
                {
                    let above = rigid.collider(other).body;
                    if !lifts.contains_key(&above) && rests_on(rigid, other, own) {
                        queue.extend(
                            free_share(rigid, own, other, [Vector::zero(), self.up * lift])
                                .map(|share| ((lift - share * lift).to_bits(), above)),
                        );
                    }
                }
            }
        }
        for (body, lift) in lifts {
            let position = rigid.placement(body).position.moved(self.up * lift);
            if check::position("", position).is_ok() {
                rigid.slide(body, position);
            }
        }
    }

    /// Lowers a shape from above all that changed, until it meets the field.
    fn lift_off_field(&self, rigid: &Rigid<D>, shape: ShapeSlot) -> Option<f32> {
        let (collider, origin) =
            (rigid.collider(shape), rigid.placement(rigid.collider(shape).body).position);
        let height = rigid.shape_pose_from(origin, self.field).unapply(Vector::zero()).axis(1);
        let fall =
            (self.top - height + collider.reach).at_least(0.0) + rigid.settings().margins().speculative;
        free_share(rigid, shape, self.field, [self.up * fall, self.up * -fall])
            .map(|share| fall - share * fall)
    }
}

/// The share of a way that a solid shape goes before it meets another, from an offset to where it is.
fn free_share<D: Space>(
    rigid: &Rigid<D>,
    mover: ShapeSlot,
    target: ShapeSlot,
    [offset, way]: [D::Vector<f32>; 2],
) -> Option<f32> {
    let origin = rigid.placement(rigid.collider(mover).body).position;
    let (mut start, frame) = (rigid.shape_pose_from(origin, mover), rigid.shape_pose_from(origin, target));
    start.position += offset;
    let ([own, target], slop) =
        ([mover, target].map(|shape| &rigid.collider(shape).geometry), rigid.settings().margins().slop);
    let mut share = None::<f32>;
    any_convex(target, own, frame.to(start), way.length(), |convex, pose| {
        // Two that overlap from the start count only if the target lies ahead.
        let counts = |hit: &SweepHit<D>| {
            hit.normal.length_squared() > 0.0 || (frame.position - start.position).dot(way) > 0.0
        };
        let hit = sweep(target, convex, pose, frame.rotation.unrotate(way), slop, share.unwrap_or(1.0));
        share = hit.filter(counts).map(|hit| hit.fraction).or(share);
        false
    });
    share
}
