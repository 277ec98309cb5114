//! Defs, ids, settings and snapshots through serde. It is here so that a plain `cargo test` turns the feature on.

use std::fmt::Debug;

use rockslide::{d2, d3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_str, json, to_value};

/// A TOML document is a table.
#[derive(Serialize, Deserialize)]
struct Document<T> {
    value: T,
}

/// Through formats with names and without.
#[track_caller]
fn assert_survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) {
    assert_eq!(from_str::<T>(&serde_json::to_string(&value).unwrap()).unwrap(), value, "JSON");
    let text = toml::to_string(&Document { value: &value }).unwrap();
    assert_eq!(toml::from_str::<Document<T>>(&text).unwrap().value, value, "{text}");
    // Unlike the parser, a table holds only the integers that TOML promises.
    let table = toml::Table::try_from(Document { value: &value }).unwrap();
    assert_eq!(table.try_into::<Document<T>>().unwrap().value, value, "{text}");
    for names in [false, true] {
        let text =
            ron::ser::to_string_pretty(&value, ron::ser::PrettyConfig::new().struct_names(names)).unwrap();
        assert_eq!(ron::from_str::<T>(&text).unwrap(), value, "{text}");
    }
    assert_eq!(postcard::from_bytes::<T>(&postcard::to_stdvec(&value).unwrap()).unwrap(), value, "postcard");
    assert_eq!(bincode::deserialize::<T>(&bincode::serialize(&value).unwrap()).unwrap(), value, "bincode");
}

/// Every value within a document, as a JSON pointer.
fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| pointers(field, format!("{own}/{name}"), all))
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, item)| pointers(item, format!("{own}/{at}"), all))
        }
        _ => {}
    }
    all.push(own);
}

/// Sets each field in turn, however deep, to each awkward value that its type takes. Returns how many it took.
#[track_caller]
fn assert_every_variation_survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(def: T) -> usize {
    let (document, mut all) = (to_value(&def).unwrap(), Vec::new());
    pointers(&document, String::new(), &mut all);
    assert_survives(def);
    let mut taken = 0;
    // Geometry is checked as it loads, and no world takes a huge number of threads.
    for pointer in all.iter().filter(|pointer| !pointer.contains("geometry") && *pointer != "/threads") {
        for awkward in
            [Value::Null, json!("inf"), json!("-inf"), json!(u64::MAX), json!(1u64 << 63), json!(0.1)]
        {
            let mut document = document.clone();
            *document.pointer_mut(pointer).unwrap() = awkward;
            if let Ok(def) = serde_json::from_value::<T>(document) {
                assert_survives(def);
                taken += 1;
            }
        }
    }
    taken
}

macro_rules! vary {
    ($($def:expr),* $(,)?) => { $(assert!(assert_every_variation_survives($def) > 0, stringify!($def));)* };
}

/// The defs that both dimensions have.
macro_rules! vary_shared_defs {
    ($ball:expr) => {
        let [a, b] = [Prefab::part(0), Prefab::part(1)];
        let mut prefab = Prefab::new();
        prefab.add_body(BodyDef::dynamic().shape($ball).mass_properties(MassProperties::default()));
        prefab.add_joint(DragDef::new(a, b, Vector::ONE));
        vary!(prefab, (a, ShapeId::from_bits(1), JointId::from_bits(1), SoftBodyId::from_bits(1)));
        vary!(Settings::default(), DrawOptions::default(), Mover::default(), FieldDef::default());
        vary!(ExplosionDef::default(), PieceDef::new($ball), CharacterDef::default(), WaterDef::default());
        vary!(SoftSettings::default(), SoftBodyDef::rope(Vector::ZERO, Vector::X, 2).unwrap().anchor(0, a));
        vary!(FluidDef::sand(0.1).particles([ParticleDef::default().lifetime(1.0)]), FluidId::from_bits(1));
        vary!(HingeDef::local(a, b).limits(0.0, 1.0).motor(1.0, 2.0).spring(1.0, 1.0).stiffness(9.0, 1.0));
        vary!(SliderDef::local(a, b).spring_constants(1.0, 1.0), WeldDef::local(a, b).spring(1.0, 1.0));
        vary!(DistanceDef::local(a, b), WheelDef::local(a, b), GrooveDef::local(a, b), AngleDef::local(a, b));
        vary!(RatchetDef::local(a, b), GearDef::local(a, b), PulleyDef::local(a, b), FilterDef::local(a, b));
        vary!(ServoDef::local(a, b), DragDef::local(a, b).spring_constants(1.0, 1.0));
    };
}

#[test]
fn every_2d_def_comes_back_with_any_field_empty_infinite_or_huge() {
    use d2::{Vec2 as Vector, *};
    vary_shared_defs!(Geometry::circle(0.5));
}

#[test]
fn every_3d_def_comes_back_with_any_field_empty_infinite_or_huge() {
    use d3::{Vec3 as Vector, *};
    vary_shared_defs!(Geometry::sphere(0.5));
    let [a, b] = [Prefab::part(0), Prefab::part(1)];
    let car = VehicleDef::new(a).wheel(VehicleWheelDef::default()).drivetrain(DrivetrainDef::default());
    vary!(BallDef::local(a, b), SixAxisDef::local(a, b), car, VehicleInput::default(), WheelInput::default());
}

#[test]
fn ids_may_be_the_keys_of_a_map() {
    let ids = [1, 1 << 32 | 1, u64::MAX].map(|bits| (d2::BodyId::from_bits(bits), 0));
    let map = std::collections::BTreeMap::from(ids);
    assert_eq!(
        from_str::<std::collections::BTreeMap<_, _>>(&serde_json::to_string(&map).unwrap()).unwrap(),
        map
    );
}

#[test]
fn documents_of_the_first_release_read_as_they_did() {
    use d2::*;
    type Defs = (ServoDef, SoftSettings);
    let servo =
        ServoDef::local(Prefab::part(0), Prefab::part(1)).velocity([1.0, 0.0]).max_force(f32::INFINITY);
    let defs = (servo.user_data(u64::MAX), SoftSettings::default().volume_compliance(None).radius(0.1));
    assert_eq!(from_str::<Defs>(include_str!("samples/defs.json")).unwrap(), defs);
    assert_eq!(ron::from_str::<Defs>(include_str!("samples/defs.ron")).unwrap(), defs);
    // That release left out each `None`, which then took its default.
    let defaults = (defs.0.linear_spring(20.0, 4.0), defs.1.volume_compliance(0.0));
    assert_eq!(toml::from_str::<Document<Defs>>(include_str!("samples/defs.toml")).unwrap().value, defaults);
}

fn cloud<const N: usize>(count: u32) -> Vec<[f32; N]> {
    (0..count)
        .map(|index| std::array::from_fn(|axis| d2::sin_cos((index * (axis as u32 + 2)) as f32).0))
        .collect()
}

#[test]
fn every_geometry_comes_back_bit_for_bit() {
    use d2::Geometry as Flat;
    use d3::Geometry as Solid;
    let path = [[3.0, 0.1], [1.0, 0.7], [0.0, 0.0]];
    assert_survives(vec![
        Flat::circle(0.3),
        Flat::rectangle(0.1, 0.7).rounded(0.3),
        Flat::capsule(1.7, 0.3).rounded(0.1),
        Flat::segment([0.1, 0.2], [0.3, 0.7]),
        Flat::polygon(&cloud::<2>(7)).unwrap().scaled([3.0, 0.1]).unwrap().rounded(0.1),
        Flat::chain_with_ghosts(&path, None, Some([-1.0, 0.0])).unwrap(),
        Flat::chain_loop(&path).unwrap(),
    ]);
    let field =
        Solid::height_field_with_holes(&[0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 3, 0.7, &[true, false]).unwrap();
    assert_survives(vec![
        Solid::sphere(0.3),
        Solid::cuboid(0.1, 0.2, 0.7),
        Solid::capsule(1.7, 0.3),
        Solid::cylinder(1.7, 0.3),
        Solid::hull(&cloud::<3>(200)).unwrap(),
        Solid::half_space([0.1, 0.7, 0.3]),
        Solid::mesh_with_materials(&cloud::<3>(4), &[[0, 1, 2], [3, 2, 1]], &[1, 0]).unwrap(),
        field.scaled([3.0, 1.0, 0.1]).unwrap(),
        field,
    ]);
}

#[test]
fn a_bad_geometry_is_refused_as_it_loads() {
    let tetrahedron = "[[0,0,0],[1,0,0],[0,1,0],[0,0,1]]";
    for (text, complaint) in [
        (r#"{"sphere": {"radius": -1}}"#.into(), "radius"),
        (r#"{"half_space": {"normal": [0, 0, 0]}}"#.into(), "normal"),
        (format!(r#"{{"mesh": {{"vertices": {tetrahedron}, "triangles": [[0, 1, 9]]}}}}"#), "triangle"),
        (format!(r#"{{"hull": {{"points": {tetrahedron}, "faces": [[0, 1, 2], [9, 9, 9]]}}}}"#), "faces"),
        (r#"{"height_field": {"heights": [0, 0], "columns": 0, "cell_size": [1, 1]}}"#.into(), "columns"),
    ] {
        let error = from_str::<d3::Geometry>(&text).unwrap_err().to_string();
        assert!(error.contains(complaint), "{text}: {error}");
    }
    assert!(from_str::<d2::Geometry>(r#"{"polygon": {"points": [[0, 0], [1, 1], [2, 2]]}}"#).is_err());
    assert!(from_str::<d3::Geometry>(&format!(r#"{{"hull": {{"points": {tetrahedron}}}}}"#)).is_ok());
}

#[test]
fn names_are_stable_and_a_missing_field_takes_its_default() {
    use d2::*;
    let text = r#"{
        "bodies": [
            {"kind": "fixed", "shapes": [{"geometry": {"rectangle": {"width": 20, "height": 1}}}]},
            {"position": [0, 4], "shapes": [{"geometry": {"circle": {"radius": 0.5}}, "material": {"friction_combine": "maximum"}}]}
        ],
        "joints": [{"hinge": {"common": {"bodies": [0, 4294967296]}, "angle": {"limits": ["-inf", 1]}}}]
    }"#;
    let mut expected = Prefab::new();
    let ground = expected.add_body(BodyDef::fixed().shape(Geometry::rectangle(20.0, 1.0)));
    let grippy =
        ShapeDef::new(Geometry::circle(0.5)).material(Material::default().friction_combine(Combine::Maximum));
    let ball = expected.add_body(BodyDef::dynamic().at([0.0, 4.0]).shape(grippy));
    expected.add_joint(HingeDef::local(ground, ball).limits(f32::NEG_INFINITY, 1.0));
    assert_eq!(from_str::<Prefab>(text).unwrap(), expected);
    assert_eq!(from_str::<Settings>(r#"{"simd": "avx2"}"#).unwrap(), Settings::default().simd(Simd::Avx2));
    assert_eq!(to_value(ShapeId::from_bits(7)).unwrap(), json!(7));
    assert!(World::new().add_joint(from_str::<WeldDef>("{}").unwrap()).is_err());
}

#[test]
fn a_world_rebuilt_from_its_serialized_defs_has_its_hash() {
    use d3::*;
    let mut world = World::with_settings(Settings::default().substeps(6).gravity([0.1, -9.0, 0.0])).unwrap();
    let floor = world.spawn(BodyDef::fixed().shape(Geometry::half_space([0.1, 1.0, 0.0]))).unwrap();
    let rock =
        BodyDef::dynamic().at([0.1, 2.3, 0.7]).rotation(rotation_from_axis_angle([1.0, 2.0, 3.0], 0.7));
    let rock = world.spawn(rock.shape(Geometry::hull(&cloud::<3>(40)).unwrap())).unwrap();
    world.add_joint(BallDef::new(floor, rock, [0.5, 3.0, 0.0]).break_force(500.0)).unwrap();
    let bodies: Vec<_> = world.bodies().map(|body| body.def()).collect();
    let joints: Vec<_> = world.joints().map(|joint| joint.def()).collect();

    let text = serde_json::to_string(&(world.settings(), bodies, joints)).unwrap();
    let (settings, bodies, joints): (Settings, Vec<BodyDef>, Vec<JointDef>) = from_str(&text).unwrap();
    let mut copy = World::with_settings(settings).unwrap();
    bodies.iter().for_each(|def| _ = copy.spawn(def).unwrap());
    joints.iter().for_each(|def| _ = copy.add_joint(def).unwrap());
    for _ in 0..90 {
        [&mut world, &mut copy].into_iter().for_each(|world| world.step(1.0 / 60.0).unwrap());
    }
    assert_eq!(copy.state_hash(), world.state_hash());
}

#[test]
fn defs_keep_their_infinite_limits() {
    use d3::*;
    let [a, b] = [Prefab::part(0), Prefab::part(1)];
    assert_survives::<Vec<JointDef>>(vec![
        BallDef::new(a, b, [1.0, 2.0, 3.0]).max_force(f32::INFINITY).into(),
        SliderDef::new(a, b, Vec3::ZERO, Vec3::X).limits(0.0, f32::INFINITY).motor(1.0, f32::INFINITY).into(),
        SixAxisDef::new(a, b, Vec3::ONE).linear([Freedom::FREE.drive_to(0.3, 5.0); 3]).into(),
        ServoDef::local(a, b).into(),
        FilterDef::new(a, b).into(),
    ]);
    assert_survives((
        Settings::default(),
        FieldDef::toward(Vec3::ONE, 2.0),
        MassProperties::new(2.0, Mat3::IDENTITY),
    ));
}

#[test]
fn a_snapshot_continues_after_any_format_and_a_damaged_one_is_refused() {
    use d2::*;
    let (mut world, mut snapshot) = (World::new(), Snapshot::default());
    let ball = world.spawn(BodyDef::dynamic().shape(Geometry::circle(0.5))).unwrap();
    world.step(0.1).unwrap();
    world.save(&mut snapshot);
    let mut binary = bincode::serialize(&(&snapshot, ball)).unwrap();
    let text = serde_json::to_string(&(&snapshot, ball)).unwrap();
    for (snapshot, ball) in
        [from_str::<(Snapshot, BodyId)>(&text).unwrap(), bincode::deserialize(&binary).unwrap()]
    {
        let mut copy = World::new();
        copy.restore(&snapshot).unwrap();
        assert!(copy.state_hash() == world.state_hash() && copy.contains(ball));
    }
    binary[100] ^= 1;
    assert!(bincode::deserialize::<(Snapshot, BodyId)>(&binary).is_err());
}

#[test]
fn the_game_systems_defs_come_back() {
    use d3::*;
    let mut grid = VoxelGrid::new([20, 9, 9], 0.3).unwrap();
    grid.set_ball(Vec3::ONE, 0.9, 7).unwrap();
    assert_survives(Geometry::voxels(grid));
    assert_survives((CharacterDef::new(Vec3::ONE), VehicleInput::default().throttle(0.3)));
    let car = VehicleDef::new(Prefab::part(0)).axle(VehicleWheelDef::new(Vec3::ONE));
    assert_survives(car.drivetrain(DrivetrainDef::default()));
    assert_survives(SoftBodyDef::lattice(Vec3::ONE, [2, 3, 2]).unwrap().pin(0));
    assert_survives((WaterDef::wind(Vec3::ONE, Vec3::ONE, Vec3::X), WaterId::from_bits(3)));
    assert_survives((ExplosionDef::new(Vec3::ONE, 0.3, 0.7), PieceDef::new(Geometry::sphere(0.3))));
}

#[test]
fn tapered_rounded_gridded_and_compound_geometry_comes_back() {
    let tiles = [d2::Tile::SOLID.with_material(3), d2::Tile::EMPTY, d2::Tile::PLATFORM, d2::Tile::UPPER_LEFT];
    let profile = d2::Geometry::height_field(&[0.0, 0.3, -1.0], 0.7).unwrap();
    [
        d2::Geometry::half_space([0.0, 1.0]),
        d2::Geometry::outline(&[[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [1.0, 0.5]], &[]).unwrap(),
        d2::Geometry::compound([d2::PieceDef::new(d2::Geometry::circle(1.0)).rotation(0.7)]).unwrap(),
        d2::Geometry::tile_map(&tiles, 2, 0.5).unwrap(),
        d2::Geometry::circle(1.0).scaled([2.0, 0.5]).unwrap(),
        profile.with_holes(&[true, false]).unwrap().with_cell_materials(&[0, 2]).unwrap(),
        profile,
    ]
    .into_iter()
    .for_each(assert_survives);
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    [
        d3::Geometry::cone(1.3, 0.4),
        d3::Geometry::solid(&corners, &[[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]).unwrap(),
        d3::Geometry::tapered_capsule(2.0, 0.3, 0.6).scaled([1.5, -1.0, 0.7]).unwrap(),
        d3::Geometry::cylinder(1.0, 0.3).rounded(0.1),
        d3::Geometry::cuboid(1.0, 2.0, 3.0).rounded(0.1),
        d3::Geometry::hull(&corners).unwrap().rounded(0.2),
        d3::Geometry::height_field(&[0.5; 6], 3, 1.0).unwrap().with_cell_materials(&[1, 0]).unwrap(),
    ]
    .into_iter()
    .for_each(assert_survives);
}
