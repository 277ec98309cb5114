//! How much of a shape is in a box of water.

use rockslide_collide::{Cut, Geometry, Portion};
use rockslide_core::{Lanes, Pose, Position, Rotation, Vector};

use super::WaterVolume;
use super::waves::{Moment, Swell};
use crate::rigid::{Collider, Rigid};
use crate::space::Space;
use crate::store::ShapeSlot;

/// The part of a shape that is in the water.
pub(super) struct Immersion<D: Space> {
    pub volume: f32,
    /// That as a share of the shape's, which is exactly one if all of it is under.
    pub share: f32,
    /// The [`Cut::frontal_areas`] of the whole shape.
    pub areas: [D::Vector<f32>; 3],
    pub swell: Swell<D>,
    /// From the body's origin to the part's centroid, in world axes.
    pub centroid: D::Vector<f32>,
    /// How far the centroid is from the nearest face of the water.
    pub depth: f32,
    /// The shape's orientation in the world.
    pub rotation: D::Rotation<f32>,
    /// About the variance of the waterline along each of the shape's axes. A rounded surface adds none,
    /// since turning it changes nothing.
    pub spread: D::Vector<f32>,
}

/// Whether a shape is one that this water acts on.
#[inline]
pub(super) fn feels<D: Space>(rigid: &Rigid<D>, shape: ShapeSlot, water: &WaterVolume<D>) -> bool {
    let props = rigid.shape_props(shape);
    props.is_solid() && water.layers >> props.filter.layer & 1 != 0
}

impl<D: Space> WaterVolume<D> {
    /// The wet part of a shape whose body has this pose.
    ///
    /// The cut between each pair of opposite faces is exact. At an edge of the box their shares are
    /// multiplied, so boxes that lie side by side add up to the one that they tile.
    pub(super) fn immerse(
        &self,
        collider: &Collider<D>,
        position: Position<D>,
        rotation: D::Rotation<f32>,
        moment: Moment,
    ) -> Option<Immersion<D>> {
        if !collider.class.is_solid() {
            return None;
        }
        let (geometry, pose) = (&collider.geometry, collider.posed(Pose { rotation, ..Pose::identity() }));
        let origin = position.moved(pose.position);
        let [lower, mut upper] = self.faces_from(origin);
        let turn = self.rotation.inverse() * pose.rotation;
        let bounds = geometry.bounds(turn);

        // Over one shape, the waves are a tilted plane.
        let reach = |direction| self.rotation.unrotate(direction).magnitudes().dot(bounds.half_extents());
        let swell = self.swell(origin.moved(self.rotation.rotate(bounds.center())), moment, reach);
        let (slope, vertical) = (self.rotation.unrotate(swell.slope), D::Vector::<f32>::unit(1));
        let tilt = vertical * slope.magnitudes().dot(bounds.half_extents());
        upper += vertical * swell.rise;
        if (bounds.min - upper - tilt).upper(lower - bounds.max).greatest() >= 0.0 {
            return None;
        }

        let whole = geometry.mass_properties();
        let (mut share, mut centroid) = (1.0, whole.center);
        for axis in 0..D::AXES {
            let cuts_top = (upper - tilt).axis(axis) < bounds.max.axis(axis);
            let cuts_bottom = lower.axis(axis) > bounds.min.axis(axis);
            if !(cuts_top || cuts_bottom) {
                continue;
            }
            let up = turn.unrotate(Vector::unit(axis));
            let under_top = || match axis {
                1 if self.wave_count > 0 => {
                    let normal = (vertical - slope).direction_or(vertical);
                    geometry.below(
                        turn.unrotate(normal),
                        (upper.axis(1) - slope.dot(bounds.center())) * normal.axis(1),
                    )
                }
                _ => geometry.below(up, upper.axis(axis)),
            };
            let slab: Portion<D> = match (cuts_top, cuts_bottom) {
                (true, true) => under_top() - geometry.below(up, lower.axis(axis)),
                (true, false) => under_top(),
                _ => geometry.below(-up, -lower.axis(axis)),
            };
            if whole.volume == 0.0 {
                let within = upper.lower(bounds.max) - lower.upper(bounds.min);
                share *= (within.axis(axis) * (bounds.max - bounds.min).axis(axis).inverse_or_zero())
                    .within(0.0, 1.0);
            } else if slab.volume > 1e-30 {
                share *= (slab.volume / whole.volume).at_most(1.0);
                centroid += slab.moment * (1.0 / slab.volume) - whole.center;
            } else {
                return None;
            }
        }

        // The centroid of a sliver is mostly rounding.
        let centroid =
            turn.rotate(centroid).upper(bounds.min.upper(lower)).lower(bounds.max.lower(upper + tilt));
        upper += vertical * slope.dot(centroid - bounds.center());
        let (core, local) = (geometry.extent().core, turn.unrotate(centroid));
        (share > 0.0).then(|| Immersion {
            share,
            swell,
            areas: geometry.frontal_areas(),
            rotation: pose.rotation,
            spread: (core.max - local).times(local - core.min).upper(Vector::zero()) * (1.0 / 3.0),
            volume: whole.volume * share,
            centroid: pose.position + self.rotation.rotate(centroid),
            depth: (upper - centroid).lower(centroid - lower).least(),
        })
    }
}
