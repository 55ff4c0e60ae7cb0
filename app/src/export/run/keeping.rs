//! Saving a run's state now and then, and going on from it.
//!
//! A state is put in its place only once every file that it could not make again is written. So
//! however the program ends, the state on disk and the frames beside it belong together.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use floe_graph_core::base::disk::{Batch, Numbered};
use floe_graph_core::cpu::Simulation;
use floe_graph_core::cpu::saved::{self, Inputs, OnDisk, Origin, Saved};
use floe_graph_core::document::Document;
use floe_graph_core::io::assets::Assets;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Failure, Result, terminal};

/// How often a state is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Every {
    Time(Duration),
    /// At the multiples of this.
    Frames(u32),
}

/// What a job does about saved states: by default, nothing. Clones share it.
#[derive(Clone, Default)]
pub struct Keeping {
    keeper: Option<Arc<Mutex<Keeper>>>,
    /// Whether this clone is for the run that only finds the camera.
    is_scouting: bool,
}

/// What a state's file says of the command that saved it.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Notes {
    pub output: Output,
    /// The first and last frames of the whole shot, of which this run may be a chunk.
    pub shot: [u32; 2],
    /// Whether the state is of the run that finds the camera.
    pub is_scouting: bool,
    /// The last frame that needs no writing.
    pub written: u32,
    /// What the run and the writers have gathered from the frames so far.
    pub gathered: Map<String, Value>,
}

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
pub(super) struct Output {
    /// From the state's folder. Empty if nothing is written.
    pub path: String,
    /// A digest of all else that was asked of it.
    pub options: String,
    pub first_frame: u32,
}

pub(super) type Start = (PathBuf, Saved<Vec<u8>>);

pub(super) struct Keeper {
    pub document: Document,
    pub assets: Assets,
    pub inputs: OnDisk,
    /// The file or the pattern that states go to.
    pub saves: Option<(PathBuf, Every)>,
    /// The state of this very command, if it has run before.
    pub resumed: Option<Start>,
    /// The state that a chunk starts from.
    pub from: Option<Start>,
    pub notes: Notes,
    pub is_chunk: bool,
    /// The last frame that an earlier attempt has written.
    pub written_before: u32,
    /// The frames that are written, and [how many](super::Writes::ahead) a state waits for.
    pub files: Option<RangeInclusive<u32>>,
    pub ahead: u32,
    pub is_still: bool,
    /// Each with the frame that must be written first, and its own.
    pub waiting: VecDeque<(u32, u32, Batch)>,
    pub saved_at: Instant,
    /// The frame of the state on disk.
    pub on_disk: Option<u32>,
}

impl Keeping {
    pub(super) fn new(keeper: Keeper) -> Self {
        Self { keeper: Some(Arc::new(Mutex::new(keeper))), is_scouting: false }
    }

    pub(super) fn lock(&self) -> Option<MutexGuard<'_, Keeper>> {
        Some(self.keeper.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn saves(&self) -> bool {
        self.lock().is_some_and(|keeper| keeper.saves.is_some())
    }

    /// Whether the frames are only those that follow the state of `--from`.
    pub fn is_chunk(&self) -> bool {
        self.lock().is_some_and(|keeper| keeper.is_chunk)
    }

    /// The last frame that an earlier attempt has written.
    pub fn written(&self) -> u32 {
        self.lock().map_or(0, |keeper| keeper.written_before)
    }

    pub fn wrote(&self, frame: u32) {
        self.lock().iter_mut().for_each(|keeper| keeper.notes.written = frame);
    }

    /// The frames that a camera is to frame when `frames` are drawn: those of an unbroken run.
    pub fn shot(&self, frames: RangeInclusive<u32>) -> RangeInclusive<u32> {
        let keeper = self.lock().filter(|keeper| !keeper.is_still);
        keeper.map_or(frames, |keeper| keeper.notes.shot[0]..=keeper.notes.shot[1])
    }

    /// For the run that finds the camera. `None` if an earlier attempt has seen that through.
    pub fn scouting(&self) -> Option<Self> {
        let is_done = self.lock().is_some_and(|it| it.resumed.is_some() && !it.notes.is_scouting);
        (!is_done).then(|| Self { is_scouting: true, ..self.clone() })
    }

    /// Keeps something with the states from now on, for [`Self::gathered`] to give a later attempt.
    pub fn gather(&self, name: &str, what: impl Serialize) {
        if let Some(mut keeper) = self.lock() {
            let what = serde_json::to_value(what).expect("it is plain data");
            keeper.notes.gathered.insert(name.into(), what);
        }
    }

    pub fn gathered<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.lock()?.notes.gathered.get(name)?).ok()
    }

    /// Takes a new simulation to the state that it is to go on from. Gives what its run had
    /// gathered by then, and whether that was this very command.
    pub(super) fn start(&self, simulation: &mut Simulation) -> Result<Option<(Value, bool)>> {
        let Some(mut keeper) = self.lock() else { return Ok(None) };
        let Keeper { resumed, from, notes, inputs, .. } = &mut *keeper;
        // What the files hold is noted before they have had time to change.
        inputs.paths();
        let own = resumed.as_ref().filter(|_| notes.is_scouting == self.is_scouting);
        let from = from.as_ref().filter(|it| !self.is_scouting || it.1.frame < notes.shot[0]);
        let mut gathered = None;
        if let Some((path, saved)) = own.or(from) {
            let state = saved.state(simulation.program());
            simulation.restore(state.map_err(|why| refused(path, why, own.is_some()))?);
            gathered = Some((saved.notes["gathered"][RUN].clone(), own.is_some()));
        }
        Ok(gathered)
    }

    /// Call between frames, when all that can be written has been. `is_new` unless the run has
    /// only just started. Fails if it is to stop.
    pub(super) fn pause(
        &self,
        simulation: &Simulation,
        run: &impl Serialize,
        is_new: bool,
        is_stopping: bool,
    ) -> Result {
        let Some(mut keeper) = self.lock() else { return Ok(()) };
        if !self.is_scouting {
            // They take as much memory as the state does.
            let Keeper { resumed, from, .. } = &mut *keeper;
            [resumed, from].into_iter().flatten().for_each(|(_, saved)| saved.drop_body());
        }
        let Some((path, every)) = keeper.saves.clone() else { return Ok(()) };
        let frame = simulation.state().frame();
        let is_due = match every {
            _ if is_stopping => keeper.waiting.is_empty(),
            Every::Time(time) => keeper.saved_at.elapsed() >= time,
            Every::Frames(frames) => frame.is_multiple_of(frames),
        };
        // With one from before the first frame, every chunk starts in the same way.
        let opens = frame == 0 && !self.is_scouting && Numbered::new(&path).is_some();
        let saved = match is_due && is_new || opens {
            true => keeper.save(simulation, run, self.is_scouting),
            false => Ok(()),
        };
        match saved.and_then(|()| keeper.settle()) {
            // Hours of work are not given up because one state of many found no room.
            Err(failure) if !is_stopping && Numbered::new(&path).is_none() => {
                terminal::warn(failure.and("  the run goes on, and will try again"));
            }
            outcome => outcome.inspect_err(|_| terminal::defer_interrupt(false))?,
        }
        if !(is_stopping && keeper.waiting.is_empty()) {
            return Ok(());
        }
        terminal::defer_interrupt(false);
        Err(Failure::new(match keeper.on_disk {
            Some(frame) => format!(
                "interrupted; {} holds frame {frame}, and the same command goes on from there",
                path.display()
            ),
            None => "interrupted before there was a state to save".into(),
        }))
    }

    /// Call after the last frame's step. The state waits for [`Self::finish`].
    pub(super) fn end(&self, simulation: &Simulation, run: &impl Serialize) {
        let saving = self.lock().filter(|keeper| keeper.saves.is_some() && !self.is_scouting);
        if let Some(Err(failure)) = saving.map(|mut keeper| keeper.save(simulation, run, false)) {
            self.gather(UNSAVED, failure.to_string());
        }
    }

    /// Call when all is written.
    pub fn finish(&self) -> Result {
        if let Some(failure) = self.gathered::<String>(UNSAVED) {
            return Err(Failure::new(failure));
        }
        self.wrote(u32::MAX);
        self.lock().map_or(Ok(()), |mut keeper| keeper.settle())
    }
}

/// The names under which the run's own findings are gathered, and a failure to save its end.
const RUN: &str = "run";
const UNSAVED: &str = "unsaved";

impl Keeper {
    fn save(&mut self, simulation: &Simulation, run: &impl Serialize, is_scouting: bool) -> Result {
        let (state, last) = (simulation.state(), self.document.settings.last_frame);
        let (frame, files) = (state.frame(), self.files.as_ref().filter(|_| !is_scouting));
        let Some((path, _)) = &self.saves else { return Ok(()) };
        let number = if is_scouting { 0 } else { frame };
        let path = Numbered::new(path).map_or_else(|| path.clone(), |it| it.path(number));
        let written = Some(last.min(frame + self.ahead));
        let written = written.filter(|written| files.is_some_and(|it| it.contains(written)));
        let mut notes = Notes { is_scouting, written: written.unwrap_or(0), ..self.notes.clone() };
        notes.gathered.insert(RUN.into(), serde_json::to_value(run).expect("it is plain data"));
        let origin = Origin::new(&self.document, self.assets.folder(), &mut self.inputs);
        let mut batch = Batch::default();
        let outcome = batch.write(&path, |out| saved::write(out, state, &origin, &notes));
        self.saved_at = Instant::now();
        outcome?;
        self.waiting.push_back((notes.written, frame, batch));
        Ok(())
    }

    fn settle(&mut self) -> Result {
        let written = self.notes.written;
        while let Some((_, frame, batch)) = self.waiting.pop_front_if(|it| it.0 <= written) {
            batch.commit()?;
            self.on_disk = Some(frame);
        }
        Ok(())
    }
}

/// `is_own` if the command would also have saved to it.
pub(super) fn refused(path: &Path, why: impl std::fmt::Display, is_own: bool) -> Failure {
    let advice = if is_own { "; to start again, delete it or choose another name" } else { "" };
    Failure::at(path, format_args!("not used: {why}{advice}"))
}
