//! Builds a ragdoll as a prefab, and throws three of them down a flight of stairs.

use rockslide::d3::*;

/// Adds a capsule between two points.
fn bone(prefab: &mut Prefab, from: Vec3, to: Vec3, radius: f32) -> BodyId {
    let capsule = Geometry::capsule(from.distance(to) + 2.0 * radius, radius);
    let shape = ShapeDef::new(capsule).density(1000.0);
    let rotation = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
    prefab.add_body(BodyDef::dynamic().at(from.midpoint(to)).rotation(rotation).shape(shape))
}

/// A figure that stands at the origin and faces along x. Its first body is the pelvis.
fn ragdoll() -> Prefab {
    // Friction in the joints, in N m, lets the figure come to rest.
    const FRICTION: f32 = 2.0;
    let mut doll = Prefab::new();
    let socket = |a, b, at: Vec3, axis: Vec3, cone| {
        BallDef::new(a, b, at).cone(axis, cone).twist(-0.4, 0.4).friction(FRICTION)
    };
    let [hips, waist, neck, crown] = [0.95, 1.1, 1.5, 1.72].map(|height| Vec3::Y * height);
    let pelvis = bone(&mut doll, hips, waist - Vec3::Y * 0.05, 0.12);
    let chest = bone(&mut doll, waist + Vec3::Y * 0.1, neck - Vec3::Y * 0.12, 0.13);
    let head = bone(&mut doll, neck + Vec3::Y * 0.14, crown, 0.1);
    doll.add_joint(socket(pelvis, chest, waist, Vec3::Y, 0.5));
    doll.add_joint(socket(chest, head, neck, Vec3::Y, 0.6));

    for side in [-Vec3::Z, Vec3::Z] {
        let leg = [0.9, 0.5, 0.08].map(|height| side * 0.1 + Vec3::Y * height);
        let arm = [1.42, 1.13, 0.87].map(|height| side * 0.22 + Vec3::Y * height);
        // A knee bends backward and an elbow forward.
        let limbs = [(pelvis, leg, 0.07, 1.0, [-2.2, 0.0]), (chest, arm, 0.045, 1.8, [0.0, 2.4])];
        for (trunk, [root, middle, tip], radius, cone, [low, high]) in limbs {
            let upper = bone(&mut doll, root, middle, radius);
            let lower = bone(&mut doll, middle, tip, radius);
            doll.add_joint(socket(trunk, upper, root, -Vec3::Y, cone));
            doll.add_joint(HingeDef::new(upper, lower, middle, Vec3::Z).limits(low, high).friction(FRICTION));
        }
    }
    doll
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(60.0, 1.0, 60.0)))?;
    for stair in 0..10 {
        let centre = [-0.4 * stair as f32, 0.15 + 0.3 * stair as f32, 0.0];
        world.spawn(BodyDef::fixed().at(centre).shape(Geometry::cuboid(0.8, 0.3, 8.0)))?;
    }

    let (prefab, mut dolls) = (ragdoll(), Vec::new());
    for (lane, speed) in [(-2.0, 2.0), (0.0, 3.0), (2.0, 4.0)] {
        let doll = world.spawn_prefab(&prefab, [-3.6, 3.0, lane], Quat::from_rotation_y(0.2 * lane))?;
        for &body in &doll.bodies {
            world.body_mut(body)?.set_velocity([speed, 0.0, 0.0])?;
        }
        dolls.push(doll);
    }

    let mut hardest_pull = 0.0_f32;
    for step in 1..=1200 {
        world.step(1.0 / 60.0)?;
        hardest_pull = world.joints().map(|joint| joint.force().length()).fold(hardest_pull, f32::max);
        if !world.bodies().any(|body| body.is_awake()) {
            println!("all asleep after {:.1} s", f64::from(step) / 60.0);
            break;
        }
    }
    for doll in &dolls {
        println!("a pelvis lies at {:.2}", world.body(doll.bodies[0])?.position());
    }
    let widest_gap = world.joints().map(|joint| joint.position_error()).fold(0.0, f32::max);
    println!(
        "the hardest pull on a joint was {hardest_pull:.0} N; the widest gap is {:.2} mm",
        widest_gap * 1e3
    );
    Ok(())
}
