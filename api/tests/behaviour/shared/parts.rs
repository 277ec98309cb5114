//! Compounds: one shape of many parts.

use super::rollback::assert_survives;
use super::stage::*;
use super::*;

fn jumble(random: &mut Seeded, count: usize, reach: f32) -> Vec<PieceDef> {
    let kinds = convex_kinds();
    let part = |place: usize| {
        PieceDef::new(kinds[place % kinds.len()].clone())
            .offset(random.vector(reach))
            .rotation(turn(random.between(0.0, 6.0)))
    };
    (0..count).map(part).collect()
}

/// The same parts as shapes of their own.
fn apart(body: BodyDef, parts: &[PieceDef]) -> BodyDef {
    parts.iter().fold(body, |body, part| {
        body.shape(ShapeDef::new(part.geometry.clone()).offset(part.offset).rotation(part.rotation))
    })
}

/// Open at the top, 2 wide, and with its base at y = 0.
fn cup() -> Geometry {
    let wall = |axis: usize, side: f32| {
        let size = Vector::splat(2.0).with_y(1.5) * (Vector::ONE - Vector::AXES[axis] * 0.95);
        PieceDef::new(block(1.0, 1.0).scaled(size).unwrap())
            .offset(Vector::AXES[axis] * 0.95 * side + xy(0.0, 0.75))
    };
    let walls = (0..AXES).step_by(2).flat_map(|axis| [wall(axis, -1.0), wall(axis, 1.0)]);
    Geometry::compound(walls.chain([PieceDef::new(block(2.0, 0.1)).offset(xy(0.0, 0.05))])).unwrap()
}

#[test]
fn mass_and_queries_are_those_of_its_parts() {
    let random = &mut Seeded(4);
    let (parts, frame) = (jumble(random, 60, 6.0), BodyDef::dynamic().at(xy(1.0, 2.0)).rotation(turn(0.4)));
    let [(one, body), (many, twin)] =
        [frame.clone().shape(Geometry::compound(parts.clone()).unwrap()), apart(frame, &parts)].map(|def| {
            let mut world = space();
            let body = world.spawn(def).unwrap();
            (world, body)
        });
    let [mass, expected] = [one.body(body), many.body(twin)].map(|body| body.unwrap().mass_properties());
    assert!(mass.center.abs_diff_eq(expected.center, 1e-4));
    assert_near(mass.mass / expected.mass, 1.0, 1e-5);
    assert_near(inertia_about_z(mass.inertia) / inertia_about_z(expected.inertia), 1.0, 1e-4);

    let (probe, mut hits) = (block(0.3, 0.5), 0);
    for _ in 0..600 {
        let (from, way) = (random.vector(10.0), random.vector(12.0));
        let [found, expected] = [&one, &many].map(|world| {
            let query = world.query();
            let (is_inside, touches) = (
                query.overlap_point(from).any().unwrap(),
                query.overlap(&probe, from, turn(1.0)).any().unwrap(),
            );
            let ray = query.ray(from, way).nearest().unwrap().filter(|_| !is_inside);
            let sweep = query.sweep(&probe, from, turn(1.0), way).nearest().unwrap().filter(|_| !touches);
            let near = query.closest_point(from, 3.0).nearest().unwrap().map_or(9.0, |near| near.distance);
            [
                f32::from(u8::from(touches)),
                ray.map_or(2.0, |hit| hit.fraction),
                sweep.map_or(2.0, |hit| hit.fraction),
                near,
            ]
        });
        found
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_near(found, expected.into(), 1e-3));
        hits += u32::from(found[1] < 1.0);
    }
    assert!(hits > 30);
}

#[test]
fn a_cup_stands_on_any_ground_holds_what_is_put_in_it_and_sleeps() {
    let tiles =
        (0..40).map(|tile| PieceDef::new(slab(0.37, 1.0, 9.0)).offset(xy(0.37 * tile as f32 - 7.0, -0.5)));
    for ground in [
        floor(),
        solid(0.0, 0.0, super::super::kinds::ground(9.0)),
        solid(0.0, 0.0, Geometry::half_space(Vector::Y)),
        solid(0.0, 0.0, Geometry::compound(tiles).unwrap()),
    ] {
        let mut world = World::new();
        world.spawn(ground).unwrap();
        let outer = world.spawn(loose(0.0, 0.4, cup()).rotation(tilt(0.1))).unwrap();
        let inner = world.spawn(loose(0.1, 1.5, cup().scaled(Vector::splat(0.6)).unwrap())).unwrap();
        let load = world.spawn(loose(0.1, 3.0, block(0.3, 0.3))).unwrap();
        run(&mut world, 4.0);
        for (body, height) in [(outer, 0.0), (inner, 0.1), (load, 0.31)] {
            assert_near(position_of(&world, body).y, height, 0.01);
        }
        assert_eq!(world.awake_bodies().count(), 0);
    }
}

#[test]
fn nothing_snags_on_the_seams_of_a_broken_slab() {
    let mut faults = Faults::default();
    for seed in 0..4 {
        let (mut quarry, mut ids) = (space(), Vec::new());
        let whole = quarry.spawn(solid(0.0, -0.5, slab(24.0, 1.0, 3.0))).unwrap();
        quarry.fracture(whole, FractureDef::new(150).seed(seed), &mut ids).unwrap();
        let part = |shape: Shape<'_>| {
            PieceDef::new(shape.geometry()).offset(quarry.body(shape.body()).unwrap().position())
        };
        let paving = Geometry::compound(quarry.shapes().map(part)).unwrap();
        for (form, speed) in
            [block(0.6, 0.6), ball(0.3)].into_iter().flat_map(|form| [(form.clone(), 1.0), (form, 9.0)])
        {
            // The slab is the floor, and then it slides over the form.
            for is_on_top in [false, true] {
                let (mut world, form) = (World::new(), ShapeDef::new(form.clone()).friction(0.0));
                let bodies = match is_on_top {
                    false => [solid(0.0, 0.0, paving.clone()), loose(-9.0, 0.3, form)],
                    true => {
                        [solid(9.0, -1.3, form), loose(0.0, 0.0, paving.clone()).locked_rotations(NO_TURNING)]
                    }
                };
                let [ground, slider] = bodies;
                world.spawn(ground).unwrap();
                let slider = world.spawn(slider.velocity(xy(speed, 0.0))).unwrap();
                run(&mut world, 2.0);
                let velocity = velocity_of(&world, slider);
                faults.check(velocity.abs_diff_eq(xy(speed, 0.0), 0.03), || {
                    format!("seed {seed}, {speed} m/s, {is_on_top}: {velocity}")
                });
            }
        }
        let mut world = World::new();
        world.spawn(solid(0.0, 0.0, paving)).unwrap();
        let hero = world.add_character(CharacterDef::new(xy(-9.0, 0.92))).unwrap();
        world.character_mut(hero).unwrap().walk(xy(6.0, 0.0)).unwrap();
        assert_eq!(
            world.query().sweep(&block(1.0, 1.0), xy(-6.0, 0.499), tilt(0.0), xy(15.0, 0.0)).nearest(),
            Ok(None)
        );
        run(&mut world, 3.0);
        assert!(world.character(hero).unwrap().position().abs_diff_eq(place(9.0, 0.92), 0.01));
    }
    faults.assert_none();
}

#[test]
fn no_speed_takes_a_compound_through_a_wall_or_a_ball_through_a_compound() {
    for speed in [20.0, 90.0, 300.0] {
        let mut world = space();
        world.spawn(solid(6.0, 0.0, slab(0.05, 40.0, 40.0))).unwrap();
        let thrown = world
            .spawn(loose(0.0, 0.0, cup()).velocity(xy(speed, 0.0)).angular_velocity(about_z(5.0)))
            .unwrap();
        let still = world.spawn(solid(0.0, 50.0, cup())).unwrap();
        let shot = world.spawn(loose(0.1, 56.0, ball(0.05)).velocity(xy(0.0, -speed))).unwrap();
        run(&mut world, 0.5);
        assert!(
            world.body(thrown).unwrap().center_of_mass().x < 6.0
                && position_of(&world, shot).y > position_of(&world, still).y
        );
    }
}

#[test]
fn it_floats_is_sensed_bears_cloth_and_survives_rollback() {
    let mut world = World::new();
    let lake = world.add_water(WaterDef::new(xy(0.0, -50.0), Vector::splat(100.0))).unwrap();
    let floats = [-2.0, 2.0].map(|x| PieceDef::new(slab(1.0, 0.5, 4.0)).offset(xy(x, 0.0)));
    let deck = PieceDef::new(slab(5.0, 0.1, 4.0)).offset(xy(0.0, 0.3));
    let boat = Geometry::compound(floats.into_iter().chain([deck])).unwrap();
    let boat = world.spawn(loose(0.0, 0.3, ShapeDef::new(boat).density(300.0))).unwrap();
    for (x, geometry) in [(0.0, ball(0.2)), (2.0, ball(0.2)), (2.0, cup())] {
        world.spawn(solid(x, -0.1, ShapeDef::new(geometry).sensor(true))).unwrap();
    }
    let jelly = SoftBodyDef::lattice(Vector::splat(0.5), std::array::from_fn(|_| 3)).unwrap();
    let jelly = world.add_soft_body(jelly.at(xy(0.0, 1.2))).unwrap();
    run(&mut world, 4.0);
    assert_near(
        1000.0 * world.water(lake).unwrap().submerged_volume(boat).unwrap()
            / world.body(boat).unwrap().mass(),
        1.0,
        0.03,
    );
    assert!(world.soft_body(jelly).unwrap().center_of_mass().y > 0.5);
    let mut sensors = Vec::new();
    first_shape(&mut world, boat).sensors(&mut sensors);
    assert_eq!(sensors.len(), 2);
    world.spawn(loose(0.0, 4.0, Geometry::compound(jumble(&mut Seeded(1), 7, 1.0)).unwrap())).unwrap();
    assert_survives(&mut world, 30, |world| world.step(DT).unwrap());
}

#[test]
fn bad_parts_are_refused() {
    let part = || PieceDef::new(ball(1.0));
    for bad in [
        vec![],
        vec![part().offset(xy(f32::NAN, 0.0))],
        vec![part().offset(xy(1e6, 0.0))],
        vec![part().rotation(turn(f32::NAN))],
        vec![ball(-1.0).into()],
        vec![super::super::kinds::ground(1.0).into()],
    ] {
        assert!(matches!(Geometry::compound(bad), Err(Error::Invalid { .. })));
    }
    let thousand = Geometry::compound(std::iter::repeat_with(part).take(1025)).unwrap();
    assert!(matches!(Geometry::compound(std::iter::repeat_n(&thousand, 1024)), Err(Error::Limit { .. })));
    assert_eq!(Geometry::compound([&thousand, &ball(1.0)]).unwrap().parts().len(), 1026);
    assert!(space().spawn(loose(0.0, 0.0, thousand.rounded(0.1))).is_err());
}
