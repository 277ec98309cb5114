//! Rockslide's scenes in a window or a browser.
// `shared` is written once and mounted under both dimensions.
#![allow(clippy::duplicate_mod)]
#![forbid(unsafe_code)]

mod app;
mod camera;
mod canvas;
mod catalog;
mod chooser;
mod d2;
mod d3;
mod input;
mod mesh;
mod panel;
mod plot;
mod render;
mod simulation;
mod window;

use simulation::Width;

const USAGE: &str = "usage: rockslide-testbed [SCENE | RECORDING | --list]";

fn main() {
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let start = match arguments.as_slice() {
        // The page says what to open.
        [] if cfg!(target_family = "wasm") => None,
        [] => Some(String::new()),
        [word] if word == "--list" => {
            return catalog::scenes().iter().for_each(|scene| println!("{}", scene.name));
        }
        [word] if word == "--help" => return println!("{USAGE}"),
        [word] if !word.starts_with('-') => Some(word.clone()),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(2)
        }
    };
    window::open(start);
}
