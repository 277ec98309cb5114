//! Reading a soft body.

use rockslide_world::base::bytemuck::cast_slice;
use rockslide_world::{SoftBodyId, SoftView, with_default_fenv};

use super::super::convert::Engine;
use super::super::math::{AXES, D, Position, Vector};
use super::{Hold, SoftBodyDef, SoftBodyMut, SoftSettings};

/// A soft body, to read. Its particles are numbered as the points of its def.
#[derive(Clone, Copy)]
pub struct SoftBody<'w>(pub(super) SoftView<'w, D>);

debug_as_id!(SoftBody, SoftBodyMut);

/// Gives both views the readers whose results borrow: the world for one, and the view for the other.
macro_rules! borrowing_readers {
    ($($(#[$doc:meta])* fn $name:ident($view:ident) -> [$item:ty] $body:block)*) => {
        impl<'w> SoftBody<'w> {
            $($(#[$doc])* pub fn $name(&self) -> &'w [$item] { let $view = self.0; $body })*
        }
        impl SoftBodyMut<'_> {
            $($(#[$doc])* pub fn $name(&self) -> &[$item] { SoftBody(self.view()).$name() })*
        }
    };
}

borrowing_readers! {
    /// Where each particle is.
    fn positions(view) -> [Position] { cast_slice(view.coordinates()) }
    /// The velocity of each particle.
    fn velocities(view) -> [Vector] { cast_slice(view.velocities()) }
    /// The mass of each particle.
    fn masses(view) -> [f32] { &view.rest_mesh().masses }
    /// The particles of each link, without the braces.
    fn links(view) -> [[u32; 2]] { &view.rest_mesh().links }
    /// The particles of each cell.
    fn cells(view) -> [[u32; AXES + 1]] { view.rest_mesh().cells.as_chunks().0 }
    /// The particles of each face, to draw: as given, or else the cells' boundary, counter-clockwise from outside.
    fn surface(view) -> [[u32; AXES]] { view.surface().as_chunks().0 }
}

impl<'w> SoftBody<'w> {
    fn view(&self) -> SoftView<'w, D> {
        self.0
    }

    /// Its pins and anchors, by ascending particle.
    pub fn holds(&self) -> impl Iterator<Item = Hold> + use<'w> {
        self.0.holds().map(Hold::of)
    }
}

impl SoftBodyMut<'_> {
    /// Its pins and anchors, by ascending particle.
    pub fn holds(&self) -> impl Iterator<Item = Hold> {
        SoftBody(self.view()).holds()
    }
}

for_both_views! {
    impl SoftBody, SoftBodyMut {
        /// Its id.
        pub fn id(&self) -> SoftBodyId {
            self.view().id()
        }

        /// Its centre of mass.
        pub fn center_of_mass(&self) -> Position {
            with_default_fenv(|| self.view().center().public())
        }

        /// The velocity of its centre of mass.
        pub fn velocity(&self) -> Vector {
            with_default_fenv(|| self.view().velocity().public())
        }

        /// The mass of all particles.
        pub fn mass(&self) -> f32 {
            self.view().mass()
        }

        /// The radius of each particle.
        pub fn radius(&self) -> f32 {
            with_default_fenv(|| self.view().radius())
        }

        /// The volume, or area in 2D, of its cells or else within its closed surface. Zero if it has neither.
        pub fn volume(&self) -> f32 {
            with_default_fenv(|| self.view().volume())
        }

        /// That volume at rest.
        pub fn rest_volume(&self) -> f32 {
            self.view().rest_volume()
        }

        /// Whether the next step simulates it.
        pub fn is_awake(&self) -> bool {
            self.view().is_awake()
        }

        /// The game's own number.
        pub fn user_data(&self) -> u64 {
            self.view().props().user_data.get()
        }

        /// Its settings.
        pub fn settings(&self) -> SoftSettings {
            self.view().props().public()
        }

        /// What would add it again, as it is now.
        pub fn def(&self) -> SoftBodyDef {
            SoftBodyDef::of_mesh(self.view().rest_mesh())
                .mass(self.mass())
                .positions(self.positions())
                .velocities(self.velocities())
                .holds(self.holds().collect::<Vec<_>>())
                .settings(self.settings())
                .awake(self.is_awake())
        }
    }
}
