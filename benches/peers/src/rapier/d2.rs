//! What differs in 2D.

#[path = "world.rs"]
pub mod world;

use anyhow::{Context, Result, bail};
use rapier2d as rapier;
use rapier2d::prelude::*;
use rockslide_scenes::{self as scenes, Geometry, JointKind};

fn vector([x, y, _]: scenes::Vector) -> Vector {
    Vector::new(x, y)
}

fn spin(about_z: f32) -> f32 {
    about_z
}

fn pose(pose: &Pose) -> scenes::Pose {
    let angle = f64::from(pose.rotation.im).atan2(pose.rotation.re.into());
    scenes::Pose::planar(pose.translation.to_array().map(f64::from), angle)
}

fn shape(geometry: &Geometry) -> Result<SharedShape> {
    let convert = |points: &[scenes::Vector]| points.iter().copied().map(vector).collect::<Vec<_>>();
    Ok(match geometry {
        Geometry::Ball(radius) => SharedShape::ball(*radius),
        Geometry::Box([x, y, _]) => SharedShape::cuboid(x / 2.0, y / 2.0),
        Geometry::RoundedBox([x, y, _], radius) => SharedShape::round_cuboid(x / 2.0, y / 2.0, *radius),
        Geometry::Capsule([a, b], radius) => SharedShape::capsule(vector(*a), vector(*b), *radius),
        Geometry::Segment([a, b]) => SharedShape::segment(vector(*a), vector(*b)),
        Geometry::Hull(points) => {
            SharedShape::convex_hull(&convert(points)).context("Rapier refused a hull")?
        }
        Geometry::ChainLoop(points) => {
            let count = points.len() as u32;
            let links = (0..count).map(|i| [i, (i + 1) % count]).collect();
            ColliderBuilder::oriented_polyline(convert(points), Some(links)).shape
        }
        Geometry::Mesh(..) => bail!("a mesh has no 2D form"),
    })
}

/// The joint with its axes and limits, and the axes that it turns about.
fn joint(kind: JointKind) -> Result<(GenericJoint, &'static [JointAxis])> {
    let JointKind::Hinge { limits, .. } = kind else { bail!("a ball joint has no 2D form") };
    let mut joint = GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
    if let Some(limits) = limits {
        joint.set_limits(JointAxis::AngX, limits);
    }
    Ok((joint, &[JointAxis::AngX]))
}
