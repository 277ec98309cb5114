//! A platform that a player jumps up through, lands on, and then drops down through by holding a key.

use rockslide::d2::*;

struct Game {
    down_is_held: bool,
}

impl Hooks for Game {
    /// Only the platform asks for this hook, so the normal points from it to the player.
    fn pre_solve(&mut self, _: WorldView<'_>, contact: &mut PendingContact<'_>) {
        if contact.normal().y < 0.5 || self.down_is_held {
            contact.skip_until_parted();
        }
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at([0.0, -0.5]).shape(Geometry::rectangle(20.0, 1.0)))?;
    let platform = ShapeDef::new(Geometry::rectangle(4.0, 0.2)).pre_solve_hook(true);
    world.spawn(BodyDef::fixed().at([0.0, 2.9]).shape(platform))?;
    // Hooks are not asked about what sleeps, and a player should always answer to the keys.
    let player =
        BodyDef::dynamic().at([0.0, 0.9]).velocity([0.0, 9.0]).locked_rotations(true).can_sleep(false);
    let player = world.spawn(player.shape(Geometry::capsule(1.8, 0.3)))?;

    for down_is_held in [false, true] {
        for _ in 0..120 {
            world.step_with(1.0 / 60.0, &mut Game { down_is_held })?;
        }
        let feet = world.body(player)?.bounds().min.y;
        println!("down held: {down_is_held}; the player stands {:.1} m up", feet.abs());
    }
    Ok(())
}
