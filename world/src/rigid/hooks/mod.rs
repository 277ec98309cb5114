//! Asking the game about pairs and contacts in the middle of a step.
//!
//! Questions come on the calling thread, in an order that follows from the state alone. Answers are plain
//! data, so a recording can hold them. A world in which nothing asks skips all of this.

mod answer;
mod contacts;
mod pairs;

pub use answer::{Answer, AnswerPoint};
use rockslide_core::{BodyId, Error, JointId, ShapeId};

use crate::rigid::pair_set::PairSet;
use crate::rigid::{BodyView, JointView, Rigid, ShapeProps, ShapeView, WorldSettings};
use crate::space::Space;
use crate::store::{ShapeSlot, state};

/// The game's say in a step. The defaults agree and change nothing.
pub trait Hooks<D: Space> {
    /// Whether two shapes may collide or, if one is a sensor, be sensed. The first is one that asked.
    fn allow_pair(&mut self, _world: WorldView<'_, D>, _shapes: [ShapeView<'_, D>; 2]) -> bool {
        true
    }

    /// Decides about a contact. `answer` arrives as what would happen without a hook, and is checked afterwards.
    fn pre_solve(&mut self, _world: WorldView<'_, D>, _question: &Question<'_, D>, _answer: &mut Answer<D>) {}
}

impl<D: Space> Hooks<D> for () {}

/// What a pre-solve hook is told and cannot change.
#[derive(Clone, Copy)]
pub struct Question<'a, D: Space> {
    /// The first is one that asked.
    pub shapes: [ShapeView<'a, D>; 2],
    /// The link or triangle; zero for other geometry.
    pub part: u32,
    /// How many of the answer's points are in use.
    pub points: usize,
    /// Whether this is the first step to ask since the shapes met.
    pub is_new: bool,
    /// Whether they really touched in the last step.
    pub was_touching: bool,
    /// Whether a fast body is about to be stopped.
    pub is_continuous: bool,
}

/// A world in the middle of a step, to read.
#[derive(Clone, Copy)]
pub struct WorldView<'a, D: Space> {
    pub(crate) rigid: &'a Rigid<D>,
}

impl<'a, D: Space> WorldView<'a, D> {
    /// The number of this step.
    pub fn step(self) -> u64 {
        self.rigid.steps.get()
    }

    /// A body.
    pub fn body(self, id: BodyId) -> Result<BodyView<'a, D>, Error> {
        self.rigid.body_slot(id).map(|slot| BodyView { rigid: self.rigid, slot })
    }

    /// A shape.
    pub fn shape(self, id: ShapeId) -> Result<ShapeView<'a, D>, Error> {
        self.rigid.shape_slot(id).map(|slot| ShapeView { rigid: self.rigid, slot })
    }

    /// A joint.
    pub fn joint(self, id: JointId) -> Result<JointView<'a, D>, Error> {
        self.rigid.joint_slot(id).map(|slot| JointView { rigid: self.rigid, slot })
    }
}

/// The hooks of one step.
pub(crate) struct HookDispatcher<'a, D: Space> {
    pub hooks: &'a mut dyn Hooks<D>,
    /// The answers that held a bad number.
    pub misuse: u64,
}

state! {
    /// What the hooks need from step to step.
    pub(crate) struct Hooked {
        /// The number of shapes that ask for a hook.
        pub shapes: u32,
        /// An entry for each pair that the pre-solve hook has been asked about, until the two part.
        pub pairs as "meetings": PairSet,
    }
}

/// The flags of a pair in [`Hooked::pairs`].
struct HookFlags;

impl HookFlags {
    /// They were awake as this step began, and have had no contact in it so far.
    const UNSEEN: u32 = 1;
    /// They pass through each other in this step.
    const SKIPPED: u32 = 1 << 1;
    /// They do so until they part.
    const PASSING: u32 = 1 << 2;
    /// Their touch ended, or one of them is gone. The entry stays only for the end event to read.
    const OVER: u32 = 1 << 3;
}

/// The pairs to ask about: the order of each, its table and its index.
pub(crate) type Agenda = Vec<(u64, usize, usize)>;

impl<D: Space> Rigid<D> {
    /// Whether any hook may have to be asked.
    #[inline]
    pub fn uses_hooks(&self) -> bool {
        self.hooked.shapes > 0 || self.settings.has(WorldSettings::<D>::PAIR_HOOK)
    }

    /// The hooks that two shapes ask for, as bits of [`ShapeProps`].
    #[inline]
    pub fn hooks_of(&self, [a, b]: [ShapeSlot; 2]) -> u32 {
        let of_world =
            if self.settings.has(WorldSettings::<D>::PAIR_HOOK) { ShapeProps::<D>::PAIR_HOOK } else { 0 };
        (self.shapes.info[a].props.flags | self.shapes.info[b].props.flags | of_world)
            & ShapeProps::<D>::HOOKS
    }

    /// Whether a hook has a say about two shapes.
    #[inline]
    pub fn asks_hooks(&self, shapes: [ShapeSlot; 2]) -> bool {
        self.uses_hooks() && self.hooks_of(shapes) != 0
    }

    /// Two shapes as a hook sees them: first the one that asks, or the lower if both or neither do.
    fn asker_first(&self, shapes: [ShapeSlot; 2], hook: u32) -> [ShapeView<'_, D>; 2] {
        let rank = |shape: ShapeSlot| (!self.shapes.info[shape].props.has(hook), shape);
        let shapes = if rank(shapes[0]) < rank(shapes[1]) { shapes } else { [shapes[1], shapes[0]] };
        shapes.map(|slot| ShapeView { rigid: self, slot })
    }

    /// Tells a shape's hooked pairs that it woke, was edited or is gone.
    #[inline]
    pub fn mark_hooked_pairs(&mut self, shape: ShapeSlot, is_gone: bool) {
        self.hooked.pairs.activate_all(shape, if is_gone { HookFlags::OVER } else { 0 });
    }

    /// Closes the hooked pair of two shapes whose touch ended, and returns the hook's number.
    pub fn close_hooked_pair(&mut self, shapes: [ShapeSlot; 2]) -> u64 {
        let pairs = &mut self.hooked.pairs;
        pairs.find(shapes).map_or(0, |pair| {
            pairs.activate(pair, HookFlags::OVER);
            pairs[pair].tag.get()
        })
    }
}
