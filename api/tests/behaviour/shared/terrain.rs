//! Height fields that are edited in place, and half-spaces.

use super::rollback::assert_survives;
use super::stage::*;
use super::*;

fn with_field(shape: ShapeDef) -> (World, BodyId) {
    let mut world = World::new();
    let ground = world.spawn(BodyDef::fixed().shape(shape)).unwrap();
    (world, ground)
}

fn under(world: &World, x: f32) -> Option<Hit> {
    world.query().ray(xy(x, 50.0), xy(0.0, -100.0)).nearest().unwrap()
}

#[test]
fn ground_that_rises_lifts_what_is_on_it_and_throws_nothing() {
    let mut faults = Faults::default();
    for (rise, size, wait) in
        [(0.02, 1.0, 0.2), (0.3, 0.2, 1.5), (1.0, 1.0, 1.5), (1.0, 0.1, 0.2), (20.0, 0.7, 1.5)]
    {
        let (mut world, ground) = with_field(field(&[0.0; 40], 0.7));
        let mut bodies = vec![world.spawn(loose(5.1, 0.5 * size, ball(0.5 * size))).unwrap()];
        bodies.extend(
            (0..3).map(|level| {
                world.spawn(loose(9.3, (level as f32 + 0.5) * size, block(size, size))).unwrap()
            }),
        );
        let hero = world.add_character(CharacterDef::new(xy(13.0, 0.92))).unwrap();
        world.character_mut(hero).unwrap().walk(Vector::ZERO).unwrap();
        bodies.push(world.character(hero).unwrap().body());
        let jelly = SoftBodyDef::lattice(Vector::ONE, std::array::from_fn(|_| 3)).unwrap().at(xy(17.0, 0.6));
        let jelly = world.add_soft_body(jelly).unwrap();
        run(&mut world, wait + 0.3);
        let heights = |world: &World| -> Vec<f64> {
            let rigid = bodies.iter().map(|&body| position_of(world, body).y);
            rigid.chain([world.soft_body(jelly).unwrap().center_of_mass().y]).collect()
        };
        let before = heights(&world);
        reshape(&mut first_shape(&mut world, ground), 2, &[rise; 30]).unwrap();
        for frame in 0..30 {
            world.step(DT).unwrap();
            for (place, (now, before)) in heights(&world).into_iter().zip(&before).enumerate() {
                let off = now - before - f64::from(rise);
                faults.check(off.abs() < 0.04, || {
                    format!("rise {rise}, size {size}: {place} is {off} off in frame {frame}")
                });
            }
        }
        world.audit().unwrap();
    }
    faults.assert_none();
}

#[test]
fn an_edit_wakes_only_its_neighbours_and_so_does_a_new_geometry() {
    let edits: [fn(&mut ShapeMut<'_>); 3] = [
        |shape| reshape(shape, 50, &[-0.5; 2]).unwrap(),
        |shape| shape.set_holes(stretch(50, 51)[0], stretch(50, 51)[1], true).unwrap(),
        |shape| {
            let heights: Vec<_> = (0..101).map(|sample| if sample / 2 == 25 { -0.5 } else { 0.0 }).collect();
            shape.set_geometry(field(&heights, 1.0).geometry).unwrap();
        },
    ];
    for edit in edits {
        let (mut world, ground) = with_field(field(&[0.0; 101], 1.0));
        let boxes: Vec<_> = (0..100)
            .map(|cell| world.spawn(loose(cell as f32 + 0.5, 0.15, block(0.3, 0.3))).unwrap())
            .collect();
        run(&mut world, 1.0);
        assert_eq!(world.awake_bodies().count(), 0);
        edit(&mut first_shape(&mut world, ground));
        world.step(DT).unwrap();
        assert!(world.awake_bodies().all(|body| (body.position().x - 50.5).abs() < 2.5));
        run(&mut world, 0.5);
        assert!(position_of(&world, boxes[50]).y < -0.3);
    }
}

#[test]
fn an_edited_field_is_the_field_that_would_be_built() {
    let random = &mut Seeded(3);
    let (mut heights, mut cells) = ([0.0; 150], [(false, 0); 149]);
    let materials: Vec<_> = (0..4).map(|id| Material::default().surface(100 + id)).collect();
    let (mut world, ground) = with_field(field(&heights, 0.5).part_materials(materials));
    for round in 0..60 {
        let start = random.between(0.0, 148.0) as usize;
        let end = (start + 1 + random.between(0.0, 30.0) as usize).min(149);
        let ([from, to], mut shape) = (stretch(start as u32, end as u32), first_shape(&mut world, ground));
        if round % 3 == 0 {
            let (is_hole, material) = (round % 2 == 0, round / 3 % 4);
            cells[start..end].fill((is_hole, material));
            shape.set_holes(from, to, is_hole).unwrap();
            shape.set_cell_materials(from, to, material).unwrap();
            assert_eq!((shape.is_hole(from), shape.cell_material(from)), (Ok(is_hole), Ok(material)));
        } else {
            heights[start..=end].fill_with(|| random.between(-1.0, 1.0) * f32::from(round) * 0.5);
            reshape(&mut shape, start as u32, &heights[start..=end]).unwrap();
            assert_eq!(shape.height(from), Ok(heights[start]));
        }
        for (cell, &(is_hole, material)) in cells.iter().enumerate() {
            let hit = under(&world, (cell as f32 + 0.25) * 0.5);
            assert_eq!(hit.map(|hit| hit.surface), (!is_hole).then_some(100 + u32::from(material)));
            if let Some(hit) = hit {
                assert_near(hit.point.y, f64::from(0.75 * heights[cell] + 0.25 * heights[cell + 1]), 1e-3);
            }
        }
    }
    world.audit().unwrap();
}

#[test]
fn a_cell_gives_its_friction_and_surface_to_what_lands_on_it() {
    let materials = [Material::default().surface(1), Material::default().friction(0.0).surface(2)];
    let (mut world, ground) = with_field(field(&[0.0; 40], 1.0).part_materials(materials));
    let [from, to] = stretch(20, 39);
    first_shape(&mut world, ground).set_cell_materials(from, to, 1).unwrap();
    let bodies = [5.0, 25.0]
        .map(|x| world.spawn(loose(x, 0.5, unit_box().contact_events(true)).velocity(xy(2.0, 0.0))).unwrap());
    let hero = world.add_character(CharacterDef::new(xy(35.0, 0.92))).unwrap();
    world.character_mut(hero).unwrap().walk(Vector::ZERO).unwrap();
    world.step(DT).unwrap();
    let surfaces: Vec<_> =
        world.events().contacts_began().iter().map(|event| event.a.surface + event.b.surface).collect();
    assert_eq!(surfaces, [1, 2]);
    run(&mut world, 1.0);
    assert_near(velocity_of(&world, bodies[0]).x, 0.0, 0.01);
    assert_near(velocity_of(&world, bodies[1]).x, 2.0, 0.01);
    assert_eq!(world.character(hero).unwrap().ground().unwrap().surface, 2);
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let (mut world, ground) = with_field(field(&[0.0; 10], 1.0).part_materials([Material::default(); 2]));
    let (body, hash) = (world.spawn(crate_at(3.0, 3.0)).unwrap(), world.state_hash());
    let (mut shape, [from, _], [_, beyond]) =
        (first_shape(&mut world, ground), stretch(2, 4), stretch(2, 10));
    let refusals = [
        reshape(&mut shape, 8, &[1.0; 3]),
        reshape(&mut shape, u32::MAX, &[1.0]),
        reshape(&mut shape, 0, &[1.0, f32::NAN]),
        reshape(&mut shape, 0, &[1e30]),
        shape.set_holes(from, beyond, true),
        shape.set_cell_materials(from, beyond, 1),
        shape.is_hole(beyond).map(drop),
        reshape(&mut first_shape(&mut world, body), 0, &[1.0]),
    ];
    for (place, refusal) in refusals.into_iter().enumerate() {
        assert!(matches!(refusal, Err(Error::Invalid { .. })), "{place}: {refusal:?}");
    }
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn edits_survive_rollback_and_leave_a_shared_geometry_alone() {
    let shape = field(&[0.0; 80], 0.5).part_materials([Material::default(); 2]);
    let (mut world, ground) = with_field(shape.clone());
    world.spawn(solid(100.0, 0.0, shape)).unwrap();
    (0..6).for_each(|place| {
        drop(world.spawn(loose(3.0 + 5.0 * place as f32, 0.5, convex_kinds().swap_remove(place % 5))))
    });
    assert_survives(&mut world, 16, |world| {
        let frame = world.steps() as u32;
        let ([from, to], mut shape) = (stretch(frame * 4, frame * 4 + 2), first_shape(world, ground));
        reshape(&mut shape, frame * 7 % 70, &[0.1 * frame as f32; 9]).unwrap();
        shape.set_holes(from, to, frame.is_multiple_of(3)).unwrap();
        shape.set_cell_materials(from, to, 1).unwrap();
        world.step(DT).unwrap();
    });
    assert!((0..79).all(|cell| under(&world, 100.2 + 0.5 * cell as f32).unwrap().point.y.abs() < 1e-4));
}

#[test]
fn every_shape_rests_on_a_half_space_and_is_put_out_of_it() {
    for (kind, depth) in convex_kinds().into_iter().flat_map(|kind| [(kind.clone(), -2.0), (kind, 2.0)]) {
        let (mut world, _) = with_field(ShapeDef::new(Geometry::half_space(xy(0.0, 3.0))));
        let body = loose(5000.0, -depth, kind.clone()).rotation(turn(0.7)).angular_damping(4.0);
        let body = world.spawn(body).unwrap();
        run(&mut world, 4.0);
        let body = world.body(body).unwrap();
        assert_near(kind.bounds(body.position(), body.rotation()).unwrap().min.y, 0.0, 0.01);
        assert_near(under(&world, -900.0).unwrap().fraction, 0.5, 1e-6);
    }
}
