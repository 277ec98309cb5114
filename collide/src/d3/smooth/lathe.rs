//! A [`Taper`] with a rounding: its profile, its mass, and the features that it touches with.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use rockslide_core::error::{check_range, invalid};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{D3, Error, Inertia, Lanes, Sym3, Vec3, Vector, atan2, sin_cos};

use super::super::outline::{SECTORS, revolved};
use crate::{MassProperties, Taper};

/// The pieces of the profile of each end, for drawing and for the mass.
const DRAWN_PIECES: usize = 6;
const WEIGHED_PIECES: usize = 96;

/// A cap that tilts by less than this, in radians, keeps its corners where they are on the shape.
const LEVEL_CAP: f32 = 2e-3;

pub(super) fn check(taper: &Taper<D3>, rounding: f32) -> Result<(), Error> {
    let name = if taper.has_balls != 0 { "a tapered capsule's" } else { "a cone's" };
    taper
        .radii
        .iter()
        .try_for_each(|&radius| check_range(&format!("{name} radius"), radius, 0.0, MAX_EXTENT))?;
    check_range(&format!("{name} length"), 2.0 * taper.half_height, 0.0, 2.0 * MAX_EXTENT)?;
    (0..3).try_for_each(|axis| {
        check_range("a scale factor over another", taper.stretch.axis(axis), 1e-6, 1e6)
    })?;
    let half = taper.bounds().half_extents();
    check_range(&format!("{name} size"), 2.0 * half.greatest(), 0.0, 2.0 * MAX_EXTENT)?;
    if half.least() + rounding > 0.0 {
        Ok(())
    } else {
        Err(invalid(format_args!("{name} volume"), 0, "above 0"))
    }
}

impl Taper<D3> {
    /// The angle by which the normal of its side rises, before stretching.
    fn side_angle(&self) -> f32 {
        let (narrowing, length) = (self.radii[0] - self.radii[1], 2.0 * self.half_height);
        let run = if self.has_balls != 0 {
            (length * length - narrowing * narrowing).at_least(0.0).sqrt()
        } else {
            length
        };
        atan2(narrowing, run)
    }

    /// Visits its profile from the lower pole to the upper, before stretching: each point, and the normal there.
    fn visit_profile(&self, pieces: usize, visit: &mut dyn FnMut([f32; 2], [f32; 2])) {
        let side = self.side_angle();
        for (end, [from, to]) in [[-FRAC_PI_2, side], [side, FRAC_PI_2]].into_iter().enumerate() {
            let (radius, height) = (self.radii[end], self.height_of(end));
            let pole = |visit: &mut dyn FnMut([f32; 2], [f32; 2]), at: usize, up: f32| {
                if end == at && self.has_balls == 0 {
                    visit([0.0, height], [0.0, up]);
                }
            };
            pole(visit, 0, -1.0);
            for piece in 0..=pieces {
                let (rise, run) = sin_cos(from + (to - from) * (piece as f32 / pieces as f32));
                let point = if self.has_balls != 0 {
                    [radius * run.abs(), height + radius * rise]
                } else {
                    [radius, height]
                };
                visit(point, [run.abs(), rise]);
            }
            pole(visit, 1, 1.0);
        }
    }

    /// The corners of the cap or the line that it turns along a unit direction, with their names, and a cap's normal.
    ///
    /// A cap is an octagon with a corner at the leading point of the rim, so the rim rolls as a circle.
    pub(in crate::d3) fn feature(&self, direction: Vec3, visit: &mut dyn FnMut(Vec3, u8)) -> Option<Vec3> {
        let direction = direction.times(self.stretch).direction_or(direction);
        let (level, end) = (Vec3::new(direction.x, 0.0, direction.z), usize::from(direction.y >= 0.0));
        let mut corner = |end: usize, outward: Vec3, name: u8| {
            visit((outward * self.radii[end] + Vec3::unit(1) * self.height_of(end)).times(self.stretch), name)
        };
        let (rise, run) = sin_cos(self.side_angle());
        if self.has_balls != 0
            || self.radii[end] == 0.0
            || direction.y.abs() < level.length() * run + direction.y * rise
        {
            let outward = if self.has_balls != 0 { direction } else { level.direction_or(Vec3::unit(0)) };
            (0..if self.half_height > 0.0 { 2 } else { 1 }).for_each(|end| corner(end, outward, end as u8));
            return None;
        }

        let normal = Vec3::unit(1) * if end == 0 { -1.0 } else { 1.0 };
        let first = (level + Vec3::unit(0) * LEVEL_CAP).direction_or(Vec3::unit(0));
        let second = normal.cross(first);
        let half = [first, (first + second) * FRAC_1_SQRT_2, second, (second - first) * FRAC_1_SQRT_2];
        for (spoke, index) in half.into_iter().chain(half.map(|spoke| -spoke)).zip(0..) {
            corner(end, spoke, if index == 0 { end as u8 } else { index + 1 });
        }
        Some(normal)
    }

    /// How far it reaches along a unit direction in each lane.
    #[inline(always)]
    pub(in crate::d3) fn reach<L: Lanes>(&self, direction: Vec3<L>) -> L {
        let Vec3 { x, y, z } = direction.times(rockslide_core::Wide::broadcast(self.stretch));
        let spread = (x * x + z * z + if self.has_balls != 0 { y * y } else { L::ZERO }).sqrt();
        let [low, high] =
            [0, 1].map(|end| spread * L::splat(self.radii[end]) + y * L::splat(self.height_of(end)));
        low.at_least(high)
    }
}

/// Visits each piece of the profile at each sector: its lower and upper point there, and at the next sector.
fn visit_facets(taper: &Taper<D3>, rounding: f32, visit: &mut dyn FnMut(usize, [[Vec3; 2]; 2])) {
    let spokes: [Vec3; SECTORS + 1] = std::array::from_fn(|sector| revolved([1.0, 1.0], sector));
    let mut last = None::<[Vec3; SECTORS + 1]>;
    taper.visit_profile(DRAWN_PIECES, &mut |point, normal| {
        let ring = spokes.map(|spoke| {
            let [point, normal] =
                [point, normal].map(|[reach, height]| spoke.times(Vec3::new(reach, height, reach)));
            point.times(taper.stretch)
                + normal.zip(taper.stretch, |own, factor| own / factor).direction_or(normal) * rounding
        });
        if let Some(below) = last.replace(ring).filter(|below| *below != ring) {
            (0..SECTORS)
                .for_each(|sector| visit(sector, [sector, sector + 1].map(|own| [below[own], ring[own]])));
        }
    });
}

pub(super) fn visit_triangles(taper: &Taper<D3>, rounding: f32, visit: &mut dyn FnMut([Vec3; 3])) {
    visit_facets(taper, rounding, &mut |_, [[low, high], [next_low, next_high]]| {
        let triangles = [[low, next_low, next_high], [low, next_high, high]];
        triangles
            .into_iter()
            .filter(|&[a, b, c]| (b - a).cross(c - a).length_squared() > 0.0)
            .for_each(&mut *visit);
    });
}

pub(super) fn visit_lines(taper: &Taper<D3>, rounding: f32, visit: &mut dyn FnMut([Vec3; 2])) {
    visit_facets(taper, rounding, &mut |sector, [side, next]| {
        if sector % (SECTORS / 4) == 0 {
            visit(side);
        }
        visit([side[1], next[1]]);
    });
}

/// Sums thin cones along the profile. One that is stretched must have no rounding.
pub(super) fn mass(taper: &Taper<D3>, rounding: f32) -> MassProperties<D3> {
    // Over pi: the volume, its moment along y, and the second moments along y and along any level axis.
    let (mut sums, mut last) = ([0.0_f64; 4], None::<[f64; 2]>);
    taper.visit_profile(WEIGHED_PIECES, &mut |point, normal| {
        let high = [0, 1].map(|axis| f64::from(point[axis] + normal[axis] * rounding));
        let low = last.replace(high).unwrap_or(high);
        // Three-point Gauss-Legendre quadrature is exact for these.
        for (node, weight) in [(-0.6_f64.sqrt(), 5.0), (0.0, 8.0), (0.6_f64.sqrt(), 5.0)] {
            let [reach, y] =
                [0, 1].map(|axis| 0.5 * (low[axis] + high[axis] + node * (high[axis] - low[axis])));
            let slice = reach * reach * (high[1] - low[1]) * weight / 18.0;
            sums.iter_mut()
                .zip([1.0, y, y * y, 0.25 * reach * reach])
                .for_each(|(sum, factor)| *sum += slice * factor);
        }
    });
    let [_, middle, along, across] = sums.map(|sum| if sums[0] > 0.0 { sum / sums[0] } else { 0.0 });
    let stretch = taper.stretch;
    let Vec3 { x, y, z } = Vec3::new(across as f32, (along - middle * middle) as f32, across as f32)
        .times(stretch)
        .times(stretch);
    MassProperties {
        volume: PI * sums[0] as f32 * stretch.x * stretch.y * stretch.z,
        center: Vec3::new(0.0, middle as f32 * stretch.y, 0.0),
        unit_inertia: Sym3::from_moments(Vec3::new(y + z, x + z, x + y)),
    }
}
