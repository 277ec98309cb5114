//! The game's say in a step.

use rockslide_world::base::{Bits64, BodyId, Error, JointId, ShapeId};
use rockslide_world::{self as engine, Answer, Question, ShapeView};

use super::convert::{self, Engine};
use super::math::{D, IntoPosition, IntoVector, Vector};
use super::{Body, ContactPoint, Joint, Shape};

/// What [`World::step_with`](super::World::step_with) asks the game, about the shapes that opt in.
///
/// Hooks run on the calling thread, in an order that follows from the world's state alone. So a step stays
/// deterministic as long as their answers depend only on the game's state. After a hook panics, the world
/// can be restored or dropped.
pub trait Hooks {
    /// Whether two shapes may collide or, if one is a sensor, be sensed. `a` is one that asked for
    /// [`pair_hook`](field@super::ShapeDef::pair_hook).
    ///
    /// It is asked when the two come near, wake or are edited, and the answer stands until then. Call
    /// [`refilter`](super::ShapeMut::refilter) when it changes.
    fn allow_pair(&mut self, world: WorldView<'_>, a: Shape<'_>, b: Shape<'_>) -> bool {
        let _ = (world, a, b);
        true
    }

    /// Changes or skips a contact of a shape that asked for
    /// [`pre_solve_hook`](field@super::ShapeDef::pre_solve_hook).
    ///
    /// It is called in every step for each such contact that is awake, from a little before the shapes touch.
    /// Changes last for that step.
    fn pre_solve(&mut self, world: WorldView<'_>, contact: &mut PendingContact<'_>) {
        let _ = (world, contact);
    }
}

/// Agrees to everything and changes nothing.
impl Hooks for () {}

impl<H: Hooks + ?Sized> Hooks for &mut H {
    fn allow_pair(&mut self, world: WorldView<'_>, a: Shape<'_>, b: Shape<'_>) -> bool {
        (**self).allow_pair(world, a, b)
    }

    fn pre_solve(&mut self, world: WorldView<'_>, contact: &mut PendingContact<'_>) {
        (**self).pre_solve(world, contact);
    }
}

/// The world in the middle of a step, as a hook may read it.
#[derive(Clone, Copy)]
pub struct WorldView<'w>(engine::WorldView<'w, D>);

impl<'w> WorldView<'w> {
    /// The number of steps taken, counting this one. Its events will carry that number.
    pub fn steps(&self) -> u64 {
        self.0.step()
    }

    /// A body.
    pub fn body(&self, id: BodyId) -> Result<Body<'w>, Error> {
        self.0.body(id).map(Body)
    }

    /// A shape.
    pub fn shape(&self, id: ShapeId) -> Result<Shape<'w>, Error> {
        self.0.shape(id).map(Shape)
    }

    /// A joint.
    pub fn joint(&self, id: JointId) -> Result<Joint<'w>, Error> {
        self.0.joint(id).map(Joint)
    }
}

impl std::fmt::Debug for WorldView<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("WorldView").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

/// A copy of a contact that is about to be solved, for [`Hooks::pre_solve`] to change.
///
/// A value that is not finite or is out of range is ignored, and counts as
/// [`misuse`](super::Counters::misuse).
pub struct PendingContact<'w> {
    question: Question<'w, D>,
    answer: &'w mut Answer<D>,
}

impl<'w> PendingContact<'w> {
    /// A shape that asked for the hook; the one in the lower slot if both did.
    pub fn a(&self) -> Shape<'w> {
        Shape(self.question.shapes[0])
    }

    /// The other shape.
    pub fn b(&self) -> Shape<'w> {
        Shape(self.question.shapes[1])
    }

    /// The link or triangle that the contact lies on; zero for other geometry.
    pub fn part(&self) -> u32 {
        self.question.part
    }

    /// Whether this is the first step to ask since the shapes met.
    pub fn is_new(&self) -> bool {
        self.question.is_new
    }

    /// Whether the shapes really touched in the last step.
    pub fn was_touching(&self) -> bool {
        self.question.was_touching
    }

    /// Whether a fast body is about to be stopped here. Only skipping and the user data have an effect then;
    /// the contact itself comes in the next step.
    pub fn is_continuous(&self) -> bool {
        self.question.is_continuous
    }

    /// The unit normal, from a to b.
    pub fn normal(&self) -> Vector {
        self.answer.normal.public()
    }

    /// Turns the normal. Its length does not matter.
    pub fn set_normal(&mut self, normal: impl IntoVector) {
        self.answer.normal = convert::vector(normal);
    }

    /// Where the shapes meet. No point has an impulse yet.
    pub fn points(&self) -> impl ExactSizeIterator<Item = ContactPoint> + use<> {
        let Answer { origin, points, .. } = *self.answer;
        points.into_iter().take(self.question.points).map(move |point| ContactPoint {
            point: origin.moved(point.point).public(),
            separation: point.separation,
            normal_impulse: 0.0,
        })
    }

    /// Moves one of the points, by no more than the size of the shapes, and sets the gap there.
    pub fn set_point(
        &mut self,
        index: usize,
        point: impl IntoPosition,
        separation: f32,
    ) -> Result<(), Error> {
        engine::base::error::check_range("index", index, 0, self.question.points - 1)?;
        let point = convert::position(point) - self.answer.origin;
        self.answer.points[index] = engine::AnswerPoint { point, separation };
        Ok(())
    }

    /// The friction coefficient, mixed from the two materials.
    pub fn friction(&self) -> f32 {
        self.answer.friction
    }

    /// Replaces the friction coefficient.
    pub fn set_friction(&mut self, friction: f32) {
        self.answer.friction = friction;
    }

    /// The restitution, mixed from the two materials.
    pub fn restitution(&self) -> f32 {
        self.answer.restitution
    }

    /// Replaces the restitution.
    pub fn set_restitution(&mut self, restitution: f32) {
        self.answer.restitution = restitution;
    }

    /// The velocity of b against a that the contact aims for, in world axes.
    pub fn surface_velocity(&self) -> Vector {
        self.answer.surface_velocity.public()
    }

    /// Makes a conveyor with the part along the surface, and a launch pad with the part along the normal.
    pub fn set_surface_velocity(&mut self, velocity: impl IntoVector) {
        self.answer.surface_velocity = convert::vector(velocity);
    }

    /// The game's own number for this meeting of the two shapes. It starts at 0.
    pub fn user_data(&self) -> u64 {
        self.answer.tag.get()
    }

    /// Keeps a number until the shapes part, when [`ContactEnded`](super::ContactEnded) returns it.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.answer.tag = Bits64::new(user_data);
    }

    /// Leaves the contact out of this step. If the shapes were touching, that ends.
    pub fn skip(&mut self) {
        self.answer.fate = self.answer.fate.max(Answer::<D>::SKIP);
    }

    /// Lets the shapes pass through each other, with no more questions, until they have parted.
    pub fn skip_until_parted(&mut self) {
        self.answer.fate = Answer::<D>::SKIP_UNTIL_PARTED;
    }
}

impl std::fmt::Debug for PendingContact<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = out.debug_struct("PendingContact");
        fields
            .field("a", &self.a())
            .field("b", &self.b())
            .field("normal", &self.normal())
            .finish_non_exhaustive()
    }
}

/// A game's hooks, as the engine calls them.
pub(super) struct GameHooks<'h>(pub &'h mut dyn Hooks);

impl engine::Hooks<D> for GameHooks<'_> {
    fn allow_pair(&mut self, world: engine::WorldView<'_, D>, [a, b]: [ShapeView<'_, D>; 2]) -> bool {
        self.0.allow_pair(WorldView(world), Shape(a), Shape(b))
    }

    fn pre_solve(
        &mut self,
        world: engine::WorldView<'_, D>,
        question: &Question<'_, D>,
        answer: &mut Answer<D>,
    ) {
        self.0.pre_solve(WorldView(world), &mut PendingContact { question: *question, answer });
    }
}
