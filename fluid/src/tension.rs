//! Surface tension, as the pressure of Laplace on the particles of a surface (Morris, 2000).
//!
//! Attraction between all pairs would keep both momenta exactly, but it also makes a crystal of the inside, and a drop
//! then never grows round. So that gives only a small share of the tension, which holds spray together. The rest
//! is [balanced](crate::drops).

use rockslide_core::{Dim, Kernel, Lanes, Vector, Wide, wide};

use crate::kernel::{POWER, closeness, smoothing};
use crate::pool::{Block, Motion, Shared};
use crate::tuning::{FACING_RANGE, MAX_CURVATURE};

wide! {
    /// How a particle lies in the surface of its fluid.
    pub(crate) struct Facing<D: Dim, L> {
        /// The unit normal, outward.
        pub normal: D::Vector<L>,
        /// The area that it stands for, over that of a particle of a flat surface. It is zero inside.
        pub area: L,
    }
}

/// Finds the facings of one block: `n = -grad(c) = sum(g x)`, over the particles of the same fluid.
pub(crate) struct Facings<'a, D: Dim> {
    pub shared: Shared<'a, D>,
    pub first: usize,
    pub block: &'a Block<D>,
    pub facings: &'a mut [Facing<D>],
}

impl<D: Dim> Kernel for Facings<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Shared { motions, mixture, .. } = self.shared;
        let [inside, outside] = FACING_RANGE;
        for (cluster, at) in (0..self.facings.len()).step_by(L::WIDTH).enumerate() {
            let own = Motion::<D, L>::load_records(&motions[self.first + at..]);
            let material = mixture.lanes::<L>(self.first + at);
            let (inverse, mut sum) =
                (material.inverse_support * material.inverse_support, D::Vector::<L>::zero());
            for (row, lanes) in self.block.lists.of(cluster) {
                let x = own.position - D::Vector::<L>::broadcast(motions[row].position);
                let lanes = lanes & L::bits(material.index.equal(L::splat(mixture.of(row).index)));
                sum += x * smoothing(closeness(x.length_squared() * inverse, lanes)).1;
            }
            // On a flat surface the gradient is one half over the spacing.
            let scale =
                L::splat(4.0 * POWER) * material.density_scale * material.size * inverse * material.spacing;
            let area = sum.length() * scale;
            let share =
                ((area - L::splat(inside)) * L::splat(1.0 / (outside - inside))).within(L::ZERO, L::ONE);
            Facing::<D, L> { normal: sum * sum.length().inverse_or_zero(), area: area * share }
                .store_records(&mut self.facings[at..]);
        }
    }
}

/// Finds the acceleration that tension gives the particles of one block.
pub(crate) struct Pulls<'a, D: Dim> {
    pub shared: Shared<'a, D>,
    pub first: usize,
    pub block: &'a Block<D>,
    pub facings: &'a [Facing<D>],
    pub pulls: &'a mut [D::Vector<f32>],
}

impl<D: Dim> Kernel for Pulls<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (cluster, at) in (0..self.pulls.len()).step_by(L::WIDTH).enumerate() {
            pull::<D, L>(self.shared, self.facings, self.first + at, self.block.lists.of(cluster))
                .store_records(&mut self.pulls[at..]);
        }
    }
}

/// On a sphere `(n_i - n_j).x = x.x / R`, so `kappa = (D - 1) sum(w (n_i - n_j).x) / sum(w x.x)`, and
/// `a = -sigma kappa n area / (rho spacing)`.
#[inline(always)]
fn pull<D: Dim, L: Lanes>(
    Shared { motions, mixture, .. }: Shared<'_, D>,
    facings: &[Facing<D>],
    first: usize,
    neighbours: impl Iterator<Item = (usize, u32)>,
) -> D::Vector<L> {
    let (own, facing) =
        (Motion::<D, L>::load_records(&motions[first..]), Facing::<D, L>::load_records(&facings[first..]));
    let material = mixture.lanes::<L>(first);
    let (inverse, mut bend, mut span) =
        (material.inverse_support * material.inverse_support, L::ZERO, L::ZERO);
    for (row, lanes) in neighbours {
        if facings[row].area > 0.0 {
            let other = Facing::<D, L>::broadcast(facings[row]);
            let x = own.position - D::Vector::<L>::broadcast(motions[row].position);
            let lanes = lanes & L::bits(material.index.equal(L::splat(mixture.of(row).index)));
            // The far side of a thin sheet is another surface.
            let agreement = (facing.normal.dot(other.normal) + L::splat(0.5)).within(L::ZERO, L::ONE);
            let weight = closeness(x.length_squared() * inverse, lanes) * other.area * agreement;
            bend += weight * (facing.normal - other.normal).dot(x);
            span += weight * x.length_squared();
        }
    }
    // In units of the spacing.
    let bend = bend * material.spacing / (span + material.spacing * material.spacing * L::splat(0.05));
    let curvature =
        bend.within(L::splat(-MAX_CURVATURE), L::splat(MAX_CURVATURE)) * L::splat((D::AXES - 1) as f32);
    facing.normal * -(curvature * facing.area * material.capillarity)
}
