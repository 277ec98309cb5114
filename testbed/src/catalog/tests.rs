use rockslide::d3::{DVec3, Vec3};

use super::*;
use crate::canvas::Canvas;
use crate::simulation::{Controls, Layers, Pointer, Switches, Tool, Width};

const SWITCHES: Switches = Switches { threads: 1, lanes: Width::Auto, substeps: 4 };
const IDLE: Controls = Controls { right: 0.0, forward: 0.0, action: false };

fn open(name: &str) -> Box<dyn Simulation> {
    (scenes().iter().find(|scene| scene.name == name).unwrap().build)().unwrap()
}

fn run(simulation: &mut dyn Simulation, steps: u32, controls: Controls) {
    (0..steps).for_each(|_| simulation.step(controls, SWITCHES).unwrap());
}

/// Where the loose corners and the copies of meshes are, in no order that the history of the world decides.
fn picture(simulation: &mut dyn Simulation) -> Vec<[u32; 3]> {
    let area = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(990.0, 800.0));
    let (camera, mut canvas) = (simulation.camera(area), Canvas::default());
    canvas.begin(&camera);
    simulation.draw(Layers { solids: true, ..Layers::default() }, &camera, &mut canvas).unwrap();
    let corners = canvas.loose.iter().flatten().map(|vertex| vertex.position);
    let places = corners.chain(canvas.instances.iter().map(|copy| copy.position));
    let mut places: Vec<_> = places.map(|place| place.to_array().map(f32::to_bits)).collect();
    places.sort_unstable();
    places
}

#[test]
fn every_scene_has_a_name_of_its_own_and_every_benchmark_is_listed() {
    let names: std::collections::HashSet<_> = scenes().into_iter().map(|scene| scene.name).collect();
    assert_eq!(names.len(), scenes().len());
    let timed_only = |name: &String| name.contains("casts") || name.contains("rollback");
    assert!(
        rockslide_scenes::catalog::entries()
            .all(|entry| names.contains(&entry.name()) || timed_only(&entry.name()))
    );
}

#[test]
fn every_feature_moves_and_does_the_same_again_after_a_rewind() {
    let small = |scene: &Listed| scene.group.starts_with("Features") || scene.name.ends_with("tiny_world");
    for scene in scenes().into_iter().filter(small) {
        let (simulation, controls) =
            (&mut *(scene.build)().unwrap(), Controls { right: 1.0, forward: 1.0, ..IDLE });
        run(simulation, 5, controls);
        let early = picture(simulation);
        run(simulation, 55, controls);
        let late = picture(simulation);
        assert!(late != early, "{} stands still", scene.name);
        simulation.seek(5).unwrap();
        assert!(picture(simulation) == early, "{} does not rewind", scene.name);
        run(simulation, 55, controls);
        assert!(picture(simulation) == late, "{} runs differently", scene.name);
    }
}

#[test]
fn a_benchmark_spawns_again_what_a_rewind_took_away() {
    let simulation = &mut *open("2d/rain");
    run(simulation, 20, IDLE);
    let late = picture(simulation);
    simulation.seek(0).unwrap();
    run(simulation, 20, IDLE);
    assert!(picture(simulation) == late);
}

#[test]
fn each_tool_wakes_a_sleeping_stack_and_leaves_no_joint() {
    for (name, z) in [("2d/sleep", 0.0), ("3d/sleep", 12.0)] {
        for tool in [Tool::Drag, Tool::Shoot, Tool::Explode] {
            let [simulation, untouched] = &mut [open(name), open(name)];
            let at = |y| Pointer { origin: DVec3::new(7.0, y, z), direction: -Vec3::Z, scale: 8.0 };
            run(&mut **simulation, 80, IDLE);
            simulation.press(tool, at(4.9)).unwrap();
            simulation.hold(Some(at(8.0))).unwrap();
            run(&mut **simulation, 20, IDLE);
            simulation.hold(None).unwrap();
            run(&mut **untouched, 100, IDLE);
            assert!(
                simulation.counters().awake_bodies > untouched.counters().awake_bodies + 10,
                "{tool:?} in {name}"
            );
            simulation.seek(90).unwrap();
            assert_eq!(simulation.counters().joints, 0);
        }
    }
}

#[test]
fn the_hero_collects_coins_and_the_cars_drive() {
    for dimension in ["2d", "3d"] {
        let game = &mut *open(&format!("{dimension}/platformer"));
        run(game, 50, Controls { right: 1.0, ..IDLE });
        assert!(game.caption().contains("1 of 7 coins"), "{}", game.caption());
        let height = game.followed().unwrap().0.y;
        run(game, 20, Controls { action: true, ..IDLE });
        assert!(game.followed().unwrap().0.y > height + 1.5);

        let car = &mut *open(&format!("{dimension}/car"));
        run(car, 180, Controls { right: u8::from(dimension == "2d").into(), forward: 1.0, ..IDLE });
        assert!(car.followed().unwrap().0.length() > 10.0, "{dimension}: {}", car.caption());
    }
}

#[test]
fn a_recording_plays_to_its_end_and_a_bad_one_gets_a_message() {
    use rockslide::d3::{BodyDef, Geometry, World};
    let mut world = World::new();
    world.start_recording();
    world.spawn(BodyDef::dynamic().shape(Geometry::sphere(0.5))).unwrap();
    (0..30).for_each(|_| world.step(1.0 / 60.0).unwrap());
    let mut bytes = world.stop_recording().unwrap().to_bytes();

    let simulation = &mut *recording(&bytes).unwrap();
    assert_eq!((simulation.steps(), simulation.frames()), (0, [0, 30]));
    run(simulation, 40, IDLE);
    assert_eq!((simulation.steps(), simulation.counters().bodies), (30, 1));

    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    for bad in [&bytes[..], b"", b"no recording at all"] {
        assert!(recording(bad).err().is_some_and(|error| error.to_string().contains("recording")));
    }
}
