//! Shapes coming, changing and going.

use rockslide_broadphase::Tier;
use rockslide_core::error::check_range;
use rockslide_core::{Aabb, Error, Handle, Pose};

use super::bounds::fixed_bounds;
use super::store::{AwakeShape, Owner, PartMaterials};
use super::{Collider, Mark, Outline, ShapeProps, ShapeSpec};
use crate::body::check_room;
use crate::state::{Home, NO_SLOT, State};
use crate::{BodyKind, BodyProps, Space, check};

impl<D: Space> State<D> {
    pub fn add_shape(&mut self, body: u32, spec: &ShapeSpec<D>) -> Result<Handle, Error> {
        spec.validate(&self.bodies.info[body].props)?;
        check_room("the number of shapes", self.shapes.ids.len() + 1)?;
        let handle = self.shapes.ids.allocate();
        self.wake(body);
        self.attach_shape(body, handle.slot, spec);
        self.shapes_changed(body);
        if self.is_enabled(body) {
            self.enter_shape(handle.slot);
        }
        Ok(handle)
    }

    pub fn remove_shape(&mut self, shape: u32) {
        let body = self.shapes.colliders[shape].body;
        if self.is_enabled(body) {
            self.wake(body);
            self.wake_around(shape);
            self.mark_shape(shape, Mark::GONE);
            self.leave_shape(shape);
        }
        self.detach_shape(shape);
        self.shapes_changed(body);
    }

    /// Replaces everything about a shape but its id and body.
    pub fn set_shape(&mut self, shape: u32, spec: &ShapeSpec<D>) -> Result<(), Error> {
        let (old, old_props) = (&self.shapes.colliders[shape], self.shapes.info[shape].props);
        let body = old.body;
        spec.validate(&self.bodies.info[body].props)?;
        let changed_flags = old_props.flags ^ spec.props.flags;
        let changes_mass = (&old.geometry, old.pose, old_props.density)
            != (&spec.geometry, spec.pose, spec.props.density)
            || changed_flags & ShapeProps::<D>::SENSOR != 0;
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
            self.wake(body);
            self.wake_around(shape);
        }
        self.store_shape(body, shape, spec);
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

    pub fn set_layer(&mut self, body: u32, layer: u32) -> Result<(), Error> {
        check_range("layer", layer, 0, 31)?;
        self.for_each_shape_of(body, |state, shape| {
            if state.shapes.info[shape].props.filter.layer != layer {
                state.shapes.info[shape].props.filter.layer = layer;
                state.refilter(shape);
            }
        });
        self.measure_body(body);
        self.refresh_row(body);
        Ok(())
    }

    /// Has the next step filter a shape's pairs again.
    pub fn refilter(&mut self, shape: u32) {
        let body = self.shapes.colliders[shape].body;
        if self.is_enabled(body) {
            self.wake(body);
            self.wake_around(shape);
            self.mark_shape(shape, Mark::SEEK | Mark::CHANGED);
        }
    }

    #[inline]
    pub fn is_enabled(&self, body: u32) -> bool {
        self.bodies.info[body].props.has(BodyProps::ENABLED)
    }

    fn shapes_changed(&mut self, body: u32) {
        self.bodies.info[body].mass_is_overridden = 0;
        self.remeasure(body);
    }

    /// Gives a new body its checked shapes, in slots that ascend in the order given.
    pub fn attach_shapes(&mut self, body: u32, specs: &[ShapeSpec<D>]) {
        if let [spec] = specs {
            let slot = self.shapes.ids.allocate().slot;
            return self.attach_shape(body, slot, spec);
        }
        let mut slots: Vec<u32> = specs.iter().map(|_| self.shapes.ids.allocate().slot).collect();
        slots.sort_unstable();
        for (slot, spec) in slots.into_iter().zip(specs) {
            self.attach_shape(body, slot, spec);
        }
    }

    fn attach_shape(&mut self, body: u32, shape: u32, spec: &ShapeSpec<D>) {
        let (span, shapes) = (self.shapes.ids.span(), &mut self.shapes);
        shapes.colliders.grow_to(span);
        shapes.info.grow_to(span);
        shapes.homes.grow_to(span);
        shapes.resting_fat.grow_to(span);
        shapes.marks.grow_to(span);
        shapes.homes[shape] = Home::at_rest(shape);
        self.store_shape(body, shape, spec);

        let ends = &self.bodies.info[body];
        let (mut previous, mut next) = (ends.last_shape, NO_SLOT);
        if shape < ends.first_shape {
            (previous, next) = (NO_SLOT, ends.first_shape);
        }
        while previous != NO_SLOT && previous > shape {
            (previous, next) = (self.shapes.info[previous].previous, previous);
        }
        self.link_shapes(body, previous, shape);
        self.link_shapes(body, shape, next);
    }

    /// Takes a shape that is out of the simulation off its body, and frees its slot.
    pub fn detach_shape(&mut self, shape: u32) {
        let (body, info) = (self.shapes.colliders[shape].body, &self.shapes.info[shape]);
        self.link_shapes(body, info.previous, info.next);
        self.set_shape_props(shape, ShapeProps::default());
        // Lets go of shared geometry.
        self.shapes.colliders[shape] = Collider::default();
        if self.shapes.materials_of_parts(shape).is_some() {
            self.shapes.part_materials[shape] = PartMaterials(None);
        }
        self.characters.forget_shape(shape);
        self.shapes.ids.free(shape);
    }

    fn link_shapes(&mut self, body: u32, first: u32, second: u32) {
        match first {
            NO_SLOT => self.bodies.info[body].first_shape = second,
            _ => self.shapes.info[first].next = second,
        }
        match second {
            NO_SLOT => self.bodies.info[body].last_shape = first,
            _ => self.shapes.info[second].previous = first,
        }
    }

    /// Stores a checked spec.
    fn store_shape(&mut self, body: u32, shape: u32, spec: &ShapeSpec<D>) {
        let rotation = check::rotation::<D>("", spec.pose.rotation).unwrap_or(spec.pose.rotation);
        self.shapes.colliders[shape] =
            Collider::new(spec.geometry.clone(), Pose { rotation, ..spec.pose }, body);
        let mut props = spec.props;
        if props.has(ShapeProps::<D>::ONE_WAY) {
            props.one_way = check::direction("", props.one_way).unwrap_or(props.one_way);
        }
        self.set_shape_props(shape, props);
        if spec.part_materials.is_some() || self.shapes.materials_of_parts(shape).is_some() {
            self.shapes.part_materials.grow_to(shape as usize + 1);
            self.shapes.part_materials[shape] = PartMaterials(spec.part_materials.clone());
        }
    }

    /// Keeps count of the shapes that steps must look out for. A vacant slot has no flags.
    fn set_shape_props(&mut self, shape: u32, props: ShapeProps<D>) {
        let old = std::mem::replace(&mut self.shapes.info[shape].props, props);
        for (count, flags) in [
            (&mut self.sensors.count, ShapeProps::<D>::SENSOR),
            (&mut self.hooked.shapes, ShapeProps::<D>::HOOKS),
        ] {
            *count = *count + u32::from(props.has(flags)) - u32::from(old.has(flags));
        }
    }

    /// A fat box for where the shape is now, and the tier that it belongs in.
    fn seat(&self, shape: u32) -> (Aabb<D>, Tier) {
        let (collider, margins) = (&self.shapes.colliders[shape], self.rules.margins());
        let frame = self.bodies.frame(collider.body);
        if self.bodies.info[collider.body].props.kind() == BodyKind::Fixed {
            return (fixed_bounds(collider, frame, margins), Tier::Fixed);
        }
        let tier = if self.bodies.row(collider.body).is_some() { Tier::Moving } else { Tier::Resting };
        (Outline::new(collider).bounds(*frame, margins)[1], tier)
    }

    /// Puts a shape in the broad phase, and in the awake table if its body is awake.
    pub fn enter_shape(&mut self, shape: u32) {
        if self.enter_shape_quietly(shape) == Tier::Fixed {
            self.wake_engulfed(shape);
        }
    }

    /// Does [`Self::enter_shape`] without waking what the shape appears inside.
    pub fn enter_shape_quietly(&mut self, shape: u32) -> Tier {
        let (fat, tier) = self.seat(shape);
        self.shapes.resting_fat[shape] = fat;
        if tier == Tier::Moving {
            self.add_awake_shape(shape);
        }
        self.broad_phase.insert(shape, self.shapes.colliders[shape].body, fat, tier);
        self.mark_shape(shape, Mark::SEEK);
        tier
    }

    /// Undoes [`Self::enter_shape`].
    pub fn leave_shape(&mut self, shape: u32) {
        if self.shapes.homes[shape].row().is_some() {
            self.remove_awake_shape(shape);
        }
        self.broad_phase.remove(shape);
    }

    /// Gives a shape that was moved or changed new bounds, and wakes what it now reaches.
    pub fn reseat_shape(&mut self, shape: u32) {
        let (fat, _) = self.seat(shape);
        match self.shapes.homes[shape].row() {
            Some(row) => {
                self.shapes.awake.outlines[row as usize] = Outline::new(&self.shapes.colliders[shape]);
                self.shapes.awake.fat[row as usize] = fat;
            }
            None => {
                self.shapes.resting_fat[shape] = fat;
                self.wake_around(shape);
            }
        }
        self.broad_phase.set_bounds(shape, fat);
        self.mark_shape(shape, Mark::SEEK | Mark::CHANGED);
    }

    pub fn add_awake_shape(&mut self, shape: u32) {
        let collider = &self.shapes.colliders[shape];
        let row = AwakeShape {
            owner: Owner { shape, body: collider.body },
            body_row: self.bodies.homes[collider.body].index() as u32,
            outline: Outline::new(collider),
            fat: self.shapes.resting_fat[shape],
        };
        self.shapes.homes[shape] = Home::awake(self.shapes.awake.push(row));
        self.homes_are_stale = true;
    }

    pub fn remove_awake_shape(&mut self, shape: u32) {
        let shapes = &mut self.shapes;
        let home = std::mem::replace(&mut shapes.homes[shape], Home::at_rest(shape));
        shapes.resting_fat[shape] = shapes.awake.swap_remove(home.index()).fat;
        if let Some(moved) = shapes.awake.owners.get(home.index()) {
            shapes.homes[moved.shape] = home;
        }
        self.homes_are_stale = true;
    }

    /// Leaves the next step a [`Mark`] about a shape.
    pub fn mark_shape(&mut self, shape: u32, mark: u32) {
        let old = self.shapes.marks[shape];
        if old == 0 {
            self.shapes.marked.push(shape);
        }
        if mark & !old & Mark::GONE != 0 {
            self.owed.departed.push(self.party(shape));
        }
        self.stir_sensors(shape, mark);
        self.stir_meetings(shape, mark & Mark::GONE != 0);
        // A shape that is gone has nothing to seek.
        let kept = if mark & Mark::GONE != 0 { old & !Mark::SEEK } else { old };
        self.shapes.marks[shape] = kept | mark;
    }
}
