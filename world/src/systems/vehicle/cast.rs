//! Finding the ground under a wheel.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::sweep;
use rockslide_collide::{Convex, Geometry};
use rockslide_core::{Aabb, Lanes, Pose, Position, Rotation, Vector};

use super::layout::Station;
use super::tuning::MIN_FACING;
use super::{VehicleSlot, Vehicles, WheelProps};
use crate::rigid::{Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};

/// Where a wheel meets the ground. Places are measured from the origin of the chassis, in world axes.
#[derive(Clone, Copy)]
pub(super) struct Footprint<D: Space> {
    pub shape: ShapeSlot,
    pub part: u32,
    pub point: D::Vector<f32>,
    pub normal: D::Vector<f32>,
    /// How far the wheel's centre is below its mount; negative beyond the bump stop.
    pub drop: f32,
}

impl<D: Space> Vehicles<D> {
    /// Finds the ground under each wheel of a vehicle. One search of the world serves all of them.
    pub(super) fn find_footprints(
        &self,
        rigid: &Rigid<D>,
        slot: VehicleSlot,
        dt: f32,
        stations: &mut [Station<D>],
    ) {
        let (info, wheels) = (&self.info[slot], self.props_of_wheels(slot));
        let (chassis, is_round) = (rigid.placement(info.chassis), info.props.has_round_wheels != 0);
        let (up, mut bounds) = (chassis.rotation.rotate(info.props.up), Aabb::<D>::empty());
        for (station, wheel) in stations.iter_mut().zip(wheels) {
            let mount = chassis.rotation.rotate(wheel.mount);
            station.path =
                Aabb::point(mount).union(Aabb::point(mount - up * wheel.travel)).grown(wheel.radius);
            (station.mount, bounds) = (mount, bounds.union(station.path));
        }

        rigid.overlapping(WorldBox::at(chassis.position, bounds), Tiers::ALL, |shape| {
            if !carries_wheels(rigid, info.chassis, shape) {
                return true;
            }
            let pose = rigid.shape_pose_from(chassis.position, shape);
            let near = rigid.fat_box(shape).seen_from(chassis.position);
            for (Station { footprint: best, mount, path, .. }, wheel) in stations.iter_mut().zip(wheels) {
                if near.overlaps(*path)
                    && let Some(new) = footprint(rigid, shape, pose, *mount, up, wheel, is_round)
                    && best.is_none_or(|best| (new.drop, new.shape) < (best.drop, best.shape))
                {
                    *best = Some(new);
                    if is_round {
                        let ground = rigid.velocity(rigid.collider(shape).body).linear;
                        let way = (rigid.velocity(info.chassis).linear - ground) * dt;
                        let way = way - up * up.dot(way);
                        let ahead = || footprint(rigid, shape, pose, *mount + way, up, wheel, true);
                        *best = Some(Footprint {
                            normal: chord_normal(&new, up, way, rigid.settings().margins().slop, ahead),
                            ..new
                        });
                    }
                }
            }
            true
        });
    }

    /// Wakes the sleeping vehicles that have a wheel near some bounds.
    #[inline]
    pub(super) fn wake_around(&mut self, rigid: &mut Port<'_, D>, bounds: WorldBox<D>) {
        if self.ids.len() == 0 {
            return;
        }
        let mut near = Vec::new();
        rigid.overlapping(bounds.grown(2.0 * self.reach), Tiers::RESTING, |shape| {
            let body = rigid.collider(shape).body;
            near.extend(
                self.of_body(body).filter(|&slot| self.has_wheel_in(rigid, slot, bounds)).map(|_| body),
            );
            true
        });
        // The order of rows is state, and that of the tree is not.
        Slot::sort(&mut near);
        for body in near {
            if rigid.body_info(body).props.is_dynamic() {
                rigid.wake(body);
            }
        }
    }

    fn has_wheel_in(&self, rigid: &Rigid<D>, slot: VehicleSlot, bounds: WorldBox<D>) -> bool {
        let info = &self.info[slot];
        let chassis = rigid.placement(info.chassis);
        self.props_of_wheels(slot).iter().any(|wheel| {
            let middle: Position<D> = chassis
                .position
                .moved(chassis.rotation.rotate(wheel.mount - info.props.up * (0.5 * wheel.travel)));
            let around = Aabb::point(Vector::zero()).grown(0.5 * wheel.travel + wheel.radius);
            bounds.overlaps(WorldBox::at(middle, around))
        })
    }
}

/// Wheels meet what the first shape of their chassis would.
fn carries_wheels<D: Space>(rigid: &Rigid<D>, chassis: BodySlot, shape: ShapeSlot) -> bool {
    let (body, own) = (rigid.collider(shape).body, rigid.body_info(chassis).first_shape);
    let props = rigid.shape_props(shape);
    body != chassis
        && props.is_solid()
        && (own == ShapeSlot::NONE
            || rigid.shape_props(own).filter.allows(&props.filter, &rigid.settings().layer_matrix))
        && !rigid.are_kept_apart([chassis, body])
}

/// The cast starts a radius short of the bump stop, so that a wheel that was driven through it recovers.
#[inline]
fn footprint<D: Space>(
    rigid: &Rigid<D>,
    shape: ShapeSlot,
    pose: Pose<D>,
    mount: D::Vector<f32>,
    up: D::Vector<f32>,
    &WheelProps { radius, travel, .. }: &WheelProps<D>,
    is_round: bool,
) -> Option<Footprint<D>> {
    let (geometry, length) = (&rigid.collider(shape).geometry, travel + radius);
    let down = pose.rotation.unrotate(up * -length);
    let (fraction, normal, part) = if is_round {
        let start = Pose { position: pose.unapply(mount + up * radius), rotation: Rotation::IDENTITY };
        let hit = sweep(geometry, Convex::ball(radius), start, down, rigid.settings().margins().slop, 1.0)?;
        (hit.fraction, hit.normal, hit.part)
    } else {
        let hit = geometry.ray(pose.unapply(mount), down, 1.0)?;
        (hit.fraction, hit.normal, hit.part)
    };
    let is_solid = !rigid.shape_props(shape).faces_away(normal);
    let (normal, drop) = (pose.rotation.rotate(normal), (fraction * length - radius).at_most(travel));
    let point = mount - up * drop - if is_round { normal } else { up } * radius;
    (is_solid && normal.dot(up) >= MIN_FACING).then_some(Footprint { shape, part, point, normal, drop })
}

/// The normal of the ground under a ball as that rolls some way. The solver takes the ground for a plane through the step, and
/// the tangent at the edge of a kerb would be a ramp far higher than the kerb.
fn chord_normal<D: Space>(
    here: &Footprint<D>,
    up: D::Vector<f32>,
    way: D::Vector<f32>,
    slop: f32,
    ahead: impl Fn() -> Option<Footprint<D>>,
) -> D::Vector<f32> {
    let (normal, facing) = (here.normal, here.normal.dot(up));
    let promised = -normal.dot(way) / facing;
    if promised <= slop {
        return normal;
    }
    let rise = ahead().map_or(0.0, |ahead| here.drop - ahead.drop).within(0.0, promised);
    (normal + way * ((promised - rise) * facing / way.length_squared())).direction_or(up)
}
