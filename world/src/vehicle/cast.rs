//! Finding the ground under a wheel.

use rockslide_broadphase::Tiers;
use rockslide_collide::query::sweep;
use rockslide_collide::{Convex, Geometry};
use rockslide_core::{Aabb, Lanes, Pose, Position, Rotation, Vector};

use super::{MAX_WHEELS, WheelProps};
use crate::state::{NO_SLOT, State};
use crate::{ShapeProps, Space};

/// A surface that faces less toward the suspension than this cosine is a wall, and carries no wheel.
const LEAST_FACING: f32 = 0.2;

/// Where a wheel meets the ground. Places are measured from the origin of the chassis, in world axes.
#[derive(Clone, Copy)]
pub(super) struct Footprint<D: Space> {
    pub shape: u32,
    pub part: u32,
    pub point: D::Vector<f32>,
    pub normal: D::Vector<f32>,
    /// How far the wheel's centre is below its mount; negative beyond the bump stop.
    pub drop: f32,
}

impl<D: Space> State<D> {
    /// The ground under each wheel of a vehicle. One search of the world serves all of them.
    pub(super) fn footprints(
        &self,
        slot: u32,
        wheels: &[WheelProps<D>],
    ) -> [Option<Footprint<D>>; MAX_WHEELS] {
        let info = &self.vehicles.info[slot];
        let (chassis, is_round) = (self.bodies.placement(info.chassis), info.props.has_round_wheels != 0);
        let (up, mut bounds) = (chassis.rotation.rotate(info.props.up), Aabb::<D>::empty());
        let mut mounts = [D::Vector::<f32>::zero(); MAX_WHEELS];
        for (mount, wheel) in mounts.iter_mut().zip(wheels) {
            *mount = chassis.rotation.rotate(wheel.mount);
            let path = Aabb::point(*mount).union(Aabb::point(*mount - up * wheel.travel));
            bounds = bounds.union(path.grown(wheel.radius));
        }

        let mut found = [None::<Footprint<D>>; MAX_WHEELS];
        self.broad_phase.overlapping(bounds.moved_outward(chassis.position.rounded()), Tiers::ALL, |shape| {
            if !self.carries_wheels(info.chassis, shape) {
                return true;
            }
            let pose = self.shape_pose_from(chassis.position, shape);
            for ((best, &mount), wheel) in found.iter_mut().zip(&mounts).zip(wheels) {
                if let Some(new) = self.footprint(shape, pose, mount, up, wheel, is_round)
                    && best.is_none_or(|best| (new.drop, new.shape) < (best.drop, best.shape))
                {
                    *best = Some(new);
                }
            }
            true
        });
        found
    }

    /// Wheels meet what the first shape of their chassis would.
    fn carries_wheels(&self, chassis: u32, shape: u32) -> bool {
        let (body, own) = (self.shapes.colliders[shape].body, self.bodies.info[chassis].first_shape);
        let props = &self.shapes.info[shape].props;
        body != chassis
            && !props.has(ShapeProps::<D>::SENSOR)
            && (own == NO_SLOT
                || self.shapes.info[own].props.filter.allows(&props.filter, &self.rules.layer_matrix))
            && !self.joints.keep_apart([chassis, body])
    }

    /// The cast starts a radius short of the bump stop, so that a wheel that was driven through it recovers.
    #[inline]
    fn footprint(
        &self,
        shape: u32,
        pose: Pose<D>,
        mount: D::Vector<f32>,
        up: D::Vector<f32>,
        &WheelProps { radius, travel, .. }: &WheelProps<D>,
        is_round: bool,
    ) -> Option<Footprint<D>> {
        let (geometry, length) = (&self.shapes.colliders[shape].geometry, travel + radius);
        let down = pose.rotation.unrotate(up * -length);
        let (fraction, normal, part) = if is_round {
            let start = Pose { position: pose.unapply(mount + up * radius), rotation: Rotation::IDENTITY };
            let hit = sweep(geometry, Convex::ball(radius), start, down, self.rules.margins().slop, 1.0)?;
            (hit.fraction, hit.normal, hit.part)
        } else {
            let hit = geometry.ray(pose.unapply(mount), down, 1.0)?;
            (hit.fraction, hit.normal, hit.part)
        };
        let is_solid = !self.shapes.info[shape].props.faces_away(normal);
        let (normal, drop) = (pose.rotation.rotate(normal), (fraction * length - radius).at_most(travel));
        let point = mount - up * drop - if is_round { normal } else { up } * radius;
        (is_solid && normal.dot(up) >= LEAST_FACING).then_some(Footprint { shape, part, point, normal, drop })
    }

    /// Wakes the sleeping vehicles that have a wheel near some bounds.
    #[inline]
    pub fn wake_vehicles_around(&mut self, bounds: Aabb<D>) {
        if self.vehicles.ids.len() == 0 {
            return;
        }
        let mut near = Vec::new();
        self.broad_phase.overlapping(bounds.grown(2.0 * self.vehicles.reach), Tiers::RESTING, |shape| {
            let body = self.shapes.colliders[shape].body;
            near.extend(
                self.vehicles.of_body(body).filter(|&slot| self.has_wheel_in(slot, bounds)).map(|_| body),
            );
            true
        });
        // The order of rows is state, and that of the tree is not.
        near.sort_unstable();
        for body in near {
            if self.bodies.info[body].props.is_dynamic() {
                self.wake(body);
            }
        }
    }

    fn has_wheel_in(&self, slot: u32, bounds: Aabb<D>) -> bool {
        let info = &self.vehicles.info[slot];
        let chassis = self.bodies.placement(info.chassis);
        self.vehicles.props_of_wheels(slot).any(|wheel| {
            let middle: Position<D> = chassis
                .position
                .moved(chassis.rotation.rotate(wheel.mount - info.props.up * (0.5 * wheel.travel)));
            let around = Aabb::point(Vector::zero()).grown(0.5 * wheel.travel + wheel.radius);
            bounds.overlaps(around.moved_outward(middle.rounded()))
        })
    }
}
