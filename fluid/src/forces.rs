//! The second pass of a substep: from stresses to motion.

use rockslide_core::{Dim, Kernel, Lanes, Vector, Wide};

use crate::kernel::{POWER, closeness, pair_moment, smoothing};
use crate::mover::Mover;
use crate::pool::{Block, Motion, Shared};
use crate::stress::Shear;
use crate::tuning::{CORE_DISTANCE, SUPPORT};

/// Moves the particles of one block on by a substep.
pub(crate) struct Forces<'a, D: Dim, const GENERAL: bool> {
    pub shared: Shared<'a, D>,
    pub first: usize,
    pub block: &'a mut Block<D>,
    pub pressures: &'a [f32],
    pub shears: &'a [Shear<D>],
    /// What surface tension adds, if there is any.
    pub tensions: &'a [D::Vector<f32>],
    /// What fields add to gravity, if there are any.
    pub pulls: &'a [D::Vector<f32>],
    pub movers: &'a [Mover<D>],
    /// It comes with the [drags](crate::stress::Stresses::drags).
    pub next: &'a mut [Motion<D>],
    /// How much farther each may go before it could meet a wall that it does not know.
    pub leashes: &'a mut [f32],
}

impl<D: Dim, const GENERAL: bool> Kernel for Forces<'_, D, GENERAL> {
    type Output = ();

    /// ```text
    /// a = gravity + sum(g P x) / rho
    /// P = p_i + p_j - pair_moment / R^2 (2 mu x.v + x.(S_i + S_j) x / 2) + core - cohesion t / steepness
    /// ```
    ///
    /// Each term is the derivative of the sum that the first pass took, so the pair of passes makes no energy.
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Shared { motions, mixture, pace, .. } = self.shared;
        let (h, pressures) = (L::splat(pace.substep), &self.pressures[..motions.len()]);
        let core_edge = L::splat(1.0 - CORE_DISTANCE * CORE_DISTANCE / (SUPPORT * SUPPORT));
        let has_sand = GENERAL && !self.shears.is_empty();
        for (cluster, at) in (0..self.next.len()).step_by(L::WIDTH).enumerate() {
            let own = Motion::<D, L>::load_records(&motions[self.first + at..]);
            let pressure = L::load(&pressures[self.first + at..]);
            let shear = if has_sand {
                Wide::load_records(&self.shears[self.first + at..])
            } else {
                Shear::<D, L>::default()
            };
            let material = mixture.lanes::<L>(self.first + at);
            let mut inverse = material.inverse_support * material.inverse_support;
            let mut core = material.core_root * material.core_root;
            let drags: &[f32] = bytemuck::cast_slice(&self.next[at..]);
            let mut sum = D::Vector::<L>::from_axes(
                #[inline(always)]
                |axis| L::load(&drags[axis * L::WIDTH..]),
            );
            for (row, lanes) in self.block.lists.of(cluster) {
                let x = own.position - D::Vector::<L>::broadcast(motions[row].position);
                let kind = if GENERAL { mixture.of(row) } else { &mixture.table[0] };
                if GENERAL {
                    inverse = material.inverse_support * L::splat(kind.inverse_support);
                    core = material.core_root * L::splat(kind.core_root);
                }
                let t = closeness(x.length_squared() * inverse, lanes);
                let mut push =
                    (pressure + L::splat(pressures[row])) + core * (t - core_edge).at_least(L::ZERO);
                if has_sand {
                    let along = shear.plus(Wide::broadcast(self.shears[row])).contracted(Shear::outer(x));
                    push -= along * inverse * L::splat(0.5 * pair_moment::<D>());
                }
                if GENERAL {
                    let cohesion =
                        L::select(material.index.equal(L::splat(kind.index)), material.cohesion, L::ZERO);
                    sum += x * ((push * smoothing(t).1 - cohesion * t) * (inverse * L::splat(kind.size)));
                } else {
                    sum += x * (push * smoothing(t).1);
                }
            }
            let scale = L::splat(2.0 * POWER) * material.density_scale * material.inverse_density;
            let mut acceleration = sum * if GENERAL { scale } else { scale * inverse } + material.gravity;
            if GENERAL && !self.tensions.is_empty() {
                acceleration += Wide::load_records(&self.tensions[self.first + at..]);
            }
            if !self.pulls.is_empty() {
                acceleration += Wide::load_records(&self.pulls[self.first + at..]);
            }
            let mut own = Motion::<D, L> { velocity: own.velocity + acceleration * h, ..own };
            let (most, squared) = (L::splat(self.shared.max_speed), own.velocity.length_squared());
            if L::any(!squared.less_eq(most * most)) {
                let capped =
                    Wide::choose(squared.less(L::splat(f32::MAX)), own.velocity.capped(most), Vector::zero());
                own.velocity = Wide::choose(squared.less_eq(most * most), own.velocity, capped);
            }
            if !self.block.walls.is_near(at) {
                advance(&mut own, &mut self.leashes[at..], h);
            }
            own.store_records(&mut self.next[at..]);
        }

        let walls = &mut self.block.walls;
        walls.push_back(
            (self.next, &pressures[self.first..]),
            (self.first, mixture),
            self.movers,
            pace.substep,
        );
        walls.follow(self.movers);
        walls.resolve(self.next, &pressures[self.first..], (self.first, mixture), pace.substep);
        let mut is_held_back = false;
        for at in (0..self.next.len()).step_by(L::WIDTH) {
            if walls.is_near(at) {
                let mut own = Motion::<D, L>::load_records(&self.next[at..]);
                is_held_back |= advance(&mut own, &mut self.leashes[at..], h);
                own.store_records(&mut self.next[at..]);
            }
        }
        // A wall must not overtake a particle that is at the end of its leash.
        if is_held_back && walls.may_move() {
            walls.displace(self.next, (self.first, mixture));
        }
    }
}

/// Moves a cluster as far as its leashes let it, and returns whether one of them held.
#[inline(always)]
fn advance<D: Dim, L: Lanes>(motion: &mut Motion<D, L>, leashes: &mut [f32], h: L) -> bool {
    let (leash, speed) = (L::load(leashes), motion.velocity.length());
    let (is_held, mut time) = (leash.less_eq(speed * h), h);
    if L::any(is_held) {
        time = L::select(is_held, leash * speed.inverse_or_zero(), h);
    }
    motion.position += motion.velocity * time;
    (leash - speed * h).at_least(L::ZERO).store(leashes);
    L::any(is_held)
}
