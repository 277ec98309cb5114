//! Soft bodies among the other systems.

use super::*;

fn pool() -> WaterDef {
    WaterDef::new(xy(0.0, -5.0), xy(0.0, 0.0).map(|_| 10.0)).drag_coefficient(0.0)
}

#[test]
fn a_block_of_half_the_density_floats_half_under_and_a_dense_one_sinks() {
    let mut world = World::new();
    world.add_water(pool().density(2.0).linear_drag(3.0)).unwrap();
    let light = world.add_soft_body(jelly(1.0, 4).at(xy(-2.0, 1.0))).unwrap();
    let dense = world.add_soft_body(jelly(1.0, 4).at(xy(2.0, 1.0)).density(4.0)).unwrap();
    run(&mut world, 4.0);
    assert_near(world.soft_body(light).unwrap().center_of_mass().y, 0.0, 0.02);
    // Half of its weight is left, against a drag of 3 per second.
    assert_near(world.soft_body(dense).unwrap().velocity().y, -5.0 / 3.0, 0.02);
}

#[test]
fn wind_wakes_a_rope_and_carries_it_along() {
    let mut world = weightless();
    let rope = world
        .add_soft_body(SoftBodyDef::rope(xy(-4.0, -6.0), xy(-4.0, -4.0), 9).unwrap().awake(false))
        .unwrap();
    world.add_water(pool().density(0.0).linear_drag(1.0).current(xy(2.0, 0.0))).unwrap();
    run(&mut world, 1.0);
    assert_near(world.soft_body(rope).unwrap().velocity().x, 2.0 * (1.0 - (-1_f64).exp()), 0.01);
}

#[test]
fn a_blast_throws_a_balloon_as_it_does_a_ball() {
    let mut world = weightless();
    let soft = world.add_soft_body(balloon().at(xy(50.0, 0.0)).awake(false)).unwrap();
    let beyond = world.add_soft_body(balloon().at(xy(0.0, 200.0)).awake(false)).unwrap();
    let rigid = world.spawn(BodyDef::dynamic().at(xy(-50.0, 0.0)).shape(ball(1.0))).unwrap();
    world.explode(ExplosionDef::new(xy(0.0, 0.0), 100.0, 2.0)).unwrap();
    run(&mut world, 0.1);
    let rigid = world.body(rigid).unwrap();
    assert_near(
        world.soft_body(soft).unwrap().velocity().x / (rigid.velocity().x * rigid.mass()),
        -1.0,
        0.05,
    );
    assert!(!world.soft_body(beyond).unwrap().is_awake());
}

#[test]
fn a_flag_flies_in_a_wind_and_hangs_without_one() {
    let tips = [0.0, 8.0, 30.0].map(|speed| {
        let mut world = World::new();
        world.add_water(WaterDef::wind(xy(0.0, 0.0), xy(0.0, 0.0).map(|_| 100.0), xy(speed, 0.0))).unwrap();
        let flag = world.add_soft_body(super::super::super::soft_kinds::flag()).unwrap();
        run(&mut world, 6.0);
        let (mut reach, mut flutter) = (0.0, 0.0_f32);
        for _ in 0..120 {
            world.step(DT).unwrap();
            reach += world.soft_body(flag).unwrap().center_of_mass().x / 120.0;
            flutter = flutter.max(world.soft_body(flag).unwrap().velocity().length());
        }
        assert!(flutter < 0.5 * speed + 0.5 && (speed == 0.0 || flutter > 0.05), "{flutter} in {speed}");
        reach
    });
    assert!(tips[0] < 0.35 && tips[1] > 0.55 && tips[2] > 0.65, "{tips:?}");
}
