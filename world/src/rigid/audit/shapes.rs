//! Auditing shapes, their bounds and the trees.

use rockslide_broadphase::Tier;
use rockslide_core::Error;
use rockslide_core::error::corrupt;

use crate::check::{are_distinct, ensure, is_finite};
use crate::rigid::shape::{Mark, Outline, fixed_bounds};
use crate::rigid::{BodyKind, Rigid, ShapeProps, ShapeView, TableIndex};
use crate::space::Space;
use crate::store::ShapeSlot;

impl<D: Space> Rigid<D> {
    pub(super) fn audit_shapes(&self) -> Result<(), Error> {
        let (shapes, span) = (&self.shapes, self.shapes.ids.span());
        shapes.ids.audit()?;
        ensure!(
            [shapes.colliders.len(), shapes.info.len()] == [span; 2] && shapes.part_materials.len() <= span,
            "the shapes do not match their ids"
        );
        let mut listed = 0;
        for body in self.bodies.ids.iter() {
            let info = &self.bodies.info[body];
            let (mut previous, mut shape) = (ShapeSlot::NONE, info.first_shape);
            while shape != ShapeSlot::NONE {
                ensure!(
                    shapes.ids.holds(shape)
                        && (previous == ShapeSlot::NONE || previous < shape)
                        && (shapes.colliders[shape].body, shapes.info[shape].previous) == (body, previous),
                    "the list of the shapes of body {body} is broken"
                );
                ShapeView { rigid: self, slot: shape }.spec().validate(&info.props)?;
                (previous, shape) = (shape, shapes.info[shape].next);
                listed += 1;
            }
            ensure!(info.last_shape == previous, "the list of the shapes of body {body} ends elsewhere");
        }
        ensure!(listed == shapes.ids.len(), "a shape is on no body");
        Ok(())
    }

    /// Checks what sensors and hooks keep.
    pub(super) fn audit_pair_sets(&self) -> Result<(), Error> {
        let shapes = &self.shapes;
        for (count, flags) in [
            (self.sensors.count, ShapeProps::<D>::SENSOR),
            (self.hooked.shapes, ShapeProps::<D>::HOOKS),
            (self.shapes.gauges, ShapeProps::<D>::FORCE_EVENTS),
            (self.shapes.disabled, ShapeProps::<D>::DISABLED),
        ] {
            let flagged = || shapes.info.entries().filter(|(_, info)| info.props.has(flags));
            ensure!(
                flagged().count() == count as usize && flagged().all(|(shape, _)| shapes.ids.holds(shape)),
                "the number of sensors or of hooked shapes is wrong"
            );
        }
        self.sensors
            .pairs
            .audit(|shape| shapes.ids.holds(shape) && self.is_enabled(shapes.colliders[shape].body))?;
        self.hooked.pairs.audit(|shape| shape.index() < shapes.ids.span())
    }

    /// The tier that a shape belongs in; none if its slot is free or its body disabled.
    pub fn tier_of(&self, shape: ShapeSlot) -> Option<Tier> {
        let body = self.shapes.ids.holds(shape).then(|| self.shapes.colliders[shape].body)?;
        self.is_enabled(body).then(|| match self.bodies.row(body) {
            Some(_) => Tier::Moving,
            None if self.bodies.info[body].props.kind() == BodyKind::Fixed => Tier::Fixed,
            None => Tier::Resting,
        })
    }

    pub(super) fn audit_shape_cache(&self) -> Result<(), Error> {
        let (shapes, span) = (&self.shapes, self.shapes.ids.span());
        ensure!(
            [shapes.indices.len(), shapes.resting_fat.len(), shapes.marks.len()] == [span; 3]
                && shapes.awake.is_whole(),
            "the columns of shapes differ in length"
        );
        let mut awake = 0;
        for shape in shapes.ids.all_slots() {
            let (place, tier, collider) =
                (shapes.indices[shape], self.tier_of(shape), &shapes.colliders[shape]);
            if tier == Some(Tier::Moving) {
                let owner = shapes.awake.owners.get(place.index()).map(|owner| (owner.shape, owner.body));
                ensure!(
                    owner == Some((shape, collider.body))
                        && shapes.awake.outlines[place.index()] == Outline::new(collider),
                    "the row of shape {shape} is not its own"
                );
                awake += 1;
            } else {
                // Its page may have been given up.
                let is_blank = !shapes.ids.holds(shape) && (place, shapes.marks[shape]) == Default::default();
                ensure!(
                    place == TableIndex::at_rest(shape.get()) || is_blank,
                    "shape {shape} has a row, but is not awake"
                );
            }
            tier.map_or(Ok(()), |tier| self.audit_bounds(shape, tier))?;
        }
        ensure!(awake == shapes.awake.len(), "a row has no shape");
        self.audit_marks()
    }

    fn audit_bounds(&self, shape: ShapeSlot, tier: Tier) -> Result<(), Error> {
        let (collider, margins) = (&self.shapes.colliders[shape], self.settings.margins());
        let (frame, fat) = (self.bodies.frame(collider.body), self.shapes.fat_of(shape));
        let tight = match tier {
            Tier::Fixed => fixed_bounds(collider, frame, margins),
            _ => Outline::new(collider).bounds(*frame, margins)[0],
        };
        ensure!(is_finite(&fat) && fat.holds(tight), "shape {shape} is outside its bounds");
        Ok(())
    }

    fn audit_marks(&self) -> Result<(), Error> {
        let (marks, marked) = (&self.shapes.marks, &self.shapes.marked);
        let has = |shape: ShapeSlot, bits: u32| marks.get(shape).is_some_and(|mark| mark & bits != 0);
        ensure!(
            marked.len() == marks.iter().filter(|&&mark| mark != 0).count()
                && marked.iter().all(|&shape| has(shape, u32::MAX))
                && are_distinct(marked),
            "the list of edited shapes is wrong"
        );
        let departed = || self.pending.departed.iter().map(|participant| ShapeSlot::of(participant.shape));
        ensure!(
            departed().count() == marked.iter().filter(|&&shape| has(shape, Mark::GONE)).count()
                && departed().all(|shape| has(shape, Mark::GONE))
                && are_distinct(departed()),
            "the list of removed shapes is wrong"
        );
        Ok(())
    }

    pub(super) fn audit_trees(&self) -> Result<(), Error> {
        self.broad_phase.audit().map_err(corrupt)?;
        for shape in self.shapes.ids.all_slots() {
            let (held, fat) = (self.broad_phase.get(shape.get()), || self.shapes.fat_of(shape));
            ensure!(
                held.map(|(_, tier)| tier) == self.tier_of(shape)
                    && held.is_none_or(|(bounds, _)| bounds.holds(fat()) && fat().holds(bounds)),
                "the trees have shape {shape} in the wrong place"
            );
        }
        Ok(())
    }
}
