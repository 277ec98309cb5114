//! Where the particles of a group are, and where they will be in the middle of a round.

use rockslide_core::{Aabb, Dim, Kernel, Lanes, Vector, Wide};

use crate::pool::{GROUP_LEN, Group, Motion};

/// Where the particles of each group will be in the middle of the round, axis by axis.
pub(crate) type Sites = [[f32; GROUP_LEN]];

/// What the searches know of a group as a whole.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outline<D: Dim> {
    /// Around its particles, and around their sites.
    pub bounds: Aabb<D>,
    pub site_bounds: Aabb<D>,
    /// That of its fastest particle.
    pub speed: f32,
}

/// Finds the sites and the outlines of some groups.
pub(crate) struct Foresight<'a, D: Dim> {
    pub motions: &'a [Motion<D>],
    pub groups: &'a [Group],
    /// The length of the round.
    pub time: f32,
    pub sites: &'a mut Sites,
    pub outlines: &'a mut [Outline<D>],
}

/// Folds by halves, which compiles to a few shuffles and is the same at any width.
#[inline(always)]
fn fold(values: [f32; GROUP_LEN], of_two: impl Fn(f32, f32) -> f32) -> f32 {
    let half: [f32; 8] = std::array::from_fn(|place| of_two(values[place], values[place + 8]));
    let quarter: [f32; 4] = std::array::from_fn(|place| of_two(half[place], half[place + 4]));
    of_two(of_two(quarter[0], quarter[2]), of_two(quarter[1], quarter[3]))
}

#[inline(always)]
fn bounds_of<D: Dim>(axes: &[[f32; GROUP_LEN]]) -> Aabb<D> {
    Aabb {
        min: Vector::from_axes(
            #[inline(always)]
            |axis| fold(axes[axis], f32::at_most),
        ),
        max: Vector::from_axes(
            #[inline(always)]
            |axis| fold(axes[axis], f32::at_least),
        ),
    }
}

impl<D: Dim> Kernel for Foresight<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (number, group) in self.groups.iter().enumerate() {
            let (motions, sites) = (&self.motions[number * GROUP_LEN..], &mut self.sites[number * D::AXES..]);
            let (mut points, mut speeds) = ([[0.0; GROUP_LEN]; 3], [0.0; GROUP_LEN]);
            for first in (0..GROUP_LEN).step_by(L::WIDTH) {
                // Padding stands where the first particle does.
                let is_live = L::mask(((1 << group.len) - 1) >> first);
                let own = Motion::<D, L>::choose(
                    is_live,
                    Wide::load_records(&motions[first..]),
                    Wide::broadcast(motions[0]),
                );
                let site = own.position + own.velocity * L::splat(0.5 * self.time);
                for axis in 0..D::AXES {
                    own.position.axis(axis).store(&mut points[axis][first..]);
                    site.axis(axis).store(&mut sites[axis][first..]);
                }
                own.velocity.length_squared().store(&mut speeds[first..]);
            }
            let speed = fold(speeds, f32::at_least).sqrt();
            self.outlines[number] =
                Outline { bounds: bounds_of(&points), site_bounds: bounds_of(sites), speed };
        }
    }
}
