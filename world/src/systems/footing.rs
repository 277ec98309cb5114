//! The ground under a foot or a wheel.

use rockslide_core::{Handle, Pose, Position, Vector, tuning};

use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};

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
