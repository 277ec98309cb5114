//! Voxels.

use super::shared::{Outcome, Play};
use super::*;

/// A blast fells a pillar of voxels, and its fragments land among loose bodies.
pub fn demolition(play: &mut Play) -> Outcome {
    let mut grid = VoxelGrid::new([40, 20, 20], 0.5)?;
    grid.set_box([0, 0, 0], [40, 4, 20], 1)?;
    grid.set_box([18, 4, 8], [21, 16, 11], 2)?;
    play.world.spawn(BodyDef::fixed().at([-10.0, -2.0, -5.0]).shape(Geometry::voxels(grid)))?;
    play.scatter(10, xy(4.0, 3.0), 2.0)?;
    play.world.explode(ExplosionDef::new(xy(0.0, 0.5), 2.0, 4.0).falloff(4.0).carve_radius(1.8))?;
    play.run_with(90, |play, _| {
        play.world
            .events()
            .fragments()
            .iter()
            .try_for_each(|fragment| play.world.spawn_fragment(fragment).map(drop))
    })
}
