//! Sends frames to the kind of file that a path asks for.

use floe_graph_core::base::disk::extension;

use super::gif::{FASTEST, Gif};
use super::run::Failure;
use super::sheet::Sheet;
use super::target::Target;
use super::{Export, Progress, png, unwritten};
use crate::render::Picture;

pub(super) struct Pictures<'a> {
    target: &'a Target<'a>,
    fps: f64,
    kind: Kind,
}

enum Kind {
    Still,
    Sequence,
    Gif(Gif),
    Sheet(Sheet),
}

impl<'a> Pictures<'a> {
    /// Refuses at once whatever is sure to fail, rather than after the simulation.
    pub fn new(target: &'a Target, fps: f64) -> Result<Self, Failure> {
        let Export { path, size, sheet, loop_frames, .. } = target.export;
        let refuse = |reason| Err(Failure::usage(format_args!("{}: {reason}", path.display())));
        let kind = match (extension(path).as_str(), target.is_sequence(), sheet) {
            ("png", false, false) if loop_frames.is_some() => {
                return refuse("a loop needs a .gif, a sheet, or a # in the name for each frame");
            }
            ("png", false, false) => Kind::Still,
            ("png", true, false) => Kind::Sequence,
            ("png", false, true) => {
                let sheet = Sheet::new(*size, target.frame_count())?;
                target.check_file(&Sheet::description(path))?;
                Kind::Sheet(sheet)
            }
            ("gif", false, false) => Kind::Gif(Gif::new(path, *size).map_err(unwritten(path))?),
            ("gif", _, true) => return refuse("a sheet is a .png"),
            ("png" | "gif", ..) => {
                return refuse("one file holds all the frames; leave out every #");
            }
            _ => return refuse("a picture's name ends in .png or .gif"),
        };
        target.check()?;
        Ok(Self { target, fps, kind })
    }

    pub fn holds_every_frame(&self) -> bool {
        !matches!(self.kind, Kind::Still)
    }

    pub fn warning(&self) -> Option<String> {
        (matches!(self.kind, Kind::Gif(_)) && self.fps > FASTEST).then(|| {
            format!(
                "a GIF plays at most {FASTEST} frames a second; \
                 set the rate to {FASTEST} or less to keep the effect's speed"
            )
        })
    }

    pub fn push(&mut self, frame: u32, picture: &Picture) -> Result<(), Failure> {
        match &mut self.kind {
            Kind::Still | Kind::Sequence => {
                self.target.write(frame, |path| png::write(path, picture).map_err(unwritten(path)))
            }
            Kind::Gif(gif) => gif.push(picture).map_err(unwritten(&self.target.export.path)),
            Kind::Sheet(sheet) => {
                sheet.push(frame, picture);
                Ok(())
            }
        }
    }

    pub fn finish(self, progress: &Progress) -> Result<(), Failure> {
        let Self { target, fps, kind } = self;
        match kind {
            Kind::Still | Kind::Sequence => Ok(()),
            Kind::Gif(gif) => {
                target.write_whole(|path| gif.finish(path, fps, progress).map_err(unwritten(path)))
            }
            Kind::Sheet(sheet) => target.write_whole(|path| {
                target.check_file(&Sheet::description(path))?;
                sheet.finish(path, fps)
            }),
        }
    }
}
