//! The material of a layer's quads.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Extent3d, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    TextureDimension, TextureFormat,
};
use bevy::shader::ShaderRef;
use floe_nodes::scene::{Layer, Profile, Shape, Tape, Texture};

use super::quads::ATTRIBUTES;

const SHADER: &str = "embedded://bevy_floe/draw/quads.wgsl";

/// As `quads.wgsl` numbers them.
#[derive(Clone, Copy, PartialEq)]
enum Outline {
    Disc,
    Ball,
    Ring,
    Soft,
    Whole,
    Arrow,
    SoftRibbon,
    Tube,
    Smoke,
}

/// All that a layer's material depends on.
#[derive(PartialEq)]
pub(super) struct Look {
    outline: Outline,
    /// Whether it hides what is behind it by depth, and so needs no sorting.
    pub is_solid: bool,
    /// Whether its rows are painted in order, as in 2D or where they only add light.
    pub keeps_order: bool,
    is_additive: bool,
    min_pixels: f32,
    /// Among the effect's layers.
    order: f32,
    /// If it has a picture.
    shape: Option<Shape>,
    tape: Option<Tape>,
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(super) struct Quads {
    /// The outline, whether it is solid, whether it adds its light, and the least width in pixels.
    #[uniform(0)]
    style: Vec4,
    /// A sprite's frames lie one behind another.
    #[texture(1, dimension = "3d")]
    #[sampler(2)]
    picture: Option<Handle<Image>>,
    alpha_mode: AlphaMode,
    order: f32,
}

impl Look {
    pub fn of(layer: &Layer, index: usize, is_flat: bool) -> Self {
        let outline = match &layer.shape {
            Shape::Point | Shape::Streak(_) => Outline::Disc,
            Shape::Sphere => Outline::Ball,
            Shape::Ring => Outline::Ring,
            Shape::Soft => Outline::Soft,
            Shape::Arrow => Outline::Arrow,
            Shape::Strands(strands) if strands.profile == Profile::Soft => Outline::SoftRibbon,
            Shape::Strands(strands) if strands.profile == Profile::Round => Outline::Tube,
            Shape::Volume(_) => Outline::Smoke,
            _ => Outline::Whole,
        };
        let has_picture =
            matches!(layer.shape, Shape::Sprite(_) | Shape::Slice(_) | Shape::Volume(_));
        let fades = matches!(outline, Outline::Soft | Outline::SoftRibbon)
            || matches!(layer.shape, Shape::Streak(_));
        Self {
            outline,
            is_solid: !(is_flat || has_picture || fades || layer.tape.is_some())
                && layer.is_opaque(),
            keeps_order: is_flat || layer.additive,
            is_additive: layer.additive,
            min_pixels: layer.min_pixels,
            order: if is_flat { 1e4 * (index + 1) as f32 } else { 0.0 },
            shape: has_picture.then(|| layer.shape.clone()),
            tape: layer.tape.clone(),
        }
    }

    pub fn material(&self, images: &mut Assets<Image>) -> Quads {
        let frames = |it: &Texture| {
            block(
                [it.size.x, it.size.y, it.frames as u32],
                it.finest().iter().map(|it| it.to_array()),
            )
        };
        let picture = match (&self.shape, &self.tape) {
            (Some(Shape::Sprite(texture)), _) => Some(frames(texture)),
            (Some(Shape::Slice(slice)), _) => {
                let sampler =
                    if slice.crisp { ImageSampler::nearest() } else { ImageSampler::linear() };
                Some(Image { sampler, ..frames(&slice.texture) })
            }
            (Some(Shape::Volume(volume)), _) => volume.baked().map(|baked| {
                block(
                    baked.size.map(|side| side as u32),
                    baked.texels.iter().map(|it| it.to_array()),
                )
            }),
            (_, Some(Tape(image))) => {
                let (width, height) = (image.width(), image.height());
                let pixels =
                    (0..height).rev().flat_map(|y| (0..width).map(move |x| image.pixel(x, y)));
                let texels = pixels.map(|[r, g, b, a]| [r * a, g * a, b * a, a]);
                let address_mode_u = ImageAddressMode::Repeat;
                let sampler =
                    ImageSamplerDescriptor { address_mode_u, ..ImageSamplerDescriptor::linear() };
                Some(Image {
                    sampler: ImageSampler::Descriptor(sampler),
                    ..block([width, height, 1], texels)
                })
            }
            _ => None,
        };
        let [is_solid, is_additive] = [self.is_solid, self.is_additive].map(f32::from);
        Quads {
            style: Vec4::new((self.outline as u8).into(), is_solid, is_additive, self.min_pixels),
            picture: picture.map(|picture| images.add(picture)),
            alpha_mode: if self.is_solid {
                AlphaMode::AlphaToCoverage
            } else {
                AlphaMode::Premultiplied
            },
            order: self.order,
        }
    }
}

fn block([width, height, depth]: [u32; 3], texels: impl Iterator<Item = [f32; 4]>) -> Image {
    let halves = texels.flatten().map(|part| half::f16::from_f32(part.min(6e4)));
    let size = Extent3d { width, height, depth_or_array_layers: depth };
    let (bytes, usage) =
        (halves.flat_map(half::f16::to_le_bytes).collect(), RenderAssetUsages::RENDER_WORLD);
    let image = Image::new(size, TextureDimension::D3, bytes, TextureFormat::Rgba16Float, usage);
    Image { sampler: ImageSampler::linear(), ..image }
}

impl Material for Quads {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }

    fn depth_bias(&self) -> f32 {
        self.order
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let attributes =
            Vec::from_iter((0..).zip(ATTRIBUTES).map(|(at, it)| it.at_shader_location(at)));
        descriptor.vertex.buffers = vec![layout.0.get_layout(&attributes)?];
        descriptor.primitive.cull_mode = None;
        Ok(())
    }
}
