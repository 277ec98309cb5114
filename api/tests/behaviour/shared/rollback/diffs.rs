//! Locating a desync.

use super::*;

fn differing_parts(a: &World, b: &World) -> Vec<&'static str> {
    a.part_hashes().into_iter().zip(b.part_hashes()).filter(|(a, b)| a != b).map(|(a, _)| a.0).collect()
}

#[test]
fn equal_worlds_have_no_differences() {
    let (a, b) = (game::at(50), game::at(50));
    assert_eq!(saved(&a).diff(&saved(&b)), []);
    assert_eq!(a.part_hashes(), saved(&b).part_hashes());
    let names: Vec<_> = a.part_hashes().into_iter().map(|(name, _)| name).collect();
    assert!(["bodies", "shapes", "contacts", "joints"].iter().all(|name| names.contains(name)));
}

#[test]
fn a_diff_names_the_body_and_the_field() {
    let mut a = game::at(5);
    let body = a.bodies().nth(4).unwrap().id();
    let mut b = a.clone();
    a.body_mut(body).unwrap().set_velocity(xy(0.0, 1.0)).unwrap();
    b.body_mut(body).unwrap().set_velocity(xy(0.0, 1.0f32.next_up())).unwrap();
    assert_eq!(differing_parts(&a, &b), ["bodies"]);
    let differences = saved(&a).diff(&saved(&b));
    assert!(differences.iter().all(|difference| difference.body == Some(body)));
    assert_eq!(
        differences[0].to_string(),
        format!("{body:?}: history.bodies.velocity.y is 1.0 against 1.0000001")
    );
}

#[test]
fn a_diff_names_the_shape_and_its_body() {
    let (a, mut b) = (game::at(5), game::at(5));
    let (shape, body) = b.shapes().nth(2).map(|shape| (shape.id(), shape.body())).unwrap();
    b.shape_mut(shape).unwrap().set_geometry(ball(0.1)).unwrap();
    let differences = saved(&a).diff(&saved(&b));
    let named =
        differences.iter().find(|difference| difference.field == "shapes.colliders.geometry.kind").unwrap();
    assert_eq!((named.shape, named.body, named.part.as_str()), (Some(shape), Some(body), "shapes"));
}

#[test]
fn a_diff_names_a_joint_that_one_world_lacks() {
    let (a, mut b) = (game::at(0), game::at(0));
    let joint = b.joints().last().unwrap().id();
    b.remove_joint(joint);
    assert!(differing_parts(&a, &b).contains(&"joints"));
    assert!(saved(&a).diff(&saved(&b)).iter().any(|difference| difference.joint == Some(joint)));
}

#[test]
fn a_setting_comes_first() {
    let (a, mut b) = (game::at(5), game::at(5));
    b.set_gravity(xy(0.0, -9.0)).unwrap();
    b.step(DT).unwrap();
    assert_eq!(saved(&a).diff(&saved(&b))[0].to_string(), "settings: rules.gravity.y is -10.0 against -9.0");
}
