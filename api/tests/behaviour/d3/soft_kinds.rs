//! The soft bodies of 3D alone.

use super::shared::{assert_near, floor, run};
use super::*;

/// Carries toward +x at 2 m/s.
pub const BELT: Vec3 = Vec3::new(2.0, 0.0, 0.0);

/// A closed skin of radius 1: the surface of a lattice, blown up.
pub fn balloon() -> SoftBodyDef {
    let (mut world, lattice) = (World::new(), SoftBodyDef::lattice([1.0; 3], [5; 3]).unwrap());
    let id = world.add_soft_body(&lattice).unwrap();
    let surface = world.soft_body(id).unwrap().surface();
    let mut used = surface.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let points: Vec<_> = used.iter().map(|&point| lattice.points[point as usize].normalize()).collect();
    let renumbered = |face: &[u32; 3]| face.map(|point| used.binary_search(&point).unwrap() as u32);
    SoftBodyDef::triangle_mesh(&points, &surface.iter().map(renumbered).collect::<Vec<_>>()).unwrap()
}

/// 1.5 m long toward +x, of 300 g, and pinned along x = 0.
pub fn flag() -> SoftBodyDef {
    let cloth = SoftBodyDef::sheet(1.5, 1.0, 16, 11).unwrap().particle_mass(0.3 / 176.0);
    (0..11)
        .map(|row| 16 * row)
        .fold(cloth.at([0.75, 0.0, 0.0]).rotation(Quat::from_rotation_x(1.55)), SoftBodyDef::pin)
}

/// 3 m across at y = 0, and pinned at its rim.
pub fn trampoline() -> SoftBodyDef {
    let rim = (0..17 * 17).filter(|particle| particle % 17 % 16 == 0 || particle / 17 % 16 == 0);
    rim.fold(SoftBodyDef::sheet(3.0, 3.0, 17, 17).unwrap(), SoftBodyDef::pin)
}

#[test]
fn sheets_face_up_and_solids_outward() {
    let mut world = World::new();
    for (def, inside) in
        [(trampoline(), -DVec3::Y), (SoftBodyDef::lattice([1.0, 2.0, 3.0], [3, 4, 2]).unwrap(), DVec3::ZERO)]
    {
        let id = world.add_soft_body(def).unwrap();
        let (body, mut area) = (world.soft_body(id).unwrap(), 0.0);
        for face in body.surface() {
            let [a, b, c] = face.map(|corner| body.positions()[corner as usize]);
            assert!((b - a).cross(c - a).dot(a - inside) > 0.0);
            area += 0.5 * (b - a).cross(c - a).length();
        }
        assert_near(area, if body.cells().is_empty() { 9.0 } else { 22.0 }, 1e-4);
    }
}

#[test]
fn a_tetrahedral_mesh_keeps_its_volume_and_names_its_faults() {
    let points = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE, Vec3::new(1.0, 1.0, 0.0)];
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let mesh = SoftBodyDef::tetrahedral_mesh(&points[..5], &[[0, 1, 2, 3], [1, 3, 2, 4]]).unwrap();
    let mesh = world.add_soft_body(mesh.at([0.0, 2.0, 0.0])).unwrap();
    run(&mut world, 2.0);
    assert_near(world.soft_body(mesh).unwrap().volume(), 0.5, 0.005);
    assert_eq!(world.soft_body(mesh).unwrap().surface().len(), 6);
    for bad in [[0, 1, 2, 5], [0, 1, 2, 6]] {
        let refusal = SoftBodyDef::tetrahedral_mesh(&points, &[[0, 1, 2, 3], bad]).unwrap_err();
        assert!(refusal.to_string().starts_with("tetrahedron 1"), "{refusal}");
    }
    assert!(
        SoftBodyDef::triangle_mesh(&points, &[[0, 1, 9]]).unwrap_err().to_string().starts_with("triangle 0")
    );
}

#[test]
fn a_flap_of_a_mesh_droops_by_its_bend_compliance() {
    let points = [[-1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    let flap = SoftBodyDef::triangle_mesh(&points, &[[0, 2, 1], [1, 2, 3]]).unwrap().particle_mass(0.1);
    let mut world = World::new();
    let flap = world
        .add_soft_body(flap.pin(0).pin(1).pin(2).bend_compliance(0.005).linear_damping(10.0).can_sleep(false))
        .unwrap();
    run(&mut world, 2.0);
    // The tip's weight of 1 N is 2 N at the fold, which gives by 1 cm, and the tip by twice that.
    assert_near(world.soft_body(flap).unwrap().positions()[3].y, -0.02, 5e-4);
}

#[test]
fn a_cloth_lies_on_every_kind_of_geometry() {
    let corners = [[-4.0, 0.0, -4.0], [-4.0, 0.0, 4.0], [4.0, 0.0, 4.0], [4.0, 0.0, -4.0], [0.0, -1.0, 0.0]];
    for shape in [
        ShapeDef::new(Geometry::mesh(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap()),
        ShapeDef::new(Geometry::height_field(&[0.0; 81], 9, 0.5).unwrap()).offset([-2.0, 0.0, -2.0]),
        ShapeDef::new(Geometry::hull(&corners).unwrap()),
        ShapeDef::new(Geometry::cylinder(1.0, 4.0)).offset([0.0, -0.5, 0.0]),
        ShapeDef::new(Geometry::half_space([0.0, 1.0, 0.0])),
    ] {
        let mut world = World::new();
        world.spawn(BodyDef::fixed().shape(shape)).unwrap();
        let cloth =
            SoftBodyDef::sheet(1.0, 1.0, 6, 6).unwrap().radius(0.02).friction(0.0).at([-0.5, 1.0, 0.0]);
        let cloth = world.add_soft_body(cloth.velocity([1.0, -30.0, 0.0])).unwrap();
        run(&mut world, 1.0);
        let cloth = world.soft_body(cloth).unwrap();
        cloth.positions().iter().for_each(|position| assert_near(position.y, 0.02, 1e-3));
        assert_near(cloth.velocity().x, 1.0, 0.02);
    }
}

#[test]
fn a_light_cloth_catches_a_heavy_ball() {
    for (mass, height, off_center) in
        [(6.0, 3.0, 0.0), (6.0, 3.0, 0.05), (6.0, 3.3, 0.43), (1.0, 10.0, 0.05), (20.0, 1.0, 0.05)]
    {
        for step in [1, 20] {
            let (mut world, sheet) = (World::new(), SoftBodyDef::sheet(2.0, 2.0, 21, 21).unwrap());
            // The rim is pinned, or only the corners.
            let pins = (0..21 * 21).filter(|pin| {
                [(pin % 21, pin / 21), (pin / 21, pin % 21)].iter().any(|(a, b)| a % 20 == 0 && b % step == 0)
            });
            world.add_soft_body(pins.fold(sheet, SoftBodyDef::pin)).unwrap();
            let ball = ShapeDef::new(Geometry::sphere(0.11)).density(mass / 5.575e-3);
            let ball =
                world.spawn(BodyDef::dynamic().at([off_center, height, off_center]).shape(ball)).unwrap();
            run(&mut world, (0.2_f32 * height).sqrt() + 0.4);
            assert!(
                world.body(ball).unwrap().position().y > -0.6,
                "{mass} kg, {height} m, {off_center}, {step}"
            );
        }
    }
}

#[test]
fn a_crease_folds_to_its_own_side() {
    for (angle, start) in [(0.785_f32, 0.0_f32), (-0.785, 0.0), (0.1, 0.0), (2.0, 0.0), (0.785, -0.5)] {
        let points = |angle: f32| {
            [Vec3::ZERO, Vec3::Z, Vec3::new(-1.0, 0.0, 0.5), Vec3::new(angle.cos(), angle.sin(), 0.5)]
        };
        let mut world = World::with_settings(Settings::default().gravity(Vec3::ZERO)).unwrap();
        let def = SoftBodyDef::triangle_mesh(&points(angle), &[[0, 2, 1], [0, 1, 3]]).unwrap();
        let def = def.bend_compliance(0.0).positions(points(start).map(DVec3::from));
        let id = world.add_soft_body(def).unwrap();
        run(&mut world, 1.0);
        let [a, b, c, d]: [DVec3; 4] = world.soft_body(id).unwrap().positions().try_into().unwrap();
        let (edge, middle) = (b - a, a.midpoint(b));
        let (level, flap) = (middle - c, d - middle);
        assert_near(level.cross(flap).dot(edge).atan2(level.dot(flap)), angle.into(), 0.01);
    }
}
