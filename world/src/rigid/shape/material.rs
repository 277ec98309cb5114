//! What a surface is like, and how two of them mix.

use rockslide_core::error::check_range;
use rockslide_core::{Error, Lanes, Vector, record, tuning};

use crate::check;
use crate::space::Space;

/// How the values of two touching shapes become one. If their rules differ, the later one here is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Combine {
    /// The square root of the product.
    GeometricMean = 1,
    /// Half the sum.
    Average,
    /// The lesser.
    Minimum,
    /// The product.
    Product,
    /// The greater.
    Maximum,
}

impl Combine {
    /// The rule with this number; none for zero.
    #[doc(hidden)]
    pub fn from_code(code: u32) -> Option<Self> {
        let rules = [Self::GeometricMean, Self::Average, Self::Minimum, Self::Product, Self::Maximum];
        rules.into_iter().find(|&rule| rule as u32 == code)
    }

    #[inline]
    fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::GeometricMean => (a * b).sqrt(),
            Self::Average => 0.5 * (a + b),
            Self::Minimum => a.at_most(b),
            Self::Product => a * b,
            Self::Maximum => a.at_least(b),
        }
    }
}

record! {
    /// A surface. See the façade's `Material` for what each field means.
    #[allow(missing_docs)]
    pub struct Material<D: Space> {
        pub friction: f32,
        pub restitution: f32,
        pub rolling_resistance: f32,
        /// The [`Combine`] of each of the three, as a number; zero if none was chosen.
        pub rules: [u32; 3],
        pub surface_velocity: D::Surface,
        pub surface: u32,
    }
}

/// The values of a pair of surfaces.
#[derive(Clone, Copy)]
pub(crate) struct Mix {
    pub friction: f32,
    pub restitution: f32,
    pub rolling_resistance: f32,
}

impl<D: Space> Material<D> {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        check::non_negative("friction", self.friction)?;
        check_range("restitution", self.restitution, 0.0, 1e3)?;
        check::non_negative("rolling_resistance", self.rolling_resistance)?;
        check::length("surface_velocity", self.surface_velocity, tuning::MAX_SPEED)
    }

    /// Whether its contacts need more rows than most.
    #[inline]
    pub(crate) fn has_effects(&self) -> bool {
        self.rolling_resistance > 0.0 || self.surface_velocity.length_squared() > 0.0
    }

    #[inline]
    pub(crate) fn mixed_with(&self, other: &Self) -> Mix {
        let rule = |index: usize, usual: Combine| match self.rules[index].max(other.rules[index]) {
            0 => usual,
            code => Combine::from_code(code).unwrap_or(usual),
        };
        Mix {
            friction: rule(0, Combine::GeometricMean).apply(self.friction, other.friction),
            restitution: rule(1, Combine::Maximum).apply(self.restitution, other.restitution),
            rolling_resistance: rule(2, Combine::Maximum)
                .apply(self.rolling_resistance, other.rolling_resistance),
        }
    }
}
