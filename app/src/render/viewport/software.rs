//! The viewport without a graphics card: the CPU renderer on threads of its own, so that neither
//! a slow picture nor a slow step holds up the interface.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use eframe::egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};

use super::Job;
use crate::render::render;

/// A picture that takes no longer than this is shown in the frame that asked for it.
const PATIENCE: Duration = Duration::from_millis(12);

pub(super) struct Software {
    /// `None` if no threads could be started, and the shared ones must do.
    threads: Option<rayon::ThreadPool>,
    drawing: Option<Receiver<ColorImage>>,
    waiting: Option<Job>,
    texture: Option<TextureHandle>,
}

impl Software {
    pub fn new() -> Self {
        let threads = rayon::ThreadPoolBuilder::new().build().ok();
        Self { threads, drawing: None, waiting: None, texture: None }
    }

    pub fn is_busy(&self) -> bool {
        self.drawing.is_some() || self.waiting.is_some()
    }

    pub fn show(&mut self, changed: Option<&Job>, ctx: &Context) -> Option<TextureId> {
        if let Some(job) = changed {
            self.waiting = Some(job.clone());
        }
        self.collect(Duration::ZERO, ctx);
        if self.drawing.is_none()
            && let Some(Job { scene, camera, size }) = self.waiting.take()
        {
            let (sender, receiver) = channel();
            let window = ctx.clone();
            let draw = move || {
                let picture = render(&scene, &camera, size);
                let size = size.map(|side| side as usize);
                if sender.send(ColorImage::from_rgba_premultiplied(size, picture.bytes())).is_ok() {
                    window.request_repaint();
                }
            };
            match &self.threads {
                Some(threads) => threads.spawn(draw),
                None => rayon::spawn(draw),
            }
            self.drawing = Some(receiver);
            self.collect(PATIENCE, ctx);
        }
        self.texture.as_ref().map(TextureHandle::id)
    }

    fn collect(&mut self, patience: Duration, ctx: &Context) {
        let Some(drawing) = &self.drawing else { return };
        match (drawing.recv_timeout(patience), &mut self.texture) {
            (Err(RecvTimeoutError::Timeout), _) => return,
            (Err(RecvTimeoutError::Disconnected), _) => {}
            (Ok(image), Some(texture)) => texture.set(image, TextureOptions::NEAREST),
            (Ok(image), none) => {
                *none = Some(ctx.load_texture("viewport", image, TextureOptions::NEAREST));
            }
        }
        self.drawing = None;
    }
}
