//! What the rigid world has removed or disturbed, for whatever is built on it.

use rockslide_broadphase::WorldBox;

use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, cloneable};

cloneable! {
    /// What has happened since the news was last taken. It is empty between edits and steps.
    pub(crate) struct News<D> {
        /// Bodies that woke, were teleported or went.
        pub changed_bodies: Vec<BodySlot>,
        /// Shapes that woke, were edited or went.
        pub changed_shapes: Vec<ShapeSlot>,
        /// Shapes whose form or filter was edited, each with bounds on the part concerned as it was.
        pub edited_shapes: Vec<(ShapeSlot, WorldBox<D>)>,
        pub removed_bodies: Vec<BodySlot>,
        pub removed_shapes: Vec<ShapeSlot>,
        /// Where something solid came, went or began to move.
        pub wakes_within: Vec<WorldBox<D>>,
        /// Where a sensor did.
        pub senses_within: Vec<WorldBox<D>>,
        /// Whether gravity, a field or the layer matrix changed, which may concern anything.
        pub wakes_all: bool,
    }
}

impl<D: Space> News<D> {
    pub(super) fn clear(&mut self) {
        let Self {
            changed_bodies,
            changed_shapes,
            edited_shapes,
            removed_bodies,
            removed_shapes,
            wakes_within,
            senses_within,
            wakes_all,
        } = self;
        changed_bodies.clear();
        changed_shapes.clear();
        edited_shapes.clear();
        removed_bodies.clear();
        removed_shapes.clear();
        wakes_within.clear();
        senses_within.clear();
        *wakes_all = false;
    }
}

cloneable! {
    /// Collects news, but only while someone listens, so that a plain rigid world pays nothing for it.
    pub(super) struct Outbox<D> {
        pub news: News<D>,
        pub is_heard: bool,
        pub has_news: bool,
    }
}

impl<D: Space> Outbox<D> {
    #[inline]
    pub fn post(&mut self, write: impl FnOnce(&mut News<D>)) {
        if self.is_heard {
            write(&mut self.news);
            self.has_news = true;
        }
    }
}
