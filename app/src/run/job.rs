//! A graph from a file, with the command line's changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use floe_graph_core::document::Document;
use floe_graph_core::format;
use floe_graph_core::limits;
use floe_graph_core::problem::did_you_mean;
use floe_graph_core::types::Type;

use super::{Failure, value};

#[derive(Clone)]
pub struct Job {
    pub path: PathBuf,
    pub document: Document,
    pub max_particles: usize,
    /// The file as it was read, in which to find the lines of problems.
    pub bytes: Arc<[u8]>,
}

impl Job {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let bytes = format::read(path)?;
        let document = format::parse(&bytes).map_err(|error| error.in_file(path))?;
        let max_particles = limits::PARTICLES;
        Ok(Self { path: path.into(), document, max_particles, bytes: bytes.into() })
    }

    /// Sets an exposed parameter, or the seed, from text. A keyframed parameter loses its keys.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), Failure> {
        let ty = self.parameter_type(name)?;
        let misfit = |wanted| Failure::new(format_args!("`{name}` takes {wanted}, not `{text}`"));
        if let Some(parameter) = self.document.parameters.get_mut(name) {
            parameter.value = value::parse(ty, text).map_err(misfit)?;
            parameter.keys.clear();
        } else {
            let seed =
                text.trim().parse().map_err(|_| misfit("a whole number that is not negative"));
            self.document.settings.seed = seed?;
        }
        Ok(())
    }

    /// Fails for a name that [`Job::set`] does not know, with those that it does.
    pub fn parameter_type(&self, name: &str) -> Result<Type, Failure> {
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
