//! Lift and drag, as loads for the solver.

use rockslide_broadphase::{BroadPhase, Tier, Tiers, WorldBox};
use rockslide_collide::Geometry;
use rockslide_core::{Aabb, Inertia, Rotation, StateHash, Vector};
use rockslide_jobs::{Team, chunks, each};
use rockslide_solver::{Params, Wrench};

use super::floater::Floater;
use super::immersion::feels;
use super::{WaterSlot, Waters};
use crate::rigid::{Port, Rigid};
use crate::space::Space;
use crate::store::{BodyRow, Slot, lists_for};

/// The bodies that a worker takes at once.
const BLOCK_LEN: usize = 128;

#[derive(Default)]
pub(crate) struct Flow<D: Space> {
    /// The bounds of the volumes by slot, and the hash of the volumes that they were found for.
    tree: Option<(BroadPhase<D>, u64)>,
    /// For each block: the volumes near one body.
    near: Vec<Vec<WaterSlot>>,
}

crate::store::heap::heap!(Flow<D> { near } uncounted { tree });

impl<D: Space> Flow<D> {
    /// Adds what the water does to the loads of the awake bodies.
    pub fn run(&mut self, waters: &Waters<D>, rigid: &mut Port<'_, D>, team: &Team, params: &Params<D>) {
        if waters.ids.len() == 0 || params.dt == 0.0 || rigid.awake_bodies().len() == 0 {
            return;
        }
        let hash = waters.state_hash();
        self.tree.take_if(|(_, known)| *known != hash);
        let (tree, _) = self.tree.get_or_insert_with(|| {
            let mut tree = BroadPhase::new(params.simd);
            waters.ids.iter().for_each(|slot| {
                tree.insert(slot.get(), slot.get(), waters.volumes[slot].bounds(), Tier::Moving)
            });
            tree.maintain(team);
            (tree, hash)
        });

        rigid.update_loads(|rigid, loads| {
            let (awake, near) =
                (rigid.awake_bodies(), lists_for(&mut self.near, loads.len().div_ceil(BLOCK_LEN)));
            team.for_each_part((chunks(loads, BLOCK_LEN), each(near)), |block, (loads, near), _| {
                for (row, load) in (block * BLOCK_LEN..)
                    .map(BodyRow::new)
                    .zip(loads)
                    .filter(|&(row, _)| awake.is_dynamic[row] != 0)
                {
                    let reach = awake.dynamics[row].reach + awake.velocities[row].linear.length() * params.dt;
                    let bounds = Aabb::around(awake.inverse_masses[row].center, Vector::uniform(reach));
                    near.clear();
                    tree.overlapping(WorldBox::at(awake.positions[row], bounds), Tiers::MOVING, |slot| {
                        near.push(Slot::new(slot));
                        true
                    });
                    if !near.is_empty() {
                        Slot::sort(near);
                        *load = waters.load_on(rigid, row, *load, near, params);
                    }
                }
            });
        });
    }
}

impl<D: Space> Waters<D> {
    /// An awake body's load, with what these volumes add.
    fn load_on(
        &self,
        rigid: &Rigid<D>,
        row: BodyRow,
        load: Wrench<D>,
        near: &[WaterSlot],
        params: &Params<D>,
    ) -> Wrench<D> {
        let awake = rigid.awake_bodies();
        let (slot, dynamics, velocity) =
            (awake.labels[row].slot(), &awake.dynamics[row], awake.velocities[row]);
        let ahead = velocity.scaled(0.5 * params.dt);
        let rotation = D::Rotation::from_turn(ahead.angular) * awake.frames[row].rotation;
        let center = rotation.rotate(dynamics.local_center);
        let position = awake.positions[row].moved(awake.inverse_masses[row].center + ahead.linear - center);

        let mut body = None;
        for shape in rigid.shapes_of(slot) {
            let collider = rigid.collider(shape);
            for water in near.iter().map(|&slot| &self.volumes[slot]) {
                if feels(rigid, shape, water)
                    && let Some(wet) = water.immerse(collider, position, rotation)
                {
                    let body = body.get_or_insert_with(|| floater(rigid, row, params));
                    body.add(water, &wet, wet.centroid - center);
                }
            }
        }
        body.map_or(load, |body| body.load(load))
    }
}

fn floater<D: Space>(rigid: &Rigid<D>, row: BodyRow, params: &Params<D>) -> Floater<D> {
    let awake = rigid.awake_bodies();
    let (slot, dynamics) = (awake.labels[row].slot(), &awake.dynamics[row]);
    let solids = rigid.shapes_of(slot).filter(|&shape| !rigid.is_sensor(shape));
    Floater {
        dt: params.dt,
        least_depth: 0.01 * params.slop,
        gravity: params.gravity * dynamics.gravity_scale,
        up: params.gravity.direction_or(Vector::unit(1)),
        mass: rigid.body_info(slot).mass.mass,
        volume: solids.map(|shape| rigid.collider(shape).geometry.mass_properties().volume).sum(),
        inertia: dynamics.local_inertia.rotated(awake.frames[row].rotation),
        yielding: awake.inverse_masses[row],
        velocity: awake.velocities[row],
        sums: Default::default(),
    }
}
