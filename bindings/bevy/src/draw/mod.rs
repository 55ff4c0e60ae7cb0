//! Shows each layer of an effect's scene as children of its entity.
//!
//! Meshes become Bevy's own, with standard materials, so the game's lights and shadows apply and
//! copies are batched. All else is quads that a shader turns to the camera.

mod material;
mod meshes;
mod quads;

use bevy::asset::embedded_asset;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::ecs::system::SystemParam;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use floe_nodes::scene::{Layer, Shape};

use self::material::{Look, Quads};
use self::meshes::Copies;
use self::quads::Eye;
use crate::{FloeEffect, FloeSystems};

pub(crate) fn plugin(app: &mut App) {
    embedded_asset!(app, "quads.wgsl");
    app.add_plugins(MaterialPlugin::<Quads>::default())
        .register_required_components::<FloeEffect, Drawn>()
        .add_observer(clear)
        .add_systems(PostUpdate, draw.in_set(FloeSystems).after(crate::effect::advance));
}

/// What stands for an effect's layers.
#[derive(Component, Default)]
struct Drawn {
    /// Their parent, whose space is the one that the effect is simulated in.
    stage: Option<Entity>,
    layers: Vec<Shown>,
}

#[derive(Default)]
struct Shown {
    copies: Copies,
    sheet: Option<Sheet>,
}

/// One entity with all the quads of a layer.
struct Sheet {
    entity: Entity,
    mesh: Handle<Mesh>,
    material: Handle<Quads>,
    look: Look,
}

#[derive(SystemParam)]
struct Studio<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    images: ResMut<'w, Assets<Image>>,
    standard: ResMut<'w, Assets<StandardMaterial>>,
    quads: ResMut<'w, Assets<Quads>>,
    placed: meshes::Placed<'w, 's>,
}

impl Shown {
    fn show_quads(
        &mut self,
        layer: &Layer,
        look: Look,
        eye: &Eye,
        stage: Entity,
        studio: &mut Studio,
    ) {
        let Some(mesh) = quads::of(layer, &look, eye) else { return self.drop_sheet(studio) };
        let bounds = layer.bounds();
        // A streak reaches past its particle, and a small one is drawn wider than it is.
        let margin = 0.25 * bounds.diagonal();
        let [min, max] = [bounds.min - margin, bounds.max + margin].map(|at| at.to_array().into());
        let Studio { commands, meshes, images, quads, .. } = studio;
        match &mut self.sheet {
            Some(sheet) => {
                _ = meshes.insert(&sheet.mesh, mesh);
                if sheet.look != look {
                    _ = quads.insert(&sheet.material, look.material(images));
                    sheet.look = look;
                }
                commands.entity(sheet.entity).try_insert(Aabb::from_min_max(min, max));
            }
            None => {
                let (mesh, material) = (meshes.add(mesh), quads.add(look.material(images)));
                let drawn = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()));
                let plain =
                    (Aabb::from_min_max(min, max), NoAutoAabb, NotShadowCaster, NotShadowReceiver);
                let entity = commands.spawn((drawn, plain, ChildOf(stage))).id();
                self.sheet = Some(Sheet { entity, mesh, material, look });
            }
        }
    }

    fn drop_sheet(&mut self, studio: &mut Studio) {
        self.sheet
            .take()
            .into_iter()
            .for_each(|sheet| studio.commands.entity(sheet.entity).try_despawn());
    }
}

fn draw(
    mut effects: Query<(Entity, &mut FloeEffect, &mut Drawn, &InheritedVisibility)>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    mut studio: Studio,
) {
    // What is blended is sorted for the first camera. Any other sees it in that order.
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let camera = active.min_by_key(|(camera, _)| camera.order).map_or_else(default, |it| *it.1);
    for (entity, mut it, mut drawn, _) in effects.iter_mut().filter(|(.., is)| is.get()) {
        let Some(scene) = it.running.as_mut().map(|effect| effect.scene()) else { continue };
        let spawn = || studio.commands.spawn((Visibility::default(), ChildOf(entity))).id();
        let stage = *drawn.stage.get_or_insert_with(spawn);
        let within = it.placing.inverse() * it.to_world();
        let within =
            if within.is_finite() { Transform::from_matrix(within.into()) } else { default() };
        studio.commands.entity(stage).try_insert(within);

        let ahead = it.to_world().matrix3.transpose() * *camera.forward();
        let (eye, is_flat) = (Eye { ahead: ahead.normalize_or(Vec3::NEG_Z) }, scene.is_flat());
        let count = drawn.layers.len().max(scene.layers.len());
        drawn.layers.resize_with(count, Shown::default);
        for (index, shown) in drawn.layers.iter_mut().enumerate() {
            match scene.layers.get(index) {
                Some(layer @ Layer { shape: Shape::Mesh(_), .. }) => {
                    shown.drop_sheet(&mut studio);
                    shown.copies.show(layer, stage, &mut studio);
                }
                Some(layer) => {
                    shown.copies.clear(&mut studio);
                    shown.show_quads(
                        layer,
                        Look::of(layer, index, is_flat),
                        &eye,
                        stage,
                        &mut studio,
                    );
                }
                None => {
                    shown.drop_sheet(&mut studio);
                    shown.copies.clear(&mut studio);
                }
            }
        }
    }
}

fn clear(removed: On<Remove, FloeEffect>, mut drawn: Query<&mut Drawn>, mut commands: Commands) {
    if let Ok(mut drawn) = drawn.get_mut(removed.entity) {
        std::mem::take(&mut *drawn)
            .stage
            .into_iter()
            .for_each(|stage| commands.entity(stage).try_despawn());
    }
}
