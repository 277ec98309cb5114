//! The game systems.

use super::*;

/// Every convex kind floats down a tilted river, under a wind.
pub fn water(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    let river = WaterDef::new(xy(0.0, -1.0), Vector::splat(8.0)).rotation(turn(0.1)).current(xy(0.5, 0.0));
    let river = play.world.add_water(river.density(2.0).waves([Wave::new(0.2, 5.0)]))?;
    play.world.add_water(WaterDef::wind(xy(0.0, 8.0), Vector::splat(8.0), xy(-1.0, 0.0)))?;
    let bodies = play.scatter(20, xy(0.0, 4.5), 3.0)?;
    play.run(90)?;
    bodies
        .into_iter()
        .try_for_each(|body| play.world.water(river)?.submerged_volume(body).map(|volume| play.show(volume)))
}

pub fn explosions(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    let bodies = play.scatter(20, xy(0.0, 4.0), 3.0)?;
    play.run_with(60, |play, step| match step {
        20 => play.world.explode(ExplosionDef::new(xy(0.5, 0.5), 2.0, 4.0).falloff(4.0)),
        21..24 => {
            let pieces = [-0.3, 0.0, 0.3].map(|y| PieceDef::new(block(0.6, 0.25)).offset(xy(0.0, y)));
            play.world.shatter(bodies[step as usize - 20], pieces, &mut Vec::new())
        }
        _ => Ok(()),
    })
}

/// A frame is blasted onto a concave prop, and some of what falls is fractured.
pub fn demolition(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    play.world
        .spawn(BodyDef::dynamic().at(xy(2.0, 1.0)).rotation(turn(0.4)).shape(concave()?).mass(900.0))?;
    let cells = (0..81u8).map(|cell| [cell % 9, cell / 9]).filter(|[x, y]| x % 8 == 0 || y % 4 == 3);
    let cube =
        |[x, y]: [u8; 2]| PieceDef::new(block(0.5, 0.5)).offset(xy(x.into(), f32::from(y) + 0.5) * 0.5);
    play.world.spawn_structure(StructureDef::new(cells.map(cube)).anchor_below(0.0))?;
    play.world.set_debris_budget(20)?;
    play.run_with(70, |play, step| {
        if let Some(first) = play.world.events().detached().first() {
            play.world.fracture(first.body, FractureDef::new(3).seed(step.into()), &mut Vec::new())?;
        }
        play.show(play.world.events().bonds_broken());
        if step % 30 == 5 { play.world.explode(ExplosionDef::new(xy(-0.6, 1.0), 2.5, 2e4)) } else { Ok(()) }
    })
}

/// Cloth on every convex kind, a stack of soft blocks, and a rope that tows a crate through wind and a blast.
pub fn soft_bodies(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    play.world.add_water(WaterDef::wind(xy(8.0, 2.0), Vector::splat(6.0), xy(2.0, 0.0)))?;
    play.scatter(6, xy(0.0, 1.2), 1.0)?;
    let cloth = SoftBodyDef::sheet(3.0, 2.0, 10, 7)?.bend_compliance(1.0).self_collision(true);
    play.world.add_soft_body(cloth.substeps(6).at(xy(0.0, 3.5)))?;
    let block = SoftBodyDef::lattice(Vector::ONE, std::array::from_fn(|_| 3))?.substeps(4);
    play.world.add_soft_body(block.clone().at(xy(-6.0, 0.8)))?;
    play.world.add_soft_body(block.pressure(5.0).at(xy(-5.9, 2.5)).rotation(turn(0.3)))?;
    let load = play.world.spawn(crate_at(6.0, 0.5))?;
    let rope = SoftBodyDef::rope(xy(6.5, 0.8), xy(9.0, 2.0), 12)?.anchor(0, load).substeps(8);
    let rope = play.world.add_soft_body(rope)?;
    play.run_with(60, |play, step| match step {
        40 => play.world.explode(ExplosionDef::new(xy(-7.5, 0.2), 3.0, 2.0)),
        _ => play.world.soft_body_mut(rope)?.pin_at(11, xy(9.0 + 0.02 * step as f32, 2.0)),
    })?;
    let hit = play.world.query().ray(xy(0.0, 9.0), xy(0.0, -9.0)).nearest_soft()?;
    play.show(hit);
    Ok(())
}

/// A tap of syrup and a bank of sand meet water, every convex kind, a soft block and a blast. A full cup is dropped.
pub fn fluids(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    play.scatter(6, xy(0.0, 2.5), 1.0)?;
    let jelly = SoftBodyDef::lattice(Vector::splat(0.5), std::array::from_fn(|_| 2))?;
    play.world.add_soft_body(jelly.at(xy(2.0, 1.6)))?;
    let syrup = FluidDef::water(0.25).density(3.0).viscosity(0.05).surface_tension(1.0);
    let (water, sand) = (FluidDef::water(0.25).density(2.0), FluidDef::sand(0.3).density(3.0));
    let [syrup, water, sand] =
        [play.world.add_fluid(syrup)?, play.world.add_fluid(water)?, play.world.add_fluid(sand)?];
    play.world.fluid_mut(water)?.fill(&block(1.5, 1.5), xy(0.0, 0.75), turn(0.0))?;
    play.world.fluid_mut(sand)?.fill(&block(1.2, 0.9), xy(1.8, 0.6), turn(0.2))?;
    let wall = |x: f32, y: f32| ShapeDef::new(block(1.0, 1.0)).offset(xy(x, y));
    let mut cup = BodyDef::dynamic().at(xy(-5.0, 3.0)).velocity(xy(2.0, -40.0)).shape(wall(0.0, -1.0));
    for axis in (0..Vector::AXES.len()).filter(|&axis| axis != 1) {
        cup = [-1.0, 1.0]
            .into_iter()
            .fold(cup, |cup, side| cup.shape(wall(0.0, 0.0).offset(Vector::AXES[axis] * side)));
    }
    play.world.spawn(cup)?;
    let like = ParticleDef::default().velocity(xy(2.0, -40.0));
    play.world.fluid_mut(water)?.fill_with(&block(0.75, 0.5), xy(-5.0, 2.8), turn(0.0), like)?;
    play.run_with(30, |play, step| {
        let like = ParticleDef::default().velocity(xy(3.0, -3.0)).lifetime(0.3);
        play.world.fluid_mut(syrup)?.fill_with(&block(0.5, 0.5), xy(-1.2, 1.5), turn(0.0), like)?;
        match step {
            20 => play.world.explode(ExplosionDef::new(xy(0.5, 0.2), 1.0, 4.0)),
            _ => Ok(()),
        }
    })?;
    let hit = play.world.query().ray(xy(-3.0, 0.15), xy(9.0, 0.0)).nearest_particle()?;
    play.show(hit);
    Ok(())
}

/// A blast fells a tower of voxels that bears its weight, onto a grid that lies loose.
pub fn voxel_tower(play: &mut Play) -> Outcome {
    let size = |width: u32, height: u32| std::array::from_fn(|axis| if axis == 1 { height } else { width });
    let grid = |size| VoxelGrid::from_fn(size, 0.25, |cell| u16::from(cell.iter().sum::<u32>() % 11 != 3));
    let tower = Geometry::voxels(grid(size(4, 14))?.breakable(300.0, 3000.0, 300.0, 2)?);
    play.world.spawn(BodyDef::fixed().at(xy(0.0, -0.5)).shape(block(40.0, 1.0)))?;
    play.world.spawn(BodyDef::fixed().shape(tower))?;
    play.world.spawn(BodyDef::dynamic().at(xy(-2.0, 0.1)).shape(Geometry::voxels(grid(size(5, 3))?)))?;
    play.world.explode(ExplosionDef::new(xy(0.0, 0.5), 2.0, 1.0).carve_radius(0.8))?;
    play.run(60)
}
