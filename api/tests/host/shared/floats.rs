//! Flush-to-zero and rounding modes. No call here does arithmetic of its own, which the mode would change.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::*;
use crate::modes::{self, MODES, in_mode};

pub const DT: f32 = 1.0 / 60.0;
/// A subnormal number.
pub const TINY: f32 = 3e-39;

/// Asserts that each expression prints the same in every mode as in the default one.
macro_rules! same_in_every_mode {
    ($($call:expr),* $(,)?) => { $(compare(stringify!($call), || Ok($call));)* };
}
pub(super) use same_in_every_mode;

pub fn compare<T: Debug>(name: &str, call: impl Fn() -> Result<T, Error>) {
    let expected = format!("{:?}", call().expect(name));
    for &mode in MODES {
        let mut found = None;
        in_mode(mode, &mut || found = Some(call()));
        assert!(format!("{:?}", found.unwrap().unwrap()) == expected, "mode {mode:#x}: {name}");
    }
}

/// Places for enough crates that a step uses its threads.
fn places() -> Vec<Vector> {
    (0..400).map(|index| xy((index % 100) as f32 * 0.71 - 35.0, (index / 100) as f32 * 0.69 + 0.34)).collect()
}

/// Something of each kind, after a few steps. Its last body drifts at a subnormal speed.
fn scene(settings: Settings, places: &[Vector]) -> Result<World, Error> {
    let mut world = World::with_settings(settings.units_per_meter(1.1))?;
    world.start_recording();
    let floor = world.spawn(BodyDef::fixed().at(xy(0.0, -50.0)).shape(block(100.0)))?;
    for place in places {
        let def = BodyDef::dynamic().at(place).velocity(xy(0.3, -3.1));
        world.spawn(def.shape(ShapeDef::new(block(0.7)).impact_events(true)))?;
    }
    let arm = BodyDef::dynamic().at(xy(0.3, 9.1)).rotation(TURN).angular_velocity(SPIN);
    let arm = world.spawn(arm.shape(ShapeDef::new(block(0.7)).offset(SLANT)))?;
    world.add_joint(hinge(floor, arm, xy(0.1, 9.7)).motor(TINY, TINY).spring(TINY, 0.0))?;
    world.add_joint(GrooveDef::new(floor, arm, xy(0.1, 9.7), SLANT, xy(0.1, 9.7)))?;
    world.add_soft_body(SoftBodyDef::lattice(SLANT, [3; _])?.at(xy(5.1, 9.1)).rotation(TURN).mass(0.7))?;
    world.add_water(WaterDef::new(xy(0.3, 9.1), Vector::ONE).rotation(TURN))?;
    let walker = world.add_character(CharacterDef::new(xy(45.0, 1.1)).scaled(1.1))?;
    world.character_mut(walker)?.move_by(xy(0.3, -0.7))?;
    world.body_mut(arm)?.apply_impulse_at(SLANT, xy(0.1, 9.3))?;
    world.explode(ExplosionDef::new(xy(0.0, 8.0), 3.0, 0.1))?;
    let mut prefab = Prefab::new();
    prefab.add_body(BodyDef::dynamic().at(SLANT).velocity(SLANT).shape(block(0.3)));
    world.spawn_prefab(&prefab, xy(-9.1, 9.1), TURN)?;
    let drifter = BodyDef::dynamic().at(xy(0.0, 30.0)).velocity(xy(TINY, 0.0)).gravity_scale(0.0);
    world.spawn(drifter.linear_damping(0.1).shape(block(0.3)))?;
    (0..3).try_for_each(|_| world.step(DT))?;
    Ok(world)
}

fn bytes_of(world: &World) -> Vec<u8> {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot.to_bytes()
}

fn listed<T, R>(fill: impl FnOnce(&mut Vec<T>) -> R) -> (Vec<T>, R) {
    let mut list = Vec::new();
    let outcome = fill(&mut list);
    (list, outcome)
}

#[test]
fn floats_of_edits_steps_and_events() {
    let places = places();
    // A private pool inherits the mode of the thread that makes it.
    for threads in [1, 2] {
        same_in_every_mode!({
            let mut world = scene(Settings::default().threads(threads), &places)?;
            world.spawn(BodyDef::dynamic().at(xy(-45.0, 0.36)).velocity(xy(0.3, -7.0)).shape(block(0.7)))?;
            world.step(DT)?;
            let events = world.events();
            (
                bytes_of(&world),
                events.moved().to_vec(),
                events.contacts_began().to_vec(),
                events.impacts().to_vec(),
            )
        });
    }
}

#[test]
fn floats_of_some_threads_of_the_games_pool() {
    let places = places();
    let rays: Vec<_> =
        places.iter().map(|&place| CastRequest::ray(place + xy(0.1, 9.0), -SLANT * 20.0)).collect();
    let play = |threads| {
        let mut world = scene(Settings::default().threads(threads), &places).unwrap();
        (0..5).for_each(|_| world.step(DT).unwrap());
        (world.state_hash(), listed(|hits| world.query().cast_batch(&rays, hits)))
    };
    let expected = play(1);
    for &mode in MODES {
        let start = move |index| {
            if index > 0 {
                modes::set(mode)
            }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).start_handler(start).build().unwrap();
        let before = pool.broadcast(|_| modes::get());
        assert!(pool.install(|| play(0)) == expected, "mode {mode:#x}");
        assert_eq!(pool.broadcast(|_| modes::get()), before);
    }
}

#[test]
fn floats_of_reading_and_loading() {
    struct Lines(Vec<String>);
    impl DebugDraw for Lines {
        fn line(&mut self, from: Position, to: Position, _: Color) {
            self.0.push(format!("{:x?}", [from, to].map(|end| end.to_array().map(f64::to_bits))));
        }
    }

    let mut world = scene(Settings::default().threads(1), &places()[45..55]).unwrap();
    let (recording, bytes) = (world.stop_recording().unwrap(), bytes_of(&world));
    let (soft, walker) = (world.soft_bodies().next().unwrap(), world.characters().next().unwrap());
    for body in world.bodies() {
        same_in_every_mode!(
            (body.def(), body.rotation(), body.center_of_mass(), body.kinetic_energy(), body.bounds()),
            (body.point_to_world(SLANT), body.point_to_local(SLANT), body.velocity_at(SLANT)),
            (body.vector_to_world(SLANT), body.vector_to_local(SLANT), body.interpolated_pose(0.3)),
            world.waters().map(|water| (water.def(), water.submerged_volume(body.id()))).collect::<Vec<_>>(),
        );
    }
    for joint in world.joints() {
        same_in_every_mode!(
            (joint.def(), joint.angle(), joint.translation(), joint.anchors(), joint.relative_pose()),
            (joint.position_error(), joint.angle_error(), joint.motor(), joint.spring()),
        );
    }
    same_in_every_mode!(
        world.shapes().map(|shape| (shape.def(), shape.bounds())).collect::<Vec<_>>(),
        (soft.center_of_mass(), soft.velocity(), soft.radius(), soft.volume(), soft.def()),
        (walker.def(), walker.ground(), walker.ground_velocity(), walker.can_stand()),
        (
            listed(|list| world.contacts(list)),
            listed(|list| world.instances(SLANT, 0.3, list)),
            world.audit()?
        ),
        {
            let mut lines = Lines(Vec::new());
            world.debug_draw(
                DrawOptions::default().wireframes(true).contacts(true).joints(true),
                &mut lines,
            )?;
            lines.0
        },
        {
            let mut copy = World::new();
            copy.restore(&Snapshot::from_bytes(&bytes)?)?;
            copy.step(DT)?;
            copy.state_hash()
        },
        (Recording::from_bytes(recording.as_bytes())?.verify()?, recording.seek(2)?.state_hash()),
    );
}

#[test]
fn floats_of_queries() {
    let world = scene(Settings::default().threads(1), &places()[45..55]).unwrap();
    let (query, probe, from, down) = (world.query(), block(0.3), xy(0.1, 3.3), xy(0.3, -7.1));
    let (mover, posed) = (Mover::default().at(xy(0.1, 1.3)), probe.at(SLANT, TURN).unwrap());
    let planes = [MoverPlane::new(SLANT.normalize(), 0.1)];
    same_in_every_mode!(
        (query.ray(from, down).nearest()?.unwrap(), query.ray(from, SLANT).any()),
        listed(|hits| query.sweep(&probe, from, TURN, down).all(hits)),
        query.sweep_cloud(&Cloud::new(&[SLANT, down], 0.1)?, from, TURN, down).nearest()?,
        query.ray(xy(5.1, 12.0), down.with_x(0.01)).nearest_soft()?.unwrap(),
        listed(|contacts| query.overlap(&probe, SLANT, TURN).contacts(contacts)),
        (query.closest_point(from, 9.0).nearest()?, query.mover_sweep(&mover, down)?),
        listed(|planes| query.mover_planes(&mover, 1.0, planes)),
        (solve_planes(down, &mut planes.clone())?, clip_velocity(down, &planes)?),
        (posed.closest_point(from)?, posed.distance(&probe.at(from, TURN)?)?),
        (posed.ray(xy(0.3, 3.3), down.with_x(0.01))?, posed.sweep(&probe.at(from, TURN)?, down)?),
        listed(|manifolds| posed.manifolds(&block(1.3).at(xy(0.1, 0.1), TURN).unwrap(), manifolds)),
    );
}

#[test]
fn floats_of_geometry_defs_and_trigonometry() {
    let (geometry, precise) = (block(0.7), std::hint::black_box(Position::splat(0.1)));
    same_in_every_mode!(
        (block(TINY), geometry.scaled(SLANT), geometry.volume(), geometry.mass_properties(0.7)),
        (geometry.bounds(SLANT, TURN), BodyDef::dynamic().velocity(precise).at(xy(TINY, 0.0))),
        (SoftBodyDef::rope(SLANT, xy(1.7, 0.1), 7), SoftBodyDef::sheet(0.7, 1.3, 4, 4)),
        ([0.7, 70.0, TINY].map(sin_cos), atan2(0.3, 0.7), atan2(TINY, TINY), rotate_vector(TURN, SLANT)),
    );
}

#[test]
fn floats_of_the_host_are_back_after_a_panic() {
    let (world, default) = (scene(Settings::default().threads(1), &[]).unwrap(), modes::get());
    for &mode in MODES {
        in_mode(mode, &mut || {
            let query = world.query().filter(|_| resume_unwind(Box::new(modes::get())));
            let panic = catch_unwind(AssertUnwindSafe(|| query.ray(SLANT, xy(0.0, -9.0)).any())).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&default));
        });
    }
}
