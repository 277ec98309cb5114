//! The stress in bonds, taken as springs between rigid pieces.
//!
//! The displacements that balance the loads are found by conjugate gradients. On their own those would pass a load on by one
//! piece an iteration. So pieces are paired into ever larger clusters, each of which also yields as a whole to the sum of its
//! loads. All twists and wrenches are about one origin, so those of a cluster are plain sums.

use rockslide_core::{Dim, Inertia, Lanes, Vector};
use rockslide_solver::{Twist, Wrench};

use super::store::{Bond, Strengths};
use super::tuning::{PRECISION, WEAK_SHARE};
use crate::space::Space;

/// Stands for the ground, which anchored pieces are part of, and for no cluster.
const NONE: u32 = u32::MAX;

/// The side of a square patch of an area. In 2D a patch is as wide as it is long.
pub(super) fn width_of<D: Dim>(area: f32) -> f32 {
    if D::AXES == 2 { area } else { area.sqrt() }
}

#[derive(Clone, Copy)]
struct Spring<D: Space> {
    ends: [u32; 2],
    center: D::Vector<f32>,
    stiffness: f32,
    /// Against turning.
    twisting: f32,
}

impl<D: Space> Spring<D> {
    fn of(bond: &Bond<D>, origin: D::Vector<f32>) -> Self {
        let width = width_of::<D>(bond.area);
        Self {
            ends: bond.ends,
            center: bond.center - origin,
            stiffness: bond.area / width,
            twisting: bond.area * width / 12.0,
        }
    }

    /// The force and the torque at its centre that hold its second end where it is.
    #[inline(always)]
    fn effort(&self, strain: &[Twist<D>]) -> (D::Vector<f32>, D::Angular<f32>) {
        let [a, b] = self.ends.map(|end| strain.get(end as usize).copied().unwrap_or_default());
        let apart = b.minus(a);
        (apart.at(self.center) * self.stiffness, apart.angular * self.twisting)
    }
}

/// The share of its strength that a bond uses. Bending stresses the rim of a square patch, as in a beam.
pub(super) fn load_of<D: Space>(
    bond: &Bond<D>,
    origin: D::Vector<f32>,
    strain: &[Twist<D>],
    strengths: Strengths,
) -> f32 {
    let ((force, torque), width) = (Spring::of(bond, origin).effort(strain), width_of::<D>(bond.area));
    let (pull, bending) = (force.dot(bond.normal), D::swing(torque, bond.normal).length());
    let wringing = (torque.length_squared() - bending * bending).at_least(0.0).sqrt();
    let (rim, shear) =
        (6.0 * bending / width, (force - bond.normal * pull).length() + 4.8 * wringing / width);
    ((rim + pull) / strengths.tension)
        .at_least((rim - pull) / strengths.compression)
        .at_least(shear / strengths.shear)
        / bond.area
}

/// A piece, or some that are taken as one. The springs that leave it resist as a rigid body's mass would.
#[derive(Clone, Copy)]
struct Cluster<D: Space> {
    parent: u32,
    center: D::Vector<f32>,
    /// At first the stiffness, and then its inverse.
    give: f32,
    turning: D::Inertia<f32>,
    /// The stiffest spring that leaves it.
    stiffest: f32,
}

/// The memory of one worker.
#[derive(Default)]
pub(super) struct StressSolver<D: Space> {
    /// By piece. The caller fills it.
    pub loads: Vec<Wrench<D>>,
    springs: Vec<Spring<D>>,
    /// Those between the clusters of one level.
    crossing: Vec<Spring<D>>,
    /// The pieces, and then each level of clusters.
    clusters: Vec<Cluster<D>>,
    residuals: Vec<Wrench<D>>,
    corrections: Vec<Twist<D>>,
    direction: Vec<Twist<D>>,
    efforts: Vec<Wrench<D>>,
}

fn work<D: Space>(wrenches: &[Wrench<D>], twists: &[Twist<D>]) -> f64 {
    wrenches
        .iter()
        .zip(twists)
        .map(|(wrench, twist)| {
            f64::from(wrench.linear.dot(twist.linear)) + f64::from(wrench.angular.dot(twist.angular))
        })
        .sum()
}

impl<D: Space> StressSolver<D> {
    /// Improves the strain, and returns whether it now balances the loads. Without anchors those must balance each other.
    pub fn solve(
        &mut self,
        bonds: &[Bond<D>],
        anchors: &[u32],
        origin: D::Vector<f32>,
        strain: &mut [Twist<D>],
        iterations: usize,
    ) -> bool {
        let count = strain.len();
        self.build(bonds, anchors, origin, count);
        anchors
            .iter()
            .for_each(|&piece| (self.loads[piece as usize], strain[piece as usize]) = Default::default());

        // The last strain is worth keeping as far as the loads are still the same.
        resist(&self.springs, strain, &mut self.efforts);
        let kept = ((work(&self.loads, strain) / work(&self.efforts, strain)) as f32).at_least(0.0);
        let kept = if kept.is_finite() { kept.at_most(1.0) } else { 0.0 };
        strain.iter_mut().for_each(|own| *own = own.scaled(kept));
        self.residuals.clear();
        self.residuals.extend(
            self.loads.iter().zip(&self.efforts).map(|(load, effort)| load.plus(effort.scaled(-kept))),
        );
        self.direction.clear();
        self.direction.resize(count, Twist::default());

        let (mut energy, mut last) = (work(&self.loads, strain), f64::INFINITY);
        for _ in 0..iterations {
            self.precondition(count);
            let error = work(&self.residuals[..count], &self.corrections);
            if error <= PRECISION[usize::from(!anchors.is_empty())] * energy {
                return true;
            }
            let onward = (error / std::mem::replace(&mut last, error)) as f32;
            self.direction
                .iter_mut()
                .zip(&self.corrections)
                .for_each(|(own, correction)| *own = correction.plus(own.scaled(onward)));
            resist(&self.springs, &self.direction, &mut self.efforts);
            let stride = (error / work(&self.efforts, &self.direction)) as f32;
            if !(stride > 0.0 && stride.is_finite()) {
                return true;
            }
            strain.iter_mut().zip(&self.direction).for_each(|(own, way)| *own = own.plus(way.scaled(stride)));
            self.residuals
                .iter_mut()
                .zip(&self.efforts)
                .for_each(|(own, effort)| *own = own.plus(effort.scaled(-stride)));
            energy += error * f64::from(stride);
        }
        false
    }

    fn precondition(&mut self, count: usize) {
        let Self { clusters, residuals, corrections, .. } = self;
        residuals.truncate(count);
        residuals.resize(clusters.len(), Wrench::default());
        corrections.resize(clusters.len(), Twist::default());
        for (place, cluster) in clusters.iter().enumerate().filter(|(_, cluster)| cluster.parent != NONE) {
            residuals[cluster.parent as usize] = residuals[cluster.parent as usize].plus(residuals[place]);
        }
        for (place, Cluster { parent, center, give, turning, .. }) in clusters.iter().enumerate().rev() {
            let Wrench { linear, angular, .. } = residuals[place];
            let turn = turning.apply(angular - D::cross(*center, linear));
            let own = Twist::new(linear * *give - D::swing(turn, *center), turn);
            corrections[place] = corrections.get(*parent as usize).map_or(own, |above| own.plus(*above));
        }
    }

    fn build(&mut self, bonds: &[Bond<D>], anchors: &[u32], origin: D::Vector<f32>, count: usize) {
        let Self { springs, crossing, clusters, .. } = self;
        let blank = Cluster {
            parent: NONE,
            center: Vector::zero(),
            give: 0.0,
            turning: bytemuck::Zeroable::zeroed(),
            stiffest: 0.0,
        };
        clusters.clear();
        clusters.resize(count, blank);
        anchors.iter().for_each(|&piece| clusters[piece as usize].stiffest = -1.0);
        let free = |end: u32| if clusters[end as usize].stiffest < 0.0 { NONE } else { end };
        springs.clear();
        springs.extend(
            bonds.iter().map(|bond| Spring { ends: bond.ends.map(free), ..Spring::of(bond, origin) }),
        );
        crossing.clone_from(springs);

        let mut first = 0;
        while first < clusters.len() {
            crossing.retain(|spring| spring.ends[0] != spring.ends[1]);
            weigh(crossing, clusters, first);
            first = clusters.len();
            // Strong springs pair up the clusters, and then those that are left over join a pair.
            for pairs in [true, false] {
                for spring in crossing.iter().filter(|spring| !spring.ends.contains(&NONE)) {
                    let [a, b] = spring.ends.map(|end| clusters[end as usize]);
                    let parent = match [a.parent, b.parent] {
                        _ if spring.stiffness < WEAK_SHARE * a.stiffest.at_least(b.stiffest) => continue,
                        [NONE, NONE] => clusters.len() as u32,
                        [NONE, parent] | [parent, NONE] if !pairs => parent,
                        _ => continue,
                    };
                    clusters.extend((parent as usize == clusters.len()).then_some(blank));
                    spring.ends.iter().for_each(|&end| clusters[end as usize].parent = parent);
                }
            }
            // One that found no partner goes on by itself, unless none did.
            let has_pairs = clusters.len() > first;
            for end in crossing
                .iter_mut()
                .flat_map(|spring| &mut spring.ends)
                .filter(|end| has_pairs && **end != NONE)
            {
                if clusters[*end as usize].parent == NONE {
                    clusters[*end as usize].parent = clusters.len() as u32;
                    clusters.push(blank);
                }
                *end = clusters[*end as usize].parent;
            }
            if clusters.len() > 6 * count {
                clusters.truncate(first);
                clusters
                    .iter_mut()
                    .filter(|own| own.parent as usize >= first)
                    .for_each(|own| own.parent = NONE);
            }
        }
    }
}

/// Finds how the clusters from `first` on yield on the springs between them.
fn weigh<D: Space>(springs: &[Spring<D>], clusters: &mut [Cluster<D>], first: usize) {
    let ends = || {
        springs.iter().flat_map(|spring| spring.ends.map(|end| (spring, end))).filter(|&(_, end)| end != NONE)
    };
    for (spring, end) in ends() {
        let own = &mut clusters[end as usize];
        own.give += spring.stiffness;
        own.center += (spring.center - own.center) * (spring.stiffness / own.give);
        own.stiffest =
            own.stiffest.at_least(if spring.ends.contains(&NONE) { 0.0 } else { spring.stiffness });
    }
    for (spring, end) in ends() {
        let own = &mut clusters[end as usize];
        let twisting: D::Inertia<f32> = Inertia::from_moments(Vector::uniform(spring.twisting));
        own.turning = own.turning
            + twisting
            + D::Inertia::<f32>::of_point(spring.center - own.center) * spring.stiffness;
    }
    for own in clusters[first..].iter_mut().filter(|own| own.give > 0.0) {
        own.give = 1.0 / own.give;
        own.turning = (own.turning * own.give).inverted() * own.give;
    }
}

/// The wrenches that hold the pieces at a strain.
fn resist<D: Space>(springs: &[Spring<D>], strain: &[Twist<D>], efforts: &mut Vec<Wrench<D>>) {
    efforts.clear();
    efforts.resize(strain.len(), Wrench::default());
    for spring in springs {
        let (force, torque) = spring.effort(strain);
        let wrench = Wrench::new(force, torque + D::cross(spring.center, force));
        for (end, wrench) in spring.ends.into_iter().zip([wrench.scaled(-1.0), wrench]) {
            if let Some(own) = efforts.get_mut(end as usize) {
                *own = own.plus(wrench);
            }
        }
    }
}
