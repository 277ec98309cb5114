//! Choosing the islands to survey, and listing their bodies and contacts.

use rockslide_core::{Lanes, Vector};
use rockslide_jobs::{PerWorker, Team, each};

use super::Pace;
use super::island::{Island, Workspace};
use crate::tuning::{
    FULL_SURVEY_ROUNDS, LEAST_BLOW_SLOPS, LIKE_MASS_RATIO, MAX_PACED_BODIES, PACING_ALLOWANCE, SLIGHT_RUNGS,
    SURVEY_STEPS,
};
use crate::{
    BodyColumns, ConstraintIndex, Contact, ForceField, InverseMass, Links, PAIR_TABLES, Params, Solve,
    TABLES, TableIndex, Tag, Twist,
};

/// What a survey reads.
pub struct Site<'a, D: Solve> {
    /// The number of this step.
    pub step: u64,
    /// The world's settings.
    pub params: &'a Params<D>,
    /// The world's force fields.
    pub fields: &'a [ForceField<D>],
    /// The awake bodies.
    pub bodies: BodyColumns<'a, D>,
    /// Their velocities.
    pub velocities: &'a [Twist<D>],
    /// The rows of those that touch the sleeping part of a heap, and so are still in it.
    pub beside_piles: &'a [u32],
    /// The bodies of each constraint.
    pub links: [Links<'a>; TABLES],
    /// The tag of each.
    pub tags: [&'a [Tag]; TABLES],
    /// The contacts of each table that holds contacts.
    pub contacts: [&'a [Contact<D>]; PAIR_TABLES],
}

/// An island that is surveyed.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// Its part of the rows and of the contacts, each as a start and a length.
    rows: [u32; 2],
    contacts: [u32; 2],
    /// What it had, and then what it needs.
    pace: Pace,
}

fn part_of<T>(list: &[T], [start, len]: [u32; 2]) -> &[T] {
    &list[start as usize..][..len as usize]
}

/// What is known of an island, at its lowest row.
#[derive(Clone, Copy, Default)]
struct Tally {
    bodies: u32,
    /// The union of the paces' bits, and then the number of the visit.
    visit: u32,
}

/// In place of a visit: the island is not due, or it is too small or too large to need one.
const NOT_DUE: u32 = u32::MAX;
const USUAL_PACE: u32 = u32::MAX - 1;

#[derive(Default)]
pub(crate) struct Surveyor<D: Solve> {
    tallies: Vec<Tally>,
    places: Vec<u32>,
    /// By row: whether a joint holds the body.
    is_joined: Vec<bool>,
    /// By row: whether it is on wheels or feet.
    is_propped: Vec<bool>,
    visits: Vec<Visit>,
    rows: Vec<u32>,
    found: Vec<(u32, ConstraintIndex)>,
    contacts: Vec<ConstraintIndex>,
    workspaces: PerWorker<Workspace<D>>,
}

/// The most substeps that an island of this many bodies is braced with.
pub(super) fn allowance(bodies: u32) -> u32 {
    PACING_ALLOWANCE / bodies / bodies
}

impl<D: Solve> Site<'_, D> {
    /// Flags the bodies of the constraints that have never been solved.
    pub(crate) fn note_newcomers(&self, paces: &mut [Pace]) {
        for (links, tags) in self.links.iter().zip(self.tags) {
            for (index, _) in tags.iter().enumerate().filter(|(_, tag)| tag.is_new()) {
                let rows = links.ends_of(index).map(TableIndex::index);
                let [a, b] = rows.map(|row| paces.get(row).copied());
                let both = Pace::union(&[a, b].map(Option::unwrap_or_default));
                // A heap must not take on the many substeps of a stack that it meets.
                let joins_rates =
                    a.zip(b).is_some_and(|(a, b)| a.parts()[1].abs_diff(b.parts()[1]) > SLIGHT_RUNGS);
                let may_be_blow = || {
                    let [a, b] = rows.map(|row| {
                        let inverse = self.bodies.inverse_masses.get(row)?.inverse.greatest();
                        (inverse > 0.0)
                            .then(|| (inverse, self.velocities[row], self.bodies.dynamics[row].reach))
                    });
                    a.zip(b).is_some_and(|((inverse_a, a, reach_a), (inverse_b, b, reach_b))| {
                        let speed = || {
                            (a.linear - b.linear).length()
                                + a.angular.length() * reach_a
                                + b.angular.length() * reach_b
                        };
                        let least = LEAST_BLOW_SLOPS * self.params.slop;
                        let is_unlike =
                            inverse_a.at_least(inverse_b) > LIKE_MASS_RATIO * inverse_a.at_most(inverse_b);
                        let one_rests = || a.linear.length().at_most(b.linear.length()) < least;
                        (is_unlike || !both.has(Pace::GROUPED) && one_rests()) && speed() > least
                    })
                };
                let is_due = joins_rates || !both.has(Pace::CROWDED) && may_be_blow();
                let flags = if is_due { Pace::DUE } else { Pace::CHANGED }
                    | if both.has(Pace::HEAP) { Pace::ON_HEAP } else { 0 };
                for row in rows {
                    paces.get_mut(row).into_iter().for_each(|pace| pace.bits |= flags);
                }
            }
        }
    }

    /// Whether this step has a round of surveys.
    fn is_round(&self) -> bool {
        self.step.is_multiple_of(SURVEY_STEPS)
    }

    /// Whether any island may need a survey in this step.
    pub(crate) fn has_work(&self, paces: &[Pace]) -> bool {
        self.is_round() || Pace::union(paces).has(Pace::DUE | Pace::CUSHIONING)
    }

    /// Whether the island with this lowest row is surveyed, given the union of its paces.
    fn is_due(&self, root: usize, pace: Pace) -> bool {
        let has_turn =
            (self.step / SURVEY_STEPS).wrapping_add(root as u64).is_multiple_of(FULL_SURVEY_ROUNDS);
        pace.has(Pace::DUE | Pace::CUSHIONING)
            || (self.is_round()
                && (has_turn
                    || pace.has(Pace::CHANGED | Pace::BRACING | Pace::SPLITS | Pace::HEAP | Pace::ON_HEAP)))
    }

    pub(super) fn inverse_mass(&self, body: TableIndex) -> InverseMass<D> {
        self.bodies.inverse_masses.get(body.index()).copied().unwrap_or_default()
    }

    pub(super) fn gravity_at(&self, row: usize) -> D::Vector<f32> {
        self.bodies.gravity_at(row, self.params.gravity, self.fields, self.params.slop)
    }
}

impl<D: Solve> Surveyor<D> {
    /// Surveys the islands that are due. Returns whether any body's rate changed.
    pub fn run(&mut self, team: &Team, site: &Site<'_, D>, roots: &[u32], paces: &mut [Pace]) -> bool {
        let mut is_changed = self.choose(site, roots, paces);
        if self.visits.is_empty() {
            return is_changed;
        }
        self.list_contacts(site, roots);
        self.workspaces.prepare(team);
        for (flags, table) in [(&mut self.is_joined, 0), (&mut self.is_propped, crate::WHEEL_TABLE)] {
            flags.clear();
            flags.resize(roots.len(), false);
            for end in site.links[table].ends.iter().flatten() {
                flags.get_mut(end.index()).into_iter().for_each(|flag| *flag = true);
            }
        }
        let Self { places, is_joined, is_propped, visits, rows, contacts, workspaces, .. } = self;
        team.for_each_part(each(visits), |_, visit, worker| {
            let (rows, contacts) = (part_of(rows, visit.rows), part_of(contacts, visit.contacts));
            visit.pace = Island { site, rows, places, is_joined, is_propped, contacts }
                .pace(visit.pace, &mut workspaces.get(worker));
        });
        for visit in visits {
            for &row in part_of(rows, visit.rows) {
                is_changed |= paces[row as usize].adopt(visit.pace, visit.rows[1], site.is_round());
            }
        }
        is_changed
    }

    /// Lists the bodies of the islands to visit, and gives the other islands that are due the usual pace.
    fn choose(&mut self, site: &Site<'_, D>, roots: &[u32], paces: &mut [Pace]) -> bool {
        let Self { tallies, places, visits, rows, .. } = self;
        tallies.resize(roots.len(), Tally::default());
        places.resize(roots.len(), 0);
        for (row, (&root, pace)) in roots.iter().zip(paces.iter()).enumerate() {
            // No root is past its island's other rows, so it is blank before it is counted on.
            tallies[row] = Tally::default();
            tallies[root as usize].bodies += 1;
            tallies[root as usize].visit |= pace.bits;
        }
        for &row in site.beside_piles {
            let bodies = &mut tallies[roots[row as usize] as usize].bodies;
            *bodies = (*bodies).max(MAX_PACED_BODIES + 1);
        }
        visits.clear();
        rows.clear();
        let mut is_changed = false;
        for (row, (&root, pace)) in roots.iter().zip(paces).enumerate() {
            let tally = &mut tallies[root as usize];
            if row == root as usize {
                let is_due = site.is_due(row, Pace { bits: tally.visit });
                tally.visit = if is_due { USUAL_PACE } else { NOT_DUE };
                if is_due && (2..=MAX_PACED_BODIES).contains(&tally.bodies) {
                    tally.visit = visits.len() as u32;
                    visits.push(Visit { rows: [rows.len() as u32, 0], ..Visit::default() });
                    rows.resize(rows.len() + tally.bodies as usize, 0);
                }
            }
            if let Some(Visit { rows: [start, len], pace: all, .. }) = visits.get_mut(tally.visit as usize) {
                (rows[(*start + *len) as usize], places[row]) = (row as u32, *len);
                (*len, *all) = (*len + 1, all.with(*pace));
            } else if tally.visit == USUAL_PACE {
                is_changed |= pace.adopt(Pace::default(), tally.bodies, site.is_round());
            }
        }
        is_changed
    }

    /// Sorts the contacts of the visited islands by visit.
    fn list_contacts(&mut self, site: &Site<'_, D>, roots: &[u32]) {
        self.found.clear();
        for table in 1..PAIR_TABLES {
            for (index, _) in site.tags[table].iter().enumerate().filter(|(_, tag)| tag.is_used()) {
                let [a, b] = site.links[table].ends_of(index);
                let Some(&root) = roots.get(a.index().min(b.index())) else { continue };
                let number = self.tallies[root as usize].visit;
                if let Some(visit) = self.visits.get_mut(number as usize) {
                    visit.contacts[1] += 1;
                    self.found.push((number, ConstraintIndex::new(table, index)));
                }
            }
        }
        self.visits
            .iter_mut()
            .fold(0, |start, visit| start + std::mem::replace(&mut visit.contacts, [start, 0])[1]);
        self.contacts.resize(self.found.len(), ConstraintIndex::default());
        for &(visit, contact) in &self.found {
            let [start, len] = &mut self.visits[visit as usize].contacts;
            self.contacts[(*start + *len) as usize] = contact;
            *len += 1;
        }
    }

    pub fn memory_bytes(&self) -> usize {
        8 * (self.tallies.capacity() + self.found.capacity())
            + 4 * (self.places.capacity() + self.rows.capacity() + self.contacts.capacity())
            + self.visits.capacity() * size_of::<Visit>()
    }
}
