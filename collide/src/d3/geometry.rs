//! The kinds of 3D geometry.

use std::sync::Arc;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, D3, Error, Lanes, Pose, Quat, Rotation, StateHash, StateHasher, Vec3, Vector};

use super::precise::Precise;
use super::terrain::{Backs, Surface};
use super::{Base, Hull, Mesh, Smooth, Voxels, mass, outline, ray};
use crate::geometry::half_space_bounds;
use crate::{Class, Compound, Convex, Core, Extent, Grid, GridKind, MassProperties, Part, RayHit};

/// The form of a 3D shape, in its own frame. Cloning is cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// A ball around the origin.
    Sphere {
        /// The distance of the surface from the origin.
        radius: f32,
    },
    /// An upright capsule around the origin.
    Capsule {
        /// Half the distance between the centres of the caps.
        half_length: f32,
        /// The distance of the surface from the line between them.
        radius: f32,
    },
    /// A box around the origin.
    Cuboid {
        /// Half the size on each axis.
        half_extents: Vec3,
    },
    /// An upright cylinder around the origin.
    Cylinder {
        /// Half the distance between the caps.
        half_height: f32,
        /// The distance of the side from the y axis.
        radius: f32,
    },
    /// A convex polyhedron.
    Hull(Arc<Hull>),
    /// Everything behind a plane through the origin.
    HalfSpace {
        /// The outward unit normal.
        normal: Vec3,
    },
    /// An open surface of triangles.
    Mesh(Mesh),
    /// A grid of heights that faces up.
    HeightField(Grid),
    /// A grid of cubic cells, as terrain. One that moves freely or breaks is a compound.
    Voxels(Voxels),
    /// Any other convex shape.
    Smooth(Arc<Smooth>),
    /// Many convex shapes.
    Compound(Arc<Compound<D3, Self>>),
}

const _: () = assert!(size_of::<Geometry>() <= 24);

impl Geometry {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A box with these full sizes.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Cuboid { half_extents: Vec3::new(x, y, z) * 0.5 }
    }

    /// An upright capsule. `height` includes its caps.
    pub fn capsule(height: f32, radius: f32) -> Self {
        Self::Capsule { half_length: 0.5 * height - radius, radius }
    }

    /// An upright cylinder.
    pub fn cylinder(height: f32, radius: f32) -> Self {
        Self::Cylinder { half_height: 0.5 * height, radius }
    }

    /// Everything behind the plane through the origin with this outward normal, of any length but zero.
    pub fn half_space(normal: Vec3) -> Self {
        Self::HalfSpace { normal: Precise::new(normal).direction().rounded() }
    }

    /// The convex hull of a point cloud; see [`Hull::new`].
    pub fn hull(points: &[Vec3]) -> Result<Self, Error> {
        Ok(Self::Hull(Arc::new(Hull::new(points)?)))
    }

    /// The radius of a sphere, capsule or cylinder.
    pub fn radius(&self) -> Option<f32> {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } | Self::Cylinder { radius, .. } => {
                Some(radius)
            }
            _ => None,
        }
    }

    /// The full height of a capsule or cylinder.
    pub fn height(&self) -> Option<f32> {
        match *self {
            Self::Capsule { half_length, radius } => Some(2.0 * (half_length + radius)),
            Self::Cylinder { half_height, .. } => Some(2.0 * half_height),
            _ => None,
        }
    }

    /// The full sizes of a cuboid.
    pub fn size(&self) -> Option<Vec3> {
        if let Self::Cuboid { half_extents } = *self { Some(half_extents * 2.0) } else { None }
    }

    /// The polyhedron of a hull.
    pub fn as_hull(&self) -> Option<&Hull> {
        if let Self::Hull(hull) = self { Some(hull) } else { None }
    }
}

impl From<Compound<D3, Self>> for Geometry {
    fn from(compound: Compound<D3, Self>) -> Self {
        Self::Compound(Arc::new(compound))
    }
}

impl Default for Geometry {
    fn default() -> Self {
        Self::sphere(0.5)
    }
}

impl StateHash for Geometry {
    fn hash_state(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Sphere { radius } => hasher.records(&[0.0, radius]),
            Self::Capsule { half_length, radius } => hasher.records(&[1.0, half_length, radius]),
            Self::Cuboid { half_extents: Vec3 { x, y, z } } => hasher.records(&[2.0, x, y, z]),
            Self::Cylinder { half_height, radius } => hasher.records(&[3.0, half_height, radius]),
            Self::HalfSpace { normal: Vec3 { x, y, z } } => hasher.records(&[4.0, x, y, z]),
            Self::Smooth(ref smooth) => smooth.hash_state(hasher),
            Self::Hull(ref hull) => hasher.number(hull.hash),
            Self::Compound(ref compound) => hasher.number(compound.hash),
            Self::Mesh(ref surface) => surface.hash_state(hasher),
            Self::HeightField(ref surface) => surface.hash_state(hasher),
            Self::Voxels(ref surface) => surface.hash_state(hasher),
        }
    }
}

fn check_size(argument: &str, value: f32, most: f32) -> Result<(), Error> {
    if value > 0.0 && value <= most {
        return Ok(());
    }
    Err(invalid(argument, value, format_args!("above 0 and at most {most}")))
}

impl crate::Geometry<D3> for Geometry {
    fn validate(&self) -> Result<(), Error> {
        match *self {
            Self::Sphere { radius } => check_size("a sphere's radius", radius, MAX_EXTENT),
            Self::Capsule { half_length, radius } => {
                check_size("a capsule's radius", radius, MAX_EXTENT)?;
                if half_length >= 0.0 && half_length + radius <= MAX_EXTENT {
                    return Ok(());
                }
                let allowed = format_args!("from twice its radius of {radius} to {}", 2.0 * MAX_EXTENT);
                Err(invalid("a capsule's height", 2.0 * (half_length + radius), allowed))
            }
            Self::Cuboid { half_extents } => {
                check_size("a cuboid's x size", 2.0 * half_extents.x, 2.0 * MAX_EXTENT)?;
                check_size("a cuboid's y size", 2.0 * half_extents.y, 2.0 * MAX_EXTENT)?;
                check_size("a cuboid's z size", 2.0 * half_extents.z, 2.0 * MAX_EXTENT)
            }
            Self::Cylinder { half_height, radius } => {
                check_size("a cylinder's radius", radius, MAX_EXTENT)?;
                check_size("a cylinder's height", 2.0 * half_height, 2.0 * MAX_EXTENT)
            }
            Self::HalfSpace { normal } if (normal.length() - 1.0).abs() < 1e-5 => Ok(()),
            Self::HalfSpace { normal: Vec3 { x, y, z } } => {
                Err(invalid("a half-space's normal", format_args!("({x}, {y}, {z})"), "a finite direction"))
            }
            Self::Smooth(ref smooth) => smooth.check(),
            Self::HeightField(ref grid) if grid.kind() != GridKind::Surface => {
                Err(invalid("a height field", "of 2D", "of 3D"))
            }
            Self::Compound(ref compound) => compound.check(),
            Self::Hull(_) | Self::Mesh(_) | Self::HeightField(_) | Self::Voxels(_) => Ok(()),
        }
    }

    #[inline]
    fn class(&self) -> Class {
        match self {
            Self::HalfSpace { .. } => Class::HalfSpace,
            Self::Mesh(_) | Self::HeightField(_) | Self::Voxels(_) => Class::Composite,
            Self::Compound(_) => Class::Compound,
            _ => Class::Convex,
        }
    }

    fn can_be_dynamic(&self) -> bool {
        self.class().is_solid()
    }

    fn as_dynamic(&self) -> Option<Self> {
        if let Self::Voxels(cells) = self { Some(Compound::of_cells(cells.clone()).into()) } else { None }
    }

    fn of_box(half_extents: Vec3) -> Self {
        Self::Cuboid { half_extents }
    }

    fn of_cells(cells: Voxels) -> Self {
        if cells.breakage().is_some() { Compound::of_cells(cells).into() } else { Self::Voxels(cells) }
    }

    #[inline]
    fn centroid(&self) -> Vec3 {
        match self {
            Self::Hull(hull) => hull.mass.center,
            Self::Smooth(smooth) => smooth.mass.center,
            Self::Compound(compound) => compound.mass.center,
            _ => Vec3::zero(),
        }
    }

    fn mass_properties(&self) -> MassProperties<D3> {
        match *self {
            Self::Sphere { radius } => mass::capsule(0.0, radius),
            Self::Capsule { half_length, radius } => mass::capsule(half_length, radius),
            Self::Cuboid { half_extents } => mass::cuboid(half_extents),
            Self::Cylinder { half_height, radius } => mass::cylinder(half_height, radius),
            Self::Hull(ref hull) => hull.mass,
            Self::Smooth(ref smooth) => smooth.mass,
            Self::Compound(ref compound) => compound.mass,
            _ => mass::centered(0.0, Vec3::zero()),
        }
    }

    fn extent(&self) -> Extent<D3> {
        let centered = |half_extents, radius, [inner_radius, outer_radius]: [f32; 2], curved| Extent {
            core: Aabb::around(Vec3::zero(), half_extents),
            radius,
            outer_radius,
            inner_radius,
            curved,
        };
        match *self {
            Self::Sphere { radius } => centered(Vec3::zero(), radius, [radius; 2], true),
            Self::Capsule { half_length, radius } => {
                centered(Vec3::new(0.0, half_length, 0.0), radius, [radius, half_length + radius], true)
            }
            Self::Cuboid { half_extents: half } => centered(half, 0.0, [half.least(), half.length()], false),
            Self::Cylinder { half_height, radius } => {
                let radii = [radius.at_most(half_height), Vec3::new(radius, half_height, 0.0).length()];
                centered(Vec3::new(radius, half_height, radius), 0.0, radii, true)
            }
            Self::Hull(ref hull) => hull.extent,
            Self::Smooth(ref smooth) => smooth.extent,
            Self::Compound(ref compound) => compound.extent,
            Self::Mesh(ref surface) => surface.extent(),
            Self::HeightField(ref surface) => surface.extent(),
            Self::Voxels(ref surface) => surface.extent(),
            Self::HalfSpace { .. } => {
                let half = half_space_bounds::<D3>().max;
                centered(half, 0.0, [0.0, half.length()], false)
            }
        }
    }

    fn bounds(&self, rotation: Quat) -> Aabb<D3> {
        let centered = |half_extents| Aabb::around(Vec3::zero(), half_extents);
        match *self {
            Self::Sphere { radius } => centered(Vec3::uniform(radius)),
            Self::Capsule { half_length, radius } => {
                centered(rotation.matrix().y.magnitudes() * half_length).grown(radius)
            }
            Self::Cuboid { half_extents } => centered(rotation.rotate_extents(half_extents)),
            Self::Cylinder { half_height, radius } => {
                let axes = rotation.matrix();
                let disc = axes.x.zip(axes.z, |x, z| (x * x + z * z).sqrt());
                centered(axes.y.magnitudes() * half_height + disc * radius)
            }
            Self::Hull(ref hull) => {
                let axes = rotation.matrix();
                let corners = hull.vertices().iter().map(|&vertex| Aabb::point(axes.apply(vertex)));
                corners.fold(Aabb::empty(), Aabb::union)
            }
            Self::Smooth(ref smooth) => smooth.bounds(rotation),
            Self::Compound(ref compound) => compound.bounds(rotation),
            Self::HalfSpace { .. } => half_space_bounds(),
            Self::Mesh(ref surface) => surface.bounds().posed(Pose { position: Vec3::zero(), rotation }),
            Self::HeightField(ref surface) => {
                Surface::bounds(surface).posed(Pose { position: Vec3::zero(), rotation })
            }
            Self::Voxels(ref surface) => surface.bounds().posed(Pose { position: Vec3::zero(), rotation }),
        }
    }

    fn scaled(&self, factors: Vec3) -> Result<Self, Error> {
        let sizes @ Vec3 { x, y, z } = factors.magnitudes();
        for size in [x, y, z] {
            check_range("the size of a scale factor", size, f32::MIN_POSITIVE, f32::MAX)?;
        }
        let is_even = x == y && x == z;
        let scaled = match *self {
            Self::Sphere { radius } if is_even => Self::sphere(radius * x),
            Self::Capsule { half_length, radius } if is_even => {
                Self::Capsule { half_length: half_length * x, radius: radius * x }
            }
            Self::Cuboid { half_extents } => Self::Cuboid { half_extents: half_extents.times(sizes) },
            Self::Cylinder { half_height, radius } if x == z => {
                Self::Cylinder { half_height: half_height * y, radius: radius * x }
            }
            Self::Smooth(ref smooth) if is_even || self.base() == Base::Terrain => smooth.scaled(factors)?,
            Self::Sphere { .. } | Self::Capsule { .. } | Self::Cylinder { .. } | Self::Smooth(_) => {
                Smooth::new(self.base(), 0.0).scaled(factors)?
            }
            Self::Hull(ref hull) => Self::Hull(Arc::new(hull.scaled(factors)?)),
            Self::Mesh(ref mesh) => Self::Mesh(mesh.scaled(factors)?),
            Self::Compound(ref compound) => compound.scaled(factors, Self::hull)?.into(),
            Self::HeightField(ref field) => {
                Self::HeightField(field.scaled([factors.x, factors.z, factors.y])?)
            }
            Self::Voxels(ref voxels) if is_even && factors == sizes => Self::Voxels(voxels.scaled(x)?),
            Self::Voxels(_) => {
                return Err(invalid(
                    "a voxel grid's scale",
                    format_args!("({}, {}, {})", factors.x, factors.y, factors.z),
                    "above 0 and the same on each axis",
                ));
            }
            Self::HalfSpace { normal } => {
                Self::half_space(normal.zip(factors, |value, factor| value / factor))
            }
        };
        scaled.validate().map(|()| scaled)
    }

    fn shared_memory(&self) -> Option<(usize, usize)> {
        match self {
            Self::Hull(hull) => Some((Arc::as_ptr(hull).addr(), hull.bytes())),
            Self::Smooth(smooth) => Some((Arc::as_ptr(smooth).addr(), smooth.bytes())),
            Self::Mesh(mesh) => Some(mesh.shared_memory()),
            Self::Compound(compound) => Some(compound.shared_memory()),
            Self::HeightField(field) => Some(field.shared_memory()),
            Self::Voxels(voxels) => Some(voxels.shared_memory()),
            _ => None,
        }
    }

    #[inline]
    fn convex(&self) -> Option<Convex<'_, D3>> {
        let (core, radius) = match *self {
            Self::Sphere { radius } => (Core::Point, radius),
            Self::Capsule { half_length, radius } => {
                (Core::Segment([Vec3::new(0.0, -half_length, 0.0), Vec3::new(0.0, half_length, 0.0)]), radius)
            }
            Self::Cuboid { half_extents } => (Core::Box(half_extents), 0.0),
            Self::Cylinder { half_height, radius } => (Core::Cylinder { half_height, radius }, 0.0),
            Self::Hull(ref hull) => (Core::Points(hull.vertices()), 0.0),
            Self::Smooth(ref smooth) => return Some(smooth.convex()),
            _ => return None,
        };
        Some(Convex { core, radius })
    }

    #[inline]
    fn compound(&self) -> Option<&Compound<D3, Self>> {
        if let Self::Compound(compound) = self { Some(compound) } else { None }
    }

    #[inline]
    fn plane_normal(&self) -> Option<Vec3> {
        if let Self::HalfSpace { normal } = *self { Some(normal) } else { None }
    }

    fn visit_parts(&self, start: Aabb<D3>, translation: Vec3, visit: &mut dyn FnMut(Part<'_, D3>) -> f32) {
        match *self {
            Self::Mesh(ref surface) => surface.visit_parts(start, translation, visit),
            Self::HeightField(ref surface) => surface.visit_parts(start, translation, visit),
            Self::Voxels(ref surface) => surface.visit_parts(start, translation, visit),
            _ => {}
        }
    }

    #[inline]
    fn part_at(&self, point: Vec3) -> Option<u32> {
        self.compound().map_or_else(|| self.voxels()?.part_at(point), |compound| compound.part_at(point))
    }

    #[inline]
    fn voxels(&self) -> Option<&Voxels> {
        if let Self::Voxels(voxels) = self { Some(voxels) } else { self.compound()?.cells() }
    }

    fn voxels_mut(&mut self) -> Option<&mut Voxels> {
        if let Self::Voxels(voxels) = self { Some(voxels) } else { None }
    }

    #[inline]
    fn grid(&self) -> Option<&Grid> {
        if let Self::HeightField(grid) = self { Some(grid) } else { None }
    }

    fn grid_mut(&mut self) -> Option<&mut Grid> {
        if let Self::HeightField(grid) = self { Some(grid) } else { None }
    }

    fn material_index(&self, part: u32) -> u32 {
        match self {
            Self::Mesh(mesh) => mesh.material_index(part),
            Self::HeightField(grid) => grid.material_of(part as usize / 2),
            _ => 0,
        }
    }

    fn material_count(&self) -> u32 {
        if self.grid().is_some() {
            return Grid::MATERIAL + 1;
        }
        let greatest = self.as_mesh().and_then(|mesh| mesh.materials()?.iter().max());
        greatest.map_or(0, |&index| index.into()) + u32::from(self.class() == Class::Composite)
    }

    fn ray(&self, origin: Vec3, translation: Vec3, max_fraction: f32) -> Option<RayHit<D3>> {
        let ray = ray::Ray::new(origin, translation);
        let span = match *self {
            Self::Sphere { radius } => ray.through_sphere(0.0, radius),
            Self::Capsule { half_length, radius } => ray.through_capsule(half_length, radius),
            Self::Cuboid { half_extents } => ray.through_cuboid(half_extents),
            Self::Cylinder { half_height, radius } => ray.through_cylinder(half_height, radius),
            Self::Hull(ref hull) => ray.through_hull(hull),
            Self::Smooth(ref smooth) => {
                ray.through_convex(smooth.convex(), smooth.extent.core.grown(smooth.radius()))
            }
            Self::HalfSpace { normal } => ray.behind(normal, 0.0),
            Self::Mesh(ref surface) => return surface.ray(origin, translation, max_fraction),
            Self::HeightField(ref surface) => return surface.ray(origin, translation, max_fraction),
            Self::Compound(ref compound) => return compound.ray(origin, translation, max_fraction),
            Self::Voxels(ref voxels) if voxels.encloses(origin) => return None,
            Self::Voxels(ref surface) => return surface.ray(origin, translation, max_fraction),
        };
        span.hit(max_fraction)
    }

    fn ray_at_backs(&self, origin: Vec3, translation: Vec3, max_fraction: f32) -> Option<RayHit<D3>> {
        match self {
            Self::Mesh(surface) => Backs(surface).ray(origin, translation, max_fraction),
            Self::HeightField(surface) => Backs(surface).ray(origin, translation, max_fraction),
            _ => None,
        }
    }

    fn visit_lines(&self, visit: &mut dyn FnMut([Vec3; 2])) {
        outline::visit_lines(self, visit);
    }

    fn visit_triangles(&self, visit: &mut dyn FnMut([Vec3; 3])) {
        outline::visit_triangles(self, visit);
    }
}
