//! The settings of a world.

use rockslide_world::WorldSettings;
use rockslide_world::base::Simd;

use super::convert::{Engine, flags};
use super::math::{D, IntoVector, Vector};

def! {
    /// How a world behaves. Lengths and speeds left at `None` follow `units_per_meter`.
    ///
    /// A game in pixels says how many make a metre. Gravity and every tolerance then follow.
    ///
    /// ```
    /// use rockslide::d2::*;
    ///
    /// let world = World::with_settings(Settings::default().units_per_meter(50.0))?;
    /// assert_eq!(world.gravity().y, -500.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Settings {
        /// The acceleration of a falling body. By default 10 m/s² toward -y.
        gravity: Option<Vector> = None => gravity(gravity: impl IntoVector) { Some(gravity.into_vector()) };
        /// How often the solver runs in a step, from 1 to 256. More is stiffer and slower. By default 4.
        substeps: u32 = 4;
        /// The threads of a private pool, counting the caller. By default 0, which uses the current rayon pool.
        /// No more take part than there are cores.
        threads: usize = 0;
        /// The widest instructions to use.
        simd: Simd = Simd::Auto;
        /// Whether resting bodies fall asleep. On by default.
        sleep: bool = true;
        /// Whether fast bodies are kept from passing through things. On by default.
        continuous: bool = true;
        /// Whether [`Hooks::allow_pair`](super::Hooks::allow_pair) is asked about every pair, and not only about
        /// the shapes that ask.
        pair_hook: bool = false;
        /// The game's units of length in a metre, from 0.001 to 10,000. It scales every tolerance and default,
        /// so that a game in pixels behaves like one in metres. It cannot change later.
        units_per_meter: f32 = 1.0;
        /// The seconds that an island must be still before it sleeps. By default 0.5.
        time_to_sleep: f32 = 0.5;
        /// The frequency of a contact's spring at four substeps; it grows with the substeps. By default 48.
        contact_hertz: f32 = 48.0;
        /// The damping ratio of a contact's spring. By default 10.
        contact_damping_ratio: f32 = 10.0;
        /// The greatest speed at which overlapping shapes are pushed apart. By default 3 m/s.
        push_out_speed: Option<f32> = None => push_out_speed(speed: f32) { Some(speed) };
        /// Slower impacts do not bounce. By default 1 m/s.
        bounce_threshold: Option<f32> = None => bounce_threshold(speed: f32) { Some(speed) };
        /// Slower impacts raise no event. By default 1 m/s.
        impact_threshold: Option<f32> = None => impact_threshold(speed: f32) { Some(speed) };
        /// The cap on every body's speed. By default 400 m/s.
        max_speed: Option<f32> = None => max_speed(speed: f32) { Some(speed) };
        /// Added to the linear damping of every dynamic body.
        linear_damping: f32 = 0.0;
        /// Added to the angular damping of every dynamic body.
        angular_damping: f32 = 0.0;
        /// For each layer, a mask of the layers that it collides with. It must be symmetric. By default full.
        layer_matrix: [u32; 32] = [u32::MAX; 32];
    }
}

impl Settings {
    pub(super) fn for_engine(&self) -> WorldSettings<D> {
        let usual = WorldSettings::<D>::new(self.units_per_meter);
        WorldSettings {
            units_per_meter: self.units_per_meter,
            gravity: self.gravity.map_or(usual.gravity, Engine::of),
            substeps: self.substeps,
            flags: flags([
                (self.sleep, WorldSettings::<D>::SLEEP),
                (self.continuous, WorldSettings::<D>::CONTINUOUS),
                (self.pair_hook, WorldSettings::<D>::PAIR_HOOK),
            ]),
            time_to_sleep: self.time_to_sleep,
            contact_hertz: self.contact_hertz,
            contact_damping_ratio: self.contact_damping_ratio,
            push_out_speed: self.push_out_speed.unwrap_or(usual.push_out_speed),
            bounce_threshold: self.bounce_threshold.unwrap_or(usual.bounce_threshold),
            impact_threshold: self.impact_threshold.unwrap_or(usual.impact_threshold),
            max_speed: self.max_speed.unwrap_or(usual.max_speed),
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            layer_matrix: self.layer_matrix,
        }
    }

    pub(super) fn of(rules: &WorldSettings<D>, threads: usize, simd: Simd) -> Self {
        Self {
            gravity: Some(rules.gravity.public()),
            substeps: rules.substeps,
            threads,
            simd,
            sleep: rules.has(WorldSettings::<D>::SLEEP),
            continuous: rules.has(WorldSettings::<D>::CONTINUOUS),
            pair_hook: rules.has(WorldSettings::<D>::PAIR_HOOK),
            units_per_meter: rules.units_per_meter,
            time_to_sleep: rules.time_to_sleep,
            contact_hertz: rules.contact_hertz,
            contact_damping_ratio: rules.contact_damping_ratio,
            push_out_speed: Some(rules.push_out_speed),
            bounce_threshold: Some(rules.bounce_threshold),
            impact_threshold: Some(rules.impact_threshold),
            max_speed: Some(rules.max_speed),
            linear_damping: rules.linear_damping,
            angular_damping: rules.angular_damping,
            layer_matrix: rules.layer_matrix,
        }
    }
}
