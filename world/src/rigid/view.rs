//! What the rest of the crate may read of the rigid world.

use rockslide_broadphase::{Sight, WorldBox};
use rockslide_collide::Geometry;
use rockslide_core::error::stale;
use rockslide_core::{BodyId, Error, Handle, JointId, Pose, Position, ShapeId};
use rockslide_solver::{ForceField, Placement, Twist};

use super::body::{AwakeBodies, BodyInfo};
use super::joint::JointInfo;
use super::shape::{AwakeShapes, Collider};
use super::{BodyView, JointView, Material, News, Rigid, ShapeProps, ShapeView, WorldSettings};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, Ids, JointSlot, ShapeSlot};

/// The world as a whole.
impl<D: Space> Rigid<D> {
    #[inline]
    pub fn settings(&self) -> &WorldSettings<D> {
        &self.settings
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    /// The length of the longer recent steps.
    pub fn smoothed_dt(&self) -> f32 {
        self.smoothed_dt
    }

    /// The force fields, oldest first. Between steps the list may have gaps, which act on no layer.
    pub fn fields(&self) -> &[ForceField<D>] {
        &self.fields
    }

    /// The news that has yet to be taken.
    pub fn news(&self) -> &News<D> {
        &self.outbox.news
    }
}

/// Bodies.
impl<D: Space> Rigid<D> {
    #[inline]
    pub fn body_ids(&self) -> &Ids<BodyId> {
        &self.bodies.ids
    }

    #[inline]
    pub fn body_slot(&self, id: BodyId) -> Result<BodySlot, Error> {
        if self.bodies.ids.contains(id.0) { Ok(BodySlot::of(id)) } else { Err(stale(id)) }
    }

    #[inline]
    pub fn body(&self, body: BodySlot) -> BodyView<'_, D> {
        BodyView { rigid: self, slot: body }
    }

    #[inline]
    pub fn body_info(&self, body: BodySlot) -> &BodyInfo<D> {
        &self.bodies.info[body]
    }

    /// The row of an awake body.
    #[inline]
    pub fn row(&self, body: BodySlot) -> Option<BodyRow> {
        self.bodies.row(body)
    }

    #[inline]
    pub fn awake_bodies(&self) -> &AwakeBodies<D> {
        &self.bodies.awake
    }

    #[inline(always)]
    pub fn placement(&self, body: BodySlot) -> Placement<D> {
        self.bodies.placement(body)
    }

    /// Starts to load what [`Self::placement`] reads.
    #[inline(always)]
    pub fn prefetch_placement(&self, body: BodySlot) {
        self.bodies.prefetch_placement(body);
    }

    #[inline]
    pub fn velocity(&self, body: BodySlot) -> Twist<D> {
        self.bodies.velocity(body)
    }

    /// The acceleration that gravity and force fields give an awake body, or would if it were not weightless.
    pub fn pull_on(&self, row: BodyRow) -> D::Vector<f32> {
        let awake = &self.bodies.awake;
        let info = &self.bodies.info[awake.labels[row].slot()];
        let center = awake.positions[row].moved(awake.inverse_masses[row].center);
        let fields = self.fields.iter().filter(|field| field.layers & info.layers != 0);
        fields.fold(self.settings.gravity * info.props.gravity_scale, |sum, field| {
            sum + field.acceleration::<f32>(field.center - center, self.settings.margins().slop)
        })
    }

    /// The object that a system has built on a body.
    pub fn body_attachment(&self, body: BodySlot) -> Option<Handle> {
        self.body_attachments.attached(body)
    }
}

/// Shapes.
impl<D: Space> Rigid<D> {
    #[inline]
    pub fn shape_ids(&self) -> &Ids<ShapeId> {
        &self.shapes.ids
    }

    #[inline]
    pub fn shape_slot(&self, id: ShapeId) -> Result<ShapeSlot, Error> {
        if self.shapes.ids.contains(id.0) { Ok(ShapeSlot::of(id)) } else { Err(stale(id)) }
    }

    #[inline]
    pub fn shape(&self, shape: ShapeSlot) -> ShapeView<'_, D> {
        ShapeView { rigid: self, slot: shape }
    }

    #[inline(always)]
    pub fn collider(&self, shape: ShapeSlot) -> &Collider<D> {
        &self.shapes.colliders[shape]
    }

    #[inline(always)]
    pub fn shape_props(&self, shape: ShapeSlot) -> &ShapeProps<D> {
        &self.shapes.info[shape].props
    }

    /// Whether a part of a shape can be passed from behind, and dropped through.
    #[inline]
    pub fn is_one_way(&self, shape: ShapeSlot, part: u32) -> bool {
        self.shape_props(shape).has(ShapeProps::<D>::ONE_WAY) || self.collider(shape).geometry.is_ledge(part)
    }

    /// The material of one link or triangle, or of a whole convex shape.
    pub fn material(&self, shape: ShapeSlot, part: u32) -> &Material<D> {
        self.shapes.material(shape, part)
    }

    /// The pose of a shape in the world's axes, measured from a point.
    #[inline]
    pub fn shape_pose_from(&self, origin: Position<D>, shape: ShapeSlot) -> Pose<D> {
        let collider = self.collider(shape);
        let body = self.placement(collider.body);
        collider.posed(Pose { position: body.position - origin, rotation: body.rotation })
    }

    pub fn awake_shapes(&self) -> &AwakeShapes<D> {
        &self.shapes.awake
    }

    /// The shapes that were edited since the last step.
    pub fn edited_shapes(&self) -> &[ShapeSlot] {
        &self.shapes.marked
    }

    #[inline]
    pub fn has_sensors(&self) -> bool {
        self.sensors.count > 0
    }

    #[inline]
    pub fn has_disabled_shapes(&self) -> bool {
        self.shapes.disabled > 0
    }

    /// The object that a system has built on a shape.
    pub fn shape_attachment(&self, shape: ShapeSlot) -> Option<Handle> {
        self.shape_attachments.attached(shape)
    }
}

/// Shapes by place. They come in the order of a tree, which must never steer a result.
impl<D: Space> Rigid<D> {
    /// The bounds of an enabled shape, with room to move in.
    #[inline]
    pub fn fat_box(&self, shape: ShapeSlot) -> WorldBox<D> {
        self.shapes.fat_of(shape)
    }

    /// Visits the shapes whose fat boxes meet some bounds, until `visit` returns false.
    #[inline]
    pub fn overlapping(
        &self,
        bounds: WorldBox<D>,
        sight: impl Into<Sight>,
        mut visit: impl FnMut(ShapeSlot) -> bool,
    ) {
        self.broad_phase.overlapping(
            bounds,
            sight,
            #[inline(always)]
            |shape| visit(ShapeSlot::new(shape)),
        );
    }

    /// Visits the shapes whose fat boxes a moving box meets. `visit` returns the share of the way that still counts.
    #[inline]
    pub fn cast(
        &self,
        start: WorldBox<D>,
        translation: D::Vector<f32>,
        sight: impl Into<Sight>,
        mut visit: impl FnMut(ShapeSlot) -> f32,
    ) {
        self.broad_phase.cast(
            start,
            translation,
            sight,
            #[inline(always)]
            |shape| visit(ShapeSlot::new(shape)),
        );
    }

    /// Visits the bounds and the depth of each node of the trees.
    pub fn visit_tree_nodes(&self, visit: &mut dyn FnMut(WorldBox<D>, u32)) {
        self.broad_phase.visit_nodes(|bounds, _, depth| visit(bounds, depth));
    }
}

/// Joints.
impl<D: Space> Rigid<D> {
    pub fn joint_ids(&self) -> &Ids<JointId> {
        &self.joints.ids
    }

    pub fn joint(&self, joint: JointSlot) -> JointView<'_, D> {
        JointView { rigid: self, slot: joint }
    }

    pub fn joint_info(&self, joint: JointSlot) -> &JointInfo<D> {
        &self.joints.info[joint]
    }

    /// Whether a joint stops two bodies colliding.
    #[inline]
    pub fn are_kept_apart(&self, bodies: [BodySlot; 2]) -> bool {
        self.joints.keep_apart(bodies)
    }
}
