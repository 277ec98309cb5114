//! The rest meshes of common soft bodies. They come without masses.

use rockslide_core::error::check_range;
use rockslide_core::{Error, Vector, VectorOf, tuning};

use super::RestMesh;
use super::rest_mesh::{MAX_PARTICLES, check_particle_count};
use super::tuning::SHORTEST_LINK;
use crate::check;
use crate::space::Space;

/// Particles in rows, columns and layers.
struct Grid {
    counts: Vec<u32>,
}

impl Grid {
    fn new(name: &str, counts: &[usize]) -> Result<Self, Error> {
        counts.iter().try_for_each(|&count| check_range(name, count, 2, MAX_PARTICLES))?;
        check_particle_count(counts.iter().fold(1, |total, &count| count.saturating_mul(total)))?;
        Ok(Self { counts: counts.iter().map(|&count| count as u32).collect() })
    }

    fn axes(&self) -> std::ops::Range<usize> {
        0..self.counts.len()
    }

    fn stride(&self, axis: usize) -> u32 {
        self.counts[..axis].iter().product()
    }

    fn particles(&self) -> std::ops::Range<u32> {
        0..self.counts.iter().product()
    }

    fn place(&self, particle: u32, axis: usize) -> u32 {
        particle / self.stride(axis) % self.counts[axis]
    }

    /// The particle some places on, if there is one.
    fn ahead(&self, particle: u32, axis: usize, places: u32) -> Option<u32> {
        (self.place(particle, axis) + places < self.counts[axis])
            .then(|| particle + places * self.stride(axis))
    }

    /// The points, linked along each axis. `sides` span the grid from `corner`.
    fn rest_mesh<D: Space>(&self, corner: D::Vector<f32>, sides: &[D::Vector<f32>]) -> RestMesh<D> {
        let mut rest_mesh = RestMesh::<D>::default();
        for particle in self.particles() {
            let share = |axis: usize| self.place(particle, axis) as f32 / (self.counts[axis] - 1) as f32;
            rest_mesh.points.push(self.axes().fold(corner, |point, axis| point + sides[axis] * share(axis)));
            rest_mesh
                .links
                .extend(self.axes().filter_map(|axis| Some([particle, self.ahead(particle, axis, 1)?])));
        }
        rest_mesh
    }

    fn bends(&self) -> Vec<[u32; 4]> {
        let bend = |particle: u32, axis: usize| {
            let middle = particle + self.stride(axis);
            Some([particle, self.ahead(particle, axis, 2)?, middle, middle])
        };
        self.particles()
            .flat_map(|particle| self.axes().filter_map(move |axis| bend(particle, axis)))
            .collect()
    }

    /// Cuts each box into simplices: one at every other corner, and in 3D the one that is left in the middle.
    /// Neighbouring boxes mirror each other, so that their diagonals agree.
    fn simplices(&self) -> Vec<u32> {
        let mut simplices = Vec::new();
        for first in
            self.particles().filter(|&first| self.axes().all(|axis| self.ahead(first, axis, 1).is_some()))
        {
            let at = |corner: u32| {
                first + self.axes().map(|axis| (corner >> axis & 1) * self.stride(axis)).sum::<u32>()
            };
            let parity: u32 = self.axes().map(|axis| self.place(first, axis)).sum();
            let is_cut_off = |corner: &u32| (corner.count_ones() + parity) % 2 == 1;
            let corners = 0..1 << self.counts.len();
            for corner in corners.clone().filter(is_cut_off) {
                let start = simplices.len();
                simplices.push(at(corner));
                simplices.extend(self.axes().map(|axis| at(corner ^ 1 << axis)));
                if corner.count_ones() % 2 == 1 {
                    simplices.swap(start, start + 1);
                }
            }
            if self.counts.len() == 3 {
                simplices.extend(corners.filter(|corner| !is_cut_off(corner)).map(at));
            }
        }
        simplices
    }
}

/// Every edge of some simplices, once.
fn edges_of(simplices: &[u32], corners: usize) -> Vec<[u32; 2]> {
    let mut edges = Vec::new();
    for simplex in simplices.chunks_exact(corners) {
        for (index, &a) in simplex.iter().enumerate() {
            edges.extend(simplex[..index].iter().map(|&b| [a.min(b), a.max(b)]));
        }
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// The edges of some simplices that are not among the links, which must be sorted.
fn diagonals(simplices: &[u32], corners: usize, links: &[[u32; 2]]) -> Vec<[u32; 2]> {
    edges_of(simplices, corners).into_iter().filter(|edge| links.binary_search(edge).is_err()).collect()
}

/// A bend across each edge or corner that two faces share.
fn folds(surface: &[u32], corners: usize) -> Vec<[u32; 4]> {
    let mut hinges = Vec::new();
    for face in surface.chunks_exact(corners) {
        for tip in 0..corners {
            let [a, b] = [face[(tip + 1) % corners], face[(tip + corners - 1) % corners]];
            hinges.push(([a.min(b), a.max(b)], face[tip]));
        }
    }
    hinges.sort_unstable();
    hinges.dedup();
    let pairs = hinges.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    pairs.map(|pair| [pair[0].1, pair[1].1, pair[0].0[0], pair[0].0[1]]).collect()
}

/// The sides of a box along some axes, and its least corner if its middle is the origin.
fn centered<D: Space>(sizes: &[(usize, f32)]) -> Result<(VectorOf<D>, Vec<VectorOf<D>>), Error> {
    sizes.iter().try_for_each(|&(_, size)| check_range("size", size, 1e-5, tuning::MAX_EXTENT))?;
    let sides: Vec<_> = sizes.iter().map(|&(axis, size)| D::Vector::<f32>::unit(axis) * size).collect();
    Ok((sides.iter().fold(D::Vector::<f32>::zero(), |corner, &side| corner - side * 0.5), sides))
}

impl<D: Space> RestMesh<D> {
    fn checked(self) -> Result<Self, Error> {
        self.validate_shape().map(|()| self)
    }

    /// A line of particles from the origin.
    pub fn rope(span: D::Vector<f32>, particles: usize) -> Result<Self, Error> {
        check::length("the span of the rope", span, tuning::MAX_EXTENT)?;
        let grid = Grid::new("the number of particles", &[particles])?;
        Self { bends: grid.bends(), ..grid.rest_mesh(Vector::zero(), &[span]) }.checked()
    }

    /// A braced grid around the origin, along the first axis and the last.
    pub fn sheet([width, depth]: [f32; 2], counts: [usize; 2]) -> Result<Self, Error> {
        let grid = Grid::new("the number of columns or rows", &counts)?;
        let (corner, sides) = centered::<D>(&[(0, width), (D::AXES - 1, depth)])?;
        let (mut sheet, mut triangles) = (grid.rest_mesh(corner, &sides), grid.simplices());
        (sheet.braces, sheet.bends) = (diagonals(&triangles, 3, &sheet.links), grid.bends());
        // Triangles are faces only where there is a side to face: up.
        if D::AXES == 3 {
            triangles.chunks_exact_mut(3).for_each(|triangle| triangle.swap(0, 1));
            sheet.surface = triangles;
        }
        sheet.checked()
    }

    /// A solid box around the origin, with a count of particles for each axis.
    pub fn lattice(size: D::Vector<f32>, counts: &[usize]) -> Result<Self, Error> {
        let grid = Grid::new("the number of particles along a side", counts)?;
        let (corner, sides) =
            centered::<D>(&grid.axes().map(|axis| (axis, size.axis(axis))).collect::<Vec<_>>())?;
        let (lattice, cells) = (grid.rest_mesh(corner, &sides), grid.simplices());
        Self { braces: diagonals(&cells, D::AXES + 1, &lattice.links), cells, ..lattice }.checked()
    }

    /// A solid, linked along the edges of its cells.
    pub fn solid(points: Vec<D::Vector<f32>>, cells: Vec<u32>) -> Result<Self, Error> {
        Self { links: edges_of(&cells, D::AXES + 1), points, cells, ..Self::default() }.checked()
    }

    /// A skin, linked along the edges of its faces.
    pub fn shell(points: Vec<D::Vector<f32>>, surface: Vec<u32>) -> Result<Self, Error> {
        let mut shell =
            Self { links: edges_of(&surface, D::AXES), points, surface, ..Self::default() }.checked()?;
        let bends = folds(&shell.surface, D::AXES).into_iter();
        shell.bends = bends.filter(|&[a, b, ..]| shell.length_of([a, b]) >= SHORTEST_LINK).collect();
        Ok(shell)
    }
}
