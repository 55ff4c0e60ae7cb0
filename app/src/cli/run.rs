//! `floe run`: simulates a graph and writes its particles.

use std::path::PathBuf;

use crate::output::Cache;
use crate::run::{Failure, Options, print, progress};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// A .csv, .ply or .usda file; with #### in its name, one for each frame
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { options, out }: &Arguments) -> Result<(), Failure> {
    let job = options.open()?;
    let (mut run, settings) = (job.start()?, job.document.settings);
    let cache = |path: &PathBuf| Cache::create(path, options.cloud.as_deref(), run.simulation());
    let mut cache = out.as_ref().map(cache).transpose()?;
    for frame in progress(settings.last_frame.into()).wrap_iter(1..=settings.last_frame) {
        run.step()?;
        if let Some(cache) = cache.as_mut().filter(|_| frame >= settings.first_frame) {
            cache.frame(run.simulation())?;
        }
    }
    cache.map(|cache| cache.finish(run.simulation())).transpose()?;
    if options.json { print(run.summary().json()) } else { print(run.summary()) }
}
