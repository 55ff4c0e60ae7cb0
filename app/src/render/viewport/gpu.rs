//! Draws a scene with wgpu into a texture that egui shows: a pass for each map of depths, a
//! multisampled one in linear light, and one that lays that over the background. Volumes part the
//! second in two, since their rays end on what its first half has drawn.

use std::ops::Range;

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use eframe::wgpu::{self, BindingResource, CommandEncoder, RenderPass, TextureView};
use floe_nodes::scene::{Layer, Shape, View};

use super::Job;
use super::parts::{Part, interleave, room, stretches};
use super::pipelines::{BYTES, DEPTH, LIGHT, Passes, Pipelines, SAMPLES};
use super::resources::{attach, attach_depth, bind, texture};
use super::upload::{Batch, Kind, Setting, uniform};
use super::volumes::Volumes;
use crate::render::joints::Joints;
use crate::render::order::{Side, Stage, is_parted_by_glass, needs_sorting, staged};
use crate::render::shadow::Lamp;
use crate::render::smoke::Smoke;

pub(super) struct Gpu {
    state: RenderState,
    pipelines: Pipelines,
    /// One for each `Side`.
    settings: [wgpu::Buffer; 3],
    lamp_setting: wgpu::Buffer,
    shadows: TextureView,
    /// The depth of the nearest clear mesh.
    glass: TextureView,
    /// Bound in those maps' places while they are being drawn.
    no_map: TextureView,
    batches: Vec<Batch>,
    lamp_strands: Vec<Batch>,
    volumes: Volumes,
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

/// A batch with all that its shaders read.
struct Bound<'a> {
    batch: &'a Batch,
    group: wgpu::BindGroup,
}

type Way = fn(&Passes) -> &wgpu::RenderPipeline;

impl Bound<'_> {
    fn draw(&self, pass: &mut RenderPass, pipeline: &wgpu::RenderPipeline, copies: Range<u32>) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..self.batch.corners, copies);
    }
}

impl Gpu {
    pub fn new(state: &RenderState) -> Self {
        Self {
            state: state.clone(),
            pipelines: Pipelines::new(&state.device),
            settings: [(); 3].map(|()| uniform::<Setting>(&state.device)),
            lamp_setting: uniform::<Setting>(&state.device),
            shadows: texture(&state.device, [1, 1], DEPTH, 1, true),
            glass: texture(&state.device, [1, 1], DEPTH, 1, true),
            no_map: texture(&state.device, [1, 1], DEPTH, 1, true),
            batches: Vec::new(),
            lamp_strands: Vec::new(),
            volumes: Volumes::new(state),
            targets: None,
        }
    }

    pub fn show(&mut self, changed: Option<&Job>) -> Option<TextureId> {
        if let Some(Job { scene, camera, size }) = changed {
            let mut targets = self.targets(*size);
            let RenderState { device, queue, .. } = self.state.clone();
            let view = camera.view(glam::UVec2::from(*size).as_vec2());
            let staged = staged(scene, &view);
            let lamp = Lamp::new(&view, &staged, device.limits().max_texture_dimension_2d);
            for side in [Side::Both, Side::BehindGlass, Side::BeforeGlass] {
                let setting = Setting::new(scene, &view, lamp.as_ref(), side);
                queue.write_buffer(&self.settings[side as usize], 0, bytemuck::bytes_of(&setting));
            }
            let sorted = needs_sorting(&staged, camera);
            self.upload(&staged, sorted, &view, lamp.as_ref());
            self.volumes.update(Smoke::new(&staged, &view).as_ref(), &view, &self.pipelines);
            let is_readable =
                targets.depth.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
            if !(is_readable || self.volumes.is_empty()) {
                targets.depth = texture(&device, *size, DEPTH, SAMPLES, true);
            }

            let mut encoder = device.create_command_encoder(&Default::default());
            if let Some(lamp) = lamp {
                let setting = Setting::new(scene, &lamp.view, None, Side::Both);
                queue.write_buffer(&self.lamp_setting, 0, bytemuck::bytes_of(&setting));
                resize(&device, &mut self.shadows, [lamp.view.size.x as u32; 2]);
                let casts =
                    |batch: &&Batch| Lamp::casts(batch.stage) && batch.kind != Kind::Strands;
                let casters = self.batches.iter().filter(casts).chain(&self.lamp_strands);
                self.map(&mut encoder, &self.shadows, &self.lamp_setting, casters);
            }
            let parted = is_parted_by_glass(&staged, camera);
            if parted {
                resize(&device, &mut self.glass, *size);
                let setting = &self.settings[Side::Both as usize];
                let panes = self.batches.iter().filter(|batch| batch.stage == Stage::Glass);
                self.map(&mut encoder, &self.glass, setting, panes);
            }
            self.draw(&mut encoder, &targets, sorted, parted);
            self.finish(&mut encoder, &targets);
            queue.submit([encoder.finish()]);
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
        let bytes = texture(device, size, BYTES, 1, true);
        let mut renderer = self.state.renderer.write();
        Targets {
            size,
            samples: texture(device, size, LIGHT, SAMPLES, false),
            depth: texture(device, size, DEPTH, SAMPLES, false),
            light: texture(device, size, LIGHT, 1, true),
            id: renderer.register_native_texture(device, &bytes, wgpu::FilterMode::Nearest),
            bytes,
        }
    }

    /// Strands are sent as one view sees them, so the lamp needs its own.
    fn upload(
        &mut self,
        staged: &[(Stage, Layer)],
        sorted: bool,
        view: &View,
        lamp: Option<&Lamp>,
    ) {
        let layers = staged.iter().filter(|(stage, _)| *stage != Stage::Volume);
        fill(&mut self.batches, &self.state, layers, sorted, view);
        let strands = staged.iter().filter(|(stage, layer)| {
            lamp.is_some() && Lamp::casts(*stage) && matches!(layer.shape, Shape::Strands(_))
        });
        let view = lamp.map_or(view, |lamp| &lamp.view);
        fill(&mut self.lamp_strands, &self.state, strands, false, view);
    }

    fn passes(&self, batch: &Batch) -> &Passes {
        match batch.kind {
            Kind::Stamps => &self.pipelines.stamp,
            Kind::Spheres | Kind::Pack => &self.pipelines.sphere,
            Kind::Meshes => &self.pipelines.mesh,
            Kind::Strands => &self.pipelines.strand,
            Kind::Slice => &self.pipelines.slice,
        }
    }

    /// Draws the depths of some batches.
    fn map<'a>(
        &self,
        encoder: &mut CommandEncoder,
        map: &TextureView,
        setting: &wgpu::Buffer,
        batches: impl Iterator<Item = &'a Batch>,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: attach_depth(map, wgpu::StoreOp::Store),
            ..Default::default()
        });
        pass.set_bind_group(1, &self.volumes.before(&self.pipelines), &[]);
        for batch in batches {
            let bound = self.bind_batch(batch, setting, [&self.no_map; 2]);
            bound.draw(&mut pass, &self.passes(batch).map, 0..batch.copies);
        }
    }

    fn draw(&self, encoder: &mut CommandEncoder, targets: &Targets, sorted: bool, parted: bool) {
        let is_whole = self.volumes.is_empty();
        let mut first = begin(encoder, targets, [true, is_whole]);
        first.set_bind_group(1, &self.volumes.before(&self.pipelines), &[]);
        let whole = |pass: &mut RenderPass, layers: &[Bound], way: Way| {
            for bound in layers {
                bound.draw(pass, way(self.passes(bound.batch)), 0..bound.batch.copies);
            }
        };
        let (depth, colour): (Way, Way) = (|passes| &passes.depth, |passes| &passes.colour);
        let of = |stage| self.bind_stage(stage, Side::Both);

        // Laying down depth first leaves only the nearest to be blended, with no sorting.
        let solid = of(Stage::Solid);
        whole(&mut first, &of(Stage::OpaqueMesh), colour);
        whole(&mut first, &solid, depth);
        whole(&mut first, &solid, colour);
        whole(&mut first, &of(Stage::Ground), colour);
        let pass = &mut if is_whole {
            first
        } else {
            drop(first);
            self.volumes.march(encoder, &self.pipelines, &self.settings[0], &targets.depth);
            let mut second = begin(encoder, targets, [false, true]);
            second.set_bind_group(1, &self.volumes.after(&self.pipelines), &[]);
            second.set_pipeline(&self.pipelines.volume);
            second.draw(0..3, 0..1);
            second
        };
        self.blend(pass, sorted, if parted { Side::BehindGlass } else { Side::Both });
        for parts in of(Stage::Glass).chunk_by(|_, next| !next.batch.begins_layer) {
            whole(pass, parts, depth);
            whole(pass, parts, colour);
        }
        if parted {
            self.blend(pass, sorted, Side::BeforeGlass);
        }
        whole(pass, &of(Stage::OnTop), colour);
    }

    fn blend(&self, pass: &mut RenderPass, sorted: bool, side: Side) {
        let Pipelines { sphere, sphere_gone, mesh_blended, .. } = &self.pipelines;
        let all = self.bind_stage(Stage::Blended, side);
        let colour = |batch: &Batch| match batch.kind {
            Kind::Meshes => mesh_blended,
            _ => &self.passes(batch).colour,
        };
        if sorted {
            let lists: Vec<_> = all.iter().map(|bound| &bound.batch.nearness[..]).collect();
            for (index, copies) in interleave(&lists) {
                all[index].draw(pass, colour(all[index].batch), copies);
            }
            return;
        }
        for parts in all.chunk_by(|_, next| !next.batch.begins_layer) {
            let pipelines = match parts[0].batch.kind {
                Kind::Pack => &[&sphere.depth, &sphere.colour, sphere_gone][..],
                _ => &[colour(parts[0].batch)],
            };
            for pipeline in pipelines {
                parts.iter().for_each(|bound| bound.draw(pass, pipeline, 0..bound.batch.copies));
            }
        }
    }

    fn bind_stage(&self, stage: Stage, side: Side) -> Vec<Bound<'_>> {
        let (setting, maps) = (&self.settings[side as usize], [&self.shadows, &self.glass]);
        let batches = self.batches.iter().filter(|batch| batch.stage == stage);
        batches.map(|batch| self.bind_batch(batch, setting, maps)).collect()
    }

    fn bind_batch<'a>(
        &self,
        batch: &'a Batch,
        setting: &wgpu::Buffer,
        maps: [&TextureView; 2],
    ) -> Bound<'a> {
        let buffers = [setting].into_iter().chain(batch.buffers());
        let resources = buffers.map(wgpu::Buffer::as_entire_binding);
        let resources = resources.chain(maps.map(BindingResource::TextureView));
        Bound {
            batch,
            group: bind(&self.state.device, &self.pipelines.layout, (0..).zip(resources)),
        }
    }

    fn finish(&self, encoder: &mut CommandEncoder, targets: &Targets) {
        let light = BindingResource::TextureView(&targets.light);
        let layout = self.pipelines.finish.get_bind_group_layout(0);
        let resources = [(0, self.settings[0].as_entire_binding()), (8, light)];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[attach(&targets.bytes, None)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines.finish);
        pass.set_bind_group(0, &bind(&self.state.device, &layout, resources), &[]);
        pass.draw(0..3, 0..1);
    }
}

/// Sends layers to the card, into the batches that are there and as many more as they need.
fn fill<'a>(
    batches: &mut Vec<Batch>,
    state: &RenderState,
    staged: impl Iterator<Item = &'a (Stage, Layer)>,
    sorted: bool,
    view: &View,
) {
    let (mut old, room) = (std::mem::take(batches).into_iter(), room(&state.device.limits()));
    let mut add = |update: &dyn Fn(&mut Batch)| {
        let mut batch = old.next().unwrap_or_else(|| Batch::new(&state.device));
        update(&mut batch);
        batches.push(batch);
    };
    for entry @ (_, layer) in staged {
        if let Shape::Strands(strands) = &layer.shape {
            let seen = (&Joints::new(layer, strands, view), strands.profile);
            for part in stretches(seen.0.0.len(), room) {
                add(&|batch| batch.update_strands(state, entry, seen, part.clone(), sorted, view));
            }
        } else {
            for part in Part::all(layer, room) {
                add(&|batch| batch.update(state, entry, part.clone(), sorted, view));
            }
        }
    }
}

fn resize(device: &wgpu::Device, map: &mut TextureView, size: [u32; 2]) {
    if [map.texture().width(), map.texture().height()] != size {
        *map = texture(device, size, DEPTH, 1, true);
    }
}

/// A multisampled pass. The first clears the picture, and the last resolves it.
fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    targets: &Targets,
    [is_first, is_last]: [bool; 2],
) -> RenderPass<'a> {
    let store = if is_last { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
    let mut colour = attach(&targets.samples, is_last.then_some(&targets.light));
    let mut depth = attach_depth(&targets.depth, store);
    if !is_first && let (Some(colour), Some(depth)) = (&mut colour, &mut depth) {
        colour.ops.load = wgpu::LoadOp::Load;
        depth.depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Load, store });
    }
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[colour],
        depth_stencil_attachment: depth,
        ..Default::default()
    })
}
