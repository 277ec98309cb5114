//! The description of a character.

use std::f32::consts::{FRAC_PI_2, PI};

use rockslide_core::error::check_range;
use rockslide_core::{
    Bits64, Dim, Error, Lanes, Position, Rotation, Vector, atan2, id_type, record, sin_cos, tuning,
};

use super::tuning::{CROUCH_SHARE, KNEE_SHARE, UPRIGHT};
use crate::check;
use crate::check::Maybe;
use crate::query::mover::Capsule;
use crate::rigid::Filter;
use crate::space::Space;

id_type! {
    /// Names a character.
    CharacterId
}

record! {
    /// A character's settings. See the façade's `CharacterDef` for what each means.
    #[allow(missing_docs)]
    pub struct CharacterProps<D: Space> {
        pub up: D::Vector<f32>,
        pub radius: f32,
        pub height: f32,
        pub crouch_height: Maybe,
        pub skin: f32,
        pub step_height: f32,
        pub max_slope: f32,
        pub snap_distance: f32,
        pub mass: f32,
        pub push_ratio: f32,
        pub is_crouching: u32,
    }
}

record! {
    /// All that makes a character.
    #[allow(missing_docs)]
    pub struct CharacterSpec<D: Space> {
        pub props: CharacterProps<D>,
        pub position: Position<D>,
        pub filter: Filter,
        pub user_data: Bits64,
    }
}

impl<D: Space> CharacterProps<D> {
    /// Refuses what is out of range, and returns the same with `up` at unit length.
    pub(crate) fn checked(self) -> Result<Self, Error> {
        Capsule::<D>::checked(self.height, self.radius, self.up)?;
        check_range("crouch_height", self.crouched_height(), 2.0 * self.radius, self.height)?;
        check_range("skin", self.skin, 0.0, tuning::MAX_EXTENT)?;
        check_range("step_height", self.step_height, 0.0, tuning::MAX_EXTENT)?;
        check_range("max_slope", self.max_slope, 0.0, FRAC_PI_2)?;
        check_range("snap_distance", self.snap_distance, 0.0, tuning::MAX_EXTENT)?;
        check_range("mass", self.mass, tuning::MASS_RANGE[0], tuning::MASS_RANGE[1])?;
        check::non_negative("push_ratio", self.push_ratio)?;
        Ok(Self { up: check::direction("up", self.up)?, ..self })
    }

    fn crouched_height(&self) -> f32 {
        self.crouch_height.get().unwrap_or((CROUCH_SHARE * self.height).at_least(2.0 * self.radius))
    }

    /// Its height, standing or crouching as it is.
    pub fn present_height(&self) -> f32 {
        if self.is_crouching != 0 { self.crouched_height() } else { self.height }
    }

    pub(crate) fn capsule(&self) -> Capsule<D> {
        Capsule::upright(self.present_height(), self.radius, self.up)
    }

    /// The cosine of the steepest slope. One of exactly the limit is climbed, whichever way it was rounded.
    pub(crate) fn least_rise(&self) -> f32 {
        (sin_cos(self.max_slope).1 - 1e-5).at_least(UPRIGHT)
    }

    pub(crate) fn knee_travel(&self) -> f32 {
        KNEE_SHARE * self.height
    }

    /// The mass of a body that it pushes with ease.
    pub(crate) fn strength(&self) -> f32 {
        self.mass * self.push_ratio
    }

    /// The shortest rotation that takes the y axis to `up`.
    pub(crate) fn rotation(&self) -> D::Rotation<f32> {
        let axis = D::cross(Vector::unit(1), self.up);
        let upside_down = <D as Dim>::Angular::<f32>::unit(D::SPIN_AXES - 1);
        match (axis.length() > 0.0, self.up.axis(1) > 0.0) {
            (true, _) => {
                Rotation::from_turn(axis.direction_or(upside_down) * atan2(axis.length(), self.up.axis(1)))
            }
            (false, true) => Rotation::IDENTITY,
            (false, false) => Rotation::from_turn(upside_down * PI),
        }
    }
}
