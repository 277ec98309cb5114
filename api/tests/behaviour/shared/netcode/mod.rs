//! State sync, rewinding a part of the world, and regions.

mod prediction;
mod regions;
mod sync;

use super::rollback::game::saved;
use super::rollback::{assert_survives, refusal};
use super::stage::*;
use super::*;

/// Bodies of many kinds and sizes that are tumbling into a heap around x = 0.
pub fn heap(count: usize, seed: u64) -> (World, Vec<BodyId>) {
    let (mut world, mut seeded, kinds) = (yard(), Seeded(seed), convex_kinds());
    let across = if Vector::AXES.len() == 2 { 30 } else { 8 };
    let mut drop = |place: usize| {
        let cell =
            [place % across, place / across.pow(Vector::AXES.len() as u32 - 1), place / across % across];
        let at = Vector::from_array(std::array::from_fn(|axis| {
            cell[axis] as f32 - if axis == 1 { -0.6 } else { 0.5 * across as f32 }
        }));
        let geometry = kinds[place % kinds.len()].scaled(Vector::splat(seeded.between(0.25, 0.4))).unwrap();
        let def =
            BodyDef::dynamic().at(at).rotation(turn(seeded.between(-3.0, 3.0))).velocity(seeded.vector(1.0));
        world.spawn(def.shape(geometry)).unwrap()
    };
    let ids = (0..count).map(&mut drop).collect();
    run(&mut world, 0.8);
    (world, ids)
}

/// A column of crates on the floor.
fn stack(world: &mut World, x: f32, count: usize) -> Vec<BodyId> {
    (0..count)
        .map(|level| world.spawn(loose(x, 0.5 + level as f32, unit_box().contact_events(true))).unwrap())
        .collect()
}

/// All between two values of x.
fn slab(from: f32, to: f32) -> Bounds {
    Bounds::new(Vector::splat(-300.0).with_x(from), Vector::splat(300.0).with_x(to))
}

fn farthest_apart(a: &World, b: &World, bodies: &[BodyId]) -> f64 {
    bodies.iter().map(|&body| position_of(a, body).distance(position_of(b, body))).fold(0.0, f64::max)
}
