//! The whole of a sweep as a file, so that any machine can run any part of it.

use std::path::{Path, PathBuf};

use floe_graph_core::base::disk::{Batch, read_limited};
use floe_graph_core::base::limits::GRAPH_BYTES;
use serde::{Deserialize, Serialize};

use super::inputs::digest_of;
use super::vary::{self, Axis, MOST};
use crate::export::check_size;
use crate::export::run::{Failure, Job, Options, Overrides, Resources, Result};

#[derive(PartialEq, Deserialize, Serialize)]
pub(crate) struct Plan {
    /// Where the sweep was asked for: relative paths among the values start from here.
    pub working_folder: PathBuf,
    graph: PathBuf,
    #[serde(flatten)]
    overrides: Overrides,
    max_particles: Option<usize>,
    pub(super) vary: Vec<Axis>,
    /// Of each variation's picture.
    pub size: [u32; 2],
}

impl Plan {
    pub fn new(options: &Options, vary: &[String], size: [u32; 2]) -> Result<Self> {
        check_size(size)?;
        let job = options.open()?;
        let vary: Vec<_> =
            vary.iter().map(|text| Axis::parse(text, &job)).collect::<Result<_, _>>()?;
        for (index, Axis { name, .. }) in vary.iter().enumerate() {
            if vary[..index].iter().any(|earlier| earlier.name == *name) {
                let message = format!("`{name}` is varied twice; list all its values once");
                return Err(Failure::usage(message));
            }
        }
        if vary::count(&vary).is_none() {
            return Err(Failure::new(format!("a sweep has at most {MOST} variations; vary less")));
        }
        let Options { file, overrides, resources, .. } = options.clone();
        let max_particles = resources.max_particles;
        let working_folder = std::env::current_dir().map_err(|error| Failure::at(&file, error))?;
        let graph = working_folder.join(file);
        Ok(Self { working_folder, graph, overrides, max_particles, vary, size })
    }

    pub(super) fn path(folder: &Path) -> PathBuf {
        folder.join("sweep.json")
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let path = Self::path(folder);
        let advice = "`floe sweep FILE --vary ... --out DIR` writes it";
        let broken =
            |cause: &dyn std::fmt::Display| Failure::at(&path, format_args!("{cause}; {advice}"));
        let bytes = read_limited(&path, GRAPH_BYTES).map_err(|error| broken(&error))?;
        let plan: Self = serde_json::from_slice(&bytes).map_err(|error| broken(&error))?;
        check_size(plan.size).map_err(|cause| Failure::at(&path, cause))?;
        vary::count(&plan.vary)
            .ok_or_else(|| broken(&"its number of variations is out of range"))?;
        Ok(plan)
    }

    /// Together with whatever else `batch` changes.
    pub(super) fn save(&self, folder: &Path, mut batch: Batch) -> Result {
        batch.write(&Self::path(folder), |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })?;
        Ok(batch.commit()?)
    }

    /// By which a farm's task knows that the plan is still the one that it was made for.
    pub fn id(&self) -> String {
        digest_of(&serde_json::to_vec(self).unwrap_or_default())
    }

    pub fn count(&self) -> usize {
        vary::count(&self.vary).unwrap_or(0)
    }

    /// The graph before anything is varied.
    pub fn open(&self, threads: Option<usize>) -> Result<Job> {
        let (file, overrides) = (self.graph.clone(), self.overrides.clone());
        let resources = Resources { threads, max_particles: self.max_particles };
        Options { file, overrides, resources, ..Options::default() }.open()
    }

    /// Each varied parameter with its value in one variation.
    pub fn settings(&self, number: usize) -> impl Iterator<Item = (&str, &str)> {
        self.vary.iter().map(|axis| axis.name.as_str()).zip(vary::values(&self.vary, number))
    }
}
