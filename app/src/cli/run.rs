//! `floe run`: simulates a graph and writes its particles.

use std::path::PathBuf;

use crate::output::{Export, Progress, export_cache};
use crate::run::{Failure, Job, Options, Summary, print, progress};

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
    let summary = match out {
        Some(path) => {
            let export = Export { cloud: options.cloud.clone(), ..Export::new(path) };
            export_cache(&job, &export, &Progress::on_terminal())?.summary
        }
        None => simulate(&job)?,
    };
    if options.json { print(summary.json()) } else { print(summary) }
}

fn simulate(job: &Job) -> Result<Summary, Failure> {
    let (mut run, frames) = (job.start()?, job.document.settings.last_frame);
    progress(frames.into()).wrap_iter(0..frames).try_for_each(|_| run.step())?;
    Ok(run.summary())
}
