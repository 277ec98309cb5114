//! An arena and some cups from a glTF file, with colliders made from their meshes. The cups catch the balls.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_rockslide::d3::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default()))
        // Nothing is to fall before the level is there.
        .configure_sets(FixedPostUpdate, PhysicsSystems.run_if(not(any_with_component::<ColliderPending>)))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let view = Transform::from_xyz(0.0, 9.0, 12.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, view));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(4.0, 9.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y)));

    let scene = |number| WorldAssetRoot(assets.load(GltfAssetLabel::Scene(number).from_asset("props.gltf")));
    commands.spawn((
        scene(0),
        RigidBody::Static,
        ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh),
    ));
    let ball = (
        Mesh3d(assets.add(Sphere::new(0.25).into())),
        MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.2, 0.5, 0.9).into())),
    );
    for (x, stretch) in [(-3.0, 0.8), (0.0, 1.0), (3.0, 1.4)] {
        let place = Transform::from_xyz(x, 0.3, 0.0).with_scale(Vec3::new(1.0, stretch, 1.0));
        let solid = ColliderConstructorHierarchy::new(ColliderConstructor::ConvexDecompositionFromMesh);
        commands.spawn((scene(1), RigidBody::Dynamic, solid, ColliderDensity(20.0), place));
        for level in (0..14_u8).map(f32::from) {
            let place = Transform::from_xyz(x + 0.3 * level.sin(), 2.0 + 0.55 * level, 0.3 * level.cos());
            commands.spawn((ball.clone(), RigidBody::Dynamic, Collider::sphere(0.25), place));
        }
    }
}
