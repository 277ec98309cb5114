//! The scenes of characters and vehicles, which Rockslide and Rapier both build.

use crate::random::Random;
use crate::{DT, Vector};

/// The frames that are timed.
pub const FRAMES: u32 = 300;

/// Rolling hills on a square grid from the origin, with a square of movers in their middle.
pub struct Hills {
    /// The samples on a side.
    pub samples: usize,
    /// The distance between samples.
    pub cell: f32,
    /// The height of the highest hill.
    amplitude: f32,
    count: usize,
    spacing: f32,
    margin: f32,
}

impl Hills {
    /// For characters 3 m apart, on triangles 1 m wide and slopes of up to 30 degrees.
    pub fn for_characters(count: usize) -> Self {
        Self::new(count, 3.0, 12.0, 1.0, 1.5)
    }

    /// For vehicles 14 m apart, on cells 2 m wide.
    pub fn for_vehicles(count: usize) -> Self {
        Self::new(count, 14.0, 70.0, 2.0, 0.5)
    }

    fn new(count: usize, spacing: f32, margin: f32, cell: f32, amplitude: f32) -> Self {
        let width = side_of(count) as f32 * spacing + 2.0 * margin;
        Self { samples: (width / cell) as usize + 1, cell, amplitude, count, spacing, margin }
    }

    /// The height of the smooth surface that the samples lie on.
    pub fn height(&self, x: f32, z: f32) -> f32 {
        self.amplitude * libm::sinf(0.35 * x) * libm::cosf(0.27 * z)
    }

    /// The samples, row by row; a row runs along x.
    pub fn vertices(&self) -> Vec<Vector> {
        let vertex = |sample: usize| {
            let [x, z] = [sample % self.samples, sample / self.samples].map(|place| place as f32 * self.cell);
            [x, self.height(x, z), z]
        };
        (0..self.samples * self.samples).map(vertex).collect()
    }

    /// Two for each cell, facing up.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let side = self.samples as u32;
        let corners = (0..side * (side - 1)).filter(|corner| corner % side != side - 1);
        corners.flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]).collect()
    }

    /// Where each mover starts, this far above the ground.
    pub fn starts(&self, clearance: f32) -> impl Iterator<Item = Vector> {
        let side = side_of(self.count);
        (0..self.count).map(move |mover| {
            let [x, z] =
                [mover % side, mover / side].map(|place| self.margin + (place as f32 + 0.3) * self.spacing);
            [x, self.height(x, z) + clearance, z]
        })
    }

    /// How many of these centres are no more than `most` above the ground, and not under it.
    pub fn count_within(&self, most: f32, centers: impl Iterator<Item = Vector>) -> usize {
        centers.filter(|&[x, y, z]| (0.0..most).contains(&(y - self.height(x, z)))).count()
    }
}

fn side_of(count: usize) -> usize {
    (count - 1).isqrt() + 1
}

/// The displacements of characters that walk in circles at 3 m/s, pressed to the ground at 2 m/s.
pub struct Strolls(Vec<[f32; 4]>);

impl Strolls {
    /// Each starts in a direction of its own.
    pub fn new(count: usize) -> Self {
        let mut random = Random(8);
        let mut stroll = || {
            let (sin, cos) = libm::sincosf(random.between(0.0, std::f32::consts::TAU));
            let (turn_sin, turn_cos) = libm::sincosf(random.between(0.8, 2.0) * DT);
            [3.0 * DT * cos, 3.0 * DT * sin, turn_cos, turn_sin]
        };
        Self((0..count).map(|_| stroll()).collect())
    }

    /// Those of the next frame.
    pub fn advance(&mut self) -> impl Iterator<Item = Vector> {
        self.0.iter_mut().map(|[x, z, cos, sin]| {
            (*x, *z) = (*x * *cos - *z * *sin, *x * *sin + *z * *cos);
            [*x, -2.0 * DT, *z]
        })
    }
}

/// The car of the vehicle scene. Its nose is toward -z, and all four wheels drive.
pub mod car {
    /// The sizes of its box.
    pub const SIZE: [f32; 3] = [2.0, 0.5, 4.0];
    /// Gives it 1,200 kg.
    pub const DENSITY: f32 = 300.0;
    /// The tops of its springs; the first two wheels steer.
    pub const MOUNTS: [[f32; 3]; 4] =
        [[-0.9, -0.1, -1.4], [0.9, -0.1, -1.4], [-0.9, -0.1, 1.4], [0.9, -0.1, 1.4]];
    /// The force of all wheels together.
    pub const DRIVE_FORCE: f32 = 2400.0;

    /// The angle of its front wheels, which weaves.
    pub fn steer_angle(car: usize, frame: u32) -> f32 {
        0.001 * ((frame as usize + 7 * car) % 240).abs_diff(120) as f32 - 0.06
    }
}
