//! Finding the shapes that particles may meet in a step.

use std::ops::Range;

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::Plane;
use rockslide_collide::{Class, Convex, Geometry};
use rockslide_core::{Aabb, Lanes, Pose, Position, Rotation, Vector, VectorOf, record};
use rockslide_solver::Twist;

use super::batch::index_bits;
use super::contact::PlaneContact;
use super::{Context, Member};
use crate::rigid::{Material, Rigid, ShapeProps};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};
use crate::systems::soft::coupling::{MovingBody, soft_body_meets};

/// The particles that share one search of the broad phase.
pub(in crate::systems::soft) const RUN_LEN: usize = 32;

/// A particle before a shape.
pub(super) struct ShapeContact<D: Space> {
    pub touch: PlaneContact<D>,
    pub row: u32,
    pub body: BodySlot,
    /// From the centre of mass of a body that yields.
    pub arm: Option<VectorOf<D>>,
    /// Whether they touch now or soon, on a body that may move.
    pub is_felt: bool,
}

/// A shape, seen from an origin among the particles.
struct Obstacle<'a, D: Space> {
    shape: ShapeSlot,
    body: BodySlot,
    geometry: &'a D::Geometry,
    props: &'a ShapeProps<D>,
    pose: Pose<D>,
    moving_body: MovingBody<D>,
    /// From its body to that body's proxy.
    lead: Twist<D>,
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
    shapes: Vec<ShapeSlot>,
}

impl<D: Space> Context<'_, D> {
    fn obstacle(&self, shape: ShapeSlot, origin: Position<D>) -> Obstacle<'_, D> {
        let collider = self.rigid.collider(shape);
        let moving_body = self.moving_body(collider.body);
        let position = moving_body.placement.position - origin;
        let pose = collider.posed(Pose { position, rotation: moving_body.placement.rotation });
        let bounds = collider.geometry.bounds(pose.rotation).moved_outward(pose.position);
        let turning =
            moving_body.delta_pose.angular.length() * (collider.reach + moving_body.center.length());
        Obstacle {
            shape,
            body: collider.body,
            geometry: &collider.geometry,
            props: self.rigid.shape_props(shape),
            pose,
            lead: if moving_body.yields { self.load_on(collider.body).lead } else { Twist::default() },
            center: position + moving_body.center,
            bounds: bounds.union(bounds.moved_outward(moving_body.delta_pose.linear)).grown(turning),
            moving_body,
        }
    }
}

impl ShapeFinder {
    /// Reports the contacts of some particles of a member, in an order that follows from the state.
    pub fn find<D: Space>(
        &mut self,
        context: &Context<'_, D>,
        member: &Member<D>,
        particles: Range<usize>,
        report: &mut dyn FnMut(ShapeContact<D>),
    ) {
        let (positions, rigid) = (&*member.body.positions, context.rigid);
        let mut flights = [Flight::<D>::default(); RUN_LEN];
        for first in particles.clone().step_by(RUN_LEN) {
            let (origin, flights) = (positions[first], &mut flights[..RUN_LEN.min(particles.end - first)]);
            let mut all = Aabb::<D>::empty();
            for (particle, flight) in (first..).zip(flights.iter_mut()) {
                let (start, path) =
                    (positions[particle] - origin, member.body.velocities[particle] * context.timing.dt);
                let bounds =
                    Aabb::point(start).union(Aabb::point(start + path)).grown(member.radius + member.slack);
                *flight = Flight { particle: particle as u32, start, path, bounds };
                all = all.union(bounds);
            }
            self.shapes.clear();
            let in_world = WorldBox::at(origin, all);
            for (bounds, tiers) in
                [(in_world, Tiers::FIXED | Tiers::RESTING), (in_world.grown(context.farthest), Tiers::MOVING)]
            {
                rigid.overlapping(bounds, tiers, |shape| {
                    self.shapes.push(shape);
                    true
                });
            }
            self.shapes.retain(|&shape| soft_body_meets(rigid, &member.body, shape));
            Slot::sort(&mut self.shapes);
            let mut rooms = [member.room_for_shape_contacts(); RUN_LEN];
            for &shape in &self.shapes {
                let obstacle = context.obstacle(shape, origin);
                let near = flights
                    .iter()
                    .zip(&mut rooms)
                    .filter(|(flight, _)| flight.bounds.overlaps(obstacle.bounds));
                for (flight, room) in near {
                    let approach = Approach { context, member, obstacle: &obstacle, flight };
                    // What cannot yield would win against a hold, and tear the particle off it.
                    let is_held = || {
                        member.body.holds.binary_search_by_key(&flight.particle, |hold| hold.particle).is_ok()
                    };
                    if obstacle.moving_body.yields && *room > 0 {
                        approach.meet(&mut |contact| {
                            *room = room.saturating_sub(1);
                            report(contact);
                        });
                    } else if !obstacle.moving_body.yields && !is_held() {
                        approach.meet(report);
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
    context: &'a Context<'a, D>,
    member: &'a Member<D>,
    obstacle: &'a Obstacle<'a, D>,
    flight: &'a Flight<D>,
}

impl<D: Space> Approach<'_, D> {
    fn meet(&self, report: &mut dyn FnMut(ShapeContact<D>)) {
        let &Self { context, member, obstacle, flight } = self;
        let start = obstacle.pose.unapply(flight.start);
        let delta_pose = obstacle.moving_body.delta_pose;
        let path = obstacle.pose.rotation.unrotate(flight.path - delta_pose.linear);
        let plane_of = |convex: &Convex<'_, D>| {
            Plane::along(convex, start, path, member.radius, 0.02 * context.margins.slop)
        };
        match obstacle.geometry.class() {
            Class::Convex | Class::HalfSpace => {
                let flat = obstacle
                    .geometry
                    .plane_normal()
                    .map(|normal| Plane { normal, distance: normal.dot(start) });
                let plane = flat.or_else(|| obstacle.geometry.convex().map(|convex| plane_of(&convex)));
                plane.and_then(|plane| self.contact(plane, 0)).into_iter().for_each(report);
            }
            Class::Composite | Class::Compound => {
                let turning = D::swing(delta_pose.angular, flight.start - obstacle.center).length();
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
                if let Some(compound) = obstacle.geometry.compound() {
                    compound.visit(around, path, &mut |part, own| {
                        let (start, way) = (own.pose.unapply(start), own.pose.rotation.unrotate(path));
                        if let Some(convex) = own.geometry.convex() {
                            let plane = Plane::<D>::along(
                                &convex,
                                start,
                                way,
                                member.radius,
                                0.02 * context.margins.slop,
                            );
                            let closest = plane.distance + plane.normal.dot(way).at_most(0.0);
                            planes.offer(
                                Plane { normal: own.pose.rotation.rotate(plane.normal), ..plane },
                                part,
                                closest,
                            );
                        }
                        1.0
                    });
                }
                planes.distinct().filter_map(|(plane, part)| self.contact(plane, part)).for_each(report);
            }
        }
    }

    /// The contact with a plane in the shape's frame, if the particle may reach it.
    fn contact(&self, plane: Plane<D>, part: u32) -> Option<ShapeContact<D>> {
        let &Self { context, member, obstacle, flight } = self;
        let (normal, gap) = (obstacle.pose.rotation.rotate(plane.normal), plane.distance - member.radius);
        let path = flight.path - obstacle.moving_body.delta_pose.linear;
        let closing = -normal.dot(path);
        let share = if closing > gap { gap.at_least(0.0) * closing.inverse_or_zero() } else { 0.0 };
        let arm =
            flight.start + path * share - normal * (gap - closing * share).at_least(0.0) - obstacle.center;
        let delta_pose = obstacle.moving_body.delta_pose.at(arm);
        let closest = gap + normal.dot(flight.path - delta_pose).at_most(0.0);
        if closest > member.slack || self.is_let_through(plane) {
            return None;
        }

        let material = context.rigid.material(obstacle.shape, part);
        let own = Material::<D> { friction: member.body.props.friction, ..Material::default() };
        let belt = D::surface_velocity(material.surface_velocity, obstacle.pose.rotation, normal);
        // A pass over the contacts of one proxy leaves each an overlap of up to its lead. That is no old error.
        let lead = obstacle.lead.at(arm);
        let (forgiven, recovery) =
            context.forgiven(normal.dot(lead) - gap - obstacle.lead.greatest_within(arm.length()));
        let row = member.first_row + flight.particle;
        let touch = PlaneContact {
            particle: index_bits(row),
            normal,
            gap: gap + forgiven,
            closing: normal.dot(delta_pose) * context.timing.share + recovery,
            grip: -lead,
            drift: delta_pose * context.timing.share + belt * context.timing.h,
            friction: own.mixed_with(material).friction,
        };
        let is_felt = obstacle.moving_body.may_move && closest < context.margins.speculative;
        Some(ShapeContact {
            touch,
            row,
            body: obstacle.body,
            arm: obstacle.moving_body.yields.then_some(arm),
            is_felt,
        })
    }

    fn is_let_through(&self, plane: Plane<D>) -> bool {
        let &Self { context, member, obstacle, flight } = self;
        if obstacle.props.has(ShapeProps::<D>::ONE_WAY)
            && (obstacle.props.faces_away(plane.normal) || plane.distance < 0.0)
        {
            return true;
        }
        // An anchor may be inside its body, and then so are the particles beside it.
        let (holds, body) = (&member.body.holds, context.rigid.body_ids().handle(obstacle.body));
        match holds.binary_search_by_key(&flight.particle, |hold| hold.particle) {
            Ok(place) if holds[place].body == body => true,
            _ => plane.distance < 0.0 && holds.iter().any(|hold| hold.body == body),
        }
    }
}

impl<D: Space> Member<D> {
    /// Where the centre of a particle would first enter a shape that is at rest and does not yield, as a share
    /// of its path, and the normal there.
    pub(super) fn first_wall(
        &self,
        rigid: &Rigid<D>,
        start: Position<D>,
        path: VectorOf<D>,
    ) -> Option<(f32, VectorOf<D>)> {
        let mut first = None::<(f32, ShapeSlot, VectorOf<D>)>;
        rigid.cast(WorldBox::point(start), path, Tiers::FIXED | Tiers::RESTING, |shape| {
            let collider = rigid.collider(shape);
            if soft_body_meets(rigid, &self.body, shape) && !rigid.body_info(collider.body).props.is_dynamic()
            {
                let placement = rigid.placement(collider.body);
                let pose = collider
                    .posed(Pose { position: placement.position - start, rotation: placement.rotation });
                if let Some(hit) =
                    collider.geometry.ray(pose.unapply(Vector::zero()), pose.rotation.unrotate(path), 1.0)
                    && !rigid.shape_props(shape).faces_away(hit.normal)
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
