//! The loads on each piece of a structure.

use rockslide_collide::{Compound, Cut, Geometry};
use rockslide_core::{Handle, Inertia, Lanes, Pose, Rotation, Vector};
use rockslide_solver::Wrench;

use super::store::{Burden, Structure, Structures, Tally};
use super::tuning::{BLOW_TIME, CHANGE_SHARE, SLIGHT_SHARE};
use crate::check::in_effort_range;
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::systems::Explosion;

impl<D: Space> Structure<D> {
    /// The members that cannot move. A body that the game has made dynamic has none.
    pub fn anchors(&self, rigid: &Rigid<D>) -> &[u32] {
        let is_free = rigid.body_info(rigid.collider(ShapeSlot::of(self.shape)).body).props.is_dynamic();
        if is_free { &[] } else { &self.bonding.anchors }
    }

    /// The spin of its body, in the frame of its compound, and the pose of that about the body's origin.
    pub fn spin_and_pose(&self, rigid: &Rigid<D>) -> (D::Angular<f32>, Pose<D>) {
        let (shape, body) = (ShapeSlot::of(self.shape), rigid.collider(ShapeSlot::of(self.shape)).body);
        let pose = rigid.shape_pose_from(rigid.placement(body).position, shape);
        (pose.rotation.inverse().rotate_spin(rigid.velocity(body).angular), pose)
    }

    /// The sum of its loads, unless those are as they were, or too slight to break anything.
    pub fn new_tally(&self, rigid: &Rigid<D>) -> Option<Tally<D>> {
        let collider = rigid.collider(ShapeSlot::of(self.shape));
        let (extent, [force, torque]) = (collider.geometry.extent(), self.bonding.weakest);
        let whirl = rigid.body_info(collider.body).mass.mass
            * rigid.velocity(collider.body).angular.length_squared()
            * extent.outer_radius;
        let mut tally = Tally::<D> { total: whirl, moment: Vector::zero() };
        for burden in &self.burdens {
            tally.total += burden.force.length();
            tally.moment +=
                (burden.point - extent.core.center()) * (burden.force.length() / extent.outer_radius);
        }
        let borne = 0.5 * force.at_most(torque / (2.0 * extent.outer_radius));
        let change =
            (tally.total - self.solved.total).abs().at_least((tally.moment - self.solved.moment).length());
        let is_safe = tally.total < borne && self.anchors(rigid).is_empty();
        (!is_safe
            && change
                > (self.leeway.at_least(CHANGE_SHARE) * self.solved.total).at_least(SLIGHT_SHARE * borne))
        .then_some(tally)
    }

    /// Fills a list with the wrench on each member, about the middle of the compound.
    pub fn find_loads(
        &self,
        rigid: &Rigid<D>,
        compound: &Compound<D, D::Geometry>,
        loads: &mut Vec<Wrench<D>>,
    ) {
        let (members, origin, (spin, pose)) =
            (compound.members(), compound.middle(), self.spin_and_pose(rigid));
        loads.clear();
        loads.resize(members.len(), Wrench::default());
        self.burdens.iter().for_each(|burden| self.spread(rigid, compound, burden, loads));

        let (collider, density) =
            (rigid.collider(ShapeSlot::of(self.shape)), rigid.density_of(ShapeSlot::of(self.shape)));
        let (whole, sum) = (
            collider.geometry.mass_properties(),
            loads.iter().fold(Wrench::<D>::default(), |sum, &own| sum.plus(own)),
        );
        let (center, per_mass) = (whole.center - origin, (density * whole.volume).inverse_or_zero());
        // What is free yields to its loads, and each piece bears its own inertia in place of its weight.
        let (pull, turn) = match self.anchors(rigid) {
            [] => {
                let torque = (sum.angular - D::cross(center, sum.linear)) * per_mass;
                (sum.linear * -per_mass, -whole.unit_inertia.inverted().apply(torque))
            }
            _ => (
                pose.rotation
                    .unrotate(rigid.settings().gravity * rigid.body_info(collider.body).props.gravity_scale),
                Vector::zero(),
            ),
        };
        let (mut whirl, is_free) = (Wrench::<D>::default(), self.anchors(rigid).is_empty());
        let mut add_inertia =
            |pull: D::Vector<f32>, turn: D::Angular<f32>, spin: D::Angular<f32>, whirl: &mut Wrench<D>| {
                for (load, member) in loads.iter_mut().zip(members) {
                    let own = member.geometry.mass_properties();
                    let (mass, at) = (density * own.volume, member.pose.apply(own.center) - origin);
                    let flung = -D::swing(spin, D::swing(spin, at - center)) * mass;
                    let force = (pull + D::swing(turn, at - center)) * mass + flung;
                    let torque = own.unit_inertia.rotated(member.pose.rotation).apply(turn) * mass;
                    (*load, *whirl) = (
                        load.plus(Wrench::new(force, torque + D::cross(at, force))),
                        whirl.plus(Wrench::along(flung, at - center)),
                    );
                }
            };
        add_inertia(pull, turn, spin, &mut whirl);
        // A spin about a crooked axis turns the body further.
        if is_free && whirl.angular.length_squared() > 0.0 {
            let turn = -whole.unit_inertia.inverted().apply(whirl.angular * per_mass);
            add_inertia(Vector::zero(), turn, Vector::zero(), &mut whirl);
        }
    }

    /// A manifold has only the corners of its patch, so its force is shared among all members that touch there.
    fn spread(
        &self,
        rigid: &Rigid<D>,
        compound: &Compound<D, D::Geometry>,
        burden: &Burden<D>,
        loads: &mut [Wrench<D>],
    ) {
        let &Burden { other, member, point, normal, force } = burden;
        let (origin, gap, mut bearers) =
            (compound.middle(), rigid.settings().margins().speculative, Vec::new());
        let mut add = |member: u32, point: D::Vector<f32>, force| {
            loads[member as usize] = loads[member as usize].plus(Wrench::along(force, point - origin))
        };
        if !rigid.shape_ids().contains(other) {
            return add(member, point, force);
        }
        let (own, other) = (ShapeSlot::of(self.shape), ShapeSlot::of(other));
        let from = rigid.placement(rigid.collider(own).body).position;
        let pose = rigid.shape_pose_from(from, other).to(rigid.shape_pose_from(from, own));
        compound.visit_touching(&rigid.collider(other).geometry, pose, gap, &mut |index, member| {
            let middle = member.pose.apply(member.geometry.centroid());
            if (member.height(normal) - normal.dot(point)).abs() <= 2.0 * gap {
                bearers.push((
                    index,
                    middle + normal * normal.dot(point - middle),
                    member.geometry.silhouette(member.pose.rotation.unrotate(normal)),
                ));
            }
        });
        let total: f32 = bearers.iter().map(|bearer| bearer.2).sum();
        match bearers[..] {
            [_, _, ..] if total > 0.0 => {
                bearers.iter().for_each(|&(member, point, area)| add(member, point, force * (area / total)))
            }
            _ => compound.member_near(point).into_iter().for_each(|member| add(member, point, force)),
        }
    }
}

impl<D: Space> Structures<D> {
    /// Has the next step load the structures that a blast reached, piece by piece.
    pub fn shake(&mut self, rigid: &Rigid<D>, blast: &Explosion<D>, compounds: &[ShapeSlot]) {
        for &shape in compounds {
            self.renew(rigid, shape);
            let body = rigid.collider(shape).body.get();
            let found = self
                .all
                .0
                .get_mut(&body)
                .filter(|structure| structure.shape == rigid.shape_ids().handle(shape));
            let Some(structure) = found.map(std::sync::Arc::make_mut) else { continue };
            structure.burdens.extend(blast.on_members(rigid, shape).into_iter().map(
                |(member, [point, impulse])| {
                    let force = in_effort_range(impulse * (1.0 / BLOW_TIME)).capped(1e18);
                    Burden { other: Handle::default(), member, point, normal: Vector::zero(), force }
                },
            ));
            self.due.push(body);
        }
    }
}
