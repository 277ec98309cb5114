//! Reading a shape.

use rockslide_core::{Aabb, Pose, ShapeId};

use super::{ShapeProps, ShapeSpec};
use crate::rigid::{BodyView, Rigid};
use crate::space::Space;
use crate::store::ShapeSlot;

/// A shape of a world.
#[derive(Clone, Copy)]
pub struct ShapeView<'a, D: Space> {
    pub(crate) rigid: &'a Rigid<D>,
    pub(crate) slot: ShapeSlot,
}

impl<'a, D: Space> ShapeView<'a, D> {
    /// Its id.
    pub fn id(self) -> ShapeId {
        ShapeId(self.rigid.shapes.ids.handle(self.slot))
    }

    /// Its body.
    pub fn body(self) -> BodyView<'a, D> {
        BodyView { rigid: self.rigid, slot: self.rigid.shapes.colliders[self.slot].body }
    }

    /// Its form.
    pub fn geometry(self) -> &'a D::Geometry {
        &self.rigid.shapes.colliders[self.slot].geometry
    }

    /// Where it lies on its body.
    pub fn pose(self) -> Pose<D> {
        self.rigid.shapes.colliders[self.slot].pose
    }

    /// Its settings.
    pub fn props(self) -> &'a ShapeProps<D> {
        &self.rigid.shapes.info[self.slot].props
    }

    /// The game's id of the surface of one of its parts.
    #[inline]
    pub fn surface(self, part: u32) -> u32 {
        self.rigid.material(self.slot, part).surface
    }

    /// What would make it again.
    pub fn spec(self) -> ShapeSpec<D> {
        ShapeSpec {
            geometry: self.geometry().clone(),
            pose: self.pose(),
            props: *self.props(),
            part_materials: self.rigid.shapes.materials_of_parts(self.slot).cloned(),
        }
    }

    /// Its bounds in world axes, measured from its body's origin.
    pub fn bounds(self) -> Aabb<D> {
        self.rigid.shapes.colliders[self.slot].bounds(self.body().placement().rotation)
    }
}
