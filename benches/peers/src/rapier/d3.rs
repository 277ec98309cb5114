//! What differs in 3D.

#[path = "world.rs"]
pub mod world;

use anyhow::{Context, Result, bail};
use rapier3d as rapier;
use rapier3d::prelude::*;
use rockslide_scenes::{self as scenes, Geometry, JointKind};

fn vector(parts: scenes::Vector) -> Vector {
    Vector::from_array(parts)
}

fn spin(about_z: f32) -> Vector {
    Vector::Z * about_z
}

fn pose(pose: &Pose) -> scenes::Pose {
    let position = pose.translation.to_array().map(f64::from);
    scenes::Pose { position, rotation: pose.rotation.to_array().map(f64::from) }
}

fn shape(geometry: &Geometry) -> Result<SharedShape> {
    let convert = |points: &[scenes::Vector]| points.iter().copied().map(vector).collect::<Vec<_>>();
    Ok(match geometry {
        Geometry::Ball(radius) => SharedShape::ball(*radius),
        Geometry::Box([x, y, z]) => SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0),
        Geometry::Capsule([a, b], radius) => SharedShape::capsule(vector(*a), vector(*b), *radius),
        Geometry::Hull(points) => {
            SharedShape::convex_hull(&convert(points)).context("Rapier refused a hull")?
        }
        Geometry::Mesh(vertices, triangles) => SharedShape::trimesh_with_flags(
            convert(vertices),
            triangles.clone(),
            TriMeshFlags::FIX_INTERNAL_EDGES,
        )?,
        Geometry::RoundedBox(..) | Geometry::Segment(_) | Geometry::ChainLoop(_) => {
            bail!("{geometry:?} has no 3D form")
        }
    })
}

/// The joint with its axes and limits, and the axes that it turns about.
fn joint(kind: JointKind) -> Result<(GenericJoint, &'static [JointAxis])> {
    use JointAxis::{AngX, AngY, AngZ};
    let about = |axis, locked, limits: Option<[f32; 2]>| {
        let joint = GenericJointBuilder::new(locked).local_axis1(axis).local_axis2(axis);
        limits.map_or(joint, |limits| joint.limits(AngX, limits))
    };
    Ok(match kind {
        JointKind::Hinge { limits, .. } => {
            (about(Vector::Z, JointAxesMask::LOCKED_REVOLUTE_AXES, limits).build(), &[AngX])
        }
        JointKind::Ball { cone, twist } => {
            let mut joint = about(Vector::Y, JointAxesMask::LOCKED_SPHERICAL_AXES, twist);
            if let Some(cone) = cone {
                // Rapier ignores motors on coupled axes, so a pyramid stands in for the cone to keep friction.
                joint = joint.limits(AngY, [-cone, cone]).limits(AngZ, [-cone, cone]);
            }
            (joint.build(), &[AngX, AngY, AngZ])
        }
    })
}
