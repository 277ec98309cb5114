//! The part of the Rapier adapter that both dimensions share.

use anyhow::Result;
use rockslide_scenes::{
    self as scenes, BodyKind, DT, Engine, JointKind, PROBE_RADIUS, Queries, Scene, Snapshots,
};

use super::rapier::parry::query::ShapeCastOptions;
use super::rapier::prelude::*;
use super::vector;
use crate::rapier::{Joints, MOTOR_DAMPING, Saving};

pub struct Rapier {
    world: PhysicsWorld,
    shapes: Vec<SharedShape>,
    bodies: Vec<RigidBodyHandle>,
    sleep: bool,
    saving: Saving,
    joints: Joints,
    clones: [PhysicsWorld; 2],
    images: [Vec<u8>; 2],
}

impl Rapier {
    pub fn new(scene: &Scene, saving: Saving, joints: Joints) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        world.gravity = vector(scene.gravity);
        world.integration_parameters.dt = DT;
        world.integration_parameters.num_solver_iterations = scenes::SUBSTEPS as usize;
        Ok(Self {
            world,
            shapes: scene.geometries.iter().map(super::shape).collect::<Result<_>>()?,
            bodies: Vec::new(),
            sleep: scene.sleep,
            saving,
            joints,
            clones: Default::default(),
            images: Default::default(),
        })
    }
}

impl Engine for Rapier {
    fn spawn(&mut self, body: &scenes::Body) -> Result<()> {
        let builder = match body.kind {
            BodyKind::Fixed => RigidBodyBuilder::fixed(),
            BodyKind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
            BodyKind::Dynamic => RigidBodyBuilder::dynamic(),
        };
        let handle = self.world.insert_body(
            builder
                .translation(vector(body.position))
                .linvel(vector(body.velocity))
                .angvel(super::spin(body.spin))
                .can_sleep(self.sleep && body.can_sleep)
                .sleeping(!body.awake),
        );
        for shape in body.shapes.iter() {
            let own = Group::from_bits_retain(1 << shape.group);
            let others = if shape.group == 0 { Group::ALL } else { !own };
            let collider = ColliderBuilder::new(self.shapes[shape.geometry].clone())
                .translation(vector(shape.offset))
                .density(shape.density)
                .friction(shape.friction)
                .restitution(shape.restitution)
                // The others' rule. By Rapier's own, the mean, a bouncy ball would die on a plain wall.
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .collision_groups(InteractionGroups::new(own, others, InteractionTestMode::And));
            self.world.insert_collider(collider, Some(handle));
        }
        self.bodies.push(handle);
        Ok(())
    }

    fn despawn(&mut self, body: usize) {
        self.world.remove_body(self.bodies[body]);
    }

    fn join(&mut self, joint: &scenes::Joint) -> Result<()> {
        let (mut generic, axes) = super::joint(joint.kind)?;
        let [on_a, on_b] = joint.local_anchors.map(vector);
        generic.set_local_anchor1(on_a).set_local_anchor2(on_b).set_contacts_enabled(false);
        let motor = match joint.kind {
            JointKind::Hinge { motor, .. } => motor,
            JointKind::Ball { .. } => None,
        };
        if let Some([speed, torque]) = motor.or(joint.friction.map(|torque| [0.0, torque])) {
            for &axis in axes {
                generic.set_motor_velocity(axis, speed, MOTOR_DAMPING).set_motor_max_force(axis, torque);
            }
        }
        let [a, b] = joint.bodies.map(|body| self.bodies[body]);
        if self.joints == Joints::Impulse || self.world.multibody_joints.insert(a, b, generic, true).is_none()
        {
            self.world.insert_impulse_joint(a, b, generic);
        }
        Ok(())
    }

    fn move_to(&mut self, body: usize, position: scenes::Vector) -> Result<()> {
        let body = &mut self.world.bodies[self.bodies[body]];
        body.set_linvel((vector(position) - body.translation()) / DT, true);
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        self.world.step();
        Ok(())
    }

    fn pose(&self, body: usize) -> Result<scenes::Pose> {
        Ok(super::pose(self.world.bodies[self.bodies[body]].position()))
    }

    fn queries(&mut self) -> Option<&mut dyn Queries> {
        Some(self)
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        Some(self)
    }
}

impl Queries for Rapier {
    fn ray(&mut self, origin: scenes::Vector, translation: scenes::Vector) -> Result<bool> {
        let ray = Ray::new(vector(origin), vector(translation));
        let hit = self.world.cast_ray_and_get_normal(&ray, 1.0, true, QueryFilter::default());
        Ok(std::hint::black_box(hit).is_some())
    }

    fn sweep(&mut self, origin: scenes::Vector, translation: scenes::Vector) -> Result<bool> {
        let (pose, ball) = (Pose::from_translation(vector(origin)), Ball::new(PROBE_RADIUS));
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hit = self.world.cast_shape(&pose, vector(translation), &ball, options, QueryFilter::default());
        Ok(std::hint::black_box(hit).is_some())
    }

    fn overlap(&mut self, centre: scenes::Vector) -> Result<usize> {
        let (pose, ball) = (Pose::from_translation(vector(centre)), Ball::new(PROBE_RADIUS));
        Ok(self.world.query_pipeline().intersect_shape(pose, &ball).count())
    }
}

/// Copies all that a step of rigid bodies depends on.
fn copy_state(to: &mut PhysicsWorld, from: &PhysicsWorld) {
    to.islands.clone_from(&from.islands);
    to.broad_phase.clone_from(&from.broad_phase);
    to.narrow_phase.clone_from(&from.narrow_phase);
    to.bodies.clone_from(&from.bodies);
    to.colliders.clone_from(&from.colliders);
    to.impulse_joints.clone_from(&from.impulse_joints);
}

impl Snapshots for Rapier {
    fn save(&mut self, slot: usize) -> Result<()> {
        match self.saving {
            Saving::Clone => copy_state(&mut self.clones[slot], &self.world),
            Saving::Serde => {
                self.images[slot].clear();
                bincode::serialize_into(&mut self.images[slot], &self.world)?;
            }
        }
        Ok(())
    }

    fn restore(&mut self, slot: usize) -> Result<()> {
        match self.saving {
            Saving::Clone => copy_state(&mut self.world, &self.clones[slot]),
            Saving::Serde => {
                let restored = bincode::deserialize(&self.images[slot])?;
                // The pipeline is only scratch memory, and keeping it spares the next step its allocations.
                let old = std::mem::replace(&mut self.world, restored);
                self.world.physics_pipeline = old.physics_pipeline;
            }
        }
        Ok(())
    }

    fn bytes(&self, slot: usize) -> Option<usize> {
        matches!(self.saving, Saving::Serde).then(|| self.images[slot].len())
    }
}
