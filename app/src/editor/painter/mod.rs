//! Shows a scene in the editor, drawing it again only when it or the camera has changed.

mod software;

use eframe::egui::{self, Align2, Color32, FontId, Rect, TextureId, pos2, vec2};
use eframe::egui_wgpu::RenderState;
use eframe::wgpu::{self, FilterMode};
use floe_nodes::scene::{Camera, Scene};

use self::software::Software;
use crate::render::card::{Card, Gpu, Job};

pub struct Painter {
    backend: Backend,
    drawn: Option<Job>,
    /// Why the graphics card was given up.
    fault: Option<String>,
}

enum Backend {
    Gpu(Box<Shown>),
    Software(Box<Software>),
}

/// The card's renderer, and the texture that egui has been told of, with its name there.
struct Shown {
    gpu: Gpu,
    state: RenderState,
    texture: Option<(wgpu::TextureView, TextureId)>,
}

impl Shown {
    fn show(&mut self, job: &Job, has_changed: bool) -> Result<TextureId, String> {
        let RenderState { device, renderer, .. } = &self.state;
        let view = attempt(device, || self.gpu.show(job, has_changed))??;
        if let Some((_, id)) = self.texture.take_if(|(known, _)| known != view) {
            renderer.write().free_texture(&id);
        }
        let register =
            || renderer.write().register_native_texture(device, view, FilterMode::Nearest);
        Ok(self.texture.get_or_insert_with(|| (view.clone(), register())).1)
    }
}

impl Drop for Shown {
    fn drop(&mut self) {
        self.texture.iter().for_each(|(_, id)| self.state.renderer.write().free_texture(id));
    }
}

impl Painter {
    /// Uses the graphics card if there is one.
    pub fn new(state: Option<&RenderState>) -> Self {
        match state.filter(|state| Card::is_worth_using(&state.adapter)) {
            Some(state) => Self::with_wgpu(state),
            None => Self::without_card(None),
        }
    }

    /// Uses wgpu, whatever the adapter.
    pub fn with_wgpu(state: &RenderState) -> Self {
        let card = Card { device: state.device.clone(), queue: state.queue.clone() };
        match attempt(&state.device, || Gpu::new(&card)) {
            Ok(gpu) => {
                let shown = Box::new(Shown { gpu, state: state.clone(), texture: None });
                Self { backend: Backend::Gpu(shown), drawn: None, fault: None }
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
            Backend::Gpu(shown) => match shown.show(&job, changed.is_some()) {
                Ok(texture) => {
                    if shown.gpu.is_busy() {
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
            Backend::Gpu(shown) => shown.gpu.is_busy(),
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
