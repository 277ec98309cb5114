//! The groups that shapes are kept in.

use std::ops::BitOr;

/// How often a shape moves. Each tier has a tree of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// On a fixed body.
    Fixed,
    /// On a sleeping body.
    Resting,
    /// On an awake body.
    Moving,
}

impl Tier {
    pub(crate) const ALL: [Self; 3] = [Self::Fixed, Self::Resting, Self::Moving];
}

/// A set of tiers. Combine sets with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiers(u8);

impl Tiers {
    /// No tier.
    pub const NONE: Self = Self(0);
    /// Only [`Tier::Fixed`].
    pub const FIXED: Self = Self(1 << Tier::Fixed as u8);
    /// Only [`Tier::Resting`].
    pub const RESTING: Self = Self(1 << Tier::Resting as u8);
    /// Only [`Tier::Moving`].
    pub const MOVING: Self = Self(1 << Tier::Moving as u8);
    /// Every tier.
    pub const ALL: Self = Self(Self::FIXED.0 | Self::RESTING.0 | Self::MOVING.0);

    /// Whether the tier is in the set.
    #[inline]
    pub const fn contains(self, tier: Tier) -> bool {
        self.0 & 1 << tier as u8 != 0
    }
}

impl From<Tier> for Tiers {
    fn from(tier: Tier) -> Self {
        Self(1 << tier as u8)
    }
}

impl BitOr for Tiers {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
