//! Checking characters that may have come from hostile bytes.

use rockslide_core::{Error, Handle, Position, Vector, tuning};

use super::Encounter;
use super::store::MAX_HITS;
use crate::audit::{ensure, is_finite};
use crate::state::State;
use crate::{Space, check};

impl<D: Space> State<D> {
    pub fn audit_characters(&self) -> Result<(), Error> {
        let characters = &self.characters;
        characters.ids.audit()?;
        let span = characters.ids.span();
        ensure!(
            [characters.info.len(), characters.stances.len()] == [span; 2]
                && characters.hits.len() == span * MAX_HITS
                && characters.stances.iter().all(|stance| stance.hit_count as usize <= MAX_HITS)
                && characters.of_shapes.iter().filter(|&&owner| owner != 0).count() == characters.ids.len(),
            "the characters do not match their ids"
        );
        for slot in characters.ids.iter() {
            let (info, stance) = (&characters.info[slot], &characters.stances[slot as usize]);
            ensure!(info.props.checked()? == info.props, "the up of character {slot} is not at unit length");
            ensure!(
                (info.shape as usize) < self.shapes.ids.span()
                    && self.shapes.ids.is_occupied(info.shape)
                    && characters.of_shape(info.shape) == Some(slot),
                "character {slot} does not match its capsule"
            );
            check::rotation::<D>("the rotation of a character's ground", stance.ground_rotation).or_else(
                |error| if stance.ground.exists() { Err(error) } else { Ok(stance.ground_rotation) },
            )?;
            check::position("the position of a character's ground", stance.ground_position)?;
            ensure!(
                is_finite(&stance.displacement)
                    && characters.hits_of(slot).iter().chain([&stance.ground]).all(|met| self.is_sound(met)),
                "what character {slot} has met is out of range"
            );
        }
        Ok(())
    }

    fn is_sound(&self, met: &Encounter<D>) -> bool {
        self.is_sound_footing(met.shape, met.body, met.point, met.normal)
            && (0.0..=2.0 * tuning::MAX_EXTENT).contains(&met.push)
    }

    /// Whether a remembered point of contact is in range, and names its shape's body unless the shape is gone.
    pub fn is_sound_footing(
        &self,
        shape: Handle,
        body: Handle,
        point: Position<D>,
        normal: D::Vector<f32>,
    ) -> bool {
        (0..D::AXES).all(|axis| point.axis(axis).abs() <= 2.0 * tuning::MAX_POSITION)
            && normal.length() <= 1.1
            && (self.live_body_of(shape).is_none_or(|own| self.bodies.ids.handle(own) == body))
    }

    fn live_body_of(&self, shape: Handle) -> Option<u32> {
        self.shapes.ids.contains(shape).then(|| self.shapes.colliders[shape.slot].body)
    }
}
