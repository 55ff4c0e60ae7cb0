//! Draws a list with wgpu into a texture that egui shows: a pass for the shadow map, a multisampled
//! one in linear light, and one that lays that over the background.

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use eframe::wgpu::{self, BindingResource, CommandEncoder, TextureUsages, TextureView};
use floe_nodes::scene::{Layer, View};

use super::Job;
use super::pipelines::{BYTES, DEPTH, LIGHT, Pipelines, SAMPLES};
use super::upload::{BATCH_ROWS, Batch, Setting, uniform};
use crate::draw::order::{Stage, staged};
use crate::draw::shadow::Lamp;

pub(super) struct Gpu {
    state: RenderState,
    pipelines: Pipelines,
    scene: wgpu::Buffer,
    lamp_scene: wgpu::Buffer,
    shadows: TextureView,
    /// Bound in the shadow map's place while that is being drawn.
    no_shadows: TextureView,
    batches: Vec<Batch>,
    targets: Option<Targets>,
}

struct Targets {
    size: [u32; 2],
    samples: TextureView,
    depth: TextureView,
    light: TextureView,
    bytes: TextureView,
    /// egui's name for `bytes`.
    id: TextureId,
}

impl Gpu {
    pub fn new(state: &RenderState) -> Self {
        Self {
            state: state.clone(),
            pipelines: Pipelines::new(&state.device),
            scene: uniform::<Setting>(&state.device),
            lamp_scene: uniform::<Setting>(&state.device),
            shadows: texture(&state.device, [1, 1], DEPTH, 1),
            no_shadows: texture(&state.device, [1, 1], DEPTH, 1),
            batches: Vec::new(),
            targets: None,
        }
    }

    pub fn show(&mut self, changed: Option<&Job>) -> Option<TextureId> {
        if let Some(Job { scene: list, camera, size }) = changed {
            let targets = self.targets(*size);
            let view = camera.view(glam::UVec2::from(*size).as_vec2());
            let staged = staged(list, camera);
            let lamp = Lamp::new(&view, &staged);
            let scene = Setting::new(list, &view, lamp.as_ref());
            self.state.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));
            self.upload(&staged, &view);

            let mut encoder = self.state.device.create_command_encoder(&Default::default());
            if let Some(lamp) = lamp {
                let scene = Setting::new(list, &lamp.view, None);
                self.state.queue.write_buffer(&self.lamp_scene, 0, bytemuck::bytes_of(&scene));
                self.cast_shadows(&mut encoder, lamp.view.size.x as u32);
            }
            self.draw(&mut encoder, &targets);
            self.finish(&mut encoder, &targets);
            self.state.queue.submit([encoder.finish()]);
            self.targets = Some(targets);
        }
        self.targets.as_ref().map(|targets| targets.id)
    }

    fn targets(&mut self, size: [u32; 2]) -> Targets {
        match self.targets.take() {
            Some(targets) if targets.size == size => return targets,
            Some(old) => self.state.renderer.write().free_texture(&old.id),
            None => {}
        }
        let device = &self.state.device;
        let bytes = texture(device, size, BYTES, 1);
        let mut renderer = self.state.renderer.write();
        Targets {
            size,
            samples: texture(device, size, LIGHT, SAMPLES),
            depth: texture(device, size, DEPTH, SAMPLES),
            light: texture(device, size, LIGHT, 1),
            id: renderer.register_native_texture(device, &bytes, wgpu::FilterMode::Nearest),
            bytes,
        }
    }

    fn upload(&mut self, staged: &[(Stage, Layer)], view: &View) {
        let mut used = 0;
        for (stage, layer) in staged {
            for start in (0..layer.count).step_by(BATCH_ROWS) {
                if used == self.batches.len() {
                    self.batches.push(Batch::new(&self.state.device));
                }
                let rows = start..layer.count.min(start + BATCH_ROWS);
                self.batches[used].update(&self.state, *stage, layer, rows, view);
                used += 1;
            }
        }
        self.batches.truncate(used);
    }

    fn cast_shadows(&mut self, encoder: &mut CommandEncoder, side: u32) {
        if self.shadows.texture().width() != side {
            self.shadows = texture(&self.state.device, [side, side], DEPTH, 1);
        }
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: attach_depth(&self.shadows, wgpu::StoreOp::Store),
            ..Default::default()
        });
        let Pipelines { mesh_shadow, stamp_shadow, .. } = &self.pipelines;
        let steps = [(Stage::OpaqueMesh, mesh_shadow), (Stage::Solid, stamp_shadow)];
        self.run(pass, &steps, &self.lamp_scene, &self.no_shadows);
    }

    fn draw(&self, encoder: &mut CommandEncoder, targets: &Targets) {
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[attach(&targets.samples, Some(&targets.light))],
            depth_stencil_attachment: attach_depth(&targets.depth, wgpu::StoreOp::Discard),
            ..Default::default()
        });
        let Pipelines { stamp_depth, stamp, mesh_depth, mesh, .. } = &self.pipelines;
        // Laying down depth first leaves only the nearest to be blended, with no sorting.
        let steps = [
            (Stage::OpaqueMesh, mesh),
            (Stage::Solid, stamp_depth),
            (Stage::Solid, stamp),
            (Stage::Blended, stamp),
            (Stage::ClearMesh, mesh_depth),
            (Stage::ClearMesh, mesh),
            (Stage::OnTop, stamp),
        ];
        self.run(pass, &steps, &self.scene, &self.shadows);
    }

    fn run(
        &self,
        mut pass: wgpu::RenderPass,
        steps: &[(Stage, &wgpu::RenderPipeline)],
        scene: &wgpu::Buffer,
        shadows: &TextureView,
    ) {
        for (stage, pipeline) in steps {
            for batch in self.batches.iter().filter(|batch| batch.stage == *stage) {
                let buffers = [scene].into_iter().chain(batch.buffers());
                let resources = buffers.map(wgpu::Buffer::as_entire_binding);
                let resources = (0..).zip(resources.chain([BindingResource::TextureView(shadows)]));
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &self.bind(&self.pipelines.layout, resources), &[]);
                pass.draw(0..batch.corners, 0..batch.copies);
            }
        }
    }

    fn finish(&self, encoder: &mut CommandEncoder, targets: &Targets) {
        let light = BindingResource::TextureView(&targets.light);
        let layout = self.pipelines.finish.get_bind_group_layout(0);
        let resources = [(0, self.scene.as_entire_binding()), (7, light)];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[attach(&targets.bytes, None)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines.finish);
        pass.set_bind_group(0, &self.bind(&layout, resources), &[]);
        pass.draw(0..3, 0..1);
    }

    fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().map(entry).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        self.state.device.create_bind_group(&descriptor)
    }
}

fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> TextureView {
    let mut usage = TextureUsages::RENDER_ATTACHMENT;
    usage.set(TextureUsages::TEXTURE_BINDING, sample_count == 1);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("viewport"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn attach<'a>(
    view: &'a TextureView,
    resolve_target: Option<&'a TextureView>,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    let store =
        if resolve_target.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
}

fn attach_depth(
    view: &TextureView,
    store: wgpu::StoreOp,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}
