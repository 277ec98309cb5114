//! The particles in a region, and the first in the way of a cast.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::{contains, distance, sweep_at_convex};
use rockslide_collide::{Convex, Core, Geometry};
use rockslide_core::{Dim, Error, Pose, Position, Rotation, Vector, tuning};
use rockslide_solver::Placement;

use super::FluidId;
use super::store::Fluid;
use crate::check;
use crate::query::{Cast, Form, Probe, QueryFilter, Region};
use crate::rigid::{Rigid, checked_placement};
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::systems::SystemsView;

/// A checked geometry at a place in the world.
pub(super) struct Volume<'a, D: Space> {
    pub geometry: &'a D::Geometry,
    pub placement: Placement<D>,
}

impl<'a, D: Space> Volume<'a, D> {
    pub fn new(geometry: &'a D::Geometry, placement: Placement<D>) -> Result<Self, Error> {
        geometry.validate()?;
        Ok(Self { geometry, placement: checked_placement(placement)? })
    }

    pub fn of_shape(rigid: &'a Rigid<D>, shape: ShapeSlot) -> Self {
        let origin = rigid.placement(rigid.collider(shape).body).position;
        let Pose { position, rotation } = rigid.shape_pose_from(origin, shape);
        Self {
            geometry: &rigid.collider(shape).geometry,
            placement: Placement { position: origin.moved(position), rotation },
        }
    }

    pub fn bounds(&self) -> WorldBox<D> {
        WorldBox::at(self.placement.position, self.geometry.bounds(self.placement.rotation))
    }

    /// Visits the particles whose centres are in it, in no set order.
    pub fn visit(&self, fluid: &Fluid<D>, visit: &mut dyn FnMut(usize)) {
        let Placement { position, rotation } = self.placement;
        fluid.visit_within(self.bounds(), &mut |index| {
            if contains(self.geometry, rotation.unrotate(fluid.positions[index] - position)) {
                visit(index);
            }
        });
    }
}

/// Where a cast meets a particle.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct FluidHit<D: Dim> {
    pub fluid: FluidId,
    pub particle: usize,
    pub fraction: f32,
    pub distance: f32,
    pub point: Position<D>,
    pub normal: D::Vector<f32>,
}

/// The share of a ray before it enters a ball, and the normal there. It is in `f64`, since the ray may be long.
fn ray_at_ball<D: Space>(
    cast: &Cast<'_, D>,
    center: Position<D>,
    radius: f32,
) -> Option<(f32, D::Vector<f32>)> {
    let to_center = |axis: usize| center.axis(axis) - cast.start.position.axis(axis);
    let way = |axis: usize| f64::from(cast.translation.axis(axis));
    let sum = |term: &dyn Fn(usize) -> f64| (0..D::AXES).map(term).sum::<f64>();
    let (squared_way, squared_radius) =
        (sum(&|axis| way(axis) * way(axis)), f64::from(radius) * f64::from(radius));
    if sum(&|axis| to_center(axis) * to_center(axis)) < squared_radius {
        return cast.solid.then_some((0.0, Vector::zero()));
    }
    let nearest = sum(&|axis| to_center(axis) * way(axis)) / squared_way;
    let miss = |axis: usize| way(axis) * nearest - to_center(axis);
    let fraction = nearest - ((squared_radius - sum(&|axis| miss(axis) * miss(axis))) / squared_way).sqrt();
    let normal = |axis: usize| ((way(axis) * fraction - to_center(axis)) / f64::from(radius)) as f32;
    (0.0..=1.0).contains(&fraction).then(|| (fraction as f32, Vector::from_axes(normal)))
}

impl<D: Space> SystemsView<'_, D> {
    /// Visits the fluids near some bounds that a filter sees, in no set order.
    fn visit_fluids(
        self,
        bounds: WorldBox<D>,
        filter: &QueryFilter,
        visit: &mut dyn FnMut(FluidId, &Fluid<D>),
    ) {
        let fluids = &self.systems.fluids;
        fluids.visit_near(bounds, Tiers::ALL, &mut |slot, fluid| {
            if filter.only.is_none() && filter.sees(&fluid.props.filter) {
                visit(FluidId(fluids.ids.handle(slot)), fluid);
            }
        });
    }

    /// Visits the particles whose centres are in a region, in no set order.
    pub fn fluid_overlaps(
        self,
        region: &Region<'_, D>,
        filter: &QueryFilter,
        visit: &mut dyn FnMut(FluidId, usize),
    ) -> Result<(), Error> {
        let probe = region.probe()?;
        let Placement { position: origin, rotation } = probe.placement;
        let holds = |point: Position<D>| match *region {
            Region::Box([low, high]) => super::store::widened([low, high], point) == [low, high],
            Region::Posed(..) => {
                let at = Pose { position: rotation.unrotate(point - origin), ..Pose::identity() };
                distance(probe.convex, Convex::ball(0.0), at).distance <= 0.0
            }
        };
        let bounds = if let Region::Box(corners) = *region {
            WorldBox::between(corners)
        } else {
            probe.world_bounds(0.0)
        };
        self.visit_fluids(bounds, filter, &mut |id, fluid| {
            fluid.visit_within(bounds, &mut |index| {
                if holds(fluid.positions[index]) {
                    visit(id, index);
                }
            });
        });
        Ok(())
    }

    /// The first particle in the way of a ray or a sweep. Ties go to the lower id and index.
    pub fn cast_at_fluids(
        self,
        cast: &Cast<'_, D>,
        filter: &QueryFilter,
    ) -> Result<Option<FluidHit<D>>, Error> {
        let (probe, way, slop) =
            (Probe::new(cast.form, cast.start)?, cast.translation, self.rigid.settings().margins().slop);
        check::length("translation", way, tuning::MAX_CAST)?;
        let (origin, pose) =
            (probe.placement.position, Pose { rotation: probe.placement.rotation, ..Pose::identity() });
        let (path, mut first) = (probe.world_bounds(slop).swept(way), None::<FluidHit<D>>);
        self.visit_fluids(path, filter, &mut |id, fluid| {
            let radius = 0.5 * fluid.props.spacing;
            fluid.visit_within(path.grown(radius), &mut |particle| {
                let center = fluid.positions[particle];
                let hit = if let Form::Point = cast.form {
                    ray_at_ball(cast, center, radius)
                } else {
                    let ball = Convex { core: Core::Segment([center - origin; 2]), radius };
                    let hit = sweep_at_convex(ball, probe.convex, pose, way, slop);
                    hit.map(|hit| (hit.fraction, hit.normal))
                        .filter(|hit| cast.solid || hit.1.length_squared() > 0.0)
                };
                if let Some((fraction, normal)) = hit
                    && first.is_none_or(|first| {
                        (fraction, id, particle) < (first.fraction, first.fluid, first.particle)
                    })
                {
                    let (distance, point) =
                        (fraction * check::length_of(way) as f32, center.moved(normal * radius));
                    first = Some(FluidHit { fluid: id, particle, fraction, distance, point, normal });
                }
            });
        });
        Ok(first)
    }
}
