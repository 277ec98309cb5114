//! The particles that one worker takes through a substep, with the constraints that lie among them.

use std::ops::Range;

use rockslide_core::{Kernel, Lanes, Vector, VectorOf};
use rockslide_solver::Palette;

use super::batch::{Batch, Row, Width, index_bits, row};
use super::contact::PlaneContact;
use super::elastic::Elastic;
use super::shapes::{ShapeContact, ShapeFinder};
use super::{Context, Member};
use crate::space::Space;
use crate::systems::soft::topology::TILE_LEN;
use crate::systems::water::WaterVolume;

/// Some consecutive particles of one member.
pub(super) struct Stretch {
    pub member: usize,
    pub particles: Range<usize>,
}

#[derive(Default)]
pub(super) struct Tile<D: Space> {
    pub first_row: u32,
    pub stretches: Vec<Stretch>,
    /// What forces add to each particle's move in a substep, and the share of the move that drag leaves.
    gains: Vec<Row>,
    keeps: Vec<Row>,
    /// The water near one member.
    waters: Vec<WaterVolume<D>>,
    /// The area of each of its particles, if there is such water.
    sails: Vec<VectorOf<D>>,
    elastic: Elastic<D>,
    touches: Batch<D, PlaneContact<D>>,
    palette: Palette,
    finder: ShapeFinder,
    /// The contacts with bodies that may move, and the member of each.
    pub shape_contacts: Vec<(usize, ShapeContact<D>)>,
}

impl<D: Space> Tile<D> {
    /// Fills the tile's rows, now and a substep ago, and finds its constraints.
    pub fn prepare(
        &mut self,
        context: &Context<'_, D>,
        members: &[Member<D>],
        rows: &mut [Row],
        previous: &mut [Row],
    ) {
        for column in [&mut self.gains, &mut self.keeps] {
            column.clear();
            column.resize(rows.len(), [0.0; 4]);
        }
        self.elastic.clear();
        self.touches.clear();
        self.shape_contacts.clear();
        self.palette.reset(rows.len());
        let stretches = std::mem::take(&mut self.stretches);
        for stretch in &stretches {
            let (member, particles) = (&members[stretch.member], stretch.particles.clone());
            let start = member.first_row as usize + particles.start - self.first_row as usize;
            self.load(context, member, particles.clone(), start, [rows, previous]);

            let topology = member.body.topology();
            self.elastic.add(member, &topology.tiles[particles.start / TILE_LEN], self.first_row, context);
            if topology.tiles.len() == 1 {
                self.elastic.envelopes.add(member, self.first_row, context);
            }
            self.finder.find(context, member, particles, &mut |contact| {
                if contact.arm.is_none() {
                    let row = contact.row - self.first_row;
                    self.touches.push(
                        self.palette.claim(&[row]),
                        PlaneContact { particle: index_bits(row), ..contact.touch },
                    );
                }
                if contact.arm.is_some() || contact.is_felt {
                    self.shape_contacts.push((stretch.member, contact));
                }
            });
        }
        self.stretches = stretches;
        self.elastic.pack(context.timing.width);
        self.touches.pack(context.timing.width);
    }

    fn load(
        &mut self,
        context: &Context<'_, D>,
        member: &Member<D>,
        particles: Range<usize>,
        start: usize,
        [rows, previous]: [&mut [Row]; 2],
    ) {
        let (body, h) = (&member.body, context.timing.h);
        self.waters.clear();
        self.waters
            .extend(context.waters.iter().filter(|water| body.may_feel(water, context.rigid.settings())));
        self.sails.clear();
        if self.waters.iter().any(|water| water.density * water.drag_coefficient > 0.0) {
            body.sails(particles.clone(), member.radius, &mut self.sails);
        }
        let mut set =
            |particle: usize, weight: f32, step: D::Vector<f32>, gain: D::Vector<f32>, keep: f32| {
                let place = start + particle - particles.start;
                (rows[place], previous[place]) = (row::<D>(Vector::zero(), weight), row::<D>(-step, weight));
                (self.gains[place], self.keeps[place]) = (row::<D>(gain, 0.0), [keep; 4]);
            };
        for particle in particles.clone() {
            let sail = self.sails.get(particle - particles.start).copied().unwrap_or(Vector::zero());
            let (acceleration, drag) = context.surroundings(member, particle, &self.waters, sail);
            let keep = 1.0 / (1.0 + h * drag);
            let gain = (acceleration * (h * keep)).upper(-context.fastest()).lower(context.fastest()) * h;
            let weight = 1.0 / body.topology().rest_mesh.masses[particle];
            set(particle, weight, body.velocities[particle] * h, gain, keep);
        }
        let [first, end] = [particles.start, particles.end]
            .map(|end| body.holds.partition_point(|hold| (hold.particle as usize) < end));
        for hold in &body.holds[first..end] {
            if let Some(target) = context.target_of(hold) {
                let particle = hold.particle as usize;
                set(
                    particle,
                    0.0,
                    (target - body.positions[particle]) * context.timing.share,
                    Vector::zero(),
                    1.0,
                );
            }
        }
    }

    pub fn constraints(&self) -> usize {
        self.elastic.len() + self.touches.len()
    }

    /// Moves the particles on by a substep, and solves what holds them together.
    pub fn begin_substep(&mut self, width: Width, rows: &mut [Row], previous: &mut [Row]) {
        width.run(Drift { rows, previous, gains: &self.gains, keeps: &self.keeps });
        self.elastic.solve(width, rows);
    }

    /// What cannot be moved has the last word.
    pub fn end_substep(&mut self, width: Width, rows: &mut [Row]) {
        self.touches.solve(width, rows, &mut []);
    }
}

/// Each particle repeats its last move, with what forces add. Inverse masses do not move, and so stay.
struct Drift<'a> {
    rows: &'a mut [Row],
    previous: &'a mut [Row],
    gains: &'a [Row],
    keeps: &'a [Row],
}

impl Kernel for Drift<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (rows, previous) = (self.rows.as_flattened_mut(), self.previous.as_flattened_mut());
        let forces = self
            .gains
            .as_flattened()
            .chunks_exact(L::WIDTH)
            .zip(self.keeps.as_flattened().chunks_exact(L::WIDTH));
        for ((row, previous), (gain, keep)) in
            rows.chunks_exact_mut(L::WIDTH).zip(previous.chunks_exact_mut(L::WIDTH)).zip(forces)
        {
            let now = L::load(row);
            (now + ((now - L::load(previous)) * L::load(keep) + L::load(gain))).store(row);
            now.store(previous);
        }
    }
}

crate::store::heap::heap!(Tile<D> { gains keeps elastic touches shape_contacts first_row stretches waters sails } uncounted { palette finder });
