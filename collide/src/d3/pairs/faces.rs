//! How far a shape lies from each face of a polytope, with lanes across the faces.

use rockslide_core::{Lanes, Vec3};

use super::ledge::{Aim, Ledge};
use crate::d3::blocks::{Block, Greatest, indices};
use crate::d3::polytope::{Polytope, members};

/// The face of a polytope that another shape is farthest from.
#[derive(Clone, Copy)]
pub(super) struct FaceQuery {
    pub face: usize,
    pub separation: f32,
    /// The ledges that the other shape is on top of.
    ledges: u128,
}

impl FaceQuery {
    /// `lowest` gives the least `normal . point` over the other shape.
    #[inline(always)]
    pub fn new<L: Lanes>(polytope: &Polytope<'_>, ledge_floor: f32, lowest: impl Fn(Vec3<L>) -> L) -> Self {
        let (mut farthest, mut ledges) = (Greatest::new(), 0);
        for group in 0..polytope.planes.len().div_ceil(L::WIDTH) {
            let first = group * L::WIDTH;
            let separation =
                lowest(Block::load(&polytope.topology.normals, first)) - L::load(&polytope.offsets[first..]);
            farthest.offer(separation, indices(first));
            if polytope.topology.ledges != 0 {
                ledges |= u128::from(L::bits(separation.greater_eq(L::splat(ledge_floor)))) << first;
            }
        }
        let (separation, face) = farthest.finish();
        Self { face, separation, ledges: ledges & polytope.topology.ledges }
    }

    #[inline(always)]
    pub fn has_ledges(&self) -> bool {
        self.ledges != 0
    }

    /// The farthest face, if it is a ledge. `turn` takes a normal of the polytope to one from a to b.
    #[inline]
    pub fn ledge(&self, polytope: &Polytope<'_>, turn: impl Fn(Vec3) -> Vec3) -> Ledge {
        if self.ledges >> self.face & 1 == 0 {
            return Ledge::none();
        }
        Ledge { normal: turn(polytope.planes[self.face].normal), separation: self.separation }
    }

    /// Lets `aim` take every ledge into account.
    #[inline]
    pub fn mind_ledges(&self, polytope: &Polytope<'_>, turn: impl Fn(Vec3) -> Vec3, aim: &mut Aim) {
        for face in members(self.ledges) {
            aim.mind(Ledge { normal: turn(polytope.planes[face].normal), separation: 0.0 });
        }
    }
}
