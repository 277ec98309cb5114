//! The serde form of 3D geometry. Its names, and the order of its kinds and fields, are fixed for good.

use std::sync::Arc;

use glam::Vec3;
use rockslide_world::base::Error;
use rockslide_world::base::error::invalid;
use rockslide_world::collide::Taper;
use rockslide_world::collide::d3::{Base, Geometry as Form, Hull, Smooth, Voxels};
use serde::{Deserialize, Serialize};

use super::shared::{Engine, Geometry, Nesting, VoxelsForm, vector, vectors};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Geometry", rename_all = "snake_case")]
pub(super) enum GeometryForm<C> {
    Sphere {
        radius: f32,
    },
    Cuboid {
        size: Vec3,
    },
    /// The length is between the centres of the caps: a height would not give back the same bits.
    Capsule {
        length: f32,
        radius: f32,
    },
    Cylinder {
        height: f32,
        radius: f32,
    },
    /// Without faces, the hull of the points is built.
    Hull {
        points: Vec<Vec3>,
        faces: Option<Vec<Vec<u8>>>,
    },
    HalfSpace {
        normal: Vec3,
    },
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        materials: Option<Vec<u16>>,
    },
    HeightField {
        heights: Vec<f32>,
        columns: u32,
        cell_size: [f32; 2],
        holes: Option<Vec<bool>>,
    },
    /// Each box of cells has a start, an end and a value.
    Voxels {
        size: [u32; 3],
        cell_size: f32,
        anchored: Option<bool>,
        boxes: Vec<([u32; 3], [u32; 3], u16)>,
    },
    TwoSidedMesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        materials: Option<Vec<u16>>,
    },
    /// The length is between the centres of the two discs or balls, and the lower radius comes first.
    Taper {
        length: f32,
        radii: [f32; 2],
        #[serde(default)]
        balls: bool,
        stretch: Option<Vec3>,
        #[serde(default)]
        rounding: f32,
    },
    RoundedCuboid {
        size: Vec3,
        rounding: f32,
    },
    RoundedHull {
        points: Vec<Vec3>,
        faces: Option<Vec<Vec<u8>>>,
        rounding: f32,
    },
    PaintedHeightField {
        heights: Vec<f32>,
        columns: u32,
        cell_size: [f32; 2],
        holes: Option<Vec<bool>>,
        materials: Vec<u16>,
    },
    Compound(C),
    BreakableVoxels(VoxelsForm),
}

impl<C: Nesting> GeometryForm<C> {
    pub fn of(geometry: &Geometry) -> Self {
        let public = |points: &[_]| points.iter().copied().map(Engine::public).collect();
        match geometry.0 {
            Form::Sphere { radius } => Self::Sphere { radius },
            Form::Cuboid { half_extents } => Self::Cuboid { size: (half_extents * 2.0).public() },
            Form::Capsule { half_length, radius } => Self::Capsule { length: 2.0 * half_length, radius },
            Form::Cylinder { half_height, radius } => Self::Cylinder { height: 2.0 * half_height, radius },
            Form::Hull(ref hull) => Self::Hull {
                points: public(hull.vertices()),
                faces: Some(hull.faces().map(<[_]>::to_vec).collect()),
            },
            Form::Compound(ref compound) => {
                compound.cells().map_or_else(|| Self::Compound(C::of(geometry)), Self::of_cells)
            }
            Form::HalfSpace { normal } => Self::HalfSpace { normal: normal.public() },
            Form::Mesh(ref mesh) => {
                let (vertices, triangles) = (public(mesh.vertices()), mesh.triangles().to_vec());
                let materials = mesh.materials().map(<[_]>::to_vec);
                if mesh.is_two_sided() {
                    Self::TwoSidedMesh { vertices, triangles, materials }
                } else {
                    Self::Mesh { vertices, triangles, materials }
                }
            }
            Form::Voxels(ref grid) => Self::of_cells(grid),
            Form::HeightField(ref field) => {
                let (heights, columns, cell_size, holes) =
                    (field.heights(), field.size()[0] as u32 + 1, field.cell_size(), field.holes());
                match field.materials() {
                    Some(materials) => {
                        Self::PaintedHeightField { heights, columns, cell_size, holes, materials }
                    }
                    None => Self::HeightField { heights, columns, cell_size, holes },
                }
            }
            Form::Smooth(ref smooth) => match (smooth.base(), smooth.radius()) {
                (&Base::Taper(Taper { half_height, radii, has_balls, stretch }), rounding) => {
                    let stretch = Some(stretch.public()).filter(|&stretch| stretch != Vec3::ONE);
                    Self::Taper { length: 2.0 * half_height, radii, balls: has_balls != 0, stretch, rounding }
                }
                (&Base::Cuboid(half_extents), rounding) => {
                    Self::RoundedCuboid { size: (half_extents * 2.0).public(), rounding }
                }
                (Base::Hull(hull), rounding) => Self::RoundedHull {
                    points: public(hull.vertices()),
                    faces: Some(hull.faces().map(<[_]>::to_vec).collect()),
                    rounding,
                },
                (Base::Terrain, rounding) => Self::RoundedHull { points: Vec::new(), faces: None, rounding },
            },
        }
    }

    fn of_cells(grid: &Voxels) -> Self {
        match VoxelsForm::of(grid) {
            VoxelsForm { size, cell_size, anchored, boxes, strengths_and_grain: None } => {
                Self::Voxels { size, cell_size, anchored, boxes }
            }
            form => Self::BreakableVoxels(form),
        }
    }

    pub fn build(self) -> Result<Geometry, Error> {
        Ok(match self {
            Self::Compound(compound) => compound.build()?,
            Self::Sphere { radius } => Geometry::sphere(radius),
            Self::Cuboid { size } => Geometry::cuboid(size.x, size.y, size.z),
            Self::Capsule { length, radius } => Geometry(Form::Capsule { half_length: 0.5 * length, radius }),
            Self::Cylinder { height, radius } => Geometry::cylinder(height, radius),
            Self::Hull { points, faces: None } => Geometry::hull(&points)?,
            Self::Hull { points, faces: Some(faces) } => {
                let hull = Hull::exact(vectors(&points).into(), &faces);
                Geometry(Form::Hull(Arc::new(
                    hull.ok_or_else(|| invalid("a hull's faces", faces.len(), "closed and convex"))?,
                )))
            }
            // Normalising a unit vector again may change its last bit.
            Self::HalfSpace { normal } if (normal.length_squared() - 1.0).abs() < 1e-6 => {
                Geometry(Form::HalfSpace { normal: vector(normal) })
            }
            Self::HalfSpace { normal } => Geometry::half_space(normal),
            Self::Mesh { vertices, triangles, materials: None } => Geometry::mesh(&vertices, &triangles)?,
            Self::Mesh { vertices, triangles, materials: Some(materials) } => {
                Geometry::mesh_with_materials(&vertices, &triangles, &materials)?
            }
            Self::TwoSidedMesh { vertices, triangles, materials } => {
                Self::Mesh { vertices, triangles, materials }.build()?.two_sided()?
            }
            Self::Taper { length, radii, balls, stretch, rounding } => {
                let stretch = vector(stretch.unwrap_or(Vec3::ONE));
                Geometry(
                    Smooth::new(
                        Base::Taper(Taper {
                            half_height: 0.5 * length,
                            radii,
                            has_balls: balls.into(),
                            stretch,
                        }),
                        rounding,
                    )
                    .into(),
                )
            }
            Self::RoundedCuboid { size, rounding } => Self::Cuboid { size }.build()?.rounded(rounding),
            Self::RoundedHull { points, faces, rounding } => {
                Self::Hull { points, faces }.build()?.rounded(rounding)
            }
            Self::PaintedHeightField { heights, columns, cell_size, holes, materials } => {
                Self::HeightField { heights, columns, cell_size, holes }
                    .build()?
                    .with_cell_materials(&materials)?
            }
            Self::Voxels { size, cell_size, anchored, boxes } => {
                VoxelsForm { size, cell_size, anchored, boxes, strengths_and_grain: None }.build()?
            }
            Self::BreakableVoxels(form) => form.build()?,
            Self::HeightField { heights, columns, cell_size: [x, z], holes } => {
                let (columns, square) = (columns as usize, if x == z { x } else { 1.0 });
                let field = match holes {
                    Some(holes) => Geometry::height_field_with_holes(&heights, columns, square, &holes)?,
                    None => Geometry::height_field(&heights, columns, square)?,
                };
                if x == z { field } else { field.scaled([x, 1.0, z])? }
            }
        })
    }
}
