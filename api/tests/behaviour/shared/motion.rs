//! Motion against its closed forms.

use super::*;

#[test]
fn a_dropped_crate_comes_to_rest_on_the_floor() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let body = world.spawn(crate_at(0.0, 2.0)).unwrap();
    run(&mut world, 2.0);
    let body = world.body(body).unwrap();
    assert_near(body.position().y, 0.5, 0.005);
    assert_near(body.velocity().length(), 0.0, 1e-3);
}
