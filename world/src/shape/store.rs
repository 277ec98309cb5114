//! Where shapes are kept.

use std::sync::Arc;

use rockslide_collide::{Class, Geometry};
use rockslide_core::{
    Aabb, Columns, Error, Lanes, Paged, Pose, StateHash, StateHasher, Stored, Vector, record, stored,
};
use rockslide_solver::Tiered;

use super::{Material, Outline, ShapeProps};
use crate::Space;
use crate::state::{Home, NO_SLOT, Slots, State, state, table};

/// What the narrow phase and queries read of a shape.
#[derive(Clone, Debug)]
pub(crate) struct Collider<D: Space> {
    pub geometry: D::Geometry,
    /// Where it lies on its body.
    pub pose: Pose<D>,
    pub body: u32,
    /// The farthest that any point lies from the body's origin.
    pub reach: f32,
    pub inner_radius: f32,
    pub class: Class,
    pub curved: bool,
    /// Whether `pose` is other than the identity.
    pub is_offset: bool,
}

impl<D: Space> Collider<D> {
    pub fn new(geometry: D::Geometry, pose: Pose<D>, body: u32) -> Self {
        let extent = geometry.extent();
        Self {
            pose,
            body,
            reach: (pose.apply(extent.core.center()).length() + extent.outer_radius).at_most(f32::MAX),
            inner_radius: extent.inner_radius,
            class: geometry.class(),
            curved: extent.curved,
            is_offset: pose != Pose::identity(),
            geometry,
        }
    }

    /// Its pose in a frame where its body has this pose.
    #[inline]
    pub fn posed(&self, body: Pose<D>) -> Pose<D> {
        if self.is_offset { body * self.pose } else { body }
    }
}

impl<D: Space> Default for Collider<D> {
    fn default() -> Self {
        let (geometry, pose) = Default::default();
        Self {
            geometry,
            pose,
            body: 0,
            reach: 0.0,
            inner_radius: 0.0,
            class: Class::Convex,
            curved: false,
            is_offset: false,
        }
    }
}

/// The other fields follow from these.
impl<D: Space> StateHash for Collider<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.geometry.hash_state(hasher);
        self.pose.hash_state(hasher);
        self.body.hash_state(hasher);
    }
}

impl<D: Space> Stored for Collider<D> {
    fn store(&self, out: &mut Columns) {
        out.put("geometry", &self.geometry);
        out.put("pose", &self.pose);
        out.put("body", &self.body);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let geometry: D::Geometry = input.take("geometry")?;
        geometry.validate()?;
        Ok(Self::new(geometry, input.take("pose")?, input.take("body")?))
    }
}

/// The materials of a shape's links or triangles.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartMaterials<D: Space>(pub Option<Arc<[Material<D>]>>);

crate::memory::heap!(PartMaterials<D> { 0 });

stored!([D: Space] newtype PartMaterials<D>);

impl<D: Space> StateHash for PartMaterials<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.records(self.0.as_deref().unwrap_or_default());
    }
}

record! {
    /// The rest of what only edits change.
    pub(crate) struct ShapeInfo<D: Space> {
        pub props: ShapeProps<D>,
        /// Its neighbours in its body's list.
        pub previous: u32,
        pub next: u32,
    }
}

/// What the next step has to do about a shape that was edited.
pub(crate) struct Mark;

impl Mark {
    /// Find every shape that it overlaps.
    pub const SEEK: u32 = 1;
    /// It may have pairs already.
    pub const PAIRED: u32 = 2;
    /// Its pairs must be filtered, mixed and collided anew.
    pub const CHANGED: u32 = 4;
    /// Its pairs end. The slot may since have gone to another shape.
    pub const GONE: u32 = 8;
}

record! {
    /// An awake shape and its body.
    pub(crate) struct Owner { pub shape: u32, pub body: u32 }
}

table! {
    /// The shapes of the awake bodies.
    pub(crate) struct AwakeShapes<D>, row AwakeShape {
        owners / owner: Owner,
        /// The row of its body, unless homes are stale.
        body_rows / body_row: u32,
        outlines / outline: Outline<D>,
        /// Bounds with room to move in. Two shapes are a pair while these overlap.
        fat / fat: Aabb<D>,
    }
}

state! {
    /// All shapes.
    pub(crate) struct Shapes<D> {
        pub ids: Slots,
        pub colliders: Paged<Collider<D>>,
        pub info: Paged<ShapeInfo<D>>,
        /// Only as long as it has to be.
        pub part_materials: Paged<PartMaterials<D>>,
    }
    cache {
        pub homes: Paged<Home>,
        pub resting_fat: Paged<Aabb<D>>,
        pub awake: AwakeShapes<D>,
        /// The bits of [`Mark`].
        pub marks: Paged<u32>,
        /// The slots that have a mark.
        pub marked: Vec<u32>,
    }
}

impl<D: Space> Shapes<D> {
    #[inline]
    pub fn fat(&self) -> Tiered<'_, Aabb<D>> {
        Tiered { awake: &self.awake.fat, at_rest: &self.resting_fat }
    }

    #[inline]
    pub fn fat_of(&self, shape: u32) -> Aabb<D> {
        *self.fat().of(self.homes[shape])
    }

    #[inline]
    pub fn materials_of_parts(&self, shape: u32) -> Option<&Arc<[Material<D>]>> {
        self.part_materials.get(shape)?.0.as_ref()
    }

    /// The material of one link or triangle, or of a whole convex shape.
    pub fn material(&self, shape: u32, part: u32) -> &Material<D> {
        let number = self.material_number(shape, part) as usize;
        let of_part = self.materials_of_parts(shape).and_then(|materials| materials.get(number));
        of_part.unwrap_or(&self.info[shape].props.material)
    }

    /// The place of a part's material among those of the parts, or `u32::MAX` if it is as the shape's own.
    pub fn material_number(&self, shape: u32, part: u32) -> u32 {
        let collider = &self.colliders[shape];
        let materials = self.materials_of_parts(shape).filter(|_| collider.class == Class::Composite);
        materials.map_or(u32::MAX, |materials| {
            let number = collider.geometry.material_index(part);
            let own = &self.info[shape].props.material;
            if materials.get(number as usize).is_some_and(|material| material != own) {
                number
            } else {
                u32::MAX
            }
        })
    }
}

impl<D: Space> State<D> {
    /// The shapes of a body, by ascending slot.
    #[inline]
    pub fn shapes_of(&self, body: u32) -> impl Iterator<Item = u32> + use<'_, D> {
        let listed = |slot: u32| (slot != NO_SLOT).then_some(slot);
        std::iter::successors(listed(self.bodies.info[body].first_shape), move |&shape| {
            listed(self.shapes.info[shape].next)
        })
    }

    /// The shapes of these tiers whose fat boxes meet some bounds, ascending: the tree's order is not state.
    pub fn shapes_within(&self, bounds: Aabb<D>, tiers: rockslide_broadphase::Tiers) -> Vec<u32> {
        let mut shapes = Vec::new();
        self.broad_phase.overlapping(bounds, tiers, |shape| {
            shapes.push(shape);
            true
        });
        shapes.sort_unstable();
        shapes
    }

    /// Calls an edit on each shape of a body. The edit must leave the list as it is.
    pub fn for_each_shape_of(&mut self, body: u32, mut edit: impl FnMut(&mut Self, u32)) {
        let mut shape = self.bodies.info[body].first_shape;
        while shape != NO_SLOT {
            edit(self, shape);
            shape = self.shapes.info[shape].next;
        }
    }
}
