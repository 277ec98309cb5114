//! Concave meshes as solids.

use std::f32::consts::{PI, TAU};

use super::shared::stage::*;
use super::shared::{assert_near, run};
use super::*;

type Model = (Vec<Vec3>, Vec<[u32; 3]>);

/// A profile of radii and heights, turned about y. Its seam and its poles repeat their vertices.
fn lathe(profile: &[[f32; 2]], sectors: usize) -> Model {
    grid(sectors + 1, profile.len(), |column, row| {
        let (sin, cos) = sin_cos(TAU * (column % sectors) as f32 / sectors as f32);
        Vec3::new(profile[row][0] * cos, profile[row][1], profile[row][0] * sin)
    })
}

fn boxes(list: &[[[f32; 3]; 2]]) -> Model {
    let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = list.iter().flat_map(|ends| {
        (0..8).map(|corner| Vec3::from([0, 1, 2].map(|axis| ends[corner >> axis & 1][axis])))
    });
    let halves = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    (
        corners.collect(),
        (0..list.len() as u32)
            .flat_map(|own| halves.clone().map(move |half| half.map(|corner| corner + 8 * own)))
            .collect(),
    )
}

const CUP: [[f32; 2]; 6] = [[0.0, 0.0], [0.5, 0.0], [0.5, 1.0], [0.45, 1.0], [0.45, 0.1], [0.0, 0.1]];

#[test]
fn a_cup_holds_a_ball_and_has_its_true_mass_however_its_mesh_comes() {
    let (clean, random) = (lathe(&CUP, 48), &mut Seeded(7));
    let mixed = clean
        .1
        .iter()
        .map(|&[a, b, c]| if random.between(0.0, 1.0) < 0.5 { [a, b, c] } else { [a, c, b] })
        .collect();
    let soup = clean.1.iter().flatten().map(|&corner| clean.0[corner as usize]).collect();
    let models = [
        (clean.0.clone(), mixed),
        (soup, (0..clean.1.len() as u32).map(|face| [0, 1, 2].map(|own| 3 * face + own)).collect()),
        lathe(&CUP[1..], 48),
        clean,
    ];
    for (vertices, triangles) in models {
        let cup = Geometry::solid(&vertices, &triangles).unwrap();
        assert_near(cup.volume().unwrap() / (PI * (0.25 - 0.2025 * 0.9)), 0.997, 0.001);
        assert!(cup.parts().len() <= 24, "{}", cup.parts().len());
        let mut world = yard();
        let bodies = [loose(0.0, 0.2, cup), loose(0.0, 2.0, ball(0.41))].map(|def| world.spawn(def).unwrap());
        run(&mut world, 2.0);
        bodies
            .into_iter()
            .zip([0.0, 0.51])
            .for_each(|(body, height)| assert_near(position_of(&world, body).y, height, 0.02));
    }
}

#[test]
fn hulls_keep_within_the_tolerance_of_a_ring_that_lies_askew() {
    let profile: Vec<_> = (0..=16)
        .map(|place| sin_cos(TAU * (place % 16) as f32 / 16.0))
        .map(|(sin, cos)| [1.0 + 0.3 * cos, 0.3 * sin])
        .collect();
    let ((vertices, triangles), random) = (lathe(&profile, 48), &mut Seeded(3));
    let vertices: Vec<_> = vertices.into_iter().map(|vertex| turn(1.0) * vertex).collect();
    for (tolerance, most) in [(0.15, 8), (0.04, 20)] {
        let (mut world, ring) = (space(), Geometry::solid_within(&vertices, &triangles, tolerance).unwrap());
        assert!(ring.parts().len() <= most, "{}", ring.parts().len());
        world.spawn(solid(0.0, 0.0, ring)).unwrap();
        for point in (0..3000).map(|_| random.vector(1.4) * Vec3::new(1.0, 0.4, 1.0)) {
            let height = (point.with_y(0.0).length() - 1.0).hypot(point.y) - 0.3;
            let is_inside = world.query().overlap_point(turn(1.0) * point).any().unwrap();
            assert!(height.abs() < 1.25 * tolerance || is_inside == (height < 0.0), "{tolerance}: {height}");
        }
    }
}

#[test]
fn shells_that_overlap_count_once_and_a_hollow_not_at_all() {
    let leg = |x: f32, z: f32| [[x, 0.0, z], [x + 0.1, 0.95, z + 0.1]];
    let (vertices, mut triangles) = boxes(&[
        [[0.0, 0.9, 0.0], [2.0, 1.0, 1.0]],
        leg(0.1, 0.1),
        leg(1.8, 0.1),
        leg(0.1, 0.8),
        leg(1.8, 0.8),
    ]);
    triangles[12..24].iter_mut().for_each(|triangle| triangle.reverse());
    let table = Geometry::solid(&vertices, &triangles).unwrap();
    assert_eq!(table.parts().len(), 5);
    assert_near(table.volume().unwrap(), 0.236, 3e-4);

    let (vertices, mut triangles) = boxes(&[[[0.0; 3], [3.0; 3]], [[1.0; 3], [2.0; 3]]]);
    triangles[12..].iter_mut().for_each(|triangle| triangle.reverse());
    assert_near(Geometry::solid(&vertices, &triangles).unwrap().volume().unwrap(), 26.0, 1e-4);
}

#[test]
fn sheets_and_broken_meshes_are_refused_by_name() {
    let (sheet, cube) =
        (grid(5, 5, |x, z| turn(1.0) * Vec3::new(x as f32, 0.0, z as f32)), boxes(&[[[0.0; 3], [1.0; 3]]]));
    let refusals = [
        ("sheet", Geometry::solid(&sheet.0, &sheet.1)),
        ("sheet", Geometry::solid(&[Vec3::ONE; 8], &cube.1)),
        ("triangles", Geometry::solid(&cube.0, &[])),
        ("triangle 0", Geometry::solid(&cube.0[..3], &cube.1)),
        ("coordinate", Geometry::solid(&[Vec3::NAN; 8], &cube.1)),
        ("tolerance", Geometry::solid_within(&cube.0, &cube.1, 0.0)),
    ];
    for (name, refusal) in refusals {
        assert!(refusal.as_ref().is_err_and(|error| error.to_string().contains(name)), "{refusal:?}");
    }
}
