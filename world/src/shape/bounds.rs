//! The bounds of shapes in the world.

use rockslide_broadphase::Move;
use rockslide_collide::{Geometry, Margins};
use rockslide_core::{Aabb, Dim, Kernel, Lanes, Rotation, Simd, Vector, Wide, set_bits, wide};
use rockslide_solver::Frame;

use super::Collider;
use super::store::Owner;
use crate::Space;

/// The room around a moving shape, as a share of its outer radius and at most in slops. More room means
/// more pairs that do not touch; less means more visits to the broad phase.
const ROOM_SHARE: f32 = 0.15;
const ROOM_SLOPS: f32 = 20.0;

wide! {
    /// A rounded box and a ball around a shape, in its body's frame: enough to bound it in lanes.
    pub(crate) struct Outline<D: Dim, L> {
        center: D::Vector<L>,
        half_extents: D::Vector<L>,
        rounding: L,
        outer_radius: L,
    }
}

impl<D: Space> Outline<D> {
    pub fn new(collider: &Collider<D>) -> Self {
        let (extent, bounds) = (collider.geometry.extent(), collider.geometry.bounds(collider.pose.rotation));
        let center = collider.pose.rotation.rotate(extent.core.center());
        let reach = (bounds.max - center).upper(center - bounds.min);
        Self {
            center: center + collider.pose.position,
            half_extents: (reach - Vector::uniform(extent.radius)).upper(Vector::zero()),
            rounding: extent.radius,
            outer_radius: extent.outer_radius,
        }
    }
}

impl<D: Dim, L: Lanes> Outline<D, L> {
    /// Bounds that overlap another shape's whenever the two could have a contact, and the same with room to move.
    #[inline(always)]
    pub fn bounds(self, frame: Frame<D, L>, margins: Margins) -> [Aabb<D, L>; 2] {
        let boxed = frame.rotation.rotate_extents(self.half_extents) + Vector::uniform(self.rounding);
        let local = Aabb::<D, L>::around(
            frame.rotation.rotate(self.center),
            boxed.lower(Vector::uniform(self.outer_radius)),
        );
        let tight = local.grown(L::splat(0.5 * margins.speculative));
        let room = (self.outer_radius * L::splat(ROOM_SHARE)).at_most(L::splat(ROOM_SLOPS * margins.slop));
        [tight.moved_outward(frame.coarse), tight.grown(room).moved_outward(frame.coarse)]
    }
}

/// The exact bounds of a shape that does not move, grown as [`Outline::bounds`] grows them.
pub(crate) fn fixed_bounds<D: Space>(collider: &Collider<D>, frame: &Frame<D>, margins: Margins) -> Aabb<D> {
    collider.bounds(frame.rotation).grown(0.5 * margins.speculative).moved_outward(frame.coarse)
}

impl<D: Space> Collider<D> {
    /// Its bounds, measured from the origin of its body when that has this rotation.
    pub fn bounds(&self, rotation: D::Rotation<f32>) -> Aabb<D> {
        self.geometry.bounds(rotation * self.pose.rotation).moved_outward(rotation.rotate(self.pose.position))
    }
}

/// The same rows of the awake shapes' columns.
pub(crate) struct Refit<'a, D: Space> {
    pub owners: &'a [Owner],
    pub body_rows: &'a [u32],
    pub outlines: &'a [Outline<D>],
    pub fat: &'a mut [Aabb<D>],
    pub frames: &'a [Frame<D>],
    pub margins: Margins,
    pub moves: &'a mut Vec<Move<D>>,
}

impl<D: Space> Refit<'_, D> {
    /// Gives each shape that left its fat box a new one, and lists it in `moves`.
    pub fn run(self, simd: Simd) {
        simd.run(self);
    }
}

impl<D: Space> Kernel for Refit<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let mut boxes = [Aabb::<D>::default(); rockslide_core::MAX_WIDTH];
        for (block, rows) in self.body_rows.chunks(L::WIDTH).enumerate() {
            let start = block * L::WIDTH;
            let frame = Frame::<D, L>::gather(
                #[inline(always)]
                |lane| &self.frames[rows[lane.min(rows.len() - 1)] as usize],
            );
            let [tight, fat] =
                Outline::<D, L>::load_records(&self.outlines[start..]).bounds(frame, self.margins);
            let escaped =
                !L::bits(Aabb::load_records(&self.fat[start..]).contains(tight)) & ((1 << rows.len()) - 1);
            if escaped != 0 {
                fat.store_records(&mut boxes);
                for lane in set_bits(escaped) {
                    self.fat[start + lane] = boxes[lane];
                    self.moves.push(Move { shape: self.owners[start + lane].shape, fat: boxes[lane] });
                }
            }
        }
    }
}
