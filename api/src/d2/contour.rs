//! Outlines that are traced from an image or a function.

use glam::Vec2;
use rockslide_world::base::Error;
use rockslide_world::base::error::check_range;
use rockslide_world::with_default_fenv;

use super::Geometry;

/// The most samples that are traced at once.
const MAX_SAMPLES: u64 = 1 << 26;

/// The rim of one connected region, for [`Geometry::outline`] or [`Geometry::chain_loop`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contour {
    /// Its outline, counter-clockwise.
    pub points: Vec<Vec2>,
    /// Its holes, clockwise.
    pub holes: Vec<Vec<Vec2>>,
}

impl Contour {
    /// Traces where a function is above zero. It is asked once for each of so many columns and rows, and sample `[x, y]`
    /// lies at that point. Beyond the samples is nothing, so every contour is closed.
    pub fn trace(size: [u32; 2], mut sample: impl FnMut([u32; 2]) -> f32) -> Result<Vec<Self>, Error> {
        check_range("the number of samples", u64::from(size[0]) * u64::from(size[1]), 1, MAX_SAMPLES)?;
        let values = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y])).map(&mut sample).collect();
        Samples { values, size: size.map(|own| own as i32) }.contours()
    }

    /// Traces the pixels that are above a threshold, such as an image's alpha. Rows go from the top down, as in image
    /// files, and pixels are a unit apart with the bottom left one at the origin.
    pub fn trace_image(pixels: &[u8], columns: u32, threshold: u8) -> Result<Vec<Self>, Error> {
        let rows = pixels.len().checked_div(columns as usize).unwrap_or(0);
        check_range("the number of pixels", pixels.len(), rows * columns as usize, rows * columns as usize)?;
        let pixel = |[x, y]: [u32; 2]| pixels[(rows - 1 - y as usize) * columns as usize + x as usize];
        Self::trace([columns, rows.try_into().unwrap_or(u32::MAX)], |at| {
            f32::from(pixel(at)) - f32::from(threshold) - 0.5
        })
    }

    /// A copy without the points that it can lose and stay within a distance of them (Douglas and Peucker).
    #[must_use]
    pub fn simplified(&self, tolerance: f32) -> Self {
        with_default_fenv(|| Self {
            points: simplified(&self.points, tolerance),
            holes: self.holes.iter().map(|hole| simplified(hole, tolerance)).collect(),
        })
    }

    /// The region as one shape, as [`Geometry::outline`] makes it.
    pub fn geometry(&self) -> Result<Geometry, Error> {
        Geometry::outline(&self.points, &self.holes)
    }
}

/// The ways from a sample to its neighbours, counter-clockwise.
const WAYS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

fn beside([x, y]: [i32; 2], way: usize) -> [i32; 2] {
    [x + WAYS[way % 4][0], y + WAYS[way % 4][1]]
}

struct Samples {
    values: Vec<f32>,
    size: [i32; 2],
}

impl Samples {
    fn index(&self, [x, y]: [i32; 2]) -> Option<usize> {
        ((0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y))
            .then(|| (y * self.size[0] + x) as usize)
    }

    fn solid(&self, at: [i32; 2]) -> Option<usize> {
        self.index(at).filter(|&index| self.values[index] > 0.0)
    }

    /// Floods each region from its first sample, whose lower side is on its outline. Every other ring is a hole.
    #[inline(never)]
    fn contours(&self) -> Result<Vec<Contour>, Error> {
        const FLOODED: u8 = 1 << 4;
        self.values.iter().try_for_each(|&value| check_range("a sample", value, -1e30, 1e30))?;
        let (mut marks, mut contours) = (vec![0u8; self.values.len()], Vec::new());
        for first in (0..self.size[1]).flat_map(|y| (0..self.size[0]).map(move |x| [x, y])) {
            let (mut flood, mut rings) = (Vec::from_iter(self.solid(first).map(|_| first)), Vec::new());
            while let Some(at) = flood.pop() {
                let Some(index) = self.solid(at).filter(|&index| marks[index] & FLOODED == 0) else {
                    continue;
                };
                marks[index] |= FLOODED;
                for way in [3, 0, 1, 2] {
                    if self.solid(beside(at, way)).is_some() {
                        flood.push(beside(at, way));
                    } else if marks[index] >> way & 1 == 0 {
                        rings.push(with_default_fenv(|| self.ring(at, way, &mut marks)));
                    }
                }
            }
            if !rings.is_empty() {
                contours.push(Contour { points: rings.remove(0), holes: rings });
            }
        }
        Ok(contours)
    }

    /// Follows a rim from one side of a sample, with the region on its left, and marks the sides that it passes.
    fn ring(&self, mut at: [i32; 2], mut way: usize, marks: &mut [u8]) -> Vec<Vec2> {
        let mut points = Vec::new();
        while let Some(index) = self.index(at).filter(|&index| marks[index] >> way & 1 == 0) {
            marks[index] |= 1 << way;
            let own = self.values[index];
            let share = self.index(beside(at, way)).map_or(0.5, |outer| own / (own - self.values[outer]));
            points.push(
                Vec2::from(at.map(|own| own as f32)) + Vec2::from(WAYS[way].map(|own| own as f32)) * share,
            );
            let ahead = beside(at, way + 1);
            (at, way) = match (self.solid(ahead), self.solid(beside(ahead, way))) {
                (None, _) => (at, (way + 1) % 4),
                (_, None) => (ahead, way),
                _ => (beside(ahead, way), (way + 3) % 4),
            };
        }
        points
    }
}

fn simplified(ring: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    /// Longer stretches are halved, or a spiral would take quadratic time.
    const LONGEST: usize = 4096;
    let at = |index: usize| ring[index % ring.len()];
    let (mut stretches, mut kept) =
        (Vec::from_iter((!ring.is_empty()).then_some([0, ring.len()])), Vec::new());
    while let Some([start, end]) = stretches.pop() {
        let (from, side) = (at(start), at(end) - at(start));
        let apart = |index: usize| {
            let share = (at(index) - from).dot(side) / side.length_squared().max(f32::MIN_POSITIVE);
            (at(index) - from - side * share.clamp(0.0, 1.0)).length()
        };
        match (start + 1..end)
            .max_by(|&a, &b| apart(a).total_cmp(&apart(b)))
            .filter(|&farthest| apart(farthest) > tolerance)
        {
            Some(farthest) => {
                let middle = if end - start > LONGEST { start.midpoint(end) } else { farthest };
                stretches.extend([[middle, end], [start, middle]]);
            }
            None => kept.push(from),
        }
    }
    // What is too small to lose points and keep an area stays as it is.
    if kept.len() < 3 { ring.to_vec() } else { kept }
}
