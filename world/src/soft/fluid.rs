//! Water and blasts, as particles feel them.

use rockslide_core::{Lanes, Vector};

use super::store::SoftBody;
use crate::state::State;
use crate::{Explosion, Rules, Space, WaterVolume, check};

/// The most times its own mass that a particle displaces.
const MOST_DISPLACED: f32 = 1e6;

/// A radius to the power of some axes.
fn power(radius: f32, axes: usize) -> f32 {
    (0..axes).fold(1.0, |product, _| product * radius)
}

impl<D: Space> SoftBody<D> {
    /// The volume of each unit of its mass.
    pub(super) fn bulk(&self, radius: f32) -> f32 {
        let (weave, balls) = (self.weave(), self.len() as f32 * D::UNIT_BALL * power(radius, D::AXES));
        let volume = if weave.volume > 0.0 { weave.volume } else { balls };
        self.props.density.get().map_or(volume / weave.mass, |density| 1.0 / density)
    }

    pub(super) fn may_feel(&self, water: &WaterVolume<D>, rules: &Rules<D>) -> bool {
        water.layers >> self.props.filter.layer & 1 != 0 && water.bounds().overlaps(self.padded_bounds(rules))
    }
}

/// The acceleration that water gives a still particle this deep in it, and its drag per second.
pub(super) fn immerse<D: Space>(
    water: &WaterVolume<D>,
    depth: f32,
    (radius, bulk): (f32, f32),
    gravity: D::Vector<f32>,
    dt: f32,
) -> (D::Vector<f32>, f32) {
    let wet = (0.5 + 0.5 * depth / radius).within(0.0, 1.0);
    let buoyancy = (water.density * bulk).at_most(MOST_DISPLACED);
    // The surface is a spring that is read once a step. Drag makes up for one that is too stiff for that.
    let stiffness = if wet > 0.0 && wet < 1.0 { 0.5 * gravity.length() * buoyancy / radius } else { 0.0 };
    let steadying = (stiffness * dt - 1.0 / dt).at_least(0.0);
    let drag = (water.linear_drag * wet * buoyancy.at_least(1.0) + steadying).at_most(check::MAX_SETTING);
    (water.current * drag - gravity * (wet * buoyancy), drag)
}

impl<D: Space> State<D> {
    /// Wakes the soft bodies that a volume of water may reach.
    pub fn wake_soft_bodies_in(&mut self, water: &WaterVolume<D>) {
        self.soft.wake_where(|body| body.may_feel(water, &self.rules));
    }

    /// Particles share the silhouette of a closed surface. With none, each has that of a ball.
    pub fn kick_soft_bodies(&mut self, blast: &Explosion<D>) {
        let reach = blast.bounds(blast.radius + blast.falloff);
        for body in self.soft.slots.all.iter_mut().filter(|body| body.len() > 0) {
            if !(blast.reaches(&body.props.filter) && reach.overlaps(body.bounds)) {
                continue;
            }
            let ball = D::UNIT_SILHOUETTE * power(body.radius(&self.rules), D::AXES - 1);
            let silhouette = body.weave().silhouette.map_or(ball, |whole| whole / body.len() as f32);
            for particle in 0..body.len() {
                let away = body.positions[particle] - blast.center;
                let speed =
                    blast.strength_at(away.length()) * silhouette / body.weave().fabric.masses[particle];
                if speed != 0.0 {
                    let speed = speed.within(-check::MAX_SETTING, check::MAX_SETTING);
                    body.kick(particle, away.direction_or(Vector::unit(1)) * speed);
                    body.wake();
                }
            }
        }
    }
}
