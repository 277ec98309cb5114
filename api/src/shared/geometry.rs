//! What every geometry offers.

use rockslide_world::base::{Aabb, Error};
use rockslide_world::collide::{Collide, Geometry as _};
use rockslide_world::{Placement, with_default_fenv};

use super::MassProperties;
use super::convert::{self, Engine};
use super::math::{D, IntoPosition, IntoRotation, IntoVector, Position};

/// The form of a shape. It is cheap to clone: hulls, meshes and the like are shared, also between worlds.
///
/// Constructors that take only sizes cannot fail. Their sizes are checked when a world takes the geometry.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry(pub(in super::super) <D as Collide>::Geometry);

/// An axis-aligned box in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bounds {
    /// The least corner.
    pub min: Position,
    /// The greatest corner.
    pub max: Position,
}

impl Bounds {
    /// The box between two corners.
    pub fn new(min: impl IntoPosition, max: impl IntoPosition) -> Self {
        Self { min: min.into_position(), max: max.into_position() }
    }

    pub(in super::super) fn around(placement: Placement<D>, local: Aabb<D>) -> Self {
        Self {
            min: placement.position.moved(local.min).public(),
            max: placement.position.moved(local.max).public(),
        }
    }
}

impl Geometry {
    /// A copy stretched along its own axes. A negative factor mirrors it, which a grid of any kind refuses.
    ///
    /// Unequal factors keep spheres, capsules, cylinders and cones curved. Anything round in 2D, and anything
    /// [`rounded`](Self::rounded), becomes a polygon or hull of up to 64 vertices. Voxels need equal factors.
    pub fn scaled(&self, factors: impl IntoVector) -> Result<Self, Error> {
        with_default_fenv(|| {
            self.0.validate()?;
            self.0.scaled(convert::vector(factors)).map(Self)
        })
    }

    /// The volume in 3D, and the area in 2D. Zero for lines, surfaces and half-spaces.
    pub fn volume(&self) -> Result<f32, Error> {
        with_default_fenv(|| self.0.validate().map(|()| self.0.mass_properties().volume))
    }

    /// The mass, centroid and inertia at a density.
    pub fn mass_properties(&self, density: f32) -> Result<MassProperties, Error> {
        with_default_fenv(|| {
            self.0.validate()?;
            rockslide_world::base::error::check_range("density", density, 0.0, f32::MAX)?;
            let own = self.0.mass_properties();
            let mass = own.volume * density;
            Ok(MassProperties {
                mass,
                center: own.center.public(),
                inertia: (own.unit_inertia * mass).public(),
            })
        })
    }

    /// The bounds at a pose.
    pub fn bounds(&self, position: impl IntoPosition, rotation: impl IntoRotation) -> Result<Bounds, Error> {
        with_default_fenv(|| {
            self.0.validate()?;
            let placement = rockslide_world::checked_placement(convert::placement(position, rotation))?;
            Ok(Bounds::around(placement, self.0.bounds(placement.rotation)))
        })
    }
}
