//! Continuous collision: cutting short the travel of bodies that would pass through something.
//!
//! A body that is stopped keeps its velocity, and the next step's contact deals with the impact. An assembly is
//! stopped as a whole, and the solver closes the joints between links whose travel was changed.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::{Impact, Motion, time_of_impact};
use rockslide_collide::{Class, Geometry};
use rockslide_core::{Aabb, Inertia, Lanes, Pose, Rotation, Vector};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::{Findings, Frame, Hold, Params, Solver, Twist, Work};

use super::encounters::{Encounters, Scene};
use super::paths::Path;
use super::watched::HookedImpacts;
use crate::rigid::hooks::HookDispatcher;
use crate::rigid::{Rigid, ShapeProps, WorldSettings};
use crate::space::Space;
use crate::store::{BodyRow, ShapeSlot};

/// The fast bodies that a worker takes at once.
const BLOCK_LEN: usize = 64;
/// Consecutive rows are neighbours in space, so one query clears this many that are far from anything fixed.
const FLOCK_LEN: usize = 8;

#[derive(Default)]
pub(super) struct Continuous<D: Space> {
    /// For each body that is swept: the share of its travel that is free.
    fractions: Vec<f32>,
    /// The links that were stopped: the row of the first link of their assembly, and their share as bits.
    cuts: Vec<(u32, u32)>,
    holds: Vec<Hold<D>>,
    /// The links of the assemblies with holds, each with its travel before it was rejoined.
    links: Vec<(u32, Twist<D>)>,
    moved: Vec<u32>,
    encounters: Encounters<D>,
    hooked: HookedImpacts<D>,
}

crate::store::heap::heap!(Continuous<D> { fractions cuts holds links moved encounters } uncounted { hooked });

/// The bodies at the start of the step, and how they move through it.
pub(super) struct Sweeps<'a, D: Space> {
    pub rigid: &'a Rigid<D>,
    pub delta_poses: &'a [Twist<D>],
}

impl<D: Space> Continuous<D> {
    pub fn run(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        params: &Params<D>,
        solver: &mut Solver<D>,
        delta_poses: &mut Vec<Twist<D>>,
        dispatcher: &mut HookDispatcher<'_, D>,
    ) {
        let Findings { fast_bodies: fast, sinking_contacts: sinking, .. } = solver.findings();
        if fast.is_empty() && sinking.is_empty() || !rigid.settings.has(WorldSettings::<D>::CONTINUOUS) {
            return;
        }
        self.holds.clear();
        self.sweep(&Sweeps { rigid, delta_poses }, team, fast);
        if rigid.uses_hooks() {
            for (&row, fraction) in fast.iter().zip(&mut self.fractions) {
                *fraction =
                    self.hooked.first(rigid, delta_poses, BodyRow::new(row as usize), *fraction, dispatcher);
            }
        }
        self.cut(rigid, params, solver, delta_poses, fast);
        self.encounters.run(
            team,
            sinking,
            &mut Scene { rigid, params, delta_poses, dispatcher, holds: &mut self.holds },
        );
        if !self.holds.is_empty() {
            self.rejoin(rigid, team, params, solver, delta_poses);
        }
    }

    /// Finds how far some bodies get among fixed geometry.
    fn sweep(&mut self, sweeps: &Sweeps<'_, D>, team: &Team, rows: &[u32]) {
        self.fractions.resize(rows.len(), 1.0);
        team.for_each_part(chunks(&mut self.fractions, BLOCK_LEN), |block, fractions, _| {
            for (fractions, rows) in
                fractions.chunks_mut(FLOCK_LEN).zip(rows[block * BLOCK_LEN..].chunks(FLOCK_LEN))
            {
                let is_near = sweeps.come_near_fixed(rows);
                for (fraction, &row) in fractions.iter_mut().zip(rows) {
                    *fraction = if is_near { sweeps.against_fixed(BodyRow::new(row as usize)) } else { 1.0 };
                }
            }
        });
    }

    /// Ends their steps there, and that of each link when the first of its assembly is stopped.
    fn cut(
        &mut self,
        rigid: &mut Rigid<D>,
        params: &Params<D>,
        solver: &Solver<D>,
        delta_poses: &mut [Twist<D>],
        rows: &[u32],
    ) {
        self.cuts.clear();
        for (&row, &fraction) in rows.iter().zip(&self.fractions).filter(|&(_, &free)| free < 1.0) {
            match solver.links_beside(row as usize).first() {
                Some(&first) => self.cuts.push((first, fraction.abs().to_bits())),
                None => cut_short(rigid, params, delta_poses, BodyRow::new(row as usize), fraction),
            }
        }
        self.cuts.sort_unstable();
        self.cuts.dedup_by_key(|&mut (first, _)| first);
        for &(first, fraction) in &self.cuts {
            for &row in solver.links_beside(first as usize) {
                cut_short(rigid, params, delta_poses, BodyRow::new(row as usize), f32::from_bits(fraction));
            }
            self.holds.push(Hold { row: first, normal: Vector::zero() });
        }
    }

    /// Closes the assemblies that have holds. The links that this moves far are swept again.
    fn rejoin(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        params: &Params<D>,
        solver: &mut Solver<D>,
        delta_poses: &mut [Twist<D>],
    ) {
        rigid.update_assemblies(solver);
        self.moved.clear();
        self.moved
            .extend(self.holds.iter().filter_map(|hold| solver.links_beside(hold.row as usize).first()));
        self.moved.sort_unstable();
        self.moved.dedup();
        self.links.clear();
        let links = self.moved.drain(..).flat_map(|first| solver.links_beside(first as usize));
        self.links.extend(links.map(|&row| (row, delta_poses[row as usize])));
        solver.solve(team, rigid.problem(params, delta_poses), Work::Rejoin(&self.holds));

        let mut moved = std::mem::take(&mut self.moved);
        for &(row, before) in &self.links {
            let (after, dynamics) = (delta_poses[row as usize], rigid.bodies.awake.dynamics[row as usize]);
            keep_spin_energy(rigid, BodyRow::new(row as usize), [before.angular, after.angular]);
            let [change, travel] =
                [after.minus(before), after].map(|motion| motion.greatest_within(dynamics.reach));
            moved.extend((change > params.slop && travel > dynamics.safe_distance).then_some(row));
        }
        self.sweep(&Sweeps { rigid, delta_poses }, team, &moved);
        self.cut(rigid, params, solver, delta_poses, &moved);
        self.moved = moved;
    }
}

/// Ends a body's step early.
fn cut_short<D: Space>(
    rigid: &mut Rigid<D>,
    params: &Params<D>,
    delta_poses: &mut [Twist<D>],
    row: BodyRow,
    fraction: f32,
) {
    let planned = delta_poses[row];
    delta_poses[row] = planned.scaled(fraction);
    give_back_speed(rigid, params, row, planned.linear, 1.0 - fraction);
    keep_spin_energy(rigid, row, [planned.angular, delta_poses[row].angular]);
}

/// The energy of a spin depends on which way its body faces. One that turns other than planned gains none by it.
pub(super) fn keep_spin_energy<D: Space>(rigid: &mut Rigid<D>, row: BodyRow, turns: [D::Angular<f32>; 2]) {
    let awake = &mut rigid.bodies.awake;
    let spin = awake.velocities[row].angular;
    let [planned, actual] = turns.map(|turn| {
        let local = (D::Rotation::from_turn(turn) * awake.frames[row].rotation).inverse().rotate_spin(spin);
        local.dot(awake.dynamics[row].local_inertia.apply(local))
    });
    if planned.is_normal() && actual.is_normal() && actual > planned.abs() {
        awake.velocities[row].angular = spin * (planned.abs() / actual).sqrt();
    }
}

/// A body in free flight that loses a share of its travel gives back the speed that it did not fall far enough to gain.
pub(super) fn give_back_speed<D: Space>(
    rigid: &mut Rigid<D>,
    params: &Params<D>,
    row: BodyRow,
    delta_pose: D::Vector<f32>,
    lost_share: f32,
) {
    let awake = &mut rigid.bodies.awake;
    let gain = params.gravity * (awake.dynamics[row].gravity_scale * params.dt);
    let velocity = &mut awake.velocities[row].linear;
    // In free flight the last velocity passes the mean one by a quarter to a half of the gain.
    let lead = (*velocity - delta_pose * (1.0 / params.dt)).dot(gain);
    if (0.2 * gain.length_squared()..0.55 * gain.length_squared()).contains(&lead) {
        *velocity -= gain * lost_share;
    }
}

impl<D: Space> Sweeps<'_, D> {
    /// Whether anything fixed lies within the bounds of all that these bodies can reach.
    fn come_near_fixed(&self, rows: &[u32]) -> bool {
        let (awake, margin) = (&self.rigid.bodies.awake, self.rigid.settings.margins().speculative);
        let Some(origin) = rows.first().map(|&row| awake.positions[row as usize]) else { return false };
        let mut range = Aabb::<D>::empty();
        for row in rows.iter().map(|&row| row as usize) {
            let start = (awake.positions[row] - origin) + awake.inverse_masses[row].center;
            let (end, reach) = (start + self.delta_poses[row].linear, awake.dynamics[row].reach + margin);
            range = range.union(Aabb { min: start.lower(end), max: start.upper(end) }.grown(reach));
        }
        let rounding = 4.0 * f32::EPSILON * (range.max - range.min).greatest();
        let (range, mut is_near) = (range.grown(rounding), false);
        self.rigid.overlapping(WorldBox::at(origin, range), Tiers::FIXED, |shape| {
            is_near = self.may_reach_into(shape, &awake.frames[rows[0] as usize], range);
            !is_near
        });
        is_near
    }

    /// Whether a shape may meet a box that is measured from `origin`. The bounds of a level hold all that is in it.
    fn may_reach_into(&self, shape: ShapeSlot, origin: &Frame<D>, range: Aabb<D>) -> bool {
        let collider = &self.rigid.shapes.colliders[shape];
        if collider.class != Class::Composite {
            return true;
        }
        let pose = self.motion(shape, origin).start;
        let (local, mut meets) = (range.posed(pose.to(Pose::identity())), false);
        let rounding = 16.0 * f32::EPSILON * (pose.position.length() + range.half_extents().length());
        collider.geometry.visit_parts(local.grown(rounding), Vector::zero(), &mut |_| {
            meets = true;
            -1.0
        });
        meets
    }

    /// The share of a body's travel before it strikes fixed geometry about which no hook has a say.
    fn against_fixed(&self, row: BodyRow) -> f32 {
        let (rigid, mut fraction) = (self.rigid, 1.0);
        if rigid.bodies.awake.is_dynamic[row] != 0 {
            for shape in rigid.shapes_of(rigid.bodies.awake.labels[row].slot()) {
                self.path(row, shape).visit(&rigid.broad_phase, Tiers::FIXED, |obstacle| {
                    if !rigid.asks_hooks([shape, obstacle]) {
                        fraction = self
                            .impact(shape, obstacle, fraction)
                            .map_or(fraction, |impact| impact.fraction.at_most(fraction));
                    }
                });
            }
        }
        fraction
    }

    /// Where a shape of an awake body goes.
    pub fn path(&self, row: BodyRow, shape: ShapeSlot) -> Path<D> {
        let (awake, shape_row) = (&self.rigid.bodies.awake, self.rigid.shapes.indices[shape].index());
        self.path_from(row, shape_row, &awake.frames[row], awake.inverse_masses[row].center)
    }

    /// Where it would go from any frame of its body. `center` leads from there to the centre of mass.
    #[inline]
    pub fn path_from(
        &self,
        row: BodyRow,
        shape_row: usize,
        frame: &Frame<D>,
        center: D::Vector<f32>,
    ) -> Path<D> {
        let (awake, delta_pose) = (&self.rigid.bodies.awake, self.delta_poses[row]);
        let (outline, margins) = (self.rigid.shapes.awake.outlines[shape_row], self.rigid.settings.margins());
        let angle = delta_pose.angular.length();
        let (swing, start) =
            (angle * outline.core_reach(&awake.dynamics[row]), outline.bounds(*frame, margins)[0]);
        // Growing the box by all that its body swings is quicker, and serves unless that makes it much larger than it must be.
        let size = start.parts().1.half_extents().greatest();
        if swing <= (2.0 * angle * outline.core_radius()).within(0.5 * size, 2.0 * size) {
            return Path::straight(start, delta_pose.linear, swing);
        }
        Path::turning(outline, frame, center, delta_pose, margins)
    }

    /// How a shape moves, in world axes measured from `origin`.
    pub fn motion(&self, shape: ShapeSlot, origin: &Frame<D>) -> Motion<D> {
        let (bodies, collider) = (&self.rigid.bodies, &self.rigid.shapes.colliders[shape]);
        let frame = bodies.frame(collider.body);
        let position = origin.offset_to(*frame);
        let start = collider.posed(Pose { position, rotation: frame.rotation });
        bodies.row(collider.body).map_or(Motion::still(start), |row| {
            let Twist { linear: translation, angular: turn, .. } = self.delta_poses[row];
            Motion { start, pivot: position + bodies.awake.inverse_masses[row].center, translation, turn }
        })
    }

    /// Where a moving shape first strikes another, measured from the origin of its body.
    pub fn impact(&self, mover: ShapeSlot, obstacle: ShapeSlot, max_fraction: f32) -> Option<Impact<D>> {
        let origin = self.rigid.bodies.frame(self.rigid.shapes.colliders[mover].body);
        self.impact_along(
            [mover, obstacle],
            &[mover, obstacle].map(|shape| self.motion(shape, origin)),
            0.0,
            max_fraction,
        )
    }

    /// The same for any motions of the two, with the leeway of [`time_of_impact`].
    pub fn impact_along(
        &self,
        shapes: [ShapeSlot; 2],
        motions: &[Motion<D>; 2],
        leeway: f32,
        max_fraction: f32,
    ) -> Option<Impact<D>> {
        let rigid = self.rigid;
        let [moving, standing] = shapes.map(|shape| &rigid.shapes.colliders[shape]);
        if moving.body == standing.body || !moving.class.is_solid() || !rigid.shapes_collide(shapes) {
            return None;
        }
        let margins = rigid.settings.margins();
        let impact = time_of_impact::<D>(
            &standing.geometry,
            &motions[1],
            &moving.geometry,
            &motions[0],
            margins,
            leeway,
            max_fraction,
        )?;
        let lets_through = |side: usize, outward: D::Vector<f32>| {
            let props: &ShapeProps<D> = &rigid.shapes.info[shapes[side]].props;
            props.faces_away(motions[side].start.rotation.unrotate(outward))
        };
        (!lets_through(0, -impact.normal) && !lets_through(1, impact.normal)).then_some(impact)
    }
}
