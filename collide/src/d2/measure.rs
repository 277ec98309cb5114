//! What a 2D geometry says about itself.

use std::f32::consts::PI;
use std::sync::Arc;

use rockslide_core::error::invalid;
use rockslide_core::{Aabb, D2, Error, Pose, Rot2, Rotation, Vec2, Vector};

use super::links::{Links, with_links};
use super::outline::{Outline, bounds_of};
use super::ray::Ray;
use super::tiles::Tiles;
use super::{Geometry, MAX_VERTICES};
use crate::geometry::half_space_bounds;
use crate::{Class, Compound, Convex, Core, Extent, Grid, GridKind, MassProperties, Part, RayHit};

/// Half the length of the line that stands for a half-space.
const LINE_REACH: f32 = 1e4;

impl crate::Geometry<D2> for Geometry {
    fn validate(&self) -> Result<(), Error> {
        self.check()
    }

    #[inline]
    fn class(&self) -> Class {
        match self {
            Self::Chain { .. } | Self::Grid { .. } => Class::Composite,
            Self::Compound { .. } => Class::Compound,
            Self::HalfSpace { .. } => Class::HalfSpace,
            _ => Class::Convex,
        }
    }

    fn can_be_dynamic(&self) -> bool {
        !matches!(self, Self::Grid { .. } | Self::HalfSpace { .. })
    }

    fn of_box(half_extents: Vec2) -> Self {
        Self::Rectangle { half_extents, radius: 0.0 }
    }

    fn of_cells(cells: crate::Voxels) -> Self {
        Compound::of_cells(cells).into()
    }

    #[inline]
    fn centroid(&self) -> Vec2 {
        match self {
            Self::Circle { .. } | Self::Rectangle { .. } | Self::Capsule { .. } => Vec2::zero(),
            Self::Polygon { polygon, radius: 0.0 } => polygon.centroid,
            _ => self.mass_properties().center,
        }
    }

    fn mass_properties(&self) -> MassProperties<D2> {
        let centered = |volume, unit_inertia| MassProperties { volume, center: Vec2::zero(), unit_inertia };
        match *self {
            Self::Circle { radius, .. } => centered(PI * radius * radius, 0.5 * radius * radius),
            Self::Rectangle { half_extents: half, radius: 0.0 } => {
                centered(4.0 * half.x * half.y, half.length_squared() / 3.0)
            }
            // Symmetry puts the centroid exactly at the origin, which the general sum would miss by rounding.
            Self::Rectangle { radius, .. } | Self::Capsule { radius, .. } => {
                MassProperties { center: Vec2::zero(), ..Outline::of(self).mass_properties(radius) }
            }
            Self::Compound { ref compound, .. } => compound.mass,
            _ => Outline::of(self).mass_properties(self.radius()),
        }
    }

    fn extent(&self) -> Extent<D2> {
        let boxed = |core: Aabb<D2>, inner_radius| {
            let outer_radius = core.half_extents().length();
            Extent { core, radius: 0.0, outer_radius, inner_radius, curved: false }
        };
        let sharp = match self {
            &Self::Rectangle { half_extents: half, .. } => {
                boxed(Aabb::around(Vec2::zero(), half), half.least())
            }
            &Self::Circle { half_extents, .. } | &Self::Capsule { half_extents, .. } => {
                boxed(Aabb::around(Vec2::zero(), half_extents), 0.0)
            }
            Self::Polygon { polygon, radius: 0.0 } => polygon.extent,
            Self::Polygon { polygon, radius } => {
                Extent { inner_radius: Outline::of(self).centroid_depth(*radius), ..polygon.extent }
            }
            Self::Compound { compound, .. } => return compound.extent,
            Self::Chain { chain, .. } => boxed(chain.bounds, 0.0),
            Self::Grid { grid, .. } => boxed(grid.bounds(), 0.0),
            Self::HalfSpace { .. } => boxed(half_space_bounds(), 0.0),
            _ => Outline::of(self).extent(),
        };
        let radius = self.radius();
        Extent {
            core: sharp.core,
            radius,
            outer_radius: sharp.outer_radius + radius,
            inner_radius: sharp.inner_radius + radius,
            curved: radius > 0.0,
        }
    }

    #[inline]
    fn bounds(&self, rotation: Rot2) -> Aabb<D2> {
        let around = |points: &[Vec2]| bounds_of(points.iter().map(|&point| rotation.rotate(point)));
        let core = match self {
            Self::Circle { half_extents, .. }
            | Self::Rectangle { half_extents, .. }
            | Self::Capsule { half_extents, .. } => {
                Aabb::around(Vec2::zero(), rotation.rotate_extents(*half_extents))
            }
            Self::Segment { ends, .. } => around(ends),
            Self::Polygon { polygon, .. } => around(polygon.vertices()),
            Self::Chain { chain, .. } => chain.bounds.posed(Pose { position: Vec2::zero(), rotation }),
            Self::Grid { grid, .. } => grid.bounds::<D2>().posed(Pose { position: Vec2::zero(), rotation }),
            Self::Compound { compound, .. } => compound.bounds(rotation),
            Self::HalfSpace { .. } => half_space_bounds(),
        };
        core.grown(self.radius())
    }

    fn scaled(&self, factors: Vec2) -> Result<Self, Error> {
        let sizes = factors.magnitudes();
        if !(sizes.x > 0.0 && sizes.y > 0.0 && sizes.greatest().is_finite()) {
            return Err(invalid(
                "the scale",
                format!("({:?}, {:?})", factors.x, factors.y),
                "finite and not 0 on each axis",
            ));
        }
        if self.radius() != 0.0 && sizes.x != sizes.y {
            // A curve stays round only under equal factors.
            let mut points = Vec::new();
            self.visit_lines(&mut |[from, _]| points.push(from.times(factors)));
            let kept: Vec<_> = points.iter().copied().step_by(points.len().div_ceil(MAX_VERTICES)).collect();
            return Self::polygon(&kept);
        }
        let radius = self.radius() * sizes.x;
        let scaled = match self {
            Self::Circle { .. } => Self::circle(radius),
            Self::Rectangle { half_extents, .. } => {
                Self::Rectangle { half_extents: half_extents.times(sizes), radius }
            }
            Self::Capsule { half_extents, .. } => {
                Self::Capsule { half_extents: half_extents.times(sizes), radius }
            }
            Self::Grid { grid, .. } if grid.kind() == GridKind::Tiles => {
                grid.scaled([factors.x, factors.y, 1.0])?.into()
            }
            Self::Grid { grid, .. } => grid.scaled([factors.x, factors.x, factors.y])?.into(),
            Self::HalfSpace { normal, .. } => {
                Self::half_space(normal.zip(factors, |own, factor| own / factor))
            }
            Self::Segment { ends, .. } => Self::Segment { ends: ends.map(|end| end.times(factors)), radius },
            Self::Polygon { polygon, .. } => {
                let vertices: Vec<_> =
                    polygon.vertices().iter().map(|vertex| vertex.times(factors)).collect();
                Self::polygon(&vertices)?.rounded(radius)
            }
            Self::Compound { compound, .. } => compound.scaled(factors, Self::polygon)?.into(),
            Self::Chain { chain, .. } => chain.scaled(factors)?.into(),
        };
        scaled.check().map(|()| scaled)
    }

    fn shared_memory(&self) -> Option<(usize, usize)> {
        match self {
            Self::Polygon { polygon, .. } => Some((Arc::as_ptr(polygon).addr(), polygon.bytes())),
            Self::Compound { compound, .. } => Some(compound.shared_memory()),
            Self::Grid { grid, .. } => Some(grid.shared_memory()),
            Self::Chain { chain, .. } => Some((Arc::as_ptr(chain).addr(), chain.memory())),
            _ => None,
        }
    }

    #[inline]
    fn convex(&self) -> Option<Convex<'_, D2>> {
        let core = match self {
            Self::Circle { .. } => Core::Point,
            Self::Rectangle { half_extents, .. } => Core::Box(*half_extents),
            Self::Capsule { half_extents, .. } => Core::Segment([-*half_extents, *half_extents]),
            Self::Segment { ends, .. } => Core::Segment(*ends),
            Self::Polygon { polygon, .. } => Core::Points(polygon.vertices()),
            Self::Chain { .. } | Self::Grid { .. } | Self::HalfSpace { .. } | Self::Compound { .. } => {
                return None;
            }
        };
        Some(Convex { core, radius: self.radius() })
    }

    #[inline]
    fn compound(&self) -> Option<&Compound<D2, Self>> {
        if let Self::Compound { compound, .. } = self { Some(compound) } else { None }
    }

    #[inline]
    fn plane_normal(&self) -> Option<Vec2> {
        if let Self::HalfSpace { normal, .. } = *self { Some(normal) } else { None }
    }

    fn visit_parts(&self, start: Aabb<D2>, translation: Vec2, visit: &mut dyn FnMut(Part<'_, D2>) -> f32) {
        with_links!(
            self,
            |links| links.visit_links(start, translation, |index| {
                let convex = Convex { core: Core::Segment(links.link(index)), radius: 0.0 };
                visit(Part { index, convex, front: links.normal(index) })
            }),
            ()
        );
    }

    #[inline]
    fn part_at(&self, point: Vec2) -> Option<u32> {
        if let Some(compound) = self.compound() {
            return compound.part_at(point);
        }
        Tiles(self.grid().filter(|grid| grid.kind() == GridKind::Tiles)?).part_at(point)
    }

    #[inline]
    fn is_ledge(&self, part: u32) -> bool {
        self.grid().is_some_and(|grid| grid.kind() == GridKind::Tiles && Tiles(grid).is_ledge(part))
    }

    #[inline]
    fn grid(&self) -> Option<&Grid> {
        if let Self::Grid { grid, .. } = self { Some(grid) } else { None }
    }

    fn grid_mut(&mut self) -> Option<&mut Grid> {
        if let Self::Grid { grid, .. } = self { Some(grid) } else { None }
    }

    fn material_index(&self, part: u32) -> u32 {
        self.grid().map_or(part, |grid| {
            grid.material_of(part as usize / if grid.kind() == GridKind::Tiles { 8 } else { 1 })
        })
    }

    fn material_count(&self) -> u32 {
        match self {
            Self::Chain { chain, .. } => chain.link_count(),
            Self::Grid { .. } => Grid::MATERIAL + 1,
            _ => 0,
        }
    }

    fn ray(&self, origin: Vec2, translation: Vec2, max_fraction: f32) -> Option<RayHit<D2>> {
        let ray = Ray::new(origin, translation, max_fraction)?;
        match *self {
            Self::Circle { radius, .. } => ray.against_circle(radius),
            Self::Rectangle { half_extents, radius: 0.0 } => ray.against_rectangle(half_extents),
            Self::Compound { ref compound, .. } => compound.ray(origin, translation, max_fraction),
            Self::HalfSpace { normal, .. } => ray.against_half_space(normal),
            _ => with_links!(
                self,
                |links| ray.against_links(links, false),
                ray.against_outline(&Outline::of(self), self.radius())
            ),
        }
    }

    fn ray_at_backs(&self, origin: Vec2, translation: Vec2, max_fraction: f32) -> Option<RayHit<D2>> {
        let ray = Ray::new(origin, translation, max_fraction)?;
        with_links!(self, |links| ray.against_links(links, true), None)
    }

    fn visit_lines(&self, visit: &mut dyn FnMut([Vec2; 2])) {
        match *self {
            Self::Chain { ref chain, .. } => {
                (0..chain.link_count()).for_each(|index| visit(chain.link(index)))
            }
            Self::Grid { ref grid, .. } => self.visit_parts(grid.bounds(), Vec2::zero(), &mut |part| {
                if let Core::Segment(ends) = part.convex.core {
                    visit(ends);
                }
                1.0
            }),
            Self::Compound { ref compound, .. } => compound.visit_lines(visit),
            Self::HalfSpace { normal, .. } => {
                visit([normal.right() * LINE_REACH, normal.left() * LINE_REACH]);
                visit([Vec2::zero(), normal]);
            }
            _ => Outline::of(self).visit_boundary(self.radius(), visit),
        }
    }

    fn visit_triangles(&self, visit: &mut dyn FnMut([Vec2; 3])) {
        if let Some(compound) = self.compound() {
            return compound.visit_triangles(visit);
        }
        let mut apex = None;
        Outline::of(self).visit_boundary(self.radius(), &mut |[from, to]| {
            let apex = *apex.get_or_insert(from);
            if from != apex && to != apex {
                visit([apex, from, to]);
            }
        });
    }
}
