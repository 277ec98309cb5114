//! Bounding the contacts of a crowd, which take ten times the memory of its pairs.
//!
//! Thousands of shapes at one point all overlap each other. A few dozen contacts each push them apart as well as
//! all would, so the others wait until the crowd has spread.

use rockslide_collide::any_convex;
use rockslide_collide::query::separation;
use rockslide_core::Random;

use super::Key;
use crate::rigid::Rigid;
use crate::space::Space;

/// The touching pairs that any world has room for, beside those for each shape.
const MIN_ROOM: usize = 1 << 18;
/// A dense pile has about a tenth of this.
const ROOM_PER_SHAPE: usize = 64;

impl<D: Space> Rigid<D> {
    /// If more pairs touch than there is room for, has the narrow phase pass over some of the most crowded shapes'.
    pub fn defer_surplus_contacts(&mut self) {
        let room = MIN_ROOM.saturating_add(self.shapes.ids.len().saturating_mul(ROOM_PER_SHAPE));
        if self.pairs.len() <= room {
            return;
        }
        let tables = self.pairs.tables().into_iter().enumerate();
        let all = tables.flat_map(|(table, pairs)| (0..pairs.len()).map(move |index| (table, index)));
        let touches: Vec<bool> = all.map(|(table, index)| self.will_touch(table, index)).collect();
        if touches.iter().filter(|&&touches| touches).count() <= room {
            return;
        }

        // A pair counts against its smaller shape, so a tray keeps its load. A floor never competes with the crowd.
        let account = |key: &Key| 2 * key.shapes[1].index() + usize::from(key.has(Key::DYNAMIC[0]));
        let mut counts = vec![0; 2 * self.shapes.ids.span()];
        for (key, &touches) in self.pairs.tables().iter().flat_map(|pairs| &pairs.keys).zip(&touches) {
            counts[account(key)] += usize::from(touches);
        }
        let tables = self.pairs.tables_mut().into_iter();
        let all = tables.flat_map(|pairs| pairs.keys.iter_mut().zip(pairs.recycling.iter_mut()));
        for ((key, recycling), _) in all.zip(touches).filter(|&(_, touches)| touches) {
            // A pair's rank does not change, so it keeps its contact as the crowd thins out.
            let rank = Random::new(Key::order_of(*key.shapes)).range(0.0, counts[account(key)] as f32);
            if rank >= ROOM_PER_SHAPE as f32 {
                (key.flags, recycling.slack) = (key.flags | Key::DEFERRED, -1.0);
            }
        }
    }

    fn will_touch(&self, table: usize, index: usize) -> bool {
        let pair = self.pairs.pair(table, index);
        let pose = self.bodies.frame(pair.key.bodies[0]).to(*self.bodies.frame(pair.key.bodies[1]));
        if !pair.recycling.is_stale(pose) {
            return !self.pairs.contacts(table, index).0.is_empty();
        }
        let [a, b] = pair.key.shapes.map(|shape| &self.shapes.colliders[shape]);
        let (pose, margin) = (a.pose.to(b.posed(pose)), self.settings.margins().speculative);
        any_convex(&a.geometry, &b.geometry, pose, margin, |convex, pose| {
            separation(&a.geometry, convex, pose, margin).is_some()
        })
    }
}
