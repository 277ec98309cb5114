//! LiquidFun.

use std::ffi::c_void;

use crate::Setting;
use crate::scene::{DT, SPACING, Scene, Tank};

unsafe extern "C" {
    fn tank_new(
        points: *const [f32; 2],
        count: i32,
        walls: *const [f32; 4],
        wall_count: i32,
        spacing: f32,
        pressure: f32,
    ) -> *mut c_void;
    fn tank_step(world: *mut c_void, dt: f32, iterations: i32);
    fn tank_positions(world: *mut c_void) -> *const [f32; 2];
    fn tank_free(world: *mut c_void);
}

struct LiquidFun {
    world: *mut c_void,
    count: usize,
    iterations: i32,
}

/// For each strength of pressure, of which 0.05 is the default, ever more iterations.
pub fn settings() -> Vec<Vec<Setting>> {
    let setting = |pressure: f32, iterations: i32| Setting {
        name: format!("pressure strength {pressure}, {iterations} iterations"),
        build: Box::new(move |scene| Ok(Box::new(LiquidFun::new(scene, pressure, iterations)))),
    };
    let iterations = [5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20, 24, 28, 32, 36, 40, 48, 56, 64];
    [0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.2, 1.6, 2.4]
        .map(|pressure| iterations.map(|count| setting(pressure, count)).into())
        .into()
}

impl LiquidFun {
    fn new(scene: &Scene, pressure: f32, iterations: i32) -> Self {
        let points: Vec<_> = scene.points().map(|[x, y, _]| [x, y]).collect();
        let walls: Vec<_> = scene
            .walls()
            .map(|[center, size]| [center[0], center[1], 0.5 * size[0], 0.5 * size[1]])
            .collect();
        // SAFETY: each list has the length that is given with it, and is only read during the call.
        let world = unsafe {
            tank_new(
                points.as_ptr(),
                points.len() as i32,
                walls.as_ptr(),
                walls.len() as i32,
                SPACING,
                pressure,
            )
        };
        Self { world, count: points.len(), iterations }
    }
}

impl Tank for LiquidFun {
    fn step(&mut self) {
        // SAFETY: the world lives until this is dropped.
        unsafe { tank_step(self.world, DT, self.iterations) }
    }

    fn positions(&self) -> Vec<[f32; 3]> {
        // SAFETY: no particle is ever removed, so the buffer has them all, and nothing changes it during this call.
        let points = unsafe { std::slice::from_raw_parts(tank_positions(self.world), self.count) };
        points.iter().map(|&[x, y]| [x, y, 0.0]).collect()
    }
}

impl Drop for LiquidFun {
    fn drop(&mut self) {
        // SAFETY: the world came from `tank_new`, and is not used again.
        unsafe { tank_free(self.world) }
    }
}
