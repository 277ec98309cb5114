//! The 3D vocabulary of the shared scenes.

#[path = "../shared/mod.rs"]
mod shared;
mod vehicles;
mod voxels;

use rockslide::d3::{Vec3 as Vector, *};
pub use shared::hashes;

type Join = fn(BodyId, BodyId, Vector) -> JointDef;

const OWN_SCENES: &[shared::Scene] = &[("voxels", voxels::demolition), ("vehicles", vehicles::every_kind)];

const OWN_JOINTS: &[Join] = &[
    |a, b, at| {
        WheelDef::new(a, b, at, Vector::Y, Vector::Z)
            .spring(3.0, 0.5)
            .motor(4.0, 2.0)
            .steering(0.4, 9.0)
            .into()
    },
    |a, b, _| AngleDef::new(a, b, Vector::Z).limits(-0.3, 0.3).into(),
    |a, b, _| RatchetDef::new(a, b, Vector::Z, 0.3).into(),
    |a, b, _| GearDef::new(a, b, Vector::Z, Vector::X, 2.0).into(),
    |a, b, at| RackDef::new(a, b, at, Vector::X, Vector::Z, 0.3).into(),
    |a, b, at| BallDef::new(a, b, at).elliptic_cone(Vector::X, Vector::Y, [0.2, 0.6]).into(),
    |a, b, at| BallDef::new(a, b, at).into(),
    |a, b, at| BallDef::new(a, b, at).cone(Vector::X, 0.5).twist(-0.2, 0.2).friction(0.5).into(),
    |a, b, at| {
        SixAxisDef::new(a, b, at)
            .angular([Freedom::FREE.spring(2.0, 0.5), Freedom::FREE.limits(-0.3, 0.3), Freedom::LOCKED])
            .into()
    },
];

fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y, 0.0)
}

fn turn(angle: f32) -> Quat {
    rotation_from_axis_angle(spin(1.0), angle)
}

fn spin(speed: f32) -> Vector {
    Vector::new(0.36, 0.48, 0.8) * speed
}

fn ball(radius: f32) -> Geometry {
    Geometry::sphere(radius)
}

fn block(width: f32, height: f32) -> Geometry {
    Geometry::cuboid(width, height, width)
}

fn hinge(a: BodyId, b: BodyId, at: Vector) -> HingeDef {
    HingeDef::new(a, b, at, Vector::Z)
}

fn convex_kinds() -> Result<Vec<Geometry>, Error> {
    let on_spiral = |index: u8| {
        let (height, (sin, cos)) = (f32::from(index) / 10.0 - 1.0, sin_cos(2.4 * f32::from(index)));
        let reach = (1.0 - height * height).sqrt();
        Vector::new(reach * cos, height, reach * sin) * 0.5
    };
    Ok(vec![
        ball(0.45),
        block(0.8, 0.6),
        Geometry::capsule(1.0, 0.25),
        Geometry::cylinder(0.7, 0.4),
        Geometry::hull(&(0..=20).map(on_spiral).collect::<Vec<_>>())?,
        Geometry::cone(0.8, 0.4),
        Geometry::tapered_capsule(1.0, 0.3, 0.15).scaled([1.3, -1.0, 1.0])?,
        block(0.5, 0.4).rounded(0.15),
    ])
}

fn terrain_kinds() -> Result<Vec<Geometry>, Error> {
    let heights: Vec<f32> = (0..144u8).map(|index| 0.3 * sin_cos(0.7 * f32::from(index)).0).collect();
    let funnel = [[0.0, -0.5, 0.0], [-7.0, 1.0, -7.0], [-7.0, 1.0, 7.0], [7.0, 1.0, 7.0], [7.0, 1.0, -7.0]];
    Ok(vec![
        Geometry::height_field(&heights, 12, 0.8)?,
        Geometry::mesh_with_materials(&funnel, &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]], &[0, 1, 0, 1])?,
        Geometry::half_space([0.1, 1.0, 0.0]),
    ])
}

fn field() -> Result<ShapeDef, Error> {
    Ok(ShapeDef::new(Geometry::height_field(&[0.0; 24 * 12], 24, 0.8)?).offset([0.0, 0.0, -4.3]))
}

fn raise(mut field: ShapeMut<'_>, place: u32, height: f32) -> Result<(), Error> {
    field.set_heights([place, 3], &[height; 10], 2)
}

fn concave() -> Result<Geometry, Error> {
    let dart = [
        [-0.8, 0.5, 0.0],
        [0.0, -0.6, 0.0],
        [0.8, 0.5, 0.0],
        [0.0, -0.1, 0.0],
        [0.0, -0.3, 0.4],
        [0.0, -0.3, -0.4],
    ];
    let sides: Vec<_> = (0..4).flat_map(|corner| [4, 5].map(|tip| [corner, (corner + 1) % 4, tip])).collect();
    Geometry::solid(&dart, &sides)
}
