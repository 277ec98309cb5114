//! Finding the particles that may meet each other in a step, through a hashed grid.

use rockslide_core::{Aabb, Lanes, Vector};

use super::batch::index_bits;
use super::contact::ParticleContact;
use super::{Context, Member};
use crate::space::Space;
use crate::systems::cells::{Cell, Cells, cell_at};
use crate::systems::soft::tuning::FARTHEST_SEARCH;

/// A particle, in the middle of the step, as seen by an observer between the two bodies.
#[derive(Clone, Copy)]
struct Spot<D: Space> {
    particle: u32,
    middle: D::Vector<f32>,
    path: D::Vector<f32>,
}

#[derive(Default)]
pub(super) struct Crowd<D: Space> {
    spots: [Vec<Spot<D>>; 2],
    /// These two hold the spots of the second body.
    grid: Cells,
    cells: Vec<Cell>,
}

impl<D: Space> Crowd<D> {
    /// Adds the pairs between two members, or within one, until there are `most`.
    pub fn find(
        &mut self,
        context: &Context<'_, D>,
        [a, b]: [&Member<D>; 2],
        particle_contacts: &mut Vec<ParticleContact<D>>,
        most: usize,
    ) {
        let (is_one, distance) = (a.slot == b.slot, a.radius + b.radius);
        let range = 1.25 * distance + context.margins.slop;
        let origin = a.body.positions[0];
        let observer = (a.velocity + b.velocity) * 0.5;
        let mut longest = 0.0;
        for (spots, (own, other)) in self.spots.iter_mut().zip([(a, b), (b, a)]) {
            let near = other.body.bounds.seen_from(origin);
            let stray = other.stray + own.stray + (own.velocity - other.velocity).length();
            let near = near.grown(range + stray * context.timing.dt);
            spots.clear();
            for (particle, (&position, &velocity)) in
                (0..).zip(own.body.positions.iter().zip(&own.body.velocities))
            {
                let start = position - origin;
                if near.overlaps(Aabb::point(start)) {
                    let path = (velocity - observer) * context.timing.dt;
                    longest = path.length_squared().at_least(longest);
                    spots.push(Spot { particle, middle: start + path * 0.5, path });
                }
            }
            if spots.is_empty() {
                return;
            }
        }

        let reach = (range + longest.sqrt()).at_most(FARTHEST_SEARCH * range);
        self.fill(reach);
        let friction = (a.body.props.friction * b.body.props.friction).sqrt();
        for spot in &self.spots[0] {
            if particle_contacts.len() >= most {
                break;
            }
            self.visit_near(spot.middle, reach, |other| {
                let (between, path) = (other.middle - spot.middle, other.path - spot.path);
                let share = (-between.dot(path) * path.length_squared().inverse_or_zero()).within(-0.5, 0.5);
                if (is_one && other.particle <= spot.particle)
                    || (between + path * share).length_squared() > range * range
                {
                    return;
                }
                // Those that are this close at rest would only fight their links.
                if is_one
                    && a.body.topology().rest_mesh.length_of([spot.particle, other.particle]) < 1.5 * distance
                {
                    return;
                }
                let offset =
                    b.body.positions[other.particle as usize] - a.body.positions[spot.particle as usize];
                let (forgiven, recovery) = context.forgiven(distance - offset.length());
                let ends =
                    [index_bits(a.first_row + spot.particle), index_bits(b.first_row + other.particle)];
                particle_contacts.push(ParticleContact {
                    ends,
                    offset,
                    distance: distance - forgiven,
                    recovery,
                    grip: Vector::zero(),
                    friction,
                });
            });
        }
        particle_contacts.truncate(most);
    }

    /// Cells are twice the reach wide, so that a search looks at two along each axis.
    fn cell_of(point: D::Vector<f32>, reach: f32) -> Cell {
        cell_at::<D>(|axis| f64::from(point.axis(axis) * (0.5 / reach)))
    }

    fn fill(&mut self, reach: f32) {
        self.cells.clear();
        self.cells.extend(self.spots[1].iter().map(|spot| Self::cell_of(spot.middle, reach)));
        self.grid.clear();
        self.grid.catch_up(self.cells.len(), 2 * self.cells.len(), |spot| self.cells[spot]);
    }

    #[inline]
    fn visit_near(&self, point: D::Vector<f32>, reach: f32, mut visit: impl FnMut(&Spot<D>)) {
        let least = Self::cell_of(point - Vector::uniform(reach), reach);
        for corner in 0..1 << D::AXES {
            let cell = std::array::from_fn(|axis| least[axis].wrapping_add(corner >> axis & 1));
            self.grid.members(cell, |spot| self.cells[spot]).for_each(|spot| visit(&self.spots[1][spot]));
        }
    }
}
