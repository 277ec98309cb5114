//! What only 2D worlds can hold, for the tests of saving.

use rockslide_world::base::Random;

use super::*;

/// Geometry of each kind that is built from points.
pub fn random_geometry(random: &mut Random, size: f32) -> Vec<Geometry> {
    let thickness = [1.0, 0.01, 1e-4][random.below(3)];
    let star: Vec<_> = (0..3 + random.below(12))
        .map(|point| {
            Vec2::from_angle(0.44 * point as f32) * xy(1.0, thickness) * random.range(0.3, 1.0) * size
        })
        .collect();
    let ghost = Some(xy(2.0 * size, 0.0));
    let kinds = [
        Geometry::polygon(&star),
        Geometry::chain_loop(&star),
        Geometry::chain_with_ghosts(&star, None, ghost),
    ];
    let pieces =
        Geometry::decompose(&star).unwrap_or_default().into_iter().map(|piece| piece.rounded(0.1 * size));
    kinds.into_iter().flatten().chain(pieces).chain([Geometry::segment(star[0], star[1])]).collect()
}

pub fn joints(a: BodyId, b: BodyId, at: Vec2) -> Vec<JointDef> {
    vec![
        HingeDef::new(a, b, at).motor(30.0, 50.0).into(),
        WheelDef::new(a, b, at, xy(0.0, 1.0)).into(),
        AngleDef::new(a, b).into(),
        RatchetDef::new(a, b, 0.2).into(),
        GearDef::new(a, b, 2.0).into(),
    ]
}

pub fn populate(world: &mut World) {
    let blob = [[-30.0, 0.2], [-29.0, 0.2], [-29.0, 1.2], [-30.0, 1.2]];
    world.add_soft_body(SoftBodyDef::outline(&blob).unwrap()).unwrap();
}

pub fn edit(_: &mut World) {}
