//! Buoyancy, drag and lift, as loads and masses for the solver.

use rockslide_broadphase::{BroadPhase, Tier, Tiers, WorldBox};
use rockslide_collide::Geometry;
use rockslide_core::{Aabb, Inertia, Lanes, Rotation, Vector};
use rockslide_jobs::{Team, chunks, each};
use rockslide_solver::{InverseMass, Params};

use super::WaterVolume;
use super::floater::Floater;
use super::immersion::feels;
use super::tuning::CREEPING_SPEED;
use super::tuning::SWIMMING_DRAFT;
use super::{WaterSlot, Waters};
use crate::rigid::BodyProps;
use crate::rigid::{Port, Rigid, StepPort};
use crate::space::Space;
use crate::store::{BodyRow, Slot, lists_for};

/// The bodies that a worker takes at once.
const BLOCK_LEN: usize = 128;

#[derive(Default)]
pub(crate) struct Flow<D: Space> {
    /// The bounds of the volumes by slot, and the hash of the volumes that they were found for.
    tree: Option<(BroadPhase<D>, u64)>,
    blocks: Vec<Block<D>>,
    /// By row: whether a body has a contact, a joint or a wheel.
    are_linked: Vec<bool>,
}

#[derive(Default)]
struct Block<D: Space> {
    /// The volumes near one body.
    near: Vec<WaterSlot>,
    /// The wet bodies, each with the mass that it does not have at the moment: with the water's, or its own.
    masses: Vec<(BodyRow, InverseMass<D>)>,
    /// The bodies that waves may reach.
    rocked: Vec<BodyRow>,
}

crate::store::heap::heap!(Block<D> { near masses rocked });
crate::store::heap::heap!(Flow<D> { blocks are_linked } uncounted { tree });

impl<D: Space> Flow<D> {
    /// Adds what the water does to the loads and masses of the awake bodies. Follow the solve by [`Self::finish`].
    pub fn run(&mut self, waters: &Waters<D>, rigid: &mut StepPort<'_, D>, team: &Team, params: &Params<D>) {
        if waters.ids.len() == 0 || params.dt == 0.0 || rigid.awake_bodies().len() == 0 {
            return;
        }
        let hash = waters.layout_hash();
        self.tree.take_if(|(_, known)| *known != hash);
        let (tree, _) = self.tree.get_or_insert_with(|| {
            let mut tree = BroadPhase::new(params.simd);
            waters.ids.iter().for_each(|slot| {
                tree.insert(slot.get(), slot.get(), waters.volumes[slot].bounds(), Tier::Moving)
            });
            tree.maintain(team);
            (tree, hash)
        });

        rigid.find_linked(&mut self.are_linked);
        rigid.update_loads(|rigid, loads| {
            let (awake, blocks) =
                (rigid.awake_bodies(), lists_for(&mut self.blocks, loads.len().div_ceil(BLOCK_LEN)));
            team.for_each_part(
                (chunks(loads, BLOCK_LEN), each(blocks)),
                |block, (loads, Block { near, masses, rocked }), _| {
                    for (row, load) in (block * BLOCK_LEN..)
                        .map(BodyRow::new)
                        .zip(loads)
                        .filter(|&(row, _)| awake.is_dynamic[row] != 0)
                    {
                        let reach =
                            awake.dynamics[row].reach + awake.velocities[row].linear.length() * params.dt;
                        let bounds = Aabb::around(awake.inverse_masses[row].center, Vector::uniform(reach));
                        near.clear();
                        tree.overlapping(WorldBox::at(awake.positions[row], bounds), Tiers::MOVING, |slot| {
                            near.push(Slot::new(slot));
                            true
                        });
                        Slot::sort(near);
                        let center = awake.positions[row].moved(bounds.center());
                        let mut volumes = near.iter().map(|&slot| &waters.volumes[slot]);
                        if volumes.any(|water| {
                            water.wave_count > 0
                                && water.faces_from(center)[1].axis(1).abs() < reach + water.wave_height()
                        }) {
                            rocked.push(row);
                        }
                        if let Some(mut body) = waters.floater_in(rigid, row, near, params) {
                            let (mass, pushed) =
                                body.respond(*load, rigid.pull_on(row), !self.are_linked[row.index()]);
                            *load = pushed;
                            masses.push((row, mass));
                        }
                    }
                },
            );
        });
        self.swap_masses(rigid);
    }

    /// Gives the wet bodies their own masses back, and moves the waves on.
    pub fn finish(&mut self, waters: &mut Waters<D>, rigid: &mut Port<'_, D>, dt: f32) {
        self.swap_masses(rigid);
        for block in &mut self.blocks {
            block.masses.clear();
            block.rocked.drain(..).for_each(|row| rigid.keep_awake(row));
        }
        waters.tick(dt);
    }

    fn swap_masses(&mut self, rigid: &mut Port<'_, D>) {
        for (row, mass) in self.blocks.iter_mut().flat_map(|block| &mut block.masses) {
            rigid.swap_inverse_mass(*row, mass);
        }
    }
}

impl<D: Space> Waters<D> {
    /// Whether the origin of a shape's body is under water that bears the shape up.
    pub fn bears(&self, rigid: &Rigid<D>, shape: crate::store::ShapeSlot) -> bool {
        let (point, moment) = (rigid.placement(rigid.collider(shape).body).position, self.moment(rigid, 0.0));
        self.iter().any(|water| {
            water.buoyant_density() > 0.0
                && feels(rigid, shape, water)
                && water.depth(point, water.swell(point, moment, |_| 0.0).rise) >= 0.0
        })
    }

    /// What these volumes do to an awake body, if it is in any.
    #[inline]
    fn floater_in(
        &self,
        rigid: &Rigid<D>,
        row: BodyRow,
        near: &[WaterSlot],
        params: &Params<D>,
    ) -> Option<Floater<D>> {
        near.first()?;
        let awake = rigid.awake_bodies();
        let (slot, dynamics) = (awake.labels[row].slot(), &awake.dynamics[row]);
        if rigid.body_info(slot).props.is_weightless() {
            return None;
        }
        let (ahead, moment) =
            (awake.velocities[row].scaled(0.5 * params.dt), self.moment(rigid, 0.5 * params.dt));
        let rotation = D::Rotation::from_turn(ahead.angular) * awake.frames[row].rotation;
        let center = rotation.rotate(dynamics.local_center);
        let position = awake.positions[row].moved(awake.inverse_masses[row].center + ahead.linear - center);

        let mut body = None;
        for shape in rigid.shapes_of(slot) {
            let collider = rigid.collider(shape);
            for water in near.iter().map(|&slot| &self.volumes[slot]) {
                if feels(rigid, shape, water)
                    && let Some(wet) = water.immerse(collider, position, rotation, moment)
                {
                    let body = body.get_or_insert_with(|| floater(rigid, row, params));
                    if rigid.body_info(slot).props.has(BodyProps::WALKS) {
                        let density = water.density.at_most(body.mass / (SWIMMING_DRAFT * body.volume));
                        body.add(&WaterVolume { density, ..*water }, &wet, wet.centroid - center);
                    } else {
                        body.add(water, &wet, wet.centroid - center);
                    }
                }
            }
        }
        body
    }
}

fn floater<D: Space>(rigid: &Rigid<D>, row: BodyRow, params: &Params<D>) -> Floater<D> {
    let awake = rigid.awake_bodies();
    let (slot, dynamics) = (awake.labels[row].slot(), &awake.dynamics[row]);
    let solids = rigid.shapes_of(slot).filter(|&shape| rigid.shape_props(shape).is_solid());
    Floater {
        dt: params.dt,
        least_depth: 0.01 * params.slop,
        gravity: params.gravity * dynamics.gravity_scale,
        up: params.gravity.direction_or(Vector::unit(1)),
        mass: rigid.body_info(slot).mass.mass,
        volume: solids.map(|shape| rigid.collider(shape).geometry.mass_properties().volume).sum(),
        reach: dynamics.reach,
        creeping_speed: CREEPING_SPEED * rigid.settings().units_per_meter,
        unit_inertia: dynamics.local_inertia.rotated(awake.frames[row].rotation)
            * (1.0 / rigid.body_info(slot).mass.mass),
        yielding: awake.inverse_masses[row],
        velocity: awake.velocities[row],
        sums: Default::default(),
    }
}
