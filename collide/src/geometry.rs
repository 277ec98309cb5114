//! What every geometry can say about itself, in its own frame.

use std::fmt::Debug;

use rockslide_core::{Aabb, Dim, Error, Inertia, Lanes, StateHash, Stored, Vector, tuning};

use crate::d3::Voxels;
use crate::{Compound, Convex, Grid};

/// How a geometry is collided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Bounded and convex.
    Convex,
    /// Everything behind a plane through the origin. It collides only with solids.
    HalfSpace,
    /// Many convex parts: a chain, mesh or height field. It collides only with solids.
    Composite,
    /// A solid of convex members. It collides with anything.
    Compound,
}

impl Class {
    /// Whether it is convex, or made of what is. Of two that collide, at least one is.
    #[inline]
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Convex | Self::Compound)
    }

    /// Whether its manifolds come from [`Collide::collide_composite`](crate::Collide::collide_composite).
    #[inline]
    pub fn has_parts(self) -> bool {
        matches!(self, Self::Composite | Self::Compound)
    }
}

/// The mass of a geometry at density 1.
#[derive(Clone, Copy, Debug)]
pub struct MassProperties<D: Dim> {
    /// The volume, or the area in 2D; zero for lines, surfaces and half-spaces.
    pub volume: f32,
    /// The centroid.
    pub center: D::Vector<f32>,
    /// The inertia about the centroid per unit of mass, which cannot overflow.
    pub unit_inertia: D::Inertia<f32>,
}

impl<D: Dim> MassProperties<D> {
    /// That of both, by the parallel axis theorem.
    pub fn plus(self, other: Self) -> Self {
        let (volume, apart) = (self.volume + other.volume, other.center - self.center);
        let [s, t] = [self.volume, other.volume].map(|own| own * volume.inverse_or_zero());
        let unit_inertia =
            self.unit_inertia * s + other.unit_inertia * t + D::Inertia::<f32>::of_point(apart) * (s * t);
        Self { volume, center: self.center + apart * t, unit_inertia }
    }
}

/// Cheap measures of a geometry's size.
#[derive(Clone, Copy, Debug)]
pub struct Extent<D: Dim> {
    /// The bounds, less the rounding. Those of a half-space reach past the range of positions.
    pub core: Aabb<D>,
    /// The rounding around the core.
    pub radius: f32,
    /// The radius of a ball at the centre of `core` that holds everything.
    pub outer_radius: f32,
    /// The radius of a ball at the centroid that lies inside; zero for lines and surfaces.
    pub inner_radius: f32,
    /// Whether the surface is curved, so that contact points wander over it as it turns.
    pub curved: bool,
}

/// They reach past the range of positions.
pub(crate) fn half_space_bounds<D: Dim>() -> Aabb<D> {
    Aabb::around(Vector::zero(), Vector::uniform(4.0 * tuning::MAX_POSITION as f32))
}

/// One link or triangle of a composite.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a, D: Dim> {
    /// The link's or triangle's index, as the user numbered it.
    pub index: u32,
    /// Its shape.
    pub convex: Convex<'a, D>,
    /// The unit normal of its front. Casts pass through its back.
    pub front: D::Vector<f32>,
}

/// Where a cast first meets a geometry.
#[derive(Clone, Copy, Debug)]
pub struct RayHit<D: Dim> {
    /// The share of the translation before the hit.
    pub fraction: f32,
    /// The unit normal out of the geometry.
    pub normal: D::Vector<f32>,
    /// The link or triangle; zero for other geometry.
    pub part: u32,
}

/// The geometries of one dimension. Cloning is cheap, and so is hashing: heavy data is shared and hashed once.
pub trait Geometry<D: Dim>:
    Clone + Debug + Default + PartialEq + Send + Sync + StateHash + Stored + 'static
{
    /// Refuses sizes that are not numbers or out of range. The other methods assume that this passed.
    fn validate(&self) -> Result<(), Error>;
    /// How it is collided.
    fn class(&self) -> Class;
    /// Whether a dynamic body may have it.
    fn can_be_dynamic(&self) -> bool;
    /// The form that it takes on a dynamic body, if that is another.
    fn as_dynamic(&self) -> Option<Self> {
        None
    }
    /// A box around the origin.
    fn of_box(half_extents: D::Vector<f32>) -> Self;
    /// The cells of a grid.
    fn of_cells(cells: Voxels) -> Self;
    /// Its mass at density 1.
    fn mass_properties(&self) -> MassProperties<D>;
    /// The centre of that mass.
    fn centroid(&self) -> D::Vector<f32> {
        self.mass_properties().center
    }
    /// Its size.
    fn extent(&self) -> Extent<D>;
    /// Its tight bounds after a rotation; for a composite, those of its rotated bounds.
    fn bounds(&self, rotation: D::Rotation<f32>) -> Aabb<D>;
    /// A copy stretched along its axes by factors other than zero.
    fn scaled(&self, factors: D::Vector<f32>) -> Result<Self, Error>;
    /// The address and size of the heavy data that clones share, if there is any.
    fn shared_memory(&self) -> Option<(usize, usize)>;

    /// The geometry itself, for [`Class::Convex`].
    fn convex(&self) -> Option<Convex<'_, D>>;
    /// Its members, for [`Class::Compound`].
    fn compound(&self) -> Option<&Compound<D, Self>>;
    /// The outward unit normal, for [`Class::HalfSpace`].
    fn plane_normal(&self) -> Option<D::Vector<f32>>;
    /// For [`Class::Composite`]: visits at least the parts that `start` meets as it moves by `translation`.
    /// The visitor returns the share of the translation that still matters; a negative one stops the visit.
    fn visit_parts(
        &self,
        start: Aabb<D>,
        translation: D::Vector<f32>,
        visit: &mut dyn FnMut(Part<'_, D>) -> f32,
    );
    /// For a compound, or a composite that has an inside: the part that a point is in or on.
    #[inline]
    fn part_at(&self, _point: D::Vector<f32>) -> Option<u32> {
        None
    }
    /// Whether a part is the top of a platform in a tile map, which a character may be part of the way through.
    #[inline]
    fn is_ledge(&self, _part: u32) -> bool {
        false
    }
    /// Its cells, if it is a voxel grid.
    #[inline]
    fn voxels(&self) -> Option<&Voxels> {
        self.compound()?.cells()
    }
    /// Its cells to change, if it is a voxel grid and no compound. No change alters its bounds.
    fn voxels_mut(&mut self) -> Option<&mut Voxels> {
        None
    }
    /// Its cells, if it is a height field or a tile map.
    fn grid(&self) -> Option<&Grid>;

    /// Those to change, which may widen its bounds.
    fn grid_mut(&mut self) -> Option<&mut Grid>;

    /// Which of its shape's materials a part uses: a link's index, or the one given for a triangle.
    fn material_index(&self, part: u32) -> u32;
    /// One more than the greatest [`material_index`](Self::material_index); zero if it has no parts.
    fn material_count(&self) -> u32;

    /// The first point where a ray enters, up to `max_fraction` of the translation; ties go to the lower
    /// part. A ray that starts inside misses. `max_fraction` only culls: it never changes a hit's bits.
    fn ray(
        &self,
        origin: D::Vector<f32>,
        translation: D::Vector<f32>,
        max_fraction: f32,
    ) -> Option<RayHit<D>>;
    /// Like [`ray`](Self::ray), for the backs of the links or triangles of a composite that has no inside.
    fn ray_at_backs(
        &self,
        origin: D::Vector<f32>,
        translation: D::Vector<f32>,
        max_fraction: f32,
    ) -> Option<RayHit<D>>;
    /// Visits the lines of a wireframe.
    fn visit_lines(&self, visit: &mut dyn FnMut([D::Vector<f32>; 2]));
    /// Visits triangles that cover the area, or the surface in 3D, counter-clockwise from outside.
    fn visit_triangles(&self, visit: &mut dyn FnMut([D::Vector<f32>; 3]));
}
