//! What the cases need to say in the words of 2D.

#[path = "costs.rs"]
mod costs;
#[path = "edits.rs"]
mod edits;
#[path = "stage.rs"]
mod stage;
#[path = "steps.rs"]
mod steps;

use anyhow::Result;
use rockslide::d2::{Vec2 as Vector, *};
use stage::*;

use super::{Case, Outcome};

pub fn cases() -> Vec<Case> {
    [&[costs::CASES, steps::CASES], edits::TABLES, &[OWN]].concat().concat()
}

const OWN: &[Case] = cases!(|s|
    "terrain/set_tile", N => on_terrain(s, Geometry::tile_map(&vec![Tile::SOLID; 3 * s.n], 3 * s.n, 1.0)?, |shape, plot| {
        shape.set_tile([3 * plot + 1, 0], Tile::LOWER_LEFT)
    })?;
    "terrain/set_heights", N => on_terrain(s, Geometry::height_field(&vec![1.0; 3 * s.n + 1], 1.0)?, |shape, plot| {
        shape.set_heights(3 * plot + 1, &[1.3; 2])
    })?;
);

/// Edits each plot of some terrain, under a crate that sleeps there.
fn on_terrain(
    s: &mut Stage,
    terrain: Geometry,
    edit: fn(&mut ShapeMut<'_>, u32) -> Result<(), Error>,
) -> Result<()> {
    let body = s.world.spawn(BodyDef::fixed())?;
    let shape = s.world.add_shape(body, terrain)?;
    s.spawn_each(|plot, _| crate_at(xy(3.0 * plot as f32 + 1.5, 1.5)).awake(false))?;
    s.steps(1)?;
    s.each(0..s.n as u32, |world, plot, _| edit(&mut world.shape_mut(shape)?, plot))
}

const NO_TURNING: bool = true;

fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y)
}

fn block(width: f32, height: f32) -> Geometry {
    Geometry::rectangle(width, height)
}

fn ball(radius: f32) -> Geometry {
    Geometry::circle(radius)
}

fn tilt(angle: f32) -> f32 {
    angle
}

fn about_z(spin: f32) -> f32 {
    spin
}

fn hinge(a: BodyId, b: BodyId, anchor: Vector) -> HingeDef {
    HingeDef::new(a, b, anchor)
}

/// A place in a level array of `count` things, a unit apart and centred on the origin.
fn on_level(index: usize, count: usize) -> Vector {
    xy(index as f32 - 0.5 * count as f32, 0.0)
}

/// A cell of [`paving`] at which 40 parts have room for a crate.
const CELL: f32 = 0.1;

/// Flat terrain of this many parts, and a box of height 1 that spans this share of its width.
fn paving(parts: usize, cell: f32, share: f32) -> Result<[Geometry; 2]> {
    let points: Vec<_> = (0..=parts).rev().map(|index| cell * on_level(index, parts)).collect();
    Ok([Geometry::chain(&points)?, block(share * cell * parts as f32, 1.0)])
}

/// A spin that keeps a level array of this many things clear of the floor for a while.
fn level_spin(count: usize) -> f32 {
    2.0 / count as f32
}

fn even_inertia(moment: f32) -> f32 {
    moment
}

/// The material of a part of [`paving`].
fn material_of(part: usize) -> u32 {
    part as u32
}
