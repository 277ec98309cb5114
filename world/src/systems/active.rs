//! Which objects of a game system a step has to look at.
//!
//! An idle object subscribes to the bodies and shapes that could end its rest, and costs nothing until one of
//! them changes. The set is derived, and may hold idle objects too: a loaded one holds them all. That steers
//! nothing, because a step reads it only through [`ActiveSet::sift`].

use rockslide_core::{Error, Paged, record};

use crate::check::ensure;
use crate::rigid::News;
use crate::space::Space;
use crate::store::{BodySlot, Ids, Keyed, ShapeSlot, Slot, cloneable};

/// Ends a list. Any other link is one more than the index of a subscription.
const END: u32 = 0;
/// Stands for the list of an object that is active.
const ACTIVE: u32 = u32::MAX;

/// What an idle object waits for.
#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    /// The body in this slot wakes, is teleported or goes.
    Body(BodySlot),
    /// The shape in this slot wakes, is edited or goes.
    Shape(ShapeSlot),
}

impl Trigger {
    #[inline]
    fn key(self) -> u32 {
        match self {
            Self::Body(slot) => 2 * slot.get(),
            Self::Shape(slot) => 2 * slot.get() + 1,
        }
    }
}

record! {
    struct Subscription {
        object: u32,
        key: u32,
        /// Its neighbours among those to the same trigger.
        previous: u32,
        next: u32,
        /// The next of the same object, or the next free one.
        sibling: u32,
    }
}

cloneable! {
    /// The slots of the objects that may have work to do.
    pub(crate) struct Subscribers {
        active: Vec<u32>,
        /// By object: its first subscription, or [`ACTIVE`].
        of_objects: Paged<u32>,
        /// By key, and only as long as it has to be: its first subscription.
        of_triggers: Paged<u32>,
        subscriptions: Paged<Subscription>,
        first_free: u32,
    }
}

/// The active set of the objects with ids of the type `K`.
pub(crate) type ActiveSet<K> = Keyed<K, Subscribers>;

impl<K: 'static> ActiveSet<K> {
    /// The set of all objects.
    pub fn of_all(ids: &Ids<K>) -> Self {
        let mut set = Self::default();
        ids.iter().for_each(|object| set.activate(object));
        set
    }

    /// The objects, in no order that may steer a result.
    pub fn iter(&self) -> impl Iterator<Item = Slot<K>> {
        self.active.iter().copied().map(Slot::new)
    }

    pub fn contains(&self, object: Slot<K>) -> bool {
        self.of_objects.get(object.get()) == Some(&ACTIVE)
    }

    #[inline]
    pub fn activate(&mut self, object: Slot<K>) {
        if self.contains(object) {
            return;
        }
        let object = object.get();
        self.active.push(object);
        self.of_objects.grow_to(object as usize + 1);
        let mut link = std::mem::replace(&mut self.of_objects[object], ACTIVE);
        while link != END {
            let Subscription { key, previous, next, sibling, .. } = self.subscriptions[link - 1];
            match previous {
                END => self.of_triggers[key] = next,
                _ => self.subscriptions[previous - 1].next = next,
            }
            if next != END {
                self.subscriptions[next - 1].previous = previous;
            }
            self.subscriptions[link - 1].sibling = std::mem::replace(&mut self.first_free, link);
            link = sibling;
        }
    }

    /// Looks again at the objects that wait for what has changed.
    #[inline]
    pub fn hear<D: Space>(&mut self, news: &News<D>) {
        if !self.of_triggers.is_empty() {
            news.changed_bodies.iter().for_each(|&body| self.notify(Trigger::Body(body)));
            news.changed_shapes.iter().for_each(|&shape| self.notify(Trigger::Shape(shape)));
        }
    }

    /// Checks that no busy object is overlooked.
    pub fn audit(&self, ids: &Ids<K>, is_busy: &dyn Fn(Slot<K>) -> bool) -> Result<(), Error> {
        ensure!(
            ids.iter().all(|slot| self.contains(slot) || !is_busy(slot)),
            "an object of a game system has work to do, and is not active"
        );
        Ok(())
    }

    #[inline]
    fn notify(&mut self, trigger: Trigger) {
        while let Some(first) = self.of_triggers.get(trigger.key()).and_then(|link| link.checked_sub(1)) {
            self.activate(Slot::new(self.subscriptions[first].object));
        }
    }

    /// Lists the busy objects, ascending. Each of the others leaves, until one of its triggers fires.
    pub fn sift<T: IntoIterator<Item = Trigger>>(
        &mut self,
        is_busy: impl Fn(Slot<K>) -> bool,
        triggers_of: impl Fn(Slot<K>) -> T,
        busy: &mut Vec<Slot<K>>,
    ) {
        busy.clear();
        for place in 0..self.active.len() {
            let object = Slot::new(self.active[place]);
            if is_busy(object) {
                busy.push(object);
            } else {
                self.of_objects[object.get()] = END;
                triggers_of(object)
                    .into_iter()
                    .for_each(|trigger| self.subscribe(object.get(), trigger.key()));
            }
        }
        Slot::sort(busy);
        self.active.clear();
        self.active.extend(busy.iter().map(|object| object.get()));
    }

    fn subscribe(&mut self, object: u32, key: u32) {
        self.of_triggers.grow_to(key as usize + 1);
        let (next, sibling) = (self.of_triggers[key], self.of_objects[object]);
        // An object's subscriptions are made in a row, so one that it has already is the first.
        if next != END && self.subscriptions[next - 1].object == object {
            return;
        }
        let index =
            self.first_free.checked_sub(1).unwrap_or_else(|| self.subscriptions.push(Default::default()));
        self.first_free = self.subscriptions[index].sibling;
        self.subscriptions[index] = Subscription { object, key, previous: END, next, sibling };
        if next != END {
            self.subscriptions[next - 1].previous = index + 1;
        }
        (self.of_triggers[key], self.of_objects[object]) = (index + 1, index + 1);
    }
}

#[cfg(test)]
mod tests {
    use rockslide_core::Random;

    use super::*;

    #[test]
    fn an_idle_object_is_looked_at_again_only_when_its_trigger_fires() {
        let (mut set, mut random, mut busy) = (ActiveSet::<()>::default(), Random::new(2), Vec::new());
        let bodies = |object: u32| [object % 7, object % 5 + 7, object % 7];
        let mut expected = [true; 40];
        (0..40).for_each(|object| set.activate(Slot::new(object)));
        for _ in 0..500 {
            let (body, stays) = (random.below(12) as u32, random.below(3) as u32);
            set.sift(
                |object| object.get() % 3 == stays,
                |object| bodies(object.get()).map(Slot::new).map(Trigger::Body),
                &mut busy,
            );
            (0..).zip(&mut expected).for_each(|(object, is_active)| *is_active &= object % 3 == stays);
            assert!(
                busy.iter()
                    .map(|object| object.get())
                    .eq((0..40).filter(|&object| expected[object as usize]))
            );
            set.notify(Trigger::Shape(Slot::new(body + 1)));
            set.notify(Trigger::Body(Slot::new(body)));
            (0..)
                .zip(&mut expected)
                .for_each(|(object, is_active)| *is_active |= bodies(object).contains(&body));
            assert_eq!(set.iter().count(), expected.iter().filter(|&&is_active| is_active).count());
        }
        assert!(set.subscriptions.len() <= 80);
    }
}
