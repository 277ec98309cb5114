//! Voxel grids: edits, collision, queries and fragments.

use std::collections::BTreeSet;

use rockslide_world::base::Random;

use super::kinds::{convex_kinds, turn};
use super::shared::{DT, assert_near, run};
use super::*;

type Cell = [u32; 3];

fn cells_of([x, y, z]: Cell) -> impl Iterator<Item = Cell> {
    (0..x * y * z).map(move |index| [index % x, index / x % y, index / x / y])
}

/// A grid that is solid up to a height.
fn slab(size: Cell, height: u32, cell_size: f32) -> VoxelGrid {
    let mut grid = VoxelGrid::new(size, cell_size).unwrap();
    grid.set_box([0; 3], [size[0], height, size[2]], 1).unwrap();
    grid
}

fn place(world: &mut World, def: BodyDef, shape: impl Into<ShapeDef>) -> ShapeId {
    let body = world.spawn(def).unwrap();
    world.add_shape(body, shape).unwrap()
}

fn world_of(grid: VoxelGrid) -> (World, ShapeId) {
    let mut world = World::new();
    let shape = place(&mut world, BodyDef::fixed(), Geometry::voxels(grid));
    (world, shape)
}

fn fragments_of_a_step(world: &mut World) -> Vec<Fragment> {
    world.step(DT).unwrap();
    world.events().fragments().to_vec()
}

#[test]
fn a_sleeping_soft_body_falls_into_a_hole_that_is_dug_under_it() {
    let (mut world, ground) = world_of(slab([8, 4, 8], 4, 0.5));
    let jelly = SoftBodyDef::lattice([0.3; 3], [2; 3]).unwrap().at([2.0, 2.35, 2.0]);
    let jelly = world.add_soft_body(jelly).unwrap();
    super::shared::idle::settle(&mut world);
    world.voxels_mut(ground).unwrap().clear_box([2, 2, 2], [6, 4, 6]).unwrap();
    run(&mut world, 1.5);
    assert_near(world.soft_body(jelly).unwrap().positions()[0].y, 1.15, 0.02);
}

#[test]
fn clearing_a_layer_of_a_tower_frees_all_above_it_as_one_fragment() {
    let (mut world, tower) = world_of(slab([4, 8, 4], 8, 0.5));
    world.voxels_mut(tower).unwrap().set_cell([1, 7, 2], 65_535).unwrap();
    assert!(fragments_of_a_step(&mut world).is_empty());
    world.voxels_mut(tower).unwrap().clear_box([0, 2, 0], [4, 3, 4]).unwrap();
    let [fragment] = &fragments_of_a_step(&mut world)[..] else { panic!("not one fragment") };
    assert_eq!((fragment.cell_count, fragment.mass, fragment.center), (80, 10.0, DVec3::new(1.0, 2.75, 1.0)));
    assert_eq!(
        (fragment.bounds, fragment.source.shape),
        (Bounds::new([0.0, 1.5, 0.0], [2.0, 4.0, 2.0]), tower)
    );
    let expected = cells_of([4, 8, 4])
        .filter(|cell| cell[1] > 2)
        .map(|cell| (cell, if cell == [1, 7, 2] { 65_535 } else { 1 }));
    assert_eq!(fragment.cells().collect::<BTreeSet<_>>(), expected.collect());
    assert_eq!(world.voxels(tower).unwrap().solid_cells(), 32);

    let body = world.spawn_fragment(fragment).unwrap();
    assert_near(world.body(body).unwrap().mass(), 10.0, 1e-4);
    assert_eq!(world.body(body).unwrap().center_of_mass(), fragment.center);
    assert!(fragments_of_a_step(&mut world).is_empty());
    run(&mut world, 2.0);
    assert_near(world.body(body).unwrap().position().y, 2.25, 0.01);
    assert!(!world.body(body).unwrap().is_awake());
}

#[test]
fn fragment_of_a_turned_and_offset_grid_is_spawned_where_its_cells_were() {
    let mut grid = slab([20, 20, 20], 20, 0.25);
    grid.clear_box([0, 1, 0], [20, 3, 20]).unwrap();
    grid.clear_box([5, 9, 0], [20, 20, 20]).unwrap();
    let mut world = World::with_settings(Settings::default().gravity(Vec3::ZERO)).unwrap();
    let shape = ShapeDef::new(Geometry::voxels(grid))
        .offset([1.0, 2.0, 3.0])
        .rotation(turn(0.5))
        .density(3.0)
        .layer(2);
    let shape = place(&mut world, BodyDef::fixed().at([1e6, 0.0, 0.0]).rotation(turn(-2.0)), shape);
    let [fragment] = &fragments_of_a_step(&mut world)[..] else { panic!("not one fragment") };
    let body = world.spawn_fragment(fragment).unwrap();
    assert_eq!(world.shapes().last().unwrap().geometry().parts().len(), 2);
    assert_near(world.body(body).unwrap().mass() / fragment.mass, 1.0, 1e-5);

    let (cells, mut random): (BTreeSet<Cell>, _) =
        (fragment.cells().map(|(cell, _)| cell).collect(), Random::new(3));
    for _ in 0..300 {
        let point = fragment.center + DVec3::from_array([0; 3].map(|_| random.range(-3.0, 3.0).into()));
        let was_inside =
            world.voxels(shape).unwrap().cell_at(point).unwrap().is_some_and(|cell| cells.contains(&cell));
        let hit = world.query().layer_mask(4).ray(point, Vec3::Y * 1e-6).solid(true).nearest().unwrap();
        assert_eq!(hit.is_some_and(|hit| hit.body == body), was_inside);
    }
}

/// A plain array of cells, and a flood fill.
struct Oracle {
    size: Cell,
    values: Vec<u16>,
}

impl Oracle {
    fn index(&self, [x, y, z]: Cell) -> usize {
        (x + self.size[0] * (y + self.size[1] * z)) as usize
    }

    fn set(&mut self, value: u16, is_chosen: impl Fn(Cell) -> bool) {
        cells_of(self.size)
            .zip(&mut self.values)
            .filter(|(cell, _)| is_chosen(*cell))
            .for_each(|(_, old)| *old = value);
    }

    fn take_fragments(&mut self) -> BTreeSet<BTreeSet<(Cell, u16)>> {
        let (mut unseen, mut fragments) = (self.values.clone(), BTreeSet::new());
        for seed in cells_of(self.size) {
            let (mut open, mut joined) = (vec![seed], Vec::new());
            while let Some(cell) = open.pop() {
                if (0..3).all(|axis| cell[axis] < self.size[axis]) && unseen[self.index(cell)] != 0 {
                    joined.push((cell, std::mem::take(&mut unseen[self.index(cell)])));
                    for (axis, step) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                        open.push(std::array::from_fn(|other| {
                            cell[other].wrapping_add_signed(if other == axis { step } else { 0 })
                        }));
                    }
                }
            }
            if !joined.is_empty() && joined.iter().all(|(cell, _)| cell[1] > 0) {
                for &(cell, _) in &joined {
                    let index = self.index(cell);
                    self.values[index] = 0;
                }
                fragments.insert(joined.into_iter().collect());
            }
        }
        fragments
    }
}

/// Makes the same random edit to both.
fn edit_both(random: &mut Random, voxels: &mut VoxelsMut<'_>, oracle: &mut Oracle) {
    let (start, value) = (
        oracle.size.map(|side| random.below(side as usize) as u32),
        random.below(5).saturating_sub(2) as u16,
    );
    match random.below(5) {
        0 => {
            voxels.set_cell(start, value).unwrap();
            oracle.set(value, |cell| cell == start);
        }
        1 => {
            let (center, radius) =
                (DVec3::from_array(start.map(|place| f64::from(place) - 1.125)), random.range(0.0, 10.0));
            voxels.set_ball(center, radius, value).unwrap();
            oracle.set(value, |cell| {
                (DVec3::from_array(cell.map(f64::from)) + 0.5).distance(center) <= radius.into()
            });
        }
        _ => {
            // Beams are added, and sheets cut.
            let (odd, start) = (random.below(3), start.map(|place| place.saturating_sub(8)));
            let end: Cell = std::array::from_fn(|axis| {
                start[axis] + 1 + random.below(if (axis == odd) == (value != 0) { 40 } else { 2 }) as u32
            });
            voxels.set_box(start, end, value).unwrap();
            oracle.set(value, |cell| (0..3).all(|axis| (start[axis]..end[axis]).contains(&cell[axis])));
        }
    }
}

#[test]
fn random_edits_leave_the_cells_and_fragments_that_a_flood_fill_finds() {
    let mut freed = 0;
    for seed in 0..12 {
        let (mut random, size) =
            (Random::new(seed), [[35, 19, 10], [9, 37, 17], [17, 18, 25]][seed as usize % 3]);
        let mut oracle = Oracle {
            size,
            values: cells_of(size).map(|_| u16::from(random.below(10) < 4 + seed as usize)).collect(),
        };
        let (mut world, shape) =
            world_of(VoxelGrid::from_fn(size, 1.0, |cell| oracle.values[oracle.index(cell)]).unwrap());
        for round in 0..60 {
            let found = fragments_of_a_step(&mut world);
            freed += if round > 0 { found.len() } else { 0 };
            let found: BTreeSet<_> = found.iter().map(|fragment| fragment.cells().collect()).collect();
            assert!(found == oracle.take_fragments(), "seed {seed}, round {round}");
            let mut voxels = world.voxels_mut(shape).unwrap();
            assert!(cells_of(size).all(|cell| voxels.cell(cell) == oracle.values[oracle.index(cell)]));
            (0..=random.below(3)).for_each(|_| edit_both(&mut random, &mut voxels, &mut oracle));
        }
    }
    assert!(freed > 200, "only {freed} fragments were tried");
}

#[test]
fn bridge_stands_on_one_pier_and_falls_without_both() {
    let mut grid = VoxelGrid::new([200, 40, 3], 1.0).unwrap();
    for (start, end) in [([0, 39, 0], [200, 40, 3]), ([0, 0, 0], [2, 39, 3]), ([198, 0, 0], [200, 39, 3])] {
        grid.set_box(start, end, 1).unwrap();
    }
    let (mut world, bridge) = world_of(grid);
    assert!(fragments_of_a_step(&mut world).is_empty());
    for (x, counts) in [(0, vec![]), (198, vec![600 + 2 * 38 * 6])] {
        world.voxels_mut(bridge).unwrap().clear_box([x, 0, 0], [x + 2, 1, 3]).unwrap();
        assert_eq!(
            fragments_of_a_step(&mut world).iter().map(|fragment| fragment.cell_count).collect::<Vec<_>>(),
            counts
        );
    }
}

#[test]
fn grid_that_is_not_anchored_hangs_in_the_air() {
    let (mut world, shape) = world_of(slab([4, 8, 4], 8, 0.5).anchored(false));
    world.voxels_mut(shape).unwrap().clear_box([0; 3], [4, 3, 4]).unwrap();
    assert!(fragments_of_a_step(&mut world).is_empty());
    assert_eq!(world.voxels(shape).unwrap().solid_cells(), 80);
}

#[test]
fn every_shape_slides_over_cells_and_chunks_without_a_snag() {
    let lying = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    for (geometry, rotation) in [
        (ball(0.5), Quat::IDENTITY),
        (block(1.0, 1.0), Quat::from_rotation_y(0.3)),
        (block(1.0, 1.0), Quat::IDENTITY),
        (Geometry::cylinder(1.0, 0.5), Quat::IDENTITY),
        (Geometry::capsule(2.0, 0.5), lying),
    ] {
        for (cell_size, height, velocity) in
            [(0.25, 8, Vec3::new(4.0, 0.0, 3.0)), (1.0, 2, Vec3::X * 50.0), (0.125, 16, Vec3::Z)]
        {
            let (mut world, _) = world_of(slab([256, 20, 256], height, cell_size));
            let def = BodyDef::dynamic().at([2.0, 2.5, 2.0]).rotation(rotation).velocity(velocity);
            let body = world.spawn(def.shape(ShapeDef::new(geometry.clone()).friction(0.0))).unwrap();
            for _ in 0..120 {
                world.step(DT).unwrap();
                let body = world.body(body).unwrap();
                assert_near(body.position().y, 2.5, 0.005);
                assert_near(((body.velocity() - velocity) * Vec3::new(1.0, 0.0, 1.0)).length(), 0.0, 1e-3);
            }
        }
    }
}

#[test]
fn box_slides_along_the_foot_of_a_wall_without_a_snag() {
    let mut grid = slab([128, 16, 16], 3, 0.25);
    grid.set_box([0; 3], [128, 16, 8], 2).unwrap();
    let (mut world, _) = world_of(grid);
    world.set_gravity([0.0, -10.0, -10.0]).unwrap();
    let def = BodyDef::dynamic().at([2.0, 1.25, 2.5]).velocity(Vec3::X * 7.0);
    let body = world.spawn(def.shape(ShapeDef::new(block(1.0, 1.0)).friction(0.0))).unwrap();
    run(&mut world, 3.0);
    assert_near(world.body(body).unwrap().position().distance(DVec3::new(23.0, 1.25, 2.5)), 0.0, 0.01);
}

#[test]
fn shapes_come_to_rest_on_rough_cells() {
    let height = |[x, _, z]: Cell| {
        4 + (x / 3 * 7 + z / 2 * 5) % 3 + x.abs_diff(32).max(z.abs_diff(32)).saturating_sub(20)
    };
    let (mut world, _) =
        world_of(VoxelGrid::from_fn([64, 24, 64], 0.25, |cell| (cell[1] < height(cell)).into()).unwrap());
    let drop = |(index, geometry): (usize, Geometry)| {
        let at = [5.0 + 3.0 * (index % 3) as f32, 4.0, 6.0 + 4.0 * (index / 3) as f32];
        world
            .spawn(
                BodyDef::dynamic().at(at).rotation(turn(index as f32)).angular_damping(0.5).shape(geometry),
            )
            .unwrap()
    };
    let bodies: Vec<_> = convex_kinds().into_iter().enumerate().map(drop).collect();
    run(&mut world, 8.0);
    for body in bodies.into_iter().map(|id| world.body(id).unwrap()) {
        assert!(!body.is_awake() && body.bounds().min.y > 0.98, "{:?}", body.def());
    }
}

#[test]
fn felled_tower_comes_to_rest_in_its_crater() {
    for shift in [0.0, 0.3] {
        let mut grid = slab([64, 40, 64], 16, 0.5);
        grid.set_box([29, 16, 29], [35, 38, 35], 2).unwrap();
        let (mut world, _) = world_of(grid);
        world.explode(ExplosionDef::default().at([16.0 + shift, 8.0, 16.0]).carve_radius(4.0)).unwrap();
        let [fragment] = &fragments_of_a_step(&mut world)[..] else { panic!("not one fragment") };
        let body = world.spawn_fragment(fragment).unwrap();
        run(&mut world, 6.0);
        let body = world.body(body).unwrap();
        assert!(!body.is_awake() && body.bounds().min.y > 3.98, "{:?} {:?}", body.bounds(), body.velocity());
    }
}

#[test]
fn fast_ball_is_stopped_by_a_wall_one_cell_thick() {
    let mut grid = VoxelGrid::new([400, 40, 40], 0.05).unwrap();
    grid.set_box([300, 0, 0], [301, 40, 40], 1).unwrap();
    let (mut world, _) = world_of(grid);
    let body = world
        .spawn(BodyDef::dynamic().at([-3.0, 1.2, 1.0]).velocity(Vec3::X * 300.0).shape(ball(0.05)))
        .unwrap();
    run(&mut world, 0.2);
    assert_near(world.body(body).unwrap().position().x, 14.95, 0.02);
}

#[test]
fn edit_wakes_only_what_it_touches() {
    let (mut world, ground) = world_of(slab([64, 16, 16], 8, 0.5));
    let [near, far] = [4.0, 28.0]
        .map(|x| world.spawn(BodyDef::dynamic().at([x, 4.5, 4.0]).shape(block(1.0, 1.0))).unwrap());
    run(&mut world, 1.0);
    world.voxels_mut(ground).unwrap().set_box([0; 3], [64, 8, 16], 1).unwrap();
    assert_eq!(world.counters().awake_bodies, 0);
    world.voxels_mut(ground).unwrap().clear_box([4, 4, 4], [12, 8, 12]).unwrap();
    assert!(world.body(near).unwrap().is_awake() && !world.body(far).unwrap().is_awake());
    run(&mut world, 2.0);
    assert_near(world.body(near).unwrap().position().y, 2.5, 0.01);
}

#[test]
fn sleeper_on_cells_that_come_loose_far_from_the_edit_falls() {
    let (mut world, tower) = world_of(slab([4, 60, 4], 60, 0.5));
    let body = world.spawn(BodyDef::dynamic().at([1.0, 30.5, 1.0]).shape(block(1.0, 1.0))).unwrap();
    run(&mut world, 1.0);
    world.voxels_mut(tower).unwrap().clear_box([0, 2, 0], [4, 3, 4]).unwrap();
    run(&mut world, 4.0);
    assert_near(world.body(body).unwrap().position().y, 1.5, 0.02);
}

#[test]
fn buried_body_is_pushed_out_the_shortest_way() {
    let (mut world, ground) = world_of(slab([32, 16, 32], 2, 0.5));
    let body = world.spawn(BodyDef::dynamic().at([8.0, 1.5, 8.0]).shape(block(1.0, 1.0))).unwrap();
    run(&mut world, 1.0);
    world.voxels_mut(ground).unwrap().set_box([0; 3], [32, 7, 32], 1).unwrap();
    run(&mut world, 3.0);
    let position = world.body(body).unwrap().position();
    assert_near(position.y, 4.0, 0.005);
    assert_eq!(world.voxels(ground).unwrap().cell_at(position + 0.25).unwrap(), Some([16, 8, 16]));
}

#[test]
fn queries_see_the_cells_as_they_would_see_a_box_for_each() {
    let (size, mut random) = ([20, 12, 36], Random::new(8));
    let grid = VoxelGrid::from_fn(size, 0.5, |cell| (cell[1] < 2 || random.below(30) == 0).into()).unwrap();
    let (mut world, shape) = world_of(grid.anchored(false));
    world.voxels_mut(shape).unwrap().clear_ball([5.0, 0.0, 9.0], 2.0).unwrap();
    let (voxels, mut boxes) = (world.voxels(shape).unwrap(), World::new());
    for cell in cells_of(size).filter(|&cell| voxels.cell(cell) != 0) {
        let def = BodyDef::fixed().at(cell.map(|place| 0.5 * place as f32 + 0.25));
        boxes.spawn(def.shape(block(0.5, 0.5))).unwrap();
    }
    let (probes, mut hits) = (convex_kinds(), 0);
    for case in 0..600 {
        let from = Vec3::new(random.range(-2.0, 12.0), random.range(-2.0, 8.0), random.range(-2.0, 20.0));
        let along = Vec3::from_array([0; 3].map(|_| random.range(-15.0, 15.0)));
        let probe = probes[case % probes.len()].scaled(Vec3::splat(0.15)).unwrap();
        let [ours, theirs] = [&world, &boxes].map(|world| {
            let ray = world.query().ray(from, along).solid(true).nearest().unwrap();
            let overlaps = world.query().overlap(&probe, from, turn(1.0)).any().unwrap();
            (ray, world.query().sweep(&probe, from, turn(1.0), along).nearest().unwrap(), overlaps)
        });
        assert_eq!(
            (ours.0.is_some(), ours.1.is_some(), ours.2),
            (theirs.0.is_some(), theirs.1.is_some(), theirs.2),
            "case {case}"
        );
        for (hit, expected) in ours.0.zip(theirs.0).into_iter().chain(ours.1.zip(theirs.1)) {
            assert_near(hit.distance, expected.distance.into(), 2e-3);
        }
        if let (Some(hit), Some(expected)) = (ours.0, theirs.0) {
            let cell = voxels.cell_at(boxes.body(expected.body).unwrap().position()).unwrap();
            assert_eq!((voxels.cell_of_part(hit.part), hit.normal), (cell, expected.normal), "case {case}");
            hits += 1;
        }
    }
    assert!(hits > 100);
}

#[test]
fn cells_have_an_inside() {
    let (world, _) = world_of(slab([40, 40, 40], 30, 0.5));
    let (deep, query) = (DVec3::new(10.0, 12.0, 10.0), world.query());
    assert!(query.overlap(&ball(0.1), deep, Quat::IDENTITY).any().unwrap());
    assert_eq!(
        query.sweep(&ball(0.1), deep, Quat::IDENTITY, Vec3::X).nearest().unwrap().unwrap().fraction,
        0.0
    );
    assert!(!query.ray(deep, Vec3::X * 50.0).any().unwrap());
    let closest = query.closest_point(deep, 1.0).nearest().unwrap().unwrap();
    assert_eq!(
        (closest.distance, closest.point, closest.normal),
        (-3.0, DVec3::new(10.0, 15.0, 10.0), Vec3::Y)
    );
}

#[test]
fn blast_carves_a_ball_in_the_grids_that_its_filter_reaches() {
    let (mut world, ground) = world_of(slab([32, 16, 32], 16, 0.5));
    let blast = ExplosionDef::new([8.0, 4.0, 8.0], 3.0, 1.0).carve_radius(2.0);
    for harmless in [blast.carve_radius(0.0), blast.layer_mask(2), blast.mask(2)] {
        world.explode(harmless).unwrap();
    }
    assert_eq!(world.voxels(ground).unwrap().solid_cells(), 32 * 16 * 32);
    world.explode(blast).unwrap();
    let voxels = world.voxels(ground).unwrap();
    for cell in cells_of([32, 16, 32]) {
        let center = Vec3::from_array(cell.map(|place| 0.5 * place as f32 + 0.25));
        assert_eq!(voxels.cell(cell) == 0, center.distance(Vec3::new(8.0, 4.0, 8.0)) <= 2.0);
    }
}

#[test]
fn edits_leave_copies_alone_and_equal_cells_hash_alike() {
    let grid = slab([70, 20, 70], 9, 0.5);
    let ((mut world, shape), (mut other, _)) = (world_of(grid.clone()), world_of(grid.clone()));
    let mut voxels = world.voxels_mut(shape).unwrap();
    voxels.clear_box([3, 2, 3], [50, 9, 60]).unwrap();
    assert_eq!((voxels.cell([9, 5, 9]), grid.cell([9, 5, 9])), (0, 1));
    voxels.set_box([0; 3], [70, 9, 70], 1).unwrap();
    [&mut world, &mut other].into_iter().for_each(|world| world.step(DT).unwrap());
    assert_eq!(world.state_hash(), other.state_hash());
    world.voxels_mut(shape).unwrap().set_cell([69, 8, 69], 2).unwrap();
    assert_ne!(world.state_hash(), other.state_hash());
}

#[test]
fn grid_sizes_are_accepted_at_their_limits_and_refused_past_them() {
    for size in [[8192, 16, 8192], [1024; 3], [1, 8192, 1]] {
        let (mut world, shape) = world_of(slab(size, size[1], 0.5));
        let corner = size.map(|side| side - 1);
        world.voxels_mut(shape).unwrap().clear_cell(corner).unwrap();
        assert!(fragments_of_a_step(&mut world).is_empty());
        let above = Vec3::from_array(corner.map(|place| 0.5 * place as f32 + 0.25)) + Vec3::Y;
        assert_near(
            world.query().ray(above, Vec3::Y * -2.0).nearest().unwrap().unwrap().distance,
            1.25,
            1e-3,
        );
    }
    for size in [[8193, 1, 1], [8192, 17, 8192], [1024, 1025, 1024], [u32::MAX; 3]] {
        assert!(matches!(VoxelGrid::new(size, 1.0), Err(Error::Limit { .. })));
    }
    for (size, cell_size) in [([4, 0, 4], 1.0), ([4; 3], 0.0), ([4; 3], f32::NAN), ([4; 3], 25_001.0)] {
        assert!(matches!(VoxelGrid::new(size, cell_size), Err(Error::Invalid { .. })));
    }
}

#[test]
fn bad_edit_is_refused_by_name_and_changes_nothing() {
    let (mut world, shape) = world_of(slab([4, 8, 4], 8, 0.5));
    let other = place(&mut world, BodyDef::fixed(), ball(1.0));
    let before = world.state_hash();
    let mut voxels = world.voxels_mut(shape).unwrap();
    for (outcome, name) in [
        (voxels.set_cell([4, 0, 0], 1), "cell"),
        (voxels.clear_box([2, 2, 2], [3, 1, 3]), "end"),
        (voxels.clear_ball([f64::NAN, 0.0, 0.0], 1.0), "center"),
        (voxels.clear_ball(Vec3::ZERO, -1.0), "radius"),
        (voxels.cell_at([f64::NAN, 0.0, 0.0]).map(drop), "point"),
    ] {
        assert!(outcome.unwrap_err().to_string().contains(name));
    }
    voxels.clear_box([9; 3], [u32::MAX; 3]).unwrap();
    voxels.clear_ball([-1e9, 1e9, 0.0], 10.0).unwrap();
    assert_eq!((voxels.cell([u32::MAX; 3]), voxels.cell_of_part(128)), (0, None));
    assert!(matches!(world.voxels_mut(other), Err(Error::Invalid { .. })));
    assert_eq!(world.state_hash(), before);
    world.remove_shape(shape);
    assert!(matches!(world.voxels(shape), Err(Error::Stale { .. })));
}

#[test]
fn grid_is_counted_and_draws_a_closed_surface_around_its_cells() {
    struct Volume(f64);
    impl DebugDraw for Volume {
        fn triangle(&mut self, [a, b, c]: [DVec3; 3], _: Color) {
            self.0 += a.dot(b.cross(c)) / 6.0;
        }
    }
    let (mut random, mut volume) = (Random::new(2), Volume(0.0));
    let grid = VoxelGrid::from_fn([35, 18, 9], 0.5, |cell| (cell[0] < 16 || random.below(2) == 0).into());
    let (world, shape) = world_of(grid.unwrap());
    world.debug_draw(DrawOptions::default().solids(true), &mut volume).unwrap();
    assert_near(volume.0 * 8.0, world.voxels(shape).unwrap().solid_cells() as f64, 1e-6);
    assert_eq!(world.counters().voxel_grids, 1);
}

#[test]
fn a_mesh_fills_its_volume_and_a_thin_one_stays_whole() {
    let corners: Vec<_> =
        cells_of([2; 3]).map(|cell| Vec3::from_array(cell.map(|place| place as f32))).collect();
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles: Vec<_> = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [d, c, a]]).collect();
    let fill = |size: Vec3, angle: f32| {
        let vertices: Vec<_> = corners.iter().map(|&corner| turn(angle) * (corner * size) + 3.0).collect();
        VoxelGrid::from_mesh(&vertices, &triangles, 0.1).unwrap()
    };
    let (aligned, offset) = fill(Vec3::new(2.0, 0.1, 0.5), 0.0);
    assert_eq!((aligned.solid_cells(), aligned.size(), offset), (100, [20, 1, 5], Vec3::splat(3.0)));
    for angle in [0.3, 1.0, 2.5] {
        assert_near(fill(Vec3::new(3.0, 2.0, 1.5), angle).0.solid_cells() as f64, 9000.0, 200.0);
        let (mut world, sheet) = (World::new(), fill(Vec3::new(3.0, 0.01, 2.0), angle).0);
        assert!((600..1600).contains(&sheet.solid_cells()));
        world.spawn(BodyDef::dynamic().shape(Geometry::voxels(sheet))).unwrap();
        assert!(fragments_of_a_step(&mut world).is_empty());
    }
    assert!(matches!(VoxelGrid::from_mesh(&corners, &triangles, 0.002), Err(Error::Limit { .. })));
}
