//! `floe check`: loads and compiles graphs without running them.

use std::path::PathBuf;

use floe_graph_core::compiler::{Options, compile};

use super::files::{for_each_graph, open_effect};
use crate::export::run::{Job, Result, Run, print, start_threads, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// Graph files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result {
    start_threads(None)?;
    for_each_graph(&arguments.paths, |path| {
        let run = open_effect(path)?.map(|job| check(&job)).transpose()?;
        let verdict =
            if run.is_some() { "ok" } else { "a compound, checked only where it is used" };
        print(format_args!("{}: {verdict}", path.display()))
    })
}

/// Advice is a warning, since the graph runs.
fn check(job: &Job) -> Result {
    Run::start(job)?;
    job.mention_lacks();
    let options = Options { survey: true, ..Options::default() };
    let compiled = compile(&job.document, floe_nodes::library(), &job.assets, &options);
    for advice in floe_nodes::advise(&job.document, &compiled) {
        warn(job.locate(&[advice.problem]));
    }
    Ok(())
}
