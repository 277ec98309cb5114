//! Waves: a sum of sines on the surface, with the circling of the water beneath (Airy, 1841).

use std::f64::consts::TAU;

use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::tuning::{MAX_EXTENT, MAX_SPEED};
use rockslide_core::{Dim, Error, Lanes, Position, Rotation, Vector, record, sin_cos, wide};

use super::WaterVolume;
use super::tuning::MAX_WAVES;
use crate::check;

use crate::tuning::MAX_ANGLE;

wide! {
    /// One train of waves. See the façade's `Wave` for what each field means.
    #[allow(missing_docs)]
    pub struct WaveTrain<D: Dim, L> {
        pub amplitude: L,
        pub wavelength: L,
        pub direction: D::Vector<L>,
        /// One if `speed` counts.
        pub has_speed: L,
        pub speed: L,
        pub phase: L,
    }
}

/// What waves depend on, beside their volume.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// By the clock of the water.
    pub time: f64,
    /// The strength of gravity.
    pub gravity: f32,
}

record! {
/// What the waves do at one place.
pub(crate) struct Swell<D: Dim> {
    /// How far they raise the surface, and its gradient in world axes.
    pub rise: f32,
    pub slope: D::Vector<f32>,
    pub velocity: D::Vector<f32>,
    pub acceleration: D::Vector<f32>,
}
}

impl<D: Dim> WaterVolume<D> {
    /// Its trains of waves.
    pub fn waves(&self) -> &[WaveTrain<D>] {
        &self.waves[..MAX_WAVES.min(self.wave_count as usize)]
    }

    /// The most that they raise the surface.
    pub(crate) fn wave_height(&self) -> f32 {
        self.waves().iter().fold(0.0, |sum, wave| sum + wave.amplitude)
    }

    /// The normal of the calm surface.
    pub(crate) fn up(&self) -> D::Vector<f32> {
        self.rotation.rotate(Vector::unit(1))
    }

    /// Refuses waves that are out of range, and lays their directions in the surface at unit length.
    pub(super) fn check_waves(&mut self) -> Result<(), Error> {
        if self.wave_count as usize > MAX_WAVES {
            return Err(limit("the number of waves", self.wave_count, format_args!("at most {MAX_WAVES}")));
        }
        let up = self.up();
        for wave in &mut self.waves[..self.wave_count as usize] {
            check_range("a wave's wavelength", wave.wavelength, 1e-3, MAX_EXTENT)?;
            check_range("a wave's amplitude", wave.amplitude, 0.0, wave.wavelength)?;
            check_range("a wave's phase", wave.phase, -MAX_ANGLE, MAX_ANGLE)?;
            check_range("a wave's speed", wave.speed, 0.0, MAX_SPEED)?;
            let direction = check::direction("a wave's direction", wave.direction)?;
            wave.direction = match up.dot(direction) {
                -1e-5..1e-5 => direction,
                rise @ -0.999..0.999 => check::direction("", direction - up * rise)?,
                _ => return Err(invalid("a wave's direction", "upright", "along the water's surface")),
            };
        }
        Ok(())
    }

    /// The waves at a point, as something feels them that reaches `reach(direction)` to each side of it. Those that are
    /// short against it cancel.
    #[inline]
    pub(crate) fn swell(
        &self,
        point: Position<D>,
        moment: Moment,
        reach: impl Fn(D::Vector<f32>) -> f32,
    ) -> Swell<D> {
        let mut swell = Swell::<D>::default();
        if self.wave_count == 0 {
            return swell;
        }
        let (up, depth) = (self.up(), self.faces_from(point)[1].axis(1).at_least(0.0));
        for &WaveTrain { amplitude, wavelength, direction, has_speed, speed, phase } in self.waves() {
            let number = TAU as f32 / wavelength;
            let speed = if has_speed != 0.0 { speed } else { (moment.gravity / number).sqrt() };
            let along: f64 =
                (0..D::AXES).map(|axis| point.axis(axis) * f64::from(direction.axis(axis))).sum();
            let turns = (along - f64::from(speed) * moment.time) / f64::from(wavelength);
            let (sine, cosine) = sin_cos((TAU * (turns % 1.0)) as f32 + phase);

            // These stand in for sin(x) / x and for exp(-z), and never change sign.
            let (x, z) = ((number * reach(direction)).at_most(1e6), (number * depth).at_most(1e6));
            let amplitude = amplitude / (1.0 + x * x * (1.0 / 6.0 + x * x / 30.0));
            let orbit = amplitude / (1.0 + z * (1.0 + z * (0.5 + z / 6.0)));
            let rate = number * speed;
            swell.rise += amplitude * sine;
            swell.slope += direction * (amplitude * number * cosine);
            swell.velocity += (direction * sine - up * cosine) * (orbit * rate);
            swell.acceleration -= (direction * cosine + up * sine) * (orbit * rate * rate);
        }
        swell
    }
}
