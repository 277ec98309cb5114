//! What differs in 3D.

#[path = "../../../benches/src/adapter/d3.rs"]
#[allow(dead_code)]
mod adapter;
mod scenes;
#[path = "../shared/mod.rs"]
mod shared;

use std::ops::Range;

use anyhow::Result;
use rockslide::d3::*;
pub use shared::{benchmark, features, playback};

use crate::mesh::Rgba;
use crate::simulation::Pointer;

type Vector = Vec3;
type Position = DVec3;

const NAME: &str = "3d";
const IS_FLAT: bool = false;

fn from_space(vector: Vec3) -> Vec3 {
    vector
}

fn place_from_space(point: DVec3) -> DVec3 {
    point
}

fn place_in_space(point: DVec3) -> DVec3 {
    point
}

fn rotation_in_space(rotation: Quat) -> Quat {
    rotation
}

fn turned_by(angle: f32) -> Quat {
    Quat::from_rotation_z(angle)
}

fn about_z(spin: f32) -> Vec3 {
    Vec3::Z * spin
}

fn ball(radius: f32) -> Geometry {
    Geometry::sphere(radius)
}

fn block(width: f32, height: f32, depth: f32) -> Geometry {
    Geometry::cuboid(width, height, depth)
}

fn convex(points: &[Vec3]) -> Result<Geometry> {
    Ok(Geometry::hull(points)?)
}

/// Evenly spread, on a golden spiral. A sphere takes twice as many as a circle.
fn directions(count: u32) -> impl Iterator<Item = Vec3> {
    (0..2 * count).map(move |index| {
        let (y, (sin, cos)) = ((index as f32 + 0.5) / count as f32 - 1.0, sin_cos(2.399_963 * index as f32));
        Vec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt() + Vec3::Y * y
    })
}

fn hinge(a: BodyId, b: BodyId, anchor: Vec3) -> HingeDef {
    HingeDef::new(a, b, anchor, Vec3::Z)
}

fn gear(a: BodyId, b: BodyId, ratio: f32) -> GearDef {
    GearDef::new(a, b, Vec3::Z, Vec3::Z, ratio)
}

fn ratchet(a: BodyId, b: BodyId, tooth: f32) -> RatchetDef {
    RatchetDef::new(a, b, Vec3::Z, tooth)
}

/// A surface whose top moves along x.
fn belt(shape: ShapeDef, speed: f32) -> ShapeDef {
    shape.surface_velocity(Vec3::X * speed)
}

/// Ground with a height for each x and z, around the origin.
fn hills(half_width: i32, height: impl Fn(f32, f32) -> f32) -> Result<ShapeDef> {
    let samples = || (-half_width..=half_width).step_by(2).map(|metres| metres as f32);
    let heights: Vec<_> =
        samples().flat_map(|z| samples().map(move |x| (x, z))).map(|(x, z)| height(x, z)).collect();
    let field = ShapeDef::new(Geometry::height_field(&heights, samples().count(), 2.0)?);
    Ok(field.offset(Vec3::new(-1.0, 0.0, -1.0) * half_width as f32))
}

/// A height field around the origin, with a height and a material for each x and z.
fn field(reach: u32, height: fn(f32, f32) -> f32, material: fn(f32, f32) -> u16) -> Result<ShapeDef> {
    let places = |side: u32| {
        (0..side * side).map(move |at| [at % side, at / side].map(|own| own as f32 - reach as f32))
    };
    let heights: Vec<_> = places(2 * reach + 1).map(|[x, z]| height(x, z)).collect();
    let materials: Vec<_> = places(2 * reach).map(|[x, z]| material(x, z)).collect();
    let geometry =
        Geometry::height_field(&heights, 2 * reach as usize + 1, 1.0)?.with_cell_materials(&materials)?;
    Ok(ShapeDef::new(geometry).offset(Vec3::new(-1.0, 0.0, -1.0) * reach as f32))
}

/// Gives a strip of a [`field`], along z = 0, new heights.
fn reshape(
    field: &mut ShapeMut<'_>,
    reach: u32,
    xs: Range<i32>,
    height: impl Fn(f32, f32) -> f32,
) -> Result<()> {
    let places = (-3..=3).flat_map(|z| xs.clone().map(move |x| (x as f32, z as f32)));
    let heights: Vec<_> = places.map(|(x, z)| height(x, z)).collect();
    Ok(field.set_heights([reach.saturating_add_signed(xs.start), reach - 3], &heights, xs.len())?)
}

/// A flag whose edge is pinned from a point down.
fn flag(top: Vec3) -> Result<SoftBodyDef> {
    let cloth = SoftBodyDef::sheet(1.8, 1.2, 10, 7)?
        .rotation(Quat::from_rotation_x(1.5))
        .at(top + Vec3::new(0.9, -0.6, 0.0));
    Ok((0..7).fold(cloth, |cloth, row| cloth.pin(10 * row)))
}

/// Traffic for the island: a bike and a tank, which go in circles.
fn add_transport(world: &mut World, height: fn(f32, f32) -> f32) -> Result<()> {
    let mut chassis = |[x, z]: [f32; 2], size: Geometry, mass: f32| {
        let body = BodyDef::dynamic().at([x, height(x, z) + 0.9, z]).linear_damping(0.5);
        world.spawn(body.shape(size).mass(mass)).map(|body| VehicleDef::new(body).drive_force(3.0 * mass))
    };
    let wheel = |x: f32, z: f32| VehicleWheelDef::new([x, -0.1, z]);
    let bike = chassis([-8.0, -16.0], block(0.3, 0.5, 1.6), 250.0)?;
    let bike = bike.wheel(wheel(0.0, -0.75).max_steer(0.5)).wheel(wheel(0.0, 0.75)).max_lean(0.6);
    let tank = chassis([-10.0, 16.0], block(2.4, 0.8, 4.0), 8000.0)?;
    for def in [bike, tank.tracks(wheel(1.3, -1.7), [1.3, -0.1, 1.7], 5).tank_steering(0.6)] {
        let id = world.add_vehicle(def)?;
        world.vehicle_mut(id)?.set_input(VehicleInput::default().throttle(0.8).steering(0.8))?;
    }
    Ok(())
}

fn soft_block(size: f32, particles: usize) -> Result<SoftBodyDef> {
    Ok(SoftBodyDef::lattice([size; 3], [particles; 3])?)
}

fn skin(body: SoftBody<'_>) -> &[[u32; 3]] {
    body.surface()
}

/// The wheels that are no bodies, as parts to draw: a tyre, and a spoke that shows its spin.
fn wheels(world: &World) -> impl Iterator<Item = (Geometry, DVec3, Quat, Rgba)> {
    world.vehicles().flat_map(|vehicle| vehicle.wheels()).flat_map(|wheel| {
        let (radius, rotation) =
            (wheel.def().radius, wheel.rotation() * turned_by(std::f32::consts::FRAC_PI_2));
        let tyre = (Geometry::cylinder(0.7 * radius, radius), [52, 54, 60, 255]);
        let spoke = (block(1.3 * radius, 0.76 * radius, 0.35 * radius), [215, 218, 222, 255]);
        [tyre, spoke].map(|(geometry, color)| (geometry, wheel.position(), rotation, color))
    })
}

/// The point under the pointer, and the dynamic body there if there is one, even behind a wall.
fn pick(world: &World, pointer: Pointer) -> Result<(DVec3, Option<BodyId>)> {
    let (reach, mut hits) = (pointer.direction * pointer.scale, Vec::new());
    world.query().ray(pointer.origin, 20.0 * reach).all(&mut hits)?;
    hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let dynamic =
        hits.iter().find(|hit| world.body(hit.body).is_ok_and(|body| body.kind() == BodyKind::Dynamic));
    let point = dynamic.or(hits.first()).map_or(pointer.origin + 2.4 * reach.as_dvec3(), |hit| hit.point);
    Ok((point, dynamic.map(|hit| hit.body)))
}

/// Where a bullet starts, and its direction: along the pointer's ray.
fn muzzle(pointer: Pointer) -> (DVec3, Vec3) {
    (pointer.origin + (pointer.direction * 0.8 * pointer.scale).as_dvec3(), pointer.direction)
}
