//! Which blocks the matrix of an assembly has, and which of them each step of its elimination changes.

use std::ops::Range;

use super::graph::{GROUND, Graph};
use crate::JointKernel;

/// A joint among the nodes of a pattern.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub ends: [usize; 2],
    pub kernel: JointKernel,
    /// The block between its ends, if both are links.
    pub block: Option<usize>,
}

/// The links are the first nodes, in the order of elimination. Then comes one for each end that is not dynamic.
pub(super) struct Pattern {
    pub links: usize,
    pub nodes: usize,
    pub ties: Vec<Tie>,
    /// For each block below the diagonal, column by column: the link of its row.
    pub rows: Vec<u32>,
    starts: Vec<u32>,
    /// For each block, and each earlier one of its column: the block between their rows.
    pub fills: Vec<u32>,
}

impl Pattern {
    /// Returns the graph's node of each link too.
    pub fn new(graph: &Graph) -> (Self, Vec<u32>) {
        let order = graph.eliminate(usize::MAX).unwrap_or_default();
        let (links, mut numbers) = (order.len(), vec![0; order.len()]);
        order.iter().zip(0..).for_each(|(&(node, _), number)| numbers[node as usize] = number);
        let mut own = Self {
            links,
            nodes: links,
            ties: Vec::new(),
            rows: Vec::new(),
            starts: vec![0],
            fills: Vec::new(),
        };
        for (link, (_, clique)) in order.iter().enumerate() {
            own.rows.extend(clique.iter().map(|&node| numbers[node as usize]));
            own.rows[own.starts[link] as usize..].sort_unstable();
            own.starts.push(own.rows.len() as u32);
        }
        for link in 0..links {
            for block in own.column(link) {
                for earlier in own.column(link).start..block {
                    own.fills.push(own.block(own.rows[block] as usize, own.rows[earlier] as usize) as u32);
                }
            }
        }
        for edge in &graph.edges {
            let ends = edge.ends.map(|end| {
                own.nodes += usize::from(end == GROUND);
                numbers.get(end as usize).map_or(own.nodes - 1, |&number| number as usize)
            });
            let (row, column) = (ends[0].max(ends[1]), ends[0].min(ends[1]));
            own.ties.push(Tie {
                ends,
                kernel: edge.kernel,
                block: (row < links).then(|| own.block(row, column)),
            });
        }
        (own, order.into_iter().map(|(node, _)| node).collect())
    }

    /// The blocks below a link's diagonal one.
    #[inline(always)]
    pub fn column(&self, link: usize) -> Range<usize> {
        self.starts[link] as usize..self.starts[link + 1] as usize
    }

    fn block(&self, row: usize, column: usize) -> usize {
        let blocks = self.column(column);
        blocks.start + self.rows[blocks].partition_point(|&other| (other as usize) < row)
    }

    pub fn memory_bytes(&self) -> usize {
        self.ties.capacity() * size_of::<Tie>()
            + 4 * (self.rows.capacity() + self.starts.capacity() + self.fills.capacity())
    }
}
