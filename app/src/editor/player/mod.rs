//! Playback: the window's end of the simulation thread.
//!
//! The window keeps the clock. It says which frame of which document it wants, and the thread
//! answers with a snapshot of it. So the thread never runs ahead of what the user has seen.

mod checkpoints;
mod ghost;
mod guides;
mod inspect;
mod snapshot;
mod worker;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use eframe::egui::Context;
use floe_graph_core::base::disk::Stamp;
use floe_graph_core::base::limits;
use floe_graph_core::document::Settings;
use floe_graph_core::program::probes::OutputPath;

use super::background::Background;
use super::file::OpenFile;
use super::notice::Notice;
use super::watch;
pub use ghost::Kept;
pub use guides::is_shape;
pub use snapshot::{
    Compiled, Guide, Nan, Overlay, Particle, Sample, Snapshot, Subject, Summary, positions,
};
use worker::{Job, Report, Worker};

/// Work that is done sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(250);
/// Work that has become useless may go on for this long, so that a slider that never rests still
/// gets answers.
const GRACE: Duration = Duration::from_millis(150);
/// Playback skips the drawing of frames to keep time, but only for this much simulating.
const CATCH_UP: Duration = Duration::from_millis(30);

/// What the user is inspecting. With nothing, inspection costs nothing.
#[derive(Clone, Default, PartialEq)]
pub struct Looking {
    pub outputs: BTreeSet<OutputPath>,
    pub particle: Option<Particle>,
    pub costs: bool,
    pub motives: bool,
    /// The selected nodes that make a mesh or a curve which nothing uses.
    pub spare: BTreeSet<String>,
    pub ghost: Option<Kept>,
}

impl Looking {
    /// Whether the frame has to be simulated a second time.
    fn needs_replay(&self) -> bool {
        !self.outputs.is_empty() || self.particle.is_some() || self.costs
    }
}

/// All that decides what the snapshot is.
#[derive(Clone, PartialEq)]
struct Wish {
    revision: u64,
    folder: Arc<Path>,
    /// How many times the assets have changed on disk.
    reloads: u32,
    frame: u32,
    looking: Looking,
    /// Whether to go on from a state that an earlier version of the graph made.
    carries_on: bool,
    /// Whether to stop short of `frame`, at the nearest that needs no more simulating.
    cancelled: bool,
    checkpoint_bytes: usize,
}

pub struct Player {
    worker: Background<Job, Report>,
    watcher: Background<Vec<Stamp>, PathBuf>,
    asked: Option<Wish>,
    /// Stops the jobs that have been given since the last that was doomed.
    abandoned: Arc<AtomicBool>,
    /// The same for earlier jobs, each with when to stop it.
    doomed: Vec<(Instant, Arc<AtomicBool>)>,
    /// Since when the answer has been awaited.
    waiting: Option<Instant>,
    compiled: Arc<Compiled>,
    /// How many times that has been replaced.
    pub compilations: u64,
    shown: Option<Arc<Snapshot>>,
    shown_revision: Option<u64>,
    /// The frame that the thread has got to, and the last that it has a checkpoint near.
    reached: u32,
    simulated: u32,
    reloads: u32,

    frame: u32,
    /// While playing: when, on egui's clock, the present frame was due. NaN just after starting.
    clock: Option<f64>,
    carries_on: bool,
    cancelled: bool,
    pub repeats: bool,
}

impl Player {
    /// Paused at `frame`, with nothing simulated.
    pub fn new(ctx: &Context, frame: u32) -> Self {
        let mut worker = Worker::default();
        Self {
            worker: Background::spawn(ctx, move |job, errand| worker.work(job, errand)),
            watcher: Background::spawn(ctx, watch::watch),
            asked: None,
            abandoned: Arc::default(),
            doomed: Vec::new(),
            waiting: None,
            compiled: Arc::default(),
            compilations: 0,
            shown: None,
            shown_revision: None,
            reached: 0,
            simulated: 0,
            reloads: 0,
            frame,
            clock: None,
            carries_on: false,
            cancelled: false,
            repeats: true,
        }
    }

    /// The frame that is wanted. The snapshot may not have caught up with it.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    pub fn shown(&self) -> Option<&Arc<Snapshot>> {
        self.shown.as_ref()
    }

    pub fn compiled(&self) -> &Arc<Compiled> {
        &self.compiled
    }

    /// The last frame that can be scrubbed to quickly.
    pub fn simulated(&self) -> u32 {
        self.simulated
    }

    pub fn is_playing(&self) -> bool {
        self.clock.is_some()
    }

    /// Whether the snapshot is behind. While playing there is always a frame on its way, so then
    /// only an edit counts.
    pub fn is_busy(&self) -> bool {
        match &self.asked {
            Some(asked) if self.is_playing() => self.shown_revision != Some(asked.revision),
            asked => asked.is_none() || self.waiting.is_some(),
        }
    }

    /// The frame being simulated, if the user has been kept waiting.
    pub fn progress(&self) -> Option<u32> {
        let is_late = self.waiting.is_some_and(|since| since.elapsed() >= PATIENCE);
        is_late.then(|| (self.reached + 1).min(self.frame))
    }

    pub fn play(&mut self, settings: &Settings) {
        if self.frame >= settings.last_frame {
            self.seek(settings.first_frame);
        }
        self.clock = Some(f64::NAN);
    }

    pub fn pause(&mut self) {
        self.clock = None;
    }

    /// Goes to the frame as a run from the start would give it.
    pub fn seek(&mut self, frame: u32) {
        self.frame = frame.clamp(1, limits::FRAMES);
        (self.carries_on, self.cancelled) = (false, false);
    }

    pub fn step_back(&mut self) {
        self.pause();
        self.seek(self.frame.saturating_sub(1));
    }

    pub fn step_forward(&mut self) {
        self.pause();
        self.frame = (self.frame + 1).min(limits::FRAMES);
        self.cancelled = false;
    }

    pub fn cancel(&mut self) {
        self.pause();
        self.cancelled = true;
    }

    /// Takes what the threads have sent. Call before drawing.
    pub fn receive(&mut self, notice: &mut Notice) {
        while let Some(report) = self.worker.answer() {
            match report {
                Report::Compiled(compiled) => {
                    self.compiled = Arc::new(compiled);
                    self.compilations += 1;
                }
                Report::Read(files) => self.watcher.ask(files),
                Report::Reached(frames) => [self.reached, self.simulated] = frames,
                Report::Previewed(snapshot) => self.shown = Some(snapshot.into()),
                Report::Granted(wish, snapshot) => {
                    let is_newest = self.asked.as_ref() == Some(&wish);
                    self.waiting = (!is_newest).then(Instant::now);
                    if is_newest && (wish.cancelled || snapshot.failure.is_some()) {
                        self.pause();
                        self.frame = snapshot.frame;
                    }
                    self.shown = Some(snapshot.into());
                    self.shown_revision = Some(wish.revision);
                }
            }
        }
        while let Some(file) = self.watcher.answer() {
            self.reloads += 1;
            notice.say(format!("Reloaded {}", file.file_name().unwrap_or_default().display()));
        }
    }

    /// Moves the clock on, and asks for what should be shown. Call after all edits of a frame.
    pub fn send(&mut self, ctx: &Context, file: &OpenFile, looking: &Looking, budget: usize) {
        let revision = file.history.program_revision();
        let old = self.asked.as_ref().map(|old| (old.revision, old.reloads));
        let is_edited = old.is_some_and(|old| old != (revision, self.reloads));
        if is_edited {
            self.carries_on &= self.is_playing();
            self.cancelled = false;
        }
        self.cancelled &= self.asked.as_ref().is_some_and(|old| old.looking == *looking);
        if self.shown.as_ref().is_some_and(|shown| shown.frame == self.frame) {
            self.advance(ctx, &file.document().settings);
        }
        let wish = Wish {
            revision,
            folder: file.folder().clone(),
            reloads: self.reloads,
            frame: self.frame,
            looking: looking.clone(),
            carries_on: self.carries_on,
            cancelled: self.cancelled,
            checkpoint_bytes: budget,
        };
        if self.asked.as_ref() != Some(&wish) {
            let goes_back = self.asked.as_ref().is_some_and(|old| old.frame > wish.frame);
            if goes_back || wish.cancelled || (is_edited && !wish.carries_on) {
                let grace = if wish.cancelled { Duration::ZERO } else { GRACE };
                self.doomed.push((Instant::now() + grace, std::mem::take(&mut self.abandoned)));
            }
            self.asked = Some(wish.clone());
            let (document, abandoned) = (file.document().clone(), self.abandoned.clone());
            self.worker.ask(Job { wish, document, abandoned });
            self.waiting.get_or_insert_with(Instant::now);
        }
        for (_, abandoned) in self.doomed.extract_if(.., |(when, _)| *when <= Instant::now()) {
            abandoned.store(true, Ordering::Relaxed);
        }
        if self.waiting.is_some() {
            ctx.request_repaint_after(GRACE);
        }
    }

    fn advance(&mut self, ctx: &Context, settings: &Settings) {
        let Some(clock) = self.clock else { return };
        let now = ctx.input(|input| input.time);
        let period = (1.0 / settings.fps).clamp(1e-4, 60.0);
        let clock = if clock.is_nan() { now } else { clock };
        // Rounding to the nearest keeps a graph that runs at the display's rate from stuttering.
        let due = ((now - clock) / period).round().max(0.0);
        let step_time = self.shown.as_ref().map_or(CATCH_UP, |shown| shown.step_time);
        let affordable = CATCH_UP.div_duration_f64(step_time).floor().max(1.0);
        let frames = due.min(affordable).min((0.1 / period).ceil());
        let clock = if frames < due { now } else { clock + frames * period };
        self.clock = Some(clock);
        ctx.request_repaint_after_secs((clock + period - now).max(0.0) as f32);
        if frames == 0.0 {
            return;
        }
        if self.frame < settings.last_frame {
            self.frame = (self.frame + frames as u32).min(settings.last_frame);
            (self.carries_on, self.cancelled) = (true, false);
        } else if self.repeats {
            self.seek(settings.first_frame);
        } else {
            self.pause();
        }
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        for abandoned in self.doomed.iter().map(|(_, flag)| flag).chain([&self.abandoned]) {
            abandoned.store(true, Ordering::Relaxed);
        }
    }
}
