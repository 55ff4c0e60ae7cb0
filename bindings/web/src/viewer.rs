//! Draws an effect as the editor's viewport does: with the graphics card, or else on the CPU.

use std::sync::{Arc, OnceLock};

use floe_nodes::scene::{Bounds, Camera, Scene};
use floe_render::card::{Card, Gpu, Job};
use glam::{UVec2, Vec2};
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;
use wgpu::util::TextureBlitter;

use crate::effect::Effect;
use crate::values::{Outcome, failed};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[wasm_bindgen]
#[derive(Default)]
pub struct Viewer {
    screen: Option<Screen>,
    /// Why the card was given up.
    fault: Arc<OnceLock<String>>,
    scene: Scene,
    /// The camera, once the user has moved it.
    moved: Option<Camera>,
    /// Where anything has been so far, and whether all of it was flat.
    seen: Option<(Bounds, bool)>,
    drawn: Option<Job>,
}

/// A canvas that the card draws on.
struct Screen {
    card: Card,
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    blitter: TextureBlitter,
    size: [u32; 2],
}

impl Screen {
    async fn new(canvas: OffscreenCanvas, insists: bool) -> Option<Self> {
        wgpu::util::is_browser_webgpu_supported().await.then_some(())?;
        let instance = wgpu::Instance::default();
        let adapter = instance.request_adapter(&Default::default()).await.ok()?;
        (insists || Card::is_worth_using(&adapter)).then_some(())?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&wanted).await.ok()?;
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)).ok()?;
        let (blitter, card) = (TextureBlitter::new(&device, FORMAT), Card { device, queue });
        Some(Self { gpu: Gpu::new(&card), card, surface, blitter, size: [0; 2] })
    }

    fn show(&mut self, job: &Job, has_changed: bool) -> Result<(), String> {
        let (Card { device, queue }, [width, height]) = (&self.card, job.size);
        if std::mem::replace(&mut self.size, job.size) != job.size {
            let configuration = wgpu::SurfaceConfiguration {
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                format: FORMAT,
                color_space: Default::default(),
                width,
                height,
                present_mode: wgpu::PresentMode::Fifo,
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::Opaque,
                view_formats: Vec::new(),
            };
            self.surface.configure(device, &configuration);
        }
        let picture = self.gpu.show(job, has_changed)?;
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err("the canvas was lost".into());
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let canvas = frame.texture.create_view(&Default::default());
        self.blitter.copy(device, &mut encoder, picture, &canvas);
        queue.submit([encoder.finish()]);
        queue.present(frame);
        Ok(())
    }
}

#[wasm_bindgen]
impl Viewer {
    /// With no canvas, or no card, it draws on the CPU. If it `insists`, a driver that only imitates
    /// a card will do.
    pub async fn open(canvas: Option<OffscreenCanvas>, insists: bool) -> Self {
        let mut viewer = Self::default();
        if let Some(canvas) = canvas {
            viewer.screen = Screen::new(canvas, insists).await;
        }
        if let Some(Screen { card, .. }) = &viewer.screen {
            let (refused, lost) = (viewer.fault.clone(), viewer.fault.clone());
            card.device.on_uncaptured_error(Arc::new(move |why| _ = refused.set(why.to_string())));
            card.device.set_device_lost_callback(move |_, why| _ = lost.set(why));
        }
        viewer
    }

    pub fn fault(&self) -> Option<String> {
        self.fault.get().cloned()
    }

    /// Takes what the effect shows now.
    pub fn look_at(&mut self, effect: &mut Effect) {
        // The old ones go first, so that their memory is used again.
        (self.scene, self.drawn) = Default::default();
        self.scene = effect.effect.scene();
        self.scene.background.w = 1.0;
        // A single point says nothing of an effect's size or flatness.
        let now = self.scene.camera.is_none().then(|| self.scene.bounds());
        if let Some(now) = now.filter(|bounds| bounds.diagonal().is_normal()) {
            let (bounds, flat) = self.seen.unwrap_or((Bounds::EMPTY, true));
            self.seen = Some((bounds.union(now), flat && self.scene.is_flat()));
        }
    }

    fn camera(&self, size: Vec2) -> Camera {
        let (bounds, flat) = self.seen.unwrap_or((Bounds::EMPTY, false));
        self.moved.unwrap_or_else(|| self.scene.camera_for(size, bounds, flat))
    }

    /// Draws a pass on the canvas. `None` if it has no card, and else whether more passes are due.
    pub fn show(&mut self, width: u32, height: u32) -> Option<bool> {
        let (size, camera) = ([width, height], self.camera(UVec2::new(width, height).as_vec2()));
        let job = Job { scene: self.scene.clone(), camera, size };
        let screen = self.screen.as_mut()?;
        if let Err(why) = screen.show(&job, self.drawn.as_ref() != Some(&job)) {
            _ = self.fault.set(why);
        }
        self.drawn = Some(job);
        self.screen.take_if(|_| self.fault.get().is_some());
        self.screen.as_ref().map(|screen| screen.gpu.is_busy())
    }

    /// The CPU's picture, with `shrinking` times fewer pixels each way. A draft has no blur.
    pub fn render(
        &self,
        width: u32,
        height: u32,
        shrinking: u32,
        is_draft: bool,
    ) -> Outcome<Vec<u8>> {
        let size = [width, height].map(|side| side.div_ceil(shrinking));
        floe_render::check_room(size, 80).map_err(failed)?;
        let (camera, mut scene) =
            (self.camera(UVec2::new(width, height).as_vec2()), self.scene.clone());
        if is_draft {
            scene.film.samples = 1;
        }
        Ok(floe_render::render(&scene, &camera, size).rgba.into_flattened())
    }

    /// What a pixel points at.
    pub fn point(&self, x: f32, y: f32, width: f32, height: f32) -> Vec<f32> {
        let size = Vec2::new(width, height);
        self.scene.point_at(&self.camera(size).view(size), Vec2::new(x, y)).to_array().into()
    }

    /// Orbits by a drag of so many pixels, or else pans, as a 2D camera always does.
    pub fn drag(&mut self, x: f32, y: f32, width: f32, height: f32, pans: bool) {
        let (way, size) = (Vec2::new(x, y), Vec2::new(width, height));
        let camera = self.moved.insert(self.camera(size));
        match pans || camera.is_flat() {
            true => camera.pan(way, size),
            false => camera.orbit(way / height * 4.0),
        }
    }

    pub fn zoom(&mut self, x: f32, y: f32, width: f32, height: f32, factor: f32) {
        let size = Vec2::new(width, height);
        self.moved.insert(self.camera(size)).zoom(factor, Vec2::new(x, y), size);
    }

    /// Goes back to the graph's own camera.
    pub fn release(&mut self) {
        self.moved = None;
    }
}
