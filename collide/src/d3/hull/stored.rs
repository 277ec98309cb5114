//! Storing a hull as its faces, since wrapping its vertices again need not give the same ones.

use rockslide_core::{Columns, Error, Stored, Vec3, Vector};

use super::{Hull, MAX_HULL_FACES, MAX_HULL_VERTICES, check_coordinates, sides};

/// How far a face's vertex may lie beneath its plane, as a share of the hull's outer radius.
const MAX_DENT: f32 = 1e-2;

impl Hull {
    /// The hull with just these vertices and faces, if they are in range, closed and convex.
    pub fn exact(vertices: Box<[Vec3]>, faces: &[impl AsRef<[u8]>]) -> Option<Self> {
        (check_coordinates(&vertices).is_ok() && is_closed(vertices.len(), faces))
            .then(|| Self::from_faces(vertices, faces))
            .filter(Self::is_convex)
    }
}

impl Stored for Hull {
    fn store(&self, out: &mut Columns) {
        if out.is_tracing() {
            return out.put("hash", &self.hash);
        }
        out.put("vertices", &self.vertices);
        out.put("faces", &self.faces().map(<[u8]>::to_vec).collect::<Vec<_>>());
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (vertices, faces): (Box<[Vec3]>, Vec<Vec<u8>>) = (input.take("vertices")?, input.take("faces")?);
        Self::exact(vertices, &faces).ok_or_else(|| input.fault("is not a closed, convex hull"))
    }
}

/// Whether the faces join up as those of a ball do: each edge once each way, and Euler's formula.
fn is_closed(vertices: usize, faces: &[impl AsRef<[u8]>]) -> bool {
    if !(4..=MAX_HULL_VERTICES).contains(&vertices) || faces.len() > MAX_HULL_FACES {
        return false;
    }
    let mut heads = [0u64; MAX_HULL_VERTICES];
    for ring in faces.iter().map(AsRef::as_ref) {
        if ring.len() < 3 || ring.iter().any(|&vertex| usize::from(vertex) >= vertices) {
            return false;
        }
        let mut seen = 0u64;
        for [from, to] in sides(ring) {
            if (seen | heads[usize::from(from)]) >> to & 1 != 0 {
                return false;
            }
            seen |= 1 << to;
            heads[usize::from(from)] |= 1 << to;
        }
    }
    let is_paired = |from: usize| {
        super::super::polytope::members(heads[from].into()).all(|to| heads[to] >> from & 1 == 1)
    };
    let edges = faces.iter().map(|ring| ring.as_ref().len()).sum::<usize>() / 2;
    (0..vertices).all(|from| heads[from] != 0 && is_paired(from)) && vertices + faces.len() == edges + 2
}

impl Hull {
    fn is_convex(&self) -> bool {
        let (bounds, radius) = (self.extent.core, self.extent.outer_radius);
        let rounding = bounds.min.magnitudes().upper(bounds.max.magnitudes()).greatest() * 8.0 * f32::EPSILON;
        let is_flat = self.faces().zip(&self.planes).all(|(ring, plane)| {
            let depth = |&vertex: &u8| plane.offset - plane.normal.dot(self.vertices[usize::from(vertex)]);
            plane.normal.length() > 0.5
                && ring.iter().all(|vertex| depth(vertex) <= MAX_DENT * radius + rounding)
        });
        is_flat && self.mass.volume >= 0.0 && self.mass.center.length().is_finite()
    }
}
