//! Editing height fields and tile maps in place. It has no state beyond their shapes.

mod lift;

use rockslide_broadphase::WorldBox;
use rockslide_collide::{Geometry, Grid, GridEdit, GridKind, Patch};
use rockslide_core::error::invalid;
use rockslide_core::{Error, Pose, Position, Rotation, Vector};

pub(crate) use self::lift::Rise;
use crate::check;
use crate::rigid::{Port, ShapeSpec, ShapeView};
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::systems::Systems;

impl<D: Space> Systems<D> {
    pub fn edit_grid(
        &mut self,
        rigid: &mut Port<'_, D>,
        shape: ShapeSlot,
        edit: &GridEdit<'_>,
    ) -> Result<(), Error> {
        let patches = rigid.shape(shape).grid()?.patches_of_edit(edit)?;
        self.change_grid(rigid, shape, &patches, &mut |grid| _ = grid.edit(edit));
        Ok(())
    }

    /// Replaces a shape. If only the cells or samples of its grid differ, that is an edit of those.
    pub fn set_shape(
        &mut self,
        rigid: &mut Port<'_, D>,
        shape: ShapeSlot,
        spec: &ShapeSpec<D>,
    ) -> Result<(), Error> {
        let grids = rigid.collider(shape).geometry.grid().zip(spec.geometry.grid());
        let Some((patches, new)) = grids.and_then(|(old, new)| Some((old.patches_toward(new)?, new))) else {
            return rigid.set_shape(shape, spec);
        };
        spec.geometry.validate()?;
        rigid.set_shape(
            shape,
            &ShapeSpec { geometry: rigid.collider(shape).geometry.clone(), ..spec.clone() },
        )?;
        self.change_grid(rigid, shape, &patches, &mut |grid| grid.replace(new));
        Ok(())
    }

    /// Makes a change that lies within some patches, lifts what it rises under, and wakes what is near.
    fn change_grid(
        &mut self,
        rigid: &mut Port<'_, D>,
        shape: ShapeSlot,
        patches: &[Patch],
        change: &mut dyn FnMut(&mut Grid),
    ) {
        let Some(grid) = rigid.collider(shape).geometry.grid().filter(|_| !patches.is_empty()) else {
            return;
        };
        let body = rigid.collider(shape).body;
        if !rigid.is_enabled(body) {
            return rigid.edit_grid(shape, change);
        }
        let origin = rigid.placement(body).position;
        let (pose, margin) = (rigid.shape_pose_from(origin, shape), rigid.settings().margins().speculative);
        let places: Vec<_> = patches
            .iter()
            .map(|&patch| WorldBox::at(origin, grid.bounds_of::<D>(patch).posed(pose).grown(margin)))
            .collect();

        let lifts = grid.kind() != GridKind::Tiles && rigid.shape_props(shape).is_solid();
        let top = patches.iter().map(|patch| patch.heights[1]).reduce(rockslide_core::Lanes::at_least);
        let rise = top.filter(|_| lifts).map(|top| Rise::before(rigid, shape, top, &places));
        let buried = rise.as_ref().map(|rise| self.soft.over_ground(rigid, rise, &places));
        let wet = rise.as_ref().map(|rise| self.fluids.over_ground(rigid, rise, &places));
        rigid.edit_grid(shape, change);
        if let Some((rise, buried)) = rise.zip(buried) {
            self.soft.lift(rigid, &rise, &buried);
            self.fluids.lift(rigid, &rise, &wet.unwrap_or_default());
            rise.lift_bodies(rigid);
        }
        places.into_iter().for_each(|place| rigid.reshaped(shape, place));
    }
}

impl<'a, D: Space> ShapeView<'a, D> {
    /// Its cells, or an error if it is neither a height field nor a tile map.
    pub fn grid(self) -> Result<&'a Grid, Error> {
        self.geometry()
            .grid()
            .ok_or_else(|| invalid("the shape's geometry", "of another kind", "a height field or a tile map"))
    }

    /// The cell of its grid that a point of the world lies in, or over or under.
    pub fn grid_cell_at(self, point: Position<D>) -> Result<Option<[u32; 2]>, Error> {
        check::position("point", point)?;
        let (grid, Pose { position, rotation }) =
            (self.grid()?, self.rigid.shape_pose_from(point, self.slot));
        let local = rotation.unrotate(-position);
        let across = if grid.kind() == GridKind::Profile { 0.0 } else { local.axis(D::AXES - 1) };
        let place = [local.axis(0) / grid.cell_size()[0], across / grid.cell_size()[1]];
        let is_within = (0..2).all(|axis| place[axis] >= 0.0 && (place[axis] as usize) < grid.size()[axis]);
        Ok(is_within.then(|| place.map(|own| own as u32)))
    }
}
