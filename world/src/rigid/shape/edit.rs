//! Shapes coming, changing and going.

use std::sync::Arc;

use rockslide_broadphase::{Tier, WorldBox};
use rockslide_collide::Geometry;
use rockslide_core::error::check_range;
use rockslide_core::tuning::MASS_RANGE;
use rockslide_core::{Error, Handle, Lanes, Pose};

use super::bounds::fixed_bounds;
use super::store::{AwakeShape, Owner, PartMaterials};
use super::{Collider, Mark, Material, Outline, ShapeProps, ShapeSpec};
use crate::check;
use crate::check::check_room;
use crate::rigid::{BodyKind, BodyProps, Rigid, TableIndex};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, ShapeSlot, Slot};

impl<D: Space> Rigid<D> {
    pub fn add_shape(&mut self, body: BodySlot, spec: &ShapeSpec<D>) -> Result<Handle, Error> {
        spec.validate(&self.bodies.info[body].props)?;
        check_room("the number of shapes", self.shapes.ids.len() + 1)?;
        let handle = self.shapes.ids.allocate();
        self.wake(body);
        self.attach_shape(body, ShapeSlot::of(handle), spec);
        self.shapes_changed(body);
        if self.is_enabled(body) {
            self.enter_shape(ShapeSlot::of(handle));
        }
        Ok(handle)
    }

    pub fn remove_shape(&mut self, shape: ShapeSlot) {
        let body = self.shapes.colliders[shape].body;
        if self.is_enabled(body) {
            self.wake_pile(body);
            self.wake_around(shape);
            self.mark_shape(shape, Mark::GONE);
            self.leave_shape(shape);
        }
        self.detach_shape(shape);
        self.shapes_changed(body);
    }

    /// Replaces everything about a shape but its id and body.
    pub fn set_shape(&mut self, shape: ShapeSlot, spec: &ShapeSpec<D>) -> Result<(), Error> {
        let (old, old_props) = (&self.shapes.colliders[shape], self.shapes.info[shape].props);
        let body = old.body;
        spec.validate(&self.bodies.info[body].props)?;
        let changed_flags = old_props.flags ^ spec.props.flags;
        let changes_mass = (&old.geometry, old.pose, old_props.density)
            != (&spec.geometry, spec.pose, spec.props.density)
            || changed_flags & (ShapeProps::<D>::SENSOR | ShapeProps::<D>::GIVEN_MASS) != 0;
        let same_props = (ShapeProps { user_data: old_props.user_data, ..spec.props }) == old_props;
        if same_props
            && !changes_mass
            && self.shapes.materials_of_parts(shape) == spec.part_materials.as_ref()
        {
            self.shapes.info[shape].props = spec.props;
            return Ok(());
        }

        let is_enabled = self.is_enabled(body);
        if is_enabled {
            self.begin_shape_edit(shape);
        }
        self.store_shape(body, shape, spec);
        self.reindex_shape(body, shape);
        if changes_mass {
            self.shapes_changed(body);
        } else if old_props.filter.layer != spec.props.filter.layer {
            self.remeasure(body);
        }
        if is_enabled {
            self.reseat_shape(shape);
        }
        Ok(())
    }

    /// Gives a shape the form that it takes on a dynamic body, which it has been checked for.
    pub fn make_dynamic(&mut self, shape: ShapeSlot) {
        if let Some(geometry) = self.shapes.colliders[shape].geometry.as_dynamic() {
            _ = self.set_shape(shape, &ShapeSpec { geometry, ..self.shape(shape).spec() });
        }
    }

    /// Gives a shape a geometry with the same bounds, of the density that it has. Nothing near it wakes.
    pub fn carve_shape(&mut self, shape: ShapeSlot, geometry: D::Geometry) {
        let (old, props) = (&self.shapes.colliders[shape], self.shapes.info[shape].props);
        let (body, volume) = (old.body, old.geometry.mass_properties().volume);
        let gain = self.density_of(shape) * (geometry.mass_properties().volume - volume);
        self.shapes.colliders[shape] = Collider::new(geometry, old.pose, body);
        if volume > 0.0 {
            self.set_shape_props(shape, props.of_piece(volume));
        }
        let mass = &mut self.bodies.info[body].props.mass;
        *mass = mass.get().map(|mass| (mass + gain).at_least(MASS_RANGE[0]).at_most(MASS_RANGE[1])).into();
        self.reindex_shape(body, shape);
        self.shapes_changed(body);
    }

    /// The density of a shape, which follows any mass that it or its body was given.
    pub fn density_of(&self, shape: ShapeSlot) -> f32 {
        let volume = |shape: ShapeSlot| self.shapes.colliders[shape].geometry.mass_properties().volume;
        let body = self.shapes.colliders[shape].body;
        let scale = self.bodies.info[body].props.mass.get().map(|given| {
            f64::from(given)
                / self.shapes_of(body).map(|own| self.shapes.info[own].props.mass(volume(own))).sum::<f64>()
        });
        let density = f64::from(self.shapes.info[shape].props.of_piece(volume(shape)).density);
        ((density * scale.filter(|scale| scale.is_finite()).unwrap_or(1.0)) as f32)
            .at_most(check::MAX_SETTING)
    }

    /// Earlier materials that were not set become copies of the shape's own.
    pub fn set_part_material(
        &mut self,
        shape: ShapeSlot,
        index: u32,
        material: Material<D>,
    ) -> Result<(), Error> {
        let count = self.shapes.colliders[shape].geometry.material_count();
        check_range("index", i64::from(index), 0, i64::from(count) - 1)?;
        material.validate()?;
        let (index, own) = (index as usize, self.shapes.info[shape].props.material);
        if self.shapes.materials_of_parts(shape).and_then(|materials| materials.get(index)) != Some(&material)
        {
            self.shapes.part_materials.grow_to(shape.index() + 1);
            let materials = Arc::make_mut(self.shapes.part_materials[shape].0.get_or_insert_default());
            materials.resize(materials.len().max(index + 1), own);
            materials[index] = material;
            self.refilter(shape);
        }
        Ok(())
    }

    pub fn set_layer(&mut self, body: BodySlot, layer: u32) -> Result<(), Error> {
        check_range("layer", layer, 0, 31)?;
        self.for_each_shape_of(body, |rigid, shape| {
            if rigid.shapes.info[shape].props.filter.layer != layer {
                rigid.shapes.info[shape].props.filter.layer = layer;
                rigid.broad_phase.sign(shape.get(), rigid.shapes.info[shape].props.filter.signature());
                rigid.refilter(shape);
            }
        });
        self.shapes.compounds.forget(body);
        self.measure_body(body);
        self.refresh_row(body);
        Ok(())
    }

    /// Tells all that may rest on an enabled shape that it is about to change.
    fn begin_shape_edit(&mut self, shape: ShapeSlot) {
        self.wake_pile(self.shapes.colliders[shape].body);
        self.wake_around(shape);
        self.outbox.post(|news| news.edited_shapes.push((shape, self.shapes.fat_of(shape))));
    }

    /// Has the next step filter a shape's pairs again.
    pub fn refilter(&mut self, shape: ShapeSlot) {
        let body = self.shapes.colliders[shape].body;
        if self.is_enabled(body) {
            self.begin_shape_edit(shape);
            self.mark_shape(shape, Mark::SEEK | Mark::CHANGED);
        }
    }

    #[inline]
    pub fn is_enabled(&self, body: BodySlot) -> bool {
        self.bodies.info[body].props.has(BodyProps::ENABLED)
    }

    fn shapes_changed(&mut self, body: BodySlot) {
        self.bodies.info[body].mass_is_overridden = 0;
        self.remeasure(body);
    }

    /// Gives a new body its checked shapes, in slots that ascend in the order given.
    pub fn attach_shapes(&mut self, body: BodySlot, specs: &[ShapeSpec<D>]) {
        if let [spec] = specs {
            let slot = ShapeSlot::of(self.shapes.ids.allocate());
            return self.attach_shape(body, slot, spec);
        }
        let mut slots: Vec<ShapeSlot> =
            specs.iter().map(|_| ShapeSlot::of(self.shapes.ids.allocate())).collect();
        Slot::sort(&mut slots);
        for (slot, spec) in slots.into_iter().zip(specs) {
            self.attach_shape(body, slot, spec);
        }
    }

    fn attach_shape(&mut self, body: BodySlot, shape: ShapeSlot, spec: &ShapeSpec<D>) {
        let (span, shapes) = (self.shapes.ids.span(), &mut self.shapes);
        shapes.colliders.grow_to(span);
        shapes.info.grow_to(span);
        shapes.indices.grow_to(span);
        shapes.resting_fat.grow_to(span);
        shapes.marks.grow_to(span);
        shapes.indices[shape] = TableIndex::at_rest(shape.get());
        self.store_shape(body, shape, spec);

        let previous = self.shape_before(body, shape);
        let next = if previous == ShapeSlot::NONE {
            self.bodies.info[body].first_shape
        } else {
            self.shapes.info[previous].next
        };
        self.reindex_shape(body, shape);
        self.link_shapes(body, previous, shape);
        self.link_shapes(body, shape, next);
    }

    /// Takes a shape that is out of the simulation off its body, and frees its slot.
    pub fn detach_shape(&mut self, shape: ShapeSlot) {
        let (body, info) = (self.shapes.colliders[shape].body, &self.shapes.info[shape]);
        self.link_shapes(body, info.previous, info.next);
        self.unindex_shape(body, shape);
        self.set_shape_props(shape, ShapeProps::default());
        // Lets go of shared geometry.
        self.shapes.colliders[shape] = Collider::default();
        if self.shapes.materials_of_parts(shape).is_some() {
            self.shapes.part_materials[shape] = PartMaterials(None);
        }
        self.shape_attachments.attach(shape, None);
        self.outbox.post(|news| news.removed_shapes.push(shape));
        self.shapes.ids.free(shape);
    }

    fn link_shapes(&mut self, body: BodySlot, first: ShapeSlot, second: ShapeSlot) {
        if first == ShapeSlot::NONE {
            self.bodies.info[body].first_shape = second;
        } else {
            self.shapes.info[first].next = second;
        }
        if second == ShapeSlot::NONE {
            self.bodies.info[body].last_shape = first;
        } else {
            self.shapes.info[second].previous = first;
        }
    }

    /// Stores a checked spec.
    fn store_shape(&mut self, body: BodySlot, shape: ShapeSlot, spec: &ShapeSpec<D>) {
        let rotation = check::rotation::<D>("", spec.pose.rotation).unwrap_or(spec.pose.rotation);
        let own_form =
            self.bodies.info[body].props.is_dynamic().then(|| spec.geometry.as_dynamic()).flatten();
        let geometry = own_form.unwrap_or_else(|| spec.geometry.clone());
        self.shapes.colliders[shape] = Collider::new(geometry, Pose { rotation, ..spec.pose }, body);
        let mut props = spec.props;
        if props.has(ShapeProps::<D>::ONE_WAY) {
            props.one_way = check::direction("", props.one_way).unwrap_or(props.one_way);
        }
        self.set_shape_props(shape, props);
        if spec.part_materials.is_some() || self.shapes.materials_of_parts(shape).is_some() {
            self.shapes.part_materials.grow_to(shape.index() + 1);
            self.shapes.part_materials[shape] = PartMaterials(spec.part_materials.clone());
        }
    }

    /// Keeps count of the shapes that steps must look out for. A vacant slot has no flags.
    fn set_shape_props(&mut self, shape: ShapeSlot, props: ShapeProps<D>) {
        let old = std::mem::replace(&mut self.shapes.info[shape].props, props);
        self.broad_phase.sign(shape.get(), props.filter.signature());
        for (count, flags) in [
            (&mut self.sensors.count, ShapeProps::<D>::SENSOR),
            (&mut self.hooked.shapes, ShapeProps::<D>::HOOKS),
            (&mut self.shapes.gauges, ShapeProps::<D>::FORCE_EVENTS),
            (&mut self.shapes.disabled, ShapeProps::<D>::DISABLED),
        ] {
            *count = *count + u32::from(props.has(flags)) - u32::from(old.has(flags));
        }
    }

    /// A fat box for where the shape is now, and the tier that it belongs in.
    fn seat(&self, shape: ShapeSlot) -> (WorldBox<D>, Tier) {
        let (collider, margins) = (&self.shapes.colliders[shape], self.settings.margins());
        let frame = self.bodies.frame(collider.body);
        if self.bodies.info[collider.body].props.kind() == BodyKind::Fixed {
            return (fixed_bounds(collider, frame, margins), Tier::Fixed);
        }
        let tier = if self.bodies.row(collider.body).is_some() { Tier::Moving } else { Tier::Resting };
        (Outline::new(collider).bounds(*frame, margins)[1], tier)
    }

    /// Puts a shape in the broad phase, and in the awake table if its body is awake.
    pub fn enter_shape(&mut self, shape: ShapeSlot) {
        if self.enter_shape_quietly(shape) == Tier::Fixed {
            self.wake_engulfed(shape);
        }
    }

    /// Does [`Self::enter_shape`] without waking what the shape appears inside.
    pub fn enter_shape_quietly(&mut self, shape: ShapeSlot) -> Tier {
        let (fat, tier) = self.seat(shape);
        self.shapes.set_fat(shape, fat);
        if tier == Tier::Moving {
            self.add_awake_shape(shape);
        }
        self.file_shape(shape, tier);
        self.mark_shape(shape, Mark::SEEK);
        tier
    }

    /// Puts a shape's fat box in a tree.
    pub fn file_shape(&mut self, shape: ShapeSlot, tier: Tier) {
        let (body, filter) = (self.shapes.colliders[shape].body, &self.shapes.info[shape].props.filter);
        self.broad_phase.insert_signed(
            shape.get(),
            body.get(),
            self.shapes.fat_of(shape),
            tier,
            filter.signature(),
        );
    }

    /// Undoes [`Self::enter_shape`].
    pub fn leave_shape(&mut self, shape: ShapeSlot) {
        if self.shapes.indices[shape].row().is_some() {
            self.remove_awake_shape(shape);
        }
        self.broad_phase.remove(shape.get());
    }

    /// Gives a shape that was moved or changed new bounds, and wakes what it now reaches.
    pub fn reseat_shape(&mut self, shape: ShapeSlot) {
        self.refit_shape(shape);
        if self.shapes.indices[shape].row().is_none() {
            self.wake_around(shape);
        }
        self.mark_shape(shape, Mark::SEEK | Mark::CHANGED);
    }

    /// Call when the bounds of a shape that has no mass have grown. Its pairs stand, and nothing wakes.
    pub fn widen_shape(&mut self, shape: ShapeSlot) {
        let Collider { geometry, pose, body, .. } = self.shapes.colliders[shape].clone();
        self.shapes.colliders[shape] = Collider::new(geometry, pose, body);
        self.reindex_shape(body, shape);
        self.measure_body(body);
        self.refresh_row(body);
        if self.is_enabled(body) {
            self.refit_shape(shape);
            self.mark_shape(shape, Mark::SEEK | Mark::PAIRED);
        }
    }

    /// Gives an enabled shape a new fat box. It is left to the caller to mark it.
    pub fn refit_shape(&mut self, shape: ShapeSlot) {
        let (fat, _) = self.seat(shape);
        self.shapes.set_fat(shape, fat);
        if let Some(row) = self.shapes.indices[shape].row() {
            self.shapes.awake.outlines[row as usize] = Outline::new(&self.shapes.colliders[shape]);
        }
        self.broad_phase.set_bounds(shape.get(), fat);
    }

    pub fn add_awake_shape(&mut self, shape: ShapeSlot) {
        let collider = &self.shapes.colliders[shape];
        let row = AwakeShape {
            owner: Owner { shape, body: collider.body },
            body_row: BodyRow::new(self.bodies.indices[collider.body].index()),
            outline: Outline::new(collider),
            fat: self.shapes.resting_fat[shape],
        };
        self.shapes.indices[shape] = TableIndex::awake(self.shapes.awake.push(row));
        self.indices_are_stale = true;
    }

    pub fn remove_awake_shape(&mut self, shape: ShapeSlot) {
        let shapes = &mut self.shapes;
        let place = std::mem::replace(&mut shapes.indices[shape], TableIndex::at_rest(shape.get()));
        shapes.resting_fat[shape] = shapes.awake.swap_remove(place.index()).fat;
        if let Some(moved) = shapes.awake.owners.get(place.index()) {
            shapes.indices[moved.shape] = place;
        }
        self.indices_are_stale = true;
    }

    /// Marks each shape of a body, unless that was done since the last step. One added since then has no pairs.
    pub fn mark_shapes_of(&mut self, body: BodySlot, mark: u32) {
        let (first, on_all) = (self.bodies.info[body].first_shape, Mark::on_all(mark));
        if first != ShapeSlot::NONE && self.shapes.marks[first] & on_all != on_all {
            self.for_each_shape_of(body, |rigid, shape| rigid.mark_shape(shape, mark | on_all));
        }
    }

    /// Leaves the next step a [`Mark`] about a shape.
    pub fn mark_shape(&mut self, shape: ShapeSlot, mark: u32) {
        let old = self.shapes.marks[shape];
        if old == 0 {
            self.shapes.marked.push(shape);
        }
        if mark & !old & Mark::GONE != 0 {
            self.pending.departed.push(self.participant(shape));
        }
        self.outbox.post(|news| news.changed_shapes.push(shape));
        self.mark_sensor_pairs(shape, mark);
        self.mark_hooked_pairs(shape, mark & Mark::GONE != 0);
        // A shape that is gone has nothing to seek, and its slot may go to another body.
        let kept = if mark & Mark::GONE != 0 { old & !Mark::SEEK & !Mark::on_all(u32::MAX) } else { old };
        self.shapes.marks[shape] = kept | mark;
    }
}
