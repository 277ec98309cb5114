//! `Geometry::solid` beside V-HACD, by parts, error and time.

use std::f32::consts::TAU;
use std::time::Instant;

use anyhow::{Context, Result};
use parry3d::math::Vector;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use rockslide::d3::*;

type Mesh = (Vec<Vec3>, Vec<[u32; 3]>);

/// A closed surface of 10,000 triangles, from a point for each two angles.
fn surface(point: impl Fn(f32, f32) -> Vec3) -> Mesh {
    let (along, around) = (200, 25);
    let angle = |step: u32, steps: u32| TAU * step as f32 / steps as f32;
    let vertices = (0..along * around).map(|at| point(angle(at / around, along), angle(at % around, around)));
    let quad = |at: u32| {
        let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]]
            .map(|[u, v]| (at / around + u) % along * around + (at + v) % around);
        [[a, c, b], [a, d, c]]
    };
    (vertices.collect(), (0..along * around).flat_map(quad).collect())
}

fn built_in() -> Vec<(String, Mesh)> {
    let lathe = |u: f32, [radius, y]: [f32; 2]| Vec3::new(radius * u.cos(), y, radius * u.sin());
    let knot = |u: f32| lathe(2.0 * u, [2.0 + (3.0 * u).cos(), (3.0 * u).sin()]);
    let tube = |u: f32, v: f32| {
        let ahead = (knot(u + 0.01) - knot(u)).normalize();
        let side = ahead.cross(Vec3::Y).normalize();
        knot(u) + (side * v.cos() + side.cross(ahead) * v.sin()) * 0.4
    };
    vec![
        ("torus".into(), surface(|u, v| lathe(u, [1.0 + 0.3 * v.cos(), 0.3 * v.sin()]))),
        ("vase".into(), surface(|u, v| lathe(u, [0.6 + 0.3 * v.sin().powi(2) + 0.06 * v.cos(), v.sin()]))),
        ("knot".into(), surface(tube)),
    ]
}

fn read(path: &str) -> Result<Mesh> {
    let mut mesh = Mesh::default();
    for line in std::fs::read_to_string(path).context(path.to_owned())?.lines() {
        let mut words = line.split_whitespace().map(|word| word.split('/').next().unwrap_or(word));
        match words.next() {
            Some("v") => {
                mesh.0.push(Vec3::from_slice(&words.map(str::parse).collect::<Result<Vec<f32>, _>>()?))
            }
            Some("f") => {
                let corners = words.map(str::parse).collect::<Result<Vec<u32>, _>>()?;
                mesh.1.extend(corners[1..].windows(2).map(|side| [corners[0] - 1, side[0] - 1, side[1] - 1]));
            }
            _ => {}
        }
    }
    Ok(mesh)
}

/// The greatest distance between the outside of some parts and a mesh, as a share of the mesh's diagonal. Points of the
/// parts are those that rays from a grid around them hit.
fn error(parts: &Geometry, (vertices, triangles): &Mesh) -> Result<f32> {
    let [mut solid, mut skin] = [World::new(), World::new()];
    solid.spawn(BodyDef::fixed().shape(parts.clone()))?;
    skin.spawn(BodyDef::fixed().shape(Geometry::mesh(vertices, triangles)?.two_sided()?))?;
    let (low, high) =
        vertices.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let (size, mut worst) = (low.distance(high), 0.0_f32);
    let distance = |world: &World, point: DVec3| {
        world.query().closest_point(point, size).nearest().map(|near| near.map_or(size, |near| near.distance))
    };
    for place in 0..24_u16.pow(3) {
        let share = Vec3::from_array([1, 24, 576].map(|stride| f32::from(place / stride % 24) / 23.0));
        for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            if let Some(hit) =
                solid.query().ray(low + (high - low) * (1.1 * share - 0.05), way * size).nearest()?
            {
                worst = worst.max(distance(&skin, hit.point)?);
            }
        }
    }
    for vertex in triangles.as_flattened().iter().map(|&corner| vertices[corner as usize]) {
        worst = worst.max(distance(&solid, vertex.as_dvec3())?);
    }
    Ok(worst / size)
}

fn vhacd((vertices, triangles): &Mesh, resolution: u32, concavity: f32) -> Result<Geometry> {
    let points: Vec<_> = vertices.iter().map(|at| Vector::new(at.x, at.y, at.z)).collect();
    let parameters = VHACDParameters { resolution, concavity, ..VHACDParameters::default() };
    let hulls = VHACD::decompose(&parameters, &points, triangles, true)
        .compute_exact_convex_hulls(&points, triangles);
    let hull = |points: &[Vector]| {
        Geometry::hull(&points.iter().map(|at| [at.x, at.y, at.z]).collect::<Vec<_>>()).ok()
    };
    Ok(Geometry::compound(hulls.iter().filter_map(|(points, _)| hull(points)))?)
}

/// For each setting of V-HACD, the tolerance is tightened until the error is no greater than that one's.
pub fn compare(files: &[String]) -> Result<()> {
    let files =
        files.iter().map(|path| Ok((path.rsplit('/').next().unwrap_or(path).to_owned(), read(path)?)));
    println!("| mesh | V-HACD: parts | error | ms | Rockslide: parts | error | ms |");
    for (name, mesh) in built_in().into_iter().chain(files.collect::<Result<Vec<_>>>()?) {
        let run = |make: &dyn Fn() -> Result<Geometry>| {
            let start = Instant::now();
            let (parts, time) = (make()?, start.elapsed().as_millis());
            let error = error(&parts, &mesh)?;
            anyhow::Ok((error, format!("{} | {:.2}% | {time}", parts.parts().len(), 100.0 * error)))
        };
        let (low, high) =
            mesh.0.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        for (resolution, concavity) in [(64, 0.01), (128, 0.001)] {
            let (goal, theirs) = run(&|| vhacd(&mesh, resolution, concavity))?;
            let mut tolerance = goal.max(1e-3) * low.distance(high);
            let ours = loop {
                let (error, ours) = run(&|| Ok(Geometry::solid_within(&mesh.0, &mesh.1, tolerance)?))?;
                tolerance *= 0.9;
                if error <= goal || tolerance < 0.3 * goal.max(1e-3) * low.distance(high) {
                    break ours;
                }
            };
            println!("| {name} | {theirs} | {ours} |");
        }
    }
    Ok(())
}
