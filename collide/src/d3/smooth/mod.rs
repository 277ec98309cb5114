//! Convex shapes that are known only by their farthest points and their features: cones, tapered capsules, round shapes
//! that were stretched, and anything rounded.

mod lathe;
mod skin;

use std::sync::Arc;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{
    Aabb, Columns, D3, Error, Lanes, Pose, Quat, StateHash, StateHasher, Stored, Vec3, Vector, stored,
};

use super::polytope::{CuboidHull, Polytope};
use super::{Geometry, Hull, mass};
use crate::cut::Facing;
use crate::query::signed_distance;
use crate::{Convex, Core, Extent, Geometry as _, MassProperties, Taper};

/// What a [`Smooth`] is before it is rounded.
#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    /// A box, by its half extents.
    Cuboid(Vec3),
    /// A polyhedron.
    Hull(Arc<Hull>),
    /// A solid of revolution, perhaps stretched.
    Taper(Taper<D3>),
    /// Something that cannot be rounded, and is refused.
    Terrain,
}

stored!([] enum Base { Cuboid(half_extents), Hull(hull), Taper(taper), Terrain });

/// A convex base, grown by a radius that may be zero.
#[derive(Clone, Debug)]
pub struct Smooth {
    base: Base,
    radius: f32,
    pub(super) mass: MassProperties<D3>,
    pub(super) extent: Extent<D3>,
    pub(super) areas: [Vec3; 3],
    /// Its volume over that within its triangles.
    pub(super) fullness: f32,
}

impl Smooth {
    /// One that is not valid has no measures.
    pub fn new(base: Base, radius: f32) -> Self {
        let extent =
            Extent { core: Aabb::default(), radius, outer_radius: 0.0, inner_radius: 0.0, curved: true };
        let mass = mass::centered(0.0, Vec3::zero());
        let mut smooth = Self { base, radius, mass, extent, areas: [Vec3::zero(); 3], fullness: 1.0 };
        if smooth.check().is_ok() {
            smooth.measure();
        }
        smooth
    }

    fn measure(&mut self) {
        let mut triangles = Vec::new();
        self.visit_triangles(&mut |triangle| triangles.push(triangle));
        let faceted = mass::polyhedron(self.convex().core.middle(), triangles.iter().copied());
        self.mass = match self.base {
            Base::Taper(taper) if self.radius == 0.0 || taper.stretch == Vec3::uniform(1.0) => {
                lathe::mass(&taper, self.radius)
            }
            Base::Taper(_) => faceted,
            _ => MassProperties {
                volume: self.with_polytope(|own| skin::volume(&own, self.radius)).unwrap_or(0.0),
                ..faceted
            },
        };
        self.fullness = self.mass.volume * faceted.volume.inverse_or_zero();
        let faces = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a) * 0.5);
        self.areas = faces.fold(Facing::<D3>::along_axes(Vec3::zero()), Facing::with).roots();

        let (convex, center) = (self.convex(), Pose { position: self.mass.center, ..Pose::identity() });
        let (core, inner_radius) =
            (convex.core.bounds(), -signed_distance(convex, Convex::ball(0.0), center).distance);
        let outer_radius = core.half_extents().length() + self.radius;
        self.extent = Extent { core, outer_radius, inner_radius: inner_radius.at_least(0.0), ..self.extent };
    }

    /// What it is before it is rounded.
    pub fn base(&self) -> &Base {
        &self.base
    }

    /// The rounding.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        match self.base {
            Base::Cuboid(half_extents) => Geometry::Cuboid { half_extents }.validate()?,
            Base::Hull(_) => {}
            Base::Taper(taper) => lathe::check(&taper, self.radius)?,
            Base::Terrain => return Err(invalid("a rounded geometry", "terrain", "convex and bounded")),
        }
        check_range("a geometry's rounding", self.radius, 0.0, MAX_EXTENT)
    }

    #[inline]
    pub(super) fn convex(&self) -> Convex<'_, D3> {
        let core = match &self.base {
            Base::Cuboid(half_extents) => Core::Box(*half_extents),
            Base::Hull(hull) => Core::Points(hull.vertices()),
            Base::Taper(taper) => Core::Taper(*taper),
            Base::Terrain => Core::Point,
        };
        Convex { core, radius: self.radius }
    }

    /// Lends its base, if that is a polytope.
    #[inline]
    pub(super) fn with_polytope<T>(&self, read: impl FnOnce(Polytope<'_>) -> T) -> Option<T> {
        match &self.base {
            Base::Cuboid(half_extents) => Some(read(CuboidHull::new(*half_extents).polytope())),
            Base::Hull(hull) => Some(read(hull.polytope())),
            _ => None,
        }
    }

    pub(super) fn bounds(&self, rotation: Quat) -> Aabb<D3> {
        let (core, axes) = (self.convex().core, rotation.matrix());
        let reach = |sign: f32| {
            Vec3::from_axes(|axis| {
                let direction = axes.apply_transposed(Vec3::unit(axis));
                direction.dot(core.support(direction * sign))
            })
        };
        Aabb { min: reach(-1.0), max: reach(1.0) }.grown(self.radius)
    }

    /// Visits triangles whose corners lie on its surface.
    pub(super) fn visit_triangles(&self, visit: &mut dyn FnMut([Vec3; 3])) {
        match &self.base {
            Base::Taper(taper) => lathe::visit_triangles(taper, self.radius, visit),
            _ => _ = self.with_polytope(|own| skin::visit_triangles(&own, self.radius, visit)),
        }
    }

    /// Visits the lines of a wireframe.
    pub(super) fn visit_lines(&self, visit: &mut dyn FnMut([Vec3; 2])) {
        match &self.base {
            Base::Taper(taper) => lathe::visit_lines(taper, self.radius, visit),
            _ => _ = self.with_polytope(|own| skin::visit_lines(&own, self.radius, visit)),
        }
    }

    /// A rounding stays round only under equal factors. Under others the result is a hull of points on its surface.
    pub(super) fn scaled(&self, factors: Vec3) -> Result<Geometry, Error> {
        let sizes = factors.magnitudes();
        if self.radius > 0.0 && sizes.least() != sizes.greatest() {
            let mut points = Vec::new();
            self.visit_triangles(&mut |corners| points.extend(corners.map(|corner| corner.times(factors))));
            return Geometry::hull(&points);
        }
        let base = match &self.base {
            Base::Cuboid(half_extents) => Base::Cuboid(half_extents.times(sizes)),
            Base::Hull(hull) => Base::Hull(Arc::new(hull.scaled(factors)?)),
            &Base::Taper(Taper { half_height, radii: [low, high], has_balls, stretch }) => {
                let (radii, even) = (if factors.y < 0.0 { [high, low] } else { [low, high] }, sizes.x);
                let stretch = stretch.zip(sizes, |own, size| own * (size / even));
                Base::Taper(Taper {
                    half_height: half_height * even,
                    radii: radii.map(|own| own * even),
                    has_balls,
                    stretch,
                })
            }
            Base::Terrain => Base::Terrain,
        };
        Ok(Self::new(base, self.radius * sizes.x).into())
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + if let Base::Hull(hull) = &self.base { hull.bytes() } else { 0 }
    }
}

impl Geometry {
    /// An upright solid between two discs, of which the lower comes first. One of them may be a point.
    pub fn frustum(height: f32, radii: [f32; 2]) -> Self {
        Smooth::new(taper(0.5 * height, radii, false), 0.0).into()
    }

    /// The hull of two balls on the y axis that lie this far apart, of which the lower comes first.
    pub fn tapered_capsule(length: f32, radii: [f32; 2]) -> Self {
        // What the two share is a rounding, which distance queries get exactly.
        let shared = if radii[0] >= 0.0 && radii[1] >= 0.0 { radii[0].at_most(radii[1]) } else { 0.0 };
        Smooth::new(taper(0.5 * length, radii.map(|radius| radius - shared), true), shared).into()
    }

    /// Grows the geometry by `by` in every direction.
    #[must_use]
    pub fn rounded(self, by: f32) -> Self {
        // A bad radius must not be hidden in a sum, or validation would miss it.
        let sum = |radius: f32| {
            if radius < 0.0 {
                radius
            } else if by < 0.0 {
                by
            } else {
                radius + by
            }
        };
        match self {
            _ if by == 0.0 => self,
            Self::Sphere { radius } => Self::Sphere { radius: sum(radius) },
            Self::Capsule { half_length, radius } => Self::Capsule { half_length, radius: sum(radius) },
            Self::Smooth(smooth) => Smooth::new(smooth.base.clone(), sum(smooth.radius)).into(),
            _ => Smooth::new(self.base(), by).into(),
        }
    }

    /// The same solid, as the base of a [`Smooth`].
    pub(super) fn base(&self) -> Base {
        match *self {
            Self::Sphere { radius } => taper(0.0, [radius; 2], true),
            Self::Capsule { half_length, radius } => taper(half_length, [radius; 2], true),
            Self::Cylinder { half_height, radius } => taper(half_height, [radius; 2], false),
            Self::Cuboid { half_extents } => Base::Cuboid(half_extents),
            Self::Hull(ref hull) => Base::Hull(hull.clone()),
            Self::Smooth(ref smooth) => match smooth.base {
                Base::Taper(own) if own.has_balls != 0 && own.stretch == Vec3::uniform(1.0) => {
                    taper(own.half_height, own.radii.map(|radius| radius + smooth.radius), true)
                }
                _ => Base::Terrain,
            },
            _ => Base::Terrain,
        }
    }
}

fn taper(half_height: f32, radii: [f32; 2], has_balls: bool) -> Base {
    Base::Taper(Taper { half_height, radii, has_balls: has_balls.into(), stretch: Vec3::uniform(1.0) })
}

impl From<Smooth> for Geometry {
    fn from(smooth: Smooth) -> Self {
        Self::Smooth(Arc::new(smooth))
    }
}

impl PartialEq for Smooth {
    fn eq(&self, other: &Self) -> bool {
        (&self.base, self.radius) == (&other.base, other.radius)
    }
}

impl StateHash for Smooth {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.records(&[5.0, self.radius]);
        match &self.base {
            Base::Cuboid(half_extents) => half_extents.hash_state(hasher),
            Base::Hull(hull) => hasher.number(hull.hash),
            Base::Taper(taper) => taper.hash_state(hasher),
            Base::Terrain => {}
        }
    }
}

impl Stored for Smooth {
    fn store(&self, out: &mut Columns) {
        out.put("base", &self.base);
        out.put("radius", &self.radius);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Ok(Self::new(input.take("base")?, input.take("radius")?))
    }
}
