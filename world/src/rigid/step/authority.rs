//! Which of two bodies that strike leads the other.

use rockslide_core::Lanes;

use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::BodySlot;

/// A leader that would keep more than this share of its travel keeps all.
const WHOLE_SHARE: f32 = 0.9;

/// Of two bodies the greater leads.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Authority {
    /// The dominance of its source, or one of the two ranks above any.
    pub rank: i64,
    mass: f32,
    /// Minus the number of bodies that it has been passed on to.
    directness: i32,
    source: BodySlot,
    /// Whether the source is joined to something that is not dynamic.
    pub is_anchored: bool,
}

impl Authority {
    pub const KINEMATIC: i64 = i64::MAX - 1;
    pub const HELD_BACK: i64 = i64::MAX;

    /// A body's own. What is joined to it counts too, so that a pebble does not hold a car's wheel back.
    pub fn of<D: Space>(rigid: &Rigid<D>, body: BodySlot) -> Self {
        let (info, joints) = (&rigid.bodies.info, &rigid.joints);
        let mut own = Self { rank: Self::KINEMATIC, ..Self::held_back(body) };
        if info[body].props.is_dynamic() {
            let links = joints.of(body).map(|joint| &joints.info[joint]);
            let links = links.filter(|joint| joint.props.holds());
            for other in links.map(|joint| &info[joint.bodies[usize::from(joint.bodies[0] == body)]]) {
                own.is_anchored |= !other.props.is_dynamic();
                own.mass = own.mass.at_least(if other.props.is_dynamic() { other.mass.mass } else { 0.0 });
            }
            (own.rank, own.mass) = (info[body].props.dominance.into(), own.mass + info[body].mass.mass);
        }
        own
    }

    /// That of a body which something fixed has stopped.
    pub fn held_back(source: BodySlot) -> Self {
        Self { rank: Self::HELD_BACK, mass: 0.0, directness: 0, source, is_anchored: false }
    }

    /// That of a body which this one carries.
    pub fn passed_on(self) -> Self {
        Self { directness: self.directness - 1, ..self }
    }

    /// Whether this is part of a machine that the other cannot stall, even with a wall behind it.
    pub fn drives(self, other: Self) -> bool {
        self.is_anchored && self > other && self.share_kept_against(other) == 1.0
    }

    /// The share of its travel that a leader keeps: none against its equal, and all against what cannot slow it.
    pub fn share_kept_against(self, follower: Self) -> f32 {
        let excess = (self.mass - follower.mass) * (self.mass + follower.mass).inverse_or_zero();
        if self.rank > follower.rank || self.source == follower.source || excess * excess > WHOLE_SHARE {
            1.0
        } else {
            excess * excess
        }
    }
}
