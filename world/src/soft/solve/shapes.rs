//! Finding the shapes that particles may meet in a step.

use std::ops::Range;

use rockslide_broadphase::Tiers;
use rockslide_collide::{Class, Convex, Geometry};
use rockslide_core::{Aabb, Lanes, Pose, Position, Rotation, Vector, VectorOf, record};

use super::batch::{Row, index_bits};
use super::contact::Touch;
use super::plane::Plane;
use super::{Member, Setting};
use crate::soft::coupling::Mover;
use crate::soft::store::bounds_at;
use crate::{Material, ShapeProps, Space};

/// The particles that share one search of the broad phase.
pub(in crate::soft) const RUN_LEN: usize = 32;

/// A particle before a shape.
pub(super) struct Meeting<D: Space> {
    pub touch: Touch<D>,
    pub row: u32,
    pub body: u32,
    /// From the centre of mass of a body that yields.
    pub arm: Option<VectorOf<D>>,
    /// Whether they touch now or soon, on a body that may move.
    pub is_felt: bool,
}

/// A shape, seen from an origin among the particles.
struct Obstacle<'a, D: Space> {
    shape: u32,
    body: u32,
    geometry: &'a D::Geometry,
    props: &'a ShapeProps<D>,
    pose: Pose<D>,
    mover: Mover<D>,
    /// The centre of mass.
    center: VectorOf<D>,
    /// Holds it through the step.
    bounds: Aabb<D>,
}

record! {
    /// Where one particle is expected to go.
    struct Flight<D: Space> { particle: u32, start: VectorOf<D>, path: VectorOf<D>, bounds: Aabb<D> }
}

#[derive(Default)]
pub(super) struct ShapeFinder {
    shapes: Vec<u32>,
}

impl<D: Space> Setting<'_, D> {
    /// Whether a soft body collides with a shape.
    fn collides(&self, member: &Member<D>, shape: u32) -> bool {
        self.state.soft_body_meets(&member.body, shape)
    }

    fn obstacle(&self, shape: u32, origin: Position<D>) -> Obstacle<'_, D> {
        let collider = &self.state.shapes.colliders[shape];
        let mover = self.mover(collider.body);
        let position = mover.placement.position - origin;
        let pose = collider.posed(Pose { position, rotation: mover.placement.rotation });
        let bounds = collider.geometry.bounds(pose.rotation).moved_outward(pose.position);
        let turning = mover.travel.angular.length() * (collider.reach + mover.center.length());
        Obstacle {
            shape,
            body: collider.body,
            geometry: &collider.geometry,
            props: &self.state.shapes.info[shape].props,
            pose,
            center: position + mover.center,
            bounds: bounds.union(bounds.moved_outward(mover.travel.linear)).grown(turning),
            mover,
        }
    }
}

impl ShapeFinder {
    /// Reports the meetings of some particles of a member, in an order that follows from the state.
    pub fn find<D: Space>(
        &mut self,
        setting: &Setting<'_, D>,
        member: &Member<D>,
        particles: Range<usize>,
        rows: &[Row],
        report: &mut dyn FnMut(Meeting<D>),
    ) {
        let (positions, state) = (&*member.body.positions, setting.state);
        let mut flights = [Flight::<D>::default(); RUN_LEN];
        for first in particles.clone().step_by(RUN_LEN) {
            let (origin, flights) = (positions[first], &mut flights[..RUN_LEN.min(particles.end - first)]);
            let mut all = Aabb::<D>::empty();
            for (particle, flight) in (first..).zip(flights.iter_mut()) {
                let (start, path) =
                    (positions[particle] - origin, member.body.velocities[particle] * setting.dt);
                let bounds =
                    Aabb::point(start).union(Aabb::point(start + path)).grown(member.radius + member.slack);
                *flight = Flight { particle: particle as u32, start, path, bounds };
                all = all.union(bounds);
            }
            self.shapes.clear();
            let in_world = all.moved_outward(origin.rounded());
            for (bounds, tiers) in
                [(in_world, Tiers::FIXED | Tiers::RESTING), (in_world.grown(setting.farthest), Tiers::MOVING)]
            {
                state.broad_phase.overlapping(bounds, tiers, |shape| {
                    self.shapes.push(shape);
                    true
                });
            }
            self.shapes.retain(|&shape| setting.collides(member, shape));
            self.shapes.sort_unstable();
            for &shape in &self.shapes {
                let obstacle = setting.obstacle(shape, origin);
                for flight in flights.iter().filter(|flight| flight.bounds.overlaps(obstacle.bounds)) {
                    let is_held = rows[flight.particle as usize - particles.start][3] == 0.0;
                    if obstacle.mover.yields || !is_held {
                        Approach { setting, member, obstacle: &obstacle, flight }.meet(report);
                    }
                }
            }
        }
    }
}

/// The few planes of a composite that a particle comes closest to, whatever the order that they are offered in.
struct Nearest<D: Space>([Option<(f32, u32, Plane<D>)>; 8]);

impl<D: Space> Default for Nearest<D> {
    fn default() -> Self {
        Self([None; _])
    }
}

impl<D: Space> Nearest<D> {
    fn offer(&mut self, plane: Plane<D>, part: u32, closest: f32) {
        let mut carried = Some((closest, part, plane));
        for kept in &mut self.0 {
            let Some(offered) = carried else { break };
            if kept.is_none_or(|kept| (offered.0, offered.1) < (kept.0, kept.1)) {
                std::mem::swap(kept, &mut carried);
            }
        }
    }

    /// Leaves out planes that face as a closer one does.
    fn distinct(&self) -> impl Iterator<Item = (Plane<D>, u32)> {
        self.0.iter().flatten().enumerate().filter_map(|(place, &(_, part, plane))| {
            let is_like = |closer: &(f32, u32, Plane<D>)| closer.2.normal.dot(plane.normal) > 0.9999;
            (!self.0[..place].iter().flatten().any(is_like)).then_some((plane, part))
        })
    }
}

#[derive(Clone, Copy)]
struct Approach<'a, D: Space> {
    setting: &'a Setting<'a, D>,
    member: &'a Member<D>,
    obstacle: &'a Obstacle<'a, D>,
    flight: &'a Flight<D>,
}

impl<D: Space> Approach<'_, D> {
    fn meet(&self, report: &mut dyn FnMut(Meeting<D>)) {
        let &Self { setting, member, obstacle, flight } = self;
        let start = obstacle.pose.unapply(flight.start);
        let travel = obstacle.mover.travel;
        let path = obstacle.pose.rotation.unrotate(flight.path - travel.linear);
        let plane_of = |convex: &Convex<'_, D>| {
            Plane::along(convex, start, path, member.radius, 0.02 * setting.margins.slop)
        };
        match obstacle.geometry.class() {
            Class::Convex | Class::HalfSpace => {
                let flat = obstacle
                    .geometry
                    .plane_normal()
                    .map(|normal| Plane { normal, distance: normal.dot(start) });
                let plane = flat.or_else(|| obstacle.geometry.convex().map(|convex| plane_of(&convex)));
                plane.and_then(|plane| self.meeting(plane, 0)).into_iter().for_each(report);
            }
            Class::Composite => {
                let turning = D::swing(travel.angular, flight.start - obstacle.center).length();
                let around = Aabb::point(start).grown(member.radius + member.slack + turning);
                // The order of parts follows their tree, which must not steer results.
                let mut planes = Nearest::<D>::default();
                obstacle.geometry.visit_parts(around, path, &mut |part| {
                    let plane = plane_of(&part.convex);
                    if plane.normal.dot(part.front) >= 0.0 {
                        planes.offer(plane, part.index, plane.distance + plane.normal.dot(path).at_most(0.0));
                    }
                    1.0
                });
                planes.distinct().filter_map(|(plane, part)| self.meeting(plane, part)).for_each(report);
            }
        }
    }

    /// The contact with a plane in the shape's frame, if the particle may reach it.
    fn meeting(&self, plane: Plane<D>, part: u32) -> Option<Meeting<D>> {
        let &Self { setting, member, obstacle, flight } = self;
        let (normal, gap) = (obstacle.pose.rotation.rotate(plane.normal), plane.distance - member.radius);
        let path = flight.path - obstacle.mover.travel.linear;
        let closing = -normal.dot(path);
        let share = if closing > gap { gap.at_least(0.0) * closing.inverse_or_zero() } else { 0.0 };
        let arm =
            flight.start + path * share - normal * (gap - closing * share).at_least(0.0) - obstacle.center;
        let travel = obstacle.mover.travel.at(arm);
        let closest = gap + normal.dot(flight.path - travel).at_most(0.0);
        if closest > member.slack || self.is_let_through(plane) {
            return None;
        }

        let material = setting.state.shapes.material(obstacle.shape, part);
        let own = Material::<D> { friction: member.body.props.friction, ..Material::default() };
        let belt = D::surface_velocity(material.surface_velocity, obstacle.pose.rotation, normal);
        let (forgiven, recovery) = setting.forgiven(-gap);
        let row = member.first_row + flight.particle;
        let touch = Touch {
            particle: index_bits(row),
            normal,
            gap: gap + forgiven,
            closing: normal.dot(travel) * setting.share + recovery,
            grip: Vector::zero(),
            drift: travel * setting.share + belt * setting.h,
            friction: own.mixed_with(material).friction,
        };
        let is_felt = obstacle.mover.may_move && closest < setting.margins.speculative;
        Some(Meeting { touch, row, body: obstacle.body, arm: obstacle.mover.yields.then_some(arm), is_felt })
    }

    fn is_let_through(&self, plane: Plane<D>) -> bool {
        let &Self { setting, member, obstacle, flight } = self;
        if obstacle.props.has(ShapeProps::<D>::ONE_WAY)
            && (obstacle.props.faces_away(plane.normal) || plane.distance < 0.0)
        {
            return true;
        }
        // An anchor may be inside its body, and then so are the particles beside it.
        let (holds, body) = (&member.body.holds, setting.state.bodies.ids.handle(obstacle.body));
        match holds.binary_search_by_key(&flight.particle, |hold| hold.particle) {
            Ok(place) if holds[place].body == body => true,
            _ => plane.distance < 0.0 && holds.iter().any(|hold| hold.body == body),
        }
    }
}

impl<D: Space> Setting<'_, D> {
    /// Where the centre of a particle would first enter a shape that is at rest and does not yield, as a share
    /// of its path, and the normal there.
    pub fn first_wall(
        &self,
        member: &Member<D>,
        start: Position<D>,
        path: VectorOf<D>,
    ) -> Option<(f32, VectorOf<D>)> {
        let mut first = None::<(f32, u32, VectorOf<D>)>;
        self.state.broad_phase.cast(bounds_at(start), path, Tiers::FIXED | Tiers::RESTING, |shape| {
            let collider = &self.state.shapes.colliders[shape];
            if self.collides(member, shape) && !self.state.bodies.info[collider.body].props.is_dynamic() {
                let placement = self.state.bodies.placement(collider.body);
                let pose = collider
                    .posed(Pose { position: placement.position - start, rotation: placement.rotation });
                if let Some(hit) =
                    collider.geometry.ray(pose.unapply(Vector::zero()), pose.rotation.unrotate(path), 1.0)
                    && !self.state.shapes.info[shape].props.faces_away(hit.normal)
                    && first.is_none_or(|first| (hit.fraction, shape) < (first.0, first.1))
                {
                    first = Some((hit.fraction, shape, pose.rotation.rotate(hit.normal)));
                }
            }
            first.map_or(1.0, |first| first.0)
        });
        first.map(|(fraction, _, normal)| (fraction, normal))
    }
}
