//! A warm frame allocates nothing for each body or contact. It is a program of its own, to count every thread.
#![cfg(all(feature = "d2", feature = "d3"))]

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const FRAMES: usize = 30;

/// Counts the allocations of some frames in which 600 bodies slide over terrain.
macro_rules! count_allocations {
    ($dimension:ident, $threads:expr, $ground:expr, $kinds:expr) => {{
        use rockslide::$dimension::*;
        let mut world = World::with_settings(Settings::default().threads($threads).sleep(false)).unwrap();
        world.spawn(BodyDef::fixed().shape(ShapeDef::new($ground.unwrap()).friction(0.0))).unwrap();
        for index in 0..600 {
            let mut def = BodyDef::dynamic().shape(&$kinds[if index % 2 == 0 { 1 } else { index % 3 }]);
            (def.position.x, def.position.y) = ((index / 2) as f64 * 1.1, (index % 2) as f64 + 0.5);
            def.velocity.x = 20.0;
            world.spawn(def.bullet(index % 50 == 0)).unwrap();
        }
        let mut frames = |count: usize| {
            for _ in 0..count {
                world.step(1.0 / 60.0).unwrap();
                assert!(world.events().moved().len() >= 600);
                world
                    .edit_bodies(|body| {
                        if body.is_awake() { body.apply_force(-body.velocity() * 1e-3) } else { Ok(()) }
                    })
                    .unwrap();
            }
        };
        frames(70);
        let region = Region::new(ALLOCATOR);
        frames(FRAMES);
        let change = region.change();
        assert!(world.counters().contacts >= 500, "{:?}", world.counters());
        change.allocations + change.reallocations
    }};
}

#[test]
fn a_warm_step_allocates_nothing_for_each_body_or_contact() {
    // A rayon task takes one allocation, and a step starts one for each helper.
    for (threads, allowed) in [(1, 0), (2, 2 * FRAMES)] {
        let flat = count_allocations!(
            d2,
            threads,
            Geometry::chain(&[[500.0, 0.0], [100.0, 0.0], [-9.0, 0.0]]),
            [
                Geometry::circle(0.5),
                Geometry::rectangle(1.0, 1.0),
                Geometry::rectangle(0.8, 0.8).rounded(0.1)
            ]
        );
        let solid = count_allocations!(
            d3,
            threads,
            Geometry::mesh(&[[-9.0, 0.0, -99.0], [-9.0, 0.0, 99.0], [900.0, 0.0, 0.0]], &[[0, 1, 2]]),
            [Geometry::sphere(0.5), Geometry::cuboid(1.0, 1.0, 1.0), Geometry::cylinder(1.0, 0.5)]
        );
        assert!(flat <= allowed && solid <= allowed, "{flat} in 2D and {solid} in 3D on {threads} threads");
    }
}
