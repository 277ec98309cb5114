//! Sweeps and overlaps against soft bodies. They meet faces, links and particles as thick as the particles are.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::{distance, sweep_at_convex};
use rockslide_collide::{Convex, Core};
use rockslide_core::{Aabb, Error, Pose, Position, Vector, tuning};

use super::store::SoftBody;
use super::{SoftBodyId, SoftBodySlot, SoftHit};
use crate::check;
use crate::query::{Cast, Probe, QueryFilter, Region};
use crate::space::Space;
use crate::store::Slot;
use crate::systems::SystemsView;

impl<D: Space> SoftBody<D> {
    /// The corners of each piece of it: its faces or else its links, and its particles.
    fn pieces(&self) -> impl Iterator<Item = [u32; 3]> {
        self.faces().chain((0..self.len() as u32).map(|particle| [particle; 3]))
    }

    /// Whether the middle of a face or link comes within a distance of a point.
    pub fn has_face_within(&self, point: Position<D>, gap: f32) -> bool {
        self.faces().map(|corners| self.piece(corners, point, 0.0)).any(|face| {
            face.core.bounds().grown(gap).overlaps(Aabb::point(Vector::zero()))
                && distance(face, Convex::ball(0.0), Pose::identity()).distance < gap
        })
    }

    /// A piece, measured from a point.
    fn piece(&self, corners: [u32; 3], origin: Position<D>, radius: f32) -> Convex<'static, D> {
        let points @ [a, b, _] = corners.map(|corner| self.positions[corner as usize] - origin);
        Convex {
            core: if corners[1] == corners[2] { Core::Segment([a, b]) } else { Core::Triangle(points) },
            radius,
        }
    }
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// The soft bodies near some bounds that a filter sees, ascending.
    fn soft_bodies_within(
        self,
        bounds: WorldBox<D>,
        filter: &QueryFilter,
    ) -> impl Iterator<Item = (SoftBodySlot, &'a SoftBody<D>)> {
        let (soft, mut slots) = (&self.systems.soft, Vec::new());
        soft.find(bounds, Tiers::ALL, &mut slots);
        Slot::sort(&mut slots);
        slots.retain(|&slot| filter.only.is_none() && filter.sees(&soft.slots.all[slot].props.filter));
        slots.into_iter().map(|slot| (slot, &soft.slots.all[slot]))
    }

    /// The first soft body in the way of a sweep. Ties go to the lower slot.
    pub(super) fn sweep_at_soft_bodies(
        self,
        cast: &Cast<'_, D>,
        filter: &QueryFilter,
    ) -> Result<Option<SoftHit<D>>, Error> {
        let (probe, way, slop) =
            (Probe::new(cast.form, cast.start)?, cast.translation, self.rigid.settings().margins().slop);
        check::length("translation", way, tuning::MAX_CAST)?;
        let (origin, pose) =
            (probe.placement.position, Pose { rotation: probe.placement.rotation, ..Pose::identity() });
        let (path, mut first) = (probe.bounds.union(probe.bounds.moved_outward(way)), None::<SoftHit<D>>);
        for (slot, body) in self.soft_bodies_within(WorldBox::at(origin, path), filter) {
            for corners in body.pieces() {
                let piece = body.piece(corners, origin, body.radius(self.rigid.settings()));
                if piece.core.bounds().grown(piece.radius + slop).overlaps(path)
                    && let Some(hit) = sweep_at_convex(piece, probe.convex, pose, way, slop)
                    && (cast.solid || hit.normal.length_squared() > 0.0)
                    && first.is_none_or(|first| hit.fraction < first.fraction)
                {
                    let gap = |&corner: &u32| {
                        ((body.positions[corner as usize] - origin) - hit.point).length_squared()
                    };
                    first = corners.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).map(|particle| {
                        SoftHit {
                            body: SoftBodyId(self.systems.soft.ids.handle(slot)),
                            particle,
                            fraction: hit.fraction,
                            distance: hit.fraction * way.length(),
                            point: origin.moved(hit.point),
                            normal: hit.normal,
                        }
                    });
                }
            }
        }
        Ok(first)
    }

    /// Adds the soft bodies that a region touches to a list, ascending.
    pub fn soft_overlaps(
        self,
        region: &Region<'_, D>,
        filter: &QueryFilter,
        found: &mut Vec<SoftBodyId>,
    ) -> Result<(), Error> {
        let (probe, slop) = (region.probe()?, self.rigid.settings().margins().slop);
        let (origin, pose) =
            (probe.placement.position, Pose { rotation: probe.placement.rotation, ..Pose::identity() });
        for (slot, body) in self.soft_bodies_within(probe.world_bounds(slop), filter) {
            let mut pieces =
                body.pieces().map(|corners| body.piece(corners, origin, body.radius(self.rigid.settings())));
            if pieces.any(|piece| {
                piece.core.bounds().grown(piece.radius + slop).overlaps(probe.bounds)
                    && distance(piece, probe.convex, pose).distance <= slop
            }) || body.holds_point(origin.moved(pose.apply(probe.convex.core.support(Vector::unit(0)))))
            {
                found.push(SoftBodyId(self.systems.soft.ids.handle(slot)));
            }
        }
        Ok(())
    }
}
