//! One OpenVDB file, or numbered ones such as `smoke_####.vdb`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Archive, Grid};
use crate::io::{AssetError, AssetFile};

/// A step needs the files on either side of it.
const KEPT: usize = 2;

pub struct Volumes {
    /// In rising order of number. Numbers may be missing, as when every second frame is saved.
    files: Vec<(u32, PathBuf)>,
    pattern: AssetFile,
    first: Arc<Archive>,
    /// The files read last, by index, oldest first. A long sequence never has to fit in memory.
    recent: Mutex<Vec<(usize, Arc<Archive>)>>,
}

impl Volumes {
    pub fn open(pattern: AssetFile) -> Result<Self, AssetError> {
        let files = pattern.sequence()?.unwrap_or_else(|| vec![(0, pattern.path.clone())]);
        let first = Arc::new(pattern.other(files[0].1.clone()).read(Archive::parse)?);
        Ok(Self { files, pattern, first, recent: Mutex::default() })
    }

    /// The last file's number less the first's.
    pub fn span(&self) -> f64 {
        f64::from(self.files[self.files.len() - 1].0 - self.files[0].0)
    }

    /// See [`Archive::describe`]. It asks the first file.
    pub fn describe(&self, name: &str) -> Result<(&str, bool), AssetError> {
        let path = self.files[0].1.clone();
        self.first.describe(name).map_err(|cause| AssetError { path, cause })
    }

    /// The grid `elapsed` numbers after the first file. Between two files it comes with the next,
    /// and the share of the way to that.
    pub fn at(&self, name: &str, elapsed: f64) -> Result<(Grid, Option<(Grid, f32)>), AssetError> {
        // Seconds times a rate rarely land exactly on the whole number that they stand for.
        let elapsed =
            if (elapsed - elapsed.round()).abs() < 1e-3 { elapsed.round() } else { elapsed };
        let number = f64::from(self.files[0].0) + elapsed;
        let index = self.files.partition_point(|file| f64::from(file.0) <= number).max(1) - 1;
        let (earlier, past) = (self.grid(name, index)?, number - f64::from(self.files[index].0));
        let next = self.files.get(index + 1).filter(|_| past > 0.0);
        let share = next.map(|next| (past / f64::from(next.0 - self.files[index].0)) as f32);
        let later = share.map(|share| Ok((self.grid(name, index + 1)?, share))).transpose()?;
        Ok((earlier, later))
    }

    fn grid(&self, name: &str, index: usize) -> Result<Grid, AssetError> {
        let file = self.pattern.other(self.files[index].1.clone());
        let grid = self.archive(&file, index)?.grid(name);
        let grid = grid.map_err(|cause| AssetError { path: file.path.clone(), cause })?;
        if grid.is_vector() != self.describe(name)?.1 {
            return Err(file.error(format!("`{name}` is not of the type that the first file has")));
        }
        Ok(grid)
    }

    fn archive(&self, file: &AssetFile, index: usize) -> Result<Arc<Archive>, AssetError> {
        if index == 0 {
            return Ok(self.first.clone());
        }
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, archive)) = recent.iter().find(|(kept, _)| *kept == index) {
            return Ok(archive.clone());
        }
        if recent.len() == KEPT {
            recent.remove(0);
        }
        let archive = Arc::new(file.read(Archive::parse)?);
        recent.push((index, archive.clone()));
        Ok(archive)
    }
}
