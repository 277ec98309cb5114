//! Triangle meshes.

use std::fmt;
use std::sync::Arc;

use rockslide_core::error::{invalid, limit};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, Columns, D3, Error, StateHash, StateHasher, Stored, Vector};

use super::triangle::Triangle;
use super::{Surface, Vec3};
use crate::PartTree;

pub(crate) const MAX_TRIANGLES: usize = 1 << 30;

/// An open surface of triangles whose fronts are counter-clockwise. Clones share the data.
///
/// Contacts go by where triangles lie, not by which vertices they share, so nothing has to be welded.
#[derive(Clone)]
pub struct Mesh {
    data: Arc<Data>,
    is_two_sided: bool,
}

struct Data {
    vertices: Box<[Vec3]>,
    triangles: Box<[[u32; 3]]>,
    materials: Box<[u16]>,
    /// Holds every triangle that is not degenerate.
    tree: PartTree<D3>,
    hash: u64,
}

impl Mesh {
    pub(in crate::d3) fn new(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        materials: Option<&[u16]>,
    ) -> Result<Self, Error> {
        check(vertices, triangles, materials)?;
        let bounds: Vec<_> = triangles
            .iter()
            .map(|corners| Triangle(corners.map(|index| vertices[index as usize])))
            .map(|triangle| if triangle.is_degenerate() { Aabb::empty() } else { triangle.bounds() })
            .collect();
        if bounds.iter().all(|&bounds| bounds == Aabb::empty()) {
            return Err(invalid("the number of triangles that have an area", 0, "at least 1"));
        }
        let materials = materials.unwrap_or_default();
        let mut hasher = StateHasher::default();
        hasher.records(vertices);
        hasher.records(triangles);
        materials.iter().for_each(|&material| hasher.number(material.into()));
        let data = Arc::new(Data {
            vertices: vertices.into(),
            triangles: triangles.into(),
            materials: materials.into(),
            tree: PartTree::new(&bounds),
            hash: hasher.finish(),
        });
        Ok(Self { data, is_two_sided: false })
    }

    /// The same triangles, with or without a front on their backs too.
    #[must_use]
    pub fn two_sided(self, is_two_sided: bool) -> Self {
        Self { is_two_sided, ..self }
    }

    /// Whether its triangles have a front on both sides.
    pub fn is_two_sided(&self) -> bool {
        self.is_two_sided
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[Vec3] {
        &self.data.vertices
    }

    /// The vertex indices of each triangle, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.data.triangles
    }

    /// The material index of each triangle, if they were given.
    pub fn materials(&self) -> Option<&[u16]> {
        (!self.data.materials.is_empty()).then_some(&self.data.materials)
    }

    pub(in crate::d3) fn material_index(&self, triangle: u32) -> u32 {
        self.data.materials.get(triangle as usize).map_or(0, |&material| material.into())
    }

    pub(in crate::d3) fn scaled(&self, factors: Vec3) -> Result<Self, Error> {
        let vertices: Vec<_> = self.vertices().iter().map(|vertex| vertex.times(factors)).collect();
        let is_mirrored = (factors.x < 0.0) ^ (factors.y < 0.0) ^ (factors.z < 0.0);
        let triangles: Vec<_> = self
            .triangles()
            .iter()
            .map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] })
            .collect();
        Self::new(&vertices, &triangles, self.materials()).map(|mesh| mesh.two_sided(self.is_two_sided))
    }

    pub(in crate::d3) fn shared_memory(&self) -> (usize, usize) {
        let Data { vertices, triangles, materials, tree, .. } = &*self.data;
        let arrays = size_of_val(&**vertices) + size_of_val(&**triangles) + size_of_val(&**materials);
        (Arc::as_ptr(&self.data).addr(), size_of::<Data>() + arrays + tree.memory_bytes())
    }
}

fn check(vertices: &[Vec3], triangles: &[[u32; 3]], materials: Option<&[u16]>) -> Result<(), Error> {
    if triangles.len() > MAX_TRIANGLES {
        return Err(limit(
            "the number of triangles",
            triangles.len(),
            format_args!("at most {MAX_TRIANGLES}"),
        ));
    }
    if let Some(materials) = materials.filter(|materials| materials.len() != triangles.len()) {
        let allowed = format_args!("{}, one for each triangle", triangles.len());
        return Err(invalid("the number of materials", materials.len(), allowed));
    }
    for (index, &Vec3 { x, y, z }) in vertices.iter().enumerate() {
        if ![x, y, z].iter().all(|coordinate| coordinate.abs() <= MAX_EXTENT) {
            let allowed = format_args!("from -{MAX_EXTENT} to {MAX_EXTENT} on each axis");
            return Err(invalid(format_args!("vertex {index}"), format_args!("{:?}", (x, y, z)), allowed));
        }
    }
    for (triangle, corners) in triangles.iter().enumerate() {
        if let Some(index) = corners.iter().find(|&&index| index as usize >= vertices.len()) {
            let allowed = format_args!("below {}, the number of vertices", vertices.len());
            return Err(invalid(format_args!("an index of triangle {triangle}"), index, allowed));
        }
    }
    Ok(())
}

impl Surface for Mesh {
    #[inline]
    fn bounds(&self) -> Aabb<D3> {
        self.data.tree.bounds()
    }

    #[inline]
    fn visit(&self, start: Aabb<D3>, translation: Vec3, mut visit: impl FnMut(u32, Triangle) -> f32) {
        let Data { vertices, triangles, tree, .. } = &*self.data;
        tree.visit(start, translation, |part| {
            let [a, b, c] = triangles[part as usize];
            let triangle = Triangle([vertices[a as usize], vertices[b as usize], vertices[c as usize]]);
            let share = visit(part, triangle);
            if self.is_two_sided && share >= 0.0 { visit(part, triangle.reversed()) } else { share }
        });
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&*self.data, &*other.data);
        self.is_two_sided == other.is_two_sided
            && (Arc::ptr_eq(&self.data, &other.data)
                || (a.hash, &a.vertices, &a.triangles, &a.materials)
                    == (b.hash, &b.vertices, &b.triangles, &b.materials))
    }
}

impl StateHash for Mesh {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.data.hash ^ u64::from(self.is_two_sided));
    }
}

impl Stored for Mesh {
    fn store(&self, out: &mut Columns) {
        out.put("two_sided", &self.is_two_sided);
        if out.is_tracing() {
            return out.put("hash", &self.data.hash);
        }
        out.write_shared(&self.data, |out| {
            out.put("vertices", &self.data.vertices);
            out.put("triangles", &self.data.triangles);
            out.put("materials", &self.data.materials);
        });
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let is_two_sided = input.take("two_sided")?;
        let mesh = input.read_shared(|input| {
            let (vertices, triangles): (Vec<_>, Vec<_>) = (input.take("vertices")?, input.take("triangles")?);
            let materials: Vec<u16> = input.take("materials")?;
            Self::new(&vertices, &triangles, (!materials.is_empty()).then_some(&materials))
        })?;
        Ok(mesh.two_sided(is_two_sided))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Mesh({} vertices, {} triangles)", self.vertices().len(), self.triangles().len())
    }
}
