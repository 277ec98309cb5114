//! The graph of some joints, apart from which bodies it joins.

use std::collections::BTreeSet;

use crate::JointKernel;
use crate::tuning::{FREE_ELIMINATION_WORK, MAX_ELIMINATION_WORK};

/// Stands for any body that is not dynamic.
pub(super) const GROUND: u32 = u32::MAX;
/// A large graph is first judged by a patch of this many nodes, so that finding it a net is quick.
const FIRST_PATCH: usize = 768;
/// How many joints away a node still tells two others apart.
const REFINEMENTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub ends: [u32; 2],
    pub kernel: JointKernel,
}

pub(super) struct Graph {
    pub edges: Vec<Edge>,
    /// Node after node: its edges, each with the node's side of it.
    ends: Vec<End>,
    starts: Vec<usize>,
}

type End = (u32, u8);

impl Graph {
    /// The nodes must be numbered as they first appear.
    pub fn new(edges: Vec<Edge>) -> Self {
        let nodes =
            || edges.iter().flat_map(|edge| edge.ends).enumerate().filter(|&(_, node)| node != GROUND);
        let mut starts = vec![0; nodes().map(|(_, node)| node as usize + 3).max().unwrap_or(2)];
        nodes().for_each(|(_, node)| starts[node as usize + 2] += 1);
        for node in 1..starts.len() {
            starts[node] += starts[node - 1];
        }
        let mut ends = vec![(0, 0); starts[starts.len() - 1]];
        for (end, node) in nodes() {
            ends[starts[node as usize + 1]] = (end as u32 / 2, end as u8 % 2);
            starts[node as usize + 1] += 1;
        }
        starts.pop();
        Self { edges, ends, starts }
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    fn incident(&self, node: usize) -> &[End] {
        &self.ends[self.starts[node]..self.starts[node + 1]]
    }

    /// The graph of some of the edges, and the old number of each of its nodes. `numbers` is all [`GROUND`] between
    /// calls.
    pub fn part(&self, edges: &[u32], numbers: &mut Vec<u32>) -> (Self, Vec<u32>) {
        numbers.resize(self.nodes(), GROUND);
        let mut names = Vec::new();
        let mut renumbered = |old: u32| {
            let Some(number) = numbers.get_mut(old as usize) else { return GROUND };
            if *number == GROUND {
                *number = names.len() as u32;
                names.push(old);
            }
            *number
        };
        let edges = edges.iter().map(|&edge| self.edges[edge as usize]);
        let edges = edges.map(|edge| Edge { ends: edge.ends.map(&mut renumbered), ..edge }).collect();
        names.iter().for_each(|&old| numbers[old as usize] = GROUND);
        (Self::new(edges), names)
    }

    fn across(&self, (edge, side): End) -> u32 {
        self.edges[edge as usize].ends[1 - usize::from(side)]
    }

    /// For each edge: whether it is part of a net, or holds one to the ground.
    pub fn nets(&self) -> Vec<bool> {
        let (mut is_swept, mut is_knot) = (vec![false; self.edges.len()], vec![false; self.nodes()]);
        let numbers = &mut Vec::new();
        for block in self
            .blocks()
            .iter()
            .filter(|block| block.len() > MAX_ELIMINATION_WORK && self.part(block, numbers).0.is_net())
        {
            for &edge in block {
                is_swept[edge as usize] = true;
                self.edges[edge as usize].ends.iter().for_each(|&end| is_knot[end as usize] = true);
            }
        }
        for (is_swept, Edge { ends: [a, b], .. }) in is_swept.iter_mut().zip(&self.edges) {
            *is_swept |= *a.max(b) == GROUND && is_knot[*a.min(b) as usize];
        }
        is_swept
    }

    /// The edges of each biconnected component of a connected graph, by Hopcroft and Tarjan's search.
    fn blocks(&self) -> Vec<Vec<u32>> {
        let (mut depths, mut blocks, mut open) = (vec![usize::MAX; self.nodes()], Vec::new(), Vec::new());
        // A node, the next of its edges, the least depth that its subtree reaches, and where its edges start.
        let mut path = vec![(0, 0, 0, 0)];
        depths[0] = 0;
        while let Some((node, next, least, first)) = path.last_mut() {
            let (depth, start) = (depths[*node], *first);
            let Some(&(edge, side)) = self.incident(*node).get(*next) else {
                let reached = *least;
                path.pop();
                if let Some((_, _, least, _)) = path.last_mut() {
                    *least = reached.min(*least);
                    if reached + 1 >= depth {
                        blocks.push(open.split_off(start));
                    }
                }
                continue;
            };
            *next += 1;
            let other = self.across((edge, side)) as usize;
            match depths.get(other) {
                Some(&usize::MAX) => {
                    depths[other] = depth + 1;
                    path.push((other, 0, depth + 1, open.len()));
                    open.push(edge);
                }
                Some(&above) if above < depth && open.get(start) != Some(&edge) => {
                    *least = above.min(*least);
                    open.push(edge);
                }
                _ => {}
            }
        }
        blocks
    }

    /// Whether eliminating it would cost too many times what a tree of its size does.
    fn is_net(&self) -> bool {
        let is_costly = |graph: &Self| {
            graph.eliminate(FREE_ELIMINATION_WORK + MAX_ELIMINATION_WORK * graph.edges.len()).is_none()
        };
        let patch = || {
            let edges = self.search(0, |_| 0, &mut vec![false; self.edges.len()], 2 * FIRST_PATCH);
            self.part(&edges, &mut Vec::new()).0
        };
        self.edges.len() > 4 * FIRST_PATCH && is_costly(&patch()) || is_costly(self)
    }

    /// Up to `most` edges that a breadth-first search meets. Those of a node are taken in the order of their ranks.
    fn search(&self, root: u32, rank: impl Fn(End) -> u64, is_met: &mut [bool], most: usize) -> Vec<u32> {
        let (mut queue, mut seen, mut found) = (vec![root], BTreeSet::from([root, GROUND]), Vec::new());
        let mut incident = Vec::new();
        for place in 0.. {
            let Some(&node) = queue.get(place).filter(|_| found.len() < most) else { break };
            self.incident(node as usize).clone_into(&mut incident);
            incident.sort_by_key(|&end| rank(end));
            for &(edge, side) in &incident {
                if !std::mem::replace(&mut is_met[edge as usize], true) {
                    found.push(edge);
                    queue.extend(Some(self.across((edge, side))).filter(|&other| seen.insert(other)));
                }
            }
        }
        found
    }

    /// The edges of each connected part that is left without the swept ones. They come in an order that hardly
    /// depends on how the graph is numbered, so that all copies of a prefab have one pattern.
    pub fn assemblies(&self, mut is_swept: Vec<bool>) -> Vec<Vec<u32>> {
        let is_link = |&node: &usize| self.incident(node).iter().any(|&(edge, _)| !is_swept[edge as usize]);
        let mut roots: Vec<usize> = (0..self.nodes()).filter(is_link).collect();
        let rank_by = |colours: &[u64], (edge, side): End| {
            let other = colours.get(self.across((edge, side)) as usize).map_or(1, |&colour| colour);
            let mixed = other ^ (self.edges[edge as usize].kernel as u64 * 2 + side as u64) << 8;
            mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)
        };
        let mut colours = vec![0; self.nodes()];
        for _ in 0..REFINEMENTS {
            let before = colours.clone();
            for &node in &roots {
                colours[node] =
                    self.incident(node).iter().map(|&end| rank_by(&before, end)).fold(0, u64::wrapping_add);
            }
        }
        roots.sort_by_key(|&node| (self.incident(node).len(), colours[node]));
        let from =
            |root: usize| self.search(root as u32, |end| rank_by(&colours, end), &mut is_swept, usize::MAX);
        roots.into_iter().map(from).filter(|edges| !edges.is_empty()).collect()
    }

    /// The nodes in the order of least degree, each with the neighbours that it has left when its turn comes.
    /// It gives up after `budget` products of blocks.
    pub fn eliminate(&self, mut budget: usize) -> Option<Vec<(u32, Vec<u32>)>> {
        let neighbours =
            |node| self.incident(node).iter().map(|&end| self.across(end)).filter(|&other| other != GROUND);
        let mut neighbours: Vec<BTreeSet<u32>> =
            (0..self.nodes()).map(|node| neighbours(node).collect()).collect();
        let mut queue: BTreeSet<(usize, u32)> = neighbours.iter().map(BTreeSet::len).zip(0..).collect();
        let mut order = Vec::with_capacity(self.nodes());
        while let Some((degree, node)) = queue.pop_first() {
            budget = budget.checked_sub(degree * (degree + 1) / 2)?;
            let clique: Vec<u32> = std::mem::take(&mut neighbours[node as usize]).into_iter().collect();
            for &other in &clique {
                let own = &mut neighbours[other as usize];
                queue.remove(&(own.len(), other));
                own.remove(&node);
                own.extend(clique.iter().filter(|&&third| third != other));
                queue.insert((own.len(), other));
            }
            order.push((node, clique));
        }
        Some(order)
    }
}

#[cfg(test)]
mod tests {
    use rockslide_core::Random;

    use super::*;

    fn graph(pairs: impl IntoIterator<Item = [u32; 2]>) -> Graph {
        let whole =
            Graph::new(pairs.into_iter().map(|ends| Edge { ends, kernel: JointKernel::Point }).collect());
        whole.part(&Vec::from_iter(0..whole.edges.len() as u32), &mut Vec::new()).0
    }

    fn grid(side: u32) -> Vec<[u32; 2]> {
        let of_node =
            |n: u32| [(!n.is_multiple_of(side)).then(|| [n - 1, n]), (n >= side).then(|| [n - side, n])];
        (0..side * side).flat_map(of_node).flatten().collect()
    }

    #[test]
    fn only_a_large_grid_is_a_net_and_not_the_loop_and_chain_that_hang_from_it() {
        for (side, is_net) in [(5, false), (15, false), (30, true), (70, true)] {
            let (mut pairs, n) = (grid(side), side * side);
            pairs.push([GROUND, 0]);
            let knots = pairs.len();
            pairs.extend([[7, n], [n, n + 1], [n + 1, n + 2], [n + 2, n], [n + 2, n + 3], [n + 3, GROUND]]);
            let is_swept = graph(pairs).nets();
            assert!(is_swept[..knots].iter().all(|&swept| swept == is_net), "{side}");
            assert!(!is_swept[knots..].contains(&true), "{side}");
        }
    }

    #[test]
    fn a_figure_has_one_order_however_its_joints_are_listed() {
        let mut pairs = [[0, 1], [1, 2], [0, 3], [3, 4], [1, 5], [5, 6], [0, 7], [7, 8], [1, 9], [9, 10]];
        let mut random = Random::new(3);
        let canonical = |pairs: [[u32; 2]; 10]| {
            let graph = graph(pairs);
            graph.part(&graph.assemblies(vec![false; 10])[0], &mut Vec::new()).0.edges
        };
        let first = canonical(pairs);
        for _ in 0..50 {
            pairs.swap(random.below(10), random.below(10));
            assert_eq!(canonical(pairs), first);
        }
    }
}
