//! A layer of meshes as an entity for each copy and material. Copies share meshes and materials.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use floe_nodes::scene::{self, Alpha, Layer, Map, Shape, Wrap};

use super::Studio;

pub(super) type Placed<'w, 's> = Query<
    'w,
    's,
    (&'static mut Transform, &'static mut Mesh3d, &'static mut MeshMaterial3d<StandardMaterial>),
>;

/// Steps of each channel between which copies of nearly one colour are rounded, to share a material.
const STEPS: f32 = 48.0;

/// A pose's triangles of each material, with that one's index.
type Parts = Vec<(usize, Handle<Mesh>)>;
/// A colour, the rest of a material's numbers, and its pictures.
type Coat = ([u32; 12], [Option<AssetId<Image>>; 2]);

#[derive(Default)]
pub(super) struct Copies {
    entities: Vec<Entity>,
    /// By the pose's id.
    poses: HashMap<u64, Parts>,
    /// Those of the last frame.
    materials: HashMap<Coat, Handle<StandardMaterial>>,
    pictures: Vec<(Map, Handle<Image>)>,
}

impl Copies {
    pub fn clear(&mut self, studio: &mut Studio) {
        std::mem::take(self)
            .entities
            .into_iter()
            .for_each(|it| studio.commands.entity(it).try_despawn());
    }

    pub fn show(&mut self, layer: &Layer, stage: Entity, studio: &mut Studio) {
        let Shape::Mesh(poses) = &layer.shape else { return };
        self.poses.retain(|&id, _| poses.iter().any(|pose| pose.id() == id));
        let plain = [scene::Material { roughness: 0.65, ..default() }];
        let own = Some(poses[0].materials()).filter(|all| !all.is_empty()).unwrap_or(&plain);
        let mut old = std::mem::take(&mut self.pictures);
        let bases =
            Vec::from_iter(own.iter().map(|it| self.base(it, layer, &mut old, &mut studio.images)));
        let (mut old, mut used) = (std::mem::take(&mut self.materials), 0);
        for row in (0..layer.count).filter(|&row| layer.placing(row).is_finite()) {
            let nearest = layer.blend(row).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let pose = &poses[nearest.map_or(0, |(pose, _)| pose)];
            let transform = Transform {
                translation: layer.position(row).to_array().into(),
                rotation: Quat::from_array(layer.orientation(row).to_array()),
                scale: (layer.stretch(row) * layer.width(row)).to_array().into(),
            };
            let round = |part: f32| ((part.sqrt() * STEPS).round() / STEPS).powi(2);
            let colour = layer.colour(row).to_array();
            let colour = if layer.count > 1 { colour.map(round) } else { colour };
            for (index, mesh) in
                self.poses.entry(pose.id()).or_insert_with(|| parts(pose, &mut studio.meshes))
            {
                let base = &bases[*index];
                let material =
                    self.materials.entry(coat(base, colour)).or_insert_with_key(|coat| {
                        old.remove(coat)
                            .unwrap_or_else(|| studio.standard.add(coloured(base, colour)))
                    });
                let (mesh, material) = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()));
                match self.entities.get(used).map(|&entity| studio.placed.get_mut(entity)) {
                    Some(Ok((mut placed, mut shaped, mut dressed))) => {
                        placed.set_if_neq(transform);
                        shaped.set_if_neq(mesh);
                        dressed.set_if_neq(material);
                    }
                    // The game has despawned it.
                    Some(Err(_)) => {}
                    None => self.entities.push(
                        studio.commands.spawn((transform, mesh, material, ChildOf(stage))).id(),
                    ),
                }
                used += 1;
            }
        }
        self.entities.drain(used..).for_each(|entity| studio.commands.entity(entity).try_despawn());
    }

    /// A material in white. Pictures that are among the `old` ones are not sent again.
    fn base(
        &mut self,
        material: &scene::Material,
        layer: &Layer,
        old: &mut Vec<(Map, Handle<Image>)>,
        images: &mut Assets<Image>,
    ) -> StandardMaterial {
        let mut picture = |map: &Map| {
            let is_same =
                |(it, _): &&(Map, _)| Arc::ptr_eq(&it.image, &map.image) && it.wrap == map.wrap;
            let known =
                self.pictures.iter().chain(&*old).find(is_same).map(|(_, it)| Handle::clone(it));
            let handle = known.unwrap_or_else(|| images.add(image(map)));
            self.pictures.push((map.clone(), handle.clone()));
            handle
        };
        let [red, green, blue] = material.emission.to_array();
        StandardMaterial {
            base_color_texture: material.texture.as_ref().map(&mut picture),
            emissive: LinearRgba::rgb(red, green, blue),
            emissive_texture: material.emission_texture.as_ref().map(&mut picture),
            perceptual_roughness: material.roughness,
            metallic: material.metallic,
            unlit: layer.unlit || material.unlit,
            double_sided: true,
            cull_mode: None,
            alpha_mode: match material.alpha {
                _ if layer.additive => AlphaMode::Add,
                Alpha::Opaque => AlphaMode::Opaque,
                Alpha::Mask(cutoff) => AlphaMode::Mask(cutoff),
                Alpha::Blend => AlphaMode::Blend,
            },
            ..default()
        }
    }
}

fn coat(base: &StandardMaterial, [r, g, b, a]: [f32; 4]) -> Coat {
    let (mode, cutoff) = match base.alpha_mode {
        AlphaMode::Mask(cutoff) => (0.0, cutoff),
        other => (1.0 + f32::from(other == AlphaMode::Blend), f32::from(other == AlphaMode::Add)),
    };
    let (LinearRgba { red, green, blue, .. }, rough) = (base.emissive, base.perceptual_roughness);
    let numbers =
        [r, g, b, a, red, green, blue, rough, base.metallic, base.unlit.into(), mode, cutoff];
    let pictures = [&base.base_color_texture, &base.emissive_texture];
    (numbers.map(f32::to_bits), pictures.map(|it| it.as_ref().map(Handle::id)))
}

fn coloured(base: &StandardMaterial, colour: [f32; 4]) -> StandardMaterial {
    let is_clear = colour[3] < 1.0 && base.alpha_mode == AlphaMode::Opaque;
    let alpha_mode = if is_clear { AlphaMode::Blend } else { base.alpha_mode };
    StandardMaterial {
        base_color: LinearRgba::from_f32_array(colour).into(),
        alpha_mode,
        ..base.clone()
    }
}

fn image(Map { image, wrap, crisp }: &Map) -> Image {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => ImageAddressMode::Repeat,
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
    });
    let filter =
        if *crisp { ImageSamplerDescriptor::nearest() } else { ImageSamplerDescriptor::linear() };
    let sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u,
        address_mode_v,
        ..filter
    });
    let size = Extent3d { width: image.width(), height: image.height(), depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    Image { sampler, ..Image::new(size, TextureDimension::D2, image.to_srgb8(), format, usage) }
}

fn parts(pose: &scene::Mesh, meshes: &mut Assets<Mesh>) -> Parts {
    let vectors = |all: &[_]| bytemuck::cast_slice::<_, [f32; 3]>(all).to_vec();
    let mut whole = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vectors(pose.positions()));
    if let Some(normals) = pose.normals() {
        whole.insert_attribute(Mesh::ATTRIBUTE_NORMAL, vectors(normals));
    }
    if let Some(uvs) = pose.uvs() {
        // Bevy's pictures start at the top.
        whole.insert_attribute(
            Mesh::ATTRIBUTE_UV_0,
            Vec::from_iter(uvs.iter().map(|uv| [uv.x, 1.0 - uv.y])),
        );
    }
    if let Some(colours) = pose.colours() {
        whole.insert_attribute(
            Mesh::ATTRIBUTE_COLOR,
            Vec::from_iter(colours.iter().map(|it| it.to_array())),
        );
    }
    let mut corners = vec![Vec::new(); pose.materials().len().max(1)];
    for (at, triangle) in pose.triangles().iter().enumerate() {
        corners[pose.material_indices().map_or(0, |all| all[at] as usize)].extend(triangle);
    }
    let part = |(index, corners): (usize, Vec<u32>)| {
        let mesh = whole.clone().with_inserted_indices(Indices::U32(corners));
        let is_flat = pose.normals().is_none();
        (
            index,
            meshes.add(if is_flat {
                mesh.with_duplicated_vertices().with_computed_flat_normals()
            } else {
                mesh
            }),
        )
    };
    corners.into_iter().enumerate().filter(|(_, corners)| !corners.is_empty()).map(part).collect()
}
