//! The patterns of the graphs that were met lately. It only saves time: a pattern follows from its graph alone.

use std::collections::BTreeMap;

use super::Pattern;
use super::graph::{Edge, Graph};

/// It is emptied once it holds this many edges more than are in use.
const SPARE_EDGES: usize = 4096;

/// One assembly of a graph.
pub(super) struct Part {
    pub pattern: u32,
    /// The graph's node for each link of the pattern, and its edge for each tie.
    pub nodes: Vec<u32>,
    pub edges: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Catalog {
    pub patterns: Vec<Pattern>,
    /// By canonical graph: the pattern, and the node of each link.
    numbers: BTreeMap<Vec<Edge>, (u32, Vec<u32>)>,
    parts: BTreeMap<Vec<Edge>, Vec<Part>>,
    edges: usize,
}

impl Catalog {
    pub fn forget_unless_small(&mut self, edges_in_use: usize) {
        if self.edges > edges_in_use + SPARE_EDGES {
            *self = Self::default();
        }
    }

    /// Shows the assemblies of a connected graph whose nodes are numbered as they first appear.
    pub fn visit(&mut self, edges: &[Edge], visit: impl FnMut(&Part)) {
        if let Some(parts) = self.parts.get(edges) {
            return parts.iter().for_each(visit);
        }
        let (graph, numbers) = (Graph::new(edges.to_vec()), &mut Vec::new());
        let assemblies = graph.assemblies(graph.nets());
        let parts: Vec<Part> =
            assemblies.into_iter().map(|edges| self.part(graph.part(&edges, numbers), edges)).collect();
        parts.iter().for_each(visit);
        self.edges += edges.len();
        self.parts.insert(edges.to_vec(), parts);
    }

    fn part(&mut self, (canonical, names): (Graph, Vec<u32>), edges: Vec<u32>) -> Part {
        let (pattern, order) = self.numbers.entry(canonical.edges.clone()).or_insert_with(|| {
            let (pattern, order) = Pattern::new(&canonical);
            self.patterns.push(pattern);
            (self.patterns.len() as u32 - 1, order)
        });
        Part { pattern: *pattern, nodes: order.iter().map(|&node| names[node as usize]).collect(), edges }
    }

    pub fn memory_bytes(&self) -> usize {
        self.edges * 2 * (size_of::<Edge>() + 8)
            + self.patterns.iter().map(Pattern::memory_bytes).sum::<usize>()
    }
}
