//! Gathers the passes into their mean, spreads its bloom, and makes of that what a screen shows.

use bytemuck::{Pod, Zeroable, bytes_of};
use floe_nodes::scene::Scene;
use glam::Vec3;
use wgpu::{BindingResource, CommandEncoder, TextureView};

use super::Card;
use super::pipelines::{BYTES, Finishing, LIGHT};
use super::resources::{attach, bind, texture};
use super::upload::uniform;
use crate::bloom;

/// `Film` in `finish.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Setting {
    background: Vec3,
    tone: u32,
    shares: [f32; 16],
    gain: f32,
    bloom: f32,
    padding: [u32; 2],
}

/// For pictures of one size.
pub(super) struct Finisher {
    card: Card,
    size: [u32; 2],
    setting: wgpu::Buffer,
    mean: TextureView,
    /// For each halving, the picture and the glow.
    levels: Vec<[TextureView; 2]>,
    /// How many of those are in use.
    depth: usize,
    black: TextureView,
    pub bytes: TextureView,
}

impl Finisher {
    pub fn new(card: &Card, size: [u32; 2]) -> Self {
        let device = &card.device;
        Self {
            card: card.clone(),
            size,
            setting: uniform::<Setting>(device),
            mean: texture(device, size, LIGHT, 1, true),
            levels: Vec::new(),
            depth: 0,
            black: texture(device, [1, 1], LIGHT, 1, true),
            bytes: texture(device, size, BYTES, 1, true),
        }
    }

    pub fn set(&mut self, Scene { film, background, .. }: &Scene) {
        let (levels, mut shares) = (bloom::levels(film, self.size), [0.0; 16]);
        shares.iter_mut().zip(&levels).for_each(|(share, level)| *share = level.1);
        let made =
            |&(size, _): &_| [(); 2].map(|()| texture(&self.card.device, size, LIGHT, 1, true));
        self.levels.extend(levels.iter().skip(self.levels.len()).map(made));
        self.depth = levels.len();
        let (background, tone, gain) = (background.truncate(), film.tone as u32, film.gain());
        let setting =
            Setting { background, tone, shares, gain, bloom: film.bloom, padding: [0; 2] };
        self.card.queue.write_buffer(&self.setting, 0, bytes_of(&setting));
    }

    /// `light` holds the pass of this index.
    pub fn add(
        &self,
        encoder: &mut CommandEncoder,
        ways: &Finishing,
        light: &TextureView,
        index: u32,
    ) {
        let mut step = |pipeline, read: [&TextureView; 2], target, level: usize| {
            let mut target = attach(target, None);
            if let Some(target) = target.as_mut().filter(|_| pipeline == &ways.gather && index > 0)
            {
                target.ops.load = wgpu::LoadOp::Load;
            }
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[target],
                ..Default::default()
            });
            let resources = [self.setting.as_entire_binding()].into_iter();
            let resources = resources.chain(read.map(BindingResource::TextureView));
            let share = 1.0 / f64::from(index + 1);
            pass.set_pipeline(pipeline);
            pass.set_blend_constant(wgpu::Color { r: share, g: share, b: share, a: share });
            pass.set_bind_group(
                0,
                &bind(&self.card.device, &ways.layout, (10..).zip(resources)),
                &[],
            );
            pass.draw(3 * level as u32..3 * level as u32 + 3, 0..1);
        };
        step(&ways.gather, [light, &self.black], &self.mean, 0);
        let (levels, mut finer, mut wider) = (&self.levels[..self.depth], &self.mean, &self.black);
        for [half, _] in levels {
            step(&ways.halve, [std::mem::replace(&mut finer, half), &self.black], half, 0);
        }
        for (level, [half, glow]) in levels.iter().enumerate().rev() {
            step(&ways.double, [half, std::mem::replace(&mut wider, glow)], glow, level);
        }
        step(&ways.finish, [&self.mean, wider], &self.bytes, 0);
    }
}
