//! The viewport's shaders, and what they are bound to.

use eframe::wgpu::BufferBindingType::{Storage, Uniform};
use eframe::wgpu::TextureViewDimension::{D2, D3};
use eframe::wgpu::{self, BindingType, ShaderStages, TextureFormat};

/// Linear light, premultiplied, with room above 1.
pub(super) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// How far along a ray the volumes reach each of four opacities.
pub(super) const MARKS: TextureFormat = TextureFormat::Rgba32Float;
/// sRGB bytes, as egui takes them.
pub(super) const BYTES: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const SAMPLES: u32 = 4;

const SHADERS: &str = concat!(
    include_str!("common.wgsl"),
    include_str!("stamp.wgsl"),
    include_str!("strand.wgsl"),
    include_str!("mesh.wgsl"),
    include_str!("slice.wgsl"),
    include_str!("volume.wgsl"),
    include_str!("finish.wgsl")
);

pub(super) struct Pipelines {
    /// Of the bindings in `common.wgsl`.
    pub layout: wgpu::BindGroupLayout,
    /// Of those in `volume.wgsl`.
    pub volume_layout: wgpu::BindGroupLayout,
    pub stamp: Passes,
    /// Apart from other stamps, which are quicker for not having a depth at each pixel.
    pub sphere: Passes,
    pub sphere_gone: wgpu::RenderPipeline,
    pub strand: Passes,
    pub mesh: Passes,
    pub mesh_blended: wgpu::RenderPipeline,
    pub slice: Passes,
    /// Lays what the rays met over the picture.
    pub volume: wgpu::RenderPipeline,
    pub finish: wgpu::RenderPipeline,
    module: wgpu::ShaderModule,
}

/// Follows each pixel's ray through one volume.
pub(super) struct Marching {
    /// Of the scene's setting, and the depths at which rays end.
    pub layout: wgpu::BindGroupLayout,
    pub pipeline: wgpu::RenderPipeline,
}

/// The ways to draw one kind of shape.
pub(super) struct Passes {
    /// Into a map of depths alone.
    pub map: wgpu::RenderPipeline,
    pub depth: wgpu::RenderPipeline,
    pub colour: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("viewport"),
            source: wgpu::ShaderSource::Wgsl(SHADERS.into()),
        });
        let (uniform, storage) = (buffer(Uniform), buffer(Storage { read_only: true }));
        let (map, block) = (texture(D2, false), texture(D3, false));
        let entries = [uniform, uniform, storage, storage, storage, storage, map, map];
        let layout = group(device, ShaderStages::VERTEX_FRAGMENT, (0..).zip(entries));
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let entries = [uniform, sampler, block, block, block, map, map];
        let volume_layout = group(device, ShaderStages::FRAGMENT, (0..).zip(entries));
        let item_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("layer"),
            bind_group_layouts: &[Some(&layout), Some(&volume_layout)],
            immediate_size: 0,
        });
        let fog_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("volume"),
            bind_group_layouts: &[None, Some(&volume_layout)],
            immediate_size: 0,
        });

        // `depth` says whether the pipeline writes depth, or is `None` for the finishing pass.
        let pipeline =
            |vertex, fragment, target: Option<&wgpu::ColorTargetState>, depth: Option<bool>| {
                let multisampled = target.is_some_and(|target| target.format == LIGHT);
                let targets = target.map(|target| Some(target.clone()));
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(fragment),
                    layout: match fragment {
                        "volume_pixel" => Some(&fog_layout),
                        _ => depth.map(|_| &item_layout),
                    },
                    vertex: wgpu::VertexState {
                        module: &module,
                        entry_point: Some(vertex),
                        buffers: &[],
                        compilation_options: Default::default(),
                    },
                    fragment: Some(wgpu::FragmentState {
                        module: &module,
                        entry_point: Some(fragment),
                        targets: targets.as_slice(),
                        compilation_options: Default::default(),
                    }),
                    primitive: Default::default(),
                    depth_stencil: depth.map(|writes| wgpu::DepthStencilState {
                        format: DEPTH,
                        depth_write_enabled: Some(writes),
                        depth_compare: Some(match fragment {
                            "sphere_gone" | "volume_pixel" => wgpu::CompareFunction::Always,
                            _ => wgpu::CompareFunction::GreaterEqual,
                        }),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: wgpu::MultisampleState {
                        count: if multisampled { SAMPLES } else { 1 },
                        ..Default::default()
                    },
                    multiview_mask: None,
                    cache: None,
                })
            };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let light = wgpu::ColorTargetState { blend, ..LIGHT.into() };
        let unchanged =
            wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..LIGHT.into() };
        let passes = |vertex, core, pixel, writes| Passes {
            map: pipeline(vertex, core, None, Some(true)),
            depth: pipeline(vertex, core, Some(&unchanged), Some(true)),
            colour: pipeline(vertex, pixel, Some(&light), Some(writes)),
        };
        Self {
            stamp: passes("stamp_corner", "stamp_core", "stamp_pixel", false),
            sphere: passes("stamp_corner", "sphere_core", "sphere_pixel", false),
            sphere_gone: pipeline("stamp_corner", "sphere_gone", Some(&unchanged), Some(true)),
            strand: passes("strand_corner", "strand_core", "strand_pixel", false),
            mesh: passes("mesh_corner", "mesh_depth", "mesh_pixel", true),
            mesh_blended: pipeline("mesh_corner", "mesh_blended", Some(&light), Some(false)),
            slice: passes("slice_corner", "mesh_depth", "slice_pixel", false),
            volume: pipeline("finish_corner", "volume_pixel", Some(&light), Some(false)),
            finish: pipeline("finish_corner", "finish_pixel", Some(&BYTES.into()), None),
            layout,
            volume_layout,
            module,
        }
    }

    pub fn marching(&self, device: &wgpu::Device) -> Marching {
        let entries = [(0, buffer(Uniform)), (9, texture(D2, true))];
        let layout = group(device, ShaderStages::FRAGMENT, entries);
        let both = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("march"),
            bind_group_layouts: &[Some(&layout), Some(&self.volume_layout)],
            immediate_size: 0,
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("march"),
            layout: Some(&both),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some("finish_corner"),
                buffers: &[],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some("volume_march"),
                targets: &[Some(LIGHT.into()), Some(MARKS.into())],
                compilation_options: Default::default(),
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Marching { layout, pipeline }
    }
}

fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// Only blocks of voxels are read through a sampler.
fn texture(view_dimension: wgpu::TextureViewDimension, multisampled: bool) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable: view_dimension == D3 };
    BindingType::Texture { sample_type, view_dimension, multisampled }
}

fn group(
    device: &wgpu::Device,
    visibility: ShaderStages,
    entries: impl IntoIterator<Item = (u32, BindingType)>,
) -> wgpu::BindGroupLayout {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter(entries.into_iter().map(entry));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}
