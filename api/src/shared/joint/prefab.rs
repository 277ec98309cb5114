//! Bodies and the joints between them, spawned as one.

use rockslide_world::base::{BodyId, Error, JointId, Rotation as _};
use rockslide_world::{
    BodySpec, Edit, JointKind, JointSpec, Mount, Placement, Twist, checked_placement, with_default_fenv,
};

use super::super::convert::{self, Engine};
use super::super::math::{self, D, IntoPosition, IntoRotation};
use super::super::world::Apply;
use super::super::{BodyDef, ShapeDef, World};
use super::JointDef;

/// Bodies and the joints between them, such as a ragdoll or a level, laid out in a space of their own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Prefab {
    /// The bodies.
    pub bodies: Vec<BodyDef>,
    /// The joints, whose bodies are named by [`Prefab::part`].
    pub joints: Vec<JointDef>,
}

impl Prefab {
    /// An empty prefab.
    pub fn new() -> Self {
        Self::default()
    }

    /// The id that stands for the body at an index. It means nothing to a world.
    pub fn part(index: usize) -> BodyId {
        JointSpec::<D>::part(index.try_into().unwrap_or(u32::MAX))
    }

    /// Adds a body, and returns the id that stands for it in this prefab's joints.
    pub fn add_body(&mut self, def: impl Into<BodyDef>) -> BodyId {
        self.bodies.push(def.into());
        Self::part(self.bodies.len() - 1)
    }

    /// Adds a joint, and returns its index.
    pub fn add_joint(&mut self, def: impl Into<JointDef>) -> usize {
        self.joints.push(def.into());
        self.joints.len() - 1
    }
}

/// The ids of a spawned prefab, in the order of its defs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct PrefabIds {
    /// The bodies.
    pub bodies: Vec<BodyId>,
    /// The joints.
    pub joints: Vec<JointId>,
}

impl World {
    /// Spawns a prefab with its origin at a pose: all of it, or nothing if any part is refused.
    pub fn spawn_prefab(
        &mut self,
        prefab: &Prefab,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
    ) -> Result<PrefabIds, Error> {
        self.spawn_prefab_at(prefab, convert::placement(position, rotation))
    }

    fn spawn_prefab_at(&mut self, prefab: &Prefab, origin: Placement<D>) -> Result<PrefabIds, Error> {
        with_default_fenv(|| {
            let Placement { position, rotation } = self.engine.counted(checked_placement(origin))?;
            let moved =
                |point| Engine::of(position.public() + math::rotate_exactly(rotation, Engine::public(point)));
            let shapes: Vec<_> =
                prefab.bodies.iter().flat_map(|def| &def.shapes).map(ShapeDef::spec).collect();
            let mut rest = shapes.as_slice();
            let mut bodies: Vec<_> = prefab
                .bodies
                .iter()
                .map(|def| def.spec(rest.split_off(..def.shapes.len()).unwrap_or_default()))
                .collect();
            let joints = prefab.joints.iter().map(|def| with_local_frames(def.spec(), &bodies));
            let mut joints = self.engine.counted(joints.collect::<Result<Vec<_>, Error>>())?;

            for joint in joints.iter_mut().filter(|joint| joint.props.kind() == JointKind::Pulley) {
                let pulleys = &mut joint.tuning.pulleys;
                (pulleys.a, pulleys.b) = (moved(pulleys.a), moved(pulleys.b));
            }
            for BodySpec { placement, velocity, .. } in &mut bodies {
                *placement = Placement {
                    position: moved(placement.position),
                    rotation: rotation * placement.rotation,
                };
                *velocity =
                    Twist::new(rotation.rotate(velocity.linear), rotation.rotate_spin(velocity.angular));
            }
            let (bodies, joints) =
                self.engine.edit(Edit::SpawnJoined(&bodies, &joints))?.split_at(bodies.len());
            Ok(PrefabIds {
                bodies: bodies.iter().copied().map(BodyId).collect(),
                joints: joints.iter().copied().map(JointId).collect(),
            })
        })
    }
}

/// Fixes a joint's frames to its bodies while they are still in the prefab's space.
fn with_local_frames(mut joint: JointSpec<D>, bodies: &[BodySpec<'_, D>]) -> Result<JointSpec<D>, Error> {
    for (mount, id) in joint.mounts.iter_mut().zip(joint.bodies) {
        // The world refuses an id that names no part.
        if let Some(body) = bodies.get(id.0.slot as usize) {
            *mount = Mount::Local(mount.on(checked_placement(body.placement)?)?);
        }
    }
    Ok(joint)
}
