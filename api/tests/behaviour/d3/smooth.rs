//! Cones, tapered capsules, and rounded and stretched shapes.

use super::shared::stage::*;
use super::shared::{assert_near, run};
use super::*;

#[test]
fn mass_agrees_with_the_points_that_are_inside() {
    for kind in odd_kinds() {
        let (mut world, bounds, cells) = (space(), kind.bounds(Vec3::ZERO, Quat::IDENTITY).unwrap(), 22);
        world.spawn(solid(0.0, 0.0, kind.clone())).unwrap();
        let (size, random) = ((bounds.max - bounds.min).as_vec3() / cells as f32, &mut Seeded(2));
        let place = |cell: u32| {
            Vec3::from([1, cells, cells * cells].map(|stride| (cell / stride % cells) as f32 + 0.5))
        };
        let inside: Vec<_> = (0..cells.pow(3))
            .map(|cell| bounds.min.as_vec3() + (place(cell) + random.vector(0.5)) * size)
            .filter(|&point| {
                world
                    .query()
                    .closest_point(point, 1.0)
                    .nearest()
                    .unwrap()
                    .is_some_and(|near| near.distance <= 0.0)
            })
            .collect();
        let (mass, count) = (kind.mass_properties(1.0).unwrap(), inside.len() as f32);
        let center = inside.iter().sum::<Vec3>() / count;
        let spread = inside.iter().map(|&point| (point - center) * (point - center)).sum::<Vec3>()
            * size.element_product();
        assert_near(count * size.element_product() / mass.mass, 1.0, 0.015);
        assert_near(center.distance(mass.center), 0.0, 0.01);
        assert_near((spread.y + spread.z) / mass.inertia.x_axis.x, 1.0, 0.03);
        assert_near((spread.x + spread.z) / mass.inertia.y_axis.y, 1.0, 0.03);
    }
}

#[test]
fn a_cone_stands_on_its_base_and_rolls_around_its_tip() {
    let mut world = yard();
    let standing = world.spawn(loose(9.0, 0.75, Geometry::cone(1.5, 0.6))).unwrap();
    let lying = loose(0.0, 0.3, Geometry::cone(1.5, 0.6))
        .rotation(tilt(std::f32::consts::FRAC_PI_2 + 0.6f32.atan2(1.5)));
    let lying = world.spawn(lying.can_sleep(false)).unwrap();
    run(&mut world, 1.0);
    let tip = |world: &World| world.body(lying).unwrap().point_to_world([0.0, 0.75, 0.0]);
    let (start, from) = (tip(&world), position_of(&world, lying));
    world.body_mut(lying).unwrap().set_angular_velocity([3.0, 0.0, 0.0]).unwrap();
    run(&mut world, 2.0);
    assert!(tip(&world).distance(start) < 0.1 && position_of(&world, lying).distance(from) > 0.4);
    assert!(
        !is_awake(&world, standing) && position_of(&world, standing).abs_diff_eq(place(9.0, 0.75), 0.005)
    );
}

#[test]
fn bad_sizes_are_refused() {
    let flat = Geometry::height_field(&[0.0; 4], 2, 1.0).unwrap();
    let bad = [
        Geometry::cone(0.0, 1.0),
        Geometry::cone(1.0, f32::NAN),
        Geometry::truncated_cone(1.0, 0.0, 0.0),
        Geometry::tapered_capsule(1.0, 0.8, 0.8),
        Geometry::tapered_capsule(2.0, -0.1, 0.5),
        block(1.0, 1.0).rounded(-0.1),
        flat.rounded(0.1),
    ];
    for (place, geometry) in bad.into_iter().enumerate() {
        assert!(matches!(space().spawn(solid(0.0, 0.0, geometry)), Err(Error::Invalid { .. })), "{place}");
    }
}
