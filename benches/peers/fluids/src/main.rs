//! A dam break beside LiquidFun and Salva, on one thread and at equal compression.

mod liquidfun;
mod ours;
mod salva;
mod scene;

use anyhow::{Result, bail};
use scene::{Scene, Tank};

/// A peer's column may be compressed this much more than ours, which is about the error of the measure.
const LENIENCE: f32 = 0.005;
/// In metres a second. A column that is faster is boiling, and its compression means nothing.
const CALM_SPEED: f32 = 0.25;

type Build = dyn Fn(&Scene) -> Result<Box<dyn Tank>>;

/// One way to run a peer.
pub struct Setting {
    name: String,
    build: Box<Build>,
}

/// Prints how an engine does on the dam, given how its column rests.
fn report(name: &str, build: &Build, dam: Scene, [compression, speed]: [f32; 2]) -> Result<()> {
    let tank = &mut *build(&dam)?;
    let (time, lost) = (scene::time(tank), 100.0 * dam.lost(tank));
    println!(
        "{name}: {:.1}% compressed at {speed:.2} m/s; {time:.2} ms a frame, {lost:.2}% lost",
        100.0 * compression
    );
    Ok(())
}

/// Of each ladder of ever dearer settings, times the first whose column is calm and no more compressed than ours.
fn compare(dam: Scene, ours: &Build, ladders: Vec<Vec<Setting>>) -> Result<()> {
    let own = scene::rest(&mut *ours(&dam.column())?);
    report("Rockslide", ours, dam, own)?;
    for ladder in ladders {
        for Setting { name, build } in ladder {
            let tank = &mut *build(&dam.column())?;
            let rest @ [compression, speed] = scene::rest(tank);
            let lost = dam.column().lost(tank);
            if compression <= own[0] + LENIENCE && speed < CALM_SPEED && lost < 0.01 {
                report(&name, &build, dam, rest)?;
                break;
            }
            eprintln!(
                "  ({name}: {:.1}% compressed at {speed:.2} m/s, {:.0}% lost)",
                100.0 * compression,
                100.0 * lost
            );
        }
    }
    // On a machine that is shared, the two times show how far the others can be trusted.
    report("Rockslide again", ours, dam, own)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (peer, count, part) = match &arguments[..] {
        [peer, count] => (peer.as_str(), count.parse()?, ""),
        [peer, count, part] => (peer.as_str(), count.parse()?, part.as_str()),
        _ => ("", 0, ""),
    };
    let chosen = |mut ladders: Vec<Vec<Setting>>| {
        ladders.iter_mut().for_each(|ladder| ladder.retain(|setting| setting.name.contains(part)));
        ladders
    };
    match (peer, count) {
        ("liquidfun", 1..) => compare(Scene::new(2, count), &ours::d2::build, chosen(liquidfun::settings())),
        ("salva", 1..) => compare(Scene::new(3, count), &ours::d3::build, chosen(salva::settings())),
        _ => bail!(
            "the arguments are `liquidfun` or `salva`, a count of particles, and maybe a part of a setting's name"
        ),
    }
}
