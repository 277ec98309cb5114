//! The mover kit: the parts of a character controller, for games that build their own.

use std::cell::RefCell;

use rockslide_world::base::{BodyId, Error, ShapeId};
use rockslide_world::{self as engine, Capsule, CastHit, KitScratch, Search, with_default_rounding};

use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, IntoVector, Position, Vector};
use super::{Hit, Predicate, Query};

def! {
    /// A capsule at a pose, which is in no world. See [`Query::mover_planes`].
    #[derive(Copy)]
    pub struct Mover {
        /// Its centre.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// The direction of its axis.
        up: Vector = Vector::Y => up(up: impl IntoVector) { up.into_vector() };
        /// Its length, caps included. By default 1.8.
        height: f32 = 1.8;
        /// By default 0.4.
        radius: f32 = 0.4;
    }
}

impl Mover {
    /// An upright capsule at the origin. The height includes its caps.
    pub fn new(height: f32, radius: f32) -> Self {
        Self { height, radius, ..Self::default() }
    }

    fn capsule(&self) -> Result<Capsule<D>, Error> {
        Capsule::checked(self.height, self.radius, Engine::of(self.up))
    }
}

/// A plane that a [`Mover`] may not cross.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoverPlane {
    /// The unit direction away from the obstacle.
    pub normal: Vector,
    /// How far the mover may go against the normal; negative where it overlaps. Subtract a skin to keep one.
    pub gap: f32,
    /// Whether it held the move back in the last [`solve_planes`].
    pub pressed: bool,
    /// The point on the shape.
    pub point: Position,
    /// The shape; none for a plane of the game's own.
    pub shape: Option<ShapeId>,
    /// That shape's body.
    pub body: Option<BodyId>,
    /// The triangle or chain link; zero for other geometry.
    pub part: u32,
}

impl MoverPlane {
    /// A plane of the game's own, with a unit normal.
    pub fn new(normal: impl IntoVector, gap: f32) -> Self {
        let (normal, point) = (normal.into_vector(), Position::ZERO);
        Self { normal, gap, pressed: false, point, shape: None, body: None, part: 0 }
    }
}

/// Lends this thread's buffers. A filter that uses the kit itself gets new ones.
pub(in super::super) fn with_scratch<T>(task: &mut dyn FnMut(&mut KitScratch<D>) -> T) -> T {
    thread_local!(static SCRATCH: RefCell<KitScratch<D>> = RefCell::default());
    let mut scratch = SCRATCH.take();
    let outcome = task(&mut scratch);
    SCRATCH.set(scratch);
    outcome
}

impl<F: Predicate> Query<'_, F> {
    /// Replaces `planes` with one for each surface within `reach` of a mover, nearest first.
    ///
    /// Seams between triangles or flush shapes give none, and nor does the back of a one-way shape, a chain
    /// or a mesh. A move no longer than `reach` can go straight to [`solve_planes`].
    pub fn mover_planes(&self, mover: &Mover, reach: f32, planes: &mut Vec<MoverPlane>) -> Result<(), Error> {
        self.answer(|search| gather(search, mover, reach, planes))
    }

    /// The first surface that a moving mover would sink into.
    ///
    /// Unlike a [`sweep`](Self::sweep), it may start in touch or overlap, and is free to move along or out.
    pub fn mover_sweep(&self, mover: &Mover, translation: impl IntoVector) -> Result<Option<Hit>, Error> {
        let translation = translation.into_vector();
        self.answer(|search| sweep(search, mover, translation))
    }
}

fn gather(
    search: &Search<'_, D>,
    mover: &Mover,
    reach: f32,
    planes: &mut Vec<MoverPlane>,
) -> Result<(), Error> {
    planes.clear();
    let capsule = mover.capsule()?;
    with_scratch(&mut |scratch| {
        search.mover_planes(capsule, Engine::of(mover.position), reach, scratch, &mut |shape, found| {
            planes.push(MoverPlane {
                point: found.point.public(),
                shape: Some(shape.id()),
                body: Some(shape.body().id()),
                part: found.part,
                ..MoverPlane::new(found.normal.public(), found.distance)
            });
        })
    })
}

fn sweep(search: &Search<'_, D>, mover: &Mover, translation: Vector) -> Result<Option<Hit>, Error> {
    let (capsule, center, translation) =
        (mover.capsule()?, Engine::of(mover.position), Engine::of(translation));
    let hit = with_scratch(&mut |scratch| search.mover_sweep(capsule, center, translation, scratch))?;
    Ok(hit.map(|(shape, CastHit { fraction, distance, point, normal, part })| {
        let (point, normal) = (point.public(), normal.public());
        Hit {
            body: shape.body().id(),
            shape: shape.id(),
            point,
            normal,
            fraction,
            distance,
            part,
            surface: shape.surface(part),
        }
    }))
}

/// The move nearest a wished one that no plane blocks. It also leaves any overlap, and marks the planes
/// that are [`pressed`](MoverPlane::pressed). If no move satisfies all, later planes win.
pub fn solve_planes(wish: impl IntoVector, planes: &mut [MoverPlane]) -> Result<Vector, Error> {
    with_default_rounding(|| {
        let plane = |place: usize| (Engine::of(planes[place].normal), planes[place].gap);
        let (allowed, pressed) =
            engine::solve_planes::<D>("wish", convert::vector(wish), &plane, planes.len())?;
        for (place, plane) in planes.iter_mut().enumerate() {
            plane.pressed = pressed.contains(&Some(place));
        }
        Ok(allowed.public())
    })
}

/// The velocity nearest this one that goes into no plane that is [`pressed`](MoverPlane::pressed).
pub fn clip_velocity(velocity: impl IntoVector, planes: &[MoverPlane]) -> Result<Vector, Error> {
    with_default_rounding(|| {
        let gap = |plane: &MoverPlane| if plane.pressed { 0.0 } else { f32::MAX };
        let plane = |place: usize| (Engine::of(planes[place].normal), gap(&planes[place]));
        Ok(engine::solve_planes::<D>("velocity", convert::vector(velocity), &plane, planes.len())?.0.public())
    })
}
