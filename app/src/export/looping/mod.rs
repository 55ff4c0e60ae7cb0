//! Seamless loops. Each method is tried in turn, and its seam measured on the finished pictures.
//!
//! 1. With births and randomness wrapped round the period, the effect may come to repeat itself.
//! 2. Otherwise one period's births are followed until they die, and laid over themselves.
//! 3. Otherwise two periods are cross-faded.

mod overlay;
mod repeat;

use std::fmt;

use super::pictures::Pictures;
use super::reel::{Framing, Reel};
use super::spool::Spool;
use super::{Export, Progress, unwritten};
use crate::export::run::{Failure, Job, Summary};
use crate::render::Picture;

/// How much larger than any other step an overlay's seam may be, and still be put down to chance.
const CHANCE: f64 = 1.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The graph is one that must repeat, and it did.
    Exact,
    /// Nothing promised that it would repeat, but it did.
    Cycle,
    Overlay,
    CrossFade,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Cycle => "cycle",
            Self::Overlay => "overlay",
            Self::CrossFade => "cross-fade",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub method: Method,
    /// The frame of the simulation with which the loop begins.
    pub start: u32,
    /// The mean change of a channel, out of 255, from the last picture to the first.
    pub seam: f64,
    /// The largest such change between two other pictures.
    pub largest_other: f64,
    /// What prevents an exact loop, each naming its node.
    pub obstacles: Vec<String>,
}

impl Loop {
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let still = (self.largest_other == 0.0).then(|| {
            format!(
                "nothing moves by frame {}; to loop an earlier part, end the run there",
                self.start
            )
        });
        self.obstacles.iter().map(|obstacle| format!("not an exact loop: {obstacle}")).chain(still)
    }
}

impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { method, start, seam, largest_other, .. } = self;
        write!(f, "loop: {}, from frame {start}; ", method.name())?;
        write!(
            f,
            "the seam changes the picture by {seam:.3}, other frames by up to {largest_other:.3}"
        )
    }
}

/// What the methods share. Each leaves the loop's pictures in `spool`.
struct Attempt<'a> {
    job: &'a Job,
    export: &'a Export,
    period: u32,
    spool: Spool,
    progress: &'a Progress,
}

/// The frame with which a method's loop begins, and the summary of its run.
type Made = (u32, Summary);

pub(super) fn write(
    job: &Job,
    export: &Export,
    period: u32,
    files: &mut Pictures,
    progress: &Progress,
) -> Result<(Summary, Loop), Failure> {
    let spool = Spool::new(&export.path, export.size).map_err(unwritten(&export.path))?;
    let mut attempt = Attempt { job, export, period, spool, progress };
    let (obstacles, repeated) = attempt.repeat()?;
    let (method, (start, summary)) = if let Some(made) = repeated {
        (if obstacles.is_empty() { Method::Exact } else { Method::Cycle }, made)
    } else if let Some(made) = attempt.overlay()?
        && let (seam, largest_other) = seam_and_rest(&attempt.changes()?)
        && seam <= CHANCE * largest_other
    {
        (Method::Overlay, made)
    } else {
        (Method::CrossFade, attempt.cross_fade()?)
    };

    // A loop may begin anywhere. If the seam is its liveliest step, it begins at its calmest.
    let mut changes = attempt.changes()?;
    let (seam, largest_other) = seam_and_rest(&changes);
    let calmest = (0..changes.len()).min_by(|&a, &b| changes[a].total_cmp(&changes[b]));
    let turn = calmest.filter(|_| seam > largest_other).unwrap_or(0);
    changes.rotate_left(turn);
    let (seam, largest_other) = seam_and_rest(&changes);

    progress.begin("writing", period);
    for index in 0..period {
        progress.advance()?;
        let picture = attempt.spool.get((index + turn as u32) % period);
        files.push(index + 1, &picture.map_err(unwritten(&export.path))?)?;
    }
    Ok((summary, Loop { method, start: start + turn as u32, seam, largest_other, obstacles }))
}

fn seam_and_rest(changes: &[f64]) -> (f64, f64) {
    (changes[0], changes[1..].iter().copied().fold(0.0, f64::max))
}

impl Attempt<'_> {
    /// The change that leads to each picture, the first of which follows the last.
    fn changes(&mut self) -> Result<Vec<f64>, Failure> {
        let mut read = |index| self.spool.get(index).map_err(unwritten(&self.export.path));
        let (mut before, mut changes) = (read(self.period - 1)?, Vec::new());
        for index in 0..self.period {
            let picture = read(index)?;
            changes.push(picture.difference(&before));
            before = picture;
        }
        Ok(changes)
    }

    fn keep(&mut self, index: u32, picture: &Picture) -> Result<(), Failure> {
        self.spool.set(index, picture).map_err(unwritten(&self.export.path))
    }

    /// The loop begins in the second period after the last frame, and fades into the first, whose
    /// end leads on to that beginning.
    fn cross_fade(&mut self) -> Result<Made, Failure> {
        let Self { job, period, progress, .. } = *self;
        let earlier = job.document.settings.last_frame;
        let (later, end) = (earlier + period, earlier + 2 * period - 1);
        let mut framing = Framing::new(self.export);
        framing.scout(job, earlier..=end, progress)?;
        let mut reel = Reel::new(job, progress)?;
        progress.begin("drawing", end);
        for frame in earlier..=end {
            reel.go_to(frame)?;
            let (index, mut picture) = ((frame - earlier) % period, framing.render(reel.list())?);
            if frame >= later {
                let along = (index as f32 + 0.5) / period as f32;
                let first = self.spool.get(index).map_err(unwritten(&self.export.path))?;
                picture = picture.mixed(&first, along * along * (3.0 - 2.0 * along));
            }
            self.keep(index, &picture)?;
        }
        Ok((later, reel.summary()))
    }
}
