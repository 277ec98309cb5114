//! Any convex geometry, by the feature that it turns in a direction.

use std::f32::consts::FRAC_1_SQRT_2;

use rockslide_core::{D3, Lanes, Vec3, Vector, Wide};

use super::feature::{Feature, Frame};
use crate::d3::polytope::{Plane, Polytope};
use crate::d3::{Base, Smooth};
use crate::{Margins, Taper};

/// A cap whose rim is level to within this many slops keeps its corners where they are on the cylinder.
const LEVEL_CAP_SLOPS: f32 = 0.2;

/// A sphere, capsule or cylinder: a disc, swept along the y axis and grown by a rounding.
#[derive(Clone, Copy)]
pub(super) struct Rod {
    pub half_length: f32,
    /// Zero unless it is a cylinder.
    pub disc: f32,
    /// Zero if it is a cylinder.
    pub rounding: f32,
}

impl Rod {
    #[inline(always)]
    pub fn radius(self) -> f32 {
        self.disc + self.rounding
    }

    #[inline(always)]
    pub fn inner_radius(self) -> f32 {
        self.disc.at_most(self.half_length) + self.rounding
    }

    /// How far it reaches from its centre along a unit direction, with its own axis along `axis`.
    #[inline(always)]
    pub fn reach<L: Lanes>(self, axis: Vec3, direction: Vec3<L>) -> L {
        let axis = Vec3::<L>::broadcast(axis);
        let reach = axis.dot(direction).abs() * L::splat(self.half_length) + L::splat(self.rounding);
        if self.disc > 0.0 { reach + axis.cross(direction).length() * L::splat(self.disc) } else { reach }
    }

    fn turn(self, frame: &Frame, direction: Vec3, names: u8, margins: Margins, feature: &mut Feature) {
        let (axes, local) = (frame.axes, frame.axes.apply_transposed(direction));
        let (end, level) = (axes.y * self.half_length, Vec3::new(local.x, 0.0, local.z));
        (feature.plane, feature.rounding, feature.rod) = (None, self.rounding, None);
        if self.disc == 0.0 || local.y.abs() < FRAC_1_SQRT_2 {
            let middle = frame.apply(level.direction_or(Vec3::zero()) * self.disc);
            feature.rod = (self.half_length > 0.0).then_some((axes.y, self.radius()));
            let ends = [(middle - end, names), (middle + end, names + 1)];
            return feature.outline.reset(ends.into_iter().take(if self.half_length > 0.0 { 2 } else { 1 }));
        }
        // The cap is an octagon with a corner at the leading point of the rim, so the rim rolls as a circle.
        let (normal, center) =
            if local.y < 0.0 { (-axes.y, frame.origin - end) } else { (axes.y, frame.origin + end) };
        let leading = level * self.disc + Vec3::unit(0) * (LEVEL_CAP_SLOPS * margins.slop);
        let first = axes.apply(leading.direction_or(Vec3::unit(0))) * self.disc;
        let second = normal.cross(first);
        let half = [first, (first + second) * FRAC_1_SQRT_2, second, (second - first) * FRAC_1_SQRT_2];
        let spokes = half.into_iter().chain(half.map(|spoke| -spoke));
        // The leading corner is also an end of the line along the side, and keeps that name.
        let name = |index: u8| names + if index == 0 { u8::from(local.y >= 0.0) } else { index + 1 };
        feature.outline.reset(spokes.zip(0..8).map(|(spoke, index)| (center + spoke, name(index))));
        feature.plane = Some(Plane { normal, offset: normal.dot(center) });
    }
}

/// A convex geometry or a half-space, in its own frame.
#[derive(Clone, Copy)]
pub(super) enum Solid<'a> {
    HalfSpace(Vec3),
    Polytope(Polytope<'a>),
    Rod(Rod),
    Smooth(&'a Smooth),
}

impl Solid<'_> {
    /// Sets `feature` to the face, line or point that the solid, lying in `frame`, turns along `direction`.
    pub fn turn(&self, frame: &Frame, direction: Vec3, names: u8, margins: Margins, feature: &mut Feature) {
        match self {
            Self::HalfSpace(normal) => {
                let normal = frame.axes.apply(*normal);
                feature.outline.reset(std::iter::empty());
                (feature.plane, feature.rounding) =
                    (Some(Plane { normal, offset: normal.dot(frame.origin) }), 0.0);
            }
            Self::Polytope(polytope) => {
                let local = frame.axes.apply_transposed(direction);
                let faces = polytope.topology.vertex_faces.get(polytope.support::<f32>(local).1);
                feature.set_face(polytope, polytope.facing(faces, local).1, frame, names);
            }
            Self::Rod(rod) => rod.turn(frame, direction, names, margins, feature),
            Self::Smooth(smooth) => {
                match smooth.base() {
                    Base::Taper(taper) => turn_taper(taper, frame, direction, names, feature),
                    _ => {
                        _ = smooth.with_polytope(|own| {
                            Solid::Polytope(own).turn(frame, direction, names, margins, feature)
                        })
                    }
                }
                feature.rounding = smooth.radius();
            }
        }
    }
}

fn turn_taper(taper: &Taper<D3>, frame: &Frame, direction: Vec3, names: u8, feature: &mut Feature) {
    let (mut corners, mut len) = ([(Vec3::zero(), 0); 8], 0);
    let cap = taper.feature(frame.axes.apply_transposed(direction), &mut |corner, name| {
        (corners[len], len) = ((frame.apply(corner), names + name), len + 1);
    });
    feature.outline.reset(corners[..len].iter().copied());
    feature.plane = cap
        .map(|normal| frame.axes.apply(normal))
        .map(|normal| Plane { normal, offset: normal.dot(corners[0].0) });
    feature.rod = (len == 2).then(|| {
        ((corners[1].0 - corners[0].0).direction_or(frame.axes.y), taper.radii[0].at_least(taper.radii[1]))
    });
}

impl Smooth {
    /// How far it reaches from its origin along a unit direction of its own frame, in each lane.
    #[inline(always)]
    pub(super) fn reach<L: Lanes>(&self, direction: Vec3<L>) -> L {
        let farthest = |most: L, &vertex: &Vec3| most.at_least(direction.dot(Vec3::<L>::broadcast(vertex)));
        L::splat(self.radius())
            + match self.base() {
                Base::Cuboid(half_extents) => direction.magnitudes().dot(Vec3::<L>::broadcast(*half_extents)),
                Base::Hull(hull) => hull.vertices().iter().fold(L::splat(f32::MIN), farthest),
                Base::Taper(taper) => taper.reach(direction),
                Base::Terrain => L::ZERO,
            }
    }
}
