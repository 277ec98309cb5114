//! What follows from where a vehicle's wheels are: the mass on each spring, and the angle of each wheel.

use rockslide_core::{Lanes, Vector, atan2, sin_cos};

use super::tuning::MIN_LOAD;
use super::{MAX_WHEELS, VehicleProps, WheelProps};
use crate::space::Space;

/// The wheels, seen from above.
pub(super) struct Layout {
    count: usize,
    /// How far each is ahead of their middle, and to its left.
    pub places: [[f32; 2]; MAX_WHEELS],
    /// The same for the centre of mass.
    pub center: [f32; 2],
}

impl Layout {
    pub fn new<D: Space>(props: &VehicleProps<D>, wheels: &[WheelProps<D>], center: D::Vector<f32>) -> Self {
        let sum = wheels.iter().fold(D::Vector::<f32>::zero(), |sum, wheel| sum + wheel.mount);
        let (middle, axes) = (sum * (1.0 / wheels.len() as f32), [props.forward, props.left()]);
        let place = |point: D::Vector<f32>| axes.map(|axis| axis.dot(point - middle));
        let mut places = [[0.0; 2]; MAX_WHEELS];
        places.iter_mut().zip(wheels).for_each(|(own, wheel)| *own = place(wheel.mount));
        Self { count: wheels.len(), places, center: place(center) }
    }

    /// The share of the mass on each spring: the most even shares that balance about the centre of mass. So
    /// all are compressed alike at rest.
    pub fn loads(&self) -> [f32; MAX_WHEELS] {
        let spread = |a: usize, b: usize| self.places.iter().map(|place| place[a] * place[b]).sum::<f32>();
        let (xx, xy, yy) = (spread(0, 0), spread(0, 1), spread(1, 1));
        // A little more spread on each axis serves wheels that are all in one line.
        let (xx, yy) = (xx + 1e-4 * (xx + yy), yy + 1e-4 * (xx + yy));
        let ([x, y], scale) = (self.center, (xx * yy - xy * xy).inverse_or_zero());
        let (tilt, even) = ([(yy * x - xy * y) * scale, (xx * y - xy * x) * scale], 1.0 / self.count as f32);
        let loads = self.places.map(|[x, y]| (even + tilt[0] * x + tilt[1] * y).at_least(MIN_LOAD * even));
        let scale = 1.0 / loads[..self.count].iter().sum::<f32>();
        loads.map(|load| load * scale)
    }

    /// The angle of each wheel at a steering input. The inner ones turn more, so that all roll around one
    /// point: Ackermann's geometry.
    pub fn steer_angles<D: Space>(&self, wheels: &[WheelProps<D>], steering: f32) -> [f32; MAX_WHEELS] {
        let mut angles = [0.0; MAX_WHEELS];
        if steering == 0.0 {
            return angles;
        }
        let fixed = || self.places.iter().zip(wheels).filter(|(_, wheel)| wheel.max_steer == 0.0);
        let pivot =
            fixed().map(|(place, _)| place[0]).sum::<f32>() * (fixed().count() as f32).inverse_or_zero();
        for ((angle, &[ahead, left]), wheel) in angles.iter_mut().zip(&self.places).zip(wheels) {
            *angle = steering * wheel.max_steer;
            if *angle != 0.0 && (ahead - pivot).abs() > 0.5 * left.abs() {
                let (sin, cos) = sin_cos(*angle);
                *angle = atan2(sin, cos - sin * left / (ahead - pivot));
            }
        }
        angles
    }
}
