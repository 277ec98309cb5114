//! A world of fluids and of things that break, for the samples.

use super::super::stage::{slab, tilt};
use super::*;

pub fn populate(world: &mut World) {
    world.spawn(floor()).unwrap();
    let defs = [
        FluidDef::water(0.1),
        FluidDef::water(0.1).density(800.0).surface_tension(50.0),
        FluidDef::sand(0.1),
    ];
    for (def, x) in defs.into_iter().zip([0.0, 0.4, 0.8]) {
        let id = world.add_fluid(def).unwrap();
        let like = ParticleDef::default().lifetime(9.0).color([1, 2, 3, 4]).user_data(7);
        world.fluid_mut(id).unwrap().fill_with(&block(0.4, 0.3), xy(x, 0.15), tilt(0.0), like).unwrap();
    }
    world
        .spawn(BodyDef::dynamic().at(xy(0.0, 0.42)).shape(ShapeDef::new(block(0.2, 0.2)).density(500.0)))
        .unwrap();
    let piece = |y: u8| PieceDef::new(block(0.5, 0.5)).offset(xy(5.0, 0.25 + 0.5 * f32::from(y)));
    world.spawn_structure(StructureDef::new((0..5).map(piece)).anchor(0)).unwrap();
    world.spawn(BodyDef::fixed().at(xy(10.0, 1.0)).shape(slab(1.0, 1.0, 0.1)).user_data(PANE)).unwrap();
    let grid =
        VoxelGrid::from_fn(std::array::from_fn(|_| 3), 0.25, |cell| u16::from(cell[0] != cell[1])).unwrap();
    world.spawn(BodyDef::dynamic().at(xy(15.0, 0.1)).shape(Geometry::voxels(grid))).unwrap();
}

const PANE: u64 = 1;

pub fn frame(world: &mut World) {
    let fluid = world.fluids().next().unwrap().id();
    let find = |test: &dyn Fn(&Body<'_>) -> bool| world.bodies().find(test).map(|body| body.id());
    let (tower, pane) = (find(&|body| world.is_structure(body.id())), find(&|body| body.user_data() == PANE));
    match world.steps() {
        1 => _ = world.fluid_mut(fluid).unwrap().emit(ParticleDef::default().at(xy(0.0, 2.0))).unwrap(),
        2 => world.break_bond(tower.unwrap(), 2, 3).unwrap(),
        3 => world.fracture(pane.unwrap(), FractureDef::new(4).seed(7), &mut Vec::new()).unwrap(),
        4 => _ = world.fluid_mut(fluid).unwrap().drain(&ball(0.2), xy(0.0, 2.0), tilt(0.0)).unwrap(),
        _ => {}
    }
    world.step(DT).unwrap();
}

/// Checks what holds after five frames or more, whichever release played them.
pub fn assert_is_the_wreck(world: &World) {
    let len = 12 * if super::super::stage::AXES == 3 { 4 } else { 1 };
    assert_eq!(world.fluids().map(|fluid| fluid.len()).collect::<Vec<_>>(), [len; 3]);
    let particle = world.fluids().last().unwrap().particle(5).unwrap();
    assert_eq!(particle.user_data, 7);
    assert_eq!(world.bodies().filter(|body| world.is_structure(body.id())).count(), 2);
    assert_eq!(world.bodies().filter(|body| (9.0..11.0).contains(&body.position().x)).count(), 4);
}

#[test]
fn fluids_and_wreckage_survive() {
    let mut world = World::new();
    populate(&mut world);
    assert_survives(&mut world, 8, frame);
    assert_is_the_wreck(&world);
}
