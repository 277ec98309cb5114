//! How a soft body behaves.

use rockslide_world::base::Bits64;
use rockslide_world::{Filter, SoftProps};

use super::super::convert::{Engine, flags};

def! {
    /// All of a soft body that can be changed while it exists.
    ///
    /// A compliance is the inverse of a stiffness, and zero is as stiff as the substeps allow.
    #[derive(Copy)]
    pub struct SoftSettings {
        /// The radius of each particle. By default half the mean length of the links, which leaves no gaps.
        radius: Option<f32> = None => radius(radius: f32) { Some(radius) };
        /// How far each link stretches under a unit force, in metres per newton. By default 0.
        stretch_compliance: f32 = 0.0;
        /// The same for each brace. By default as for links.
        shear_compliance: Option<f32> = None => shear_compliance(compliance: f32) { Some(compliance) };
        /// How far each bend gives under a unit force across it, in metres per newton. By default bends are limp.
        bend_compliance: Option<f32> = None => bend_compliance(compliance: f32) { Some(compliance) };
        /// The share of its volume that each cell, or else a closed surface, loses under a unit pressure. By
        /// default 0. With `None`, no volume is kept.
        volume_compliance: Option<f32> = Some(0.0) => volume_compliance(compliance: impl Into<Option<f32>>) { compliance.into() };
        /// Fills a closed surface with a gas, which has this pressure at the volume that the surface has at rest,
        /// and twice as much at half of it. The surface then keeps no volume by itself.
        pressure: f32 = 0.0;
        /// The density that water takes it to have. By default its mass over its volume at rest, or over that of its
        /// particles if it has none.
        density: Option<f32> = None => density(density: f32) { Some(density) };
        /// The rate per second at which deforming motion dies away. It takes no momentum. By default 1.
        damping: f32 = 1.0;
        /// The rate per second at which all motion dies away, beside the world's.
        linear_damping: f32 = 0.0;
        /// The factor on gravity.
        gravity_scale: f32 = 1.0;
        /// The friction coefficient. By default 0.6.
        friction: f32 = 0.6;
        /// Its row of the layer matrix, from 0 to 31.
        layer: u8 = 0;
        /// As [`ShapeDef::group`](super::super::ShapeDef::group).
        group: i32 = 0;
        /// What it is, as bits. By default 1.
        category: u64 = 1;
        /// The categories that it collides with. By default all.
        mask: u64 = u64::MAX;
        /// Whether its particles collide with each other, unless they are within three radii at rest.
        self_collision: bool = false;
        /// From 1 to 256, and by default 16. Twice as many cost twice as much, and make it four times as stiff at
        /// zero compliance. Soft bodies that are near each other all take the most that any asks for.
        substeps: u32 = 16;
        /// Whether it may fall asleep.
        can_sleep: bool = true;
        /// Whether it asks for [events](super::super::Events::soft_touches_began) when it begins and ceases to touch a shape.
        contact_events: bool = false;
        /// Whether it asks for those when it enters and leaves a sensor that asks too, as by default.
        sensor_events: bool = true;
        /// A number of the game's own.
        user_data: u64 = 0;
    }
}

impl Engine for SoftProps {
    type Public = SoftSettings;

    fn public(self) -> SoftSettings {
        SoftSettings {
            radius: self.radius.get(),
            stretch_compliance: self.stretch_compliance,
            shear_compliance: self.shear_compliance.get(),
            bend_compliance: self.bend_compliance.get(),
            volume_compliance: self.volume_compliance.get(),
            pressure: self.pressure,
            density: self.density.get(),
            damping: self.damping,
            linear_damping: self.linear_damping,
            gravity_scale: self.gravity_scale,
            friction: self.friction,
            layer: self.filter.layer as u8,
            group: self.filter.group,
            category: self.filter.category.get(),
            mask: self.filter.mask.get(),
            self_collision: self.has(Self::SELF_COLLISION),
            substeps: self.substeps,
            can_sleep: self.has(Self::CAN_SLEEP),
            contact_events: self.has(Self::CONTACT_EVENTS),
            sensor_events: self.has(Self::SENSOR_EVENTS),
            user_data: self.user_data.get(),
        }
    }

    fn of(settings: SoftSettings) -> Self {
        Self {
            flags: flags([
                (settings.can_sleep, Self::CAN_SLEEP),
                (settings.contact_events, Self::CONTACT_EVENTS),
                (settings.sensor_events, Self::SENSOR_EVENTS),
                (settings.self_collision, Self::SELF_COLLISION),
            ]),
            substeps: settings.substeps,
            radius: settings.radius.into(),
            stretch_compliance: settings.stretch_compliance,
            shear_compliance: settings.shear_compliance.into(),
            bend_compliance: settings.bend_compliance.into(),
            volume_compliance: settings.volume_compliance.into(),
            pressure: settings.pressure,
            density: settings.density.into(),
            damping: settings.damping,
            linear_damping: settings.linear_damping,
            gravity_scale: settings.gravity_scale,
            friction: settings.friction,
            filter: Filter::new(settings.layer, settings.group, settings.category, settings.mask),
            user_data: Bits64::new(settings.user_data),
        }
    }
}
