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
/// A picture that is out of date is given up after this long, or twice the time of the one before
/// if that is more. So a slow scene that keeps changing is still shown.
const LEEWAY: Duration = Duration::from_secs(1);

/// A picture, whether it is a draft, and how long each pixel took in seconds if it had one pass.
type Drawn = (ColorImage, bool, Option<f32>);

pub(super) struct Software {
    /// `None` if no threads could be started, and the shared ones must do.
    threads: Option<rayon::ThreadPool>,
    drawing: Option<Receiver<Drawn>>,
    /// Dropped when the picture is out of date.
    wanted: Option<Arc<()>>,
    /// When it was begun, unless it follows a draft and so gets no leeway.
    began: Option<Instant>,
    leeway: Duration,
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
            began: None,
            leeway: LEEWAY,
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
        let is_first = self.waiting.is_some();
        if self.drawing.is_none()
            && let Some((Job { scene, camera, size }, is_draft)) = self.next(ctx)
        {
            let (sender, receiver) = channel();
            let (window, wanted) = (ctx.clone(), Arc::downgrade(self.wanted.insert(Arc::new(()))));
            self.began = is_first.then(Instant::now);
            let leeway = if is_first { self.leeway } else { Duration::ZERO };
            let draw = move || {
                let began = Instant::now();
                let goes_on = || wanted.strong_count() > 0 || began.elapsed() < leeway;
                let Some(picture) = render_while(&scene, &camera, size, goes_on) else {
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
        self.leeway = self.began.map_or(self.leeway, |began| LEEWAY.max(2 * began.elapsed()));
        self.drawing = None;
    }
}

#[cfg(test)]
mod tests {
    use floe_nodes::scene::{Column, Layer};
    use glam::{Vec2, Vec3, Vec4};

    use super::*;

    #[test]
    fn a_slow_picture_that_is_out_of_date_gives_way_to_the_next() {
        let job = |count: usize, size: [u32; 2]| {
            let haze = Layer::marks(Shape::Soft, &vec![Vec3::ZERO; count], Vec4::ONE, 0.0);
            let layers = vec![Layer { size: Column::Same(1.0), ..haze }];
            let camera = Camera::flat(Vec2::ZERO, Vec2::ONE);
            Job { scene: Scene { layers, ..Scene::default() }, camera, size }
        };
        let (ctx, mut software) = (Context::default(), Software::new());
        software.leeway = Duration::ZERO;
        software.show(Some(&job(5000, [1000, 1000])), &ctx);
        software.show(Some(&job(1, [10, 10])), &ctx);
        let mut shown = Vec::new();
        while software.is_busy() || shown.is_empty() {
            software.collect(PATIENCE, &ctx);
            shown.extend(software.texture.as_ref().map(TextureHandle::size));
            software.show(None, &ctx);
        }
        assert!(shown.iter().all(|&size| size == [10, 10]), "{shown:?}");
    }
}
