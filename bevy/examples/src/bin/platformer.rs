//! Run with the arrow keys, jump with the space bar, and collect the coins.

use bevy::prelude::*;
use bevy_rockslide::d2::*;

const PIXELS_PER_METER: f32 = 40.0;

#[derive(Component)]
struct Lift;

fn main() {
    App::new()
        .add_plugins((
            DefaultPlugins,
            PhysicsPlugin::default().with_length_unit(PIXELS_PER_METER),
            PhysicsDebugPlugin,
        ))
        .add_systems(Startup, setup)
        .add_systems(Update, steer)
        .add_systems(FixedUpdate, drive_lift)
        .run();
}

fn slab(color: Color, [x, y]: [f32; 2], [width, height]: [f32; 2]) -> impl Bundle {
    (
        Sprite::from_color(color, Vec2::new(width, height)),
        Collider::rectangle(width, height),
        Transform::from_xyz(x, y, 0.0),
    )
}

fn setup(mut commands: Commands) {
    let (stone, wood) = (Color::srgb(0.35, 0.4, 0.45), Color::srgb(0.7, 0.5, 0.3));
    commands.spawn(Camera2d);
    commands.spawn(slab(stone, [0.0, -280.0], [1240.0, 80.0]));
    for stair in (1..6_u8).map(f32::from) {
        commands.spawn(slab(stone, [300.0 + 40.0 * stair, -240.0 + 6.0 * stair], [40.0, 12.0 * stair]));
    }
    commands.spawn((slab(wood, [-330.0, -150.0], [160.0, 10.0]), OneWay::default()));
    commands.spawn((slab(wood, [-120.0, -150.0], [120.0, 10.0]), RigidBody::Kinematic, Lift));
    for level in (0..4_u8).map(f32::from) {
        commands.spawn((
            slab(wood, [150.0, -220.0 + 42.0 * level], [40.0, 40.0]),
            RigidBody::Dynamic,
            Mass(10.0),
        ));
    }
    for place in [[-330.0, -100.0], [-120.0, 60.0], [40.0, -210.0], [500.0, -120.0]] {
        let coin = commands.spawn((slab(Color::srgb(1.0, 0.85, 0.2), place, [18.0, 18.0]), Sensor)).id();
        commands.entity(coin).observe(
            |touch: On<CollisionStart>, players: Query<&Walk>, mut commands: Commands| {
                if players.contains(touch.body2) {
                    commands.entity(touch.collider1).despawn();
                }
            },
        );
    }
    let body = CharacterController { mass: 80.0, ..CharacterController::scaled(PIXELS_PER_METER) };
    let look = Sprite::from_color(Color::srgb(0.3, 0.7, 0.9), Vec2::new(2.0 * body.radius, body.height));
    commands.spawn((body, look, Transform::from_xyz(-480.0, -180.0, 1.0)));
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut walk: Single<&mut Walk>) {
    let held = |key| f32::from(u8::from(keys.pressed(key)));
    walk.x = 6.0 * PIXELS_PER_METER * (held(KeyCode::ArrowRight) - held(KeyCode::ArrowLeft));
    if keys.just_pressed(KeyCode::Space) {
        walk.y = 7.5 * PIXELS_PER_METER;
    }
}

fn drive_lift(time: Res<Time>, mut velocity: Single<&mut LinearVelocity, With<Lift>>) {
    velocity.y = 70.0 * time.elapsed_secs().sin();
}
