//! What follows from where a vehicle's wheels are: the mass on each spring, and the angle of each wheel.

use rockslide_core::{Aabb, Lanes, Vector, atan2, sin_cos};

use super::cast::Footprint;
use super::tuning::MIN_LOAD;
use super::{VehicleProps, WheelProps};
use crate::space::Space;

/// What one step works out for a wheel.
#[derive(Clone, Copy)]
pub(super) struct Station<D: Space> {
    /// How far it is ahead of the middle of the wheels, and to its left.
    pub place: [f32; 2],
    /// Its spring's share of the mass.
    pub load: f32,
    /// Its mount, and bounds on where it can hang, from the origin of the chassis and in world axes.
    pub mount: D::Vector<f32>,
    pub path: Aabb<D>,
    pub footprint: Option<Footprint<D>>,
    /// What drives and brakes it, as forces at its rim.
    pub drive: f32,
    pub brake: f32,
    /// The wheel at the other end of its anti-roll bar.
    pub partner: Option<usize>,
}

/// Replaces a list by the stations of some wheels. The loads are the most even shares that balance about the centre of
/// mass, so all springs are compressed alike at rest.
pub(super) fn lay_out<D: Space>(
    props: &VehicleProps<D>,
    wheels: &[WheelProps<D>],
    center: D::Vector<f32>,
    stations: &mut Vec<Station<D>>,
) {
    let (sum, even) = (
        wheels.iter().fold(D::Vector::<f32>::zero(), |sum, wheel| sum + wheel.mount),
        1.0 / wheels.len() as f32,
    );
    let (middle, axes) = (sum * even, [props.forward, props.left()]);
    let place = |point: D::Vector<f32>| axes.map(|axis| axis.dot(point - middle));
    stations.clear();
    stations.extend(wheels.iter().map(|wheel| Station {
        place: place(wheel.mount),
        load: 0.0,
        mount: wheel.mount,
        path: Aabb::empty(),
        footprint: None,
        drive: 0.0,
        brake: 0.0,
        partner: None,
    }));

    let spread = |a: usize, b: usize| stations.iter().map(|own| own.place[a] * own.place[b]).sum::<f32>();
    let (xx, xy, yy) = (spread(0, 0), spread(0, 1), spread(1, 1));
    // A little more spread on each axis serves wheels that are all in one line.
    let (xx, yy) = (xx + 1e-4 * (xx + yy), yy + 1e-4 * (xx + yy));
    let ([x, y], scale) = (place(center), (xx * yy - xy * xy).inverse_or_zero());
    let tilt = [(yy * x - xy * y) * scale, (xx * y - xy * x) * scale];
    for own in stations.iter_mut() {
        own.load = (even + tilt[0] * own.place[0] + tilt[1] * own.place[1]).at_least(MIN_LOAD * even);
    }
    let scale = 1.0 / stations.iter().map(|own| own.load).sum::<f32>();
    stations.iter_mut().for_each(|own| own.load *= scale);

    let mut barred = (0..wheels.len()).filter(|&wheel| wheels[wheel].anti_roll > 0.0);
    while let Some((first, second)) = barred.next().zip(barred.next()) {
        (stations[first].partner, stations[second].partner) = (Some(second), Some(first));
    }
}

/// How far ahead of the middle of the wheels is that of those which do not steer.
pub(super) fn pivot<D: Space>(stations: &[Station<D>], wheels: &[WheelProps<D>]) -> f32 {
    let fixed = || stations.iter().zip(wheels).filter(|(_, wheel)| wheel.max_steer == 0.0);
    fixed().map(|(own, _)| own.place[0]).sum::<f32>() * (fixed().count() as f32).inverse_or_zero()
}

impl<D: Space> Station<D> {
    /// Its angle, if one on the middle line would have this. The inner wheels turn more, so that all roll around one
    /// point: Ackermann's geometry.
    pub fn steer_angle(&self, angle: f32, pivot: f32) -> f32 {
        let [ahead, left] = self.place;
        if angle == 0.0 || (ahead - pivot).abs() <= 0.5 * left.abs() {
            return angle;
        }
        let (sin, cos) = sin_cos(angle);
        atan2(sin, cos - sin * left / (ahead - pivot))
    }
}
