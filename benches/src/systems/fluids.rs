//! Dam breaks of particle fluids.

use anyhow::{Result, ensure};

use super::dam::{Dam, SPACING};
use super::{Benchmark, Setup, Workload};

macro_rules! dam_breaks {
    ($dim:ident, $vector:ident, $block:expr) => {
        pub mod $dim {
            use rockslide::$dim::*;

            use super::*;

            /// Two seconds of a [`Dam`].
            pub const DAM_BREAK: Benchmark = Benchmark {
                name: concat!("dam_break_", stringify!($dim)),
                item: "particle",
                count: 100_000,
                frames: 120,
                build,
            };

            struct Flood(Dam, World);

            fn build(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
                let dam = Dam::new($vector::AXES.len(), count);
                let mut world = World::with_settings(Settings::default().threads(threads))?;
                for [center, size] in dam.walls() {
                    world.spawn(BodyDef::fixed().at($vector::from_slice(&center)).shape($block(size)))?;
                }
                let fluid = world.add_fluid(FluidDef::water(SPACING))?;
                world
                    .fluid_mut(fluid)?
                    .emit_batch(dam.points().map(|at| ParticleDef::default().at($vector::from_slice(&at))))?;
                Ok(Box::new(Flood(dam, world)))
            }

            impl Workload for Flood {
                fn frame(&mut self, _: u32) -> Result<()> {
                    Ok(self.1.step(1.0 / 60.0)?)
                }

                fn state_hash(&self) -> u64 {
                    self.1.state_hash()
                }

                fn outcome(&self) -> Result<String> {
                    let Self(dam, world) = self;
                    let mut points = world.fluids().flat_map(|fluid| fluid.positions());
                    let is_held =
                        points.all(|at| dam.holds(std::array::from_fn(|axis| at[axis % dam.axes] as f32)));
                    ensure!(is_held, "a particle has left the tank");
                    let bytes = world.memory().persistent + world.memory().peak_scratch;
                    Ok(format!("{} bytes a particle", bytes / world.counters().fluid_particles))
                }
            }
        }
    };
}

dam_breaks!(d2, Vec2, |[x, y, _]: [f32; 3]| Geometry::rectangle(x, y));
dam_breaks!(d3, Vec3, |[x, y, z]: [f32; 3]| Geometry::cuboid(x, y, z));
