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

/// Characters walk and jump among loose bodies, on ground that is raised and lowered under them.
pub fn earthworks(play: &mut Play) -> Outcome {
    let ground = play.world.spawn(BodyDef::fixed())?;
    let ground = play.world.add_shape(ground, field()?.force_threshold(100.0))?;
    play.scatter(8, xy(9.0, 2.0), 1.5)?;
    let heroes = [3.0, 5.0, 13.0].map(|x| play.world.add_character(CharacterDef::new(xy(x, 1.0))));
    play.run_with(80, |play, step| {
        let (height, velocity) = (play.within(0.4), play.vector(4.0));
        raise(play.world.shape_mut(ground)?, step * 7 % 22, height)?;
        play.world.character_mut(heroes[step as usize % 3].clone()?)?.walk(velocity)?;
        play.show(play.world.events().contact_forces().len());
        Ok(())
    })
}
