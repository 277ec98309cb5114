//! The components of a character.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;

use super::body::values;
use super::engine::CharacterDef;
use super::math::Vector;
use super::{CollisionLayers, PhysicsTracked};

/// Makes an entity an upright capsule that walks, climbs steps, rides platforms and falls. It needs no body and no collider.
///
/// Its `Transform` is the capsule's centre. The game may turn that as it likes, and its scale is ignored.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform, Walk, CharacterState, PhysicsTracked)]
pub struct CharacterController {
    /// That of the capsule.
    pub radius: f32,
    /// That of the capsule, with its caps.
    pub height: f32,
    /// The gap that it keeps to everything.
    pub skin: f32,
    /// The highest step that it climbs.
    pub step_height: f32,
    /// The steepest ground that it walks on, in radians.
    pub max_slope: f32,
    /// How far the ground may drop away before it is in the air.
    pub snap_distance: f32,
    /// What it weighs on things with.
    pub mass: f32,
}

/// A person of 1.8 m and 80 kg.
impl Default for CharacterController {
    fn default() -> Self {
        Self::of(CharacterDef::default())
    }
}

impl CharacterController {
    /// The default one in a world with other units, or of another size.
    pub fn scaled(factor: f32) -> Self {
        Self::of(CharacterDef::default().scaled(factor))
    }

    fn of(
        CharacterDef { radius, height, skin, step_height, max_slope, snap_distance, mass, .. }: CharacterDef,
    ) -> Self {
        Self { radius, height, skin, step_height, max_slope, snap_distance, mass }
    }

    pub(super) fn onto(self, def: CharacterDef, layers: CollisionLayers) -> CharacterDef {
        let def = def.radius(self.radius).height(self.height).skin(self.skin).step_height(self.step_height);
        let def = def.max_slope(self.max_slope).snap_distance(self.snap_distance).mass(self.mass);
        def.category(layers.memberships).mask(layers.filters)
    }
}

values! {
    /// The velocity at which a character walks, relative to its ground.
    ///
    /// An upward part is one jump at that speed if it stands on something. The next step takes that part away, so in `Update`
    /// write only the level parts in frames with no jump, or they may overwrite one.
    Walk(Vector) = Vector::ZERO;
}

/// What became of a character in the last step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// Whether it stands on something.
    pub is_grounded: bool,
    /// The collider that it stands on.
    pub ground: Option<Entity>,
    /// The direction out of that, or zero.
    pub ground_normal: Vector,
    /// How it really moved.
    pub velocity: Vector,
}
