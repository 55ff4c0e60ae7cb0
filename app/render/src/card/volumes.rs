//! Gets volumes to the graphics card, and follows each pixel's ray through them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of};
use floe_nodes::scene::{Lit, Medium, Texels, View};
use glam::{USizeVec3, Vec3, Vec4};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, CommandEncoder, TextureView};

use super::Card;
use super::pipelines::{LIGHT, MARKS, Marching, Pipelines};
use super::resources::{attach, bind, texture};
use super::upload::uniform;
use crate::smoke::{FLAMES, Smoke};

/// `Volume` in `volume.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Setting {
    corner: Vec3,
    voxel: f32,
    light: Vec3,
    flame: f32,
    light_colour: Vec3,
    cell: f32,
    sky_colour: Vec3,
    flame_count: u32,
    tint: Vec4,
    glow: [Vec4; Medium::HEATS],
    flames: [[Vec4; 2]; FLAMES],
}

/// One volume, on the card.
struct Sent {
    setting: wgpu::Buffer,
    /// Its voxels, colours and cells.
    textures: [TextureView; 3],
}

/// The colours and the marks of what each pixel's ray has met.
type Fogs = [TextureView; 2];

pub(super) struct Volumes {
    card: Card,
    sampler: wgpu::Sampler,
    /// These two are bound where there is nothing to bind.
    no_volume: Sent,
    no_fogs: Fogs,
    /// From front to back.
    sent: Vec<(Arc<Lit>, Sent)>,
    caster: usize,
    /// Each volume reads what the one before it wrote, and writes the other.
    fogs: Vec<Fogs>,
    /// Not every driver can read the samples of a depth buffer, so none is asked until it must.
    marching: Option<Marching>,
}

impl Volumes {
    pub fn new(card: &Card) -> Self {
        let (device, linear) = (&card.device, wgpu::FilterMode::Linear);
        let sampler = wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        let nothing = Texels::new(USizeVec3::ONE, [Vec4::ZERO].into_iter());
        Self {
            card: card.clone(),
            sampler: device.create_sampler(&sampler),
            no_volume: send(card, [&nothing; 3]),
            no_fogs: fogs(device, [1, 1]),
            sent: Vec::new(),
            caster: 0,
            fogs: Vec::new(),
            marching: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sent.is_empty()
    }

    /// Nothing unchanged is sent again.
    pub fn update(&mut self, smoke: Option<&Smoke>, view: &View, pipelines: &Pipelines) {
        let (mut old, Card { device, queue }) = (std::mem::take(&mut self.sent), &self.card);
        let Some(smoke) = smoke else { return self.fogs.clear() };
        self.marching.get_or_insert_with(|| pipelines.marching(device));
        self.caster = smoke.caster;
        let size = view.size.as_uvec2().to_array();
        self.fogs.retain(|[it, _]| [it.texture().width(), it.texture().height()] == size);
        self.fogs.resize_with(smoke.volumes.len().min(2), || fogs(device, size));

        let mut flames = [[Vec4::ZERO; 2]; FLAMES];
        for (sent, flame) in flames.iter_mut().zip(&smoke.flames) {
            *sent = [flame.centre.extend(flame.radius), flame.colour.extend(0.0)];
        }
        for (lit, tint) in &smoke.volumes {
            let sent = match old.iter().position(|(old, _)| Arc::ptr_eq(old, lit)) {
                Some(index) => old.swap_remove(index).1,
                None => send(&self.card, [&lit.voxels, &lit.colours, &lit.cells]),
            };
            let setting = Setting {
                corner: lit.corner - view.camera.target,
                voxel: lit.voxel,
                light: lit.light,
                flame: lit.flame,
                light_colour: lit.light_colour,
                cell: lit.cell,
                sky_colour: lit.sky_colour,
                flame_count: smoke.flames.len() as u32,
                tint: *tint,
                glow: lit.glow,
                flames,
            };
            queue.write_buffer(&sent.setting, 0, bytes_of(&setting));
            self.sent.push((lit.clone(), sent));
        }
    }

    /// What shaders read once the rays have been through `marched` of the volumes.
    fn group(&self, pipelines: &Pipelines, volume: usize, marched: usize) -> wgpu::BindGroup {
        let sent = self.sent.get(volume).map_or(&self.no_volume, |(_, sent)| sent);
        let fogs = marched.checked_sub(1).map_or(&self.no_fogs, |last| &self.fogs[last % 2]);
        let textures = sent.textures.iter().chain(fogs).map(BindingResource::TextureView);
        let first = [sent.setting.as_entire_binding(), BindingResource::Sampler(&self.sampler)];
        let resources = (0..).zip(first.into_iter().chain(textures));
        bind(&self.card.device, &pipelines.volume_layout, resources)
    }

    /// For what is drawn before the volumes, which they light and shade.
    pub fn before(&self, pipelines: &Pipelines) -> wgpu::BindGroup {
        self.group(pipelines, self.caster, 0)
    }

    /// For what is drawn after them, which they also veil.
    pub fn after(&self, pipelines: &Pipelines) -> wgpu::BindGroup {
        self.group(pipelines, self.caster, self.sent.len())
    }

    /// `depth` holds that of all that is opaque.
    pub fn march(
        &self,
        encoder: &mut CommandEncoder,
        pipelines: &Pipelines,
        scene: &wgpu::Buffer,
        depth: &TextureView,
    ) {
        let Some(Marching { layout, pipeline }) = &self.marching else { return };
        let resources = [(0, scene.as_entire_binding()), (9, BindingResource::TextureView(depth))];
        let seen = bind(&self.card.device, layout, resources);
        for index in 0..self.sent.len() {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &self.fogs[index % 2].each_ref().map(|it| attach(it, None)),
                ..Default::default()
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &seen, &[]);
            pass.set_bind_group(1, &self.group(pipelines, index, index), &[]);
            pass.draw(0..3, 0..1);
        }
    }
}

fn fogs(device: &wgpu::Device, size: [u32; 2]) -> Fogs {
    [LIGHT, MARKS].map(|format| texture(device, size, format, 1, true))
}

fn send(Card { device, queue }: &Card, texels: [&Texels; 3]) -> Sent {
    let send = |texels: &Texels| {
        let [width, height, depth_or_array_layers] = texels.size.as_uvec3().into();
        let descriptor = wgpu::TextureDescriptor {
            label: Some("volume"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D3,
            format: wgpu::TextureFormat::Rgba16Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let order = TextureDataOrder::LayerMajor;
        let texture = device.create_texture_with_data(queue, &descriptor, order, texels.bytes());
        texture.create_view(&Default::default())
    };
    Sent { setting: uniform::<Setting>(device), textures: texels.map(send) }
}
