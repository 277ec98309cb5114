//! How deep two cores overlap, by van den Bergen's expanding polytope, in any dimension.

use rockslide_core::Dim;

use super::fine::{Fine, greater};
use super::gjk::{Difference, Gap};
use super::simplex::{Simplex, Span, Vertex};

const MAX_VERTICES: usize = 64;
/// A closed surface of triangles has fewer than twice as many as vertices.
const MAX_FACETS: usize = 2 * MAX_VERTICES;
/// Depths are found to this share of the size of the pair.
const PRECISION: f64 = 1e-10;

/// An edge in 2D, a triangle in 3D.
#[derive(Clone, Copy)]
struct Facet<D> {
    /// One vertex per axis, in ascending order.
    corners: [u8; 3],
    inward: Fine<D>,
    /// How far inside it the origin lies.
    depth: f64,
}

/// A convex part of the difference that holds the origin.
struct Polytope<D> {
    vertices: [Vertex<D>; MAX_VERTICES],
    vertex_count: usize,
    facets: [Facet<D>; MAX_FACETS],
    facet_count: usize,
    interior: Fine<D>,
}

/// The shortest way out for cores that overlap at `on_a`, given the simplex that found it.
///
/// The distance is always the true separation along the normal, so at worst it is too deep.
pub(super) fn penetration<D: Dim>(
    cores: &Difference<'_, D>,
    mut simplex: Simplex<D>,
    on_a: Fine<D>,
) -> Gap<D> {
    if let Err(normal) = fill_out(cores, &mut simplex) {
        return Gap { distance: 0.0, normal, on_a };
    }
    let size =
        simplex.vertices.iter().fold(0.0, |size, vertex| greater(vertex.offset.length_squared(), size));
    let tolerance = PRECISION * size.sqrt();
    let mut polytope = Polytope::new(&simplex);
    let mut best = Gap { distance: f64::NEG_INFINITY, normal: Fine::UP, on_a };
    // Each round adds a vertex, and there is room for only so many.
    loop {
        let facet = polytope.shallowest();
        let vertex = cores.lowest(facet.inward);
        let distance = facet.inward.dot(vertex.offset);
        if distance > best.distance {
            (best.distance, best.normal) = (distance, facet.inward);
        }
        if -best.distance - facet.depth <= tolerance || polytope.expand(vertex, 0.01 * tolerance).is_none() {
            let witness = polytope.witness(best.normal * best.distance, tolerance - best.distance);
            return Gap { on_a: witness.unwrap_or(on_a), ..best };
        }
    }
}

/// Adds vertices until the simplex has volume. Fails with a direction in which the difference ends at the origin.
fn fill_out<D: Dim>(cores: &Difference<'_, D>, simplex: &mut Simplex<D>) -> Result<(), Fine<D>> {
    let (base, found) = (simplex.vertices[0].offset, *simplex);
    let mut span = Span::EMPTY;
    simplex.len = 1;
    for &vertex in &found.vertices[1..found.len] {
        if span.add(vertex.offset - base).is_some() {
            simplex.push(vertex);
        }
    }
    while simplex.len <= D::AXES {
        let across = (0..D::AXES).map(|axis| span.split(Fine::unit(axis)).0).fold(
            span.split(Fine::UP).0,
            |best: Fine<D>, next| {
                if next.length_squared() > 2.0 * best.length_squared() { next } else { best }
            },
        );
        let across = across.direction_or(Fine::UP);
        let vertex = cores.lowest(across);
        let edge = vertex.offset - base;
        if -across.dot(edge) <= PRECISION * edge.length() || span.add(edge).is_none() {
            return Err(across);
        }
        simplex.push(vertex);
    }
    Ok(())
}

/// The corners less one, in the same order.
fn without<const N: usize>(corners: &[u8], dropped: usize) -> [u8; N] {
    std::array::from_fn(|index| corners.get(index + usize::from(index >= dropped)).copied().unwrap_or(0))
}

impl<D: Dim> Polytope<D> {
    #[inline(always)]
    fn new(simplex: &Simplex<D>) -> Self {
        let corners = &simplex.vertices[..=D::AXES];
        let sum = corners.iter().fold(Fine::ZERO, |sum, vertex| sum + vertex.offset);
        let mut polytope = Self {
            vertices: [Vertex::ZERO; MAX_VERTICES],
            vertex_count: corners.len(),
            facets: [Facet { corners: [0; 3], inward: Fine::ZERO, depth: 0.0 }; MAX_FACETS],
            facet_count: corners.len(),
            interior: sum * (1.0 / corners.len() as f64),
        };
        polytope.vertices[..corners.len()].copy_from_slice(corners);
        for dropped in 0..corners.len() {
            polytope.facets[dropped] = polytope.facet(without(&[0, 1, 2, 3][..corners.len()], dropped));
        }
        polytope
    }

    fn facet(&self, corners: [u8; 3]) -> Facet<D> {
        let point = |corner: usize| self.vertices[usize::from(corners[corner])].offset;
        let mut span = Span::EMPTY;
        let has_area = (1..D::AXES).all(|corner| span.add(point(corner) - point(0)).is_some());
        let inward = span.split(span.split(self.interior - point(0)).0).0.direction_or(Fine::UP);
        Facet { corners, inward, depth: if has_area { -inward.dot(point(0)) } else { f64::INFINITY } }
    }

    fn shallowest(&self) -> Facet<D> {
        let facets = self.facets[..self.facet_count].iter();
        *facets.fold(&self.facets[0], |best, facet| if facet.depth < best.depth { facet } else { best })
    }

    /// Replaces the facets that the vertex lies beyond by a cone from their rim. Fails when full.
    fn expand(&mut self, vertex: Vertex<D>, tolerance: f64) -> Option<()> {
        let apex = self.vertex_count;
        *self.vertices.get_mut(apex)? = vertex;
        self.vertex_count += 1;
        let (mut rim, mut rim_len) = ([[0; 2]; MAX_FACETS], 0);
        for index in (0..self.facet_count).rev() {
            let facet = self.facets[index];
            if facet.inward.dot(vertex.offset) + facet.depth >= -tolerance {
                continue;
            }
            for dropped in 0..D::AXES {
                // A ridge that two removed facets share is not on the rim.
                let ridge = without(&facet.corners[..D::AXES], dropped);
                if let Some(twin) = rim[..rim_len].iter().position(|&other| other == ridge) {
                    rim_len -= 1;
                    rim[twin] = rim[rim_len];
                } else {
                    *rim.get_mut(rim_len)? = ridge;
                    rim_len += 1;
                }
            }
            self.facet_count -= 1;
            self.facets[index] = self.facets[self.facet_count];
        }
        for ridge in &rim[..rim_len] {
            let mut corners = [ridge[0], ridge[1], 0];
            corners[D::AXES - 1] = apex as u8;
            *self.facets.get_mut(self.facet_count)? = self.facet(corners);
            self.facet_count += 1;
        }
        (rim_len > 0).then_some(())
    }

    /// The point of a that makes this point of the surface. Several facets may share its plane.
    fn witness(&self, point: Fine<D>, max_depth: f64) -> Option<Fine<D>> {
        let (mut best, mut least) = (None, f64::INFINITY);
        for facet in self.facets[..self.facet_count].iter().filter(|facet| facet.depth <= max_depth) {
            // A simplex searches only the faces of its last vertex, so each takes a turn.
            for shift in 0..D::AXES {
                let vertices = std::array::from_fn(|corner| {
                    let vertex = self.vertices[usize::from(facet.corners[(corner + shift) % D::AXES])];
                    Vertex { offset: vertex.offset - point, on_a: vertex.on_a }
                });
                let mut simplex = Simplex { vertices, len: D::AXES };
                let blend = simplex.nearest();
                if blend.point.length_squared() < least {
                    (best, least) = (Some(simplex.reduce(&blend)), blend.point.length_squared());
                }
            }
        }
        best
    }
}
