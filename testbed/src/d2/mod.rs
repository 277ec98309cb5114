//! What differs in 2D.

#[path = "../../../benches/src/adapter/d2.rs"]
#[allow(dead_code)]
mod adapter;
mod scenes;
#[path = "../shared/mod.rs"]
mod shared;

use std::ops::Range;

use anyhow::Result;
use rockslide::d2::*;
use rockslide::d3::{DVec3, Quat, Vec3};
pub use shared::{benchmark, features, playback};

use crate::mesh::Rgba;
use crate::simulation::Pointer;

type Vector = Vec2;
type Position = DVec2;

const NAME: &str = "2d";
const IS_FLAT: bool = true;

fn from_space(vector: Vec3) -> Vec2 {
    vector.truncate()
}

fn place_from_space(point: DVec3) -> DVec2 {
    point.truncate()
}

fn place_in_space(point: DVec2) -> DVec3 {
    point.extend(0.0)
}

fn rotation_in_space(angle: f32) -> Quat {
    Quat::from_rotation_z(angle)
}

fn turned_by(angle: f32) -> f32 {
    angle
}

fn about_z(spin: f32) -> f32 {
    spin
}

fn ball(radius: f32) -> Geometry {
    Geometry::circle(radius)
}

fn block(width: f32, height: f32, _depth: f32) -> Geometry {
    Geometry::rectangle(width, height)
}

fn convex(points: &[Vec2]) -> Result<Geometry> {
    Ok(Geometry::polygon(points)?)
}

/// Evenly spread.
fn directions(count: u32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |index| Vec2::from_angle(std::f32::consts::TAU * index as f32 / count as f32))
}

fn hinge(a: BodyId, b: BodyId, anchor: Vec2) -> HingeDef {
    HingeDef::new(a, b, anchor)
}

fn gear(a: BodyId, b: BodyId, ratio: f32) -> GearDef {
    GearDef::new(a, b, ratio)
}

fn ratchet(a: BodyId, b: BodyId, tooth: f32) -> RatchetDef {
    RatchetDef::new(a, b, tooth)
}

/// A surface whose top moves along x.
fn belt(shape: ShapeDef, speed: f32) -> ShapeDef {
    shape.surface_velocity(speed)
}

/// Ground with a height for each x and z, around the origin.
fn hills(half_width: i32, height: impl Fn(f32, f32) -> f32) -> Result<ShapeDef> {
    let points: Vec<_> =
        (-half_width..=half_width).rev().map(|x| [x as f32, height(x as f32, 0.0)]).collect();
    Ok(Geometry::chain(&points)?.into())
}

/// A height field around the origin, with a height and a material for each x and z.
fn field(reach: u32, height: fn(f32, f32) -> f32, material: fn(f32, f32) -> u16) -> Result<ShapeDef> {
    let places = |count: u32| (0..count).map(move |sample| sample as f32 - reach as f32);
    let heights: Vec<_> = places(2 * reach + 1).map(|x| height(x, 0.0)).collect();
    let materials: Vec<_> = places(2 * reach).map(|x| material(x, 0.0)).collect();
    let geometry = Geometry::height_field(&heights, 1.0)?.with_cell_materials(&materials)?;
    Ok(ShapeDef::new(geometry).offset([-(reach as f32), 0.0]))
}

/// Gives a stretch of a [`field`] new heights.
fn reshape(
    field: &mut ShapeMut<'_>,
    reach: u32,
    xs: Range<i32>,
    height: impl Fn(f32, f32) -> f32,
) -> Result<()> {
    let start = reach.saturating_add_signed(xs.start);
    Ok(field.set_heights(start, &xs.map(|x| height(x as f32, 0.0)).collect::<Vec<_>>())?)
}

/// A pennant that is pinned at a point.
fn flag(top: Vec2) -> Result<SoftBodyDef> {
    Ok(SoftBodyDef::rope(top, top + Vec2::X * 2.0, 14)?.pin(0))
}

/// A way up for the island: a tower of tiles.
fn add_transport(world: &mut World, height: fn(f32, f32) -> f32) -> Result<()> {
    let (o, x, p) = (Tile::EMPTY, Tile::SOLID, Tile::PLATFORM);
    let tiles = [[Tile::LOWER_RIGHT, x, x, x, x], [o, o, o, o, x], [o, p, p, o, x], [o, o, p, p, x]];
    let tower = BodyDef::fixed().at([22.0, height(22.0, 0.0) - 0.1]);
    world.spawn(tower.shape(Geometry::tile_map(tiles.as_flattened(), 5, 1.0)?))?;
    Ok(())
}

fn soft_block(size: f32, particles: usize) -> Result<SoftBodyDef> {
    Ok(SoftBodyDef::lattice([size; 2], [particles; 2])?)
}

fn skin(body: SoftBody<'_>) -> &[[u32; 3]] {
    body.cells()
}

/// The wheels that are no bodies, as parts to draw.
fn wheels(_: &World) -> [(Geometry, DVec3, Quat, Rgba); 0] {
    []
}

/// The point under the pointer, and the dynamic body there if there is one.
fn pick(world: &World, pointer: Pointer) -> Result<(DVec2, Option<BodyId>)> {
    let (point, mut shapes) = (pointer.origin.truncate(), Vec::new());
    world.query().overlap(&ball(0.01 * pointer.scale), point, 0.0).all(&mut shapes)?;
    let mut bodies = shapes.into_iter().flat_map(|shape| world.body(world.shape(shape)?.body()));
    Ok((point, bodies.find(|body| body.kind() == BodyKind::Dynamic).map(|body| body.id())))
}

/// Where a bullet starts, and its direction: from the upper left toward the pointer.
fn muzzle(pointer: Pointer) -> (DVec2, Vec2) {
    let direction = Vec2::new(0.96, -0.28);
    ((pointer.origin.truncate() - (direction * 0.5 * pointer.scale).as_dvec2()), direction)
}
