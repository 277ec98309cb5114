//! Tile maps.

use super::shared::rollback::assert_survives;
use super::shared::stage::*;
use super::shared::{DT, assert_near, run};
use super::*;

/// A map drawn from the top down.
fn level(rows: &[&str], cell: f32) -> (World, BodyId) {
    let tile = |sign| match sign {
        '#' => Tile::SOLID,
        '-' => Tile::PLATFORM,
        '/' => Tile::LOWER_RIGHT,
        '\\' => Tile::LOWER_LEFT,
        _ => Tile::EMPTY,
    };
    let tiles: Vec<_> = rows.iter().rev().flat_map(|row| row.chars().map(tile)).collect();
    let mut world = World::new();
    let map = world
        .spawn(BodyDef::fixed().shape(Geometry::tile_map(&tiles, rows[0].len(), cell).unwrap()))
        .unwrap();
    (world, map)
}

#[test]
fn nothing_snags_on_the_seams_of_a_floor_or_a_wall() {
    for (cell, size, speed) in [(1.0, 0.9, 3.0), (0.25, 1.0, 0.5), (0.5, 0.5, 20.0), (0.1, 2.0, 7.0)] {
        for geometry in [block(size, size), ball(0.5 * size), Geometry::capsule(size, 0.3 * size)] {
            let (mut world, _) = level(&[&"#".repeat(200)], cell);
            let slider = loose(2.0, cell + 0.5 * size, ShapeDef::new(geometry.clone()).friction(0.0))
                .velocity(xy(speed, 0.0));
            let slider = world.spawn(slider.locked_rotations(NO_TURNING)).unwrap();
            run(&mut world, 1.0);
            assert!(velocity_of(&world, slider).abs_diff_eq(xy(speed, 0.0), 0.01), "{cell} {size} {speed}");
        }
        let (mut world, _) = level(&["#"; 200], cell);
        let faller = world
            .spawn(loose(cell + 0.5 * size, 18.0, ShapeDef::new(block(size, size)).friction(0.0)))
            .unwrap();
        for _ in 0..60 {
            world.body_mut(faller).unwrap().apply_force(xy(-20.0 * size * size, 0.0)).unwrap();
            world.step(DT).unwrap();
        }
        assert_near(velocity_of(&world, faller).y, -10.0, 0.02);
    }
}

#[test]
fn a_character_takes_ramps_and_jumps_and_drops_through_a_platform() {
    let (mut world, _) =
        level(&["            ---  ", "    /##\\         ", "   /####\\        ", "#################"], 1.0);
    let hero = world.add_character(CharacterDef::new([1.5, 1.92])).unwrap();
    let mut walk = |velocity: [f32; 2], seconds: f32, drops: bool| {
        assert_eq!(drops && world.character_mut(hero).unwrap().drop_through().unwrap(), drops);
        world.character_mut(hero).unwrap().walk(velocity).unwrap();
        run(&mut world, seconds);
        world.character(hero).unwrap().position()
    };
    assert!(walk([3.0, 0.0], 1.5, false).abs_diff_eq(DVec2::new(6.0, 3.92), 0.05));
    assert!(walk([3.0, 0.0], 2.5, false).abs_diff_eq(DVec2::new(13.5, 1.92), 0.1));
    assert_near(walk([0.5, 7.3], 0.7, false).y, 1.92 + 5.11 - 2.45, 0.05);
    assert_near(walk([0.0, 0.0], 1.0, false).y, 1.92, 0.02);
    assert_near(walk([0.0, 8.5], 0.4, false).y, 1.92 + 3.4 - 0.8, 0.08);
    assert_near(walk([0.0, 0.0], 1.6, false).y, 4.92, 0.02);
    assert_near(walk([0.0, 0.0], 1.5, true).y, 1.92, 0.02);
}

#[test]
fn digging_wakes_what_is_near_and_building_puts_out_what_it_buries() {
    let rows =
        [" ".repeat(60), " ".repeat(60), " ".repeat(60), " ".repeat(60), "#".repeat(60), "#".repeat(60)];
    let (mut world, map) = level(&rows.each_ref().map(String::as_str), 1.0);
    let boxes: Vec<_> =
        (0..60).map(|cell| world.spawn(loose(cell as f32 + 0.5, 2.3, block(0.6, 0.6))).unwrap()).collect();
    run(&mut world, 1.0);
    first_shape(&mut world, map).set_tile([10, 1], Tile::EMPTY).unwrap();
    world.step(DT).unwrap();
    assert!(world.awake_bodies().count() <= 3);
    first_shape(&mut world, map).set_tiles([30, 2], [45, 4], Tile::SOLID).unwrap();
    run(&mut world, 3.0);
    assert_near(position_of(&world, boxes[10]).y, 1.3, 0.01);
    assert_near(position_of(&world, boxes[37]).y, 4.3, 0.01);
    for body in boxes {
        assert_eq!(world.query().exclude(body).overlap_point(position_of(&world, body)).any(), Ok(false));
    }
}

#[test]
fn queries_agree_with_a_shape_for_each_tile() {
    let (random, mut world, mut oracle) = (&mut Seeded(5), World::new(), World::new());
    let materials = [Material::default().surface(4), Material::default().surface(9)];
    let shape = ShapeDef::new(Geometry::empty_tile_map([70, 40], 0.5).unwrap()).part_materials(materials);
    let frame = BodyDef::fixed().at([3.0, -2.0]).rotation(0.3);
    let (map, mut parts) = (world.spawn(frame.clone().shape(shape)).unwrap(), frame);
    let corners = [[0.0, 0.0], [0.5, 0.0], [0.5, 0.5], [0.0, 0.5]];
    for cell in (0..70 * 40).map(|cell| [cell % 70, cell / 70]) {
        let (form, material) = (random.between(0.0, 30.0) as usize, cell[0] as usize % 2);
        let forms = [
            Tile::LOWER_LEFT,
            Tile::LOWER_RIGHT,
            Tile::UPPER_RIGHT,
            Tile::UPPER_LEFT,
            Tile::SOLID,
            Tile::SOLID,
        ];
        if let Some(tile) = forms.get(form) {
            first_shape(&mut world, map).set_tile(cell, tile.with_material(material as u16)).unwrap();
            let points: Vec<_> = (0..4)
                .filter(|&corner| form >= 4 || corner != (form + 2) % 4)
                .map(|corner| corners[corner])
                .collect();
            let part = ShapeDef::new(Geometry::polygon(&points).unwrap()).material(materials[material]);
            parts = parts.shape(part.offset(cell.map(|own| 0.5 * own as f32)));
        }
    }
    oracle.spawn(parts).unwrap();
    for _ in 0..1500 {
        let (from, way) = (random.vector(20.0) + xy(15.0, 12.0), random.vector(9.0));
        let [inside, expected] = [&world, &oracle].map(|own| own.query().overlap_point(from).any().unwrap());
        assert_eq!(inside, expected, "{from}");
        let [hit, expected] = [&world, &oracle].map(|own| own.query().ray(from, way).nearest().unwrap());
        if !inside {
            assert_eq!(hit.map(|hit| hit.surface), expected.map(|hit| hit.surface), "{from} {way}");
            assert_near(
                hit.map_or(1.0, |hit| hit.fraction),
                expected.map_or(1.0, |hit| hit.fraction.into()),
                1e-4,
            );
            if let Some(hit) = hit {
                let shape = world.shape(hit.shape).unwrap();
                assert_ne!(shape.tile(shape.cell_of_part(hit.part).unwrap()), Ok(Tile::EMPTY));
            }
        }
    }
}

#[test]
fn tiles_survive_rollback_and_bad_ones_are_refused() {
    let (mut world, map) = level(&["        ", "  -- /\\ ", "########"], 1.0);
    (0..5).for_each(|place| {
        drop(world.spawn(loose(1.0 + 1.5 * place as f32, 3.0, convex_kinds().swap_remove(place))))
    });
    assert_survives(&mut world, 24, |world| {
        let frame = world.steps() as u32;
        let tile = [Tile::SOLID, Tile::EMPTY, Tile::UPPER_LEFT][frame as usize % 3];
        first_shape(world, map).set_tile([frame % 8, frame / 8], tile).unwrap();
        world.step(DT).unwrap();
    });
    let hash = world.state_hash();
    let mut shape = first_shape(&mut world, map);
    assert!(
        shape.set_tile([8, 0], Tile::SOLID).is_err() && shape.set_tile([0, u32::MAX], Tile::SOLID).is_err()
    );
    assert!(shape.set_heights(0, &[1.0]).is_err() && shape.tile([0, 3]).is_err());
    assert!(
        Geometry::tile_map(&[Tile::SOLID; 7], 2, 1.0).is_err() && Geometry::tile_map(&[], 0, 1.0).is_err()
    );
    assert!(
        Geometry::empty_tile_map([u32::MAX; 2], 1.0).is_err()
            && Geometry::empty_tile_map([4; 2], 0.0).is_err()
    );
    assert!(world.spawn(loose(0.0, 9.0, Geometry::empty_tile_map([4; 2], 1.0).unwrap())).is_err());
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_resting_character_is_put_out_of_new_tiles() {
    let (mut world, map) = level(&["       ", "       ", "       ", "#######"], 1.0);
    let hero = world.add_character(CharacterDef::new([3.4, 1.92])).unwrap();
    world.character_mut(hero).unwrap().walk([0.0; 2]).unwrap();
    run(&mut world, 1.0);
    first_shape(&mut world, map).set_tiles([0, 1], [7, 3], Tile::SOLID).unwrap();
    run(&mut world, 1.0);
    assert_near(world.character(hero).unwrap().position().y, 3.92, 0.02);
}

#[test]
fn new_tiles_in_a_pond_put_no_particle_under_the_floor() {
    for end in [[4, 2], [6, 3]] {
        let (mut world, map) = level(&[&["#      #"; 6][..], &["########"]].concat(), 0.24);
        let id = world.add_fluid(FluidDef::water(0.04)).unwrap();
        world.fluid_mut(id).unwrap().fill(&block(1.44, 0.4), [0.96, 0.44], 0.0).unwrap();
        first_shape(&mut world, map).set_tiles([3, 1], end, Tile::SOLID).unwrap();
        run(&mut world, 1.0);
        for &at in world.fluid(id).unwrap().positions() {
            assert!(at.y > 0.24 && world.query().overlap_point(at).any() == Ok(false), "{at}");
        }
    }
}
