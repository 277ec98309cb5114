//! The 3D vocabulary of the shared tests, and the calls of 3D alone.

#[path = "shared/floats.rs"]
mod floats;

use floats::{DT, TINY, compare, same_in_every_mode};
use rockslide::d3::{DVec3 as Position, Vec3 as Vector, *};

const SLANT: Vector = Vector::new(0.3, 0.7, 0.1);
const TURN: Quat = Quat::from_xyzw(0.1, 0.7, 0.1, 0.7);
const SPIN: Vector = Vector::new(0.1, 0.3, 1.3);

fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y, 0.0)
}

fn block(side: f32) -> Geometry {
    Geometry::cuboid(side, side, side)
}

fn hinge(a: BodyId, b: BodyId, anchor: Vector) -> HingeDef {
    HingeDef::new(a, b, anchor, SLANT)
}

#[test]
fn floats_of_constructors() {
    let points = [[0.1, 0.3, 0.1], [1.7, 0.1, 0.3], [0.3, 1.9, 0.7], [0.7, 0.9, 1.3]].map(Vec3::from);
    let (triangles, heights) = ([[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]], [0.1, 0.7, 0.3, 1.3]);
    same_in_every_mode!(
        (Geometry::sphere(TINY), Geometry::capsule(1.7, 0.03), Geometry::cylinder(TINY, 0.3)),
        (Geometry::hull(&points), Geometry::half_space(SLANT)),
        (Geometry::mesh(&points, &triangles), Geometry::mesh_with_materials(&points, &triangles, &[0; 4])),
        (
            Geometry::height_field(&heights, 2, 0.7),
            Geometry::height_field_with_holes(&heights, 2, 0.7, &[false])
        ),
        (
            SoftBodyDef::triangle_mesh(&points, &triangles),
            SoftBodyDef::tetrahedral_mesh(&points, &[[0, 1, 2, 3]])
        ),
        (rotation_from_axis_angle(SLANT, 0.7), compose_rotations(TURN, TURN)),
    );
}

#[test]
fn floats_of_vehicles_and_voxels() {
    same_in_every_mode!({
        let mut world = World::new();
        world.spawn(BodyDef::fixed().shape(Geometry::half_space(Vec3::Y)))?;
        let chassis =
            world.spawn(BodyDef::dynamic().at([0.1, 0.7, 0.3]).velocity(SLANT).shape(block(0.7)))?;
        let axles = [-0.7, 0.7].map(|z| VehicleWheelDef::new([0.7, 0.0, z]).max_steer(0.3));
        let car = world.add_vehicle(VehicleDef::new(chassis).axle(axles[0]).axle(axles[1]))?;
        world.vehicle_mut(car)?.set_input(VehicleInput::default().throttle(0.1).steering(0.3))?;
        let mut grid = VoxelGrid::from_fn([3, 9, 3], 0.3, |_| 1)?.anchored(true);
        grid.clear_ball(SLANT, 0.3)?;
        let tower = world.spawn(BodyDef::fixed().at([9.1, 0.0, 0.0]))?;
        let tower = world.add_shape(tower, Geometry::voxels(grid))?;
        world.voxels_mut(tower)?.clear_box([0, 4, 0], [3, 5, 3])?;
        world.step(DT)?;
        let fragments: Vec<_> =
            world.events().fragments().iter().map(|piece| (piece.center, piece.def())).collect();
        assert!(!fragments.is_empty());
        (0..9).try_for_each(|_| world.step(DT))?;
        let car = world.vehicle(car)?;
        let wheels: Vec<_> = car.wheels().map(|wheel| (wheel.position(), wheel.rotation())).collect();
        (world.state_hash(), car.speed(), wheels, fragments, world.voxels(tower)?.cell_at([9.4, 0.9, 0.6]))
    });
}
