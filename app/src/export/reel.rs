//! A run as a series of scenes, and the camera that stays put while they are drawn.

use std::ops::RangeInclusive;

use floe_graph_core::base::memory;
use floe_graph_core::cpu::State;
use floe_graph_core::geometry::Bounds;
use floe_nodes::scene::{Camera, Lister, Scene};
use glam::UVec2;

use super::frame::{Frame, Texel};
use super::run::{FRAMING, Job, Keeping, Result, Run, Summary};
use super::shooter::Shooter;
use super::target::Target;
use super::{Export, Progress, check_room};

pub(super) struct Reel<'a> {
    pub run: Run,
    lister: Lister,
    progress: &'a Progress,
}

impl<'a> Reel<'a> {
    pub fn new(job: &Job, progress: &'a Progress) -> Result<Self> {
        Ok(Self { run: Run::start(job)?, lister: Lister::default(), progress })
    }

    /// Simulates on to the end of `frame`.
    pub fn go_to(&mut self, frame: u32) -> Result {
        while self.state().frame() < frame {
            let reached = self.progress.reach(self.state().frame() + 1);
            reached.or_else(|cancelled| self.run.pause(true).and(Err(cancelled)))?;
            self.run.step()?;
        }
        Ok(())
    }

    /// Simulates on to a frame, and shows `shooter` the one before it on the way.
    pub fn shoot(&mut self, shooter: &mut Shooter, frame: u32) -> Result<Scene> {
        if frame > 1 && !shooter.is_ready_for(frame) {
            self.go_to(frame - 1)?;
            shooter.list(self.state(), |_| 0..u64::MAX)?;
        }
        self.go_to(frame)?;
        shooter.list(self.state(), |_| 0..u64::MAX)
    }

    /// Hands `write` the state of each frame: a copy while the next is simulated, if there is room.
    pub fn write_states(
        &mut self,
        target: &Target,
        frames: RangeInclusive<u32>,
        write: impl Fn(u32, &State) -> Result + Sync,
    ) -> Result {
        for frame in frames.clone() {
            self.go_to(frame)?;
            if frame < *frames.end()
                && target.overlaps()
                && memory::ask(self.state().bytes(), 4).is_ok()
            {
                let state = self.state().clone();
                target.write_during(|| write(frame, &state), || self.go_to(frame + 1))?;
            } else {
                write(frame, self.state())?;
            }
        }
        Ok(())
    }

    pub fn state(&self) -> &State {
        self.run.simulation().state()
    }

    pub fn list(&mut self) -> Scene {
        self.lister.list(self.run.simulation())
    }
}

/// Draws some frames of a job from a camera that frames them all, and hands each to `take`.
pub(super) fn film(
    job: &Job,
    frames: RangeInclusive<u32>,
    target @ Target { export, progress, .. }: &Target,
    mut take: impl FnMut(u32, Frame) -> Result + Send,
) -> Result<Summary> {
    let mut framing = Framing::new(export);
    let shot = job.keeping.shot(frames.clone());
    if shot.start() != shot.end() {
        framing.scout(job, shot, progress)?;
    }
    let mut reel = Reel::new(job, progress)?;
    let mut shooter = Shooter::new(export);
    progress.begin("drawing", *frames.end());
    let mut draw = |frame| Ok((frame, framing.render(reel.shoot(&mut shooter, frame)?)?));
    let mut drawn = draw(*frames.start())?;
    for next in frames.skip(1) {
        drawn = target.write_during(|| take(drawn.0, drawn.1), || draw(next))?;
    }
    take(drawn.0, drawn.1)?;
    Ok(reel.run.summary())
}

/// Draws lists as an export asks. Those with no camera get one that frames all that it has seen.
pub(super) struct Framing<'a> {
    export: &'a Export,
    bounds: Bounds,
    flat: bool,
    seen_any: bool,
    /// Takes what has been seen into saved states.
    keeping: Keeping,
}

impl<'a> Framing<'a> {
    pub fn new(export: &'a Export) -> Self {
        Self {
            export,
            bounds: Bounds::EMPTY,
            flat: true,
            seen_any: false,
            keeping: Keeping::default(),
        }
    }

    /// Whether the list needs framing at all.
    pub fn include(&mut self, list: &Scene) -> bool {
        let is_given = self.export.camera.is_some() || self.export.camera_track.is_some();
        let needed = !is_given && list.camera.is_none();
        if needed {
            self.bounds = self.bounds.union(list.bounds());
            self.flat &= list.is_flat();
            self.seen_any = true;
            let corners: [u32; 6] = bytemuck::cast([self.bounds.min, self.bounds.max]);
            self.keeping.gather(FRAMING, (corners, self.flat));
        }
        needed
    }

    /// Runs through the frames once to see where the effect goes, unless it has a camera.
    pub fn scout(&mut self, job: &Job, frames: RangeInclusive<u32>, progress: &Progress) -> Result {
        self.keeping = job.keeping.clone();
        if let Some((corners, flat)) = self.keeping.gathered::<([u32; 6], _)>(FRAMING) {
            let [min, max] = bytemuck::cast(corners);
            (self.bounds, self.flat, self.seen_any) = (Bounds { min, max }, flat, true);
        }
        let Some(keeping) = job.keeping.scouting() else { return Ok(()) };
        let mut reel = Reel::new(&Job { keeping, ..job.clone() }, progress)?;
        progress.begin("framing", *frames.end());
        for frame in reel.state().frame().max(*frames.start())..=*frames.end() {
            reel.go_to(frame)?;
            if !self.include(&reel.list()) {
                break;
            }
        }
        Ok(())
    }

    pub fn size(&self) -> [u32; 2] {
        self.export.size
    }

    pub fn camera(&mut self, list: &Scene) -> Camera {
        if !self.seen_any {
            self.include(list);
        }
        let Export { size, camera, .. } = *self.export;
        camera
            .unwrap_or_else(|| list.camera_for(UVec2::from(size).as_vec2(), self.bounds, self.flat))
    }

    pub fn render(&mut self, mut list: Scene) -> Result<Frame> {
        let Export { size, background, crisp, .. } = *self.export;
        let camera = self.camera(&list);
        list.background = background.unwrap_or(list.background);
        list.crisp |= crisp;
        // The picture, its light and that light's bloom, and its layers, a few times over.
        let is_blurred = list.film.shutter > 0.0 || camera.aperture > 0.0;
        let light = if is_blurred || list.film.is_high_range() { 48 } else { 0 };
        let layers = if self.export.has_layers() { 4 * size_of::<Texel>() } else { 0 };
        check_room(size, 16 + light + layers)?;
        Ok(Frame::draw(&list, &camera, self.export))
    }
}
