//! Rockslide, at its defaults.

macro_rules! ours {
    ($dim:ident, $vector:ident, $block:expr) => {
        pub mod $dim {
            use rockslide::$dim::*;

            use crate::scene::{DT, SPACING, Scene, Tank};

            pub fn build(scene: &Scene) -> anyhow::Result<Box<dyn Tank>> {
                let mut world = World::with_settings(Settings::default().threads(1).sleep(false))?;
                for [center, size] in scene.walls() {
                    world.spawn(BodyDef::fixed().at($vector::from_slice(&center)).shape($block(size)))?;
                }
                let fluid = world.add_fluid(FluidDef::water(SPACING))?;
                world.fluid_mut(fluid)?.emit_batch(
                    scene.points().map(|at| ParticleDef::default().at($vector::from_slice(&at))),
                )?;
                Ok(Box::new(world))
            }

            impl Tank for World {
                fn step(&mut self) {
                    World::step(self, DT).expect("the time step is in range");
                }

                fn positions(&self) -> Vec<[f32; 3]> {
                    let points = self.fluids().flat_map(|fluid| fluid.positions()).map(|at| at.to_array());
                    points
                        .map(|at| std::array::from_fn(|axis| at.get(axis).map_or(0.0, |&own| own as f32)))
                        .collect()
                }
            }
        }
    };
}

ours!(d2, Vec2, |[x, y, _]: [f32; 3]| Geometry::rectangle(x, y));
ours!(d3, Vec3, |[x, y, z]: [f32; 3]| Geometry::cuboid(x, y, z));
