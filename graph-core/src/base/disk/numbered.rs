//! The files that a name such as `wave_####.obj` stands for.

use std::io;
use std::path::{Path, PathBuf};

use super::files::list;
use super::paths::{folder_of, path_from_text, path_to_text};

pub struct Numbered<'a> {
    pattern: &'a Path,
    /// The name on either side of the number.
    pub before: String,
    pub after: String,
    digits: usize,
}

impl<'a> Numbered<'a> {
    /// `None` unless the name holds a `#`. Of several runs of them, the longest stands for the
    /// number, and of equal ones the last.
    pub fn new(pattern: &'a Path) -> Option<Self> {
        let name = path_to_text(pattern.file_name()?);
        let run = name.split(|letter| letter != '#').max_by_key(|run| run.len())?;
        let (before, after) = name.rsplit_once(run).filter(|_| !run.is_empty())?;
        Some(Self { pattern, before: before.into(), after: after.into(), digits: run.len() })
    }

    /// For reading, where a file that really has the name comes first.
    pub fn of(pattern: &'a Path) -> Option<Self> {
        Self::new(pattern).filter(|_| !pattern.exists())
    }

    /// With at least as many digits as there are marks.
    pub fn path(&self, number: u32) -> PathBuf {
        let Self { pattern, before, after, digits } = self;
        pattern.with_file_name(path_from_text(&format!("{before}{number:0digits$}{after}")))
    }

    /// The number in a file's name, however many digits it has.
    pub fn number(&self, file: &Path) -> Option<u32> {
        let name = path_to_text(file.file_name()?);
        let digits = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        digits.parse().ok().filter(|_| !digits.starts_with('+'))
    }

    /// Those on disk, in rising order of number.
    pub fn files(&self) -> io::Result<Vec<(u32, PathBuf)>> {
        Ok(self.among(list(folder_of(self.pattern))?))
    }

    /// In rising order of number.
    pub fn among(&self, paths: Vec<PathBuf>) -> Vec<(u32, PathBuf)> {
        let mut files: Vec<_> =
            paths.into_iter().filter_map(|path| Some((self.number(&path)?, path))).collect();
        files.sort();
        files
    }
}
