//! A force field that only the red team can pass, until the game opens it for all.

use rockslide::d2::*;

const RED: u64 = 1;
const BLUE: u64 = 2;

struct Game {
    field_is_open: bool,
}

impl Hooks for Game {
    /// Only the field asks for this hook, so it is always the first shape.
    fn allow_pair(&mut self, _: WorldView<'_>, _field: Shape<'_>, player: Shape<'_>) -> bool {
        !self.field_is_open && player.user_data() != RED
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at([0.0, -0.5]).shape(Geometry::rectangle(20.0, 1.0)))?;
    let wall = world.spawn(BodyDef::fixed().at([0.0, 3.0]))?;
    let field = world.add_shape(wall, ShapeDef::new(Geometry::rectangle(10.0, 0.2)).pair_hook(true))?;
    let mut player = |x: f32, team: u64| {
        let shape = ShapeDef::new(Geometry::circle(0.5)).user_data(team);
        world.spawn(BodyDef::dynamic().at([x, 5.0]).shape(shape))
    };
    let (red, blue) = (player(-2.0, RED)?, player(2.0, BLUE)?);

    let mut game = Game { field_is_open: false };
    for _ in 0..2 {
        for _ in 0..120 {
            world.step_with(1.0 / 60.0, &mut game)?;
        }
        let (red, blue) = (world.body(red)?.position().y, world.body(blue)?.position().y);
        println!("open: {}; red is {red:.1} m up, and blue {blue:.1} m", game.field_is_open);

        // An answer stands until the world is told that it has changed.
        game.field_is_open = true;
        world.shape_mut(field)?.refilter();
    }
    Ok(())
}
