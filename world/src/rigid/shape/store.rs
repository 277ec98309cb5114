//! Where shapes are kept.

use std::sync::Arc;

use rockslide_broadphase::{Sector, WorldBox};
use rockslide_collide::{Class, Geometry};
use rockslide_core::{
    Aabb, Columns, Error, Lanes, Library, Pose, ShapeId, StateHash, StateHasher, Stored, Vector, record,
    stored,
};
use rockslide_solver::Tiered;

use super::{Material, Outline, ShapeProps};
use crate::rigid::{Rigid, TableIndex};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, BySlot, Ids, ShapeSlot, Slot, state, table};

/// What the narrow phase and queries read of a shape.
#[derive(Clone, Debug)]
pub(crate) struct Collider<D: Space> {
    pub geometry: D::Geometry,
    /// Where it lies on its body.
    pub pose: Pose<D>,
    pub body: BodySlot,
    /// The farthest that any point lies from the body's origin.
    pub reach: f32,
    pub inner_radius: f32,
    pub class: Class,
    pub curved: bool,
    /// Whether `pose` is other than the identity.
    pub is_offset: bool,
}

impl<D: Space> Collider<D> {
    pub fn new(geometry: D::Geometry, pose: Pose<D>, body: BodySlot) -> Self {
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
            body: BodySlot::default(),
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
        out.put_or_name("geometry", &self.geometry);
        out.put("pose", &self.pose);
        out.put("body", &self.body);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let geometry: D::Geometry = input.take_or_look_up("geometry")?;
        geometry.validate()?;
        Ok(Self::new(geometry, input.take("pose")?, input.take("body")?))
    }
}

/// The materials of a shape's links or triangles.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartMaterials<D: Space>(pub Option<Arc<Vec<Material<D>>>>);

crate::store::heap::heap!(PartMaterials<D> { 0 });

stored!([D: Space] newtype PartMaterials<D>);

impl<D: Space> StateHash for PartMaterials<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.records(self.0.as_deref().map_or(&[][..], Vec::as_slice));
    }
}

record! {
    /// The rest of what only edits change.
    pub(crate) struct ShapeInfo<D: Space> {
        pub props: ShapeProps<D>,
        /// Its neighbours in its body's list.
        pub previous: ShapeSlot,
        pub next: ShapeSlot,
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

    /// The bits that say that all shapes of its body have a mark.
    pub const fn on_all(mark: u32) -> u32 {
        mark << 4
    }
}

record! {
    /// An awake shape and its body.
    pub(crate) struct Owner { pub shape: ShapeSlot, pub body: BodySlot }
}

table! {
    /// The shapes of the awake bodies.
    pub(crate) struct AwakeShapes<D>, row AwakeShape {
        owners / owner: Owner,
        /// The row of its body, unless indices are stale.
        body_rows / body_row: BodyRow,
        outlines / outline: Outline<D>,
        /// Bounds with room to move in, measured from its sector. Two shapes are a pair while these overlap.
        fat / fat: Aabb<D>,
    }
}

state! {
    /// All shapes.
    pub(crate) struct Shapes<D> {
        pub ids: Ids<ShapeId>,
        pub colliders: BySlot<ShapeId, Collider<D>>,
        pub info: BySlot<ShapeId, ShapeInfo<D>>,
        /// Only as long as it has to be.
        pub part_materials: BySlot<ShapeId, PartMaterials<D>>,
        /// The number of shapes that have a threshold of force.
        pub gauges: u32,
        /// The number that are disabled.
        pub disabled: u32,
    }
    cache {
        pub indices as "homes": BySlot<ShapeId, TableIndex>,
        pub resting_fat: BySlot<ShapeId, Aabb<D>>,
        /// The sector of each fat box, which is that of its body. It is empty while all are at the origin.
        pub sectors: BySlot<ShapeId, Sector<D>>,
        pub awake: AwakeShapes<D>,
        /// The bits of [`Mark`].
        pub marks: BySlot<ShapeId, u32>,
        /// The slots that have a mark.
        pub marked: Vec<ShapeSlot>,
    }
    derived {
        pub compounds: super::compound::Compounds<D>,
    }
}

impl<D: Space> Shapes<D> {
    /// The fat boxes, each measured from its own sector.
    #[inline]
    pub fn fat(&self) -> Tiered<'_, Aabb<D>> {
        Tiered { awake: &self.awake.fat, at_rest: &self.resting_fat }
    }

    #[inline]
    pub fn fat_of(&self, shape: ShapeSlot) -> WorldBox<D> {
        let sector = self.sectors.get(shape).copied().unwrap_or_default();
        WorldBox::from_parts(sector, *self.fat().of(self.indices[shape]))
    }

    pub fn set_fat(&mut self, shape: ShapeSlot, fat: WorldBox<D>) {
        let (sector, local) = fat.parts();
        match self.indices[shape].row() {
            Some(row) => self.awake.fat[row as usize] = local,
            None => self.resting_fat[shape] = local,
        }
        if sector != self.sectors.get(shape).copied().unwrap_or_default() {
            self.sectors.grow_to(shape.index() + 1);
            self.sectors[shape] = sector;
        }
    }

    /// Blanks a page of free slots.
    pub fn clear_page(&mut self, page: u32) {
        self.colliders.clear_page(page);
        self.info.clear_page(page);
        self.part_materials.clear_page(page);
        self.indices.clear_page(page);
        self.resting_fat.clear_page(page);
        self.sectors.clear_page(page);
        self.marks.clear_page(page);
        self.compounds.clear_page(page);
    }

    #[inline]
    pub fn materials_of_parts(&self, shape: ShapeSlot) -> Option<&Arc<Vec<Material<D>>>> {
        self.part_materials.get(shape)?.0.as_ref()
    }

    /// The material of one link or triangle, or of a whole convex shape.
    pub fn material(&self, shape: ShapeSlot, part: u32) -> &Material<D> {
        let number = self.material_number(shape, part) as usize;
        let of_part = self.materials_of_parts(shape).and_then(|materials| materials.get(number));
        of_part.unwrap_or(&self.info[shape].props.material)
    }

    /// The place of a part's material among those of the parts, or `u32::MAX` if it is as the shape's own.
    pub fn material_number(&self, shape: ShapeSlot, part: u32) -> u32 {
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

impl<D: Space> Rigid<D> {
    /// The shapes of a body, by ascending slot.
    #[inline]
    pub fn shapes_of(&self, body: BodySlot) -> impl Iterator<Item = ShapeSlot> + use<'_, D> {
        let listed = |slot: ShapeSlot| (slot != ShapeSlot::NONE).then_some(slot);
        std::iter::successors(listed(self.bodies.info[body].first_shape), move |&shape| {
            listed(self.shapes.info[shape].next)
        })
    }

    /// The geometry that takes more room than its hash.
    pub fn library(&self) -> Library {
        let mut library = Library::default();
        let all = self.shapes.ids.iter().map(|shape| &self.shapes.colliders[shape].geometry);
        all.filter(|geometry| geometry.shared_memory().is_some())
            .for_each(|geometry| library.insert(geometry));
        library
    }

    pub fn has_colliders_of(&self, other: &Self) -> bool {
        self.shapes.colliders.state_hash() == other.shapes.colliders.state_hash()
    }

    /// The shapes of these tiers whose fat boxes meet some bounds, ascending: the tree's order is not state.
    pub fn shapes_within(&self, bounds: WorldBox<D>, tiers: rockslide_broadphase::Tiers) -> Vec<ShapeSlot> {
        let mut shapes = Vec::new();
        self.overlapping(bounds, tiers, |shape| {
            shapes.push(shape);
            true
        });
        Slot::sort(&mut shapes);
        shapes
    }

    /// Calls an edit on each shape of a body. The edit must leave the list as it is.
    pub fn for_each_shape_of(&mut self, body: BodySlot, mut edit: impl FnMut(&mut Self, ShapeSlot)) {
        let mut shape = self.bodies.info[body].first_shape;
        while shape != ShapeSlot::NONE {
            edit(self, shape);
            shape = self.shapes.info[shape].next;
        }
    }
}
