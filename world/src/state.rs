//! Everything that steers the future: the rigid world, and the game systems beside it.

use rockslide_core::{Columns, Error, StateHash, StateHasher, Stored};

use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::{Parts, cloneable};
use crate::systems::Systems;

/// The steps between looks at the tables of ids.
const VACATING_PERIOD: u64 = 128;

cloneable! {
    /// A world, less its threads, scratch memory and last events.
    pub(crate) struct State<D> {
        pub systems: Systems<D>,
        pub rigid: Rigid<D>,
    }
}

impl<D: Space> State<D> {
    /// Lets the systems hear what the rigid world has removed or disturbed.
    #[inline]
    pub fn deliver_news(&mut self) {
        self.systems.hear(&mut self.rigid.port());
    }

    /// Call after each step. It decides later ids, so only state steers it.
    pub fn give_up_free_slots(&mut self) {
        if self.rigid.steps().is_multiple_of(VACATING_PERIOD) {
            self.rigid.vacate_free_pages();
            self.systems.trim();
        }
    }

    /// Checks all that is stored, given a sound rigid model. It reads nothing that is derived.
    pub fn audit_stored(&self) -> Result<(), Error> {
        self.rigid.audit_cache()?;
        self.systems.audit(&self.rigid)
    }

    /// Fills in what is derived from a state that has passed [`Self::audit_stored`].
    pub fn derive(&mut self) {
        self.rigid.derive();
        self.systems.derive(&mut self.rigid.port());
    }

    /// Checks what is derived against the rest, which is sound.
    pub fn audit_derived(&self) -> Result<(), Error> {
        self.rigid.audit_derived()?;
        self.systems.audit_derived(&self.rigid)
    }
}

/// The fields of both halves lie side by side, in hashes and in files.
impl<D: Space> Parts for State<D> {
    fn visit_parts(&self, visit: &mut dyn FnMut(&'static str, &dyn StateHash)) {
        self.systems.visit_parts(visit);
        self.rigid.visit_parts(visit);
    }
}

impl<D: Space> StateHash for State<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.visit_parts(&mut |_, part| part.hash_state(hasher));
    }
}

impl<D: Space> Stored for State<D> {
    fn store(&self, out: &mut Columns) {
        self.systems.store(out);
        self.rigid.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Ok(Self { systems: Systems::load(input)?, rigid: Rigid::load(input)? })
    }
}
