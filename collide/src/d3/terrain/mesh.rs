//! Triangle meshes.

use std::fmt;
use std::sync::Arc;

use rockslide_core::error::{invalid, limit};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, Columns, D3, Error, StateHash, StateHasher, Stored, Vector};

use super::triangle::Triangle;
use super::{Surface, Vec3};
use crate::PartTree;

pub(super) const MAX_TRIANGLES: usize = 1 << 30;

/// An open surface of triangles whose fronts are counter-clockwise. Clones share the data.
///
/// Contacts go by where triangles lie, not by which vertices they share, so nothing has to be welded.
#[derive(Clone)]
pub struct Mesh(Arc<Data>);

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
        Ok(Self(Arc::new(Data {
            vertices: vertices.into(),
            triangles: triangles.into(),
            materials: materials.into(),
            tree: PartTree::new(&bounds),
            hash: hasher.finish(),
        })))
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// The vertex indices of each triangle, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// The material index of each triangle, if they were given.
    pub fn materials(&self) -> Option<&[u16]> {
        (!self.0.materials.is_empty()).then_some(&self.0.materials)
    }

    pub(in crate::d3) fn material_index(&self, triangle: u32) -> u32 {
        self.0.materials.get(triangle as usize).map_or(0, |&material| material.into())
    }

    pub(in crate::d3) fn scaled(&self, factors: Vec3) -> Result<Self, Error> {
        let vertices: Vec<_> = self.vertices().iter().map(|vertex| vertex.times(factors)).collect();
        Self::new(&vertices, self.triangles(), self.materials())
    }

    pub(in crate::d3) fn shared_memory(&self) -> (usize, usize) {
        let Data { vertices, triangles, materials, tree, .. } = &*self.0;
        let arrays = size_of_val(&**vertices) + size_of_val(&**triangles) + size_of_val(&**materials);
        (Arc::as_ptr(&self.0).addr(), size_of::<Data>() + arrays + tree.memory_bytes())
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
        self.0.tree.bounds()
    }

    #[inline]
    fn visit(&self, start: Aabb<D3>, translation: Vec3, mut visit: impl FnMut(u32, Triangle) -> f32) {
        let Data { vertices, triangles, tree, .. } = &*self.0;
        tree.visit(start, translation, |part| {
            let [a, b, c] = triangles[part as usize];
            visit(part, Triangle([vertices[a as usize], vertices[b as usize], vertices[c as usize]]))
        });
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&*self.0, &*other.0);
        Arc::ptr_eq(&self.0, &other.0)
            || (a.hash, &a.vertices, &a.triangles, &a.materials)
                == (b.hash, &b.vertices, &b.triangles, &b.materials)
    }
}

impl StateHash for Mesh {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.0.hash);
    }
}

impl Stored for Mesh {
    fn store(&self, out: &mut Columns) {
        if out.is_tracing() {
            return out.put("hash", &self.0.hash);
        }
        out.write_shared(&self.0, |out| {
            out.put("vertices", &self.0.vertices);
            out.put("triangles", &self.0.triangles);
            out.put("materials", &self.0.materials);
        });
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        input.read_shared(|input| {
            let (vertices, triangles): (Vec<_>, Vec<_>) = (input.take("vertices")?, input.take("triangles")?);
            let materials: Vec<u16> = input.take("materials")?;
            Self::new(&vertices, &triangles, (!materials.is_empty()).then_some(&materials))
        })
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Mesh({} vertices, {} triangles)", self.vertices().len(), self.triangles().len())
    }
}
