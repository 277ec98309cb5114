//! The part of the joints that both dimensions share.

use super::physics::{HingeDef, JointDef};

pub fn hinge(
    def: HingeDef,
    limits: Option<[f32; 2]>,
    motor: Option<[f32; 2]>,
    friction: Option<f32>,
) -> JointDef {
    let def = limits.into_iter().fold(def, |def, [low, high]| def.limits(low, high));
    let def = motor.into_iter().fold(def, |def, [speed, max_torque]| def.motor(speed, max_torque));
    friction.into_iter().fold(def, HingeDef::friction).into()
}
