//! Small scenes whose exact answer is known, and how far an engine is from it.
//!
//! They read nothing but poses, and set nothing that a new user would not.

mod impacts;
mod jointed;
mod resting;

use anyhow::Result;

use crate::{DT, Dim, Engine, Scene, apply};

/// Makes an empty world of one engine for a scene.
pub type Create<'a> = &'a dyn Fn(&Scene) -> Result<Box<dyn Engine>>;

/// One scene, or a seeded sweep of like ones.
pub struct Trial {
    /// What the command line calls it.
    pub name: &'static str,
    /// What its error measures. The exact answer is zero.
    pub error: &'static str,
    /// Errors that differ by less are equal: nobody would see the difference.
    pub resolution: f64,
    /// Whether it exists in 2D too.
    pub is_planar: bool,
    /// Whether it has joints.
    pub is_jointed: bool,
    run: fn(&Stage<'_>) -> Result<f64>,
}

const fn trial(
    name: &'static str,
    error: &'static str,
    resolution: f64,
    run: fn(&Stage<'_>) -> Result<f64>,
) -> Trial {
    Trial { name, error, resolution, is_planar: true, is_jointed: false, run }
}

const fn with_joints(
    name: &'static str,
    error: &'static str,
    resolution: f64,
    run: fn(&Stage<'_>) -> Result<f64>,
) -> Trial {
    Trial { is_jointed: true, ..trial(name, error, resolution, run) }
}

/// Every trial.
pub static TRIALS: [Trial; 24] = [
    trial("hammer", "creep in 20 s, m", 0.002, resting::hammer),
    trial("hulls", "share that never rests", 0.0, resting::hulls),
    trial("small_column", "shift of the top over the height", 0.01, resting::small_column),
    trial("tall_column", "shift of the top over the height", 0.01, resting::tall_column),
    trial("heavy_on_light", "sink, m", 0.005, resting::heavy_on_light),
    trial("small_ball", "share of speed lost", 0.01, resting::small_ball),
    trial("seams", "greatest change of velocity, m/s", 0.02, resting::seams),
    Trial { is_planar: false, ..trial("turntable", "drift in 30 s, m", 0.01, resting::turntable) },
    trial("heavy_drop", "rebound, m/s", 0.05, impacts::heavy_drop),
    trial("near_miss", "share of velocity changed", 0.001, impacts::near_miss),
    trial("glance", "mean error of direction, rad", 0.01, impacts::glance),
    trial("kinematic_plank", "share that passes through", 0.0, impacts::kinematic_plank),
    trial("dynamic_plank", "share that passes through", 0.0, impacts::dynamic_plank),
    trial("bat", "share that is missed", 0.0, impacts::bat),
    trial("cradle", "greatest error of speed, m/s", 0.01, impacts::cradle),
    trial("bounce", "share of height gained or lost", 0.01, impacts::bounce),
    with_joints("chain", "stretch, m", 0.001, jointed::chain),
    with_joints("swing", "greatest stretch, m", 0.002, jointed::swing),
    with_joints("beam", "droop, m", 0.002, jointed::beam),
    with_joints("arm", "droop, m", 0.002, jointed::arm),
    with_joints("bridge", "sag, m", 0.01, jointed::bridge),
    with_joints("scissors", "droop, m", 0.002, jointed::scissors),
    with_joints("whirl", "share of speed gained or lost", 0.01, jointed::whirl),
    with_joints("landing", "widest opening, m", 0.002, jointed::landing),
];

impl Trial {
    /// The trials of a dimension.
    pub fn all(dim: Dim) -> impl Iterator<Item = &'static Self> {
        TRIALS.iter().filter(move |trial| trial.is_planar || dim == Dim::Three)
    }

    /// The error of an engine.
    pub fn measure(&self, dim: Dim, create: Create<'_>) -> Result<f64> {
        (self.run)(&Stage { dim, create })
    }
}

type Point = [f64; 3];

struct Stage<'a> {
    dim: Dim,
    create: Create<'a>,
}

impl Stage<'_> {
    /// An empty scene in which nothing sleeps, since sleep would hide what does not rest.
    fn scene(&self, seconds: f32) -> Scene {
        let mut scene = Scene::new(self.dim, (seconds / DT) as u32);
        scene.sleep = false;
        scene
    }

    /// The same without gravity.
    fn space(&self, seconds: f32) -> Scene {
        let mut scene = self.scene(seconds);
        scene.gravity = [0.0; 3];
        scene
    }

    /// For each body: where it is at the start and after each step.
    fn play(&self, mut scene: Scene) -> Result<Vec<Vec<Point>>> {
        scene.spawn_at(0);
        let mut engine = (self.create)(&scene)?;
        apply(&scene, 0, &mut *engine)?;
        let mut tracks: Vec<_> = scene.bodies.iter().map(|body| vec![body.position.map(f64::from)]).collect();
        for _ in 0..scene.steps {
            engine.step()?;
            for (body, track) in tracks.iter_mut().enumerate() {
                track.push(engine.pose(body)?.position);
            }
        }
        Ok(tracks)
    }

    /// The track of the body that was added last.
    fn follow(&self, scene: Scene) -> Result<Vec<Point>> {
        Ok(self.play(scene)?.pop().unwrap_or_default())
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

/// How far a body ends from where it began.
fn shift(track: &[Point]) -> f64 {
    distance(track[0], track[track.len() - 1])
}

/// The mean velocity in each step.
fn velocities(track: &[Point]) -> impl DoubleEndedIterator<Item = Point> {
    track.windows(2).map(|two| std::array::from_fn(|axis| (two[1][axis] - two[0][axis]) / f64::from(DT)))
}

fn last_velocity(track: &[Point]) -> Point {
    velocities(track).next_back().unwrap_or_default()
}

/// The mean error over twenty phases of a step, from 0 to 1.
fn over_phases(error_at: impl Fn(f32) -> Result<f64>) -> Result<f64> {
    (0..20u8).map(|phase| Ok(error_at(f32::from(phase) / 20.0)? / 20.0)).sum()
}
