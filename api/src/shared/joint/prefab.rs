//! Bodies and the joints between them, spawned as one.

use rockslide_world::base::error::check_range;
use rockslide_world::base::{BodyId, Error, JointId, Pose, Rotation as _};
use rockslide_world::{
    BodySpec, Edit, JointKind, JointSpec, Mount, Placement, Twist, checked_placement, with_default_fenv,
};

use super::super::convert::{self, Engine};
use super::super::math::{self, D, IntoPosition, IntoRotation, IntoVector};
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

    /// Drives the joints of a spawned prefab to a pose, such as a frame of an animation, by the end of the next step.
    ///
    /// `pose` has a position and a rotation for each of the prefab's bodies, in any one space, and `dt` is the length of
    /// that step. Call it before each step: the drives keep pace with the change since the last call. Each joint has
    /// at most `max_effort`, so zero lets the figure go limp. Nothing holds the figure as a whole; a [`ServoDef`] can.
    ///
    /// It replaces the springs of hinges, balls, six-axis joints, sliders, grooves and angle joints. Other kinds are
    /// left alone, as are joints that are gone.
    ///
    /// [`ServoDef`]: super::ServoDef
    pub fn drive_prefab(
        &mut self,
        ids: &PrefabIds,
        pose: &[(impl IntoVector + Copy, impl IntoRotation + Copy)],
        max_effort: f32,
        dt: f32,
    ) -> Result<(), Error> {
        let pose_of = |part: usize| Pose::<D> {
            position: convert::vector(pose[part].0),
            rotation: Engine::of(pose[part].1.into_rotation()),
        };
        with_default_fenv(|| self.drive_to_pose(ids, (pose.len(), &pose_of), max_effort, dt))
    }

    fn drive_to_pose(
        &mut self,
        ids: &PrefabIds,
        (len, pose_of): (usize, &dyn Fn(usize) -> Pose<D>),
        max_effort: f32,
        dt: f32,
    ) -> Result<(), Error> {
        let checked = |part: usize| {
            let Pose { position, rotation } = pose_of(part);
            let origin = rockslide_world::base::Position::default();
            Ok(Pose {
                position,
                rotation: checked_placement(Placement::<D> { position: origin.moved(position), rotation })?
                    .rotation,
            })
        };
        self.engine.counted(check_range("the number of poses", len, ids.bodies.len(), ids.bodies.len()))?;
        self.engine.counted(check_range("max_effort", max_effort, 0.0, f32::INFINITY))?;
        self.engine.counted(check_range("dt", dt, f32::MIN_POSITIVE, f32::MAX))?;
        self.engine.counted((0..len).try_for_each(|part| checked(part).map(drop)))?;
        // All are checked before any is changed.
        for applies in [false, true] {
            // Joints mostly come in the order of their bodies, so each search starts where the last one ended.
            let mut last = 0;
            for &id in &ids.joints {
                let Some(joint) = self.contains(id).then(|| self.engine.joint(id)).transpose()? else {
                    continue;
                };
                let parts = joint.bodies().map(|body| {
                    let mut outward =
                        (0..len).flat_map(|offset| [last + offset, last.wrapping_sub(offset + 1)]);
                    outward.find(|&part| ids.bodies.get(part) == Some(&body))
                });
                let [Some(a), Some(b)] = parts else { continue };
                last = b;
                match joint.driven_to([checked(a)?, checked(b)?], max_effort, dt) {
                    Some(spec) if applies => _ = self.engine.edit(Edit::SetJoint(id, &spec))?,
                    Some(spec) => self.engine.counted(spec.validate())?,
                    None => {}
                }
            }
        }
        Ok(())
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
