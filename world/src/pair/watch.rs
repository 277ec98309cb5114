//! Telling, in lanes, which pairs the narrow phase can leave alone.
//!
//! This is Box2D's contact recycling, extended to pairs that do not touch: each pair keeps the relative
//! pose at which it was last collided, and how far its shapes may move from there before that is stale.

use rockslide_core::{Aabb, Dim, Kernel, Lanes, MAX_WIDTH, Pose, Rotation, Vector, Wide, set_bits, wide};
use rockslide_solver::{Frame, Frames, Tiered};

use crate::Space;
use crate::state::Home;

wide! {
    /// When a pair must be collided again.
    pub(crate) struct Watch<D: Dim, L> {
        /// Where body b lay in the frame of body a.
        pub pose: Pose<D, L>,
        /// How far a point of shape b may move in that frame; negative once the result is void.
        pub slack: L,
        /// The farthest that a point of shape b lies from its body's origin.
        pub reach: L,
    }
}

/// Sorts out some consecutive pairs of a table.
pub(super) struct Triage<'a, D: Space> {
    pub frames: Frames<'a, D>,
    /// The fat boxes, if any may have moved.
    pub fat: Option<Tiered<'a, Aabb<D>>>,
    pub body_homes: &'a [[Home; 2]],
    pub shape_homes: &'a [[Home; 2]],
    /// Those of stale pairs receive the present pose.
    pub watches: &'a mut [Watch<D>],
    /// Receives the pairs to collide.
    pub stale: &'a mut Vec<u32>,
    /// Receives the pairs whose fat boxes no longer overlap.
    pub parted: &'a mut Vec<u32>,
}

impl<D: Space> Kernel for Triage<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let mut poses = [Pose::<D>::default(); MAX_WIDTH];
        for (block, bodies) in self.body_homes.chunks(L::WIDTH).enumerate() {
            let (start, last) = (block * L::WIDTH, bodies.len() - 1);
            let mut present = (2 << last) - 1;
            if let Some(fat) = self.fat {
                let shapes = &self.shape_homes[start..=start + last];
                let a: Aabb<D, L> = fat.gather(
                    #[inline(always)]
                    |lane| shapes[lane.min(last)][0],
                );
                let b: Aabb<D, L> = fat.gather(
                    #[inline(always)]
                    |lane| shapes[lane.min(last)][1],
                );
                let parted = present & !L::bits(a.overlaps(b));
                self.parted.extend(set_bits(parted).map(|lane| (start + lane) as u32));
                present &= !parted;
            }

            let a: Frame<D, L> = self.frames.gather(
                #[inline(always)]
                |lane| bodies[lane.min(last)][0],
            );
            let b: Frame<D, L> = self.frames.gather(
                #[inline(always)]
                |lane| bodies[lane.min(last)][1],
            );
            let (pose, watch) = (a.to(b), Watch::<D, L>::load_records(&self.watches[start..]));
            let turned = pose.rotation.distance(watch.pose.rotation);
            let moved = (pose.position - watch.pose.position).length() + turned * watch.reach;
            let stale = present & L::bits(moved.greater(watch.slack));
            if stale != 0 {
                pose.store_records(&mut poses);
                for lane in set_bits(stale) {
                    self.watches[start + lane].pose = poses[lane];
                    self.stale.push((start + lane) as u32);
                }
            }
        }
    }
}
