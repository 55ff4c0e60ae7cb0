//! `floe run`: simulates a graph and writes its particles, fields or meshes.

use std::path::PathBuf;

use floe_graph_core::base::disk::extension;

use crate::export::run::{
    Failure, Job, Options, Result, Run, States, Summary, print, progress, warn,
};
use crate::export::{Export, OtherFrames, Progress, Vat, export_cache, export_vat};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// A .csv, .ply, .obj, .vdb or .usda file; with a run of # in its name, one for each frame.
    /// Or a .glb, with textures of its vertex animation
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Leave the other frames of an earlier export in the sequence, with no warning
    #[arg(long, requires = "out")]
    keep_frames: bool,
    #[command(flatten)]
    states: States,
    #[command(flatten)]
    vat: Vat,
}

pub fn run(Arguments { options, out, keep_frames, states, vat }: &Arguments) -> Result {
    let is_vat = out.as_deref().is_some_and(|path| extension(path) == Vat::ENDING);
    if !is_vat && *vat != Vat::default() {
        return Err(Failure::usage("--textures and --texture-side are for --out with a .glb"));
    }
    let mut job = options.open()?;
    states.give_to(&mut job)?;
    let summary = match out {
        Some(path) => {
            let other_frames = OtherFrames::unasked(*keep_frames, options.runs_every_frame(&job));
            let export = Export { cloud: options.cloud.clone(), other_frames, ..Export::new(path) };
            let report = match is_vat {
                true => export_vat(&job, &export, vat, &Progress::on_terminal())?,
                false => export_cache(&job, &export, &Progress::on_terminal())?,
            };
            report.warnings.into_iter().for_each(warn);
            report.summary
        }
        None => simulate(&job)?,
    };
    if options.json { print(summary.json()) } else { print(summary) }
}

fn simulate(job: &Job) -> Result<Summary> {
    let (mut run, frames) = (Run::start(job)?, job.document.settings.last_frame);
    job.keeping.begin(None)?;
    let first = run.simulation().state().frame();
    progress((frames - first).into()).wrap_iter(first..frames).try_for_each(|_| run.step())?;
    job.keeping.finish()?;
    Ok(run.summary())
}
