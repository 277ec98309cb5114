//! Filling a geometry with a lattice of particles, around all that is there already.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::{contains, overlaps};
use rockslide_collide::{Convex, Geometry, GridKind};
use rockslide_core::error::{invalid, limit};
use rockslide_core::{Error, Lanes, Pose, Position, Random, Rotation, Vector, tuning};
use rockslide_solver::Placement;

use super::query::Volume;
use super::store::{Fluid, time_of};
use super::tuning::{FILL_CLEARANCE, FILL_GAP, FILL_JITTER, FILL_OVERHANG, FILL_SAMPLES, MAX_FILL_SITES};
use super::{FluidScratch, FluidSlot, Fluids, Particle};
use crate::check;
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::systems::soft::{SoftBodies, SoftBodySlot};

/// Whether a ball meets a shape, or is under it if that is a height field.
pub(super) fn is_blocked_by<D: Space>(
    rigid: &Rigid<D>,
    shape: ShapeSlot,
    center: Position<D>,
    radius: f32,
) -> bool {
    let geometry = &rigid.collider(shape).geometry;
    let position = rigid.shape_pose_from(center, shape).unapply(Vector::zero());
    let is_under = || {
        let rise = (geometry.extent().core.max.axis(1) - position.axis(1)).at_least(0.0) + radius;
        geometry.ray_at_backs(position, D::Vector::<f32>::unit(1) * rise, 1.0).is_some()
    };
    contains(geometry, position)
        || overlaps(geometry, Convex::ball(radius), Pose { position, ..Pose::identity() }, 0.0)
        || geometry.grid().is_some_and(|grid| grid.kind() != GridKind::Tiles) && is_under()
}

impl<D: Space> Fluid<D> {
    /// The shift of a lattice with some layers around a middle, along the flow of a tap, that lines it up with the newest
    /// particle there. Without it, each layer would wait for the next step, and leave a gap.
    fn shift_to_stream(
        &self,
        volume: &Volume<'_, D>,
        like: &Particle<D>,
        middle: D::Vector<f32>,
        layers: [usize; 3],
    ) -> D::Vector<f32> {
        let (Placement { position, rotation }, spacing) = (volume.placement, self.props.spacing);
        let (flow, mut newest) = (rotation.unrotate(like.velocity), None);
        if flow.length_squared() > 0.0 {
            self.visit_within(volume.bounds().grown(spacing), &mut |index| newest = newest.max(Some(index)));
        }
        let Some(newest) = newest else { return Vector::zero() };
        let axis =
            (0..D::AXES).max_by(|&a, &b| flow.axis(a).abs().total_cmp(&flow.axis(b).abs())).unwrap_or(0);
        let offset = rotation.unrotate(self.positions[newest] - position) - middle;
        let layer = offset.axis(axis) / spacing + 0.5 * (layers[axis] - 1) as f32;
        D::Vector::<f32>::unit(axis) * ((layer - layer.round()) * spacing)
    }
}

impl<D: Space> Fluids<D> {
    pub(super) fn fill(
        &mut self,
        (rigid, soft): (&Rigid<D>, &SoftBodies<D>),
        slot: FluidSlot,
        volume: &Volume<'_, D>,
        like: &Particle<D>,
        scratch: &mut FluidScratch<D>,
    ) -> Result<(), Error> {
        let (fluid, geometry) = (&self.slots.all[slot], volume.geometry);
        let (spacing, bounds) = (fluid.props.spacing, geometry.bounds(Rotation::IDENTITY));
        Particle { position: volume.placement.position, ..*like }.validate()?;
        let content = geometry.mass_properties().volume;
        if !geometry.class().is_solid() || content == 0.0 {
            return Err(invalid(
                "the geometry to fill",
                "a line, a surface or a half-space",
                "a bounded solid",
            ));
        }
        volume
            .bounds()
            .corners()
            .into_iter()
            .try_for_each(|corner| check::position("a corner of the fill", corner))?;
        let layers = |axis: usize| {
            (2.0 * bounds.half_extents().axis(axis) / spacing + FILL_OVERHANG).floor().at_least(1.0)
        };
        let sites: f64 = (0..D::AXES).map(|axis| f64::from(layers(axis))).product();
        // Seen to be far too many, they need not be counted.
        let estimate =
            (f64::from(content) / f64::from(fluid.props.material(rigid.settings()).volume())).min(sites);
        if estimate > 2.0 * f64::from(fluid.props.max_particles) {
            fluid.check_room(estimate as usize, self.particles())?;
        }
        if sites > MAX_FILL_SITES {
            let quantity = "the number of places for particles in the geometry's bounds";
            return Err(limit(quantity, sites, format_args!("at most {MAX_FILL_SITES}")));
        }

        let counts: [usize; 3] =
            std::array::from_fn(|axis| if axis < D::AXES { layers(axis) as usize } else { 1 });
        let middle = bounds.center() + fluid.shift_to_stream(volume, like, bounds.center(), counts);
        let mut random = Random::new(rigid.steps() ^ (fluid.len() as u64) << 32);
        let FluidScratch { places, soft_bodies, .. } = scratch;
        places.clear();
        let mut place_at = |site: usize, random: &mut Random| {
            let cell = [site % counts[0], site / counts[0] % counts[1], site / (counts[0] * counts[1])];
            let offset =
                D::Vector::<f32>::from_axes(|axis| cell[axis] as f32 - 0.5 * (counts[axis] - 1) as f32);
            let local = Some(middle + offset * spacing).filter(|&local| contains(geometry, local))?;
            let local = local + random.vector::<D::Vector<f32>>(FILL_JITTER * spacing);
            let position = volume.placement.position.moved(volume.placement.rotation.rotate(local));
            let is_in_range = (0..D::AXES).all(|axis| position.axis(axis).abs() <= tuning::MAX_POSITION);
            (is_in_range && self.has_room_at((rigid, soft), fluid, position, soft_bodies)).then_some(position)
        };
        if sites > (16 * FILL_SAMPLES) as f64 && fluid.check_room(sites as usize, self.particles()).is_err() {
            // A poll shows most such fills to be too large, by more than six of its standard errors.
            let poll = (0..FILL_SAMPLES).filter_map(|_| place_at(random.below(sites as usize), &mut random));
            let free = poll.count() as f64;
            let least = (free - 6.0 * free.sqrt()) / FILL_SAMPLES as f64 * sites;
            fluid.check_room(least as usize, self.particles())?;
        }
        for position in (0..sites as usize).filter_map(|site| place_at(site, &mut random)) {
            places.push(position);
            fluid.check_room(places.len(), self.particles())?;
        }
        if places.is_empty() {
            return Ok(());
        }

        let (clock, fluid) = (time_of(self.clock), &mut self.slots.all[slot]);
        let first = fluid.len();
        fluid.positions.resize(first + places.len());
        fluid.positions[first..].copy_from_slice(places);
        fluid.lengthen();
        for (index, &position) in (first..).zip(places.iter()) {
            fluid.set(index, &Particle { position, ..*like }, clock);
        }
        fluid.expect_load(first, f32::MAX, rigid.settings());
        self.note_added(slot, places.len());
        scratch.release_lists();
        Ok(())
    }

    /// Whether a new particle would be clear of all that it collides with.
    fn has_room_at(
        &self,
        (rigid, soft): (&Rigid<D>, &SoftBodies<D>),
        fluid: &Fluid<D>,
        position: Position<D>,
        soft_bodies: &mut Vec<SoftBodySlot>,
    ) -> bool {
        let (spacing, layers) = (fluid.props.spacing, &rigid.settings().layer_matrix);
        let (around, mut is_free) = (WorldBox::point(position).grown(0.5 * spacing), true);
        rigid.overlapping(around, Tiers::ALL, |shape| {
            is_free &= !(fluid.meets(rigid, shape)
                && is_blocked_by(rigid, shape, position, FILL_CLEARANCE * spacing));
            is_free
        });
        self.visit_near(around, Tiers::ALL, &mut |_, other| {
            let gap = 0.5 * FILL_GAP * (spacing + other.props.spacing);
            let is_met = std::ptr::eq(fluid, other) || fluid.props.filter.allows(&other.props.filter, layers);
            let is_close =
                &mut |index: usize| (other.positions[index] - position).length_squared() < gap * gap;
            is_free =
                is_free && !(is_met && other.any_within(WorldBox::point(position).grown(gap), is_close));
        });
        soft.find(around, Tiers::ALL, soft_bodies);
        let mut bodies = soft_bodies.drain(..).map(|slot| soft.get(slot));
        is_free
            && !bodies.any(|body| {
                let clearance = body.radius(rigid.settings()) + FILL_CLEARANCE * spacing;
                fluid.props.filter.allows(&body.props.filter, layers)
                    && (body.holds_point(position) || body.has_face_within(position, clearance))
            })
    }
}
