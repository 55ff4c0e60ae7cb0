//! Steer a comet with the arrow keys, and catch the stars before they land.
//!
//! The stars, and whether one is caught, are a graph. Change any file in `assets` while it runs.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_floe::{FloeEffect, FloePlugin, FloeRaised};

/// The corners of where the comet may go.
const REACH: [Vec3; 2] = [Vec3::new(-7.0, 0.5, 0.0), Vec3::new(7.0, 4.0, 0.0)];

#[derive(Component, Default)]
struct Comet {
    velocity: Vec3,
}

#[derive(Component)]
struct Sky;

#[derive(Default, Resource)]
struct Score {
    caught: u32,
    missed: u32,
}

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FloePlugin))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.025, 0.05)))
        .init_resource::<Score>()
        .add_systems(Startup, set_up)
        .add_systems(Update, steer)
        .run()
}

fn set_up(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let view = Transform::from_xyz(0.0, 4.5, 12.0).looking_at(Vec3::Y * 2.8, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, view));
    let floor = meshes.add(Plane3d::new(Vec3::Y, Vec2::new(8.0, 3.0)));
    commands.spawn((Mesh3d(floor), MeshMaterial3d(materials.add(Color::srgb(0.3, 0.33, 0.42)))));
    commands.spawn((
        Comet::default(),
        Transform::from_xyz(0.0, 1.0, 0.0),
        PointLight { color: Color::srgb(0.4, 0.7, 1.0), intensity: 200_000.0, ..default() },
        FloeEffect::new(assets.load("comet.floe")).in_world("emitter"),
    ));
    commands.spawn((Sky, FloeEffect::new(assets.load("stars.floe")))).observe(count);
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    comet: Single<(&mut Comet, &mut Transform)>,
    mut sky: Single<&mut FloeEffect, With<Sky>>,
) {
    let (mut comet, mut place) = comet.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let wanted = Vec3::new(
        axis(KeyCode::ArrowLeft, KeyCode::ArrowRight),
        axis(KeyCode::ArrowDown, KeyCode::ArrowUp),
        0.0,
    );
    comet.velocity.smooth_nudge(&(wanted.normalize_or_zero() * 9.0), 5.0, time.delta_secs());
    place.translation =
        (place.translation + comet.velocity * time.delta_secs()).clamp(REACH[0], REACH[1]);
    sky.set("player", place.translation.to_array());
}

fn count(
    star: On<FloeRaised>,
    assets: Res<AssetServer>,
    mut score: ResMut<Score>,
    mut window: Single<&mut Window>,
    mut commands: Commands,
) {
    let (count, colour) = match &*star.raised.name {
        "caught" => (&mut score.caught, [1.0, 0.7, 0.2]),
        _ => (&mut score.missed, [0.5, 0.06, 0.04]),
    };
    *count += 1;
    let burst = FloeEffect::new(assets.load("burst.floe")).with("colour", colour).once();
    commands.spawn((burst, Transform::from_translation(star.position)));
    window.title = format!("Caught {}, missed {}", score.caught, score.missed);
}
