//! Reading the contacts that touch now.
//!
//! No shape lists its pairs, since steps would pay for that. A few reads scan the tables, and many build an index.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rockslide_core::{Lanes, Position, Rotation, Vector};
use rockslide_solver::{Contact, PAIR_TABLES};

use crate::rigid::pair::{Key, Pairs};
use crate::rigid::shape::Mark;
use crate::rigid::{EventParticipant, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, NO_SLOT, ShapeSlot};

/// This many scans cost about what building the index does.
const SCANS_BEFORE_INDEX: u32 = 32;

/// A patch where two shapes touch, in world axes.
#[derive(Clone, Copy, Debug)]
pub struct Touch<D: Space> {
    /// The two shapes.
    pub participants: [EventParticipant; 2],
    /// From the first to the second.
    pub normal: D::Vector<f32>,
    /// The place, the separation and the normal impulse of each point. The first `len` count.
    pub points: [(Position<D>, f32, f32); 4],
    /// The number of points.
    pub len: usize,
    /// On the second shape.
    pub friction_impulse: D::Vector<f32>,
    /// The kinetic energy that the last step lost here.
    pub energy_lost: f32,
    /// The link or triangle.
    pub part: u32,
}

/// What one contact did in the last step.
#[derive(Clone, Copy)]
pub(crate) struct ContactPush<D: Space> {
    pub shapes: [ShapeSlot; 2],
    pub bodies: [BodySlot; 2],
    pub point: Position<D>,
    /// From the first shape to the second.
    pub normal: D::Vector<f32>,
    /// On the second.
    pub impulse: D::Vector<f32>,
    pub approach_speed: f32,
}

/// The awake pairs by body. Between steps pairs are only appended, unless an edit puts bodies to sleep.
#[derive(Default)]
pub(crate) struct ContactIndex {
    scans: AtomicU32,
    /// Each body with the table and index of a pair of its, sorted; and how long the tables were.
    built: OnceLock<(Vec<[u32; 3]>, [usize; PAIR_TABLES])>,
    spare: std::sync::Mutex<Vec<[u32; 3]>>,
}

impl ContactIndex {
    /// Call when pairs have moved.
    pub fn reset(&mut self) {
        *self.scans.get_mut() = 0;
        if let Some((entries, _)) = self.built.take() {
            self.spare = entries.into();
        }
    }

    /// The index, once it pays.
    fn get<D: Space>(&self, pairs: &Pairs<D>) -> Option<&(Vec<[u32; 3]>, [usize; PAIR_TABLES])> {
        if self.built.get().is_none() && self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_INDEX {
            return None;
        }
        Some(self.built.get_or_init(|| {
            let mut entries =
                self.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
            entries.clear();
            for (table, index, key) in touching(pairs, [0; PAIR_TABLES]) {
                entries.extend(key.bodies.map(|body| [body.get(), table as u32, index as u32]));
            }
            entries.sort_unstable();
            (entries, pairs.tables().map(|table| table.len()))
        }))
    }
}

/// The table, index and key of the pairs that touch, from some index of each table on.
fn touching<D: Space>(
    pairs: &Pairs<D>,
    from: [usize; PAIR_TABLES],
) -> impl Iterator<Item = (usize, usize, &Key)> {
    (1..PAIR_TABLES).flat_map(move |table| {
        let keys = pairs.tables()[table].keys.iter().enumerate().skip(from[table]);
        keys.filter(|(_, key)| key.has(Key::TOUCHING)).map(move |(index, key)| (table, index, key))
    })
}

impl<D: Space> Rigid<D> {
    /// Visits the contacts of the body in a slot, or all of them, in no set order.
    pub fn visit_contacts(
        &self,
        index: &ContactIndex,
        body: Option<BodySlot>,
        visit: &mut dyn FnMut(Touch<D>),
    ) {
        let mut indexed = [0; PAIR_TABLES];
        let contacts = |table, index| self.pairs.contacts(table, index).1;
        if let Some(body) = body
            && let Some((entries, lengths)) = index.get(&self.pairs)
        {
            indexed = *lengths;
            let entries = &entries[entries.partition_point(|entry| entry[0] < body.get())..];
            for &[_, table, index] in entries.iter().take_while(|entry| entry[0] == body.get()) {
                let (table, index) = (table as usize, index as usize);
                self.visit_pair(&self.pairs.tables()[table].keys[index], contacts(table, index), visit);
            }
        }
        let is_wanted = |key: &Key| body.is_none_or(|body| key.bodies.contains(&body));
        for (table, index, key) in touching(&self.pairs, indexed).filter(|(_, _, key)| is_wanted(key)) {
            self.visit_pair(key, contacts(table, index), visit);
        }

        // A sleeping body's other pairs are in its island and the seams of that.
        let islands = match body.filter(|&body| self.bodies.info[body].props.is_dynamic()) {
            None => 0..self.sleep.islands.len() as u32,
            Some(body) => match self.bodies.rest[body].island {
                island if island != NO_SLOT && self.bodies.row(body).is_none() => island..island + 1,
                _ => 0..0,
            },
        };
        let seams = if body.is_some() && islands.len() == 1 && self.is_patch(islands.start) {
            self.neighbours_of(islands.start)
        } else {
            &[]
        };
        for island in islands
            .chain(seams.iter().copied())
            .filter_map(|island| self.sleep.islands.get(island)?.0.as_ref())
        {
            for (pair, (_, contacts)) in island.pairs() {
                if pair.key.has(Key::TOUCHING) && is_wanted(&pair.key) {
                    self.visit_pair(&pair.key, contacts, visit);
                }
            }
        }
    }

    /// Visits what each contact did in the last step, of the awake pairs that are wanted.
    pub(crate) fn visit_pushes(
        &self,
        is_wanted: impl Fn([BodySlot; 2]) -> bool,
        mut visit: impl FnMut(ContactPush<D>),
    ) {
        let pairs = touching(&self.pairs, [0; PAIR_TABLES]);
        for (table, index, key) in pairs.filter(|(_, _, key)| is_wanted(*key.bodies) && self.still_meet(key))
        {
            let (rotation, second) =
                (self.bodies.frame(key.bodies[0]).rotation, self.bodies.placement(key.bodies[1]));
            for contact in self.pairs.contacts(table, index).1 {
                let (report, normal) = (&contact.report, rotation.rotate(contact.face.normal));
                let (mut total, mut moment) = (0.0, D::Vector::<f32>::zero());
                for (anchor, &impulse) in contact.points().iter().zip(report.normal.as_ref()) {
                    (total, moment) = (total + impulse, moment + anchor.point * impulse);
                }
                let impulse = normal * total + report.friction;
                if contact.is_touching() && total.is_normal() && total > 0.0 && impulse.length() < 1e16 {
                    let point = second.position.moved(second.rotation.rotate(moment * (1.0 / total)));
                    let (shapes, bodies, approach_speed) = (*key.shapes, *key.bodies, report.approach_speed);
                    visit(ContactPush { shapes, bodies, point, normal, impulse, approach_speed });
                }
            }
        }
    }

    /// Whether no edit has removed or parted the shapes of a pair since the last step.
    fn still_meet(&self, key: &Key) -> bool {
        let marks = self.shapes.marks[key.shapes[0]] | self.shapes.marks[key.shapes[1]];
        let overlap = || {
            self.shapes_collide(*key.shapes)
                && self.shapes_overlap(*key.shapes, self.settings.margins().speculative)
        };
        marks & Mark::GONE == 0 && (marks & Mark::CHANGED == 0 || overlap())
    }

    fn visit_pair(&self, key: &Key, contacts: &[Contact<D>], visit: &mut dyn FnMut(Touch<D>)) {
        if self.still_meet(key) {
            let contacts = contacts.iter().filter(|contact| contact.is_touching());
            contacts.for_each(|contact| visit(self.touch(key, contact)));
        }
    }

    fn touch(&self, key: &Key, contact: &Contact<D>) -> Touch<D> {
        let (seen, report) = (self.describe_contact(key, contact), &contact.report);
        let mut touch = Touch {
            participants: self.participants_at(key, contact.part),
            normal: seen.normal,
            points: Default::default(),
            len: contact.points().len(),
            friction_impulse: report.friction,
            energy_lost: 0.0,
            part: contact.part,
        };
        let impulses = &report.normal.as_ref()[..touch.len];
        let (total, mut velocity) = (impulses.iter().sum::<f32>(), D::Vector::<f32>::zero());
        for ((point, found), &impulse) in touch.points.iter_mut().zip(seen.points).zip(impulses) {
            *point = (seen.origin.moved(found.point), found.separation, impulse);
            if total > 0.0 {
                let [a, b] = key.bodies.map(|body| self.velocity_at(body, point.0));
                velocity += (b - a) * (impulse / total);
            }
        }
        // An impulse does work at the mean of the speeds before and after it.
        let velocity = velocity - seen.surface_velocity;
        let by_impact = 0.5 * total * (report.approach_speed - velocity.dot(seen.normal));
        touch.energy_lost = by_impact.at_least(0.0) + (-report.friction.dot(velocity)).at_least(0.0);
        touch
    }

    fn velocity_at(&self, body: BodySlot, point: Position<D>) -> D::Vector<f32> {
        let placement = self.bodies.placement(body);
        let center = placement.rotation.rotate(self.bodies.info[body].local_center());
        self.bodies.velocity(body).at((point - placement.position) - center)
    }
}
