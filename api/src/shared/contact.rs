//! The contacts that touch now.

use rockslide_world::base::{BodyId, Dim, Error, ShapeId};
use rockslide_world::{Slot, Touch, with_default_fenv};

use super::convert::Engine;
use super::math::{D, Vector};
use super::{ContactPoint, Participant, World};

/// A patch where two shapes touch. A shape on a chain or mesh may have several with it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The shape that was asked about, or else the one with the lower id.
    pub a: Participant,
    /// The other shape.
    pub b: Participant,
    /// From a to b.
    pub normal: Vector,
    /// The impulse along the normal in the last step that solved it, at all points together.
    pub normal_impulse: f32,
    /// The impulse of friction on b in that step.
    pub friction_impulse: Vector,
    /// An estimate of the kinetic energy that impact and sliding took in that step, from the present velocities.
    pub energy_lost: f32,
    /// The link or triangle that it chiefly lies on; zero for other geometry.
    pub part: u32,
    points: [ContactPoint; 2 * (D::AXES - 1)],
    len: usize,
}

impl Contact {
    /// Where the shapes meet.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.len]
    }

    /// A touch as seen from one of its two sides.
    fn of(touch: &Touch<D>, side: usize) -> Self {
        let sign = if side == 0 { 1.0 } else { -1.0 };
        Self {
            a: Participant::of(touch.participants[side]),
            b: Participant::of(touch.participants[1 - side]),
            normal: touch.normal.public() * sign,
            normal_impulse: touch.points.iter().map(|point| point.2).sum(),
            friction_impulse: touch.friction_impulse.public() * sign,
            energy_lost: touch.energy_lost,
            part: touch.part,
            points: std::array::from_fn(|index| {
                let (point, separation, normal_impulse) = touch.points[index];
                ContactPoint { point: point.public(), separation, normal_impulse }
            }),
            len: touch.len,
        }
    }
}

impl World {
    /// Replaces `out` with every contact that touches now, awake or asleep, by ascending shape ids.
    pub fn contacts(&self, out: &mut Vec<Contact>) {
        self.gather_contacts(None, &|[a, b]| Some(usize::from(b.shape < a.shape)), out);
    }

    /// Replaces `out` with a body's contacts. In each, `a` is the body's own shape.
    pub fn body_contacts(&self, body: BodyId, out: &mut Vec<Contact>) -> Result<(), Error> {
        self.body(body)?;
        self.gather_contacts(Some(body), &|sides| sides.iter().position(|side| side.body == body), out);
        Ok(())
    }

    /// Replaces `out` with a shape's contacts. In each, it is `a`.
    pub fn shape_contacts(&self, shape: ShapeId, out: &mut Vec<Contact>) -> Result<(), Error> {
        let body = self.shape(shape)?.body();
        self.gather_contacts(Some(body), &|sides| sides.iter().position(|side| side.shape == shape), out);
        Ok(())
    }

    /// `first` says which side of a contact becomes `a`, or that the contact is not wanted.
    fn gather_contacts(
        &self,
        body: Option<BodyId>,
        first: &dyn Fn([Participant; 2]) -> Option<usize>,
        out: &mut Vec<Contact>,
    ) {
        with_default_fenv(|| {
            out.clear();
            self.engine.visit_contacts(body.map(Slot::of), &mut |touch| {
                out.extend(
                    first(touch.participants.map(Participant::of)).map(|side| Contact::of(&touch, side)),
                );
            });
            out.sort_unstable_by_key(|contact| {
                (contact.a.shape, contact.b.shape, contact.part, contact.normal.to_array().map(f32::to_bits))
            });
        })
    }
}
