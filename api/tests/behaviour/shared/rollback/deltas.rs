//! The bytes from one snapshot to another.

use super::super::super::kinds;
use super::super::stage::*;
use super::format::{File, REVISION_AT};
use super::*;

/// Applies a delta to the base and to a copy that came through bytes, and returns its size.
#[track_caller]
fn size_of_delta(base: &Snapshot, new: &Snapshot) -> usize {
    let delta = new.delta_from(base);
    for base in [base, &Snapshot::from_bytes(&base.to_bytes()).unwrap()] {
        let made = Snapshot::from_delta(base, &delta).unwrap();
        assert_eq!((made.state_hash(), made.is_empty()), (new.state_hash(), new.is_empty()));
    }
    delta.len()
}

#[test]
fn any_snapshot_leads_to_any_other_and_the_run_goes_on_bit_for_bit() {
    let snapshots = [Snapshot::default(), saved(&World::new()), saved(&systems::start())];
    let snapshots = [&snapshots[..], &[3, 45, 101].map(|step| saved(&game::at(step)))].concat();
    snapshots.iter().for_each(|base| snapshots.iter().for_each(|new| _ = size_of_delta(base, new)));
    let (mut world, mut copy) = (game::at(45), World::new());
    copy.restore(&Snapshot::from_delta(&snapshots[5], &snapshots[4].delta_from(&snapshots[5])).unwrap())
        .unwrap();
    assert_eq!(game::play_to(&mut copy, 70), game::play_to(&mut world, 70));
}

#[test]
fn ten_awake_bodies_take_a_few_kilobytes_however_many_sleep() {
    for count in [300, 6000] {
        let (mut world, mut seeded, mut ids) = (World::new(), Seeded(count), Vec::new());
        world.spawn(solid(0.0, -0.5, block(40_000.0, 1.0))).unwrap();
        let rocks: Vec<_> = (0..count)
            .map(|place| loose(2.0 * place as f32, 0.5, block(seeded.between(0.5, 1.0), 1.0)))
            .collect();
        world.spawn_batch(rocks, &mut ids).unwrap();
        run(&mut world, 0.7);
        let mut base = saved(&world);
        assert!(size_of_delta(&base, &base) < 200);
        ids.iter().step_by(ids.len() / 10).for_each(|&id| {
            world.body_mut(id).unwrap().set_velocity(seeded.vector(1.0) + xy(0.0, 3.0)).unwrap()
        });
        for steps in [1, 1, 30, 70] {
            run(&mut world, steps as f32 * DT);
            let size = size_of_delta(&base, &saved(&world));
            assert!(size < 9000, "{size} bytes among {count}, after {steps} steps");
            base = saved(&world);
        }
    }
}

#[test]
fn heavy_geometry_is_not_sent_again() {
    let (mut world, mut seeded) = (yard(), Seeded(1));
    let rock = |_| kinds::convex_around(&[(); 20].map(|()| seeded.vector(9.0))).unwrap();
    let rocks = Geometry::compound((0..400).map(rock).collect::<Vec<_>>()).unwrap();
    world.spawn(solid(0.0, 50.0, rocks.clone())).unwrap();
    let size = Vector::AXES.map(|_| if Vector::AXES.len() == 2 { 120 } else { 24 });
    let grid = VoxelGrid::from_fn(size, 0.1, |_| seeded.between(1.0, 900.0) as u16).unwrap();
    let owner = world.spawn(BodyDef::fixed()).unwrap();
    let grid = world.add_shape(owner, Geometry::voxels(grid)).unwrap();
    world.step(DT).unwrap();
    let base = saved(&world);
    world.spawn(solid(100.0, 50.0, rocks)).unwrap();
    world.voxels_mut(grid).unwrap().set_cell(size.map(|_| 9), 7).unwrap();
    world.step(DT).unwrap();
    assert!(base.to_bytes().len() > 25_000);
    assert!(size_of_delta(&base, &saved(&world)) < 2500);
}

#[test]
fn a_wrong_base_and_damaged_bytes_are_refused_with_the_reason() {
    let [base, new, other] = [20, 21, 22].map(|step| saved(&game::at(step)));
    let delta = new.delta_from(&base);
    for wrong in [&other, &new, &Snapshot::default()] {
        let error = Snapshot::from_delta(wrong, &delta).unwrap_err();
        assert!(matches!(error, Error::Invalid { .. }) && error.to_string().contains("base"), "{error}");
    }
    for at in (20..delta.len()).step_by(37) {
        let mut altered = delta.clone();
        altered[at] ^= 4;
        assert!(refusal(Snapshot::from_delta(&base, &altered)).contains("altered"));
        assert!(refusal(Snapshot::from_delta(&base, &delta[..at])).contains("truncated"));
    }
    assert!(refusal(Snapshot::from_delta(&base, &new.to_bytes())).contains("not a Rockslide delta"));
    let mut file = File::read_raw(&delta);
    file.set_header(REVISION_AT, SIMULATION_REVISION + 1);
    assert!(refusal(Snapshot::from_delta(&base, &file.write())).contains("revision"));
}
