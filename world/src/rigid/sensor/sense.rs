//! At the end of a step: which of the paired shapes are inside their sensors.

use rockslide_collide::Convex;
use rockslide_collide::any_convex;
use rockslide_collide::query::{overlaps, separation};
use rockslide_core::Pose;
use rockslide_jobs::{Team, chunks};

use super::Sight;
use crate::rigid::hooks::HookDispatcher;
use crate::rigid::pair_set::{Fate, PairEntry};
use crate::rigid::{Rigid, RigidEvents, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::tuning::FLUSH_SLOPS;

/// The pairs that a worker tests at once.
const BLOCK_LEN: usize = 128;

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
    pub(super) found: Vec<[ShapeSlot; 2]>,
    /// For each active pair.
    findings: Vec<Finding>,
}

crate::store::heap::heap!(SensorScratch { found findings });

impl<D: Space> Rigid<D> {
    /// Reports the shapes that entered and left sensors.
    pub fn sense(
        &mut self,
        team: &Team,
        dispatcher: &mut HookDispatcher<'_, D>,
        scratch: &mut SensorScratch,
        log: &mut RigidEvents<D>,
    ) {
        self.sensors.pairs.sweep(|_| Fate::Stays);
        let (pairs, findings) = (&self.sensors.pairs, &mut scratch.findings);
        findings.resize(pairs.active().len(), Finding::Far);
        if !findings.is_empty() {
            team.for_each_part(chunks(findings, BLOCK_LEN), |block, findings, _| {
                for (finding, &pair) in findings.iter_mut().zip(&pairs.active()[block * BLOCK_LEN..]) {
                    *finding = self.look(&pairs[pair]);
                }
            });
        }
        for (place, finding) in findings.iter_mut().enumerate() {
            *finding = self.act_on(self.sensors.pairs.active()[place], *finding, dispatcher, log);
        }

        let (indices, mut findings) = (&self.shapes.indices, findings.iter());
        self.sensors.pairs.sweep(|pair| match findings.next() {
            Some(Finding::Far) => Fate::Cut,
            Some(Finding::Crossed) => Fate::Stays,
            _ if pair.shapes.iter().all(|&shape| indices[shape].row().is_none()) => Fate::Rests,
            _ => Fate::Stays,
        });
        log.left.append(&mut self.sensors.left);
    }

    fn look(&self, pair: &PairEntry) -> Finding {
        let is_near = self.shapes.fat_of(pair.shapes[0]).overlaps(self.shapes.fat_of(pair.shapes[1]));
        // A visit ends farther out than it begins, so that a trembling visitor does not flicker.
        let is_inside = || match pair.has(Sight::INSIDE) {
            true => self.shapes_overlap(*pair.shapes, self.settings.margins().slop),
            false => self.shapes_penetrate(*pair.shapes),
        };
        if is_near && is_inside() {
            Finding::Inside
        } else if pair.has(Sight::CROSSED) && !pair.has(Sight::INSIDE) {
            Finding::Crossed
        } else if is_near {
            Finding::Near
        } else {
            Finding::Far
        }
    }

    /// Whether two shapes, of which at least one is convex, are within `gap` of each other.
    pub fn shapes_overlap(&self, shapes: [ShapeSlot; 2], gap: f32) -> bool {
        self.probe(shapes, gap, |target, convex, pose| overlaps(target, convex, pose, gap))
    }

    /// Whether they overlap, and are not merely flush, as a sensor is with the floor that it stands on.
    pub fn shapes_penetrate(&self, shapes: [ShapeSlot; 2]) -> bool {
        let depth = FLUSH_SLOPS * self.settings.margins().slop;
        let are_thin = || shapes.iter().all(|&shape| self.shapes.colliders[shape].inner_radius <= depth);
        self.probe(shapes, 0.0, |target, convex, pose| {
            overlaps(target, convex, pose, 0.0)
                && (are_thin()
                    || separation(target, convex, pose, 0.0).is_some_and(|gap| gap.distance < -depth))
        })
    }

    /// Whether a test holds for one of two shapes, and a convex piece of the other that is near, as a probe in its frame.
    fn probe(
        &self,
        shapes: [ShapeSlot; 2],
        gap: f32,
        test: impl Fn(&D::Geometry, Convex<'_, D>, Pose<D>) -> bool,
    ) -> bool {
        let [a, b] = shapes.map(|shape| &self.shapes.colliders[shape]);
        let (target, probe) = if b.class.is_solid() { (a, b) } else { (b, a) };
        let [from, to] = [target, probe].map(|collider| self.bodies.frame(collider.body));
        let pose = probe.posed(from.to(*to));
        let pose = if target.is_offset { target.pose.to(pose) } else { pose };
        any_convex(&target.geometry, &probe.geometry, pose, gap, |convex, pose| {
            test(&target.geometry, convex, pose)
        })
    }

    /// Begins or ends a visit. Returns the finding, or `Far` if the pair hook refuses the two.
    fn act_on(
        &mut self,
        slot: u32,
        mut finding: Finding,
        dispatcher: &mut HookDispatcher<'_, D>,
        log: &mut RigidEvents<D>,
    ) -> Finding {
        let pair = self.sensors.pairs[slot];
        if pair.has(Sight::UNASKED | Sight::CROSSED) {
            self.sensors.pairs[slot].flags &= !(Sight::UNASKED | Sight::CROSSED);
        }
        if pair.has(Sight::UNASKED) && finding != Finding::Far && !self.hook_allows(*pair.shapes, dispatcher)
        {
            finding = Finding::Far;
        }
        match (pair.has(Sight::INSIDE), matches!(finding, Finding::Inside | Finding::Crossed)) {
            (false, true) => {
                self.sensors.pairs[slot].flags |= Sight::INSIDE;
                let asks =
                    |&shape: &ShapeSlot| self.shapes.info[shape].props.has(ShapeProps::<D>::SENSOR_EVENTS);
                if pair.shapes.iter().all(asks) {
                    self.sensors.pairs[slot].flags |= Sight::REPORTED;
                    log.entered.push(self.visit(&pair));
                }
            }
            (true, false) => self.end_visit(slot),
            _ => {}
        }
        finding
    }
}
