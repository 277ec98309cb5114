//! The tree of parts against brute force.

use rockslide_collide::PartTree;
use rockslide_core::{Aabb, D2, D3, Dim, Lanes, Random, Vec3, Vector};

fn random_box<D: Dim>(random: &mut Random) -> Aabb<D> {
    Aabb::around(random.vector(10.0), random.vector::<D::Vector<f32>>(1.5).magnitudes())
}

fn sweeps_find_what_they_meet<D: Dim>() {
    let mut random = Random::new(1);
    for count in [0, 1, 2, 4, 5, 17, 64, 65, 700] {
        let parts: Vec<Aabb<D>> = (0..count).map(|_| random_box(&mut random)).collect();
        let tree = PartTree::new(&parts);
        for round in 0..60 {
            let start = random_box::<D>(&mut random);
            let translation =
                D::Vector::from_axes(
                    |axis| if round >> axis & 1 == 0 { 0.0 } else { random.range(-9.0, 9.0) },
                );
            let mut visits = vec![0; count];
            tree.visit(start, translation, |part| {
                visits[part as usize] += 1;
                1.0
            });
            let at = |share: f32| Aabb::around(start.center() + translation * share, start.half_extents());
            for (part, visits) in parts.iter().zip(visits) {
                let comes_within = |gap| (0..=40).any(|i| at(i as f32 / 40.0).grown(gap).overlaps(*part));
                assert!(visits == 1 || (visits == 0 && !comes_within(-1e-4)));
                assert!(visits == 0 || comes_within(0.3));
            }
        }
    }
}

#[test]
fn a_moving_box_visits_each_part_on_its_way_once() {
    sweeps_find_what_they_meet::<D2>();
    sweeps_find_what_they_meet::<D3>();
}

#[test]
fn identical_parts_are_all_found_and_a_visit_can_stop() {
    let part = Aabb::<D3>::point(Vec3::zero());
    let tree = PartTree::new(&vec![part; 50_000]);
    for translation in [Vec3::zero(), Vec3::unit(0)] {
        for (share, expected) in [(1.0, 50_000), (-1.0, 1)] {
            let mut visits = 0;
            tree.visit(part, translation, |_| {
                visits += 1;
                share
            });
            assert_eq!(visits, expected);
        }
    }
}

#[test]
fn a_shortened_ray_skips_the_parts_behind_its_hit() {
    let row: Vec<_> =
        (1..1000).map(|x| Aabb::<D3>::around(Vec3::unit(0) * x as f32, Vec3::uniform(0.25))).collect();
    let (mut visits, mut nearest) = (0, 1.0);
    PartTree::new(&row).visit(Aabb::point(Vec3::zero()), Vec3::unit(0) * 1000.0, |part| {
        visits += 1;
        nearest = (row[part as usize].min.x / 1000.0).at_most(nearest);
        nearest
    });
    assert_eq!((visits, nearest), (1, 0.75 / 1000.0));
}
