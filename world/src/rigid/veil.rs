//! Leaving out of a file what follows from the rest of it.
//!
//! A *veiled* value is its difference from a guess. That is zero where the guess is right and small where it is close, and
//! either way the value comes back bit for bit. Unveiling runs on untrusted state, before any audit.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use rockslide_core::{difference, sum};
use rockslide_solver::{Frame, Placement};

use super::{History, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, Both};

#[derive(Clone, Copy)]
struct Veil {
    is_lifted: bool,
}

impl Veil {
    /// Veils or unveils a value, and returns it as it really is.
    #[inline(always)]
    fn over<T: Pod>(self, value: &mut T, guess: T) -> T {
        let (before, guess) = (*value, [guess]);
        let words = cast_slice_mut::<T, u32>(std::slice::from_mut(value)).iter_mut().zip(cast_slice(&guess));
        if self.is_lifted {
            words.for_each(|(word, &guess)| *word = sum(*word, guess));
            *value
        } else {
            words.for_each(|(word, &guess)| *word = difference(*word, guess));
            before
        }
    }
}

impl<D: Space> Rigid<D> {
    /// Veils the awake tables. The result is fit only to be stored.
    pub fn veil(&mut self, history: Option<&History<D>>) {
        self.draw(Veil { is_lifted: false }, history);
    }

    /// Undoes [`Self::veil`].
    pub fn unveil(&mut self, history: Option<&History<D>>) {
        self.draw(Veil { is_lifted: true }, history);
    }

    fn draw(&mut self, veil: Veil, history: Option<&History<D>>) {
        if !self.bodies.awake.is_whole() || !self.shapes.awake.is_whole() {
            return;
        }
        // The frames now and before the last step, by row.
        let mut frames = Vec::with_capacity(self.bodies.awake.len());
        for row in 0..self.bodies.awake.len() {
            let mut body = self.bodies.awake.row(row);
            let (guess, velocity) =
                history.and_then(|history| history.motion_of(body.label.slot())).unwrap_or_default();
            let position = veil.over(&mut body.position, guess.position);
            let frame = veil.over(&mut body.frame, Frame::new(position, guess.rotation));
            veil.over(&mut body.velocity, velocity);
            let previous = veil.over(&mut body.previous, Placement { position, rotation: frame.rotation });
            let inverse = body.dynamics.inverse_mass_at(frame.rotation, rockslide_core::Vector::zero());
            veil.over(&mut body.inverse_mass, inverse);
            self.bodies.awake.set_row(row, body);
            frames.push([frame, Frame::new(previous.position, previous.rotation)]);
        }
        let frames_of = |body: BodySlot| match self.bodies.indices.get(body)?.row() {
            Some(row) => frames.get(row as usize).copied(),
            None => self.bodies.resting_frames.get(body).map(|&frame| [frame; 2]),
        };

        let (margins, shapes) = (self.settings.margins(), &mut self.shapes.awake);
        for ((fat, owner), outline) in shapes.fat.iter_mut().zip(&shapes.owners).zip(&shapes.outlines) {
            // A fat box stays for many steps, and a delta is best without it.
            if let Some([frame, _]) = frames_of(owner.body).filter(|_| history.is_some()) {
                veil.over(fat, outline.bounds(frame, margins)[1].parts().1);
            }
        }
        for table in self.pairs.tables_mut() {
            for (key, recycling) in table.keys.iter_mut().zip(table.recycling.iter_mut()) {
                let owners = key
                    .shapes
                    .map(|shape| self.shapes.colliders.get(shape).map(|own| own.body).unwrap_or_default());
                let bodies = veil.over(&mut key.bodies, Both(owners));
                if let ([Some([_, a]), Some([_, b])], Some(_)) = (bodies.map(frames_of), history) {
                    veil.over(&mut recycling.pose, a.to(b));
                }
            }
        }
    }
}
