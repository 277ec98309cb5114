//! Colours for constraints that join any number of nodes, and that keep none from step to step.

use super::colouring::{OVERFLOW, first_free};

/// A node of a solid has more constraints than one mask has colours.
const ROUNDS: usize = 2;

/// Hands out colours, so that no two constraints of one share a node.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    masks: Vec<[u32; ROUNDS]>,
}

impl Palette {
    /// Stands for "no colour was free". Every colour is below it.
    pub const OVERFLOW: u8 = ROUNDS as u8 * OVERFLOW as u8;

    /// A palette for this many nodes.
    pub fn new(nodes: usize) -> Self {
        Self { masks: vec![[0; ROUNDS]; nodes] }
    }

    /// Starts again, with this many nodes.
    pub fn reset(&mut self, nodes: usize) {
        self.masks.clear();
        self.masks.resize(nodes, [0; ROUNDS]);
    }

    /// The first colour that none of these nodes has yet.
    #[inline]
    pub fn claim(&mut self, nodes: &[u32]) -> u8 {
        for round in 0..ROUNDS {
            let taken = nodes.iter().fold(0, |taken, &node| taken | self.masks[node as usize][round]);
            let colour = first_free(!taken);
            if colour != OVERFLOW {
                nodes.iter().for_each(|&node| self.masks[node as usize][round] |= 1 << colour);
                return (round as u32 * OVERFLOW + colour) as u8;
            }
        }
        Self::OVERFLOW
    }
}
