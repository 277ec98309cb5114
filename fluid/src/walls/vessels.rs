//! Particles that ride in a fast vessel.
//!
//! A fast body passes into what it hits, and a sweep puts it back at the end of the step. If its load were stopped on the
//! way, its own walls would crush that. So for the step a *rider* ignores all that is outside its vessel.

use rockslide_collide::{Class, Geometry};
use rockslide_core::{Dim, Lanes, Position, Rotation, Vector};

use super::{Form, Obstacle, Surroundings, WallSearch, Walls};
use crate::mover::Mover;
use crate::pool::{GROUP_LEN, Group, Motion};
use crate::tuning::CLEARANCE;

#[derive(Clone, Copy)]
pub(super) struct Rider<D: Dim> {
    /// Within its block.
    pub particle: u8,
    pub vessel: u32,
    start: D::Vector<f32>,
}

impl<D: Dim> Obstacle<D> {
    /// Whether it is a shape that cannot be a part of a vessel's load.
    pub(super) fn is_outside(&self, vessel: u32, movers: &[Mover<D>]) -> bool {
        let is_larger = movers[self.movers[0] as usize].reach > movers[vessel as usize].reach;
        matches!(self.form, Form::Shape { .. }) && (!self.moves || is_larger)
    }

    /// Whether the shapes of one body may hold anything.
    pub(crate) fn are_hollow(shapes: &[Self], surroundings: &impl Surroundings<D>) -> bool {
        let Form::Shape { shape, .. } = shapes[0].form else { return false };
        shapes.len() > 1 || !matches!(surroundings.geometry(shape).class(), Class::Convex)
    }
}

impl<D: Dim> Walls<D> {
    /// Takes the riders along with vessels that have just closed their gaps.
    pub fn carry_riders(
        &self,
        motions: &mut [Motion<D>],
        movers: &[Mover<D>],
        origin_of: impl Fn(usize) -> Position<D>,
    ) {
        for rider in &self.riders {
            let (particle, mover) = (usize::from(rider.particle), &movers[rider.vessel as usize]);
            let center = mover.pose_from(origin_of(particle)).position;
            let arm = motions[particle].position - (center - mover.gap.linear);
            motions[particle].position =
                center + D::Rotation::<f32>::from_turn(mover.gap.angular).rotate(arm);
        }
    }
}

/// A particle, from the origin of its zone.
#[derive(Clone, Copy)]
struct Spot<D: Dim> {
    origin: Position<D>,
    position: D::Vector<f32>,
    material: usize,
}

impl<D: Dim, S: Surroundings<D>> WallSearch<'_, D, S> {
    /// The share of a way that a particle can go before one of some shapes stops it.
    fn first_hit(
        &self,
        from: Spot<D>,
        way: D::Vector<f32>,
        obstacles: impl Iterator<Item = u32>,
    ) -> Option<f32> {
        let hits = obstacles.filter_map(|index| {
            let obstacle = &self.obstacles[index as usize];
            let Form::Shape { shape, pose } = obstacle.form else { return None };
            let pose = self.movers[obstacle.movers[0] as usize].pose_from(from.origin) * pose;
            let hit = self.surroundings.geometry(shape).ray(
                pose.unapply(from.position),
                pose.rotation.unrotate(way),
                1.0,
            )?;
            self.surroundings
                .surface(&obstacle.form, hit.part, from.material, hit.normal, 0.0)
                .map(|_| hit.fraction)
        });
        hits.reduce(f32::at_most)
    }

    /// Whether a vessel is around a particle on all sides but one, with nothing from outside in between.
    fn holds(&self, vessel: u32, spot: Spot<D>, near: &[u32]) -> bool {
        let mover = &self.movers[vessel as usize];
        if (spot.position - mover.pose_from(spot.origin).position).length() > mover.reach {
            return false;
        }
        let [first, end] = [vessel, vessel + 1]
            .map(|mover| self.obstacles.partition_point(|own| own.movers[0] < mover) as u32);
        let Form::Shape { pose, .. } = self.obstacles[first as usize].form else { return false };
        // A thin wall may have sunk through what it stands on.
        let (mut openings, slop) = (0, 0.5 * self.mixture.table[spot.material].spacing / mover.reach);
        (0..2 * D::AXES).all(|side| {
            let way = D::Vector::<f32>::unit(side / 2) * (mover.reach * [2.0, -2.0][side % 2]);
            let way = (mover.turn * pose.rotation).rotate(way);
            let wall = self.first_hit(spot, way, first..end);
            openings += u32::from(wall.is_none());
            let outside = near
                .iter()
                .copied()
                .filter(|&own| self.obstacles[own as usize].is_outside(vessel, self.movers));
            openings <= 1
                && self
                    .first_hit(spot, way * wall.map_or(1.0, |share| (share - slop).at_least(0.0)), outside)
                    .is_none()
        })
    }

    fn spot(&self, (first, motions): (usize, &[Motion<D>]), groups: &[Group], particle: usize) -> Spot<D> {
        Spot {
            origin: self.origins[usize::from(groups[particle / GROUP_LEN].zone)],
            position: motions[particle].position,
            material: self.mixture.kind(first + particle),
        }
    }

    /// At the start of a step: finds the riders of some vessels in the block that starts at a row.
    pub fn board(
        &self,
        vessels: &[u32],
        rows: (usize, &[Motion<D>]),
        groups: &[Group],
        walls: &mut Walls<D>,
    ) {
        let Walls { near, riders, .. } = walls;
        let obstacles = || near.iter().map(|&own| &self.obstacles[own as usize]);
        for &vessel in vessels {
            if obstacles().any(|own| own.movers[0] == vessel)
                && obstacles().any(|own| own.is_outside(vessel, self.movers))
            {
                for particle in
                    (0..rows.1.len()).filter(|own| own % GROUP_LEN < groups[own / GROUP_LEN].len.into())
                {
                    let spot = self.spot(rows, groups, particle);
                    if self.holds(vessel, spot, near) {
                        riders.push(Rider { particle: particle as u8, vessel, start: spot.position });
                    }
                }
            }
        }
        // Of vessels in each other, a particle rides in the smallest.
        let size = |rider: &Rider<D>| self.movers[rider.vessel as usize].reach.to_bits();
        riders.sort_unstable_by_key(|rider| (rider.particle, size(rider), rider.vessel));
        riders.dedup_by_key(|rider| rider.particle);
    }

    /// At its end: stops each rider that has left its vessel at the first fixed shape on its way.
    pub fn alight(
        &self,
        (first, motions): (usize, &mut [Motion<D>]),
        groups: &[Group],
        walls: &mut Walls<D>,
    ) {
        for &Rider { particle, vessel, start } in &walls.riders {
            let (particle, near) = (usize::from(particle), &walls.near);
            let spot = self.spot((first, motions), groups, particle);
            let (way, fixed) = (
                spot.position - start,
                near.iter().copied().filter(|&own| !self.obstacles[own as usize].moves),
            );
            if let Some(share) = self.first_hit(Spot { position: start, ..spot }, way, fixed)
                && !self.holds(vessel, spot, near)
            {
                let clearance = CLEARANCE * self.mixture.of(first + particle).spacing;
                motions[particle].position = start + way * (share - clearance / way.length()).at_least(0.0);
            }
        }
    }
}
