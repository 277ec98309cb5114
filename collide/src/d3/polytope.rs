//! Hulls and cuboids, as vertices, edges and faces.

use std::sync::LazyLock;

use rockslide_core::{Lanes, MAX_WIDTH, Vec3, Vector, Wide};

use super::Hull;
use super::blocks::{Block, Greatest, indices};

/// The points for which `normal . point == offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    /// The outward unit normal.
    pub normal: Vec3,
    pub offset: f32,
}

/// An edge between two faces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub vertices: [u8; 2],
    /// The edge runs counter-clockwise around the first.
    pub faces: [u8; 2],
}

/// Some of the edges of a hull, one bit each.
pub(crate) type EdgeSet = [u64; 3];

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(position)
    })
}

/// What stays the same when a cuboid changes size.
#[derive(Clone, Debug)]
pub(crate) struct Topology {
    pub edges: Box<[Edge]>,
    /// For each edge: the unit vector along it, the normals of its faces, and its first vertex before scaling.
    pub arcs: Box<[[Vec3; 4]]>,
    /// The vertices of each face, counter-clockwise from outside.
    pub face_vertices: Lists,
    /// The faces at each vertex.
    pub vertex_faces: Lists,
    /// The edges of each face.
    pub face_edges: Box<[EdgeSet]>,
    /// For each face, a bit for each other vertex that lies so little behind it that it may touch next.
    pub low_corners: Box<[u64]>,
    /// The faces' normals.
    pub normals: Box<[Block]>,
    /// One bit for each face that could be the top of a tile: it has two edges that are square or sharper.
    pub ledges: u128,
}

/// Short lists of indices, end to end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lists {
    pub starts: Box<[u16]>,
    pub items: Box<[u8]>,
}

impl Lists {
    pub fn new(lists: &[impl AsRef<[u8]>]) -> Self {
        let mut starts = Vec::with_capacity(lists.len() + 1);
        let mut items = Vec::with_capacity(lists.iter().map(|list| list.as_ref().len()).sum());
        starts.push(0);
        for list in lists {
            items.extend_from_slice(list.as_ref());
            starts.push(items.len() as u16);
        }
        Self { starts: starts.into(), items: items.into() }
    }

    /// For each number below a count, the lists that have it.
    pub fn transposed(&self, count: usize) -> Self {
        let (mut starts, mut items) = (vec![0u16; count + 1], vec![0; self.items.len()]);
        self.items.iter().for_each(|&item| starts[usize::from(item)] += 1);
        (0..count).for_each(|item| starts[item + 1] += starts[item]);
        for list in (0..self.starts.len() - 1).rev() {
            for &item in self.get(list) {
                starts[usize::from(item)] -= 1;
                items[usize::from(starts[usize::from(item)])] = list as u8;
            }
        }
        Self { starts: starts.into(), items: items.into() }
    }

    #[inline(always)]
    pub fn get(&self, list: usize) -> &[u8] {
        &self.items[self.starts[list].into()..self.starts[list + 1].into()]
    }
}

/// A view of a hull or a cuboid.
#[derive(Clone, Copy)]
pub(crate) struct Polytope<'a> {
    pub topology: &'a Topology,
    pub vertices: &'a [Vec3],
    pub planes: &'a [Plane],
    pub vertex_blocks: &'a [Block],
    /// The planes' offsets, padded as their normals are.
    pub offsets: &'a [f32],
    /// What the vertices in `topology` are multiplied by.
    pub scale: Vec3,
    /// The radius of a ball that fits inside.
    pub inner_radius: f32,
}

impl<'a> Polytope<'a> {
    /// The indices of a face's vertices, counter-clockwise from outside.
    #[inline(always)]
    pub fn face(&self, face: usize) -> &'a [u8] {
        self.topology.face_vertices.get(face)
    }

    /// The ends of an edge.
    #[inline(always)]
    pub fn ends(&self, edge: &Edge) -> [Vec3; 2] {
        [self.vertices[usize::from(edge.vertices[0])], self.vertices[usize::from(edge.vertices[1])]]
    }

    /// The greatest `direction . vertex`, and the first vertex that has it.
    #[inline(always)]
    pub fn support<L: Lanes>(&self, direction: Vec3) -> (f32, usize) {
        let (direction, mut farthest) = (Vec3::<L>::broadcast(direction), Greatest::new());
        for group in 0..self.vertices.len().div_ceil(L::WIDTH) {
            let first = group * L::WIDTH;
            farthest.offer(Block::load(self.vertex_blocks, first).dot(direction), indices(first));
        }
        farthest.finish()
    }

    /// Of some faces, the first whose normal is nearest to `direction`, and the cosine between them.
    #[inline(always)]
    pub fn facing(&self, faces: &[u8], direction: Vec3) -> (f32, usize) {
        let mut best = (f32::MIN, 0);
        for &face in faces {
            let cosine = self.planes[usize::from(face)].normal.dot(direction);
            best = std::hint::select_unpredictable(cosine > best.0, (cosine, face.into()), best);
        }
        best
    }

    /// The [low corners](Topology::low_corners) beside a face, each after its height along `up`, lowest first.
    #[inline]
    pub fn low_corners(&self, face: usize, up: Vec3) -> impl Iterator<Item = (f32, usize)> + 'a {
        let (vertices, mut left) = (self.vertices, self.topology.low_corners[face]);
        std::iter::from_fn(move || {
            let heights = members(left.into()).map(|vertex| (up.dot(vertices[vertex]), vertex));
            let lowest = heights.reduce(|lowest, next| if next.0 < lowest.0 { next } else { lowest })?;
            left &= !(1 << lowest.1);
            Some(lowest)
        })
    }

    /// The ends of every edge.
    pub fn lines(self) -> impl Iterator<Item = [Vec3; 2]> + 'a {
        self.topology.edges.iter().map(move |edge| self.ends(edge))
    }

    /// A fan of triangles over every face.
    pub fn triangles(self) -> impl Iterator<Item = [Vec3; 3]> + 'a {
        (0..self.planes.len()).flat_map(move |face| {
            let face = self.face(face);
            let corners =
                move |pair: &[u8]| [face[0], pair[0], pair[1]].map(|at| self.vertices[usize::from(at)]);
            face[1..].windows(2).map(corners)
        })
    }
}

/// The cube from -1 to 1. Bit `i` of a vertex's index is set on the positive side of axis `i`, and face
/// `2 i + 1` is that side.
pub(super) static CUBE: LazyLock<Hull> = LazyLock::new(|| {
    let corner = |index: usize| Vec3::from_axes(|axis| if index >> axis & 1 == 1 { 1.0 } else { -1.0 });
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Hull::from_faces((0..8).map(corner).collect(), &faces)
});

/// The storage that lets a cuboid be viewed as a [`Polytope`].
pub(crate) struct CuboidHull {
    topology: &'static Topology,
    vertices: [Vec3; 8],
    planes: [Plane; 6],
    vertex_block: [Block; 1],
    offsets: [f32; MAX_WIDTH],
}

impl CuboidHull {
    #[inline(always)]
    pub fn new(half: Vec3) -> Self {
        let cube = CUBE.polytope();
        let [x, y, z] = &cube.vertex_blocks[0].0;
        let mut offsets = [half.x; MAX_WIDTH];
        offsets[2..6].copy_from_slice(&[half.y, half.y, half.z, half.z]);
        let (mut vertices, mut planes) = ([half; 8], [cube.planes[0]; 6]);
        for (vertex, &corner) in vertices.iter_mut().zip(&cube.vertices[..8]) {
            *vertex = corner.times(half);
        }
        for (face, plane) in planes.iter_mut().enumerate() {
            *plane = Plane { normal: cube.planes[face].normal, offset: offsets[face] };
        }
        let vertex_block = [Block([x.map(|x| x * half.x), y.map(|y| y * half.y), z.map(|z| z * half.z)])];
        Self { topology: cube.topology, vertices, planes, vertex_block, offsets }
    }

    #[inline(always)]
    pub fn polytope(&self) -> Polytope<'_> {
        Polytope {
            topology: self.topology,
            vertices: &self.vertices,
            planes: &self.planes,
            vertex_blocks: &self.vertex_block,
            offsets: &self.offsets,
            scale: self.vertices[7],
            inner_radius: self.vertices[7].least(),
        }
    }
}
