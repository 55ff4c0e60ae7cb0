//! A cache of points, as it is at any moment: numbered CSV, PLY or USD files, or one USD file.
//!
//! Opening one looks at every frame for what it holds. Frames are then read as they are needed.

mod blend;
mod files;
mod frame;
mod holdings;

use std::sync::Arc;

use files::FileFrames;
pub use frame::Frame;
pub use holdings::Holding;
use holdings::Holdings;

use super::error::ReadError;
use super::sequence::{Between, Files, Recent, Timeline, snapped};
use super::{AssetError, AssetFile, usd};
use crate::base::types::Type;

/// A frame, and those on either side of it, which tell its velocities.
const KEPT: usize = 3;

/// The part of a cache that is read.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Of a USD file; empty for the first that has points.
    pub prim: String,
    /// Attributes to leave out, with commas between them.
    pub skip: String,
}

pub struct Cache {
    source: Source,
    wanted: Wanted,
    holdings: Holdings,
    recent: Recent<Frame>,
}

enum Source {
    Files(FileFrames),
    Usd(AssetFile, Box<usd::Points>, Timeline),
}

impl Cache {
    pub fn open(file: impl Into<AssetFile>, wanted: Wanted) -> Result<Self, AssetError> {
        let (file, mut holdings) = (file.into(), Holdings::default());
        let source = match Files::numbered(&file)? {
            None if usd::is_usd(&file) => {
                let mut open = || {
                    let stage = usd::Stage::open(&file)?;
                    let prim = stage.find_points(&wanted.prim)?;
                    let points = usd::Points::new(stage, prim?, &wanted.skip)?;
                    holdings.add_prim(&points).map(|()| points)
                };
                let points = open().map_err(|cause| file.blame(cause))?;
                let timeline = Timeline(points.frames());
                Source::Usd(file.clone(), points.into(), timeline)
            }
            _ => Source::Files(FileFrames::survey(Files::of(&file)?, &wanted, &mut holdings)?),
        };
        holdings
            .add(Holding { name: "velocity".into(), ty: Type::Vector, is_array: false }, true)
            .map_err(|cause| file.blame(cause))?;
        Ok(Self { source, wanted, holdings, recent: Recent::keeping(KEPT) })
    }

    /// Every attribute that any frame has.
    pub fn holdings(&self) -> impl Iterator<Item = &Holding> {
        self.holdings.iter()
    }

    /// Frames from the first to the last.
    pub fn span(&self) -> f64 {
        self.timeline().span()
    }

    /// Frames in a second, if it says. One that does also says which axis is up, and is upright.
    pub fn own_rate(&self) -> Option<f64> {
        match &self.source {
            Source::Files(files) => files.rate,
            Source::Usd(_, points, _) => Some(points.stage.rate()),
        }
    }

    /// Names the first file that is missing from a sequence.
    pub fn check_whole(&self) -> Result<(), AssetError> {
        match &self.source {
            Source::Files(files) => files.files.check_whole(),
            Source::Usd(..) => Ok(()),
        }
    }

    /// The frame whose ids [`Self::at`] gives.
    pub fn frame_before(&self, elapsed: f64) -> Result<Arc<Frame>, AssetError> {
        self.frame(self.timeline().find(elapsed).index)
    }

    /// The points `elapsed` frames after the first, which always have a `velocity`. That is for
    /// each second of the cache, which has `rate` frames.
    pub fn at(&self, elapsed: f64, rate: f64) -> Result<Frame, AssetError> {
        let times = &self.timeline().0;
        let Between { index, share } = self.timeline().find(elapsed);
        let seconds_to = |other: usize| ((times[other] - times[index]) / rate) as f32;
        let mut frame = Frame::clone(&*self.frame(index)?);
        let has_velocity = frame.find("velocity").is_some();
        if !has_velocity {
            // The motion that brought it here; failing that, the one that takes it on.
            let (before, after) = (index.checked_sub(1), Some(index + 1));
            let sides = if share > 0.0 { [after, before] } else { [before, after] };
            let sides = sides.into_iter().flatten().filter(|&side| side < times.len());
            blend::find_velocity(
                &mut frame,
                sides.map(|at| Ok((self.frame(at)?, seconds_to(at)))),
            )?;
        }
        if share > 0.0 {
            let (next, seconds) = (self.frame(index + 1)?, seconds_to(index + 1));
            blend::towards(&mut frame, &next, share as f32, seconds, has_velocity);
        }
        if let Source::Usd(file, points, _) = &self.source {
            let placement = points.placement(snapped(elapsed).clamp(0.0, self.span()));
            frame.place(&placement.map_err(|cause| file.blame(cause))?);
        }
        Ok(frame)
    }

    fn timeline(&self) -> &Timeline {
        match &self.source {
            Source::Files(files) => &files.files.timeline,
            Source::Usd(.., timeline) => timeline,
        }
    }

    fn frame(&self, index: usize) -> Result<Arc<Frame>, AssetError> {
        self.recent.get(index, || {
            let (file, mut frame) = match &self.source {
                Source::Files(files) => (files.files.get(index), files.read(index, &self.wanted)?),
                Source::Usd(file, points, _) => {
                    let blame = |cause: ReadError| file.blame(cause);
                    (file.clone(), Frame::of_prim(points, index).map_err(blame)?)
                }
            };
            self.holdings.fit(&mut frame).map_err(|cause| file.blame(cause))?;
            Ok(frame)
        })
    }
}
