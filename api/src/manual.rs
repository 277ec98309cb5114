//! The manual. Start at [`first_steps`], and go on to [`game_loop`].
//!
//! The pages on the Bevy plugin, the testbed, performance and the architecture are in the repository's folder `docs`.

/// The pages link to each other's files. This turns those links to their modules, and drops the others.
macro_rules! relink {
    ($($file:literal)*) => {
        concat!(
            "<script>for (const link of document.querySelectorAll('.docblock a[href*=\".md\"]')) {",
            "const [file, heading = ''] = link.getAttribute('href').split('#');",
            "if ([", $("'", $file, "',",)* "].includes(file))",
            "link.href = `../${file.slice(0, -3).replaceAll('-', '_')}/index.html#${heading}`;",
            "else link.replaceWith(...link.childNodes); }</script>"
        )
    };
}

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {
        macro_rules! script { () => { relink!($($file)*) }; }
        $(#[doc = concat!(include_str!(concat!("../docs/", $file)), "\n", script!())] pub mod $name {})*
    };
}

pages! {
    first_steps: "first-steps.md",
    game_loop: "game-loop.md",
    examples: "examples.md",
    bodies_and_shapes: "bodies-and-shapes.md",
    concave_shapes: "concave-shapes.md",
    contacts: "contacts.md",
    joints: "joints.md",
    events: "events.md",
    queries: "queries.md",
    inspection: "inspection.md",
    rollback: "rollback.md",
    netcode: "netcode.md",
    determinism: "determinism.md",
    formats: "formats.md",
    serde: "serde.md",
    terrain: "terrain.md",
    tile_maps: "tile-maps.md",
    voxels: "voxels.md",
    characters: "characters.md",
    vehicles: "vehicles.md",
    water: "water.md",
    destruction: "destruction.md",
    soft_bodies: "soft-bodies.md",
    fluids: "fluids.md",
    tuning: "tuning.md",
    migrating: "migrating.md",
    guarantees: "guarantees.md",
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
