//! Sensors, hooks and recordings.

use super::*;

pub fn sensors(play: &mut Play) -> Outcome {
    play.world.spawn(floor())?;
    for (geometry, place) in convex_kinds()?.into_iter().chain([block(0.1, 8.0)]).zip(0..) {
        let sensor = ShapeDef::new(geometry).sensor(true);
        play.world.spawn(
            BodyDef::kinematic().at(xy(place as f32 - 3.0, 1.5)).angular_velocity(spin(1.0)).shape(sensor),
        )?;
    }
    play.scatter(20, xy(0.0, 5.0), 3.0)?;
    play.world.spawn(
        BodyDef::dynamic().at(xy(20.0, 4.0)).velocity(xy(-200.0, 0.0)).bullet(true).shape(ball(0.1)),
    )?;
    play.run(90)
}

/// Lets every third body through the shelf, and makes it a bouncy belt for the others.
struct Shelf;

impl Hooks for Shelf {
    fn allow_pair(&mut self, _: WorldView<'_>, a: Shape<'_>, b: Shape<'_>) -> bool {
        !(a.id().max(b.id()).to_bits() >> 32).is_multiple_of(3)
    }

    fn pre_solve(&mut self, world: WorldView<'_>, contact: &mut PendingContact<'_>) {
        contact.set_surface_velocity(xy(1.0, 0.0));
        contact.set_restitution(0.4);
        contact.set_user_data(world.steps());
        if world.steps() > 70 {
            contact.skip_until_parted();
        }
    }
}

pub fn recorded_hooks(play: &mut Play) -> Outcome {
    play.world.start_recording();
    play.world.spawn(floor())?;
    let shelf = ShapeDef::new(block(12.0, 0.2)).pair_hook(true).pre_solve_hook(true);
    play.world.spawn(BodyDef::fixed().at(xy(0.0, 2.0)).shape(shelf))?;
    play.scatter(15, xy(0.0, 6.0), 3.0)?;
    let mut contacts = Vec::new();
    for _ in 0..110 {
        play.world.step_with(DT, &mut Shelf)?;
        play.show_step()?;
    }
    play.world.contacts(&mut contacts);
    play.show(contacts);
    let recording = play.world.stop_recording().expect("it was started");
    play.show(Recording::from_bytes(recording.as_bytes())?.verify()?);
    Ok(())
}
