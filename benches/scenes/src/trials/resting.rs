//! Trials of what should rest, stand, roll or slide.

use anyhow::Result;

use super::{Stage, distance, last_velocity, shift, velocities};
use crate::catalog::floor;
use crate::random::Random;
use crate::{Body, Geometry, Shape};

/// A plank with a dense head near one end.
pub fn hammer(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.scene(20.0);
    floor(&mut scene, 40.0);
    let (handle, head) = (scene.shape(Geometry::Box([1.0, 0.06, 0.3])), scene.shape(Geometry::Box([0.2; 3])));
    scene.add(Body::dynamic([0.0, 0.03, 0.0], [handle, Shape { density: 8.0, ..head.at([0.4, 0.13, 0.0]) }]));
    Ok(shift(&stage.follow(scene)?))
}

/// Random hulls fall a metre. One that moves a millimetre in the last of fifteen seconds is restless.
pub fn hulls(stage: &Stage<'_>) -> Result<f64> {
    let (mut scene, mut random) = (stage.scene(15.0), Random(1));
    floor(&mut scene, 80.0);
    for place in 0..100u8 {
        let points = (0..5 + place % 4).map(|_| random.point(stage.dim, [-0.25; 3], [0.25; 3])).collect();
        let (hull, along) = (scene.shape(Geometry::Hull(points)), f32::from(place));
        let at = stage.dim.pick([0.75 * along - 37.5, 1.0, 0.0], [3.0 * (along % 10.0), 1.0, 0.3 * along]);
        scene.add(Body::dynamic(at, [hull]));
    }
    let tracks = stage.play(scene)?;
    let is_restless =
        |track: &&Vec<_>| track.iter().rev().take(60).any(|&at| distance(at, track[track.len() - 1]) > 1e-3);
    Ok(tracks.iter().filter(is_restless).count() as f64 / 100.0)
}

/// Cubes stacked to within a hundredth of their side, of which the top one is nudged.
fn column(stage: &Stage<'_>, count: u8, side: f32) -> Result<f64> {
    let (mut scene, mut random) = (stage.scene(30.0), Random(2));
    floor(&mut scene, 400.0);
    let cube = scene.shared(Geometry::Box([side; 3]));
    for level in 0..count {
        let [x, _, z] = random.point(stage.dim, [-0.01 * side; 3], [0.01 * side; 3]);
        let velocity = [if level + 1 == count { 0.6 * side.sqrt() } else { 0.0 }, 0.0, 0.0];
        scene.add(Body { velocity, ..Body::dynamic([x, (f32::from(level) + 0.5) * side, z], cube.clone()) });
    }
    Ok(shift(&stage.follow(scene)?) / f64::from(side * f32::from(count)))
}

pub fn small_column(stage: &Stage<'_>) -> Result<f64> {
    column(stage, 16, 0.25)
}

pub fn tall_column(stage: &Stage<'_>) -> Result<f64> {
    column(stage, 100, 0.5)
}

/// A cube lies on one of a thousandth of its mass.
pub fn heavy_on_light(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.scene(5.0);
    floor(&mut scene, 40.0);
    let cube = scene.shape(Geometry::Box([1.0; 3]));
    scene.add(Body::dynamic([0.0, 0.5, 0.0], [cube]));
    scene.add(Body::dynamic([0.0, 1.5, 0.0], [Shape { density: 1000.0, ..cube }]));
    Ok(shift(&stage.follow(scene)?))
}

/// A marble rolls at 4 m/s.
pub fn small_ball(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.scene(2.0);
    floor(&mut scene, 40.0);
    let ball = scene.shape(Geometry::Ball(0.008));
    scene.add(Body { velocity: [4.0, 0.0, 0.0], spin: -500.0, ..Body::dynamic([0.0, 0.008, 0.0], [ball]) });
    Ok(distance(last_velocity(&stage.follow(scene)?), [4.0, 0.0, 0.0]) / 4.0)
}

/// A frictionless ball and a cube slide at 8 m/s over flush pieces of floor: by turns a box and a mesh or segment.
pub fn seams(stage: &Stage<'_>) -> Result<f64> {
    let mut worst: f64 = 0.0;
    for slider in [Geometry::Ball(0.5), Geometry::Box([1.0; 3])] {
        let mut scene = stage.scene(5.0);
        let corners = vec![[-4.0, 0.0, -4.0], [-4.0, 0.0, 4.0], [4.0, 0.0, 4.0], [4.0, 0.0, -4.0]];
        let line = Geometry::Segment([[-4.0, 0.0, 0.0], [4.0, 0.0, 0.0]]);
        let sheet = scene.shape(stage.dim.pick(line, Geometry::Mesh(corners, vec![[0, 1, 2], [0, 2, 3]])));
        let slab = scene.shape(Geometry::Box([8.0, 1.0, 8.0])).at([0.0, -0.5, 0.0]);
        for (place, piece) in (0u8..).zip([sheet, sheet, slab, slab, sheet, sheet]) {
            scene.add(Body::fixed([8.0 * f32::from(place), 0.0, 0.0], [piece]));
        }
        let slider = Shape { friction: 0.0, ..scene.shape(slider) };
        scene.add(Body { velocity: [8.0, 0.0, 0.0], ..Body::dynamic([0.0, 0.5, 0.0], [slider]) });
        let track = stage.follow(scene)?;
        worst = velocities(&track).skip(10).map(|now| distance(now, [8.0, 0.0, 0.0])).fold(worst, f64::max);
    }
    Ok(worst)
}

/// A crate rides 2 m out on a table that turns at 1 rad/s. Bodies start with spin about z alone, so that is up.
pub fn turntable(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.scene(30.0);
    scene.gravity = [0.0, 0.0, -10.0];
    let (table, load) = (scene.shape(Geometry::Box([10.0, 10.0, 1.0])), scene.shape(Geometry::Box([0.5; 3])));
    scene.add(Body { spin: 1.0, ..Body::kinematic([0.0, 0.0, -0.5], [table]) });
    scene.add(Body { velocity: [0.0, 2.0, 0.0], spin: 1.0, ..Body::dynamic([2.0, 0.0, 0.25], [load]) });
    let track = stage.follow(scene)?;
    Ok((distance(track[track.len() - 1], [0.0, 0.0, 0.25]) - 2.0).abs())
}
