//! The point of a segment, triangle or tetrahedron that is nearest the origin.
//!
//! Everything is done by Gram-Schmidt, which holds in any dimension and, unlike determinants of dot
//! products, loses no more digits on a sliver than the sliver itself does.

use rockslide_core::Dim;

use super::fine::Fine;

/// An edge adds no direction if this share of its squared length is all that is new in it.
const FLAT: f64 = 1e-24;

/// Perpendicular directions that span the edges added so far.
#[derive(Clone, Copy)]
pub(super) struct Span<D> {
    directions: [Fine<D>; 3],
    inverse_squares: [f64; 3],
    len: usize,
}

impl<D: Dim> Span<D> {
    pub const EMPTY: Self = Self { directions: [Fine::ZERO; 3], inverse_squares: [0.0; 3], len: 0 };

    /// What is perpendicular to the span in a vector, and how much of each direction was taken out.
    #[inline(always)]
    pub fn split(&self, mut vector: Fine<D>) -> (Fine<D>, [f64; 3]) {
        let mut shares = [0.0; 3];
        for (index, share) in shares.iter_mut().enumerate().take(self.len) {
            *share = vector.dot(self.directions[index]) * self.inverse_squares[index];
            vector = vector - self.directions[index] * *share;
        }
        (vector, shares)
    }

    /// Adds an edge and returns its shares of the earlier directions, unless it lies in the span.
    #[inline(always)]
    pub fn add(&mut self, edge: Fine<D>) -> Option<[f64; 3]> {
        let (rest, shares) = self.split(edge);
        let square = rest.length_squared();
        (square > FLAT * edge.length_squared()).then(|| {
            (self.directions[self.len], self.inverse_squares[self.len]) = (rest, 1.0 / square);
            self.len += 1;
            shares
        })
    }
}

/// A point of the difference of two cores, `b - a`, with the point of a that made it.
#[derive(Clone, Copy)]
pub(super) struct Vertex<D> {
    pub offset: Fine<D>,
    pub on_a: Fine<D>,
}

impl<D: Dim> Vertex<D> {
    pub const ZERO: Self = Self { offset: Fine::ZERO, on_a: Fine::ZERO };
}

/// Up to one more vertex than there are axes.
#[derive(Clone, Copy)]
pub(super) struct Simplex<D> {
    pub vertices: [Vertex<D>; 4],
    pub len: usize,
}

/// A point of a simplex, and the weight of each vertex in it.
#[derive(Clone, Copy)]
pub(super) struct Blend<D> {
    pub point: Fine<D>,
    pub weights: [f64; 4],
}

impl<D: Dim> Simplex<D> {
    #[inline(always)]
    pub fn new(vertex: Vertex<D>) -> Self {
        Self { vertices: [vertex; 4], len: 1 }
    }

    #[inline(always)]
    pub fn push(&mut self, vertex: Vertex<D>) {
        self.vertices[self.len] = vertex;
        self.len += 1;
    }

    /// The point nearest the origin among the faces that hold the last vertex.
    #[inline]
    pub fn nearest(&self) -> Blend<D> {
        match self.len {
            1 => self.corner(0),
            2 => self.on_edge([1, 0]),
            3 => self.on_triangle([2, 1, 0]),
            _ => self.on_face([3, 2, 1, 0], |dropped| {
                self.on_triangle([[3, 1, 0], [3, 2, 0], [3, 2, 1]][dropped - 1])
            }),
        }
    }

    /// Drops the vertices without weight, and returns the blend's point on a.
    #[inline]
    pub fn reduce(&mut self, blend: &Blend<D>) -> Fine<D> {
        let (mut kept, mut on_a) = (0, Fine::ZERO);
        for index in 0..self.len {
            if blend.weights[index] > 0.0 {
                on_a = on_a + self.vertices[index].on_a * blend.weights[index];
                self.vertices[kept] = self.vertices[index];
                kept += 1;
            }
        }
        self.len = kept;
        on_a
    }

    #[inline(always)]
    fn corner(&self, index: usize) -> Blend<D> {
        let mut weights = [0.0; 4];
        weights[index] = 1.0;
        Blend { point: self.vertices[index].offset, weights }
    }

    #[inline]
    fn on_edge(&self, [last, other]: [usize; 2]) -> Blend<D> {
        match self.project([last, other]) {
            Some(blend) if blend.weights[last] <= 0.0 => self.corner(other),
            Some(blend) if blend.weights[other] > 0.0 => blend,
            _ => self.corner(last),
        }
    }

    #[inline]
    fn on_triangle(&self, face: [usize; 3]) -> Blend<D> {
        self.on_face(face, |dropped| self.on_edge([face[0], face[3 - dropped]]))
    }

    /// The origin's projection if it falls inside, or else the best of the sides that it falls beyond.
    #[inline(always)]
    fn on_face<const N: usize>(&self, face: [usize; N], without: impl Fn(usize) -> Blend<D>) -> Blend<D> {
        let projection = self.project(face);
        let weights = projection.map_or([0.0; 4], |blend| blend.weights);
        if let Some(blend) = projection
            && face.iter().all(|&index| weights[index] > 0.0)
        {
            return blend;
        }
        let mut best = self.corner(face[0]);
        for dropped in 1..N {
            if weights[face[dropped]] <= 0.0 || weights[face[0]] <= 0.0 {
                let side = without(dropped);
                if side.point.length_squared() < best.point.length_squared() {
                    best = side;
                }
            }
        }
        best
    }

    /// The origin's projection on the line, plane or space through the vertices, unless they are degenerate.
    #[inline(always)]
    pub fn project<const N: usize>(&self, face: [usize; N]) -> Option<Blend<D>> {
        let base = self.vertices[face[0]].offset;
        let (mut span, mut edge_shares) = (Span::EMPTY, [[0.0; 3]; 3]);
        for edge in 0..N - 1 {
            edge_shares[edge] = span.add(self.vertices[face[edge + 1]].offset - base)?;
        }
        let (rest, mut shares) = span.split(base);
        let (mut weights, mut base_weight) = ([0.0; 4], 1.0);
        for edge in (0..N - 1).rev() {
            let share = shares[edge];
            for earlier in 0..edge {
                shares[earlier] -= share * edge_shares[edge][earlier];
            }
            weights[face[edge + 1]] = -share;
            base_weight += share;
        }
        weights[face[0]] = base_weight;
        // The second pass takes out what cancellation left, so that a short result still points true.
        Some(Blend { point: if N > D::AXES { Fine::ZERO } else { span.split(rest).0 }, weights })
    }
}
