//! Trials of hits and misses.

use anyhow::Result;

use super::{Stage, distance, last_velocity, over_phases, velocities};
use crate::catalog::floor;
use crate::{Body, BodyKind, DT, Geometry, Shape};

/// A cube falls 1.5 m onto one of a tenth of its mass, a little off centre.
pub fn heavy_drop(stage: &Stage<'_>) -> Result<f64> {
    over_phases(|phase| {
        let mut scene = stage.scene(2.0);
        floor(&mut scene, 40.0);
        let cube = scene.shape(Geometry::Box([1.0; 3]));
        scene.add(Body::dynamic([0.0, 0.5, 0.0], [cube]));
        scene.add(Body::dynamic([0.1, 3.0 + 0.1 * phase, 0.0], [Shape { density: 10.0, ..cube }]));
        Ok(velocities(&stage.follow(scene)?).map(|velocity| velocity[1]).fold(0.0, f64::max))
    })
}

/// The tracks of two smooth balls of radius 0.1, of which the second comes at the first along a line `aside` of it.
fn two_balls(stage: &Stage<'_>, aside: f32, speed: f32, phase: f32) -> Result<Vec<Vec<[f64; 3]>>> {
    let mut scene = stage.space(0.5);
    let ball = Shape { friction: 0.0, ..scene.shape(Geometry::Ball(0.1)) };
    scene.add(Body::dynamic([0.0; 3], [ball]));
    let start = [-1.0 - phase * speed * DT, aside, 0.0];
    scene.add(Body { velocity: [speed, 0.0, 0.0], ..Body::dynamic(start, [ball]) });
    stage.play(scene)
}

/// The gap is a centimetre.
pub fn near_miss(stage: &Stage<'_>) -> Result<f64> {
    over_phases(|phase| {
        Ok(distance(last_velocity(&two_balls(stage, 0.21, 10.0, phase)?[1]), [10.0, 0.0, 0.0]) / 10.0)
    })
}

/// The struck ball must leave along the line of centres at the touch. If it stays, that counts as a radian.
pub fn glance(stage: &Stage<'_>) -> Result<f64> {
    let error = |(aside, speed): (f32, f32)| {
        over_phases(|phase| {
            let [x, y, _] = last_velocity(&two_balls(stage, aside, speed, phase)?[0]);
            Ok(if x > 0.0 {
                (libm::atan2(-y, x) - libm::asin(f64::from(aside) / 0.2)).abs() / 4.0
            } else {
                0.25
            })
        })
    };
    [(0.05, 5.0), (0.1, 10.0), (0.17, 10.0), (0.15, 30.0)].into_iter().map(error).sum()
}

/// A ball of radius 0.1 and a plank 5 cm thick close at 15 m/s.
fn plank(stage: &Stage<'_>, kind: BodyKind, speed_of_plank: f32) -> Result<f64> {
    over_phases(|phase| {
        let mut scene = stage.space(0.5);
        let (plank, ball) = (scene.shape(Geometry::Box([0.05, 2.0, 2.0])), scene.shape(Geometry::Ball(0.1)));
        scene.add(Body { kind, velocity: [-speed_of_plank, 0.0, 0.0], ..Body::dynamic([0.0; 3], [plank]) });
        let start = [-1.0 - phase * 15.0 * DT, 0.0, 0.0];
        scene.add(Body { velocity: [15.0 - speed_of_plank, 0.0, 0.0], ..Body::dynamic(start, [ball]) });
        let tracks = stage.play(scene)?;
        Ok(u8::from(tracks[0].iter().zip(&tracks[1]).any(|(plank, ball)| ball[0] > plank[0])).into())
    })
}

pub fn kinematic_plank(stage: &Stage<'_>) -> Result<f64> {
    Ok(0.5 * (plank(stage, BodyKind::Kinematic, 0.0)? + plank(stage, BodyKind::Kinematic, 15.0)?))
}

pub fn dynamic_plank(stage: &Stage<'_>) -> Result<f64> {
    plank(stage, BodyKind::Dynamic, 0.0)
}

/// A bat 0.1 thick swings at a resting ball, which must leave with at least half of the bat's 20 m/s.
pub fn bat(stage: &Stage<'_>) -> Result<f64> {
    over_phases(|phase| {
        let mut scene = stage.space(0.15);
        let (bat, ball) = (scene.shape(Geometry::Box([1.2, 0.1, 0.1])), scene.shape(Geometry::Ball(0.04)));
        scene.add(Body { spin: 20.0, ..Body::kinematic([0.0; 3], [bat.at([0.6, 0.0, 0.0])]) });
        let (sin, cos) = libm::sincosf(1.0 + phase * 20.0 * DT);
        scene.add(Body::dynamic([cos, sin, 0.0], [ball]));
        let [x, y, _] = last_velocity(&stage.follow(scene)?);
        Ok(u8::from(y * f64::from(cos) - x * f64::from(sin) < 10.0).into())
    })
}

/// Five elastic balls lie a millimetre apart, and the first arrives at 2 m/s.
pub fn cradle(stage: &Stage<'_>) -> Result<f64> {
    let mut scene = stage.space(1.0);
    let ball = Shape { friction: 0.0, restitution: 1.0, ..scene.shape(Geometry::Ball(0.5)) };
    scene.add(Body { velocity: [2.0, 0.0, 0.0], ..Body::dynamic([-1.5, 0.0, 0.0], [ball]) });
    (0..4u8).for_each(|place| _ = scene.add(Body::dynamic([1.001 * f32::from(place), 0.0, 0.0], [ball])));
    let tracks = stage.play(scene)?;
    let errors = tracks
        .iter()
        .zip([0.0, 0.0, 0.0, 0.0, 2.0])
        .map(|(track, speed)| (last_velocity(track)[0] - speed).abs());
    Ok(errors.fold(0.0, f64::max))
}

/// An elastic ball falls 2 m, and bounces for ten seconds.
pub fn bounce(stage: &Stage<'_>) -> Result<f64> {
    over_phases(|phase| {
        let (mut scene, height) = (stage.scene(10.0), 2.0 + 0.1 * phase);
        floor(&mut scene, 40.0);
        let ball = Shape { restitution: 1.0, ..scene.shape(Geometry::Ball(0.25)) };
        scene.add(Body::dynamic([0.0, 0.25 + height, 0.0], [ball]));
        let top = stage.follow(scene)?.iter().rev().take(120).map(|at| at[1]).fold(0.0, f64::max);
        Ok(((top - 0.25) / f64::from(height) - 1.0).abs())
    })
}
