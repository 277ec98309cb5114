//! Scenes whose cost once grew too fast. Some have bounds of their own.

use anyhow::ensure;
use rockslide_scenes::{DT, peak_bytes, resident_bytes};

use super::super::timed;
use super::*;

pub const CASES: &[Case] = cases!(|s|
    // These come first, while the most memory that the process has used is still theirs.
    "costs/soft_crowd", 100 => crowd(s, |world| Ok(world.add_soft_body(jelly(4)?).map(drop)?))?;
    "costs/ball_crowd", 200 => crowd(s, |world| Ok(world.spawn(BodyDef::dynamic().shape(ball(0.5))).map(drop)?))?;
    "costs/add_shapes", 1000 => {
        let body = s.world.spawn(BodyDef::dynamic())?;
        s.each(0..s.n, |world, index, _| {
            world.add_shape(body, unit_box().offset(spot(index)))?;
            Ok(std::hint::black_box(world.body(body)?.mass()))
        })?
    };
    "costs/shapes_added_back", 10_000 => {
        let (body, shapes) = s.compound(BodyKind::Fixed)?;
        let tenth = &scattered(shapes.into_iter().enumerate())[..s.n / 10];
        s.each(tenth, |world, &(_, id), _| Ok(world.remove_shape(id)))?;
        s.each(tenth, |world, &(index, _), _| world.add_shape(body, unit_box().offset(spot(index))))?
    };
    "costs/joints_added_back", 5000 => {
        let (hub, crates, joints) = s.hub(BodyKind::Fixed)?;
        let tenth = &scattered(0..s.n)[..s.n / 10];
        s.each(tenth, |world, &index, _| Ok(world.remove_joint(joints[index])))?;
        s.each(tenth, |world, &index, _| world.add_joint(hinge(hub, crates[index], spot(index))))?
    };
    "costs/sleep_each", 1000 => {
        let crates = s.crates()?;
        s.each(crates, |world, id, _| world.body_mut(id)?.sleep())?
    };
    "costs/welds_to_compound", 1000 => {
        let (body, _) = s.compound(BodyKind::Dynamic)?;
        let crates = s.spawn_each(|index, _| crate_at(spot(index) + xy(0.0, 1.5)))?;
        s.each(crates, |world, id, index| world.add_joint(WeldDef::new(id, body, spot(index))))?
    };
    "costs/pins_released", N => {
        let rope = s.rope(true)?;
        s.each(0..s.n as u32, |world, particle, _| world.soft_body_mut(rope)?.release(particle))?
    };
    "costs/fields_added", 1000 => {
        s.sleepers()?;
        s.lap(Stage::fields)?
    };
    "costs/bullets_abreast", 3000 => {
        let bullet = BodyDef::dynamic().bullet(true).velocity(xy(100.0, 0.0)).shape(ball(0.1));
        let across = |place: Vector| place - xy(place.x, -place.x);
        s.spawn_each(|index, n| bullet.clone().at(across(on_level(index, n))))?;
        s.steps(1)?;
        s.time_steps(3)?
    };
    "costs/crowd_that_rushes_to_a_point", 1000 => {
        let ball = BodyDef::dynamic().gravity_scale(0.0).shape(ball(0.1));
        let rush = |at: Vector| ball.clone().at(at + xy(0.0, 50.0)).velocity(at * -60.0);
        s.spawn_each(|index, n| rush(on_level(index, n) * 0.25))?;
        s.time_steps(1)?
    };
    "costs/wide_box", 5000 => wide_box(s, 0.9)?;
    "costs/wide_box_overhanging", 5000 => wide_box(s, 1.5)?;
    "costs/spinning_compound", 300 => {
        s.spawn_each(|index, n| BodyDef::fixed().at(on_level(index, n)).shape(unit_box()))?;
        let def = BodyDef::dynamic().at(xy(0.0, 2.0)).gravity_scale(0.0).angular_velocity(level_spin(s.n));
        s.world.spawn((0..s.n).fold(def, |def, index| def.shape(unit_box().offset(on_level(index, s.n)))))?;
        s.steps(1)?;
        s.time_steps(5)?
    };
    "costs/falling_asleep", 10_000 => falling_asleep(s)?;
    "costs/despawned", 10_000 => despawned(s)?;
    "costs/streaming", 10_000 => streaming(s)?;
    "costs/sleeping_soft_bodies", 1000 => {
        s.soft_bodies()?;
        s.is_as_free_as_sleeping_bodies()?
    };
    "costs/idle_characters", 1000 => {
        s.characters()?;
        s.is_as_free_as_sleeping_bodies()?
    };
    "costs/far_at_1e7", 1000 => far_away(s, 1e7)?;
    "costs/far_at_5e8", 338 => far_away(s, 5e8)?;
);

/// Things at one point have pairs by the square, so the step or its refusal is bounded instead.
fn crowd(s: &mut Stage, add: fn(&mut World) -> Result<()>) -> Result<()> {
    let (resident, earlier_peak) = (resident_bytes(), peak_bytes());
    (0..s.n).try_for_each(|_| add(&mut s.world))?;
    let (outcome, time) = timed(|| s.world.step(DT));
    ensure!(matches!(outcome, Ok(()) | Err(Error::Limit { .. })), "the step gave {outcome:?}");
    let peak = peak_bytes().filter(|&peak| Some(peak) > earlier_peak);
    let growth = peak.zip(resident).map_or(0, |(peak, resident)| peak.saturating_sub(resident));
    s.bound("MB", s.megabytes().max(growth as f64 / 1e6), 500.0);
    if outcome.is_err() {
        s.bound("ms to refuse", time, 1000.0);
    }
    Ok(())
}

fn wide_box(s: &mut Stage, share: f32) -> Result<()> {
    let [terrain, cover] = paving(s.n, 0.1, share)?;
    s.world.spawn(BodyDef::fixed().shape(terrain))?;
    s.world.spawn(BodyDef::dynamic().at(xy(0.0, 0.49)).shape(cover))?;
    s.time_steps(3)
}

fn falling_asleep(s: &mut Stage) -> Result<()> {
    s.crates()?;
    let (mut awake_times, mut times, mut awake_memory) = (Vec::new(), Vec::new(), 0.0);
    // The last steps mend what the sleepers have done to the trees.
    for _ in 0..45 {
        let (memory, time) = (s.megabytes(), s.step_time()?);
        if s.world.counters().awake_bodies == s.n {
            awake_times.push(time);
            awake_memory = memory;
        } else {
            times.push(time);
        }
    }
    ensure!(s.world.counters().awake_bodies == 0, "the crates did not fall asleep");
    s.note_lap(times.iter().sum());
    s.bound("worst step over the median", worst(&times) / median(&awake_times), 3.0);
    s.bound("MB asleep", s.megabytes(), awake_memory);
    Ok(())
}

fn despawned(s: &mut Stage) -> Result<()> {
    let crates = s.sleepers()?;
    let (memory, bytes) = (s.megabytes(), s.saved().to_bytes().len());
    let crates = scattered(crates);
    // One part, since the allocator may put off its work on what is freed.
    s.lap(|s| {
        s.world.despawn_batch(crates);
        s.steps(600)
    })?;
    // A shelf is left for each 250 crates.
    s.bound("MB left", s.megabytes(), 0.02 * memory);
    s.bound("kB saved", s.saved().to_bytes().len() as f64 / 1e3, 0.02 * bytes as f64 / 1e3);
    Ok(())
}

/// Replaces every body of a level, 50 in each frame. Rebuilding its tree would take hundreds of such frames.
fn streaming(s: &mut Stage) -> Result<()> {
    let tile = |index| BodyDef::fixed().at(spot(index)).shape(unit_box());
    let (level, mut times) = (s.spawn_each(|index, _| tile(index))?, Vec::new());
    s.steps(3)?;
    for (first, old) in (s.n..).step_by(50).zip(level.chunks(50)) {
        let (outcome, time) = timed(|| {
            s.world.despawn_batch(old);
            s.world.spawn_batch((first..first + 50).map(tile), &mut Vec::new())?;
            s.steps(1)
        });
        outcome?;
        times.push(time);
    }
    s.note_lap(times.iter().sum());
    s.bound("worst frame over the median", worst(&times) / median(&times), 25.0);
    Ok(())
}

/// Separate balls far out on every axis, against the same at the origin.
fn far_away(s: &mut Stage, distance: f64) -> Result<()> {
    let mut near = Stage::new(s.n)?;
    let [far_time, near_time] = [(&mut *s, distance), (&mut near, 0.0)].map(|(s, distance)| {
        s.world.set_gravity(Vector::ZERO)?;
        s.spawn_each(|index, n| {
            let mut def = BodyDef::dynamic().at(2.0 * on_level(index, n)).shape(ball(0.3));
            def.position += distance;
            def
        })?;
        let (outcome, time) = timed(|| s.steps(5));
        outcome.map(|()| time)
    });
    let (far_time, near_time) = (far_time?, near_time?);
    s.note_lap(far_time);
    s.bound("pairs", s.world.counters().pairs as f64, near.world.counters().pairs as f64 + 1.0);
    s.bound("time over that at the origin", far_time / near_time, 2.0);
    Ok(())
}
