//! Characters.

use super::*;

/// A crowd crosses a step and a tilting platform, and shoves loose bodies.
pub fn crowd(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    play.world.spawn(BodyDef::fixed().at(xy(3.0, 0.15)).shape(block(2.0, 0.3)))?;
    play.world
        .spawn(BodyDef::kinematic().at(xy(-3.0, 0.0)).angular_velocity(spin(0.3)).shape(block(4.0, 0.4)))?;
    play.world.spawn(BodyDef::fixed().at(xy(-15.0, 0.0)).shape(terrain_kinds()?.swap_remove(0)))?;
    play.scatter(8, xy(7.0, 2.0), 1.5)?;
    let mut moves = Vec::new();
    for place in 0..36u8 {
        let hero = play.world.add_character(CharacterDef::new(xy(1.2 * f32::from(place) - 20.0, 1.6)))?;
        moves.push((hero, xy(0.03, -0.06) + play.vector(0.05)));
    }
    play.run_with(80, |play, step| {
        play.world.move_characters(&moves)?;
        let mut hero = play.world.character_mut(moves[step as usize % moves.len()].0)?;
        hero.set_crouching(true)?;
        let (mover, ground, mut planes) = (Mover::default().at(hero.position()), hero.ground(), Vec::new());
        play.world.query().mover_planes(&mover, 1.0, &mut planes)?;
        play.show((ground, solve_planes(xy(0.5, -0.5), &mut planes)?));
        Ok(())
    })
}
