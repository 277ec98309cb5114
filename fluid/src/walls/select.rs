//! Choosing, of all the planes near a particle, the few that say something of their own.

use rockslide_collide::query::Plane;
use rockslide_core::{Dim, Lanes, Position, Rotation, Vector};

use super::{BARRIER, Contact, EXPOSED, FELT, FIXED, Finder, Form, Link, Obstacle, WallSearch, is_porous};
use crate::pool::GROUP_LEN;
use crate::tuning::{
    ALIKE_PLANES, CLEARANCE, COVER_TOLERANCE, LEASH_SLACK, MAX_CONTACTS, SHIELD_THICKNESS, WALL_RANGE,
};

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

    /// How far its nearest point is behind a nearer plane.
    fn depth_behind(&self, nearer: &Self) -> f32 {
        self.nearest.distance * self.nearest.normal.dot(nearer.nearest.normal) - nearer.nearest.distance
    }
}

/// The candidates that a particle heeds.
struct Choice {
    /// The place of each, and the roles of its nearest plane.
    kept: [(usize, u8); MAX_CONTACTS],
    len: usize,
    /// The distance of the nearest that there is no room for.
    unheeded: f32,
}

impl Choice {
    /// The candidates are nearest first. Of those whose normals have a cosine above `alike`, one stands for all.
    fn new<D: Dim, S>(
        candidates: &[Candidate<D>],
        search: &WallSearch<'_, D, S>,
        (position, spacing): (D::Vector<f32>, f32),
        alike: f32,
    ) -> Self {
        let mut choice = Self { kept: [(0, 0); MAX_CONTACTS], len: 0, unheeded: f32::MAX };
        for (place, own) in candidates.iter().enumerate() {
            let nearer = || choice.kept[..choice.len].iter().map(|&(kept, _)| &candidates[kept]);
            let obstacles =
                |other: &Candidate<D>| [own, other].map(|of| &search.obstacles[of.obstacle as usize]);
            let is_one_body = |[a, b]: [&Obstacle<D>; 2]| !a.moves && !b.moves || a.movers == b.movers;
            let is_one_skin = |[a, b]: [&Obstacle<D>; 2]| matches!((a.form, b.form), (Form::Face { body: a, .. }, Form::Face { body: b, .. }) if a == b);
            let covers = |other: &Candidate<D>| {
                let tolerance = COVER_TOLERANCE * spacing;
                let slip = (own.wall_velocity - other.wall_velocity).dot(other.barrier.normal).at_least(0.0)
                    * search.time;
                (is_one_body(obstacles(other)) || is_one_skin(obstacles(other)) && slip < tolerance)
                    && own.is_behind(other.barrier, position, tolerance)
            };
            let shields = |other: &Candidate<D>| {
                own.depth_behind(other) > SHIELD_THICKNESS * spacing
                    && !is_one_body(obstacles(other))
                    && !is_one_skin(obstacles(other))
            };
            if nearer().any(covers) {
                continue;
            }
            if choice.len == MAX_CONTACTS
                || nearer().any(|other| own.nearest.normal.dot(other.nearest.normal) > alike)
            {
                choice.unheeded = own.nearest.distance.at_most(choice.unheeded);
                if choice.len == MAX_CONTACTS {
                    break;
                }
            } else {
                let is_exposed = nearer().all(|other| own.depth_behind(other) < -SHIELD_THICKNESS * spacing);
                let roles =
                    if nearer().any(shields) { 0 } else { FELT } | if is_exposed { EXPOSED } else { 0 };
                choice.kept[choice.len] = (place, roles);
                choice.len += 1;
            }
        }
        choice
    }
}

impl<D: Dim> Finder<D> {
    /// Turns the candidates of a particle into contacts.
    pub(super) fn select<S>(
        &mut self,
        search: &WallSearch<'_, D, S>,
        origin: Position<D>,
        (particle, position, spacing): (usize, D::Vector<f32>, f32),
        leash: &mut f32,
    ) {
        let mut candidates = std::mem::take(&mut self.candidates[particle % GROUP_LEN]);
        // Parts come in the order of a tree, which must not steer a result.
        candidates.sort_unstable_by(|a, b| {
            a.nearest
                .distance
                .total_cmp(&b.nearest.distance)
                .then((a.obstacle, a.part).cmp(&(b.obstacle, b.part)))
        });
        let choose = |alike: f32| Choice::new(&candidates, search, (position, spacing), alike);
        let mut choice = choose(f32::MAX);
        // Of too many, the nearest could all be on one side of a hollow.
        if choice.unheeded < WALL_RANGE * spacing {
            choice = choose(ALIKE_PLANES);
        }
        *leash = leash.at_most((choice.unheeded - CLEARANCE * spacing).at_least(0.5 * LEASH_SLACK * spacing));
        for &(place, roles) in &choice.kept[..choice.len] {
            let own = &candidates[place];
            let bulk =
                search.movers[search.obstacles[own.obstacle as usize].movers[0] as usize].bulk(spacing);
            let is_one_plane = own.barrier.normal.dot(own.nearest.normal) > 0.9999;
            let mut add =
                |plane, roles| self.add(search, origin, (particle, position), own, (plane, bulk, roles));
            if is_porous(bulk) {
                add(own.nearest, roles & FELT);
            } else if is_one_plane {
                add(own.barrier, roles | BARRIER);
            } else {
                if roles != 0 && own.nearest.distance < WALL_RANGE * spacing {
                    add(own.nearest, roles);
                }
                add(own.barrier, BARRIER);
            }
        }
        candidates.clear();
        self.candidates[particle % GROUP_LEN] = candidates;
    }

    #[inline]
    fn add<S>(
        &mut self,
        search: &WallSearch<'_, D, S>,
        origin: Position<D>,
        (particle, position): (usize, D::Vector<f32>),
        candidate: &Candidate<D>,
        (Plane { normal, distance }, bulk, roles): (Plane<D>, f32, u8),
    ) {
        let obstacle = &search.obstacles[candidate.obstacle as usize];
        let (offset, mut link) = (normal.dot(position) - distance, FIXED);
        if obstacle.moves || candidate.conveyor.length_squared() > 0.0 {
            let movers = obstacle.movers.map(|mover| &search.movers[mover as usize]);
            let is_rigid = matches!(obstacle.form, Form::Shape { .. });
            let rest_center = if is_rigid { movers[0].center - origin } else { position };
            let center =
                (0..3).fold(rest_center, |center, end| center + movers[end].shift * candidate.shares[end]);
            link = self.links.len() as u16;
            self.links.push(Link {
                contact: self.contacts.len() as u32,
                movers: obstacle.movers,
                shares: candidate.shares,
                is_rigid,
                rest_normal: movers[0].turn.unrotate(normal),
                height: offset - normal.dot(center),
                bulk,
                rest_center,
                arm: if is_rigid { position - center } else { Vector::zero() },
                conveyor: candidate.conveyor,
                velocity: candidate.wall_velocity,
                impulse: Vector::zero(),
                form_drag: 0.0,
                has_barred: false,
                grip: [0.0; 2],
            });
        }
        let (particle, friction) = (particle as u8, candidate.friction);
        self.contacts.push(Contact { particle, roles, link, normal, offset, friction, distance, slope: 0.0 });
    }
}
