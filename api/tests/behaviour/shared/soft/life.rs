//! Making, editing, finding and removing soft bodies.

use super::super::super::kinds::Position;
use super::*;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}

#[test]
fn a_bad_def_is_refused_by_name_and_changes_nothing() {
    let mut world = World::new();
    let gone = world.spawn(BodyDef::dynamic()).unwrap();
    world.despawn(gone);
    let line = || SoftBodyDef::new(&[xy(0.0, 0.0), xy(1.0, 0.0), xy(1.0, 0.0), xy(2.0, 0.0)]);
    let hash = world.state_hash();
    for (def, words) in [
        (SoftBodyDef::default(), "number of particles is 0"),
        (SoftBodyDef::new(&[xy(0.0, 0.0), xy(f32::NAN, 0.0)]), "point 1"),
        (line().links([[0, 1], [1, 4]]), "link 1 is [1, 4]"),
        (line().links([[0, 1], [1, 2]]), "link 1 is [1, 2]"),
        (line().braces([[3, 3]]), "brace 0"),
        (line().bends([[0, 3, 0, 1]]), "bend 0"),
        (line().cells([std::array::from_fn(|corner| corner as u32)]), "not flat"),
        (line().surface([std::array::from_fn(|corner| 3 + corner as u32)]), "indices below 4"),
        (line().mass(0.0), "mass is 0"),
        (line().masses([1.0, 1.0]), "number of masses"),
        (line().masses([1.0, 1.0, -1.0, 1.0]), "mass of particle 2"),
        (line().velocity(xy(f32::INFINITY, 0.0)), "velocity"),
        (line().velocities([xy(0.0, 0.0)]), "number of velocities"),
        (line().at(xy(f32::NAN, 0.0)), "position"),
        (line().pin(4), "held particle is 4"),
        (line().anchor(0, gone), "not in this world"),
        (line().radius(0.0), "radius"),
        (line().stretch_compliance(-1.0), "stretch_compliance"),
        (line().bend_compliance(f32::NAN), "bend_compliance"),
        (line().pressure(1.0), "not closed"),
        (line().substeps(0), "substeps"),
        (line().layer(32), "layer"),
    ] {
        assert_refused(world.add_soft_body(def), words);
    }
    assert_eq!(world.state_hash(), hash);
    assert_refused(SoftBodyDef::rope(xy(0.0, 0.0), xy(1.0, 0.0), 1), "number of particles is 1");
    assert_refused(SoftBodyDef::rope(xy(1.0, 0.0), xy(1.0, 0.0), 5), "link 0");
    assert_refused(SoftBodyDef::sheet(1.0, -1.0, 5, 5), "size");
    assert_refused(SoftBodyDef::sheet(1.0, 1.0, 1 << 20, 1 << 20), "at most");
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let mut world = World::new();
    let id = world.add_soft_body(lone_particle(0.0, 0.0).awake(false)).unwrap();
    let (hash, nan) = (world.state_hash(), xy(f32::NAN, 0.0));
    let mut body = world.soft_body_mut(id).unwrap();
    assert_refused(body.pin(1), "particle is 1");
    assert_refused(body.release(1), "particle is 1");
    assert_refused(body.pin_at(0, nan), "pin");
    assert_refused(body.anchor(0, BodyId::from_bits(7)), "not in this world");
    assert_refused(body.teleport(nan), "position");
    assert_refused(body.set_particle_position(0, nan), "position");
    assert_refused(body.set_velocity(nan), "velocity");
    assert_refused(body.apply_impulse(nan), "impulse");
    assert_refused(body.apply_particle_force(1, xy(1.0, 0.0)), "particle is 1");
    assert_refused(body.set_settings(SoftSettings::default().friction(-1.0)), "friction");
    assert_eq!(world.state_hash(), hash);
    assert!(world.remove_soft_body(id) && !world.remove_soft_body(id));
    world.add_soft_body(lone_particle(0.0, 0.0)).unwrap();
    assert!(!world.contains(id) && matches!(world.soft_body(id), Err(Error::Stale { .. })));
}

#[test]
fn forces_impulses_and_fields_move_a_soft_body_by_its_mass() {
    let mut world = weightless();
    let id = world.add_soft_body(jelly(1.0, 3).mass(2.0).damping(0.0)).unwrap();
    let mut body = world.soft_body_mut(id).unwrap();
    body.teleport(xy(10.0, 0.0)).unwrap();
    assert_near(body.center_of_mass().x, 10.0, 1e-6);
    body.apply_impulse(xy(2.0, 0.0)).unwrap();
    body.apply_particle_impulse(3, xy(0.2, 0.0)).unwrap();
    body.apply_force(xy(0.0, 120.0)).unwrap();
    body.apply_particle_force(5, xy(0.0, 12.0)).unwrap();
    run(&mut world, 0.5);
    assert_near((world.soft_body(id).unwrap().velocity() - xy(1.1, 1.1)).length(), 0.0, 1e-3);
    world.add_field(FieldDef::uniform(xy(-1.1, 0.0))).unwrap();
    run(&mut world, 1.0);
    assert_near(world.soft_body(id).unwrap().velocity().x, 0.0, 1e-3);
}

#[test]
fn a_sleeping_block_wakes_when_its_floor_goes_or_gravity_turns() {
    for removes in [true, false] {
        let mut world = World::new();
        let ground = world.spawn(floor()).unwrap();
        let id = world.add_soft_body(jelly(1.0, 3).at(xy(0.0, 0.75))).unwrap();
        run(&mut world, 1.5);
        let counters = world.counters();
        assert_eq!((counters.soft_bodies, counters.awake_particles), (1, 0));
        assert_eq!(counters.particles, world.soft_body(id).unwrap().positions().len());
        if removes {
            world.despawn(ground);
        } else {
            world.set_gravity(xy(0.0, 10.0)).unwrap();
        }
        run(&mut world, 1.0);
        assert_near(world.soft_body(id).unwrap().velocity().y.abs(), 10.0, 0.1);
    }
}

#[test]
fn the_def_of_a_soft_body_makes_its_twin() {
    let mut world = World::new();
    let id = world
        .add_soft_body(jelly(1.0, 3).at(xy(3.0, 1.0)).pin(0).user_data(9).velocity(xy(1.0, 0.0)))
        .unwrap();
    run(&mut world, 0.3);
    let mut other = World::new();
    let twin = other.add_soft_body(world.soft_body(id).unwrap().def()).unwrap();
    run(&mut world, 0.3);
    run(&mut other, 0.3);
    assert_eq!(world.soft_body(id).unwrap().def(), other.soft_body(twin).unwrap().def());
    assert_eq!(other.soft_body(twin).unwrap().user_data(), 9);
}

#[test]
fn rays_hit_the_surface_of_a_solid_and_the_links_of_a_rope() {
    let mut world = World::new();
    let solid = world.add_soft_body(jelly(1.0, 3).at(xy(5.0, 0.0)).layer(1)).unwrap();
    let rope =
        world.add_soft_body(SoftBodyDef::rope(xy(8.0, -1.0), xy(8.0, 1.0), 3).unwrap().radius(0.1)).unwrap();
    for (origin, height) in [(0.0, 0.0), (0.0, 0.4), (-1e5, 0.4)] {
        let ray = |layers| {
            world.query().layer_mask(layers).ray(xy(origin, height), xy(1e6, 0.0)).nearest_soft().unwrap()
        };
        for (hit, id, x) in [(ray(3).unwrap(), solid, 4.5), (ray(1).unwrap(), rope, 7.9)] {
            assert_eq!(hit.soft_body, id);
            assert_near(hit.point.x, x, 1e-5);
            assert_near(hit.distance, x - f64::from(origin), 0.01);
            assert_near(hit.normal.x, -1.0, 1e-5);
            assert!(
                world.soft_body(id).unwrap().positions()[hit.particle as usize].distance(hit.point) < 0.45
            );
        }
        assert_eq!(ray(4), None);
    }
    let tip = world.query().ray(xy(8.0, 5.0), xy(0.0, -10.0)).nearest_soft().unwrap().unwrap();
    assert_near(tip.point.y, 1.1, 1e-5);
    for (origin, translation) in
        [(xy(0.0, 0.0), xy(4.4, 0.0)), (xy(9.0, 0.0), xy(5.0, 0.0)), (xy(0.0, 2.0), xy(20.0, 0.0))]
    {
        assert_eq!(world.query().ray(origin, translation).nearest_soft().unwrap(), None);
    }
    assert!(world.query().ray(xy(f32::NAN, 0.0), xy(1.0, 0.0)).nearest_soft().is_err());
}

#[test]
fn a_debug_drawing_shows_the_links_and_triangles() {
    #[derive(Default)]
    struct Tally([usize; 3]);
    impl DebugDraw for Tally {
        fn point(&mut self, _: Position, _: Color) {
            self.0[0] += 1;
        }
        fn line(&mut self, _: Position, _: Position, _: Color) {
            self.0[1] += 1;
        }
        fn triangle(&mut self, _: [Position; 3], _: Color) {
            self.0[2] += 1;
        }
    }
    let (mut world, mut tally, def) = (World::new(), Tally::default(), jelly(1.0, 2).pin(0));
    world.add_soft_body(&def).unwrap();
    world.debug_draw(DrawOptions::default().wireframes(true).solids(true).joints(true), &mut tally).unwrap();
    assert!([[1, 4, 2], [1, 12, 12]].contains(&tally.0), "{:?}", tally.0);
}

/// A bit of everything: several tiles, a seam, both kinds of contact, anchors and pressure.
fn busy_world(settings: Settings) -> World {
    let mut world = World::with_settings(settings).unwrap();
    world.spawn(floor()).unwrap();
    let crates = [-1.0, 0.5, 2.0].map(|x| world.spawn(crate_at(x, 0.5)).unwrap());
    let sheet =
        SoftBodyDef::sheet(5.0, 1.0, 110, 20).unwrap().bend_compliance(1.0).substeps(4).at(xy(0.0, 1.55));
    world.add_soft_body(sheet.velocity(xy(0.0, -4.0))).unwrap();
    for level in 0..3 {
        world
            .add_soft_body(jelly(0.6, 3).at(xy(6.0 + 0.1 * level as f32, 0.45 + 0.9 * level as f32)))
            .unwrap();
    }
    world.add_soft_body(balloon().pressure(10.0).at(xy(-8.0, 1.2))).unwrap();
    let rope = SoftBodyDef::rope(xy(2.5, 0.5), xy(4.0, 0.2), 9).unwrap().self_collision(true).substeps(4);
    world.add_soft_body(rope.anchor(0, crates[2])).unwrap();
    world
}

#[test]
fn soft_bodies_give_the_same_bits_for_any_threads_and_lanes() {
    let hashes = [(1, Simd::Portable), (2, Simd::Auto), (3, Simd::Avx2)].map(|(threads, simd)| {
        let mut world = busy_world(Settings::default().threads(threads).simd(simd));
        run(&mut world, 0.4);
        world.state_hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn soft_bodies_go_on_alike_from_a_snapshot_and_from_its_bytes() {
    let (mut world, mut snapshot) = (busy_world(Settings::default()), Snapshot::default());
    run(&mut world, 0.25);
    let ids: Vec<_> = world.soft_bodies().map(|body| body.id()).collect();
    world.remove_soft_body(ids[3]);
    world.soft_body_mut(ids[1]).unwrap().apply_force(xy(5.0, 0.0)).unwrap();
    world.save(&mut snapshot);
    run(&mut world, 0.1);
    let hash = world.state_hash();
    let loaded = Snapshot::from_bytes(&snapshot.to_bytes()).unwrap();
    for (mut world, snapshot) in [(world, snapshot), (World::new(), loaded)] {
        world.restore(&snapshot).unwrap();
        run(&mut world, 0.1);
        assert_eq!(world.state_hash(), hash);
    }
}

#[test]
fn a_recording_replays_every_edit_of_a_soft_body() {
    let mut world = World::new();
    let load = world.spawn(crate_at(2.0, 0.0)).unwrap();
    world.start_recording();
    let id = world.add_soft_body(jelly(1.0, 3).pin(0).anchor(2, load)).unwrap();
    let mut body = world.soft_body_mut(id).unwrap();
    body.set_settings(SoftSettings::default().substeps(5)).unwrap();
    body.teleport(xy(0.1, 0.0)).unwrap();
    body.set_particle_position(4, xy(0.0, 0.1)).unwrap();
    body.pin_at(1, xy(0.0, -0.6)).unwrap();
    body.anchor_at(5, load, xy(-1.5, 0.0)).unwrap();
    body.release(0).unwrap();
    body.set_particle_velocity(6, xy(1.0, 0.0)).unwrap();
    body.apply_impulse(xy(0.0, 1.0)).unwrap();
    body.apply_force(xy(1.0, 0.0)).unwrap();
    body.wake();
    run(&mut world, 0.2);
    world.remove_soft_body(id);
    run(&mut world, 0.1);
    let (recording, mut twin) = (world.stop_recording().unwrap(), World::new());
    twin.replay(&recording).unwrap();
    assert_eq!(twin.state_hash(), world.state_hash());
}

#[test]
fn extreme_settings_leave_every_particle_finite() {
    for (dt, value) in [(10.0, 1e12), (1e-6, 1e12), (10.0, 0.0), (1e-6, 0.0), (DT, 1e12)] {
        for mass in [1e-9, 1e12] {
            let mut world = World::new();
            world.spawn(floor()).unwrap();
            let load = world.spawn(crate_at(0.0, 1.0)).unwrap();
            for def in [jelly(1.0, 2), balloon().pressure(value)] {
                let def =
                    def.particle_mass(mass).stretch_compliance(value).bend_compliance(value).friction(value);
                let id = world.add_soft_body(def.gravity_scale(value).anchor(0, load).substeps(2)).unwrap();
                let mut body = world.soft_body_mut(id).unwrap();
                body.pin_at(1, xy(1e9, 0.0)).unwrap();
                body.apply_particle_force(2, xy(1e24, -1e24)).unwrap();
                body.apply_particle_impulse(3, xy(-1e24, 0.0)).unwrap();
            }
            (0..4).for_each(|_| world.step(dt).unwrap());
            assert!(world.bodies().all(|body| body.position().is_finite() && body.velocity().is_finite()));
            for def in world.soft_bodies().map(|body| body.def()).collect::<Vec<_>>() {
                world.add_soft_body(def).unwrap();
            }
        }
    }
}

#[test]
fn pins_that_come_and_go_in_any_order_hold_just_their_particles() {
    let (mut world, mut random, mut pinned) = (World::new(), super::super::stage::Seeded(6), [false; 200]);
    let rope = world.add_soft_body(SoftBodyDef::rope(xy(0.0, 0.0), xy(20.0, 0.0), 200).unwrap()).unwrap();
    for _ in 0..3 {
        for _ in 0..300 {
            let (particle, mut soft) =
                (random.between(0.0, 200.0) as u32, world.soft_body_mut(rope).unwrap());
            pinned[particle as usize] ^= true;
            if pinned[particle as usize] { soft.pin(particle) } else { soft.release(particle) }.unwrap();
            assert_eq!(soft.holds().count(), pinned.iter().filter(|&&pinned| pinned).count());
        }
        world.audit().unwrap();
        let before = world.soft_body(rope).unwrap().positions().to_vec();
        world.step(DT).unwrap();
        let after = world.soft_body(rope).unwrap().positions();
        assert!((0..200).all(|particle| pinned[particle] == (after[particle] == before[particle])));
    }
}
