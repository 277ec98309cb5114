//! The world's settings that steer the simulation.

use rockslide_collide::Margins;
use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Dim, Error, Simd, Vector, record, tuning};
use rockslide_solver::{Pace, Params};

use crate::check;
use crate::rigid::Rigid;
use crate::space::Space;

record! {
    /// The settings that are state. See the façade's `Settings` for what each means.
    #[allow(missing_docs)]
    pub struct WorldSettings<D: Dim> {
        pub units_per_meter: f32,
        pub gravity: D::Vector<f32>,
        pub substeps: u32,
        /// The bits [`WorldSettings::SLEEP`] and so on.
        pub flags: u32,
        pub time_to_sleep: f32,
        pub contact_hertz: f32,
        pub contact_damping_ratio: f32,
        pub push_out_speed: f32,
        pub bounce_threshold: f32,
        pub impact_threshold: f32,
        pub max_speed: f32,
        pub linear_damping: f32,
        pub angular_damping: f32,
        /// For each layer, the layers that it collides with.
        pub layer_matrix: [u32; 32],
    }
}

impl<D: Dim> WorldSettings<D> {
    /// Resting islands fall asleep.
    pub const SLEEP: u32 = 1;
    /// Fast bodies are swept.
    pub const CONTINUOUS: u32 = 2;
    /// The pair hook is asked about every pair.
    pub const PAIR_HOOK: u32 = 4;

    /// The defaults for a unit of length.
    pub fn new(units_per_meter: f32) -> Self {
        let speed = |meters_per_second: f32| meters_per_second * units_per_meter;
        Self {
            units_per_meter,
            gravity: Vector::from_axes(|axis| if axis == 1 { speed(-10.0) } else { 0.0 }),
            substeps: 4,
            flags: Self::SLEEP | Self::CONTINUOUS,
            time_to_sleep: 0.5,
            contact_hertz: rockslide_solver::NOMINAL_HERTZ,
            contact_damping_ratio: 10.0,
            push_out_speed: speed(3.0),
            bounce_threshold: speed(1.0),
            impact_threshold: speed(1.0),
            max_speed: rockslide_core::Lanes::at_most(speed(400.0), tuning::MAX_SPEED),
            linear_damping: 0.0,
            angular_damping: 0.0,
            layer_matrix: [u32::MAX; 32],
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_range("units_per_meter", self.units_per_meter, 1e-3, 1e4)?;
        check::each_axis("gravity", self.gravity, check::MAX_SETTING)?;
        check_range("substeps", self.substeps, 1, tuning::MAX_SUBSTEPS)?;
        check::non_negative("time_to_sleep", self.time_to_sleep)?;
        check_range("contact_hertz", self.contact_hertz, 1e-3, 1e6)?;
        check_range("contact_damping_ratio", self.contact_damping_ratio, 0.0, 1e6)?;
        check_range("push_out_speed", self.push_out_speed, 0.0, tuning::MAX_SPEED)?;
        check::non_negative("bounce_threshold", self.bounce_threshold)?;
        check::non_negative("impact_threshold", self.impact_threshold)?;
        check_range("max_speed", self.max_speed, 0.0, tuning::MAX_SPEED)?;
        let meets = |a: usize, b: usize| self.layer_matrix[a] >> b & 1;
        if let Some(layer) = (0..32).find(|&a| (0..a).any(|b| meets(a, b) != meets(b, a))) {
            let row = format_args!("{:#x}", self.layer_matrix[layer]);
            return Err(invalid(format_args!("row {layer} of layer_matrix"), row, "the same as its column"));
        }
        check::non_negative("linear_damping", self.linear_damping)?;
        check::non_negative("angular_damping", self.angular_damping)
    }

    /// Whether a flag is set.
    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The lengths that contacts are judged by.
    #[inline]
    pub fn margins(&self) -> Margins {
        Margins::new(self.units_per_meter)
    }

    pub(crate) fn params(&self, simd: Simd, dt: f32, smoothed_dt: f32) -> Params<D> {
        let dt = if dt < tuning::MIN_TIME_STEP { 0.0 } else { dt };
        Params {
            simd,
            dt,
            smoothed_dt: rockslide_solver::next_smoothed_dt(smoothed_dt, dt),
            substeps: self.substeps,
            gravity: self.gravity,
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            max_speed: self.max_speed,
            contact_hertz: self.contact_hertz,
            contact_damping_ratio: self.contact_damping_ratio,
            push_out_speed: self.push_out_speed,
            bounce_threshold: self.bounce_threshold,
            impact_threshold: self.impact_threshold,
            slop: self.margins().slop,
        }
    }
}

impl<D: Space> Rigid<D> {
    pub fn set_settings(&mut self, settings: &WorldSettings<D>) -> Result<(), Error> {
        settings.validate()?;
        let old = self.settings;
        if settings.units_per_meter != old.units_per_meter {
            let allowed = format_args!("{}, as when the world was made", old.units_per_meter);
            return Err(invalid("units_per_meter", settings.units_per_meter, allowed));
        }
        self.settings = *settings;
        let stops_sleep = old.has(WorldSettings::<D>::SLEEP) && !settings.has(WorldSettings::<D>::SLEEP);
        if stops_sleep || bytemuck::bytes_of(&old.gravity) != bytemuck::bytes_of(&settings.gravity) {
            self.wake_layers(u32::MAX);
            self.bodies.awake.paces.iter_mut().for_each(Pace::invalidate);
        }
        let changes_hook = (old.flags ^ settings.flags) & WorldSettings::<D>::PAIR_HOOK != 0;
        if changes_hook || old.layer_matrix != settings.layer_matrix {
            self.outbox.post(|news| news.wakes_all = true);
            for shape in self.shapes.ids.all_slots() {
                let layer = self.shapes.info[shape].props.filter.layer as usize;
                let is_affected = changes_hook || old.layer_matrix[layer] != settings.layer_matrix[layer];
                if is_affected && self.shapes.ids.is_occupied(shape) {
                    self.refilter(shape);
                }
            }
        }
        Ok(())
    }
}
