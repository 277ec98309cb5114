//! What sensors report.

use rockslide_world::Visit;
use rockslide_world::base::{ShapeId, ShellSort};

use super::{Participant, Shape, ShapeMut};

macro_rules! visit_events {
    ($($(#[$doc:meta])* $name:ident;)*) => {
        $($(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            /// The number of the step.
            pub step: u64,
            /// The sensor.
            pub sensor: Participant,
            /// The other shape.
            pub visitor: Participant,
        }

        impl $name {
            pub(super) fn list(step: u64, visits: &[Visit], list: &mut Vec<Self>) {
                list.extend(visits.iter().map(|visit| Self {
                    step,
                    sensor: Participant::of(visit.sensor),
                    visitor: Participant::of(visit.visitor),
                }));
                list.shell_sort_by_key(|event| (event.sensor.shape, event.visitor.shape));
            }
        })*
    };
}

visit_events! {
    /// A shape entered a sensor. Exactly one [`SensorLeft`] will follow, in a later step.
    SensorEntered;
    /// A shape left a sensor, or one of the two was removed, disabled or filtered out.
    SensorLeft;
}

for_both_views! {
    impl Shape, ShapeMut {
        /// Replaces `out` with the shapes that are in this sensor, ascending. They are those that the last
        /// step found there, less any that were since removed or disabled. A shape that is no sensor has none.
        pub fn visitors(&self, out: &mut Vec<ShapeId>) {
            self.list_visits(0, out);
        }

        /// Replaces `out` with the sensors that have this shape among their [`visitors`](Self::visitors), ascending.
        pub fn sensors(&self, out: &mut Vec<ShapeId>) {
            self.list_visits(1, out);
        }

        fn list_visits(&self, own_side: usize, out: &mut Vec<ShapeId>) {
            out.clear();
            let visits = self.view().visits().map(|(sensor, visitor)| [sensor.id(), visitor.id()]);
            out.extend(visits.filter(|ids| ids[own_side] == self.id()).map(|ids| ids[1 - own_side]));
            out.sort_unstable();
        }
    }
}
