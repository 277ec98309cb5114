//! The pair search, first half: finding the leaves that marked shapes may touch.
//!
//! Up to 16 probes descend a tree together as a packet. A probe is a whole leaf of the moving tree or a
//! single shape, so in a busy scene one descent serves nearly two hundred shapes.

use rockslide_core::{Aabb, Dim, Kernel, Lanes, set_bits};

use crate::boxes::{ALL_LANES, Boxes, FAN, girth};
use crate::directory::Directory;
use crate::found::{Found, Room};
use crate::marks::Marks;
use crate::meetings::{LeafPair, Meetings, Side, Wanted};
use crate::node::Node;
use crate::sector::{Sector, WorldBox};
use crate::tier::Tier;
use crate::tree::Tree;

/// The search for the pairs of some marked leaves.
pub(crate) struct Search<'a, D: Dim> {
    pub trees: &'a [Tree<D>; 3],
    pub directory: &'a Directory,
    pub marks: &'a Marks<D>,
    pub wanted: Wanted,
    /// In increasing order.
    pub leaves: &'a [u32],
    pub room: Room<'a>,
    pub found: &'a mut Found,
}

impl<D: Dim> Kernel for Search<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { trees, directory, marks, wanted, leaves, room, found } = self;
        let moving = &trees[Tier::Moving as usize];
        let filler = Side::still(&moving.nodes[0]);
        let mut meetings = Meetings::new(filler, wanted, directory, room, found);
        for tier in Tier::ALL.into_iter().filter(|&tier| trees[tier as usize].root.is_some()) {
            let mut packet =
                Packet::new(&trees[tier as usize], (tier == Tier::Moving).then_some(marks), filler);
            for &index in leaves {
                let (leaf, marked) = (&moving.nodes[index], u32::from(marks.lanes[index as usize]));
                let side = Side { leaf, before: &marks.before[index as usize] };
                let bounds = moving.bounds_of(leaf);
                // Where shapes are so sparse that a leaf has a sector to itself, packets would hold one probe each.
                if leaf.sector != packet.sector && (packet.len == 0 || !moving.is_top_of_sector(leaf)) {
                    packet.send::<L>(&mut meetings);
                    packet.move_to(leaf.sector);
                }
                // Leaves of one tree hardly overlap, but the gaps in one may hold any number of still shapes.
                if marked == ALL_LANES && (tier == Tier::Moving || is_compact(leaf, bounds)) {
                    packet.add::<L>(Probe { side, index, lanes: ALL_LANES }, bounds, &mut meetings);
                } else {
                    for lane in set_bits(marked & leaf.used) {
                        let probe = Probe { side, index, lanes: 1 << lane };
                        packet.add::<L>(probe, leaf.boxes.get(lane), &mut meetings);
                    }
                }
            }
            packet.send::<L>(&mut meetings);
        }
        meetings.hold::<L>();
    }
}

/// Whether a leaf is no larger than a few of its shapes.
#[inline(always)]
fn is_compact<D: Dim>(leaf: &Node<D>, bounds: Aabb<D>) -> bool {
    girth(bounds) <= 8.0 * girth(leaf.boxes.get(leaf.used.trailing_zeros() as usize))
}

/// Some lanes of a marked leaf.
#[derive(Clone, Copy)]
struct Probe<'a, D: Dim> {
    side: Side<'a, D>,
    index: u32,
    lanes: u32,
}

/// Probes bound for one tree.
struct Packet<'a, D: Dim> {
    target: &'a Tree<D>,
    /// The marks, if the target is the moving tree.
    marks: Option<&'a Marks<D>>,
    /// What its boxes are measured from.
    sector: Sector<D>,
    /// Whether any probe or node of the target may measure from another sector.
    may_cross: bool,
    probes: [Probe<'a, D>; FAN],
    /// The bounds of each probe. Lanes from `len` on are stale.
    boxes: Boxes<D>,
    bounds: Aabb<D>,
    len: usize,
}

impl<'a, D: Dim> Packet<'a, D> {
    #[inline(always)]
    fn new(target: &'a Tree<D>, marks: Option<&'a Marks<D>>, filler: Side<'a, D>) -> Self {
        let probes = [Probe { side: filler, index: 0, lanes: 0 }; FAN];
        let (sector, may_cross) = (Sector::default(), !target.is_all_in(Sector::default()));
        Self {
            target,
            marks,
            sector,
            may_cross,
            probes,
            boxes: Boxes::empty(),
            bounds: Aabb::empty(),
            len: 0,
        }
    }

    /// Readies an empty packet for the probes of another sector.
    fn move_to(&mut self, sector: Sector<D>) {
        (self.sector, self.may_cross) = (sector, !self.target.is_all_in(sector));
    }

    #[inline(always)]
    fn add<L: Lanes>(&mut self, probe: Probe<'a, D>, mut bounds: Aabb<D>, meetings: &mut Meetings<'a, D>) {
        let sector = probe.side.leaf.sector;
        if sector != self.sector {
            bounds = WorldBox { sector, local: bounds }.in_sector(self.sector);
            self.may_cross = true;
        }
        self.probes[self.len % FAN] = probe;
        self.boxes.set(self.len, bounds);
        self.bounds = self.bounds.union(bounds);
        self.len += 1;
        if self.len == FAN {
            self.send::<L>(meetings);
        }
    }

    /// Takes the probes through the tree, and empties the packet.
    #[inline(always)]
    fn send<L: Lanes>(&mut self, meetings: &mut Meetings<'a, D>) {
        let probes = (1 << self.len) - 1;
        match self.target.root.filter(|_| probes != 0) {
            Some(root) if root.is_leaf() => {
                let bounds = self.target.nodes[root.node()].bounds().in_sector(self.sector);
                self.arrive::<L>(root.node(), bounds, probes & self.boxes.overlapping::<L>(bounds), meetings);
            }
            Some(root) => self.descend::<L>(root.node(), probes, meetings),
            None => {}
        }
        (self.len, self.bounds) = (0, Aabb::empty());
    }

    /// Takes some probes through an inner node. Each follows only the children that it overlaps itself, so
    /// scattered probes cost no more together than alone.
    fn descend<L: Lanes>(&self, index: u32, probes: u32, meetings: &mut Meetings<'a, D>) {
        L::enter(
            #[inline(always)]
            move || {
                let node = &self.target.nodes[index];
                let is_alone = probes.is_power_of_two();
                let mut bounds =
                    if is_alone { self.boxes.get(probes.trailing_zeros() as usize) } else { self.bounds };
                let mut boxes = &node.boxes;
                let near;
                if self.may_cross && node.sector != self.sector {
                    bounds = WorldBox { sector: self.sector, local: bounds }.in_sector(node.sector);
                    near = self.bring_near(node, node.boxes.overlapping::<L>(bounds));
                    boxes = &near;
                }
                // All masks come first, so that the branches on them do not wait for their comparisons.
                let (mut reaching, mut reached) = ([0; FAN], 0);
                for lane in set_bits(node.boxes.overlapping::<L>(bounds)) {
                    reaching[lane % FAN] = probes & self.boxes.overlapping::<L>(boxes.get(lane));
                    reached |= u32::from(reaching[lane % FAN] != 0) << lane;
                }
                for lane in set_bits(reached) {
                    let (link, probes) = (node.link(lane), reaching[lane % FAN]);
                    if link.is_leaf() {
                        self.arrive::<L>(link.node(), boxes.get(lane), probes, meetings);
                    } else {
                        self.descend::<L>(link.node(), probes, meetings);
                    }
                }
            },
        );
    }

    /// Some boxes of a node, measured from the packet's sector.
    #[inline(never)]
    fn bring_near(&self, node: &Node<D>, lanes: u32) -> Boxes<D> {
        let mut boxes = Boxes::empty();
        set_bits(lanes).for_each(|lane| boxes.set(lane, node.bounds_of(lane).in_sector(self.sector)));
        boxes
    }

    /// Arranges for some probes to meet a leaf. Of two marked shapes, the earlier reports their pair.
    #[inline(always)]
    fn arrive<L: Lanes>(&self, index: u32, bounds: Aabb<D>, mut probes: u32, meetings: &mut Meetings<'a, D>) {
        let mut host = Side::still(&self.target.nodes[index]);
        let marked = self.marks.map_or(0, |marks| u32::from(marks.lanes[index as usize]));
        if let Some(marks) = self.marks.filter(|_| marked != 0) {
            host.before = &marks.before[index as usize];
        }
        if marked == ALL_LANES {
            let not_later = self.probes[..self.len].iter().filter(|probe| probe.index <= index).count();
            probes &= (1 << not_later) - 1;
        }
        for probe in set_bits(probes) {
            let probe = &self.probes[probe % FAN];
            let guest = probe.side.leaf;
            let is_stray = self.may_cross && guest.sector != self.sector;
            let lanes =
                probe.lanes & if is_stray { guest.used } else { guest.boxes.overlapping::<L>(bounds) };
            let taken = if index < probe.index { marked } else { 0 };
            let taken_below = if index == probe.index { marked } else { 0 };
            // A pair that one branch takes by address would be copied through memory in the other too.
            if self.may_cross && guest.sector != host.leaf.sector {
                meetings.hold_across::<L>(probe.side, host, taken, lanes);
            } else {
                meetings.add::<L>(LeafPair { guest: probe.side, host, taken, taken_below }, lanes);
            }
        }
    }
}
