//! Whole headless frames of Bevy with each physics plugin, in the same scenes and with default settings.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rockslide::d3 as rockslide;
use {avian3d::prelude as avian, bevy_rapier3d::prelude as rapier};

const DT: f64 = 1.0 / 60.0;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Ground,
    Crate,
    /// It stays upright, and is steered in every frame.
    Agent,
}

struct Scene {
    name: &'static str,
    count: usize,
    form: Form,
    /// The layers that the bodies start in, and the distance between them along the ground.
    layers: usize,
    pitch: f32,
    /// The frames before the timing, and those that are timed.
    frames: [u32; 2],
}

const SCENES: [Scene; 4] = [
    Scene { name: "pile", count: 10_000, form: Form::Crate, layers: 10, pitch: 1.15, frames: [10, 90] },
    Scene { name: "heap", count: 50_000, form: Form::Crate, layers: 10, pitch: 1.15, frames: [30, 10] },
    Scene { name: "horde", count: 50_000, form: Form::Agent, layers: 1, pitch: 1.4, frames: [5, 20] },
    Scene { name: "sleeping", count: 100_000, form: Form::Crate, layers: 1, pitch: 2.0, frames: [150, 40] },
];

impl Scene {
    fn places(&self) -> impl Iterator<Item = (Form, Transform)> {
        let side = (self.count / self.layers).isqrt();
        let place = move |index: usize| {
            let [x, z, y] =
                [index % side, index / side % side, index / (side * side)].map(|cell| cell as f32);
            let (shift, middle) = (0.37 * y % 1.0, 0.5 * side as f32);
            let height = if self.form == Form::Agent { 0.9 } else { 0.5 + 1.1 * y };
            (
                self.form,
                Transform::from_xyz(
                    (x + shift - middle) * self.pitch,
                    height,
                    (z + shift - middle) * self.pitch,
                ),
            )
        };
        let count = side * side * self.layers;
        [(Form::Ground, Transform::from_xyz(0.0, -1.0, 0.0))].into_iter().chain((0..count).map(place))
    }
}

#[derive(Component)]
struct Agent;

/// The agents circle the middle and press toward it.
fn heading(transform: &Transform, old: Vec3) -> Vec3 {
    let inward = -transform.translation.with_y(0.0).normalize_or_zero();
    (2.0 * inward.cross(Vec3::Y) + 0.5 * inward).with_y(old.y)
}

fn with_rockslide(app: &mut App, scene: &Scene) {
    use rockslide::*;
    app.add_plugins(PhysicsPlugin::default());
    app.add_systems(FixedUpdate, |mut agents: Query<(&Transform, &mut LinearVelocity), With<Agent>>| {
        agents.iter_mut().for_each(|(transform, mut velocity)| velocity.0 = heading(transform, velocity.0));
    });
    for (form, place) in scene.places() {
        let mut entity = app.world_mut().spawn(place);
        match form {
            Form::Ground => entity.insert((RigidBody::Static, Collider::cuboid(1000.0, 2.0, 1000.0))),
            Form::Crate => entity.insert((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0))),
            Form::Agent => entity.insert((
                RigidBody::Dynamic,
                Collider::capsule(0.4, 1.0),
                LockedAxes::ROTATION_LOCKED,
                Agent,
            )),
        };
    }
}

fn with_avian(app: &mut App, scene: &Scene) {
    use avian::*;
    app.add_plugins(PhysicsPlugins::default());
    app.add_systems(FixedUpdate, |mut agents: Query<(&Transform, &mut LinearVelocity), With<Agent>>| {
        agents.iter_mut().for_each(|(transform, mut velocity)| velocity.0 = heading(transform, velocity.0));
    });
    app.finish();
    for (form, place) in scene.places() {
        let mut entity = app.world_mut().spawn(place);
        match form {
            Form::Ground => entity.insert((RigidBody::Static, Collider::cuboid(1000.0, 2.0, 1000.0))),
            Form::Crate => entity.insert((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0))),
            Form::Agent => entity.insert((
                RigidBody::Dynamic,
                Collider::capsule(0.4, 1.0),
                LockedAxes::ROTATION_LOCKED,
                Agent,
            )),
        };
    }
}

fn with_rapier(app: &mut App, scene: &Scene) {
    use rapier::*;
    app.insert_resource(TimestepMode::Fixed { dt: DT as f32, substeps: 1 });
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
    app.add_systems(FixedUpdate, |mut agents: Query<(&Transform, &mut Velocity), With<Agent>>| {
        agents
            .iter_mut()
            .for_each(|(transform, mut velocity)| velocity.linear = heading(transform, velocity.linear));
    });
    for (form, place) in scene.places() {
        let mut entity = app.world_mut().spawn(place);
        match form {
            Form::Ground => entity.insert((RigidBody::Fixed, Collider::cuboid(500.0, 1.0, 500.0))),
            Form::Crate => entity.insert((RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5))),
            Form::Agent => entity.insert((
                RigidBody::Dynamic,
                Collider::capsule_y(0.5, 0.4),
                LockedAxes::ROTATION_LOCKED,
                Velocity::zero(),
                Agent,
            )),
        };
    }
}

/// What Bevy itself takes for the entities.
fn with_none(app: &mut App, scene: &Scene) {
    app.world_mut().spawn_batch(scene.places().map(|(_, place)| place));
}

type Setup = fn(&mut App, &Scene);

const PLUGINS: [(&str, Setup); 4] =
    [("rockslide", with_rockslide), ("avian", with_avian), ("rapier", with_rapier), ("none", with_none)];

/// Prints the mean frame, and returns it in milliseconds.
fn measure(scene: &Scene, (name, setup): (&str, Setup)) -> f64 {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    app.insert_resource(Time::<Fixed>::from_seconds(DT));
    // A little more, so that poses are interpolated.
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(DT * 1.001)));
    setup(&mut app, scene);
    if app.plugins_state() < bevy::app::PluginsState::Finished {
        app.finish();
    }
    app.cleanup();
    (0..scene.frames[0]).for_each(|_| app.update());
    let (start, mut times) = (Instant::now(), [Duration::ZERO; 2]);
    for _ in 0..scene.frames[1] {
        app.update();
        if let Some(physics) = app.world().get_resource::<rockslide::PhysicsWorld>() {
            times = [0, 1].map(|part| times[part] + physics.times()[part]);
        }
    }
    let [frame, step, sync] = [start.elapsed(), times[0], times[1]]
        .map(|time| 1e3 * time.as_secs_f64() / f64::from(scene.frames[1]));
    let heights: Vec<f32> =
        app.world_mut().query::<&Transform>().iter(app.world()).map(|own| own.translation.y).collect();
    print!(
        "{:9} {name:10} {frame:9.3} ms a frame, mean height {:.2}",
        scene.name,
        heights.iter().sum::<f32>() / heights.len() as f32
    );
    if step > 0.0 {
        println!("; step {step:.3} ms, sync {sync:.3} ms")
    } else {
        println!()
    }
    frame
}

/// The arguments pick scenes and plugins by name. With none of a kind, all are run.
fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_named = |name: &str| arguments.iter().any(|own| own == name);
    for scene in
        SCENES.iter().filter(|scene| is_named(scene.name) || !SCENES.iter().any(|own| is_named(own.name)))
    {
        let run = |plugin: (&str, Setup)| {
            (is_named(plugin.0) || !PLUGINS.iter().any(|own| is_named(own.0))).then(|| measure(scene, plugin))
        };
        if let [Some(ours), Some(avian), Some(rapier), _] = PLUGINS.map(run) {
            println!(
                "{:9} the faster peer takes {:.1} times as long\n",
                scene.name,
                avian.min(rapier) / ours
            );
        }
    }
}
