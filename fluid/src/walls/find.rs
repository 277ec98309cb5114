//! Finding the planes that the particles of a block may meet in a round.

use rockslide_collide::query::Plane;
use rockslide_collide::{Class, Convex, Core, Geometry};
use rockslide_core::{Aabb, Dim, Lanes, Pose, Position, Rotation, Vector};

use super::select::Candidate;
use super::vessels::Rider;
use super::{Contact, Form, Link, Obstacle, Surroundings, Walls};
use crate::material::Mixture;
use crate::mover::Mover;
use crate::pool::{BLOCK_LEN, GROUP_LEN, Group, Motion};
use crate::refill;
use crate::sites::Outline;
use crate::tree::squared_gap;
use crate::tuning::{CLEARANCE, LEASH_SLACK, WALL_RANGE};

/// A worker's scratch.
#[derive(Default)]
pub(crate) struct Finder<D: Dim> {
    placed: Vec<Placed<D>>,
    pub(super) candidates: [Vec<Candidate<D>>; GROUP_LEN],
    pub(super) contacts: Vec<Contact<D>>,
    pub(super) links: Vec<Link<D>>,
}

/// An obstacle as it is now, in the frame of a zone.
#[derive(Clone, Copy)]
struct Placed<D: Dim> {
    obstacle: u32,
    pose: Pose<D>,
    /// Those of a face. For a shape, its mover's centre.
    corners: [D::Vector<f32>; 3],
    bounds: Aabb<D>,
    /// No point of it is faster.
    speed: f32,
}

/// What the searches of all blocks share.
pub(crate) struct WallSearch<'a, D: Dim, S> {
    pub surroundings: &'a S,
    pub obstacles: &'a [Obstacle<D>],
    pub movers: &'a [Mover<D>],
    pub origins: &'a [Position<D>],
    pub mixture: Mixture<'a, D>,
    /// The length of the round.
    pub time: f32,
    /// The speed that a particle may gain in it.
    pub gain: f32,
    /// Whether particles keep their velocities. If not they stand still.
    pub is_flowing: bool,
}

/// The particles of one group before one obstacle.
struct Approach<'a, D: Dim, S> {
    search: &'a WallSearch<'a, D, S>,
    placed: &'a Placed<D>,
    motions: &'a [Motion<D>],
    first: usize,
    /// Those of the block.
    riders: &'a [Rider<D>],
    /// A ball that holds them.
    center: D::Vector<f32>,
    radius: f32,
    /// Parts that are farther from a particle do not matter.
    range: f32,
    candidates: &'a mut [Vec<Candidate<D>>; GROUP_LEN],
}

impl<D: Dim, S: Surroundings<D>> WallSearch<'_, D, S> {
    fn place(&self, index: u32, origin: Position<D>) -> Placed<D> {
        let obstacle = &self.obstacles[index as usize];
        let movers = obstacle.movers.map(|mover| &self.movers[mover as usize]);
        let corners = movers.map(|mover| mover.pose_from(origin).position);
        let speed_of = |mover: &Mover<D>| {
            let speed = if self.is_flowing {
                mover.speed_within(self.time)
            } else {
                mover.velocity.greatest_within(mover.reach)
            };
            speed + if mover.yields { self.gain } else { 0.0 }
        };
        let (pose, bounds, speed) = match obstacle.form {
            Form::Shape { shape, pose } => {
                let pose = movers[0].pose_from(origin) * pose;
                let bounds =
                    self.surroundings.geometry(shape).bounds(pose.rotation).moved_outward(pose.position);
                (pose, bounds, speed_of(movers[0]))
            }
            Form::Face { radius, .. } => {
                let speed = movers.iter().fold(0.0, |speed, mover| speed_of(mover).at_least(speed));
                (Pose::identity(), Core::<D>::Triangle(corners).bounds().grown(radius), speed)
            }
        };
        Placed { obstacle: index, pose, corners, bounds, speed }
    }

    /// Finds the contacts of the block that starts at row `first`, and sets its leashes.
    pub fn run(
        &self,
        (first, motions): (usize, &[Motion<D>]),
        walls: &mut Walls<D>,
        (groups, outlines, leashes): (&[Group], &[Outline<D>], &mut [f32]),
        finder: &mut Finder<D>,
    ) {
        let widest = self.mixture.table.iter().fold(0.0, |widest, own| own.spacing.at_least(widest));
        let mut placed = std::mem::take(&mut finder.placed);
        let mut zone = None;
        finder.contacts.clear();
        finder.links.clear();
        for (number, group) in groups.iter().enumerate() {
            let origin = self.origins[usize::from(group.zone)];
            if zone.replace(group.zone) != Some(group.zone) {
                placed.clear();
                placed.extend(walls.near.iter().map(|&obstacle| self.place(obstacle, origin)));
            }
            let at = number * GROUP_LEN;
            let motions = &motions[at..][..group.len.into()];
            let Outline { bounds, speed, .. } = outlines[number];
            let own_speed = if self.is_flowing { speed + self.gain } else { 0.0 };

            let leash_at = |speed: f32| speed * self.time + LEASH_SLACK * widest;
            let range_at = |speed: f32, wall: f32| {
                (leash_at(speed) + wall * self.time + CLEARANCE * widest).at_least(WALL_RANGE * widest)
            };
            // A wall that strikes a particle sends it toward other walls.
            let striking = placed
                .iter()
                .filter(|wall| wall.bounds.overlaps(bounds.grown(range_at(own_speed, wall.speed))));
            let speed = striking
                .fold(own_speed, |speed, wall| (1.25 * self.speed_within(wall, bounds)).at_least(speed));
            leashes[at..][..GROUP_LEN].fill(leash_at(speed));

            for wall in &placed {
                if wall.bounds.overlaps(bounds.grown(range_at(speed, wall.speed))) {
                    let mut approach = Approach {
                        search: self,
                        placed: wall,
                        motions,
                        first: first + at,
                        riders: &walls.riders,
                        center: bounds.center(),
                        radius: bounds.half_extents().length(),
                        range: range_at(speed, self.speed_within(wall, bounds)),
                        candidates: &mut finder.candidates,
                    };
                    approach.meet_parts();
                }
            }

            for (member, motion) in motions.iter().enumerate() {
                if !finder.candidates[member].is_empty() {
                    let spacing = self.mixture.of(first + at + member).spacing;
                    let particle = (at + member, motion.position, spacing);
                    finder.select(self, origin, particle, &mut leashes[at + member]);
                }
            }
        }
        finder.placed = placed;
        walls.groups =
            finder.contacts.iter().fold(0, |bits, own| bits | 1 << (usize::from(own.particle) / GROUP_LEN));
        refill(&mut walls.contacts, &finder.contacts);
        refill(&mut walls.links, &finder.links);
    }

    /// A bound on the speed of a wall as it passes some bounds.
    fn speed_within(&self, wall: &Placed<D>, bounds: Aabb<D>) -> f32 {
        let obstacle = &self.obstacles[wall.obstacle as usize];
        let Mover { reach, velocity, .. } = self.movers[obstacle.movers[0] as usize];
        let arm = (bounds.center() - wall.corners[0]).length() + bounds.half_extents().length();
        let spin = velocity.angular.length();
        (wall.speed - spin * (reach - arm).at_least(0.0)).at_least(spin * arm.at_most(reach))
    }
}

impl<D: Dim, S: Surroundings<D>> Approach<'_, D, S> {
    fn meet_parts(&mut self) {
        let (pose, corners) = (self.placed.pose, self.placed.corners);
        let obstacle = &self.search.obstacles[self.placed.obstacle as usize];
        let geometry = match obstacle.form {
            Form::Shape { shape, .. } => self.search.surroundings.geometry(shape),
            Form::Face { radius, .. } => {
                let is_flat = obstacle.movers[1] == obstacle.movers[2];
                let core =
                    if is_flat { Core::Segment([corners[0], corners[1]]) } else { Core::Triangle(corners) };
                return self.meet(Ok(&Convex { core, radius }), Pose::identity(), 0, Vector::zero());
            }
        };
        if let Class::Convex | Class::HalfSpace = geometry.class() {
            let convex = geometry.convex();
            let form = convex.as_ref().ok_or_else(|| geometry.plane_normal().unwrap_or(Vector::unit(1)));
            return self.meet(form, Pose::identity(), 0, Vector::zero());
        }
        // Spray is far apart, and the parts between its particles are no concern of theirs.
        let (all, first) = (self.motions, self.first);
        let len = if self.radius > 4.0 * self.range { 1 } else { GROUP_LEN };
        for (number, some) in all.chunks(len).enumerate() {
            let around = some
                .iter()
                .fold(Aabb::<D>::empty(), |all, own| all.union(Aabb::point(pose.unapply(own.position))));
            (self.motions, self.first) = (some, first + number * len);
            (self.center, self.radius) = (pose.apply(around.center()), around.half_extents().length());
            let around = around.grown(self.range);
            geometry.visit_parts(around, Vector::zero(), &mut |part| {
                // The search gives at least those that meet the bounds, and how many more must not matter.
                if part.convex.core.bounds().grown(part.convex.radius).overlaps(around) {
                    self.meet(Ok(&part.convex), Pose::identity(), part.index, part.front);
                }
                1.0
            });
            if let Some(compound) = geometry.compound() {
                compound.visit(around, Vector::zero(), &mut |part, member| {
                    if let Some(convex) = member.geometry.convex() {
                        self.meet(Ok(&convex), member.pose, part, Vector::zero());
                    }
                    1.0
                });
            }
        }
    }

    /// Offers each particle that is in range its planes on one part: a convex one, or a half-space by its normal.
    fn meet(
        &mut self,
        form: Result<&Convex<'_, D>, D::Vector<f32>>,
        within: Pose<D>,
        part: u32,
        front: D::Vector<f32>,
    ) {
        let Self { search, placed, range, .. } = *self;
        let (pose, obstacle) = (placed.pose * within, &search.obstacles[placed.obstacle as usize]);
        let nearest_to = |point: D::Vector<f32>| match form {
            Ok(convex) => Plane::nearest(convex, point),
            Err(normal) => Plane { normal, distance: normal.dot(point) },
        };
        // The whole part is behind the plane that is nearest the group's centre.
        let bound = nearest_to(pose.unapply(self.center));
        if bound.distance > range + self.radius {
            return;
        }
        let outward = pose.rotation.rotate(bound.normal);
        let hull = form.ok().and_then(|convex| match convex.core {
            Core::Segment([a, b]) => Some(([a, b, b].map(|corner| pose.apply(corner)), convex.radius)),
            Core::Triangle(corners) => Some((corners.map(|corner| pose.apply(corner)), convex.radius)),
            _ => None,
        });
        let around = hull.map(|(corners, radius)| (Core::<D>::Triangle(corners).bounds(), radius + range));
        for (row, motion) in (self.first..).zip(self.motions) {
            let is_far = |(bounds, reach): (Aabb<D>, f32)| {
                squared_gap(bounds, Aabb::point(motion.position)) > reach * reach
            };
            if bound.distance + outward.dot(motion.position - self.center) > range
                || around.is_some_and(is_far)
            {
                continue;
            }
            let rider = self.riders.binary_search_by_key(&((row % BLOCK_LEN) as u8), |rider| rider.particle);
            if rider.is_ok_and(|place| obstacle.is_outside(self.riders[place].vessel, search.movers)) {
                continue;
            }
            let start = pose.unapply(motion.position);
            let nearest = nearest_to(start);
            if nearest.distance > range || nearest.normal.dot(front) < 0.0 {
                continue;
            }
            let normal = within.rotation.rotate(nearest.normal);
            let Some(surface) = search.surroundings.surface(
                &obstacle.form,
                part,
                search.mixture.kind(row),
                normal,
                nearest.distance,
            ) else {
                continue;
            };
            let movers = obstacle.movers.map(|mover| &search.movers[mover as usize]);
            let (shares, wall_velocity) = match obstacle.form {
                Form::Shape { .. } => {
                    ([1.0, 0.0, 0.0], movers[0].velocity.at(motion.position - placed.corners[0]))
                }
                Form::Face { .. } => {
                    let shares = barycentric::<D>(placed.corners, motion.position);
                    (
                        shares,
                        (0..3).fold(D::Vector::<f32>::zero(), |sum, end| {
                            sum + movers[end].velocity.linear * shares[end]
                        }),
                    )
                }
            };
            let velocity = if search.is_flowing { motion.velocity } else { Vector::zero() };
            let path = pose.rotation.unrotate((velocity - wall_velocity) * search.time);
            let clearance = CLEARANCE * search.mixture.of(row).spacing;
            let barrier = match form {
                Ok(convex) if nearest.distance + nearest.normal.dot(path) < clearance => {
                    Plane::along(convex, start, path, clearance, 0.01 * clearance)
                }
                _ => nearest,
            };
            let [nearest, barrier] =
                [nearest, barrier].map(|plane| Plane { normal: pose.rotation.rotate(plane.normal), ..plane });
            self.candidates[row % GROUP_LEN].push(Candidate {
                obstacle: placed.obstacle,
                part,
                nearest,
                barrier,
                hull,
                shares,
                friction: surface.friction,
                conveyor: placed.pose.rotation.rotate(surface.velocity),
                wall_velocity,
            });
        }
    }
}

/// The weights of a triangle's corners in a point of it that is near a given one. The last two may be the same.
fn barycentric<D: Dim>([a, b, c]: [D::Vector<f32>; 3], point: D::Vector<f32>) -> [f32; 3] {
    let area = D::cross(b - a, c - a);
    if area.length_squared() <= 1e-12 * (b - a).length_squared() * (c - a).length_squared() {
        let along = ((point - a).dot(b - a) * (b - a).length_squared().inverse_or_zero()).within(0.0, 1.0);
        return [1.0 - along, along, 0.0];
    }
    let weights =
        [[b, c], [c, a], [a, b]].map(|[from, to]| D::cross(to - from, point - from).dot(area).at_least(0.0));
    let total = weights[0] + weights[1] + weights[2];
    if total > f32::MIN_POSITIVE { weights.map(|weight| weight / total) } else { [1.0, 0.0, 0.0] }
}
