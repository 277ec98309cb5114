//! The pre-solve hook: after the narrow phase, and before a fast body is stopped.

use rockslide_collide::query::Impact;
use rockslide_core::{Bits64, Lanes, Rotation, Vector, tuning};
use rockslide_jobs::Team;
use rockslide_solver::{Contact, ContactKind, Effects, Kind, Tag};

use super::answer::differs;
use super::{Agenda, Answer, AnswerPoint, HookDispatcher, HookFlags, Question, WorldView};
use crate::rigid::pair::{Key, ROOM};
use crate::rigid::pair_set::Fate;
use crate::rigid::{Rigid, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;

/// A [`Question`] about two slots, with the normal from the first to the second.
#[derive(Clone, Copy)]
struct SlotQuestion {
    shapes: [ShapeSlot; 2],
    /// Their entry among the hooked pairs.
    entry: u32,
    part: u32,
    points: usize,
    is_new: bool,
    was_touching: bool,
    is_continuous: bool,
}

impl<D: Space> Rigid<D> {
    /// Puts the contacts of the pairs that ask to the hook, and wakes the islands that are still met.
    pub fn pre_solve(&mut self, team: &Team, dispatcher: &mut HookDispatcher<'_, D>, agenda: &mut Agenda) {
        agenda.clear();
        if self.hooked.shapes > 0 {
            for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
                for (index, key) in pairs.keys.iter_mut().enumerate().filter(|(_, key)| key.has(Key::DUE)) {
                    key.flags &= !Key::DUE;
                    if table > 0 && pairs.tags[index * ROOM[table]].is_used() {
                        agenda.push((Key::order_of(*key.shapes), table, index));
                    }
                }
            }
        }
        agenda.sort_unstable();
        agenda.retain(|&(_, table, index)| self.pre_solve_pair(table, index, dispatcher));
        self.hooked.pairs.sweep(|pair| if pair.has(HookFlags::UNSEEN) { Fate::Cut } else { Fate::Stays });
        for &(_, table, index) in agenda.iter() {
            let key = self.pairs.tables()[table].keys[index];
            for (body, dynamic) in key.bodies.into_iter().zip(Key::DYNAMIC) {
                if key.has(dynamic) && self.bodies.row(body).is_none() {
                    self.wake(body);
                }
            }
        }
        self.refresh_indices(team);
    }

    /// Returns whether any of the pair's contacts is left.
    fn pre_solve_pair(&mut self, table: usize, index: usize, dispatcher: &mut HookDispatcher<'_, D>) -> bool {
        let key = self.pairs.tables()[table].keys[index];
        let (first, count) = (index * ROOM[table], self.pairs.contacts(table, index).0.len());
        let asked = SlotQuestion { was_touching: key.has(Key::TOUCHING), ..self.meet(*key.shapes) };
        let mut kept = 0;
        for place in first..first + count {
            if self.hooked.pairs[asked.entry].has(HookFlags::PASSING) {
                break;
            }
            let pairs = self.pairs.tables()[table];
            let (mut tag, mut contact) = (pairs.tags[place], pairs.contacts[place]);
            let offered = self.describe_contact(&key, &contact);
            let asked = SlotQuestion { part: contact.part, points: contact.points().len(), ..asked };
            let answer = self.ask(asked, offered, dispatcher);
            if answer.fate == Answer::<D>::SOLVE {
                self.obey(&key, &offered, &answer, &mut tag, &mut contact);
                let pairs = self.pairs.table_mut(table);
                self.plan_is_stale |= std::mem::replace(&mut pairs.tags[first + kept], tag) != tag;
                pairs.contacts[first + kept] = contact;
                kept += 1;
            }
        }

        let entry = &mut self.hooked.pairs[asked.entry];
        let kept = if entry.has(HookFlags::PASSING) { 0 } else { kept };
        let pairs = self.pairs.table_mut(table);
        pairs.tags[first + kept..first + count].fill(Tag::default());
        self.plan_is_stale |= kept < count;
        if kept == 0 {
            entry.flags |= HookFlags::SKIPPED;
            pairs.keys[index].flags &= !(Key::TOUCHING | Key::REPORTED);
            let tag = entry.tag.get();
            self.owe_parting(&key, tag);
        }
        kept > 0
    }

    /// Whether the hooks agree to stop a shape at an obstacle. The impact is measured from the mover's body.
    pub fn hooks_allow_impact(
        &mut self,
        [mover, obstacle]: [ShapeSlot; 2],
        impact: &Impact<D>,
        dispatcher: &mut HookDispatcher<'_, D>,
    ) -> bool {
        let shapes = [obstacle, mover];
        if !self.hook_allows(shapes, dispatcher) {
            return false;
        }
        if self.hooks_of(shapes) & ShapeProps::<D>::PRE_SOLVE_HOOK == 0 {
            return true;
        }
        let asked = SlotQuestion { part: impact.part, points: 1, is_continuous: true, ..self.meet(shapes) };
        // A skip at one link or triangle says nothing about the one that is struck now.
        let is_whole = !self.shapes.colliders[obstacle].class.has_parts();
        let entry = &self.hooked.pairs[asked.entry];
        if entry.has(HookFlags::PASSING) || (is_whole && entry.has(HookFlags::SKIPPED)) {
            return false;
        }
        let mix = self.shapes.material(obstacle, impact.part).mixed_with(self.shapes.material(mover, 0));
        let mut offered = Answer {
            normal: impact.normal,
            friction: mix.friction,
            restitution: mix.restitution,
            origin: self.bodies.placement(self.shapes.colliders[mover].body).position,
            ..Answer::default()
        };
        offered.points[0].point = impact.point;
        self.ask(asked, offered, dispatcher).fate == Answer::<D>::SOLVE
    }

    /// Finds or opens the hooked pair of two shapes.
    fn meet(&mut self, shapes: [ShapeSlot; 2]) -> SlotQuestion {
        let pairs = &mut self.hooked.pairs;
        let found = pairs.find(shapes);
        let is_new = found.is_none_or(|pair| pairs[pair].has(HookFlags::OVER));
        let entry = found.unwrap_or_else(|| pairs.insert(shapes));
        if is_new {
            (pairs[entry].flags, pairs[entry].tag) = (0, Bits64::new(0));
        }
        pairs.activate(entry, 0);
        pairs[entry].flags &= !HookFlags::UNSEEN;
        SlotQuestion { shapes, entry, part: 0, points: 0, is_new, was_touching: false, is_continuous: false }
    }

    /// The hook's answer, made sound. What it says about the whole pair is kept in its entry.
    fn ask(
        &mut self,
        asked: SlotQuestion,
        offered: Answer<D>,
        dispatcher: &mut HookDispatcher<'_, D>,
    ) -> Answer<D> {
        let SlotQuestion { entry, part, points, is_new, was_touching, is_continuous, .. } = asked;
        let shapes = self.asker_first(asked.shapes, ShapeProps::<D>::PRE_SOLVE_HOOK);
        let is_reversed = shapes[0].slot != asked.shapes[0];
        let turned = |answer: Answer<D>| if is_reversed { answer.reversed() } else { answer };
        let mut answer = turned(Answer { tag: self.hooked.pairs[entry].tag, ..offered });
        let question = Question { shapes, part, points, is_new, was_touching, is_continuous };
        dispatcher.hooks.pre_solve(WorldView { rigid: self }, &question, &mut answer);

        let mut answer = turned(answer);
        let [a, b] = asked.shapes.map(|shape| self.shapes.colliders[shape].reach);
        let reach = (2.0 * (a + b) + self.settings.margins().speculative).at_most(tuning::MAX_EXTENT);
        dispatcher.misuse += u64::from(answer.mend(&offered, reach));
        let entry = &mut self.hooked.pairs[entry];
        entry.tag = answer.tag;
        if answer.fate == Answer::<D>::SKIP_UNTIL_PARTED {
            entry.flags |= HookFlags::PASSING;
        }
        answer
    }

    /// A contact in world axes.
    pub fn describe_contact(&self, key: &Key, contact: &Contact<D>) -> Answer<D> {
        let ([a, b], face) = (key.bodies.map(|body| self.bodies.frame(body)), contact.face);
        let mut answer = Answer {
            normal: a.rotation.rotate(face.normal),
            friction: face.friction,
            restitution: face.restitution,
            origin: self.bodies.placement(key.bodies[1]).position,
            ..Answer::default()
        };
        if key.has(Key::SPECIAL) {
            answer.surface_velocity = a.rotation.rotate(contact.effects.surface_velocity);
        }
        let pose = a.to(*b);
        for (point, anchor) in answer.points.iter_mut().zip(contact.points()) {
            *point = AnswerPoint {
                point: b.rotation.rotate(anchor.point),
                separation: anchor.locate(face.normal, pose).1,
            };
        }
        answer
    }

    /// Writes an answer into its contact. What the hook left alone keeps its bits.
    fn obey(
        &self,
        key: &Key,
        offered: &Answer<D>,
        answer: &Answer<D>,
        tag: &mut Tag,
        contact: &mut Contact<D>,
    ) {
        let ([a, b], points) = (key.bodies.map(|body| self.bodies.frame(body)), contact.points().len());
        let is_turned = differs(answer.normal, offered.normal);
        if is_turned {
            contact.face.normal = a.rotation.unrotate(answer.normal);
        }
        let changes = answer.points.iter().zip(&offered.points);
        for (anchor, (new, old)) in contact.anchors.as_mut()[..points].iter_mut().zip(changes) {
            if differs(new.point, old.point) {
                anchor.point = b.rotation.unrotate(new.point);
            }
            if is_turned || new != old {
                anchor.touch_height = contact.face.normal.dot(a.to(*b).apply(anchor.point)) - new.separation;
            }
        }

        (contact.face.friction, contact.face.restitution) = (answer.friction, answer.restitution);
        let is_driven = differs(answer.surface_velocity, offered.surface_velocity);
        if is_driven {
            if !key.has(Key::SPECIAL) {
                contact.effects = Effects { yields: [1.0; 2], ..Effects::default() };
            }
            contact.effects.surface_velocity = a.rotation.unrotate(answer.surface_velocity);
        }
        if is_driven || answer.restitution != offered.restitution {
            *tag = tag.with_kind(Kind::Contact(ContactKind {
                points,
                has_effects: is_driven || key.has(Key::SPECIAL),
                watches_impacts: answer.restitution > 0.0 || key.has(Key::IMPACT_EVENTS),
            }));
        }
    }
}
