//! Steps a state with a program.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::State;
use super::stages::{Runner, Workspace};
use crate::base::problem::Problem;
use crate::base::threads::allowing;
use crate::base::{NodePath, Resource, limits};
use crate::document::{Datum, Event};
use crate::program::probes::Report;
use crate::program::{Cloud, Explained, Parameters, Program};

pub struct Simulation {
    program: Arc<Program>,
    state: State,
    parameters: Parameters,
    /// Sent for the next frame.
    sent: Vec<Event>,
    /// The events of the frame being simulated.
    events: Vec<Event>,
    /// By the host, in place of what builders of these names make.
    supplied: BTreeMap<String, Resource>,
    workspace: Workspace,
    /// Whether it has outgrown the scratch memory that a thread's small effects share.
    is_large: bool,
    threads: Option<usize>,
    particle_limit: usize,
    cancel: Arc<AtomicBool>,
}

impl Default for Simulation {
    fn default() -> Self {
        Self::new(Arc::default())
    }
}

impl Simulation {
    pub fn new(program: Arc<Program>) -> Self {
        let mut simulation = Self {
            parameters: program.parameters.clone(),
            program,
            state: State::default(),
            sent: Vec::new(),
            events: Vec::new(),
            supplied: BTreeMap::new(),
            workspace: Workspace::default(),
            is_large: false,
            threads: None,
            particle_limit: limits::PARTICLES,
            cancel: Arc::default(),
        };
        simulation.rewind();
        simulation
    }

    /// Another at the same moment, with the same parameters and limits.
    pub fn fork(&self) -> Self {
        Self {
            program: self.program.clone(),
            state: self.state.clone(),
            parameters: self.parameters.clone(),
            sent: self.sent.clone(),
            events: Vec::new(),
            supplied: self.supplied.clone(),
            workspace: Workspace::default(),
            cancel: Arc::default(),
            ..*self
        }
    }

    /// For a host to change between two frames.
    pub fn clouds_mut(&mut self) -> &mut [Cloud] {
        &mut self.state.clouds
    }

    pub fn particle_limit(&self) -> usize {
        self.particle_limit
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// Goes back to before the first frame.
    pub fn rewind(&mut self) {
        self.restore(State::default());
        self.state.adopt(&self.program).expect("empty clouds take little memory");
    }

    /// Goes on from a state, which may come from another program of the same document.
    pub fn restore(&mut self, state: State) {
        self.state = state;
        self.sent.clear();
    }

    /// Goes on with an edited graph, from the next step.
    pub fn replace_program(&mut self, program: Arc<Program>) {
        self.parameters = program.parameters.clone();
        self.program = program;
    }

    /// Changes a parameter from the next step on. False, and nothing changes, if the value has
    /// another type or a port refuses it, or the parameter is not [`Program::is_live`].
    pub fn set_parameter(&mut self, name: &str, value: Datum) -> bool {
        self.parameters.set(name, value)
    }

    /// The same for one of the values that were in force when a state was saved. A port may refuse
    /// it until the others are back too, so none is asked.
    pub fn put_back_parameter(&mut self, name: &str, value: Datum) -> bool {
        self.parameters.put_back(name, value)
    }

    /// Adds an event to the document's own for the next frame.
    pub fn send(&mut self, event: Event) {
        self.sent.push(event);
    }

    /// From the next step on, this is what builders that are supplied under `name` make.
    pub fn supply<T: Any + Send + Sync>(&mut self, name: &str, thing: Arc<T>) {
        // The very same thing keeps its serial, and so nothing is built from it again.
        let known = self.supplied.get(name).and_then(Resource::get::<T>);
        if !known.is_some_and(|known| std::ptr::eq(known, &*thing)) {
            self.supplied.insert(name.into(), Resource::shared(thing));
        }
    }

    /// The most threads that may work: the caller's, and others of the current rayon pool.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = Some(threads.max(1));
    }

    pub fn set_particle_limit(&mut self, limit: usize) {
        self.particle_limit = limit.min(limits::PARTICLES_AT_MOST);
    }

    /// Once `flag` is set, a step in progress soon ends with an error. The flag is not cleared.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) {
        self.cancel = flag;
    }

    /// Simulates the next frame, and before the first, the pre-roll. After an error the state is
    /// that of half a step: it can be read, but restore or rewind before going on.
    pub fn step(&mut self) -> Result<(), Problem> {
        if self.is_large {
            return self.step_frame();
        }
        self.workspace.exchange();
        let outcome = self.step_frame();
        self.is_large = !self.workspace.is_small();
        if !self.is_large {
            self.workspace.exchange();
        }
        outcome
    }

    fn step_frame(&mut self) -> Result<(), Problem> {
        self.state.is_midway = true;
        let program = self.program.in_frame(self.state.frame().saturating_add(1));
        if !Arc::ptr_eq(&self.state.program, program) {
            self.state.adopt(program).map_err(Problem::new)?;
            self.workspace.stage_times.iter_mut().for_each(Vec::clear);
        }
        let threads = *self
            .threads
            .get_or_insert_with(|| std::thread::available_parallelism().map_or(1, usize::from));
        self.workspace.costs.iter_mut().for_each(Vec::clear);
        loop {
            let clock = self.state.clock();
            self.events.clear();
            if clock.starts_frame() && clock.frame() > 0 {
                let recorded = &self.program.events;
                let first =
                    recorded.partition_point(|event| i64::from(event.frame) < clock.frame());
                let now =
                    recorded[first..].iter().take_while(|e| i64::from(e.frame) == clock.frame());
                self.events.extend(now.cloned().chain(self.sent.drain(..)));
            }
            let mut runner = Runner {
                program,
                state: &mut self.state,
                workspace: &mut self.workspace,
                events: &self.events,
                supplied: &self.supplied,
                cancel: &self.cancel,
                particle_limit: self.particle_limit,
                threads,
                clock,
            };
            allowing(threads, || runner.step(&self.parameters))?;
            if clock.frame() > 0 && self.state.clock().starts_frame() {
                self.state.is_midway = false;
                return Ok(());
            }
        }
    }

    /// What the program's probes saw in the last step.
    pub fn report(&self) -> Report {
        let recorder = &self.program.in_frame(self.state.frame()).recorder;
        recorder.as_ref().map(|recorder| recorder.report()).unwrap_or_default()
    }

    /// Starts adding up each stage's time, from 0.
    pub fn time_stages(&mut self) {
        self.workspace.stage_times = Some(Vec::new());
    }

    /// The stages of the last step, each with its seconds since [`Self::time_stages`].
    pub fn stage_times(&self) -> impl Iterator<Item = (Explained, f64)> {
        self.state.program.explain().zip(self.workspace.stage_times.iter().flatten().copied())
    }

    pub fn measure_costs(&mut self, measure: bool) {
        self.workspace.costs = measure.then(Vec::new);
    }

    /// Milliseconds of the last frame that went to each execute node, with all that it reads
    /// and runs. Work that several share counts for the first.
    pub fn costs(&self) -> BTreeMap<NodePath, f32> {
        let mut costs = BTreeMap::new();
        let sites = &self.state.program.sites;
        for (site, &seconds) in self.workspace.costs.iter().flatten().enumerate() {
            let runners =
                std::iter::successors(Some(site), |&site| Some(sites.get(site)?.1? as usize));
            let runners = runners.filter_map(|site| sites.get(site));
            for (path, _) in runners.take_while(|_| seconds > 0.0) {
                *costs.entry(path.clone()).or_default() += (seconds * 1000.0) as f32;
            }
        }
        costs
    }
}
