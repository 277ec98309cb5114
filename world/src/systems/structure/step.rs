//! A step of the structures: noting their loads, and breaking the bonds that cannot bear those.

use std::sync::Arc;

use rockslide_core::{Handle, Lanes, Position, Rotation, Vector};
use rockslide_jobs::{PerWorker, Team, each};
use rockslide_solver::{Twist, Wrench};

use super::store::{BROKEN, Bonding, Burden, Shared, Structure, Structures};
use super::stress::{StressSolver, load_of};
use super::tuning::{BLOW_SPEED, BLOW_TIME, DOUBT, FIRST_SHARE, ITERATIONS, LEEWAY_SHARE, MAX_ROUNDS, WORK};
use crate::check::is_finite;
use crate::rigid::{ContactPush, Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};
use crate::systems::SystemEvents;

/// A bond that was overloaded.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct BondBroken<D: Space> {
    pub body: Handle,
    pub pieces: [u32; 2],
    pub point: Position<D>,
}

/// Pieces that came loose.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Detachment {
    pub from: Handle,
    pub body: Handle,
    pub pieces: Vec<u32>,
}

/// What one manifold did in the last step.
#[derive(Clone, Copy)]
struct Push<D: Space> {
    contact: ContactPush<D>,
    duration: f32,
    /// The share of it that a structure could not bear.
    excess: f32,
}

/// The search for the stress in one structure.
#[derive(Default)]
pub(super) struct Job<D: Space> {
    body: u32,
    pub strain: Vec<Twist<D>>,
    pub is_found: bool,
    /// The greatest share of its strength that a bond uses.
    pub worst: f32,
    /// The places of the bonds that break, ascending.
    broken: Vec<u32>,
}

/// The memory that structures reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct StructureScratch<D: Space> {
    solvers: PerWorker<StressSolver<D>>,
    pub(super) own_solver: StressSolver<D>,
    pushes: Vec<Push<D>>,
    /// The body of a structure, the place of a push on it, and which of that one's shapes is its own.
    sides: Vec<(u32, u32, u8)>,
    bodies: Vec<u32>,
    jobs: Vec<Job<D>>,
}

crate::store::heap::heap!(StructureScratch<D> { pushes sides bodies jobs } uncounted { solvers own_solver });

impl<D: Space> Job<D> {
    pub fn run(
        &mut self,
        rigid: &Rigid<D>,
        structure: &Structure<D>,
        solver: &mut StressSolver<D>,
        iterations: usize,
    ) {
        let Some(compound) = structure.compound(rigid) else { return };
        let (Bonding { bonds, strengths, .. }, origin) = (&*structure.bonding, compound.middle());
        structure.find_loads(rigid, compound, &mut solver.loads);
        self.strain.clone_from(&structure.strain);
        self.strain.resize(compound.members().len(), Twist::default());
        self.is_found = solver.solve(bonds, structure.anchors(rigid), origin, &mut self.strain, iterations);
        if !self.strain.iter().all(is_finite) {
            self.strain.clear();
        }
        let loads: Vec<f32> =
            bonds.iter().map(|bond| load_of(bond, origin, &self.strain, *strengths)).collect();
        self.worst = loads.iter().fold(0.0, |most, &load| if load > most { load } else { most });
        // A blast does not come again, so all that it overloads must go at once.
        let is_blasted = structure.burdens.iter().any(|burden| burden.other == Handle::default());
        let least = if self.is_found { 1.0 } else { DOUBT }.at_least(if is_blasted {
            0.0
        } else {
            FIRST_SHARE * self.worst.at_most(f32::MAX)
        });
        self.broken.extend((0..).zip(loads).filter(|&(_, load)| load > least).map(|(place, _)| place));
    }
}

impl<D: Space> Structures<D> {
    /// Before bodies collide. It goes by the contacts of the last step.
    pub fn begin_step(
        &mut self,
        rigid: &mut Port<'_, D>,
        (team, dt): (&Team, f32),
        events: &mut SystemEvents<D>,
        scratch: &mut StructureScratch<D>,
    ) {
        self.renew_grids(rigid);
        if self.len() == 0 || dt <= 0.0 {
            self.due.retain(|_| !self.all.0.is_empty());
            return;
        }
        self.list_pushes(rigid, scratch);
        let StructureScratch { solvers, pushes, sides, bodies, jobs, .. } = scratch;
        bodies.clear();
        bodies.extend(self.due.drain(..).chain(sides.iter().map(|side| side.0)));
        bodies.sort_unstable();
        bodies.dedup();
        jobs.clear();
        let own_sides = |body: u32| {
            sides[sides.partition_point(|side| side.0 < body)..].iter().take_while(move |side| side.0 == body)
        };
        for &body in bodies.iter() {
            let Some(structure) = self
                .all
                .0
                .get_mut(&body)
                .filter(|_| rigid.is_enabled(BodySlot::new(body)))
                .map(Arc::make_mut)
            else {
                continue;
            };
            structure
                .note_pushes(rigid, own_sides(body).map(|&(_, push, side)| (&pushes[push as usize], side)));
            if let Some(tally) =
                structure.new_tally(rigid).filter(|tally| tally.total.is_finite() && is_finite(&tally.moment))
            {
                (structure.solved, structure.rounds) = (tally, MAX_ROUNDS);
            }
            // One that is in parts has no balance to find.
            if structure.rounds > 0 && structure.is_cut == 0 {
                jobs.push(Job { body, ..Job::default() });
            }
        }

        let world: &Rigid<D> = rigid;
        solvers.prepare(team);
        team.for_each_part(each(jobs), |_, job, worker| {
            let structure = &self.all.0[&job.body];
            let iterations = (WORK / (structure.bonding.bonds.len() + 1)).clamp(ITERATIONS[0], ITERATIONS[1]);
            job.run(world, structure, &mut solvers.get(worker), iterations);
        });
        for job in jobs.iter_mut() {
            for &(_, push, _) in own_sides(job.body).filter(|_| !job.broken.is_empty()) {
                let excess = &mut pushes[push as usize].excess;
                *excess = excess.at_least(1.0 - 1.0 / job.worst);
            }
            self.all
                .0
                .get_mut(&job.body)
                .into_iter()
                .for_each(|own| Arc::make_mut(own).take_up(rigid, job, events));
        }
        pushes.retain(|push| push.excess > 0.0);
        take_back(rigid, pushes);
        bodies.iter().for_each(|&body| self.finish(rigid, BodySlot::new(body), events));
    }

    fn list_pushes(
        &self,
        rigid: &Rigid<D>,
        StructureScratch { pushes, sides, .. }: &mut StructureScratch<D>,
    ) {
        pushes.clear();
        sides.clear();
        rigid.visit_pushes(
            |bodies| bodies.iter().any(|&body| self.has(body)),
            |contact| {
                for (side, (body, shape)) in (0..).zip(contact.bodies.into_iter().zip(contact.shapes)) {
                    sides.extend((self.shape_of(body) == Some(shape)).then_some((
                        body.get(),
                        pushes.len() as u32,
                        side,
                    )));
                }
                let is_blow = contact.approach_speed > BLOW_SPEED * rigid.settings().units_per_meter;
                let duration =
                    if is_blow { BLOW_TIME } else { rigid.smoothed_dt().at_least(1e-2 * BLOW_TIME) };
                pushes.push(Push { contact, duration, excess: 0.0 });
            },
        );
        sides.sort_unstable();
    }

    /// Lets a structure fall apart if it has been cut, and has the next step go on with it if need be.
    fn finish(&mut self, rigid: &mut Port<'_, D>, body: BodySlot, events: &mut SystemEvents<D>) {
        let Some(structure) = self.all.0.get(&body.get()) else { return };
        let (is_enabled, was_cut) = (rigid.is_enabled(body), structure.is_cut != 0);
        if was_cut && is_enabled {
            self.split(rigid, body, events);
        }
        if let Some(structure) = self.all.0.get_mut(&body.get()).map(Arc::make_mut) {
            // A blast waits for a structure that was cut just before it, and is otherwise over.
            structure.burdens.retain(|burden| was_cut || burden.other != Handle::default());
            if structure.rounds > 0 || was_cut {
                self.due.push(body.get());
            }
        }
    }
}

impl<D: Space> Structure<D> {
    /// Replaces its burdens, but for blasts and for those of sleepers that still lie on it.
    fn note_pushes<'a>(&mut self, rigid: &Rigid<D>, pushes: impl Iterator<Item = (&'a Push<D>, u8)>) {
        let own = ShapeSlot::of(self.shape);
        let is_asleep = |shape: ShapeSlot| rigid.row(rigid.collider(shape).body).is_none();
        self.burdens.retain(|burden| {
            let other = ShapeSlot::of(burden.other);
            burden.other == Handle::default()
                || (rigid.shape_ids().contains(burden.other)
                    && is_asleep(own)
                    && is_asleep(other)
                    && rigid.shapes_collide([own, other])
                    && rigid.shapes_overlap([own, other], rigid.settings().margins().speculative))
        });
        let origin = rigid.placement(rigid.collider(own).body).position;
        let pose = rigid.shape_pose_from(origin, own);
        for (push, side) in pushes {
            let outward = if side == 0 { 1.0 } else { -1.0 };
            self.burdens.push(Burden {
                other: rigid.shape_ids().handle(push.contact.shapes[usize::from(1 - side)]),
                member: 0,
                point: pose.unapply(push.contact.point - origin),
                normal: pose.rotation.unrotate(push.contact.normal * outward),
                force: pose.rotation.unrotate(push.contact.impulse * (-outward / push.duration)).capped(1e18),
            });
        }
    }

    fn take_up(&mut self, rigid: &Rigid<D>, job: &mut Job<D>, events: &mut SystemEvents<D>) {
        self.strain = std::mem::take(&mut job.strain);
        self.rounds = if job.is_found { 0 } else { self.rounds - 1 };
        self.leeway = (LEEWAY_SHARE * (1.0 / job.worst - 1.0)).within(0.0, 1.0);
        if job.broken.is_empty() {
            return;
        }
        let (body, mut bonding, pose) =
            (BodySlot::new(job.body), Bonding::clone(&self.bonding), self.spin_and_pose(rigid).1);
        events.bonds_broken.extend(job.broken.iter().map(|&place| bonding.bonds[place as usize]).map(
            |bond| BondBroken {
                body: rigid.body_ids().handle(body),
                pieces: bond.ends.map(|end| bonding.numbers[end as usize]),
                point: rigid.placement(body).position.moved(pose.apply(bond.center)),
            },
        ));
        let (mut places, mut broken) = (0.., job.broken.iter().copied().peekable());
        bonding.bonds.retain(|_| places.next().is_none_or(|place| broken.next_if_eq(&place).is_none()));
        (self.bonding, self.is_cut, self.rounds) = (Shared::new(bonding), BROKEN, MAX_ROUNDS);
    }
}

/// The solver took structures for unbreakable, so the share of each push that one could not bear is undone, on both bodies.
///
/// That goes only as far as the pushes on a body were unopposed. One that was squeezed against the floor lost no speed, and
/// would be fired off.
fn take_back<D: Space>(rigid: &mut Port<'_, D>, pushes: &[Push<D>]) {
    let dynamic = pushes
        .iter()
        .flat_map(|push| push.contact.bodies)
        .filter(|&body| rigid.body_info(body).props.is_dynamic());
    let mut bodies: Vec<_> = dynamic.collect();
    if bodies.is_empty() {
        return;
    }
    Slot::sort(&mut bodies);
    bodies.dedup();
    // For each: the sum of all impulses on it, and that of their sizes.
    let mut sums = vec![(D::Vector::<f32>::zero(), 0.0); bodies.len()];
    rigid.visit_pushes(
        |ends| ends.iter().any(|body| bodies.binary_search(body).is_ok()),
        |push| {
            for (body, sign) in push.bodies.into_iter().zip([-1.0, 1.0]) {
                if let Ok(place) = bodies.binary_search(&body) {
                    sums[place] =
                        (sums[place].0 + push.impulse * sign, sums[place].1 + push.impulse.length());
                }
            }
        },
    );
    for push in pushes {
        let ends = push.contact.bodies.map(|body| bodies.binary_search(&body).ok());
        let unopposed = ends.iter().flatten().fold(1.0, |least: f32, &place| {
            least.at_most(sums[place].0.length() * sums[place].1.inverse_or_zero())
        });
        for (place, sign) in
            ends.into_iter().zip([1.0, -1.0]).filter_map(|(place, sign)| Some((place?, sign)))
        {
            let wrench = wrench_at(
                rigid,
                bodies[place],
                push.contact.impulse * (sign * push.excess * unopposed * unopposed),
                push.contact.point,
            );
            rigid.apply_impulse(bodies[place], wrench);
        }
    }
}

/// An impulse at a point, as one on the centre of mass of a body.
pub(super) fn wrench_at<D: Space>(
    rigid: &Rigid<D>,
    body: BodySlot,
    impulse: D::Vector<f32>,
    point: Position<D>,
) -> Wrench<D> {
    let placement = rigid.placement(body);
    Wrench::along(
        impulse,
        (point - placement.position) - placement.rotation.rotate(rigid.body_info(body).local_center()),
    )
}
