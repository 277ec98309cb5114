//! Which shapes a query sees, and finding them in the trees.

use rockslide_broadphase::Tiers;
use rockslide_core::error::stale;
use rockslide_core::{Aabb, BodyId, Error, ShapeId, prefetch};
use rockslide_jobs::chunks;

use super::exclusions::Exclusions;
use super::target::Target;
use crate::state::NO_SLOT;
use crate::{ShapeProps, ShapeView, Space, World};

const GROUP_LEN: usize = 32;

type Predicate<'a, D> = &'a dyn Fn(ShapeView<'_, D>) -> bool;

/// The best answer to a query and its shape, if there is any.
pub(super) type Best<'a, D, T> = Option<(ShapeView<'a, D>, T)>;

/// The filters of a query that are plain data.
#[derive(Clone, Copy, Debug)]
pub struct Sieve {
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

impl Sieve {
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

    /// Leaves out one more body. The sieve is then good until the world changes.
    #[inline]
    pub fn exclude<D: Space>(&mut self, world: &World<D>, body: BodyId) {
        if world.has_body(body) {
            self.excluded.add(body.0.slot, &world.spill);
        } else {
            self.stale.get_or_insert(body);
        }
    }

    #[inline]
    fn passes<D: Space>(&self, props: &ShapeProps<D>) -> bool {
        (self.sensors || !props.has(ShapeProps::<D>::SENSOR)) && self.sees(&props.filter)
    }

    #[inline]
    pub(crate) fn sees(&self, filter: &crate::Filter) -> bool {
        self.layers >> filter.layer & 1 != 0
            && self.mask.is_none_or(|mask| mask & filter.category.get() != 0)
            && self.category.is_none_or(|category| category & filter.mask.get() != 0)
    }
}

/// The shapes of a world that pass a query's filters. Its methods do not count misuse.
#[derive(Clone, Copy)]
pub struct Search<'a, D: Space> {
    pub(super) world: &'a World<D>,
    sieve: &'a Sieve,
    /// The slot of one more body to leave out, or `NO_SLOT`.
    own_body: u32,
    predicate: Option<Predicate<'a, D>>,
    /// Whether the sieve can refuse any shape for its settings, which cost a cache miss to read.
    reads_props: bool,
}

impl<'a, D: Space> Search<'a, D> {
    /// Refuses a sieve that names something stale.
    #[inline]
    pub fn new(
        world: &'a World<D>,
        sieve: &'a Sieve,
        predicate: Option<Predicate<'a, D>>,
    ) -> Result<Self, Error> {
        if let Some(body) = sieve.stale {
            return Err(stale(body));
        }
        sieve.only.map(|shape| world.state.shape_slot(shape)).transpose()?;
        let is_narrowed = sieve.layers != u32::MAX || sieve.mask.is_some() || sieve.category.is_some();
        let reads_props = is_narrowed || (!sieve.sensors && world.state.sensors.count > 0);
        Ok(Self { world, sieve, own_body: NO_SLOT, predicate, reads_props })
    }

    /// Leaves out the body that one query of a batch belongs to.
    #[inline]
    pub fn without(self, body: Option<BodyId>) -> Result<Self, Error> {
        Ok(Self { own_body: body.map_or(Ok(NO_SLOT), |body| self.world.state.body_slot(body))?, ..self })
    }

    #[inline]
    pub(super) fn slop(&self) -> f32 {
        self.world.state.rules.margins().slop
    }

    /// A shape where it is now, if it passes the filters.
    #[inline(always)]
    pub(super) fn target(&self, shape: u32) -> Option<Target<'a, D>> {
        let state = &self.world.state;
        let collider = &state.shapes.colliders[shape];
        let passes = collider.body != self.own_body
            && !self.sieve.excluded.contains(collider.body, &self.world.spill)
            && (!self.reads_props || self.sieve.passes(&state.shapes.info[shape].props))
            && self.predicate.is_none_or(|predicate| predicate(self.world.shape_in(shape)));
        passes.then(|| Target { collider, placement: state.bodies.placement(collider.body) })
    }

    /// Visits at least the shapes that meet `bounds`, until `visit` returns `false`.
    #[inline]
    pub(super) fn overlapping(&self, bounds: Aabb<D>, mut visit: impl FnMut(u32) -> bool) {
        if let Some(shape) = self.sieve.only {
            _ = self.is_present(shape) && visit(shape.0.slot);
            return;
        }
        // A shape leads to its body and that to its pose. Going there in groups lets the cache misses overlap.
        let state = &self.world.state;
        let mut visit_group = |shapes: &[u32]| {
            shapes
                .iter()
                .for_each(|&shape| state.bodies.prefetch_placement(state.shapes.colliders[shape].body));
            shapes.iter().all(|&shape| visit(shape))
        };
        let (mut group, mut len) = ([0; GROUP_LEN], 0);
        state.broad_phase.overlapping(bounds, Tiers::ALL, |shape| {
            prefetch(&state.shapes.colliders[shape]);
            prefetch(&state.shapes.colliders[shape].body);
            if self.reads_props {
                prefetch(&state.shapes.info[shape].props.filter);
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
        start: Aabb<D>,
        translation: D::Vector<f32>,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        match self.sieve.only {
            None => self.world.state.broad_phase.cast(start, translation, Tiers::ALL, visit),
            Some(shape) => _ = self.is_present(shape).then(|| visit(shape.0.slot)),
        }
    }

    fn is_present(&self, shape: ShapeId) -> bool {
        self.world.state.broad_phase.get(shape.0.slot).is_some()
    }
}

impl<D: Space> World<D> {
    /// Has the world's threads fill `items`, a block at a time. `fill` gets the index of a block's first item.
    pub fn share_out<T: Send>(
        &self,
        items: &mut [T],
        block_len: usize,
        fill: &(dyn Fn(usize, &mut [T]) + Sync),
    ) {
        self.jobs.run(items.len() > block_len, |team| {
            team.for_each_part(chunks(items, block_len), |block, items, _| fill(block * block_len, items));
        });
    }
}
