//! `floe collect`: puts a graph and every file that it reads in one place.

use std::path::PathBuf;

use floe_graph_core::base::disk::folder_of;

use crate::export::collect::collect;
use crate::export::run::{Job, Result, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The graph
    file: PathBuf,
    /// A folder, a .floe file to have the copies beside it, or a .zip archive
    #[arg(long, short, value_name = "PATH")]
    out: PathBuf,
}

pub fn run(Arguments { file, out }: &Arguments) -> Result {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let (path, copies) = collect(&Job::open(file)?.document, &name, folder_of(file), out)?;
    print(format_args!("wrote: {}\nfiles copied: {copies}", path.display()))
}
