//! The scenes of characters and vehicles, with Rapier's controllers.

use std::f32::consts::TAU;
use std::time::Instant;

use anyhow::{Result, bail};
use rapier3d::control::{
    CharacterAutostep, CharacterLength, DynamicRayCastVehicleController, KinematicCharacterController,
    WheelTuning,
};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;
use rayon::prelude::*;
use rockslide_scenes::movers::{Hills, Strolls, car};
use rockslide_scenes::{DT, SUBSTEPS};

/// Runs on the current rayon pool. Returns the mean milliseconds of a frame, and how the scene ended.
pub fn measure(name: &str, count: usize, frames: u32) -> Result<(f64, String)> {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::Y * -10.0;
    world.integration_parameters.dt = DT;
    world.integration_parameters.num_solver_iterations = SUBSTEPS as usize;
    match name {
        "characters" => characters(world, count, frames),
        "vehicles" => Ok(vehicles(world, count, frames)),
        _ => bail!("Rapier has no benchmark called `{name}`"),
    }
}

fn time(frames: u32, mut frame: impl FnMut(u32)) -> f64 {
    frame(0);
    let start = Instant::now();
    (1..=frames).for_each(frame);
    1e3 * start.elapsed().as_secs_f64() / f64::from(frames)
}

fn characters(mut world: PhysicsWorld, count: usize, frames: u32) -> Result<(f64, String)> {
    let hills = Hills::for_characters(count);
    let vertices = hills.vertices().into_iter().map(Vector::from_array).collect();
    world.insert_collider(ColliderBuilder::trimesh(vertices, hills.triangles())?, None);
    let capsule = SharedShape::capsule_y(0.5, 0.4);
    let add = |start| {
        let body = RigidBodyBuilder::kinematic_position_based().translation(Vector::from_array(start));
        (world.insert(body, ColliderBuilder::new(capsule.clone())).0, Vector::ZERO)
    };
    let mut moves: Vec<_> = hills.starts(1.05).map(add).collect();
    let controller = KinematicCharacterController {
        offset: CharacterLength::Absolute(0.02),
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(0.35),
            ..CharacterAutostep::default()
        }),
        max_slope_climb_angle: 0.8,
        min_slope_slide_angle: 0.8,
        snap_to_ground: Some(CharacterLength::Absolute(0.3)),
        ..KinematicCharacterController::default()
    };
    // Its queries see nothing before a step.
    world.step();

    let mut strolls = Strolls::new(count);
    let frame_ms = time(frames, |_| {
        moves.iter_mut().zip(strolls.advance()).for_each(|((_, old), new)| *old = Vector::from_array(new));
        let (broad_phase, dispatcher) = (&world.broad_phase, world.narrow_phase.query_dispatcher());
        let (bodies, colliders) = (&world.bodies, &world.colliders);
        moves.par_iter_mut().with_min_len(32).for_each(|(body, by)| {
            let filter = QueryFilter::default().exclude_rigid_body(*body);
            let queries = broad_phase.as_query_pipeline(dispatcher, bodies, colliders, filter);
            *by = controller
                .move_shape(DT, &queries, &*capsule, bodies[*body].position(), *by, |_| {})
                .translation;
        });
        for &(body, by) in &moves {
            let body = &mut world.bodies[body];
            body.set_next_kinematic_translation(body.translation() + by);
        }
        world.step();
    });
    let standing =
        hills.count_within(1.2, moves.iter().map(|&(body, _)| world.bodies[body].translation().to_array()));
    Ok((frame_ms, format!("{standing} on the ground")))
}

fn vehicles(mut world: PhysicsWorld, count: usize, frames: u32) -> (f64, String) {
    let hills = Hills::for_vehicles(count);
    let (vertices, side) = (hills.vertices(), hills.samples);
    // Its samples go column by column, and its origin is in the middle.
    let heights = (0..side * side).map(|sample| vertices[sample % side * side + sample / side][1]).collect();
    let width = (side - 1) as f32 * hills.cell;
    let field =
        ColliderBuilder::heightfield(Array2::new(side, side, heights), Vector::new(width, 1.0, width));
    world.insert_collider(field.translation(Vector::new(0.5 * width, 0.0, 0.5 * width)), None);

    // Its springs are given per unit of the whole mass. These match 1.5 Hz and a damping ratio of 0.6.
    let omega = TAU * 1.5;
    let tuning = WheelTuning {
        suspension_stiffness: omega * omega / 4.0,
        suspension_compression: 0.3 * omega,
        suspension_damping: 0.3 * omega,
        max_suspension_force: f32::MAX,
        ..WheelTuning::default()
    };
    let [x, y, z] = car::SIZE.map(|size| 0.5 * size);
    let add = |start| {
        let body = RigidBodyBuilder::dynamic().translation(Vector::from_array(start));
        let chassis = world.insert(body, ColliderBuilder::cuboid(x, y, z).density(car::DENSITY)).0;
        let mut car = DynamicRayCastVehicleController::new(chassis);
        car.index_forward_axis = 2;
        for mount in car::MOUNTS {
            let wheel = car.add_wheel(Vector::from_array(mount), -Vector::Y, Vector::X, 0.4, 0.35, &tuning);
            wheel.engine_force = car::DRIVE_FORCE / 4.0;
        }
        car
    };
    let mut cars: Vec<_> = hills.starts(1.0).map(add).collect();

    let frame_ms = time(frames, |frame| {
        for (place, car) in cars.iter_mut().enumerate() {
            car.wheels_mut()[..2]
                .iter_mut()
                .for_each(|wheel| wheel.steering = car::steer_angle(place, frame));
            let (dispatcher, filter) = (
                world.narrow_phase.query_dispatcher(),
                QueryFilter::default().exclude_rigid_body(car.chassis),
            );
            let queries = world.broad_phase.as_query_pipeline_mut(
                dispatcher,
                &mut world.bodies,
                &mut world.colliders,
                filter,
            );
            car.update_vehicle(DT, queries);
        }
        world.step();
    });
    let bodies = || cars.iter().map(|car| &world.bodies[car.chassis]);
    let driving = hills.count_within(2.0, bodies().map(|body| body.translation().to_array()));
    let speed = bodies().map(|body| body.linvel().length()).sum::<f32>() / count as f32;
    (frame_ms, format!("{driving} on the ground, at {speed:.1} m/s"))
}
