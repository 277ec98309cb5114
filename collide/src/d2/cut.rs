//! Areas below a line, and widths.
//!
//! An area is summed over its outline, as a fan around a point of the line, so the cut itself adds nothing.

use rockslide_core::{D2, Lanes, Vec2, Vector};

use super::Geometry;
use crate::cut::{Facing, crossing, disc_below};
use crate::{Convex, Core, Cut, Geometry as _, Portion};

impl Cut<D2> for Geometry {
    fn below(&self, up: Vec2, height: f32) -> Portion<D2> {
        if let Self::Compound { compound, .. } = self {
            return compound.below(up, height);
        }
        let Some(Convex { core, radius }) = self.convex() else { return Portion::default() };
        let fan = |corners: &[Vec2]| {
            let apex = corners[0] + up * (height - up.dot(corners[0]));
            Fan { up, apex, radius }.around(corners).moved(apex)
        };
        match core {
            Core::Box(half @ Vec2 { x, y }) => fan(&[-half, Vec2::new(x, -y), half, Vec2::new(-x, y)]),
            Core::Points(corners) => fan(corners),
            Core::Segment([from, to]) if (to - from).length_squared() > 1e-30 => fan(&[from, to]),
            _ => {
                let center = core.middle();
                let [volume, moment] = disc_below(radius * radius, height - up.dot(center));
                Portion { volume, moment: up * moment }.moved(center)
            }
        }
    }

    fn silhouette(&self, direction: Vec2) -> f32 {
        if let Self::Compound { compound, .. } = self {
            return compound.silhouette(direction);
        }
        let across = direction.left();
        self.convex().map_or(0.0, |convex| across.dot(convex.support(across) - convex.support(-across)))
    }

    fn frontal_areas(&self) -> [Vec2; 3] {
        if let Self::Compound { compound, .. } = self {
            return compound.frontal_areas();
        }
        let Some(Convex { core, radius }) = self.convex() else { return [Vec2::zero(); 3] };
        let round = Vec2::uniform(std::f32::consts::FRAC_PI_2 * radius);
        let around = |corners: &[Vec2]| {
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            sides.fold(Facing::<D2>::along_axes(round), |sum, (&from, &to)| sum.with((to - from).right()))
        };
        match core {
            Core::Box(Vec2 { x, y }) => Facing::along_axes(round + Vec2::new(y, x) * 2.0),
            Core::Points(corners) => around(corners),
            Core::Segment(ends) => around(&ends),
            _ => Facing::along_axes(round),
        }
        .roots()
    }
}

/// Sums a rounded polygon below the line through `apex`. Points and moments are measured from there.
struct Fan {
    up: Vec2,
    apex: Vec2,
    radius: f32,
}

impl Fan {
    fn around(&self, corners: &[Vec2]) -> Portion<D2> {
        let corner = |index: usize| corners[index % corners.len()];
        let normal = |edge: usize| (corner(edge + 1) - corner(edge)).right().direction_or(self.up);
        (0..corners.len()).fold(Portion::default(), |sum, edge| {
            let (from, to) = (corner(edge) - self.apex, corner(edge + 1) - self.apex);
            if self.radius == 0.0 {
                return sum + self.edge(from, to);
            }
            let (own, next) = (normal(edge), normal(edge + 1));
            // Halving the turn keeps each arc well short of a half circle.
            let middle = (own + next + (next - own).right()).direction_or(own.left());
            let side = self.edge(from + own * self.radius, to + own * self.radius);
            sum + side + self.arc(to, own, middle) + self.arc(to, middle, next)
        })
    }

    fn edge(&self, from: Vec2, to: Vec2) -> Portion<D2> {
        let (start, end) = ((from, self.up.dot(from)), (to, self.up.dot(to)));
        match (start.1 < 0.0, end.1 < 0.0) {
            (true, true) => triangle(from, to),
            (true, false) => triangle(from, crossing(start, end)),
            (false, true) => triangle(crossing(end, start), to),
            (false, false) => Portion::default(),
        }
    }

    /// The arc around a corner, counter-clockwise between two normals.
    fn arc(&self, center: Vec2, from: Vec2, to: Vec2) -> Portion<D2> {
        let level = (-self.up.dot(center) / self.radius).within(-1.0, 1.0);
        let across = self.up.left() * (1.0 - level * level).sqrt();
        let [first, second] = [across, -across].map(|across| {
            let cut = self.up * level + across;
            if from.cross(cut) > 0.0 && cut.cross(to) > 0.0 && cut.dot(from + to) > 0.0 { cut } else { to }
        });
        let stops =
            if first.cross(second) >= 0.0 { [from, first, second, to] } else { [from, second, first, to] };
        stops.windows(2).fold(Portion::default(), |sum, ends| {
            let outward = (ends[0] + ends[1]).direction_or(from);
            if ends[0] == ends[1] || self.up.dot(center + outward * self.radius) >= 0.0 {
                return sum;
            }
            let [volume, moment] = disc_below(self.radius * self.radius, -self.radius * outward.dot(ends[0]));
            let bulge = Portion { volume, moment: outward * -moment }.moved(center);
            sum + bulge + triangle(center + ends[0] * self.radius, center + ends[1] * self.radius)
        })
    }
}

fn triangle(from: Vec2, to: Vec2) -> Portion<D2> {
    Portion::at(0.5 * from.cross(to), (from + to) * (1.0 / 3.0))
}
