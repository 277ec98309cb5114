//! Fluids that may meet wake, take their step and sleep together.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::{Lanes, Vector};
use rockslide_solver::unite;

use super::store::Fluid;
use super::{FluidSlot, Fluids};
use crate::rigid::{Rigid, WorldSettings};
use crate::space::Space;
use crate::store::{ShapeSlot, Slot};
use crate::systems::soft::{SoftBodies, SoftBodySlot};

impl<D: Space> Fluid<D> {
    /// How far its particles are expected to go in a step.
    pub(super) fn way(&self, settings: &WorldSettings<D>, dt: f32) -> f32 {
        (self.top_speed + settings.gravity.length() * self.props.gravity_scale.abs() * dt) * dt
    }
}

/// Bounds on an awake shape through a step, and the speed of its fastest point.
pub(super) fn course<D: Space>(rigid: &Rigid<D>, shape: ShapeSlot, dt: f32) -> (WorldBox<D>, f32) {
    let Some(row) = rigid.row(rigid.collider(shape).body) else { return (rigid.fat_box(shape), 0.0) };
    let (velocity, reach) = (rigid.awake_bodies().velocities[row], rigid.awake_bodies().dynamics[row].reach);
    let turning = (velocity.angular.length() * dt).at_most(2.0) * reach;
    (rigid.fat_box(shape).swept(velocity.linear * dt).grown(turning), velocity.greatest_within(reach))
}

/// The awake fluids, sorted into islands.
#[derive(Default)]
pub(super) struct Islands {
    /// Ascending.
    awake: Vec<FluidSlot>,
    near: Vec<FluidSlot>,
    soft_bodies: Vec<SoftBodySlot>,
    roots: Vec<u32>,
    /// Each after the place of the first of its island, ascending.
    members: Vec<(u32, FluidSlot)>,
}

crate::store::heap::heap!(Islands { awake near soft_bodies roots members });

impl Islands {
    /// Resumes the fluids that anything awake may reach. No point of a rigid body moves farther than `farthest`.
    pub fn find<D: Space>(
        &mut self,
        fluids: &mut Fluids<D>,
        (rigid, soft): (&Rigid<D>, &SoftBodies<D>),
        dt: f32,
        farthest: f32,
    ) {
        let settings = rigid.settings();
        self.find_approached(fluids, (rigid, soft), dt, farthest);
        self.near.drain(..).for_each(|slot| fluids.resume(slot));
        fluids.list_awake(&mut self.awake);
        let mut done = 0;
        while let Some(&slot) = self.awake.get(done) {
            Self::visit_met(fluids, slot, Tiers::RESTING, (settings, dt), |slot, other, reach| {
                if other.has_particle_within(reach.grown(other.feeling_range())) {
                    self.near.push(slot);
                }
            });
            self.near.iter().for_each(|&slot| fluids.resume(slot));
            self.awake.append(&mut self.near);
            done += 1;
        }
        Slot::sort(&mut self.awake);

        self.roots.clear();
        self.roots.extend(0..self.awake.len() as u32);
        for (place, &slot) in self.awake.iter().enumerate() {
            Self::visit_met(fluids, slot, Tiers::MOVING, (settings, dt), |other, _, _| {
                if let Ok(other) = self.awake.binary_search(&other) {
                    unite(&mut self.roots, 0, place, other);
                }
            });
        }
        self.members.clear();
        for (place, &slot) in self.awake.iter().enumerate() {
            self.roots[place] = self.roots[self.roots[place] as usize];
            self.members.push((self.roots[place], slot));
        }
        self.members.sort_unstable();
    }

    /// Visits the other fluids whose bounds one may reach, with that reach. Of two that close, the faster finds the other.
    fn visit_met<D: Space>(
        fluids: &Fluids<D>,
        own: FluidSlot,
        tiers: Tiers,
        (settings, dt): (&WorldSettings<D>, f32),
        mut visit: impl FnMut(FluidSlot, &Fluid<D>, WorldBox<D>),
    ) {
        let fluid = &fluids.slots.all[own];
        let reach = fluid.padded_bounds().grown(2.0 * fluid.way(settings, dt));
        fluids.visit_near(reach, tiers, &mut |slot, other| {
            if slot != own && fluid.props.filter.allows(&other.props.filter, &settings.layer_matrix) {
                visit(slot, other, reach);
            }
        });
    }

    /// Lists the sleeping fluids that an awake shape or soft body may reach. Of fluids and shapes, the fewer look for the others.
    fn find_approached<D: Space>(
        &mut self,
        fluids: &Fluids<D>,
        (rigid, soft): (&Rigid<D>, &SoftBodies<D>),
        dt: f32,
        farthest: f32,
    ) {
        let (settings, shapes) = (rigid.settings(), rigid.awake_shapes());
        let is_reached = |fluid: &Fluid<D>, shape| {
            fluid.meets(rigid, shape)
                && fluid.has_particle_within(course(rigid, shape, dt).0.grown(fluid.feeling_range()))
        };
        if fluids.ids.len() > shapes.len() {
            for owner in shapes.owners.iter() {
                fluids.visit_near(course(rigid, owner.shape, dt).0, Tiers::RESTING, &mut |slot, fluid| {
                    self.near.extend(is_reached(fluid, owner.shape).then_some(slot));
                });
            }
        } else {
            for (slot, fluid) in fluids.iter().filter(|(_, fluid)| fluid.is_awake == 0) {
                rigid.overlapping(fluid.padded_bounds().grown(farthest), Tiers::MOVING, |shape| {
                    self.near.extend(is_reached(fluid, shape).then_some(slot));
                    self.near.last() != Some(&slot)
                });
            }
        }
        soft.find(WorldBox::default().grown(f32::MAX), Tiers::MOVING, &mut self.soft_bodies);
        for body in self.soft_bodies.drain(..).map(|slot| soft.get(slot)) {
            let reach = body.reach(settings, dt);
            fluids.visit_near(reach, Tiers::RESTING, &mut |slot, fluid| {
                if fluid.props.filter.allows(&body.props.filter, &settings.layer_matrix)
                    && fluid.has_particle_within(reach.grown(fluid.feeling_range()))
                {
                    self.near.push(slot);
                }
            });
        }
    }

    /// The fluids of each island, ascending.
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = FluidSlot>> {
        self.members.chunk_by(|a, b| a.0 == b.0).map(|island| island.iter().map(|&(_, slot)| slot))
    }
}
