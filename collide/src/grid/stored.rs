//! Storing a grid.

use std::sync::Arc;

use rockslide_core::{Columns, Error, StateHash, Stored};

use super::samples::Samples;
use super::{Data, Grid, GridKind, range_of, widened};

impl Stored for Grid {
    fn store(&self, out: &mut Columns) {
        if out.is_tracing() {
            return out.put("hash", &self.state_hash());
        }
        out.write_shared(&self.0, |out| {
            out.put("layout", &(self.0.kind as u32));
            out.put("cell_size", &self.0.cell_size);
            if self.0.kind == GridKind::Tiles {
                out.put("columns", &(self.0.size[0] as u32));
                return out.put("tiles", &self.0.cells);
            }
            out.put("heights", &self.heights());
            out.put("columns", &(self.0.samples()[0] as u32));
            out.put("holes", &self.holes().unwrap_or_default());
            out.put("materials", &self.materials().unwrap_or_default());
            out.put("range", &Some(self.0.range));
        });
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        input.read_shared(|input| {
            let (layout, cell_size) = (input.take::<u32>("layout")?, input.take("cell_size")?);
            let columns = input.take::<u32>("columns")? as usize;
            if layout == GridKind::Tiles as u32 {
                let cells: Samples = input.take("tiles")?;
                let data = Data::blank(GridKind::Tiles, [columns, cells.len() / columns.max(1)], cell_size)?;
                return match cells.len() % columns {
                    0 => Ok(Self(Arc::new(Data { cells, ..data }))),
                    _ => Err(input.fault("has tiles that make no whole rows")),
                };
            }

            let kind = if layout == GridKind::Profile as u32 { GridKind::Profile } else { GridKind::Surface };
            let mut grid = Self::of_heights(kind, &input.take::<Vec<f32>>("heights")?, columns, cell_size)?;
            let (holes, materials): (Vec<bool>, Vec<u16>) = (input.take("holes")?, input.take("materials")?);
            if !holes.is_empty() {
                grid = grid.with_holes(&holes)?;
            }
            if !materials.is_empty() {
                grid = grid.with_materials(&materials)?;
            }
            if let Some(range) = input.take::<Option<[f32; 2]>>("range")? {
                Arc::make_mut(&mut grid.0).range = widened(range_of(&range)?, grid.0.range);
            }
            Ok(grid)
        })
    }
}
