//! Steps on a game's own rayon pool, beside the game's other work, and gets the bits of a single thread.

use rockslide::d3::*;

fn pile(settings: Settings) -> Result<World, Error> {
    let mut world = World::with_settings(settings)?;
    world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(100.0, 1.0, 100.0)))?;
    for index in 0..1000 {
        let [x, z, y] = [index % 10, index / 10 % 10, index / 100].map(|cell| cell as f32 * 1.1);
        world.spawn(BodyDef::dynamic().at([x + 0.1 * y, y + 0.5, z]).shape(Geometry::sphere(0.5)))?;
    }
    Ok(world)
}

/// Stands for pathfinding, animation and the like.
fn other_work(frame: u64) -> u64 {
    (0..100_000).fold(frame, |sum, term| sum.rotate_left(5) ^ term)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build()?;
    // With `threads` left at 0, a world starts no thread. It borrows from whichever pool it is stepped in.
    let mut world = pile(Settings::default())?;
    let mut reference = pile(Settings::default().threads(1))?;

    for frame in 0..60 {
        // The step never waits for a busy thread to come free, and never runs one of the game's tasks.
        let (stepped, result) = pool.join(|| world.step(1.0 / 60.0), || other_work(frame));
        stepped?;
        std::hint::black_box(result);
        reference.step(1.0 / 60.0)?;
    }
    assert_eq!(world.state_hash(), reference.state_hash());
    println!("the game's pool and a single thread both give {:016x}", world.state_hash());
    Ok(())
}
