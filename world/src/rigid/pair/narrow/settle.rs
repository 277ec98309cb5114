//! Giving a pair the manifolds that were found for it.

use rockslide_core::{Manifold, ManifoldPoint, Rotation, Vector};
use rockslide_solver::{Tag, Twist};

use super::{Block, Departure};
use crate::rigid::pair::contacts::Colliding;
use crate::rigid::pair::glancing::Glance;
use crate::rigid::pair::table::ROOM;
use crate::rigid::pair::{Key, Pairs};
use crate::space::Space;
use crate::store::BodySlot;
use crate::tuning::{LEAVING_GAP, SLIGHT_SWERVE_SLOPS, STEADY_MASS_RATIO};

impl<D: Space> Block<'_, D> {
    /// How the bodies' origins move over the step, in the frame of body a. None if these manifolds are already pressed.
    #[inline]
    fn approach(&self, index: usize, manifolds: &[Manifold<D>]) -> Option<[Twist<D>; 2]> {
        let (world, bodies) = (self.world, self.body_indices[index]);
        let is_pressed = |point: &ManifoldPoint<D>| point.separation < 0.4 * world.margins.slop;
        if self.keys[index].has(Key::TOUCHING) && manifolds.iter().flat_map(Manifold::points).any(is_pressed)
        {
            return None;
        }
        let back = world.frames.of(bodies[0]).rotation.inverse();
        Some(bodies.map(|body| {
            body.row().map_or_else(Twist::default, |row| {
                let (velocity, center) =
                    (world.velocities[row as usize], world.inverse_masses[row as usize].center);
                Twist::new(back.rotate(velocity.at(-center)), back.rotate_spin(velocity.angular))
                    .scaled(world.horizon)
            })
        }))
    }

    /// How a large, heavy body's surface swerves toward a small one as it turns, unless that is too little to matter.
    ///
    /// A contact keeps its normal through a step. So the load of a fast drum would go straight on, into the wall.
    #[inline]
    fn swerve(
        &self,
        index: usize,
        colliding: &Colliding<'_, D>,
        manifolds: &[Manifold<D>],
    ) -> Option<D::Vector<f32>> {
        let (world, [a, b]) = (self.world, colliding.colliders);
        if manifolds.is_empty() || a.curved && a.reach < 2.0 * a.inner_radius || a.reach < 2.0 * b.reach {
            return None;
        }
        let [Some(row_a), Some(row_b)] = self.body_indices[index].map(|body| body.row()) else { return None };
        let [mass_a, mass_b] = [row_a, row_b].map(|row| &world.inverse_masses[row as usize]);
        if mass_a.inverse.greatest() * STEADY_MASS_RATIO > mass_b.inverse.greatest() {
            return None;
        }
        let [of_a, of_b] = [row_a, row_b].map(|row| world.velocities[row as usize]);
        let [frame_a, frame_b] = self.body_indices[index].map(|body| *world.frames.of(body));
        let arm = frame_a.offset_to(frame_b) + (mass_b.center - mass_a.center);
        // A rider's velocity is along the chord of the last step. Turning it on makes its next chord exact to third order.
        let (velocity, surface) = (of_b.linear - of_a.linear, D::swing(of_a.angular, arm));
        let passing = velocity + D::swing(of_a.angular, velocity) * (2.0 / 3.0 * world.dt) - surface * 0.5;
        let [swerve, approach] = [D::swing(of_a.angular, passing) * world.dt, surface - velocity]
            .map(|vector| frame_a.rotation.unrotate(vector));
        // An impact is over before the surface has swerved.
        let least = SLIGHT_SWERVE_SLOPS * world.margins.slop / world.dt;
        let closes = |manifold: &Manifold<D>| {
            let normal = a.pose.rotation.rotate(manifold.normal);
            let is_riding = self.keys[index].has(Key::TOUCHING) || normal.dot(approach) < normal.dot(swerve);
            is_riding && normal.dot(swerve) > least
        };
        (colliding.lead.is_none() && manifolds.iter().any(closes)).then_some(swerve)
    }

    /// Settles a pair that is not yet touching as it will be at its impact. Returns whether that makes a difference.
    #[inline]
    pub(super) fn settle_glance(
        &mut self,
        index: usize,
        colliding: &Colliding<'_, D>,
        manifold: &Manifold<D>,
        scratch: &mut D::Scratch,
    ) -> bool {
        let Some(motions) = self.approach(index, std::slice::from_ref(manifold)) else { return false };
        match colliding.glance_convex(manifold, motions, self.world.simd, scratch) {
            None => return false,
            Some(Glance::Soon) => self.settle(index, colliding, std::slice::from_ref(manifold), 0.0),
            Some(Glance::Miss) => self.settle(index, colliding, &[], 0.0),
            Some(Glance::Hit(manifold, lead)) => {
                let lead = self.body_indices[index][0].row().map(|_| lead);
                self.settle(index, &Colliding { lead, ..*colliding }, &[manifold], 0.0);
            }
        }
        self.recycling[index].slack = -1.0;
        true
    }

    pub(super) fn settle_composite(
        &mut self,
        index: usize,
        colliding: &Colliding<'_, D>,
        [manifolds, later]: [&mut Vec<Manifold<D>>; 2],
        scratch: &mut D::Scratch,
    ) {
        let ([a, b], shape) = (colliding.colliders, self.keys[index].shapes[0]);
        let shapes = colliding.shapes;
        let material_of = |part: u32| shapes.material_number(shape, part);
        let mut gap = D::collide_composite(
            colliding.margins,
            &a.geometry,
            &b.geometry,
            colliding.shape_pose(),
            &material_of,
            manifolds,
            scratch,
        );
        if self.keys[index].has(Key::ONE_WAY) {
            gap = self.let_through(index, colliding, manifolds, gap);
            return self.settle(index, colliding, manifolds, gap);
        }
        let mut is_passing = false;
        if let Some(motions) = self.approach(index, manifolds) {
            manifolds.retain_mut(|manifold| {
                let glance = colliding.glance_composite(manifold, motions, &material_of, (later, scratch));
                is_passing |= glance.is_some();
                if let Some(Glance::Hit(at_impact, _)) = glance {
                    *manifold = at_impact;
                }
                !matches!(glance, Some(Glance::Miss))
            });
        }
        self.settle(index, colliding, manifolds, if is_passing { 0.0 } else { gap });
        if is_passing {
            self.recycling[index].slack = -1.0;
        }
    }

    /// Removes the manifolds that a one-way shape lets through, and returns the gap that is left.
    pub(super) fn let_through(
        &mut self,
        index: usize,
        colliding: &Colliding<'_, D>,
        manifolds: &mut Vec<Manifold<D>>,
        gap: f32,
    ) -> f32 {
        let (key, found) = (&mut self.keys[index], manifolds.len());
        manifolds.retain(|manifold| !colliding.passes_through(key, manifold));
        let is_passing = manifolds.len() < found || (found == 0 && gap == 0.0 && key.has(Key::PASSING));
        key.flags = if is_passing { key.flags | Key::PASSING } else { key.flags & !Key::PASSING };
        if found > 0 { 0.0 } else { gap }
    }

    /// Gives a pair these manifolds: in place if its table suits them, and as a departure otherwise.
    #[inline]
    pub(super) fn settle(
        &mut self,
        index: usize,
        colliding: &Colliding<'_, D>,
        manifolds: &[Manifold<D>],
        gap: f32,
    ) {
        let colliding = &Colliding { swerve: self.swerve(index, colliding, manifolds), ..*colliding };
        let (key, changes, outflow) = (&mut self.keys[index], &mut *self.changes, &mut *self.outflow);
        self.recycling[index].slack =
            if colliding.swerve.is_some() { -1.0 } else { colliding.slack(!manifolds.is_empty(), gap) };
        let room = index * ROOM[self.table]..(index + 1) * ROOM[self.table];
        let (tags, contacts) = (&mut self.tags[room.clone()], &mut self.contacts[room]);
        let first = outflow.tags.len();

        if manifolds.is_empty() {
            if key.has(Key::TOUCHING) {
                changes.separated.push(*key);
                key.flags &= !(Key::TOUCHING | Key::REPORTED);
            }
            if tags.is_empty() {
                return;
            }
            changes.changed_tags |= tags[0].is_used();
            tags.fill(Tag::default());
            if gap < LEAVING_GAP * colliding.margins.speculative {
                return;
            }
        } else {
            for (place, dynamic) in self.body_indices[index].into_iter().zip(Key::DYNAMIC) {
                let resting = place.resting_slot().map(BodySlot::new);
                changes.woken.extend(resting.filter(|_| key.has(dynamic) && !key.has(Key::DUE)));
            }
            if let ([manifold], [tag], [contact]) = (manifolds, &mut *tags, &mut *contacts) {
                let old = *tag;
                colliding.renew(key, manifold, tag, contact);
                changes.changed_tags |= *tag != old;
                return;
            }
            let (old, mut taken) = (&contacts[..tags.iter().take_while(|tag| tag.is_used()).count()], 0);
            for manifold in manifolds {
                let place = if old.is_empty() { None } else { colliding.predecessor(manifold, old, taken) };
                taken |= place.map_or(0, |place| 1 << place);
                let (mut tag, mut contact) =
                    place.map_or_else(Default::default, |place| (tags[place], old[place]));
                colliding.renew(key, manifold, &mut tag, &mut contact);
                outflow.tags.push(tag);
                outflow.contacts.push(contact);
            }
            if Pairs::<D>::table_for(manifolds.len()) == self.table {
                contacts[..manifolds.len()].copy_from_slice(&outflow.contacts[first..]);
                outflow.contacts.truncate(first);
                let renewed = outflow.tags.drain(first..).chain(std::iter::repeat(Tag::default()));
                for (tag, renewed) in tags.iter_mut().zip(renewed) {
                    changes.changed_tags |= std::mem::replace(tag, renewed) != renewed;
                }
                return;
            }
        }
        let contacts = Some(first as u32..outflow.tags.len() as u32);
        self.departures.push(Departure { index, contacts });
    }
}
