//! The viewport's shaders, and what they are bound to.

use eframe::wgpu::{self, TextureFormat};

/// Linear light, premultiplied, with room above 1.
pub(super) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// sRGB bytes, as egui takes them.
pub(super) const BYTES: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const SAMPLES: u32 = 4;

const SHADERS: &str = concat!(
    include_str!("common.wgsl"),
    include_str!("stamp.wgsl"),
    include_str!("mesh.wgsl"),
    include_str!("finish.wgsl")
);

pub(super) struct Pipelines {
    /// Of the bindings in `common.wgsl`.
    pub layout: wgpu::BindGroupLayout,
    pub stamp_depth: wgpu::RenderPipeline,
    pub stamp: wgpu::RenderPipeline,
    pub mesh_depth: wgpu::RenderPipeline,
    pub mesh: wgpu::RenderPipeline,
    pub finish: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("viewport"),
            source: wgpu::ShaderSource::Wgsl(SHADERS.into()),
        });
        let entries = [0, 1, 2, 3, 4, 5].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty: wgpu::BindingType::Buffer {
                ty: match binding {
                    0 | 1 => wgpu::BufferBindingType::Uniform,
                    _ => wgpu::BufferBindingType::Storage { read_only: true },
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("item"),
            entries: &entries,
        });
        let item_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("item"),
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });

        // `depth` says whether the pipeline writes depth, or is `None` for the finishing pass.
        let pipeline = |vertex, fragment, write_mask, depth: Option<bool>| {
            let target = wgpu::ColorTargetState {
                format: if depth.is_some() { LIGHT } else { BYTES },
                blend: depth.map(|_| wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                write_mask,
            };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: depth.map(|_| &item_layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    buffers: &[],
                    compilation_options: Default::default(),
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(fragment),
                    targets: &[Some(target)],
                    compilation_options: Default::default(),
                }),
                primitive: Default::default(),
                depth_stencil: depth.map(|writes| wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(writes),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: if depth.is_some() { SAMPLES } else { 1 },
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            })
        };
        let (all, none) = (wgpu::ColorWrites::ALL, wgpu::ColorWrites::empty());
        Self {
            stamp_depth: pipeline("stamp_corner", "stamp_core", none, Some(true)),
            stamp: pipeline("stamp_corner", "stamp_pixel", all, Some(false)),
            mesh_depth: pipeline("mesh_corner", "mesh_pixel", none, Some(true)),
            mesh: pipeline("mesh_corner", "mesh_pixel", all, Some(true)),
            finish: pipeline("finish_corner", "finish_pixel", all, None),
            layout,
        }
    }
}
