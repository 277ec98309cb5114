//! Times of impact, against the distance at many times.

use rockslide_collide::query::{Impact, Motion, closest_point, time_of_impact};
use rockslide_collide::{Geometry, Margins};
use rockslide_core::{Lanes, Pose, Random, Rotation, Vector, VectorOf};

use crate::shapes::*;

in_both_dimensions!(
    a_mover_is_stopped_at_its_first_touch_if_it_would_sink_in,
    nothing_falls_through_hills,
    two_bullets_meet_in_the_middle,
    a_spinning_blade_cannot_pass_a_post,
    sliding_and_rolling_over_seams_loses_no_time,
    a_mover_that_is_driven_into_a_thin_floor_never_gets_through,
    a_mover_rises_through_terrain,
    a_plank_lands_on_a_spike_however_it_comes,
    a_ball_leaves_a_crest_without_losing_time,
);

/// A geometry and its motion.
type Moving<'a, D> = (&'a <D as rockslide_collide::Collide>::Geometry, Motion<D>);

fn impact<D: Shapes>(obstacle: Moving<'_, D>, mover: Moving<'_, D>) -> Option<Impact<D>> {
    let find =
        |limit| time_of_impact(obstacle.0, &obstacle.1, mover.0, &mover.1, Margins::new(1.0), 0.0, limit);
    let impact = find(1.0)?;
    let again = find(impact.fraction).expect("a limit at the impact keeps it");
    assert_eq!((again.fraction, again.part), (impact.fraction, impact.part));
    assert!(find(impact.fraction.next_down()).is_none());
    Some(impact)
}

fn gap_at<D: Shapes>(obstacle: Moving<'_, D>, mover: Moving<'_, D>, time: f32) -> f32 {
    gap(obstacle.0, mover.0, obstacle.1.pose_at(time).to(mover.1.pose_at(time)))
}

fn motion<D: Shapes>(start: Pose<D>, translation: VectorOf<D>, turn: D::Angular<f32>) -> Motion<D> {
    Motion { translation, turn, ..Motion::still(start) }
}

fn a_mover_is_stopped_at_its_first_touch_if_it_would_sink_in<D: Shapes>() {
    let (mut random, mut hits) = (Random::new(1), 0);
    for round in 0..ROUNDS / 2 {
        let shapes =
            [[1.0, 1.0], [4.0, 0.2], [0.2, 2.0]][round % 3].map(|size| any_convex::<D>(&mut random, size));
        let mut obstacle = (&shapes[0], Motion::still(any_pose::<D>(&mut random, 0.5)));
        if round % 4 == 0 {
            obstacle.1 = Motion {
                pivot: random.vector(1.0),
                ..motion(obstacle.1.start, random.vector(1.0), random.vector(1.0))
            };
        }
        let start = any_pose::<D>(&mut random, 3.0);
        let by = (random.vector::<VectorOf<D>>(0.5) - start.position) * random.range(0.2, 3.0);
        let mut mover = (&shapes[1], motion(start, by, random.vector([0.0, 0.3, 3.0][round / 4 % 3])));
        mover.1.pivot += random.vector([0.0, 0.5][round / 12 % 2]);
        if gap_at(obstacle, mover, 0.0) < 2.0 * SLOP {
            continue;
        }
        let least_until = |end: f32, steps: u16| {
            let times = (0..=steps).map(|step| end * f32::from(step) / f32::from(steps));
            times.fold(f32::MAX, |least, time| least.at_most(gap_at(obstacle, mover, time)))
        };
        let radii = shapes.each_ref().map(|shape| shape.extent().inner_radius);
        let sink = (0.2 * radii[1]).at_least(2.5 * SLOP).at_most(0.5 * (radii[0] + radii[1]));
        let is_round =
            shapes[0].convex().is_some_and(|convex| convex.radius > 0.0 && convex.radius >= radii[0]);
        let sink = if is_round { sink.at_most(0.3 * SLOP) } else { sink };
        let context = format!("round {round}\n{obstacle:?}\n{mover:?}");
        let Some(found) = impact(obstacle, mover) else {
            assert!(least_until(1.0, 100) > -1.02 * sink - 1e-4, "{context}");
            continue;
        };
        hits += 1;
        let left = gap_at(obstacle, mover, found.fraction);
        assert!(
            (0.0..SLOP).contains(&left) && least_until(found.fraction, 50) > 0.0,
            "{left} {found:?} {context}"
        );
        let pose = obstacle.1.pose_at(found.fraction);
        assert_near(closest_point(obstacle.0, pose.unapply(found.point), 1.0).unwrap().distance, 0.0, 1e-4);
        let mut backed = pose.to(mover.1.pose_at(found.fraction));
        backed.position += pose.rotation.unrotate(found.normal);
        assert_near(gap(obstacle.0, mover.0, backed), left + 1.0, 1e-3);
        let sinks = |steps| least_until(1.0, steps) < -0.7 * sink + 1e-3;
        assert!(sinks(30) || sinks(30_000), "{found:?} {context}");
    }
    assert!(hits > ROUNDS / 20);
}

fn nothing_falls_through_hills<D: Shapes>() {
    let mut random = Random::new(2);
    for terrain in hills::<D>() {
        for round in 0..ROUNDS / 10 {
            let shape = any_convex::<D>(&mut random, [1.0, 0.1][round % 2]);
            let mut start = any_pose::<D>(&mut random, 1.0);
            start.position += xy::<D>(0.0, 4.0);
            let by = random.vector::<VectorOf<D>>(3.0) + xy::<D>(0.0, -11.0);
            let (obstacle, mover) = (
                (&terrain, Motion::still(at(-middle::<D>()))),
                (&shape, motion(start, by, random.vector(2.0))),
            );
            let found = impact(obstacle, mover).unwrap_or_else(|| panic!("{mover:?}"));
            // A hilltop may be grazed, or met with its back to the centroid, on the way.
            let allowed = 0.2 * shape.extent().inner_radius + 3.0 * SLOP;
            let left = gap_at(obstacle, mover, found.fraction);
            assert!((-allowed..SLOP).contains(&left), "{left} {mover:?} {found:?}");
            assert!(
                (0..20).all(|step| gap_at(obstacle, mover, found.fraction * step as f32 / 20.0) > -allowed)
            );
        }
    }
}

fn two_bullets_meet_in_the_middle<D: Shapes>() {
    let ball = D::ball(0.1);
    let [left, right] = [-1.0, 1.0]
        .map(|side| motion::<D>(at(xy::<D>(1.5 * side, 0.0)), xy::<D>(-2.0 * side, 0.0), Vector::zero()));
    let found = impact((&ball, left), (&ball, right)).unwrap();
    assert_near(3.0 - 4.0 * found.fraction, 0.2, SLOP);
    assert_near(found.point, Vector::zero(), SLOP);
    assert_near(found.normal, xy::<D>(1.0, 0.0), 1e-6);
}

fn a_spinning_blade_cannot_pass_a_post<D: Shapes>() {
    let (blade, post) = (D::capsule(3.0, 0.002), D::ball(0.002));
    for turn in [1.6, 3.1, 6.3, 20.0] {
        let spin = (&blade, motion::<D>(Pose::identity(), Vector::zero(), D::roll(turn)));
        let [near, far] = [2.9, 3.1].map(|x| (&post, Motion::still(at(xy::<D>(x, 0.0)))));
        for found in [impact(near, spin), impact(spin, near)] {
            assert_near(found.unwrap().fraction * turn, std::f32::consts::FRAC_PI_2, 0.003);
        }
        assert!(impact(far, spin).is_none());
    }
}

fn sliding_and_rolling_over_seams_loses_no_time<D: Shapes>() {
    let mut random = Random::new(3);
    let mut floors =
        Vec::from_iter(D::terrains(|_, _| 0.0).into_iter().map(|terrain| (terrain, at(-middle::<D>()))));
    floors.extend((-4..4).map(|x| (D::block(Vector::uniform(0.5)), at(xy::<D>(x as f32, -0.5)))));
    floors.push(D::ground());
    for round in 0..ROUNDS / 10 {
        let mut shape = any_convex::<D>(&mut random, 1.0);
        let (mut rotation, mut turn) = (random.rotation::<D>(), Vector::zero());
        match round % 4 {
            0 => (shape, rotation) = (D::block(Vector::uniform(random.range(0.02, 1.0))), Rotation::IDENTITY),
            1 => (shape, turn) = (D::ball(random.range(0.02, 1.0)), random.vector(10.0)),
            // In 3D, it spins on the spot.
            2 => turn = D::cross(xy::<D>(3.0, 0.0), Vector::from_axes(|axis| [0.0, 0.0, 1.0][axis])),
            _ => {}
        }
        let height = foot::<D>(&shape, rotation) - random.range(0.0, 2.0 * SLOP);
        let start = Pose::<D> { position: xy::<D>(random.range(-4.0, 0.0), height), rotation };
        let by = xy::<D>(random.range(0.1, 5.0), [0.0, 0.0, 0.3][random.below(3)]);
        for (floor, pose) in &floors {
            let found = impact((floor, Motion::still(*pose)), (&shape, motion(start, by, turn)));
            assert!(found.is_none(), "{found:?} {shape:?} {start:?} {by:?} {floor:?} {pose:?}");
        }
    }
}

fn a_mover_that_is_driven_into_a_thin_floor_never_gets_through<D: Shapes>() {
    let mut random = Random::new(4);
    let plate = D::block(Vector::from_axes(|axis| if axis == 1 { 0.001 } else { 80.0 }));
    for floor in D::terrains(|_, _| 0.0).into_iter().chain([plate]) {
        for _ in 0..ROUNDS / 40 {
            let (shape, rotation) = (any_convex::<D>(&mut random, 0.5), random.rotation::<D>());
            let mut pose =
                Pose::<D> { position: xy::<D>(0.3, foot::<D>(&shape, rotation) + 0.002), rotation };
            let (by, inner_radius) = (xy::<D>(random.range(-1.0, 1.0), -3.0), shape.extent().inner_radius);
            for step in 0..60 {
                let mover = motion(pose, by, Vector::zero());
                let found = impact((&floor, Motion::still(at(-middle::<D>()))), (&shape, mover));
                pose = mover
                    .pose_at(found.unwrap_or_else(|| panic!("step {step} {shape:?} {mover:?}")).fraction);
                let depth = foot::<D>(&shape, rotation) - pose.position.axis(1);
                assert!(
                    depth <= if step == 0 { SLOP } else { 0.7 * inner_radius + SLOP },
                    "{depth} {step} {shape:?}"
                );
            }
        }
    }
}

fn a_mover_rises_through_terrain<D: Shapes>() {
    let mut random = Random::new(5);
    for terrain in D::terrains(|_, _| 0.0) {
        for _ in 0..ROUNDS / 10 {
            let (shape, start) = (any_convex::<D>(&mut random, 1.0), any_pose::<D>(&mut random, 2.0));
            let mover =
                motion(start, xy::<D>(random.range(-5.0, 5.0), random.range(0.1, 5.0)), Vector::zero());
            let found = impact((&terrain, Motion::still(at(-middle::<D>()))), (&shape, mover));
            assert!(found.is_none(), "{found:?} {shape:?} {mover:?}");
        }
    }
}

fn a_plank_lands_on_a_spike_however_it_comes<D: Shapes>() {
    let plank = D::block(Vector::from_axes(|axis| if axis == 0 { 4.0 } else { 0.05 }));
    for terrain in D::terrains(|x, _| if x == 8.0 { 0.0 } else { -20.0 }) {
        let spike = (&terrain, Motion::still(at::<D>(-middle::<D>())));
        for (by, turn) in [([0.0, -1.0], 0.0), ([-1.0, -1.0], 0.0), ([1.0, -1.0], 0.0), ([0.0, 0.0], -0.6)] {
            let mover = (&plank, motion(at(xy::<D>(-2.0, 0.5)), xy::<D>(by[0], by[1]), D::roll(turn)));
            let found = impact(spike, mover).unwrap();
            assert_near(gap_at(spike, mover, found.fraction), 0.5 * SLOP, 0.5 * SLOP);
        }
    }
}

fn a_ball_leaves_a_crest_without_losing_time<D: Shapes>() {
    let ball = D::ball(0.5);
    for terrain in D::terrains(|x, _| (8.0 - x).at_most(0.0) * 0.2) {
        for x in [-2.0, -0.5, -0.01, 0.0] {
            let mover = motion::<D>(at(xy::<D>(x, 0.5 - SLOP)), xy::<D>(3.0, -0.003), D::roll(-6.0));
            assert!(impact((&terrain, Motion::still(at(-middle::<D>()))), (&ball, mover)).is_none());
        }
    }
}
