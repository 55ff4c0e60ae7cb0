//! The viewport's shaders, and what they are bound to.

use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::TextureViewDimension::{D2, D2Array, D3};
use wgpu::{BindingType, ColorTargetState, CompareFunction, ShaderStages, TextureFormat};

/// Linear light, premultiplied, with room above 1.
pub(super) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// How far along a ray the volumes reach each of four opacities.
pub(super) const MARKS: TextureFormat = TextureFormat::Rgba32Float;
/// sRGB bytes, as egui and a canvas take them.
pub(super) const BYTES: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const SAMPLES: u32 = 4;

const SHADERS: &str = concat!(
    include_str!("common.wgsl"),
    include_str!("light.wgsl"),
    include_str!("coat.wgsl"),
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
    /// Of those in `coat.wgsl`.
    pub coat_layout: wgpu::BindGroupLayout,
    /// Of the scene's setting alone.
    pub scene_layout: wgpu::BindGroupLayout,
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
    pub finishing: Finishing,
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

/// The steps from a pass to the picture, each of which fills a whole texture.
pub(super) struct Finishing {
    /// Of the bindings in `finish.wgsl`.
    pub layout: wgpu::BindGroupLayout,
    /// Blends by the pass's constant.
    pub gather: wgpu::RenderPipeline,
    pub halve: wgpu::RenderPipeline,
    pub double: wgpu::RenderPipeline,
    pub finish: wgpu::RenderPipeline,
}

/// Makes pipelines that share their bindings.
struct Maker<'a> {
    device: &'a wgpu::Device,
    module: &'a wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
}

/// How a pipeline treats depth, if it has any: whether it writes it, and how it tests it.
type Depth = Option<(bool, CompareFunction)>;

impl<'a> Maker<'a> {
    fn new(
        device: &'a wgpu::Device,
        module: &'a wgpu::ShaderModule,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> Self {
        let layout =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
        Self { device, module, layout: device.create_pipeline_layout(&layout) }
    }

    /// What has both colour and depth is multisampled.
    fn make(
        &self,
        [vertex, fragment]: [&str; 2],
        targets: &[&ColorTargetState],
        depth: Depth,
    ) -> wgpu::RenderPipeline {
        let (module, is_multisampled) = (self.module, depth.is_some() && !targets.is_empty());
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                buffers: &[],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                targets: &Vec::from_iter(targets.iter().map(|&target| Some(target.clone()))),
                compilation_options: Default::default(),
            }),
            primitive: Default::default(),
            depth_stencil: depth.map(|(writes, test)| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes),
                depth_compare: Some(test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if is_multisampled { SAMPLES } else { 1 },
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("viewport"),
            source: wgpu::ShaderSource::Wgsl(SHADERS.into()),
        });
        let (uniform, storage) = (buffer(Uniform), buffer(Storage { read_only: true }));
        let (map, maps) = (texture(D2, false, false), texture(D2Array, false, false));
        let (block, picture) = (texture(D3, true, false), texture(D2, true, false));
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let entries = [uniform, uniform, storage, storage, storage, storage, maps, map, map];
        let layout = group(device, ShaderStages::VERTEX_FRAGMENT, (0..).zip(entries));
        let entries = [uniform, sampler, block, block, block, map, map];
        let volume_layout = group(device, ShaderStages::FRAGMENT, (0..).zip(entries));
        let entries = [uniform, picture, sampler, picture, sampler];
        let coat_layout = group(device, ShaderStages::VERTEX_FRAGMENT, (0..).zip(entries));
        let scene_layout = group(device, ShaderStages::FRAGMENT, [(0, uniform)]);
        let items = Maker::new(device, &module, &[&layout, &volume_layout, &coat_layout].map(Some));
        let fog = Maker::new(device, &module, &[&scene_layout, &volume_layout].map(Some));

        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let light = &ColorTargetState { blend, ..LIGHT.into() };
        let unchanged =
            &ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..LIGHT.into() };
        let nearer = |writes| Some((writes, CompareFunction::GreaterEqual));
        let always = |writes| Some((writes, CompareFunction::Always));
        let passes = |vertex, core, pixel, writes| Passes {
            map: items.make([vertex, core], &[], nearer(true)),
            depth: items.make([vertex, core], &[unchanged], nearer(true)),
            colour: items.make([vertex, pixel], &[light], nearer(writes)),
        };
        Self {
            stamp: passes("stamp_corner", "stamp_core", "stamp_pixel", false),
            sphere: passes("stamp_corner", "sphere_core", "sphere_pixel", false),
            sphere_gone: items.make(["stamp_corner", "sphere_gone"], &[unchanged], always(true)),
            strand: passes("strand_corner", "strand_core", "strand_pixel", false),
            mesh: passes("mesh_corner", "mesh_depth", "mesh_pixel", true),
            mesh_blended: items.make(["mesh_corner", "mesh_blended"], &[light], nearer(false)),
            slice: passes("slice_corner", "slice_depth", "slice_pixel", false),
            volume: fog.make(["finish_corner", "volume_pixel"], &[light], always(false)),
            finishing: Finishing::new(device, &module),
            layout,
            volume_layout,
            coat_layout,
            scene_layout,
            module,
        }
    }

    pub fn marching(&self, device: &wgpu::Device) -> Marching {
        let entries = [(0, buffer(Uniform)), (9, texture(D2, false, true))];
        let layout = group(device, ShaderStages::FRAGMENT, entries);
        let maker = Maker::new(device, &self.module, &[&layout, &self.volume_layout].map(Some));
        let targets = [&LIGHT.into(), &MARKS.into()];
        Marching { pipeline: maker.make(["finish_corner", "volume_march"], &targets, None), layout }
    }
}

impl Finishing {
    fn new(device: &wgpu::Device, module: &wgpu::ShaderModule) -> Self {
        let map = texture(D2, false, false);
        let layout = group(device, ShaderStages::FRAGMENT, (10..).zip([buffer(Uniform), map, map]));
        let maker = Maker::new(device, module, &[Some(&layout)]);
        let make = |pixel, target| maker.make(["finish_corner", pixel], &[&target], None);
        let mix = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::Constant,
            dst_factor: wgpu::BlendFactor::OneMinusConstant,
            operation: wgpu::BlendOperation::Add,
        };
        let blend = Some(wgpu::BlendState { color: mix, alpha: mix });
        Self {
            gather: make("gather_pixel", ColorTargetState { blend, ..LIGHT.into() }),
            halve: make("halve_pixel", LIGHT.into()),
            double: make("double_pixel", LIGHT.into()),
            finish: make("finish_pixel", BYTES.into()),
            layout,
        }
    }
}

fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

fn texture(
    view_dimension: wgpu::TextureViewDimension,
    filterable: bool,
    multisampled: bool,
) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable };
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
