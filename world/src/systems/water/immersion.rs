//! How much of a shape is in a box of water.

use rockslide_collide::{Class, Cut, Geometry, Portion};
use rockslide_core::{Lanes, Pose, Position, Rotation, Vector};

use super::WaterVolume;
use crate::rigid::{Collider, Rigid, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;

/// The part of a shape that is in the water.
pub(super) struct Immersion<D: Space> {
    pub volume: f32,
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
    !props.has(ShapeProps::<D>::SENSOR) && water.layers >> props.filter.layer & 1 != 0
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
    ) -> Option<Immersion<D>> {
        if collider.class != Class::Convex {
            return None;
        }
        let (geometry, pose) = (&collider.geometry, collider.posed(Pose { rotation, ..Pose::identity() }));
        let [lower, upper] = self.faces_from(position.moved(pose.position));
        let turn = self.rotation.inverse() * pose.rotation;
        let bounds = geometry.bounds(turn);
        if (bounds.min - upper).upper(lower - bounds.max).greatest() >= 0.0 {
            return None;
        }
        let whole = geometry.mass_properties();
        let (mut volume, mut centroid) = (whole.volume, whole.center);
        for axis in 0..D::AXES {
            let cuts_top = upper.axis(axis) < bounds.max.axis(axis);
            let cuts_bottom = lower.axis(axis) > bounds.min.axis(axis);
            if !(cuts_top || cuts_bottom) {
                continue;
            }
            let up = turn.unrotate(Vector::unit(axis));
            let slab: Portion<D> = match (cuts_top, cuts_bottom) {
                (true, true) => geometry.below(up, upper.axis(axis)) - geometry.below(up, lower.axis(axis)),
                (true, false) => geometry.below(up, upper.axis(axis)),
                _ => geometry.below(-up, -lower.axis(axis)),
            };
            if slab.volume <= 1e-30 || whole.volume == 0.0 {
                return None;
            }
            volume *= (slab.volume / whole.volume).at_most(1.0);
            centroid += slab.moment * (1.0 / slab.volume) - whole.center;
        }
        // The centroid of a sliver is mostly rounding.
        let centroid = turn.rotate(centroid).upper(bounds.min.upper(lower)).lower(bounds.max.lower(upper));
        let (core, local) = (geometry.extent().core, turn.unrotate(centroid));
        (volume > 0.0).then(|| Immersion {
            rotation: pose.rotation,
            spread: (core.max - local).times(local - core.min).upper(Vector::zero()) * (1.0 / 3.0),
            volume,
            centroid: pose.position + self.rotation.rotate(centroid),
            depth: (upper - centroid).lower(centroid - lower).least(),
        })
    }
}
