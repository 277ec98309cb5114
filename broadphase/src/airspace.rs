//! Finding the shapes that pass each other quickly within a step.
//!
//! The moving tree is overlaid with *charts*: for each node above a fast shape, the range of its children's
//! translations. A search then skips all that is too far away, and all that moves too nearly alike to be passed
//! through. So a flock or a volley costs about as much as standing still, and slow shapes cost nothing.
//!
//! Every test is made of monotonic operations, so a node passes whenever a shape in it would. The shape of a tree
//! therefore never shows in what is found.

use rockslide_core::{Aabb, Dim, Kernel, Lanes, Vector, set_bits};
use rockslide_jobs::{Team, chunks};

use crate::boxes::{Boxes, FAN, Row, finite, finite_vector};
use crate::node::{Link, NONE, Node, Place, bytes_of};
use crate::phase::BroadPhase;
use crate::sector::{Sector, WorldBox};
use crate::tier::Tier;

/// The charts that a worker fills at once.
const CHARTS_AT_ONCE: usize = 16;
/// Covers the rounding of a box that is measured from another sector.
const ROUNDING: f32 = 0.01;

/// The first and the last time of a search, as shares of the step.
pub type Span = [f32; 2];

/// How a fast shape moves through a step. Any other counts as still, with no slack.
#[derive(Clone, Copy)]
pub struct Flight<D: Dim> {
    /// With `translation`: a box that holds it all the while.
    pub start: WorldBox<D>,
    /// How far that box moves.
    pub translation: D::Vector<f32>,
    /// Two shapes meet only if their translations differ by more than the sum of their slacks, which may be negative.
    pub slack: f32,
}

/// Bounds on some flights.
#[derive(Clone, Copy)]
struct Swarm<D: Dim> {
    start: Aabb<D>,
    translations: Aabb<D>,
    slack: f32,
}

impl<D: Dim> Swarm<D> {
    fn of(flight: &Flight<D>, sector: Sector<D>) -> Self {
        let translations = Aabb::point(finite_vector(flight.translation));
        Self { start: finite(flight.start.in_sector(sector)), translations, slack: flight.slack }
    }

    fn empty() -> Self {
        Self { start: Aabb::empty(), translations: Aabb::empty(), slack: f32::MAX }
    }

    fn union(self, other: Self) -> Self {
        Self {
            start: self.start.union(other.start),
            translations: self.translations.union(other.translations),
            slack: self.slack.at_most(other.slack),
        }
    }

    /// The same as measured from another sector.
    #[inline(always)]
    fn moved(self, [from, to]: [Sector<D>; 2]) -> Self {
        Self { start: WorldBox::from_parts(from, self.start).in_sector(to), ..self }
    }
}

/// How the children of a node move.
#[derive(Clone, Copy)]
struct Motions<D: Dim> {
    translations: Boxes<D>,
    slacks: Row,
}

impl<D: Dim> Motions<D> {
    fn still() -> Self {
        Self { translations: Boxes::zero(), slacks: [0.0; FAN] }
    }

    /// The lanes that may meet a swarm within a span of time, if they start in these boxes.
    #[inline(always)]
    fn meeting<L: Lanes>(&self, starts: &Boxes<D>, swarm: &Swarm<D>, span: Span) -> u32 {
        let mut hits = 0;
        for first in (0..FAN).step_by(L::WIDTH) {
            // Each face bounds the times `t` of a meeting by `gap + rate t <= 0`.
            let (mut faces, mut squared_speed, mut widest) = ([[(L::ZERO, L::ZERO); 2]; 3], L::ZERO, L::ZERO);
            for (axis, faces) in faces.iter_mut().enumerate().take(D::AXES) {
                let gaps = starts.outside::<L>(swarm.start, axis, first);
                let rates = self.translations.outside::<L>(swarm.translations, axis, first);
                *faces = [(gaps[0], rates[0]), (gaps[1], rates[1])];
                let speed = faces[0].1.at_most(faces[1].1);
                squared_speed += speed * speed;
                for &(gap, rate) in faces.iter() {
                    widest = widest.at_least(gap + rate.at_most(L::ZERO));
                }
            }
            let slack = L::load(&self.slacks[first..]) + L::splat(swarm.slack);
            let is_near =
                widest.less_eq(L::ZERO) & (slack.less(L::ZERO) | squared_speed.greater(slack * slack));
            if L::any(is_near) {
                let (mut enter, mut leave) = (L::splat(span[0]), L::splat(span[1]));
                for &(gap, rate) in faces[..D::AXES].as_flattened() {
                    let root = -gap / rate;
                    enter = L::select(rate.less(L::ZERO), enter.at_least(root), enter);
                    leave = L::select(rate.greater(L::ZERO), leave.at_most(root), leave);
                }
                hits |= L::bits(is_near & enter.less_eq(leave)) << first;
            }
        }
        hits
    }
}

/// A node with fast shapes below it.
#[derive(Clone, Copy)]
struct Chart<D: Dim> {
    starts: Boxes<D>,
    motions: Motions<D>,
    /// All that is in the node, and the fast part of that.
    all: Swarm<D>,
    fast: Swarm<D>,
}

impl<D: Dim> Chart<D> {
    fn blank() -> Self {
        Self { starts: Boxes::empty(), motions: Motions::still(), all: Swarm::empty(), fast: Swarm::empty() }
    }

    /// Charts a node, given the swarms of some of its lanes.
    #[inline]
    fn fill(&mut self, node: &Node<D>, lanes: u32, mut swarm_at: impl FnMut(usize) -> Swarm<D>) {
        (self.starts, self.motions, self.fast) = (node.boxes, Motions::still(), Swarm::empty());
        for lane in set_bits(lanes) {
            let swarm = swarm_at(lane);
            self.set(lane, swarm);
            self.fast = self.fast.union(swarm);
        }
        self.all = self.fast;
        if lanes != node.used {
            let still =
                Swarm { start: node.boxes.union(), translations: Aabb::point(Vector::zero()), slack: 0.0 };
            self.all = self.all.union(still);
        }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, swarm: Swarm<D>) {
        self.starts.set(lane, swarm.start);
        self.motions.translations.set(lane, swarm.translations);
        self.motions.slacks[lane % FAN] = swarm.slack;
    }

    #[inline(always)]
    fn swarm_at(&self, lane: usize) -> Swarm<D> {
        let Motions { translations, slacks } = &self.motions;
        Swarm {
            start: self.starts.get(lane),
            translations: translations.get(lane),
            slack: slacks[lane % FAN],
        }
    }
}

/// Which lanes of a node lead to fast shapes.
#[derive(Clone, Copy)]
struct Entry {
    node: u32,
    lanes: u32,
    /// In a leaf: the caller's number for each of them.
    numbers: [u32; FAN],
}

/// The charts of one step. They hold until the broad phase is next changed.
#[derive(Default)]
pub struct Airspace<D: Dim> {
    /// By node: its place in the lists below, in which the leaves come first.
    places: Vec<u32>,
    entries: Vec<Entry>,
    charts: Vec<Chart<D>>,
    leaves: usize,
}

/// The nodes that a search has yet to open.
#[derive(Default)]
pub struct Trail(Vec<Link>);

impl<D: Dim> Airspace<D> {
    /// Charts the fast shapes. Each comes with a number, from which `flight_of` finds its flight.
    pub fn chart(
        &mut self,
        phase: &BroadPhase<D>,
        team: &Team,
        shapes: &mut dyn Iterator<Item = (u32, u32)>,
        flight_of: &(dyn Fn(u32) -> Flight<D> + Sync),
    ) {
        let tree = phase.tree(Tier::Moving);
        self.entries.drain(..).for_each(|entry| self.places[entry.node as usize] = NONE);
        self.places.resize(tree.nodes.len().max(self.places.len()), NONE);
        for (shape, number) in shapes {
            if let Some(place) = phase.directory.find_mover(shape) {
                self.enter(place).numbers[place.lane()] = number;
            }
        }
        self.leaves = self.entries.len();
        let mut next = 0;
        while let Some(entry) = self.entries.get(next) {
            let parent = tree.nodes[entry.node].parent;
            if parent != Place::NOWHERE {
                self.enter(parent);
            }
            next += 1;
        }
        self.make_room();
        team.for_each_part(chunks(&mut self.charts[..self.leaves], CHARTS_AT_ONCE), |block, charts, _| {
            for (chart, entry) in charts.iter_mut().zip(&self.entries[block * CHARTS_AT_ONCE..]) {
                let leaf = &tree.nodes[entry.node];
                chart.fill(leaf, entry.lanes, |lane| Swarm::of(&flight_of(entry.numbers[lane]), leaf.sector));
            }
        });
        if let Some(root) = tree.root.filter(|_| self.leaves > 0) {
            self.chart_below(phase, root);
        }
    }

    /// Gives any moving shape another flight. From then on only [`Self::search_for`] serves.
    pub fn divert(&mut self, phase: &BroadPhase<D>, shape: u32, flight: &Flight<D>) {
        let nodes = &phase.tree(Tier::Moving).nodes;
        let Some(leaf) = phase.directory.find_mover(shape) else { return };
        let (mut place, mut swarm) = (leaf, Swarm::of(flight, nodes[leaf.node()].sector));
        loop {
            let (node, charted) = (&nodes[place.node()], self.entries.len());
            self.enter(place);
            self.make_room();
            let chart = &mut self.charts[self.places[place.node() as usize] as usize];
            if self.entries.len() > charted {
                (chart.starts, chart.motions) = (node.boxes, Motions::still());
            }
            chart.set(
                place.lane(),
                if place == leaf { swarm } else { swarm.union(chart.swarm_at(place.lane())) },
            );
            if node.parent == Place::NOWHERE {
                return;
            }
            (place, swarm) = (node.parent, swarm.moved([node.sector, nodes[node.parent.node()].sector]));
        }
    }

    fn make_room(&mut self) {
        if self.charts.len() < self.entries.len() {
            crate::node::resize_with_room(&mut self.charts, self.entries.len(), Chart::blank());
        }
    }

    fn enter(&mut self, place: Place) -> &mut Entry {
        let own = &mut self.places[place.node() as usize];
        if *own == NONE {
            *own = self.entries.len() as u32;
            self.entries.push(Entry { node: place.node(), lanes: 0, numbers: [0; FAN] });
        }
        let entry = &mut self.entries[*own as usize];
        entry.lanes |= 1 << place.lane();
        entry
    }

    /// Charts a node after its children, and returns all that is in it.
    fn chart_below(&mut self, phase: &BroadPhase<D>, link: Link) -> Swarm<D> {
        let (nodes, place) = (&phase.tree(Tier::Moving).nodes, self.places[link.node() as usize] as usize);
        if !link.is_leaf() {
            let (node, mut chart) = (&nodes[link.node()], Chart::blank());
            chart.fill(node, self.entries[place].lanes, |lane| {
                self.chart_below(phase, node.link(lane))
                    .moved([nodes[node.link(lane).node()].sector, node.sector])
            });
            self.charts[place] = chart;
        }
        self.charts[place].all
    }

    /// The number of groups that the fast shapes are searched in.
    pub fn groups(&self) -> usize {
        self.leaves
    }

    /// Visits the shapes that the fast ones of a group meet. Over all groups, each two that meet come once.
    pub fn search(
        &self,
        phase: &BroadPhase<D>,
        group: usize,
        span: Span,
        trail: &mut Trail,
        visit: &mut dyn FnMut([u32; 2]),
    ) {
        let Entry { node, lanes, .. } = self.entries[group];
        let (leaf, guests) = (&phase.tree(Tier::Moving).nodes[node], &self.charts[group]);
        let visit = &mut |lane: usize, host: u32| visit([leaf.children[lane % FAN], host]);
        let search = Search {
            airspace: self,
            phase,
            guests,
            sector: leaf.sector,
            lanes,
            group: Some(group),
            span,
            trail,
            visit,
        };
        phase.simd.run(search);
    }

    /// Visits the shapes that any flight would meet.
    pub fn search_for(
        &self,
        phase: &BroadPhase<D>,
        flight: &Flight<D>,
        span: Span,
        trail: &mut Trail,
        visit: &mut dyn FnMut(u32),
    ) {
        let (sector, guests) = (flight.start.sector, &mut Chart::blank());
        guests.fill(&Node::empty(true, sector), 1, |_| Swarm::of(flight, sector));
        let visit = &mut |_, host: u32| visit(host);
        phase.simd.run(Search {
            airspace: self,
            phase,
            guests,
            sector,
            lanes: 1,
            group: None,
            span,
            trail,
            visit,
        });
    }

    /// The heap memory held.
    pub fn memory_bytes(&self) -> usize {
        bytes_of(&self.places) + bytes_of(&self.entries) + bytes_of(&self.charts)
    }
}

/// Some lanes of a chart, on their way through the moving and the resting tree.
struct Search<'a, D: Dim> {
    airspace: &'a Airspace<D>,
    phase: &'a BroadPhase<D>,
    guests: &'a Chart<D>,
    sector: Sector<D>,
    lanes: u32,
    /// The guests' own place. The fast shapes before them report their meetings themselves.
    group: Option<usize>,
    span: Span,
    trail: &'a mut Trail,
    visit: &'a mut dyn FnMut(usize, u32),
}

impl<D: Dim> Kernel for Search<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { airspace, phase, guests, sector, lanes, group, span, trail: Trail(trail), visit } = self;
        let (still, swarm) =
            (Motions::still(), Swarm { start: guests.fast.start.grown(ROUNDING), ..guests.fast });
        for tier in [Tier::Moving, Tier::Resting] {
            let tree = phase.tree(tier);
            trail.extend(tree.root);
            while let Some(link) = trail.pop() {
                let place =
                    if tier == Tier::Moving { airspace.places[link.node() as usize] } else { NONE } as usize;
                let (node, entry) = (&tree.nodes[link.node()], airspace.entries.get(place));
                let (starts, motions) = match entry {
                    Some(_) => (&airspace.charts[place].starts, &airspace.charts[place].motions),
                    None => (&node.boxes, &still),
                };
                let fast_hosts = entry.filter(|_| link.is_leaf()).map_or(0, |entry| entry.lanes);
                let mut open = node.used & !if group.is_some_and(|own| place < own) { fast_hosts } else { 0 };
                if open != 0 {
                    open &= motions.meeting::<L>(starts, &swarm.moved([sector, node.sector]), span);
                }
                if !link.is_leaf() {
                    trail.extend(set_bits(open).map(|lane| node.link(lane)));
                } else if open != 0 {
                    let mut near = lanes;
                    if group.is_some() && entry.is_some() && node.sector == sector {
                        near &=
                            guests.motions.meeting::<L>(&guests.starts, &airspace.charts[place].all, span);
                    }
                    for lane in set_bits(near) {
                        let taken = if group == Some(place) { fast_hosts & ((2 << lane) - 1) } else { 0 };
                        let guest = guests.swarm_at(lane).moved([sector, node.sector]);
                        for host in set_bits(motions.meeting::<L>(starts, &guest, span) & open & !taken) {
                            visit(lane, node.children[host % FAN]);
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rockslide_core::{D3, Position, Random, Vec3};
    use rockslide_jobs::Jobs;

    use super::*;

    /// The first `fast` flights fly. Of the others, every second one rests.
    fn meetings(flights: &[Flight<D3>], fast: u32) -> Vec<[u32; 2]> {
        let (mut phase, mut airspace, mut found) = (BroadPhase::default(), Airspace::default(), Vec::new());
        for (flight, shape) in flights.iter().zip(0..) {
            let tier = if shape >= fast && shape % 2 == 0 { Tier::Resting } else { Tier::Moving };
            phase.insert(shape, shape, flight.start, tier);
        }
        Jobs::oversubscribed(2).unwrap().run(true, |team| {
            let shapes = &mut (0..fast).map(|shape| (shape, shape));
            airspace.chart(&phase, team, shapes, &|shape| flights[shape as usize]);
        });
        for group in 0..airspace.groups() {
            airspace.search(&phase, group, [0.0, 1.0], &mut Trail::default(), &mut |[a, b]| {
                found.push([a.min(b), a.max(b)])
            });
        }
        found.sort_unstable();
        found
    }

    #[test]
    fn every_two_shapes_that_pass_quickly_meet_once_even_across_sectors() {
        let mut random = Random::new(5);
        for (count, fast, far) in
            [(1, 1, 0.0), (17, 17, 0.0), (300, 200, 0.0), (300, 9, 0.0), (300, 200, 16384.0)]
        {
            let flight = |shape: u32| {
                let origin = Position::from_axes(|_| far).moved(random.vector(6.0));
                let start =
                    WorldBox::at(origin, Aabb::around(Vec3::zero(), Vec3::uniform(random.range(0.05, 0.6))));
                let (translation, slack) = (random.vector::<Vec3>(5.0), random.range(-1.0, 4.0));
                let share = f32::from(u8::from(shape < fast));
                Flight::<D3> { start, translation: translation * share, slack: slack * share }
            };
            let flights: Vec<_> = (0..count).map(flight).collect();
            let found = meetings(&flights, fast);
            assert!(found.windows(2).all(|two| two[0] != two[1]));
            for pair in (0..fast).flat_map(|a| (a + 1..count).map(move |b| [a, b])) {
                let [a, b] = pair.map(|shape| flights[shape as usize]);
                let shift = a.translation - b.translation;
                let meet = |margin: f32| {
                    let at = |time: i32| WorldBox {
                        local: a.start.local.moved_outward(shift * (time as f32 / 100.0)),
                        ..a.start
                    };
                    shift.length() + margin > a.slack + b.slack
                        && (0..=100).any(|time| at(time).grown(margin).overlaps(b.start))
                };
                assert!(
                    if found.binary_search(&pair).is_ok() { meet(0.07) } else { !meet(-0.01) },
                    "{pair:?}"
                );
            }
        }
    }

    #[test]
    fn a_diverted_shape_is_met_on_its_new_course_alone() {
        let (mut phase, mut airspace) = (BroadPhase::<D3>::default(), Airspace::default());
        let flight = |at: Vec3, translation: Vec3| Flight::<D3> {
            start: WorldBox::at(Position::default(), Aabb::around(at, Vec3::uniform(0.4))),
            translation,
            slack: 0.0,
        };
        let rising = |shape: u32, height: f32| flight(Vec3::unit(0) * shape as f32, Vec3::unit(1) * height);
        for shape in 0..500 {
            phase.insert(shape, shape, rising(shape, 0.0).start, Tier::Moving);
        }
        Jobs::oversubscribed(1).unwrap().run(true, |team| {
            airspace
                .chart(&phase, team, &mut (0..20).map(|shape| (shape, shape)), &|shape| rising(shape, 9.0));
        });
        for shape in [3, 77, 499] {
            airspace.divert(&phase, shape, &rising(shape, -9.0));
            for (height, expected) in [(5.0, &[][..]), (-5.0, &[shape])] {
                let (probe, mut met) =
                    (flight(Vec3::new(shape as f32, height, 0.0), Vec3::zero()), Vec::new());
                airspace.search_for(&phase, &probe, [0.0, 1.0], &mut Trail::default(), &mut |other| {
                    met.push(other)
                });
                assert_eq!(met, expected);
            }
        }
    }

    #[test]
    fn a_volley_does_not_meet_itself_whichever_way_it_flies() {
        for translation in [Vec3::unit(0) * 9.0, Vec3::new(30.0, -20.0, 10.0)] {
            let flight = |index: u32| {
                let at = Vec3::new((index % 10) as f32, (index / 10 % 10) as f32, (index / 100) as f32);
                let start = WorldBox::at(Position::default(), Aabb::around(at, Vec3::uniform(0.4)));
                Flight::<D3> { start, translation, slack: -1.0 }
            };
            assert!(meetings(&(0..1000).map(flight).collect::<Vec<_>>(), 1000).is_empty());
        }
    }
}
