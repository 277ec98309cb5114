//! What the cases need to say in the words of 3D, and the cases that only 3D has.

#[path = "costs.rs"]
mod costs;
#[path = "edits.rs"]
mod edits;
#[path = "stage.rs"]
mod stage;
#[path = "steps.rs"]
mod steps;

use anyhow::Result;
use rockslide::d3::{Vec3 as Vector, *};
use stage::*;

use super::{Case, Outcome};

pub fn cases() -> Vec<Case> {
    [&[costs::CASES, steps::CASES], edits::TABLES, &[OWN, VEHICLES]].concat().concat()
}

const OWN: &[Case] = cases!(|s|
    "costs/parked_cars", 1000 => {
        cars(s)?;
        s.is_as_free_as_sleeping_bodies()?
    };
    "step/cars", 200 => {
        cars(s)?;
        s.time_steps(5)?
    };
    "world/add_vehicle", N => {
        let crates = s.crates()?;
        s.each(crates, |world, id, _| world.add_vehicle(car(id)))?
    };
    "world/remove_vehicle", 1000 => {
        let cars = cars(s)?;
        s.each(cars, |world, id, _| Ok(world.remove_vehicle(id)))?
    };
    "terrain/set_heights", 1000 => on_field(s, |field, cell| field.set_heights(cell, &[0.3; 4], 2))?;
    "terrain/set_holes", 1000 => on_field(s, |field, cell| field.set_holes(cell, cell.map(|at| at + 1), true))?;
    "voxels/set_cell", 1000 => carve(s, |voxels, cell| voxels.set_cell(cell, 0))?;
    "voxels/set_box", 1000 => carve(s, |voxels, cell| voxels.set_box(cell, cell.map(|at| at + 2), 0))?;
    "voxels/set_ball", 1000 => carve(s, |voxels, cell| voxels.set_ball(cell.map(|at| at as f32), 1.5, 0))?;
);

const VEHICLES: &[Case] = calls!(
    "vehicle",
    500,
    cars,
    vehicle_mut,
    |_| set_input(VehicleInput::default().throttle(1.0)),
    set_wheel_input(0, WheelInput::default().drive_force(1.0)),
);

fn car(chassis: BodyId) -> VehicleDef {
    let axle = |z| VehicleWheelDef::new([0.8, -0.2, z]);
    VehicleDef::new(chassis).axle(axle(1.2)).axle(axle(-1.2))
}

fn cars(s: &mut Stage) -> Result<Vec<VehicleId>> {
    let width = 6.0 * s.n.isqrt() as f32 + 20.0;
    s.world.spawn(BodyDef::fixed().at(xy(0.0, -0.5)).shape(Geometry::cuboid(width, 1.0, width)))?;
    let chassis = BodyDef::dynamic().shape(ShapeDef::new(Geometry::cuboid(1.6, 0.5, 3.5)).density(400.0));
    let bodies = s.spawn_each(|index, n| chassis.clone().at(6.0 * on_level(index, n) + xy(0.0, 0.8)))?;
    bodies.into_iter().map(|body| Ok(s.world.add_vehicle(car(body))?)).collect()
}

/// Edits each plot of a height field, under a crate that sleeps there.
fn on_field(s: &mut Stage, edit: fn(&mut ShapeMut<'_>, [u32; 2]) -> Result<(), Error>) -> Result<()> {
    let plots = s.n.isqrt() + 1;
    let (side, cell) = (4 * plots, |plot: usize| [plot % plots, plot / plots].map(|at| 4 * at as u32 + 1));
    let body = s.world.spawn(BodyDef::fixed())?;
    let shape = s.world.add_shape(body, Geometry::height_field(&vec![0.0; side * side], side, 1.0)?)?;
    s.spawn_each(|plot, _| {
        crate_at(Vector::new(cell(plot)[0] as f32, 0.0, cell(plot)[1] as f32) + 0.5).awake(false)
    })?;
    s.steps(1)?;
    s.each(0..s.n, |world, plot, _| edit(&mut world.shape_mut(shape)?, cell(plot)))
}

/// Makes a hole in each plot of a slab of voxels.
fn carve(s: &mut Stage, edit: fn(&mut VoxelsMut<'_>, [u32; 3]) -> Result<(), Error>) -> Result<()> {
    let plots = s.n.isqrt() as u32 + 1;
    let grid = VoxelGrid::from_fn([5 * plots, 8, 5 * plots], 1.0, |_| 1)?.anchored(true);
    let body = s.world.spawn(BodyDef::fixed())?;
    let shape = s.world.add_shape(body, Geometry::voxels(grid))?;
    s.steps(1)?;
    s.each(0..s.n as u32, |world, plot, _| {
        edit(&mut world.voxels_mut(shape)?, [5 * (plot % plots), 6, 5 * (plot / plots)])
    })
}

const NO_TURNING: [bool; 3] = [true; 3];

fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y, 0.0)
}

fn block(width: f32, height: f32) -> Geometry {
    Geometry::cuboid(width, height, width.min(4.0))
}

fn ball(radius: f32) -> Geometry {
    Geometry::sphere(radius)
}

fn tilt(angle: f32) -> Quat {
    rotation_from_axis_angle(Vector::Z, angle)
}

fn about_z(spin: f32) -> Vector {
    Vector::Z * spin
}

fn hinge(a: BodyId, b: BodyId, anchor: Vector) -> HingeDef {
    HingeDef::new(a, b, anchor, Vector::Z)
}

/// A place in a level array of `count` things, a unit apart and centred on the origin.
fn on_level(index: usize, count: usize) -> Vector {
    let side = count.isqrt() + 1;
    Vector::new((index % side) as f32, 0.0, (index / side) as f32) - Vector::new(0.5, 0.0, 0.5) * side as f32
}

/// A cell of [`paving`] at which 40 parts have room for a crate.
const CELL: f32 = 1.0;

/// Flat terrain of about this many parts, and a box of height 1 that spans this share of its width.
fn paving(parts: usize, cell: f32, share: f32) -> Result<[Geometry; 2]> {
    let side = (parts / 2).isqrt() + 1;
    let vertices: Vec<_> = (0..side * side).map(|index| cell * on_level(index, side * side - 1)).collect();
    let (side, width) = (side as u32, share * cell * side as f32);
    let corners = (0..side * (side - 1)).filter(|corner| corner % side != side - 1);
    let halves = |near: u32| [[near, near + side, near + 1], [near + 1, near + side, near + side + 1]];
    let triangles: Vec<_> = corners.flat_map(halves).collect();
    Ok([Geometry::mesh(&vertices, &triangles)?, Geometry::cuboid(width, 1.0, width)])
}

/// A spin that keeps a level array of this many things clear of the floor.
fn level_spin(_: usize) -> Vector {
    Vector::Y * 3.0
}

fn even_inertia(moment: f32) -> Mat3 {
    Mat3::from_diagonal(Vector::splat(moment))
}

/// The material of a part of [`paving`].
fn material_of(_: usize) -> u32 {
    0
}
