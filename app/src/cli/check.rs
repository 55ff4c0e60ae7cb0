//! `floe check`: loads and compiles graphs without running them.

use std::path::PathBuf;

use super::files::{for_each_graph, open_effect};
use crate::export::run::{Failure, Run, print, start_threads};

#[derive(clap::Args)]
pub struct Arguments {
    /// Graph files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    start_threads(None)?;
    for_each_graph(&arguments.paths, |path| match open_effect(path)? {
        Some(job) => Run::start(&job).and_then(|_| print(format_args!("{}: ok", path.display()))),
        None => {
            print(format_args!("{}: a compound, checked only where it is used", path.display()))
        }
    })
}
