//! H.264 in an MP4 file, as every player and browser takes it, encoded by the user's ffmpeg.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use floe_graph_core::base::disk::write_atomically_with;
use tempfile::TempDir;

use crate::render::Picture;

/// ffmpeg writes these in a folder of ours, so no name of the user's is among its arguments.
const VIDEO: &str = "video.mp4";
const LOG: &str = "log";

/// Rec. 709's matrix with sRGB's curve, and the tags that say so. The encoder's bytes depend on its
/// threads, so their number is fixed.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+bitexact \
    -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 \
    -color_range tv -c:v libx264 -crf 16 -threads 4 -fflags +bitexact -movflags +faststart";

pub(super) struct Video {
    encoder: Child,
    folder: TempDir,
}

impl Video {
    /// It encodes a frame on trial first, so that an ffmpeg that cannot is found out at once.
    pub fn new(size: [u32; 2], fps: f64) -> io::Result<Self> {
        let mut trial = Self::start(size, fps)?;
        trial.push(&Picture::new(size))?;
        trial.close()?;
        Self::start(size, fps)
    }

    fn start([width, height]: [u32; 2], fps: f64) -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        let input = format!("-f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i -");
        let encoder = Command::new("ffmpeg")
            .args(format!("-v error {input} {ENCODING} {VIDEO}").split(' '))
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(folder.path().join(LOG))?)
            .spawn()
            .map_err(|cause| {
                io::Error::other(format!(
                    "a video needs the program ffmpeg, which could not be started ({cause}); \
                     install it and put it on the PATH, or write a .gif or a PNG sequence"
                ))
            })?;
        Ok(Self { encoder, folder })
    }

    pub fn push(&mut self, picture: &Picture) -> io::Result<()> {
        let input = self.encoder.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        // Why it has stopped reading says more than that it has.
        input.write_all(picture.on_black().bytes()).or_else(|error| self.close().and(Err(error)))
    }

    fn close(&mut self) -> io::Result<()> {
        let status = self.encoder.wait()?;
        if status.success() {
            return Ok(());
        }
        let log = std::fs::read(self.folder.path().join(LOG))?;
        let why = String::from_utf8_lossy(&log);
        Err(io::Error::other(format!("ffmpeg failed with {status}: {}", why.trim())))
    }

    pub fn finish(mut self, path: &Path) -> io::Result<()> {
        self.close()?;
        let mut video = File::open(self.folder.path().join(VIDEO))?;
        write_atomically_with(path, |file| io::copy(&mut video, file).map(drop))
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        _ = self.encoder.kill();
        _ = self.encoder.wait();
    }
}
