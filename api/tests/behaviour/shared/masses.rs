//! Masses that are given in place of densities.

use super::stage::*;
use super::*;

#[test]
fn a_given_mass_is_spread_as_a_density_would_be() {
    for geometry in convex_kinds() {
        let mut world = space();
        let defs = [
            loose(0.0, 0.0, weighing(geometry.clone(), 7.0)),
            loose(9.0, 0.0, ShapeDef::new(geometry.clone()).density(3.0).mass(7.0)),
            loose(18.0, 0.0, ShapeDef::new(geometry).density(3.0)).mass(7.0),
        ];
        let [expected, by_shape, by_body] = defs.map(|def| {
            let body = world.spawn(&def).unwrap();
            assert_eq!(
                (world.body(body).unwrap().def().mass, world.body(body).unwrap().def().shapes[0].mass),
                (def.mass, def.shapes[0].mass)
            );
            world.body(body).unwrap().mass_properties()
        });
        for found in [by_shape, by_body] {
            assert_eq!((found.mass, found.center), (7.0, expected.center));
            assert_near(inertia_about_z(found.inertia) / inertia_about_z(expected.inertia), 1.0, 1e-5);
        }
    }
}

#[test]
fn a_given_mass_outlasts_changes_of_shape_until_it_is_replaced() {
    let mut world = space();
    let body = world.spawn(loose(0.0, 0.0, unit_box().mass(5.0))).unwrap();
    let mass = |world: &World| world.body(body).unwrap().mass();
    first_shape(&mut world, body).set_geometry(block(2.0, 2.0)).unwrap();
    assert_eq!(mass(&world), 5.0);

    world.body_mut(body).unwrap().set_mass(40.0).unwrap();
    world.add_shape(body, unit_box().mass(15.0).offset(xy(4.0, 0.0))).unwrap();
    assert_eq!((mass(&world), world.body(body).unwrap().center_of_mass().x), (40.0, 3.0));

    world.body_mut(body).unwrap().set_mass(None).unwrap();
    first_shape(&mut world, body).set_geometry(block(1.0, 1.0)).unwrap();
    first_shape(&mut world, body).set_density(2.0).unwrap();
    assert_eq!(mass(&world), 17.0);
    world.audit().unwrap();
}

#[test]
fn pieces_share_a_given_mass_by_their_volumes() {
    for def in [
        loose(0.0, 0.0, ShapeDef::new(slab(4.0, 1.0, 1.0)).mass(100.0)),
        loose(0.0, 0.0, slab(4.0, 1.0, 1.0)).mass(100.0),
    ] {
        let (mut world, mut pieces) = (space(), Vec::new());
        let (body, piece) = (world.spawn(def).unwrap(), |width: f32| PieceDef::new(slab(width, 1.0, 1.0)));
        world.shatter(body, [piece(1.0), piece(3.0)], &mut pieces).unwrap();
        assert_eq!([0, 1].map(|place| world.body(pieces[place]).unwrap().mass()), [25.0, 75.0]);
    }
}

#[test]
fn a_bad_mass_is_refused_by_name() {
    let mut world = space();
    for mass in [-1.0, f32::NAN, 1e13] {
        for def in [crate_at(0.0, 0.0).mass(mass), loose(0.0, 0.0, unit_box().mass(mass))] {
            assert!(world.spawn(def).unwrap_err().to_string().contains("mass"));
        }
    }
    assert_eq!(world.bodies().count(), 0);
}
