//! The mover kit's questions, through the filters of a query.

use rockslide_broadphase::WorldBox;
use rockslide_core::error::check_range;
use rockslide_core::{Error, Position, ShellSort, Vector, tuning};

use crate::check;
use crate::query::mover::{Capsule, MoverScratch, Nearest, Surroundings, nearest_free};
use crate::query::{CastHit, Proximity, Search};
use crate::rigid::ShapeView;
use crate::space::Space;
use crate::store::ShapeSlot;

/// The buffers of the mover kit. They never influence a result.
#[derive(Default)]
pub struct KitScratch<D: Space> {
    pub(crate) lists: MoverScratch<D>,
    contacts: Vec<Nearest<D>>,
}

impl<'a, D: Space> Search<'a, D> {
    fn surround<T>(
        &self,
        capsule: Capsule<D>,
        center: Position<D>,
        lists: &mut MoverScratch<D>,
        ask: impl FnOnce(&mut Surroundings<'_, D>) -> T,
    ) -> Result<T, Error> {
        check::position("position", center)?;
        let finder = |bounds: WorldBox<D>, visit: &mut dyn FnMut(ShapeSlot, f32)| {
            self.overlapping(bounds, |shape| {
                self.target(shape).into_iter().for_each(|_| visit(shape, 0.0));
                true
            });
        };
        Ok(ask(&mut Surroundings::new(self.scene.rigid, center, capsule, 0.0, &finder, lists)))
    }

    /// Visits the planes within a distance of a capsule, nearest first.
    pub fn mover_planes(
        &self,
        capsule: Capsule<D>,
        center: Position<D>,
        reach: f32,
        KitScratch { lists, contacts }: &mut KitScratch<D>,
        visit: &mut dyn FnMut(ShapeView<'a, D>, Proximity<D>),
    ) -> Result<(), Error> {
        check_range("reach", reach, 0.0, tuning::MAX_EXTENT)?;
        contacts.clear();
        let tolerance = self.surround(capsule, center, lists, |around| {
            around.visit_within(Vector::zero(), reach, |_, contact| contacts.push(contact));
            around.tolerance()
        })?;
        contacts
            .shell_sort_by(|a, b| a.gap.total_cmp(&b.gap).then((a.shape, a.part).cmp(&(b.shape, b.part))));
        let mut kept = 0;
        for place in 0..contacts.len() {
            let Nearest { gap, normal, point, shape, part, .. } = contacts[place];
            if !contacts[..kept].iter().any(|nearer| contacts[place].is_hidden_by(nearer, tolerance)) {
                contacts.swap(kept, place);
                kept += 1;
                let [point, probe_point] = [point, point + normal * gap].map(|point| center.moved(point));
                visit(
                    self.scene.rigid.shape(shape),
                    Proximity { distance: gap, point, probe_point, normal, part },
                );
            }
        }
        Ok(())
    }

    /// The first thing that a moving capsule would sink into.
    pub fn mover_sweep(
        &self,
        capsule: Capsule<D>,
        center: Position<D>,
        translation: D::Vector<f32>,
        scratch: &mut KitScratch<D>,
    ) -> Result<Option<Obstacle<'a, D>>, Error> {
        check::length("translation", translation, tuning::MAX_EXTENT)?;
        let hit = self.surround(capsule, center, &mut scratch.lists, |around| {
            around.sweep(Vector::zero(), translation)
        })?;
        Ok(hit.map(|(fraction, Nearest { normal, point, shape, part, .. })| {
            let (distance, point) = (fraction * translation.length(), center.moved(point));
            (self.scene.rigid.shape(shape), CastHit { fraction, distance, point, normal, part })
        }))
    }
}

/// A shape in a capsule's way, and where it is met.
type Obstacle<'a, D> = (ShapeView<'a, D>, CastHit<D>);

/// The places of up to three planes.
type Pressed = [Option<usize>; 3];

/// The vector nearest a wished one that some planes allow, and the places of those that it presses.
pub fn solve_planes<D: Space>(
    argument: &str,
    wish: D::Vector<f32>,
    planes: &dyn Fn(usize) -> (D::Vector<f32>, f32),
    count: usize,
) -> Result<(D::Vector<f32>, Pressed), Error> {
    check::length(argument, wish, tuning::MAX_EXTENT)?;
    for (normal, gap) in (0..count).map(planes) {
        check_range("the length of a plane's normal", normal.length(), 0.99, 1.01)?;
        check_range("a plane's gap", gap, -tuning::MAX_EXTENT, f32::MAX)?;
    }
    Ok(nearest_free::<D>(wish, planes, count))
}
