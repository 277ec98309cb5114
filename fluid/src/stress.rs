//! The first pass of a substep: from the motion of its neighbours to a particle's stress and its viscous force.

use rockslide_core::{Dim, Kernel, Lanes, Vector, Wide, wide};

use crate::kernel::{POWER, closeness, pair_moment, smoothing};
use crate::pool::{BLOCK_LEN, Block, Motion, Shared};
use crate::tuning::{
    FAST_FRICTION, INERTIAL_NUMBER, LOOSE_DENSITY, MAX_STRAIN, RECOVERY_RATE, RELAXED_SHARE, SHEAR_MODULUS,
};

wide! {
    /// A symmetric tensor with no trace: the part of a stress that is not pressure.
    pub struct Shear<D: Dim, L> {
        /// The entries on the diagonal.
        pub normal: D::Vector<L>,
        /// The entry of each axis with the next.
        pub tangential: D::Angular<L>,
    }
}

impl<D: Dim, L: Lanes> Shear<D, L> {
    /// `x x^T`.
    #[inline(always)]
    pub(crate) fn outer(x: D::Vector<L>) -> Self {
        let tangential = Vector::from_axes(
            #[inline(always)]
            |axis| x.axis(axis) * x.axis((axis + 1) % D::AXES),
        );
        Self { normal: x.times(x), tangential }
    }

    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self { normal: self.normal + other.normal, tangential: self.tangential + other.tangential }
    }

    #[inline(always)]
    fn scaled(self, factor: L) -> Self {
        Self { normal: self.normal * factor, tangential: self.tangential * factor }
    }

    /// The sum of the products of all entries.
    #[inline(always)]
    pub(crate) fn contracted(self, other: Self) -> L {
        let tangential = self.tangential.dot(other.tangential);
        self.normal.dot(other.normal) + (tangential + tangential)
    }

    #[inline(always)]
    fn without_trace(self) -> Self {
        let mean = self.normal.dot(Vector::uniform(L::splat(1.0 / D::AXES as f32)));
        Self { normal: self.normal - Vector::uniform(mean), ..self }
    }
}

/// Finds the stresses of one block. Unless it is `GENERAL`, the pool is one liquid with no surface tension.
pub(crate) struct Stresses<'a, D: Dim, const GENERAL: bool> {
    pub shared: Shared<'a, D>,
    pub first: usize,
    pub block: &'a mut Block<D>,
    /// The pressure, less its viscous part.
    pub elastic: &'a mut [f32],
    pub pressures: &'a mut [f32],
    /// Empty if the pool has no sand.
    pub shears: &'a mut [Shear<D>],
    /// The viscous part of the second pass's sum. Each cluster has it axis by axis, in the words of its motions.
    pub drags: &'a mut [f32],
}

impl<D: Dim, const GENERAL: bool> Kernel for Stresses<'_, D, GENERAL> {
    type Output = ();

    /// With `x` and `v` those of a particle less those of its neighbour:
    ///
    /// ```text
    /// compression   C = sum(w) / sum at rest + walls - 1
    /// its rate      C' = -sum(g x.v),  where grad w = -g x
    /// pressure      e' = K C' + (alpha K C - e) / T,  0 <= e <= K C;   p = e + K tau C'
    /// ```
    ///
    /// That is a standard linear solid. It answers motion at once, and any other change of density slowly, so neither a new
    /// neighbour nor a new wall adds energy with a jolt.
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Shared { motions, mixture, pace, .. } = self.shared;
        let mut walls = [[0.0; BLOCK_LEN]; 2];
        self.block.walls.add_densities(&motions[self.first..], (self.first, mixture), &mut walls);

        let (stiffness, h) = (L::splat(pace.bulk_modulus), L::splat(pace.substep));
        let has_sand = GENERAL && !self.shears.is_empty();
        for (cluster, at) in (0..self.pressures.len()).step_by(L::WIDTH).enumerate() {
            let own = Motion::<D, L>::load_records(&motions[self.first + at..]);
            let material = mixture.lanes::<L>(self.first + at);
            let mut inverse = material.inverse_support * material.inverse_support;
            let (mut density, mut parting, mut stretching) = (L::ZERO, L::ZERO, Shear::<D, L>::default());
            let mut drag = D::Vector::<L>::zero();
            for (row, lanes) in self.block.lists.of(cluster) {
                let other = Motion::<D, L>::broadcast(motions[row]);
                let (x, v) = (own.position - other.position, own.velocity - other.velocity);
                if GENERAL {
                    let other = mixture.of(row);
                    inverse = material.inverse_support * L::splat(other.inverse_support);
                    let (weight, steepness) = smoothing(closeness(x.length_squared() * inverse, lanes));
                    let rate = steepness * L::splat(other.size) * inverse * x.dot(v);
                    density += weight * L::splat(other.size);
                    parting += rate;
                    drag += x * (rate * inverse * L::splat(other.viscosity_root));
                    if has_sand {
                        stretching = stretching.plus(Shear::outer(x).scaled(rate * inverse));
                    }
                } else {
                    let (weight, steepness) = smoothing(closeness(x.length_squared() * inverse, lanes));
                    let rate = steepness * x.dot(v);
                    density += weight;
                    parting += rate;
                    drag += x * rate;
                }
            }
            let viscosity = material.viscosity_root;
            let drag = drag * -if GENERAL { viscosity } else { viscosity * viscosity * inverse };
            for axis in 0..D::AXES {
                drag.axis(axis).store(&mut self.drags[2 * D::AXES * at + axis * L::WIDTH..]);
            }
            let gradient_scale = L::splat(2.0 * POWER) * material.density_scale;
            let parting = if GENERAL { parting } else { parting * inverse };
            let density = density * material.density_scale + L::load(&walls[0][at..]);
            let compression = (density - L::ONE).at_least(L::ZERO);
            // More neighbours would make a crowd stiffer than the substep can bear.
            let modulus = stiffness / ((L::ONE + compression) * (L::ONE + compression));
            let rise = modulus * (L::load(&walls[1][at..]) - parting * gradient_scale);

            let limit = stiffness * compression.at_most(L::splat(MAX_STRAIN));
            let elastic = L::load(&self.elastic[at..]) + rise * h;
            let relaxation = (limit * L::splat(RELAXED_SHARE) - elastic) * L::splat(pace.relaxation);
            let elastic =
                (elastic + relaxation.at_most(modulus * h * L::splat(RECOVERY_RATE))).within(L::ZERO, limit);
            elastic.store(&mut self.elastic[at..]);
            (elastic + rise * L::splat(pace.damping_time))
                .within(L::ZERO, limit + limit)
                .store(&mut self.pressures[at..]);

            if has_sand {
                let strain = stretching
                    .without_trace()
                    .scaled(gradient_scale * L::splat(0.5 * pair_moment::<D>()) * h);
                let shear = Shear::<D, L>::load_records(&self.shears[at..]);
                // A particle on the surface has no pressure, though it rests on others. One in the air has fewer neighbours.
                let support = ((density - L::splat(LOOSE_DENSITY)) * L::splat(1.0 / (1.0 - LOOSE_DENSITY)))
                    .within(L::ZERO, L::ONE);
                let pressure = elastic + material.confinement * support;
                // Friction rises with the inertial number, I = shear rate * spacing / sqrt(p / rho).
                let sliding = (strain.contracted(strain) * L::splat(2.0)).sqrt() * material.spacing;
                let settling = (pressure * material.inverse_density).sqrt() * h * L::splat(INERTIAL_NUMBER);
                let haste = sliding * (sliding + settling).inverse_or_zero();
                let fastest = (material.friction * L::splat(FAST_FRICTION)).at_most(L::ONE);
                let strength = (material.friction + (fastest - material.friction) * haste) * pressure;
                yielded(shear.plus(strain.scaled(modulus * L::splat(2.0 * SHEAR_MODULUS))), strength)
                    .store_records(&mut self.shears[at..]);
            }
        }
    }
}

/// Drucker and Prager's law: sand flows where `sqrt(S:S / 2)` would pass its strength, `p sin(phi)`.
#[inline(always)]
fn yielded<D: Dim, L: Lanes>(shear: Shear<D, L>, strength: L) -> Shear<D, L> {
    let relative = shear.scaled(strength.inverse_or_zero());
    let usage = (relative.contracted(relative) * L::splat(0.5)).sqrt();
    let holds = strength.greater(L::ZERO) & usage.less(L::splat(f32::MAX));
    Wide::choose(holds, shear.scaled(L::ONE / usage.at_least(L::ONE)), Shear::default())
}
