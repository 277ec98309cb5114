//! Sensors, and the shapes that are inside them.
//!
//! A sensor and a shape that it may see have a tie while their fat boxes overlap. Ties are apart from the
//! pair tables, so the solver and the islands never meet a sensor, and a world with none skips all of this.

mod sense;

use rockslide_collide::Class;

use rockslide_broadphase::Tiers;
pub(crate) use sense::SensorScratch;

use crate::shape::Mark;
use crate::state::{State, state};
use crate::ties::{Fate, Tie, Ties};
use crate::{Party, ShapeProps, ShapeView, Space};

rockslide_core::record! {
    /// A shape that entered or left a sensor.
    #[allow(missing_docs)]
    pub struct Visit { pub sensor: Party, pub visitor: Party }
}

state! {
    /// What sensors need from step to step.
    pub(crate) struct Sensors {
        /// The number of shapes that are sensors.
        pub count: u32,
        /// The first shape of each is the sensor.
        pub ties: Ties,
        /// The ends of visits that the next step has to report.
        pub left: Vec<Visit>,
    }
}

/// The flags of a tie in [`Sensors::ties`].
struct Sight;

impl Sight {
    /// The visitor is in the sensor.
    const INSIDE: u32 = 1;
    /// Its entry was reported, so its exit must be too.
    const REPORTED: u32 = 1 << 1;
    /// One of the shapes was edited, so the two must be filtered again.
    const EDITED: u32 = 1 << 2;
    /// The pair hook has yet to agree.
    const UNASKED: u32 = 1 << 3;
    /// The visitor's path met the sensor in this step.
    const CROSSED: u32 = 1 << 4;
}

impl<D: Space> State<D> {
    #[inline]
    pub fn is_sensor(&self, shape: u32) -> bool {
        self.shapes.info[shape].props.has(ShapeProps::<D>::SENSOR)
    }

    /// Two shapes as sensor and visitor, if one may see the other.
    #[inline]
    pub fn as_sensor_and_visitor(&self, [a, b]: [u32; 2]) -> Option<[u32; 2]> {
        let shapes = match [a, b].map(|shape| self.is_sensor(shape)) {
            [true, false] => [a, b],
            [false, true] => [b, a],
            _ => return None,
        };
        let [sensor, visitor] = shapes.map(|shape| &self.shapes.info[shape].props.filter);
        let colliders = shapes.map(|shape| &self.shapes.colliders[shape]);
        let bodies = colliders.map(|collider| collider.body);
        let sees = bodies[0] != bodies[1]
            && sensor.allows(visitor, &self.rules.layer_matrix)
            && colliders.iter().any(|collider| collider.class == Class::Convex)
            && !self.joints.keep_apart(bodies);
        sees.then_some(shapes)
    }

    /// Ties the sensors among some overlaps of fat boxes to their visitors.
    #[inline]
    pub fn meet_sensors(&mut self, overlaps: &[[u32; 2]]) {
        if self.sensors.count > 0 {
            overlaps.iter().for_each(|&shapes| self.meet_sensor(shapes, 0));
        }
    }

    /// Ties a sensor to a shape whose path met it.
    pub fn cross_sensor(&mut self, shapes: [u32; 2]) {
        self.meet_sensor(shapes, Sight::CROSSED);
    }

    fn meet_sensor(&mut self, shapes: [u32; 2], flags: u32) {
        let Some(shapes) = self.as_sensor_and_visitor(shapes) else { return };
        let ties = &mut self.sensors.ties;
        let (tie, unasked) =
            ties.find(shapes).map_or_else(|| (ties.tie(shapes), Sight::UNASKED), |tie| (tie, 0));
        ties.activate(tie, flags | unasked);
    }

    /// Passes a shape's new [`Mark`] on to its ties.
    #[inline]
    pub fn stir_sensors(&mut self, shape: u32, mark: u32) {
        if mark & Mark::GONE == 0 {
            let flags = if mark & Mark::CHANGED != 0 { Sight::EDITED | Sight::UNASKED } else { 0 };
            return self.sensors.ties.activate_all(shape, flags);
        }
        while let Some(tie) = self.sensors.ties.first_of(shape) {
            self.end_visit(tie);
            self.sensors.ties.cut(tie);
        }
    }

    /// Owes the end of a visit, if its beginning was reported.
    fn end_visit(&mut self, tie: u32) {
        let ended = self.sensors.ties[tie];
        self.sensors.ties[tie].flags &= !(Sight::INSIDE | Sight::REPORTED);
        if ended.has(Sight::REPORTED) {
            self.sensors.left.push(self.visit(&ended));
        }
    }

    fn visit(&self, tie: &Tie) -> Visit {
        Visit { sensor: self.party(tie.shapes[0]), visitor: self.party(tie.shapes[1]) }
    }

    /// Filters the ties of edited shapes again, and finds those among shapes at rest, which the search for
    /// pairs leaves out. The marks must still be there.
    pub fn review_sensors(&mut self, scratch: &mut SensorScratch) {
        if self.shapes.marked.is_empty() {
            return;
        }
        self.sensors.ties.sweep(|_| Fate::Stays);
        for place in 0..self.sensors.ties.active().len() {
            let tie = self.sensors.ties.active()[place];
            let Tie { shapes, flags, .. } = self.sensors.ties[tie];
            if flags & Sight::EDITED != 0 {
                self.sensors.ties[tie].flags &= !Sight::EDITED;
                if self.as_sensor_and_visitor(shapes) != Some(shapes) {
                    self.end_visit(tie);
                    self.sensors.ties.cut(tie);
                }
            }
        }
        if self.sensors.count == 0 {
            return;
        }

        scratch.found.clear();
        for &shape in &self.shapes.marked {
            if self.shapes.marks[shape] & Mark::SEEK != 0 && self.shapes.homes[shape].row().is_none() {
                let still = Tiers::FIXED | Tiers::RESTING;
                self.broad_phase.overlapping(self.shapes.fat_of(shape), still, |other| {
                    scratch.found.extend(self.as_sensor_and_visitor([shape, other]));
                    true
                });
            }
        }
        // The order of ties is state, and that of the tree is not.
        scratch.found.sort_unstable();
        self.meet_sensors(&scratch.found);
    }
}

impl<'a, D: Space> ShapeView<'a, D> {
    /// The visits that it took part in after the last step, each as sensor and visitor, in no set order.
    pub fn visits(self) -> impl Iterator<Item = (ShapeView<'a, D>, ShapeView<'a, D>)> {
        let Self { state, slot } = self;
        let ties = state.sensors.ties.of(slot).map(|tie| &state.sensors.ties[tie]);
        ties.filter(|tie| tie.has(Sight::INSIDE))
            .map(move |tie| tie.shapes.map(|slot| ShapeView { state, slot }).into())
    }
}
