//! The viewport without a graphics card: the CPU renderer on threads of its own, so that neither
//! a slow picture nor a slow step holds up the interface.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use eframe::egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use floe_nodes::scene::{Camera, Scene, Shape};

use crate::render::card::Job;
use crate::render::render_while;

/// A picture that takes no longer than this is shown in the frame that asked for it.
const PATIENCE: Duration = Duration::from_millis(12);
/// A volume costs a ray for each pixel, and a blur many passes. While such a scene or its camera keeps
/// changing, its picture is a draft of one pass, with few enough pixels to take about this long, and at least a quarter as many each way.
const DRAFT: Duration = Duration::from_millis(50);
/// How long all must be still before a draft is drawn in full.
const REST: Duration = Duration::from_millis(250);

/// A picture, whether it is a draft, and how long each pixel took in seconds if it had one pass.
type Drawn = (ColorImage, bool, Option<f32>);

pub(super) struct Software {
    /// `None` if no threads could be started, and the shared ones must do.
    threads: Option<rayon::ThreadPool>,
    drawing: Option<Receiver<Drawn>>,
    /// A picture that follows a draft is given up once this is dropped.
    wanted: Option<Arc<()>>,
    waiting: Option<Job>,
    /// What was last drawn, if that was as a draft, and when it was asked for.
    drafted: Option<(Job, Instant)>,
    pixel_time: f32,
    texture: Option<TextureHandle>,
}

fn may_blur(scene: &Scene, camera: &Camera) -> bool {
    scene.film.samples > 1 && (scene.film.shutter > 0.0 || camera.aperture > 0.0)
}

impl Software {
    pub fn new() -> Self {
        let threads = rayon::ThreadPoolBuilder::new().build().ok();
        Self {
            threads,
            drawing: None,
            wanted: None,
            waiting: None,
            drafted: None,
            pixel_time: 0.0,
            texture: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.drawing.is_some() || self.waiting.is_some() || self.drafted.is_some()
    }

    pub fn show(&mut self, changed: Option<&Job>, ctx: &Context) -> Option<TextureId> {
        if let Some(job) = changed {
            (self.waiting, self.wanted) = (Some(job.clone()), None);
        }
        self.collect(Duration::ZERO, ctx);
        if self.drawing.is_none()
            && let Some((Job { scene, camera, size }, is_draft)) = self.next(ctx)
        {
            let (sender, receiver) = channel();
            let (window, wanted) = (ctx.clone(), Arc::downgrade(self.wanted.insert(Arc::new(()))));
            let draw = move || {
                let began = Instant::now();
                let Some(picture) =
                    render_while(&scene, &camera, size, || wanted.strong_count() > 0)
                else {
                    drop(sender);
                    return window.request_repaint();
                };
                let each = began.elapsed().as_secs_f32() / picture.rgba.len() as f32;
                let each = Some(each).filter(|_| !may_blur(&scene, &camera));
                let size = size.map(|side| side as usize);
                let image = ColorImage::from_rgba_premultiplied(size, picture.bytes());
                if sender.send((image, is_draft, each)).is_ok() {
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

    /// What to draw now, and whether it is a draft.
    fn next(&mut self, ctx: &Context) -> Option<(Job, bool)> {
        let Some(mut job) = self.waiting.take() else {
            let rest = REST.saturating_sub(self.drafted.as_ref()?.1.elapsed());
            ctx.request_repaint_after(rest);
            return self.drafted.take_if(|_| rest.is_zero()).map(|(job, _)| (job, false));
        };
        let time = self.pixel_time * job.size[0] as f32 * job.size[1] as f32;
        let shrinking = ((time / DRAFT.as_secs_f32()).sqrt().round() as u32).clamp(1, 4);
        let has_volume = job.scene.layers.iter().any(|it| matches!(it.shape, Shape::Volume(_)));
        let is_draft = (has_volume && shrinking > 1) || may_blur(&job.scene, &job.camera);
        self.drafted = is_draft.then(|| (job.clone(), Instant::now()));
        if is_draft {
            (job.size, job.scene.film.samples) = (job.size.map(|side| side.div_ceil(shrinking)), 1);
        }
        Some((job, is_draft))
    }

    fn collect(&mut self, patience: Duration, ctx: &Context) {
        let Some(drawing) = &self.drawing else { return };
        match drawing.recv_timeout(patience) {
            Err(RecvTimeoutError::Timeout) => return,
            Err(RecvTimeoutError::Disconnected) => {}
            Ok((image, is_draft, pixel_time)) => {
                self.pixel_time = pixel_time.unwrap_or(self.pixel_time);
                let filter =
                    if is_draft { TextureOptions::LINEAR } else { TextureOptions::NEAREST };
                match &mut self.texture {
                    Some(texture) => texture.set(image, filter),
                    none => *none = Some(ctx.load_texture("viewport", image, filter)),
                }
            }
        }
        self.drawing = None;
    }
}
