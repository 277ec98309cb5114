//! Triangle meshes and height fields.

use std::f32::consts::FRAC_PI_2;

use super::shared::seams::{settled, strays};
use super::shared::stage::*;
use super::shared::{DT, assert_near, run};
use super::*;

/// A mesh as exporters write them: no vertex shared, with slivers, triangles of no area and doubled ones.
fn exported((vertices, triangles): (Vec<Vec3>, Vec<[u32; 3]>)) -> Geometry {
    let mut corners = Vec::new();
    for (index, [a, b, c]) in
        triangles.iter().map(|triangle| triangle.map(|corner| vertices[corner as usize])).enumerate()
    {
        let (near_edge, middle) = (a.lerp(b, 0.5).lerp(c, 1e-4), a.lerp(b, 0.5));
        corners.extend(match index % 7 {
            0 => vec![a, b, near_edge, b, c, near_edge, c, a, near_edge],
            1 => vec![a, b, c, a, a, b, c, c, c],
            2 => vec![a, middle, c, middle, b, c, a, b, middle],
            3 => vec![a, middle, c, middle, b, c],
            4 => vec![a, b, c, b, c, a],
            _ => vec![a, b, c],
        });
    }
    let triangles: Vec<_> =
        (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    Geometry::mesh(&corners, &triangles).unwrap()
}

/// Level floors at y = 0, from -5 to 55 along x and z.
fn level_floors() -> [(&'static str, BodyDef); 3] {
    let cells = || {
        grid(81, 81, |column, row| {
            let mut random = Seeded((column * 7919 + row * row * 104_729) as u64);
            Vec3::new(column as f32, 0.0, row as f32) * 0.75 + random.vector(0.15) * Vec3::new(1.0, 0.0, 1.0)
        })
    };
    let (vertices, triangles) = cells();
    [
        ("field", Geometry::height_field(&[0.0; 121 * 121], 121, 0.5).unwrap()),
        ("mesh", Geometry::mesh(&vertices, &triangles).unwrap()),
        ("exported", exported(cells())),
    ]
    .map(|(name, geometry)| (name, BodyDef::fixed().at([-5.0, 0.0, -5.0]).shape(geometry)))
}

#[test]
fn every_convex_shape_slides_across_any_level_terrain_in_any_direction() {
    let (floors, mut faults) = (level_floors(), Faults::default());
    for (kind, geometry) in convex_kinds().iter().enumerate() {
        for (size, angle) in [(1.0, 0.0), (1.0, FRAC_PI_2), (0.2, 0.0), (0.2, FRAC_PI_2)] {
            let def = loose(0.0, 1.1 * size, geometry.scaled(Vec3::splat(size)).unwrap());
            let def = settled(def.rotation(tilt(angle)));
            for (name, floor) in &floors {
                for (speed, heading) in [(1.0, 0.3), (6.0, 0.785), (40.0, 1.2), (300.0, 0.0)] {
                    let (jolt, hop) = strays(floor, &def, Quat::from_rotation_y(-heading) * xy(speed, 0.0));
                    faults.check(jolt < 0.05 && hop < 0.005, || {
                        format!("{name}, kind {kind}, size {size} at {angle}, {speed} m/s: {jolt}, {hop}")
                    });
                }
            }
        }
    }
    faults.assert_none();
}

#[test]
fn balls_and_logs_roll_across_any_level_terrain() {
    let mut faults = Faults::default();
    for (name, floor) in level_floors() {
        for (kind, geometry) in
            [ball(0.3), Geometry::cylinder(1.0, 0.3), Geometry::capsule(1.5, 0.3)].iter().enumerate()
        {
            for (speed, heading) in [(2.0, 0.0), (9.0, 0.6), (25.0, 0.785)] {
                let (mut world, yaw) = (World::new(), Quat::from_rotation_y(-heading));
                world.spawn(&floor).unwrap();
                let def = loose(0.0, 0.3, geometry).rotation(yaw * Quat::from_rotation_x(FRAC_PI_2));
                let velocity = yaw * xy(speed, 0.0);
                let body = world
                    .spawn(def.velocity(velocity).angular_velocity(yaw * about_z(-speed / 0.3)))
                    .unwrap();
                let mut jolt = 0f32;
                for _ in 0..110 {
                    world.step(DT).unwrap();
                    jolt = jolt.max(velocity_of(&world, body).distance(velocity));
                }
                faults.check(jolt < 0.05 + 0.002 * speed, || {
                    format!("{name}, kind {kind}, {speed} m/s: {jolt}")
                });
            }
        }
    }
    faults.assert_none();
}

#[test]
fn a_ball_rolls_straight_down_a_slanted_ramp_of_any_make() {
    let (sin, cos) = 20f32.to_radians().sin_cos();
    let downhill = Vec3::new(0.8, 0.0, 0.6);
    let vertex = |column: usize, row: usize| {
        let at = Vec3::new(column as f32, 0.0, row as f32) * 0.5;
        at.with_y(-at.dot(downhill) * sin / cos)
    };
    let heights: Vec<_> = grid(30, 30, vertex).0.iter().map(|vertex| vertex.y).collect();
    for ramp in [Geometry::height_field(&heights, 30, 0.5).unwrap(), exported(grid(30, 30, vertex))] {
        let (mut world, start) = (World::new(), vertex(2, 2) + (downhill * sin + Vec3::Y * cos) * 0.25);
        world.spawn(solid(0.0, 0.0, ramp)).unwrap();
        let body = world.spawn(BodyDef::dynamic().at(start).shape(ball(0.25))).unwrap();
        run(&mut world, 2.5);
        assert_near(velocity_of(&world, body).length(), 6.11, 0.06);
        assert_near((position_of(&world, body).as_vec3() - start).dot(downhill.cross(Vec3::Y)), 0.0, 0.01);
    }
}

#[test]
fn things_thrown_on_rough_ground_stay_above_it_and_come_to_rest() {
    let vertex = |column: usize, row: usize| {
        let (x, z) = (column as f32 * 0.5, row as f32 * 0.5);
        let bowl = 0.04 * ((x - 10.0).powi(2) + (z - 10.0).powi(2));
        Vec3::new(x, bowl + 0.25 * (2.1 * x).sin() * (1.7 * z).cos(), z)
    };
    let heights: Vec<_> = grid(41, 41, vertex).0.iter().map(|vertex| vertex.y).collect();
    let mut faults = Faults::default();
    for (name, ground) in [
        ("field", Geometry::height_field(&heights, 41, 0.5).unwrap()),
        ("exported", exported(grid(41, 41, vertex))),
    ] {
        let (mut world, mut random) = (World::new(), Seeded(7));
        world.spawn(solid(0.0, 0.0, ground)).unwrap();
        for (index, geometry) in convex_kinds().iter().cycle().take(30).enumerate() {
            let shape = ShapeDef::new(geometry.scaled(Vec3::splat([0.15, 0.5, 1.0][index % 3])).unwrap());
            let def = BodyDef::dynamic().at(random.vector(4.0).with_y(0.0) + Vec3::new(10.0, 4.0, 10.0));
            let def = def.rotation(turn(index as f32)).velocity(xy(0.0, -random.between(0.0, 15.0)));
            world.spawn(def.shape(shape.rolling_resistance(0.15).group(-1).user_data(index as u64))).unwrap();
        }
        run(&mut world, 12.0);
        for (index, body) in world.bodies().skip(1).enumerate() {
            let is_above = world
                .query()
                .filter(|shape| shape.def().group == 0)
                .ray(body.center_of_mass(), [0.0, -2.0, 0.0])
                .any();
            faults.check(is_above.unwrap() && !body.is_awake(), || {
                format!(
                    "{name}, body {index}: at {}, {} m/s, spin {}",
                    body.position(),
                    body.velocity(),
                    body.angular_velocity()
                )
            });
        }
    }
    faults.assert_none();
}

#[test]
fn a_crate_on_many_triangles_has_one_contact() {
    for (_, floor) in level_floors() {
        let mut world = World::new();
        world.spawn(floor).unwrap();
        let body = world.spawn(loose(0.0, 0.5, block(6.0, 1.0))).unwrap();
        run(&mut world, 0.2);
        assert_eq!(world.counters().contacts, 1);
        assert_near(position_of(&world, body).y, 0.5, 0.005);
    }
}

#[test]
fn a_ball_falls_through_a_hole_in_a_height_field() {
    let holes: Vec<_> = (0..6).map(|cell| cell == 4).collect();
    let mut world = World::new();
    world
        .spawn(solid(0.0, 0.0, Geometry::height_field_with_holes(&[1.0; 12], 4, 2.0, &holes).unwrap()))
        .unwrap();
    let balls =
        [1.0, 3.0].map(|z| world.spawn(BodyDef::dynamic().at([3.0, 2.0, z]).shape(ball(0.5))).unwrap());
    run(&mut world, 1.5);
    assert_near(position_of(&world, balls[0]).y, 1.5, 0.005);
    assert_near(velocity_of(&world, balls[1]).y, -15.0, 0.01);
}

#[test]
fn each_triangle_has_its_own_material() {
    let (vertices, triangles) =
        grid(3, 2, |column, row| Vec3::new(column as f32 * 20.0, 0.0, row as f32 * 8.0 - 4.0));
    let mesh = Geometry::mesh_with_materials(&vertices, &triangles, &[1, 1, 0, 0]).unwrap();
    let mut world = World::new();
    world
        .spawn(solid(
            0.0,
            0.0,
            ShapeDef::new(mesh).part_materials([Material::default(), Material::default().friction(0.0)]),
        ))
        .unwrap();
    let body = world.spawn(loose(10.0, 0.5, unit_box()).velocity(xy(6.0, 0.0))).unwrap();
    run(&mut world, 1.5);
    assert_near(velocity_of(&world, body).x, 6.0, 1e-3);
    run(&mut world, 2.0);
    assert_near(position_of(&world, body).x, 23.0, 0.5);
}

#[test]
fn bad_terrain_is_refused_by_name() {
    let corners = [Vec3::ZERO, Vec3::Z, Vec3::X];
    let error = Geometry::mesh(&corners, &[[0, 1, 2], [0, 1, 2], [0, 7, 2]]).unwrap_err();
    assert!(matches!(error, Error::Invalid { .. }) && error.to_string().contains("triangle 2"), "{error}");
    for far in [Vec3::NAN, Vec3::X * 1e5f32.next_up()] {
        assert!(matches!(
            Geometry::mesh(&[Vec3::ZERO, Vec3::Z, far], &[[0, 1, 2]]),
            Err(Error::Invalid { .. })
        ));
    }
    assert!(Geometry::mesh(&[Vec3::ZERO, Vec3::Z, Vec3::X * 1e5], &[[0, 1, 2]]).is_ok());
    assert!(Geometry::mesh_with_materials(&corners, &[[0, 1, 2]], &[0, 0]).is_err());
    for (heights, columns, cell) in [
        (&[0.0; 5][..], 2, 1.0),
        (&[0.0; 4], 0, 1.0),
        (&[0.0; 4], 4, 1.0),
        (&[0.0; 4], 2, 0.0),
        (&[f32::NAN; 4], 2, 1.0),
    ] {
        assert!(matches!(Geometry::height_field(heights, columns, cell), Err(Error::Invalid { .. })));
    }
    assert!(Geometry::height_field_with_holes(&[0.0; 4], 2, 1.0, &[false; 2]).is_err());
}

#[test]
fn every_convex_shape_slides_over_flush_height_fields_closed_meshes_and_voxel_grids() {
    let field = Geometry::height_field(&[0.0; 25], 5, 1.0).unwrap();
    let corners: Vec<_> = (0..8)
        .map(|at| Vec3::new((at & 1) as f32 * 4.0, (at >> 1 & 1) as f32 - 1.0, (at >> 2) as f32 * 4.0))
        .collect();
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let slab =
        Geometry::mesh(&corners, sides.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).as_flattened()).unwrap();
    let cells = Geometry::voxels(VoxelGrid::from_fn([4, 3, 4], 1.0, |cell| (cell[1] == 0).into()).unwrap());
    let floors = [(field, 0.0), (slab, 0.0), (cells, -1.0)].map(|(piece, y)| {
        // The seam between the two rows runs almost under the middle of what slides.
        let places = (0..28).map(|at| [(at / 2) as f32 * 4.0 - 2.0, y, [-3.97, 0.03][at % 2]]);
        places.fold(BodyDef::fixed(), |floor, at| floor.shape(ShapeDef::new(piece.clone()).offset(at)))
    });
    super::shared::chunks::assert_seamless(&floors);
}

/// A level sheet at y = 0 whose triangles face up and down by turns.
fn two_sided_sheet() -> Geometry {
    let (vertices, mut triangles) =
        grid(60, 9, |column, row| Vec3::new(column as f32 - 4.0, 0.0, row as f32 - 4.0));
    triangles.iter_mut().step_by(2).for_each(|corners| corners.swap(0, 1));
    Geometry::mesh(&vertices, &triangles).unwrap().two_sided().unwrap()
}

#[test]
fn a_two_sided_mesh_stops_bodies_and_casts_from_both_sides() {
    let sheet = two_sided_sheet().scaled([1.0, 2.0, 1.0]).unwrap();
    assert!(sheet.is_two_sided() && ball(1.0).two_sided().is_err());
    for geometry in convex_kinds() {
        for (side, speed) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 60.0), (-1.0, 60.0)] {
            let mut world = World::with_settings(Settings::default().gravity(xy(0.0, -10.0 * side))).unwrap();
            world.spawn(solid(0.0, 0.0, &sheet)).unwrap();
            for x in [0.2, 0.8] {
                let hit =
                    world.query().ray([x, 3.0 * side, 0.5], xy(0.0, -6.0 * side)).nearest().unwrap().unwrap();
                assert_eq!((hit.fraction, hit.normal.y), (0.5, side));
            }
            let body =
                world.spawn(loose(0.3, 2.0 * side, &geometry).velocity(xy(0.0, -speed * side))).unwrap();
            run(&mut world, 1.0);
            assert!(
                world.body(body).unwrap().center_of_mass().y * f64::from(side) > 0.2,
                "{geometry:?} {speed}"
            );
        }
    }
}

#[test]
fn every_convex_shape_slides_over_a_two_sided_mesh() {
    super::shared::chunks::assert_seamless(&[solid(0.0, 0.0, two_sided_sheet())]);
}

#[test]
fn a_mesh_is_still_two_sided_after_a_reload() {
    let one_sided = super::kinds::ground(5.0);
    let mut world = World::new();
    world.spawn(solid(0.0, 0.0, &one_sided)).unwrap();
    world.spawn(solid(0.0, 1.0, one_sided.two_sided().unwrap())).unwrap();
    let (mut snapshot, mut loaded) = (Snapshot::default(), World::new());
    world.save(&mut snapshot);
    loaded.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
    let hit = loaded.query().ray(xy(0.0, -1.0), xy(0.0, 4.0)).nearest().unwrap().unwrap();
    assert_eq!(hit.distance, 2.0);
}

#[test]
fn a_small_ball_rolls_through_a_valley_of_a_two_sided_mesh() {
    let (mut faults, mut random) = (Faults::default(), Seeded(21));
    for trial in 0..120 {
        let (radius, speed, slope) =
            ([0.01, 0.02, 0.05][trial % 3], random.between(3.0, 20.0), random.between(0.05, 0.5));
        let (mut world, valley) = (World::new(), terrain(&[[-20.0, 0.0], [0.0, 0.0], [30.0, 30.0 * slope]]));
        world.spawn(solid(0.0, 0.0, valley.two_sided().unwrap())).unwrap();
        let body =
            loose(-speed * DT * random.between(5.0, 6.0), radius, ball(radius)).velocity([speed, 0.0, 0.1]);
        let body = world.spawn(body.angular_velocity(about_z(-speed / radius))).unwrap();
        run(&mut world, 0.6);
        let at = position_of(&world, body);
        faults
            .check(at.y > at.x.max(0.0) * f64::from(slope), || format!("{radius} at {speed} m/s on {slope}"));
    }
    faults.assert_none();
}
