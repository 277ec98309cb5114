//! The ground under a foot or a wheel.

use rockslide_core::{Handle, Lanes, Pose, Position, Vector, tuning};
use rockslide_solver::{Wheel, intervals_to_bear};

use crate::rigid::{Rigid, StepPort};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};
use crate::tuning::{BRACING_MARGIN, MAX_BURDEN};

/// The velocity of a surface at a point: that of its body, and that of a conveyor.
pub fn surface_motion<D: Space>(
    rigid: &Rigid<D>,
    shape: ShapeSlot,
    part: u32,
    point: Position<D>,
    normal: D::Vector<f32>,
) -> [D::Vector<f32>; 2] {
    let (body, material) = (rigid.collider(shape).body, rigid.material(shape, part));
    let carried = rigid.row(body).map_or(Vector::zero(), |row| {
        let awake = rigid.awake_bodies();
        awake.velocities[row].at(point - awake.positions[row] - awake.inverse_masses[row].center)
    });
    if material.surface_velocity.length_squared() == 0.0 {
        return [carried, Vector::zero()];
    }
    let Pose { rotation, .. } = rigid.shape_pose_from(point, shape);
    [carried, D::surface_velocity(material.surface_velocity, rotation, normal)]
}

/// The share of its forces that a foot or wheel which carries this mass puts on a body. All of them would fire a loose
/// pebble through the floor.
pub fn bearing<D: Space>(rigid: &Rigid<D>, ground: BodySlot, carried: f32) -> f32 {
    if rigid.has_joints(ground) {
        1.0
    } else {
        (MAX_BURDEN * rigid.body_info(ground).mass.mass / carried).at_most(1.0)
    }
}

/// Adds the rows of a foot or wheel, and asks for the substeps in which light ground passes their load on to its own
/// contacts and joints.
pub fn add_rows<D: Space>(rigid: &mut StepPort<'_, D>, [ground, body]: [BodySlot; 2], rows: Wheel<D>) {
    rigid.add_wheel([ground, body], rows);
    if let Some(row) = rigid.row(ground).filter(|&row| rigid.awake_bodies().is_dynamic[row] != 0) {
        let [own, whole] = [ground, body].map(|body| rigid.body_info(body).mass.mass);
        let [_, most] = rigid.awake_bodies().paces[row].affordable_intervals();
        let intervals = intervals_to_bear(BRACING_MARGIN * rows.bearing * whole / own, most);
        if intervals > rigid.settings().substeps {
            rigid.couple(row, intervals);
        }
    }
}

/// Whether a remembered point of contact is in range, and names its shape's body unless the shape is gone.
pub fn is_sound_footing<D: Space>(
    rigid: &Rigid<D>,
    shape: Handle,
    body: Handle,
    point: Position<D>,
    normal: D::Vector<f32>,
) -> bool {
    (0..D::AXES).all(|axis| point.axis(axis).abs() <= 2.0 * tuning::MAX_POSITION)
        && normal.length() <= 1.1
        && (live_body_of(rigid, shape).is_none_or(|own| rigid.body_ids().handle(own) == body))
}

fn live_body_of<D: Space>(rigid: &Rigid<D>, shape: Handle) -> Option<BodySlot> {
    rigid.shape_ids().contains(shape).then(|| rigid.collider(ShapeSlot::of(shape)).body)
}
