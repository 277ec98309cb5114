//! The serde form of 2D geometry. Its names, and the order of its kinds and fields, are fixed for good.

use glam::Vec2;
use rockslide_world::base::Error;
use rockslide_world::collide::GridKind;
use rockslide_world::collide::d2::{Geometry as Form, Polygon};
use serde::{Deserialize, Serialize};

use super::Tile;
use super::shared::{Engine, Geometry, Nesting, VoxelsForm, vector, vectors};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Geometry", rename_all = "snake_case")]
pub(super) enum GeometryForm<C> {
    Circle {
        radius: f32,
    },
    Rectangle {
        width: f32,
        height: f32,
        #[serde(default)]
        rounding: f32,
    },
    /// The length is between the centres of the caps: a height would not give back the same bits.
    Capsule {
        length: f32,
        radius: f32,
    },
    Segment {
        from: Vec2,
        to: Vec2,
        #[serde(default)]
        rounding: f32,
    },
    Polygon {
        points: Vec<Vec2>,
        #[serde(default)]
        rounding: f32,
    },
    Chain {
        points: Vec<Vec2>,
        before: Option<Vec2>,
        after: Option<Vec2>,
    },
    ChainLoop {
        points: Vec<Vec2>,
    },
    HalfSpace {
        normal: Vec2,
    },
    HeightField {
        heights: Vec<f32>,
        cell_size: f32,
        holes: Option<Vec<bool>>,
        materials: Option<Vec<u16>>,
    },
    TileMap {
        tiles: Vec<Tile>,
        columns: u32,
        cell_size: [f32; 2],
    },
    Compound(C),
    Voxels(VoxelsForm),
}

impl<C: Nesting> GeometryForm<C> {
    pub fn of(geometry: &Geometry) -> Self {
        let (public, radius) =
            (|points: &[_]| points.iter().copied().map(Engine::public).collect(), geometry.0.radius());
        match &geometry.0 {
            Form::Circle { .. } => Self::Circle { radius },
            Form::Rectangle { half_extents: half, .. } => {
                Self::Rectangle { width: 2.0 * half.x, height: 2.0 * half.y, rounding: radius }
            }
            Form::Capsule { half_extents: half, .. } => Self::Capsule { length: 2.0 * half.y, radius },
            Form::Segment { ends: [from, to], .. } => {
                Self::Segment { from: from.public(), to: to.public(), rounding: radius }
            }
            Form::Polygon { polygon, .. } => {
                Self::Polygon { points: public(polygon.vertices()), rounding: radius }
            }
            Form::Compound { compound, .. } => match compound.cells() {
                Some(grid) => Self::Voxels(VoxelsForm::of(grid)),
                None => Self::Compound(C::of(geometry)),
            },
            Form::HalfSpace { normal, .. } => Self::HalfSpace { normal: normal.public() },
            Form::Grid { grid, .. } if grid.kind() == GridKind::Tiles => {
                let [columns, rows] = grid.size();
                Self::TileMap {
                    tiles: (0..columns * rows).map(|cell| Tile(grid.cell(cell))).collect(),
                    columns: columns as u32,
                    cell_size: grid.cell_size(),
                }
            }
            Form::Grid { grid, .. } => Self::HeightField {
                heights: grid.heights(),
                cell_size: grid.cell_size()[0],
                holes: grid.holes(),
                materials: grid.materials(),
            },
            Form::Chain { chain, .. } if chain.is_loop() => {
                Self::ChainLoop { points: public(chain.points()) }
            }
            Form::Chain { chain, .. } => {
                let [before, after] = chain.ghosts().map(|ghost| ghost.map(Engine::public));
                Self::Chain { points: public(chain.points()), before, after }
            }
        }
    }

    pub fn build(self) -> Result<Geometry, Error> {
        Ok(match self {
            Self::Compound(compound) => compound.build()?,
            Self::Voxels(form) => form.build()?,
            Self::Circle { radius } => Geometry::circle(radius),
            Self::Rectangle { width, height, rounding } => {
                Geometry::rectangle(width, height).rounded(rounding)
            }
            Self::Capsule { length, radius } => Geometry::capsule(length, 0.0).rounded(radius),
            Self::Segment { from, to, rounding } => Geometry::segment(from, to).rounded(rounding),
            Self::Polygon { points, rounding } => {
                let points = vectors(&points);
                Geometry(
                    Polygon::exact(&points)
                        .map_or_else(|| Form::polygon(&points), |exact| Ok(exact.into()))?,
                )
                .rounded(rounding)
            }
            Self::Chain { points, before, after } => Geometry::chain_with_ghosts(&points, before, after)?,
            Self::ChainLoop { points } => Geometry::chain_loop(&points)?,
            // Normalising a unit vector again may change its last bit.
            Self::HalfSpace { normal } if (normal.length_squared() - 1.0).abs() < 1e-6 => {
                Geometry(Form::HalfSpace { normal: vector(normal), radius: 0.0 })
            }
            Self::HalfSpace { normal } => Geometry::half_space(normal),
            Self::HeightField { heights, cell_size, holes, materials } => {
                let field = Geometry::height_field(&heights, cell_size)?;
                let field = holes.iter().try_fold(field, |field, holes| field.with_holes(holes))?;
                materials.iter().try_fold(field, |field, materials| field.with_cell_materials(materials))?
            }
            Self::TileMap { tiles, columns, cell_size } => {
                Geometry::tile_map_of(&tiles, columns as usize, cell_size)?
            }
        })
    }
}
