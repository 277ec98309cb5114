//! Storing a grid: its tree in pre-order, as a code for each node and the values of the chunks.

use std::array::from_fn;
use std::sync::Arc;

use rockslide_core::{Columns, Error, StateHash, Stored};

use super::Voxels;
use super::cells::{Block, CHUNK_LEN, Mask, SIDE};
use super::tree::{Cube, Node};

/// The code of a chunk or a branch. A lower one is the value of a uniform cube.
const MIXED: u32 = 1 << 16;

impl Stored for Voxels {
    fn store(&self, out: &mut Columns) {
        if out.is_tracing() {
            return out.put("hash", &self.state_hash());
        }
        out.write_shared(&self.0, |out| {
            let (mut nodes, mut values) = (Vec::new(), Vec::new());
            flatten(&self.0.root, &mut nodes, &mut values);
            out.put("size", &self.size());
            out.put("cell_size", &self.0.cell_size);
            out.put("nodes", &nodes);
            out.put("values", &values);
            out.put("is_anchored", &self.0.is_anchored);
            out.put(
                "unsettled",
                &Vec::from_iter(self.0.unsettled.iter().map(|origin| origin.map(i32::cast_unsigned))),
            );
            out.put("may_all_float", &self.0.may_all_float);
            out.put("breakage", &self.0.breakage);
        });
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        input.read_shared(|input| {
            let mut voxels = Self::new(input.take("size")?, input.take("cell_size")?)?;
            let grid = Arc::make_mut(&mut voxels.0);
            let (nodes, values): (Vec<u32>, Vec<u16>) = (input.take("nodes")?, input.take("values")?);
            let (mut nodes, mut values) = (nodes.as_slice(), values.as_slice());
            grid.root = unflatten(grid.cube(), grid.block(), &mut nodes, &mut values)
                .filter(|_| nodes.is_empty() && values.is_empty())
                .ok_or_else(|| input.fault("must be a whole tree of cells within its grid"))?;
            let unsettled: Vec<[u32; 3]> = input.take("unsettled")?;
            grid.unsettled = unsettled.iter().map(|origin| origin.map(u32::cast_signed)).collect();
            if !grid.unsettled.iter().all(|&origin| grid.block().holds(origin) && Mask::index(origin) == 0) {
                return Err(input.fault("must name only chunks of its grid as unsettled"));
            }
            (grid.is_anchored, grid.may_all_float) =
                (input.take("is_anchored")?, input.take("may_all_float")?);
            voxels.set_breakage(input.take("breakage")?)?;
            Ok(voxels)
        })
    }
}

fn flatten(node: &Node, nodes: &mut Vec<u32>, values: &mut Vec<u16>) {
    nodes.push(if let Node::Uniform(value) = *node { value.into() } else { MIXED });
    match node {
        Node::Uniform(_) => {}
        Node::Chunk(chunk) => values.extend(chunk.values),
        Node::Branch(branch) => branch.children.iter().for_each(|child| flatten(child, nodes, values)),
    }
}

fn unflatten(cube: Cube, grid: Block, nodes: &mut &[u32], values: &mut &[u16]) -> Option<Node> {
    let inside = grid.within(cube.block());
    match *nodes.split_off_first()? {
        MIXED if cube.side == SIDE => {
            let node = Node::chunk(values.split_off(..CHUNK_LEN)?.try_into().ok()?);
            (!(node.solid() & !Mask::of(grid.moved(cube.origin.map(|origin| -origin)))).any()).then_some(node)
        }
        MIXED => {
            let mut children = from_fn(|_| Node::EMPTY);
            for (index, cube) in cube.children_in(cube.block()) {
                children[index] = unflatten(cube, grid, nodes, values)?;
            }
            Some(Node::branch(children))
        }
        value => {
            u16::try_from(value).ok().filter(|&value| value == 0 || inside == cube.block()).map(Node::Uniform)
        }
    }
}
