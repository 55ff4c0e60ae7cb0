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
    include_str!("strand.wgsl"),
    include_str!("mesh.wgsl"),
    include_str!("finish.wgsl")
);

pub(super) struct Pipelines {
    /// Of the bindings in `common.wgsl`.
    pub layout: wgpu::BindGroupLayout,
    pub stamp: Passes,
    /// Apart from other stamps, which are quicker for not having a depth at each pixel.
    pub sphere: Passes,
    pub sphere_gone: wgpu::RenderPipeline,
    pub strand: Passes,
    pub mesh: Passes,
    pub mesh_blended: wgpu::RenderPipeline,
    pub finish: wgpu::RenderPipeline,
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
        let entries = [0, 1, 2, 3, 4, 5, 6, 7].map(|binding| {
            let buffer = |ty| wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: false,
                min_binding_size: None,
            };
            let ty = match binding {
                0 | 1 => buffer(wgpu::BufferBindingType::Uniform),
                2..=5 => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
                _ => wgpu::BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Float { filterable: false },
                    view_dimension: wgpu::TextureViewDimension::D2,
                    multisampled: false,
                },
            };
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        });
        let bindings = wgpu::BindGroupLayoutDescriptor { label: Some("layer"), entries: &entries };
        let layout = device.create_bind_group_layout(&bindings);
        let item_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("layer"),
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });

        // `depth` says whether the pipeline writes depth, or is `None` for the finishing pass.
        let pipeline =
            |vertex, fragment, target: Option<&wgpu::ColorTargetState>, depth: Option<bool>| {
                let multisampled = target.is_some_and(|target| target.format == LIGHT);
                let targets = target.map(|target| Some(target.clone()));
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
                        targets: targets.as_slice(),
                        compilation_options: Default::default(),
                    }),
                    primitive: Default::default(),
                    depth_stencil: depth.map(|writes| wgpu::DepthStencilState {
                        format: DEPTH,
                        depth_write_enabled: Some(writes),
                        depth_compare: Some(match fragment {
                            "sphere_gone" => wgpu::CompareFunction::Always,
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
            finish: pipeline("finish_corner", "finish_pixel", Some(&BYTES.into()), None),
            layout,
        }
    }
}
