//! Every public edit, made once on each of many things.

use rockslide_scenes::DT;

use super::*;

pub const TABLES: &[&[Case]] = &[
    WORLD,
    BODIES,
    PILE,
    KINEMATIC,
    SHAPES,
    FIXED_SHAPES,
    JOINTS,
    WATERS,
    CHARACTERS,
    SOFT_BODIES,
    PARTICLES,
];

const WORLD: &[Case] = cases!(|s|
    "world/spawn", N => s.each(0..s.n, |world, index, _| world.spawn(crate_at(spot(index))))?;
    "world/spawn_batch", N => s.lap(|s| s.spawn_each(|index, _| crate_at(spot(index))))?;
    "world/spawn_among_sleepers", N => on(s, Stage::sleepers, |world, _, index| {
        world.spawn(crate_at(spot(index) + xy(0.0, 1.0)).kind(BodyKind::Fixed))
    })?;
    "world/spawn_beside_soft_bodies", 500 => on(s, Stage::soft_bodies, |world, _, index| {
        world.spawn(crate_at(spot(index) + xy(0.0, 2.0)).kind(BodyKind::Fixed))
    })?;
    "world/spawn_prefab", N => {
        let mut prefab = Prefab::new();
        let [a, b] = [0.0, 1.5].map(|y| prefab.add_body(crate_at(xy(0.0, y))));
        prefab.add_joint(hinge(a, b, xy(0.0, 0.7)));
        s.each(0..s.n, |world, index, _| world.spawn_prefab(&prefab, spot(index), tilt(0.0)))?
    };
    "world/despawn", N => on(s, Stage::sleepers, |world, id, _| Ok(world.despawn(id)))?;
    "world/despawn_pile", N => on(s, Stage::pile, |world, id, _| Ok(world.despawn(id)))?;
    "world/despawn_spokes", N => on(s, |s| Ok(s.hub(BodyKind::Fixed)?.1), |world, id, _| Ok(world.despawn(id)))?;
    "world/despawn_compound", N => on(s, |s| Ok(vec![s.compound(BodyKind::Dynamic)?.0]), |world, id, _| {
        Ok(world.despawn(id))
    })?;
    "world/fracture", 200 => on(s, |s| Ok(vec![(s.world.spawn(crate_at(spot(0)))?, s.n)]), |world, (id, n), _| {
        world.fracture(id, FractureDef::new(n as u32), &mut Vec::new())
    })?;
    "world/spawn_structure", 500 => s.lap(|s| {
        let cube = |index: usize| PieceDef::new(block(1.0, 1.0)).offset(xy((index / 10) as f32, (index % 10) as f32));
        Ok(s.world.spawn_structure(StructureDef::new((0..s.n).map(cube)).anchor_below(0.0))?)
    })?;
    "world/apply_states", N => {
        let (ids, mut server) = (s.pile()?, s.world.clone());
        server.edit_bodies(|body| body.teleport(body.position() + 0.3, tilt(0.0)))?;
        let states = BodyStates::from_bytes(&server.write_states(&ids)?)?;
        s.lap(|s| Ok(s.world.apply_states(&states, &mut Vec::new())?))?
    };
    "world/pause_and_unload", N => {
        s.pile()?;
        let all = Bounds::new(xy(0.0, 0.0) - 1e6, xy(0.0, 0.0) + 1e6);
        s.lap(|s| {
            s.world.pause(all)?;
            let bytes = s.world.unload(all, &mut Vec::new())?;
            Ok(s.world.load(&bytes, &mut Vec::new())?)
        })?
    };
    "world/add_shape", N => on(s, Stage::sleepers, |world, id, _| world.add_shape(id, ball(0.3)))?;
    "world/remove_shape", N => on(s, pieces, |world, id, _| Ok(world.remove_shape(id)))?;
    "world/add_joint", N => {
        let crates = s.sleepers()?;
        s.each(crates.windows(2), |world, ends, index| world.add_joint(hinge(ends[0], ends[1], spot(index))))?
    };
    "world/remove_joint", N => on(s, spokes, |world, id, _| Ok(world.remove_joint(id)))?;
    "world/put_to_sleep", N => on(s, |s| Ok(vec![s.crates()?]), |world, all, _| world.put_to_sleep(&all))?;
    "world/place_and_sleep", N => on(s, Stage::crates, |world, id, index| {
        world.body_mut(id)?.teleport(spot(index) + xy(0.1, 0.0), tilt(0.0))?;
        world.body_mut(id)?.sleep()
    })?;
    "world/sleep_barred_pile", N => {
        let pile = s.pile()?;
        s.world.body_mut(pile[0])?.set_can_sleep(false)?;
        s.each(scattered(pile), |world, id, _| world.body_mut(id)?.sleep())?
    };
    "world/edit_bodies", N => {
        s.sleepers()?;
        s.lap(|s| Ok(s.world.edit_bodies(|body| body.set_user_data(1))?))?
    };
    "world/reserve", N => s.each(0..s.n, |world, index, _| world.reserve(1, 1).and(world.spawn(crate_at(spot(index)))))?;
    "world/set_gravity", N => on(s, Stage::sleepers, |world, _, index| world.set_gravity(xy(0.0, -1e-4 * index as f32)))?;
    "world/set_settings", N => on(s, Stage::sleepers, |world, _, index| {
        world.set_settings(world.settings().sleep(index % 2 == 0))
    })?;
    // Each call changes every pair, so there are only a few.
    "world/set_layers_collide", N => {
        s.sleepers()?;
        s.each([false, true], |world, collide, _| world.set_layers_collide(0, 0, collide))?
    };
    "world/set_field", N => fields_over_crates(s, |world, id, index| world.set_field(id, pull(index + 1)))?;
    "world/remove_field", N => fields_over_crates(s, |world, id, _| Ok(_ = world.remove_field(id)))?;
    "world/spawn_with_field", N => s.lap(|s| (0..s.n).try_for_each(|index| {
        s.world.spawn(crate_at(spot(index)))?;
        Ok(s.world.add_field(pull(index)).map(drop)?)
    }))?;
    "world/add_water", N => on(s, Stage::sleepers, |world, _, index| world.add_water(pool(index)))?;
    "world/add_water_on_soft_bodies", 500 => on(s, Stage::soft_bodies, |world, _, index| world.add_water(pool(index)))?;
    "world/remove_water", N => on(s, Stage::waters, |world, id, _| Ok(world.remove_water(id)))?;
    "world/explode", N => on(s, Stage::sleepers, |world, _, index| {
        world.explode(ExplosionDef::new(spot(index) + xy(0.0, 1.0), 1.0, 1.0))
    })?;
    "world/shatter", N => on(s, Stage::sleepers, |world, id, _| world.shatter(id, [ball(0.4), ball(0.3)], &mut Vec::new()))?;
    "world/add_character", N => s.each(0..s.n, |world, index, _| world.add_character(walker(index)))?;
    "world/move_characters", N => {
        let moves: Vec<_> = s.characters()?.into_iter().map(|id| (id, xy(0.1, -0.1))).collect();
        s.each([moves], |world, moves, _| world.move_characters(&moves))?
    };
    "world/remove_character", N => on(s, Stage::characters, |world, id, _| Ok(world.remove_character(id)))?;
    "world/add_soft_body", 500 => {
        let jelly = jelly(2)?;
        s.each(0..s.n, |world, index, _| world.add_soft_body(jelly.clone().at(spot(index))))?
    };
    "world/remove_soft_body", 500 => on(s, Stage::soft_bodies, |world, id, _| Ok(world.remove_soft_body(id)))?;
    "world/add_fluid", 200 => s.each(0..s.n, |world, index, _| world.add_fluid(FluidDef::water(0.1).particles([droplet(index)])))?;
    "world/remove_fluid", 200 => on(s, Stage::fluids, |world, id, _| Ok(world.remove_fluid(id)))?;
    "fluid/emit", N => {
        let fluid = s.world.add_fluid(FluidDef::water(0.1))?;
        s.each(0..s.n, |world, index, _| world.fluid_mut(fluid)?.emit(droplet(index)))?
    };
    "fluid/fill", N => {
        let fluid = s.world.add_fluid(FluidDef::water(0.1))?;
        s.each(0..s.n, |world, index, _| world.fluid_mut(fluid)?.fill(&ball(0.1), spot(index), tilt(0.0)))?
    };
    "fluid/set_particle_velocity", N => {
        let fluid = s.lake()?;
        s.each(0..s.n, |world, index, _| world.fluid_mut(fluid)?.set_particle_velocity(index, Vector::X))?
    };
    "particle/anchor", N => {
        let (rope, crates) = (s.rope(false)?, s.crates()?);
        let ends = scattered((0..).zip(crates));
        s.each(&ends, |world, &(particle, id), _| world.soft_body_mut(rope)?.anchor(particle, id))?;
        s.each(&ends, |world, &(particle, _), _| world.soft_body_mut(rope)?.release(particle))?
    };
    "particle/pin", N => {
        let rope = s.rope(false)?;
        s.each(scattered(0..s.n as u32), |world, particle, _| world.soft_body_mut(rope)?.pin(particle))?
    };
    "shape/set_part_material", 1000 => {
        let ([terrain, _], body) = (paving(s.n, CELL, 1.0)?, s.world.spawn(BodyDef::fixed())?);
        let shape = s.world.add_shape(body, terrain)?;
        s.each(0..s.n, |world, index, _| {
            world.shape_mut(shape)?.set_part_material(material_of(index), Material::default().friction(1e-5 * index as f32))
        })?
    };
);

const BODIES: &[Case] = calls!(
    "body",
    N,
    Stage::sleepers,
    body_mut,
    |_| set_velocity(Vector::X),
    set_angular_velocity(about_z(1.0)),
    apply_force(Vector::X),
    apply_force_at(Vector::X, Vector::Y),
    apply_torque(about_z(1.0)),
    clear_forces(),
    apply_impulse(Vector::X),
    apply_impulse_at(1e-3 * Vector::X, Vector::Y),
    apply_angular_impulse(about_z(0.1)),
    wake(),
    sleep(),
    set_enabled(false),
    set_kind(BodyKind::Fixed),
    set_mass_properties(heavy()),
    recompute_mass(),
    set_layer(1),
    set_bullet(true),
    set_can_sleep(false),
    set_sleep_threshold(1.0),
    set_extra_substeps(2),
    set_gravity_scale(2.0),
    set_linear_damping(1.0),
    set_angular_damping(1.0),
    set_max_speed(9.0),
    set_max_spin(9.0),
    set_locked_translations(std::array::from_fn(|_| true)),
    set_locked_rotations(NO_TURNING),
    set_dominance(1),
    set_user_data(1),
);

const PILE: &[Case] = calls!(
    "pile",
    N,
    Stage::pile,
    body_mut,
    |_index| sleep(),
    teleport(spot(_index), tilt(0.1)),
    set_enabled(false),
    set_kind(BodyKind::Kinematic),
);

const KINEMATIC: &[Case] = calls!(
    "body",
    N,
    platforms,
    body_mut,
    |index| move_to(spot(index) + xy(0.1, 0.0), tilt(0.0), DT),
    teleport(spot(index + 1), tilt(0.0)),
);

const SHAPES: &[Case] = calls!(
    "shape",
    N,
    pieces,
    shape_mut,
    |_index| set_def(unit_box().offset(spot(_index)).density(3.0)),
    set_geometry(ball(0.4)),
    set_offset(spot(_index + 1)),
    set_rotation(tilt(0.1)),
    set_density(2.0),
    set_material(Material::default().friction(0.1)),
    set_friction(0.1),
    set_restitution(0.5),
    set_rolling_resistance(0.1),
    set_surface_velocity(about_z(1.0)),
    set_sensor(true),
    set_one_way(Some(Vector::Y)),
    set_layer(1),
    set_group(1),
    set_category(2),
    set_mask(2),
    set_contact_events(false),
    set_impact_events(true),
    set_sensor_events(false),
    set_pair_hook(true),
    set_pre_solve_hook(true),
    set_user_data(1),
    refilter(),
);

const FIXED_SHAPES: &[Case] =
    calls!("tile", N, tiles, shape_mut, |_| set_geometry(ball(0.4)), set_friction(0.1), set_sensor(true),);

const JOINTS: &[Case] = calls!(
    "joint",
    N,
    spokes,
    joint_mut,
    |_| set_limits(-1.0, 1.0),
    clear_limits(),
    set_motor(1.0, 1.0),
    clear_motor(),
    set_spring(1.0, 1.0),
    set_spring_constants(1.0, 1.0),
    clear_spring(),
    set_target(0.1),
    set_break_force(1e6),
    set_break_torque(1e6),
    set_max_force(1e6),
    set_max_torque(1e6),
    set_collide(true),
    set_user_data(1),
);

const WATERS: &[Case] = calls!(
    "water",
    N,
    Stage::waters,
    water_mut,
    |_index| set_def(pool(_index + 1)),
    set_position(spot(_index + 1)),
    set_current(Vector::X),
);

const CHARACTERS: &[Case] = calls!(
    "character",
    N,
    Stage::characters,
    character_mut,
    |_index| move_by(xy(0.1, -0.1)),
    teleport(spot(_index) + xy(0.3, 1.0)),
    set_up(xy(0.1, 1.0)),
    set_crouching(true),
    set_def(walker(_index).scaled(0.9)),
);

const SOFT_BODIES: &[Case] = calls!(
    "soft_body",
    500,
    Stage::soft_bodies,
    soft_body_mut,
    |_index| set_settings(SoftSettings::default().radius(0.1)),
    teleport(spot(_index) + xy(0.0, 1.0)),
    set_velocity(Vector::X),
    apply_impulse(Vector::X),
    apply_force(Vector::X),
    wake(),
);

const PARTICLES: &[Case] = calls!(
    "particle",
    N,
    particles,
    soft_body_mut,
    |index| pin_at(index as u32, xy(0.1 * index as f32, -9.1)),
    set_particle_position(index as u32, xy(0.1 * index as f32, -9.1)),
    set_particle_velocity(index as u32, Vector::X),
    apply_particle_impulse(index as u32, 1e-3 * Vector::X),
    apply_particle_force(index as u32, Vector::X),
);

/// Makes a call on each thing of a scene.
fn on<Thing, T>(
    s: &mut Stage,
    scene: fn(&mut Stage) -> Result<Vec<Thing>>,
    call: fn(&mut World, Thing, usize) -> Result<T, Error>,
) -> Result<()> {
    let things = scene(s)?;
    s.each(things, call)
}

/// No step follows, since that would apply every field to every body.
fn fields_over_crates(
    s: &mut Stage,
    call: fn(&mut World, FieldId, usize) -> Result<(), Error>,
) -> Result<()> {
    s.sleepers()?;
    let fields = scattered(s.fields()?);
    s.lap(|s| Ok(fields.into_iter().enumerate().try_for_each(|(index, id)| call(&mut s.world, id, index))?))
}

fn heavy() -> MassProperties {
    MassProperties::new(9.0, even_inertia(1.0))
}

fn platforms(s: &mut Stage) -> Result<Vec<BodyId>> {
    s.shelved(|place| crate_at(place).kind(BodyKind::Kinematic))
}

/// The shapes of one dynamic body.
fn pieces(s: &mut Stage) -> Result<Vec<ShapeId>> {
    Ok(s.compound(BodyKind::Dynamic)?.1)
}

/// The shapes of one fixed body, each under a sleeping crate.
fn tiles(s: &mut Stage) -> Result<Vec<ShapeId>> {
    let (_, tiles) = s.compound(BodyKind::Fixed)?;
    s.spawn_each(|index, _| crate_at(spot(index) + xy(0.0, 1.0)).awake(false)).map(|_| tiles)
}

/// The joints of one dynamic body.
fn spokes(s: &mut Stage) -> Result<Vec<JointId>> {
    Ok(scattered(s.hub(BodyKind::Dynamic)?.2))
}

/// A pinned rope, once for each of its particles.
fn particles(s: &mut Stage) -> Result<Vec<SoftBodyId>> {
    Ok(vec![s.rope(true)?; s.n])
}
