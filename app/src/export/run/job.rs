//! A graph from a file, with the command line's changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use floe_graph_core::base::disk::{Numbered, extension};
use floe_graph_core::base::limits;
use floe_graph_core::base::problem::{Problem, did_you_mean};
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::{Options, compile};
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::Document;
use floe_graph_core::document::format::{self, Fault, Lines};
use floe_graph_core::io::assets::Assets;

use super::{Failure, Keeping, Result, parse_value, terminal};

#[derive(Clone)]
pub struct Job {
    pub path: PathBuf,
    pub document: Document,
    /// Clones of a job share the files that have been read.
    pub assets: Assets,
    pub max_particles: usize,
    /// The file as it was read, in which to find the lines of problems.
    pub bytes: Arc<[u8]>,
    pub keeping: Keeping,
    /// Whether the summary lists every frame's time, which takes memory for each.
    pub times_each_frame: bool,
}

impl Job {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = format::read(path)?;
        Ok(Self {
            path: path.into(),
            document: format::parse(&bytes).map_err(|error| error.in_file(path))?,
            assets: Assets::beside(path),
            max_particles: limits::PARTICLES,
            bytes: bytes.into(),
            keeping: Keeping::default(),
            times_each_frame: false,
        })
    }

    /// A bare simulation with the job's threads and limit, which Ctrl-C stops. Fails with every
    /// problem that the graph has.
    pub fn simulation(&self, options: &Options) -> Result<Simulation> {
        let compiled = compile(&self.document, floe_nodes::library(), &self.assets, options);
        if !compiled.problems.is_empty() {
            return Err(self.locate(&compiled.problems));
        }
        // OBJ files so often travel without their materials that only what shows them says so.
        let is_plain_obj = |path: &Path| extension(path) == "obj" && Numbered::new(path).is_none();
        let lacks = self.assets.warnings().into_iter().filter(|lack| !is_plain_obj(&lack.path));
        lacks.for_each(terminal::warn_once);
        let mut simulation = Simulation::new(compiled.program);
        simulation.set_threads(rayon::current_num_threads());
        simulation.set_particle_limit(self.max_particles);
        // One that saves its state finishes its frame first.
        if !self.keeping.saves() {
            simulation.cancel_on(terminal::interruption());
        }
        Ok(simulation)
    }

    /// Reads the graph's files without running it, so that its assets know which they are.
    pub fn read_assets(&self) {
        compile(&self.document, floe_nodes::library(), &self.assets, &Options::default());
    }

    /// Warns of all that those files are used without.
    pub fn mention_lacks(&self) {
        self.assets.warnings().into_iter().for_each(terminal::warn_once);
    }

    /// The problems with their file and line, in the file's order.
    pub fn locate(&self, problems: &[Problem]) -> Failure {
        let lines = Lines::new(&self.bytes);
        let fault = |problem| Fault { line: lines.of(problem), message: problem.to_string() };
        let mut faults: Vec<Fault> = problems.iter().map(fault).collect();
        faults.sort_by_key(|fault| fault.line);
        format::Error { path: Some(self.path.clone()), faults }.into()
    }

    /// Sets an exposed parameter, or the seed, from text. A keyframed parameter loses its keys.
    pub fn set(&mut self, name: &str, text: &str) -> Result {
        let ty = self.parameter_type(name)?;
        let misfit = |wanted| Failure::new(format!("`{name}` takes {wanted}, not `{text}`"));
        if let Some(parameter) = self.document.parameters.get_mut(name) {
            parameter.set(parse_value(ty, text).map_err(misfit)?);
        } else {
            let seed =
                text.trim().parse().map_err(|_| misfit("a whole number that is not negative"));
            self.document.settings.seed = seed?;
        }
        Ok(())
    }

    /// Fails for a name that [`Job::set`] does not know, with those that it does.
    pub fn parameter_type(&self, name: &str) -> Result<Type> {
        let parameters = &self.document.parameters;
        let seed = (name == "seed").then_some(Type::Integer);
        parameters.get(name).map(|parameter| parameter.ty).or(seed).ok_or_else(|| {
            let names: Vec<&str> = parameters.keys().map(String::as_str).collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            let guess = did_you_mean(name, names);
            let message = format!("there is no parameter `{name}` (the graph has {known}){guess}");
            Failure::at(&self.path, message)
        })
    }
}
