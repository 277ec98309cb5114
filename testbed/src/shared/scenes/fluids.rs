//! Scenes of particle fluids and sand.

use super::*;

const SPACING: f32 = if IS_FLAT { 0.06 } else { 0.14 };
const DEPTH: f32 = 2.0;

/// A basin with its floor at y = 0. In 3D it lies between two half-spaces, which are unseen from behind.
fn basin(width: f32, height: f32) -> Result<World> {
    let mut world = World::new();
    world.spawn(fixed(0.0, -0.25, block(width + 1.0, 0.5, DEPTH + 1.0)))?;
    for side in [-0.5, 0.5] {
        world.spawn(fixed(side * (width + 0.5), 0.5 * height, block(0.5, height, DEPTH)))?;
    }
    for side in [-0.5, 0.5].into_iter().filter(|_| !IS_FLAT) {
        let at = from_space(Vec3::new(0.0, 0.0, side * DEPTH));
        world.spawn(BodyDef::fixed().at(at).shape(ShapeDef::new(Geometry::half_space(-at)).friction(0.0)))?;
    }
    Ok(world)
}

fn add_block(
    world: &mut World,
    def: FluidDef,
    [x, y]: [f32; 2],
    [width, height]: [f32; 2],
) -> Result<FluidId> {
    let fluid = world.add_fluid(def)?;
    world.fluid_mut(fluid)?.fill(&block(width, height, DEPTH), xy(x, y), turned_by(0.0))?;
    Ok(fluid)
}

/// Removes what has splashed over the rim.
fn mop_up(world: &mut World, fluid: FluidId) -> Result<()> {
    world.fluid_mut(fluid)?.drain(&block(200.0, 20.0, 200.0), xy(0.0, -12.0), turned_by(0.0))?;
    Ok(())
}

pub fn dam_break() -> Result<Setup> {
    let mut world = basin(12.0, 6.0)?;
    for (x, y) in [(1.5, 0.4), (2.4, 0.4), (1.95, 1.2)] {
        world.spawn(dynamic(x, y, ShapeDef::new(cube(0.8)).density(400.0)))?;
    }
    let water = add_block(&mut world, FluidDef::water(SPACING), [-4.2, 1.8], [3.6, 3.6])?;
    Ok(Setup::new(world, 2.5, 6.0).glass_walls().script(move |world: &mut World| mop_up(world, water)))
}

pub fn water_wheel() -> Result<Setup> {
    let mut world = basin(8.0, 2.5)?;
    let paddle = |turn: u8| {
        let rotation = turned_by(f32::from(turn) * std::f32::consts::FRAC_PI_4);
        ShapeDef::new(block(2.8, 0.1, 1.4)).rotation(rotation).density(600.0)
    };
    let wheel =
        (0..4).map(paddle).fold(BodyDef::dynamic().at(xy(0.0, 2.9)).angular_damping(1.0), BodyDef::shape);
    let [post, wheel] = [world.spawn(BodyDef::fixed())?, world.spawn(wheel)?];
    world.add_joint(hinge(post, wheel, xy(0.0, 2.9)))?;
    let water = add_block(&mut world, FluidDef::water(SPACING), [1.5, 0.4], [5.0, 0.8])?;
    let oil = FluidDef::water(SPACING).density(650.0).viscosity(0.005).color([0xE8, 0xB0, 0x20, 0xFF]);
    add_block(&mut world, oil, [-2.5, 0.4], [3.0, 0.8])?;
    Ok(Setup::new(world, 2.5, 5.0).glass_walls().script(move |world: &mut World| {
        let (mut fluid, like) =
            (world.fluid_mut(water)?, ParticleDef::default().velocity(xy(0.0, -3.0)).lifetime(8.0));
        fluid.fill_with(&block(0.3, 0.15, 0.6), xy(0.9, 5.5), turned_by(0.0), like)?;
        mop_up(world, water)
    }))
}

pub fn sand() -> Result<Setup> {
    const MOST: usize = 5000;
    let mut world = basin(12.0, 1.5)?;
    world.spawn(fixed(3.2, 2.0, ball(0.6)))?;
    let syrup = FluidDef::water(SPACING)
        .viscosity(0.02)
        .surface_tension(6e3 * SPACING)
        .color([0xC0, 0x30, 0x50, 0xFF]);
    let taps =
        [(world.add_fluid(FluidDef::sand(SPACING))?, -2.0, MOST), (world.add_fluid(syrup)?, 3.3, MOST / 5)];
    Ok(Setup::new(world, 2.0, 6.0).glass_walls().script(move |world: &mut World| {
        for (id, x, most) in taps {
            let (mut fluid, like) = (world.fluid_mut(id)?, ParticleDef::default().velocity(xy(0.0, -2.0)));
            if fluid.len() < most {
                fluid.fill_with(&block(0.3, 0.15, 0.45), xy(x, 4.0), turned_by(0.0), like)?;
            }
            mop_up(world, id)?;
        }
        Ok(())
    }))
}
