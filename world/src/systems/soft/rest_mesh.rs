//! What a soft body is made of.

use std::fmt::Display;

use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::{Error, Lanes, Vector, VectorOf, tuning};

use super::tuning::{FLATTEST_CELL, SHORTEST_LINK};
use crate::check;
use crate::space::{Edges, Space, determinant, edges};
use crate::store::state;

/// The most particles of one body.
pub(super) const MAX_PARTICLES: usize = 1 << 22;
/// The most indices in each of its lists.
const MAX_INDICES: usize = 1 << 27;

state! {
    /// A soft body's particles at rest, and what joins them. See the façade's `SoftBodyDef`.
    #[derive(Debug)]
    #[allow(missing_docs)]
    pub struct RestMesh<D> {
        pub points: Vec<VectorOf<D>>,
        pub masses: Vec<f32>,
        pub links: Vec<[u32; 2]>,
        pub braces: Vec<[u32; 2]>,
        pub bends: Vec<[u32; 4]>,
        /// The corners of each cell: one more than there are axes.
        pub cells: Vec<u32>,
        /// The corners of each face: as many as there are axes.
        pub surface: Vec<u32>,
    }
}

pub(super) fn check_particle_count(count: usize) -> Result<(), Error> {
    if count > MAX_PARTICLES {
        return Err(limit("the number of particles", count, format_args!("at most {MAX_PARTICLES}")));
    }
    check_range("the number of particles", count, 1, MAX_PARTICLES)
}

/// Refuses the first item that fails a check, under its name and number.
pub(super) fn check_each<T: Copy>(
    name: &str,
    items: &[T],
    check: impl Fn(&str, T) -> Result<(), Error>,
) -> Result<(), Error> {
    let first_bad = items.iter().position(|&item| check(name, item).is_err());
    first_bad.map_or(Ok(()), |number| check(&format!("{name} {number}"), items[number]))
}

/// Refuses a list that does not have one item for each particle.
pub(super) fn check_one_each(name: &str, len: usize, particles: usize) -> Result<(), Error> {
    if len == particles {
        return Ok(());
    }
    Err(invalid(format_args!("the number of {name}"), len, format_args!("{particles}, one for each point")))
}

impl<D: Space> RestMesh<D> {
    pub(super) fn point(&self, particle: u32) -> VectorOf<D> {
        self.points[particle as usize]
    }

    pub(super) fn each_cell(&self) -> std::slice::ChunksExact<'_, u32> {
        self.cells.chunks_exact(D::AXES + 1)
    }

    pub(super) fn edges_of(&self, cell: &[u32]) -> Edges<D> {
        edges::<D>(|edge| self.point(cell[edge + 1]) - self.point(cell[0]))
    }

    pub(super) fn length_of(&self, [a, b]: [u32; 2]) -> f32 {
        (self.point(b) - self.point(a)).length()
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.validate_shape()?;
        check_one_each("masses", self.masses.len(), self.points.len())?;
        let [lightest, heaviest] = tuning::MASS_RANGE;
        check_each("the mass of particle", &self.masses, |name, mass| {
            check_range(name, mass, lightest, heaviest)
        })
    }

    /// Cells and faces come first: links are often made from them, and share their faults.
    pub(super) fn validate_shape(&self) -> Result<(), Error> {
        check_particle_count(self.points.len())?;
        check_each("point", &self.points, |name, point| check::each_axis(name, point, tuning::MAX_EXTENT))?;
        self.check_list(D::CELL, &self.cells, D::AXES + 1, "not flat", |cell| {
            let edges = self.edges_of(cell);
            let longest = edges.iter().fold(0.0, |longest, edge| edge.length().at_least(longest));
            determinant::<D>(edges).abs() > (0..D::AXES).fold(FLATTEST_CELL, |size, _| size * longest)
        })?;
        let are_apart = |a: u32, b: u32| self.length_of([a, b]) >= SHORTEST_LINK;
        let all_apart =
            |ends: &[u32]| (0..ends.len()).all(|end| are_apart(ends[end], ends[(end + 1) % ends.len()]));
        let apart = "between points that are apart";
        self.check_list(D::FACE, &self.surface, D::AXES, apart, all_apart)?;
        self.check_list("link", self.links.as_flattened(), 2, apart, all_apart)?;
        self.check_list("brace", self.braces.as_flattened(), 2, apart, all_apart)?;
        let allowed = "two points that are apart, then one or two others";
        self.check_list("bend", self.bends.as_flattened(), 4, allowed, |bend| {
            are_apart(bend[0], bend[1]) && bend[2..].iter().all(|other| !bend[..2].contains(other))
        })
    }

    fn check_list(
        &self,
        name: &str,
        indices: &[u32],
        stride: usize,
        allowed: &str,
        is_sound: impl Fn(&[u32]) -> bool,
    ) -> Result<(), Error> {
        if indices.len() > MAX_INDICES {
            let most = format_args!("at most {}", MAX_INDICES / stride);
            return Err(limit(format_args!("the {name} count"), indices.len() / stride, most));
        }
        let count = self.points.len();
        for (number, item) in indices.chunks(stride).enumerate() {
            let refuse = |allowed: &dyn Display| {
                Err(invalid(format_args!("{name} {number}"), format_args!("{item:?}"), allowed))
            };
            if item.len() < stride || item.iter().any(|&index| index as usize >= count) {
                return refuse(&format_args!("made of indices below {count}, the number of points"));
            } else if !is_sound(item) {
                return refuse(&allowed);
            }
        }
        Ok(())
    }
}
