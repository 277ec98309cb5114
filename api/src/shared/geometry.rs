//! What every geometry offers.

use rockslide_world::base::Pose;
use rockslide_world::base::{Aabb, Error};
use rockslide_world::collide::{Collide, Geometry as _};
use rockslide_world::collide::{Compound, MAX_MEMBERS, Member};
use rockslide_world::{Placement, with_default_fenv};

use super::MassProperties;
use super::PieceDef;
use super::convert::{self, Engine};
use super::math::{D, IntoPosition, IntoRotation, IntoVector, Position};

/// The form of a shape. It is cheap to clone: hulls, meshes and the like are shared, also between worlds.
///
/// Constructors that take only sizes cannot fail. Their sizes are checked when a world takes the geometry.
///
/// Sizes are full extents, and a capsule's height includes its caps.
///
/// ```
/// use rockslide::d3::*;
///
/// assert_eq!(Geometry::cuboid(2.0, 1.0, 3.0).volume()?, 6.0);
/// let person = Geometry::capsule(1.8, 0.3).bounds([0.0; 3], Quat::IDENTITY)?;
/// assert!((person.max.y - 0.9).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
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

    pub(super) fn corners(self) -> [rockslide_world::base::Position<D>; 2] {
        [self.min, self.max].map(Engine::of)
    }

    pub(in super::super) fn around(placement: Placement<D>, local: Aabb<D>) -> Self {
        Self {
            min: placement.position.moved(local.min).public(),
            max: placement.position.moved(local.max).public(),
        }
    }
}

impl Geometry {
    /// One shape of up to 2^20 convex parts, which may touch or overlap. A part that is a compound gives its own parts.
    ///
    /// It costs what touches it, however many parts it has, and nothing snags on the seams between them. The `part` of a hit is
    /// the place of a part in this list. Each part counts in full for the mass.
    pub fn compound(parts: impl IntoIterator<Item = impl Into<PieceDef>>) -> Result<Self, Error> {
        Self::compound_of(parts.into_iter().take(MAX_MEMBERS + 1).map(Into::into).collect())
    }

    #[inline(never)]
    fn compound_of(parts: Vec<PieceDef>) -> Result<Self, Error> {
        let member = |part: PieceDef| {
            let rotation =
                rockslide_world::checked_placement(convert::placement(Position::ZERO, part.rotation))?
                    .rotation;
            Ok(Member {
                geometry: part.geometry.0,
                pose: Pose { position: Engine::of(part.offset), rotation },
            })
        };
        with_default_fenv(|| {
            Ok(Self(
                Compound::new(parts.into_iter().map(member).collect::<Result<_, Error>>()?, None)?.into(),
            ))
        })
    }

    /// The convex parts of a [`compound`](Self::compound). Any other geometry has none.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = PieceDef> {
        self.0.compound().map_or(&[][..], Compound::members).iter().map(|Member { geometry, pose }| {
            PieceDef {
                geometry: Self(geometry.clone()),
                offset: pose.position.public(),
                rotation: pose.rotation.exact(),
            }
        })
    }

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
