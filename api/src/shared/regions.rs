//! Pausing and unloading what is far from every player.

use rockslide_world::base::{BodyId, Error};
use rockslide_world::{Edit, Unloaded, with_default_fenv};

use super::convert::Engine;
use super::world::Apply;
use super::{Bounds, World};

impl World {
    /// Stops all that reaches into some bounds, with whatever that touches or is joined to. It then costs a step nothing, and
    /// keeps its velocities and contacts.
    ///
    /// What would wake a sleeper from nearby, such as a touch or an edit, resumes it. New gravity or a new field does not.
    pub fn pause(&mut self, bounds: Bounds) -> Result<(), Error> {
        with_default_fenv(|| {
            self.engine.edit(Edit::Pause(Engine::of(bounds.min), Engine::of(bounds.max))).map(drop)
        })
    }

    /// Lets all that [`pause`](Self::pause) would stop in some bounds go on.
    pub fn resume(&mut self, bounds: Bounds) -> Result<(), Error> {
        with_default_fenv(|| {
            self.engine.edit(Edit::Resume(Engine::of(bounds.min), Engine::of(bounds.max))).map(drop)
        })
    }

    /// Takes out of the world what [`pause`](Self::pause) would stop, and the fixed bodies that lie wholly within the bounds.
    /// Returns them as bytes for [`load`](Self::load), and replaces `bodies` with their ids.
    ///
    /// Their ids are stale until then, and are given to nothing else. Characters, vehicles, structures, soft bodies and fluids
    /// stay and are paused, with the bodies that they hold or that touch those. So does what is joined to a fixed shape that stays.
    pub fn unload(&mut self, bounds: Bounds, bodies: &mut Vec<BodyId>) -> Result<Vec<u8>, Error> {
        with_default_fenv(|| self.engine.unload(bounds.corners(), bodies))
    }

    /// Puts back what was [unloaded](Self::unload), with the same ids, joints and contacts, and resumes its bounds, but for what
    /// reaches into another region that is still unloaded. Replaces
    /// `bodies` with the ids.
    ///
    /// Damaged bytes are `Corrupt`. Those that this world does not wait for, as when it has loaded them already, are `Invalid`.
    pub fn load(&mut self, bytes: &[u8], bodies: &mut Vec<BodyId>) -> Result<(), Error> {
        with_default_fenv(|| {
            let region = Unloaded::from_bytes(bytes)?;
            self.engine.edit(Edit::Load(&region))?;
            bodies.clear();
            bodies.extend(region.bodies());
            Ok(())
        })
    }

    /// Says that some [unloaded](Self::unload) bytes will never be loaded, so that their slots can be used again.
    pub fn give_up(&mut self, bytes: &[u8]) -> Result<(), Error> {
        with_default_fenv(|| self.engine.edit(Edit::GiveUp(&Unloaded::from_bytes(bytes)?)).map(drop))
    }
}
