//! Any convex geometry, as distance queries see it: a core, grown by a radius.

use rockslide_core::{Aabb, Dim, Lanes, Vector};

use crate::query::Fine;

/// The sharp-edged inside of a [`Convex`].
#[derive(Clone, Copy, Debug)]
pub enum Core<'a, D: Dim> {
    /// The origin.
    Point,
    /// The line between two points.
    Segment([D::Vector<f32>; 2]),
    /// The hull of three points.
    Triangle([D::Vector<f32>; 3]),
    /// A box around the origin, by its half extents.
    Box(D::Vector<f32>),
    /// The hull of these points.
    Points(&'a [D::Vector<f32>]),
    /// An upright cylinder around the origin.
    Cylinder {
        /// Half the length along y.
        half_height: f32,
        /// The distance of the side from the y axis.
        radius: f32,
    },
    /// The hull of two discs or balls.
    Taper(Taper<D>),
}

rockslide_core::record! {
    /// The hull of two level discs or of two balls on the y axis, stretched: a cone, a tapered capsule or an ellipsoid.
    pub struct Taper<D: Dim> {
        /// Half the distance between their centres.
        pub half_height: f32,
        /// Of the lower one and of the upper one.
        pub radii: [f32; 2],
        /// One for balls.
        pub has_balls: u32,
        /// The factor on each axis, above zero.
        pub stretch: D::Vector<f32>,
    }
}

impl<D: Dim> Taper<D> {
    /// Its bounds.
    pub fn bounds(&self) -> Aabb<D> {
        let [low, high] = [0, 1].map(|end| {
            let half = |axis| if axis == 1 && self.has_balls == 0 { 0.0 } else { self.radii[end] };
            Aabb::<D>::around(D::Vector::<f32>::unit(1) * self.height_of(end), Vector::from_axes(half))
        });
        let both = low.union(high);
        Aabb { min: both.min.times(self.stretch), max: both.max.times(self.stretch) }
    }

    /// That of the centre of an end, before stretching.
    #[inline]
    pub(crate) fn height_of(&self, end: usize) -> f32 {
        if end == 0 { -self.half_height } else { self.half_height }
    }
}

/// All points within `radius` of a core.
#[derive(Clone, Copy, Debug)]
pub struct Convex<'a, D: Dim> {
    /// The sharp-edged inside.
    pub core: Core<'a, D>,
    /// The rounding around it.
    pub radius: f32,
}

impl<D: Dim> Core<'_, D> {
    /// A point that lies farthest along the direction, which may have any length.
    #[inline]
    pub fn support(&self, direction: D::Vector<f32>) -> D::Vector<f32> {
        Fine::support(self, Fine::new(direction)).rounded()
    }

    /// The tight bounds.
    #[inline]
    pub fn bounds(&self) -> Aabb<D> {
        let of_points = |points: &[D::Vector<f32>]| {
            points.iter().fold(Aabb::empty(), |bounds: Aabb<D>, &point| bounds.union(Aabb::point(point)))
        };
        match *self {
            Self::Point => Aabb::point(Vector::zero()),
            Self::Segment(ends) => of_points(&ends),
            Self::Triangle(corners) => of_points(&corners),
            Self::Points(points) => of_points(points),
            Self::Taper(taper) => taper.bounds(),
            Self::Box(half_extents) => Aabb::around(Vector::zero(), half_extents),
            Self::Cylinder { half_height, radius } => Aabb::around(
                Vector::zero(),
                Vector::from_axes(|axis| if axis == 1 { half_height } else { radius }),
            ),
        }
    }

    /// The mean of the vertices, which always lies inside.
    #[inline]
    pub fn middle(&self) -> D::Vector<f32> {
        let mean = |points: &[D::Vector<f32>]| {
            let sum = points.iter().fold(D::Vector::<f32>::zero(), |sum, &point| sum + point);
            sum * (points.len() as f32).inverse_or_zero()
        };
        match self {
            Self::Segment(ends) => mean(ends),
            Self::Triangle(corners) => mean(corners),
            Self::Points(points) => mean(points),
            Self::Point | Self::Box(_) | Self::Cylinder { .. } | Self::Taper(_) => Vector::zero(),
        }
    }
}

impl<D: Dim> Convex<'_, D> {
    /// A ball around the origin; a point if the radius is zero.
    #[inline]
    pub fn ball(radius: f32) -> Self {
        Self { core: Core::Point, radius }
    }

    /// A point of the surface that lies farthest along the unit direction.
    #[inline]
    pub fn support(&self, direction: D::Vector<f32>) -> D::Vector<f32> {
        self.core.support(direction) + direction * self.radius
    }
}
