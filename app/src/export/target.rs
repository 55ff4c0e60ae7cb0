//! Where an export goes: one file, or a numbered sequence that may lie over an earlier one.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, io};

use floe_graph_core::base::disk::{Numbered, folder_of, prepare_to_write, real_path};
use floe_graph_core::base::hash::Digest;
use floe_graph_core::document::Settings;

use super::run::{Failure, Job, Result, Writes};
use super::sources::Sources;
use super::spool::scratch_file;
use super::{Export, OtherFrames, Progress, unwritten};

/// The folder, beside a sequence, for the frames that an export has not replaced.
const OLD_FRAMES: &str = "old-frames";

pub(super) struct Target<'a> {
    pub job: &'a Job,
    pub export: &'a Export,
    pub progress: &'a Progress,
    sequence: Option<Numbered<'a>>,
    /// The numbers that are to be written, in order.
    pub frames: RangeInclusive<u32>,
    /// 0 until one has been.
    last_written: AtomicU32,
    /// As they were known before the first frame.
    sources: Sources,
}

impl<'a> Target<'a> {
    /// The job must have read its assets.
    pub fn new(job: &'a Job, export: &'a Export, progress: &'a Progress) -> Self {
        let Settings { first_frame, last_frame, .. } = job.document.settings;
        let frames = first_frame.min(last_frame)..=last_frame;
        let (sequence, sources) = (Numbered::new(&export.path), Sources::of(job));
        Self { job, export, progress, sequence, frames, last_written: AtomicU32::new(0), sources }
    }

    pub fn is_sequence(&self) -> bool {
        self.sequence.is_some()
    }

    /// Refuses at once whatever is sure to fail, rather than after the simulation.
    pub fn check(&self) -> Result {
        for (number, file) in self.existing_frames() {
            if self.frames.contains(&number) {
                self.sources.spare(&file)?;
                prepare_to_write(&file).map_err(unwritten(&file))?;
            } else if self.export.other_frames == OtherFrames::SetAside
                && self.sources.find(&file).is_some()
            {
                let cause = "this run reads it, and it would pass for one of the new frames; \
                             choose another name for them, or keep the other frames";
                return Err(Failure::at(&file, cause));
            }
        }
        let first = self.path(*self.frames.start());
        self.check_file(&first)?;
        scratch_file(&first).map(drop).map_err(unwritten(&first))
    }

    /// The same for one file. It looks afresh, since a sequence's later buffers are read late.
    pub fn check_file(&self, path: &Path) -> Result {
        Sources::of(self.job).spare(path)?;
        prepare_to_write(path).map(drop).map_err(unwritten(path))
    }

    /// Call before simulating. Gives those of `frames` that no earlier attempt has written, which
    /// may be none. A frame needs the state of the frame before it, and of `ahead` more.
    pub fn resume(&self, frames: RangeInclusive<u32>, ahead: u32) -> Result<RangeInclusive<u32>> {
        let (keeping, path, last) = (&self.job.keeping, &*self.export.path, *frames.end());
        let is_still = !self.is_sequence() && *frames.start() == last;
        let is_loop = self.export.loop_frames.is_some();
        let refuse = |why| Err(Failure::usage(format!("{}: {why}", path.display())));
        if is_loop && (keeping.saves() || keeping.is_chunk()) {
            return refuse("a loop is made of several runs, so it takes no --state or --from");
        } else if keeping.saves() && !is_still && !self.is_sequence() {
            return refuse(
                "one file holds all the frames, so a run cannot go on with it; leave out --state, \
                 or write a file for each frame",
            );
        }
        // What looks ahead writes its last frame otherwise than it would if more followed.
        let options = format!("{} {:?}", options_of(self.export), (ahead > 0).then_some(last));
        let options = format!("{:016x}", Digest::of(options.as_bytes()));
        keeping.begin(Some(Writes { path, options, frames: frames.clone(), is_still, ahead }))?;

        let done = *frames.start()..=keeping.written().min(last);
        if let Some(lost) = done.clone().map(|frame| self.path(frame)).find(|it| !it.is_file()) {
            let why = "it is missing, and the saved state is past it; put it back, or delete the \
                       state to start again";
            return Err(Failure::at(&lost, why));
        }
        self.last_written.store(done.clone().next_back().unwrap_or(0), Ordering::Relaxed);
        Ok(*frames.start().max(&(done.end() + 1))..=last)
    }

    /// Gives `write` the path of a frame, or the one path if frames are not numbered.
    pub fn write(&self, frame: u32, write: impl FnOnce(&Path) -> io::Result<()>) -> Result {
        let path = self.path(frame);
        if self.is_sequence() {
            self.sources.spare(&path)?
        } else {
            self.check_file(&path)?
        }
        write(&path).map_err(unwritten(&path))?;
        self.last_written.store(frame, Ordering::Relaxed);
        self.job.keeping.wrote(frame);
        Ok(())
    }

    /// Whether [`Self::write_during`] does two things at once. A state is saved only when all
    /// before it is written, so a run that saves them does one after the other.
    pub fn overlaps(&self) -> bool {
        rayon::current_num_threads() > 1 && !self.job.keeping.saves()
    }

    /// Writes one frame while the `next` is made.
    pub fn write_during<T: Send>(
        &self,
        write: impl FnOnce() -> Result + Send,
        next: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        if !self.overlaps() {
            return write().and_then(|()| next());
        }
        let (next, written) = rayon::join(next, write);
        written.and(next)
    }

    /// Those of the frames that are kept, if a file holds only one.
    pub fn stills(&self) -> RangeInclusive<u32> {
        let last = *self.frames.end();
        if self.is_sequence() { self.frames.clone() } else { last..=last }
    }

    /// Once some frames are new, moves the rest into a new folder or leaves them, and says which.
    /// They play as part of the sequence if they stay, and may be someone's work.
    pub fn settle_other_frames(&self) -> Result<Option<String>> {
        let last @ 1.. = self.last_written.load(Ordering::Relaxed) else { return Ok(None) };
        // The frames that a run has yet to go on to may be its own, from before it was killed.
        let keeping = &self.job.keeping;
        if keeping.is_chunk() || keeping.saves() && last < *self.frames.end() {
            return Ok(None);
        }
        let mut old = self.existing_frames();
        old.retain(|(number, _)| !(*self.frames.start()..=last).contains(number));
        if old.is_empty() || self.export.other_frames == OtherFrames::Keep {
            return Ok(None);
        }
        let frames = if old.len() == 1 { "frame" } else { "frames" };
        if self.export.other_frames == OtherFrames::Mention {
            let (path, numbers) = (self.export.path.display(), ranges(&old));
            return Ok(Some(format!(
                "{path} also has {frames} {numbers}, which this export did not write; \
                 delete what is out of date, or pass --keep-frames to silence this"
            )));
        }
        let stuck = |error| {
            let cause =
                "frames of an earlier export are still in the sequence, and cannot be moved";
            Failure::at(&self.export.path, format_args!("{cause}: {error}"))
        };
        let folder = new_folder(&self.folder()).map_err(stuck)?;
        for (_, file) in &old {
            fs::rename(file, folder.join(file.file_name().unwrap_or_default())).map_err(stuck)?;
        }
        let (count, folder) = (old.len(), folder.display());
        Ok(Some(format!("moved {count} old {frames} out of the sequence, into {folder}")))
    }

    fn path(&self, frame: u32) -> PathBuf {
        self.sequence.as_ref().map_or_else(|| self.export.path.clone(), |it| it.path(frame))
    }

    fn folder(&self) -> PathBuf {
        real_path(folder_of(&self.export.path))
    }

    /// The files that have exactly a frame's name. Frames count from 1.
    fn existing_frames(&self) -> Vec<(u32, PathBuf)> {
        let pattern = self.folder().join(self.export.path.file_name().unwrap_or_default());
        let Some(sequence) = Numbered::new(&pattern) else { return Vec::new() };
        let mut files = sequence.files().unwrap_or_default();
        files.retain(|(number, file)| *number > 0 && *file == sequence.path(*number));
        files.retain(|(number, file)| self.frames.contains(number) || file.is_file());
        files
    }
}

/// All that changes what the files hold. Every field is named, so that a new one is not forgotten.
fn options_of(export: &Export) -> String {
    let Export {
        path: _,
        other_frames: _,
        cloud,
        size,
        sheet,
        maps,
        loop_frames,
        background,
        camera,
        camera_track,
        shutter,
        crisp,
    } = export;
    // The camera's file is one of the inputs that a state is held to.
    let lens = (camera, camera_track.is_some(), shutter);
    format!("{:?}", (cloud, size, sheet, maps, loop_frames, background, lens, crisp))
}

/// As in "1 to 4, 9".
fn ranges(files: &[(u32, PathBuf)]) -> String {
    let numbers = Vec::from_iter(BTreeSet::from_iter(files.iter().map(|file| file.0)));
    let ranges = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(", ")
}

fn new_folder(parent: &Path) -> io::Result<PathBuf> {
    let (mut folder, mut number) = (parent.join(OLD_FRAMES), 1);
    while let Err(error) = fs::create_dir(&folder) {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return Err(error);
        }
        number += 1;
        folder = parent.join(format!("{OLD_FRAMES}-{number}"));
    }
    Ok(folder)
}
