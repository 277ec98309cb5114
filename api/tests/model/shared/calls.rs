//! Every public call. Each entry makes at most one that changes the world.

use super::*;

pub const SPAWNS: &[Call] = calls![
    |world, dice| world.spawn(dice.body_def()?)?,
    world.spawn(dice.body_def()?)?,
    world.spawn_batch([dice.body_def()?, dice.body_def()?], &mut Vec::new())?,
    world.add_shape(dice.body(world), dice.shape_def()?)?,
    {
        let (a, b) = (dice.body(world), dice.body(world));
        world.add_joint(dice.joint_def(a, b))?
    },
    {
        let mut prefab = Prefab::new();
        let (a, b) = (prefab.add_body(dice.body_def()?), prefab.add_body(dice.body_def()?));
        prefab.add_joint(dice.joint_def(a, b));
        world.spawn_prefab(&prefab, dice.position(), dice.rotation())?
    },
];

pub const STEPS: &[Call] = calls![
    |world, dice| world.step(1.0 / 60.0)?,
    world.step_with(1.0 / 60.0, dice)?,
    world.step(dice.number(0.0, 0.04))?,
];

pub const WORLD: &[Call] = calls![
    |world, dice| world.despawn(dice.body(world)),
    world.despawn_batch([dice.body(world), dice.body(world)]),
    world.remove_shape(dice.shape(world)),
    world.remove_joint(dice.joint(world)),
    world.put_to_sleep(&[dice.body(world), dice.body(world)])?,
    world.set_settings(dice.settings(world.settings()))?,
    world.set_settings(dice.settings(world.settings()))?,
    world.set_gravity(dice.vector(10.0))?,
    world.set_layers_collide(dice.index(3) as u8, dice.index(3) as u8, dice.chance(0.5))?,
    world.add_field(dice.field_def())?,
    world.set_field(dice.id(world.fields(), FieldId::from_bits), dice.field_def())?,
    world.remove_field(dice.id(world.fields(), FieldId::from_bits)),
    world.reserve(dice.index(99) as usize, dice.index(99) as usize)?,
    world.spawn(world.body(dice.body(world))?.def())?,
];

pub const BODIES: &[Call] = calls![
    |world, dice| dice.body_mut(world)?.set_velocity(dice.vector(20.0))?,
    dice.body_mut(world)?.set_angular_velocity(dice.spin(20.0))?,
    dice.body_mut(world)?.apply_force(dice.vector(50.0))?,
    dice.body_mut(world)?.apply_force_at(dice.vector(50.0), dice.position())?,
    dice.body_mut(world)?.apply_torque(dice.spin(5.0))?,
    dice.body_mut(world)?.clear_forces(),
    dice.body_mut(world)?.apply_impulse(dice.vector(2.0))?,
    dice.body_mut(world)?.apply_impulse_at(dice.vector(2.0), dice.position())?,
    dice.body_mut(world)?.apply_angular_impulse(dice.spin(1.0))?,
    dice.body_mut(world)?.teleport(dice.position(), dice.rotation())?,
    dice.body_mut(world)?.move_to(dice.position(), dice.rotation(), dice.size())?,
    dice.body_mut(world)?.wake(),
    dice.body_mut(world)?.sleep()?,
    dice.body_mut(world)?.sleep()?,
    dice.body_mut(world)?.set_enabled(false)?,
    dice.body_mut(world)?.set_enabled(true)?,
    dice.body_mut(world)?.set_kind(dice.kind())?,
    dice.body_mut(world)?.set_kind(dice.kind())?,
    dice.body_mut(world)?.set_mass_properties(dice.mass())?,
    dice.body_mut(world)?.recompute_mass(),
    dice.body_mut(world)?.set_layer(dice.index(3) as u8)?,
    dice.body_mut(world)?.set_bullet(dice.chance(0.7))?,
    dice.body_mut(world)?.set_can_sleep(dice.chance(0.5))?,
    dice.body_mut(world)?.set_sleep_threshold(dice.number(0.0, 50.0))?,
    dice.body_mut(world)?.set_extra_substeps(dice.index(4))?,
    dice.body_mut(world)?.set_gravity_scale(dice.number(-2.0, 2.0))?,
    dice.body_mut(world)?.set_linear_damping(dice.size())?,
    dice.body_mut(world)?.set_angular_damping(dice.size())?,
    dice.body_mut(world)?.set_max_speed(dice.number(0.0, 9.0))?,
    dice.body_mut(world)?.set_max_spin(dice.number(0.0, 900.0))?,
    dice.body_mut(world)?.set_locked_translations(std::array::from_fn(|_| dice.chance(0.4)))?,
    dice.body_mut(world)?.set_locked_rotations(dice.rotation_locks())?,
    dice.body_mut(world)?.set_dominance(dice.below(3) as i32 - 1)?,
    dice.body_mut(world)?.set_user_data(dice.state)?,
];

pub const SHAPES: &[Call] = calls![
    |world, dice| dice.shape_mut(world)?.set_def(dice.shape_def()?)?,
    dice.shape_mut(world)?.set_geometry(dice.geometry()?)?,
    dice.shape_mut(world)?.set_offset(dice.vector(1.0))?,
    dice.shape_mut(world)?.set_rotation(dice.rotation())?,
    dice.shape_mut(world)?.set_density(dice.number(0.0, 8.0))?,
    dice.shape_mut(world)?.set_material(dice.material())?,
    dice.shape_mut(world)?.set_part_material(dice.index(3), dice.material())?,
    dice.shape_mut(world)?.set_sensor(dice.chance(0.5))?,
    dice.shape_mut(world)?.set_one_way(dice.chance(0.5).then(|| dice.vector(1.0)))?,
    dice.shape_mut(world)?.set_layer(dice.index(3) as u8)?,
    dice.shape_mut(world)?.set_group(dice.below(3) as i32 - 1)?,
    dice.shape_mut(world)?.set_mask(dice.below(4) as u64)?,
    dice.shape_mut(world)?.set_contact_events(dice.chance(0.5))?,
    dice.shape_mut(world)?.set_impact_events(dice.chance(0.5))?,
    dice.shape_mut(world)?.refilter(),
    dice.shape_mut(world)?.set_enabled(dice.chance(0.5))?,
    dice.shape_mut(world)?.set_force_threshold(dice.number(0.0, 30.0))?,
    dice.shape_mut(world)?.set_mass(dice.size())?,
];

pub const TERRAIN: &[Call] = calls![
    |world, dice| world.spawn(BodyDef::fixed().at(dice.position() - 1.0).shape(dice.height_field()?))?,
    {
        let field = dice.field_mut(world)?;
        dice.raise(field)?
    },
    dice.field_mut(world)?.set_geometry(dice.height_field()?)?,
    dice.field_mut(world)?.set_holes(dice.field_cell(), dice.field_cell(), dice.chance(0.7))?,
    dice.field_mut(world)?.set_cell_materials(Default::default(), dice.field_cell(), dice.below(3) as u16)?,
    dice.field_mut(world)?.cell_under(dice.position())?,
];

pub const SYSTEMS: &[Call] = calls![
    |world, dice| world.add_water(dice.water_def())?,
    world.water_mut(dice.water(world))?.set_def(dice.water_def())?,
    world.water_mut(dice.water(world))?.set_position(dice.position())?,
    world.water_mut(dice.water(world))?.set_current(dice.vector(3.0))?,
    world.water(dice.water(world))?.submerged_volume(dice.body(world))?,
    world.water_mut(dice.water(world))?.set_waves([dice.wave(), dice.wave()])?,
    world.water(dice.water(world))?.surface_at(dice.position())?,
    world.remove_water(dice.water(world)),
    world.explode(
        ExplosionDef::new(dice.position(), dice.size(), dice.number(-9.0, 9.0))
            .falloff(dice.size())
            .carve_radius(dice.size())
    )?,
    listed(|ids| world.shatter(dice.body(world), [dice.geometry()?, dice.geometry()?], ids))?,
];

pub const BREAKING: &[Call] = calls![
    |world, dice| world.spawn_structure(dice.structure_def()?)?,
    world.spawn_structure(dice.structure_def()?)?,
    world.detach_pieces(dice.structure(world), &[dice.index(6)])?,
    world.break_bond(dice.structure(world), dice.index(6), dice.index(6))?,
    world.structure(dice.structure(world))?.bonds(),
    listed(|ids| world.fracture(dice.body(world), dice.fracture_def(), ids))?,
    listed(|shards| world.fracture_with_faces(dice.body(world), dice.fracture_def(), shards))?,
    listed(|hits| world.explode_with_hits(ExplosionDef::new(dice.position(), 2.0, dice.size()), hits))?,
    world.set_debris_budget(dice.chance(0.7).then(|| dice.index(9)))?,
    world.mark_debris(&[dice.body(world)])?,
    world.spawn(BodyDef::default().kind(dice.kind()).at(dice.position()).shape(dice.voxels()?))?,
    world.spawn(BodyDef::default().kind(dice.kind()).at(dice.position()).shape(dice.voxels()?))?,
    world.voxels_mut(dice.voxel_shape(world))?.set_cell(dice.voxel(), dice.below(3) as u16)?,
    world.voxels_mut(dice.voxel_shape(world))?.set_box(
        Default::default(),
        dice.voxel(),
        dice.below(3) as u16
    )?,
    world.voxels_mut(dice.voxel_shape(world))?.set_ball(
        dice.position(),
        dice.size(),
        dice.below(3) as u16
    )?,
];

pub const CHARACTERS: &[Call] = calls![
    |world, dice| world.add_character(dice.character_def())?,
    world.add_character(dice.character_def())?,
    world.character_mut(dice.character(world))?.move_by(dice.vector(1.0))?,
    world.character_mut(dice.character(world))?.move_by(dice.vector(5.0))?,
    world.move_characters(&[(); 2].map(|()| (dice.character(world), dice.vector(1.0))))?,
    world.character_mut(dice.character(world))?.teleport(dice.position())?,
    world.character_mut(dice.character(world))?.set_up(dice.vector(1.0))?,
    world.character_mut(dice.character(world))?.set_crouching(dice.chance(0.5))?,
    world.character_mut(dice.character(world))?.set_def(dice.character_def())?,
    world.character_mut(dice.character(world))?.walk(dice.vector(5.0))?,
    world.character_mut(dice.character(world))?.walk(dice.vector(5.0))?,
    world.character_mut(dice.character(world))?.drop_through()?,
    world.remove_character(dice.character(world)),
];

pub const SOFT_BODIES: &[Call] = calls![
    |world, dice| world.add_soft_body(
        SoftBodyDef::rope(dice.position(), dice.position(), dice.index(7) as usize % 300)?
            .settings(dice.soft_settings())
    )?,
    world.add_soft_body(
        SoftBodyDef::sheet(dice.size(), dice.size(), 3, 3)?.at(dice.position()).mass(dice.size())
    )?,
    world.add_soft_body(
        SoftBodyDef::lattice(dice.vector(0.4) + 0.6, std::array::from_fn(|_| 2))?.at(dice.position())
    )?,
    dice.soft_body_mut(world)?.set_settings(dice.soft_settings())?,
    dice.soft_body_mut(world)?.pin_at(dice.index(4), dice.position())?,
    {
        let body = dice.body(world);
        dice.soft_body_mut(world)?.anchor(dice.index(4), body)?
    },
    dice.soft_body_mut(world)?.release(dice.index(4))?,
    dice.soft_body_mut(world)?.teleport(dice.position())?,
    dice.soft_body_mut(world)?.set_particle_position(dice.index(4), dice.position())?,
    dice.soft_body_mut(world)?.set_velocity(dice.vector(9.0))?,
    dice.soft_body_mut(world)?.apply_particle_impulse(dice.index(4), dice.vector(1.0))?,
    dice.soft_body_mut(world)?.apply_force(dice.vector(9.0))?,
    world.remove_soft_body(dice.soft_body(world)),
];

pub const FLUIDS: &[Call] = calls![
    |world, dice| world.add_fluid(dice.fluid_def().particles([dice.particle(), dice.particle()]))?,
    world.add_fluid(dice.fluid_def().particles([dice.particle(); 3]))?,
    dice.fluid_mut(world)?.fill(&dice.geometry()?, dice.position(), dice.rotation())?,
    dice.fluid_mut(world)?.fill_with(&dice.geometry()?, dice.position(), dice.rotation(), dice.particle())?,
    dice.fluid_mut(world)?.emit(dice.particle())?,
    dice.fluid_mut(world)?.drain(&dice.geometry()?, dice.position(), dice.rotation())?,
    dice.fluid_mut(world)?.remove_particles(&[dice.index(4) as usize, dice.index(9) as usize])?,
    dice.fluid_mut(world)?.set_settings(dice.fluid_def())?,
    dice.fluid_mut(world)?.set_particle_velocity(dice.index(4) as usize, dice.vector(9.0))?,
    dice.fluid_mut(world)?.set_particle_lifetime(dice.index(4) as usize, Some(dice.size()))?,
    dice.fluid_mut(world)?.clear(),
    world.remove_fluid(dice.fluid(world)),
    world.fluid(dice.fluid(world))?.count_in(dice.shape(world))?,
    world.query().ray(dice.position(), dice.vector(9.0)).nearest_particle()?,
    listed(|found| world.query().overlap_box(dice.position(), dice.position() + 3.0).all_particles(found))?,
];

pub const JOINTS: &[Call] = calls![
    |world, dice| {
        let joint = world.joint(dice.joint(world))?;
        let (id, [a, b]) = (joint.id(), joint.bodies());
        world.joint_mut(id)?.set_def(dice.joint_def(a, b))?
    },
    {
        let joint = world.joint(dice.joint(world))?;
        let mut ids = PrefabIds::default();
        (ids.bodies, ids.joints) = (joint.bodies().into(), vec![joint.id()]);
        let pose = [(); 2].map(|()| (dice.vector(1.0), dice.rotation()));
        world.drive_prefab(&ids, &pose, dice.number(0.0, 99.0), dice.number(0.01, 0.03))?
    },
    dice.joint_mut(world)?.set_limits(dice.number(-1.0, 0.2), dice.number(0.0, 2.0))?,
    dice.joint_mut(world)?.clear_limits()?,
    dice.joint_mut(world)?.set_motor(dice.number(-5.0, 5.0), dice.number(0.0, 99.0))?,
    dice.joint_mut(world)?.clear_motor()?,
    dice.joint_mut(world)?.set_spring(dice.number(0.0, 20.0), dice.size())?,
    dice.joint_mut(world)?.set_spring_constants(dice.number(0.0, 999.0), dice.size())?,
    dice.joint_mut(world)?.clear_spring()?,
    dice.joint_mut(world)?.set_target(dice.size())?,
    dice.joint_mut(world)?.set_drag_target(dice.position())?,
    dice.joint_mut(world)?.set_target_position(dice.vector(1.0))?,
    dice.joint_mut(world)?.set_target_rotation(dice.rotation())?,
    dice.joint_mut(world)?.set_steering(dice.size())?,
    dice.joint_mut(world)?.set_break_force(dice.number(0.0, 30.0))?,
    dice.joint_mut(world)?.set_break_torque(dice.number(0.0, 30.0))?,
    dice.joint_mut(world)?.set_max_force(dice.number(0.0, 30.0))?,
    dice.joint_mut(world)?.set_max_torque(dice.number(0.0, 30.0))?,
    dice.joint_mut(world)?.set_enabled(dice.chance(0.5))?,
    dice.joint_mut(world)?.set_collide(dice.chance(0.5))?,
];

fn bounds(dice: &mut Dice) -> Bounds {
    let (center, reach) = (dice.position(), f64::from(dice.number(0.0, 4.0)));
    Bounds::new(center - reach, center + reach)
}

pub const NETCODE: &[Call] = calls![
    |world, dice| world.pause(bounds(dice))?,
    world.resume(bounds(dice))?,
    world.unload(bounds(dice), &mut Vec::new())?.len(),
    {
        let bytes = world.unload(bounds(dice), &mut Vec::new())?;
        let outcome =
            if dice.chance(0.8) { world.load(&bytes, &mut Vec::new()) } else { world.give_up(&bytes) };
        outcome.unwrap()
    },
    {
        let mut server = world.clone();
        dice.body_mut(&mut server)?.teleport(dice.position(), dice.rotation())?;
        server.step(dice.number(0.0, 0.04))?;
        _ = server.put_to_sleep(&[dice.body(world)]);
        let states = BodyStates::from_bytes(&server.write_states_within(bounds(dice))?).unwrap();
        listed(|corrections| world.apply_states(&states, corrections))?
    },
];

/// What a call fills a list with.
fn listed<T>(fill: impl FnOnce(&mut Vec<T>) -> Result<(), Error>) -> Result<Vec<T>, Error> {
    let mut list = Vec::new();
    fill(&mut list).map(|()| list)
}

pub const READS: &[Call] = calls![
    |world, dice| world.query().sensors(true).ray(dice.position(), dice.vector(9.0)).nearest()?,
    listed(|hits| world.query().exclude(dice.body(world)).ray(dice.position(), dice.vector(9.0)).all(hits))?,
    world.query().sweep(&dice.geometry()?, dice.position(), dice.rotation(), dice.vector(9.0)).nearest()?,
    listed(|shapes| world.query().overlap(&dice.geometry()?, dice.position(), dice.rotation()).all(shapes))?,
    listed(|found| world
        .query()
        .overlap(&dice.geometry()?, dice.position(), dice.rotation())
        .contacts(found))?,
    world
        .query()
        .sweep(&dice.geometry()?, dice.position(), dice.rotation(), dice.vector(9.0))
        .nearest_soft()?,
    listed(|bodies| world.query().overlap_point(dice.position()).all_soft(bodies))?,
    world.query().overlap_box(dice.position(), dice.position() + 3.0).count()?,
    world.query().closest_point(dice.position(), dice.number(0.0, 9.0)).nearest()?,
    listed(|contacts| world.body_contacts(dice.body(world), contacts))?,
    listed(|instances| world.instances(dice.position(), dice.size(), instances))?,
    world.joint(dice.joint(world)).map(|joint| (
        joint.force(),
        joint.torque(),
        joint.angle(),
        joint.translation()
    ))?,
    {
        let [a, b] = [(); 2].map(|()| dice.geometry()?.at(dice.position(), dice.rotation()));
        let (a, b) = (a?, b?);
        (a.distance(&b)?, a.sweep(&b, dice.vector(5.0))?, listed(|manifolds| a.manifolds(&b, manifolds))?)
    },
];
