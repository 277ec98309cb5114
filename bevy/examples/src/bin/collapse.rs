//! A tower stands until the space bar blasts two of its legs away. Each part that comes loose becomes an entity.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_rockslide::d3::engine::{ExplosionDef, Geometry, PieceDef, StructureDef};
use bevy_rockslide::d3::*;

const SIDE: f32 = 0.5;

#[derive(Resource)]
struct Brick(Mesh3d, MeshMaterial3d<StandardMaterial>);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, blast.run_if(input_just_pressed(KeyCode::Space)))
        .add_observer(|new: On<Add<Piece>>, pieces: Query<&Piece>, mut commands: Commands| {
            let from = pieces.get(new.entity).ok().and_then(|piece| piece.from);
            [new.entity]
                .into_iter()
                .chain(from)
                .for_each(|entity| commands.run_system_cached_with(dress, entity));
        })
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let view = Transform::from_xyz(6.0, 8.0, 17.0).looking_at(Vec3::new(-1.0, 3.0, 0.0), Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, view));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-3.0, 9.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let paint = |color: Color| MeshMaterial3d::<StandardMaterial>(assets.add(color.into()));
    let ground = Mesh3d(assets.add(Plane3d::new(Vec3::Y, Vec2::splat(30.0)).into()));
    commands.spawn((ground, paint(Color::srgb(0.4, 0.45, 0.4)), Collider::half_space(Vec3::Y)));
    commands.insert_resource(Brick(
        Mesh3d(assets.add(Cuboid::from_length(0.97 * SIDE).into())),
        paint(Color::srgb(0.8, 0.5, 0.35)),
    ));

    let cells = (0..6 * 6 * 16_u16).map(|cell| [cell % 6, cell / 36, cell / 6 % 6]);
    let cells = cells.filter(|[x, y, z]| (x % 5 == 0 && z % 5 == 0) || y % 4 == 3);
    let brick = |[x, y, z]: [u16; 3]| {
        PieceDef::new(Geometry::cuboid(SIDE, SIDE, SIDE))
            .offset(Vec3::new(x.into(), f32::from(y) + 0.5, z.into()) * SIDE)
    };
    let tower = commands.spawn(Structure::from(StructureDef::new(cells.map(brick)).anchor_below(0.0))).id();
    commands.queue(sync_physics);
    commands.run_system_cached_with(dress, tower);
}

/// Gives an entity a child for each brick that its body has now.
fn dress(In(entity): In<Entity>, physics: Res<PhysicsWorld>, brick: Res<Brick>, mut commands: Commands) {
    let Some(body) = physics.body_id(entity).and_then(|id| physics.body(id).ok()) else { return };
    commands.entity(entity).despawn_children().insert(Visibility::default());
    for shape in body.shapes().filter_map(|id| physics.shape(id).ok()) {
        let place = Transform::from_translation(shape.offset()).with_rotation(shape.rotation());
        let mut offsets: Vec<Vec3> = shape.geometry().parts().map(|part| part.offset).collect();
        offsets.extend(offsets.is_empty().then_some(Vec3::ZERO));
        for offset in offsets {
            commands.spawn((
                brick.0.clone(),
                brick.1.clone(),
                place * Transform::from_translation(offset),
                ChildOf(entity),
            ));
        }
    }
}

fn blast(mut physics: ResMut<PhysicsWorld>) -> Result {
    [0.0, 2.5].into_iter().try_for_each(|z| physics.explode(ExplosionDef::new([-0.4, 0.9, z], 0.9, 2e4)))?;
    Ok(())
}
