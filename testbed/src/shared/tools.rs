//! What the mouse does to a world.

use super::*;

/// A body that the mouse holds.
#[derive(Clone, Copy)]
pub struct Grip {
    /// A fixed body, which takes the joint with it when it is despawned.
    pub hand: BodyId,
    joint: JointId,
    /// How far along the pointer's ray the body was taken.
    depth: f64,
}

impl Grip {
    pub fn take(world: &mut World, pointer: Pointer) -> Result<Option<Self>> {
        let (point, Some(body)) = pick(world, pointer)? else { return Ok(None) };
        let (hand, mass) = (world.spawn(BodyDef::fixed().at(point))?, world.body(body)?.mass());
        let joint = world.add_joint(DragDef::new(hand, body, point).max_force(2000.0 * mass))?;
        Ok(Some(Self { hand, joint, depth: place_in_space(point).distance(pointer.origin) }))
    }

    pub fn pull(self, world: &mut World, pointer: Pointer) -> Result<()> {
        // The script may have removed the body.
        if let Ok(mut joint) = world.joint_mut(self.joint) {
            joint.set_drag_target(place_from_space(
                pointer.origin + pointer.direction.as_dvec3() * self.depth,
            ))?;
        }
        Ok(())
    }
}

/// A shape of a dynamic body, preferably that under the pointer. The tools take their strength from it.
fn sample(world: &World, picked: Option<BodyId>) -> Option<ShapeDef> {
    let mut bodies = picked.and_then(|body| world.body(body).ok()).into_iter().chain(world.bodies());
    let shape = bodies.find_map(|body| body.shapes().next().filter(|_| body.kind() == BodyKind::Dynamic))?;
    Some(world.shape(shape).ok()?.def())
}

pub fn shoot(world: &mut World, pointer: Pointer) -> Result<()> {
    let density = sample(world, pick(world, pointer)?.1).map_or(1.0, |shape| shape.density.max(0.1));
    let shape = ShapeDef::new(ball(0.03 * pointer.scale)).density(10.0 * density);
    let ((origin, direction), speed) = (muzzle(pointer), (4.0 * pointer.scale).min(300.0));
    world.spawn(BodyDef::dynamic().at(origin).velocity(direction * speed).bullet(true).shape(shape))?;
    Ok(())
}

pub fn explode(world: &mut World, pointer: Pointer) -> Result<()> {
    let (point, picked) = pick(world, pointer)?;
    // A body's mass for each unit of silhouette is about its density times its thickness.
    let mut mass_per_area = 1.0;
    if let Some(shape) = sample(world, picked) {
        let bounds = shape.geometry.bounds(Position::ZERO, turned_by(0.0))?;
        mass_per_area = shape.density * (bounds.max - bounds.min).min_element() as f32;
    }
    let (radius, speed) = (0.15 * pointer.scale, 4.0 * pointer.scale.sqrt());
    let blast = ExplosionDef::new(point, radius, speed * mass_per_area).falloff(2.0 * radius);
    Ok(world.explode(blast.carve_radius(radius))?)
}
