//! A tower stands until a blast takes its legs away, and a statue in its way is fractured.

use rockslide::d3::*;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().shape(Geometry::half_space(Vec3::Y)))?;
    let stone = ShapeDef::new(Geometry::cone(2.0, 0.5)).density(2500.0).impact_events(true);
    let statue = world.spawn(BodyDef::dynamic().at([-1.5, 1.0, 1.5]).shape(stone))?;

    // Four legs, and a floor at every sixth block.
    let cells = (0..7 * 7 * 24).map(|cell| [cell % 7, cell / 49, cell / 7 % 7]);
    let cells = cells.filter(|[x, y, z]| (x % 6 == 0 && z % 6 == 0) || y % 6 == 5);
    let block = |[x, y, z]: [u16; 3]| {
        PieceDef::new(Geometry::cuboid(0.5, 0.5, 0.5))
            .offset(Vec3::new(x.into(), f32::from(y) + 0.5, z.into()) * 0.5)
    };
    let tower = world.spawn_structure(StructureDef::new(cells.map(block)).anchor_below(0.0))?;
    let load = world.structure(tower)?.bonds().iter().map(|bond| bond.load).fold(0.0, f32::max);
    println!(
        "{} pieces stand, at {:.0}% of their strength",
        world.structure(tower)?.pieces().len(),
        100.0 * load
    );

    world.set_debris_budget(200)?;
    world.explode(ExplosionDef::new([0.3, 1.0, 1.5], 2.0, 3e4))?;
    let mut shards = Vec::new();
    for second in 1..=5 {
        let (mut loose, mut retired) = (0, 0);
        for _ in 0..60 {
            world.step(1.0 / 60.0)?;
            let events = world.events();
            (loose, retired) = (loose + events.detached().len(), retired + events.debris_retired().len());
            if let Some(impact) =
                events.impacts().iter().find(|impact| [impact.a.body, impact.b.body].contains(&statue))
            {
                world.fracture(statue, FractureDef::new(20).around(impact.point), &mut shards)?;
                println!("the statue breaks into {} pieces", shards.len());
            }
        }
        println!("second {second}: {loose} bodies came loose, and {retired} were retired");
    }
    Ok(())
}
