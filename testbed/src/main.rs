//! Rockslide's scenes in a window or a browser.
// `shared` is written once and mounted under both dimensions.
#![allow(clippy::duplicate_mod)]
#![forbid(unsafe_code)]

mod app;
mod camera;
mod canvas;
mod catalog;
mod d2;
mod d3;
mod gui;
mod panel;
mod plot;
mod simulation;

use macroquad::miniquad::conf;
use macroquad::window::next_frame;
use simulation::Width;

const USAGE: &str = "usage: rockslide-testbed [SCENE | RECORDING | --list]";

fn main() {
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let start = match arguments.as_slice() {
        [] => None,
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
    let window_title = "Rockslide".into();
    let config = macroquad::conf::Conf {
        miniquad_conf: conf::Conf {
            window_title,
            window_width: 1280,
            window_height: 800,
            ..Default::default()
        },
        draw_call_vertex_capacity: canvas::BATCH_LEN + 3,
        draw_call_index_capacity: canvas::BATCH_LEN + 3,
        ..Default::default()
    };
    macroquad::Window::from_config(config, async {
        let mut app = app::App::new(start);
        loop {
            app.frame().await;
            next_frame().await;
        }
    });
}
