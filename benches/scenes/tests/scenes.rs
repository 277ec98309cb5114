//! The scenes hold what they claim, and the timing loop follows their scripts.

use anyhow::Result;
use rockslide_scenes::*;

fn entry(name: &str) -> Entry {
    catalog::select(&[name]).unwrap()[0]
}

/// An engine in which nothing moves, and which refuses any use of a dead body.
#[derive(Default)]
struct Frozen(Vec<Option<Vector>>);

impl Engine for Frozen {
    fn spawn(&mut self, body: &Body) -> Result<()> {
        self.0.push(Some(body.position));
        Ok(())
    }
    fn despawn(&mut self, body: usize) {
        self.0[body].take().unwrap();
    }
    fn join(&mut self, joint: &Joint) -> Result<()> {
        assert!(joint.bodies[0] != joint.bodies[1] && joint.bodies.iter().all(|&i| self.0[i].is_some()));
        Ok(())
    }
    fn move_to(&mut self, body: usize, position: Vector) -> Result<()> {
        self.0[body].replace(position).unwrap();
        Ok(())
    }
    fn step(&mut self) -> Result<()> {
        Ok(())
    }
    fn pose(&self, body: usize) -> Result<Pose> {
        Ok(Pose { position: self.0[body].unwrap().map(f64::from), rotation: [0.0, 0.0, 0.0, 1.0] })
    }
}

fn freeze(entry: &Entry, steps: Option<u32>) -> Result<Report> {
    measure(entry, steps, "frozen", 1, |_| Ok(Box::new(Frozen::default())), || {})
}

#[test]
fn scenes_have_their_published_numbers_of_bodies_and_joints() {
    let expected = [
        ("2d/large_pyramid", 5050, 0),
        ("2d/many_pyramids", 22_000, 0),
        ("2d/joint_grid", 9993, 19_800),
        ("2d/tumbler", 2026, 1),
        ("2d/washer", 8100, 0),
        ("2d/smash", 9601, 0),
        ("2d/spinner", 6077, 1),
        ("2d/junkyard", 8000, 0),
        ("2d/compounds", 3000, 0),
        ("2d/pour_10k", 10_000, 0),
        ("3d/many_pyramids", 10_780, 0),
        ("3d/joint_grid", 9900, 19_800),
        ("3d/flails", 400 * 14, 400 * 13),
        ("3d/washer", 8000, 0),
        ("3d/convex_pile", 5120, 0),
        ("3d/junkyard", 10_584, 0),
        ("3d/rain", 30 * 11, 30 * 10),
        ("3d/pour_1k", 1000, 0),
        ("3d/tiny_world", 100, 0),
    ];
    for (name, bodies, joints) in expected {
        let scene = entry(name).build(2);
        let dynamic = scene.bodies.iter().filter(|body| body.kind == BodyKind::Dynamic).count();
        assert_eq!((dynamic, scene.joints.len()), (bodies, joints), "{name}");
    }
}

#[test]
fn every_scene_starts_inside_its_container_with_closed_joints() {
    for entry in catalog::select(&["all", "games", "pour_1k"]).unwrap() {
        let quality = freeze(&entry, None).unwrap().quality;
        assert!(quality.lost == 0 && quality.joint_gap < 1e-4, "{}: {quality:?}", entry.name());
    }
}

#[test]
fn rain_levels_off_at_a_thousand_ragdolls() {
    assert_eq!(freeze(&entry("2d/rain"), None).unwrap().bodies, 1 + 1000 * 11);
}

#[test]
fn a_pyramids_mean_height_is_a_third_of_its_height() {
    // The mean row of a triangle of base n is (n - 1) / 3, and centres lie half a box higher.
    let report = freeze(&entry("3d/large_pyramid"), Some(2)).unwrap();
    assert!((report.quality.mean_height - 33.5).abs() < 1e-9);
}

#[test]
fn words_select_scenes_dimensions_and_groups() {
    let names = |words: &[&str]| catalog::select(words).unwrap().iter().map(Entry::name).collect::<Vec<_>>();
    assert_eq!(names(&["3d/washer", "washer"]), ["3d/washer", "2d/washer"]);
    assert_eq!([&["2d"], &["3d"], &["all"], &["2d/games"]].map(|words| names(words).len()), [12, 10, 22, 6]);
    assert!(catalog::select(&["3d/smash"]).unwrap_err().to_string().contains("3d/smash"));
}

#[test]
fn a_run_without_a_timed_step_is_refused() {
    assert!(freeze(&entry("2d/pour_1k"), Some(1)).unwrap_err().to_string().contains("steps is 1"));
}
