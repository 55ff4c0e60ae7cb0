//! Shows a scene in the editor, drawing it again only when it or the camera has changed.

mod coats;
mod finish;
mod gpu;
mod parts;
mod pipelines;
mod resources;
mod setting;
mod software;
mod upload;
mod volumes;

use eframe::egui::{self, Align2, Color32, FontId, Rect, pos2, vec2};
use eframe::egui_wgpu::RenderState;
use eframe::wgpu;
use floe_nodes::scene::{Camera, Scene};

use self::gpu::Gpu;
use self::software::Software;

pub struct Painter {
    backend: Backend,
    drawn: Option<Job>,
    /// Why the graphics card was given up.
    fault: Option<String>,
}

enum Backend {
    Gpu(Box<Gpu>, wgpu::Device),
    Software(Box<Software>),
}

/// All that a picture depends on.
#[derive(Clone, PartialEq)]
struct Job {
    scene: Scene,
    camera: Camera,
    size: [u32; 2],
}

impl Painter {
    /// Uses the graphics card if there is one that can read columns. Floe's own CPU renderer is
    /// quicker than a driver that only imitates a card.
    pub fn new(state: Option<&RenderState>) -> Self {
        let capable = |state: &&RenderState| {
            let abilities = state.adapter.get_downlevel_capabilities().flags;
            state.adapter.get_info().device_type != wgpu::DeviceType::Cpu
                && abilities.contains(wgpu::DownlevelFlags::VERTEX_STORAGE)
                && state.device.limits().max_storage_buffers_per_shader_stage >= 4
        };
        match state.filter(capable) {
            Some(state) => Self::with_wgpu(state),
            None => Self::without_card(None),
        }
    }

    /// Uses wgpu, whatever the adapter.
    pub fn with_wgpu(state: &RenderState) -> Self {
        match attempt(&state.device, || Box::new(Gpu::new(state))) {
            Ok(gpu) => {
                Self { backend: Backend::Gpu(gpu, state.device.clone()), drawn: None, fault: None }
            }
            Err(error) => Self::without_card(Some(error)),
        }
    }

    fn without_card(fault: Option<String>) -> Self {
        Self { backend: Backend::Software(Box::new(Software::new())), drawn: None, fault }
    }

    /// Why the CPU has taken over from the graphics card, if it has.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    pub fn paint(&mut self, painter: &egui::Painter, rect: Rect, scene: &Scene, camera: &Camera) {
        let largest = painter.ctx().input(|input| input.max_texture_side) as f32;
        let pixels = rect.size() * painter.pixels_per_point();
        let pixels = pixels * (largest / pixels.max_elem()).min(1.0);
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).max(1));
        let mut job = Job { scene: scene.clone(), camera: *camera, size };
        // The window has nothing to show through a transparent background.
        job.scene.background = scene.background.with_w(1.0);

        let changed = (self.drawn.as_ref() != Some(&job)).then_some(&job);
        let texture = match &mut self.backend {
            Backend::Gpu(gpu, device) => match setting::too_many(&scene.lights)
                .map_or_else(|| attempt(device, || gpu.show(&job, changed.is_some())), Err)
            {
                Ok(texture) => {
                    if gpu.is_busy() {
                        painter.ctx().request_repaint();
                    }
                    Some(texture)
                }
                Err(error) => {
                    *self = Self::without_card(Some(error));
                    return self.paint(painter, rect, scene, camera);
                }
            },
            Backend::Software(software) => software.show(changed, painter.ctx()),
        };
        if let Some(texture) = texture {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.image(texture, rect, whole, Color32::WHITE);
        }
        if let Some(fault) = &self.fault {
            let text = format!("Drawn without the graphics card: {fault}");
            let (corner, font) = (rect.left_bottom() + vec2(8.0, -4.0), FontId::proportional(11.0));
            painter.text(corner, Align2::LEFT_BOTTOM, text, font, Color32::GRAY);
        }
        self.drawn = Some(job);
    }

    /// Whether the picture that was last asked for is still being drawn.
    pub fn is_busy(&self) -> bool {
        match &self.backend {
            Backend::Gpu(gpu, _) => gpu.is_busy(),
            Backend::Software(software) => software.is_busy(),
        }
    }
}

/// Catches what the card refuses, on which wgpu would otherwise panic.
fn attempt<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, String> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
    let done = work();
    let errors = scopes.into_iter().rev().map(|scope| pollster::block_on(scope.pop()));
    match errors.fold(None, Option::or) {
        None => Ok(done),
        Some(wgpu::Error::OutOfMemory { .. }) => Err("it is out of memory".into()),
        Some(other) => Err(other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
    }
}
