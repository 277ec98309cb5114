//! Finding the planes along which a surface may push a shape.

use rockslide_core::tuning::MAX_MANIFOLDS;
use rockslide_core::{Aabb, D3, ShellSort, Vector};

use super::exposure::Neighbours;
use super::face::{Face, Tolerance};
use super::shape::{Approach, Corner, Shape};
use super::{Triangle, Vec3};

/// A triangle pushes a shape whose centre is behind it only along a normal with this much of its front in it.
const MIN_FRONT: f32 = 0.02;
/// Any other shape may catch on a border from a little behind, down to this cosine with the front.
const MAX_BACK: f32 = -0.7;
/// A shape whose centre is behind the surface is pushed out to the front while this share of what lies ahead
/// of its centre still shows.
const SHOWING: f32 = 0.5;
/// How many slops a shape is lifted, both to the front and toward its centre, to end a resting overlap.
/// The least that works keeps the normal truest.
const LIFTS: [f32; 4] = [0.05, 0.2, 0.6, 1.8];
/// The id of a point that no corner of the shape makes. Corners have lower ones.
const EDGE_ID: u8 = 64;
/// Each triangle is compared with each support, and a shape that fits a bowl has a support on every triangle.
/// So no more than this many are kept, which is still many times what the manifolds can hold.
const MAX_SUPPORTS: usize = 16 * MAX_MANIFOLDS;

/// A plane that rests on a triangle, and the point where the shape meets it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub normal: Vec3,
    pub separation: f32,
    /// Midway between the surfaces.
    pub point: Vec3,
    pub id: u8,
    /// The index of its triangle among the faces.
    pub face: u32,
    /// The height of the plane along the normal, with the tolerance added.
    ceiling: f32,
}

impl Support {
    #[inline(always)]
    pub fn new(approach: Approach, id: u8, index: usize, face: &Face, tolerance: &Tolerance) -> Self {
        let Approach { normal, separation, point } = approach;
        let ceiling = face.top(normal) + tolerance.along(normal);
        Self {
            normal,
            separation,
            point: point + normal * (0.5 * separation),
            id,
            face: index as u32,
            ceiling,
        }
    }

    /// The front of a triangle against the shape's lowest point.
    #[inline(always)]
    fn of_front((lowest, id): Corner, index: usize, face: &Face, tolerance: &Tolerance) -> Self {
        let (normal, separation) = (face.front, face.height(lowest));
        let approach = Approach { normal, separation, point: lowest - normal * separation };
        Self::new(approach, id, index, face, tolerance)
    }

    /// An approach, if the surface really has its normal: on a face, a ridge, a peak or an open border.
    #[inline(always)]
    fn of_approach<S: Shape>(
        approach: Approach,
        index: usize,
        shape: &S,
        (faces, neighbours): (&[Face], &mut Neighbours),
        bounds: Aabb<D3>,
        tolerance: &Tolerance,
    ) -> Option<Self> {
        let face = &faces[index];
        let sound = if approach.normal == face.front {
            face.faces_shape
                && face.height(shape.lowest(face.front).0) >= approach.separation - tolerance.slop
        } else {
            approach.normal.dot(face.front) > if face.faces_shape { MAX_BACK } else { MIN_FRONT }
                && bounds.grown(tolerance.reach).contains(Aabb::point(approach.point))
                && neighbours.is_exposed(face, approach, faces, S::SHARP, tolerance)
        };
        sound.then(|| Self::new(approach, EDGE_ID, index, face, tolerance))
    }

    /// Its point on the surface.
    #[inline(always)]
    pub fn foot(&self) -> Vec3 {
        self.point - self.normal * (0.5 * self.separation)
    }

    /// Whether the triangle is wholly beneath the plane, so that a shape that clears the plane clears it too.
    #[inline(always)]
    pub fn covers(&self, face: &Face) -> bool {
        face.top(self.normal) <= self.ceiling
    }
}

#[derive(Debug, Default)]
pub(super) struct Supports {
    /// The supports that are needed.
    pub chosen: Vec<Support>,
    /// Sound supports that a chosen one covers.
    pub spare: Vec<Support>,
    offers: Vec<Support>,
    /// The first offers that are shallow enough to settle the triangles that they cover.
    sure: Vec<Support>,
    approaches: Vec<(usize, Approach)>,
    neighbours: Neighbours,
}

impl Supports {
    /// Finds the supports, the cheap and certain kinds first, and drops the faces that are out of reach.
    /// `bounds` is where the list of faces is complete.
    #[inline]
    pub fn find<S: Shape>(
        &mut self,
        shape: &S,
        faces: &mut Vec<Face>,
        bounds: Aabb<D3>,
        tolerance: &Tolerance,
    ) {
        self.chosen.clear();
        self.spare.clear();
        self.offer_fronts(shape, faces, tolerance);
        self.choose(faces, true);
        if self.offer_edges(shape, faces, bounds, tolerance) {
            self.choose(faces, true);
            for slops in LIFTS.into_iter().filter(|_| S::SHARP) {
                self.offer_lifted_edges(shape, slops * tolerance.slop, faces, bounds, tolerance);
                self.choose(faces, false);
            }
            self.free_from_overlap(shape, faces, tolerance);
        }
        if self.chosen.is_empty() {
            self.lift_from_behind(shape, faces, tolerance);
        }
    }

    /// Offers each triangle that the shape's lowest point is over.
    #[inline(always)]
    fn offer_fronts(&mut self, shape: &impl Shape, faces: &mut Vec<Face>, tolerance: &Tolerance) {
        let mut index = 0;
        while let Some(face) = faces.get_mut(index) {
            let lowest = shape.lowest(face.front);
            let separation = face.height(lowest.0);
            face.faces_shape = face.height(shape.center()) >= -tolerance.along(face.front);
            if separation > tolerance.speculative
                || (!face.faces_shape && face.height(shape.lowest(-face.front).0) < -tolerance.grace)
            {
                faces.swap_remove(index);
                continue;
            }
            if face.faces_shape
                && separation >= -shape.sure_depth(tolerance)
                && face.holds(lowest.0, tolerance.reach)
            {
                self.offers.push(Support::of_front(lowest, index, face, tolerance));
                (face.settled, face.distance) = (true, Some(separation));
            }
            index += 1;
        }
    }

    /// Takes the offers that nothing covers. The shallowest goes first, as it is the shortest way out.
    #[inline(always)]
    fn choose(&mut self, faces: &mut [Face], may_replace: bool) {
        if self.offers.is_empty() {
            return;
        }
        self.offers.shell_sort_by(|a, b| b.separation.total_cmp(&a.separation).then(a.face.cmp(&b.face)));
        for offer in self.offers.drain(..) {
            let face = &faces[offer.face as usize];
            let replaces = |old: &Support| may_replace && offer.covers(&faces[old.face as usize]);
            let beats =
                |old: &Support| old.covers(face) && (old.separation >= offer.separation || !replaces(old));
            if self.chosen.iter().any(beats) {
                self.spare.extend(may_replace.then_some(offer));
            } else {
                if !self.chosen.is_empty() {
                    self.spare.extend(self.chosen.extract_if(.., |old| replaces(old)));
                }
                if self.chosen.len() == MAX_SUPPORTS {
                    // The shallowest hide false ways out, and the deepest become the manifolds.
                    self.spare.push(self.chosen.remove(MAX_SUPPORTS / 2));
                }
                self.chosen.push(offer);
            }
        }
        for support in &self.chosen {
            faces.iter_mut().for_each(|face| face.settled |= support.covers(face));
        }
    }

    /// Measures the triangles that are not settled, offers their sound approaches, and says whether any is in reach.
    #[inline(always)]
    fn offer_edges<S: Shape>(
        &mut self,
        shape: &S,
        faces: &mut [Face],
        bounds: Aabb<D3>,
        tolerance: &Tolerance,
    ) -> bool {
        self.approaches.clear();
        self.sure.clear();
        self.neighbours.reset();
        for index in 0..faces.len() {
            let face = &faces[index];
            if face.settled || self.sure.iter().any(|offer| offer.covers(face)) {
                continue;
            }
            if let Some(approach) = shape.approach(face, tolerance) {
                let surface = (&*faces, &mut self.neighbours);
                let offer = Support::of_approach(approach, index, shape, surface, bounds, tolerance);
                // Under a deep offer, a triangle may still know a shorter way out.
                if approach.separation >= -shape.sure_depth(tolerance) && self.sure.len() < MAX_SUPPORTS {
                    self.sure.extend(offer);
                }
                self.offers.extend(offer);
                self.approaches.push((index, approach));
                faces[index].distance = Some(approach.separation);
            }
        }
        !self.approaches.is_empty()
    }

    /// Where a sharp shape has sunk into a ridge at a seam, each triangle's shortest way out is into the next.
    /// Lifted clear, the shape is nearest to the ridge itself, so the unsettled triangles are measured that way.
    fn offer_lifted_edges(
        &mut self,
        shape: &impl Shape,
        height: f32,
        faces: &[Face],
        bounds: Aabb<D3>,
        tolerance: &Tolerance,
    ) {
        self.approaches.retain(|&(index, _)| faces[index].faces_shape && !faces[index].settled);
        if self.approaches.iter().all(|(_, approach)| approach.separation > 0.0) {
            return;
        }
        for &(index, approach) in &self.approaches {
            let face = &faces[index];
            let inward = (shape.center() - approach.point).direction_or(face.front);
            let lift = (face.front + inward) * height;
            let lowered = Face { triangle: Triangle(face.triangle.0.map(|corner| corner - lift)), ..*face };
            if let Some(Approach { normal, separation, point }) = shape.approach(&lowered, tolerance) {
                let approach =
                    Approach { normal, separation: separation - normal.dot(lift), point: point + lift };
                let surface = (faces, &mut self.neighbours);
                self.offers.extend(Support::of_approach(approach, index, shape, surface, bounds, tolerance));
            }
        }
    }

    /// Pushes along their fronts the triangles that overlap the shape, yet that no support accounts for.
    fn free_from_overlap<S: Shape>(&mut self, shape: &S, faces: &mut [Face], tolerance: &Tolerance) {
        let is_open = |face: &Face| face.faces_shape && !face.settled;
        let depth = shape.sure_depth(tolerance);
        let is_stuck =
            |face: &Face| is_open(face) && face.distance.is_some_and(|distance| distance <= -depth);
        let any_stuck = faces.iter().any(is_stuck);
        if !any_stuck && !S::SHARP {
            return;
        }
        // A corner that has sunk into a floor passes just under the foot of a wall, hence the slop.
        for (index, face) in faces.iter().enumerate() {
            if is_open(face) && (any_stuck || face.distance.is_some()) {
                let lowest = shape.lowest(face.front);
                let is_near = |distance| face.height(lowest.0) >= distance - tolerance.slop;
                if (any_stuck || face.distance.is_some_and(is_near))
                    && face.holds(lowest.0, tolerance.slop + tolerance.reach)
                {
                    self.offers.push(Support::of_front(lowest, index, face, tolerance));
                }
            }
        }
        self.choose(faces, false);
        for &(index, approach) in self.approaches.iter().filter(|(index, _)| is_stuck(&faces[*index])) {
            let face = &faces[index];
            let approach = Approach { normal: face.front, ..approach };
            self.offers.push(Support::new(approach, EDGE_ID, index, face, tolerance));
        }
        self.choose(faces, false);
    }

    /// Rescues a shape that has been pressed in past its centre.
    fn lift_from_behind(&mut self, shape: &impl Shape, faces: &[Face], tolerance: &Tolerance) {
        let center = shape.center();
        let lifts = faces.iter().enumerate().filter(|(_, face)| {
            let ahead = || shape.lowest(-face.front).0;
            !face.faces_shape
                && face.holds(center, tolerance.reach)
                && (face.height(center) >= -tolerance.grace
                    || face.height(ahead()) >= SHOWING * face.front.dot(ahead() - center))
        });
        let lifts =
            lifts.map(|(index, face)| Support::of_front(shape.lowest(face.front), index, face, tolerance));
        self.chosen.extend(lifts.max_by(|a, b| a.separation.total_cmp(&b.separation)));
    }
}
