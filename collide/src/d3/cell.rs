//! A convex polyhedron that is cut down by planes.

use rockslide_core::{Aabb, D3, Pose, Vec3};

use super::precise::Precise;
use super::{Geometry, Hull, MAX_HULL_VERTICES};
use crate::Geometry as _;
use crate::fracture::{HalfSpace, Polytope};

const NONE: u32 = u32::MAX;

/// Its corners, and the faces around it.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(super) points: Vec<Precise>,
    /// The corners of all faces, each counter-clockwise from outside.
    rings: Vec<u32>,
    /// Where the corners of each face end, and whether a cut made it.
    faces: Vec<(u32, bool)>,
    /// Scratch, by corner: its height over a cut, and its next number.
    marks: Vec<(f64, u32)>,
    /// Scratch: the edges that a cut crosses, each with the corner that it makes there.
    crossings: Vec<([u32; 2], u32)>,
    /// Scratch: the sides of the face that a cut makes.
    rim: Vec<[u32; 2]>,
}

impl HalfSpace {
    #[inline]
    pub(super) fn height(&self, point: Precise) -> f64 {
        Precise(self.normal).dot(point) - self.offset
    }
}

impl Cell {
    fn faces(&self) -> impl Iterator<Item = (&[u32], bool)> {
        let starts = [0].into_iter().chain(self.faces.iter().map(|face| face.0));
        starts
            .zip(&self.faces)
            .map(|(start, &(end, is_new))| (&self.rings[start as usize..end as usize], is_new))
    }

    fn of_hull(hull: &Hull, pose: Pose<D3>) -> Self {
        let mut cell = Self {
            points: hull.vertices().iter().map(|&at| Precise::new(pose.apply(at))).collect(),
            ..Self::default()
        };
        for face in hull.faces() {
            cell.rings.extend(face.iter().copied().map(u32::from));
            cell.faces.push((cell.rings.len() as u32, false));
        }
        cell
    }

    /// The corner where an edge crosses the cut, which the faces on both sides of it share; none if the edge starts on it.
    #[inline(always)]
    fn crossing(&mut self, edge: [u32; 2], snap: f64) -> Option<u32> {
        let (inside, outside) = (edge[0] as usize, edge[1] as usize);
        let (depth, rise) = (self.marks[inside].0, self.marks[outside].0);
        if depth >= -snap {
            return None;
        }
        // A search that goes to the end has no branch to mispredict.
        let known = self.crossings.iter().fold(NONE, |found, own| if own.0 == edge { own.1 } else { found });
        if known != NONE {
            return Some(known);
        }
        let (from, to, corner) = (self.points[inside], self.points[outside], self.points.len() as u32);
        self.points.push(from + (to - from) * (depth / (depth - rise)));
        self.crossings.push((edge, corner));
        Some(corner)
    }

    /// Appends what is left of a face, and notes the side that it gains. The corners that go are one run of it.
    fn clip_face(&mut self, start: usize, len: usize, snap: f64) {
        let wrapped = |place: usize| start + if place < len { place } else { place - len };
        let is_out = |place: usize| self.marks[self.rings[place] as usize].0 > snap;
        let (mut was_out, mut first, mut kept) = (is_out(start + len - 1), 0, 0);
        for place in 0..len {
            let goes = is_out(start + place);
            first = if was_out & !goes { place } else { first };
            (kept, was_out) = (kept + usize::from(!goes), goes);
        }
        if kept == 0 {
            return;
        }
        let last = first + kept - 1;
        let at = |place: usize| self.rings[wrapped(place)];
        let edges = [[at(first), at(first + len - 1)], [at(last), at(last + 1)]];
        let (entry, exit) = if kept < len {
            (self.crossing(edges[0], snap), self.crossing(edges[1], snap))
        } else {
            (None, None)
        };
        self.rings.extend(entry);
        (first..=last).for_each(|place| self.rings.push(self.rings[wrapped(place)]));
        self.rings.extend(exit);
        let gap = [entry.unwrap_or(edges[0][0]), exit.unwrap_or(edges[1][0])];
        self.rim.extend((kept < len && gap[0] != gap[1]).then_some(gap));
    }

    /// Drops the corners that no face has.
    fn renumber(&mut self) {
        self.marks.resize(self.points.len(), (0.0, NONE));
        self.rings.iter().for_each(|&corner| self.marks[corner as usize].1 = 0);
        let mut len = 0;
        for (place, (_, number)) in self.marks.iter_mut().enumerate() {
            self.points[len] = self.points[place];
            len += usize::from(std::mem::replace(number, len as u32) == 0);
        }
        self.points.truncate(len);
        self.rings.iter_mut().for_each(|corner| *corner = self.marks[*corner as usize].1);
    }

    pub(super) fn of_bounds(bounds: Aabb<D3>) -> Self {
        let mut cell = Self::of_hull(&super::polytope::CUBE, Pose::identity());
        let side =
            |own: f64, axis: usize| Precise::new(if own > 0.0 { bounds.max } else { bounds.min }).0[axis];
        cell.points
            .iter_mut()
            .for_each(|point| *point = Precise([0, 1, 2].map(|axis| side(point.0[axis], axis))));
        cell
    }

    /// [`Polytope::clip`].
    pub(super) fn cut(&mut self, keep: HalfSpace, snap: f64) -> bool {
        if !self.points.iter().fold(false, |is_cut, &point| is_cut | (keep.height(point) > snap)) {
            return false;
        }
        self.marks.clear();
        self.marks.extend(self.points.iter().map(|&point| (keep.height(point), NONE)));
        let (old_rings, old_faces, mut start) = (self.rings.len(), self.faces.len(), 0);
        self.crossings.clear();
        self.rim.clear();
        if self.marks.iter().any(|mark| mark.0 < -snap) {
            for face in 0..old_faces {
                let ((end, is_new), first) = (self.faces[face], self.rings.len());
                self.clip_face(start, end as usize - start, snap);
                self.end_face(first, old_rings, is_new);
                start = end as usize;
            }
            let (first, mut next) = (self.rings.len(), self.rim.first().map(|side| side[0]));
            while let Some(place) = self.rim.iter().position(|side| Some(side[0]) == next) {
                let [from, to] = self.rim.swap_remove(place);
                self.rings.push(from);
                next = Some(to);
            }
            self.end_face(first, old_rings, true);
        }
        self.rings.drain(..old_rings);
        self.faces.drain(..old_faces);
        self.renumber();
        true
    }

    fn end_face(&mut self, first: usize, old_rings: usize, is_new: bool) {
        match self.rings.len() - first {
            ..3 => self.rings.truncate(first),
            _ => self.faces.push(((self.rings.len() - old_rings) as u32, is_new)),
        }
    }
}

#[cfg(feature = "d3")]
impl Polytope<D3> for Cell {
    fn of(geometry: &Geometry, pose: Pose<D3>) -> Self {
        match *geometry {
            Geometry::Hull(ref hull) => Self::of_hull(hull, pose),
            Geometry::Cuboid { half_extents } => {
                let mut cell = Self::of_bounds(Aabb { min: -half_extents, max: half_extents });
                cell.points.iter_mut().for_each(|point| *point = Precise::new(pose.apply(point.rounded())));
                cell
            }
            _ => {
                let mut points = Vec::new();
                geometry.visit_triangles(&mut |corners| points.extend(corners));
                Hull::new(&points).map(|hull| Self::of_hull(&hull, pose)).unwrap_or_default()
            }
        }
    }

    fn of_box(bounds: Aabb<D3>) -> Self {
        Self::of_bounds(bounds)
    }

    fn assign(&mut self, other: &Self) {
        self.points.clone_from(&other.points);
        self.rings.clone_from(&other.rings);
        self.faces.clone_from(&other.faces);
    }

    fn clip(&mut self, keep: HalfSpace, snap: f64) -> bool {
        self.cut(keep, snap)
    }

    fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.rounded())
    }

    fn visit_faces(&self, visit: &mut dyn FnMut(&mut dyn Iterator<Item = Vec3>, bool)) {
        for (ring, is_new) in self.faces() {
            visit(&mut ring.iter().map(|&corner| self.points[corner as usize].rounded()), is_new);
        }
    }

    fn geometry(&self, origin: Vec3) -> Option<Geometry> {
        let points = || self.points.iter().map(|&point| (point - Precise::new(origin)).rounded());
        let exact = || {
            let corners: Vec<u8> = self.rings.iter().map(|&corner| corner as u8).collect();
            let starts = [0].into_iter().chain(self.faces.iter().map(|face| face.0));
            let faces: Vec<_> = starts
                .zip(&self.faces)
                .map(|(start, face)| &corners[start as usize..face.0 as usize])
                .collect();
            Hull::exact(points().collect(), &faces).filter(|hull| hull.mass.volume > 0.0)
        };
        let hull = (self.points.len() <= MAX_HULL_VERTICES).then(exact).flatten();
        Some(Geometry::Hull(hull.or_else(|| Hull::new(&points().collect::<Vec<_>>()).ok())?.into()))
    }
}
