//! Auditing pairs and their contacts.
//!
//! A stored colour needs no check here: the solver believes none.

use rockslide_broadphase::Tiers;
use rockslide_core::{BodyId, Error, Vector};
use rockslide_solver::{Contact, ContactKind, Kind, Tag};

use crate::check;
use crate::check::{are_distinct, ensure, is_finite};
use crate::rigid::pair::{Key, ROOM};
use crate::rigid::shape::Mark;
use crate::rigid::{Rigid, ShapeProps};
use crate::space::Space;
use crate::store::{Both, ShapeSlot};

impl<D: Space> Rigid<D> {
    /// The keys of all pairs, awake or not.
    pub fn all_keys(&self) -> impl Iterator<Item = &Key> {
        self.all_pairs().map(|(_, key, ..)| key)
    }

    fn marks_of(&self, shapes: [ShapeSlot; 2]) -> u32 {
        self.shapes.marks[shapes[0]] | self.shapes.marks[shapes[1]]
    }

    pub(super) fn audit_pairs(&self) -> Result<(), Error> {
        for (table, room) in self.pairs.tables().into_iter().zip(ROOM) {
            ensure!(
                [table.recycling.len() * room, table.tags.len(), table.contacts.len()]
                    == [table.len() * room; 3]
                    && table.recycling.len() == table.len(),
                "the columns of pairs differ in length"
            );
            ensure!(
                table.tags.chunks(room.max(1)).all(|tags| tags.is_sorted_by_key(|tag| !tag.is_used())),
                "the contacts of a pair have a gap"
            );
        }
        for (island, key, recycling, (tags, contacts)) in self.all_pairs() {
            ensure!(
                !self.audit_key(key, island)?
                    || is_finite(&recycling.pose)
                        && recycling.reach >= 0.0
                        && !recycling.slack.is_nan()
                        && tags.iter().zip(contacts).all(|(&tag, contact)| is_sound_contact(tag, contact)),
                "a contact of shapes {:?} is out of range",
                key.shapes
            );
        }
        ensure!(
            are_distinct(self.all_keys().map(|key| Key::order_of(*key.shapes))),
            "two shapes are paired twice"
        );
        Ok(())
    }

    /// Returns whether the next step keeps the pair's contacts.
    fn audit_key(&self, key: &Key, island: Option<u32>) -> Result<bool, Error> {
        let shapes = key.shapes;
        let is_gone =
            |shape: ShapeSlot| self.shapes.marks.get(shape).is_some_and(|mark| mark & Mark::GONE != 0);
        ensure!(
            shapes.iter().all(|&shape| self.tier_of(shape).is_some() || is_gone(shape) && island.is_none())
                && key.bodies.iter().all(|&body| body.index() < self.bodies.ids.span())
                && key.bodies[0] != key.bodies[1],
            "a pair names the shapes {shapes:?}, which are not in the simulation"
        );
        ensure!(
            key.has(Key::TOUCHING) || !key.has(Key::REPORTED),
            "shapes {shapes:?} began a touch that is over"
        );
        if shapes.into_iter().any(is_gone) {
            ensure!(island.is_none(), "a sleeping pair names the shapes {shapes:?}, one of which is gone");
            return Ok(false);
        }
        let colliders = shapes.map(|shape| &self.shapes.colliders[shape]);
        ensure!(
            colliders.map(|collider| collider.body) == *key.bodies,
            "shapes {shapes:?} are on other bodies"
        );
        if let Some(island) = island {
            let homes = key.bodies.map(|body| self.island_of(body));
            let is_in_seam =
                |home: &Option<u32>| home.is_some_and(|own| self.neighbours_of(island).contains(&own));
            ensure!(
                (homes.contains(&Some(island)) || homes[0] != homes[1] && homes.iter().all(is_in_seam))
                    && self.shapes.fat_of(shapes[0]).overlaps(self.shapes.fat_of(shapes[1])),
                "shapes {shapes:?} are paired in an island that they are not in"
            );
        }
        if self.marks_of(*shapes) & Mark::CHANGED == 0 || island.is_some() {
            let is_dynamic = key.bodies.map(|body| self.bodies.info[body].props.is_dynamic());
            ensure!(
                self.shapes_collide(*shapes)
                    && colliders[1].class.is_solid()
                    && Key::DYNAMIC.map(|flag| key.has(flag)) == is_dynamic,
                "the pair of shapes {shapes:?} disagrees with their settings"
            );
            ensure!(
                key.friction >= 0.0 && key.restitution >= 0.0,
                "the material of shapes {shapes:?} is out of range"
            );
        }
        Ok(true)
    }

    pub(super) fn audit_indices(&self) -> Result<(), Error> {
        if self.indices_are_stale {
            return Ok(());
        }
        let (bodies, shapes) = (&self.bodies.indices, &self.shapes.indices);
        let of_bodies = |slots: &Both<BodyId>| slots.map(|body| bodies[body]);
        let (awake, joints) = (&self.shapes.awake, &self.joints);
        let are_fresh = self.pairs.tables().iter().all(|table| {
            let live =
                table.keys.iter().enumerate().filter(|(_, key)| self.marks_of(*key.shapes) & Mark::GONE == 0);
            live.into_iter().all(|(index, key)| {
                table.body_indices[index] == of_bodies(&key.bodies)
                    && table.shape_indices[index] == key.shapes.map(|shape| shapes[shape])
            })
        });
        ensure!(
            are_fresh
                && joints.awake.bodies.iter().map(of_bodies).eq(joints.body_indices.iter().copied())
                && awake
                    .owners
                    .iter()
                    .zip(&awake.body_rows)
                    .all(|(owner, &row)| bodies[owner.body].row() == Some(row.index() as u32)),
            "a table has stale rows"
        );
        Ok(())
    }

    /// Checks that an awake shape is paired with all that it overlaps and collides with, edits aside.
    pub(super) fn audit_overlaps(&self) -> Result<(), Error> {
        let mut paired: Vec<u64> = self.all_keys().map(|key| Key::order_of(*key.shapes)).collect();
        paired.sort_unstable();
        for owner in &self.shapes.awake.owners {
            let mut is_whole = true;
            self.overlapping(self.shapes.fat_of(owner.shape), Tiers::ALL, |other| {
                let shapes = [owner.shape, other];
                // Two awake shapes find each other.
                is_whole &= other < owner.shape && self.shapes.indices[other].row().is_some()
                    || self.shapes.colliders[other].body == owner.body
                    || self.marks_of(shapes) & Mark::SEEK != 0
                    || paired.binary_search(&Key::order_of(shapes)).is_ok()
                    || !self.shapes_collide(shapes)
                    || self.hooks_of(shapes) & ShapeProps::<D>::PAIR_HOOK != 0;
                is_whole
            });
            ensure!(is_whole, "shape {} lacks a pair", owner.shape);
        }
        Ok(())
    }
}

pub(crate) fn is_sound_contact<D: Space>(tag: Tag, contact: &Contact<D>) -> bool {
    let (points, face) = (contact.points().len(), &contact.face);
    let kind = |bits: u32| ContactKind { points, has_effects: bits & 1 != 0, watches_impacts: bits & 2 != 0 };
    points > 0
        && (0..4).any(|bits| tag.with_kind(Kind::Contact(kind(bits))) == tag)
        && (face.normal.length() - 1.0).abs() < 0.1
        && [face.friction, face.restitution].iter().all(|value| (0.0..=check::MAX_EFFORT).contains(value))
        && contact.anchors.as_ref().iter().all(is_finite)
        && is_finite(&contact.warm_start)
        && is_finite(&contact.report)
        && is_finite(&contact.effects)
}
