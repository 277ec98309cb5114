//! A budget of debris, beyond which the smallest and oldest is retired.

use rockslide_collide::Geometry;
use rockslide_core::{Bits64, BodyId, Error, Handle, Position, record};

use crate::rigid::{Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, state};

/// A piece counts for half of its volume after this many steps, and for a third after twice as many.
const HALF_LIFE: f64 = 600.0;

record! {
    struct Scrap { body: Handle, since: Bits64 }
}

state! {
    /// The bodies that are debris, while there is a budget.
    pub(crate) struct Debris {
        /// One more than the most that there may be; zero for no budget.
        limit: u32,
        /// Some may be gone, or listed twice.
        scraps: Vec<Scrap>,
    }
}

/// A body that was removed to keep the budget.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Retirement<D: Space> {
    pub body: Handle,
    pub user_data: Bits64,
    pub position: Position<D>,
}

impl<D: Space> Retirement<D> {
    pub(super) fn of(rigid: &Rigid<D>, body: BodySlot) -> Self {
        let (user_data, position) = (rigid.body_info(body).props.user_data, rigid.placement(body).position);
        Self { body: rigid.body_ids().handle(body), user_data, position }
    }
}

impl Debris {
    pub fn budget(&self) -> Option<u32> {
        self.limit.checked_sub(1)
    }

    pub fn set_budget(&mut self, budget: Option<u32>) {
        self.limit = budget.map_or(0, |most| most.saturating_add(1));
        self.scraps.retain(|_| budget.is_some());
    }

    /// Some may be gone, or listed twice.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.scraps.iter().map(|scrap| BodyId(scrap.body))
    }

    pub fn mark<D: Space>(&mut self, rigid: &Rigid<D>, bodies: &[BodyId]) -> Result<(), Error> {
        bodies.iter().try_for_each(|&body| rigid.body_slot(body).map(drop))?;
        self.add(rigid, bodies.iter().map(|body| body.0));
        Ok(())
    }

    pub fn add<D: Space>(&mut self, rigid: &Rigid<D>, bodies: impl Iterator<Item = Handle>) {
        if self.limit > 0 {
            self.scraps.extend(bodies.map(|body| Scrap { body, since: Bits64::new(rigid.steps()) }));
        }
    }

    /// Despawns what is over the budget, and lists that by ascending body.
    pub fn retire<D: Space>(&mut self, rigid: &mut Port<'_, D>, retired: &mut Vec<Retirement<D>>) {
        let Some(budget) = self.budget().map(|most| most as usize).filter(|&most| self.scraps.len() > most)
        else {
            return;
        };
        self.scraps.retain(|scrap| rigid.body_ids().contains(scrap.body));
        self.scraps.sort_by_key(|scrap| scrap.body);
        self.scraps.dedup_by_key(|scrap| scrap.body);
        let Some(last) = self.scraps.len().checked_sub(budget + 1) else { return };
        let worth = |scrap: &Scrap| {
            let shapes = rigid.shapes_of(BodySlot::of(scrap.body));
            let volume: f64 =
                shapes.map(|shape| f64::from(rigid.collider(shape).geometry.mass_properties().volume)).sum();
            (
                (volume.abs() / (1.0 + rigid.steps().saturating_sub(scrap.since.get()) as f64 / HALF_LIFE))
                    .to_bits(),
                scrap.body,
            )
        };
        let mut ranks: Vec<_> = self.scraps.iter().map(worth).collect();
        ranks.select_nth_unstable(last);
        ranks[..=last].sort_unstable_by_key(|rank| rank.1);
        for &(_, body) in &ranks[..=last] {
            retired.push(Retirement::of(rigid, BodySlot::of(body)));
            rigid.despawn(BodySlot::of(body));
        }
        self.scraps.retain(|scrap| rigid.body_ids().contains(scrap.body));
    }
}
