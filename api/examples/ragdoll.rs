//! A character walks, is knocked over, lies as a ragdoll, gets up and walks on.

use std::f32::consts::TAU;

use rockslide::d3::*;

const DT: f32 = 1.0 / 60.0;
/// The pelvis of a figure that stands at the origin.
const HIPS: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// A bone of the skeleton, as it stands.
struct Bone {
    parent: usize,
    pivot: Vec3,
    center: Vec3,
    /// How far it swings forward in a walk: a mean, an amplitude and a phase.
    gait: [f32; 3],
}

/// A figure that faces along x. Its bodies and bones come in one order, with the pelvis first.
#[derive(Default)]
struct Figure {
    prefab: Prefab,
    bones: Vec<Bone>,
}

impl Figure {
    fn new() -> Self {
        // Friction in the joints, in N m, lets the figure come to rest.
        const FRICTION: f32 = 2.0;
        let (mut figure, up) = (Self::default(), |height: f32| Vec3::Y * height);
        let socket = |a, b, at: Vec3, axis: Vec3, cone: [f32; 2]| {
            BallDef::new(a, b, at).elliptic_cone(axis, Vec3::X, cone).twist(-0.4, 0.4).friction(FRICTION)
        };
        let pelvis = figure.add_bone(0, HIPS, [up(0.95), up(1.05)], 0.12, [0.0; 3]);
        let chest = figure.add_bone(0, up(1.1), [up(1.2), up(1.38)], 0.13, [0.0; 3]);
        let head = figure.add_bone(1, up(1.5), [up(1.64), up(1.72)], 0.1, [0.0; 3]);
        figure.prefab.add_joint(socket(pelvis, chest, up(1.1), Vec3::Y, [0.3, 0.6]));
        figure.prefab.add_joint(socket(chest, head, up(1.5), Vec3::Y, [0.5, 0.7]));

        for (side, phase) in [(-Vec3::Z, 0.0), (Vec3::Z, 0.5)] {
            let leg = [0.9, 0.5, 0.1].map(|height| side * 0.1 + up(height));
            let arm = [1.42, 1.13, 0.87].map(|height| side * 0.22 + up(height));
            // A knee bends backward and an elbow forward.
            let limbs = [(0, leg, 0.07, phase, [-2.2, 0.0]), (1, arm, 0.045, phase + 0.5, [0.0, 2.4])];
            for (trunk, [root, middle, tip], radius, phase, [low, high]) in limbs {
                let upper = figure.add_bone(trunk, root, [root, middle], radius, [0.0, 0.45, phase]);
                let gait = [0.15 * (low + high), 0.3, phase - 0.2];
                let lower = figure.add_bone(figure.bones.len() - 1, middle, [middle, tip], radius, gait);
                figure.prefab.add_joint(socket(Prefab::part(trunk), upper, root, -Vec3::Y, [0.7, 1.5]));
                let knee = HingeDef::new(upper, lower, middle, Vec3::Z).limits(low, high);
                figure.prefab.add_joint(knee.friction(FRICTION));
            }
        }
        figure
    }

    /// Adds an upright capsule between two points.
    fn add_bone(
        &mut self,
        parent: usize,
        pivot: Vec3,
        [from, to]: [Vec3; 2],
        radius: f32,
        gait: [f32; 3],
    ) -> BodyId {
        let (center, capsule) =
            (from.midpoint(to), Geometry::capsule(from.distance(to) + 2.0 * radius, radius));
        self.bones.push(Bone { parent, pivot, center, gait });
        self.prefab.add_body(BodyDef::dynamic().at(center).shape(ShapeDef::new(capsule).density(1000.0)))
    }

    /// A frame of the walk. A game takes this from its animation.
    fn walking(&self, time: f32) -> Vec<(Vec3, Quat)> {
        let mut pose = vec![(HIPS, Quat::IDENTITY)];
        for &Bone { parent, pivot, center, gait: [mean, amplitude, phase] } in &self.bones[1..] {
            let (position, rotation) = pose[parent];
            let own = rotation * Quat::from_rotation_z(mean + amplitude * (TAU * (time + phase)).sin());
            pose.push((
                position + rotation * (pivot - self.bones[parent].center) + own * (center - pivot),
                own,
            ));
        }
        pose
    }
}

/// A spawned figure, with the servo that carries its pelvis while it is conscious.
struct Walker {
    figure: Figure,
    ids: PrefabIds,
    balance: JointId,
}

impl Walker {
    /// Rises from wherever it lies, and walks.
    fn walk(&self, world: &mut World, steps: u32) -> Result<(), Error> {
        let pelvis = world.body(self.ids.bodies[0])?;
        let (start, lying) = (pelvis.position().as_vec3() - HIPS, pelvis.rotation());
        world.joint_mut(self.balance)?.set_enabled(true)?;
        for step in 1..=steps {
            let time = step as f32 * DT;
            let (risen, mut balance) = (time.min(1.0), world.joint_mut(self.balance)?);
            balance.set_target_position(start + Vec3::new(1.3 * time, -start.y * risen, 0.0))?;
            balance.set_target_rotation(lying.slerp(Quat::IDENTITY, risen))?;
            world.drive_prefab(&self.ids, &self.figure.walking(time), 200.0 * risen, DT)?;
            world.step(DT)?;
        }
        Ok(())
    }

    /// Goes limp under a blow to the chest.
    fn fall(&self, world: &mut World, steps: u32) -> Result<(), Error> {
        world.joint_mut(self.balance)?.set_enabled(false)?;
        world.drive_prefab(&self.ids, &self.figure.walking(0.0), 0.0, DT)?;
        world.body_mut(self.ids.bodies[1])?.apply_impulse([-120.0, 0.0, 40.0])?;
        (0..steps).try_for_each(|_| world.step(DT))
    }

    fn report(&self, world: &World, what: &str) -> Result<(), Error> {
        let (head, mut gap) = (world.body(self.ids.bodies[2])?.position(), 0.0_f32);
        for &joint in &self.ids.joints {
            gap = gap.max(world.joint(joint)?.position_error());
        }
        println!("{what}: its head is at {head:.2}, and its widest gap is {:.2} mm", gap * 1e3);
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let ground =
        world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(60.0, 1.0, 60.0)))?;
    let figure = Figure::new();
    let ids = world.spawn_prefab(&figure.prefab, Vec3::ZERO, Quat::IDENTITY)?;
    let balance =
        ServoDef::new(ground, ids.bodies[0], HIPS).max_force(3000.0).max_torque(1000.0).collide(true);
    let walker = Walker { balance: world.add_joint(balance)?, figure, ids };

    walker.walk(&mut world, 180)?;
    walker.report(&world, "it walks")?;
    walker.fall(&mut world, 180)?;
    walker.report(&world, "it lies")?;
    walker.walk(&mut world, 180)?;
    walker.report(&world, "it walks again")
}
