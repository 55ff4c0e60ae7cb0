//! The interface for programs that embed Floe. Unlike the rest, it is kept from release to release.

mod clock;
mod error;
mod fetched;
mod given;
mod inputs;
mod parameters;
mod particles;
mod saving;
mod writing;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex};

use floe_graph_core::base::disk;
use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::compiler::{Options, compile};
use floe_graph_core::cpu::saved::{Inputs, OnDisk};
use floe_graph_core::cpu::{Simulation, State};
use floe_graph_core::document::{
    Datum, Document, Event, Literal, Parameter, check_literal, format,
};
use floe_graph_core::io::AssetSource;
use floe_graph_core::io::assets::Assets;
use floe_graph_core::program::Program;

use self::clock::Clock;
use self::error::Origin;
pub use self::error::{Error, Problem};
pub use self::fetched::FetchedFiles;
use self::given::Given;
pub use self::given::MeshArrays;
use self::inputs::Watched;
pub use self::parameters::ParameterInfo;
pub use self::particles::Particles;
pub use self::writing::Values;
use crate::played::Played;
use crate::scene::Lister;
use crate::time::raise::{Raised, raised};

/// A graph that is being simulated. It can be moved to another thread.
pub struct Effect {
    /// With the parameters that were set.
    document: Arc<Document>,
    origin: Arc<Origin>,
    assets: Assets,
    /// Whether the graph's paths are those of files on disk.
    is_on_disk: bool,
    simulation: Simulation,
    /// In frame order.
    sent: Vec<Event>,
    lister: Lister,
    played: Played,
    /// The parameters that were set, as they were before.
    opened: BTreeMap<String, Parameter>,
    /// What had been set when the program was compiled, and when the state's own program was. A
    /// saved state needs the very same ones again.
    compiled_with: Chosen,
    stepped_with: Chosen,
    inputs: Arc<Mutex<Box<dyn Inputs + Send>>>,
    clock: Clock,
    /// In the frames that the last call simulated.
    raised: Vec<Raised>,
    /// Whether the host has written arrays since the first frame, which no graph file can replay.
    is_written: bool,
    /// Whether it has stopped recording what is set and sent.
    is_forgetful: bool,
    /// By parameter.
    given: BTreeMap<String, Given>,
}

/// The most values and events that are kept for [`Effect::save`]: about as many as a graph file
/// holds. A game that moves an emitter in every frame would otherwise grow for as long as it ran.
const RECORDED: usize = 250_000;

/// Of some parameters, by name.
type Chosen = Arc<BTreeMap<String, Literal>>;

impl fmt::Debug for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Effect").field("frame", &self.frame()).finish_non_exhaustive()
    }
}

/// What [`Effect::set`] takes. Pass one of these, and it is converted:
///
/// | Parameter | Value |
/// |---|---|
/// | bool, integer, scalar | `bool`, `i32`, `f32`, `f64` |
/// | vector; rotation, in degrees | `[f32; 3]` |
/// | colour | `[f32; 3]`, `[f32; 4]` |
/// | text, choice; path, from the graph's folder | `&str`, `String` |
/// | ramp, points, gradient | `&[[f32; 2]]`, `&[[f32; 3]]`, `&[[f32; 5]]` |
#[derive(Clone, Debug)]
pub struct ParameterValue(Literal);

macro_rules! parameter_values {
    ($($ty:ty),*) => {$(
        impl From<$ty> for ParameterValue {
            fn from(value: $ty) -> Self {
                Self(value.into())
            }
        }
    )*};
}

parameter_values!(bool, i32, f32, f64, &str, String, [f32; 3], [f32; 4]);

impl<const N: usize> From<&[[f32; N]]> for ParameterValue {
    fn from(rows: &[[f32; N]]) -> Self {
        Self(rows.to_vec().into())
    }
}

/// An effect's particles, variables and events at one moment, to go back to. It does not hold
/// the parameters.
#[derive(Clone)]
pub struct Snapshot {
    state: State,
    stepped_with: Chosen,
    sent: Vec<Event>,
    played: Played,
    is_written: bool,
    is_forgetful: bool,
    given: BTreeMap<String, Given>,
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").field("frame", &self.state.frame()).finish_non_exhaustive()
    }
}

impl Effect {
    /// Opens a `.floe` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let origin = Origin { file: Some(path.into()), text: format::read(path)? };
        Self::new(origin, Assets::beside(path), None)
    }

    /// Opens the contents of a `.floe` file, whose meshes and other files lie in `folder`.
    pub fn from_bytes(graph: &[u8], folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Origin { file: None, text: graph.into() }, Assets::new(folder.as_ref()), None)
    }

    /// Opens the `.floe` file at `path` in a source, which gives its other files too. Nothing is
    /// read from disk.
    pub fn from_source(source: Arc<dyn AssetSource>, path: &str) -> Result<Self, Error> {
        let path = source.resolve(Path::new(""), path);
        let text = source.read(&path).map_err(|cause| format::Error::unreadable(&path, cause))?;
        let watched = Watched::new(source.clone());
        let assets =
            Assets::within(Arc::new(watched.clone()), path.parent().unwrap_or(&path).into());
        Self::new(Origin { file: Some(path), text: text.into_owned() }, assets, Some(watched))
    }

    fn new(origin: Origin, assets: Assets, source: Option<Watched>) -> Result<Self, Error> {
        let is_on_disk = source.is_none();
        let inputs: Box<dyn Inputs + Send> = match source {
            Some(source) => Box::new(source),
            None => Box::new(OnDisk::new(assets.clone())),
        };
        let mut effect = Self {
            document: Arc::new(origin.parse()?),
            origin: Arc::new(origin),
            assets,
            is_on_disk,
            simulation: Simulation::default(),
            sent: Vec::new(),
            lister: Lister::default(),
            played: Played::default(),
            opened: BTreeMap::new(),
            compiled_with: Chosen::default(),
            stepped_with: Chosen::default(),
            inputs: Arc::new(Mutex::new(inputs)),
            clock: Clock::default(),
            raised: Vec::new(),
            is_written: false,
            is_forgetful: false,
            given: BTreeMap::new(),
        };
        effect.compile().map_err(|error| effect.origin.named_in(error))?;
        effect.simulation.rewind();
        Ok(effect)
    }

    fn compile(&mut self) -> Result<(), Error> {
        self.simulation.replace_program(self.program_of(&self.document)?);
        Ok(())
    }

    fn program_of(&self, document: &Document) -> Result<Arc<Program>, Error> {
        let compiled = compile(document, crate::library(), &self.assets, &Options::default());
        if !compiled.problems.is_empty() {
            return Err(self.origin.error(compiled.problems));
        }
        Ok(compiled.program)
    }

    /// Sets an exposed parameter from the next frame on, in place of any keys. A number takes no
    /// time, unless it shapes the program as a Repeat's count does. That, text, a path or rows
    /// compile the graph again. On an error, nothing changes.
    pub fn set(&mut self, name: &str, value: impl Into<ParameterValue>) -> Result<(), Error> {
        let (value, parameters) =
            (value.into().0, &mut Arc::make_mut(&mut self.document).parameters);
        let Some(parameter) = parameters.get_mut(name) else {
            let hint = did_you_mean(name, parameters.keys().map(String::as_str));
            return Err(Error::new(format!("there is no parameter `{name}`{hint}")));
        };
        check_literal(&value, parameter.ty, &[])
            .map_err(|fault| Error::new(format!("parameter `{name}`: {fault}")))?;
        let datum = Datum::from_literal(&value, parameter.ty).ok();
        // Setting what a host has set already is nothing to record.
        let is_first = !self.opened.contains_key(name);
        if !is_first && parameter.value == value {
            return Ok(());
        }
        let opened = is_first.then(|| parameter.clone());
        let old = parameter.value.clone();
        parameter.set(value.clone());
        let is_live = datum.is_some_and(|datum| self.simulation.set_parameter(name, datum));
        if !is_live && let Err(refusal) = self.compile() {
            let parameter = Arc::make_mut(&mut self.document)
                .parameters
                .get_mut(name)
                .expect("it was just set");
            match opened {
                Some(opened) => *parameter = opened,
                None => parameter.value = old,
            }
            return Err(refusal);
        }
        self.opened.extend(opened.map(|opened| (name.into(), opened)));
        if !is_live {
            self.compiled_with = self.values();
        }
        self.given.remove(name);
        self.played.add(name, self.frame() + 1, value);
        Ok(())
    }

    /// Until it is rewound, keeps no record of what is set and sent, which only [`Self::save`]
    /// needs. That saves memory in a game that runs hundreds of effects. Copies do likewise.
    pub fn forget(&mut self) {
        let frame = self.frame();
        self.sent.retain(|event| event.frame > frame);
        (self.played, self.is_forgetful) = (Played::default(), true);
    }

    /// Sends an event, which the graph's Event and Emit on Event nodes see in the next frame.
    /// Fails if a number is not finite.
    pub fn send(&mut self, name: &str, position: [f32; 3], value: f32) -> Result<(), Error> {
        if !(position.iter().all(|part| part.is_finite()) && value.is_finite()) {
            return Err(Error::new(format!(
                "event `{name}`: its position {position:?} and its value {value} must be finite"
            )));
        }
        let event = Event { frame: self.frame() + 1, name: name.into(), position, value };
        self.simulation.send(event.clone());
        self.sent.push(event);
        Ok(())
    }

    /// Simulates one frame. After an error, [`Self::restore`] or [`Self::rewind`] before going on.
    pub fn step(&mut self) -> Result<(), Error> {
        self.run(1)
    }

    /// Simulates several frames.
    pub fn run(&mut self, frames: u32) -> Result<(), Error> {
        self.raised.clear();
        self.clock.ahead = None;
        (0..frames).try_for_each(|_| self.simulate())
    }

    fn simulate(&mut self) -> Result<(), Error> {
        self.stepped_with = self.compiled_with.clone();
        self.pose_meshes();
        self.simulation.step().map_err(|problem| self.origin.error(vec![problem]))?;
        self.raised.extend(raised(self.simulation.state()));
        if self.is_forgetful || self.sent.len() + self.played.count() > RECORDED {
            self.forget();
        }
        Ok(())
    }

    /// What Raise Event nodes reported in the frames that the last call to [`Self::step`],
    /// [`Self::run`] or [`Self::advance`] simulated, frame by frame and node by node.
    pub fn raised(&self) -> &[Raised] {
        &self.raised
    }

    /// Goes back to before the first frame, and forgets the events that were sent.
    pub fn rewind(&mut self) {
        self.simulation.rewind();
        self.stepped_with = self.compiled_with.clone();
        self.sent.clear();
        self.jump(false, false);
        self.resume(Played::default());
    }

    /// Forgets what led up to a state that has been replaced.
    fn jump(&mut self, is_written: bool, is_forgetful: bool) {
        (self.clock, self.raised) = Default::default();
        (self.is_written, self.is_forgetful) = (is_written, is_forgetful);
    }

    /// Goes on from what had been set by another moment, with the parameters as they are.
    fn resume(&mut self, played: Played) {
        self.played = played;
        for name in self.opened.keys() {
            self.played.add(name, self.frame() + 1, self.document.parameters[name].value.clone());
        }
    }

    /// Copies the effect as it is now.
    pub fn snapshot(&self) -> Snapshot {
        let (sent, played) = (self.sent.clone(), self.played.clone());
        let (state, stepped_with) = (self.simulation.state().clone(), self.stepped_with.clone());
        let (&Self { is_written, is_forgetful, .. }, given) = (self, self.given.clone());
        Snapshot { state, stepped_with, sent, played, is_written, is_forgetful, given }
    }

    /// Goes to a snapshot of this graph, earlier or later, with the events that had been sent
    /// by then and no others. The parameters stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.simulation.restore(snapshot.state.clone());
        self.jump(snapshot.is_written, snapshot.is_forgetful);
        for (name, given) in &mut self.given {
            let then = snapshot.given.get(name).filter(|then| then.digest == given.digest);
            then.into_iter().for_each(|then| given.clone_from(then));
        }
        self.sent.clone_from(&snapshot.sent);
        self.stepped_with = snapshot.stepped_with.clone();
        self.resume(snapshot.played.clone());
        self.send_again();
    }

    /// The events for the next frame, after the state has been replaced.
    fn send_again(&mut self) {
        let frame = self.frame();
        for event in self.sent.iter().filter(|event| event.frame > frame) {
            self.simulation.send(event.clone());
        }
    }

    /// Writes the graph with every value that was set and every event that was sent, each in its
    /// frame, so that `floe run` and the editor replay them. Fails once arrays have been written
    /// or given, and after 250,000 values and events.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let why = match self.is_written || !self.given.is_empty() {
            true => Some("the arrays that were written or given".to_owned()),
            false => self.is_forgetful.then(|| {
                format!("what it forgot, when told to or after {RECORDED} values and events")
            }),
        };
        if let Some(why) = why {
            return Err(Error::new(format!(
                "a graph file cannot replay {why}; save the state instead"
            )));
        }
        let (mut document, path) = (Document::clone(&self.document), path.as_ref());
        document.parameters.extend(self.opened.clone());
        self.played.record(&mut document.parameters);
        document.events.extend_from_slice(&self.sent);
        document.events.sort_by_key(|event| event.frame);
        if self.is_on_disk {
            let (from, to) = (self.assets.folder(), disk::folder_of(path));
            floe_graph_core::edit::rebase_assets(&mut document, crate::library(), from, to);
        }
        Ok(format::save(&document, path)?)
    }

    /// The most threads that may work; at first, one for each core. It never changes the result.
    /// With 1, no other is started or woken. Small effects use none, and nor does compiling.
    pub fn set_threads(&mut self, threads: usize) {
        self.simulation.set_threads(threads);
    }

    /// The most particles that a cloud may hold; at first, 50 million. A birth past it fails the
    /// step.
    pub fn set_particle_limit(&mut self, limit: usize) {
        self.simulation.set_particle_limit(limit);
    }

    /// What the graph's files are used without, such as a texture that is missing.
    pub fn warnings(&self) -> Vec<String> {
        self.assets.warnings().iter().map(ToString::to_string).collect()
    }

    /// The last frame that was simulated; 0 before the first.
    pub fn frame(&self) -> u32 {
        self.simulation.state().frame()
    }

    /// Frames in each second.
    pub fn fps(&self) -> f64 {
        self.document.settings.fps
    }

    /// The frames that the graph was made to show. It can be stepped on past them.
    pub fn frames(&self) -> RangeInclusive<u32> {
        self.document.settings.first_frame..=self.document.settings.last_frame
    }

    /// The hash that `floe run` prints: it covers every attribute of every particle.
    pub fn hash(&self) -> u64 {
        self.simulation.state().hash()
    }

    /// The clouds, in running order.
    pub fn clouds(&self) -> impl Iterator<Item = Particles<'_>> {
        self.simulation.state().clouds().iter().map(Particles)
    }

    /// The same as [`Self::cloud`], with a hint if there is none. For Floe's own bindings.
    #[doc(hidden)]
    pub fn named(&self, cloud: &str) -> Result<Particles<'_>, Error> {
        self.cloud(cloud).ok_or_else(|| {
            let hint = did_you_mean(cloud, self.clouds().map(Particles::name));
            Error::new(format!("there is no cloud `{cloud}`{hint}"))
        })
    }

    /// The cloud with this name.
    pub fn cloud(&self, name: &str) -> Option<Particles<'_>> {
        self.simulation.state().cloud(name).map(Particles)
    }

    /// What a Set Variable node has kept.
    pub fn variable(&self, name: &str) -> Option<Datum> {
        self.simulation.state().variable(name)
    }

    /// All of those, with their names.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Datum)> {
        self.simulation.state().variables()
    }
}

/// Another effect at the same moment, with the same values and limits. It shares the compiled
/// program and the files, so it costs little more than its particles.
impl Clone for Effect {
    fn clone(&self) -> Self {
        Self {
            document: self.document.clone(),
            origin: self.origin.clone(),
            assets: self.assets.clone(),
            simulation: self.simulation.fork(),
            sent: self.sent.clone(),
            lister: Lister::default(),
            played: self.played.clone(),
            opened: self.opened.clone(),
            compiled_with: self.compiled_with.clone(),
            stepped_with: self.stepped_with.clone(),
            inputs: self.inputs.clone(),
            clock: self.clock.clone(),
            raised: self.raised.clone(),
            given: self.given.clone(),
            ..*self
        }
    }
}
