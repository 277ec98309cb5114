//! Which shapes a query sees, and finding them in the trees.

use rockslide_broadphase::{Sight, WorldBox};
use rockslide_core::error::stale;
use rockslide_core::{BodyId, Error, ShapeId, prefetch};

use super::Overflow;
use super::exclusions::Exclusions;
use super::target::Target;
use crate::rigid::{Filter, Rigid, ShapeProps, ShapeView};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};

const GROUP_LEN: usize = 32;

type Predicate<'a, D> = &'a dyn Fn(ShapeView<'_, D>) -> bool;

/// The best answer to a query and its shape, if there is any.
pub(super) type Best<'a, D, T> = Option<(ShapeView<'a, D>, T)>;

/// The filters of a query that are plain data.
#[derive(Clone, Copy, Debug)]
pub struct QueryFilter {
    /// The layers that are seen.
    pub layers: u32,
    /// If set, a shape's mask must meet it.
    pub category: Option<u64>,
    /// If set, a shape's category must meet it.
    pub mask: Option<u64>,
    /// Whether sensors are seen.
    pub sensors: bool,
    /// If set, no other shape is seen.
    pub only: Option<ShapeId>,
    excluded: Exclusions,
    /// The first excluded body that does not exist.
    stale: Option<BodyId>,
}

impl QueryFilter {
    /// Sees every shape but the sensors.
    pub const SOLIDS: Self = Self {
        layers: u32::MAX,
        category: None,
        mask: None,
        sensors: false,
        only: None,
        excluded: Exclusions::NONE,
        stale: None,
    };

    /// Leaves out one more body. The filter is then good until the world changes.
    #[inline]
    pub fn exclude<D: Space>(&mut self, scene: Scene<'_, D>, body: BodyId) {
        if scene.rigid.body_slot(body).is_ok() {
            self.excluded.add(BodySlot::of(body), scene.overflow);
        } else {
            self.stale.get_or_insert(body);
        }
    }

    #[inline]
    fn sight(&self) -> Sight {
        Sight::of(self.layers, self.mask)
    }

    #[inline]
    fn passes<D: Space>(&self, props: &ShapeProps<D>) -> bool {
        !props.has(ShapeProps::<D>::DISABLED | if self.sensors { 0 } else { ShapeProps::<D>::SENSOR })
            && self.sees(&props.filter)
    }

    #[inline]
    pub(crate) fn sees(&self, filter: &Filter) -> bool {
        self.layers >> filter.layer & 1 != 0
            && self.mask.is_none_or(|mask| mask & filter.category.get() != 0)
            && self.category.is_none_or(|category| category & filter.mask.get() != 0)
    }
}

/// What queries look at.
#[derive(Clone, Copy)]
pub struct Scene<'a, D: Space> {
    pub(crate) rigid: &'a Rigid<D>,
    pub(crate) overflow: &'a Overflow,
}

/// The shapes of a world that pass a query's filters. Its methods do not count misuse.
#[derive(Clone, Copy)]
pub struct Search<'a, D: Space> {
    pub(super) scene: Scene<'a, D>,
    query_filter: &'a QueryFilter,
    /// The slot of one more body to leave out, or `NO_SLOT`.
    own_body: BodySlot,
    predicate: Option<Predicate<'a, D>>,
    /// Whether the filter can refuse any shape for its settings, which cost a cache miss to read.
    reads_props: bool,
}

impl<'a, D: Space> Search<'a, D> {
    /// Refuses a filter that names something stale.
    #[inline]
    pub fn new(
        scene: Scene<'a, D>,
        query_filter: &'a QueryFilter,
        predicate: Option<Predicate<'a, D>>,
    ) -> Result<Self, Error> {
        if let Some(body) = query_filter.stale {
            return Err(stale(body));
        }
        query_filter.only.map(|shape| scene.rigid.shape_slot(shape)).transpose()?;
        let is_narrowed =
            query_filter.layers != u32::MAX || query_filter.mask.is_some() || query_filter.category.is_some();
        let reads_props = is_narrowed
            || scene.rigid.has_disabled_shapes()
            || (!query_filter.sensors && scene.rigid.has_sensors());
        Ok(Self { scene, query_filter, own_body: BodySlot::NONE, predicate, reads_props })
    }

    /// Leaves out the body that one query of a batch belongs to.
    #[inline]
    pub fn without(self, body: Option<BodyId>) -> Result<Self, Error> {
        Ok(Self {
            own_body: body.map_or(Ok(BodySlot::NONE), |body| self.scene.rigid.body_slot(body))?,
            ..self
        })
    }

    #[inline]
    pub(super) fn slop(&self) -> f32 {
        self.scene.rigid.settings().margins().slop
    }

    /// A shape where it is now, if it passes the filters.
    #[inline(always)]
    pub(super) fn target(&self, shape: ShapeSlot) -> Option<Target<'a, D>> {
        let rigid = self.scene.rigid;
        let collider = rigid.collider(shape);
        let passes = collider.body != self.own_body
            && !self.query_filter.excluded.contains(collider.body, self.scene.overflow)
            && (!self.reads_props || self.query_filter.passes(rigid.shape_props(shape)))
            && self.predicate.is_none_or(|predicate| predicate(self.scene.rigid.shape(shape)));
        passes.then(|| Target { collider, placement: rigid.placement(collider.body) })
    }

    /// Visits at least the shapes that meet `bounds`, until `visit` returns `false`.
    #[inline]
    pub(super) fn overlapping(&self, bounds: WorldBox<D>, mut visit: impl FnMut(ShapeSlot) -> bool) {
        if let Some(shape) = self.query_filter.only {
            _ = self.is_present(shape) && visit(ShapeSlot::of(shape));
            return;
        }
        // A shape leads to its body and that to its pose. Going there in groups lets the cache misses overlap.
        let rigid = self.scene.rigid;
        let mut visit_group = |shapes: &[ShapeSlot]| {
            shapes.iter().for_each(|&shape| rigid.prefetch_placement(rigid.collider(shape).body));
            shapes.iter().all(|&shape| visit(shape))
        };
        let (mut group, mut len) = ([ShapeSlot::default(); GROUP_LEN], 0);
        rigid.overlapping(bounds, self.query_filter.sight(), |shape| {
            prefetch(rigid.collider(shape));
            prefetch(&rigid.collider(shape).body);
            if self.reads_props {
                prefetch(&rigid.shape_props(shape).filter);
            }
            (group[len], len) = (shape, (len + 1) % GROUP_LEN);
            len > 0 || visit_group(&group)
        });
        visit_group(&group[..len]);
    }

    /// Visits at least the shapes that moving bounds meet. `visit` returns the fraction that still matters.
    #[inline]
    pub(super) fn along(
        &self,
        start: WorldBox<D>,
        translation: D::Vector<f32>,
        mut visit: impl FnMut(ShapeSlot) -> f32,
    ) {
        match self.query_filter.only {
            None => self.scene.rigid.cast(start, translation, self.query_filter.sight(), visit),
            Some(shape) => _ = self.is_present(shape).then(|| visit(ShapeSlot::of(shape))),
        }
    }

    fn is_present(&self, shape: ShapeId) -> bool {
        self.scene.rigid.tier_of(ShapeSlot::of(shape)).is_some()
    }
}
