//! Voxel grids in snapshots, bytes and recordings.

use rockslide_world::base::Random;

use super::shared::DT;
use super::shared::rollback::{assert_survives, format};
use super::*;

/// A tower on a slab, with a box on top.
fn tower() -> (World, ShapeId) {
    let mut grid = VoxelGrid::new([40, 20, 12], 0.5).unwrap();
    grid.set_box([0; 3], [40, 8, 12], 1).unwrap();
    grid.set_box([6, 8, 4], [10, 18, 8], 2).unwrap();
    let mut world = World::new();
    let ground = world.spawn(BodyDef::fixed()).unwrap();
    world.spawn(BodyDef::dynamic().at([4.0, 9.5, 3.0]).shape(block(1.0, 1.0))).unwrap();
    let shape = world.add_shape(ground, Geometry::voxels(grid)).unwrap();
    (world, shape)
}

fn bytes_of(world: &World) -> Vec<u8> {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot.to_bytes()
}

fn world_from(bytes: &[u8]) -> Result<World, Error> {
    let mut world = World::new();
    world.restore(&Snapshot::from_bytes(bytes)?).map(|()| world)
}

#[test]
fn edits_and_fragments_survive_snapshots_bytes_and_recordings() {
    let (mut world, shape) = tower();
    assert_survives(&mut world, 16, |world| {
        world.step(DT).unwrap();
        for fragment in world.events().fragments() {
            world.spawn_fragment(fragment).unwrap();
        }
        // Edits come last, so that snapshots hold cells that are yet to fall.
        match world.steps() {
            2 => world.explode(ExplosionDef::new([4.0, 5.0, 3.0], 5.0, 0.2).carve_radius(1.5)).unwrap(),
            4 => world.voxels_mut(shape).unwrap().set_cell([30, 15, 3], 9).unwrap(),
            6 => world.voxels_mut(shape).unwrap().set_ball([15.0, 4.0, 3.0], 2.0, 3).unwrap(),
            8 => world.voxels_mut(shape).unwrap().clear_box([0, 0, 0], [3, 20, 12]).unwrap(),
            _ => {}
        }
    });
    assert_eq!(world.counters().bodies, 4);
}

#[test]
fn cells_that_were_about_to_fall_do_so_after_loading_in_any_release() {
    let (mut world, shape) = tower();
    world.step(DT).unwrap();
    world.voxels_mut(shape).unwrap().clear_box([0, 8, 0], [40, 9, 12]).unwrap();
    let bytes = bytes_of(&world);
    for bytes in [format::of_another_revision(&bytes), bytes] {
        let mut loaded = world_from(&bytes).unwrap();
        loaded.step(DT).unwrap();
        assert_eq!(loaded.events().fragments()[0].cell_count, 4 * 9 * 4);
    }
}

#[test]
fn restore_undoes_a_crater_for_queries_and_contacts() {
    let (mut world, shape) = tower();
    let mut whole = Snapshot::default();
    world.save(&mut whole);
    let depth = |world: &World| {
        world.query().ray([15.2, 10.0, 3.2], Vec3::Y * -20.0).nearest().unwrap().unwrap().distance
    };
    world.voxels_mut(shape).unwrap().clear_ball([15.25, 4.0, 3.25], 2.0).unwrap();
    assert_eq!(depth(&world), 8.0);
    world.restore(&whole).unwrap();
    assert_eq!(depth(&world), 6.0);
}

#[test]
fn altered_grid_with_a_valid_checksum_is_refused_or_runs_soundly() {
    let (mut world, shape) = tower();
    world.voxels_mut(shape).unwrap().clear_box([0, 8, 0], [40, 9, 12]).unwrap();
    let (file, mut random, mut refused) = (format::File::read(&bytes_of(&world)), Random::new(4), 0);
    for _ in 0..150 {
        let mut file = file.clone();
        let columns = file.sections.iter_mut().flat_map(|section| &mut section.columns);
        let mut columns: Vec<_> = columns.filter(|column| column.path.contains("Voxels")).collect();
        let column = random.below(columns.len());
        let words = &mut columns[column].words;
        let word = random.below(words.len());
        words[word] = [0, 1, 8, 1 << 16, 8192, u32::MAX, random.bits() as u32][random.below(7)];
        match world_from(&file.write()) {
            Ok(mut loaded) => {
                loaded.step(DT).unwrap();
                loaded.audit().unwrap();
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 30, "only {refused} were refused");
}
