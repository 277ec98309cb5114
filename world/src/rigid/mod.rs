//! The rigid world: bodies, shapes, joints, pairs, sensors, force fields and sleep, and their phases of the step.
//!
//! Its fields are private. The rest of the crate reads it through [`view`], and a game system changes it through
//! a [`Port`]. It names no system: what it removes or disturbs, it reports as [`News`].

mod attachments;
mod audit;
mod body;
mod census;
mod cluster;
mod correct;
mod derive;
mod events;
mod excerpt;
mod field;
mod graft;
mod history;
mod hooks;
mod joint;
mod news;
mod pair;
mod pair_set;
mod port;
mod restored;
mod sensor;
mod settings;
mod shape;
mod shrink;
mod sleep;
mod step;
mod survey;
mod touches;
mod veil;
mod view;

pub use body::{BodyEdit, BodyKind, BodyMass, BodyProps, BodySpec, BodyView, Push, checked_placement};
pub(crate) use cluster::BodySet;
pub use correct::BodyState;
pub use events::{ContactEnd, ContactEvent, EventParticipant, MovedEvent, RigidEvents};
pub(crate) use excerpt::Excerpt;
pub use field::FieldId;
pub(crate) use history::History;
pub(crate) use hooks::HookDispatcher;
pub use hooks::{Answer, AnswerPoint, Hooks, Question, WorldView};
pub use joint::{
    BrokenJoint, JointKind, JointProps, JointSpec, JointTuning, JointView, Mount, Pulleys, SWING, TRAVEL,
    TWIST, Track,
};
pub(crate) use news::News;
pub(crate) use port::{Port, StepPort};
use rockslide_broadphase::BroadPhase;
use rockslide_core::{Bits64, BodyId, Handle, ShapeId, Simd};
use rockslide_solver::{ForceField, Links, TABLES, TableIndex, Tag};
pub use sensor::Visit;
pub use settings::WorldSettings;
pub(crate) use shape::Collider;
pub use shape::{Combine, Filter, Material, ShapeProps, ShapeSpec, ShapeView};
pub(crate) use step::{RigidScratch, StepContext};
pub(crate) use survey::{SharedSurvey, Survey};
pub use touches::Touch;
pub(crate) use touches::{ContactIndex, ContactPush};

use self::attachments::Attachments;
use self::body::Bodies;
use self::events::PendingEvents;
use self::joint::Joints;
use self::pair::{PairTable, Pairs};
use self::shape::Shapes;
use self::sleep::Sleep;
use crate::space::Space;
use crate::store::{Slots, state};

state! {
    /// Bodies, shapes, joints, force fields, and the pairs and islands among them.
    pub(crate) struct Rigid<D> {
        settings as "rules": WorldSettings<D>,
        /// The number of steps taken.
        steps: Bits64,
        /// The length of the longer recent steps.
        smoothed_dt as "pace": f32,
        bodies: Bodies<D>,
        shapes: Shapes<D>,
        joints: Joints<D>,
        sensors: sensor::Sensors,
        hooked: hooks::Hooked,
        field_ids: Slots,
        /// The force fields, in the order of their making, and the id of each.
        fields: Vec<ForceField<D>>,
        field_handles: Vec<Handle>,
        /// The bounds that are unloaded, oldest first.
        unloaded: Vec<excerpt::Absence<D>>,
        pending as "owed": PendingEvents,
    }
    cache {
        pairs: Pairs<D>,
        sleep: Sleep<D>,
    }
    derived {
        broad_phase: BroadPhase<D>,
        /// Whether an awake body or shape changed its row since the indices in the tables were refreshed.
        indices_are_stale: bool,
        /// Whether the constraint graph changed since the solver planned.
        plan_is_stale: bool,
        /// By slot: a field's place in `fields`.
        field_places: Vec<u32>,
        /// Waking the bodies on these layers is known to change nothing.
        woken_layers: u32,
        adjacency: sleep::Adjacency,
        outbox: news::Outbox<D>,
        body_attachments: Attachments<BodyId>,
        shape_attachments: Attachments<ShapeId>,
    }
}

impl<D: Space> Rigid<D> {
    pub fn new(settings: WorldSettings<D>, simd: Simd) -> Self {
        Self { settings, broad_phase: BroadPhase::new(simd), plan_is_stale: true, ..Self::default() }
    }

    /// Sets the widest lanes that its trees use.
    pub fn set_simd(&mut self, simd: Simd) {
        self.broad_phase.set_simd(simd);
    }

    /// Makes room for this many more awake bodies and shapes.
    pub fn reserve(&mut self, bodies: usize, shapes: usize) {
        self.bodies.awake.reserve(bodies);
        self.shapes.awake.reserve(shapes);
    }

    /// Says whether anything listens to the [`News`] of the edit or step that follows.
    #[inline]
    pub fn collect_news(&mut self, is_heard: bool) {
        self.outbox.is_heard = is_heard;
    }

    /// Call when the solver's plan was made for another state, or is gone.
    pub fn forget_plan(&mut self) {
        self.plan_is_stale = true;
    }

    /// Call after a body or shape enters or leaves the awake tables.
    fn rows_changed(&mut self) {
        self.indices_are_stale = true;
        self.plan_is_stale = true;
    }

    /// The constraint graph, without the wheels. The joints take the place of the pairs that have no contact.
    fn graph(&self) -> ([Links<'_>; TABLES], [&[Tag]; TABLES]) {
        let (mut links, mut tags) = ([Links::default(); TABLES], [&[][..]; TABLES]);
        for (table, pairs) in self.pairs.tables().into_iter().enumerate() {
            (links[table], tags[table]) = (PairTable::<D>::links(&pairs.body_indices, table), &pairs.tags);
        }
        (links[0], tags[0]) = (Joints::<D>::links(&self.joints.body_indices), &self.joints.awake.tags);
        (links, tags)
    }
}
