//! Outlines with holes, and tracing them.

use std::f32::consts::{PI, TAU};

use super::shared::assert_near;
use super::shared::stage::*;
use super::*;

fn star(random: &mut Seeded, count: u32, center: Vec2, radii: [f32; 2]) -> Vec<Vec2> {
    (0..count)
        .map(|place| {
            center + Vec2::from_angle(TAU * place as f32 / count as f32) * random.between(radii[0], radii[1])
        })
        .collect()
}

fn winds_around(ring: &[Vec2], point: Vec2) -> bool {
    let sides = ring.iter().zip(ring.iter().cycle().skip(1));
    sides.map(|(&from, &to)| (from - point).angle_to(to - point)).sum::<f32>().abs() > PI
}

#[test]
fn an_outline_holds_just_the_points_within_it_and_outside_its_holes() {
    let random = &mut Seeded(2);
    for round in 0..24 {
        let mut outline = star(random, [3, 9, 70, 900][round % 4], Vec2::ZERO, [3.0, 9.0]);
        // Holes overlap each other and the outline, and are wound either way.
        let mut holes: Vec<_> = (0..round % 6)
            .map(|_| {
                let center = random.vector(4.0);
                star(random, 7, center, [0.5, 2.0])
            })
            .collect();
        holes.iter_mut().step_by(2).for_each(|hole| hole.reverse());
        outline.insert(1, outline[1]);
        outline.push(outline[0]);
        if round % 3 == 0 {
            outline.reverse();
        }
        let mut world = space();
        world.spawn(solid(0.0, 0.0, Geometry::outline(&outline, &holes).unwrap())).unwrap();
        for point in (0..150).map(|_| random.vector(9.0)) {
            let distance =
                world.query().closest_point(point, 1.0).nearest().unwrap().map_or(1.0, |near| near.distance);
            let is_inside =
                winds_around(&outline, point) && !holes.iter().any(|hole| winds_around(hole, point));
            assert!(distance.abs() < 1e-3 || is_inside == (distance < 0.0), "{round}: {point}");
        }
    }
}

#[test]
fn plain_outlines_take_few_parts_and_hopeless_ones_are_refused() {
    let square = |half: f32| {
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|corner| Vec2::from(corner) * half).to_vec()
    };
    let frame = Geometry::outline(&square(2.0), &[square(1.0)]).unwrap();
    assert_eq!((frame.parts().len(), frame.volume()), (4, Ok(12.0)));
    assert_eq!(
        Geometry::outline(&star(&mut Seeded(0), 30, Vec2::ONE, [1.0; 2]), &[]).unwrap().parts().len(),
        1
    );
    assert!(
        Geometry::outline(&square(1.0), &[square(2.0)]).is_err()
            && Geometry::outline(&[Vec2::ONE; 5], &[]).is_err()
    );
    assert!(Geometry::outline(&square(1.0), &[square(f32::NAN)]).is_err());
    let random = &mut Seeded(1);
    let scribble: Vec<_> = (0..4000).map(|_| random.vector(1.0)).collect();
    assert!(matches!(Geometry::outline(&scribble, &[]), Err(Error::Limit { .. })));
}

#[test]
fn tracing_finds_each_region_with_its_holes() {
    // A ring around an island.
    let depth = |cell: [u32; 2]| {
        let distance = Vec2::from(cell.map(|own| own as f32 - 50.3)).length();
        (10.0 - (distance - 30.0).abs()).max(8.0 - distance)
    };
    let contours = Contour::trace([100; 2], depth).unwrap();
    assert_eq!(contours.iter().map(|contour| contour.holes.len()).collect::<Vec<_>>(), [1, 0]);
    for (contour, area) in contours.iter().zip([1200.0 * PI, 64.0 * PI]) {
        let simple = contour.simplified(0.1);
        assert!(2 * simple.points.len() < contour.points.len());
        assert_near(contour.geometry().unwrap().volume().unwrap() / area, 1.0, 0.005);
        assert_near(simple.geometry().unwrap().volume().unwrap() / area, 1.0, 0.02);
    }
    let top_left = Contour::trace_image(&[255, 0, 0, 0, 0, 0], 2, 127).unwrap();
    assert_eq!(top_left[0].points, [[0.0, 1.5], [0.5, 2.0], [0.0, 2.5], [-0.5, 2.0]].map(Vec2::from));
    assert!(Contour::trace_image(&[0; 5], 2, 0).is_err() && Contour::trace([u32::MAX; 2], |_| 0.0).is_err());
    assert!(Contour::trace([2; 2], |_| f32::NAN).is_err());
}
