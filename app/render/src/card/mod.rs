//! Draws a scene with wgpu into a texture of sRGB bytes. For each of its passes there is a render
//! pass for each map of depths, and a multisampled one in linear light. Volumes part that in two,
//! since their rays end on what its first half has drawn.
//!
//! A blurred picture gains one pass in each frame of the window, so that it never holds that up.

mod coats;
mod finish;
mod parts;
mod pipelines;
mod resources;
mod setting;
mod upload;
mod volumes;

use std::ops::Range;

use floe_nodes::scene::{Camera, Layer, Scene, Shape};
use glam::Vec2;
use wgpu::{BindingResource, CommandEncoder, RenderPass, TextureView};

use self::coats::Coats;
use self::finish::Finisher;
use self::parts::{Part, interleave, room, stretches};
use self::pipelines::{DEPTH, LIGHT, Passes, Pipelines, SAMPLES};
use self::resources::{attach, attach_depth, bind, depth_maps, texture};
use self::setting::Setting;
use self::upload::{Batch, Kind, Seen, uniform};
use self::volumes::Volumes;
use crate::coat::Coat;
use crate::exposure::{Exposure, Pass};
use crate::joints::Joints;
use crate::order::{Side, Stage, is_parted_by_glass, is_soft, needs_sorting};
use crate::smoke::Smoke;

/// Cards promise four samples in a pixel, and the CPU takes eight. So a sharp picture is drawn twice,
/// with its meshes moved either way by this many pixels, which gives each sample its own row and column.
const NUDGE: Vec2 = Vec2::new(1.0 / 16.0, 1.0 / 16.0);

/// All that a picture depends on.
#[derive(Clone, PartialEq)]
pub struct Job {
    pub scene: Scene,
    pub camera: Camera,
    pub size: [u32; 2],
}

#[derive(Clone)]
pub struct Card {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Card {
    /// Whether an adapter can read columns, and is a real card. Floe's own CPU renderer is quicker
    /// than a driver that only imitates one.
    pub fn is_worth_using(adapter: &wgpu::Adapter) -> bool {
        let abilities = adapter.get_downlevel_capabilities().flags;
        adapter.get_info().device_type != wgpu::DeviceType::Cpu
            && abilities.contains(wgpu::DownlevelFlags::VERTEX_STORAGE)
            && adapter.limits().max_storage_buffers_per_shader_stage >= 4
    }
}

pub struct Gpu {
    card: Card,
    pipelines: Pipelines,
    /// One for each `Side`.
    settings: [wgpu::Buffer; 3],
    lamp_setting: wgpu::Buffer,
    /// The shadows, the depth of the nearest clear mesh, and that of the nearest opaque one.
    maps: [TextureView; 3],
    /// Bound in those maps' places while they are being drawn.
    no_maps: [TextureView; 3],
    batches: Vec<Batch>,
    lamp_strands: Vec<Batch>,
    coats: Coats,
    plain: wgpu::BindGroup,
    volumes: Volumes,
    targets: Option<Targets>,
    /// The picture that is not yet whole, and the index of its next pass.
    unfinished: Option<(Exposure, u32)>,
}

struct Targets {
    size: [u32; 2],
    samples: TextureView,
    depth: TextureView,
    light: TextureView,
    finisher: Finisher,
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
        for (corners, coat) in &self.batch.coats {
            pass.set_bind_group(2, coat, &[]);
            pass.draw(corners.clone(), copies.clone());
        }
    }
}

impl Gpu {
    pub fn new(card: &Card) -> Self {
        let (device, pipelines) = (&card.device, Pipelines::new(&card.device));
        let mut coats = Coats::new(card, &pipelines.coat_layout);
        let map = || texture(device, [1, 1], DEPTH, 1, true);
        let [maps, no_maps] = [(); 2].map(|()| [depth_maps(device, 1, 1), map(), map()]);
        Self {
            card: card.clone(),
            pipelines,
            settings: [(); 3].map(|()| uniform::<Setting>(device)),
            lamp_setting: uniform::<Setting>(device),
            maps,
            no_maps,
            batches: Vec::new(),
            lamp_strands: Vec::new(),
            plain: coats.group(&Coat::PLAIN),
            coats,
            volumes: Volumes::new(card),
            targets: None,
            unfinished: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Draws the next pass of a picture, and gives it as it is so far. The texture is the same for as
    /// long as the size is. An error says why the card cannot draw it.
    pub fn show(&mut self, job: &Job, has_changed: bool) -> Result<&TextureView, String> {
        setting::too_many(&job.scene.lights).map_or(Ok(()), Err)?;
        let mut targets = self.targets(job.size);
        if has_changed {
            targets.finisher.set(&job.scene);
            self.unfinished = Some((Exposure::new(&job.scene, &job.camera, job.size), 0));
        }
        if let Some((exposure, index)) = self.unfinished.take() {
            let largest = self.card.device.limits().max_texture_dimension_2d;
            let pass = exposure.pass(index % exposure.passes, largest);
            let has_meshes = pass.staged.iter().any(|it| it.0 == Stage::OpaqueMesh);
            let (passes, nudge) = match exposure.passes {
                1 if has_meshes && !job.scene.crisp => (2, [NUDGE, -NUDGE][index as usize]),
                passes => (passes, Vec2::ZERO),
            };
            let mut encoder = self.draw_pass(job, &pass, nudge, &mut targets);
            targets.finisher.add(&mut encoder, &self.pipelines.finishing, &targets.light, index);
            self.card.queue.submit([encoder.finish()]);
            self.unfinished = (index + 1 < passes).then_some((exposure, index + 1));
        }
        Ok(&self.targets.insert(targets).finisher.bytes)
    }

    fn draw_pass(
        &mut self,
        job: &Job,
        pass: &Pass,
        nudge: Vec2,
        targets: &mut Targets,
    ) -> CommandEncoder {
        let (Pass { view, staged, rig }, Job { scene, camera, size }) = (pass, job);
        let Card { device, queue } = self.card.clone();
        let mut setting = Setting::new(view, scene.crisp).lit_by(rig);
        setting.nudge = nudge;
        for side in [Side::Both, Side::BehindGlass, Side::BeforeGlass] {
            (setting.side, setting.eases) = (side as u32, (!scene.film.is_high_range()).into());
            queue.write_buffer(&self.settings[side as usize], 0, bytemuck::bytes_of(&setting));
        }
        let sorted = needs_sorting(staged, camera);
        let layers = staged.iter().filter(|(stage, _)| *stage != Stage::Volume);
        let old = std::mem::take(&mut self.batches);
        self.batches = self.fill(old, layers, Seen { view, rig, sorted });
        self.volumes.update(Smoke::new(staged, view).as_ref(), view, &self.pipelines);
        let is_readable =
            targets.depth.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        if !(is_readable || self.volumes.is_empty()) {
            targets.depth = texture(&device, *size, DEPTH, SAMPLES, true);
        }
        self.cast_shadows(pass);

        let mut encoder = device.create_command_encoder(&Default::default());
        let parted = is_parted_by_glass(staged, camera);
        let softens = staged.iter().any(|(stage, layer)| is_soft(*stage, layer, camera));
        for (map, is_needed, stage) in [(1, parted, Stage::Glass), (2, softens, Stage::OpaqueMesh)]
        {
            if is_needed {
                resize(&device, &mut self.maps[map], *size);
                let batches = self.batches.iter().filter(|batch| batch.stage == stage);
                self.map(&mut encoder, (&self.maps[map], *size), &self.settings[0], batches);
            }
        }
        self.draw(&mut encoder, targets, sorted, parted);
        encoder
    }

    /// Each map is sent off by itself, so that the next can use the same buffers.
    fn cast_shadows(&mut self, Pass { staged, rig, .. }: &Pass) {
        let Card { device, queue } = self.card.clone();
        let sides = rig.lamps.iter().map(|lamp| lamp.view.size.x as u32);
        let (side, count, held) = (sides.max(), rig.lamps.len() as u32, self.maps[0].texture());
        if let Some(side) = side
            && (side != held.width() || count > held.depth_or_array_layers())
        {
            self.maps[0] = depth_maps(&device, side, count);
        }
        for (index, view) in (0..).zip(rig.lamps.iter().map(|lamp| &lamp.view)) {
            queue.write_buffer(
                &self.lamp_setting,
                0,
                bytemuck::bytes_of(&Setting::new(view, false)),
            );
            // Strands are sent as one view sees them, so a lamp needs its own.
            let strands =
                staged.iter().filter(|it| it.0.casts() && matches!(it.1.shape, Shape::Strands(_)));
            let old = std::mem::take(&mut self.lamp_strands);
            self.lamp_strands = self.fill(old, strands, Seen { view, rig, sorted: false });
            let casts = |batch: &&Batch| batch.stage.casts() && batch.kind != Kind::Strands;
            let casters = self.batches.iter().filter(casts).chain(&self.lamp_strands);
            let map = self.maps[0].texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: index,
                array_layer_count: Some(1),
                ..Default::default()
            });
            let mut encoder = device.create_command_encoder(&Default::default());
            self.map(
                &mut encoder,
                (&map, view.size.as_uvec2().into()),
                &self.lamp_setting,
                casters,
            );
            queue.submit([encoder.finish()]);
        }
    }

    fn targets(&mut self, size: [u32; 2]) -> Targets {
        let device = &self.card.device;
        self.targets.take().filter(|targets| targets.size == size).unwrap_or_else(|| Targets {
            size,
            samples: texture(device, size, LIGHT, SAMPLES, false),
            depth: texture(device, size, DEPTH, SAMPLES, false),
            light: texture(device, size, LIGHT, 1, true),
            finisher: Finisher::new(&self.card, size),
        })
    }

    /// Sends layers to the card, into the `old` batches and as many more as they need.
    fn fill<'a>(
        &mut self,
        old: Vec<Batch>,
        staged: impl Iterator<Item = &'a (Stage, Layer)>,
        seen: Seen,
    ) -> Vec<Batch> {
        let (card, mut old, mut batches) = (&self.card, old.into_iter(), Vec::new());
        let room = room(&card.device.limits());
        for entry @ (_, layer) in staged {
            let mut add = |update: &dyn Fn(&mut Batch)| {
                let mut batch = old.next().unwrap_or_else(|| Batch::new(&card.device));
                update(&mut batch);
                batch.dress(layer, &mut self.coats, &self.plain);
                batches.push(batch);
            };
            if let Shape::Strands(strands) = &layer.shape {
                let joints = (&Joints::new(layer, strands, seen.view), strands.profile);
                for part in stretches(joints.0.0.len(), room) {
                    add(&|batch| batch.update_strands(card, entry, joints, part.clone(), seen));
                }
            } else {
                for part in Part::all(layer, room) {
                    add(&|batch| batch.update(card, entry, part.clone(), seen));
                }
            }
        }
        batches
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

    /// Draws the depths of some batches into the corner of a map that has this size.
    fn map<'a>(
        &self,
        encoder: &mut CommandEncoder,
        (map, [width, height]): (&TextureView, [u32; 2]),
        setting: &wgpu::Buffer,
        batches: impl Iterator<Item = &'a Batch>,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: attach_depth(map, wgpu::StoreOp::Store),
            ..Default::default()
        });
        pass.set_viewport(0.0, 0.0, width as f32, height as f32, 0.0, 1.0);
        pass.set_bind_group(1, &self.volumes.before(&self.pipelines), &[]);
        for batch in batches {
            let bound = self.bind_batch(batch, setting, &self.no_maps);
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
            let setting = [(0, self.settings[0].as_entire_binding())];
            let setting = bind(&self.card.device, &self.pipelines.scene_layout, setting);
            second.set_bind_group(0, &setting, &[]);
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
        let (setting, maps) = (&self.settings[side as usize], &self.maps);
        let batches = self.batches.iter().filter(|batch| batch.stage == stage);
        batches.map(|batch| self.bind_batch(batch, setting, maps)).collect()
    }

    fn bind_batch<'a>(
        &self,
        batch: &'a Batch,
        setting: &wgpu::Buffer,
        maps: &[TextureView; 3],
    ) -> Bound<'a> {
        let buffers = [setting].into_iter().chain(batch.buffers());
        let resources = buffers.map(wgpu::Buffer::as_entire_binding);
        let resources = resources.chain(maps.iter().map(BindingResource::TextureView));
        Bound {
            batch,
            group: bind(&self.card.device, &self.pipelines.layout, (0..).zip(resources)),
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
