//! The maths agrees with `f64` and with its own identities.

use std::f64::consts::TAU;

use rockslide_core::{
    Aabb, D2, D3, Dim, Inertia, Pose, Random, Rotation, Sym3, Vec3, Vector, atan2, sin_cos,
};

#[track_caller]
fn assert_near<V: Vector<f32>>(found: V, expected: V, tolerance: f32) {
    assert!((found - expected).length() <= tolerance, "{found:?} is not {expected:?}");
}

#[test]
fn sines_and_cosines_are_accurate_up_to_ten_thousand_radians() {
    let mut random = Random::new(1);
    for reach in [1e-3, 1.0, 10.0, 1e4] {
        for _ in 0..50_000 {
            let angle = random.range(-reach, reach);
            let ((sin, cos), (true_sin, true_cos)) = (sin_cos(angle), f64::from(angle).sin_cos());
            assert!((f64::from(sin) - true_sin).abs() < 2.5e-7, "sin {angle}");
            assert!((f64::from(cos) - true_cos).abs() < 2.5e-7, "cos {angle}");
        }
    }
    assert_eq!(sin_cos(0.0), (0.0, 1.0));
}

#[test]
fn sines_and_cosines_of_huge_angles_stay_in_range() {
    let mut random = Random::new(2);
    for reach in [1e6, 1e7, 1e8, 1e12, 1e38] {
        for _ in 0..10_000 {
            let angle = random.range(-reach, reach);
            let (sin, cos) = sin_cos(angle);
            assert_near(sin * sin + cos * cos, 1.0, 1e-5);
        }
    }
}

#[test]
fn angles_of_vectors_are_accurate_in_every_quadrant() {
    let mut random = Random::new(3);
    let mut number = || [0.0, 1e-20, 1e-3, 1.0, 1.0, 1e20][random.below(6)] * random.range(-1.0, 1.0);
    for _ in 0..200_000 {
        let (y, x) = (number(), number());
        let expected = f64::from(y + 0.0).atan2(f64::from(x + 0.0));
        let error = (f64::from(atan2(y, x)) - expected).abs();
        assert!(error < 4e-7 || TAU - error < 4e-7, "atan2({y}, {x}) is off by {error}");
    }
}

fn rotations_and_poses_undo_and_compose<D: Dim>() {
    let mut random = Random::new(4);
    for _ in 0..5000 {
        let turn = random.vector::<D::Angular<f32>>(3.0).capped(3.1);
        assert_near(D::Rotation::<f32>::from_turn(turn).turn(), turn, 2e-6);
        let mut pose = || Pose::<D> { position: random.vector(1.0), rotation: random.rotation::<D>() };
        let (a, b, point) = (pose(), pose(), pose().position);
        assert_near((a * b).apply(point), a.apply(b.apply(point)), 4e-6);
        assert_near(a.to(b).apply(point), a.inverse().apply(b.apply(point)), 4e-6);
        assert_near(a.unapply(a.apply(point)), point, 4e-6);
        let apart = (a.rotation.rotate(point) - b.rotation.rotate(point)).length();
        assert!(apart <= a.rotation.distance(b.rotation) * point.length() + 2e-6);
        let bounds = Aabb::<D>::around(Vector::zero(), point.magnitudes()).posed(a);
        assert!(bounds.grown(2e-6).contains(Aabb::point(a.apply(point))));
        let small = D::Rotation::<f32>::from_turn(turn * 1e-4);
        assert_near(small.rotate(point), point + D::swing(turn * 1e-4, point), 1e-6);
    }
}

#[test]
fn rotations_and_poses_undo_and_compose_in_both_dimensions() {
    rotations_and_poses_undo_and_compose::<D2>();
    rotations_and_poses_undo_and_compose::<D3>();
}

#[test]
fn tangents_complete_a_right_handed_frame() {
    let mut random = Random::new(5);
    let axes = (0..3).flat_map(|axis| [Vec3::unit(axis), -Vec3::unit(axis)]);
    for normal in axes.chain((0..5000).map(|_| random.vector::<Vec3>(1.0).direction_or(Vec3::unit(0)))) {
        let [first, second] = normal.tangents();
        assert_near(first.cross(second), normal, 1e-6);
        assert_near(normal.cross(first), second, 1e-6);
    }
}

#[test]
fn a_rotated_inertia_acts_in_the_rotated_frame() {
    let mut random = Random::new(6);
    for _ in 0..5000 {
        let inertia = Sym3::of_point(random.vector(1.0)) + Sym3::of_point(random.vector(1.0));
        let (rotation, spin) = (random.rotation::<D3>(), random.vector::<Vec3>(1.0));
        let expected = rotation.rotate(inertia.apply(rotation.unrotate(spin)));
        assert_near(inertia.rotated(rotation).apply(spin), expected, 1e-5);
    }
}

#[test]
fn an_inverted_inertia_undoes_it_at_any_scale_and_with_any_axes_locked() {
    let mut random = Random::new(7);
    for scale in [1e-12, 1.0, 1e24] {
        for free in 0..8 {
            let factors = Vec3::from_axes(|axis| (free >> axis & 1) as f32);
            for _ in 0..500 {
                let moments = Vec3::from_axes(|_| random.range(0.05, 1.0) * scale);
                let inertia = Sym3::from_moments(moments).rotated(random.rotation::<D3>()).masked(factors);
                let spin = random.vector::<Vec3>(1.0);
                assert_near(inertia.inverted().apply(inertia.apply(spin)), spin.times(factors), 2e-5);
            }
        }
    }
}

#[test]
fn a_thin_rod_keeps_the_inverse_inertia_of_each_of_its_axes() {
    let mut random = Random::new(8);
    for _ in 0..2000 {
        let (rotation, moments) = (random.rotation::<D3>(), Vec3::new(1.0, 1e-4, 1.0));
        let inverse = Sym3::from_moments(moments).rotated(rotation).inverted();
        for axis in 0..3 {
            let direction = rotation.rotate(Vec3::unit(axis));
            assert_near(direction.dot(inverse.apply(direction)) * moments.axis(axis), 1.0, 0.01);
        }
    }
}
