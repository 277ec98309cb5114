//! Waves on water.

use rockslide_world::{MAX_WAVES, WaveTrain};

use super::convert::Engine;
use super::math::{D, IntoVector, Vector};

def! {
    /// One train of waves. At a point `p` and at [`Water::time`](super::Water::time) `t`, it raises the surface by
    /// `amplitude * sin(2 pi (direction . p - speed * t) / wavelength + phase)`.
    #[derive(Copy)]
    pub struct Wave {
        /// The height of a crest over calm water, at most the wavelength.
        amplitude: f32 = 0.0;
        /// From crest to crest. By default 10.
        wavelength: f32 = 10.0;
        /// Where the crests travel, in world axes. Its part along the surface counts. By default x.
        direction: Vector = Vector::X => direction(direction: impl IntoVector) { direction.into_vector() };
        /// How fast they travel. By default as on deep water, `sqrt(g wavelength / 2 pi)`.
        speed: Option<f32> = None => speed(speed: f32) { Some(speed) };
        /// In radians.
        phase: f32 = 0.0;
    }
}

impl Wave {
    /// Waves that travel toward x.
    pub fn new(amplitude: f32, wavelength: f32) -> Self {
        Self { amplitude, wavelength, ..Self::default() }
    }
}

impl Engine for WaveTrain<D> {
    type Public = Wave;

    fn public(self) -> Wave {
        let Self { amplitude, wavelength, direction, has_speed, speed, phase } = self;
        Wave {
            amplitude,
            wavelength,
            direction: direction.public(),
            speed: (has_speed != 0.0).then_some(speed),
            phase,
        }
    }

    fn of(Wave { amplitude, wavelength, direction, speed, phase }: Wave) -> Self {
        Self {
            amplitude,
            wavelength,
            direction: Engine::of(direction),
            has_speed: speed.is_some().into(),
            speed: speed.unwrap_or(0.0),
            phase,
        }
    }
}

/// A list of up to eight [`Wave`]s, which reads as a slice. A world refuses one that was collected from more.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Waves {
    list: [Wave; MAX_WAVES],
    pub(super) given: u32,
}

impl std::ops::Deref for Waves {
    type Target = [Wave];

    fn deref(&self) -> &[Wave] {
        &self.list[..MAX_WAVES.min(self.given as usize)]
    }
}

impl FromIterator<Wave> for Waves {
    fn from_iter<I: IntoIterator<Item = Wave>>(waves: I) -> Self {
        let (mut all, mut waves) = (Self::default(), waves.into_iter());
        for (place, wave) in all.list.iter_mut().zip(&mut waves) {
            (*place, all.given) = (wave, all.given + 1);
        }
        all.given += u32::from(all.given as usize == MAX_WAVES && waves.next().is_some());
        all
    }
}

impl std::fmt::Debug for Waves {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(out)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Waves {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        // One that is too long stays so.
        out.collect_seq(self.list.iter().cycle().take(self.given as usize).collect::<Vec<_>>())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Waves {
    fn deserialize<R: serde::Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
        Vec::<Wave>::deserialize(input).map(Self::from_iter)
    }
}
