//! The pair search: the marked shapes of one leaf descend each tree together, as a packet.

use rockslide_core::{Aabb, Dim, Kernel, Lanes, set_bits};

use crate::boxes::{ALL_LANES, Boxes, FAN};
use crate::directory::Directory;
use crate::marks::Marks;
use crate::node::{Link, Node};
use crate::tier::Tier;
use crate::tree::Tree;

/// Which overlaps to report.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    /// Those that did not exist before the marked shapes moved.
    New,
    All,
}

/// One worker's pairs, each as the lower shape above the higher.
#[derive(Default)]
pub(crate) struct Found {
    pub pairs: Vec<u64>,
}

impl Found {
    #[inline(always)]
    pub fn add(&mut self, directory: &Directory, a: u32, b: u32) {
        if directory.body(a) != directory.body(b) {
            self.pairs.push(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
        }
    }
}

/// The search for the pairs of some marked leaves.
pub(crate) struct Search<'a, D: Dim> {
    pub trees: &'a [Tree<D>; 3],
    pub directory: &'a Directory,
    pub marks: &'a Marks<D>,
    pub wanted: Wanted,
    pub leaves: &'a [u32],
    pub found: &'a mut Found,
}

/// A marked leaf on its way through one tree.
struct Packet<'a, D: Dim> {
    index: u32,
    leaf: &'a Node<D>,
    before: &'a Boxes<D>,
    bounds: Aabb<D>,
    target: &'a Tree<D>,
    target_moves: bool,
}

impl<D: Dim> Kernel for Search<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        for &index in self.leaves {
            let leaf = &self.trees[Tier::Moving as usize].nodes[index];
            let lanes = u32::from(self.marks.lanes[index as usize]) & leaf.used;
            let (before, bounds) = (&self.marks.before[index as usize], leaf.boxes.union());
            for tier in Tier::ALL {
                let target = &self.trees[tier as usize];
                let packet =
                    Packet { index, leaf, before, bounds, target, target_moves: tier == Tier::Moving };
                match target.root {
                    Some(root) if root.is_leaf() => self.meet::<L>(&packet, root.node(), lanes),
                    Some(root) => self.descend::<L>(&packet, root.node(), lanes),
                    None => {}
                }
            }
        }
    }
}

impl<D: Dim> Search<'_, D> {
    /// Takes some lanes of the packet through an inner node. A lane follows only the children that it
    /// overlaps itself, so a leaf of scattered shapes costs no more than its shapes would alone.
    fn descend<L: Lanes>(&mut self, packet: &Packet<D>, index: u32, lanes: u32) {
        L::enter(
            #[inline(always)]
            || {
                let node = &packet.target.nodes[index];
                let mut children = node.boxes.overlapping::<L>(packet.bounds);
                if lanes & (lanes - 1) == 0 {
                    children =
                        node.boxes.overlapping::<L>(packet.leaf.boxes.get(lanes.trailing_zeros() as usize));
                }
                for child in set_bits(children) {
                    let reaching = lanes & packet.leaf.boxes.overlapping::<L>(node.boxes.get(child));
                    let link: Link = node.link(child);
                    if link.is_leaf() {
                        self.meet::<L>(packet, link.node(), reaching);
                    } else if reaching != 0 {
                        self.descend::<L>(packet, link.node(), reaching);
                    }
                }
            },
        );
    }

    /// Tests some lanes of the packet against a leaf.
    #[inline(always)]
    fn meet<L: Lanes>(&mut self, packet: &Packet<D>, index: u32, lanes: u32) {
        let other = &packet.target.nodes[index];
        let marked = if packet.target_moves { u32::from(self.marks.lanes[index as usize]) } else { 0 };
        let other_before = if marked != 0 { &self.marks.before[index as usize] } else { &other.boxes };
        // Of two marked shapes, the one at the earlier place reports the pair.
        let open = if index < packet.index { !marked & ALL_LANES } else { ALL_LANES };
        let own = if index == packet.index { marked } else { 0 };
        let known = if self.wanted == Wanted::New { ALL_LANES } else { 0 };
        for lane in set_bits(if open == 0 { 0 } else { lanes }) {
            let now = other.boxes.overlapping::<L>(packet.leaf.boxes.get(lane));
            let earlier = other_before.overlapping::<L>(packet.before.get(lane));
            for hit in set_bits(now & !(earlier & known) & open & !(own & ((2 << lane) - 1))) {
                self.found.add(self.directory, packet.leaf.children[lane % FAN], other.children[hit % FAN]);
            }
        }
    }
}
