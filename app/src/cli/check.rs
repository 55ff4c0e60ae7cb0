//! `floe check`: loads and compiles graphs without running them.

use std::path::PathBuf;

use super::files::{for_each_graph, open_effect};
use crate::export::run::{Result, Run, print, start_threads};

#[derive(clap::Args)]
pub struct Arguments {
    /// Graph files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result {
    start_threads(None)?;
    for_each_graph(&arguments.paths, |path| {
        let run = open_effect(path)?.map(|job| Run::start(&job).inspect(|_| job.mention_lacks()));
        let run = run.transpose()?;
        let verdict =
            if run.is_some() { "ok" } else { "a compound, checked only where it is used" };
        print(format_args!("{}: {verdict}", path.display()))
    })
}
