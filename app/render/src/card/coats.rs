//! Gets materials and their pictures to the graphics card. A picture is sent once.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable, bytes_of};
use floe_graph_core::geometry::Wrap;
use glam::{UVec2, Vec3};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{AddressMode, BindingResource, TextureView};

use super::Card;
use super::resources::{bind, bits};
use crate::coat::{Coat, Finish, Skin};
use crate::pyramid::{Level, Pyramid};

/// `Coat` in `coat.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Setting {
    emission: Vec3,
    flags: u32,
    roughness: f32,
    metallic: f32,
    cutoff: f32,
    padding: u32,
}

pub(super) struct Coats {
    card: Card,
    layout: wgpu::BindGroupLayout,
    /// Bound where there is no picture.
    white: TextureView,
    sent: Vec<(Weak<Pyramid>, TextureView)>,
    samplers: Vec<([Wrap; 2], wgpu::Sampler)>,
}

impl Coats {
    pub fn new(card: &Card, layout: &wgpu::BindGroupLayout) -> Self {
        let white = send(card, &[Level { size: UVec2::ONE, texels: vec![[255; 4]] }]);
        let (card, layout) = (card.clone(), layout.clone());
        Self { card, layout, white, sent: Vec::new(), samplers: Vec::new() }
    }

    pub fn group(&mut self, coat: &Coat) -> wgpu::BindGroup {
        let Coat { colour, emission, emission_skin, finish, cutoff, is_clear, unlit } = coat;
        let (skins, Finish { roughness, metallic }) = ([colour, emission_skin], *finish);
        let [crisp, crisp_glow] = skins.map(|skin| skin.as_ref().is_some_and(|skin| skin.crisp));
        let flags = bits(&[colour.is_some(), *is_clear, *unlit, crisp, crisp_glow]);
        let cutoff = cutoff.unwrap_or(if *is_clear { Coat::FAINTEST } else { 0.0 });
        let setting =
            Setting { emission: *emission, flags, roughness, metallic, cutoff, padding: 0 };
        let (contents, usage) = (bytes_of(&setting), wgpu::BufferUsages::UNIFORM);
        let setting = self.card.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents,
            usage,
        });
        let skins = skins.map(|skin| self.skin(skin.as_ref()));
        let skins = skins.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let resources = [setting.as_entire_binding()].into_iter().chain(skins);
        bind(&self.card.device, &self.layout, (0..).zip(resources))
    }

    fn skin(&mut self, skin: Option<&Skin>) -> (TextureView, wgpu::Sampler) {
        let sampler = self.sampler(skin.map_or([Wrap::Clamp; 2], |skin| skin.wrap));
        let Some(Skin { pyramid, .. }) = skin else { return (self.white.clone(), sampler) };
        self.sent.retain(|(old, _)| old.strong_count() > 0);
        if let Some((_, view)) = self.sent.iter().find(|it| it.0.as_ptr() == Arc::as_ptr(pyramid)) {
            return (view.clone(), sampler);
        }
        let largest = self.card.device.limits().max_texture_dimension_2d;
        let first = pyramid.0.partition_point(|level| level.size.max_element() > largest);
        let view = send(&self.card, &pyramid.0[first..]);
        self.sent.push((Arc::downgrade(pyramid), view.clone()));
        (view, sampler)
    }

    fn sampler(&mut self, wrap: [Wrap; 2]) -> wgpu::Sampler {
        if let Some((_, sampler)) = self.samplers.iter().find(|(known, _)| *known == wrap) {
            return sampler.clone();
        }
        let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Mirror => AddressMode::MirrorRepeat,
        });
        let sampler = self.card.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        self.samplers.push((wrap, sampler.clone()));
        sampler
    }
}

fn send(Card { device, queue }: &Card, levels: &[Level]) -> TextureView {
    let [width, height] = levels[0].size.into();
    let descriptor = wgpu::TextureDescriptor {
        label: Some("material"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = Vec::from_iter(levels.iter().map(|level| level.texels.as_flattened())).concat();
    let texture =
        device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, &bytes);
    texture.create_view(&Default::default())
}
