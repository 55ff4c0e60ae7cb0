//! Pictures kept on disk until all are known, so that memory does not grow with their number.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use floe_graph_core::base::disk::{folder_of, real_path};

use super::frame::{Frame, Texel};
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
    /// How many each frame has after its picture.
    texels: usize,
    /// Those of all frames.
    layers: Vec<(String, u32)>,
}

impl Spool {
    pub fn new(output: &Path, size: [u32; 2]) -> io::Result<Self> {
        Ok(Self { file: scratch_file(output)?, size, count: 0, texels: 0, layers: Vec::new() })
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

    /// The same with its other layers, which all frames have or none.
    pub fn set_frame(&mut self, index: u32, frame: &Frame) -> io::Result<()> {
        self.texels = frame.texels.len();
        let new =
            Vec::from_iter(frame.layers.iter().filter(|it| !self.layers.contains(it)).cloned());
        self.layers.extend(new);
        self.set(index, &frame.picture)?;
        self.file.write_all(bytemuck::cast_slice(&frame.texels))
    }

    pub fn frame(&mut self, index: u32) -> io::Result<Frame> {
        let (picture, mut texels) =
            (self.get(index)?, vec![bytemuck::Zeroable::zeroed(); self.texels]);
        self.file.read_exact(bytemuck::cast_slice_mut(&mut texels))?;
        Ok(Frame { picture, texels, layers: self.layers.clone() })
    }

    fn seek(&mut self, index: u32) -> io::Result<u64> {
        let [width, height] = self.size.map(u64::from);
        let each = width * height * 4 + (self.texels * size_of::<Texel>()) as u64;
        self.file.seek(SeekFrom::Start(u64::from(index) * each))
    }
}
