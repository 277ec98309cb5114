//! Auditing pairs and their contacts.
//!
//! A stored colour needs no check here: the solver believes none.

use rockslide_broadphase::Tiers;
use rockslide_collide::Class;
use rockslide_core::{Error, Vector};
use rockslide_solver::{Contact, ContactKind, Kind, Tag};

use super::{are_distinct, ensure, is_finite};
use crate::pair::{Key, Pairs, ROOM};
use crate::shape::Mark;
use crate::state::State;
use crate::{ShapeProps, Space, check};

impl<D: Space> State<D> {
    /// The awake pairs, then those of each sleeping island with its slot.
    pub fn all_pairs(&self) -> impl Iterator<Item = (Option<u32>, &Pairs<D>)> {
        let islands = (0..).zip(self.sleep.islands.iter());
        let sleeping = islands.filter_map(|(slot, sleeper)| Some((Some(slot), &sleeper.0.as_ref()?.0.pairs)));
        std::iter::once((None, &self.pairs)).chain(sleeping)
    }

    /// The keys of all pairs, awake or not.
    pub fn all_keys(&self) -> impl Iterator<Item = &Key> {
        self.all_pairs().flat_map(|(_, pairs)| pairs.tables()).flat_map(|table| &table.keys)
    }

    fn marks_of(&self, shapes: [u32; 2]) -> u32 {
        self.shapes.marks[shapes[0]] | self.shapes.marks[shapes[1]]
    }

    pub(super) fn audit_pairs(&self) -> Result<(), Error> {
        for (island, pairs) in self.all_pairs() {
            for (table, room) in pairs.tables().into_iter().zip(ROOM) {
                ensure!(
                    [table.watches.len() * room, table.tags.len(), table.contacts.len()]
                        == [table.len() * room; 3]
                        && table.watches.len() == table.len(),
                    "the columns of pairs differ in length"
                );
                for (index, key) in table.keys.iter().enumerate() {
                    let is_live = self.audit_key(key, island)?;
                    let places = index * room..(index + 1) * room;
                    let (tags, contacts) = (&table.tags[places.clone()], &table.contacts[places]);
                    let watch = &table.watches[index];
                    ensure!(
                        tags.is_sorted_by_key(|tag| !tag.is_used())
                            && (!is_live
                                || is_finite(&watch.pose) && watch.reach >= 0.0 && !watch.slack.is_nan())
                            && tags
                                .iter()
                                .zip(contacts)
                                .all(|(&tag, contact)| !tag.is_used() || !is_live || is_sound(tag, contact)),
                        "a contact of shapes {:?} is out of range",
                        key.shapes
                    );
                }
            }
        }
        ensure!(
            are_distinct(self.all_keys().map(|key| Key::order_of(key.shapes))),
            "two shapes are paired twice"
        );
        Ok(())
    }

    /// Returns whether the next step keeps the pair's contacts.
    fn audit_key(&self, key: &Key, island: Option<u32>) -> Result<bool, Error> {
        let shapes = key.shapes;
        let is_gone = |shape: u32| self.shapes.marks.get(shape).is_some_and(|mark| mark & Mark::GONE != 0);
        ensure!(
            shapes.iter().all(|&shape| self.tier_of(shape).is_some() || is_gone(shape) && island.is_none())
                && key.bodies.iter().all(|&body| (body as usize) < self.bodies.ids.span())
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
            colliders.map(|collider| collider.body) == key.bodies,
            "shapes {shapes:?} are on other bodies"
        );
        if island.is_some() {
            ensure!(
                key.bodies.iter().any(|&body| self.island_of(body) == island)
                    && self.shapes.fat_of(shapes[0]).overlaps(self.shapes.fat_of(shapes[1])),
                "shapes {shapes:?} are paired in an island that they are not in"
            );
        }
        if self.marks_of(shapes) & Mark::CHANGED == 0 || island.is_some() {
            let is_dynamic = key.bodies.map(|body| self.bodies.info[body].props.is_dynamic());
            ensure!(
                self.shapes_collide(shapes)
                    && colliders[1].class == Class::Convex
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

    pub(super) fn audit_homes(&self) -> Result<(), Error> {
        if self.homes_are_stale {
            return Ok(());
        }
        let (bodies, shapes) = (&self.bodies.homes, &self.shapes.homes);
        let of_bodies = |slots: &[u32; 2]| slots.map(|body| bodies[body]);
        let (awake, joints) = (&self.shapes.awake, &self.joints);
        let are_fresh = self.pairs.tables().iter().all(|table| {
            let live =
                table.keys.iter().enumerate().filter(|(_, key)| self.marks_of(key.shapes) & Mark::GONE == 0);
            live.into_iter().all(|(index, key)| {
                table.body_homes[index] == of_bodies(&key.bodies)
                    && table.shape_homes[index] == key.shapes.map(|shape| shapes[shape])
            })
        });
        ensure!(
            are_fresh
                && joints.awake.bodies.iter().map(of_bodies).eq(joints.body_homes.iter().copied())
                && awake
                    .owners
                    .iter()
                    .zip(&awake.body_rows)
                    .all(|(owner, &row)| bodies[owner.body].row() == Some(row)),
            "a table has stale rows"
        );
        Ok(())
    }

    /// Checks that an awake shape is paired with all that it overlaps and collides with, edits aside.
    pub(super) fn audit_overlaps(&self) -> Result<(), Error> {
        let mut paired: Vec<u64> = self.all_keys().map(|key| Key::order_of(key.shapes)).collect();
        paired.sort_unstable();
        for (owner, &fat) in self.shapes.awake.owners.iter().zip(&self.shapes.awake.fat) {
            let mut is_whole = true;
            self.broad_phase.overlapping(fat, Tiers::ALL, |other| {
                let shapes = [owner.shape, other];
                is_whole &= self.shapes.colliders[other].body == owner.body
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

fn is_sound<D: Space>(tag: Tag, contact: &Contact<D>) -> bool {
    let (points, face) = (contact.points().len(), &contact.face);
    let kind = |bits: u32| ContactKind { points, has_effects: bits & 1 != 0, watches_impacts: bits & 2 != 0 };
    points > 0
        && (0..4).any(|bits| tag.with_kind(Kind::Contact(kind(bits))) == tag)
        && (face.normal.length() - 1.0).abs() < 0.1
        && [face.friction, face.restitution].iter().all(|value| (0.0..=check::MAX_EFFORT).contains(value))
        && contact.anchors.as_ref().iter().all(is_finite)
        && is_finite(&contact.warmth)
        && is_finite(&contact.report)
        && is_finite(&contact.effects)
}
