//! Keeping frame a of a path joint at the place on its track that is nearest to anchor b.

use rockslide_core::Pose;
use rockslide_solver::{JointKernel, Kind, MIN_MOTION, Placement, snapped};

use super::frames::relative;
use super::track::{Station, Track};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::JointSlot;

/// The station that anchor b is at, with its frame on body a.
pub(super) fn station<D: Space>(
    track: &Track<D>,
    bodies: [Placement<D>; 2],
    frames: [Pose<D>; 2],
    travel: Option<f32>,
) -> Station<D> {
    let station = track.nearest(relative(bodies, frames).position, travel);
    Station { frame: frames[0] * station.frame, ..station }
}

impl<D: Space> Rigid<D> {
    /// Where a joint is now, if it is a path.
    pub(super) fn station_of(&self, slot: JointSlot) -> Option<Station<D>> {
        let (info, track) =
            (&self.joints.info[slot], self.joints.tracks.get(slot).filter(|track| track.exists())?);
        Some(station(
            track,
            self.placements(*info.bodies),
            info.frames,
            Some(self.joints.record(slot).linkage.travel),
        ))
    }

    /// A joint's frames on its bodies. That of a path lies at its station.
    pub(crate) fn frames_of(&self, slot: JointSlot) -> [Pose<D>; 2] {
        let frames = self.joints.info[slot].frames;
        [self.station_of(slot).map_or(frames[0], |station| station.frame), frames[1]]
    }

    /// Gives the solver the arc that each awake path joint follows in this step.
    pub(crate) fn follow_paths(&mut self) {
        for row in 0..if self.joints.tracks.is_empty() { 0 } else { self.joints.awake.len() } {
            let tag = self.joints.awake.tags[row];
            if tag.with_kind(Kind::Joint(JointKernel::Path)) == tag
                && let Some(station) = self.station_of(JointSlot::new(self.joints.awake.joints[row].slot))
            {
                let joint = &mut self.joints.awake.joints[row];
                joint.frames[0] = station.frame;
                (joint.linkage.travel, joint.linkage.curvature) =
                    (station.travel, snapped(station.curvature, MIN_MOTION));
            }
        }
    }
}
