//! Colliders from meshes.

use bevy_app::prelude::*;
use bevy_asset::{AssetApp, AssetPlugin, Assets, Handle, RenderAssetUsages};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};

use crate::d3::shared::*;
use crate::d3::*;
use crate::logged::errors;

fn studio() -> App {
    let mut app = yard();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default())).init_asset::<Mesh>();
    app
}

/// Boxes by their least and greatest corners.
fn boxes(corners: &[[Vec3; 2]]) -> Mesh {
    let points = corners.iter().flat_map(|&[low, high]| {
        (0..8).map(move |bits| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low))
    });
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let indices = (0..corners.len() as u16).flat_map(|own| {
        faces.into_iter().flat_map(move |[a, b, c, d]| [a, b, c, a, c, d].map(|corner| 8 * own + corner))
    });
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default());
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points.collect::<Vec<_>>())
        .with_inserted_indices(Indices::U16(indices.collect()))
}

fn cube(half: f32) -> Mesh {
    boxes(&[[Vec3::splat(-half), Vec3::splat(half)]])
}

fn add(app: &mut App, mesh: Mesh) -> Handle<Mesh> {
    app.world_mut().resource_mut::<Assets<Mesh>>().add(mesh)
}

fn run_until(app: &mut App, is_done: impl Fn(&mut World) -> bool) {
    assert!((0..1_000_000).any(|_| (app.update(), is_done(app.world_mut())).1));
}

fn finish_building(app: &mut App) {
    run_until(app, |ecs| ecs.query::<&ColliderPending>().iter(ecs).next().is_none());
}

#[test]
fn bodies_wait_for_their_mesh_share_one_collider_and_follow_changes_to_it() {
    let mut app = studio();
    let handle = app.world().resource::<Assets<Mesh>>().reserve_handle();
    let rock =
        |x| (RigidBody::Dynamic, Mesh3d(handle.clone()), ColliderConstructor::ConvexHullFromMesh, at(x, 2.0));
    let rocks = [0.0, 5.0].map(|x| spawn(&mut app, rock(x)));
    run(&mut app, 20);
    assert_eq!(shown(&app, rocks[0]).y, 2.0);
    for half in [0.5, 0.25] {
        app.world_mut().resource_mut::<Assets<Mesh>>().insert(&handle, cube(half)).unwrap();
        run_until(&mut app, |ecs| {
            ecs.get::<Collider>(rocks[1])
                .is_some_and(|own| own.geometry().volume().unwrap() < 9.0 * half.powi(3))
        });
        run(&mut app, 90);
        rocks.iter().for_each(|&rock| assert_near(shown(&app, rock).y, half.into(), 0.01));
        assert_eq!(physics(&app).counters().shared_geometries, 1);
    }
}

#[test]
fn a_scene_that_arrives_later_gets_concave_colliders() {
    let mut app = studio();
    let scene = (
        RigidBody::Dynamic,
        ColliderConstructorHierarchy::new(ColliderConstructor::ConvexDecompositionFromMesh),
        at(0.0, 0.1),
    );
    let root = spawn(&mut app, scene);
    run(&mut app, 20);
    let leg = |x: f32| [Vec3::new(x - 0.2, 0.0, -1.0), Vec3::new(x + 0.2, 2.0, 1.0)];
    let arch =
        add(&mut app, boxes(&[leg(-1.0), leg(1.0), [Vec3::new(-1.2, 2.0, -1.0), Vec3::new(1.2, 2.4, 1.0)]]));
    let node = spawn(&mut app, (at(0.0, 0.0), children![(at(0.0, 0.0), Mesh3d(arch))]));
    app.world_mut().entity_mut(node).insert(ChildOf(root));
    finish_building(&mut app);
    let [under, over] = [0.8, 4.0].map(|y| spawn(&mut app, (RigidBody::Dynamic, ball(0.3), at(0.0, y))));
    run(&mut app, 120);
    assert_near(shown(&app, under).y, 0.3, 0.01);
    assert_near(shown(&app, over).y, 2.7, 0.03);
    assert_near(body(&app, root).mass(), 2.0 * 1.6 + 1.92, 0.1);
}

#[test]
fn a_mesh_that_gives_no_collider_is_logged_and_its_body_goes_on() {
    let mut app = studio();
    let flat = add(&mut app, boxes(&[[Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0)]]));
    let sheet = spawn(
        &mut app,
        (RigidBody::Dynamic, Mesh3d(flat), ColliderConstructor::ConvexDecompositionFromMesh, at(0.0, 2.0)),
    );
    finish_building(&mut app);
    run(&mut app, 9);
    assert!(errors().iter().any(|error| error.contains(&sheet.to_string())) && shown(&app, sheet).y < 2.0);
}

#[test]
fn nothing_waits_for_a_collider_that_will_not_come() {
    let (mut app, hull) = (studio(), ColliderConstructor::ConvexHullFromMesh);
    let mesh = Mesh3d(add(&mut app, cube(1.0)));
    let fitted =
        spawn(&mut app, (ColliderConstructorHierarchy::new(hull), children![(mesh, Collider::sphere(1.0))]));
    let cancelled = spawn(&mut app, hull);
    app.world_mut().entity_mut(cancelled).remove::<ColliderConstructor>();
    run(&mut app, 2);
    assert!([fitted, cancelled].iter().all(|&own| app.world().get::<ColliderPending>(own).is_none()));
}
