//! A charge fells a voxel tower and throws a crate, which shatters where it lands.

use rockslide::d3::*;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let mut grid = VoxelGrid::new([128, 32, 64], 0.5)?;
    grid.set_box([0, 0, 0], [128, 8, 64], 1)?;
    grid.set_box([30, 8, 30], [34, 32, 34], 2)?;
    world.spawn(BodyDef::fixed().shape(Geometry::voxels(grid)))?;
    let wood = ShapeDef::new(Geometry::cuboid(1.0, 1.0, 1.0)).impact_events(true);
    let crate_id = world.spawn(BodyDef::dynamic().at([19.0, 5.5, 16.0]).shape(wood))?;

    world.explode(ExplosionDef::new([16.5, 3.5, 16.0], 2.0, 9.0).falloff(4.0).carve_radius(2.0))?;
    println!("the crate leaves at {:.1} m/s", world.body(crate_id)?.velocity().length());

    let mut splinters = Vec::new();
    for step in 0..600 {
        world.step(1.0 / 60.0)?;
        let events = world.events();
        for fragment in events.fragments() {
            println!("step {step}: {} cells of {} kg came loose", fragment.cell_count, fragment.mass);
            world.spawn_fragment(fragment)?;
        }
        let hits_crate = |impact: &Impact| impact.a.body == crate_id || impact.b.body == crate_id;
        if events.impacts().iter().any(hits_crate) {
            let board = |y: f32| PieceDef::new(Geometry::cuboid(1.0, 0.25, 1.0)).offset([0.0, y, 0.0]);
            world.shatter(crate_id, [-0.375, -0.125, 0.125, 0.375].map(board), &mut splinters)?;
            println!("step {step}: the crate broke into {} boards", splinters.len());
        }
    }
    for body in world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
        println!("{:5.2} kg lies at {:.1}", body.mass(), body.position());
    }
    Ok(())
}
