//! The game systems.

use super::*;

/// Every convex kind floats down a tilted river, under a wind.
pub fn water(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    let river = WaterDef::new(xy(0.0, -1.0), Vector::splat(8.0)).rotation(turn(0.1)).current(xy(0.5, 0.0));
    let river = play.world.add_water(river.density(2.0))?;
    play.world.add_water(WaterDef::wind(xy(0.0, 8.0), Vector::splat(8.0), xy(-1.0, 0.0)))?;
    let bodies = play.scatter(20, xy(0.0, 4.5), 3.0)?;
    play.run(90)?;
    bodies
        .into_iter()
        .try_for_each(|body| play.world.water(river)?.submerged_volume(body).map(|volume| play.show(volume)))
}

pub fn explosions(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    let bodies = play.scatter(20, xy(0.0, 4.0), 3.0)?;
    play.run_with(60, |play, step| match step {
        20 => play.world.explode(ExplosionDef::new(xy(0.5, 0.5), 2.0, 4.0).falloff(4.0)),
        21..24 => {
            let pieces = [-0.3, 0.0, 0.3].map(|y| PieceDef::new(block(0.6, 0.25)).offset(xy(0.0, y)));
            play.world.shatter(bodies[step as usize - 20], pieces, &mut Vec::new())
        }
        _ => Ok(()),
    })
}
