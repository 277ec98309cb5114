//! Sensors, and the shapes that are inside them.
//!
//! A sensor and a shape that it may see are a pair while their fat boxes overlap. These pairs are apart from the
//! pair tables, so the solver and the islands never meet a sensor, and a world with none skips all of this.

mod sense;

use rockslide_broadphase::Tiers;
pub(crate) use sense::SensorScratch;

use crate::rigid::pair_set::{Fate, PairEntry, PairSet};
use crate::rigid::shape::Mark;
use crate::rigid::{EventParticipant, Rigid, ShapeProps, ShapeView};
use crate::space::Space;
use crate::store::{ShapeSlot, state};

rockslide_core::record! {
    /// A shape that entered or left a sensor.
    #[allow(missing_docs)]
    pub struct Visit { pub sensor: EventParticipant, pub visitor: EventParticipant }
}

state! {
    /// What sensors need from step to step.
    pub(crate) struct Sensors {
        /// The number of shapes that are sensors.
        pub count: u32,
        /// The first shape of each is the sensor.
        pub pairs as "ties": PairSet,
        /// The ends of visits that the next step has to report.
        pub left: Vec<Visit>,
    }
}

/// The flags of a pair in [`Sensors::pairs`].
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

impl<D: Space> Rigid<D> {
    #[inline]
    pub fn is_sensor(&self, shape: ShapeSlot) -> bool {
        self.shapes.info[shape].props.has(ShapeProps::<D>::SENSOR)
    }

    /// Two shapes as sensor and visitor, if one may see the other.
    #[inline]
    pub fn as_sensor_and_visitor(&self, [a, b]: [ShapeSlot; 2]) -> Option<[ShapeSlot; 2]> {
        let shapes = match [a, b].map(|shape| self.is_sensor(shape)) {
            [true, false] => [a, b],
            [false, true] => [b, a],
            _ => return None,
        };
        let [sensor, visitor] = shapes.map(|shape| &self.shapes.info[shape].props.filter);
        let colliders = shapes.map(|shape| &self.shapes.colliders[shape]);
        let bodies = colliders.map(|collider| collider.body);
        let sees = bodies[0] != bodies[1]
            && shapes.iter().all(|&shape| !self.shapes.info[shape].props.has(ShapeProps::<D>::DISABLED))
            && sensor.allows(visitor, &self.settings.layer_matrix)
            && colliders.iter().any(|collider| collider.class.is_solid())
            && !self.joints.keep_apart(bodies);
        sees.then_some(shapes)
    }

    /// Pairs the sensors among some overlaps of fat boxes with their visitors.
    #[inline]
    pub fn meet_sensors(&mut self, overlaps: &[[ShapeSlot; 2]]) {
        if self.sensors.count > 0 {
            overlaps.iter().for_each(|&shapes| self.meet_sensor(shapes, 0));
        }
    }

    /// Pairs a sensor with a shape whose path met it.
    pub fn cross_sensor(&mut self, shapes: [ShapeSlot; 2]) {
        self.meet_sensor(shapes, Sight::CROSSED);
    }

    fn meet_sensor(&mut self, shapes: [ShapeSlot; 2], flags: u32) {
        let Some(shapes) = self.as_sensor_and_visitor(shapes) else { return };
        let pairs = &mut self.sensors.pairs;
        let (pair, unasked) =
            pairs.find(shapes).map_or_else(|| (pairs.insert(shapes), Sight::UNASKED), |pair| (pair, 0));
        pairs.activate(pair, flags | unasked);
    }

    /// Passes a shape's new [`Mark`] on to its pairs.
    #[inline]
    pub fn mark_sensor_pairs(&mut self, shape: ShapeSlot, mark: u32) {
        if mark & Mark::GONE == 0 {
            let flags = if mark & Mark::CHANGED != 0 { Sight::EDITED | Sight::UNASKED } else { 0 };
            return self.sensors.pairs.activate_all(shape, flags);
        }
        while let Some(pair) = self.sensors.pairs.first_of(shape) {
            self.end_visit(pair);
            self.sensors.pairs.cut(pair);
        }
    }

    /// Owes the end of a visit, if its beginning was reported.
    fn end_visit(&mut self, pair: u32) {
        let ended = self.sensors.pairs[pair];
        self.sensors.pairs[pair].flags &= !(Sight::INSIDE | Sight::REPORTED);
        if ended.has(Sight::REPORTED) {
            self.sensors.left.push(self.visit(&ended));
        }
    }

    fn visit(&self, pair: &PairEntry) -> Visit {
        Visit { sensor: self.participant(pair.shapes[0]), visitor: self.participant(pair.shapes[1]) }
    }

    /// Filters the pairs of edited shapes again, and finds those among shapes at rest, which the search for
    /// pairs leaves out. The marks must still be there.
    pub fn review_sensors(&mut self, scratch: &mut SensorScratch) {
        if self.shapes.marked.is_empty() {
            return;
        }
        self.sensors.pairs.sweep(|_| Fate::Stays);
        for place in 0..self.sensors.pairs.active().len() {
            let pair = self.sensors.pairs.active()[place];
            let PairEntry { shapes, flags, .. } = self.sensors.pairs[pair];
            if flags & Sight::EDITED != 0 {
                self.sensors.pairs[pair].flags &= !Sight::EDITED;
                if self.as_sensor_and_visitor(*shapes) != Some(*shapes) {
                    self.end_visit(pair);
                    self.sensors.pairs.cut(pair);
                }
            }
        }
        if self.sensors.count == 0 {
            return;
        }

        scratch.found.clear();
        for &shape in &self.shapes.marked {
            if self.shapes.marks[shape] & Mark::SEEK != 0 && self.shapes.indices[shape].row().is_none() {
                let still = Tiers::FIXED | Tiers::RESTING;
                self.overlapping(self.shapes.fat_of(shape), still, |other| {
                    scratch.found.extend(self.as_sensor_and_visitor([shape, other]));
                    true
                });
            }
        }
        // The order of pairs is state, and that of the tree is not.
        scratch.found.sort_unstable();
        self.meet_sensors(&scratch.found);
    }
}

impl<'a, D: Space> ShapeView<'a, D> {
    /// The visits that it took part in after the last step, each as sensor and visitor, in no set order.
    pub fn visits(self) -> impl Iterator<Item = (ShapeView<'a, D>, ShapeView<'a, D>)> {
        let Self { rigid, slot } = self;
        let pairs = rigid.sensors.pairs.of(slot).map(|pair| &rigid.sensors.pairs[pair]);
        pairs
            .filter(|pair| pair.has(Sight::INSIDE))
            .map(move |pair| pair.shapes.map(|slot| ShapeView { rigid, slot }).into())
    }
}
