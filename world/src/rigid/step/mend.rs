//! Closing the joints that an impact has pulled open, so that a ragdoll lands in one piece.
//!
//! A limb that the continuous pass stops is left behind by all the travel that it lost, and the sweeps of a
//! step pass a blow along a figure only slowly. So the bodies of a small, free *figure* are shifted until their
//! anchors are hardly farther apart than before the step. Its centre of mass stays, unless that would push a
//! body into something fixed, or into one that it struck. No body turns. One that is lifted in free flight pays for the height with speed.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::Geometry;
use rockslide_collide::query::Motion;
use rockslide_core::{Lanes, Rotation, ShellSort, Vector};
use rockslide_jobs::{Team, pieces};
use rockslide_solver::{Params, Twist};

use super::continuous::{Sweeps, give_back_speed};
use crate::rigid::{JointKind, Rigid};
use crate::space::Space;
use crate::store::{BodyRow, JointSlot, ShapeSlot};

/// A larger assembly is left to its joints.
const MAX_BODIES: usize = 64;
/// A mended joint may still open by this many slops in a step, so that a steady load finds its stretch.
const KEPT_SLOPS: f32 = 0.1;
/// How often a figure is lifted out of what it would enter. What then still would is stopped there.
const MAX_LIFTS: usize = 3;
/// A shift whose cosine with a normal is nearer zero runs along the surface.
const ASLANT: f32 = 1e-3;

/// A body of a figure.
#[derive(Clone, Copy)]
struct Part<D: Space> {
    row: u32,
    /// The joint to its parent, and the parent's place in the figure. The first part has none.
    joint: JointSlot,
    parent: usize,
    shift: D::Vector<f32>,
    /// Whether something was in its figure's way.
    is_lifted: bool,
}

/// A body that another has stopped, and which may not be shifted back against the normal.
#[derive(Clone, Copy)]
pub(super) struct Hold<D: Space> {
    pub row: BodyRow,
    pub normal: D::Vector<f32>,
    /// The other body, if it is awake.
    pub against: Option<BodyRow>,
}

#[derive(Default)]
pub(super) struct Mending<D: Space> {
    /// The rows of bodies whose joints may have opened.
    pub suspects: Vec<u32>,
    holds: Vec<Hold<D>>,
    /// Figure after figure, each with parents before children.
    parts: Vec<Part<D>>,
    /// Where each figure starts, and where the last one ends.
    bounds: Vec<u32>,
    /// By row: whether a search has met the body. All are false between steps.
    is_seen: Vec<bool>,
    seen: Vec<u32>,
}

crate::store::heap::heap!(Mending<D> { suspects holds parts bounds is_seen seen });

impl<D: Space> Mending<D> {
    /// Makes a suspect of a body that another has stopped.
    pub fn hold(&mut self, hold: Hold<D>) {
        self.suspects.push(hold.row.index() as u32);
        self.holds.push(hold);
    }

    /// Mends the figures of the suspects.
    pub fn run(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        params: &Params<D>,
        delta_poses: &mut [Twist<D>],
    ) {
        if self.suspects.is_empty() {
            return;
        }
        self.is_seen.resize(delta_poses.len(), false);
        self.parts.clear();
        self.bounds.clear();
        self.bounds.push(0);
        while let Some(row) = self.suspects.pop() {
            let start = self.parts.len();
            if !self.is_seen[row as usize] && self.add_figure(rigid, row) {
                self.bounds.push(self.parts.len() as u32);
            } else {
                self.parts.truncate(start);
            }
        }
        self.seen.drain(..).for_each(|row| self.is_seen[row as usize] = false);

        self.holds.shell_sort_by_key(|hold| hold.row.index());
        let (sweeps, holds) = (Sweeps { rigid, delta_poses }, &self.holds);
        team.for_each_part(pieces(&mut self.parts, &self.bounds), |_, figure, _| {
            sweeps.close_joints(figure, KEPT_SLOPS * params.slop);
            if sweeps.keep_clear(figure, holds) {
                figure.iter_mut().for_each(|part| part.is_lifted = true);
            }
        });
        self.holds.clear();
        for &Part { row, shift, is_lifted, .. } in &self.parts {
            let (row, delta_pose) = (row as usize, &mut delta_poses[row as usize].linear);
            let (fall, rise) = (delta_pose.dot(params.gravity), -shift.dot(params.gravity));
            if is_lifted && fall * rise > 0.0 {
                give_back_speed(rigid, params, BodyRow::new(row), *delta_pose, (rise / fall).at_most(1.0));
            }
            *delta_pose += shift;
        }
    }

    /// Lists the assembly of a body, and returns whether it is a figure: a small tree of pinned dynamic bodies.
    fn add_figure(&mut self, rigid: &Rigid<D>, first: u32) -> bool {
        let start = self.parts.len();
        let mut next = start;
        self.meet(first, JointSlot::NONE, 0);
        while let Some(&Part { row, joint: way_in, .. }) = self.parts.get(next) {
            let body = rigid.bodies.awake.labels[row as usize].slot();
            if !rigid.bodies.info[body].props.is_dynamic() {
                return false;
            }
            for joint in rigid.joints.of(body).filter(|&joint| joint != way_in) {
                let info = &rigid.joints.info[joint];
                if info.props.kind() == JointKind::Filter {
                    continue;
                }
                // A body that was seen closes a loop, or belongs to an assembly that is no figure.
                let other = rigid.bodies.row(info.bodies[usize::from(info.bodies[0] == body)]);
                let Some(other) = other.filter(|&other| !self.is_seen[other]) else { return false };
                if !rigid.joints.is_rigid_pin(joint) || self.parts.len() - start == MAX_BODIES {
                    return false;
                }
                self.meet(other.index() as u32, joint, next - start);
            }
            next += 1;
        }
        next > start + 1
    }

    fn meet(&mut self, row: u32, joint: JointSlot, parent: usize) {
        self.is_seen[row as usize] = true;
        self.seen.push(row);
        self.parts.push(Part { row, joint, parent, shift: Vector::zero(), is_lifted: false });
    }
}

impl<D: Space> Sweeps<'_, D> {
    /// Finds the shifts that take back all but `kept` of how far each joint opened.
    fn close_joints(&self, figure: &mut [Part<D>], kept: f32) {
        let (joints, awake) = (&self.rigid.joints, &self.rigid.bodies.awake);
        for place in 1..figure.len() {
            let (Part { row, joint, parent, .. }, parent_row) =
                (figure[place], figure[figure[place].parent].row);
            let (info, rows) = (&joints.info[joint], [parent_row as usize, row as usize]);
            let [on_parent, on_child] = rows.map(|row| {
                let side = usize::from(info.bodies[1] == awake.labels[row].slot());
                let anchor = awake.frames[row].rotation.rotate(info.frames[side].position);
                let (arm, delta_pose) = (anchor - awake.inverse_masses[row].center, self.delta_poses[row]);
                (anchor, delta_pose.linear + (D::Rotation::from_turn(delta_pose.angular).rotate(arm) - arm))
            });
            let before = (awake.frames[rows[0]].offset_to(awake.frames[rows[1]]) - on_parent.0) + on_child.0;
            let after = before + (on_child.1 - on_parent.1);
            figure[place].shift = figure[parent].shift + (after.capped(before.length() + kept) - after);
        }
        let (mut moment, mut mass) = (D::Vector::<f32>::zero(), 0.0);
        for part in figure.iter() {
            let own = self.rigid.bodies.info[awake.labels[part.row as usize].slot()].mass.mass;
            (moment, mass) = (moment + part.shift * own, mass + own);
        }
        self.shift_all(figure, moment * (-1.0 / mass));
    }

    /// Adds to each shift, and keeps it to the body's free axes.
    fn shift_all(&self, figure: &mut [Part<D>], by: D::Vector<f32>) {
        for part in figure {
            let inverse_mass = self.rigid.bodies.awake.inverse_masses[part.row as usize].inverse;
            part.shift =
                (part.shift + by).zip(inverse_mass, |shift, free| if free > 0.0 { shift } else { 0.0 });
        }
    }

    /// Returns whether anything was in the way. Where there is no room, dynamic bodies give way before the joints do.
    fn keep_clear(&self, figure: &mut [Part<D>], holds: &[Hold<D>]) -> bool {
        for lifts in 0..if holds.is_empty() { MAX_LIFTS } else { 2 * MAX_LIFTS } {
            let mut lift = D::Vector::<f32>::zero();
            for part in figure.iter() {
                if let Some((fraction, normal)) = self.obstacle_to(part, figure, holds, lifts < MAX_LIFTS) {
                    let excess = -(part.shift * (1.0 - fraction) + lift).dot(normal);
                    lift += normal * excess.at_least(0.0);
                }
            }
            if lift.length_squared() == 0.0 {
                return lifts > 0;
            }
            self.shift_all(figure, lift);
        }
        for place in 0..figure.len() {
            let obstacle = self.obstacle_to(&figure[place], figure, holds, false);
            figure[place].shift = figure[place].shift * obstacle.map_or(1.0, |(fraction, _)| fraction);
        }
        true
    }

    /// The share of a shift before the body strikes something, and the normal there. No hook is asked.
    ///
    /// Before there are any holds only fixed things count, since the search for strikes is still to come.
    fn obstacle_to(
        &self,
        &Part { row, shift, .. }: &Part<D>,
        figure: &[Part<D>],
        holds: &[Hold<D>],
        heeds_dynamic: bool,
    ) -> Option<(f32, D::Vector<f32>)> {
        let counts = |other: BodyRow| {
            self.rigid.bodies.awake.is_dynamic[other] == 0
                || heeds_dynamic && figure.iter().all(|part| part.row as usize != other.index())
        };
        let own = holds[holds.partition_point(|hold| hold.row.index() < row as usize)..].iter();
        let resists = |hold: &&Hold<D>| {
            hold.normal.dot(shift) < -ASLANT * shift.length() && hold.against.is_none_or(counts)
        };
        if let Some(hold) = own.take_while(|hold| hold.row.index() == row as usize).find(resists) {
            return Some((0.0, hold.normal));
        }
        let (rigid, mut first) = (self.rigid, None::<((f32, ShapeSlot, ShapeSlot), D::Vector<f32>)>);
        let (body, origin) =
            (rigid.bodies.awake.labels[row as usize].slot(), &rigid.bodies.awake.frames[row as usize]);
        for shape in rigid.shapes_of(body) {
            let at_end = |shape: ShapeSlot| Motion::still(self.motion(shape, origin).pose_at(1.0));
            let motion = Motion { translation: shift, ..at_end(shape) };
            let bounds = rigid.shapes.colliders[shape].geometry.bounds(motion.start.rotation);
            let bounds = bounds.moved_outward(motion.start.position);
            let bounds = WorldBox::at_split([origin.coarse, origin.fine], bounds).swept(shift);
            rigid.overlapping(bounds, if holds.is_empty() { Tiers::FIXED } else { Tiers::ALL }, |obstacle| {
                if rigid.bodies.row(rigid.shapes.colliders[obstacle].body).is_none_or(counts)
                    && let Some(impact) =
                        self.impact_along([shape, obstacle], &[motion, at_end(obstacle)], 0.0, 1.0)
                {
                    let rank = (impact.fraction, shape, obstacle);
                    first = first.filter(|&(least, _)| least < rank).or(Some((rank, impact.normal)));
                }
                true
            });
        }
        first.map(|((fraction, ..), normal)| (fraction, normal))
    }
}
