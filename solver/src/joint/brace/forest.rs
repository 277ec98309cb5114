//! Which assemblies need bracing, and an order that eliminates a spanning tree of each from its leaves.

use rockslide_core::{Lanes, ShellSort};

use super::Seat;

/// A body is heavy beside another from this ratio of masses on.
const HEAVY_RATIO: f32 = 8.0;
/// A larger assembly is left to the sweeps, which cost far less per joint.
const MAX_BODIES: u32 = 256;

/// Compares two inverse masses.
#[inline(always)]
pub(crate) fn is_heavy_beside<L: Lanes>(heavy: L, light: L) -> L::Mask {
    (heavy * L::splat(HEAVY_RATIO)).less_eq(light)
}

#[derive(Clone, Copy)]
struct Node {
    /// Leads toward the body that stands for its assembly, which alone keeps the size and the verdict.
    leader: usize,
    size: u32,
    is_wanted: bool,
    /// How many joints of the tree it has left, and the xor of their indices, which names the last one.
    degree: u32,
    joints: usize,
    inverse_mass: f32,
    /// The inverse of the greatest mass beyond each joint, for the two joints where that is greatest.
    heaviest: [f32; 2],
    /// The same for the branch that it heads.
    heaviest_in_branch: f32,
    /// Its number among the bodies that are kept.
    number: usize,
}

impl Node {
    fn alone(leader: usize) -> Self {
        let (is_wanted, degree, joints, inverse_mass, heaviest_in_branch, number) = Default::default();
        let heaviest = [f32::INFINITY; 2];
        Self {
            leader,
            size: 1,
            is_wanted,
            degree,
            joints,
            inverse_mass,
            heaviest,
            heaviest_in_branch,
            number,
        }
    }

    fn note_mass(&mut self, inverse: f32) {
        let [first, second] = self.heaviest;
        self.heaviest = [first.at_most(inverse), second.at_most(first.at_least(inverse))];
    }
}

#[derive(Default)]
pub(super) struct Forest {
    nodes: Vec<Node>,
    /// The leaves in the order of their removal, each with its parent and the joint between them.
    peeled: Vec<(usize, usize, Seat)>,
}

impl Forest {
    /// Keeps the joints to brace, assembly after assembly in the order of elimination, and numbers their bodies anew.
    /// Returns one more than the greatest number.
    pub fn keep_strained(&mut self, seats: &mut Vec<Seat>) -> usize {
        self.assemble(seats);
        self.keep_assemblies(seats, |_, seat| seat.is_uneven);
        // Slots, unlike places in the schedule, are the same for any number of threads.
        seats.shell_sort_by_key(|seat| seat.slot);
        self.assemble(seats);
        self.peel(seats);
        self.hand_masses_down();
        self.keep_assemblies(seats, |nodes, seat| {
            let is_between_heavy =
                |side: usize| is_heavy_beside(nodes[seat.bodies[side]].heaviest[1], seat.lightness[side]);
            f32::any(is_between_heavy(0) | is_between_heavy(1))
        });

        seats.retain(|seat| seat.closes_loop || seat.bodies.contains(&0));
        for index in 0..self.peeled.len() {
            let (leaf, _, seat) = self.peeled[index];
            seats.extend(self.is_kept(leaf).then_some(seat));
        }
        for (place, seat) in seats.iter_mut().enumerate() {
            (seat.assembly, seat.place) = (self.leader(seat.bodies[0].max(seat.bodies[1])), place);
        }
        seats.shell_sort_by_key(|seat| (seat.assembly, seat.place));
        let mut count = 1;
        for body in seats.iter_mut().flat_map(|seat| &mut seat.bodies).filter(|body| **body != 0) {
            let number = &mut self.nodes[*body].number;
            if *number == 0 {
                (*number, count) = (count, count + 1);
            }
            *body = *number;
        }
        count
    }

    fn leader(&mut self, mut body: usize) -> usize {
        while self.nodes[body].leader != body {
            self.nodes[body].leader = self.nodes[self.nodes[body].leader].leader;
            body = self.nodes[body].leader;
        }
        body
    }

    /// Unites the moving bodies that are joined, and marks the joints that close loops among them.
    fn assemble(&mut self, seats: &mut [Seat]) {
        self.nodes.clear();
        self.nodes
            .extend((0..=seats.iter().flat_map(|seat| seat.bodies).max().unwrap_or(0)).map(Node::alone));
        for seat in seats.iter_mut().filter(|seat| !seat.bodies.contains(&0)) {
            let mut leaders = seat.bodies.map(|body| self.leader(body));
            leaders.shell_sort_by_key(|&leader| self.nodes[leader].size);
            let [small, large] = leaders;
            seat.closes_loop = small == large;
            if small != large {
                self.nodes[small].leader = large;
                self.nodes[large].size += self.nodes[small].size;
            }
        }
    }

    fn is_kept(&mut self, body: usize) -> bool {
        let leader = self.leader(body);
        self.nodes[leader].is_wanted && self.nodes[leader].size <= MAX_BODIES
    }

    /// Keeps the small assemblies that have a joint which passes a test.
    fn keep_assemblies(&mut self, seats: &mut Vec<Seat>, test: impl Fn(&[Node], &Seat) -> bool) {
        let moving_body = |seat: &Seat| seat.bodies[0].max(seat.bodies[1]);
        for seat in seats.iter() {
            if test(&self.nodes, seat) {
                let leader = self.leader(moving_body(seat));
                self.nodes[leader].is_wanted = true;
            }
        }
        seats.retain(|seat| self.is_kept(moving_body(seat)));
    }

    /// Removes leaves until only roots are left, and tells each body of the masses below it.
    fn peel(&mut self, seats: &[Seat]) {
        let Self { nodes, peeled } = self;
        for (index, seat) in seats.iter().enumerate() {
            for side in (0..2).filter(|&side| seat.bodies[side] != 0) {
                let node = &mut nodes[seat.bodies[side]];
                node.inverse_mass = seat.inverse_masses[side];
                if seat.closes_loop || seat.bodies.contains(&0) {
                    node.note_mass(seat.inverse_masses[1 - side]);
                } else {
                    (node.degree, node.joints) = (node.degree + 1, node.joints ^ index);
                }
            }
        }
        peeled.clear();
        for mut leaf in seats.iter().flat_map(|seat| seat.bodies) {
            while nodes[leaf].degree == 1 {
                let Node { joints: joint, inverse_mass, heaviest, .. } = nodes[leaf];
                let above = seats[joint].bodies[0] ^ seats[joint].bodies[1] ^ leaf;
                let in_branch = inverse_mass.at_most(heaviest[0]);
                (nodes[leaf].degree, nodes[leaf].heaviest_in_branch) = (0, in_branch);
                let parent = &mut nodes[above];
                (parent.degree, parent.joints) = (parent.degree - 1, parent.joints ^ joint);
                parent.note_mass(in_branch);
                peeled.push((leaf, above, seats[joint]));
                leaf = above;
            }
        }
    }

    /// Tells each body of the greatest mass that lies the way of its parent.
    fn hand_masses_down(&mut self) {
        for &(leaf, parent, _) in self.peeled.iter().rev() {
            let (parent, leaf) = (self.nodes[parent], &mut self.nodes[leaf]);
            let elsewhere = parent.heaviest[usize::from(parent.heaviest[0] == leaf.heaviest_in_branch)];
            leaf.note_mass(parent.inverse_mass.at_most(elsewhere));
        }
    }
}
