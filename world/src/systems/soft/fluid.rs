//! Water and blasts, as particles feel them.

use rockslide_broadphase::Tiers;
use rockslide_core::{Lanes, Vector};

use super::SoftBodies;
use super::store::SoftBody;
use super::tuning::MAX_DISPLACED;
use crate::check;
use crate::rigid::{Rigid, WorldSettings};
use crate::space::Space;
use crate::systems::destruction::Explosion;
use crate::systems::water::WaterVolume;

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

/// The acceleration that water gives a still particle this deep in it, and its drag per second.
pub(super) fn immerse<D: Space>(
    water: &WaterVolume<D>,
    depth: f32,
    (radius, bulk): (f32, f32),
    gravity: D::Vector<f32>,
    dt: f32,
) -> (D::Vector<f32>, f32) {
    let wet = (0.5 + 0.5 * depth / radius).within(0.0, 1.0);
    let buoyancy = (water.density * bulk).at_most(MAX_DISPLACED);
    // The surface is a spring that is read once a step. Drag makes up for one that is too stiff for that.
    let stiffness = if wet > 0.0 && wet < 1.0 { 0.5 * gravity.length() * buoyancy / radius } else { 0.0 };
    let steadying = (stiffness * dt - 1.0 / dt).at_least(0.0);
    let drag = (water.linear_drag * wet * buoyancy.at_least(1.0) + steadying).at_most(check::MAX_SETTING);
    (water.current * drag - gravity * (wet * buoyancy), drag)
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
                if speed != 0.0 {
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
