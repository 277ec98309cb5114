//! Choosing, of all the planes near a particle, the few that say something of their own.

use rockslide_collide::query::Plane;
use rockslide_core::{Dim, Lanes, Position, Rotation, Vector};

use super::{Contact, FIXED, Finder, Form, Link, WallSearch};
use crate::pool::GROUP_LEN;
use crate::tuning::{CLEARANCE, COVER_TOLERANCE, LEASH_SLACK, MAX_CONTACTS, SUPPORT, WALL_RANGE};

/// A part of an obstacle, as one particle sees it.
#[derive(Clone, Copy)]
pub(super) struct Candidate<D: Dim> {
    pub obstacle: u32,
    pub part: u32,
    /// The plane that gives density.
    pub nearest: Plane<D>,
    /// The plane that hinders the particle's path least.
    pub barrier: Plane<D>,
    /// The corners and the radius of a link or triangle.
    pub hull: Option<([D::Vector<f32>; 3], f32)>,
    pub shares: [f32; 3],
    pub friction: f32,
    pub conveyor: D::Vector<f32>,
    pub wall_velocity: D::Vector<f32>,
}

impl<D: Dim> Candidate<D> {
    /// Whether a particle that stays before a plane cannot reach this part.
    fn is_behind(&self, plane: Plane<D>, position: D::Vector<f32>, tolerance: f32) -> bool {
        let is_parallel = self.barrier.normal.dot(plane.normal) > 0.999_99
            && self.barrier.distance >= plane.distance - tolerance;
        is_parallel
            || self.hull.is_some_and(|(corners, radius)| {
                corners
                    .iter()
                    .all(|&corner| plane.normal.dot(corner - position) + plane.distance + radius <= tolerance)
            })
    }

    /// The share of its density that a nearer plane has not given already: how far its nearest point is before that plane,
    /// over how far the particle is. That is one in a square corner, and zero across a seam or an outer edge.
    fn exposure(&self, nearer: Plane<D>, spacing: f32) -> f32 {
        let depth = self.nearest.distance * self.nearest.normal.dot(nearer.normal);
        ((nearer.distance - depth) / nearer.distance.at_least(0.1 * spacing)).within(0.0, 1.0)
    }
}

impl<D: Dim> Finder<D> {
    /// Turns the candidates of a particle into contacts, and returns the normal of the wall that it lies on, if any.
    pub(super) fn select<S>(
        &mut self,
        search: &WallSearch<'_, D, S>,
        origin: Position<D>,
        (particle, position, spacing): (usize, D::Vector<f32>, f32),
        leash: &mut f32,
    ) -> Option<D::Vector<f32>> {
        let mut candidates = std::mem::take(&mut self.candidates[particle % GROUP_LEN]);
        // Parts come in the order of a tree, which must not steer a result.
        candidates.sort_unstable_by(|a, b| {
            a.nearest
                .distance
                .total_cmp(&b.nearest.distance)
                .then((a.obstacle, a.part).cmp(&(b.obstacle, b.part)))
        });
        let (mut kept, mut weights, mut len) = ([0; MAX_CONTACTS], [0.0_f32; MAX_CONTACTS], 0);
        for (number, own) in candidates.iter().enumerate() {
            let nearer = kept[..len].iter().map(|&kept| &candidates[kept]);
            let covers = |other: &Candidate<D>| {
                let tolerance = COVER_TOLERANCE * spacing;
                let slip = (own.wall_velocity - other.wall_velocity).dot(other.barrier.normal).at_least(0.0)
                    * search.time;
                let [a, b] = [own, other].map(|candidate| &search.obstacles[candidate.obstacle as usize]);
                let is_one_body = !a.moves && !b.moves || a.movers == b.movers;
                let is_one_skin = matches!((a.form, b.form), (Form::Face { body: a, .. }, Form::Face { body: b, .. }) if a == b);
                (is_one_body || is_one_skin && slip < tolerance)
                    && own.is_behind(other.barrier, position, tolerance)
            };
            if nearer.clone().any(covers) {
                continue;
            }
            if len == MAX_CONTACTS {
                *leash = leash.at_most(
                    (own.nearest.distance - CLEARANCE * spacing).at_least(0.5 * LEASH_SLACK * spacing),
                );
                break;
            }
            // What is out of reach of the density now may come within it.
            weights[len] =
                nearer.fold(1.0, |weight, other| own.exposure(other.nearest, spacing).at_most(weight));
            if len > 0 && weights[len] > 0.0 {
                // In a blunt corner, two planes that are equally near weigh the same. Otherwise each would push the
                // particle over to the other, for ever.
                let bend = 1.0 - own.nearest.normal.dot(candidates[kept[0]].nearest.normal);
                let evenness = (weights[len] * bend.inverse_or_zero()).within(0.0, 1.0);
                let shared = 0.5 * evenness * (weights[0] - weights[len]).at_least(0.0);
                (weights[0], weights[len]) = (weights[0] - shared, weights[len] + shared);
            }
            (kept[len], len) = (number, len + 1);
        }
        for (own, weight) in kept[..len].iter().map(|&kept| &candidates[kept]).zip(weights) {
            let is_one_plane = own.barrier.normal.dot(own.nearest.normal) > 0.9999;
            if !is_one_plane && weight > 0.0 && own.nearest.distance < WALL_RANGE * spacing {
                self.add(search, origin, (particle, position), own, (own.nearest, weight, false));
            }
            self.add(
                search,
                origin,
                (particle, position),
                own,
                (own.barrier, if is_one_plane { weight } else { 0.0 }, true),
            );
        }
        let nearest =
            candidates.first().map(|first| first.nearest).filter(|plane| plane.distance < SUPPORT * spacing);
        candidates.clear();
        self.candidates[particle % GROUP_LEN] = candidates;
        nearest.map(|plane| plane.normal)
    }

    #[inline]
    fn add<S>(
        &mut self,
        search: &WallSearch<'_, D, S>,
        origin: Position<D>,
        (particle, position): (usize, D::Vector<f32>),
        candidate: &Candidate<D>,
        (Plane { normal, distance }, weight, is_barrier): (Plane<D>, f32, bool),
    ) {
        let obstacle = &search.obstacles[candidate.obstacle as usize];
        let (offset, mut link) = (normal.dot(position) - distance, FIXED);
        if obstacle.moves || candidate.conveyor.length_squared() > 0.0 {
            let movers = obstacle.movers.map(|mover| &search.movers[mover as usize]);
            let is_rigid = matches!(obstacle.form, Form::Shape { .. });
            let rest_center = if is_rigid { movers[0].center - origin } else { position };
            let center =
                (0..3).fold(rest_center, |center, end| center + movers[end].shift * candidate.shares[end]);
            link = self.links.len() as u32;
            self.links.push(Link {
                contact: self.contacts.len() as u32,
                movers: obstacle.movers,
                shares: candidate.shares,
                is_rigid,
                rest_normal: movers[0].turn.unrotate(normal),
                height: offset - normal.dot(center),
                rest_center,
                arm: if is_rigid { position - center } else { Vector::zero() },
                conveyor: candidate.conveyor,
                velocity: candidate.wall_velocity,
                impulse: Vector::zero(),
                grip: [0.0; 2],
            });
        }
        let (particle, friction) = (particle as u8, candidate.friction);
        self.contacts.push(Contact {
            particle,
            is_barrier,
            link,
            normal,
            offset,
            weight,
            friction,
            distance,
            slope: 0.0,
        });
    }
}
