//! Auditing bodies and the islands that they sleep in.

use rockslide_core::error::check_range;
use rockslide_core::{Error, Inertia, Vector, tuning};
use rockslide_solver::{Frame, Wrench};

use crate::check;
use crate::check::{are_distinct, ensure, is_finite};
use crate::rigid::sleep::LONGEST_WAIT;
use crate::rigid::{BodyKind, Rigid, TableIndex, checked_placement};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, NO_SLOT};
use crate::tuning::MAX_REACH;

impl<D: Space> Rigid<D> {
    pub(super) fn audit_bodies(&self) -> Result<(), Error> {
        let bodies = &self.bodies;
        bodies.ids.audit()?;
        ensure!(bodies.info.len() == bodies.ids.span(), "the bodies do not match their ids");
        for slot in bodies.ids.iter() {
            let info = &bodies.info[slot];
            info.props.validate()?;
            let is_weighed = info.props.kind() != BodyKind::Fixed || info.mass_is_overridden != 0;
            let [least, greatest] = tuning::MASS_RANGE;
            check_range("a body's mass", info.mass.mass, if is_weighed { least } else { 0.0 }, greatest)?;
            check::each_axis("a body's center of mass", info.mass.center, MAX_REACH)?;
            check_range("a body's reach", info.reach, 0.0, f32::MAX)?;
            check_range("a body's thickness", info.thinnest, 0.0, f32::MAX)?;
            let moments = info.mass.inertia.moments();
            ensure!(
                is_finite(&info.mass.inertia) && (-moments).greatest() <= 0.0,
                "the inertia of body {slot} is out of range"
            );
            if info.mass_is_overridden != 0 {
                info.mass.validate()?;
            }
        }
        Ok(())
    }

    pub(super) fn audit_body_cache(&self) -> Result<(), Error> {
        let (bodies, span) = (&self.bodies, self.bodies.ids.span());
        ensure!(
            [bodies.indices.len(), bodies.rest.len(), bodies.resting_frames.len()] == [span; 3]
                && bodies.awake.is_whole(),
            "the columns of bodies differ in length"
        );
        let (mut awake, mut placed) = (0, 0);
        for slot in bodies.ids.all_slots() {
            let (place, rest) = (bodies.indices[slot], &bodies.rest[slot]);
            placed += usize::from(rest.is_placed != 0);
            if !bodies.ids.holds(slot) && place == TableIndex::default() {
                // Its page was given up, and no body has had it since.
                ensure!(*rest == Default::default(), "the blank slot {slot} holds a body");
            } else if let Some(label) = bodies.awake.labels.get(place.index()) {
                ensure!(
                    bodies.ids.holds(slot) && *label == bodies.label(slot),
                    "body {slot} is in the row of another"
                );
                self.audit_body_row(slot, BodyRow::new(place.index()))?;
                awake += 1;
            } else {
                ensure!(place == TableIndex::at_rest(slot.get()), "body {slot} is neither awake nor at rest");
                let (placement, frame) = (bodies.placement(slot), bodies.resting_frames[slot]);
                checked_placement(placement)?;
                ensure!(
                    frame == Frame::new(placement.position, placement.rotation)
                        || !bodies.ids.holds(slot) && is_finite(&frame),
                    "body {slot} is in two places"
                );
            }
            let may_keep_velocity = bodies.ids.holds(slot) && (!self.is_enabled(slot) || rest.pause != 0);
            ensure!(
                rest.pause == 0
                    || bodies.ids.holds(slot)
                        && self.is_enabled(slot)
                        && !self.is_fixed(slot)
                        && place.row().is_none(),
                "body {slot} is paused, and cannot be"
            );
            ensure!(
                if may_keep_velocity {
                    is_finite(&rest.velocity)
                } else {
                    rest.velocity.greatest_within(1.0) == 0.0
                },
                "body {slot} has a velocity that it cannot have"
            );
        }
        ensure!(awake == bodies.awake.len(), "a row has no body");
        let is_placed = |&slot: &BodySlot| bodies.rest.get(slot).is_some_and(|rest| rest.is_placed != 0);
        let listed = &self.pending.placed;
        ensure!(
            listed.len() == placed && listed.iter().all(is_placed) && are_distinct(listed),
            "the list of placed bodies is wrong"
        );
        Ok(())
    }

    fn audit_body_row(&self, slot: BodySlot, row: BodyRow) -> Result<(), Error> {
        let (body, placement) = (self.bodies.awake.row(row.index()), self.bodies.awake_placement(row));
        ensure!(
            self.is_enabled(slot) && self.bodies.info[slot].props.kind() != BodyKind::Fixed,
            "body {slot} is awake, but fixed or disabled"
        );
        checked_placement(placement)?;
        checked_placement(body.previous)?;
        let fresh = self.bodies.fresh_row(slot, placement, &self.settings);
        ensure!(
            (body.frame, body.dynamics) == (fresh.frame, fresh.dynamics)
                && bytemuck::bytes_of(&body.inverse_mass.inverse)
                    == bytemuck::bytes_of(&fresh.inverse_mass.inverse)
                && body.pace.suits(self.bodies.info[slot].props.extra_substeps)
                && (body.layers, body.is_dynamic) == (fresh.layers, fresh.is_dynamic),
            "the row of body {slot} disagrees with its settings"
        );
        ensure!(
            is_finite(&body.velocity)
                && is_finite(&body.load)
                && is_finite(&body.inverse_mass)
                && body.still_time >= 0.0,
            "the motion of body {slot} is out of range"
        );
        ensure!(
            self.bodies.are_loaded != 0 || body.load == Wrench::default(),
            "body {slot} has a load that no step would apply"
        );
        Ok(())
    }

    /// The island of a sleeping dynamic body, if it does not sleep alone.
    pub fn island_of(&self, body: BodySlot) -> Option<u32> {
        let sleeps = self.bodies.ids.holds(body)
            && self.is_enabled(body)
            && self.bodies.info[body].props.is_dynamic()
            && self.bodies.row(body).is_none();
        sleeps.then(|| self.bodies.rest[body].island).filter(|&island| island != NO_SLOT)
    }

    pub(super) fn audit_islands(&self) -> Result<(), Error> {
        let sleep = &self.sleep;
        sleep.ids.audit()?;
        ensure!(sleep.islands.len() == sleep.ids.span(), "the islands do not match their ids");
        ensure!(sleep.wait as usize <= LONGEST_WAIT, "the wait for sleep is out of range");
        let mut members = 0;
        for (slot, sleeper) in (0..).zip(sleep.islands.iter()) {
            ensure!(sleeper.0.is_some() == sleep.ids.holds(slot), "island {slot} does not match its id");
            let bodies = sleeper.0.as_ref().map_or(&[][..], |island| &island.bodies);
            ensure!(
                bodies.iter().all(|&body| self.island_of(body) == Some(slot)) && are_distinct(bodies),
                "island {slot} lists a body that does not sleep in it"
            );
            members += bodies.len();
        }
        ensure!(
            self.bodies.ids.iter().filter_map(|body| self.island_of(body)).count() == members,
            "a body sleeps in an island that does not list it"
        );
        self.audit_piles()
    }
}
