//! Checking characters that may have come from hostile bytes.

use rockslide_core::{Error, Vector, tuning};

use super::store::MAX_HITS;
use super::{Characters, Encounter};
use crate::check;
use crate::check::{ensure, is_finite};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::systems::footing::is_sound_footing;

impl<D: Space> Characters<D> {
    pub fn audit(&self, rigid: &Rigid<D>) -> Result<(), Error> {
        self.ids.audit()?;
        let span = self.ids.span();
        ensure!(
            [self.info.len(), self.stances.len()] == [span; 2]
                && self.hits.len() == span * MAX_HITS
                && self.passes.len() <= span
                && self.stances.iter().all(|stance| stance.hit_count as usize <= MAX_HITS)
                && self.of_shapes.iter().filter(|&&owner| owner != 0).count() == self.ids.len(),
            "the characters do not match their ids"
        );
        for slot in self.ids.iter() {
            let (info, stance, motion) = (&self.info[slot], &self.stances[slot], &self.stances[slot].motion);
            ensure!(info.props.checked()? == info.props, "the up of character {slot} is not at unit length");
            ensure!(
                info.shape.index() < rigid.shape_ids().span()
                    && rigid.shape_ids().is_occupied(info.shape)
                    && self.of_shape(info.shape) == Some(slot),
                "character {slot} does not match its capsule"
            );
            check::rotation::<D>("the rotation of a character's ground", stance.ground_rotation).or_else(
                |error| if stance.ground.exists() { Err(error) } else { Ok(stance.ground_rotation) },
            )?;
            check::position("the position of a character's ground", stance.ground_position)?;
            ensure!(
                is_finite(&stance.displacement)
                    && [motion.wish, motion.gait, motion.carried]
                        .iter()
                        .all(|speed| speed.length() <= 4.0 * tuning::MAX_SPEED)
                    && motion.stride.length() <= tuning::MAX_POSITION as f32
                    && is_finite(&motion.foot)
                    && (0.0..=tuning::MAX_EXTENT).contains(&motion.knee)
                    && motion.walls.iter().all(|wall| wall.normal.length() <= 1.1 && is_finite(wall))
                    && self.hits_of(slot).iter().chain([&stance.ground]).all(|met| is_sound(rigid, met)),
                "what character {slot} has met is out of range"
            );
        }
        Ok(())
    }
}

fn is_sound<D: Space>(rigid: &Rigid<D>, met: &Encounter<D>) -> bool {
    is_sound_footing(rigid, met.shape, met.body, met.point, met.normal)
        && (0.0..=2.0 * tuning::MAX_EXTENT).contains(&met.push)
}
