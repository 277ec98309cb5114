//! The constraints that no tile has to itself: those across tiles, between soft bodies, and on rigid ones.

use rockslide_core::{Lanes, Rotation, Vector};
use rockslide_jobs::{PerWorker, Team, each};
use rockslide_solver::{Palette, Twist};

use super::batch::{Batch, Row, index_bits, row, shift_of};
use super::contact::{Bump, Lever, Shove};
use super::crowd::Crowd;
use super::elastic::Elastic;
use super::stops::Stops;
use super::tile::Tile;
use super::{Member, Setting};
use crate::Space;
use crate::soft::coupling::Proxies;
use crate::step::lists_for;

/// The pairs of soft bodies that a worker searches at once.
const PAIRS_AT_ONCE: usize = 16;

/// A particle that is anchored to a dynamic body.
struct Tie<D: Space> {
    row: usize,
    proxy: usize,
    /// From the particle to the body's centre of mass, at the start of the step.
    offset: D::Vector<f32>,
    lever: Lever<D>,
    travel: Twist<D>,
}

#[derive(Default)]
pub(super) struct Seam<D: Space> {
    elastic: Elastic<D>,
    bumps: Batch<D, Bump<D>>,
    shoves: Batch<D, Shove<D>>,
    ties: Vec<Tie<D>>,
    stops: Stops<D>,
    palette: Palette,
    crowds: PerWorker<Crowd<D>>,
    found: Vec<Vec<Bump<D>>>,
}

impl<D: Space> Seam<D> {
    /// Finds the constraints among soft bodies. `pairs` are the members that may collide.
    pub fn prepare(
        &mut self,
        team: &Team,
        setting: &Setting<'_, D>,
        members: &[Member<D>],
        pairs: &[[u32; 2]],
        rows: usize,
    ) {
        self.elastic.clear();
        for member in members.iter().filter(|member| member.body.weave().tiles.len() > 1) {
            self.elastic.add(member, &member.body.weave().seam, 0, setting);
            self.elastic.envelopes.add(member, 0, setting);
        }
        self.elastic.pack(setting.width);

        self.crowds.prepare(team);
        let found = lists_for(&mut self.found, pairs.len().div_ceil(PAIRS_AT_ONCE));
        team.for_each_part(each(found), |block, bumps, worker| {
            bumps.clear();
            let mut crowd = self.crowds.get(worker);
            for pair in pairs[block * PAIRS_AT_ONCE..].iter().take(PAIRS_AT_ONCE) {
                crowd.find(setting, pair.map(|member| &members[member as usize]), bumps);
            }
        });
        self.bumps.clear();
        self.palette.reset(if found.is_empty() { 0 } else { rows });
        for &bump in found.iter().flatten() {
            self.bumps.push(self.palette.claim(&bump.ends.map(f32::to_bits)), bump);
        }
        self.bumps.pack(setting.width);
    }

    /// Finds the constraints on dynamic bodies, and notes what each member touches.
    pub fn couple(
        &mut self,
        setting: &Setting<'_, D>,
        members: &mut [Member<D>],
        tiles: &[Tile<D>],
        proxies: &mut Proxies<D>,
        rows: usize,
    ) {
        self.ties.clear();
        for member in members.iter_mut() {
            member.body.touching.clear();
            for place in 0..member.body.holds.len() {
                let hold = member.body.holds[place];
                let Some(mover) = (!hold.is_pin()).then(|| setting.mover(hold.body.slot)) else { continue };
                member.body.touching.extend(mover.may_move.then_some(hold.body));
                if mover.yields {
                    let proxy = proxies.meet(setting.state, hold.body.slot);
                    let arm = mover.placement.rotation.rotate(hold.point) - mover.center;
                    let offset = (mover.placement.position - member.body.positions[hold.particle as usize])
                        + mover.center;
                    self.ties.push(Tie {
                        row: (member.first_row + hold.particle) as usize,
                        proxy,
                        offset: offset - (offset + arm) * (1.0 - setting.fullness),
                        lever: proxies.lever(proxy, arm),
                        travel: mover.travel,
                    });
                }
            }
        }

        let meetings = tiles.iter().flat_map(|tile| &tile.meetings);
        self.shoves.clear();
        let count = meetings.clone().count();
        self.palette.reset(if count == 0 { 0 } else { rows + proxies.len() + count });
        for (member, meeting) in meetings {
            let (touching, body) =
                (&mut members[*member].body.touching, setting.state.bodies.ids.handle(meeting.body));
            if meeting.is_felt && touching.last() != Some(&body) {
                touching.push(body);
            }
            if let Some(arm) = meeting.arm {
                let proxy = proxies.meet(setting.state, meeting.body);
                let shove = Shove {
                    touch: meeting.touch,
                    body: index_bits(proxy as u32),
                    lever: proxies.lever(proxy, arm),
                };
                self.shoves.push(self.palette.claim(&[meeting.row, (rows + proxy) as u32]), shove);
            }
        }
        self.shoves.pack(setting.width);
        self.stops.find(setting, proxies);
    }

    /// `share` is how much of the step has passed by the end of this substep.
    pub fn solve(
        &mut self,
        setting: &Setting<'_, D>,
        share: f32,
        rows: &mut [Row],
        proxies: &mut Proxies<D>,
    ) {
        let bodies = proxies.drift();
        self.elastic.solve(setting.width, rows);
        self.bumps.solve(setting.width, rows, bodies);
        self.shoves.solve(setting.width, rows, bodies);
        self.ties.iter().for_each(|tie| tie.solve(share, &mut rows[tie.row], &mut bodies[tie.proxy]));
        self.stops.solve(proxies);
    }
}

impl<D: Space> Tie<D> {
    fn solve(&self, share: f32, particle: &mut Row, body: &mut Twist<D>) {
        let (moved, weight) = (self.travel.scaled(share).plus(*body), particle[3]);
        let lever = Lever { arm: D::Rotation::from_turn(moved.angular).rotate(self.lever.arm), ..self.lever };
        let mut shift = shift_of::<D>(particle);
        let mut gap = (self.offset + lever.arm) + (moved.linear - shift);
        // A body yields more in some directions, so each push leaves a smaller gap to one side.
        for _ in 0..D::AXES {
            let direction = gap.direction_or(Vector::zero());
            let yielded = lever.moved_by(direction);
            let parting = yielded.at(lever.arm) + direction * weight;
            let push = gap.dot(direction) * direction.dot(parting).inverse_or_zero();
            shift += direction * (push * weight);
            *body = body.minus(yielded.scaled(push));
            gap -= parting * push;
        }
        *particle = row::<D>(shift, weight);
    }
}

crate::memory::heap!(Seam<D> { elastic bumps shoves ties found });
