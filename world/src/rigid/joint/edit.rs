//! Making, changing and removing joints.

use std::f32::consts::TAU;

use rockslide_core::error::{check_range, invalid, stale};
use rockslide_core::tuning::MAX_POSITION;
use rockslide_core::{BodyId, Error, Handle, JointId, Lanes, Pose, Rotation, ShellSort, Vector};
use rockslide_solver::{Control, Efforts, Joint, JointKernel, Kind, Placement, Winding, Wrench};

use super::frames::{relative, rope_length};
use super::lower::Lowered;
use super::path::station;
use super::{BrokenJoint, JointKind, JointSpec, JointTuning, TRAVEL};
use crate::check;
use crate::check::check_room;
use crate::rigid::shape::Mark;
use crate::rigid::{BodySpec, Rigid, RigidEvents};
use crate::space::Space;
use crate::store::{BodySlot, JointSlot};

/// A checked joint: its local frames and its tuning.
type Resolved<D> = ([Pose<D>; 2], JointTuning<D>);

/// Checks a joint between bodies at these poses.
fn resolve<D: Space>(spec: &JointSpec<D>, bodies: [Placement<D>; 2]) -> Result<Resolved<D>, Error> {
    spec.validate()?;
    let (mut frames, mut tuning) =
        ([spec.mounts[0].on(bodies[0])?, spec.mounts[1].on(bodies[1])?], spec.tuning);
    tuning.target.rotation = check::rotation::<D>("target", tuning.target.rotation)?;
    if spec.keeps_length && spec.props.kind() == JointKind::Path {
        let along = bodies[0].rotation * station(&spec.track, bodies, frames, None).frame.rotation;
        frames[1].rotation = D::stated(bodies[1].rotation.inverse() * along);
        frames[1].rotation = check::rotation::<D>("the frame's rotation", frames[1].rotation)?;
    } else if spec.keeps_length {
        tuning.axes[TRAVEL].target = match spec.props.kind() {
            JointKind::Pulley => rope_length(bodies, frames, tuning.pulleys.both(), tuning.ratio),
            _ => relative(bodies, frames).position.length(),
        };
        check_range(
            "the length between the anchors",
            f64::from(tuning.axes[TRAVEL].target),
            0.0,
            MAX_POSITION,
        )?;
    }
    Ok((frames, tuning))
}

/// The winding of a new joint's angle: the fewest whole turns that bring it nearest to its limits.
fn first_winding(wrapped: f32, control: &Control) -> Winding {
    let turns = ((wrapped.within(control.low, control.high) - wrapped) / TAU).nearest_whole();
    let outside = |turns: f32| {
        (control.low - wrapped - turns * TAU).at_least(wrapped + turns * TAU - control.high).at_least(0.0)
    };
    let nearer = |best: f32, other: f32| if outside(other) < outside(best) { other } else { best };
    Winding { turns: [turns - 1.0, turns + 1.0].into_iter().fold(turns, nearer), rest: wrapped }
}

impl<D: Space> Rigid<D> {
    #[inline]
    pub fn joint_slot(&self, id: JointId) -> Result<JointSlot, Error> {
        if self.joints.ids.contains(id.0) { Ok(JointSlot::of(id)) } else { Err(stale(id)) }
    }

    pub(super) fn placements(&self, bodies: [BodySlot; 2]) -> [Placement<D>; 2] {
        bodies.map(|body| self.bodies.placement(body))
    }

    pub fn add_joint(&mut self, spec: &JointSpec<D>) -> Result<Handle, Error> {
        let bodies = [self.body_slot(spec.bodies[0])?, self.body_slot(spec.bodies[1])?];
        let resolved = resolve(spec, self.placements(bodies))?;
        check_room("the number of joints", self.joints.ids.len() + 1)?;
        bodies.into_iter().for_each(|body| self.wake(body));
        if spec.props.filters() {
            self.review_pairs_between(bodies, Mark::CHANGED);
        }
        Ok(self.insert_joint(spec, bodies, &resolved))
    }

    /// Makes bodies and the joints between them: all or none. The bodies' ids come first in `made`.
    pub fn spawn_joined(
        &mut self,
        bodies: &[BodySpec<'_, D>],
        joints: &[JointSpec<D>],
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        bodies.iter().try_for_each(BodySpec::validate)?;
        check_room("the number of joints", self.joints.ids.len() + joints.len())?;
        let placement = |id: BodyId| {
            let part = bodies.get(id.0.slot as usize).filter(|_| id == JointSpec::<D>::part(id.0.slot));
            let allowed = format_args!("one of the prefab's {} parts", bodies.len());
            let placement =
                part.ok_or_else(|| invalid("a joint's body", format_args!("{id:?}"), allowed))?.placement;
            Ok::<_, Error>(Placement {
                rotation: check::rotation::<D>("rotation", placement.rotation)?,
                ..placement
            })
        };
        let resolved =
            joints.iter().map(|spec| resolve(spec, [placement(spec.bodies[0])?, placement(spec.bodies[1])?]));
        let resolved = resolved.collect::<Result<Vec<_>, Error>>()?;

        let (first_body, first_row) = (made.len(), self.joints.awake.len());
        self.spawn(bodies, made)?;
        for (spec, resolved) in joints.iter().zip(&resolved) {
            let bodies = spec.bodies.map(|id| BodySlot::of(made[first_body + id.0.slot as usize]));
            made.push(self.insert_joint(spec, bodies, resolved));
        }
        self.wake_through_joints(first_row);
        Ok(())
    }

    fn insert_joint(
        &mut self,
        spec: &JointSpec<D>,
        bodies: [BodySlot; 2],
        (frames, tuning): &Resolved<D>,
    ) -> Handle {
        let slot = self.joints.allocate(bodies, *frames, spec.props);
        self.joints.set_tuning(slot, tuning);
        self.joints.set_track(slot, &spec.track);
        let lowered = self.store_controls(slot);
        self.place_joint(slot, self.fresh_record(slot, &lowered));
        self.joints.ids.handle(slot)
    }

    pub(super) fn store_controls(&mut self, slot: JointSlot) -> Lowered<D> {
        let lowered = self.joints.lowered(slot);
        if lowered.kernel != JointKernel::Point {
            self.joints.controls.grow_to(slot.index() + 1);
            self.joints.controls[slot] = lowered.controls;
        }
        lowered
    }

    pub(super) fn fresh_record(&self, slot: JointSlot, lowered: &Lowered<D>) -> Joint<D> {
        let (info, frames) = (&self.joints.info[slot], lowered.frames);
        let bodies = self.placements(*info.bodies);
        let mut joint = Joint { frames, strength: info.props.strength, slot: slot.get(), ..Joint::default() };
        joint.efforts.easing = 1.0;
        joint.linkage.tooth = f32::MIN;
        joint.linkage.references = [0, 1].map(|side| bodies[side].rotation * frames[side].rotation);
        if lowered.kernel == JointKernel::Path {
            joint.linkage.travel = station(&self.joints.tracks[slot], bodies, frames, None).travel;
        } else if lowered.kernel != JointKernel::Gear {
            let twist = D::swing_twist(relative(bodies, frames).rotation).twist;
            joint.outcome.winding = first_winding(twist, &lowered.controls.axes[D::AXES + D::SPIN_AXES - 1]);
        }
        joint
    }

    /// Counts the whole turns of a body's joints anew, after it has jumped: as few more as bring each nearest to its limits.
    pub fn recount_turns(&mut self, body: BodySlot) {
        self.for_each_joint_of(body, |rigid, slot| {
            let lowered = rigid.joints.lowered(slot);
            if !matches!(
                lowered.kernel,
                JointKernel::Point | JointKernel::Weld | JointKernel::Path | JointKernel::Gear
            ) {
                let bodies = rigid.placements(*rigid.joints.info[slot].bodies);
                let rest = D::swing_twist(relative(bodies, lowered.frames).rotation).twist;
                let old = rigid.joints.record(slot).outcome.winding;
                let turns = old.turns + ((old.rest - rest) / TAU).nearest_whole();
                let more =
                    first_winding(rest + turns * TAU, &lowered.controls.axes[D::AXES + D::SPIN_AXES - 1])
                        .turns;
                rigid.joints.record_mut(slot).outcome.winding = Winding { turns: turns + more, rest };
            }
        });
    }

    /// Replaces everything about a joint but its id, kind and bodies.
    pub fn set_joint(&mut self, slot: JointSlot, spec: &JointSpec<D>) -> Result<(), Error> {
        let (info, old) = (self.joints.info[slot], self.joints.lowered(slot));
        let ids = info.bodies.map(|body| BodyId(self.bodies.ids.handle(body)));
        if (spec.props.kind(), spec.bodies) != (info.props.kind(), ids) {
            let (value, allowed) = ((spec.props.kind(), spec.bodies), (info.props.kind(), ids));
            return Err(invalid(
                "the kind with the bodies",
                format_args!("{value:?}"),
                format_args!("{allowed:?}, as they were"),
            ));
        }
        let (frames, tuning) = resolve(spec, self.placements(*info.bodies))?;
        info.bodies.into_iter().for_each(|body| self.wake_pile(body));
        if spec.props.filters() != info.props.filters() {
            self.review_pairs_between(*info.bodies, Mark::SEEK | Mark::CHANGED);
        }
        if (frames, spec.props) != (info.frames, info.props) {
            (self.joints.info[slot].frames, self.joints.info[slot].props) = (frames, spec.props);
        }
        self.joints.set_tuning(slot, &tuning);
        let is_rerouted = self.joints.set_track(slot, &spec.track);

        let new = self.store_controls(slot);
        if spec.props.holds() != info.props.holds() || is_rerouted {
            // It starts afresh from wherever its bodies now are.
            self.evict_joint(slot);
            self.place_joint(slot, self.fresh_record(slot, &new));
            return Ok(());
        }
        let is_turned =
            (0..2).any(|side| new.frames[side].rotation.distance(old.frames[side].rotation) > 1e-6);
        let is_regeared = new.kernel == JointKernel::Gear && new.controls.ratio != old.controls.ratio;
        if new.kernel != JointKernel::Weld && is_turned || is_regeared {
            // Its angles are measured anew. The turns made at a gear's old ratio must not be made up for at the new one.
            *self.joints.record_mut(slot) = self.fresh_record(slot, &new);
        }
        let joint = self.joints.record_mut(slot);
        (joint.frames, joint.strength) = (new.frames, spec.props.strength);
        let limits = |lowered: &Lowered<D>| lowered.controls.axes.map(|control| [control.low, control.high]);
        if limits(&new) != limits(&old) {
            joint.efforts.easing = 1.0;
        }
        if (new.controls.ratio, new.controls.phase) != (old.controls.ratio, old.controls.phase) {
            joint.linkage.tooth = f32::MIN;
        }
        if new.kernel != old.kernel {
            joint.outcome.hold.angular = Vector::zero();
            joint.efforts = Efforts { easing: 1.0, ..Efforts::default() };
            if let Some(tag) = self.joints.awake.tags.get_mut(self.joints.indices[slot].index()) {
                *tag = tag.with_kind(Kind::Joint(new.kernel));
                self.plan_is_stale = true;
            }
        }
        Ok(())
    }

    pub fn remove_joint(&mut self, slot: JointSlot) {
        let info = self.joints.info[slot];
        info.bodies.into_iter().for_each(|body| self.wake_pile(body));
        self.evict_joint(slot);
        self.joints.free(slot);
        if info.props.filters() {
            self.review_pairs_between(*info.bodies, Mark::SEEK | Mark::CHANGED);
        }
    }

    /// Removes the joints of a body that has left the simulation.
    pub fn remove_joints_of(&mut self, body: BodySlot) {
        while let Some(slot) = self.joints.after(body, None) {
            self.evict_joint(slot);
            self.joints.free(slot);
        }
    }

    /// Has the next step filter the pairs of two woken bodies again. Only a dynamic body has any.
    fn review_pairs_between(&mut self, bodies: [BodySlot; 2], mark: u32) {
        let dynamic = bodies.into_iter().rfind(|&body| self.bodies.info[body].props.is_dynamic());
        if let Some(body) = dynamic.filter(|_| bodies.iter().all(|&body| self.is_enabled(body))) {
            self.mark_shapes_of(body, mark);
        }
    }

    /// Wakes the bodies that are joined to this one.
    pub fn wake_joined(&mut self, body: BodySlot) {
        self.for_each_joint_of(body, |rigid, slot| {
            let [a, b] = *rigid.joints.info[slot].bodies;
            rigid.wake(if a == body { b } else { a });
        });
    }

    /// Forgets the loads on a body's joints, after it changed so much that they would only give it a kick.
    pub fn slacken_joints(&mut self, body: BodySlot) {
        self.for_each_joint_of(body, |rigid, slot| {
            let joint = rigid.joints.record_mut(slot);
            (joint.outcome.hold, joint.outcome.load) = (Wrench::default(), Wrench::default());
            joint.efforts = Efforts { easing: 1.0, ..Efforts::default() };
        });
    }

    /// Reports the joints in these rows as broken.
    pub fn report_broken_joints(&self, rows: &[u32], log: &mut RigidEvents<D>) {
        let is_spared = |slot| {
            self.joints.spared.get(JointSlot::new(slot)).is_some_and(|last| last.get() >= self.steps())
        };
        let joints = rows.iter().map(|&row| &self.joints.awake.joints[row as usize]);
        log.broken.extend(joints.filter(|joint| !is_spared(joint.slot)).map(|joint| {
            let slot = JointSlot::new(joint.slot);
            let info = &self.joints.info[slot];
            BrokenJoint {
                joint: JointId(self.joints.ids.handle(slot)),
                bodies: info.bodies.map(|body| BodyId(self.bodies.ids.handle(body))),
                user_data: info.props.user_data.get(),
                load: joint.outcome.load,
            }
        }));
        log.broken.shell_sort_by_key(|broken| broken.joint);
    }

    /// Removes the joints that the step reported as broken. Returns whether there were any.
    pub fn remove_broken_joints(&mut self, log: &RigidEvents<D>) -> bool {
        log.broken.iter().for_each(|broken| self.remove_joint(JointSlot::of(broken.joint)));
        !log.broken.is_empty()
    }
}
