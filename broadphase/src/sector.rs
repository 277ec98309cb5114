//! Boxes anywhere in the world, as precise as those near its origin.

use rockslide_core::{Aabb, Dim, Lanes, Position, Vector, wide};

/// The width of a sector. An `f32` within one is good to a thousandth of a unit.
const WIDTH: f32 = 32768.0;
/// Sectors are numbered from minus this to this on each axis, which spans twice the range of positions.
const LAST: f32 = 65536.0;
/// The shifts and masks that move the bits of such a number three apart.
const SPREADING: [(u32, u64); 5] = [
    (32, 0x001F_0000_0000_FFFF),
    (16, 0x001F_0000_FF00_00FF),
    (8, 0x100F_00F0_0F00_F00F),
    (4, 0x10C3_0C30_C30C_30C3),
    (2, 0x1249_2492_4924_9249),
];

wide! {
    /// A cube of the world, whose centre `f32` boxes are measured from. The default lies around the origin.
    pub struct Sector<D: Dim, L> {
        /// A multiple of the width, so the difference of two is exact.
        center: D::Vector<L>,
    }
}

impl<D: Dim, L: Lanes> Sector<D, L> {
    /// The sector of a position that was rounded to `f32`.
    #[inline(always)]
    pub fn of(point: D::Vector<L>) -> Self {
        // Floats of this size are one width apart, so the sum rounds to a centre.
        let rounder = D::Vector::uniform(L::splat(1.5 * WIDTH / f32::EPSILON));
        Self { center: (point + rounder) - rounder }
    }

    /// Whether both are the same sector.
    #[inline(always)]
    pub fn equal(self, other: Self) -> L::Mask {
        let mut mask = self.center.axis(0).equal(other.center.axis(0));
        for axis in 1..D::AXES {
            mask = mask & self.center.axis(axis).equal(other.center.axis(axis));
        }
        mask
    }
}

impl<D: Dim> Sector<D> {
    #[inline(always)]
    fn position(self) -> Position<D> {
        Position::from_axes(|axis| self.center.axis(axis).into())
    }

    /// The way to the centre of another.
    #[inline(always)]
    pub(crate) fn offset_to(self, other: Self) -> D::Vector<f32> {
        other.center - self.center
    }

    /// Its place along a Morton curve.
    #[inline]
    pub(crate) fn key(self) -> u64 {
        (0..D::AXES).fold(0, |key, axis| {
            let number = ((self.center.axis(axis) / WIDTH).within(-LAST, LAST) + LAST) as u64;
            let spread = SPREADING.iter().fold(number, |bits, &(shift, mask)| (bits | bits << shift) & mask);
            key << 1 | spread
        })
    }
}

wide! {
    /// An axis-aligned box in the world. A plain [`Aabb`] is measured from some nearby point instead.
    pub struct WorldBox<D: Dim, L> {
        pub(crate) sector: Sector<D, L>,
        pub(crate) local: Aabb<D, L>,
    }
}

impl<D: Dim, L: Lanes> WorldBox<D, L> {
    /// The box that [`Self::parts`] took apart.
    #[inline(always)]
    pub fn from_parts(sector: Sector<D, L>, local: Aabb<D, L>) -> Self {
        Self { sector, local }
    }

    /// Its sector, and the box as measured from there, for storing them apart.
    #[inline(always)]
    pub fn parts(self) -> (Sector<D, L>, Aabb<D, L>) {
        (self.sector, self.local)
    }

    /// As [`Self::at`], for an origin that was [split](Position::split).
    #[inline(always)]
    pub fn at_split([coarse, fine]: [D::Vector<L>; 2], bounds: Aabb<D, L>) -> Self {
        let sector = Sector::<D, L>::of(coarse);
        Self { sector, local: bounds.moved_outward((coarse - sector.center) + fine) }
    }

    /// Whether the other box has the same sector and lies wholly inside.
    #[inline(always)]
    pub fn holds(self, other: Self) -> L::Mask {
        self.sector.equal(other.sector) & self.local.contains(other.local)
    }
}

impl<D: Dim> WorldBox<D> {
    /// Holds some bounds that are measured from `origin`.
    #[inline(always)]
    pub fn at(origin: Position<D>, bounds: Aabb<D>) -> Self {
        let sector = Sector::of(origin.rounded());
        Self { sector, local: bounds.moved_outward(origin - sector.position()) }
    }

    /// Holds a position.
    #[inline(always)]
    pub fn point(position: Position<D>) -> Self {
        Self::at(position, Aabb::point(Vector::zero()))
    }

    /// Holds all between a least and a greatest corner.
    #[inline]
    pub fn between([min, max]: [Position<D>; 2]) -> Self {
        // A vast box is precise at one end only. That is the end nearer the origin.
        let sector = Sector::of(min.rounded().upper(Vector::zero()).lower(max.rounded()));
        let [min, max] =
            [min, max].map(|corner| Aabb::point(Vector::zero()).moved_outward(corner - sector.position()));
        Self { sector, local: min.union(max) }
    }

    /// The least and the greatest corner.
    #[inline]
    pub fn corners(self) -> [Position<D>; 2] {
        [self.local.min, self.local.max].map(|corner| self.sector.position().moved(corner))
    }

    /// Bounds that hold it, measured from `origin`.
    #[inline]
    pub fn seen_from(self, origin: Position<D>) -> Aabb<D> {
        self.local.moved_outward(self.sector.position() - origin)
    }

    /// Moves each face outward.
    #[inline(always)]
    pub fn grown(self, margin: f32) -> Self {
        Self { local: self.local.grown(margin), ..self }
    }

    /// The box after a translation, rounded outward.
    #[inline]
    pub fn moved(self, translation: D::Vector<f32>) -> Self {
        Self { local: self.local.moved_outward(translation), ..self }
    }

    /// Holds the box all the way along a translation.
    #[inline(always)]
    pub fn swept(self, translation: D::Vector<f32>) -> Self {
        Self { local: self.local.union(self.local.moved_outward(translation)), ..self }
    }

    /// A box that holds both.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { local: self.local.union(other.in_sector(self.sector)), ..self }
    }

    /// Whether the boxes share a point. This defines a pair, and the trees find exactly these.
    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        if self.sector == other.sector {
            return self.local.overlaps(other.local);
        }
        let (a, b, offset) = (self.local, other.local, self.sector.offset_to(other.sector));
        (0..D::AXES).all(|axis| {
            let on = |vector: D::Vector<f32>| f64::from(vector.axis(axis));
            on(a.min) - on(b.max) <= on(offset) && on(b.min) - on(a.max) <= -on(offset)
        })
    }

    /// Bounds that hold it, measured from the centre of a sector. They are exact for its own.
    #[inline(always)]
    pub(crate) fn in_sector(self, sector: Sector<D>) -> Aabb<D> {
        if self.sector == sector {
            return self.local;
        }
        let offset = sector.offset_to(self.sector);
        let (min, max) = (self.local.min + offset, self.local.max + offset);
        // The rounding of these sums, and of the differences in `overlaps`.
        let rounding = |sum: D::Vector<f32>| {
            sum.magnitudes() * f32::EPSILON + offset.magnitudes() * (2.0 * f64::EPSILON as f32)
        };
        Aabb { min: min - rounding(min), max: max + rounding(max) }
    }

    /// The box with every coordinate made finite.
    #[inline(always)]
    pub(crate) fn finite(self) -> Self {
        Self { local: crate::boxes::finite(self.local), ..self }
    }
}
