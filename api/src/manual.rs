//! Compiles and runs the code in the manual.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(#[doc = include_str!(concat!("../../", $path))] mod $name {})*
    };
}

pages! {
    readme: "README.md",
    joints: "docs/joints.md",
    determinism: "docs/determinism.md",
    inspection: "docs/inspection.md",
    queries: "docs/queries.md",
    serde: "docs/serde.md",
    characters: "docs/characters.md",
    vehicles: "docs/vehicles.md",
    first_steps: "docs/first-steps.md",
    game_loop: "docs/game-loop.md",
    events: "docs/events.md",
    destruction: "docs/destruction.md",
    voxels: "docs/voxels.md",
    terrain: "docs/terrain.md",
    tile_maps: "docs/tile-maps.md",
    concave_shapes: "docs/concave-shapes.md",
    water: "docs/water.md",
    soft_bodies: "docs/soft-bodies.md",
    fluids: "docs/fluids.md",
    contacts: "docs/contacts.md",
    tuning: "docs/tuning.md",
    migrating: "docs/migrating.md",
    rollback: "docs/rollback.md",
    netcode: "docs/netcode.md",
    bodies_and_shapes: "docs/bodies-and-shapes.md",
    guarantees: "docs/guarantees.md",
}
