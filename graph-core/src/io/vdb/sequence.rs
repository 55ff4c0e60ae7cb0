//! One OpenVDB file, or numbered ones such as `smoke_####.vdb`.

use std::sync::Arc;

use super::{Archive, Grid};
use crate::io::sequence::{Between, Files, Recent};
use crate::io::{AssetError, AssetFile};

/// A step needs the files on either side of it.
const KEPT: usize = 2;

pub struct Volumes {
    files: Files,
    first: Arc<Archive>,
    recent: Recent<Archive>,
}

impl Volumes {
    pub fn open(pattern: AssetFile) -> Result<Self, AssetError> {
        let files = Files::of(&pattern)?;
        files.warn_of_holes();
        let first = Arc::new(files.get(0).read(Archive::parse)?);
        Ok(Self { files, first, recent: Recent::keeping(KEPT) })
    }

    /// The last file's number less the first's.
    pub fn span(&self) -> f64 {
        self.files.timeline.span()
    }

    /// See [`Archive::describe`]. It asks the first file.
    pub fn describe(&self, name: &str) -> Result<(&str, bool), AssetError> {
        self.first.describe(name).map_err(|cause| self.files.get(0).blame(cause))
    }

    /// The grid `elapsed` numbers after the first file. Between two files it comes with the next,
    /// and the share of the way to that.
    pub fn at(&self, name: &str, elapsed: f64) -> Result<(Grid, Option<(Grid, f32)>), AssetError> {
        let Between { index, share } = self.files.timeline.find(elapsed);
        let earlier = self.grid(name, index)?;
        let later = (share > 0.0).then(|| self.grid(name, index + 1)).transpose()?;
        Ok((earlier, later.map(|grid| (grid, share as f32))))
    }

    fn grid(&self, name: &str, index: usize) -> Result<Grid, AssetError> {
        let file = self.files.get(index);
        let archive = match index {
            0 => self.first.clone(),
            _ => self.recent.get(index, || file.read(Archive::parse))?,
        };
        let grid = archive.grid(name).map_err(|cause| file.blame(cause))?;
        if grid.is_vector() != self.describe(name)?.1 {
            return Err(file.error(format!("`{name}` is not of the type that the first file has")));
        }
        Ok(grid)
    }
}
