//! Water and blasts, as particles feel them.

use std::ops::Range;

use rockslide_broadphase::Tiers;
use rockslide_core::{Lanes, Position, Vector, sin_cos};

use super::SoftBodies;
use super::store::SoftBody;
use super::topology::Topology;
use super::tuning::{EDDY_NUMBERS, FLUTTER_DRAG, GUST_SHARE, MAX_DISPLACED};
use crate::check;
use crate::rigid::{Rigid, WorldSettings};
use crate::space::{Space, edges};
use crate::systems::destruction::Explosion;
use crate::systems::water::{CREEPING_SPEED, Moment, WaterVolume, attached_lift};

/// A radius to the power of some axes.
fn power(radius: f32, axes: usize) -> f32 {
    (0..axes).fold(1.0, |product, _| product * radius)
}

impl<D: Space> SoftBody<D> {
    /// The volume of each unit of its mass.
    pub(super) fn bulk(&self, radius: f32) -> f32 {
        let (topology, balls) = (self.topology(), self.len() as f32 * D::UNIT_BALL * power(radius, D::AXES));
        let volume = if topology.volume > 0.0 { topology.volume } else { balls };
        self.props.density.get().map_or(volume / topology.mass, |density| 1.0 / density)
    }

    pub(super) fn may_feel(&self, water: &WaterVolume<D>, settings: &WorldSettings<D>) -> bool {
        water.layers >> self.props.filter.layer & 1 != 0
            && water.bounds().overlaps(self.padded_bounds(settings))
    }
}

/// A particle, as water meets it.
pub(super) struct Bather<D: Space> {
    pub position: Position<D>,
    pub velocity: D::Vector<f32>,
    pub radius: f32,
    /// Its volume, and its part of [`SoftBody::sails`], for each unit of its mass.
    pub bulk: f32,
    pub sail: D::Vector<f32>,
    pub rig: Rig,
}

/// How the particles of a soft body meet a flow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rig {
    /// A sail is along the normal of an open surface.
    Sheet,
    /// The same for a closed one, of which the flow meets half.
    Hull,
    /// A sail is along a rope.
    Rope,
    /// A sail is as long as a ball's silhouette.
    Balls,
}

impl<D: Space> SoftBody<D> {
    pub(super) fn rig(&self) -> Rig {
        match self.topology() {
            Topology { enclosed: Some(_), .. } => Rig::Hull,
            topology if !topology.surface.is_empty() => Rig::Sheet,
            topology if !topology.rest_mesh.links.is_empty() => Rig::Rope,
            _ => Rig::Balls,
        }
    }

    /// Fills a list with a vector for each of some particles, whose length is its share of the area.
    pub(super) fn sails(&self, particles: Range<usize>, radius: f32, sails: &mut Vec<D::Vector<f32>>) {
        let (topology, rig) = (self.topology(), self.rig());
        let ball = if rig == Rig::Balls { D::UNIT_SILHOUETTE * power(radius, D::AXES - 1) } else { 0.0 };
        sails.clear();
        sails.resize(particles.len(), D::Vector::<f32>::unit(0) * ball);

        let offset = |from: u32, to: u32| self.positions[to as usize] - self.positions[from as usize];
        let (corners, len) = match rig {
            Rig::Rope => (topology.rest_mesh.links.as_flattened(), 2),
            _ => (&topology.surface[..], D::AXES),
        };
        let place = |&corner: &u32| {
            (corner as usize).checked_sub(particles.start).filter(|&place| place < particles.len())
        };
        for piece in
            corners.chunks_exact(len).filter(|piece| piece.iter().any(|corner| place(corner).is_some()))
        {
            let share = if rig == Rig::Rope {
                offset(piece[0], piece[1]) * (0.5 * power(2.0 * radius, D::AXES - 2))
            } else {
                let [a, b, c] = D::gradients(edges::<D>(|corner| offset(piece[0], piece[corner])));
                (a + b + c) * (if rig == Rig::Hull { 0.5 } else { 1.0 } / D::CELLS_PER_BOX)
            };
            // Neighbours may be wound either way.
            for place in piece.iter().filter_map(place) {
                let sum = sails[place];
                sails[place] = if sum.dot(share) < 0.0 { sum - share } else { sum + share };
            }
        }
    }
}

impl<D: Space> Bather<D> {
    /// The acceleration that water would give it if it stood still, and its drag per second.
    pub fn immerse(
        &self,
        water: &WaterVolume<D>,
        moment: Moment,
        settings: &WorldSettings<D>,
        dt: f32,
    ) -> (D::Vector<f32>, f32) {
        let swell = water.swell(self.position, moment, |_| self.radius);
        let wet = (0.5 + 0.5 * water.depth(self.position, swell.rise) / self.radius).within(0.0, 1.0);
        if wet == 0.0 {
            return (Vector::zero(), 0.0);
        }
        let buoyancy = (water.buoyant_density() * self.bulk).at_most(MAX_DISPLACED);
        let current = water.current + swell.velocity;
        let drag = (water.linear_drag * wet * buoyancy.at_least(1.0)).at_most(check::MAX_SETTING);
        let mut push = current * drag + (swell.acceleration - settings.gravity) * (wet * buoyancy);

        // The surface is a spring that is read once a step. Drag makes up for one that is too stiff for that.
        let squared_rate = if wet < 1.0 { 0.5 * moment.gravity * buoyancy / self.radius } else { 0.0 };
        let steadying = (squared_rate * dt - 1.0 / dt).at_least(0.0).at_most(check::MAX_SETTING);
        push += current * steadying;

        let rate =
            (0.5 * water.density * water.drag_coefficient * wet * self.sail.length()).at_most(MAX_DISPLACED);
        let gust = self.gust(water.current, moment.time, settings.units_per_meter);
        let (flow, stiffness) = self.in_flow(current + gust, rate, push + settings.gravity, settings, dt);
        (push + flow + self.velocity * stiffness, drag + steadying + stiffness)
    }

    /// The acceleration that a flow gives it now, and the drag toward its present velocity that keeps that stable.
    fn in_flow(
        &self,
        current: D::Vector<f32>,
        rate: f32,
        pull: D::Vector<f32>,
        settings: &WorldSettings<D>,
        dt: f32,
    ) -> (D::Vector<f32>, f32) {
        let (slip, least) = (self.velocity - current, CREEPING_SPEED * settings.units_per_meter);
        let (axis, course) = (self.sail.direction_or(Vector::zero()), slip.direction_or(Vector::zero()));
        let facing = match self.rig {
            Rig::Sheet | Rig::Hull => axis * axis.dot(course),
            Rig::Rope => course - axis * axis.dot(course),
            Rig::Balls => course,
        };
        let is_thin = self.rig == Rig::Sheet || (self.rig == Rig::Rope && D::AXES == 2);
        let (lift, flutter) =
            if is_thin { (attached_lift(facing.dot(course)), FLUTTER_DRAG) } else { (0.0, 0.0) };
        let speed = (slip.length_squared() + least * least).sqrt();
        let push = facing + (facing - course * facing.dot(course)) * lift + course * flutter;
        // As for a rigid body, allow for the speed that the pull is about to add.
        let gain = (pull.length() * dt * rate).at_most((pull.length() * rate).sqrt());
        let stiffness = (rate * speed * (2.0 + lift) + gain - 0.5 / dt).at_least(0.0);
        (push * (-rate * speed * slip.length()), stiffness.at_most(check::MAX_SETTING))
    }

    /// The eddies that a current carries past it. Its mesh is too coarse to shed the ones that make real cloth flutter.
    fn gust(&self, current: D::Vector<f32>, time: f64, units_per_meter: f32) -> D::Vector<f32> {
        if !matches!(self.rig, Rig::Sheet | Rig::Rope) || current.length_squared() == 0.0 {
            return Vector::zero();
        }
        let carried = |axis: usize| self.position.axis(axis) - f64::from(current.axis(axis)) * time;
        let eddy = |axis: usize| {
            let along: f64 =
                (0..D::AXES).map(|other| carried(other) * EDDY_NUMBERS[(axis + other) % 3]).sum();
            sin_cos((std::f64::consts::TAU * (along / f64::from(units_per_meter) % 1.0)) as f32).0
        };
        D::Vector::<f32>::from_axes(eddy) * (GUST_SHARE * current.length())
    }
}

impl<D: Space> SoftBodies<D> {
    /// Wakes the soft bodies that a volume of water may reach.
    pub fn wake_in_water(&mut self, rigid: &Rigid<D>, water: &WaterVolume<D>) {
        let mut near = Vec::new();
        self.find(water.bounds(), Tiers::ALL, &mut near);
        near.retain(|&slot| self.slots.all[slot].may_feel(water, rigid.settings()));
        near.into_iter().for_each(|slot| self.wake(slot));
    }

    /// Particles share the silhouette of a closed surface. With none, each has that of a ball.
    pub fn kick(&mut self, rigid: &Rigid<D>, blast: &Explosion<D>) {
        let reach = blast.bounds(blast.radius + blast.falloff);
        let mut near = Vec::new();
        self.find(reach, Tiers::ALL, &mut near);
        for slot in near {
            let (body, mut is_kicked) = (&mut self.slots.all[slot], false);
            if !(blast.reaches(&body.props.filter) && reach.overlaps(*body.bounds)) {
                continue;
            }
            let ball = D::UNIT_SILHOUETTE * power(body.radius(rigid.settings()), D::AXES - 1);
            let silhouette = body.topology().silhouette.map_or(ball, |whole| whole / body.len() as f32);
            for particle in 0..body.len() {
                let away = body.positions[particle] - blast.center;
                let speed = blast.strength_at(away.length()) * silhouette
                    / body.topology().rest_mesh.masses[particle];
                if speed != 0.0 && !blast.is_blocked(rigid, body.positions[particle], None) {
                    let speed = speed.within(-check::MAX_SETTING, check::MAX_SETTING);
                    body.kick(particle, away.direction_or(Vector::unit(1)) * speed);
                    is_kicked = true;
                }
            }
            if is_kicked {
                self.wake(slot);
                self.refile(slot, rigid.settings());
            }
        }
    }
}
