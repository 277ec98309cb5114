//! At the end of a step: which of the tied shapes are inside their sensors.

use rockslide_collide::query::{overlaps, separation};
use rockslide_collide::{Convex, Geometry};
use rockslide_core::Pose;
use rockslide_jobs::{Team, chunks};

use super::Sight;
use crate::hooks::Referee;
use crate::state::State;
use crate::ties::{Fate, Tie};
use crate::{EventLog, ShapeProps, Space};

/// The ties that a worker tests at once.
const BLOCK_LEN: usize = 128;
/// An overlap of fewer slops is put down to rounding.
const FLUSH_SLOPS: f32 = 0.02;

#[derive(Clone, Copy, Default, PartialEq)]
enum Finding {
    /// The fat boxes have parted.
    #[default]
    Far,
    Near,
    Inside,
    /// In the sensor during the step, and no longer. It counts as inside for this one step, so that the
    /// visit never begins and ends in the same lists.
    Crossed,
}

#[derive(Default)]
pub(crate) struct SensorScratch {
    pub(super) found: Vec<[u32; 2]>,
    /// For each active tie.
    findings: Vec<Finding>,
}

crate::memory::heap!(SensorScratch { found findings });

impl<D: Space> State<D> {
    /// Reports the shapes that entered and left sensors.
    pub fn sense(
        &mut self,
        team: &Team,
        referee: &mut Referee<'_, D>,
        scratch: &mut SensorScratch,
        log: &mut EventLog<D>,
    ) {
        self.sensors.ties.sweep(|_| Fate::Stays);
        let (ties, findings) = (&self.sensors.ties, &mut scratch.findings);
        findings.resize(ties.active().len(), Finding::Far);
        if !findings.is_empty() {
            team.for_each_part(chunks(findings, BLOCK_LEN), |block, findings, _| {
                for (finding, &tie) in findings.iter_mut().zip(&ties.active()[block * BLOCK_LEN..]) {
                    *finding = self.look(&ties[tie]);
                }
            });
        }
        for (place, finding) in findings.iter_mut().enumerate() {
            *finding = self.act_on(self.sensors.ties.active()[place], *finding, referee, log);
        }

        let (homes, mut findings) = (&self.shapes.homes, findings.iter());
        self.sensors.ties.sweep(|tie| match findings.next() {
            Some(Finding::Far) => Fate::Cut,
            Some(Finding::Crossed) => Fate::Stays,
            _ if tie.shapes.iter().all(|&shape| homes[shape].row().is_none()) => Fate::Rests,
            _ => Fate::Stays,
        });
        log.left.append(&mut self.sensors.left);
    }

    fn look(&self, tie: &Tie) -> Finding {
        let is_near = self.shapes.fat_of(tie.shapes[0]).overlaps(self.shapes.fat_of(tie.shapes[1]));
        // A visit ends farther out than it begins, so that a trembling visitor does not flicker.
        let is_inside = || match tie.has(Sight::INSIDE) {
            true => self.shapes_overlap(tie.shapes, self.rules.margins().slop),
            false => self.shapes_penetrate(tie.shapes),
        };
        if is_near && is_inside() {
            Finding::Inside
        } else if tie.has(Sight::CROSSED) && !tie.has(Sight::INSIDE) {
            Finding::Crossed
        } else if is_near {
            Finding::Near
        } else {
            Finding::Far
        }
    }

    /// Whether two shapes, of which at least one is convex, are within `gap` of each other.
    pub fn shapes_overlap(&self, shapes: [u32; 2], gap: f32) -> bool {
        self.probe(shapes).is_some_and(|(target, convex, pose)| overlaps(target, convex, pose, gap))
    }

    /// Whether they overlap, and are not merely flush, as a sensor is with the floor that it stands on.
    pub fn shapes_penetrate(&self, shapes: [u32; 2]) -> bool {
        let depth = FLUSH_SLOPS * self.rules.margins().slop;
        let are_thin = || shapes.iter().all(|&shape| self.shapes.colliders[shape].inner_radius <= depth);
        self.probe(shapes).is_some_and(|(target, convex, pose)| {
            overlaps(target, convex, pose, 0.0)
                && (are_thin()
                    || separation(target, convex, pose, 0.0).is_some_and(|gap| gap.distance < -depth))
        })
    }

    /// One of two shapes, and the other as a probe in its frame.
    fn probe(&self, shapes: [u32; 2]) -> Option<(&D::Geometry, Convex<'_, D>, Pose<D>)> {
        let [a, b] = shapes.map(|shape| &self.shapes.colliders[shape]);
        let (target, probe) = if b.geometry.convex().is_some() { (a, b) } else { (b, a) };
        let [from, to] = [target, probe].map(|collider| self.bodies.frame(collider.body));
        let pose = probe.posed(from.to(*to));
        let pose = if target.is_offset { target.pose.to(pose) } else { pose };
        Some((&target.geometry, probe.geometry.convex()?, pose))
    }

    /// Begins or ends a visit. Returns the finding, or `Far` if the pair hook refuses the two.
    fn act_on(
        &mut self,
        slot: u32,
        mut finding: Finding,
        referee: &mut Referee<'_, D>,
        log: &mut EventLog<D>,
    ) -> Finding {
        let tie = self.sensors.ties[slot];
        if tie.has(Sight::UNASKED | Sight::CROSSED) {
            self.sensors.ties[slot].flags &= !(Sight::UNASKED | Sight::CROSSED);
        }
        if tie.has(Sight::UNASKED) && finding != Finding::Far && !self.hook_allows(tie.shapes, referee) {
            finding = Finding::Far;
        }
        match (tie.has(Sight::INSIDE), matches!(finding, Finding::Inside | Finding::Crossed)) {
            (false, true) => {
                self.sensors.ties[slot].flags |= Sight::INSIDE;
                let asks = |&shape: &u32| self.shapes.info[shape].props.has(ShapeProps::<D>::SENSOR_EVENTS);
                if tie.shapes.iter().all(asks) {
                    self.sensors.ties[slot].flags |= Sight::REPORTED;
                    log.entered.push(self.visit(&tie));
                }
            }
            (true, false) => self.end_visit(slot),
            _ => {}
        }
        finding
    }
}
