//! What every engine runs, and how it is judged.

#[path = "../../../src/systems/dam.rs"]
mod dam;

use std::time::Instant;

pub use dam::{Dam as Scene, SPACING};

pub const DT: f32 = 1.0 / 60.0;

pub trait Tank {
    fn step(&mut self);
    fn positions(&self) -> Vec<[f32; 3]>;
}

impl Scene {
    /// Water as deep as the dam's, which fills the floor of its tank.
    pub fn column(self) -> Self {
        let [width, depth] = if self.axes == 2 { [30, 1] } else { [8, 8] };
        Self { block: [width, self.block[1], depth], blocks: 1, pitch: width, ..self }
    }

    /// One layer of particles around the inside of a 3D tank.
    pub fn lining(self) -> impl Iterator<Item = [f32; 3]> {
        let room @ [width, height, depth] = self.room().map(|own| own as isize);
        let cells = (-1..=width)
            .flat_map(move |x| (-1..=height).flat_map(move |y| (-1..=depth).map(move |z| [x, y, z])));
        cells
            .filter(move |cell| (0..3).any(|axis| cell[axis] == -1 || cell[axis] == room[axis]))
            .map(move |cell| self.place(cell))
    }

    /// The share of the particles that have left the tank.
    pub fn lost(self, tank: &dyn Tank) -> f32 {
        let points = tank.positions();
        points.iter().filter(|&&point| !self.holds(point)).count() as f32 / points.len() as f32
    }
}

/// The mean compression of a column in its fourth second, and the mean speed at the end of that.
///
/// Engines keep their particles at different distances from walls, so the height does not tell it. But the strain grows in
/// line with the depth, and so follows from the mean heights of three bands with equally many particles.
pub fn rest(tank: &mut dyn Tank) -> [f32; 2] {
    (0..180).for_each(|_| tank.step());
    let (mut bands, mut before) = ([0.0; 3], Vec::new());
    for _ in 0..60 {
        before = tank.positions();
        tank.step();
        let mut heights: Vec<_> = tank.positions().iter().map(|point| f64::from(point[1])).collect();
        heights.sort_by(f64::total_cmp);
        bands
            .iter_mut()
            .zip(heights.chunks(heights.len() * 3 / 10))
            .for_each(|(sum, band)| *sum += band.iter().sum::<f64>());
    }
    let way = |(from, to): (&[f32; 3], [f32; 3])| {
        (0..3).map(|axis| (to[axis] - from[axis]).powi(2)).sum::<f32>().sqrt()
    };
    let speed = before.iter().zip(tank.positions()).map(way).sum::<f32>() / (before.len() as f32 * DT);
    [(((bands[2] - bands[1]) / (bands[1] - bands[0]) - 1.0) / 0.6) as f32, speed]
}

/// The milliseconds of a frame over the first two seconds.
pub fn time(tank: &mut dyn Tank) -> f64 {
    let start = Instant::now();
    (0..120).for_each(|_| tank.step());
    start.elapsed().as_secs_f64() * 1e3 / 120.0
}
