//! Reading a shape.

use rockslide_collide::Geometry;
use rockslide_core::{Aabb, Pose, ShapeId};

use super::{ShapeProps, ShapeSpec};
use crate::state::State;
use crate::{BodyView, Space};

/// A shape of a world.
#[derive(Clone, Copy)]
pub struct ShapeView<'a, D: Space> {
    pub(crate) state: &'a State<D>,
    pub(crate) slot: u32,
}

impl<'a, D: Space> ShapeView<'a, D> {
    /// Its id.
    pub fn id(self) -> ShapeId {
        ShapeId(self.state.shapes.ids.handle(self.slot))
    }

    /// Its body.
    pub fn body(self) -> BodyView<'a, D> {
        BodyView { state: self.state, slot: self.state.shapes.colliders[self.slot].body }
    }

    /// Its form.
    pub fn geometry(self) -> &'a D::Geometry {
        &self.state.shapes.colliders[self.slot].geometry
    }

    /// Where it lies on its body.
    pub fn pose(self) -> Pose<D> {
        self.state.shapes.colliders[self.slot].pose
    }

    /// Its settings.
    pub fn props(self) -> &'a ShapeProps<D> {
        &self.state.shapes.info[self.slot].props
    }

    /// What would make it again.
    pub fn spec(self) -> ShapeSpec<D> {
        ShapeSpec {
            geometry: self.geometry().clone(),
            pose: self.pose(),
            props: *self.props(),
            part_materials: self.state.shapes.materials_of_parts(self.slot).cloned(),
        }
    }

    /// How many part materials its geometry can use.
    pub fn material_count(self) -> u32 {
        self.geometry().material_count()
    }

    /// Its bounds in world axes, measured from its body's origin.
    pub fn bounds(self) -> Aabb<D> {
        self.state.shapes.colliders[self.slot].bounds(self.body().placement().rotation)
    }
}
