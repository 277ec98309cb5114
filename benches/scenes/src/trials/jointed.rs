//! Trials of what joints should hold. The links are 0.5 long.

use anyhow::Result;

use super::{Point, Stage, distance, shift, velocities};
use crate::catalog::floor;
use crate::scene::offset;
use crate::{Body, Geometry, JointKind, Scene, Shape, Vector};

const HINGE: JointKind = JointKind::Hinge { limits: None, motor: None };

/// A cube of this many links' mass, where a link is [`link`].
fn load(scene: &mut Scene, links: f32) -> Shape {
    Shape { density: links * scene.dim.pick(0.2, 0.04), ..scene.shape(Geometry::Box([0.5; 3])) }
}

fn link(scene: &mut Scene, along: Vector) -> Shape {
    Shape { group: 1, ..scene.shape(Geometry::Box(along.map(|part| if part == 0.0 { 0.1 } else { 0.5 }))) }
}

/// Joins links in a row from a fixed body at the origin, and returns the last. Its end is at `count / 2` along.
fn row(scene: &mut Scene, count: u8, along: Vector, kind: JointKind) -> usize {
    let (shape, ground) = (link(scene, along), scene.add(Body::fixed([0.0; 3], [])));
    (0..count).map(f32::from).fold(ground, |last, number| {
        let next = scene.add(Body::dynamic(offset([0.0; 3], along, 0.5 * number + 0.25), [shape]));
        scene.join([last, next], offset([0.0; 3], along, 0.5 * number), kind, None);
        next
    })
}

/// The same with a load at its end. Returns the track of that.
fn loaded_row(
    stage: &Stage<'_>,
    (count, along): (u8, Vector),
    kind: JointKind,
    links: f32,
) -> Result<Vec<Point>> {
    let mut scene = stage.scene(5.0);
    let (last, end) = (row(&mut scene, count, along, kind), offset([0.0; 3], along, 0.5 * f32::from(count)));
    let weight = Shape { group: 1, ..load(&mut scene, links) };
    let weight = scene.add(Body::dynamic(end, [weight]));
    scene.join([last, weight], end, kind, None);
    stage.follow(scene)
}

/// Twenty links hang with a thousand times the mass of one.
pub fn chain(stage: &Stage<'_>) -> Result<f64> {
    Ok(shift(&loaded_row(stage, (20, [0.0, -1.0, 0.0]), HINGE, 1000.0)?))
}

/// The same chain is let go level, and must not lengthen as it swings.
pub fn swing(stage: &Stage<'_>) -> Result<f64> {
    let track = loaded_row(stage, (20, [1.0, 0.0, 0.0]), HINGE, 1000.0)?;
    Ok(track.iter().map(|&at| distance(at, [0.0; 3]) - 10.0).fold(0.0, f64::max))
}

/// Ten links stick out from a wall, on hinges whose limits leave no room.
pub fn beam(stage: &Stage<'_>) -> Result<f64> {
    let kind = JointKind::Hinge { limits: Some([0.0; 2]), motor: None };
    Ok(shift(&loaded_row(stage, (10, [1.0, 0.0, 0.0]), kind, 1.0)?))
}

/// Strong motors hold an arm of five links level, with a hundred times the mass of one.
pub fn arm(stage: &Stage<'_>) -> Result<f64> {
    let kind = JointKind::Hinge { limits: None, motor: Some([0.0, 1e4]) };
    Ok(shift(&loaded_row(stage, (5, [1.0, 0.0, 0.0]), kind, 100.0)?))
}

/// A level bridge of twenty links, with a crate of a hundred times the mass of one in its middle.
pub fn bridge(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.scene(5.0);
    let last = row(&mut scene, 20, [1.0, 0.0, 0.0], HINGE);
    scene.join([last, 0], [10.0, 0.0, 0.0], HINGE, None);
    let cargo = load(&mut scene, 100.0);
    scene.add(Body::dynamic([5.0, 0.3, 0.0], [cargo]));
    Ok(shift(&stage.follow(scene)?))
}

/// Three stages of crossed bars stand on two fixed feet, and so cannot move. A load hangs on the top of one bar.
pub fn scissors(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.scene(5.0);
    let bars = [0.3, -0.3].map(|rise| Shape {
        group: 1,
        ..scene.shape(Geometry::Capsule([[-0.9, -rise, 0.0], [0.9, rise, 0.0]], 0.03))
    });
    let mut feet = [scene.add(Body::fixed([0.0; 3], [])); 2];
    for height in [0.0, 0.6, 1.2] {
        let crossed = bars.map(|bar| scene.add(Body::dynamic([0.0, height + 0.3, 0.0], [bar])));
        scene.join([feet[0], crossed[0]], [-0.9, height, 0.0], HINGE, None);
        scene.join([feet[1], crossed[1]], [0.9, height, 0.0], HINGE, None);
        scene.join(crossed, [0.0, height + 0.3, 0.0], HINGE, None);
        feet = [crossed[1], crossed[0]];
    }
    let weight = Shape { group: 1, ..load(&mut scene, 100.0) };
    let weight = scene.add(Body::dynamic([0.9, 1.8, 0.0], [weight]));
    scene.join([feet[1], weight], [0.9, 1.8, 0.0], HINGE, None);
    Ok(shift(&stage.follow(scene)?))
}

/// In space, a small cube circles its hinge, 1 away, at 10 m/s.
pub fn whirl(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.space(5.0);
    let (cube, post) = (scene.shape(Geometry::Box([0.1; 3])), scene.add(Body::fixed([0.0; 3], [])));
    let bob =
        scene.add(Body { velocity: [0.0, 10.0, 0.0], spin: 10.0, ..Body::dynamic([1.0, 0.0, 0.0], [cube]) });
    scene.join([post, bob], [0.0; 3], HINGE, None);
    let speed = velocities(&stage.follow(scene)?).next_back().map_or(0.0, |last| distance(last, [0.0; 3]));
    Ok((speed / 10.0 - 1.0).abs())
}

/// Five balls in a column, hinged between their centres, land at 30 m/s. No two may get farther apart.
pub fn landing(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.scene(1.0);
    floor(&mut scene, 40.0);
    let (ball, at) =
        (scene.shape(Geometry::Ball(0.12)), |number: f32| [0.05 * number, 1.0 + 0.3 * number, 0.0]);
    for number in (0..5u8).map(f32::from) {
        let next = scene.add(Body { velocity: [0.0, -30.0, 0.0], ..Body::dynamic(at(number), [ball]) });
        if number > 0.0 {
            scene.join([next - 1, next], at(number - 0.5), HINGE, None);
        }
    }
    let tracks = stage.play(scene)?;
    let opening = |two: &[Vec<Point>]| {
        two[0]
            .iter()
            .zip(&two[1])
            .map(|(&a, &b)| distance(a, b) - distance(two[0][0], two[1][0]))
            .fold(0.0, f64::max)
    };
    Ok(tracks[1..].windows(2).map(opening).fold(0.0, f64::max))
}
