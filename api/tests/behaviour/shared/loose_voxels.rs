//! Voxel grids that move, and that break.

use super::rollback::assert_survives;
use super::stage::*;
use super::*;

/// A cell of the xy plane, at a depth in 3D.
fn cell(x: u32, y: u32, z: u32) -> [u32; AXES] {
    std::array::from_fn(|axis| [x, y, z][axis])
}

fn filled(size: [u32; AXES], cell_size: f32) -> VoxelGrid {
    VoxelGrid::from_fn(size, cell_size, |_| 1).unwrap()
}

fn grid_of(world: &World, body: BodyId) -> ShapeId {
    world.body(body).unwrap().shapes().next().unwrap()
}

/// Steps, and returns all that fell off.
fn play(world: &mut World, seconds: f32) -> Vec<Fragment> {
    let step = |_| {
        world.step(DT).unwrap();
        world.events().fragments().to_vec()
    };
    (0..(seconds / DT).round() as u32).flat_map(step).collect()
}

#[test]
fn an_edited_grid_has_the_mass_and_the_hits_of_a_box_for_each_cell() {
    for seed in 0..6 {
        let (mut random, mut world, side) = (Seeded(seed), World::new(), [0.01, 0.3, 7.0][seed as usize % 3]);
        let size = cell(19, 11, 10);
        let grid = filled(size, side).anchored(false);
        let body = world.spawn(BodyDef::dynamic().shape(Geometry::voxels(grid))).unwrap();
        let shape = grid_of(&world, body);
        for round in 0..12 {
            let center = (random.vector(9.0) + 9.0) * side;
            world
                .voxels_mut(shape)
                .unwrap()
                .set_ball(center, random.between(1.0, 5.0) * side, u16::from(round % 3 == 0))
                .unwrap();
        }
        let voxels = world.voxels(shape).unwrap();
        let all = (0..size.iter().product()).map(|index: u32| cell(index % 19, index / 19 % 11, index / 209));
        let middle = |cell: [u32; AXES]| (Vector::from_array(cell.map(|place| place as f32)) + 0.5) * side;
        let boxes = all
            .filter(|&own| voxels.cell(own) != 0)
            .map(|own| ShapeDef::new(block(side, side)).offset(middle(own)));
        let mut oracle = World::new();
        let twin = oracle.spawn(boxes.fold(BodyDef::dynamic(), BodyDef::shape)).unwrap();
        let [ours, theirs] = [world.body(body), oracle.body(twin)].map(|own| own.unwrap().mass_properties());
        assert_near(ours.mass / theirs.mass, 1.0, 1e-4);
        assert!(ours.center.abs_diff_eq(theirs.center, 1e-3 * side));
        assert_near(inertia_about_z(ours.inertia) / inertia_about_z(theirs.inertia), 1.0, 1e-3);
        for _ in 0..60 {
            let (from, along) =
                (random.vector(1.0).normalize() * 30.0 * side, (random.vector(4.0) + 5.0) * side);
            let [hit, expected] =
                [&world, &oracle].map(|own| own.query().ray(from, 2.0 * (along - from)).nearest().unwrap());
            assert_eq!(hit.is_some(), expected.is_some());
            if let (Some(hit), Some(expected)) = (hit, expected) {
                assert_near(hit.distance / side, (expected.distance / side).into(), 1e-2);
                let offset = oracle.shape(expected.shape).unwrap().def().offset;
                assert!(middle(voxels.cell_of_part(hit.part).unwrap()).abs_diff_eq(offset, 0.1 * side));
            }
        }
    }
}

#[test]
fn grids_stack_on_each_other_and_fall_when_they_are_carved() {
    let mut world = World::new();
    let ground = Geometry::voxels(filled(cell(40, 4, 40), 0.25));
    world.spawn(BodyDef::fixed().at(Vector::splat(-5.0).with_y(-1.0)).shape(ground)).unwrap();
    let lump = |level: u8| {
        let grid = VoxelGrid::from_fn(cell(10, 10, 10), 0.1, |own| {
            u16::from(own[1] % 9 == 0 || own[0] % 9 < 3 || own[0] > 7)
        });
        loose(0.03 * f32::from(level), 1.1 * f32::from(level) + 0.1, Geometry::voxels(grid.unwrap()))
    };
    let bodies = [0, 1, 2].map(|level| world.spawn(lump(level)).unwrap());
    assert!(play(&mut world, 2.0).is_empty() && !is_awake(&world, bodies[2]));
    assert_near(position_of(&world, bodies[2]).y, 2.0, 0.01);
    world.voxels_mut(grid_of(&world, bodies[0])).unwrap().clear_box(cell(0, 0, 0), cell(10, 4, 10)).unwrap();
    assert!(play(&mut world, 3.0).is_empty() && !is_awake(&world, bodies[2]));
    assert_near(position_of(&world, bodies[2]).y, 1.6, 0.01);
}

#[test]
fn a_spinning_grid_that_is_cut_in_two_flies_on_as_its_cells_did() {
    for given in 0..3 {
        let mut world = World::with_settings(Settings::default().gravity(Vector::ZERO)).unwrap();
        let shape = ShapeDef::new(Geometry::voxels(filled(cell(20, 2, 2), 0.5)));
        let def = BodyDef::dynamic().velocity(xy(1.0, 0.0)).angular_velocity(about_z(2.0));
        let volume = block(1.0, 1.0).volume().unwrap() * 10.0;
        let def = match given {
            0 => def.shape(shape.density(100.0 / volume)),
            1 => def.shape(shape.mass(100.0)),
            _ => def.shape(shape).mass(100.0),
        };
        let body = world.spawn(def).unwrap();
        world.voxels_mut(grid_of(&world, body)).unwrap().clear_box(cell(6, 0, 0), cell(7, 2, 2)).unwrap();
        assert_near(world.body(body).unwrap().mass(), 95.0, 1e-3);
        let [fragment] = &play(&mut world, DT)[..] else { panic!("not one fragment") };
        let part = world.spawn_fragment(fragment).unwrap();
        assert_eq!((fragment.body, world.bodies().count()), (Some(part), 2));
        // The centre of the whole was at x = 5.
        for (body, mass, x) in [(part, 30.0, 1.5), (body, 65.0, 6.75)] {
            assert_near(world.body(body).unwrap().mass(), mass, 1e-3);
            assert!(velocity_of(&world, body).abs_diff_eq(xy(1.0, 2.0 * (x - 5.0)), 1e-3));
        }
        world.voxels_mut(grid_of(&world, part)).unwrap().clear_box(cell(0, 0, 0), cell(9, 9, 9)).unwrap();
        world.step(DT).unwrap();
        assert_eq!(world.events().debris_retired()[0].body, part);
    }
}

#[test]
fn terrain_falls_once_its_body_is_dynamic() {
    let mut world = yard();
    let body = world.spawn(solid(0.0, 2.0, Geometry::voxels(filled(cell(4, 4, 4), 0.25)))).unwrap();
    run(&mut world, 0.1);
    world.body_mut(body).unwrap().set_kind(BodyKind::Dynamic).unwrap();
    run(&mut world, 2.0);
    assert_near(position_of(&world, body).y, 0.0, 0.005);
    assert_near(world.body(body).unwrap().mass(), 1.0, 1e-5);
}

#[test]
fn an_arm_of_cells_breaks_at_the_stress_of_statics() {
    for (grain, side, length) in [(1, 0.5, 6), (2, 0.1, 30), (4, 0.05, 52), (8, 0.02, 80)] {
        // Its root is bent by half of its weight times its length.
        let stress = 3.0 * 20_000.0 * (length as f32 * side).powi(2) / (grain as f32 * side);
        for share in [0.85, 1.2] {
            let is_solid = |own: [u32; AXES]| own[0] < 2 * grain || own[1] >= grain;
            let grid = VoxelGrid::from_fn(cell(2 * grain + length, 2 * grain, grain), side, |own| {
                is_solid(own).into()
            });
            let grid = grid.unwrap().breakable(stress / share, 1e12, 1e12, grain).unwrap();
            let mut world = World::new();
            world
                .spawn(BodyDef::fixed().shape(ShapeDef::new(Geometry::voxels(grid)).density(2000.0)))
                .unwrap();
            let fallen = play(&mut world, 0.3);
            assert_eq!(fallen.iter().any(|own| own.body.is_some()), share > 1.0, "{grain} {share}");
        }
    }
}

#[test]
fn a_heavy_lump_does_not_stand_on_a_thin_neck_and_breaks_again_where_it_lands() {
    let mut world = yard();
    let grid = filled(cell(16, 40, 16), 0.25).breakable(3e5, 1e6, 3e5, 4).unwrap();
    let cells = grid.solid_cells();
    let tower =
        world.spawn(BodyDef::fixed().shape(ShapeDef::new(Geometry::voxels(grid)).density(2000.0))).unwrap();
    assert!(play(&mut world, 0.3).is_empty());
    let mut voxels = world.voxels_mut(grid_of(&world, tower)).unwrap();
    voxels.clear_box(cell(0, 1, 0), cell(16, 24, 16)).unwrap();
    voxels.set_box(cell(1, 1, 1), cell(2, 24, 2), 1).unwrap();
    let left = voxels.solid_cells();
    let fallen = play(&mut world, 2.5);
    assert!(fallen.iter().any(|own| own.source.body != tower && own.source.body != fallen[0].source.body));
    let grids = world.shapes().filter_map(|shape| shape.geometry().voxel_grid());
    assert!(left < cells && grids.map(|grid| grid.solid_cells()).sum::<u64>() == left);
    assert!(
        world.bodies().skip(2).all(|body| body.center_of_mass().y > 0.0 && body.velocity().length() < 20.0)
    );
}

#[test]
fn grids_are_blasted_and_carved_in_a_rollback() {
    let mut world = yard();
    let grid = filled(cell(12, 12, 4), 0.25);
    world
        .spawn(solid(0.0, 0.0, Geometry::voxels(grid.clone().breakable(50.0, 500.0, 50.0, 3).unwrap())))
        .unwrap();
    world.spawn(loose(-3.5, 0.5, Geometry::voxels(grid))).unwrap();
    assert_survives(&mut world, 12, |world| {
        world.step(DT).unwrap();
        let at = xy(0.4 * world.steps() as f32 - 3.0, 1.5);
        world.explode(ExplosionDef::new(at, 1.5, 1.0).carve_radius(0.9)).unwrap();
    });
    assert!(world.bodies().count() > 4);
}

#[test]
fn a_bad_strength_and_too_intricate_a_grid_are_refused() {
    let grid = filled(cell(2, 2, 2), 1.0);
    for (tension, grain) in [(0.0, 1), (f32::NAN, 1), (1.0, 0), (1.0, 9)] {
        assert!(matches!(grid.clone().breakable(tension, 1.0, 1.0, grain), Err(Error::Invalid { .. })));
    }
    let size = cell(1100, 1000, 1);
    let (mut world, mut huge) = (World::new(), VoxelGrid::new(size, 1.0).unwrap());
    huge.set_box([0; AXES], size, 1).unwrap();
    let huge = Geometry::voxels(huge.breakable(1.0, 1.0, 1.0, 1).unwrap());
    assert!(matches!(world.spawn(BodyDef::dynamic().shape(huge)), Err(Error::Limit { .. })));
}

#[test]
fn a_joint_goes_with_the_cells_that_it_is_anchored_on() {
    let mut world = World::new();
    let size = Vector::AXES.map(|axis| if axis.y == 0.0 { 4 } else { 16 });
    let [ceiling, pillar] = [BodyDef::fixed(), BodyDef::dynamic()].map(|def| world.spawn(def).unwrap());
    let shape =
        world.add_shape(pillar, Geometry::voxels(VoxelGrid::from_fn(size, 0.25, |_| 1).unwrap())).unwrap();
    let joint = world.add_joint(WeldDef::new(ceiling, pillar, Vector::splat(0.5).with_y(4.0))).unwrap();
    let layer = |side: u32, y: u32| Vector::AXES.map(|axis| if axis.y == 0.0 { side } else { y });
    world.voxels_mut(shape).unwrap().clear_box(layer(0, 12), layer(4, 13)).unwrap();
    world.step(DT).unwrap();
    let top = world.events().fragments()[0].body.unwrap();
    run(&mut world, 1.0);
    assert_eq!(world.joint(joint).unwrap().bodies(), [ceiling, top]);
    assert_near(world.body(top).unwrap().center_of_mass().y, 3.625, 0.01);
    assert!(position_of(&world, pillar).y < -4.0);
    world.audit().unwrap();
}
