//! Convex hulls of point clouds.

mod merge;
mod stored;
mod wrap;

use std::fmt;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, D3, Error, Lanes, MAX_WIDTH, StateHasher, Vec3, Vector};

use super::blocks::Block;
use super::mass;
use super::polytope::{Edge, EdgeSet, Lists, Plane, Polytope, Topology};
use super::precise::Precise;
use crate::{Extent, MassProperties};

/// The most vertices of a [`Hull`].
pub const MAX_HULL_VERTICES: usize = 64;
/// The most faces, by Euler's formula.
pub(crate) const MAX_HULL_FACES: usize = 2 * MAX_HULL_VERTICES - 4;
/// The most edges, by Euler's formula.
pub(crate) const MAX_HULL_EDGES: usize = 3 * MAX_HULL_VERTICES - 6;

/// Faces whose normals have a cosine below this meet in a square edge, give or take 6 degrees, or a sharper one.
pub(super) const LEDGE_COSINE: f32 = 0.1;
/// A corner that rises more steeply from a face cannot touch before the hull has turned so far that its manifold
/// is made again.
const LOW_CORNER_SINE: f32 = 0.5;

/// The triangles of a coarse hull.
const ROUGH_FACES: usize = 44;

/// A convex polyhedron of at most [`MAX_HULL_VERTICES`] vertices.
#[derive(Clone)]
pub struct Hull {
    topology: Topology,
    vertices: Box<[Vec3]>,
    planes: Box<[Plane]>,
    vertex_blocks: Box<[Block]>,
    offsets: Box<[f32]>,
    pub(crate) mass: MassProperties<D3>,
    pub(crate) extent: Extent<D3>,
    pub(crate) hash: u64,
}

impl Hull {
    /// The hull of a point cloud, in any order. Near points are welded and coplanar faces merged, to a
    /// ten-thousandth of the cloud's size. Of too many corners, those that stand out most are kept.
    ///
    /// Refuses coordinates that are out of range, and points that span no volume.
    pub fn new(points: &[Vec3]) -> Result<Self, Error> {
        check_coordinates(points)?;
        let flat = || {
            invalid(
                "the volume of a hull's points",
                "next to 0",
                "more: they lie in one plane, or at one point",
            )
        };
        if points.len() < 4 {
            return Err(invalid("the number of a hull's points", points.len(), "at least 4"));
        }
        let surface = wrap::wrap(points, MAX_HULL_FACES).ok_or_else(flat)?;
        let (corners, faces) = merge::merge(&surface);
        // Whatever is made must also load, which a hull whose volume rounds to nothing would not.
        Self::exact(corners.into_iter().map(|corner| points[corner]).collect(), &faces).ok_or_else(flat)
    }

    /// The volume of a coarse hull of some points, which is quick to make.
    pub(super) fn rough_volume(points: &[Vec3]) -> f64 {
        (points.len() >= 4)
            .then(|| wrap::wrap(points, ROUGH_FACES))
            .flatten()
            .map_or(0.0, |surface| surface.volume())
    }

    /// The corners.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Each face's indices into [`vertices`](Self::vertices), counter-clockwise from outside.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.planes.len()).map(|face| self.topology.face_vertices.get(face))
    }

    #[inline(always)]
    pub(crate) fn polytope(&self) -> Polytope<'_> {
        Polytope {
            topology: &self.topology,
            vertices: &self.vertices,
            planes: &self.planes,
            vertex_blocks: &self.vertex_blocks,
            offsets: &self.offsets,
            scale: Vec3::uniform(1.0),
            inner_radius: self.extent.inner_radius,
        }
    }

    pub(crate) fn scaled(&self, factors: Vec3) -> Result<Self, Error> {
        Self::new(&self.vertices.iter().map(|vertex| vertex.times(factors)).collect::<Vec<_>>())
    }

    /// The memory that the hull takes.
    pub(crate) fn bytes(&self) -> usize {
        let Topology { edges, arcs, face_vertices, vertex_faces, face_edges, low_corners, normals, .. } =
            &self.topology;
        let lists = |lists: &Lists| size_of_val(&*lists.starts) + lists.items.len();
        size_of::<Self>()
            + (size_of_val(&**edges) + size_of_val(&**face_edges) + size_of_val(&**normals))
            + (size_of_val(&**arcs)
                + size_of_val(&**low_corners)
                + lists(face_vertices)
                + lists(vertex_faces))
            + (size_of_val(&*self.vertices) + size_of_val(&*self.vertex_blocks))
            + (size_of_val(&*self.planes) + size_of_val(&*self.offsets))
    }

    /// The faces must close up into a convex surface.
    pub(crate) fn from_faces(vertices: Box<[Vec3]>, faces: &[impl AsRef<[u8]>]) -> Self {
        let planes: Box<[Plane]> = faces.iter().map(|face| plane_of(&vertices, face.as_ref())).collect();
        let padded = 0..planes.len().next_multiple_of(MAX_WIDTH);
        let offsets = padded.map(|face| planes.get(face).unwrap_or(&planes[0]).offset).collect::<Box<_>>();
        let vertex_blocks = Block::list(&vertices);
        let topology = topology_of(&vertices, &vertex_blocks, faces, &planes);
        let surface = Polytope {
            topology: &topology,
            vertices: &vertices,
            planes: &planes,
            vertex_blocks: &vertex_blocks,
            offsets: &offsets,
            scale: Vec3::uniform(1.0),
            inner_radius: 0.0,
        };
        let mass = mass::polyhedron(vertices[0], surface.triangles());
        let core = bounds_of(&vertices);
        let reaches = vertices.iter().map(|&vertex| (vertex - core.center()).length());
        let depths = planes.iter().map(|plane| plane.offset - plane.normal.dot(mass.center));
        let extent = Extent {
            core,
            radius: 0.0,
            outer_radius: reaches.fold(0.0, Lanes::at_least),
            inner_radius: depths.fold(f32::MAX, Lanes::at_most).at_least(0.0),
            curved: false,
        };
        let mut hasher = StateHasher::default();
        hasher.records(&vertices);
        topology.face_vertices.items.iter().for_each(|&vertex| hasher.number(vertex.into()));
        Self { topology, vertices, planes, vertex_blocks, offsets, mass, extent, hash: hasher.finish() }
    }
}

impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        self.vertices == other.vertices && self.topology.face_vertices == other.topology.face_vertices
    }
}

impl fmt::Debug for Hull {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Hull of {} vertices and {} faces", self.vertices.len(), self.planes.len())
    }
}

fn check_coordinates(points: &[Vec3]) -> Result<(), Error> {
    let mut coordinates = points.iter().flat_map(|point| [point.x, point.y, point.z]);
    coordinates
        .try_for_each(|value| check_range("a coordinate of a hull's point", value, -MAX_EXTENT, MAX_EXTENT))
}

fn bounds_of(points: &[Vec3]) -> Aabb<D3> {
    points.iter().map(|&point| Aabb::point(point)).fold(Aabb::empty(), Aabb::union)
}

/// Each item of a loop, with the next.
fn sides<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> {
    (1..ring.len() + 1).map(|next| [ring[next - 1], ring[if next < ring.len() { next } else { 0 }]])
}

/// The unit normal that fits a loop of points best.
fn normal_of(ring: &[Precise]) -> Precise {
    sides(ring)
        .fold(Precise::default(), |sum, [from, to]| sum + (from - ring[0]).cross(to - ring[0]))
        .direction()
}

fn plane_of(vertices: &[Vec3], face: &[u8]) -> Plane {
    let at = |corner: u8| {
        Precise::new(vertices[usize::from(corner)]) - Precise::new(vertices[usize::from(face[0])])
    };
    let normal = sides(face)
        .fold(Precise::default(), |sum, [from, to]| sum + at(from).cross(at(to)))
        .direction()
        .rounded();
    let heights = vertices.iter().map(|&vertex| Precise::new(normal).dot(Precise::new(vertex)) as f32);
    Plane { normal, offset: heights.fold(f32::MIN, Lanes::at_least) }
}

/// A bit for each vertex that is not on a face, but rises from its plane only gently.
fn low_corners(vertices: &[Vec3], blocks: &[Block], ring: &[u8], plane: &Plane) -> u64 {
    let mut set = 0;
    for (first, Block([x, y, z])) in (0..).step_by(MAX_WIDTH).zip(blocks) {
        let point = |lane: usize| Vec3::new(x[lane], y[lane], z[lane]);
        let mut nearest = [f32::MAX; MAX_WIDTH];
        for corner in ring.iter().map(|&corner| vertices[usize::from(corner)]) {
            (0..MAX_WIDTH).for_each(|lane| {
                nearest[lane] = nearest[lane].at_most((point(lane) - corner).length_squared())
            });
        }
        let is_low = |lane: usize| {
            let run = (plane.offset - plane.normal.dot(point(lane))) / LOW_CORNER_SINE;
            nearest[lane] > run * run
        };
        set |= u64::from((0..MAX_WIDTH).fold(0u32, |bits, lane| bits | u32::from(is_low(lane)) << lane))
            << first;
    }
    set & u64::MAX >> (MAX_HULL_VERTICES - vertices.len())
}

fn topology_of(
    vertices: &[Vec3],
    blocks: &[Block],
    faces: &[impl AsRef<[u8]>],
    planes: &[Plane],
) -> Topology {
    let face_vertices = Lists::new(faces);
    let mut edges: Vec<Edge> = Vec::with_capacity(face_vertices.items.len() / 2);
    // By the ends of each edge: one more than its place.
    let mut places = [[0u8; MAX_HULL_VERTICES]; MAX_HULL_VERTICES];
    for (face, ring) in (0..).zip(faces) {
        for [from, to] in sides(ring.as_ref()) {
            if let Some(twin) = places[usize::from(to)][usize::from(from)].checked_sub(1) {
                edges[usize::from(twin)].faces[1] = face;
            } else {
                edges.push(Edge { vertices: [from, to], faces: [face; 2] });
                places[usize::from(from)][usize::from(to)] = edges.len() as u8;
            }
        }
    }

    let normals: Vec<Vec3> = planes.iter().map(|plane| plane.normal).collect();
    let (mut face_edges, mut with_sharp_edge, mut ledges) = (vec![EdgeSet::default(); faces.len()], 0, 0);
    for (index, edge) in edges.iter().enumerate() {
        let [left, right] = edge.faces.map(usize::from);
        face_edges[left][index / 64] |= 1 << (index % 64);
        face_edges[right][index / 64] |= 1 << (index % 64);
        if normals[left].dot(normals[right]) < LEDGE_COSINE {
            ledges |= with_sharp_edge & (1 << left | 1 << right);
            with_sharp_edge |= 1 << left | 1 << right;
        }
    }
    let arc = |edge: &Edge| {
        let [tail, head] = edge.vertices.map(|vertex| Precise::new(vertices[usize::from(vertex)]));
        let [left, right] = edge.faces.map(|face| normals[usize::from(face)]);
        [(head - tail).direction().rounded(), left, right, tail.rounded()]
    };
    Topology {
        arcs: edges.iter().map(arc).collect(),
        edges: edges.into(),
        vertex_faces: face_vertices.transposed(vertices.len()),
        face_vertices,
        face_edges: face_edges.into(),
        low_corners: faces
            .iter()
            .zip(planes)
            .map(|(ring, plane)| low_corners(vertices, blocks, ring.as_ref(), plane))
            .collect(),
        normals: Block::list(&normals),
        ledges,
    }
}
