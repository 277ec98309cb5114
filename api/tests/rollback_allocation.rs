//! A warm save or restore allocates nothing. It is a program of its own, to count every thread.
#![cfg(feature = "d3")]

use std::alloc::System;

use rockslide::d3::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn warm_saves_and_restores_allocate_nothing() {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().shape(Geometry::half_space([0.0, 1.0, 0.0]))).unwrap();
    let mut last = None;
    for index in 0..300 {
        let place = [(index / 2) as f32 * 1.1, (index % 2) as f32 + 0.5, 0.0];
        let def = BodyDef::dynamic().at(place).can_sleep(index < 100).shape(Geometry::cuboid(1.0, 1.0, 1.0));
        let body = world.spawn(def).unwrap();
        if let Some(below) = last.replace(body).filter(|_| index % 10 == 1) {
            world.add_joint(WeldDef::new(below, body, place)).unwrap();
        }
    }
    (0..45).for_each(|_| world.step(1.0 / 60.0).unwrap());
    assert_eq!(world.counters().awake_bodies, 200);

    let (mut ring, mut allocations) = (vec![Snapshot::default(); 4], Vec::new());
    for _ in 0..3 {
        let mut count = 0;
        let mut counted = |call: &mut dyn FnMut()| {
            let region = Region::new(ALLOCATOR);
            call();
            count += region.change().allocations + region.change().reallocations;
        };
        for snapshot in &mut ring {
            counted(&mut || world.save(snapshot));
            world.step(1.0 / 60.0).unwrap();
        }
        counted(&mut || world.restore(&ring[0]).unwrap());
        allocations.push(count);
    }
    assert!(allocations[0] > 0 && allocations[2] == 0, "{allocations:?}");
}
