//! Lift and drag, as loads for the solver.

use rockslide_collide::{Geometry, PartTree};
use rockslide_core::{Aabb, Inertia, Rotation, StateHash, Vector};
use rockslide_jobs::{Team, chunks, each};
use rockslide_solver::{Params, Twist};

use super::floater::Floater;
use crate::state::State;
use crate::step::lists_for;
use crate::{ShapeProps, Space};

/// The bodies that a worker takes at once.
const BLOCK_LEN: usize = 128;

#[derive(Default)]
pub(crate) struct Flow<D: Space> {
    /// The bounds of the volumes by slot, and the hash of the volumes that they were found for.
    tree: Option<(PartTree<D>, u64)>,
    /// For each block: the volumes near one body.
    near: Vec<Vec<u32>>,
}

impl<D: Space> Flow<D> {
    /// Adds what the water does to the loads of the awake bodies.
    pub fn run(&mut self, state: &mut State<D>, team: &Team, params: &Params<D>) {
        let waters = &state.waters;
        if waters.ids.len() == 0 || params.dt == 0.0 || state.bodies.awake.len() == 0 {
            return;
        }
        let hash = waters.state_hash();
        self.tree.take_if(|(_, known)| *known != hash);
        let (tree, _) = self.tree.get_or_insert_with(|| {
            let mut bounds = vec![Aabb::empty(); waters.ids.span()];
            waters.ids.iter().for_each(|slot| bounds[slot as usize] = waters.volumes[slot].bounds());
            (PartTree::new(&bounds), hash)
        });

        let mut loads = std::mem::take(&mut state.bodies.awake.loads);
        let near = lists_for(&mut self.near, loads.len().div_ceil(BLOCK_LEN));
        let (world, awake) = (&*state, &state.bodies.awake);
        team.for_each_part((chunks(&mut loads, BLOCK_LEN), each(near)), |block, (loads, near), _| {
            for (row, load) in (block * BLOCK_LEN..).zip(loads).filter(|&(row, _)| awake.is_dynamic[row] != 0)
            {
                let reach = awake.dynamics[row].reach + awake.velocities[row].linear.length() * params.dt;
                let bounds = Aabb::around(awake.masses[row].center, Vector::uniform(reach));
                near.clear();
                tree.visit(bounds.moved_outward(awake.frames[row].coarse), Vector::zero(), |slot| {
                    near.push(slot);
                    1.0
                });
                if !near.is_empty() {
                    near.sort_unstable();
                    *load = world.load_in_water(row, *load, near, params);
                }
            }
        });
        state.bodies.awake.loads = loads;
        state.bodies.are_loaded = 1;
    }
}

impl<D: Space> State<D> {
    /// An awake body's load, with what these volumes add.
    fn load_in_water(&self, row: usize, load: Twist<D>, near: &[u32], params: &Params<D>) -> Twist<D> {
        let awake = &self.bodies.awake;
        let (slot, dynamics, velocity) =
            (awake.labels[row].handle.slot, &awake.dynamics[row], awake.velocities[row]);
        let ahead = velocity.scaled(0.5 * params.dt);
        let rotation = D::Rotation::from_turn(ahead.angular) * awake.frames[row].rotation;
        let center = rotation.rotate(dynamics.local_center);
        let position = awake.positions[row].moved(awake.masses[row].center + ahead.linear - center);

        let mut body = None;
        for shape in self.shapes_of(slot) {
            let collider = &self.shapes.colliders[shape];
            for water in near.iter().map(|&slot| &self.waters.volumes[slot]) {
                if self.feels(shape, water)
                    && let Some(wet) = water.immerse(collider, position, rotation)
                {
                    let body = body.get_or_insert_with(|| self.floater(row, params));
                    body.add(water, &wet, wet.centroid - center);
                }
            }
        }
        body.map_or(load, |body| body.load(load))
    }

    fn floater(&self, row: usize, params: &Params<D>) -> Floater<D> {
        let (awake, shapes) = (&self.bodies.awake, &self.shapes);
        let (slot, dynamics) = (awake.labels[row].handle.slot, &awake.dynamics[row]);
        let solids =
            self.shapes_of(slot).filter(|&shape| !shapes.info[shape].props.has(ShapeProps::<D>::SENSOR));
        Floater {
            dt: params.dt,
            least_depth: 0.01 * params.slop,
            gravity: params.gravity * dynamics.gravity_scale,
            up: params.gravity.direction_or(Vector::unit(1)),
            mass: self.bodies.info[slot].mass.mass,
            volume: solids.map(|shape| shapes.colliders[shape].geometry.mass_properties().volume).sum(),
            inertia: dynamics.local_inertia.rotated(awake.frames[row].rotation),
            yielding: awake.masses[row],
            velocity: awake.velocities[row],
            sums: Default::default(),
        }
    }
}
