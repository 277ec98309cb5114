//! Each kind of step, and what a game does between two.

use rockslide_scenes::DT;

use super::*;

pub const CASES: &[Case] = cases!(|s|
    "step/first", N => s.lap(Stage::crates)?;
    "step/crates", N => after(s, Stage::crates)?;
    "step/sleepers", N => after(s, Stage::sleepers)?;
    "step/pile", N => after(s, Stage::pile)?;
    "step/compound", N => after(s, |s| s.shelves().and(s.compound(BodyKind::Dynamic)))?;
    "step/fixed_hub", N => after(s, |s| s.hub(BodyKind::Fixed))?;
    "step/dynamic_hub", N => after(s, |s| s.hub(BodyKind::Dynamic))?;
    "step/chain", N => after(s, |s| chain(s, |hinge| hinge))?;
    "step/breaking_joints", N => after(s, |s| chain(s, |hinge| hinge.break_force(1e-3)))?;
    "step/fast_bodies", N => after(s, |s| s.shelved(|place| fast(place + xy(0.0, 2.5))))?;
    "step/bullets", N => after(s, |s| s.shelved(|place| fast(place + xy(0.0, 2.5)).bullet(true)))?;
    "step/lost_bodies", N => after(s, |s| s.spawn_each(|index, _| {
        let mut def = crate_at(xy(0.0, 2.0 * index as f32)).velocity(xy(90.0, 0.0));
        def.position.x = 1e9 - 2.0;
        def
    }))?;
    "step/sensors", N => after(s, |s| s.crates().and(s.spawn_each(|index, _| sensor(spot(index), unit_box()))))?;
    "step/one_sensor", N => after(s, |s| {
        s.crates()?;
        Ok(s.world.spawn(sensor(Vector::ZERO, ShapeDef::new(ball(2000.0))))?)
    })?;
    "step/hooks", N => {
        let shape = unit_box().pair_hook(true).pre_solve_hook(true).impact_events(true);
        s.shelved(|place| BodyDef::dynamic().at(place).shape(shape.clone()))?;
        s.lap(|s| Ok((0..3).try_for_each(|_| s.world.step_with(DT, &mut ()))?))?
    };
    "step/load_on_one_body", N => after(s, |s| {
        let [terrain, deck] = paving(40 * s.n, CELL, 1.0)?;
        s.world.spawn(BodyDef::fixed().at(xy(0.0, -99.0)).shape(terrain))?;
        s.world.spawn(BodyDef::dynamic().at(xy(0.0, -0.5)).gravity_scale(0.0).shape(deck))?;
        s.spawn_each(|index, n| crate_at(2.0 * on_level(index, n) + xy(0.0, 0.5)))
    })?;
    "step/terrain", N => after(s, |s| {
        s.world.spawn(BodyDef::fixed().shape(&paving(40 * s.n, CELL, 1.0)?[0]))?;
        s.spawn_each(|index, n| crate_at(2.0 * on_level(index, n) + xy(0.0, 0.5)))
    })?;
    "step/fields", N => after(s, |s| Ok((s.fields()?, s.world.spawn(crate_at(spot(0)))?)))?;
    "step/waters", N => after(s, Stage::waters)?;
    "step/characters", N => after(s, Stage::characters)?;
    "step/soft_bodies", 500 => after(s, Stage::soft_bodies)?;
    "step/fluids", 200 => after(s, Stage::fluids)?;
    "step/fluid_particles", N => after(s, Stage::lake)?;
    "step/rope", N => after(s, |s| s.rope(false))?;
    "step/pile_sleeps_and_wakes", N => {
        let pile = s.pile()?;
        s.world.set_settings(s.world.settings().time_to_sleep(DT))?;
        s.time_steps(2)?;
        s.each([pile[0]], |world, id, _| world.body_mut(id)?.apply_impulse(Vector::X))?
    };
    "between/rollback", N => {
        s.crates()?;
        let snapshot = s.lap(|s| Ok(s.saved()))?;
        s.lap(|s| Ok(s.world.state_hash()))?;
        s.each([snapshot], |world, snapshot, _| world.restore(&snapshot))?
    };
    "between/bytes", N => {
        s.sleepers()?;
        let bytes = s.lap(|s| Ok(s.saved().to_bytes()))?;
        s.lap(|_| Ok(Snapshot::from_bytes(&bytes)?))?
    };
    "between/recording", N => {
        let crates = s.crates()?;
        s.world.start_recording();
        s.each(crates, |world, id, _| world.body_mut(id)?.apply_force(Vector::X))?
    };
);

/// Times the first steps of a scene.
fn after<T>(s: &mut Stage, scene: fn(&mut Stage) -> Result<T>) -> Result<()> {
    scene(s)?;
    s.time_steps(3)
}

fn fast(place: Vector) -> BodyDef {
    BodyDef::dynamic().at(place).velocity(xy(0.0, -70.0)).shape(ball(0.2))
}

fn sensor(place: Vector, shape: ShapeDef) -> BodyDef {
    BodyDef::fixed().at(place).shape(shape.sensor(true))
}

/// A level chain whose first half is held up here and there, with a heavy last link.
fn chain(s: &mut Stage, tune: fn(HingeDef) -> HingeDef) -> Result<()> {
    let links = s.spawn_each(|index, n| {
        let link = BodyDef::dynamic().at(xy(0.5 * index as f32, 0.0));
        let kind = if index % 50 == 0 && index < n / 2 { BodyKind::Fixed } else { BodyKind::Dynamic };
        link.kind(kind).shape(ShapeDef::new(ball(0.2)).density(if index + 1 == n { 100.0 } else { 1.0 }))
    })?;
    for (index, ends) in links.windows(2).enumerate() {
        s.world.add_joint(tune(hinge(ends[0], ends[1], xy(0.5 * index as f32 + 0.25, 0.0))))?;
    }
    Ok(())
}
