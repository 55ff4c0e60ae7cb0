//! The options for saved states, and whether a state belongs to the command that names it.

use std::io::ErrorKind::NotFound;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use floe_graph_core::base::disk::{
    Numbered, folder_of, path_to_text, prepare_to_write, read_limited, real_path,
};
use floe_graph_core::cpu::saved::{Inputs, OnDisk, Saved};
use serde::Deserialize;

use super::keeping::{Every, Keeper, Keeping, Notes, Output, Start, refused};
use super::{Failure, Job, Result, terminal};

#[derive(Args, Clone, Debug, Default)]
pub struct States {
    /// Save the state here as the run goes, and go on from it if it is there; with a run of # in
    /// its name, every state is kept
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// How often to save it: 30s, 10m, 1h, or 100f for every hundredth frame [default: 5m]
    #[arg(long, value_name = "INTERVAL", value_parser = interval, requires = "state")]
    save_every: Option<Every>,
    /// Start from a saved state, and write only the frames that follow it
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

fn interval(text: &str) -> Result<Every, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let time = |seconds: f64| {
        let time = Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * seconds);
        time.ok().map(Every::Time)
    };
    let every = match unit.trim_end() {
        "s" => time(1.0),
        "m" | "min" => time(60.0),
        "h" => time(3600.0),
        "f" => number.trim().parse().ok().filter(|&frames| frames > 0).map(Every::Frames),
        _ => None,
    };
    every.ok_or("give a time such as 30s, 10m or 1h, or a number of frames such as 100f")
}

impl States {
    /// As `--state` alone.
    pub fn kept_in(path: &Path) -> Self {
        Self { state: Some(path.into()), ..Self::default() }
    }

    /// Reads the states that the job is to go on from, or says why it cannot.
    pub fn give_to(&self, job: &mut Job) -> Result {
        if self.state.is_none() && self.from.is_none() {
            return Ok(());
        }
        let mut inputs = OnDisk::new(job.assets.clone());
        let mut read = |path: PathBuf, is_own| -> Result<(Start, Notes)> {
            let bytes = read_limited(&path, u64::MAX).map_err(|why| Failure::at(&path, why))?;
            let saved = Saved::read(bytes).map_err(|why| refused(&path, why, is_own))?;
            let notes = Notes::deserialize(&saved.notes)
                .map_err(|_| refused(&path, "a program that embeds Floe saved it", is_own))?;
            let checked = saved.origin.check(&job.document, job.assets.folder(), &mut inputs);
            checked.map_err(|why| refused(&path, why, is_own))?;
            Ok(((path, saved), notes))
        };
        let from = self.from.clone().map(|path| read(path, false)).transpose()?;
        let latest = self.state.as_deref().map(latest).transpose()?.flatten();
        let resumed = latest.map(|path| read(path, true)).transpose()?;

        let settings = &mut job.document.settings;
        let (last, mut shot) = (settings.last_frame, [settings.first_frame, settings.last_frame]);
        if let Some(((path, Saved { frame, .. }), notes)) = &from {
            if *frame >= last {
                let why = format!("it holds frame {frame}, and the run ends with frame {last}");
                return Err(refused(path, why + "; raise --frames", false));
            }
            (shot, settings.first_frame) = (notes.shot, settings.first_frame.max(frame + 1));
            shot[1] = shot[1].max(last);
        }
        let mut notes = Notes { shot, ..Notes::default() };
        if let Some(((path, Saved { frame, .. }), old)) = &resumed {
            if *frame > last && !old.is_scouting {
                let why = format!("it holds frame {frame}, and the run ends with frame {last}");
                return Err(refused(path, why, true));
            }
            if old.shot != shot && old.gathered.contains_key(FRAMING) {
                let [first, last] = old.shot;
                let why = format!("its camera was chosen to frame the frames {first} to {last}");
                return Err(refused(path, why, true));
            }
            notes = Notes { shot, ..old.clone() };
        }
        let every = self.save_every.unwrap_or(Every::Time(Duration::from_secs(300)));
        job.keeping = Keeping::new(Keeper {
            document: job.document.clone(),
            assets: job.assets.clone(),
            inputs,
            saves: self.state.clone().map(|path| (path, every)),
            on_disk: resumed.as_ref().map(|((_, saved), _)| saved.frame),
            resumed: resumed.map(|it| it.0),
            is_chunk: from.is_some(),
            from: from.map(|it| it.0),
            written_before: 0,
            notes,
            files: None,
            ahead: 0,
            is_still: false,
            waiting: Default::default(),
            saved_at: Instant::now(),
        });
        Ok(())
    }
}

/// The name under which a run gathers what its automatic camera has seen.
pub const FRAMING: &str = "framing";

/// The file that holds the last state that was saved under a name or a pattern.
fn latest(path: &Path) -> Result<Option<PathBuf>> {
    let found = match Numbered::new(path) {
        Some(pattern) => pattern.files().map(|mut files| files.pop().map(|(_, file)| file)),
        None => path.metadata().map(|_| Some(path.into())),
    };
    found.or_else(|why| if why.kind() == NotFound { Ok(None) } else { Err(Failure::at(path, why)) })
}

/// What a command writes, as far as its states need to know.
pub struct Writes<'a> {
    pub path: &'a Path,
    /// All else that changes the files.
    pub options: String,
    /// The frames that it holds or that have a file each.
    pub frames: RangeInclusive<u32>,
    /// Whether it holds the last frame alone.
    pub is_still: bool,
    /// How many frames that follow a state cannot be written from that alone.
    pub ahead: u32,
}

impl Keeping {
    /// Call before the first run starts. Refuses a state that another command has saved.
    pub fn begin(&self, writes: Option<Writes>) -> Result {
        let Some(mut keeper) = self.lock() else { return Ok(()) };
        if let Some(Writes { path, frames, ahead, is_still, .. }) = &writes {
            let mut states =
                keeper.saves.iter().map(|it| &it.0).chain(keeper.from.iter().map(|it| &it.0));
            if let Some(state) = states.find(|state| overlap(state, path)) {
                let why = format!("it would replace the state `{}`", state.display());
                return Err(Failure::at(path, format!("not written: {why}; choose another name")));
            }
            (keeper.files, keeper.ahead) = (Some(frames.clone()), *ahead);
            keeper.is_still = *is_still;
        }
        let Some((state, _)) = &keeper.saves else { return Ok(()) };
        let first = Numbered::new(state).map_or_else(|| state.clone(), |it| it.path(1));
        let real = prepare_to_write(&first).map_err(|why| Failure::at(&first, why))?;
        tempfile::tempfile_in(folder_of(&real)).map_err(|why| Failure::at(&first, why))?;

        let output =
            writes.map_or_else(Output::default, |Writes { path, options, frames, .. }| {
                let path = path_to_text(way(folder_of(&real), &real_path(path)));
                // A still may be asked for again of a later frame.
                let first_frame = if keeper.is_still { 0 } else { *frames.start() };
                Output { path, options, first_frame }
            });
        let inputs = keeper.inputs.paths();
        if let Some((path, saved)) = &keeper.resumed {
            let new = inputs.iter().find(|it| !saved.origin.has_read(it, keeper.assets.folder()));
            let old = &keeper.notes.output;
            let difference = match () {
                () if old.path.is_empty() && *old != output => "wrote no files".into(),
                () if old.path != output.path => format!("wrote `{}`", old.path),
                () if old.first_frame != output.first_frame => {
                    format!("wrote from frame {}", old.first_frame)
                }
                () if old.options != output.options => "had other options for its files".into(),
                () => new.map_or(String::new(), |new| format!("did not read `{}`", new.display())),
            };
            if !difference.is_empty() {
                let why = format!("the command that saved it {difference}");
                let failure = refused(path, why, true);
                return Err(failure.and("  to write only the frames after it, pass it to --from"));
            }
        }
        (keeper.notes.output, keeper.written_before) = (output, keeper.notes.written);
        terminal::defer_interrupt(true);
        Ok(())
    }
}

/// Whether two names or patterns may stand for one file.
fn overlap(a: &Path, b: &Path) -> bool {
    let [a, b] = [a, b].map(real_path);
    let holds = |pattern, file| Numbered::new(pattern).and_then(|it| it.number(file)).is_some();
    a == b || a.parent() == b.parent() && (holds(&a, &b) || holds(&b, &a))
}

/// From a folder to a file, which stays the same wherever a machine mounts the two.
fn way(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| std::path::Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}
