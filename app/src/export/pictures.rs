//! Sends frames to the kind of file that a path asks for.

use std::ops::RangeInclusive;

use floe_graph_core::base::disk::extension;

use super::frame::Frame;
use super::gif::{FASTEST, Gif};
use super::run::{Failure, Result};
use super::sheet::Sheet;
use super::target::Target;
use super::video::Video;
use super::{Export, exr, png, unwritten};

pub(super) enum Pictures {
    Png,
    Exr,
    Gif(Gif),
    Sheet(Sheet),
    Video(Video),
}

impl Pictures {
    /// Refuses at once whatever is sure to fail, rather than after the simulation.
    pub fn new(target: &Target) -> Result<Self> {
        let Export { path, size, sheet, maps, loop_frames, .. } = target.export;
        let refuse = |reason| Err(Failure::usage(format!("{}: {reason}", path.display())));
        let kind = match (extension(path).as_str(), target.is_sequence(), sheet) {
            (.., false) if *maps => return refuse("maps lie beside a sheet; ask for that too"),
            ("png" | "exr", false, false) if loop_frames.is_some() => {
                return refuse(
                    "a loop needs a .gif, an .mp4, a sheet, or a # in the name for each frame",
                );
            }
            ("png", _, false) => Self::Png,
            ("exr", _, false) => Self::Exr,
            ("png", false, true) => {
                let sheet = Sheet::new(*size, target.frames.clone().count() as u32, *maps)?;
                sheet.companions(path).try_for_each(|path| target.check_file(&path))?;
                Self::Sheet(sheet)
            }
            ("gif", false, false) => Self::Gif(Gif::new(path, *size).map_err(unwritten(path))?),
            ("mp4", false, false) if size.iter().any(|side| side % 2 == 1) => {
                return refuse("players take only an even width and height; change the size");
            }
            ("mp4", false, false) => {
                let video = Video::new(*size, target.job.document.settings.fps);
                Self::Video(video.map_err(unwritten(path))?)
            }
            ("exr" | "gif" | "mp4", _, true) => return refuse("a sheet is a .png"),
            ("png" | "gif" | "mp4", ..) => {
                return refuse("one file holds all the frames; leave out every #");
            }
            _ => return refuse("a picture's name ends in .png, .exr, .gif or .mp4"),
        };
        target.check()?;
        Ok(kind)
    }

    /// Those that have to be drawn.
    pub fn frames(&self, target: &Target) -> RangeInclusive<u32> {
        if matches!(self, Self::Png | Self::Exr) { target.stills() } else { target.frames.clone() }
    }

    pub fn warning(&self, fps: f64) -> Option<String> {
        let advice = format!("set the rate to {FASTEST} or less to keep the effect's speed");
        let warning = format!("a GIF plays at most {FASTEST} frames a second; {advice}");
        (matches!(self, Self::Gif(_)) && fps > FASTEST).then_some(warning)
    }

    pub fn push(&mut self, target: &Target, number: u32, frame: &Frame) -> Result {
        let picture = &frame.picture;
        match self {
            Self::Png => target.write(number, |path| png::write(path, picture))?,
            Self::Exr => target.write(number, |path| exr::write(path, frame))?,
            Self::Gif(gif) => gif.push(picture).map_err(unwritten(&target.export.path))?,
            Self::Sheet(sheet) => sheet.push(number, frame),
            Self::Video(video) => {
                let pushed = video.push(picture).map_err(unwritten(&target.export.path));
                // Ctrl-C ends ffmpeg too, which is then not the cause.
                target.progress.check().and(pushed)?;
            }
        }
        Ok(())
    }

    pub fn finish(self, target: &Target) -> Result {
        let (path, fps) = (&target.export.path, target.job.document.settings.fps);
        match self {
            Self::Png | Self::Exr => Ok(()),
            Self::Gif(gif) => target.write(1, |path| gif.finish(path, fps, target.progress)),
            Self::Video(video) => target.write(1, |path| video.finish(path)),
            Self::Sheet(sheet) => {
                target.check_file(path)?;
                sheet.companions(path).try_for_each(|path| target.check_file(&path))?;
                sheet.finish(path, fps)
            }
        }
    }
}
