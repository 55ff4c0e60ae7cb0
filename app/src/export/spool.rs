//! Pictures kept on disk until all are known, so that memory does not grow with their number.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use floe_graph_core::base::disk::{folder_of, real_path};

use crate::render::Picture;

/// A nameless file that vanishes however the program ends. It lies beside `output`, because the
/// system's temporary folder is often memory.
pub(super) fn scratch_file(output: &Path) -> io::Result<File> {
    let output = real_path(output);
    std::fs::create_dir_all(folder_of(&output))?;
    tempfile::tempfile_in(folder_of(&output))
}

pub(super) struct Spool {
    file: File,
    pub size: [u32; 2],
    pub count: u32,
}

impl Spool {
    pub fn new(output: &Path, size: [u32; 2]) -> io::Result<Self> {
        Ok(Self { file: scratch_file(output)?, size, count: 0 })
    }

    /// Replaces a picture, or adds one after the last.
    pub fn set(&mut self, index: u32, picture: &Picture) -> io::Result<()> {
        self.seek(index)?;
        self.count = self.count.max(index + 1);
        self.file.write_all(picture.bytes())
    }

    pub fn get(&mut self, index: u32) -> io::Result<Picture> {
        let mut picture = Picture::new(self.size);
        self.seek(index)?;
        self.file.read_exact(picture.rgba.as_flattened_mut())?;
        Ok(picture)
    }

    fn seek(&mut self, index: u32) -> io::Result<u64> {
        let [width, height] = self.size.map(u64::from);
        self.file.seek(SeekFrom::Start(u64::from(index) * width * height * 4))
    }
}
