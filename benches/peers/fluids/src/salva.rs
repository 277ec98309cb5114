//! Salva, with its divergence-free solver.

use salva3d::LiquidWorld;
use salva3d::math::Vector;
use salva3d::object::interaction_groups::InteractionGroups;
use salva3d::object::{Boundary, Fluid, FluidHandle};
use salva3d::solver::{DFSPHSolver, XSPHViscosity};

use crate::Setting;
use crate::scene::{DT, SPACING, Scene, Tank};

struct Salva {
    world: LiquidWorld,
    fluid: FluidHandle,
    substeps: u32,
}

/// For each radius of the kernel and number of substeps, ever less error in the density.
pub fn settings() -> Vec<Vec<Setting>> {
    let setting = |(kernel, substeps): (f32, u32), error: f32| Setting {
        name: format!("kernel of {kernel} spacings, {substeps} substeps, density error {error}"),
        build: Box::new(move |scene| Ok(Box::new(Salva::new(scene, kernel, substeps, error)))),
    };
    let shapes = [(1.5, 2), (1.5, 3), (1.5, 4), (2.0, 1), (2.0, 2), (2.0, 3), (2.0, 4)];
    shapes.map(|shape| [0.05, 0.02, 0.01, 0.005].map(|error| setting(shape, error)).into()).into()
}

/// The sum of the cubic spline over a lattice, in units of the spacing.
fn lattice_density(kernel: f32) -> f32 {
    let spline =
        |q: f32| if q < 0.5 { 1.0 + 6.0 * q * q * (q - 1.0) } else { 2.0 * (1.0 - q).max(0.0).powi(3) };
    let shells = [1.0, 6.0, 12.0, 8.0].into_iter().zip(0_u8..);
    let sum: f32 = shells.map(|(count, squared)| count * spline(f32::from(squared).sqrt() / kernel)).sum();
    sum * 8.0 / (std::f32::consts::PI * kernel.powi(3))
}

impl Salva {
    fn new(scene: &Scene, kernel: f32, substeps: u32, error: f32) -> Self {
        let mut solver: DFSPHSolver = DFSPHSolver::new();
        solver.max_density_error = error;
        let mut world = LiquidWorld::new(solver, 0.5 * SPACING, kernel, 1.0);
        let mut fluid = Fluid::new(
            scene.points().map(Vector::from).collect(),
            0.5 * SPACING,
            1000.0,
            InteractionGroups::default(),
        );
        // By default a lattice has four fifths of the rest density, and would shrink by that.
        fluid.volumes.fill(SPACING.powi(3) / lattice_density(kernel));
        fluid.nonpressure_forces.push(Box::new(XSPHViscosity::new(0.05, 0.0)));
        fluid.z_sort();
        let fluid = world.add_fluid(fluid);
        world.add_boundary(Boundary::new(
            scene.lining().map(Vector::from).collect(),
            InteractionGroups::default(),
        ));
        Self { world, fluid, substeps }
    }
}

impl Tank for Salva {
    fn step(&mut self) {
        (0..self.substeps)
            .for_each(|_| self.world.step(DT / self.substeps as f32, &Vector::new(0.0, -10.0, 0.0)));
    }

    fn positions(&self) -> Vec<[f32; 3]> {
        self.world
            .fluids()
            .get(self.fluid)
            .iter()
            .flat_map(|fluid| &fluid.positions)
            .map(|&at| at.into())
            .collect()
    }
}
