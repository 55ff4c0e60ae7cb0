//! What every animation that is kept frame by frame needs: the frames on either side of a moment,
//! and the few that were read last. A long one never has to fit in memory.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::{AssetError, AssetFile};
use crate::base::disk::Numbered;

/// Seconds times a rate rarely land exactly on the frame that they stand for.
pub const ROUNDING: f64 = 1e-3;

/// When each frame is, in frames after the first. There is at least one, and they rise.
pub struct Timeline(pub Vec<f64>);

/// A moment in a [`Timeline`].
#[derive(Clone, Copy)]
pub struct Between {
    /// Of the frame at it or before it.
    pub index: usize,
    /// Of the way to the next frame. It is above 0 only if there is one.
    pub share: f64,
}

impl Timeline {
    pub fn span(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    /// Before the first frame and after the last, those hold.
    pub fn find(&self, elapsed: f64) -> Between {
        let elapsed = snapped(elapsed);
        let index = self.0.partition_point(|&time| time <= elapsed + 1e-9).max(1) - 1;
        let past = elapsed - self.0[index];
        let next = self.0.get(index + 1).filter(|_| past > 1e-9);
        Between { index, share: next.map_or(0.0, |next| past / (next - self.0[index])) }
    }
}

/// The whole frame that a number stands for, if it is within [`ROUNDING`] of one.
pub fn snapped(frames: f64) -> f64 {
    if (frames - frames.round()).abs() < ROUNDING { frames.round() } else { frames }
}

/// What was read for a few frames, by index.
pub struct Recent<T> {
    kept: Mutex<Vec<(usize, Arc<T>)>>,
    most: usize,
}

impl<T> Recent<T> {
    pub fn keeping(most: usize) -> Self {
        Self { kept: Mutex::default(), most }
    }

    /// The farthest frame makes room, which suits playing in either direction.
    pub fn get<E>(&self, index: usize, read: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, frame)) = kept.iter().find(|(known, _)| *known == index) {
            return Ok(frame.clone());
        }
        kept.sort_by_key(|(known, _)| known.abs_diff(index));
        kept.truncate(self.most - 1);
        let frame = Arc::new(read()?);
        kept.push((index, frame.clone()));
        Ok(frame)
    }
}

/// The files that a name such as `wave_####.obj` stands for, or one file by its own name.
pub struct Files {
    /// Takes note of what the files lead to, such as their buffers.
    pattern: AssetFile,
    /// In rising order of number.
    paths: Vec<(u32, PathBuf)>,
    pub timeline: Timeline,
}

impl Files {
    /// `None` unless the name stands for numbered files.
    pub fn numbered(pattern: &AssetFile) -> Result<Option<Self>, AssetError> {
        Ok(pattern.sequence()?.map(|paths| Self::new(pattern, paths)))
    }

    pub fn of(pattern: &AssetFile) -> Result<Self, AssetError> {
        let alone = || Self::new(pattern, vec![(0, pattern.path.clone())]);
        Ok(Self::numbered(pattern)?.unwrap_or_else(alone))
    }

    fn new(pattern: &AssetFile, paths: Vec<(u32, PathBuf)>) -> Self {
        let times = paths.iter().map(|(number, _)| f64::from(number - paths[0].0)).collect();
        Self { pattern: pattern.clone(), paths, timeline: Timeline(times) }
    }

    pub fn get(&self, index: usize) -> AssetFile {
        self.pattern.other(self.paths[index].1.clone())
    }

    pub fn iter(&self) -> impl Iterator<Item = AssetFile> {
        (0..self.paths.len()).map(|index| self.get(index))
    }

    /// For what blends across a hole unasked.
    pub fn warn_of_holes(&self) {
        if let Err(hole) = self.check_whole() {
            self.pattern.warn(format!("{}; the frames on either side stand in", hole.cause));
        }
    }

    /// Names the first file that is missing. Two or more even steps, as when every second frame is
    /// saved, leave none out.
    pub fn check_whole(&self) -> Result<(), AssetError> {
        let gaps = || self.paths.windows(2).map(|pair| (pair[0].0, pair[1].0 - pair[0].0));
        let step = gaps().map(|(_, gap)| gap).min();
        let step = step.filter(|_| self.paths.len() > 2).unwrap_or(1);
        let hole = gaps().find(|&(_, gap)| gap > step).zip(Numbered::new(&self.pattern.path));
        let Some(((before, _), pattern)) = hole else { return Ok(()) };
        let (number, path) = (before + step, pattern.path(before + step));
        let others = match gaps().map(|(_, gap)| gap.div_ceil(step) - 1).sum::<u32>() - 1 {
            0 => String::new(),
            more => format!(", and so are {more} more"),
        };
        Err(self.pattern.error(format!(
            "frame {number}, `{}`, is missing{others}",
            path.file_name().unwrap_or_default().display()
        )))
    }
}
