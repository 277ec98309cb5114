//! The bounds of shapes in the world.

use rockslide_broadphase::{Move, Sector, WorldBox};
use rockslide_collide::{Geometry, Margins};
use rockslide_core::{
    Aabb, Dim, Kernel, Lanes, MAX_WIDTH, Rotation, ShapeId, Simd, Vector, Wide, set_bits, wide,
};
use rockslide_solver::{Dynamics, Frame};

use super::Collider;
use super::store::Owner;
use crate::space::Space;
use crate::store::{BodyRow, BySlot};
use crate::tuning::{ROOM_SHARE, ROOM_SLOPS};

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

    #[inline]
    pub fn is_ball(&self) -> bool {
        self.rounding == self.outer_radius
    }

    /// The most that its surface moves when it turns by a radian about its own middle.
    #[inline]
    pub fn core_radius(&self) -> f32 {
        self.half_extents.length()
    }

    /// The most that its surface moves when its body turns by a radian. A ball that spins in place moves none.
    #[inline]
    pub fn core_reach(&self, dynamics: &Dynamics<D>) -> f32 {
        ((self.center - dynamics.local_center).length() + self.half_extents.length()).at_most(dynamics.reach)
    }
}

impl<D: Dim, L: Lanes> Outline<D, L> {
    /// Bounds that overlap another shape's whenever the two could have a contact, and the same with room to move.
    #[inline(always)]
    pub fn bounds(self, frame: Frame<D, L>, margins: Margins) -> [WorldBox<D, L>; 2] {
        let boxed = frame.rotation.rotate_extents(self.half_extents) + Vector::uniform(self.rounding);
        let local = Aabb::<D, L>::around(
            frame.rotation.rotate(self.center),
            boxed.lower(Vector::uniform(self.outer_radius)),
        );
        let tight = local.grown(L::splat(0.5 * margins.speculative));
        let room = (self.outer_radius * L::splat(ROOM_SHARE)).at_most(L::splat(ROOM_SLOPS * margins.slop));
        let origin = [frame.coarse, frame.fine];
        [WorldBox::at_split(origin, tight), WorldBox::at_split(origin, tight.grown(room))]
    }
}

/// The exact bounds of a shape that does not move, grown as [`Outline::bounds`] grows them.
pub(crate) fn fixed_bounds<D: Space>(
    collider: &Collider<D>,
    frame: &Frame<D>,
    margins: Margins,
) -> WorldBox<D> {
    WorldBox::at_split(
        [frame.coarse, frame.fine],
        collider.bounds(frame.rotation).grown(0.5 * margins.speculative),
    )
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
    pub body_rows: &'a [BodyRow],
    pub outlines: &'a [Outline<D>],
    pub fat: &'a mut [Aabb<D>],
    /// By slot.
    pub sectors: &'a BySlot<ShapeId, Sector<D>>,
    pub frames: &'a [Frame<D>],
    pub margins: Margins,
    pub moves: &'a mut Vec<Move<D>>,
}

impl<D: Space> Refit<'_, D> {
    /// Gives each shape that left its fat box a new one, and lists it in `moves`. Returns whether any changed its
    /// sector, which is left for the caller to store.
    pub fn run(self, simd: Simd) -> bool {
        simd.run(self)
    }
}

impl<D: Space> Kernel for Refit<'_, D> {
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let mut boxes = [Aabb::<D>::default(); MAX_WIDTH];
        let (first_sector, mut crossed) = (Sector::<D>::default(), 0);
        for (block, rows) in self.body_rows.chunks(L::WIDTH).enumerate() {
            let start = block * L::WIDTH;
            let frame = Frame::<D, L>::gather(
                #[inline(always)]
                |lane| &self.frames[rows[lane.min(rows.len() - 1)].index()],
            );
            let [tight, fat] =
                Outline::<D, L>::load_records(&self.outlines[start..]).bounds(frame, self.margins);
            let mut sector = Sector::<D, L>::default();
            if !self.sectors.is_empty() {
                sector = Sector::gather(
                    #[inline(always)]
                    |lane| {
                        self.sectors
                            .get(self.owners[start + lane.min(rows.len() - 1)].shape)
                            .unwrap_or(&first_sector)
                    },
                );
            }
            let old = WorldBox::from_parts(sector, Aabb::load_records(&self.fat[start..]));
            let escaped = !L::bits(old.holds(tight)) & ((1 << rows.len()) - 1);
            if escaped != 0 {
                let (new_sector, fat) = fat.parts();
                crossed |= escaped & !L::bits(new_sector.equal(sector));
                fat.store_records(&mut boxes);
                for lane in set_bits(escaped) {
                    self.fat[start + lane] = boxes[lane];
                    let fat = WorldBox::from_parts(new_sector.lane(lane), boxes[lane]);
                    self.moves.push(Move { shape: self.owners[start + lane].shape.get(), fat });
                }
            }
        }
        crossed != 0
    }
}
