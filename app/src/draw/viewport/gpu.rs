//! Draws a list with wgpu into a texture that egui shows: one multisampled pass in linear light,
//! and one that lays it over the background.

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use eframe::wgpu::{self, TextureUsages, TextureView};

use super::Job;
use super::pipelines::{BYTES, DEPTH, LIGHT, Pipelines, SAMPLES};
use super::upload::{BATCH_ROWS, Batch, Scene, uniform};
use crate::draw::list::Stage;

pub(super) struct Gpu {
    state: RenderState,
    pipelines: Pipelines,
    scene: wgpu::Buffer,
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

/// One batch, ready to draw.
struct Call {
    stage: Stage,
    bindings: wgpu::BindGroup,
    corners: u32,
    copies: u32,
}

impl Gpu {
    pub fn new(state: &RenderState) -> Self {
        Self {
            state: state.clone(),
            pipelines: Pipelines::new(&state.device),
            scene: uniform::<Scene>(&state.device),
            batches: Vec::new(),
            targets: None,
        }
    }

    pub fn show(&mut self, changed: Option<&Job>) -> Option<TextureId> {
        if let Some(job) = changed {
            let targets = self.targets(job.size);
            let calls = self.upload(job);
            let mut encoder = self.state.device.create_command_encoder(&Default::default());
            self.draw(&mut encoder, &targets, &calls);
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
        let texture = |format, sample_count| {
            let read = if sample_count == 1 {
                TextureUsages::TEXTURE_BINDING
            } else {
                TextureUsages::empty()
            };
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("viewport"),
                size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | read,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        };
        let bytes = texture(BYTES, 1);
        let mut renderer = self.state.renderer.write();
        Targets {
            size,
            samples: texture(LIGHT, SAMPLES),
            depth: texture(DEPTH, SAMPLES),
            light: texture(LIGHT, 1),
            id: renderer.register_native_texture(device, &bytes, wgpu::FilterMode::Nearest),
            bytes,
        }
    }

    fn upload(&mut self, Job { list, camera, size }: &Job) -> Vec<Call> {
        let Self { state, pipelines, scene, batches, .. } = self;
        let view = camera.view(glam::UVec2::from(*size).as_vec2());
        state.queue.write_buffer(scene, 0, bytemuck::bytes_of(&Scene::new(list, &view)));
        let mut calls = Vec::new();
        for staged in &list.staged(camera) {
            let count = staged.1.count;
            for rows in (0..count).step_by(BATCH_ROWS).map(|at| at..count.min(at + BATCH_ROWS)) {
                if calls.len() == batches.len() {
                    batches.push(Batch::new(&state.device));
                }
                let (batch, copies) = (&mut batches[calls.len()], rows.len() as u32);
                batch.update(state, staged, rows, &view);
                let buffers = [&*scene].into_iter().chain(batch.buffers());
                let resources = (0..).zip(buffers.map(wgpu::Buffer::as_entire_binding));
                let bindings = bind(&state.device, &pipelines.layout, resources);
                calls.push(Call { stage: staged.0, bindings, corners: batch.corners, copies });
            }
        }
        batches.truncate(calls.len());
        calls
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, targets: &Targets, calls: &[Call]) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[attach(&targets.samples, Some(&targets.light))],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &targets.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let Pipelines { stamp_depth, stamp, mesh_depth, mesh, .. } = &self.pipelines;
        // Laying down depth first leaves only the nearest to be blended, with no sorting.
        for (stage, pipeline) in [
            (Stage::OpaqueMesh, mesh),
            (Stage::Solid, stamp_depth),
            (Stage::Solid, stamp),
            (Stage::Blended, stamp),
            (Stage::ClearMesh, mesh_depth),
            (Stage::ClearMesh, mesh),
            (Stage::OnTop, stamp),
        ] {
            for call in calls.iter().filter(|call| call.stage == stage) {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &call.bindings, &[]);
                pass.draw(0..call.corners, 0..call.copies);
            }
        }
    }

    fn finish(&self, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        let light = wgpu::BindingResource::TextureView(&targets.light);
        let layout = self.pipelines.finish.get_bind_group_layout(0);
        let resources = [(0, self.scene.as_entire_binding()), (6, light)];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[attach(&targets.bytes, None)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines.finish);
        pass.set_bind_group(0, &bind(&self.state.device, &layout, resources), &[]);
        pass.draw(0..3, 0..1);
    }
}

fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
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
