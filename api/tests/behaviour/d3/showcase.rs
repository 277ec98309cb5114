//! What only 3D worlds can hold, for the tests of saving.

use rockslide_world::base::Random;

use super::*;

/// Geometry of each kind that is built from points.
pub fn random_geometry(random: &mut Random, size: f32) -> Vec<Geometry> {
    let (count, thickness) = ([4, 9, 30, 90][random.below(4)], [1.0, 0.01, 1e-3][random.below(3)]);
    let (is_boxy, centre) = (random.below(2) == 0, Vec3::X * [0.0, 50.0][random.below(2)]);
    let point = |_| {
        let point = Vec3::from_array([(); 3].map(|()| random.range(-1.0, 1.0)));
        let point = if is_boxy { (point * 1.5).round() + point * 1e-4 } else { point.normalize() };
        (point * Vec3::new(1.0, thickness, 1.0) + centre) * size
    };
    let cloud: Vec<_> = (0..count).map(point).collect();
    let heights: Vec<_> = cloud.iter().take(9).map(|point| point.y).collect();
    let kinds = [
        Geometry::hull(&cloud),
        Geometry::mesh_with_materials(&cloud, &[[0, 1, 2], [1, 1, 3]], &[1, 0]),
        Geometry::height_field_with_holes(&heights, 3, size, &[true, false, false, false]),
        Ok(Geometry::half_space(cloud[0] + Vec3::Y)),
    ];
    kinds.into_iter().flatten().collect()
}

pub fn joints(a: BodyId, b: BodyId, at: Vec3) -> Vec<JointDef> {
    vec![
        HingeDef::new(a, b, at, Vec3::Z).motor(30.0, 50.0).into(),
        WheelDef::new(a, b, at, Vec3::Y, Vec3::Z).into(),
        AngleDef::new(a, b, Vec3::Z).into(),
        RatchetDef::new(a, b, Vec3::Z, 0.2).into(),
        GearDef::new(a, b, Vec3::Z, Vec3::Z, 2.0).into(),
        BallDef::new(a, b, at).into(),
        SixAxisDef::new(a, b, at).into(),
    ]
}

pub fn populate(world: &mut World) {
    let chassis = BodyDef::dynamic().at([-30.0, 0.64, 0.0]);
    let chassis =
        world.spawn(chassis.shape(ShapeDef::new(Geometry::cuboid(2.0, 0.5, 4.0)).density(100.0))).unwrap();
    let [front, rear] = [-1.4, 1.4].map(|z| VehicleWheelDef::new([0.9, 0.0, z]));
    world
        .add_vehicle(VehicleDef::new(chassis).axle(front.max_steer(0.5)).axle(rear).drive_force(1600.0))
        .unwrap();
    world.add_soft_body(SoftBodyDef::sheet(1.0, 1.0, 3, 3).unwrap().at([-34.0, 0.3, 0.0]).pin(0)).unwrap();

    let mut grid = VoxelGrid::new([6, 10, 6], 0.5).unwrap();
    grid.set_box([0, 0, 0], [6, 1, 6], 1).unwrap();
    grid.set_box([2, 1, 2], [3, 8, 3], 2).unwrap();
    world.spawn(BodyDef::fixed().at([-40.0, 0.0, 0.0]).shape(Geometry::voxels(grid))).unwrap();
    world.spawn(BodyDef::dynamic().at([-39.7, 0.7, 0.3]).shape(ball(0.2))).unwrap();
}

pub fn edit(world: &mut World) {
    let car = world.vehicles().next().unwrap().id();
    world.vehicle_mut(car).unwrap().set_input(VehicleInput::default().throttle(1.0)).unwrap();
    let grid = world.shapes().find_map(|shape| world.voxels(shape.id()).ok()).unwrap().id();
    match world.steps() {
        2 => world.voxels_mut(grid).unwrap().clear_cell([2, 5, 2]).unwrap(),
        4 => world.explode(ExplosionDef::new([-38.75, 1.2, 1.25], 1.0, 1.0).carve_radius(0.4)).unwrap(),
        _ => {
            world.events().fragments().iter().for_each(|fragment| _ = world.spawn_fragment(fragment).unwrap())
        }
    }
}
