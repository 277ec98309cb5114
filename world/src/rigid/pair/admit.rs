//! Which shapes may form a pair, and what that pair starts as.

use rockslide_collide::{Geometry, GridKind};
use rockslide_core::prefetch;

use super::recycling::RecyclingCache;
use super::{Key, Pair};
use crate::rigid::BodyProps;
use crate::rigid::{Rigid, ShapeProps, WorldSettings};
use crate::space::Space;
use crate::store::{Both, ShapeSlot};

impl<D: Space> Rigid<D> {
    /// Whether two shapes of different bodies push each other when they meet.
    #[inline]
    pub fn shapes_collide(&self, shapes: [ShapeSlot; 2]) -> bool {
        let [a, b] = shapes.map(|shape| &self.shapes.info[shape].props);
        let colliders = shapes.map(|shape| &self.shapes.colliders[shape]);
        (a.flags | b.flags) & (ShapeProps::<D>::SENSOR | ShapeProps::<D>::DISABLED) == 0
            && a.filter.allows(&b.filter, &self.settings.layer_matrix)
            && colliders.iter().any(|collider| collider.class.is_solid())
            && self.bodies.info[colliders[0].body].props.meets(&self.bodies.info[colliders[1].body].props)
            && !self.joints.keep_apart(colliders.map(|collider| collider.body))
    }

    /// Starts to load what [`Self::admit`] reads of some shapes.
    pub(super) fn fetch_for_admission(&self, shapes: impl Iterator<Item = ShapeSlot> + Clone) {
        for shape in shapes.clone() {
            prefetch(&raw const self.shapes.colliders[shape].body);
            prefetch(&raw const self.shapes.info[shape].props);
        }
        for shape in shapes {
            prefetch(&raw const self.bodies.info[self.shapes.colliders[shape].body].props);
        }
    }

    /// The new pair of two shapes whose fat boxes overlap, if they collide.
    #[inline]
    pub fn admit(&self, shapes: [ShapeSlot; 2]) -> Option<Pair<D>> {
        if !self.shapes_collide(shapes) {
            return None;
        }
        // Contacts are recycled by the motion of b in the frame of a, which is least if a is the larger.
        let rank = |shape: ShapeSlot| {
            let collider = &self.shapes.colliders[shape];
            let is_dynamic = self.bodies.info[collider.body].props.is_dynamic();
            (!collider.class.is_solid(), !is_dynamic, collider.reach.to_bits(), !shape.get())
        };
        let shapes = if rank(shapes[0]) > rank(shapes[1]) { shapes } else { [shapes[1], shapes[0]] };
        let colliders = shapes.map(|shape| &self.shapes.colliders[shape]);
        let bodies = colliders.map(|collider| collider.body);
        let [a, b] = shapes.map(|shape| &self.shapes.info[shape].props);
        let [body_a, body_b] = bodies.map(|body| &self.bodies.info[body].props);

        let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };
        let either = |shape_flag: u32, pair_flag: u32| flag((a.flags | b.flags) & shape_flag != 0, pair_flag);
        let are_ranked = body_a.is_dynamic() && body_b.is_dynamic() && body_a.dominance != body_b.dominance;
        let is_special = are_ranked
            || a.material.has_effects()
            || b.material.has_effects()
            || self.shapes.materials_of_parts(shapes[0]).is_some();
        let has_tiles = colliders[0].geometry.grid().is_some_and(|grid| grid.kind() == GridKind::Tiles);
        let flags = flag(body_a.is_dynamic(), Key::DYNAMIC[0])
            | flag(body_b.is_dynamic(), Key::DYNAMIC[1])
            | flag(are_ranked, Key::DOMINANT[usize::from(body_b.dominance > body_a.dominance)])
            | flag(is_special, Key::SPECIAL)
            | either(ShapeProps::<D>::CONTACT_EVENTS, Key::CONTACT_EVENTS)
            | either(ShapeProps::<D>::IMPACT_EVENTS, Key::IMPACT_EVENTS)
            | either(ShapeProps::<D>::FORCE_EVENTS, Key::FORCE_EVENTS)
            | either(ShapeProps::<D>::PRE_SOLVE_HOOK, Key::PRE_SOLVE)
            | either(ShapeProps::<D>::PAIR_HOOK, Key::UNASKED)
            | flag(self.settings.has(WorldSettings::<D>::PAIR_HOOK), Key::UNASKED)
            | either(ShapeProps::<D>::ONE_WAY, Key::ONE_WAY)
            | flag(body_b.has(BodyProps::WALKS) && has_tiles, Key::ONE_WAY);
        let mix = a.material.mixed_with(&b.material);
        Some(Pair {
            key: Key {
                shapes: Both(shapes),
                bodies: Both(bodies),
                flags,
                cache: 0,
                friction: mix.friction,
                restitution: mix.restitution,
            },
            recycling: RecyclingCache { slack: -1.0, reach: colliders[1].reach, ..RecyclingCache::default() },
            body_indices: bodies.map(|body| self.bodies.indices[body]),
            shape_indices: shapes.map(|shape| self.shapes.indices[shape]),
        })
    }
}
