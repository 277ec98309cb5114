//! Pausing bodies: a sleep that keeps their velocities, and that nothing from afar ends.

use rockslide_jobs::Team;

use super::Bedding;
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::{BodySlot, NO_SLOT};

/// What a paused body was before. Zero is one that is not paused.
const WAS_AWAKE: u32 = 1;
const WAS_ASLEEP: u32 = 2;

impl<D: Space> Rigid<D> {
    #[inline]
    pub fn is_paused(&self, body: BodySlot) -> bool {
        self.bodies.rest[body].pause != 0
    }

    /// Whether a body is paused, and is to be awake afterwards.
    pub fn pauses_awake(&self, body: BodySlot) -> bool {
        self.bodies.rest[body].pause == WAS_AWAKE
    }

    pub fn wake_on_resume(&mut self, body: BodySlot) {
        self.bodies.rest[body].pause = WAS_AWAKE;
    }

    /// Pauses some clusters, each as an island.
    pub fn pause(&mut self, clusters: Vec<Vec<BodySlot>>) {
        let (mut fates, mut moving, mut islands) = (vec![NO_SLOT; self.bodies.awake.len()], Vec::new(), 0);
        for cluster in clusters {
            let earlier = moving.len();
            for body in cluster {
                if let Some(row) = self.bodies.row(body) {
                    fates[row.index()] = islands;
                    moving.push((body, self.bodies.awake.velocities[row]));
                } else if self.is_enabled(body) && !self.is_paused(body) {
                    self.bodies.rest[body].pause = WAS_ASLEEP;
                }
            }
            islands += u32::from(moving.len() > earlier);
        }
        if moving.is_empty() {
            return;
        }
        self.review_pairs();
        self.refresh_indices(&Team::inline());
        self.adjacency.forget();
        self.fall_asleep(Bedding::new(islands as usize, false), &fates);
        for (body, velocity) in moving {
            (self.bodies.rest[body].velocity, self.bodies.rest[body].pause) = (velocity, WAS_AWAKE);
            self.report_placed(body);
        }
    }

    /// Ends the pause of some clusters.
    pub fn resume(&mut self, clusters: Vec<Vec<BodySlot>>) {
        for body in clusters.concat() {
            match self.bodies.rest[body].pause {
                0 => {}
                WAS_ASLEEP => {
                    self.bodies.rest[body].pause = 0;
                    self.outbox.post(|news| news.changed_bodies.push(body));
                }
                _ => self.wake(body),
            }
        }
    }
}
