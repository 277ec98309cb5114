//! The joint constructors that the shared tests use.

use super::*;

pub fn hinge(a: BodyId, b: BodyId, anchor: Vec2) -> HingeDef {
    HingeDef::new(a, b, anchor)
}

/// A joint that holds a point and nothing else.
pub fn pin(a: BodyId, b: BodyId, anchor: Vec2) -> HingeDef {
    HingeDef::new(a, b, anchor)
}

pub fn wheel(a: BodyId, b: BodyId, anchor: Vec2) -> WheelDef {
    WheelDef::new(a, b, anchor, Vec2::Y)
}

pub fn angle_joint(a: BodyId, b: BodyId) -> AngleDef {
    AngleDef::new(a, b)
}

pub fn ratchet(a: BodyId, b: BodyId, tooth: f32) -> RatchetDef {
    RatchetDef::new(a, b, tooth)
}

pub fn gear(a: BodyId, b: BodyId, ratio: f32) -> GearDef {
    GearDef::new(a, b, ratio)
}

/// A rack that runs along x.
pub fn rack(rack: BodyId, pinion: BodyId, center: Vec2, radius: f32) -> RackDef {
    RackDef::new(rack, pinion, center, Vec2::X, radius)
}

/// A spin or torque in the xy plane.
pub fn about_z(value: f32) -> f32 {
    value
}

pub fn z_part(spin: f32) -> f32 {
    spin
}

/// A rotation in the xy plane.
pub fn turned_by(angle: f32) -> f32 {
    angle
}

/// A vector with as many of these components as there are axes.
pub fn any_vector([x, y, _]: [f32; 3]) -> Vec2 {
    Vec2::new(x, y)
}

/// The same for a spin.
pub fn any_spin([_, _, z]: [f32; 3]) -> f32 {
    z
}

/// The kinds that only this dimension has.
pub fn own_kinds(a: BodyId, b: BodyId, anchor: Vec2) -> Vec<JointDef> {
    // In 3D a pinion with no joint of its own can tip over, and then has no angle.
    vec![rack(a, b, anchor, 0.3).into()]
}
