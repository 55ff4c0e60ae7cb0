//! The options that `run`, `render` and `sweep` share.

use std::path::PathBuf;

use clap::builder::{OsStringValueParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, value_parser};
use floe_graph_core::base::disk::path_to_text;
use floe_graph_core::base::limits;
use serde::{Deserialize, Serialize};

use super::{Failure, Job, Result};

/// More threads than any machine has cores, and few enough to start.
const THREADS: u64 = 1024;

#[derive(Args, Clone, Debug, Default)]
pub struct Options {
    /// The graph to simulate
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
    #[command(flatten)]
    pub resources: Resources,
    /// The cloud or field that a CSV, PLY or OpenVDB file holds [default: the first; for OpenVDB,
    /// every field]
    #[arg(long, value_name = "NAME")]
    pub cloud: Option<String>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
}

/// What takes the place of the file's own settings and values.
#[derive(Args, Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Overrides {
    /// Simulate frames 1 to N [default: the file's last frame]
    #[arg(long, value_name = "N", value_parser = count(1, limits::FRAMES))]
    frames: Option<u32>,
    /// Frames in a second, in place of the file's
    #[arg(long, value_name = "F", value_parser = frame_rate)]
    fps: Option<f64>,
    /// Substeps in a frame, in place of the file's
    #[arg(long, value_name = "S", value_parser = count(1, limits::SUBSTEPS))]
    substeps: Option<u32>,
    /// The random seed, in place of the file's
    #[arg(long, value_name = "S")]
    seed: Option<u32>,
    /// Set an exposed parameter, as in count=500, wind=1,0,0 or mesh=cow.obj
    #[arg(long, value_name = "NAME=VALUE", value_parser = any_text().try_map(assignment))]
    set: Vec<(String, String)>,
}

impl Options {
    /// Starts the threads, loads the file and applies the overrides.
    pub fn open(&self) -> Result<Job> {
        let mut job = Job::open(&self.file)?;
        let settings = &mut job.document.settings;
        settings.last_frame = self.overrides.frames.unwrap_or(settings.last_frame);
        settings.first_frame = settings.first_frame.min(settings.last_frame);
        settings.fps = self.overrides.fps.unwrap_or(settings.fps);
        settings.substeps = self.overrides.substeps.unwrap_or(settings.substeps);
        settings.seed = self.overrides.seed.unwrap_or(settings.seed);
        job.times_each_frame = self.json;
        self.resources.give_to(&mut job)?;
        self.overrides.set.iter().try_for_each(|(name, value)| job.set(name, value))?;
        Ok(job)
    }

    /// Whether no range of frames was chosen, by `--frames` or by the graph's first frame.
    pub fn runs_every_frame(&self, job: &Job) -> bool {
        self.overrides.frames.is_none() && job.document.settings.first_frame == 1
    }
}

/// How much of the machine a run may use.
#[derive(Args, Clone, Debug, Default)]
pub struct Resources {
    /// How many threads to use; never changes the result [default: all cores]
    #[arg(long, value_name = "T", value_parser = up_to(THREADS))]
    pub threads: Option<usize>,
    /// Raise or lower the limit on the particles in one cloud
    #[arg(long, value_name = "N", value_parser = up_to(limits::PARTICLES_AT_MOST as u64))]
    pub max_particles: Option<usize>,
}

impl Resources {
    pub fn give_to(&self, job: &mut Job) -> Result {
        job.max_particles = self.max_particles.unwrap_or(job.max_particles);
        start_threads(self.threads)
    }
}

/// Left to itself, the pool would panic on first use where threads cannot be had.
pub fn start_threads(count: Option<usize>) -> Result {
    match rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0)).build_global() {
        // An error with no source says only that the pool has been started before.
        Err(error) if std::error::Error::source(&error).is_some() => {
            Err(Failure::new(format!("cannot start threads: {error}; lower --threads")))
        }
        _ => Ok(()),
    }
}

/// For an argument that may hold a path, which need not be UTF-8.
pub fn any_text() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(path_to_text)
}

pub fn count(least: u32, most: u32) -> impl TypedValueParser<Value = u32> {
    value_parser!(u32).range(i64::from(least)..=i64::from(most))
}

fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|&rate: &f64| rate > 0.0 && rate.is_finite());
    rate.ok_or("give a number above 0, such as 24 or 29.97")
}

fn assignment(text: String) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}
