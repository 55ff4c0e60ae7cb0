//! Plays any graph, seen from its own camera: `view GRAPH`. With a number of frames after that, it
//! opens no window, and prints the hash of that frame.

use std::path::{Path, absolute};
use std::time::Duration;

use bevy::asset::AssetLoadFailedEvent;
use bevy::camera::ScalingMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_floe::{FloeEffect, FloeGraph, FloePlugin};

fn main() -> Result<AppExit> {
    let mut arguments = std::env::args().skip(1);
    let graph = absolute(arguments.next().ok_or("give a graph")?)?;
    let folder = graph.parent().unwrap_or(Path::new("")).to_string_lossy().into();
    let (files, mut app) = (AssetPlugin { file_path: folder, ..default() }, App::new());
    match arguments.next().map(|frames| frames.parse::<u32>()).transpose()? {
        // Time goes in steps that no graph's frames are a multiple of.
        Some(frames) => app
            .add_plugins((MinimalPlugins, files, FloePlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(3_700)))
            .add_systems(
                Update,
                move |it: Single<&FloeEffect>, mut exit: MessageWriter<AppExit>| {
                    if let Some(effect) = it.effect().filter(|effect| effect.frame() >= frames) {
                        println!("{:016x}", effect.hash());
                        exit.write(AppExit::Success);
                    }
                },
            ),
        None => app
            .add_plugins((DefaultPlugins.set(files), FloePlugin))
            .add_systems(Startup, light)
            .add_systems(Update, look),
    };
    let name = graph.file_name().unwrap_or_default();
    let handle = app.world().resource::<AssetServer>().load(Path::new(name).to_owned());
    app.world_mut().spawn(FloeEffect::new(handle));
    Ok(app.add_systems(Update, give_up).run())
}

fn give_up(
    mut failures: MessageReader<AssetLoadFailedEvent<FloeGraph>>,
    mut exit: MessageWriter<AppExit>,
) {
    for failure in failures.read() {
        eprintln!("{}", failure.error);
        exit.write(AppExit::error());
    }
}

fn light(mut commands: Commands) {
    commands.insert_resource(ClearColor(Color::srgb(0.085, 0.09, 0.115)));
    commands.spawn((Camera3d::default(), Tonemapping::None));
    let sun = DirectionalLight { illuminance: 3_000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn look(
    mut it: Single<&mut FloeEffect>,
    camera: Single<(&mut Transform, &mut Projection), With<Camera>>,
) {
    let Some(effect) = it.effect_mut() else { return };
    let (own, (mut place, mut lens)) = (effect.scene().view_camera(), camera.into_inner());
    let (sight, [min_width, min_height]) = (own.sight(), own.extent.to_array());
    *place = Transform::from_translation(sight.eye.to_array().into());
    place.rotation = Quat::from_array(own.rotation.to_array());
    *lens = if sight.perspective {
        let fov = 2.0 * (min_height / 2.0).atan2(sight.eye.distance(own.target));
        Projection::Perspective(PerspectiveProjection { fov, near: sight.near, ..default() })
    } else {
        let scaling_mode = ScalingMode::AutoMin { min_width, min_height };
        Projection::Orthographic(OrthographicProjection {
            scaling_mode,
            far: sight.far,
            ..OrthographicProjection::default_3d()
        })
    };
}
