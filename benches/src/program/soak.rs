//! A long run of spawning, despawning and rolling back, in which memory must stay flat.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use rockslide_scenes::{DT, resident_bytes};

use crate::options::Soak;
use crate::{print, progress_bar};

/// The bodies that the scene holds once it is full.
const POPULATION: usize = 200;
/// Each round of this many steps ends with a rollback over its last few.
const ROUND: u32 = 40;
const ROLLED_BACK: u32 = 8;
/// Memory is read this many times. The first half of the run is the warm-up.
const READINGS: u32 = 10;
/// The growth over the second half that is put down to the allocator.
const ALLOWED_GROWTH: u64 = 1 << 20;

/// Declares a function that makes a world, and returns what plays one round of it.
macro_rules! game {
    ($dimension:ident, $floor:expr, $ball:ident, |$size:ident| $shared:expr) => {
        fn $dimension(threads: usize) -> Result<impl FnMut() -> Result<u64>> {
            use rockslide::$dimension::*;

            /// What happens follows from the step's number alone, so that a rollback repeats it.
            fn frame(world: &mut World) -> Result<()> {
                let step = world.steps();
                let $size = 0.3 + (step % 7) as f32 * 0.05;
                let geometry = if step % 3 == 0 { Geometry::$ball($size) } else { $shared? };
                let mut def = BodyDef::dynamic().user_data(step).bullet(step % 11 == 0).shape(geometry);
                (def.position.x, def.position.y) = ((step * 37 % 101) as f64 * 1.5 - 75.0, 1.5);
                if step % 13 == 0 {
                    def = def.shape(ShapeDef::new(Geometry::$ball(1.0)).sensor(true));
                }
                let moving = || world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
                let oldest = moving().min_by_key(Body::user_data).filter(|_| moving().count() >= POPULATION);
                let newest = moving().max_by_key(Body::user_data).filter(|_| step % 5 == 0);
                let (oldest, newest) =
                    (oldest.map(|body| body.id()), newest.map(|body| (body.id(), body.position())));
                let body = world.spawn(&def)?;
                if let Some((other, position)) = newest {
                    world.add_joint(DistanceDef::new(other, body, position, def.position))?;
                }
                world.despawn_batch(oldest);
                Ok(world.step(DT)?)
            }

            let mut world = World::with_settings(Settings::default().threads(threads))?;
            world.spawn(BodyDef::fixed().shape($floor))?;
            let mut snapshot = Snapshot::default();
            Ok(move || {
                (ROLLED_BACK..ROUND).try_for_each(|_| frame(&mut world))?;
                world.save(&mut snapshot);
                (0..ROLLED_BACK).try_for_each(|_| frame(&mut world))?;
                let hash = world.state_hash();
                world.restore(&snapshot)?;
                (0..ROLLED_BACK).try_for_each(|_| frame(&mut world))?;
                ensure!(
                    world.state_hash() == hash,
                    "a rollback to step {} changed the outcome",
                    snapshot.steps()
                );
                Ok(hash)
            })
        }
    };
}

game!(d2, Geometry::chain(&[[200.0, 0.0], [0.0, 0.0], [-200.0, 0.0]])?, circle, |size| {
    Geometry::polygon(&[[-size, -size], [size, -size], [0.0, size]])
});
game!(d3, Geometry::half_space(Vec3::Y), sphere, |size| {
    Geometry::hull(&[[-size, -size, -size], [size, -size, -size], [0.0, -size, size], [0.0, size, 0.0]])
});

pub fn soak(options: &Soak) -> Result<ExitCode> {
    let (mut flat, mut solid) = (d2(options.threads)?, d3(options.threads)?);
    let rounds = options.steps.div_ceil(ROUND * READINGS);
    let (bar, mut readings) = (progress_bar((rounds * READINGS).into())?.with_message("soak"), Vec::new());
    let mut table = String::from("| steps | resident MB | 2D hash | 3D hash |\n|--:|--:|---|---|");
    for reading in 1..=READINGS {
        let mut hashes = [0; 2];
        for _ in 0..rounds {
            hashes = [flat()?, solid()?];
            bar.inc(1);
        }
        readings.extend(resident_bytes());
        let memory = readings.last().map_or("?".into(), |&bytes| format!("{:.2}", bytes as f64 / 1e6));
        table += &format!(
            "\n| {} | {memory} | {:016x} | {:016x} |",
            reading * rounds * ROUND,
            hashes[0],
            hashes[1]
        );
    }
    bar.finish_and_clear();
    print(&table)?;
    let growth = readings.last().map(|last| last.saturating_sub(readings[(readings.len() - 1) / 2]));
    print(&match growth {
        Some(growth) => {
            format!("Memory grew by {growth} bytes in the second half; {ALLOWED_GROWTH} are allowed.")
        }
        None => "Memory is measured on Linux only.".into(),
    })?;
    Ok(if growth > Some(ALLOWED_GROWTH) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
