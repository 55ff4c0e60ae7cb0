//! Seamless loops. Each method is tried in turn, and its seam measured on the finished pictures.
//!
//! 1. With births and randomness wrapped round the period, the effect may come to repeat itself.
//! 2. Otherwise one period's births are followed until they die, and laid over themselves.
//! 3. Otherwise two periods are cross-faded.

mod overlay;
mod repeat;

use std::fmt;

use super::frame::Frame;
use super::reel::film;
use super::spool::Spool;
use super::target::Target;
use super::unwritten;
use crate::export::run::{Result, Summary};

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
        let advice = "to loop an earlier part, end the run there";
        let still = format!("nothing moves by frame {}; {advice}", self.start);
        let inexact =
            self.obstacles.iter().map(|obstacle| format!("not an exact loop: {obstacle}"));
        inexact.chain((self.largest_other == 0.0).then_some(still))
    }
}

impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { method, start, seam, largest_other, .. } = self;
        write!(f, "loop: {}, from frame {start}; ", method.name())?;
        write!(f, "the seam changes the picture by {seam:.3}, ")?;
        write!(f, "other frames by up to {largest_other:.3}")
    }
}

/// What the methods share. Each leaves the loop's pictures in `spool`.
struct Attempt<'a> {
    target: &'a Target<'a>,
    period: u32,
    spool: Spool,
}

/// The frame with which a method's loop begins, and the summary of its run.
type Made = (u32, Summary);

/// Hands `keep` the loop's pictures, with their numbers.
pub(super) fn write(
    target: &Target,
    mut keep: impl FnMut(u32, Frame) -> Result,
) -> Result<(Summary, Loop)> {
    let (Target { export, progress, .. }, period) = (target, *target.frames.end());
    let spool = Spool::new(&export.path, export.size).map_err(unwritten(&export.path))?;
    let mut attempt = Attempt { target, period, spool };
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
        keep(index + 1, attempt.kept((index + turn as u32) % period)?)?;
    }
    Ok((summary, Loop { method, start: start + turn as u32, seam, largest_other, obstacles }))
}

fn seam_and_rest(changes: &[f64]) -> (f64, f64) {
    (changes[0], changes[1..].iter().copied().fold(0.0, f64::max))
}

impl Attempt<'_> {
    /// The change that leads to each picture, the first of which follows the last.
    fn changes(&mut self) -> Result<Vec<f64>> {
        let (mut before, mut changes) = (self.kept(self.period - 1)?.picture, Vec::new());
        for index in 0..self.period {
            let picture = self.kept(index)?.picture;
            changes.push(picture.difference(&before));
            before = picture;
        }
        Ok(changes)
    }

    fn keep(&mut self, index: u32, frame: &Frame) -> Result {
        self.spool.set_frame(index, frame).map_err(unwritten(&self.target.export.path))
    }

    fn kept(&mut self, index: u32) -> Result<Frame> {
        self.spool.frame(index).map_err(unwritten(&self.target.export.path))
    }

    /// The loop begins in the second period after the last frame, and fades into the first, whose
    /// end leads on to that beginning.
    fn cross_fade(&mut self) -> Result<Made> {
        let Self { target, period, .. } = *self;
        let earlier = target.job.document.settings.last_frame;
        let (later, end) = (earlier + period, earlier + 2 * period - 1);
        let summary = film(target.job, earlier..=end, target, |frame, mut picture| {
            let index = (frame - earlier) % period;
            if frame >= later {
                let along = (index as f32 + 0.5) / period as f32;
                picture = picture.mixed(&self.kept(index)?, along * along * (3.0 - 2.0 * along));
            }
            self.keep(index, &picture)
        })?;
        Ok((later, summary))
    }
}
