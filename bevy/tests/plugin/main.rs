//! The plugin in headless apps, as a game sees it. The tests in `shared` run in both dimensions.
#![allow(clippy::duplicate_mod)]

mod d2;
mod d3;
mod logged;
mod meshes;

/// The engine's own tests cannot compile those lines, and this crate's README is compiled.
#[test]
fn the_repository_shows_the_same_first_lines_as_the_crate() {
    let (_, lines) = include_str!("../../../README.md").split_once("```rust,ignore\n").unwrap();
    assert!(include_str!("../../README.md").contains(lines.split_once("```").unwrap().0));
}
